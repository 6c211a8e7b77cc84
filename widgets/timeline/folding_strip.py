"""A row of the roll view that folds down to its title, and so gives its room to the notes."""

from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainter

from particella.widgets.common import theme
from particella.widgets.timeline.strip import HEADER, Strip

UNLIMITED = -1


class FoldingStrip(Strip):
    folded = Signal()  # or unfolded
    is_folded = False
    open_height = UNLIMITED  # pixels

    @property
    def own_height(self) -> int:
        return HEADER if self.is_folded else self.open_height

    def set_folded(self, is_folded: bool) -> None:
        self.is_folded = is_folded
        self.folded.emit()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.pos().y() <= HEADER:
            event.accept()
            self.set_folded(not self.is_folded)

    def draw_fold_sign(self, painter: QPainter) -> None:
        corners = [(0, -4), (5, 0), (0, 4)] if self.is_folded else [(-2, -2), (6, -2), (2, 3)]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.ink(0.6))
        painter.drawPolygon([QPointF(self.width() - 12 + x, HEADER / 2 + y) for x, y in corners])
        painter.restore()

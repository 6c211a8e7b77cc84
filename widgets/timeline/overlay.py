"""What lies over all rows of the roll view. Moving these marks redraws nothing beneath them."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsScene

from particella.widgets.common import theme


class Mark(QGraphicsRectItem):
    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__()
        self.setZValue(1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.hide()
        scene.addItem(self)

    def place(self, box: QRectF | None) -> None:
        """Show it there, or hide it."""
        self.setVisible(box is not None)
        if box is not None:
            self.setRect(box)


class Overlay:
    def __init__(self, scene: QGraphicsScene) -> None:
        self.shade = Mark(scene)  # over the window that decided a note's fate
        self.ring = Mark(scene)  # round the note that covered it
        self.playhead = Mark(scene)
        self.focus_frame = Mark(scene)

    def recolour(self) -> None:
        for mark, colour in ((self.shade, theme.accent(0.16)), (self.playhead, theme.ink(0.9))):
            mark.setPen(QPen(Qt.PenStyle.NoPen))
            mark.setBrush(colour)
        for mark in (self.ring, self.focus_frame):
            mark.setPen(QPen(theme.accent(), 2))

"""Showing the title of a piece where there is little room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QStyledItemDelegate, QStyleOptionViewItem

from particella.core.model.titles import has_telling_end
from particella.widgets.common.row_table import Cell
from particella.widgets.common.theme import plain_tip


class ElidedLabel(QLabel):
    """A line that shortens a name of any length; the tooltip has all of it. It is bold by default."""

    def __init__(self, font: QFont | None = None) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        bold = self.font()
        bold.setBold(True)
        self.setFont(font or bold)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = shortened(self.text(), self.fontMetrics(), self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class TitleDelegate(QStyledItemDelegate):
    """Shortens each cell where it loses the least."""

    def initStyleOption(self, option: QStyleOptionViewItem, cell: Cell) -> None:
        super().initStyleOption(option, cell)
        option.textElideMode = _elision(option.text)


def shortened(title: str, metrics: QFontMetrics, pixels: float) -> str:
    return metrics.elidedText(title, _elision(title), int(pixels))


def title_tip(title: str, file_name: str, *more: str) -> str:
    """A tooltip with the whole title, the name of its file, and any more lines."""
    return plain_tip("\n".join(dict.fromkeys((title, file_name, *more))))


def _elision(title: str) -> Qt.TextElideMode:
    return Qt.TextElideMode.ElideMiddle if has_telling_end(title) else Qt.TextElideMode.ElideRight

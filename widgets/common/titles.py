"""Showing the title of a piece where there is little room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from particella.core.model.titles import has_telling_end
from particella.widgets.common.row_table import Cell
from particella.widgets.common.theme import plain_tip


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

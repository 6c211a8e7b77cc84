"""The list of pieces to compare, and the tables of results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from particella.core.similarity.matrix import CsvTable
from particella.core.similarity.piece_ref import PieceRef
from particella.widgets.common.row_table import NO_PARENT, Cell, Role, RowTable
from particella.widgets.common.theme import TickBoxes, describe
from particella.widgets.common.titles import TitleDelegate, title_tip

PIECE_COLUMNS = {
    "Piece": "Click a piece to show it as B; its menu can show it as A",
    "Theme": "Each other piece is given the nearest of the pieces that are ticked here",
    "Reduced": "Compare the piece as the recipe in Reduce leaves it",
}
TICKED_FIELDS = {1: "is_theme", 2: "reduced"}


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.header: list[str] = []
        self.rows: list[Sequence[object]] = []
        self.titles: Mapping[str, str] = {}  # shown in place of the names of pieces

    def set_table(self, table: CsvTable) -> None:
        self.beginResetModel()
        self.header, self.rows = table[0], list(table[1])
        self.endResetModel()

    def rowCount(self, parent: Cell = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Cell = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.header[section] if is_title else None

    def data(self, cell: Cell, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        value = self.rows[cell.row()][cell.column()]
        text = f"{value:.3f}" if isinstance(value, float) else str(value)
        title = self.titles.get(text, text)
        return title if role == Role.DisplayRole else title_tip(title, text)


class ResultTable(RowTable):
    row_entered = Signal(object)  # its values

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.table = TableModel()
        self.setModel(self.table)
        self.setItemDelegate(TitleDelegate(self))
        self.horizontalHeader().setMinimumSectionSize(24)

    def set_table(self, table: CsvTable, wide_columns: Sequence[int] = ()) -> None:
        """Show a table. The wide columns share the room that the others' titles leave."""
        self.table.set_table(table)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column, title in enumerate(table[0]):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(title) + 16)
            if column in wide_columns:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        for cell in selected.indexes()[:1]:
            self.row_entered.emit(self.table.rows[cell.row()])


class PieceModel(TableModel):
    ticked = Signal(int, object)  # the row, and its new PieceRef

    def __init__(self) -> None:
        super().__init__()
        self.refs: Sequence[PieceRef] = ()
        self._letters: dict[object, str] = {}

    def set_titles(self, titles: Mapping[str, str]) -> None:
        self.titles = titles
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 0))

    def mark_pair(self, *names: str) -> None:
        """Put A and B beside these pieces."""
        self._letters = dict(zip(names, "AB", strict=False))
        if self.rows:
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(self.rows) - 1)

    def set_pieces(self, names: Sequence[str], refs: Sequence[PieceRef]) -> None:
        """Show these pieces. The selection stays while the number of pieces does."""
        self.refs, rows = refs, [(name, "", "") for name in names]
        if len(rows) != len(self.rows):
            self.set_table((list(PIECE_COLUMNS), rows))
        else:
            self.rows = list(rows)
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(PIECE_COLUMNS) - 1))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return PIECE_COLUMNS[self.header[section]]
        if role == Role.DisplayRole and orientation == Qt.Orientation.Vertical:
            return self._letters.get(self.rows[section][0], "")
        return super().headerData(section, orientation, role)

    def flags(self, cell: Cell) -> Qt.ItemFlag:
        flags = super().flags(cell)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if cell.column() in TICKED_FIELDS else flags

    def data(self, cell: Cell, role: int = Role.DisplayRole) -> Any:
        if cell.column() not in TICKED_FIELDS:
            return super().data(cell, role)
        if role == Role.CheckStateRole:
            is_ticked = getattr(self.refs[cell.row()], TICKED_FIELDS[cell.column()])
            return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
        return None

    def setData(self, cell: Cell, value: Any, role: int = Role.EditRole) -> bool:
        change: dict[str, Any] = {TICKED_FIELDS[cell.column()]: Qt.CheckState(value) == Qt.CheckState.Checked}
        self.ticked.emit(cell.row(), replace(self.refs[cell.row()], **change))
        return True


class PieceTable(RowTable):
    selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Pieces", "Double-click a piece to hear it; right-click to name it, move it and more")
        self.pieces = PieceModel()
        self.pieces.set_table((list(PIECE_COLUMNS), ()))
        self.setModel(self.pieces)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setItemDelegateForColumn(0, TitleDelegate(self))
        for column in TICKED_FIELDS:
            self.setItemDelegateForColumn(column, TickBoxes(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header = self.horizontalHeader()
        for column, title in enumerate(PIECE_COLUMNS):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(title) + 12)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance("A") + 10)
        self.verticalHeader().show()

    def selected_rows(self) -> list[int]:
        spans: Any = self.selectionModel().selection()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        self.selected.emit()

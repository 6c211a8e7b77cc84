"""A folder's files as a table. Values are held as columns, so that 100,000 rows sort in an instant."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView

from particella.core.batch.report import FileReport, FileStatus
from particella.core.model.titles import Heading
from particella.core.support.arrays import Floats
from particella.widgets.common.row_table import NO_PARENT, Cell, Role, RowTable
from particella.widgets.common.theme import describe, plain_tip
from particella.widgets.common.titles import TitleDelegate

COLUMNS = {
    "File": "Its path below the folder",
    "Notes": "How many notes the piece has",
    "Skyline": "The share of all notes that the skyline removed",
    "Threshold": "The share of the remaining notes that the thresholds removed",
    "Kept": "The share of all notes that is kept",
    "Status": "What became of the file, and any warning or error",
    "Title": "As the file gives it",
    "Composer": "As the file gives it",
}
FILE, NOTES, SKYLINE, THRESHOLD, KEPT, STATUS, TITLE, COMPOSER = range(len(COLUMNS))
WORDS = (FILE, STATUS, TITLE, COMPOSER)
STATUS_RANKS = {status: 2 * rank for rank, status in enumerate(reversed(FileStatus))}  # trouble first
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ResizeMode = QHeaderView.ResizeMode
INDENT = "   "  # parts the status from the numbers on its left
ANSWERED_ROLES = frozenset((Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.FontRole))


class CollectionModel(QAbstractTableModel):
    """A row for each file. A file's number is its place in `names`, whatever the order of the rows."""

    column_filled = Signal()  # by the first title, the first composer or the first message

    def __init__(self) -> None:
        super().__init__()
        self.set_names([])

    def set_names(self, names: Sequence[str]) -> None:
        self.beginResetModel()
        self.names = names
        self.order = np.arange(len(names))
        self.reports: list[FileReport | None] = [None] * len(names)
        self.headings = [Heading()] * len(names)  # these outlast the reports
        self.filled: set[int] = set()  # of the columns TITLE and COMPOSER, and STATUS if it has messages
        self._values = np.full((STATUS + 1, len(names)), np.nan)
        self._values[FILE] = self.order
        self.endResetModel()

    def clear_reports(self) -> None:
        self.reports = [None] * len(self.names)
        self._values[NOTES:] = np.nan
        self._announce_change()

    def add_reports(self, reports: Iterable[tuple[int, FileReport]]) -> None:
        filled = set(self.filled)
        for number, report in reports:
            if any(report.heading):
                self.headings[number] = report.heading
                filled.update(compress((TITLE, COMPOSER), report.heading))
            if report.message:
                filled.add(STATUS)
            self.reports[number] = report
            self._values[STATUS, number] = STATUS_RANKS[report.status] - bool(report.message)
            if counts := report.counts:
                self._values[NOTES:STATUS, number] = (
                    counts.notes,
                    *counts.ratios,
                    counts.kept / max(counts.notes, 1),
                )
        if filled != self.filled:
            self.filled = filled
            self.column_filled.emit()
        self._announce_change()

    def rowCount(self, parent: Cell = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Cell = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, tip = list(COLUMNS.items())[section]
        title = f"{INDENT}{title}" if section == STATUS else title
        shown = {Role.DisplayRole: title, Role.ToolTipRole: tip, Role.TextAlignmentRole: _alignment(section)}
        return shown.get(Role(role))

    def data(self, cell: Cell, role: int = Role.DisplayRole) -> Any:
        if role not in ANSWERED_ROLES:
            return None
        column = cell.column()
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        number = int(self.order[cell.row()])
        report = self.reports[number]
        if role == Role.FontRole:
            return _bold() if column == STATUS and report and report.is_problem else None
        if column == FILE:
            text = self.names[number]
        elif column in (TITLE, COMPOSER):
            text = self._heading_text(number, column)
        elif column == STATUS and report:
            text = INDENT + ": ".join(filter(None, (report.status, report.message)))
        else:
            value = self._values[column, number]
            text = "" if np.isnan(value) else f"{value:,.0f}" if column == NOTES else f"{value:.1%}"
        if role == Role.DisplayRole:
            return text
        return plain_tip(text.strip()) if text and column in WORDS else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Order the rows. Files with no value come last either way, and the selection stays on its file."""
        self.layoutAboutToBeChanged.emit()
        cells = self.persistentIndexList()
        numbers = [self.order[cell.row()] for cell in cells]
        sign = 1 if order == Qt.SortOrder.AscendingOrder else -1
        self.order = np.argsort(sign * self._ranks(column), kind="stable")
        row_of = np.empty_like(self.order)
        row_of[self.order] = np.arange(len(self.order))
        moved = [
            self.index(int(row_of[number]), cell.column())
            for number, cell in zip(numbers, cells, strict=True)
        ]
        self.changePersistentIndexList(cells, moved)
        self.layoutChanged.emit()

    def _heading_text(self, number: int, column: int) -> str:
        heading = self.headings[number]
        return heading.own_name_first or self.names[number] if column == TITLE else heading.composer

    def _ranks(self, column: int) -> Floats:
        """Titles go by their cycles, so that the songs of one stay together."""
        if column not in (TITLE, COMPOSER):
            return np.asarray(self._values[column])
        texts = [heading[column - TITLE] for heading in self.headings]
        rank_of = {text: rank for rank, text in enumerate(sorted(set(texts) - {""}, key=str.casefold))}
        return np.array([rank_of.get(text, np.nan) for text in texts], dtype=float)

    def _announce_change(self) -> None:
        if self.names:
            self.dataChanged.emit(self.index(0, NOTES), self.index(len(self.names) - 1, COMPOSER))


class CollectionTable(RowTable):
    open_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.files = CollectionModel()
        self.setModel(self.files)
        describe(self, "Files", "Double-click a file to open it in Reduce")
        header = self.horizontalHeader()
        header.moveSection(TITLE, 0)
        header.moveSection(COMPOSER, 1)
        self.setItemDelegateForColumn(FILE, TitleDelegate(self))
        self.setHorizontalScrollMode(RowTable.ScrollMode.ScrollPerPixel)
        self.files.column_filled.connect(self._lay_out)
        self._lay_out()
        header.setSortIndicator(FILE, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.row_chosen.connect(
            lambda row: self.open_asked.emit(self.files.names[int(self.files.order[row])])
        )

    def set_names(self, names: Sequence[str]) -> None:
        self.files.set_names(names)
        self._lay_out()
        self.horizontalHeader().setSortIndicator(FILE, Qt.SortOrder.AscendingOrder)

    def sort_again(self) -> None:
        header = self.horizontalHeader()
        self.files.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())

    def _lay_out(self) -> None:
        """Titles and composers have columns only in a folder that has some.

        The titles take the spare width, unless the status needs it for errors and warnings.
        """
        filled, digit = self.files.filled, self.fontMetrics().horizontalAdvance("0")
        digits = {
            TITLE: 21,
            COMPOSER: 13,
            FILE: 13 if COMPOSER in filled else 24,
            NOTES: 7,
            SKYLINE: 8,
            THRESHOLD: 10,
            KEPT: 7,
            STATUS: 11,
        }
        for column in (TITLE, COMPOSER):
            self.setColumnHidden(column, column not in filled)
        widest = TITLE if TITLE in filled and STATUS not in filled else STATUS
        for column, width in digits.items():
            mode = ResizeMode.Stretch if column == widest else ResizeMode.Interactive
            self.horizontalHeader().setSectionResizeMode(column, mode)
            self.setColumnWidth(column, width * digit)


def _alignment(column: int) -> Qt.AlignmentFlag:
    return LEFT if column in WORDS else RIGHT


def _bold() -> QFont:
    font = QFont()
    font.setBold(True)
    return font

"""The two halves of the Collection workspace: the folder, and the search for a tune."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QLineEdit, QMenu, QVBoxLayout, QWidget

from particella.core.analysis.motifs.query import EXAMPLE, MAX_CHARACTERS
from particella.core.model.names import pitch_name
from particella.core.model.titles import Heading, Listed, distinct_titles
from particella.core.reduction.export import EXPORT_FORMATS
from particella.core.search.matches import Match
from particella.core.support.clock import clock_time
from particella.widgets.collection.keyboard import Keyboard
from particella.widgets.collection.table import LEFT, RIGHT, CollectionTable
from particella.widgets.common.grouped_box import Entry, GroupedBox
from particella.widgets.common.preset_entries import preset_entries
from particella.widgets.common.row_table import RowTable
from particella.widgets.common.theme import (
    as_sentence,
    describe,
    heading,
    plain_label,
    plain_tip,
    push_button,
    row_of,
)
from particella.widgets.common.titles import TitleDelegate, title_tip

AS_IN_REDUCE = "As in Reduce"
EXAMPLE_NOTE = "An example. Open a folder of your own MIDI or notation files, or drop one here."
MATCH_COLUMNS = {
    "Piece": ("Double-click a match to open it in Reduce", LEFT),
    "Voice": ("The voice in which the match starts", LEFT),
    "Bar": ("The bar in which the match starts", RIGHT),
    "Time": ("When the match starts", RIGHT),
    "Distance": ("0 is the same tune; below about 1 is a close match", RIGHT),
}


class FolderPanel(QWidget):
    format_chosen = Signal(object)  # in which to export every piece

    def __init__(self) -> None:
        super().__init__()
        self.open_button = push_button(
            "Open Folder…", "Choose the folder of pieces; its subfolders count too"
        )
        self.title = heading("")
        self.title.setMinimumWidth(1)
        self.recipe = _recipe_box("Recipe for the folder", "How the pieces are reduced")
        self.reduce_button = push_button("Reduce All", "Export every piece, reduced, into another folder")
        self.formats = QMenu(self)
        for chosen in EXPORT_FORMATS.values():
            self.formats.addAction(f"As {chosen.title}…", partial(self.format_chosen.emit, chosen))
        self.reduce_button.setMenu(self.formats)
        self.table = CollectionTable()
        self.summary = plain_label(wrap=True)
        self.note = plain_label(EXAMPLE_NOTE, wrap=True)
        column = QVBoxLayout(self)
        column.addLayout(
            row_of(
                self.open_button, self.title, plain_label("Recipe"), self.recipe, self.reduce_button, wide=1
            )
        )
        column.addWidget(self.note)
        column.addWidget(self.table, 1)
        column.addWidget(self.summary)

    def show_folder(self, name: str, path: str, files: Sequence[str]) -> None:
        self.title.setText(name)
        self.title.setToolTip(plain_tip(path))
        self.table.set_names(files)


class SearchPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.recipe = _recipe_box(
            "Recipe for the index", "Only the notes that this recipe keeps are searched"
        )
        self.index_button = push_button(
            "Build Index", "Index the folder; later, only new and changed files are read"
        )
        self.index_state = plain_label(wrap=True)
        self.tune = QLineEdit(placeholderText=EXAMPLE, clearButtonEnabled=True, maxLength=MAX_CHARACTERS + 1)
        describe(self.tune, "Tune", "5 to 25 notes in any key; :2 doubles a note's length and r is a rest")
        self.find_button = push_button("Find", "List the pieces that hold the tune, nearest first")
        self.keyboard = Keyboard()
        self.selection_button = push_button(
            "From Selection", "Take the tune from the notes selected in Reduce"
        )
        self.file_button = push_button("From File…", "Take the tune from the start of a MIDI file")
        self.input_button = push_button("MIDI Input", "Play the tune on an instrument; a pause ends it")
        self.inputs = QMenu(self)
        self.input_button.setMenu(self.inputs)
        self.hear_button = push_button("Hear Tune", "Play the notes in the box")
        self.message = plain_label(wrap=True)
        self.matches = RowTable()
        self.play_button = push_button("Play Match", "Hear the chosen match in its piece")
        self.show_button = push_button("Open in Reduce", "Open the piece with the matched notes selected")
        self._prepare_matches()

        column = QVBoxLayout(self)
        column.addLayout(
            row_of(heading("Find a Tune"), plain_label("Index by"), self.recipe, self.index_button, wide=0)
        )
        column.addWidget(self.index_state)
        column.addLayout(row_of(self.tune, self.find_button, wide=0))
        column.addWidget(self.keyboard)
        column.addLayout(row_of(self.selection_button, self.file_button, self.input_button, self.hear_button))
        column.addWidget(self.message)
        column.addWidget(self.matches, 1)
        column.addLayout(row_of(QWidget(), self.play_button, self.show_button, wide=0))
        self.tune.returnPressed.connect(self.find_button.click)
        self.keyboard.struck.connect(self._add_note)
        self.show_matches([])

    @property
    def chosen_row(self) -> int:
        return self.matches.currentIndex().row()

    def show_matches(self, matches: Sequence[Match], message: str = "") -> None:
        self._rows.setRowCount(0)
        titles = distinct_titles(
            [Listed(match.file, Heading(match.title, match.composer)) for match in matches]
        )
        for title, match in zip(titles, matches, strict=True):
            texts = title, match.voice, str(match.bar), clock_time(match.onset), f"{match.distance:.2f}"
            cells = [QStandardItem(text) for text in texts]
            for cell, (_, alignment) in zip(cells, MATCH_COLUMNS.values(), strict=True):
                cell.setTextAlignment(alignment)
                cell.setToolTip(
                    title_tip(title, match.file, f"{match.voice}: {' '.join(map(pitch_name, match.pitches))}")
                )
            self._rows.appendRow(cells)
        self.matches.selectRow(0)
        self.play_button.setEnabled(bool(matches))
        self.show_button.setEnabled(bool(matches))
        self.say(message)

    def say(self, message: str) -> None:
        self.message.setText(as_sentence(message))
        self.message.setVisible(bool(message))

    def _add_note(self, pitch: int) -> None:
        self.tune.setText(f"{self.tune.text().strip()} {pitch_name(pitch)}".lstrip())

    def _prepare_matches(self) -> None:
        self._rows = QStandardItemModel(self)
        self.matches.setModel(self._rows)
        describe(self.matches, "Matches", "The best match in each piece, nearest first")
        header = self.matches.horizontalHeader()
        digit = self.fontMetrics().horizontalAdvance("0")
        header.setMinimumSectionSize(5 * digit)
        for place, (title, (tip, alignment)) in enumerate(MATCH_COLUMNS.items()):
            cell = QStandardItem(title)
            cell.setToolTip(tip)
            cell.setTextAlignment(alignment)
            self._rows.setHorizontalHeaderItem(place, cell)
            modes = QHeaderView.ResizeMode
            header.setSectionResizeMode(place, modes.Stretch if place == 0 else modes.ResizeToContents)
        header.setSectionResizeMode(1, modes.Interactive)
        header.resizeSection(1, 12 * digit)
        self.matches.setItemDelegateForColumn(0, TitleDelegate(self))


def _recipe_box(name: str, tip: str) -> GroupedBox:
    own = Entry(AS_IN_REDUCE, "Your own", AS_IN_REDUCE, "The recipe now set in Reduce")
    box = GroupedBox([own, *preset_entries()])
    box.show_entry(AS_IN_REDUCE)
    describe(box, name, tip)
    return box

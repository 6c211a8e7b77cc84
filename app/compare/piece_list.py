"""The left of Compare: editing the list of pieces, which the session keeps for projects."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog

from particella.app.common.dialogs import ask_folder, ask_open_many
from particella.app.workspace.base import Context
from particella.core.formats.finding import find_pieces
from particella.core.model.sections import parse_optional_bars
from particella.core.similarity.listed_pieces import listed_pieces
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.pieces import (
    Piece,
    in_natural_order,
    is_named_theme,
)
from particella.core.similarity.splitting import NAMED_EXAMPLE, Split, named_ranges, parse_split
from particella.core.support.errors import Progress, concerning
from particella.resources import FOLDER
from particella.widgets.compare.panels import PiecesPanel

EXAMPLE_NOTE = "An example: a tune, four variations and another tune. Your own pieces will replace it."
OWN_NOTE = "The piece in Reduce. Split it into a theme and variations, or add other pieces."
SPLIT_PROMPT = f"""Type one of these:
  markers, for the sections that the file has
  25, 49, 73, for the bars that start the variations
  {NAMED_EXAMPLE}, for named sections"""


class PieceList(QObject):
    set_listed = Signal(int)  # by splitting a file, or adding a theme with its variations: the theme's row

    def __init__(self, panel: PiecesPanel, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._panel, self._session, self._worker = panel, context.session, context.jobs.worker()
        examples = find_pieces(FOLDER / "variations")
        self._example = [PieceRef(path, not name.startswith("var")) for name, path in examples.items()]
        panel.add_files.clicked.connect(self.ask_files)
        panel.add_folder.clicked.connect(self.ask_folder)
        panel.remove.clicked.connect(self.remove)
        panel.split.clicked.connect(self.ask_split)
        panel.table.pieces.ticked.connect(lambda row, ref: self._replace({row: [ref]}))
        panel.table.selected.connect(self._enable_buttons)

    @property
    def refs(self) -> list[PieceRef]:
        """The user's list. Until there is one: the user's open piece or, beside an example, the examples."""
        chosen, reduction = list(self._session.choices.compare_pieces), self._session.reduction
        path = reduction.score.path if reduction else None
        if path and not path.is_relative_to(FOLDER) and self._are_examples(chosen):
            return [PieceRef(path, is_named_theme(path.name))]
        return chosen or self._example

    @property
    def selected(self) -> list[int]:
        return self._panel.table.selected_rows()

    def pieces(self) -> list[Piece]:
        """Show the list, and give its pieces. The file that is open in Reduce is taken as it is there."""
        refs = self.refs
        pieces = listed_pieces(refs, self._session.recipe, self._session.reduction)
        self._panel.table.pieces.set_pieces([piece.name for piece in pieces], refs)
        is_example = self._are_examples(refs)
        self._panel.note.setText(EXAMPLE_NOTE if is_example else OWN_NOTE)
        self._panel.note.setVisible(is_example or tuple(refs) != self._session.choices.compare_pieces)
        self._enable_buttons()
        return pieces

    def ask_files(self) -> None:
        self.add(ask_open_many(self._panel, "Add Files"))

    def ask_folder(self) -> None:
        if folder := ask_folder(self._panel, "Add Folder"):
            self.add([folder])

    def add(self, paths: Sequence[Path]) -> None:
        """Add files and folders. A file that is already listed whole is not added again."""

        def find(_: Progress) -> list[PieceRef]:
            found = (
                file
                for path in paths
                for file in in_natural_order(find_pieces(path.absolute()).values(), str)
            )
            return [PieceRef(file, is_named_theme(file.name)) for file in dict.fromkeys(found)]

        def extend(new: list[PieceRef]) -> None:
            kept = [] if self._are_examples(self.refs) else self.refs
            themes = [ref for ref in new if ref.is_theme]
            is_variation_set = len(new) > 1 and len(themes) == 1
            if tuple(kept) != self._session.choices.compare_pieces:
                # The open piece was listed only by default. It gives way to a set, or joins other pieces.
                kept = [] if is_variation_set else [ref for ref in kept if ref not in new]
            listed = {ref.path for ref in kept if not ref.bars and not ref.reduced}
            self._set([*kept, *(ref for ref in new if ref.path not in listed)])
            if is_variation_set and themes[0] in self.refs:
                self.set_listed.emit(self.refs.index(themes[0]))

        if paths:
            self._worker.run("Finding pieces", find, extend)

    def remove(self) -> None:
        self._replace({row: [] for row in self.selected})

    def change_selected(self, change: Callable[[PieceRef], PieceRef]) -> None:
        refs = self.refs
        self._replace({row: [change(refs[row])] for row in self.selected})

    def move(self, step: int) -> None:
        """Move the first selected piece up or down the list, which is the order of the chart."""
        refs, row = self.refs, self.selected[0]
        if 0 <= row + step < len(refs):
            self._replace({row: [refs[row + step]], row + step: [refs[row]]})
            self._panel.table.selectRow(row + step)

    def ask_name(self) -> None:
        row = self.selected[0]
        prompt = "Its name in tables and figures, such as Var. 3 (empty for its own title):"
        text, accepted = QInputDialog.getText(self._panel, "Name", prompt, text=self.refs[row].name)
        if accepted:
            self._replace({row: [replace(self.refs[row], name=" ".join(text.split()))]})

    def ask_bars(self) -> None:
        present = self.refs[self.selected[0]].bars
        prompt = "Bars to compare, such as 9-16 (empty for the whole piece):"
        typed = f"{present[0]}-{present[1]}" if present else ""
        text, accepted = QInputDialog.getText(self._panel, "Compare Bars", prompt, text=typed)
        if accepted:
            bars = parse_optional_bars(text)
            self.change_selected(lambda ref: replace(ref, bars=bars))

    def ask_split(self) -> None:
        text, accepted = QInputDialog.getText(
            self._panel, "Split into Sections", SPLIT_PROMPT, text="markers"
        )
        if accepted:
            self.split(parse_split(text))

    def split(self, at: Split) -> None:
        """Replace each selected file by its sections, the first as theme. Its earlier sections go."""
        refs, pieces = self.refs, self.pieces()
        file_of = attrgetter("path", "reduced")
        rows = {file_of(refs[row]): row for row in self._rows_to_split}

        def find(progress: Progress) -> dict[int, list[PieceRef]]:
            sections = {}
            for done, row in enumerate(rows.values()):
                progress(done, len(rows))
                whole = replace(pieces[row], bars=None, reduce_by=None).load(progress)
                with concerning(refs[row].path.name):
                    ranges = named_ranges(whole, at)
                sections[row] = [
                    replace(refs[row], bars=bars, name=name, is_theme=not place)
                    for place, (name, bars) in enumerate(ranges)
                ]
            return sections

        def insert(sections: dict[int, list[PieceRef]]) -> None:
            if refs == self.refs:  # the rows mean nothing in a list that has been edited since
                self._replace(
                    {row: [] for row, ref in enumerate(refs) if ref.bars and file_of(ref) in rows} | sections
                )
                self.set_listed.emit(self.refs.index(sections[min(sections)][0]))

        self._worker.run("Splitting", find, insert)

    @property
    def _rows_to_split(self) -> list[int]:
        return [0] if len(self.refs) == 1 else self.selected

    def _are_examples(self, refs: list[PieceRef]) -> bool:
        examples = {ref.path for ref in self._example}
        return all(ref.path in examples for ref in refs)

    def _replace(self, rows: dict[int, list[PieceRef]]) -> None:
        self._set([new for row, ref in enumerate(self.refs) for new in rows.get(row, [ref])])

    def _set(self, refs: list[PieceRef]) -> None:
        self._session.edit(replace(self._session.choices, compare_pieces=tuple(refs)))

    def _enable_buttons(self) -> None:
        self._panel.remove.setEnabled(bool(self.selected))
        self._panel.split.setEnabled(bool(self._rows_to_split))

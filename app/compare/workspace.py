"""The Compare workspace: joins the list, the pair and the results, and gives them a menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPoint

from particella.app.common.actions import Action, pop_up
from particella.app.compare.exports import MENU, CompareExports
from particella.app.compare.many import ManyController
from particella.app.compare.pair import PairController
from particella.app.compare.piece_list import PieceList
from particella.app.compare.settings import SettingsController
from particella.app.compare.variations import ChartController
from particella.app.session.place import COMPARE
from particella.app.workspace.base import Context, Workspace
from particella.core.model.sections import notes_in
from particella.core.model.titles import heading_of
from particella.core.reduction.reduce import Reduction
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.pieces import Piece
from particella.widgets.compare.panels import ComparePage

ORIGINAL, REDUCED = "The piece in Reduce", "Its reduction"


class CompareWorkspace(Workspace):
    name, can_zoom = COMPARE, True
    widget: ComparePage

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(context, parent)
        session = self._session = context.session
        self.widget = page = ComparePage()
        self.list = PieceList(page.pieces, context, self)
        self.pair = PairController(page.pair, context, self)
        self.many = ManyController(page.many, context.jobs, self)
        self.variations = ChartController(page.many.chart, context, self)
        self.settings = SettingsController(page, session, self)
        self._exports = CompareExports(context, page, self.pair, self.many, self.variations)
        self._loader = context.jobs.worker()
        self._pieces: list[Piece] = []

        session.opened.connect(self._release_last_piece)
        session.reduced.connect(self._refresh)
        session.renumbered.connect(self._refresh)
        session.version_results.arrived.connect(self._refresh)
        session.watch(lambda: session.choices.versions, self._refresh)
        session.watch(lambda: (session.choices.compare_pieces, self.settings.values), self._refresh)
        self.many.pair_chosen.connect(self.pair.choose)
        self.many.measured.connect(self._show_titles)
        self.many.measured.connect(self._refresh_chart)
        self.variations.pair_chosen.connect(self.pair.choose)
        self.pair.chosen.connect(self._mark_pair)
        self.list.set_listed.connect(self._show_new_set)
        page.many.tabs.currentChanged.connect(self._refresh_chart)
        page.pieces.table.selected.connect(self._show_selected)
        page.pieces.table.clicked.connect(self._show_selected)  # the selected row may not be B any more
        page.pieces.table.row_chosen.connect(self._hear)
        page.pieces.table.customContextMenuRequested.connect(self._pop_up_menu)

    def enter(self) -> None:
        self._refresh()

    def methods_in_use(self) -> dict[str, Any]:
        return {"similarity_methods": [self.settings.values.method, "indices"]}

    def drop(self, paths: list[Path]) -> None:
        self.list.add(paths)

    def zoom(self, factor: float) -> None:
        self.widget.pair.plot.zoom(1 / factor)

    def fit(self) -> None:
        self.widget.pair.plot.fit()

    def actions(self) -> list[Action]:
        return [
            Action(MENU, "Add F&older…", self.list.ask_folder),
            Action(MENU, "Add the &Piece in Reduce", self._add_open_piece),
            *self._piece_actions(),
            Action(
                MENU,
                "Trim &Note Ends for NCD",
                self.settings.set_trimming,
                tip="Ignore each note's first and last 64th, which in played music spill into the next slice",
                checked=lambda: self.settings.values.trim,
                starts_group=True,
            ),
            Action(MENU, "Compare &Again", self._compare_again, "F5", "Also reads files that have changed"),
            *self._exports.actions(),
        ]

    def _piece_actions(self) -> list[Action]:
        pieces = self.list

        def action(text: str, run: Callable[..., object], keys: str = "") -> Action:
            return Action(
                MENU, text, run, keys, enabled=lambda: self.widget.isVisible() and bool(pieces.selected)
            )

        def tick(
            text: str, is_on: Callable[[PieceRef], bool], switched: Callable[[PieceRef, bool], PieceRef]
        ) -> Action:
            entry = action(text, lambda on: pieces.change_selected(lambda ref: switched(ref, on)))
            return replace(entry, checked=lambda: any(is_on(pieces.refs[row]) for row in pieces.selected[:1]))

        return [
            replace(action("&Hear", lambda: self._hear(pieces.selected[0])), starts_group=True),
            action("Sho&w as A", lambda: self.pair.choose(self._pieces[pieces.selected[0]].name)),
            action("Open in &Reduce", self._open_in_reduce),
            tick("Th&eme", lambda ref: ref.is_theme, lambda ref, on: replace(ref, is_theme=on)),
            tick("Re&duced", lambda ref: ref.reduced, lambda ref, on: replace(ref, reduced=on)),
            action("Name…", pieces.ask_name, "F2"),
            action("Move &Up", lambda: pieces.move(-1), "Alt+Up"),
            action("Move Down", lambda: pieces.move(1), "Alt+Down"),
            action("&Bars…", pieces.ask_bars),
            action("&Split into Sections…", pieces.ask_split),
            action("Remo&ve from List", pieces.remove),
        ]

    def _pop_up_menu(self, point: QPoint) -> None:
        pop_up(self._piece_actions(), self.widget, self.widget.pieces.table.viewport().mapToGlobal(point))

    def _refresh(self) -> None:
        """Bring all the results up to date, but only while they are shown, so that sliders stay quick."""
        reduction, settings = self._session.reduction, self.settings.values
        if not self.widget.isVisible():
            return
        before, self._pieces = self._pieces, self.list.pieces()
        self.settings.show(len(self._pieces))
        open_pieces = self._open_pieces(reduction) if reduction else []
        names = {piece.name for piece in self._pieces}
        edits = zip(before, self._pieces, strict=False) if len(before) == len(self._pieces) else ()
        renamed = {old.name: new.name for old, new in edits if old.name not in names}
        self.pair.offer(open_pieces, self._pieces, settings.for_pair, renamed)
        self.many.measure(self._pieces, settings)
        self._show_titles()

    def _release_last_piece(self) -> None:
        """Nothing is refreshed while Compare is hidden, so the piece that was open would stay in memory."""
        self._pieces = []
        for controller in (self.pair, self.many, self.variations):
            controller.release()

    def _open_pieces(self, reduction: Reduction) -> list[Piece]:
        """The piece in Reduce, its reduction and its kept versions."""
        name, title = reduction.score.name, heading_of(reduction.score).own_name_first or reduction.score.name
        versions = self._session.version_results.of(self._session.choices.versions, reduction)
        return [
            Piece(f"{ORIGINAL}: {name}", reduction.score, part="Original", title=title),
            Piece(f"{REDUCED}: {name}", reduction.reduced, part="Result", title=f"{title}, reduced"),
            *(
                Piece(
                    f"Version {kept_as}: {name}",
                    kept.reduced,
                    part=f"Version {kept_as}",
                    title=f"version {kept_as}",
                )
                for kept_as, kept in versions.items()
            ),
        ]

    def _show_titles(self) -> None:
        """The titles come with the matrix, which reads the files."""
        titles = self.many.results.matrix.titles if self.many.results else {}
        self.widget.pieces.table.pieces.set_titles(titles)
        self.pair.show_titles(titles)

    def _mark_pair(self) -> None:
        self.widget.many.heat_map.mark_pair(*self.pair.names)
        self.widget.pieces.table.pieces.mark_pair(*self.pair.names)
        self._refresh_chart()

    def _refresh_chart(self) -> None:
        """The chart is worked out only while it is shown, once the nearest themes are known."""
        if self.widget.many.shows_chart and self.many.pieces == self._pieces and not self.many.is_measuring:
            classification = self.many.results.classification if self.many.results else None
            self.variations.follow(
                self._pieces, classification.nearest if classification else {}, self.pair.names
            )

    def _show_new_set(self, theme_row: int) -> None:
        self.widget.many.tabs.setCurrentWidget(self.widget.many.chart)
        self.pair.choose(*(piece.name for piece in self._pieces[theme_row : theme_row + 2]))

    def _compare_again(self) -> None:
        self.many.forget()
        self.variations.forget()
        self._refresh()

    def _show_selected(self) -> None:
        """Show the selected piece as B. A changes only when it is asked to."""
        if len(rows := self.list.selected) == 1:
            self.pair.choose(second=self._pieces[rows[0]].name)

    def _hear(self, row: int) -> None:
        piece = self._pieces[row]
        self._loader.run(f"Opening {piece.name}", piece.load, self.context.transport.audition)

    def _add_open_piece(self) -> None:
        if self._session.reduction and self._session.reduction.score.path:
            self.list.add([self._session.reduction.score.path])

    def _open_in_reduce(self) -> None:
        ref = self.list.refs[self.list.selected[0]]
        self.context.opener.open(ref.path, partial(notes_in, bar_range=ref.bars) if ref.bars else None)

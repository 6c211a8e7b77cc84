"""What the two panes show of the session, and what a click or a key in them does."""

import numpy as np
from PySide6.QtCore import QObject, Qt

from particella.app.reduce.score.edition import ReducedPage
from particella.app.reduce.selection import SelectionController
from particella.app.workspace.base import Context
from particella.core.arranging.kinds import ARRANGEMENTS
from particella.core.reduction.pins import no_pins
from particella.core.reduction.selection import neighbour, originals_of, standing_for
from particella.core.support.arrays import Ints, Mask
from particella.widgets.staff.marks import NoteMarks
from particella.widgets.staff.raster import Raster
from particella.widgets.staff.score_view import ScoreView
from particella.widgets.timeline.roll_view import RollView


class Panes(QObject):
    """A "note" here is one of the original, and a "row" a note of the reduced page's own score."""

    def __init__(
        self, context: Context, view: ScoreView, rolls: RollView, selection: SelectionController
    ) -> None:
        super().__init__(view)
        session, transport = self._session, self._transport = context.session, context.transport
        self._view, self._time, self._selection = view, rolls.time, selection
        self._contents = rolls.contents
        self.original: Raster | None = None
        self.reduced: ReducedPage | None = None
        self._ringed: int | None = None
        self._cursor: tuple[ReducedPage, int] | None = None  # the row that the arrow keys start from

        session.watch(lambda: session.selection, self._show_selection)
        transport.moved.connect(self._show_playhead)
        transport.loop_changed.connect(self._show_playhead)
        rolls.ringed.connect(self._ring)
        rolls.marks_changed.connect(self._mark_original)
        rolls.marks_changed.connect(self._mark_reduced)
        view.original.clicked.connect(self._click_original)
        view.original.swept.connect(selection.sweep)
        view.original.stepped.connect(rolls.stepped)
        view.reduced.clicked.connect(self._click_reduced)
        view.reduced.swept.connect(self._sweep_reduced)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(lambda at: selection.menu_asked.emit(view.mapToGlobal(at)))
        view.reduced.stepped.connect(self._step_in_reduced)
        scrolled_by_hand = view.original.verticalScrollBar().actionTriggered  # sent before the bar moves
        scrolled_by_hand.connect(self._follow_original, Qt.ConnectionType.QueuedConnection)

    def show(self, original: Raster | None, reduced: ReducedPage | None) -> None:
        """Show these with the session's present marks. A pane that is given nothing keeps what it has."""
        original_before, reduced_before = self.original, self.reduced
        self.original, self.reduced = original or self.original, reduced or self.reduced
        self._mark_original()
        if self.reduced is not reduced_before:
            self._mark_reduced()
        elif self.original is original_before:
            return
        self._view.share_height(afresh=_kind_of(self.reduced) != _kind_of(reduced_before))
        self._show_playhead()
        if self.original is not original_before and (reduction := self._session.reduction):
            self._view.original.scroll_to(reduction.kept)
            self._view.original.scroll_to(self._session.selection)
        if _staves_of(self.reduced) != _staves_of(reduced_before):
            self._follow_original()

    def clear_original(self, message: str) -> None:
        self.original = None
        self._view.original.show_message(message)

    def clear_reduced(self, message: str) -> None:
        self.reduced = self._cursor = None
        self._view.reduced.show_message(message)
        self._view.reduced.set_title("Reduced")

    def _mark_original(self) -> None:
        if self.original and (reduction := self._session.reduction):
            marks = NoteMarks(
                ~reduction.kept, self._session.selection, reduction.pins, self._ringed, self._contents.marked
            )
            if (found := self._contents.difference) and found.first is reduction:
                marks = marks._replace(is_only_now=found.only_first, is_only_then=found.only_second)
            self._view.original.show_system(self.original, marks)

    def _mark_reduced(self) -> None:
        if self.reduced:
            raster, reduction = self.reduced
            is_selected = standing_for(reduction, self._session.selection)
            marked = None if self._contents.marked is None else standing_for(reduction, self._contents.marked)
            marks = NoteMarks(
                np.zeros_like(is_selected), is_selected, no_pins(reduction.reduced), None, marked
            )
            if (found := self._contents.difference) and found.first is reduction:
                marks = marks._replace(is_only_now=found.written_only_first)
            self._view.reduced.show_system(raster, marks)
            kind = reduction.recipe.arrangement
            self._view.reduced.set_title(ARRANGEMENTS[kind].title if kind else "Reduced")

    def _show_selection(self) -> None:
        if self.reduced and len(self.reduced.reduction.score) != len(self._session.selection):
            return  # another piece has just been opened, and these pages are about to go
        self._mark_original()
        self._mark_reduced()
        self._view.original.scroll_to(self._session.selection)
        if self.reduced:
            self._view.reduced.scroll_to(standing_for(self.reduced.reduction, self._session.selection))

    def _follow_original(self) -> None:
        """Scroll the reduction to what is left of the staves in view above it."""
        if self.reduced and self.original:
            in_view = self._mask_of(self._view.original.notes_in_view())
            self._view.reduced.centre_on(standing_for(self.reduced.reduction, in_view))

    def _ring(self, note: int | None) -> None:
        self._ringed = note
        self._mark_original()

    def _show_playhead(self) -> None:
        if self.original:
            ticks, loop = self._session.score.timeline.ticks, self._transport.loop
            for pane in self._view.panes:
                pane.set_playhead(float(ticks(self._transport.seconds + 1e-6)))
                pane.set_loop(tuple(ticks(loop).tolist()) if loop else None)

    def _click_original(self, note: int | None, tick: int, adding: bool) -> None:
        self._selection.click(note, float(self._session.score.timeline.seconds(tick)), adding)

    def _click_reduced(self, row: int | None, tick: int, adding: bool) -> None:
        assert self.reduced
        if row is None:
            self._click_original(None, tick, adding)
        elif self.reduced.reduction is self._session.reduction:
            self._cursor = self.reduced, row
            self._selection.click_reduced(row, adding)
        else:  # the page is outdated, and only the note's sources are sure to be there still
            self._sweep_reduced(np.array([row]), adding)

    def _sweep_reduced(self, rows: Ints, adding: bool) -> None:
        assert self.reduced
        self._selection.sweep(originals_of(self.reduced.reduction, rows), adding)

    def _step_in_reduced(self, in_time: int, in_pitch: int, adding: bool) -> None:
        """Go on from the selected note, or else start with the first on the page."""
        if self.reduced is None:
            return
        raster, reduction = self.reduced
        rows, is_selected = raster.system.head_notes, standing_for(reduction, self._session.selection)
        if self._cursor and self._cursor[0].reduction is reduction and is_selected[self._cursor[1]]:
            row = neighbour(reduction.reduced, self._cursor[1], in_time, in_pitch)
        elif len(rows):
            row = int(min(rows[is_selected[rows]], default=rows.min()))
        else:
            return
        self._click_reduced(row, 0, adding)
        seconds = float(reduction.reduced.onset_seconds[row])
        self._time.show(seconds, seconds)

    def _mask_of(self, notes: Ints) -> Mask:
        mask = np.zeros_like(self._session.selection)
        mask[notes] = True
        return mask


def _kind_of(page: ReducedPage | None) -> object:
    """While this stays the same, the panes keep their heights, so that the staves do not jump."""
    return page and (page.raster.scale, page.reduction.recipe.arrangement)


def _staves_of(page: ReducedPage | None) -> object:
    """This changes with the bars, and when a staff comes or goes."""
    if page is None:
        return None
    first_bar = page.raster.system.bars[0]
    return first_bar.start_tick, page.raster.scale, round((first_bar.box.bottom - first_bar.box.top) / 8)

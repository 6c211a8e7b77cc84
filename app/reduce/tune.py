"""Marking notes as the tune, and the lane that shows the marks and where they were carried."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QPoint

from particella.app.common.actions import Action, pop_up
from particella.app.reduce.selection import SelectionController
from particella.app.workspace.base import Context
from particella.core.analysis.melody.tune_marks import (
    MarkedMelody,
    Tune,
    TunePassage,
    as_tune,
    marked_over,
    tune_passages,
)
from particella.core.model.names import bars_name
from particella.core.model.score import Score
from particella.core.support.arrays import Mask
from particella.core.support.text import first_few
from particella.widgets.reduce.page import ReducePage
from particella.widgets.timeline.span_lane import Span, SpanLane
from particella.widgets.timeline.strip import LowRow

MOST_PASSAGES_NAMED = 6
CARRIED_COLOUR = "#009e73"
UNUSED = "This recipe does not use the melody, so the marked tune has no effect on it."


class TuneController(QObject):
    def __init__(
        self, context: Context, page: ReducePage, selection: SelectionController, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._context, self._session, self._page, self._selection = context, context.session, page, selection
        self._shown: MarkedMelody | None = None
        self._passages: list[TunePassage] = []
        self._awaited: Tune = None  # marks just made, whose effect is yet to be told
        self.lane = SpanLane(page.view.time, "tune", LowRow.TUNE)
        self._is_lane_shown = False
        self.lane.clicked.connect(self._select_passage)
        self.lane.menu_asked.connect(self._pop_up_menu)
        self._session.reduced.connect(self._show)
        self._session.renumbered.connect(self._fill_lane)

    def actions(self) -> list[Action]:
        session = self._session

        def has_marks_selected() -> bool:
            tune = session.choices.tune
            return tune is not None and bool((tune & session.selection).any())

        return [
            Action(
                "Edit",
                "This &Is the Tune",
                self._mark,
                "T",
                "Make the selected notes the main line, here and in like passages",
                enabled=self._selection.has_notes,
                starts_group=True,
            ),
            Action("Edit", "Unmark t&he Tune", self._unmark, "Shift+T", enabled=has_marks_selected),
        ]

    def _mark(self) -> None:
        session = self._session
        notes = self._notes_in_hand() & ~session.score.is_drum & ~session.score.is_grace
        if not notes.any():
            self._context.notices.tell(
                "Select the notes of a tune first. Drums and grace notes cannot be one."
            )
            return
        self._awaited = marked_over(session.score, session.choices.tune, notes)
        session.edit(replace(session.choices, tune=self._awaited))

    def _unmark(self) -> None:
        session = self._session
        assert session.choices.tune is not None
        session.edit(replace(session.choices, tune=as_tune(session.choices.tune & ~session.selection)))

    def _notes_in_hand(self) -> Mask:
        """The selection. If that is whole voices and the ruler has a loop, their notes within it."""
        score, selection, loop = self._session.score, self._session.selection, self._context.transport.loop
        if loop is None or not np.array_equal(selection, self._page.voices.choice()[score.voice]):
            return selection
        return selection & (score.onset_seconds >= loop[0]) & (score.onset_seconds < loop[1])

    def _show(self) -> None:
        assert self._session.reduction
        analysis = self._session.reduction.analysis
        if analysis.marked_melody is not self._shown or self._is_lane_shown != (analysis.tune is not None):
            self._shown, self._is_lane_shown = analysis.marked_melody, analysis.tune is not None
            self._fill_lane()
            self._page.view.show_low_lane(self.lane, self._is_lane_shown)
        if self._awaited is not None and analysis.follows(self._awaited):
            self._awaited = None
            self._context.notices.confirm(self._account())

    def _fill_lane(self) -> None:
        score = self._session.score
        self._passages = [] if self._shown is None else tune_passages(score, self._shown)
        self.lane.set_spans([_span(score, passage) for passage in self._passages], self._why_unused())

    def _why_unused(self) -> str:
        return "The marked voice is pinned out." if self._session.recipe.uses_melody else UNUSED

    def _account(self) -> str:
        if self._shown is None:
            return self._why_unused()
        carried = [_bars(self._session.score, one) for one in self._passages if not one.is_marked]
        if not carried:
            return "Marked the tune. It was carried to no other passage."
        return f"Marked the tune, and carried it to {first_few(carried, MOST_PASSAGES_NAMED)}."

    def _select_passage(self, place: int) -> None:
        self._selection.select(self._passages[place].notes, adding=False)

    def _pop_up_menu(self, place: int, point: QPoint) -> None:
        self._select_passage(place)
        pop_up(self.actions(), self._page, point)


def _span(score: Score, passage: TunePassage) -> Span:
    start, end = score.timeline.seconds([passage.start_tick, passage.end_tick]).tolist()
    if passage.is_marked:
        return Span(start, end, "marked", f"You marked the tune in {_bars(score, passage)}", is_own=True)
    about = f"Your mark was carried to {_bars(score, passage)}"
    return Span(start, end, "carried", about, colour=CARRIED_COLOUR)


def _bars(score: Score, passage: TunePassage) -> str:
    return bars_name(score, score.onset_ticks[passage.notes])

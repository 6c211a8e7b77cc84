"""Shows the keys and chords once they are switched on: in two lanes, and under the staves of the score."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.session.state import Choices
from particella.app.workspace.base import Context
from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.harmony.spans import Harmony
from particella.core.model.score import Score
from particella.core.support.errors import Progress
from particella.widgets.reduce.harmony_box import NO_HARMONY, NUMERALS, SYMBOLS
from particella.widgets.reduce.page import ReducePage
from particella.widgets.timeline.roll_view import DIMMED
from particella.widgets.timeline.span_lane import JUST_AFTER, SpanLane
from particella.widgets.timeline.strip import LowRow

if TYPE_CHECKING:
    from particella.app.reduce.harmony.lettering import Lettering

MENU = "Harmony"
WORKING, NO_CHORDS = "Finding the keys and chords…", "This piece has no pitched notes."


class HarmonyDisplay(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._transport, self._page = context.transport, page
        self.found: Harmony | None = None  # what the lanes show; it may lag behind the corrections
        self.keys = SpanLane(page.view.time, "key", LowRow.KEYS, has_movable_starts=True)
        self.chords = SpanLane(page.view.time, "chord", LowRow.CHORDS, has_movable_starts=True)
        self._last_style = NUMERALS
        self._may_zoom = True  # so that the first labels can be read
        self._worker = context.jobs.worker()
        self._worker.abandoned.connect(lambda: self.show_as(NO_HARMONY))
        page.harmony_box.chosen.connect(self.show_as)
        context.transport.moved.connect(self._frame_present_chord)
        session.opened.connect(self._start_piece)
        session.renumbered.connect(self._update)
        session.watch(lambda: (session.view.harmony, session.choices.corrections), self._update)
        session.watch(lambda: session.recipe.uses_harmony, self._show_if_the_recipe_uses_it)
        session.stepped.connect(self._show_if_undone)

    def actions(self) -> list[Action]:
        session = self._session
        entry = partial(Action, MENU, enabled=session.is_open)
        return [
            entry(
                "&Show Keys and Chords",
                lambda on: self.show_as(self._last_style if on else NO_HARMONY),
                "H",
                checked=lambda: bool(session.view.harmony),
            ),
            entry(
                "As Chord S&ymbols",
                lambda on: self.show_as(SYMBOLS if on else NUMERALS),
                "Shift+H",
                "Such as G7/B, in place of Roman numerals",
                checked=lambda: session.view.harmony == SYMBOLS,
            ),
        ]

    def show_as(self, style: str) -> None:
        self._session.set_view(replace(self._session.view, harmony=style))

    def leave_zoom_alone(self) -> None:
        """For labels that are on their way, when the user has returned to a zoom of their own."""
        self._may_zoom = not self._worker.busy

    def at_playhead(self, lane: SpanLane) -> int | None:
        return lane.span_at(self._transport.seconds + JUST_AFTER)

    def _start_piece(self) -> None:
        self._clear()
        self._show_if_the_recipe_uses_it()
        self._update()

    def _show_if_the_recipe_uses_it(self) -> None:
        if self._session.recipe.uses_harmony and not self._session.view.harmony:
            self.show_as(self._last_style)

    def _show_if_undone(self, before: Choices) -> None:
        if before.corrections != self._session.choices.corrections and not self._session.view.harmony:
            self.show_as(self._last_style)

    def _update(self) -> None:
        session, style = self._session, self._session.view.harmony
        self._page.harmony_box.show_style(style)
        for lane in (self.keys, self.chords):
            if style or lane.scene():
                self._page.view.show_low_lane(lane, bool(style))
            lane.setOpacity(DIMMED if self.found else 1)
        if style and session.is_open():
            self._last_style = style
            work = partial(_lettering, session.score, session.choices.corrections, style, self.found)
            self._worker.run("Finding the chords", work, self._show)
        else:
            self._worker.cancel()
            self._clear()

    def _clear(self) -> None:
        self.found = None
        self.keys.set_spans((), WORKING)
        self.chords.set_spans(())
        if self._session.view.comments:
            self._session.set_view(replace(self._session.view, comments=()))

    def _show(self, lettering: "Lettering") -> None:
        is_first, self.found = self.found is None, lettering.found
        self.keys.set_spans(lettering.keys, NO_CHORDS)
        self.chords.set_spans(lettering.chords)
        for lane in (self.keys, self.chords):
            lane.setOpacity(1)
        if is_first and self._may_zoom and not self._page.view.time.page_edges:
            self.chords.zoom_until_legible(self._transport.seconds)
        self._may_zoom = True
        self._frame_present_chord()
        self._session.set_view(replace(self._session.view, comments=lettering.comments))

    def _frame_present_chord(self) -> None:
        if self.found:
            self.chords.set_current(self.at_playhead(self.chords))


def _lettering(
    score: Score, corrections: Corrections, style: str, found: Harmony | None, progress: Progress
) -> "Lettering":
    """The analyser is imported here, by the worker, so that it costs nothing until it is asked for."""
    from particella.app.reduce.harmony.lettering import lettering_of

    return lettering_of(score, corrections, style, found, progress)

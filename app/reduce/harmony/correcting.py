"""Correcting keys and chords in their lanes. The keyboard acts on those at the playhead."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QObject, QPoint

from particella.app.common.actions import Action, pop_up
from particella.app.reduce.harmony.display import MENU, HarmonyDisplay
from particella.app.reduce.harmony.moments import chord_starts, key_starts, nearest
from particella.app.workspace.base import Context
from particella.core.analysis.harmony import editing
from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.analysis.harmony.spans import ChordSpan, Harmony, KeySpan
from particella.core.support.arrays import Ints
from particella.widgets.timeline.roll_view import RollView
from particella.widgets.timeline.span_editor import SpanEditor
from particella.widgets.timeline.span_lane import JUST_AFTER, SpanLane

CHORD_HINT = "A chord, such as V65/V or Bb7/D. A key before it, as in f#: iio6, starts that key here"
KEY_HINT = "A key, such as Eb, c or G minor"


class HarmonyCorrector(QObject):
    def __init__(self, context: Context, view: RollView, display: HarmonyDisplay) -> None:
        super().__init__(display)
        self._session, self._transport, self._view, self._display = (
            context.session,
            context.transport,
            view,
            display,
        )
        self.editor = SpanEditor(view)
        self.editor.stepped.connect(self._retype_next)
        self._edited = display.chords, 0.0, 0.0  # the editor's lane, and its span's start and end in seconds
        for lane in (display.keys, display.chords):
            lane.clicked.connect(partial(self._go_to, lane))
            lane.double_clicked.connect(partial(self._retype, lane))
            lane.start_dragged.connect(partial(self._move_start, lane))
            lane.menu_asked.connect(partial(self._offer_menu, lane))
        for moved_on in (self._session.opened, self._session.stepped, view.arranged):
            moved_on.connect(self.editor.dismiss)

    def actions(self) -> list[Action]:
        display = self._display

        def entry(
            text: str, keys: str, act: Callable[[SpanLane, int], object], lane: SpanLane = display.chords
        ) -> Action:
            """An action on the span at the playhead."""
            return Action(
                MENU,
                text,
                lambda: act(lane, cast(int, display.at_playhead(lane))),
                keys,
                enabled=lambda: display.at_playhead(lane) is not None,
            )

        step = partial(Action, MENU, enabled=lambda: bool(display.chords.spans))
        return [
            step("&Next Chord", partial(self._step, 1), ".", starts_group=True),
            step("&Previous Chord", partial(self._step, -1), ","),
            replace(entry("Retype the &Chord…", "C", self._retype), starts_group=True),
            entry("Retype the &Key…", "Shift+C", self._retype, display.keys),
            entry("Start &Another Chord Here…", "Ctrl+Shift+C", self._divide_at_playhead),
            entry("Start the Chord &Earlier", "<; Shift+<", partial(self._nudge_start, by=-1)),
            entry("Start the Chord &Later", ">; Shift+>", partial(self._nudge_start, by=1)),
            replace(entry("&Forget This Correction", "", self._revert), starts_group=True),
            Action(
                MENU,
                "Forget All Co&rrections",
                partial(self._correct, NO_CORRECTIONS),
                enabled=lambda: bool(self._session.choices.corrections),
            ),
        ]

    def _found(self) -> Harmony:
        assert self._display.found
        return self._display.found

    def _up_to_date(self, found: Harmony) -> Harmony:
        """These spans with the latest corrections, which a quick typist makes before the spans catch up."""
        return replace(found, corrections=self._session.choices.corrections)

    def _spans(self, lane: SpanLane) -> tuple[ChordSpan, ...] | tuple[KeySpan, ...]:
        return self._found().keys if lane is self._display.keys else self._found().chords

    def _correct(self, corrections: Corrections) -> None:
        self._session.edit(replace(self._session.choices, corrections=corrections))

    def _go_to(self, lane: SpanLane, place: int) -> None:
        self._show_time(lane.spans[place].start)

    def _show_time(self, seconds: float) -> None:
        self._transport.seek(seconds)
        self._view.time.bring_into_view(seconds)

    def _step(self, by: int) -> None:
        lane = self._display.chords
        place = self._display.at_playhead(lane)
        if place is None:
            place, by = 0 if self._transport.seconds < lane.spans[0].start else len(lane.spans) - 1, 0
        self._go_to(lane, min(max(place + by, 0), len(lane.spans) - 1))

    def _retype(self, lane: SpanLane, place: int, from_tick: int | None = None) -> None:
        """Open the editor. An empty text gives the span back to the estimate."""
        found, span, is_key = self._found(), lane.spans[place], lane is self._display.keys
        start_tick, end_tick = self._spans(lane)[place][:2]

        def take(text: str) -> None:
            latest = self._up_to_date(found)
            if not text:
                self._correct(editing.reverted(latest, from_tick or start_tick, end_tick))
            elif is_key:
                self._correct(editing.key_retyped(latest, place, text))
            else:
                self._correct(editing.retyped(latest, place, text, from_tick))

        start = span.start if from_tick is None else float(found.score.timeline.seconds(from_tick))
        if span.end <= self._view.time.start or start >= self._view.time.end:
            self._view.time.bring_into_view(start)
        self._edited = lane, start, span.end
        self.editor.open(lane, start, span.text, KEY_HINT if is_key else CHORD_HINT, take)

    def _retype_next(self, by: int) -> None:
        lane, start, end = self._edited
        if (place := lane.span_at(end + JUST_AFTER if by > 0 else start - JUST_AFTER)) is not None:
            self._go_to(lane, place)
            self._retype(lane, place)

    def _divide(self, place: int, seconds: float) -> None:
        """Retype a chord from the moment in it that is nearest to these seconds."""
        found = self._found()
        span = found.chords[place]
        ticks = np.append(span.start_tick, chord_starts(found, span.start_tick, span.end_tick))
        self._retype(self._display.chords, place, nearest(found.score, ticks, seconds))

    def _divide_at_playhead(self, _: SpanLane, place: int) -> None:
        self._divide(place, self._transport.seconds)

    def _possible_starts(self, lane: SpanLane, place: int) -> Ints:
        """Where a span could start, which for the first is only where it does."""
        span = self._spans(lane)[place]
        if place == 0:
            return np.array([span.start_tick])
        starts = key_starts if lane is self._display.keys else chord_starts
        return np.append(
            span.start_tick, starts(self._found(), self._spans(lane)[place - 1].start_tick, span.end_tick)
        )

    def _set_start(self, lane: SpanLane, place: int, tick: int) -> None:
        move = editing.key_moved if lane is self._display.keys else editing.moved
        self._correct(move(self._up_to_date(self._found()), place, tick))

    def _move_start(self, lane: SpanLane, place: int, seconds: float) -> None:
        tick = nearest(self._found().score, self._possible_starts(lane, place), seconds)
        if tick != self._spans(lane)[place].start_tick:
            self._set_start(lane, place, tick)

    def _nudge_start(self, lane: SpanLane, place: int, by: int) -> None:
        """The playhead goes along, so that the key can be pressed again. It waits for spans that lag."""
        if self._found().corrections != self._session.choices.corrections:
            return
        ticks, present = self._possible_starts(lane, place), self._spans(lane)[place].start_tick
        for tick in (ticks[ticks > present][:1] if by > 0 else ticks[ticks < present][-1:]).tolist():
            self._set_start(lane, place, tick)
            self._show_time(float(self._found().score.timeline.seconds(tick)))

    def _revert(self, lane: SpanLane, place: int) -> None:
        span = self._spans(lane)[place]
        self._correct(editing.reverted(self._up_to_date(self._found()), span.start_tick, span.end_tick))

    def _offer_menu(self, lane: SpanLane, place: int, point: QPoint) -> None:
        found, is_corrected = self._found(), self._spans(lane)[place].is_corrected
        seconds = lane.seconds_at(lane.mapFromScene(self._view.mapToScene(self._view.mapFromGlobal(point))))

        def is_still_there() -> bool:
            return self._display.found is found

        entry = partial(Action, MENU, enabled=is_still_there)
        entries = [entry("Retype…", partial(self._retype, lane, place))]
        if lane is self._display.chords:
            entries.append(entry("Start Another Chord Here…", partial(self._divide, place, seconds)))
        if is_corrected:
            entries.append(entry("Forget the Correction", partial(self._revert, lane, place)))
        pop_up(entries, self._view, point)

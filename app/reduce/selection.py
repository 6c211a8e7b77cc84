"""Selecting notes in Reduce, saying why they have their fate, and pinning them."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QKeySequence

from particella.app.common.actions import Action
from particella.app.workspace.base import Context
from particella.core.analysis.melody.reasons import melody_reasons
from particella.core.analysis.spelling import note_name
from particella.core.model.names import bars_name, place_name, staff_names
from particella.core.model.score import Score
from particella.core.reduction.explain import Explanation, explain, explain_reduced
from particella.core.reduction.pins import Pin
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.selection import neighbour, originals_of, voices_of
from particella.core.reduction.traces import window_around
from particella.core.support.arrays import Ints, Mask
from particella.widgets.reduce.page import ReducePage

Keys = QKeySequence.StandardKey
PIN_ENTRIES = (
    (Pin.KEPT, "Pin as &Kept", "K"),
    (Pin.REMOVED, "Pin as Re&moved", "X"),
    (Pin.NONE, "Un&pin", "U"),
)


class ClickedNote(NamedTuple):
    """A note of an arrangement. It is known by its place, since its row changes as the slider moves."""

    onset_ticks: int
    pitch: int
    staff: int
    sources: Ints  # which the click selected

    @classmethod
    def at(cls, score: Score, row: int, sources: Ints) -> "ClickedNote":
        return cls(int(score.onset_ticks[row]), int(score.pitch[row]), int(score.voice[row]), sources)

    def row_in(self, reduction: Reduction, selected: Ints) -> int | None:
        """Its row in the reduced score, while it is still written and still selected."""
        if reduction.arrangement is None or not np.array_equal(selected, self.sources):
            return None
        score = reduction.reduced
        is_it = (
            (score.onset_ticks == self.onset_ticks)
            & (score.pitch == self.pitch)
            & (score.voice == self.staff)
        )
        return int(np.argmax(is_it)) if is_it.any() else None


class SelectionController(QObject):
    menu_asked = Signal(QPoint)  # for the selected notes, at this point on the screen

    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = context.session
        self._session, self._transport, self._page = session, context.transport, page
        self._cursor: int | None = None  # the note that the arrow keys start from
        self._explanation = Explanation("")
        self._clicked: ClickedNote | None = None
        self._reasons: tuple[int | None, str] = None, ""
        self._worker = context.jobs.worker()
        for roll in (page.view.original, page.view.reduced):
            roll.clicked.connect(self.click)
            roll.swept.connect(self.sweep)
            roll.menu_asked.connect(self.menu_asked)
        page.view.reduced.written_clicked.connect(self.click_reduced)
        page.view.stepped.connect(self._step)
        page.view.lane_hovered.connect(self._on_hover)
        page.voices.chosen.connect(lambda voices: session.select(voices[self._session.score.voice]))
        page.voices.pinned.connect(lambda voices, pin: session.pin(voices[session.score.voice], pin))
        page.voices.solo_toggled.connect(self._toggle_solo)
        page.voices.mute_toggled.connect(self._toggle_mute)
        page.inspector.pinned.connect(self.pin)
        session.watch(lambda: session.selection, self._show)
        session.watch(lambda: (session.view.solo, session.view.muted), self._show_switches)
        session.revealed.connect(self._reveal)

    def actions(self) -> list[Action]:
        session, voices = self._session, self._page.voices

        def voices_in_hand() -> frozenset[int]:
            return frozenset(np.flatnonzero(voices_of(session.score, session.selection)).tolist())

        def select_all(state: bool) -> None:
            voices.forget_choice()
            session.select(np.full(len(session.selection), state))

        return [
            Action("Edit", "Select &All", partial(select_all, True), Keys.SelectAll, starts_group=True),
            Action(
                "Edit", "Select &None", partial(select_all, False), "Ctrl+Shift+A", enabled=self.has_notes
            ),
            Action("Edit", "Select the &Loop", self._select_loop, enabled=lambda: bool(self._transport.loop)),
            *self.pin_actions(),
            Action(
                "Play",
                "Loop the Selected &Notes",
                self._loop,
                "Shift+L",
                enabled=self.has_notes,
                starts_group=True,
            ),
            Action(
                "Play",
                "Solo the Selected &Voices",
                lambda: self._toggle_solo(voices_in_hand()),
                "S",
                enabled=self.has_notes,
            ),
            Action(
                "Play",
                "&Mute the Selected Voices",
                lambda: self._toggle_mute(voices_in_hand()),
                "M",
                enabled=self.has_notes,
            ),
        ]

    def pin_actions(self) -> list[Action]:
        return [
            Action(
                "Edit",
                text,
                partial(self.pin, pin),
                key,
                enabled=self.has_notes,
                starts_group=pin == Pin.KEPT,
            )
            for pin, text, key in PIN_ENTRIES
        ]

    def has_notes(self) -> bool:
        return bool(self._session.selection.any())

    def pin(self, pin: Pin) -> None:
        self._session.pin(self._session.selection, pin)

    def click_reduced(self, row: int, adding: bool) -> None:
        """Take a click on a note of the reduced score: select its sources, play it and tell its story."""
        reduction = self._session.reduction
        assert reduction
        sources, arrangement = originals_of(reduction, np.array([row])), reduction.arrangement
        self._cursor = int(sources[0] if arrangement is None else arrangement.source[row])
        self._clicked = None if adding else ClickedNote.at(reduction.reduced, row, sources)
        self.select(sources, adding)
        self.describe()  # also where the selection has stayed the same
        self._transport.hear_note(row, reduction.reduced)

    def start_piece(self) -> None:
        """Forget the last piece's notes, and show the new one's selection and switches."""
        self._worker.cancel()
        self._cursor, self._clicked, self._reasons = None, None, (None, "")
        self._show_switches()
        self._show()

    def describe(self) -> None:
        """Fill the inspector for the selection, and mark the evidence in the view."""
        session, notes = self._session, np.flatnonzero(self._session.selection)
        reduction = session.reduction
        self._explanation, title, text = Explanation(""), "", ""
        row = self._clicked.row_in(reduction, notes) if reduction and self._clicked else None
        if reduction and row is not None:
            self._explanation, reduced = explain_reduced(reduction, row), reduction.reduced
            title = f"{note_name(reduced, row)}, {place_name(reduced, reduced.onset_ticks[row])}"
            text = f"{staff_names(reduced)[reduced.voice[row]]}. {self._explanation.sentence}"
        elif reduction and len(notes) == 1:
            note, score = int(notes[0]), reduction.score
            self._explanation = explain(reduction, note)
            title = f"{note_name(score, note)}, {place_name(score, score.onset_ticks[note])}"
            text = f"{session.captions.voices[score.voice[note]]}. {self._explanation.sentence}"
            is_judged = reduction.analysis.included[note] and not (
                score.is_drum[note] or score.is_grace[note]
            )
            if reduction.recipe.uses_melody and is_judged:
                text += self._melody_reasons(note)
        elif reduction and len(notes):
            title = f"{len(notes):,} notes, {bars_name(reduction.score, reduction.score.onset_ticks[notes])}"
            kept, pinned = np.count_nonzero(reduction.kept[notes]), np.count_nonzero(reduction.pins[notes])
            text = f"{kept:,} kept, {len(notes) - kept:,} removed" + (
                f", {pinned:,} pinned." if pinned else "."
            )
        self._page.inspector.describe(title, text)
        self._page.view.set_evidence(self._explanation.window, self._explanation.rival)

    def _melody_reasons(self, note: int) -> str:
        """What speaks for or against the note as melody. It is empty until the model has answered."""
        assert self._session.reduction
        analysis = self._session.reduction.analysis

        def work(_: object) -> list[str]:
            included = analysis.included
            return melody_reasons(
                analysis.score.select(included), int(np.count_nonzero(included[:note])), analysis.model
            )

        def show(reasons: list[str]) -> None:
            self._reasons = note, "\n• ".join(["\nFor or against melody:", *reasons])
            self.describe()

        if self._reasons[0] != note:
            self._reasons = note, ""
            self._worker.run("Explaining the note", work, show)
        return self._reasons[1]

    def _toggle_solo(self, voices: frozenset[int]) -> None:
        view = self._session.view
        self._session.set_view(replace(view, solo=_toggled(view.solo, voices)))

    def _toggle_mute(self, voices: frozenset[int]) -> None:
        view = self._session.view
        self._session.set_view(replace(view, muted=_toggled(view.muted, voices)))

    def _show_switches(self) -> None:
        self._page.voices.set_switches(self._session.view.solo, self._session.view.muted)

    def select(self, notes: Ints | list[int], adding: bool) -> None:
        self._page.voices.forget_choice()
        self._take(notes, adding)

    def sweep(self, notes: Ints, adding: bool) -> None:
        """Select what a box holds of the chosen voices, or else of the solo ones, or else of all."""
        session, chosen = self._session, self._page.voices.choice()
        voices = np.flatnonzero(chosen) if chosen.any() else list(session.view.solo)
        if len(voices):
            notes = notes[np.isin(session.score.voice[notes], voices)]
        self._take(notes, adding)

    def _take(self, notes: Ints | list[int], adding: bool) -> None:
        selection = self._session.selection.copy() if adding else np.zeros_like(self._session.selection)
        selection[notes] = True
        self._session.select(selection)

    def click(self, note: int | None, seconds: float, adding: bool) -> None:
        self._clicked = None
        self.select([] if note is None else [note], adding)
        self.describe()  # the note may have been selected already, as an arranged note's source
        if note is None:
            self._transport.seek(seconds)
        else:
            self._cursor = note
            self._transport.hear_note(note)

    def _step(self, in_time: int, in_pitch: int, adding: bool) -> None:
        session, time = self._session, self._page.view.time
        if not len(session.selection):
            return
        score = self._session.score
        if self._cursor is not None and session.selection[self._cursor]:
            note = neighbour(score, self._cursor, in_time, in_pitch)
        else:
            start = max(time.start, self._page.view.playhead_seconds)
            candidates = np.flatnonzero(session.selection if session.selection.any() else ~session.selection)
            first_in_view = int(np.searchsorted(score.onset_seconds[candidates], start))
            note = int(candidates[min(first_in_view, len(candidates) - 1)])
        self.click(note, 0, adding)
        if not time.start <= (seconds := score.onset_seconds[note]) <= time.end - time.length / 20:
            time.pan(seconds - time.start - time.length / 2)

    def _on_hover(self, seconds: float | None) -> None:
        if reduction := self._session.reduction:
            window = (
                self._explanation.window if seconds is None else window_around(reduction.analysis, seconds)
            )
            self._page.view.set_evidence(window, self._explanation.rival)

    def _show(self) -> None:
        if self._session.reduction:
            notes = self._session.selection
            self._page.view.set_selection(
                notes, voices_of(self._session.score, notes) if notes.any() else None
            )
            self.describe()

    def _extent(self, notes: Mask) -> tuple[float, float]:
        return float(self._session.score.onset_seconds[notes].min()), float(
            self._session.score.end_seconds[notes].max()
        )

    def _reveal(self) -> None:
        if self._session.selection.any():
            start, end = self._extent(self._session.selection)
            margin = max(end - start, 4)
            self._page.view.time.show(start - margin, end + margin, focus=start)
            self._transport.seek(start)

    def _loop(self) -> None:
        self._transport.set_loop(self._extent(self._session.selection))

    def _select_loop(self) -> None:
        assert self._transport.loop
        self.sweep(
            np.arange(*np.searchsorted(self._session.score.onset_seconds, self._transport.loop)), adding=False
        )


def _toggled(switched: frozenset[int], voices: frozenset[int]) -> frozenset[int]:
    """Switch these voices on, or off if they all are on."""
    return switched - voices if voices <= switched else switched | voices

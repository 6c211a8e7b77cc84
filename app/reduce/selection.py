"""Selecting notes in Reduce, and pinning them."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QKeySequence

from particella.app.common.actions import Action
from particella.app.reduce.inspector import ClickedNote, Inspector
from particella.app.workspace.base import Context
from particella.core.reduction.pins import Pin
from particella.core.reduction.selection import neighbour, originals_of, voices_of
from particella.core.support.arrays import Ints, Mask
from particella.widgets.reduce.page import ReducePage

Keys = QKeySequence.StandardKey
PIN_ENTRIES = (
    (Pin.KEPT, "Pin as &Kept", "K"),
    (Pin.REMOVED, "Pin as Re&moved", "X"),
    (Pin.NONE, "Un&pin", "U"),
)


class SelectionController(QObject):
    menu_asked = Signal(QPoint)  # for the selected notes, at this point on the screen

    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = context.session
        self._session, self._transport, self._page = session, context.transport, page
        self._cursor: int | None = None  # the note that the arrow keys start from
        self.inspector = Inspector(context, page, self)
        for roll in (page.view.original, page.view.reduced):
            roll.clicked.connect(self.click)
            roll.swept.connect(self.sweep)
            roll.menu_asked.connect(self.menu_asked)
        page.view.reduced.written_clicked.connect(self.click_reduced)
        page.view.stepped.connect(self._step)
        page.voices.chosen.connect(lambda voices: session.select(voices[self._session.score.voice]))
        page.voices.pinned.connect(lambda voices, pin: session.pin(voices[session.score.voice], pin))
        page.inspector.pinned.connect(self.pin)
        session.watch(lambda: session.selection, self._show)
        session.revealed.connect(self._reveal)

    def actions(self) -> list[Action]:
        session, voices = self._session, self._page.voices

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
        self.inspector.clicked = None if adding else ClickedNote.at(reduction.reduced, row, sources)
        self.select(sources, adding)
        self.inspector.describe()  # also where the selection has stayed the same
        self._transport.hear_note(row, reduction.reduced)

    def start_piece(self) -> None:
        """Forget the last piece's notes, and show the new one's selection."""
        self._cursor = None
        self.inspector.start_piece()
        self._show()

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
        self.inspector.clicked = None
        self.select([] if note is None else [note], adding)
        self.inspector.describe()  # the note may have been selected already, as an arranged note's source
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

    def _show(self) -> None:
        if self._session.reduction:
            notes = self._session.selection
            self._page.view.set_selection(
                notes, voices_of(self._session.score, notes) if notes.any() else None
            )
            self.inspector.describe()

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

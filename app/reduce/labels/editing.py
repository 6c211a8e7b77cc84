"""Adding, retyping, moving and deleting the user's labels."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint

from particella.app.common.actions import Action, pop_up
from particella.app.reduce.labels.display import LabelDisplay
from particella.app.workspace.base import Context
from particella.core.model.own_labels import LONGEST_LABEL, OwnLabel, in_order, label, label_text, moved
from particella.core.support.arrays import Mask
from particella.widgets.timeline.label_lane import LabelLane
from particella.widgets.timeline.roll_view import RollView
from particella.widgets.timeline.span_editor import SpanEditor
from particella.widgets.timeline.span_lane import JUST_AFTER

HINT = "Your label, such as second subject"
EDITOR_WIDTH = 220  # pixels
UNNAMED = "…"


class LabelEditor(QObject):
    def __init__(self, context: Context, view: RollView, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._transport, self._view = context.transport, view
        self.display = LabelDisplay(context, view, self)
        self.box = SpanEditor(view, EDITOR_WIDTH)
        self.box.setMaxLength(LONGEST_LABEL)
        self.box.setPlaceholderText(HINT)
        self.box.closed.connect(lambda: self.display.set_draft(None))
        for moved_on in (session.opened, session.stepped):
            moved_on.connect(self.box.dismiss)
        for lane in self.display.lanes:
            self._connect(lane)
        self.display.set_draft(None)

    def add(self, prefers_loop: bool) -> None:
        """Ask for the text of a label on the selected notes or the loop, or else at the playhead."""
        self.box.dismiss()
        draft = label(self._session.score, UNNAMED, notes=self._notes_meant(prefers_loop))
        self.display.set_draft(draft)
        self._open_box(draft, "")

    def retype(self, old: OwnLabel) -> None:
        self.box.dismiss()
        self._open_box(old, old.text)

    def move_to_selection(self, old: OwnLabel) -> None:
        self._replace(old, label(self._session.score, old.text, notes=self._session.selection))

    def delete(self, old: OwnLabel) -> None:
        self._replace(old, None)

    def step(self, by: int) -> None:
        """Go to the next label (1), or to the one before (-1)."""
        labels, at_hand, now = self._session.choices.labels, self.display.at_hand, self._transport.seconds
        starts = self._session.score.onset_seconds[[one.first_note for one in labels]]
        if at_hand in labels and abs(starts[labels.index(at_hand)] - now) < JUST_AFTER:
            place = labels.index(at_hand) + by
        else:
            place = int(np.searchsorted(starts, now)) - (by < 0)
        self.display.go_to(labels[min(max(place, 0), len(labels) - 1)])

    def _connect(self, lane: LabelLane) -> None:
        label_at = partial(self.display.label_in, lane)
        lane.clicked.connect(lambda place: self.display.go_to(label_at(place)))
        lane.double_clicked.connect(lambda place: self.retype(label_at(place)))
        lane.dragged.connect(lambda place, start, end: self._move(label_at(place), start, end))
        lane.menu_asked.connect(lambda place, point: self._offer_menu(label_at(place), point))

    def _notes_meant(self, prefers_loop: bool) -> Mask:
        selection, onsets = self._session.selection, self._session.score.onset_seconds
        start, end = self._transport.loop or (0, 0)
        in_loop: Mask = (onsets >= start - JUST_AFTER) & (onsets < end - JUST_AFTER)
        time, ends = self._view.time, self._session.score.end_seconds
        in_view = (ends >= time.start) & (onsets <= time.end)
        has_playhead_in_view = time.start <= self._transport.seconds <= time.end
        for notes in (in_loop, selection) if prefers_loop else (selection, in_loop):
            if (notes & in_view if has_playhead_in_view else notes).any():  # or the user has moved on since
                return notes
        nearest: Mask = onsets == onsets[np.argmin(np.abs(onsets - self._transport.seconds))]
        return nearest

    def _open_box(self, old: OwnLabel, text: str) -> None:
        """An empty text deletes the label."""
        lane, span = self.display.span_of(old)
        time = self._view.time
        if span.end <= time.start or span.start >= time.end:
            time.bring_into_view(span.start)
        self._view.ci.layout.activate()  # the lane may be new, and the box must know where it is

        def take(typed: str) -> None:
            self._replace(old, old._replace(text=label_text(typed)) if typed else None)

        self.box.open(lane, span.start, text, HINT, take)

    def _move(self, old: OwnLabel, start_seconds: float, end_seconds: float) -> None:
        self._replace(old, moved(self._session.score, old, start_seconds, end_seconds))

    def _replace(self, old: OwnLabel, new: OwnLabel | None) -> None:
        session = self._session
        others = [one for one in session.choices.labels if one != old]
        session.edit(
            replace(session.choices, labels=in_order(session.score, [*others, new] if new else others))
        )
        if new:
            self.display.choose(new)

    def _offer_menu(self, one: OwnLabel, point: QPoint) -> None:
        session, span = self._session, self.display.span_of(one)[1]
        self.display.choose(one)

        def is_still_there() -> bool:
            return one in session.choices.labels

        entry = partial(Action, "Edit", enabled=is_still_there)
        entries = [
            entry("Retype…", partial(self.retype, one)),
            entry(
                "Move to the Selected Notes",
                partial(self.move_to_selection, one),
                enabled=lambda: is_still_there() and bool(session.selection.any()),
            ),
            entry("Loop Its Music", partial(self._transport.set_loop, (span.start, span.end))),
            entry("Delete", partial(self.delete, one)),
        ]
        pop_up(entries, self._view, point)

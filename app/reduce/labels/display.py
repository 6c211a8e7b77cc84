"""Shows the user's labels, in as many lanes as they need to stay clear of each other."""

import numpy as np
from PySide6.QtCore import QObject

from particella.app.workspace.base import Context
from particella.core.model.own_labels import OwnLabel, rows_for
from particella.widgets.timeline.label_lane import LabelLane
from particella.widgets.timeline.roll_view import RollView
from particella.widgets.timeline.span_lane import JUST_AFTER, Span

LANE_COUNT = 3  # such as a section, a theme in it, and a note of that
HOW_TO_EDIT = "Double-click to retype it. Drag it, or either of its ends."


class LabelDisplay(QObject):
    def __init__(self, context: Context, view: RollView, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._transport, self._view = context.transport, view
        self.lanes = [LabelLane(view.time, row) for row in range(LANE_COUNT)]
        self._labels: dict[LabelLane, list[OwnLabel]] = {}
        self._draft: OwnLabel | None = None
        self._chosen: OwnLabel | None = None
        session.watch(lambda: session.choices.labels, self._show)
        session.opened.connect(lambda: self.set_draft(None))
        context.transport.moved.connect(lambda: self.choose(None))

    def label_in(self, lane: LabelLane, place: int) -> OwnLabel:
        return self._labels[lane][place]

    def span_of(self, label: OwnLabel) -> tuple[LabelLane, Span]:
        lane = next(lane for lane, labels in self._labels.items() if label in labels)
        return lane, lane.spans[self._labels[lane].index(label)]

    def set_draft(self, label: OwnLabel | None) -> None:
        """Make room for a label whose text is being typed."""
        self._draft = label
        self._show()

    def go_to(self, label: OwnLabel) -> None:
        start = self.span_of(label)[1].start
        self._transport.seek(start)
        self.choose(label)
        self._view.time.bring_into_view(start)

    def choose(self, label: OwnLabel | None) -> None:
        self._chosen = label
        self._frame_label_at_hand()

    @property
    def at_hand(self) -> OwnLabel | None:
        """The label that keys act on: one touched since the playhead moved, or else the innermost there."""
        if self._chosen and self._chosen in self._session.choices.labels:
            return self._chosen
        for lane in reversed(self._labels):
            if (place := lane.span_at(self._transport.seconds + JUST_AFTER)) is not None:
                return self._labels[lane][place]
        return None

    def _show(self) -> None:
        score, labels = self._session.score, [*self._session.choices.labels, *filter(None, [self._draft])]
        labels.sort(key=lambda label: (label.ticks(score)[0], -label.ticks(score)[1]))
        ticks = [label.ticks(score) for label in labels]
        rows, seconds = np.array(rows_for(ticks, LANE_COUNT)), score.timeline.seconds(ticks).tolist()
        for row, lane in enumerate(self.lanes):
            own = np.flatnonzero(rows == row).tolist()
            self._labels[lane] = [labels[one] for one in own]
            lane.set_spans([_span(labels[one].text, *seconds[one]) for one in own])
            if not lane.scene() or lane.isVisible() != bool(own):
                self._view.show_low_lane(lane, bool(own))
        self._frame_label_at_hand()

    def _frame_label_at_hand(self) -> None:
        at_hand = self.at_hand
        for lane, labels in self._labels.items():
            lane.set_current(labels.index(at_hand) if at_hand and at_hand in labels else None)


def _span(text: str, start: float, end: float) -> Span:
    return Span(start, end, text, f"{text}\n{HOW_TO_EDIT}")

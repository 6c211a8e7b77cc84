"""A lane of the user's own labels: brackets that can be dragged, whose text may run past their ends."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from particella.widgets.common import theme
from particella.widgets.timeline.span_lane import GRIP, PADDING, SpanLane
from particella.widgets.timeline.strip import LowRow
from particella.widgets.timeline.visible_range import VisibleRange

START, END, BOTH = (True, False), (False, True), (True, True)  # the edges that a drag moves
LEAST_TEXT_ROOM, SHORT_HOOK = 18, 3  # pixels


class LabelLane(SpanLane):
    dragged = Signal(int, float, float)  # a label, to this start and end in seconds

    def __init__(self, time: VisibleRange, depth: int) -> None:
        """`depth` is how many lanes of labels stand above it."""
        super().__init__(time, "" if depth else "label", LowRow.LABELS + depth)
        self._held: tuple[int, tuple[bool, bool]] | None = None
        self._shadow: tuple[float, float] | None = None  # the pixels to which it is being dragged

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.paper())
        painter.fillRect(QRectF(0, 0, width, 1), theme.ink(0.18))
        painter.setFont(QApplication.font())
        for place, bracket, text_box, text in self._laid_out():
            painter.fillRect(bracket, theme.accent(0.3 if place == self._current else 0.12))
            painter.setPen(theme.accent())
            is_crossed = text_box.right() > bracket.right()  # a long hook would strike through a letter
            hook = QPointF(bracket.right(), bracket.top() + SHORT_HOOK if is_crossed else bracket.bottom())
            painter.drawPolyline((bracket.bottomLeft(), bracket.topLeft(), bracket.topRight(), hook))
            painter.setPen(theme.ink(0.95))
            painter.drawText(text_box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)
        if self._shadow:
            left, right = self._shadow
            painter.fillRect(QRectF(left, 1, max(right - left, 2), height - 2), theme.accent(0.35))

    def hoverEvent(self, event: Any) -> None:
        if event.isExit():
            return
        held = self._hold_at(event.pos())
        is_on_edge = held is not None and held[1] != BOTH
        self.setCursor(Qt.CursorShape.SplitHCursor if is_on_edge else Qt.CursorShape.ArrowCursor)
        self.setToolTip(theme.plain_tip(self.spans[held[0]].about) if held else "")

    def place_under(self, point: QPointF) -> int | None:
        held = self._hold_at(point)
        return held[0] if held else None

    def drag(self, event: Any) -> None:
        if event.isStart():
            self._held = self._hold_at(event.buttonDownPos())
        if self._held is None or self._held[0] >= len(self.spans):
            self.pan_with(event)
            return
        place, moves = self._held
        by = self.seconds_at(event.pos()) - self.seconds_at(event.buttonDownPos())
        start, end = sorted((np.array(self.spans[place][:2]) + by * np.array(moves)).tolist())
        self._shadow = None if event.isFinish() else (self.x_of(start), self.x_of(end))
        self.redraw()
        if event.isFinish():
            self.dragged.emit(place, start, end)

    def _laid_out(self) -> list[tuple[int, QRectF, QRectF, str]]:
        """Each label in view, with its bracket, and as much of its text as has room before the next."""
        places, metrics = self._places_in_view(), QFontMetricsF(QApplication.font())
        brackets = [box.adjusted(0, 1, -1, -1) for box in self._boxes_of(places)]
        limits = [*(bracket.left() for bracket in brackets[1:]), self.width()]
        laid_out = []
        for place, bracket, limit in zip(places.tolist(), brackets, limits, strict=False):
            left = max(bracket.left(), 0) + PADDING + 1
            room = limit - left - PADDING
            whole = self.spans[place].text if room >= LEAST_TEXT_ROOM else ""
            text = metrics.elidedText(whole, Qt.TextElideMode.ElideRight, room)
            text_box = QRectF(left, bracket.top(), metrics.horizontalAdvance(text), bracket.height())
            laid_out.append((place, bracket, text_box, text))
        return laid_out

    def _hold_at(self, point: QPointF) -> tuple[int, tuple[bool, bool]] | None:
        """The label under the pointer, and the edges that a drag from there would move."""
        x, laid_out = point.x(), self._laid_out()[::-1]
        for margin in (0, GRIP):  # where two labels meet, each is taken from its own side
            for place, bracket, text_box, _ in laid_out:
                if bracket.left() - margin <= x <= max(bracket.right(), text_box.right()) + margin:
                    start, end = (self.x_of(seconds) for seconds in self.spans[place][:2])
                    if abs(x - end) <= GRIP and abs(x - end) <= abs(x - start):
                        return place, END
                    return place, START if abs(x - start) <= GRIP else BOTH
        return None

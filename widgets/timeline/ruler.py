"""The ruler: bars or seconds, the file's markers and lyrics, and the loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter

from particella.core.model.names import Captions
from particella.core.model.score import Score
from particella.core.support.arrays import Floats
from particella.core.support.clock import clock_time
from particella.widgets.common import theme
from particella.widgets.timeline.lyrics import lines_of_words
from particella.widgets.timeline.strip import Strip
from particella.widgets.timeline.visible_range import VisibleRange

ROW = 17
LABEL_PIXELS, MARKER_PIXELS = 56, 200
SECOND_STEPS = np.array(
    [0.01, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, *(1800 * 2.0 ** np.arange(24))]
)


class Ruler(Strip):
    clicked = Signal(float)
    dragged = Signal(float, float, bool)  # start, end, finished

    def __init__(self, time: VisibleRange) -> None:
        super().__init__(time)
        self.in_bars = True
        self._has_words = True
        self.loop: tuple[float, float] | None = None
        self._score: Score | None = None
        self._word_rows: list[tuple[bool, Floats, list[str]]] = []  # is it markers, seconds, texts
        self._marked_view: object = None
        self._marks: list[tuple[int, str]] = []
        self.setToolTip("Click to move the playhead; drag to loop a passage")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(ROW + 3)

    def set_score(self, score: Score, captions: Captions) -> None:
        self._score = score
        self._word_rows = [
            (
                words is captions.markers,
                score.timeline.seconds([tick for tick, _ in words]),
                [text for _, text in words],
            )
            for words in (captions.markers, captions.lyrics)
            if words
        ]
        self.show_words(self._has_words)

    def show_words(self, has_words: bool) -> None:
        """Show or hide the rows of markers and lyrics."""
        self._has_words = has_words
        self.setFixedHeight(ROW * (1 + len(self._word_rows if has_words else ())) + 3)
        self.redraw()

    def grid(self) -> list[int]:
        """The pixel column of each mark."""
        return [x for x, _ in self.marks()]

    def marks(self) -> list[tuple[int, str]]:
        view = self._score, self.in_bars, self.time.start, self.time.end, self.time.spacing, self.width()
        if view != self._marked_view:
            self._marked_view = view
            self._marks = [
                (round(max(self.x_of(seconds), -1)), label) for seconds, label in self._timed_marks()
            ]
        return self._marks

    def _timed_marks(self) -> list[tuple[float, str]]:
        score, time = self._score, self.time
        count = max(self.width() / LABEL_PIXELS, 1)
        if score is None or not self.in_bars:
            step = SECOND_STEPS[np.searchsorted(SECOND_STEPS, time.length / count * 1.2)]
            times = np.round(np.arange(np.ceil(time.start / step), time.end / step) * step, 2).tolist()
            return [(at, clock_time(at) + (f"{at % 1:.2f}"[1:] if step < 1 else "")) for at in times]
        first, last = score.bars.index_at(score.timeline.ticks([time.start, time.end])).tolist()
        bars = score.bars.marked(first, last, count)
        times = score.timeline.seconds(score.bars.start_of(bars)).tolist()
        return list(zip(times, map(str, score.bars.number_of(bars).tolist()), strict=True))

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.ink(0.04))
        if self.loop:
            start, end = (min(max(self.x_of(at), -1), width + 1) for at in self.loop)
            painter.fillRect(QRectF(start, 0, end - start, height), theme.accent(0.35))
        free_from = -np.inf
        for x, label in self.marks():
            painter.setPen(theme.ink(0.45))
            painter.drawLine(QPointF(x, height - ROW + 4), QPointF(x, height))
            if x >= free_from and (x >= 0 or self.time.length < 8):
                painter.setPen(theme.ink(0.8))
                painter.drawText(QPointF(x + 4, height - 5), label)
                free_from = x + painter.fontMetrics().horizontalAdvance(label) + 8
        for row, (is_markers, times, texts) in enumerate(self._word_rows if self._has_words else ()):
            painter.setFont(theme.small_font(bold=is_markers))
            painter.setPen(theme.ink(0.8 if is_markers else 0.65))
            metrics, seen = (
                painter.fontMetrics(),
                slice(*times.searchsorted([self.time.start, self.time.end])),
            )
            xs = self.x_of(times[seen]).tolist()
            if is_markers:
                placed = _markers_with_room(xs, texts[seen], metrics)
            else:
                placed = lines_of_words(xs, texts[seen], metrics.horizontalAdvance)
            for left, text in placed:
                painter.drawText(QPointF(left + 3, ROW * (row + 1) - 2), text)

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.ink(0.04))
        painter.setPen(theme.ink(0.6))
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        painter.drawText(QRectF(0, 0, width - 6, height - 2), corner, "bar" if self.in_bars else "time")

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.clicked.emit(self.seconds_at(event.pos()))

    def drag(self, event: Any) -> None:
        ends = sorted(self._snapped(point) for point in (event.buttonDownPos(), event.pos()))
        self.dragged.emit(*ends, event.isFinish())

    def _snapped(self, point: QPointF) -> float:
        """The seconds at a point, or those of a bar line if one is near it."""
        seconds = min(max(self.seconds_at(point), 0), self.time.limits[1])
        if self._score is None:
            return seconds
        bars, timeline = self._score.bars, self._score.timeline
        lines = timeline.seconds(bars.start_of(bars.index_at(timeline.ticks(seconds)) + np.arange(2)))
        nearest = float(lines[np.argmin(np.abs(lines - seconds))])
        return nearest if abs(self.x_of(nearest) - point.x()) < 8 else seconds


def _markers_with_room(
    xs: list[float], texts: list[str], metrics: QFontMetrics
) -> Iterator[tuple[float, str]]:
    free_from = -np.inf
    for x, text in zip(xs, texts, strict=True):
        if x >= free_from:
            shortened = metrics.elidedText(text, Qt.TextElideMode.ElideRight, MARKER_PIXELS)
            yield x, shortened
            free_from = x + metrics.horizontalAdvance(shortened) + 5

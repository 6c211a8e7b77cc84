"""Where the notes in view lie, in pixels. A note is known by its index in the score."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from particella.core.model.score import Score
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask, batches, quantile

MAX_SHAPES = 3000  # more notes than this cannot be told apart
THICKNESS = 3, 7  # pixels: the least for a note, far out and close up, though its key be narrower
COLOUR_BITS = len(VOICE_COLOURS).bit_length()
GRACE_SECONDS, GRACE_PIXELS = 0.08, (3, 10)  # a grace note has no length, so it is lent this much
Pixels = NDArray[np.uint8]


class Frame(NamedTuple):
    """The part of a score between two times and two pitches, on a plot of a given width."""

    score: Score
    seconds: tuple[float, float]
    pitches: tuple[int, int]
    width: float


class NoteLayout:
    """A box is a row of left, top, width and height. An `area` is the part of a roll that holds notes."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self._score = frame, frame.score
        (self._start, end), (lowest, self._highest) = frame.seconds, frame.pitches
        self.rows, self.columns = self._highest - lowest + 1, int(frame.width) + 1
        self._pixels_a_second = frame.width / (end - self._start)
        self._begun = slice(int(np.searchsorted(self._score.onset_seconds, end)))
        pitch = self._score.pitch[self._begun]
        has_not_ended = self._score.end_seconds[self._begun] >= self._start
        self._is_in_view = has_not_ended & (pitch >= lowest) & (pitch <= self._highest)
        self.is_crowded = bool(np.count_nonzero(self._is_in_view) > MAX_SHAPES)

    def in_view(self, chosen: Mask | None = None) -> Ints:
        return np.flatnonzero(self._is_in_view if chosen is None else self._is_in_view & chosen[self._begun])

    def are_too_many(self, chosen: Mask) -> bool:
        """Whether those in view are too many to draw one by one."""
        return bool(np.count_nonzero(self._is_in_view & chosen[self._begun]) > MAX_SHAPES)

    def boxes(self, area: QRectF, notes: Ints) -> Floats:
        return self._boxes_at(area, self._rows_of(notes), *self._lefts_and_lengths(notes))

    def visible_boxes(self, area: QRectF, chosen: Mask) -> Floats:
        """Of very many notes, those that start in the same pixel share the box of the longest."""
        if not self.are_too_many(chosen):
            return self.boxes(area, self.in_view(chosen))
        longest = self._longest_strokes(chosen)
        cells = np.flatnonzero(longest > 0)
        rows, lefts = np.divmod(cells, self.columns)
        return self._boxes_at(area, rows, lefts, (longest.take(cells) >> COLOUR_BITS) - lefts)

    def box_of(self, area: QRectF, note: int) -> QRectF | None:
        """Where a note is drawn, if it is in view."""
        is_in_view = note < self._begun.stop and self._is_in_view[note]
        return QRectF(*self.boxes(area, np.array([note]))[0]) if is_in_view else None

    def touching(self, area: QRectF, band: QRectF) -> Ints:
        notes = self._near(band.left(), band.right())
        left, top, length, height = self.boxes(area, notes).T
        inside: Mask = (left <= band.right()) & (left + length >= band.left())
        inside &= (top <= band.bottom()) & (top + height >= band.top())
        return notes[inside]

    def nearest(
        self, area: QRectF, point: QPointF, among: Mask | None, reach: float = 4, kept: Mask | None = None
    ) -> int | None:
        """The note within so many pixels of a point. Those that are `kept` lie over the others."""
        notes = self._near(point.x() - reach, point.x() + reach)
        notes = notes if among is None else notes[among[notes]]
        left, top, length, height = self.boxes(area, notes).T
        across = np.maximum(np.maximum(left - point.x(), point.x() - left - length), 0)
        distance = np.hypot(across, np.maximum(np.abs(top + height / 2 - point.y()) - height / 2, 0))
        if not (distance <= reach).any():
            return None
        # Of like notes that lie on one another the shortest wins, or it could never be reached.
        is_underneath = np.zeros(len(notes), dtype=bool) if kept is None else ~kept[notes]
        return int(notes[np.lexsort((length, is_underneath, distance))[0]])

    def colours_of(self, notes: Ints | slice) -> Ints:
        """Places in `VOICE_COLOURS`."""
        colour_of_voice = np.arange(len(self._score.voices), dtype=np.int32) % len(VOICE_COLOURS)
        return colour_of_voice.take(self._score.voice[notes])

    def pixels(self, chosen: Mask | None = None) -> Pixels:
        """A row for each pitch. Colours count back from the last, which is 1, and 0 is where no note is."""
        farthest = np.maximum.accumulate(self._longest_strokes(chosen), axis=1)
        is_lit = farthest >= (np.arange(1, self.columns + 1, dtype=np.int32) << COLOUR_BITS)
        pixels: Pixels = (farthest.astype(np.uint8) & (1 << COLOUR_BITS) - 1) * is_lit
        return pixels

    def _longest_strokes(self, chosen: Mask | None) -> Ints:
        """For each pitch and column, the longest stroke that starts there, or 0."""
        longest = np.zeros((self.rows, self.columns), dtype=np.int32)
        for notes, cells, strokes in self._strokes:
            own = slice(None) if chosen is None else np.flatnonzero(chosen[notes])
            np.maximum.at(longest.ravel(), cells[own], strokes[own])
        return longest

    @cached_property
    def _strokes(self) -> list[tuple[slice, Ints, Ints]]:
        """Batches of notes, with each one's first cell and its stroke: its end, and then its colour."""
        found = []
        for notes in batches(self._begun.stop):
            if (is_in_view := self._is_in_view[notes]).any():
                left, length = self._lefts_and_lengths(notes)
                cells = self._rows_of(notes) * self.columns + left
                strokes = (left + length) << COLOUR_BITS | (len(VOICE_COLOURS) - self.colours_of(notes))
                found.append((notes, cells * is_in_view, strokes * is_in_view))
        return found

    def _near(self, left: float, right: float) -> Ints:
        """The notes that may reach between these pixels. A grace note is drawn before its time."""
        start, end = (self._start + x / self._pixels_a_second for x in (left - 2, right + 2))
        score = self._score
        return self.in_view((score.onset_seconds <= end) & (score.end_seconds >= start) | score.is_grace)

    def _rows_of(self, notes: Ints | slice) -> Ints:
        return self._highest - self._score.pitch[notes].astype(np.int32)

    def _lefts_and_lengths(self, notes: Ints | slice) -> tuple[Ints, Ints]:
        score = self._score
        left = self._columns_at(score.onset_seconds[notes])
        length = self._columns_at(score.end_seconds[notes]) - left
        length = np.maximum(length - (length > 2), 1)  # the gap keeps repeated notes apart
        if len(graces := np.flatnonzero(score.is_grace[notes])):
            room = (
                1 if self.is_crowded else round(np.clip(GRACE_SECONDS * self._pixels_a_second, *GRACE_PIXELS))
            )
            places_before = np.maximum(-score.spread[notes][graces].astype(np.int32), 1)
            left[graces] = np.maximum(left[graces] - places_before * (room + 1), 0)
            length[graces] = room
        return left, length

    def _columns_at(self, seconds: Floats) -> Ints:
        x = seconds - self._start
        x *= self._pixels_a_second
        return x.clip(0, self.frame.width, out=x).astype(np.int32)

    def _boxes_at(self, area: QRectF, rows: Ints, lefts: Ints, lengths: Ints) -> Floats:
        row_height = area.height() / self.rows
        height = max(round(row_height) - (row_height >= 6), self._least_thickness)
        tops = np.round(area.top() + (rows + 0.5) * row_height - height / 2)
        return np.array((lefts, tops, lengths, np.full(len(tops), height))).T

    @cached_property
    def _least_thickness(self) -> int:
        """Notes grow thicker as zooming in makes them longer."""
        if self.is_crowded or not self._is_in_view.any():
            return THICKNESS[0]
        _, lengths = self._lefts_and_lengths(self.in_view())
        return int(np.clip(quantile(lengths) / 2, *THICKNESS))

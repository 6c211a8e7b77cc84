"""A measure's values for one piece: how a threshold cuts them, and how they are plotted and told."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from particella.core.model.score import Score
from particella.core.reduction.settings import Settings
from particella.core.reduction.windows import Segments, window_seconds
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

REST_SECONDS = 2.0  # a longer gap between onsets breaks a voice's curve
MOST_DIGITS = 9
HISTOGRAM_BINS = 20


class Histogram(NamedTuple):
    """The values that a threshold divides, counted by their height on a plot."""

    counts: Floats
    top: float  # the height at which the last bin ends


@dataclass(frozen=True, eq=False)
class Trace:
    """Points run voice by voice, and in time within each. A window's point is at its middle."""

    voice: Ints
    seconds: Floats
    value: Floats
    starts_line: Mask  # the point is not joined to the one before
    histogram: Histogram
    is_by_note: bool  # or else its points are windows


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """A value for each note, which is compared with the threshold as it stands."""

    score: Score
    called: str  # in a sentence
    of_note: Floats
    judged: Mask
    line: Mask | None = None  # if given, the only notes that this measure may keep

    def cut(self, threshold: float) -> float:
        """The value that a note must exceed."""
        return threshold

    def threshold_at(self, cut: float) -> float:
        return cut

    def trace(self, power: int) -> Trace:
        """The values as points for an axis that runs by this root of them. A chord shows its highest."""
        score = self.score
        notes = score.by_voice[(self.judged & ~score.is_drum)[score.by_voice]]
        chords = np.flatnonzero(run_starts(score.voice[notes], score.onset_ticks[notes]))
        values = self.of_note[notes]
        voice, seconds = score.voice[notes[chords]], score.onset_seconds[notes[chords]]
        starts_line = run_starts(voice) | (np.diff(seconds, prepend=0) > REST_SECONDS)
        highest = np.maximum.reduceat(values, chords)
        return Trace(voice, seconds, highest, starts_line, _histogram(values, power), is_by_note=True)

    def clause(self, note: int, cut: float) -> str:
        """The note's value against the cut, in words."""
        value = float(self.of_note[note])
        digits = _digits_to_tell_apart(value, cut, least=3)
        return f"its {self.called} is {value:.{digits}f}, {_side(value, cut)} the threshold of {cut:g}"

    def deciding_window(self, note: int) -> tuple[float, float] | None:
        """The seconds of the window that gave the note its value, for a measure that has windows."""
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class ChordToneCurve(Curve):
    place_in_harmony: Callable[[int], str]

    def clause(self, note: int, cut: float) -> str:
        return f"it is {self.place_in_harmony(note)}, and {super().clause(note, cut)}"


@dataclass(frozen=True, eq=False, kw_only=True)
class EntropyCurve(Curve):
    """In bits. A note has the best value among the segments that hold it, and NaN if none does."""

    settings: Settings
    segments: Segments
    of_segment: Floats

    @cached_property
    def _ranking(self) -> tuple[Floats, Ints]:
        order = np.argsort(self.of_segment)
        return self.of_segment[order], np.cumsum(self.segments.repeats[order])

    def cut(self, threshold: float) -> float:
        """The ⌊q·n⌋-th lowest of the n windows' values, or -inf when that is none."""
        values, ranks = self._ranking
        rank = int(round(threshold * int(ranks[-1]), 6)) if len(ranks) else 0
        return float(values[np.searchsorted(ranks, rank)]) if rank else -np.inf

    def threshold_at(self, cut: float) -> float:
        """The share of windows at or below `cut`."""
        values, ranks = self._ranking
        below = np.searchsorted(values, cut, "right")
        return float(ranks[below - 1] / ranks[-1]) if below else 0.0

    def trace(self, power: int) -> Trace:
        """The windows as points to plot. A run of equal ones needs only its first and its last point."""
        segments = self.segments
        segment = np.repeat(np.arange(len(segments.voice), dtype=np.int32), np.minimum(segments.repeats, 2))
        is_first = run_starts(segment)
        window = segments.first_window[segment] + np.where(is_first, 0, segments.repeats[segment] - 1)
        start, end = window_seconds(self.score, self.settings, window)
        voice = segments.voice[segment]
        starts_line = run_starts(voice) | (is_first & (np.diff(window, prepend=0) > 1))
        values = self.of_segment[segment]
        histogram = _histogram(self.of_segment, power, segments.repeats)
        return Trace(voice, (start + end) / 2, values, starts_line, histogram, is_by_note=False)

    def clause(self, note: int, cut: float) -> str:
        value = float(self.of_note[note])
        digits = _digits_to_tell_apart(value, cut, least=2)
        found = f"its best window has {value:.{digits}f} bits of {self.called}"
        if not np.isfinite(cut):
            return f"{found}, and none is cut"
        return f"{found}, {_side(value, cut)} the threshold of {cut:.{digits}f}"

    def deciding_window(self, note: int) -> tuple[float, float]:
        segments = self.segments
        place = np.argmax(segments.notes == note)
        first, stop = segments.first_segment[place], segments.stop_segment[place]
        best = first + np.argmax(self.of_segment[first:stop])
        start, end = window_seconds(self.score, self.settings, segments.first_window[best])
        return float(start), float(end)


def _histogram(values: Floats, power: int, repeats: Ints | None = None) -> Histogram:
    heights = values ** (1 / power)
    top = max(float(heights.max(initial=0)), 1.0)
    return Histogram(np.histogram(heights, HISTOGRAM_BINS, (0, top), weights=repeats)[0], top)


def _side(value: float, cut: float) -> str:
    return "above" if value > cut else "not above"


def _digits_to_tell_apart(value: float, cut: float, least: int) -> int:
    return next((n for n in range(least, MOST_DIGITS + 1) if round(value, n) != round(cut, n)), 2)

"""Bars and beats. Equal bars are stored as one stretch, so a long silence costs nothing."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.rubato import Rubato
from particella.core.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bars:
    """The bars of a piece, as stretches of equal ones.

    A bar's index counts bars from 0; its number is what a musician calls it.

    Numbers can recur: in a first and a second ending, in a repeat played out, in a new movement.
    The fields are in strict ticks; the methods take and give the ticks of the piece. See `rubato`.
    """

    start_ticks: Floats  # of each stretch; the first is 0
    bar_ticks: Floats
    beat_ticks: Floats
    first_index: Ints
    first_number: Ints
    lead_ticks: Floats  # what an upbeat lacks of a whole bar; such a stretch is one bar
    count: int = 1  # a reduction has all the bars of its source
    rubato: Rubato | None = None

    @property
    def whole_bar_ticks(self) -> Floats:
        """The length of each stretch's bars, with an upbeat filled up."""
        return self.bar_ticks + self.lead_ticks

    def ending_with(self, tick: float) -> "Bars":
        return replace(self, count=int(self.index_at(tick)) + 1)

    def index_at(self, ticks: ArrayLike) -> Ints:
        strict = self._strict(ticks)
        stretch = np.searchsorted(self.start_ticks[1:], strict, "right")
        within = (strict - self.start_ticks[stretch]) // self.bar_ticks[stretch]
        index: Ints = self.first_index[stretch] + within.astype(np.int64)
        return index

    def start_of(self, index: ArrayLike) -> Floats:
        """The tick at which each bar starts."""
        strict = self._strict_start_of(index)
        return self.rubato.played(strict) if self.rubato else strict

    def number_of(self, index: ArrayLike) -> Ints:
        stretch, within = self._stretch_and_place(index)
        return self.first_number[stretch] + within

    def locate(self, ticks: ArrayLike) -> tuple[Ints, Floats]:
        """The bar number and the beat, counted from 1, of each tick."""
        index = self.index_at(ticks)
        stretch = self.stretch_of(index)
        since = self._strict(ticks) - self._strict_start_of(index) + self.lead_ticks[stretch]
        beat: Floats = 1 + since / self.beat_ticks[stretch]
        return self.number_of(index), beat

    def marked(self, first: int, last: int, room: float) -> Ints:
        """About `room` of the indices from `first` to `last`, for an axis: 1, 5, 9, after a pickup too."""
        step = 1 << (max(math.ceil((last - first) / max(room, 1)), 1) - 1).bit_length()
        bar_one = int(self.number_of(0) == 0)
        return np.arange(first + (bar_one - first) % step, last + 1, step)

    def indices_of(self, number: int) -> Ints:
        """Every bar that has this number, in time order. The last stretch never ends."""
        index = self.first_index + (number - self.first_number)
        return index[(index >= self.first_index) & (index < np.append(self.first_index[1:], np.inf))]

    def renumbered(self, first_number: int, count_on: bool = False) -> "Bars":
        """The bars, numbered from `first_number`.

        With `count_on`, numbers that start again go on rising instead.
        """
        steps = np.diff(self.first_number)
        if count_on:
            counts = np.diff(self.first_index)
            steps = np.where(steps < counts - 1, counts, steps)
        return replace(self, first_number=first_number + np.concatenate(([0], np.cumsum(steps))))

    def between(self, first_index: int, last_index: int) -> "Bars":
        """These bars alone, from tick 0 and index 0, with the numbers that they have here."""
        (first, last), (within, _) = self._stretch_and_place([first_index, last_index])
        kept = slice(first, last + 1)
        numbers = self.first_number[kept].copy()
        numbers[0] += within
        return Bars(
            (self.start_ticks[kept] - self._strict_start_of(first_index)).clip(0),
            self.bar_ticks[kept],
            self.beat_ticks[kept],
            (self.first_index[kept] - first_index).clip(0),
            numbers,
            self.lead_ticks[kept],
            last_index - first_index + 1,
            self.rubato and self.rubato.since(float(self.start_of(first_index))),
        )

    def stretch_of(self, index: ArrayLike) -> Ints:
        return self._stretch_and_place(index)[0]

    def _strict(self, ticks: ArrayLike) -> Floats:
        """The ticks in strict time.

        Rounding keeps a tick that is on a bar line from falling a hair before it.
        """
        return self.rubato.strict(ticks).round(6) if self.rubato else np.asarray(ticks)

    def _strict_start_of(self, index: ArrayLike) -> Floats:
        stretch, within = self._stretch_and_place(index)
        return self.start_ticks[stretch] + within * self.bar_ticks[stretch]

    def _stretch_and_place(self, index: ArrayLike) -> tuple[Ints, Ints]:
        """Each bar's stretch, and how many bars of that stretch come before it."""
        stretch = np.searchsorted(self.first_index[1:], index, "right")
        return stretch, np.asarray(index) - self.first_index[stretch]


def last_sounding_tick(onset_ticks: Ints, end_ticks: Ints) -> int:
    """The tick that a piece's last bar holds. A note that ends on a bar line does not open another bar."""
    return int(max(end_ticks.max(initial=1) - 1, onset_ticks.max(initial=0)))


def even_bars(ticks_per_quarter: float, last_tick: int) -> Bars:
    """Bars of 4/4 from bar 1, as many as reach that tick."""
    zero, quarter = np.zeros(1), np.array([float(ticks_per_quarter)])
    return Bars(zero, 4 * quarter, quarter, np.array([0]), np.array([1]), zero).ending_with(last_tick)

"""Bars and beats. Equal bars are stored as one stretch, so a long silence costs nothing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from particella.core.arrays import Floats, Ints
from particella.core.events import METRE, Events

SHORTEST_BEAT_EXPONENT = 7  # 1/128


@dataclass(frozen=True, eq=False)
class Bars:
    """A bar's index counts bars from 0; its number is what a musician calls it."""

    start_ticks: Floats  # of each stretch; the first is 0
    bar_ticks: Floats
    beat_ticks: Floats
    first_index: Ints
    first_number: Ints

    def index_at(self, ticks: ArrayLike) -> Ints:
        stretch = np.searchsorted(self.start_ticks[1:], ticks, "right")
        within = (np.asarray(ticks) - self.start_ticks[stretch]) // self.bar_ticks[stretch]
        index: Ints = self.first_index[stretch] + within.astype(np.int64)
        return index

    def start_of(self, index: ArrayLike) -> Floats:
        """The tick at which each bar starts."""
        stretch, within = self._stretch_of(index)
        return self.start_ticks[stretch] + within * self.bar_ticks[stretch]

    def number_of(self, index: ArrayLike) -> Ints:
        stretch, within = self._stretch_of(index)
        return self.first_number[stretch] + within

    def locate(self, ticks: ArrayLike) -> tuple[Ints, Floats]:
        """The bar number and the beat, counted from 1, of each tick."""
        index = self.index_at(ticks)
        stretch, _ = self._stretch_of(index)
        beat: Floats = 1 + (np.asarray(ticks) - self.start_of(index)) / self.beat_ticks[stretch]
        return self.number_of(index), beat

    def _stretch_of(self, index: ArrayLike) -> tuple[Ints, Ints]:
        stretch = np.searchsorted(self.first_index[1:], index, "right")
        return stretch, np.asarray(index) - self.first_index[stretch]


def bars_of(events: Events, ticks_per_quarter: float) -> Bars:
    """Bars restart at each time signature."""
    metres = {0: (4, 2)}
    for _, tick, data in events.contents(events.is_meta(METRE)):
        if len(data) >= 4 and data[0] and data[1] <= SHORTEST_BEAT_EXPONENT:
            metres[tick] = data[0], data[1]
    starts, beats, exponents = np.array([(tick, *metres[tick]) for tick in sorted(metres)], dtype=float).T
    beat_ticks = 4 * ticks_per_quarter / 2**exponents
    bar_ticks = beats * beat_ticks
    counts = np.ceil(np.diff(starts) / bar_ticks[:-1]).astype(np.int64)
    first_index = np.concatenate(([0], np.cumsum(counts)))
    return Bars(starts, bar_ticks, beat_ticks, first_index, first_index + 1)

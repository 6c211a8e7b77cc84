"""When each place of the score was played, from the notes that are known to be there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.analysis.beats.following.pairing import best_rising_chain
from particella.core.support.arrays import Floats, Ints, run_starts
from particella.core.support.errors import ParticellaError

ANCHORS_FOR_OUTER_TEMPO = 8
USUAL_SECONDS_A_TICK = 0.001
ANOTHER_PIECE = "this does not seem to be the score of the performance: too few of their notes agree."


class TimeMap(NamedTuple):
    """Anchors, rising in both columns. Time runs evenly between them, and on at their pace beyond them."""

    ticks: Ints
    seconds: Floats

    def seconds_at(self, ticks: ArrayLike) -> Floats:
        before = np.minimum(np.subtract(ticks, self.ticks[0]), 0)
        after = np.maximum(np.subtract(ticks, self.ticks[-1]), 0)
        opening, close = slice(ANCHORS_FOR_OUTER_TEMPO), slice(-ANCHORS_FOR_OUTER_TEMPO, None)
        within = np.interp(np.asarray(ticks), self.ticks, self.seconds)
        return np.asarray(within + before * self._pace(opening) + after * self._pace(close))

    def _pace(self, anchors: slice) -> float:
        """Seconds a tick."""
        span = np.ptp(self.ticks[anchors])
        return float(np.ptp(self.seconds[anchors]) / span) if span else USUAL_SECONDS_A_TICK


def time_map(ticks: Ints, seconds: Floats) -> TimeMap:
    """A chord is at the median of its notes. Of chords that are out of order, the thinner are passed over."""
    if not len(ticks):
        raise ParticellaError(ANOTHER_PIECE)
    order = np.lexsort((seconds, ticks))
    ticks, seconds = ticks[order], seconds[order]
    firsts = np.flatnonzero(run_starts(ticks))
    sizes = np.diff(firsts, append=len(ticks))
    medians = (seconds[firsts + (sizes - 1) // 2] + seconds[firsts + sizes // 2]) / 2
    milliseconds = (1000 * medians).astype(np.int64)
    kept = best_rising_chain(ticks[firsts], milliseconds, sizes.astype(float))
    return TimeMap(ticks[firsts[kept]], medians[kept])

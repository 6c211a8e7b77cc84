"""The map between the ticks at which a performance was played and the ticks of strict time.

A *strict* tick is where a moment would fall had the piece been played to a click: a quarter note is always
`ticks_per_quarter` of them. In music that is on a grid, the two kinds of tick are the same.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.support.arrays import Floats


class Rubato(NamedTuple):
    """Straight lines between points that rise in both columns. After the last, the last line goes on.

    The first point is at strict tick 0. So is all the silence before it, which has no written length.
    """

    played_ticks: Floats
    strict_ticks: Floats

    def strict(self, ticks: ArrayLike) -> Floats:
        return _along(ticks, self.played_ticks, self.strict_ticks)

    def played(self, strict_ticks: ArrayLike) -> Floats:
        return _along(strict_ticks, self.strict_ticks, self.played_ticks)

    def lasting(self, strict_length: Floats, strict_start: Floats) -> Floats:
        """How many played ticks these stretches take."""
        return self.played(strict_start + strict_length) - self.played(strict_start)

    def since(self, start: float) -> "Rubato":
        """The same map, counted from this played tick."""
        strict_start = float(self.strict(start))
        if not strict_start:
            return Rubato(self.played_ticks - start, self.strict_ticks)
        later = self.played_ticks[self.played_ticks > start]
        played = np.concatenate(([start], later if len(later) else [start + 1]))
        return Rubato(played - start, self.strict(played) - strict_start)


def _along(at: ArrayLike, xs: Floats, ys: Floats) -> Floats:
    beyond = np.maximum(np.asarray(at) - xs[-1], 0)
    last_slope = (ys[-1] - ys[-2]) / (xs[-1] - xs[-2])
    return np.asarray(np.interp(np.asarray(at), xs, ys) + beyond * last_slope)

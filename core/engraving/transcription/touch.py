"""How a voice keeps time: exactly, as notation programs write it, or as a player does."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.lag import MOST_VOICE_LAG, off_grid
from particella.core.support.arrays import Floats, Mask, quantile

EXACT_QUARTERS = 0.0035  # a tick or two
FINE_GRID_QUARTERS = 1 / 24  # holds thirty-seconds and their triplets
EXACT_SHARE = 0.6
SCATTER_SECONDS = 0.02
SCATTER_QUARTERS = 0.025, 0.08  # at the least and at the most
SIXTEENTH_QUARTERS = 1 / 4
AGREEMENT = 0.4
FEWEST_NOTES_FOR_LAG = 8
FREE_SCATTER_SECONDS = 0.028
FREE_SCATTER_QUARTERS = 0.045, 0.08


class Touch(NamedTuple):
    exactness: float  # the share of its onsets that are exact
    has_exact_ends: bool  # a recording that was quantised afterwards has only exact onsets
    lag: float  # quarters by which it is late throughout
    scatter: float  # quarters by which an onset that is not exact usually misses its place
    is_free: bool = False  # played without a click, so that fine differences of time mean nothing

    @property
    def has_exact_onsets(self) -> bool:
        return self.exactness > EXACT_SHARE


EXACT_TOUCH = Touch(exactness=0.9999, has_exact_ends=True, lag=0.0, scatter=0.04)


def touch_of(onsets: Floats, ends: Floats, quarters_a_second: float) -> Touch:
    """The times are in quarters, each from the start of its bar."""
    if not len(onsets):
        return EXACT_TOUCH
    lag = _lag(onsets)
    exactness = _exactness(onsets - lag)
    scatter = float(np.clip(SCATTER_SECONDS * quarters_a_second, *SCATTER_QUARTERS))
    return Touch(exactness, min(exactness, _exactness(ends - lag)) > EXACT_SHARE, lag, scatter)


def free_touch(quarters_a_second: float) -> Touch:
    """Of a performance. Its beats lie on its notes, so that it has no lag, and is exact only by chance."""
    scatter = float(np.clip(FREE_SCATTER_SECONDS * quarters_a_second, *FREE_SCATTER_QUARTERS))
    return Touch(exactness=0.01, has_exact_ends=False, lag=0.0, scatter=scatter, is_free=True)


def is_on_grid(quarters: Floats, step: float) -> Mask:
    return np.abs(off_grid(quarters, step)) <= EXACT_QUARTERS


def _lag(onsets: Floats) -> float:
    """The usual distance from the nearest sixteenth, if most onsets agree on it."""
    mean_phase = np.exp(2j * np.pi * onsets / SIXTEENTH_QUARTERS).mean()
    rough = float(np.angle(mean_phase)) / (2 * np.pi) * SIXTEENTH_QUARTERS
    if len(onsets) < FEWEST_NOTES_FOR_LAG or abs(mean_phase) < AGREEMENT or abs(rough) > 1.1 * MOST_VOICE_LAG:
        return 0.0
    return rough + quantile(off_grid(onsets - rough, SIXTEENTH_QUARTERS))


def _exactness(quarters: Floats) -> float:
    by_chance = 2 * EXACT_QUARTERS / FINE_GRID_QUARTERS
    share = (is_on_grid(quarters, FINE_GRID_QUARTERS).mean() - by_chance) / (1 - by_chance)
    return float(np.clip(share, 0.01, 0.99))

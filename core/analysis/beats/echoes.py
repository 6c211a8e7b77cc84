"""How the music repeats itself: at which lags in time, and which chords answer one another.

Counting chords does not find the same place in the next beat or bar, since rhythms vary. Likeness does.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.support.arrays import Floats, Ints, moving_mean

REACH = 40  # chords
SHORTEST_LAG_SECONDS = 0.22
OCTAVES = 4  # of lags; a chord has one echo in each, before and after it
LAGS_AN_OCTAVE = 10
LAGS = OCTAVES * LAGS_AN_OCTAVE
LOCAL_CHORDS = 24


class Echoes(NamedTuple):
    """A row for each chord."""

    lag_strength: Floats  # how much the passage around it repeats at each lag
    steps: Ints  # by octave of lag: how many chords to its echo before, and after; 0 if there is none
    likeness: Floats  # of each of those


def echoes_of(seconds: Floats, traits: Floats, accent: Floats) -> Echoes:
    """Chords are alike when their rows of `traits` are near. Those with more `accent` count for more."""
    count = len(seconds)
    chord = np.arange(count)[:, None]
    gap = (_following(seconds, np.inf) - seconds[:, None]).astype(np.float32)
    lag = np.floor(LAGS_AN_OCTAVE * np.log2(gap / SHORTEST_LAG_SECONDS)).clip(-1, LAGS).astype(np.int64) + 1

    squares = (traits**2).sum(axis=1)
    distance = squares[:, None] + _following(squares) - 2 * (traits[:, None] @ _following(traits))[:, 0]
    likeness = 1 / (1 + distance)

    # The first and the last of these columns take the lags that are too short and too long.
    cell = chord * (LAGS + 2) + lag
    weight = likeness * accent[:, None] * _following(accent)
    votes = np.bincount(cell.ravel(), weight.ravel(), count * (LAGS + 2)).reshape(count, -1)
    strength = moving_mean(votes.astype(float, copy=False), LOCAL_CHORDS).astype(np.float32)
    # A longer lag has a wider bin, and would collect more votes by chance.
    strength[:, 1:-1] *= 2 ** (-np.arange(LAGS) / LAGS_AN_OCTAVE / 2)
    strength[:, [0, -1]] = 0
    strength /= strength.max(axis=1, keepdims=True) + 1e-6

    fit, octave = likeness * strength.ravel()[cell], ((lag - 1) // LAGS_AN_OCTAVE).astype(np.int8)
    earlier = chord - np.arange(1, REACH + 1)
    as_later = earlier.clip(0) * REACH + np.arange(REACH)  # the same pairs, seen from their later chord
    sides = ((-1, fit.take(as_later) * (earlier >= 0), octave.take(as_later)), (1, fit, octave))
    steps = np.empty((count, OCTAVES, 2), dtype=np.int64)
    best_fit = np.empty(steps.shape, dtype=np.float32)
    for side, (direction, fits, octaves) in enumerate(sides):
        for number in range(OCTAVES):
            within = fits * (octaves == number)
            best = within.argmax(axis=1)
            best_fit[:, number, side] = within[chord[:, 0], best]
            steps[:, number, side] = direction * (best + 1)
    return Echoes(strength[:, 1:-1], steps * (best_fit > 0), best_fit)


def _following(values: Floats, beyond: float = 0) -> Floats:
    """For each chord, a last axis with the values of the chords in reach after it."""
    padding = np.full((REACH, *values.shape[1:]), beyond, values.dtype)
    return sliding_window_view(np.concatenate((values[1:], padding)), REACH, axis=0)

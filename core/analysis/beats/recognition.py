"""Whether a file was played without a click, so that its ticks are only the time on a clock."""

import numpy as np
from numpy.typing import NDArray

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, distinct

FEWEST_ONSETS = 48  # with fewer, chance alone may hide a grid or feign one
SAMPLES, SAMPLE_NOTES = 8, 256
MOST_TEMPOS = 4  # more are a tempo map, which someone has fitted to the music
DIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12])  # of a quarter note
MOST_ALIGNMENT = 0.3
LONG_NOTES, MOST_LONG_ALIGNMENT = 200, 0.4  # these keep a grid that humanising has blurred in the quick ones
PASSAGES, MOST_AGREEMENT = 12, 2.1
TIGHT_SECONDS, LOOSE_SECONDS, TIGHT_FOR_A_LOOSE = 0.015, 0.045, 1.7  # of gaps between onsets
MOST_TOGETHER = 0.3  # the share of notes at the very tick of the note before
MOST_EXACTNESS = 3.5
NEAR_TICKS = 3
SHORTEST_QUARTERS = 0.02  # lengths below this are all alike


def is_performance(score: Score) -> bool:
    """True if the onsets keep neither to the file's quarter notes nor to any exact grid of their own."""
    if len(distinct(score.timeline.clock_per_tick)) > MOST_TEMPOS:
        return False
    onsets, ends = _sample(score.onset_ticks), _sample(score.end_ticks)
    if len(onsets) < FEWEST_ONSETS or (np.diff(onsets) == 0).mean() > MOST_TOGETHER:
        return False
    ticks, quarter = distinct(onsets), score.timeline.ticks_per_quarter
    longest = np.argsort(onsets - ends, kind="stable")[:LONG_NOTES]
    return (
        _exactness(np.diff(ticks)) < MOST_EXACTNESS
        and _alignment(ticks / quarter) < MOST_ALIGNMENT
        and _alignment(distinct(onsets[longest]) / quarter) < MOST_LONG_ALIGNMENT
        and not (
            _is_blurred(score.timeline.seconds(onsets))
            and _agreement(onsets / quarter, _sample(score.pitch), (ends - onsets) / quarter) > MOST_AGREEMENT
        )
    )


def _sample(column: Ints) -> Ints:
    """A few runs of notes from all through the piece, so that its size costs nothing."""
    if len(column) <= SAMPLES * SAMPLE_NOTES:
        return column
    firsts = np.linspace(0, len(column) - SAMPLE_NOTES, SAMPLES).astype(np.int64)
    return np.concatenate([column[first : first + SAMPLE_NOTES] for first in firsts])


def _alignment(quarters: Floats) -> float:
    """From 0 to 1, how closely the onsets gather at one phase of some division. Any phase will do."""
    return float(np.abs(_phases(quarters).mean(axis=1)).max())


def _is_blurred(seconds: Floats) -> bool:
    """Whether notes that nearly coincide lie so loosely that a grid could hide behind them."""
    tight, loose = np.histogram(np.diff(seconds), (0, TIGHT_SECONDS, LOOSE_SECONDS))[0]
    return bool(tight < TIGHT_FOR_A_LOOSE * loose)


def _agreement(quarters: Floats, pitch: Ints, length_quarters: Floats) -> float:
    """How far the passages of a piece agree on the phases at which its notes, high notes and long notes fall.

    Humanising may leave little of the grid of quick notes, but that little is the same all through, and so is
    the place of a figure in the beat. A player drifts from the clock, and gives about 1.3.
    """
    log_length = np.log(length_quarters + SHORTEST_QUARTERS)
    weights = np.array([np.ones(len(pitch)), pitch - pitch.mean(), log_length - log_length.mean()])
    firsts = np.arange(PASSAGES) * len(pitch) // PASSAGES
    of_passages = np.add.reduceat(weights[:, None] * _phases(quarters), firsts, axis=2)
    together, apart = np.abs(of_passages.sum(axis=2)) ** 2, (np.abs(of_passages) ** 2).sum(axis=2)
    return float(np.sqrt(np.mean((together / (apart + 1e-6)) ** 2)))


def _phases(quarters: Floats) -> NDArray[np.complex64]:
    """Each onset (a column) as a point on the circle of each division (a row)."""
    angles = (2 * np.pi * DIVISIONS[:, None] * (quarters % 1)).astype(np.float32)
    return np.asarray(np.cos(angles) + 1j * np.sin(angles))


def _exactness(gaps: Ints) -> float:
    """How much oftener two gaps between onsets are equal than chance would have it, among those nearly equal.

    A player gives about 1. A sequencer gives up to 7, even if its tempo is not the one that the file states.
    """
    gaps = np.sort(gaps[gaps > NEAR_TICKS])

    def pairs_within(ticks: int) -> int:
        return int((gaps.searchsorted(gaps + ticks, "right") - gaps.searchsorted(gaps - ticks) - 1).sum())

    return (2 * NEAR_TICKS + 1) * pairs_within(0) / (pairs_within(NEAR_TICKS) + FEWEST_ONSETS)

"""What sounds at each step of a piece, at a cost that does not grow with the lengths of its notes."""

import numpy as np

from particella.core.arrays import Floats, Ints
from particella.core.errors import ParticellaError
from particella.core.score import Score

CLASSES = np.arange(12)
RAISED = (CLASSES - CLASSES[:, None]) % 12
"""`values[RAISED[up]]` moves twelve values, one for each pitch class, up by so many semitones."""


def pitched_notes(score: Score) -> tuple[Floats, Floats, Ints]:
    """The onset and end in quarter notes, and the pitch, of every note that is not a drum."""
    pitched = ~score.is_drum
    if not pitched.any():
        raise ParticellaError("there are no pitched notes to compare.")
    quarter = score.timeline.ticks_per_quarter
    pitch = score.pitch[pitched].astype(np.int16)
    return score.onset_ticks[pitched] / quarter, score.end_ticks[pitched] / quarter, pitch


def combined_over_spans(combine: np.ufunc, firsts: Ints, stops: Ints, values: Ints) -> Ints:
    """At each step, `combine` (maximum or bitwise or) of 0 and the values whose [first, stop) holds it.

    Any span is two overlapping blocks whose size is a power of two. Going from large blocks to small,
    each hands its value down to its two halves.
    """
    combined = np.zeros(stops.max(), dtype=values.dtype)
    levels = np.frexp(stops - firsts)[1] - 1
    for level in range(levels.max(), -1, -1):
        size, spans = 1 << level, np.flatnonzero(levels == level)
        combined[size:] = combine(combined[size:], combined[:-size])
        combine.at(combined, firsts[spans], values[spans])
        combine.at(combined, stops[spans] - size, values[spans])
    return combined

"""A listener knows a motif in a looser likeness when it comes straight before or after a sure statement."""

import numpy as np

from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.tracing import MISSING, Paths, trace
from particella.core.support.arrays import Floats, Mask
from particella.core.support.errors import Progress

BUDGET_IN_A_SEQUENCE = 1.35  # times the pattern's own
LINKS = 3  # how many loose statements may follow from a sure one, each by way of the last
MOST_OVERLAP = 0.25  # of a statement's time, with its neighbour in a sequence


def trace_with_sequences(pattern: Pattern, progress: Progress) -> Paths:
    """The statements within the pattern's budget, and the looser ones that stand in a row with them."""
    paths = trace(pattern, BUDGET_IN_A_SEQUENCE * pattern.budget, progress)
    texture = pattern.texture
    first = np.where(paths.points == MISSING, len(texture), paths.points).min(axis=1)
    start, end = texture.times[texture.moment[first]], texture.end[paths.points.max(axis=1)]
    stands = paths.cost <= pattern.budget
    for _ in range(LINKS):
        stands |= _are_next_to(stands, start, end)
    return paths.where(stands)


def _are_next_to(chosen: Mask, start: Floats, end: Floats) -> Mask:
    """Whether each span follows or precedes a chosen one, with no more than its own length between them."""
    length = end - start
    overlap = MOST_OVERLAP * length
    follows = _has_one_between(end[chosen], start - length, start + overlap)
    precedes = _has_one_between(start[chosen], end - overlap, end + length)
    return follows | precedes


def _has_one_between(times: Floats, earliest: Floats, latest: Floats) -> Mask:
    times = np.sort(times)
    return np.searchsorted(times, latest, "right") > np.searchsorted(times, earliest)

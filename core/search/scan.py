"""The coarse pass: align the query with every position, by intervals and ratios of gaps.

Both are the same in any key and tempo. Costs are small whole numbers, about eight to a factor of e.
"""

import numpy as np

from particella.core.analysis.motifs.query import Query
from particella.core.search.lines import BREAK, STEPS_PER_DOUBLING, gap_steps
from particella.core.support.arrays import Ints

SEMITONE_COST, WORST_INTERVAL_COST = 10, 32
WORST_RATIO_COST = 20
EDIT_COST = 14  # a note added or left out
BLOCK_NOTES = 32_768  # small enough for the processor's cache
_UNEVENNESS = np.arange(256) / STEPS_PER_DOUBLING
ADDED_BY_SHORTER_GAP = (STEPS_PER_DOUBLING * np.log2(1 + 2**-_UNEVENNESS)).round().astype(np.int16)


def scan(query: Query, pitch: Ints, gap: Ints) -> Ints:
    """For each note, the cost of the best alignment that ends on it."""
    waits = np.diff(query.onsets)
    query_gap = np.concatenate(([BREAK], gap_steps(waits / np.median(waits))))
    steps = _steps(query.pitch, query_gap.round().clip(BREAK, 255))
    wanted = np.array(steps).T.tolist()
    lead = 2 * len(query)
    costs = np.empty(len(pitch), dtype=np.int16)
    for first in range(0, len(pitch), BLOCK_NOTES):
        block = slice(max(first - lead, 0), first + BLOCK_NOTES)
        found = _scan_block(wanted, _steps(query.comparable(pitch[block]), gap[block]), query.has_rhythm)
        costs[first : block.stop] = found[first - block.start :]
    return costs


def _steps(pitch: Ints, gap: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The interval and the ratio that lead to each note from the one before, then from two before."""
    pitch = np.pad(pitch.astype(np.int16) * np.int16(SEMITONE_COST), (2, 0), "edge")
    gap = np.pad(gap.astype(np.int16), (2, 0))
    both = np.maximum(gap[2:], gap[1:-1]) + ADDED_BY_SHORTER_GAP.take(np.abs(gap[2:] - gap[1:-1]))
    return pitch[2:] - pitch[1:-1], gap[2:] - gap[1:-1], pitch[2:] - pitch[:-2], both - gap[:-2]


def _scan_block(wanted: list[list[int]], steps: tuple[Ints, Ints, Ints, Ints], has_rhythm: bool) -> Ints:
    interval, ratio, leap, leap_ratio = steps
    # numpy's minimum is far quicker between two arrays than between an array and a number.
    worst_interval = np.full_like(interval, WORST_INTERVAL_COST)
    worst_ratio = np.full_like(interval, WORST_RATIO_COST if has_rhythm else 1)

    def miss(found: Ints, expected: int, worst: Ints) -> Ints:
        cost: Ints = found - np.int16(expected)
        return np.minimum(np.abs(cost, out=cost), worst, out=cost)

    before = last = np.zeros(len(interval) + 2, dtype=np.int16)  # two columns of padding lead each row
    for note, (its_interval, its_ratio, its_leap, its_leap_ratio) in enumerate(wanted[1:], 1):
        matched = last[1:-1] + miss(interval, its_interval, worst_interval)
        edited = last[:-2] + miss(leap, its_interval, worst_interval)
        if note > 1:
            matched += miss(ratio, its_ratio, worst_ratio)
            edited += miss(leap_ratio, its_ratio, worst_ratio)
            added = before[1:-1] + miss(interval, its_leap, worst_interval)
            if note > 2:
                added += miss(ratio, its_leap_ratio, worst_ratio)
            np.minimum(edited, added, out=edited)
        edited += np.int16(EDIT_COST)
        before, last = last, np.empty_like(last)
        last[:2] = note * (WORST_INTERVAL_COST + WORST_RATIO_COST)
        np.minimum(matched, edited, out=last[2:])
    return last[2:]

"""Chords stated again where a player may arrive from elsewhere, as after a repeat sign."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

from particella.core.analysis.harmony.spans import Harmony
from particella.core.model.notation import WrittenBar
from particella.core.model.score import Score
from particella.core.model.sources import NotationSource


def restated(found: Harmony) -> Harmony:
    """With each chord divided at the arrivals within it."""
    arrivals, chords = arrival_ticks(found.score), []
    for span in found.chords:
        within = arrivals[bisect_right(arrivals, span.start_tick) : bisect_left(arrivals, span.end_tick)]
        for start, end in pairwise([span.start_tick, *within, span.end_tick]):
            chords.append(span._replace(start_tick=start, end_tick=end))
    return replace(found, chords=tuple(chords))


def arrival_ticks(score: Score) -> list[int]:
    """Where a repeat, an ending, a coda or a movement starts, or the music goes on after a jump back."""
    if not isinstance(score.source, NotationSource):
        return []
    bars = score.source.bars_as_played
    bar_lines = zip(score.source.bar_edge_ticks[1:-1].tolist(), pairwise(bars), strict=True)
    return [tick for tick, (before, after) in bar_lines if _breaks_between(before, after)]


def _breaks_between(before: WrittenBar, after: WrittenBar) -> bool:
    may_leave = before.passes > 1 or before.is_fine or before.jump is not None
    return may_leave or after.is_entry or (bool(before.endings) and before.endings != after.endings)

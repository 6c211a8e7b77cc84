"""Carries corrections to another reading of their piece, such as one with the repeats played out."""

import numpy as np

from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.model.score import Score

Quarters = tuple[float, float]  # a start and an end
SAME_BEAT_SECONDS = 0.1  # two grids of one performance may differ so much on the same beat


def carry_corrections(old: Score, corrections: Corrections, new: Score) -> tuple[Corrections, int]:
    """The corrections in every bar of `new` that has their bar's number, and how many found no such bar.

    In a performance, whose bars are a matter of opinion, they stay with the notes instead.
    """
    is_performance = bool(old.timeline.rubato or new.timeline.rubato)
    if not corrections or (not is_performance and _has_same_bars(old, new)):
        return corrections, 0
    places_of = _at_same_ticks if is_performance else _places
    carried, lost = NO_CORRECTIONS, 0
    for start, end, chord in corrections.chords:
        places = places_of(old, (start, end), new)
        lost += not places
        for place in places:
            carried = carried.with_chord(*place, chord)
    for start, end, key in corrections.keys:
        places = places_of(old, (start, end), new)
        lost += not places
        for place in places:
            carried = carried.with_key(*place, key)
    return carried, lost


def _at_same_ticks(old: Score, span: Quarters, new: Score) -> list[Quarters]:
    """Where a span lies among other beats of the same performance. The opening silence has no length."""
    ticks = old.timeline.ticks_at_quarters(span).round()
    quarters = new.timeline.quarters(ticks)
    if new.timeline.rubato:  # an edge on an eighth note stays on one, or it might slip into the bar before
        eighths = (2 * quarters).round() / 2
        moved_by = new.timeline.seconds(new.timeline.ticks_at_quarters(eighths)) - new.timeline.seconds(ticks)
        was_on_an_eighth = np.isclose(2 * np.array(span), (2 * np.array(span)).round(), rtol=0, atol=0.01)
        quarters = np.where(was_on_an_eighth & (np.abs(moved_by) < SAME_BEAT_SECONDS), eighths, quarters)
    start, end = quarters.tolist()
    return [(start, end)] if start < end else []


def _has_same_bars(old: Score, new: Score) -> bool:
    old_starts, new_starts = (one.bars.start_ticks / one.timeline.ticks_per_quarter for one in (old, new))
    return old.bars.count == new.bars.count and np.array_equal(old_starts, new_starts)


def _places(old: Score, span: Quarters, new: Score) -> list[Quarters]:
    """Where a span of the old reading lies in the new. Parts that meet are joined."""
    start_tick, end_tick = old.timeline.ticks_at_quarters(np.array(span)).round().tolist()
    first, last = old.bars.index_at([start_tick, end_tick - 1]).tolist()
    parts = []
    for bar in range(first, last + 1):
        old_start, old_end = _extent(old, bar)
        for twin in _twins(old, bar, new):
            new_start, new_end = _extent(new, twin)
            shift = new_start - old_start
            parts.append((max(span[0], old_start) + shift, min(min(span[1], old_end) + shift, new_end)))
    joined: list[Quarters] = []
    for start, end in sorted(parts):
        if joined and start <= joined[-1][1] + 1e-9:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined


def _twins(old: Score, bar: int, new: Score) -> list[int]:
    """The new bars with this number. Where two endings share a number, their notes tell them apart."""
    numbered = new.bars.indices_of(int(old.bars.number_of(bar)))
    twins: list[int] = numbered[numbered < new.bars.count].tolist()
    return [twin for twin in twins if _pitches(new, twin) == _pitches(old, bar)] or twins


def _extent(score: Score, bar: int) -> Quarters:
    start, end = score.timeline.quarters(score.bars.start_of([bar, bar + 1])).tolist()
    return start, end


def _pitches(score: Score, bar: int) -> list[int]:
    first, stop = np.searchsorted(score.onset_ticks, score.bars.start_of([bar, bar + 1]))
    return sorted(score.pitch[first:stop].tolist())

"""Which passages of a score were played, in which order: repeats taken or not, da capo, cuts."""

from itertools import pairwise

import numpy as np

from particella.core.analysis.beats.following.chords import WrittenChords
from particella.core.analysis.beats.following.search import ChordPath, JumpCosts
from particella.core.analysis.beats.following.unfolding import PlayedPassage, ticks_into_bar
from particella.core.model.notation import WrittenBar
from particella.core.model.score import Score
from particella.core.model.sources import NotationSource
from particella.core.support.arrays import Floats, Ints, Mask

# A jump pays one of these where it leaves, and one where it enters, in the units of `chords`.
AT_SIGN, AT_BAR_LINE, WITHIN_BAR = 0.5, 25.0, 26.0
FEWEST_NOTES, LEAST_SHARE_THAT_FITS = 8, 0.5  # of a passage


def jump_costs(chords: WrittenChords) -> JumpCosts:
    edges = _bar_edges(chords.score)
    exits, entries = _signed_edges(chords.score, edges)
    leaving, entering = np.full((2, len(chords) + 1), WITHIN_BAR, dtype=np.float32)
    for costs, signs in ((leaving, exits), (entering, entries)):
        costs[chords.written_ticks.searchsorted(edges)] = AT_BAR_LINE
        costs[chords.written_ticks.searchsorted(signs)] = AT_SIGN
    leaving, entering = leaving[1:], entering[:-1]  # one leaves from the chord before an edge
    return JumpCosts(leaving, entering, np.flatnonzero(entering == AT_SIGN))


def route_of(path: ChordPath, chords: WrittenChords, fits: Mask) -> list[PlayedPassage]:
    """The passages through which the path leads. `fits` marks the played notes that are in their chord."""
    score, ticks = chords.score, chords.written_ticks
    edges = _bar_edges(score)
    exits, entries = _signed_edges(score, edges)
    route: list[PlayedPassage] = []
    left_at = 0
    for first, last in _stretches(path, fits):
        start = _edge_before(ticks, first, entries, edges)
        end = _edge_after(ticks, last, exits, edges)
        if route and _is_stumble(score, left_at, ticks[first], start in entries):
            start, end = route[-1].start, max(route.pop().end, end)
        elif route and not (route[-1].end in exits and start in entries):
            route[-1], start = _joined_in_mid_bar(score, route[-1], start, left_at, ticks[first])
        route.append(PlayedPassage(start, end))
        left_at = ticks[last]
    return route


def _stretches(path: ChordPath, fits: Mask) -> list[tuple[int, int]]:
    """The first and last chord between each jump and the next, unless the notes there are of other music."""
    cuts = [0, *np.flatnonzero(path.follows_jump).tolist(), len(path.chord)]
    stretches = []
    for first, stop in pairwise(cuts):
        leads_on = first > 0 and path.chord[first] > path.chord[first - 1]  # as to a last ending of one chord
        is_long_enough = stop - first >= FEWEST_NOTES or leads_on or len(cuts) == 2
        if is_long_enough and fits[first:stop].mean() >= LEAST_SHARE_THAT_FITS:
            stretches.append((int(path.chord[first]), int(path.chord[stop - 1])))
    return stretches


def _is_stumble(score: Score, left_at: int, entered_at: int, is_signed: bool) -> bool:
    """Whether a jump only leaves out a few beats, or goes back within the bar. The bars then stand."""
    left, entered = score.bars.index_at([left_at, entered_at]).tolist()
    return 0 <= entered - left <= 1 and not is_signed


def _bar_edges(score: Score) -> Ints:
    """Where each bar starts and the last ends. The halves of a bar that a repeat sign splits are two."""
    if isinstance(score.source, NotationSource):
        return score.source.bar_edge_ticks
    edges: Floats = score.bars.start_of(np.arange(score.bars.count + 1))
    return edges.round().astype(np.int64)


def _signed_edges(score: Score, edges: Ints) -> tuple[Ints, Ints]:
    """The ticks at which the signs let a player leave, and those at which they let one enter."""
    may_leave, may_enter = np.zeros((2, len(edges)), dtype=bool)
    may_leave[-1] = may_enter[0] = True
    if isinstance(score.source, NotationSource):
        bars = score.source.bars_as_played
        may_leave[1:-1] = [_may_leave(*pair) for pair in pairwise(bars)]
        may_enter[1:-1] = [_may_enter(*pair) for pair in pairwise(bars)]
    return edges[may_leave], edges[may_enter]


def _may_leave(bar: WrittenBar, following: WrittenBar) -> bool:
    ends_section = bar.passes > 1 or bar.jump or bar.is_fine or bar.to_coda or following.starts_movement
    return bool(ends_section or (following.endings and not bar.endings))


def _may_enter(previous: WrittenBar, bar: WrittenBar) -> bool:
    return bool(bar.is_entry or previous.passes > 1 or previous.jump)


def _edge_before(ticks: Ints, chord: int, signs: Ints, edges: Ints) -> int:
    """The start of the chord's bar, or a sign from which only rests lead to it."""
    sign = signs[signs.searchsorted(ticks[chord], "right") - 1]
    if ticks.searchsorted(sign) == chord:
        return int(sign)
    return int(edges[edges[:-1].searchsorted(ticks[chord], "right") - 1])


def _edge_after(ticks: Ints, chord: int, signs: Ints, edges: Ints) -> int:
    """The end of the chord's bar, or a sign to which only rests and held notes lead from it."""
    sign = signs[signs[:-1].searchsorted(ticks[chord], "right")]
    if ticks.searchsorted(sign) == chord + 1:
        return int(sign)
    return int(edges[edges[:-1].searchsorted(ticks[chord], "right")])


def _joined_in_mid_bar(
    score: Score, left: PlayedPassage, start: int, last_tick: int, first_tick: int
) -> tuple[PlayedPassage, int]:
    """Where a jump lands on a later beat than it left, as on an upbeat, the two halves make one bar.

    Gives the passage that is left, and the start of the next.
    """
    last_in_bar, first_in_bar = ticks_into_bar(score.bars, np.array([last_tick, first_tick]))
    if first_in_bar <= last_in_bar:
        return left, start
    return left._replace(end=int(last_tick + round(first_in_bar - last_in_bar))), int(first_tick)

"""Following a pattern through a texture from every point at once, note by note (the Viterbi algorithm)."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.motifs import costs
from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.query import FEWEST_IN_A_MOTIF
from particella.core.analysis.motifs.texture import NO_MOMENT
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import Progress

MISSING = -1
STARTS_AT_ONCE = 20_000  # which bounds the memory
LEAST_SHARE_OF_NOTES = 0.7
STAND_IN_SEMITONES = 4


class Paths(NamedTuple):
    """Statements, whole or begun."""

    points: Ints  # a row for each, with a column for each note of the motif, or MISSING
    cost: Floats

    def where(self, chosen: Mask | Ints) -> "Paths":
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Paths(self.points.take(rows, axis=0), self.cost[rows])  # `take` is several times quicker


def joined(parts: list[Paths]) -> Paths:
    return Paths(
        np.concatenate([part.points for part in parts]), np.concatenate([part.cost for part in parts])
    )


def trace(pattern: Pattern, budget: float, progress: Progress, starts: Ints | None = None) -> Paths:
    """The cheapest statement that ends on each point, where one is within the budget.

    It begins on one of the points `starts`, which by default are all.
    """
    starts = np.arange(len(pattern.texture)) if starts is None else starts
    found = []
    for first in range(0, max(len(starts), 1), STARTS_AT_ONCE):
        progress(first, len(starts))
        found += _trace_from(starts[first : first + STARTS_AT_ONCE], pattern, budget)
    paths = joined(found)
    for inner in np.flatnonzero((paths.points[:, 1:-1] == MISSING).any(axis=0)).tolist():
        _fill_in(paths, inner + 1, pattern)
    # Only the shortest motif may be stated by so few notes as that.
    fewest = max(min(len(pattern), FEWEST_IN_A_MOTIF + 1), LEAST_SHARE_OF_NOTES * len(pattern))
    return paths.where((paths.points != MISSING).sum(axis=1) >= fewest)


def _trace_from(starts: Ints, pattern: Pattern, budget: float) -> list[Paths]:
    limits = np.minimum(budget, pattern.limits)
    reached: list[Paths] = []  # by the note of the motif on which they stand
    finished = []
    reach = 2 if pattern.may_lack_notes else 1
    for note, limit in enumerate(limits.tolist()):
        arrivals = [_begun(starts, note, pattern, limit)] if note < reach else []
        for earlier in range(max(note - reach, 0), note):
            arrivals.append(_extended(reached[earlier], earlier, note, pattern, limit))
        paths = joined(arrivals)
        paths = paths.where(_cheapest_to_each(paths.points[:, note], paths.cost))
        reached.append(paths)
        can_end = paths.where(paths.cost + pattern.missing_costs[note + 1 :].sum() <= budget)
        cost = can_end.cost + pattern.closing_costs(note, can_end.points[:, note])
        finished.append(Paths(can_end.points, cost).where(cost <= budget))
        if len(reached) >= reach and not any(len(latest.cost) for latest in reached[-reach:]):
            break
    return finished


def _begun(starts: Ints, note: int, pattern: Pattern, limit: float) -> Paths:
    cost = pattern.opening_costs(note, starts)
    starts, cost = starts[cost <= limit], cost[cost <= limit]
    points = np.full((len(starts), len(pattern)), MISSING, dtype=np.int32)
    points[:, note] = starts
    return Paths(points, cost)


def _extended(paths: Paths, earlier: int, note: int, pattern: Pattern, limit: float) -> Paths:
    """Take paths on from one note of the motif to a later one, leaving out any between."""
    texture = pattern.texture
    sources = paths.points[:, earlier].astype(np.intp)
    spent = paths.cost + pattern.missing_costs[earlier + 1 : note].sum()
    path = np.flatnonzero(spent <= limit)
    if not len(path):
        return paths.where(path)
    which, moments, cost = _next_moments(sources[path], earlier, note, pattern)
    path = path[which]
    cost += spent[path]
    within = np.flatnonzero(cost <= limit)
    path, moments, cost = path[within], moments[within], cost[within]

    targets, which = texture.points_at(moments)
    intervals = texture.pitch[targets] - texture.pitch[sources[path]][which]
    cost = cost[which] + pattern.interval_costs(earlier, note)[intervals + costs.WIDEST]
    within = np.flatnonzero(cost <= limit)
    path, targets, cost = path[which[within]], targets[within], cost[within]

    cost += pattern.line_costs(earlier, note, sources[path], targets)
    within = np.flatnonzero(cost <= limit)
    best = within[_cheapest_to_each(targets[within], cost[within])]
    points = paths.points.take(path[best], axis=0)
    points[:, note] = targets[best]
    return Paths(points, cost[best])


def _next_moments(sources: Ints, earlier: int, note: int, pattern: Pattern) -> tuple[Ints, Ints, Floats]:
    """Where a line may go on from each point: at its voice's next note, or when the rhythm says.

    Returns, for each such way, the point's position in `sources`, the moment and the cost of the rhythm.
    """
    texture = pattern.texture
    times, now, follower = texture.times, texture.moment[sources], texture.follower[sources]
    if pattern.onsets is None:
        which = np.flatnonzero(follower != NO_MOMENT)
        return which, follower[which], np.zeros(len(which))
    wanted = float(pattern.onsets[note] - pattern.onsets[earlier])
    in_time = texture.moments_after(wanted)[now]
    ways = [in_time]
    if not texture.is_on_grid:  # a player may be early or late, so try the moments on both sides
        other_side = np.where(times[in_time] < times[now] + wanted, in_time + 1, in_time - 1)
        ways.append(other_side.clip(max=len(times) - 1))
    ways.append(np.where((follower == ways).any(axis=0), NO_MOMENT, follower))
    by_way = [np.flatnonzero(way > now) for way in ways]
    which = np.concatenate(by_way)
    moments = np.concatenate([way[own] for way, own in zip(ways, by_way, strict=True)])
    cost = costs.rhythm_costs(times[moments] - times[now[which]], wanted, texture.is_on_grid)
    if pattern.model is None and wanted >= costs.LONG_NOTE * np.diff(pattern.onsets).min():
        is_held_as_long = np.abs(texture.end[sources] - times[now] - wanted)[which] < 0.1 * wanted
        cost[is_held_as_long] = np.minimum(cost[is_held_as_long], costs.ADDED_REST)
    return which, moments, cost


def _fill_in(paths: Paths, note: int, pattern: Pattern) -> None:
    """Where a note was left out, take in another that is played at its time and near its pitch."""
    texture, (before, own, after) = pattern.texture, paths.points.T[note - 1 : note + 2]
    rows = np.flatnonzero((before != MISSING) & (own == MISSING) & (after != MISSING))
    if pattern.onsets is None or not len(rows):
        return
    which, moments, cost = _next_moments(before[rows], note - 1, note, pattern)
    is_in_time = (cost < costs.OTHER_LENGTH) & (moments < texture.moment[after[rows[which]]])
    points, way = texture.points_at(moments[is_in_time])
    rows = rows[which[is_in_time][way]]
    wanted = texture.pitch[before[rows]] + pattern.pitch[note] - pattern.pitch[note - 1]
    away = np.abs(texture.pitch[points] - wanted)
    nearest = _cheapest_to_each(rows, away.astype(float))
    nearest = nearest[away[nearest] <= STAND_IN_SEMITONES]
    own[rows[nearest]] = points[nearest]


def _cheapest_to_each(points: Ints, cost: Floats) -> Ints:
    """The position of one cheapest entry for each distinct point."""
    if not len(points):
        return np.arange(0)
    slot = points - points.min()
    least = np.full(slot.max() + 1, np.inf)
    np.minimum.at(least, slot, cost)
    cheapest = np.flatnonzero(cost == least[slot])
    chosen = np.zeros(len(least), dtype=np.int64)
    chosen[slot[cheapest]] = cheapest
    return chosen[least < np.inf]

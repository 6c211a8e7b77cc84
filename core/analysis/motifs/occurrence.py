"""An occurrence of a motif, and how the paths that were traced become occurrences, each counted once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from particella.core.analysis.motifs import costs
from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.tracing import MISSING, Paths
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, Mask, run_starts

NOTES_FOR_A_MUTATION = 7  # a tonal answer changes a fifth to a fourth, or the like, so seldom
CLOSE = 1.0  # the cost of a close statement, at most
STATEMENTS_FOR_A_CLOSE_ONE, SPARE_STATEMENTS = 5, 6
DOUBLING_SLACK = 1.0  # a line in thirds with a statement may cost so much more
STRETTO_SHARE = 0.7  # of the budget, for a statement that enters during a better one


@dataclass(frozen=True, eq=False)
class Occurrence:
    notes: Ints = field(repr=False)  # of the score, with their doublings
    start_quarter: float
    end_quarter: float
    bar: int
    voices: tuple[int, ...]
    transposition: int  # semitones from the query up to the piece
    kind: str  # exact, tonal, varied, rhythm, or the words inverted, augmented and diminished
    distance: float  # the cost of its changes for each note of the motif


def notes_of_all(score: Score, occurrences: Iterable[Occurrence]) -> Mask:
    stated = np.zeros(len(score), dtype=bool)
    for occurrence in occurrences:
        stated[occurrence.notes] = True
    return stated


class Form(NamedTuple):
    """A pattern, its statements, and its name if it is not the motif as given."""

    name: str
    pattern: Pattern
    paths: Paths


@dataclass(eq=False)
class _Statement:
    form: Form
    rows: list[int]  # of the form's paths through the same moments, cheapest first. The first speaks for it
    points: list[int]
    moments: list[int]
    sounds: list[int]  # a number for each note's moment and pitch class
    cost: float


def occurrences_of(score: Score, forms: list[Form]) -> list[Occurrence]:
    """The best of the statements that compete for the same notes, in order of time. Earlier forms win."""
    chosen: list[_Statement] = []
    sounding: list[list[_Statement]] = [[] for _ in forms[0].pattern.texture.times]  # by moment
    for statement in _best_first(forms):
        span = sounding[statement.moments[0] : statement.moments[-1]]  # one may start on another's last note
        rivals = set[_Statement]().union(*span)
        if all(_can_stand_beside(statement, rival) for rival in rivals):
            chosen.append(statement)
            for at_moment in span:
                at_moment.append(statement)
    chosen = _without_accidents(chosen)
    chosen.sort(key=lambda statement: statement.points)
    starts = forms[0].pattern.texture.times[[statement.moments[0] for statement in chosen]]
    bars, _ = score.bars.locate(score.timeline.ticks_at_quarters(starts).round())
    kinds = _kinds(forms[0])
    return [
        _occurrence(score, statement, bar, statement.form.name or kinds[statement.rows[0]])
        for statement, bar in zip(chosen, bars.tolist(), strict=True)
    ]


def _without_accidents(statements: list[_Statement]) -> list[_Statement]:
    """Drop the loosest likenesses where they far outnumber the close ones, as most are then accidents."""
    plain = sorted(statement.cost for statement in statements if not statement.form.name)
    room = SPARE_STATEMENTS + STATEMENTS_FOR_A_CLOSE_ONE * sum(cost <= CLOSE for cost in plain)
    if len(plain) <= room:
        return statements
    return [statement for statement in statements if statement.form.name or statement.cost < plain[room]]


def _best_first(forms: list[Form]) -> list[_Statement]:
    given = forms[0].pattern
    model_moments = None if given.model is None else given.texture.moment[given.model].tolist()

    def rank(statement: _Statement) -> tuple[bool, bool, float, int]:
        is_other_form = statement.form is not forms[0]
        is_model = not is_other_form and statement.moments == model_moments
        cost = statement.cost + costs.OTHER_MODE * is_other_form
        return not is_model, not statement.form.pattern.has_pitches, cost, statement.moments[0]

    return sorted((statement for form in forms for statement in _statements(form)), key=rank)


def _statements(form: Form) -> Iterator[_Statement]:
    """One for all the paths that go through the same moments, as doublings do."""
    texture, points, cost = form.pattern.texture, form.paths.points, form.paths.cost.round(6)
    moments = np.where(points == MISSING, MISSING, texture.moment[points])
    semitones_away = np.abs(texture.pitch[points[:, 1]] - form.pattern.pitch[1])
    order = np.lexsort((semitones_away, cost, *moments.T))
    is_best = run_starts(*moments[order].T)
    best, rows = order[is_best], order.tolist()
    sounds = np.where(points == MISSING, MISSING, 12 * moments + texture.pitch[points] % 12)
    own_points, own_moments, own_sounds = (_present(table[best]) for table in (points, moments, sounds))
    groups = [rows[first:stop] for first, stop in pairwise([*np.flatnonzero(is_best).tolist(), len(rows)])]
    for fields in zip(groups, own_points, own_moments, own_sounds, cost[best].tolist(), strict=True):
        yield _Statement(form, *fields)


def _present(table: Ints) -> list[list[int]]:
    """Each row without the notes that are missing."""
    return [[entry for entry in row if entry != MISSING] if MISSING in row else row for row in table.tolist()]


def _can_stand_beside(statement: _Statement, better: _Statement) -> bool:
    """Whether it is an entry of its own, as in a stretto, though the two overlap."""
    pattern = statement.form.pattern
    if statement.cost > STRETTO_SHARE * pattern.budget:
        return False
    if statement.moments[0] == better.moments[0] or statement.moments[-1] == better.moments[-1]:
        return statement.form.name != better.form.name and statement.moments != better.moments
    shares_few_sounds = len(set(statement.sounds).intersection(better.sounds)) <= len(statement.sounds) // 4
    return shares_few_sounds and set(statement.points[1:-1]).isdisjoint(better.points)


def _lines_with_doublings(statement: _Statement) -> list[list[int]]:
    """The points of the statement, then of each line that goes along with it in other notes."""
    paths, lines, taken = statement.form.paths, [], set[int]()
    for row, line in zip(statement.rows, _present(paths.points[statement.rows]), strict=True):
        if paths.cost[row] <= statement.cost + DOUBLING_SLACK and taken.isdisjoint(line):
            lines.append(line)
            taken.update(line)
    return lines


def _occurrence(score: Score, statement: _Statement, bar: int, kind: str) -> Occurrence:
    pattern, texture = statement.form.pattern, statement.form.pattern.texture
    notes = np.array(
        sorted({note for line in _lines_with_doublings(statement) for note in texture.notes_along(line)})
    )
    is_present = statement.form.paths.points[statement.rows[0]] != MISSING
    shifts = (texture.pitch[statement.points] - pattern.pitch[is_present]).tolist()
    return Occurrence(
        notes=notes,
        start_quarter=float(texture.times[statement.moments[0]]),
        end_quarter=float(texture.end[statement.points[-1]]),
        bar=bar,
        voices=tuple(sorted(set(score.voice[notes].tolist()))),
        transposition=max(shifts, key=shifts.count),
        kind=kind,
        distance=statement.cost / len(pattern),
    )


def _kinds(form: Form) -> list[str]:
    """For each statement, whether it is exact, tonal or varied."""
    pattern, texture, points = form.pattern, form.pattern.texture, form.paths.points
    is_varied = (points == MISSING).any(axis=1)
    if pattern.onsets is not None:
        stretch = np.diff(texture.times[texture.moment[points[~is_varied]]]) / np.diff(pattern.onsets)
        rhythm_costs = costs.rhythm_costs(stretch, 1.0, texture.is_on_grid)
        is_varied[~is_varied] = (rhythm_costs >= costs.OTHER_LENGTH).any(axis=1)
    wanted, found = np.diff(pattern.pitch), np.diff(texture.pitch[points])
    if not pattern.has_octaves:
        found = costs.nearest_to(wanted, found)
    other_degrees = (np.abs(costs.degrees(found) - costs.degrees(wanted)) >= 1).sum(axis=1)
    change = np.abs(found - wanted).max(axis=1)
    is_varied |= (change > 2) | (other_degrees > len(pattern) // NOTES_FOR_A_MUTATION)
    return list(np.select([is_varied, change > 0], ["varied", "tonal"], "exact").tolist())

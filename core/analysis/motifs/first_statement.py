"""Which statement in the piece a typed motif means. It lends the motif its tempo and its place in the bar."""

from dataclasses import replace

import numpy as np

from particella.core.analysis.motifs import costs
from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.query import Query
from particella.core.analysis.motifs.texture import NO_MOMENT, Texture
from particella.core.analysis.motifs.tracing import MISSING, Paths, joined, trace
from particella.core.support.arrays import Floats, Ints, quantile
from particella.core.support.errors import Progress

FEWEST_UNITS, MOST_UNITS = 6, 12  # of the piece's commonest note values; a longer motif tells more apart
CLOSE_BUDGET, BUDGET_A_NOTE = 2.3, 0.1  # enough for one wrong length
TEXTURE_WEIGHT = 0.15  # the notes that were asked for are the model, even if they are well hidden
OTHER_KEY, OTHER_UNIT = 1.0, 1.5
FEWEST_STEPS, MOST_STEPS = 3, 7  # from note to note, in a motif's opening
SHARE_AS_TYPED = 0.7
AS_GOOD = 0.5  # of statements within this of the best, the first is the model


def pattern_of_points(texture: Texture, points: Ints) -> Pattern:
    return Pattern(texture, texture.pitch[points], texture.times[texture.moment[points]], model=points)


def pattern_of_query(texture: Texture, query: Query, progress: Progress, has_pitches: bool) -> Pattern:
    """The query in the note values of its first close statement, or else of its nearest loose one."""
    typed = Pattern(texture, query.pitch, None, query.has_octaves)
    if not query.has_rhythm:
        return typed
    forms = [replace(typed, onsets=query.onsets * unit) for unit in _likely_units(texture, query.onsets)]
    statements = _statements_as_typed(forms, OTHER_UNIT if query.is_in_quarters else 0.0, progress)
    least = np.array([paths.cost.min(initial=np.inf) for paths in statements])
    if least.min() > _close_budget(typed):
        # With no model to give a place in the bar, almost any point would make a start.
        return _nearest([replace(form, is_wary=True) for form in forms], least, has_pitches, progress)
    paths = joined(statements)
    best = paths.points[paths.cost <= min(least.min() + AS_GOOD, _close_budget(typed))]
    model = best[np.argmin(best[:, 0])]
    found = pattern_of_points(texture, model)
    return replace(found, pitch=query.pitch) if query.has_octaves else _in_octaves_of(found, query.pitch)


def _close_budget(form: Pattern) -> float:
    return CLOSE_BUDGET + BUDGET_A_NOTE * len(form)


def _nearest(forms: list[Pattern], least: Floats, has_pitches: bool, progress: Progress) -> Pattern:
    """The form with the least cost, unless the first has as cheap a statement that begins otherwise."""
    if np.isfinite(least).any():
        nearest = forms[int(np.argmin(least))]
        return (
            forms[0] if nearest is forms[0] or len(trace(forms[0], least.min(), progress).cost) else nearest
        )
    if has_pitches:
        return forms[0]
    return next((form for form in forms if len(_starts_as_typed(form, share=0))), forms[0])


def _statements_as_typed(forms: list[Pattern], other_unit: float, progress: Progress) -> list[Paths]:
    """For each form, the whole statements that may be the most literal. Another key or unit costs more."""
    first = forms[0]
    shift = first.texture.pitch - first.pitch[0]
    is_typed_pitch = (shift if first.has_octaves else shift % 12) == 0
    budget, found = max(first.budget, _close_budget(first)), []
    for form in forms:
        handicap = 0.0 if form is first else other_unit
        may_start = is_typed_pitch & (form is first)  # here even the opening may be mistyped
        if handicap <= budget:
            may_start[_starts_as_typed(form, SHARE_AS_TYPED)] = True
        lenient = replace(
            form, texture_weight=TEXTURE_WEIGHT, may_lack_notes=False, is_wary=form is not first
        )
        paths = trace(lenient, budget - handicap, progress, np.flatnonzero(may_start))
        paths = paths.where((paths.points != MISSING).all(axis=1))
        found.append(
            Paths(paths.points, paths.cost + handicap + OTHER_KEY * ~is_typed_pitch[paths.points[:, 0]])
        )
        budget = min(budget, found[-1].cost.min(initial=np.inf) + AS_GOOD)
    return found


def _starts_as_typed(form: Pattern, share: float) -> Ints:
    """The points that the opening's rhythm follows, with this share of its pitches in any octave.

    To trace from these alone is many times quicker than from all, and there are several units to try.
    """
    assert form.onsets is not None
    texture, gaps = form.texture, np.diff(form.onsets)
    # A rest that was not typed would put all that follows it late.
    may_lack_a_rest = np.flatnonzero(gaps >= costs.LONG_NOTE * gaps.min())
    steps = may_lack_a_rest[may_lack_a_rest >= FEWEST_STEPS].min(initial=min(len(gaps), MOST_STEPS))
    firsts: Ints = np.arange(len(texture.times))
    moments = firsts
    heard = np.zeros((len(firsts), 12), dtype=np.int8)  # notes as typed, by the first's moment and class
    for gap, interval in zip(gaps[:steps], form.pitch[1:] - form.pitch[0], strict=False):
        later = texture.moments_after(gap)[moments]
        waits = texture.times[later] - texture.times[moments]
        in_time = np.flatnonzero(
            costs.rhythm_costs(waits.clip(1e-9), gap, texture.is_on_grid) < costs.OTHER_LENGTH
        )
        firsts, moments, heard = firsts[in_time], later[in_time], heard.take(in_time, axis=0)
        heard += np.roll(texture.pitch_classes.take(moments, axis=0), -interval, axis=1)
    points, first = texture.points_at(firsts)
    return np.asarray(points[heard[first, texture.pitch[points] % 12] >= share * steps])


def _likely_units(texture: Texture, onsets: Floats) -> list[float]:
    """What the query's length 1 may be in quarter notes: 1, or what makes its usual note a common one."""
    followed = np.flatnonzero(texture.follower != NO_MOMENT)
    gaps = texture.times[texture.follower[followed]] - texture.times[texture.moment[followed]]
    classes_a_doubling = 12 if texture.is_on_grid else 2
    classes = np.round(np.log2(gaps) * classes_a_doubling).astype(np.int64)
    classes -= classes.min(initial=0)
    counts = np.bincount(classes)
    tried = np.clip(len(onsets), FEWEST_UNITS, MOST_UNITS)
    commonest = [size for size in np.argsort(-counts, kind="stable")[:tried] if counts[size]]
    usual = quantile(np.diff(onsets), 0.4)
    units = [quantile(gaps[classes == size]) / usual for size in commonest]
    return [1.0, *(unit for unit in units if abs(unit - 1) > 0.03)]


def _in_octaves_of(found: Pattern, pitch: Ints) -> Pattern:
    """The typed pitches, with each leap going the way that it does in the piece."""
    octaves = np.round((found.pitch - found.pitch[0] - (pitch - pitch[0])) / 12).astype(np.int64)
    return replace(found, pitch=pitch + 12 * octaves)

"""Which statement in the piece a typed motif means. It lends the motif its tempo and its place in the bar."""

from dataclasses import replace

import numpy as np

from particella.core.analysis.motifs.pattern import Pattern
from particella.core.analysis.motifs.query import Query
from particella.core.analysis.motifs.texture import NO_MOMENT, Texture
from particella.core.analysis.motifs.tracing import MISSING, Paths, joined, trace
from particella.core.support.arrays import Floats, Ints, quantile
from particella.core.support.errors import Progress

UNITS_TRIED = 6  # of the piece's commonest times between notes
CLOSE_BUDGET, BUDGET_A_NOTE = 2.3, 0.1  # enough for one wrong length
TEXTURE_WEIGHT = 0.15  # the notes that were asked for are the model, even if they are well hidden
OTHER_KEY, OTHER_UNIT = 1.0, 1.5
ADVANCE_IN_OTHER_UNITS = 0.5
AS_GOOD = 0.5  # of statements within this of the best, the first is the model


def pattern_of_points(texture: Texture, points: Ints) -> Pattern:
    return Pattern(texture, texture.pitch[points], texture.times[texture.moment[points]], model=points)


def pattern_of_query(texture: Texture, query: Query, progress: Progress, has_pitches: bool) -> Pattern:
    """The query in the note values of its first close statement, or else of its nearest loose one."""
    typed = Pattern(texture, query.pitch, None, query.has_octaves)
    if not query.has_rhythm:
        return typed
    forms = [replace(typed, onsets=query.onsets * unit) for unit in _likely_units(texture, query.onsets)]
    # Tracing in full once for each unit would take many times as long as the search itself.
    forms[1:] = [replace(form, advance=ADVANCE_IN_OTHER_UNITS, may_lack_notes=False) for form in forms[1:]]
    model = _first_close_statement(forms, OTHER_UNIT if query.is_in_quarters else 0.0, progress)
    if model is None:
        forms = [replace(form, has_pitches=has_pitches) for form in forms]
        return replace(typed, onsets=_nearest(forms, progress).onsets, has_pitches=has_pitches)
    found = pattern_of_points(texture, model)
    return replace(found, pitch=query.pitch) if query.has_octaves else _in_octaves_of(found, query.pitch)


def _first_close_statement(forms: list[Pattern], preference: float, progress: Progress) -> Ints | None:
    """The points of the statement that is most literally one of these forms, preferably the first."""
    shift = forms[0].texture.pitch - forms[0].pitch[0]
    is_typed_pitch = (shift if forms[0].has_octaves else shift % 12) == 0
    budget, found = CLOSE_BUDGET + BUDGET_A_NOTE * len(forms[0]), []
    for starts, other_key in ((is_typed_pitch, 0.0), (~is_typed_pitch, OTHER_KEY)):
        for number, form in enumerate(forms):
            handicap = other_key + preference * (number > 0)
            if handicap <= budget:
                lenient = replace(form, texture_weight=TEXTURE_WEIGHT, may_lack_notes=False)
                paths = trace(lenient, budget - handicap, progress, np.flatnonzero(starts))
                is_whole = (paths.points != MISSING).all(axis=1)
                paths = Paths(paths.points, paths.cost + handicap).where(is_whole)
                budget = min(budget, paths.cost.min(initial=np.inf) + AS_GOOD)
                found.append(paths)
    paths = joined(found)
    best = paths.points[paths.cost <= budget]
    return best[np.argmin(best[:, 0])] if len(best) else None


def _nearest(forms: list[Pattern], progress: Progress) -> Pattern:
    """The form with the cheapest statement, or the first if no other has any."""
    least = [trace(form, form.budget, progress).cost.min(initial=np.inf) for form in forms[1:]]
    if np.isinf(least).all() or len(trace(forms[0], min(least), progress).cost):
        return forms[0]
    return forms[1 + int(np.argmin(least))]


def _likely_units(texture: Texture, onsets: Floats) -> list[float]:
    """What the query's length 1 may be in quarter notes: 1, or what makes its usual note a common one."""
    followed = np.flatnonzero(texture.follower != NO_MOMENT)
    gaps = texture.times[texture.follower[followed]] - texture.times[texture.moment[followed]]
    classes_a_doubling = 12 if texture.is_on_grid else 2
    classes = np.round(np.log2(gaps) * classes_a_doubling).astype(np.int64)
    classes -= classes.min(initial=0)
    counts = np.bincount(classes)
    commonest = [size for size in np.argsort(-counts, kind="stable")[:UNITS_TRIED] if counts[size]]
    units = [quantile(gaps[classes == size]) / quantile(np.diff(onsets), 0.4) for size in commonest]
    return [1.0, *(unit for unit in units if abs(unit - 1) > 0.03)]


def _in_octaves_of(found: Pattern, pitch: Ints) -> Pattern:
    """The typed pitches, with each leap going the way that it does in the piece."""
    octaves = np.round((found.pitch - found.pitch[0] - (pitch - pitch[0])) / 12).astype(np.int64)
    return replace(found, pitch=pitch + 12 * octaves)

"""The instant half of a reduction: thresholds, doublings, the arrangement, pins, the polyphony limit."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from particella.core.arranging.arrangement import NO_NOTE, Arrangement
from particella.core.reduction.analysis import Analysis
from particella.core.reduction.pins import Pin, Pins
from particella.core.reduction.polyphony import limit_polyphony
from particella.core.reduction.recipe import Recipe
from particella.core.support.arrays import Ints, Mask


class Fate(IntEnum):
    """That a note is kept, or what removed it."""

    KEPT = 0
    SKYLINE = 1
    THRESHOLD = 2
    LINE = 3
    PIN = 4
    POLYPHONY = 5
    DOUBLING = 6
    ARRANGEMENT = 7


class Verdict(NamedTuple):
    fate: Ints
    arranged: Mask | None  # which notes of the fullest arrangement are written
    warnings: tuple[str, ...]


def fates_of(analysis: Analysis, recipe: Recipe, pins: Pins, cuts: dict[str, float]) -> Verdict:
    fate = _by_measures(analysis, cuts)
    if analysis.doublings is not None:
        fate[analysis.doublings.dropped(fate == Fate.KEPT.value)] = Fate.DOUBLING
    if analysis.arrangement is not None:
        return _arranged(analysis, analysis.arrangement, recipe, pins, fate)
    _apply_pins(fate, pins)
    if analysis.principal is not None:
        _let_graces_follow(analysis, analysis.principal, fate)
        _apply_pins(fate, pins)
    if analysis.ranking is None or recipe.polyphony is None:
        return Verdict(fate, None, ())
    is_pinned = pins == Pin.KEPT.value
    dropped, warnings = limit_polyphony(
        analysis.ranking, fate == Fate.KEPT.value, is_pinned, recipe.polyphony
    )
    fate[dropped] = Fate.POLYPHONY
    if analysis.principal is not None:
        fate[(fate[analysis.principal] == Fate.POLYPHONY) & (fate == Fate.KEPT) & ~is_pinned] = Fate.POLYPHONY
    return Verdict(fate, None, warnings)


def _by_measures(analysis: Analysis, cuts: dict[str, float]) -> Ints:
    fate = np.where(analysis.survivors, np.uint8(Fate.THRESHOLD), np.uint8(Fate.SKYLINE))
    kept = np.zeros(len(fate), dtype=bool) if analysis.curves else analysis.survivors.copy()
    for name, curve in analysis.curves.items():
        passes = curve.of_note > cuts[name]
        if curve.line is not None:
            fate[passes] = Fate.LINE
            passes &= curve.line
        kept |= passes
    if analysis.bass is not None:
        kept |= analysis.bass
    fate *= ~kept  # KEPT is 0, and this is fifty times as fast as a masked assignment
    return fate


def _apply_pins(fate: Ints, pins: Pins) -> None:
    if pins.any():
        fate[pins == Pin.KEPT.value] = Fate.KEPT
        fate[pins == Pin.REMOVED.value] = Fate.PIN


def _let_graces_follow(analysis: Analysis, principal: Ints, fate: Ints) -> None:
    """A grace shares the fate of its principal note, except that a single line has no room for it."""
    graces = np.flatnonzero(analysis.score.is_grace)
    is_kept = fate[principal[graces]] == Fate.KEPT
    is_under_skyline = analysis.survivors[principal[graces]] & ~analysis.survivors[graces]
    fate[graces] = fate[principal[graces]]
    fate[graces[is_kept & is_under_skyline]] = Fate.SKYLINE
    for curve in analysis.curves.values():
        if curve.line is not None:
            fate[graces[is_kept & curve.line[principal[graces]]]] = Fate.LINE


def _arranged(analysis: Analysis, fullest: Arrangement, recipe: Recipe, pins: Pins, fate: Ints) -> Verdict:
    """The tune, the bass and the pinned notes are always written; the others, if their sources are kept."""
    is_pinned = np.zeros(len(fullest.source), dtype=bool)
    is_pinned[fullest.stand_in[pins == Pin.KEPT.value]] = True
    passes = fate[fullest.source] == Fate.KEPT
    if fullest.is_in_blocks:  # a held note is the source of several chords, which must each go or stay whole
        passes = fullest.importance > recipe.thresholds.get("importance", 0)
    written = fullest.with_graces_following(fullest.is_essential | passes) | is_pinned
    fate[fullest.source[~written & (fate[fullest.source] == Fate.KEPT)]] = Fate.THRESHOLD
    warnings = fullest.warnings
    if analysis.ranking is not None and recipe.polyphony:
        dropped, too_many = limit_polyphony(analysis.ranking, written, is_pinned, recipe.polyphony)
        wanted, warnings = written.copy(), (*warnings, *too_many)
        written[dropped] = False
        written = fullest.with_graces_following(written) | is_pinned
        fate[fullest.source[wanted & ~written]] = Fate.POLYPHONY
    fate[fullest.source[written]] = Fate.KEPT

    # A note that is the source of none is heard in its stand-in, if it has one and that is written.
    others = np.flatnonzero(~fullest.is_source)
    fate[others] = Fate.ARRANGEMENT
    others = others[fullest.stand_in[others] != NO_NOTE]
    is_heard = written[fullest.stand_in[others]]
    fate[others[is_heard & fullest.starts_with_stand_in[others]]] = Fate.DOUBLING
    _apply_pins(fate, pins)
    return Verdict(fate, written, warnings)

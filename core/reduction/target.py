"""Finds the thresholds that keep about a given share of the notes."""

from bisect import bisect_left
from dataclasses import replace

from particella.core.reduction.measures import MEASURES
from particella.core.reduction.reduce import Fate, Reduction, decide
from particella.core.support.errors import ParticellaError

STEPS = 1000
NEAR_ENOUGH = 0.03


def keep_about(start: Reduction, share: float) -> Reduction:
    """The reduction that comes nearest to keeping this share of the notes.

    The main thresholds move first, and one that guards the tune only if that is not enough.
    """
    if not start.recipe.thresholds:
        raise ParticellaError("this recipe has no threshold to move; switch on a measure first.")
    wanted = share * len(start.fate)
    main = start.recipe.main_measures
    guards = [name for name in start.recipe.thresholds if name not in main]
    best, warnings = start, []
    needs_guards = not main
    if main:
        thinnest = _with(start, main, 1)
        needs_guards = bool(guards) and thinnest.count(Fate.KEPT) - wanted > NEAR_ENOUGH * wanted
        best = thinnest if needs_guards else _closest(start, main, wanted)
    if needs_guards:
        best = _closest(best, guards, wanted)
        warnings += [
            f"Keeping {share:.0%} cuts into the {name}: its threshold rose to {best.cuts[name]:.3g}."
            for name in guards
            if best.cuts[name] > start.cuts[name]
        ]
    reached = best.count(Fate.KEPT) / max(len(best.fate), 1)
    if len(best.fate) and abs(reached - share) > NEAR_ENOUGH:
        warnings.append(f"The nearest that this recipe comes to {share:.0%} of the notes is {reached:.0%}.")
    return replace(best, warnings=(*warnings, *best.warnings))


def _with(start: Reduction, measures: list[str], threshold: float) -> Reduction:
    return decide(start.analysis, start.recipe.changed(dict.fromkeys(measures, threshold)), start.pins)


def _closest(start: Reduction, measures: list[str], wanted: float) -> Reduction:
    """Halve the range of the slider's steps, keeping the nearest reduction on each side of the aim."""
    power = MEASURES[measures[0]].scale.power
    nearest: dict[bool, Reduction] = {}

    def keeps_few_enough(step: int) -> bool:
        reduction = _with(start, measures, round((step / STEPS) ** power, 6))
        is_few_enough = reduction.count(Fate.KEPT) <= wanted
        nearest[is_few_enough] = reduction
        return is_few_enough

    bisect_left(range(STEPS + 1), True, key=keeps_few_enough)
    sides = [nearest[side] for side in (True, False) if side in nearest]
    return min(sides, key=lambda reduction: abs(reduction.count(Fate.KEPT) - wanted))

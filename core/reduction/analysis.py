"""The slow half of a reduction: everything that does not depend on a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from particella.core.analysis import harmony as harmonic
from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.analysis.melody.tune_marks import MarkedMelody, Tune
from particella.core.analysis.melody.weights import MelodyModel, shipped_model
from particella.core.arranging.arrangement import Arrangement
from particella.core.model.score import Score
from particella.core.reduction.curves import Curve, EntropyCurve
from particella.core.reduction.doublings import Doublings, find_doublings
from particella.core.reduction.evidence import Evidence
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.pins import Pins, analysed_notes
from particella.core.reduction.polyphony import Ranking, ranking_of
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.windows import Segments
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Analysis:
    """What the recipe does not need is None."""

    score: Score
    recipe: Recipe  # its thresholds' values do not matter here
    pins: Pins  # they matter in full only to an arrangement
    corrections: Corrections  # of the harmony
    tune: Tune
    model: MelodyModel
    included: Mask  # the notes analysed
    principal: Ints | None  # the note whose fate each follows, if there are grace notes
    survivors: Mask  # of the included notes, those that the skyline leaves, or all if it is off
    curves: dict[str, Curve]
    segments: Segments | None
    entropies: Floats | None  # H_C, H_D and H_CD of each segment
    unmarked_melody: Floats | None  # each note's probability, by the model alone
    marked_melody: MarkedMelody | None  # what the marks make of that
    melody: Floats | None  # each note's probability, after any marks
    line: Mask | None  # the best single line through the piece
    bass: Mask | None
    harmony: "harmonic.Harmony | None"
    doublings: Doublings | None
    arrangement: Arrangement | None  # at its fullest
    ranking: Ranking | None  # for the polyphony limit

    @property
    def entropy_curves(self) -> dict[str, EntropyCurve]:
        return {name: curve for name, curve in self.curves.items() if isinstance(curve, EntropyCurve)}

    def follows(self, tune: Tune) -> bool:
        """Whether these are the marks that it was made with."""
        if tune is None or self.tune is None:
            return tune is self.tune
        return tune is self.tune or np.array_equal(tune, self.tune)

    def serves(
        self, recipe: Recipe, pins: Pins | None = None, corrections: Corrections | None = None
    ) -> bool:
        """Whether a recipe, and any new pins or corrections, differ only in what the instant half decides."""
        if _slow_part(recipe) != _slow_part(self.recipe) or corrections not in (None, self.corrections):
            return False
        if pins is None:
            return True
        if recipe.arrangement:
            return np.array_equal(pins, self.pins)
        return np.array_equal(self.included, analysed_notes(self.score, pins))


def analyse(
    score: Score,
    recipe: Recipe,
    pins: Pins,
    earlier: Analysis | None = None,
    progress: Progress = no_progress,
    corrections: Corrections = NO_CORRECTIONS,
    tune: Tune = None,
    model: MelodyModel | None = None,
) -> Analysis:
    """Work out what the recipe needs.

    Whatever still holds of an `earlier` analysis is reused, and so is its model unless one is given.
    """
    included = analysed_notes(score, pins)
    model = model or (earlier.model if earlier else shipped_model())
    if earlier and not (
        earlier.score is score and earlier.model is model and np.array_equal(earlier.included, included)
    ):
        earlier = None
    if earlier and earlier.follows(tune):
        if earlier.serves(recipe, pins, corrections):
            return earlier
        if earlier.serves(recipe, pins) and not recipe.uses_harmony:
            return replace(earlier, corrections=corrections)
    known_melody = earlier.unmarked_melody if earlier else None
    evidence = Evidence(score, recipe, pins, corrections, included, progress, tune, model, known_melody)
    has_windows = bool(recipe.entropy_measures)
    drops_doublings = recipe.drop_doublings and not recipe.arrangement  # an arrangement chooses its own
    return Analysis(
        score=score,
        recipe=recipe,
        pins=pins.copy(),
        corrections=corrections,
        tune=tune,
        model=model,
        included=included,
        principal=evidence.principal,
        unmarked_melody=evidence.unmarked_melody if recipe.uses_melody else known_melody,
        marked_melody=evidence.marked_melody if recipe.uses_melody else None,
        melody=evidence.melody if recipe.uses_melody else None,
        survivors=evidence.survivors,
        curves={
            name: MEASURES[name].curve(evidence, MEASURES[name].label.lower()) for name in recipe.thresholds
        },
        segments=evidence.segments if has_windows else None,
        entropies=evidence.entropies if has_windows else None,
        line=evidence.line if drops_doublings or (recipe.one_line and recipe.uses_melody) else None,
        bass=evidence.bass if recipe.bass else None,
        harmony=evidence.harmony if recipe.uses_harmony else None,
        doublings=find_doublings(score, evidence.judged, evidence.roles) if drops_doublings else None,
        arrangement=evidence.arrangement,
        ranking=ranking_of(evidence) if recipe.polyphony else None,
    )


def _slow_part(recipe: Recipe) -> Recipe:
    return replace(recipe, thresholds=dict.fromkeys(recipe.thresholds, 0), polyphony=recipe.polyphony and 1)

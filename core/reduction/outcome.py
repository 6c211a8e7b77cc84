"""What an export needs to know of a reduction."""

from collections.abc import Mapping
from typing import NamedTuple

from particella.core.analysis.harmony.corrections import Corrections
from particella.core.model.own_labels import Labels
from particella.core.model.score import Score
from particella.core.reduction.recipe import Recipe
from particella.core.support.arrays import Mask


class Outcome(NamedTuple):
    original: Score
    reduced: Score  # the kept notes, or an arrangement of them
    kept: Mask  # for each note of the original
    provenance: Mapping[str, object]
    recipe: Recipe
    corrections: Corrections
    labels: Labels

"""A reduction: the fate of every note, and the music that is left."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.analysis.melody.lines import shortened_ends
from particella.core.analysis.melody.tune_marks import Tune, as_tune
from particella.core.analysis.melody.weights import MelodyModel
from particella.core.arranging.arrangement import Arrangement
from particella.core.model.own_labels import Labels, OwnLabel, in_order
from particella.core.model.score import Score
from particella.core.reduction.analysis import Analysis, analyse
from particella.core.reduction.export import WHOLE_PIECE, ExportOptions, format_of
from particella.core.reduction.fates import Fate as Fate
from particella.core.reduction.fates import fates_of
from particella.core.reduction.outcome import Outcome
from particella.core.reduction.pins import Pins, no_pins
from particella.core.reduction.provenance import (
    fingerprint_of,
    grid_provenance,
    harmony_provenance,
    settings_of,
)
from particella.core.reduction.recipe import DEFAULT_PRESET, Recipe, Threshold, as_recipe
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.files import PathLike, check_output, write_bytes
from particella.core.support.version import VERSION

LATER_CAUSES = {  # as the summary names them
    Fate.LINE: "one line",
    Fate.DOUBLING: "doublings",
    Fate.ARRANGEMENT: "arranging",
    Fate.PIN: "pins",
    Fate.POLYPHONY: "polyphony limit",
}


class Counts(NamedTuple):
    notes: int
    skyline: int  # removed by it
    threshold: int
    kept: int

    @property
    def ratios(self) -> tuple[float, float]:
        """The paper's two: the skyline's share of all notes, and the thresholds' share of the rest."""
        return self.skyline / max(self.notes, 1), self.threshold / max(self.notes - self.skyline, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Reduction:
    """What a recipe and the user's pins make of an analysed score."""

    analysis: Analysis
    recipe: Recipe
    pins: Pins
    cuts: dict[str, float]  # each threshold in its measure's own unit
    fate: Ints  # in an arrangement, a note is kept if a written note is taken from it
    arranged: Mask | None  # which notes of the analysis's fullest arrangement are written
    warnings: tuple[str, ...]
    rules: Mapping[str, object] = field(default_factory=dict)  # that chose the pins or the thresholds
    labels: Labels = ()  # the user's own, which scores and figures print

    def __repr__(self) -> str:
        return f"<Reduction of {self.score.name}: {self.summary}>"

    def _repr_svg_(self) -> str:
        """The opening of the reduced score, which is what a notebook shows."""
        from particella.core.engraving.printing import opening_as_svg  # commands on MIDI files never load it

        return opening_as_svg(self.reduced, self.score)

    @property
    def score(self) -> Score:
        return self.analysis.score

    @property
    def corrections(self) -> Corrections:
        """What the user has said of the harmony."""
        return self.analysis.corrections

    @property
    def tune(self) -> Tune:
        """The notes that the user has marked as the tune, or None."""
        return self.analysis.tune

    @cached_property
    def kept(self) -> Mask:
        kept: Mask = self.fate == Fate.KEPT.value
        return kept

    @property
    def is_rewritten(self) -> bool:
        """Whether `reduced` may differ from the kept notes, as an arrangement or a shortened line does."""
        shortens = self.recipe.one_line and self.recipe.shorten and self.analysis.line is not None
        return shortens or self.arranged is not None

    @cached_property
    def reduced(self) -> Score:
        """The music that is left: the kept notes, or the arrangement made of them."""
        if self.arrangement is not None:
            return self.arrangement.score
        score, line = self.score, self.analysis.line
        if self.is_rewritten and line is not None:
            score = replace(score, end_ticks=shortened_ends(score, line & self.kept))
        return score.select(self.kept)

    @cached_property
    def arrangement(self) -> Arrangement | None:
        """The notes of `reduced` with their sources, if the recipe arranges."""
        fullest = self.analysis.arrangement
        if fullest is None or self.arranged is None:
            return None
        return fullest.select(self.arranged, self.score)

    @property
    def all_warnings(self) -> tuple[str, ...]:
        """From reading the file, and from reducing it."""
        return *self.score.warnings, *self.warnings

    def count(self, fate: Fate) -> int:
        return int(np.count_nonzero(self.fate == fate.value))

    def values(self, measure: str) -> Floats:
        """The number that each note is judged by."""
        if measure not in self.recipe.thresholds:
            raise ParticellaError(f"the recipe does not use the measure {measure!r}.")
        return self.analysis.curves[measure].of_note

    @cached_property
    def counts(self) -> Counts:
        return Counts(len(self.fate), *map(self.count, (Fate.SKYLINE, Fate.THRESHOLD, Fate.KEPT)))

    @property
    def skyline_ratio(self) -> float:
        return self.counts.ratios[0]

    @property
    def threshold_ratio(self) -> float:
        return self.counts.ratios[1]

    @property
    def summary(self) -> str:
        parts = [f"{len(self.fate):,} note" + "s" * (len(self.fate) != 1)]
        if self.recipe.skyline:
            parts.append(f"skyline removed {self.count(Fate.SKYLINE):,} ({self.skyline_ratio:.1%})")
        if self.recipe.thresholds:
            share = f"{self.threshold_ratio:.1%}" + " of the rest" * self.recipe.skyline
            parts.append(f"thresholds removed {self.count(Fate.THRESHOLD):,} ({share})")
        for fate, cause in LATER_CAUSES.items():
            if count := self.count(fate):
                parts.append(f"{cause} removed {count:,}")
        kept = self.count(Fate.KEPT)
        return ", ".join([*parts, f"{kept:,} kept ({kept / max(len(self.fate), 1):.1%})"])

    @property
    def provenance(self) -> dict[str, Any]:
        """What an export needs to be traced and repeated. It has no date and no path."""
        settings = settings_of(self.recipe, self.score.reading, self.rules)
        found = {"version": VERSION, "source_sha256": self.score.sha256, **settings}
        found["counts"] = self.counts._asdict()
        if self.score.grid:
            found |= grid_provenance(self.score.grid)
        if self.pins.any():
            found["pins_sha256"] = hashlib.sha256(self.pins.tobytes()).hexdigest()
        if self.tune is not None:
            found["tune_sha256"] = hashlib.sha256(self.tune.tobytes()).hexdigest()
        if self.recipe.uses_melody:
            found["melody_model_sha256"] = self.analysis.model.sha256
        if self.recipe.uses_harmony or self.corrections:
            found |= harmony_provenance(self.corrections)
        return found | {"method": fingerprint_of(settings, self.recipe, self.analysis.model)}

    @property
    def outcome(self) -> Outcome:
        return Outcome(
            self.score, self.reduced, self.kept, self.provenance, self.recipe, self.corrections, self.labels
        )

    def save(
        self, path: PathLike, options: ExportOptions = WHOLE_PIECE, progress: Progress = no_progress
    ) -> tuple[str, ...]:
        """Export in the format that the suffix names. Returns a sentence for each thing that was mended."""
        with concerning(path):
            chosen = format_of(path)
        check_output(path, chosen.kind, self.score.input_paths)
        data, warnings = chosen.encode(self.outcome, options, progress)
        write_bytes(path, data, chosen.kind, self.score.input_paths)
        return warnings


def reduce(
    score: Score,
    recipe: Recipe | str = DEFAULT_PRESET,
    threshold: Threshold | None = None,
    pins: Pins | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    tune: ArrayLike | None = None,
    model: MelodyModel | None = None,
    labels: Iterable[OwnLabel] = (),
    **settings: Any,
) -> Reduction:
    """Reduce by a recipe or a preset's name, changed by `threshold` and any of a recipe's settings.

    `tune` has a value for each note, true where the user says "this is the tune".
    """
    recipe = as_recipe(recipe).changed(threshold, **settings)
    pins = no_pins(score) if pins is None else np.asarray(pins)
    if pins.shape != (len(score),) or not ((pins == 0) | (pins == 1) | (pins == -1)).all():
        raise ParticellaError("pins must hold one value for each note: 1 (kept), -1 (removed) or 0.")
    marked = np.zeros(len(score), dtype=bool) if tune is None else np.asarray(tune)
    if marked.shape != (len(score),) or not ((marked == 0) | (marked == 1)).all():
        raise ParticellaError("tune must hold one value for each note: true where it is the tune, or false.")
    reduction = reduction_of(
        score, recipe, pins.astype(np.int8), corrections=corrections, tune=as_tune(marked != 0), model=model
    )
    return replace(reduction, labels=in_order(score, labels))


def reduction_of(
    score: Score,
    recipe: Recipe,
    pins: Pins,
    earlier: Reduction | None = None,
    progress: Progress = no_progress,
    corrections: Corrections = NO_CORRECTIONS,
    tune: Tune = None,
    model: MelodyModel | None = None,
) -> Reduction:
    """Both halves. Whatever still holds of an `earlier` reduction's analysis is reused."""
    before = earlier.analysis if earlier else None
    analysis = analyse(score, recipe, pins, before, progress, corrections, tune, model)
    return decide(analysis, recipe, pins)


def decide(analysis: Analysis, recipe: Recipe, pins: Pins) -> Reduction:
    """The fate of every note. The analysis must serve this recipe and these pins."""
    cuts = {name: curve.cut(recipe.thresholds[name]) for name, curve in analysis.curves.items()}
    fate, arranged, warnings = fates_of(analysis, recipe, pins, cuts)
    return Reduction(analysis, recipe, pins, cuts, fate, arranged, warnings)

"""A way to reduce any file: what the command line asks for, and what a batch sends to its workers."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from particella.core.analysis.harmony.corrections import NO_CORRECTIONS
from particella.core.analysis.melody.weights import shipped_model
from particella.core.formats.reading import read
from particella.core.model.score import AS_WRITTEN, Reading, Score
from particella.core.reduction.pins import Pin, Pins, no_pins
from particella.core.reduction.provenance import fingerprint_of, settings_of
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction, reduction_of
from particella.core.reduction.target import keep_about
from particella.core.support.documents import BadSetting
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress

VOICE_NAME = re.compile(r"drums|([0-9]{1,5})(?::([0-9]{1,2}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Method:
    """A recipe, with the way to read a file and the rules that pin voices or set thresholds."""

    recipe: Recipe
    reading: Reading = AS_WRITTEN
    keep_voices: tuple[str, ...] = ()  # each "drums", "TRACK" or "TRACK:CHANNEL"
    remove_voices: tuple[str, ...] = ()
    keep_share: float | None = None

    def __post_init__(self) -> None:
        for name in (*self.keep_voices, *self.remove_voices):
            if not VOICE_NAME.fullmatch(name):
                raise BadSetting(f"{name!r} is not a voice; write drums, TRACK or TRACK:CHANNEL.")
        if self.keep_share is not None and not 0 <= self.keep_share <= 1:
            raise BadSetting("the share of notes to keep must be from 0 to 100%.")
        if self.keep_share is not None and not self.recipe.thresholds:
            raise BadSetting("keeping a share of the notes moves thresholds, and this recipe has none.")

    def apply(self, path: Path, progress: Progress = no_progress, name: str | None = None) -> Reduction:
        """Read a file and reduce it. An error gives its `name`."""
        score = read(path, *self.reading, progress=progress, name=name)
        with concerning(name or path.name):
            return self.reduce(score)

    def reduce(self, score: Score, earlier: Reduction | None = None) -> Reduction:
        """An `earlier` reduction of the score lends its pins, marks, corrections, labels and analysis."""
        pins = self._pin_voices(score, earlier.pins.copy() if earlier else no_pins(score))
        corrections = earlier.corrections if earlier else NO_CORRECTIONS
        tune = earlier.tune if earlier else None
        reduction = reduction_of(score, self.recipe, pins, earlier, corrections=corrections, tune=tune)
        if self.keep_share is not None:
            reduction = keep_about(reduction, self.keep_share)
        return replace(reduction, rules=self._rules(), labels=earlier.labels if earlier else ())

    def to_dict(self) -> dict[str, Any]:
        return settings_of(self.recipe, self.reading, self._rules())

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Method":
        return cls(
            Recipe.from_dict(values["recipe"], values.get("recipe_version", 1)),
            Reading.from_dict(values),
            tuple(values.get("keep_voices", ())),
            tuple(values.get("remove_voices", ())),
            values.get("keep_share"),
        )

    @property
    def fingerprint(self) -> str:
        """Equals the `method` in the provenance of each reduction that this makes."""
        return fingerprint_of(self.to_dict(), self.recipe, shipped_model())

    def _rules(self) -> dict[str, object]:
        voices = {"keep_voices": self.keep_voices, "remove_voices": self.remove_voices}
        rules: dict[str, object] = {key: list(names) for key, names in voices.items() if names}
        if self.keep_share is not None:
            rules |= {"keep_share": self.keep_share, "starting_recipe": self.recipe.to_dict()}
        return rules

    def _pin_voices(self, score: Score, pins: Pins) -> Pins:
        for pin, names in ((Pin.KEPT, self.keep_voices), (Pin.REMOVED, self.remove_voices)):
            for name in names:
                if name.lower() == "drums":
                    notes = score.is_drum
                else:
                    track, _, channel = name.partition(":")
                    notes = (score.track == int(track)) & (score.channel == int(channel) if channel else True)
                    if not np.any(notes):
                        raise ParticellaError(f"there is no voice {name}; tracks and channels count from 0.")
                pins[notes] = pin
        return pins

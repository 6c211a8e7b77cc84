"""The one saveable value that says how to reduce, and the presets."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from particella.core.arranging.kinds import ARRANGEMENTS
from particella.core.reduction.measures import ENTROPY, MEASURES
from particella.core.reduction.settings import Settings, checked_number
from particella.core.support import file_kinds
from particella.core.support.documents import BadSetting, Table, read_document
from particella.core.support.errors import concerning
from particella.core.support.files import PathLike, write_bytes
from particella.resources import PRESETS

RECIPE_VERSION = 2
DEFAULT_PRESET = "balanced"
ENTROPY_SETTINGS = ("window", "hop", "unit", "ioi_tolerance")

Threshold = float | Mapping[str, float]
"""One value for every main measure, or values by measure."""


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """A note is kept if any measure in `thresholds` keeps it; with no measure, if the skyline does."""

    thresholds: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        Table(self.thresholds, "thresholds").allow(*MEASURES)
        thresholds = {
            name: checked_number(name, self.thresholds[name], 0, 1, f"the {name} threshold")
            for name in MEASURES
            if name in self.thresholds
        }
        object.__setattr__(self, "thresholds", thresholds)

    @property
    def entropy_measures(self) -> list[str]:
        """The measures in use that are taken in windows."""
        return [name for name in self.thresholds if MEASURES[name].scale is ENTROPY]

    @property
    def main_measures(self) -> list[str]:
        """Those that one threshold moves together: all in use, but for any that guards the tune."""
        return [name for name in self.thresholds if not MEASURES[name].guards_tune]

    @property
    def guards_tune(self) -> bool:
        return any(MEASURES[name].guards_tune for name in self.thresholds)

    @property
    def uses_melody(self) -> bool:
        """Whether the melody model runs. Doublings, arrangements and the polyphony limit rank notes by it."""
        ranks_notes = bool(self.drop_doublings or self.arrangement or self.polyphony)
        return ranks_notes or any(MEASURES[name].uses_melody for name in self.thresholds)

    @property
    def uses_harmony(self) -> bool:
        arranges_by_it = self.arrangement is not None and ARRANGEMENTS[self.arrangement].uses_harmony
        return arranges_by_it or any(MEASURES[name].uses_harmony for name in self.thresholds)

    @property
    def preset_name(self) -> str | None:
        return next((name for name, recipe in presets().items() if recipe == self), None)

    def changed(self, threshold: Threshold | None = None, **settings: Any) -> "Recipe":
        """A copy with other settings. One that could have no effect is refused."""
        Table(settings, "a recipe").allow(*(setting.name for setting in fields(self)))
        recipe = replace(self, **settings)
        for key in settings:
            if key in ENTROPY_SETTINGS and not recipe.entropy_measures:
                raise BadSetting(f"{key} applies to entropy measures, and this recipe has none.", key)
        if "weights" in settings and "mixed" not in recipe.thresholds:
            raise BadSetting("weights apply to the measure mixed, which this recipe does not use.", "weights")
        if "reach" in settings and recipe.arrangement != "piano":
            raise BadSetting("reach applies to the piano arrangement, which this recipe is not.", "reach")
        if threshold is None:
            return recipe
        if not isinstance(threshold, Mapping):
            if not recipe.main_measures:
                message = "threshold applies to entropy measures and importance, and this recipe has none."
                raise BadSetting(message, "threshold")
            threshold = dict.fromkeys(recipe.main_measures, threshold)
        for name in threshold.keys() - recipe.thresholds.keys():
            in_use = ", ".join(recipe.thresholds) or "none"
            raise BadSetting(f"this recipe has no measure {name!r}; its measures are: {in_use}.", name)
        return replace(recipe, thresholds={**recipe.thresholds, **threshold})

    def to_dict(self) -> dict[str, Any]:
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        values |= {"thresholds": dict(self.thresholds), "weights": self.weights._asdict()}
        return {key: value for key, value in values.items() if value is not None}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], version: int = RECIPE_VERSION) -> "Recipe":
        """The recipe that these values meant in that version of the format."""
        Table(values, "a recipe").allow(*(setting.name for setting in fields(cls)))
        return cls(**{**(_implied_by_version_1(values) if version == 1 else {}), **values})

    def save(self, path: PathLike) -> None:
        text = tomli_w.dumps({"version": RECIPE_VERSION, **self.to_dict()})
        write_bytes(path, text.encode(), file_kinds.RECIPE)

    @classmethod
    def load(cls, path: PathLike) -> "Recipe":
        with concerning(Path(path).name), read_document(Path(path), "recipe", RECIPE_VERSION) as document:
            return cls.from_dict(document.values, document.version)


def _implied_by_version_1(values: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that version 1 had no name for, wherever they bear on the result."""
    implied: dict[str, Any] = {}
    if values.get("bass") or values.get("polyphony"):
        implied["bass_rule"] = "lowest"
    if values.get("one_line") or values.get("polyphony"):
        implied["shorten"] = False
    if values.get("polyphony"):
        implied["chord_tones_first"] = False
    return implied


@cache
def _preset_table() -> dict[str, Any]:
    return tomllib.loads((PRESETS / "presets.toml").read_text("utf-8"))


def preset_names() -> list[str]:
    return list(_preset_table())


@cache
def _preset(name: str) -> Recipe:
    return Recipe.from_dict(_preset_table()[name]["recipe"])


def presets() -> dict[str, Recipe]:
    return {name: _preset(name) for name in preset_names()}


def preset_about(name: str) -> str:
    return str(_preset_table()[name]["about"])


def preset_groups() -> dict[str, list[str]]:
    """The presets' names under the headings of a list."""
    groups: dict[str, list[str]] = {}
    for name, entry in _preset_table().items():
        groups.setdefault(entry["group"], []).append(name)
    return groups


def as_recipe(recipe: Recipe | str) -> Recipe:
    """The recipe itself, or the preset of that name."""
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in preset_names():
        raise BadSetting(f"there is no preset {recipe!r}; choose from {', '.join(preset_names())}.")
    return _preset(recipe)

"""What decides a reduction apart from the piece, in a form that can be stored and compared."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.harmony.stored import tables_of
from particella.core.analysis.melody.weights import MelodyModel
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.score import Reading
from particella.core.reduction.recipe import RECIPE_VERSION, Recipe
from particella.core.support.errors import ParticellaError
from particella.core.support.files import file_hash
from particella.core.support.version import VERSION
from particella.resources import FOLDER


def settings_of(recipe: Recipe, reading: Reading, rules: Mapping[str, object]) -> dict[str, Any]:
    chosen = reading_settings(reading)
    return {"recipe": recipe.to_dict(), "recipe_version": RECIPE_VERSION, **chosen, **rules}


def reading_settings(reading: Reading) -> dict[str, Any]:
    """A score or a file of beats is told by its name and its contents, since a path may be private."""
    chosen = reading.to_dict()
    for key in ("beats", "score"):
        if key in chosen:
            path = Path(chosen[key])
            chosen[key] = path.name
            with suppress(ParticellaError):  # a project does without the file
                chosen[f"{key}_sha256"] = file_hash(path)
    return chosen


def grid_provenance(grid: BeatGrid) -> dict[str, str]:
    """Where the beats of a performance came from, and a hash that tells one grid from another."""
    columns = np.concatenate((grid.seconds, grid.is_downbeat, grid.quarters)).astype("<f8")
    return {"grid_origin": grid.origin, "grid_sha256": hashlib.sha256(columns.tobytes()).hexdigest()}


def fingerprint_of(settings: Mapping[str, Any], recipe: Recipe, melody_model: MelodyModel) -> str:
    """Differs whenever the settings, the release or the models in use differ."""
    asked = {**settings, "recipe": settings.get("starting_recipe", settings["recipe"])}
    models = melody_model.sha256 if recipe.uses_melody else ""
    if recipe.uses_harmony:
        models += _harmony_model_hash()
    text = json.dumps([VERSION, asked, models], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def harmony_provenance(corrections: Corrections) -> dict[str, Any]:
    """What decides an analysis of harmony."""
    corrected = {"corrections": tables_of(corrections)} if corrections else {}
    return {"harmony_model_sha256": _harmony_model_hash(), **corrected}


@cache
def _harmony_model_hash() -> str:
    return hashlib.sha256((FOLDER / "models" / "harmony.npz").read_bytes()).hexdigest()

"""Versions as a project holds them: each has a name, and the same tables as the present result."""

from typing import Any, NamedTuple

from particella.core.analysis.harmony.carrying import carry_corrections
from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.harmony.stored import corrections_in, tables_of
from particella.core.model.score import Score
from particella.core.project.stored_pins import (
    PinEntry,
    carry_pins,
    carry_tune,
    pin_tables,
    read_pin_entries,
    read_tune_entries,
    tune_tables,
)
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.versions import Tuning, Version, Versions
from particella.core.support.documents import Table

TUNING_KEYS = "recipe", "pins", "tune", "harmony"


class TuningEntry(NamedTuple):
    """A tuning whose notes are still numbers in a voice."""

    recipe: Recipe
    pins: list[PinEntry]
    corrections: Corrections
    tune: list[PinEntry]


class Carried(NamedTuple):
    tuning: Tuning
    versions: Versions
    lost_pins: int  # with the marks of the tune, in all of them
    lost_corrections: int


def tuning_tables(score: Score, tuning: Tuning) -> dict[str, Any]:
    return {
        "recipe": tuning.recipe.to_dict(),
        "pins": list(pin_tables(score, tuning.pins)),
        **({} if tuning.tune is None else {"tune": list(tune_tables(score, tuning.tune))}),
        **({"harmony": tables_of(tuning.corrections)} if tuning.corrections else {}),
    }


def read_tuning(table: Table, format_version: int) -> TuningEntry:
    return TuningEntry(
        Recipe.from_dict(table.get("recipe", dict), format_version),
        read_pin_entries(table),
        corrections_in(table.get("harmony", dict, {})),
        read_tune_entries(table),
    )


def read_versions(document: Table) -> list[tuple[str, TuningEntry]]:
    tables = document.tables("versions", "name", *TUNING_KEYS)
    return [(table.get("name", str), read_tuning(table, document.version)) for table in tables]


def carry_tunings(old: Score, present: Tuning, versions: Versions, new: Score) -> Carried:
    """The present tuning and the versions, from one reading of a piece to another."""
    tunings, lost_pins, lost_corrections = [], 0, 0
    for tuning in (present, *(version.tuning for version in versions)):
        pins, unplaced_pins = carry_pins(old, tuning.pins, new)
        tune, unplaced_marks = carry_tune(old, tuning.tune, new)
        corrections, unplaced_corrections = carry_corrections(old, tuning.corrections, new)
        tunings.append(Tuning(tuning.recipe, pins, corrections, tune))
        lost_pins += unplaced_pins + unplaced_marks
        lost_corrections += unplaced_corrections
    carried = (Version(version.name, tuning) for version, tuning in zip(versions, tunings[1:], strict=True))
    return Carried(tunings[0], tuple(carried), lost_pins, lost_corrections)

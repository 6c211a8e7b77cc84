"""A grid of beats as a table of texts, for a project and for the stamp of an export."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from particella.core.formats.midi.stamp import read_stamp
from particella.core.model.beat_grid import BeatGrid, BeatOrigin
from particella.core.model.beat_list import beats
from particella.core.model.beats import OWN_GRID, FoundBeats
from particella.core.model.marks import KeyChange
from particella.core.model.score import NOTE_COLUMNS, Score
from particella.core.support.documents import BadSetting, Table
from particella.core.support.errors import ParticellaError

DECIMALS = 6
STAMP_KEY = "beat_grid"
COLUMNS = {
    "seconds": float,
    "is_downbeat": bool,
    "quarters": float,
    "bar_numbers": int,
    "between_seconds": float,
    "between_beats": float,
}
FILE_COLUMNS = ("onset_ticks", "end_ticks", "pitch", "velocity", "voice", "origin")  # which no grid may lend


def as_stored(grid: BeatGrid) -> BeatGrid:
    """The grid to the precision that is stored, so that a saved one gives the same result again."""
    rounded = {name: getattr(grid, name).round(DECIMALS) for name, kind in COLUMNS.items() if kind is float}
    return replace(grid, **rounded)


def table_of(grid: BeatGrid) -> dict[str, Any]:
    columns = {name: getattr(grid, name) for name in COLUMNS}
    table = {
        "origin": grid.origin,
        "title": grid.title,
        "composer": grid.composer,
        **{name: _text(column) for name, column in columns.items() if column is not None},
        "keys": _text(np.array(grid.keys).ravel()),
        "notes": {name: _text(column) for name, column in grid.note_columns.items()},
    }
    return {key: value for key, value in table.items() if value}


def stamp_fields(score: Score) -> dict[str, Any]:
    """What lets a MIDI export of a performance open in the same bars: its beats, and their bars' numbers."""
    if score.grid is None:
        return {}
    grid = score.grid
    # The last moment of a bar is kept too, or its note would be taken for an early one of the next bar.
    next_beat = np.ceil(grid.between_beats).astype(int).clip(0, len(grid) - 1)
    ends_a_bar = grid.is_downbeat[next_beat] & (np.diff(next_beat, append=-1) != 0)
    stamped = replace(
        grid,
        bar_numbers=beats(score).bar,
        between_seconds=grid.between_seconds[ends_a_bar],
        between_beats=grid.between_beats[ends_a_bar],
        note_columns={},
        keys=(),
        title="",
        composer="",
    )
    return {STAMP_KEY: table_of(stamped)}


def stamped_beats(data: bytes) -> FoundBeats:
    """The beats that an export of ours was made in, unless it has been edited since."""
    with suppress(ParticellaError):
        stamp = read_stamp(data) or {}
        if stamp.get("grid") == OWN_GRID.grid:
            return FoundBeats(OWN_GRID)
        return FoundBeats(grid=grid_in(stamp.get(STAMP_KEY)))
    return FoundBeats()


def grid_in(values: object) -> BeatGrid:
    table = Table(values, "grid").allow("origin", "title", "composer", "keys", "notes", *COLUMNS)
    notes = table.table("notes", *(name for name in NOTE_COLUMNS if name not in FILE_COLUMNS))
    if table.get("origin", str) not in get_args(BeatOrigin):
        raise BadSetting(f"origin must be one of {', '.join(get_args(BeatOrigin))}.", "origin")
    columns = {name: _column(table, name, kind) for name, kind in COLUMNS.items() if name in table.values}
    keys = _column(table, "keys", int).tolist()
    title, composer = table.get("title", str, ""), table.get("composer", str, "")
    try:
        return BeatGrid(
            **columns,
            origin=table.get("origin", str),
            note_columns={name: _column(notes, name, int) for name in notes.values},
            keys=tuple(map(KeyChange, keys[::3], keys[1::3], map(bool, keys[2::3]))),
            title=title,
            composer=composer,
        )
    except (TypeError, ParticellaError):
        raise BadSetting(
            "the grid of beats is damaged; delete it to have the file's own bars.", "grid"
        ) from None


def _text(column: NDArray[Any]) -> str:
    return " ".join(f"{value:.{DECIMALS}f}".rstrip("0").rstrip(".") for value in column.tolist())


def _column(table: Table, name: str, kind: type) -> NDArray[Any]:
    try:
        numbers = np.array(table.get(name, str, "").split(), dtype=float)
    except ValueError:
        numbers = np.array([np.nan])
    if not (np.abs(numbers) < 2**40).all():
        raise BadSetting(f"{name} must be numbers with spaces between them.", name)
    return numbers.astype(kind)

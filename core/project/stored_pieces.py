"""The pieces in Compare as a project holds them. A section keeps the bars in which it was counted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from particella.core.formats.reading import is_notation, read
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beats import AUTOMATIC, OWN_GRID, FoundBeats
from particella.core.model.score import Reading
from particella.core.project.locations import PATH_KEYS, hash_or_none, path_table, stated_path
from particella.core.project.stored_beats import beat_tables, read_beats
from particella.core.reduction.export_options import bars_in
from particella.core.similarity.piece_ref import PieceRef
from particella.core.support.documents import Table
from particella.core.support.errors import ParticellaError

PIECE_KEYS = *PATH_KEYS, "sha256", "theme", "bars", "reduced", "name", "repeats", "first_bar", "beats", "grid"


def piece_tables(pieces: Sequence[PieceRef], source: Path, folder: Path) -> Iterator[dict[str, Any]]:
    """A table for each piece. Only the first section of a performance holds its grid."""
    hashes = {path: hash_or_none(path) for path in {piece.path for piece in pieces}}
    has_grid = set()
    for piece in pieces:
        known = {"sha256": hashes[piece.path], "bars": piece.bars and list(piece.bars), "name": piece.name}
        table = {**path_table(piece.path, folder), "theme": piece.is_theme, "reduced": piece.reduced}
        table |= {key: value for key, value in known.items() if value}
        if piece.bars and piece.path != source:
            grid = None
            if piece.path not in has_grid:
                grid = piece.grid or _found_grid(piece.path, piece.reading, hashes[piece.path])
                has_grid.add(piece.path)
            table |= piece.reading._replace(beats=AUTOMATIC).to_dict()
            table |= beat_tables(FoundBeats(piece.reading.beats, grid), folder)
        yield table


def read_pieces(tables: Sequence[Table], folder: Path, version: int) -> Iterator[PieceRef]:
    grids: dict[Path, BeatGrid | None] = {}
    for table in tables:
        is_theme, is_reduced = table.get("theme", bool, False), table.get("reduced", bool, False)
        path, name = stated_path(table, folder), table.get("name", str, "")
        piece = PieceRef(path, is_theme, bars_in(table), is_reduced, name)
        if piece.bars:
            chosen, grid = read_beats(table, folder) if version >= 3 else (OWN_GRID, None)
            reading = Reading(table.get("repeats", bool, False), table.get("first_bar", int, None), chosen)
            piece = replace(piece, reading=reading, grid=grids.setdefault(path, grid))
        yield piece


@lru_cache(maxsize=32)  # a recovery copy is saved after every change
def _found_grid(path: Path, reading: Reading, _sha256: str | None) -> BeatGrid | None:
    """The beats that this release finds, which a later one might not."""
    try:
        return None if is_notation(path) else read(path, *reading).grid
    except ParticellaError:  # Compare names the piece; the rest must still be saved
        return None

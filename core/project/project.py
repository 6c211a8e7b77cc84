"""A study in one readable file: where the source is, how it is reduced, and the pieces in Compare."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from particella.core.analysis.harmony.stored import tables_of
from particella.core.analysis.melody.tune_marks import Tune
from particella.core.formats.reading import read
from particella.core.model.score import Score
from particella.core.project.locations import find_source, hash_or_none, path_table
from particella.core.project.stored_pins import (
    carry_pins,
    carry_tune,
    outline_tables,
    pin_tables,
    tune_tables,
)
from particella.core.reduction.export import WHOLE_PIECE, ExportOptions
from particella.core.reduction.pins import Pins
from particella.core.reduction.reduce import Reduction
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.piece_ref import PieceRef
from particella.core.support import file_kinds
from particella.core.support.errors import ParticellaError, Progress, no_progress
from particella.core.support.files import PathLike, write_bytes
from particella.core.support.version import VERSION

PROJECT_VERSION = 3


class ProjectChanged(ParticellaError):
    """Another window or program has changed the project's file since it was opened or saved here."""


@dataclass(frozen=True, eq=False)
class Project:
    reduction: Reduction
    export: ExportOptions = WHOLE_PIECE
    pieces: tuple[PieceRef, ...] = ()
    comparison: Comparison = field(default_factory=Comparison)
    view: Mapping[str, Any] = field(default_factory=dict)  # what the window showed; only it reads this

    # Known only of a project that was opened:
    warnings: tuple[str, ...] = ()  # how it differed from what was saved
    lost_pins: int = 0  # how many of its pins, and of its marks of the tune, found no note
    has_same_notes: bool = True
    file_sha256: str | None = None

    def save(self, path: PathLike, expected_sha256: str | None = None) -> str:
        """Write the project, and return the hash of its file.

        With `expected_sha256`, a file there with any other hash is left alone, and `ProjectChanged` raised.
        """
        path, score = Path(path), self.reduction.score
        data = tomli_w.dumps(self._document(path.resolve().parent)).encode(errors="replace")
        if expected_sha256 and hash_or_none(path) not in (expected_sha256, None):
            raise ProjectChanged(f"{path.name} has been changed elsewhere since it was opened here.")
        write_bytes(path, data, file_kinds.PROJECT, [score.path, *(piece.path for piece in self.pieces)])
        return hashlib.sha256(data).hexdigest()

    def _document(self, folder: Path) -> dict[str, Any]:
        score, pins, corrections = self.reduction.score, self.reduction.pins, self.reduction.corrections
        tune = self.reduction.tune
        if score.path is None:
            raise ParticellaError("a project needs a piece that was read from a file.")
        reading = {key: value for key, value in score.reading._asdict().items() if value is not None}
        hashes = {"sha256": score.sha256, "notes_sha256": notes_hash(score)}
        return {
            "version": PROJECT_VERSION,
            "source": path_table(score.path, folder) | hashes | reading,
            "recipe": self.reduction.recipe.to_dict(),
            "export": self.export.to_dict(),
            "result": {"release": VERSION, **result_hashes(self.reduction)},
            "pins": list(pin_tables(score, pins)),
            **({} if tune is None else {"tune": list(tune_tables(score, tune))}),
            **({"harmony": tables_of(corrections)} if corrections else {}),
            "comparison": asdict(self.comparison),
            "compare": _piece_tables(self.pieces, folder),
            "view": dict(self.view),
            "outlines": list(outline_tables(score, pins, tune)),
        }


def loss_on_reopening(
    score: Score, pins: Pins, path: Path, progress: Progress = no_progress, tune: Tune = None
) -> str:
    """A sentence if a project saved at `path` would not open as it is now, since its source has changed."""
    found = score.path and find_source(score.path, score.sha256, path.resolve().parent)
    if found is None:
        return f"{score.name} is no longer where it was opened, so the project will ask for it."
    if (tune is None and not pins.any()) or hash_or_none(found) == score.sha256:
        return ""
    try:
        changed = read(found, *score.reading, progress=progress)
    except ParticellaError:
        return f"{score.name} has changed on disk and can no longer be read, so the project will not open."
    lost = carry_pins(score, pins, changed).lost + carry_tune(score, tune, changed)[1]
    return f"{score.name} has changed on disk, and {pins_without_notes(lost)}." if lost else ""


def pins_without_notes(count: int) -> str:
    return "1 pin no longer has its note" if count == 1 else f"{count:,} pins no longer have their notes"


def notes_hash(score: Score) -> str:
    return _hash(score.track, score.channel, score.onset_ticks, score.end_ticks, score.pitch)


def result_hashes(reduction: Reduction) -> dict[str, str]:
    corrections = tables_of(reduction.corrections) if reduction.corrections else {}
    recipe = list(tomli_w.dumps(reduction.recipe.to_dict() | corrections).encode())
    marks = () if reduction.tune is None else reduction.tune
    hashes = {"choices_sha256": _hash(recipe, reduction.pins, marks), "kept_sha256": _hash(reduction.kept)}
    if reduction.recipe.uses_melody:
        hashes["melody_model_sha256"] = reduction.analysis.model.sha256
    return hashes


def _hash(*columns: Any) -> str:
    return hashlib.sha256(
        b"".join(np.asarray(column, dtype="<i8").tobytes() for column in columns)
    ).hexdigest()


def _piece_tables(pieces: tuple[PieceRef, ...], folder: Path) -> list[dict[str, Any]]:
    hashes = {path: hash_or_none(path) for path in {piece.path for piece in pieces}}
    tables = []
    for piece in pieces:
        known = {"sha256": hashes[piece.path], "bars": piece.bars and list(piece.bars)}
        table: dict[str, Any] = {
            **path_table(piece.path, folder),
            "theme": piece.is_theme,
            "reduced": piece.reduced,
        }
        tables.append(table | {key: value for key, value in known.items() if value})
    return tables

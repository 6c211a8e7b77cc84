"""Opening a project of any version, and saying how its music has changed since it was saved."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from particella.core.analysis.harmony.stored import corrections_in
from particella.core.analysis.melody.tune_marks import as_tune
from particella.core.formats.reading import read
from particella.core.model.score import Reading, Score
from particella.core.model.sources import NotationSource
from particella.core.project.locations import PATH_KEYS, find_source, hash_or_none, stated_path
from particella.core.project.outline import Outline, VoiceKey
from particella.core.project.project import (
    PROJECT_VERSION,
    Project,
    notes_hash,
    pins_without_notes,
    result_hashes,
)
from particella.core.project.stored_pins import (
    CarriedPins,
    PinEntry,
    followed,
    pins_as_numbered,
    pins_by_voice,
    read_outlines,
    read_pin_entries,
    read_tune_entries,
)
from particella.core.reduction.export_options import ExportOptions, bars_in
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction, reduction_of
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.piece_ref import PieceRef
from particella.core.support.documents import Table, read_document
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.files import PathLike

MOST_PIECES_NAMED = 5


class SourceMissing(ParticellaError):
    """The project's source is not where it was, nor anywhere below the project's folder."""


@dataclass(frozen=True)
class _Saved:
    """What a project's file says of its source and its result."""

    version: int
    path: Path
    sha256: str
    notes_sha256: str
    reading: Reading
    pins: list[PinEntry]
    tune: list[PinEntry]
    outlines: dict[VoiceKey, Outline]
    result: Mapping[str, Any]


def open_project(path: PathLike, source: PathLike | None = None, progress: Progress = no_progress) -> Project:
    """Open a project and repeat its reduction. `source` says where the piece has moved to."""
    path = Path(path)
    folder, file_sha256 = path.resolve().parent, hash_or_none(path)
    with concerning(path.name), read_document(path, "project", PROJECT_VERSION) as document:
        document.allow(
            "source",
            "recipe",
            "export",
            "result",
            "pins",
            "tune",
            "harmony",
            "comparison",
            "compare",
            "view",
            "outlines",
        )
        saved = _saved(document, folder)
        recipe = Recipe.from_dict(document.get("recipe", dict), document.version)
        export = ExportOptions.from_dict(document.get("export", dict, {}))
        corrections = corrections_in(document.get("harmony", dict, {}))
        comparison = _comparison(document)
        view = document.get("view", dict, {})
        listed = document.tables("compare", *PATH_KEYS, "sha256", "theme", "bars", "reduced")
        pieces = tuple(_piece(table, folder) for table in listed)
        piece_hashes = {
            piece.path: table.get("sha256", str, None) for piece, table in zip(pieces, listed, strict=True)
        }

    found = Path(source) if source else find_source(saved.path, saved.sha256, folder)
    if found is None:
        raise SourceMissing(
            f"{path.name}: its source, {saved.path.name}, has moved; put it in the project's folder."
        )
    score = read(found, *saved.reading, progress=progress)
    with concerning(path.name):
        pins, lost = _pins(saved, score, progress)
        marks, lost_marks = _on_their_notes(saved.tune, saved, score)
        tune, lost = as_tune(marks != 0), lost + lost_marks
        reduction = reduction_of(score, recipe, pins, progress=progress, corrections=corrections, tune=tune)
    warnings = *_changes_of_source(saved, reduction, lost), *_changes_of_pieces(piece_hashes)
    return Project(
        reduction,
        export,
        pieces,
        comparison,
        view,
        warnings=warnings,
        lost_pins=lost,
        has_same_notes=notes_hash(score) == saved.notes_sha256,
        file_sha256=file_sha256,
    )


def _saved(document: Table, folder: Path) -> _Saved:
    source = document.table("source", *PATH_KEYS, "sha256", "notes_sha256", *Reading._fields)
    return _Saved(
        version=document.version,
        path=stated_path(source, folder),
        sha256=source.get("sha256", str),
        notes_sha256=source.get("notes_sha256", str),
        reading=Reading(source.get("repeats", bool, False), source.get("first_bar", int, None)),
        pins=read_pin_entries(document),
        tune=read_tune_entries(document),
        outlines=read_outlines(document),
        result=document.get("result", dict, {}),
    )


def _comparison(document: Table) -> Comparison:
    defaults = asdict(Comparison())
    chosen = document.table("comparison", *defaults)
    return Comparison(**{key: chosen.get(key, type(default), default) for key, default in defaults.items()})


def _piece(table: Table, folder: Path) -> PieceRef:
    is_theme, is_reduced = table.get("theme", bool, False), table.get("reduced", bool, False)
    return PieceRef(stated_path(table, folder), is_theme, bars_in(table), is_reduced)


def _pins(saved: _Saved, score: Score, progress: Progress) -> CarriedPins:
    if saved.pins and saved.version == 1 and isinstance(score.source, NotationSource):
        # Imported here, since it loads the readers of notation, which a project on a MIDI file is spared.
        from particella.core.project.release_1 import pins_of_release_1

        return pins_of_release_1(saved.pins, saved.sha256, saved.notes_sha256, score, progress)
    return _on_their_notes(saved.pins, saved, score)


def _on_their_notes(entries: list[PinEntry], saved: _Saved, score: Score) -> CarriedPins:
    if notes_hash(score) == saved.notes_sha256:
        return CarriedPins(pins_as_numbered(entries, score), 0)
    outlined = [entry for entry in entries if entry.voice in saved.outlines]
    unknown = sum(entry.note_count for entry in entries if entry.voice not in saved.outlines)
    sizes = {voice: len(outline.pitch) for voice, outline in saved.outlines.items()}
    pins, lost = followed(saved.outlines, pins_by_voice(outlined, sizes), score)
    return CarriedPins(pins, lost + unknown)


def _changes_of_source(saved: _Saved, now: Reduction, lost_pins: int) -> Iterator[str]:
    score, hashes = now.score, result_hashes(now)
    is_same_file = score.sha256 == saved.sha256
    if is_same_file and score.path != saved.path and saved.path.is_file():
        yield f"{saved.path.name} has changed, so its unchanged copy {score.name} is used."
    if lost_pins or notes_hash(score) != saved.notes_sha256:
        cause = "is read differently" if is_same_file else "has changed"
        effect = "its pins have followed their notes" if np.any(now.pins) else "the result may differ"
        effect = pins_without_notes(lost_pins) if lost_pins else effect
        yield f"{score.name} {cause} since the project was saved, and {effect}."
    elif not is_same_file:
        yield f"{score.name} has changed since the project was saved, though its notes are the same."
    elif saved.result.get("kept_sha256", hashes["kept_sha256"]) != hashes["kept_sha256"]:
        is_current = saved.version > 1  # the recipe of version 1 is stored in other words
        is_edited = is_current and saved.result.get("choices_sha256") != hashes["choices_sha256"]
        cause = (
            "its recipe or pins were edited"
            if is_edited
            else f"Particella {saved.result.get('release')} made it"
        )
        if not is_edited and saved.result.get("melody_model_sha256") != hashes.get("melody_model_sha256"):
            cause += ", with another melody model"
        yield f"The kept notes differ from the saved result, because {cause}."


def _changes_of_pieces(hashes: dict[Path, str | None]) -> Iterator[str]:
    changed = [
        path.name for path, sha256 in hashes.items() if sha256 and hash_or_none(path) not in (sha256, None)
    ]
    if changed:
        more = len(changed) - MOST_PIECES_NAMED
        names = ", ".join(changed[:MOST_PIECES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
        verb = "has" if len(changed) == 1 else "have"
        yield f"In Compare, {names} {verb} changed since the project was saved."

"""Opening a project of any version, and saying how its music has changed since it was saved."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from particella.core.analysis.melody.tune_marks import as_tune
from particella.core.formats.reading import read
from particella.core.model.beats import OWN_GRID
from particella.core.model.score import Reading, Score
from particella.core.model.sources import NotationSource
from particella.core.project.locations import PATH_KEYS, find_source, hash_or_none, stated_path
from particella.core.project.outline import Outline, VoiceKey
from particella.core.project.project import (
    PROJECT_VERSION,
    Project,
    losses_of,
    notes_hash,
    result_hashes,
)
from particella.core.project.stored_beats import read_beats, with_saved_beats
from particella.core.project.stored_labels import (
    CarriedLabels,
    LabelEntry,
    followed_labels,
    labels_as_numbered,
    read_label_entries,
)
from particella.core.project.stored_pieces import PIECE_KEYS, read_pieces
from particella.core.project.stored_pins import (
    CarriedPins,
    PinEntry,
    followed,
    pins_as_numbered,
    pins_by_voice,
    read_outlines,
)
from particella.core.project.stored_versions import TUNING_KEYS, TuningEntry, read_tuning, read_versions
from particella.core.reduction.export_options import ExportOptions
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.versions import Tuning, Version, checked_versions
from particella.core.similarity.comparison import Comparison
from particella.core.support.documents import Table, read_document
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.files import PathLike
from particella.core.support.text import first_few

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
    tuning: TuningEntry
    versions: list[tuple[str, TuningEntry]]
    labels: list[LabelEntry]
    outlines: dict[VoiceKey, Outline]
    result: Mapping[str, Any]


@dataclass(frozen=True)
class _Source:
    """The piece as it is now, on which the notes that a project names are found."""

    saved: _Saved
    score: Score
    has_same_notes: bool

    def tuning(self, entry: TuningEntry, progress: Progress) -> tuple[Tuning, int]:
        """The tuning on these notes, and how many of its pins and marks found none."""
        pins, lost_pins = self._pins(entry.pins, progress)
        marks, lost_marks = self._on_their_notes(entry.tune)
        return Tuning(entry.recipe, pins, entry.corrections, as_tune(marks != 0)), lost_pins + lost_marks

    def labels(self) -> CarriedLabels:
        if self.has_same_notes:
            return CarriedLabels(labels_as_numbered(self.saved.labels, self.score), ())
        return followed_labels(self.saved.outlines, self.saved.labels, self.score)

    def _pins(self, entries: list[PinEntry], progress: Progress) -> CarriedPins:
        saved = self.saved
        if entries and saved.version == 1 and isinstance(self.score.source, NotationSource):
            # Imported here, since it loads the readers of notation, which a project on a MIDI file is spared.
            from particella.core.project.release_1 import pins_of_release_1

            return pins_of_release_1(entries, saved.sha256, saved.notes_sha256, self.score, progress)
        return self._on_their_notes(entries)

    def _on_their_notes(self, entries: list[PinEntry]) -> CarriedPins:
        if self.has_same_notes:
            return CarriedPins(pins_as_numbered(entries, self.score), 0)
        outlines = self.saved.outlines
        outlined = [entry for entry in entries if entry.voice in outlines]
        unknown = sum(entry.note_count for entry in entries if entry.voice not in outlines)
        sizes = {voice: len(outline.pitch) for voice, outline in outlines.items()}
        pins, lost = followed(outlines, pins_by_voice(outlined, sizes), self.score)
        return CarriedPins(pins, lost + unknown)


def open_project(path: PathLike, source: PathLike | None = None, progress: Progress = no_progress) -> Project:
    """Open a project and repeat its reduction. `source` says where the piece has moved to."""
    path = Path(path)
    folder, file_sha256 = path.resolve().parent, hash_or_none(path)
    with concerning(path.name), read_document(path, "project", PROJECT_VERSION) as document:
        document.allow(
            "source",
            *TUNING_KEYS,
            "export",
            "result",
            "labels",
            "versions",
            "comparison",
            "compare",
            "view",
            "outlines",
            "beats",
            "grid",
        )
        saved, beats = _saved(document, folder), read_beats(document, folder)
        export = ExportOptions.from_dict(document.get("export", dict, {}))
        comparison = _comparison(document)
        view = document.get("view", dict, {})
        listed = document.tables("compare", *PIECE_KEYS)
        pieces = tuple(read_pieces(listed, folder, document.version))
        piece_hashes = {
            piece.path: table.get("sha256", str, None) for piece, table in zip(pieces, listed, strict=True)
        }

    found = Path(source) if source else find_source(saved.path, saved.sha256, folder)
    if found is None:
        raise SourceMissing(
            f"{path.name}: its source, {saved.path.name}, has moved; put it in the project's folder."
        )
    score = read(found, *saved.reading, progress=progress)
    has_same_notes = notes_hash(score) == saved.notes_sha256
    score = with_saved_beats(score, beats, has_same_notes)
    now = _Source(saved, score, has_same_notes)
    with concerning(path.name):
        tuning, lost_pins = now.tuning(saved.tuning, progress)
        kept = [(name, *now.tuning(entry, progress)) for name, entry in saved.versions]
        versions = checked_versions([Version(name, one) for name, one, _ in kept])
        lost_pins += sum(lost for *_, lost in kept)
        labels, lost_labels = now.labels()
        reduction = replace(tuning.applied_to(score, progress=progress), labels=labels)
    losses = losses_of(lost_pins, lost_labels)
    warnings = *_changes_of_source(now, reduction, losses), *_changes_of_pieces(piece_hashes)
    return Project(
        reduction,
        export,
        pieces,
        comparison,
        view,
        versions,
        warnings=warnings,
        lost_pins=lost_pins,
        lost_labels=lost_labels,
        has_same_notes=has_same_notes,
        file_sha256=file_sha256,
    )


def _saved(document: Table, folder: Path) -> _Saved:
    source = document.table("source", *PATH_KEYS, "sha256", "notes_sha256", "repeats", "first_bar")
    return _Saved(
        version=document.version,
        path=stated_path(source, folder),
        sha256=source.get("sha256", str),
        notes_sha256=source.get("notes_sha256", str),
        reading=Reading(source.get("repeats", bool, False), source.get("first_bar", int, None), OWN_GRID),
        tuning=read_tuning(document, document.version),
        versions=read_versions(document),
        labels=read_label_entries(document),
        outlines=read_outlines(document),
        result=document.get("result", dict, {}),
    )


def _comparison(document: Table) -> Comparison:
    defaults = asdict(Comparison())
    chosen = document.table("comparison", *defaults)
    return Comparison(**{key: chosen.get(key, type(default), default) for key, default in defaults.items()})


def _changes_of_source(source: _Source, now: Reduction, losses: list[str]) -> Iterator[str]:
    saved, score, hashes = source.saved, now.score, result_hashes(now)
    is_same_file = score.sha256 == saved.sha256
    if is_same_file and score.path != saved.path and saved.path.is_file():
        yield f"{saved.path.name} has changed, so its unchanged copy {score.name} is used."
    if losses or not source.has_same_notes:
        cause = "is read differently" if is_same_file else "has changed"
        effect = "its pins have followed their notes" if np.any(now.pins) else "the result may differ"
        effect = ", and ".join(losses) or effect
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
        names = first_few(changed, MOST_PIECES_NAMED)
        verb = "has" if len(changed) == 1 else "have"
        yield f"In Compare, {names} {verb} changed since the project was saved."

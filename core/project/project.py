"""A study in one readable file: where the source is, how it is reduced, and the pieces in Compare."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from particella.core.analysis.harmony.stored import tables_of
from particella.core.formats.reading import read
from particella.core.model.beats import AUTOMATIC, OWN_GRID
from particella.core.model.score import Score
from particella.core.project.locations import find_source, hash_or_none, path_table
from particella.core.project.stored_beats import beat_tables
from particella.core.project.stored_labels import carry_labels, label_tables, labels_without_music
from particella.core.project.stored_pieces import piece_tables
from particella.core.project.stored_pins import outline_tables
from particella.core.project.stored_versions import carry_tunings, tuning_tables
from particella.core.reduction.export import WHOLE_PIECE, ExportOptions
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.versions import Tuning, Versions, check_is_reduction, checked_versions
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.piece_ref import PieceRef
from particella.core.support import file_kinds
from particella.core.support.arrays import Mask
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
    versions: Versions = ()

    # Known only of a project that was opened:
    warnings: tuple[str, ...] = ()  # how it differed from what was saved
    lost_pins: int = 0  # how many of its pins, and of its marks of the tune, found no note
    lost_labels: tuple[str, ...] = ()  # the texts of those that found no music
    has_same_notes: bool = True
    file_sha256: str | None = None

    def __post_init__(self) -> None:
        check_is_reduction(self.reduction)

    def version(self, name: str, progress: Progress = no_progress) -> Reduction:
        """The result that was kept under this name."""
        tunings = dict(self.versions)
        if name not in tunings:
            known = f"choose from {', '.join(map(repr, tunings))}" if tunings else "the project has none"
            raise ParticellaError(f"there is no version named {name!r}; {known}.")
        present = self.reduction
        return replace(tunings[name].applied_to(present.score, present, progress), labels=present.labels)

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
        score, labels = self.reduction.score, list(label_tables(self.reduction.score, self.reduction.labels))
        if score.path is None:
            raise ParticellaError("a project needs a piece that was read from a file.")
        reading = {"repeats": score.reading.repeats} | score.reading._replace(beats=AUTOMATIC).to_dict()
        hashes = {"sha256": score.sha256, "notes_sha256": notes_hash(score)}
        versions = [{"name": name, **tuning_tables(score, one)} for name, one in self._checked_versions()]
        return {
            "version": PROJECT_VERSION,
            "source": path_table(score.path, folder) | hashes | reading,
            **tuning_tables(score, Tuning.of(self.reduction)),
            "export": self.export.to_dict(),
            "result": {"release": VERSION, **result_hashes(self.reduction)},
            **({"labels": labels} if labels else {}),
            **({"versions": versions} if versions else {}),
            "comparison": asdict(self.comparison),
            "compare": list(piece_tables(self.pieces, score.path, folder)),
            "view": dict(self.view),
            "outlines": list(outline_tables(score, self.named_notes())),
            **beat_tables(score.found_beats, folder),
        }

    def _checked_versions(self) -> Versions:
        for name, tuning in self.versions:
            if len(tuning.pins) != len(self.reduction.score):
                raise ParticellaError(f"the version {name!r} is of another piece.")
        return checked_versions(self.versions)

    def named_notes(self) -> Mask:
        """Those that the file names, and that must be found again if the source changes."""
        is_named = Tuning.of(self.reduction).chosen_notes
        for version in self.versions:
            is_named |= version.tuning.chosen_notes
        for label in self.reduction.labels:
            is_named[[label.first_note, label.last_note]] = True
        return is_named


def loss_on_reopening(project: Project, path: Path, progress: Progress = no_progress) -> str:
    """A sentence if a project saved at `path` would not open as it is now, since its source has changed."""
    score = project.reduction.score
    found = score.path and find_source(score.path, score.sha256, path.resolve().parent)
    if found is None:
        return f"{score.name} is no longer where it was opened, so the project will ask for it."
    if not project.named_notes().any() or hash_or_none(found) == score.sha256:
        return ""
    try:
        changed = read(found, *score.reading._replace(beats=OWN_GRID), progress=progress)
    except ParticellaError:
        return f"{score.name} has changed on disk and can no longer be read, so the project will not open."
    losses = losses_of(
        carry_tunings(score, Tuning.of(project.reduction), project.versions, changed).lost_pins,
        carry_labels(score, project.reduction.labels, changed).lost,
    )
    return f"{score.name} has changed on disk, and {', and '.join(losses)}." if losses else ""


def losses_of(pin_count: int, label_texts: Sequence[str]) -> list[str]:
    """A clause for the pins that were lost, and one for the labels, if any were."""
    pins = [_pins_without_notes(pin_count)] if pin_count else []
    return [*pins, labels_without_music(label_texts)] if label_texts else pins


def _pins_without_notes(count: int) -> str:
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

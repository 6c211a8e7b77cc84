"""What an index holds: the passages of every piece in a folder, and what is needed to name a match."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from particella.core.model.names import voice_names
from particella.core.model.titles import heading_of
from particella.core.reduction.method import Method
from particella.core.reduction.reduce import Counts, Reduction
from particella.core.search.grams import gram_table
from particella.core.search.lines import NOTE_COLUMNS, Columns, passages_of
from particella.core.support.arrays import Ints


class Entry(NamedTuple):
    """One piece. Each voice is its name, track and channel."""

    name: str
    sha256: str
    counts: Counts
    voices: Sequence[tuple[str, int, int]]
    warnings: str = ""  # version 1 stored none
    title: str = ""  # nor did versions 1 and 2 store these
    composer: str = ""


IndexedPiece = tuple[Entry, Columns]


def piece_of(name: str, reduction: Reduction) -> IndexedPiece:
    """What an index keeps of a reduction."""
    score = reduction.score
    voices = [
        (voice_name, voice.track, voice.channel)
        for voice_name, voice in zip(voice_names(score), score.voices, strict=True)
    ]
    warnings = " ".join(reduction.all_warnings)
    entry = Entry(name, score.sha256, reduction.counts, voices, warnings, *heading_of(score))
    return entry, passages_of(reduction)


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    folder: Path
    settings: dict[str, Any]  # of the method that reduced the pieces
    fingerprint: str  # that the method had then
    arrays: Columns

    @classmethod
    def of(cls, folder: Path, method: Method, pieces: Iterable[IndexedPiece]) -> Self:
        """The pieces' notes end to end, with the table that the filter needs."""
        texts, sizes = [], []
        columns = {name: bytearray() for name in NOTE_COLUMNS}
        for entry, notes in pieces:
            texts.append(json.dumps(entry, separators=(",", ":")).encode())
            sizes.append(len(notes["pitch"]))
            for name, column in columns.items():
                column += notes[name].tobytes()
        arrays: Columns = {name: np.frombuffer(columns[name], kind) for name, kind in NOTE_COLUMNS.items()}
        arrays |= gram_table(arrays["pitch"], arrays["gap"])
        arrays["note_start"] = np.cumsum([0, *sizes], dtype="<i8")
        arrays["entry_start"] = np.cumsum([0, *map(len, texts)], dtype="<i8")
        arrays["entry_text"] = np.frombuffer(b"".join(texts), np.uint8)
        settings = method.to_dict() | method.reading.to_dict()  # with whole paths, to read its files again
        return cls(folder, settings, method.fingerprint, arrays)

    def __len__(self) -> int:
        return len(self.arrays["note_start"]) - 1

    @property
    def note_count(self) -> int:
        return len(self.arrays["pitch"])

    @property
    def byte_count(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    @cached_property
    def method(self) -> Method:
        return Method.from_dict(self.settings)

    def entry(self, number: int) -> Entry:
        first, stop = self.arrays["entry_start"][number : number + 2]
        name, sha256, counts, *rest = json.loads(self.arrays["entry_text"][first:stop].tobytes())
        return Entry(name, sha256, Counts(*counts), *rest)

    def notes_of(self, number: int) -> Columns:
        first, stop = self.arrays["note_start"][number : number + 2]
        return {name: self.arrays[name][first:stop] for name in NOTE_COLUMNS}

    def piece_holding(self, notes: Ints) -> Ints:
        return np.searchsorted(self.arrays["note_start"], notes, "right") - 1

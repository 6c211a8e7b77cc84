"""The pieces of a comparison: finding them, naming them and loading them."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TypeVar

from particella.core.formats.finding import find_pieces
from particella.core.formats.reading import read_in_grid
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.score import AS_WRITTEN, Reading, Score
from particella.core.model.sections import BarRange, bar_range_name, excerpt, section_names, split
from particella.core.model.titles import Heading, Listed, distinct_titles
from particella.core.reduction.method import Method
from particella.core.similarity.splitting import Split
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.files import PathLike, change_mark
from particella.core.support.namesakes import told_apart

Inputs = PathLike | Score | Iterable[PathLike | Score]
Item = TypeVar("Item")

# The sections of one file come one after another, so the file that they are cut from is kept.
_last_read: dict[object, Score] = {}


@dataclass(frozen=True)
class Piece:
    name: str  # in tables for scripts, and in messages
    source: Path | Score
    bars: BarRange | None = None
    reading: Reading = AS_WRITTEN
    reduce_by: Method | None = None
    is_theme: bool = False
    work: str = ""  # only for scoring a result; no distance sees it
    file: str = ""  # the file's own name, where the piece is only a part of it
    part: str = ""  # such as "Var. 3" or "bars 9–16, reduced"
    title: str = ""  # given by the user, in place of the file's own
    grid: BeatGrid | None = None  # that was once found for `reading`

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else self.source.path

    @property
    def change_mark(self) -> object:
        """A value that differs once the piece's file has changed."""
        return change_mark(self.source) if isinstance(self.source, Path) else None

    def listed(self, heading: Heading) -> Listed:
        return Listed(self.file or self.name, Heading(self.title) if self.title else heading, self.part)

    def work_title(self, heading: Heading) -> str:
        """The title and composer of its file, or else the file's name; for a mere "theme", its folder's."""
        file = self.file or self.name
        if self.path and is_named_theme(file):
            file = self.path.absolute().parent.name or file
        return ", ".join(filter(None, (heading.title or file, heading.composer)))

    def load(self, progress: Progress = no_progress) -> Score:
        """The music, which carries the piece's name, as any error does.

        Bars are cut after reducing, so they hold what Reduce shows.
        """
        score = self.source
        if isinstance(score, Path):
            score = self._read(score, progress)
        with concerning(self.name):
            if self.reduce_by:
                score = self.reduce_by.reduce(score).reduced
            return replace(excerpt(score, self.bars) if self.bars else score, name=self.name)

    def _read(self, path: Path, progress: Progress) -> Score:
        origin = path, self.reading, self.grid, self.change_mark
        score = _last_read.get(origin)
        if score is None:
            score = read_in_grid(path, self.reading, self.grid, progress, self.name)
        if self.bars:
            _last_read.clear()
            _last_read[origin] = score
        return score


def gather(
    inputs: Inputs,
    bars: BarRange | None = None,
    split_at: Split | None = None,
    reading: Reading = AS_WRITTEN,
    reduce_by: Method | None = None,
) -> tuple[list[Piece], list[str]]:
    """The pieces of files, folders and scores, and a sentence for each that could not be split.

    A work is a folder, whose files named theme… are its themes, or a split file, whose first section is.
    """
    pieces = [
        Piece(name, source, bars, reading, reduce_by, is_named_theme(name), folder_of(name))
        for name, source in _named(inputs)
    ]
    if split_at is None:
        return pieces, []
    if isinstance(split_at, str) and split_at != "markers":
        raise ParticellaError(f"split at 'markers' or at a list of bar numbers, not at {split_at!r}.")
    sections, left_out = [], []
    for piece in pieces:
        try:
            sections += _sections_of(piece, split_at)
        except ParticellaError as error:
            left_out.append(str(error))
    return sections, left_out


def titles_of(pieces: Sequence[tuple[Piece, Heading]]) -> dict[str, str]:
    """What a reader should see for each piece, by the piece's name."""
    titles = distinct_titles([piece.listed(heading) for piece, heading in pieces])
    return {piece.name: title for (piece, _), title in zip(pieces, titles, strict=True)}


def in_natural_order(items: Iterable[Item], name: Callable[[Item], str]) -> list[Item]:
    """Sorted by name, with var2 before var10."""
    return sorted(items, key=lambda item: re.sub(r"\d+", lambda number: number[0].zfill(12), name(item)))


def is_named_theme(name: str) -> bool:
    return PurePosixPath(name).name.lower().startswith("theme")


def folder_of(name: str) -> str:
    return str(PurePosixPath(name).parent)


def short_names(paths: Sequence[Path]) -> list[str]:
    """Each path below the folder that they all share."""
    folders = zip(*{path.parts[:-1] for path in paths}, strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return ["/".join(path.parts[shared:]) for path in paths]


def part_name(bars: BarRange | None, reduced: bool, name: str = "") -> str:
    """Which part of a file a piece is, such as "bars 1–8, reduced". A `name` stands for the bars."""
    section = (name or bar_range_name(bars)) if bars else ""
    return ", ".join(filter(None, (section, "reduced" if reduced else "")))


def piece_name(file_name: str, bars: BarRange | None, reduced: bool) -> str:
    """A piece's name in tables, such as "k545.mid, bars 1–8, reduced"."""
    return ", ".join(filter(None, (file_name, part_name(bars, reduced))))


def _sections_of(piece: Piece, at: Split) -> list[Piece]:
    """A piece for each section. The first is the theme."""
    score = piece.load()
    with concerning(piece.name):
        if isinstance(at, Mapping):
            names = told_apart(piece_name(piece.name, bars, False) for bars in at.values())
            scores = [
                replace(excerpt(score, bars), name=name)
                for name, bars in zip(names, at.values(), strict=True)
            ]
            parts = list(at)
        else:
            starts = None if isinstance(at, str) else at
            scores, parts = split(score, starts), section_names(score, starts)
    return [
        Piece(
            one.name,
            one,
            is_theme=one is scores[0],
            work=piece.name,
            file=piece.name,
            part=part or one.name.removeprefix(f"{piece.name}, "),
        )
        for one, part in zip(scores, parts, strict=True)
    ]


def _named(inputs: Inputs) -> list[tuple[str, Path | Score]]:
    if isinstance(inputs, str | os.PathLike):
        return [(name, path.absolute()) for name, path in find_pieces(inputs).items()]
    sources: list[Path | Score] = []
    for one in [inputs] if isinstance(inputs, Score) else inputs:
        sources += [source for _, source in _named(one)] if not isinstance(one, Score) else [one]
    file_names = iter(short_names([source for source in sources if isinstance(source, Path)]))
    names = told_apart(source.name if isinstance(source, Score) else next(file_names) for source in sources)
    return list(zip(names, sources, strict=True))

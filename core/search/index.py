"""A melody index as users meet it: a file that is loaded, saved and searched."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from particella.core.analysis.motifs.query import Query, parse_query
from particella.core.formats.reading import is_notation
from particella.core.reduction.method import Method
from particella.core.search.contents import Contents, piece_of
from particella.core.search.matches import Match, find_matches, in_order
from particella.core.search.store import INDEX_VERSION, read_store, write_store
from particella.core.support.errors import ParticellaError, Progress, no_progress, wrong_kind
from particella.core.support.files import PathLike, change_mark, file_hash, path_from

DEFAULT_MATCHES = 20
PIECES_TO_KNOW_A_FOLDER_BY = 10


@dataclass(frozen=True, eq=False, repr=False)
class Index(Contents):
    """A searchable index. It is held in memory, so its file may be replaced while it is in use."""

    version: int = INDEX_VERSION  # of the file's format
    path: Path | None = None  # that it was loaded from
    loaded_mark: object = None

    @classmethod
    def load(cls, path: PathLike) -> "Index":
        """Read an index. If it was moved or copied together with its pieces, it names those beside it."""
        file = Path(path).absolute()
        mark = change_mark(file)
        version, header, arrays = read_store(file)
        index = cls(Path(header["folder"]), header["settings"], header["method"], arrays, version, file, mark)
        beside = Path(os.path.normpath(file.resolve().parent / header["folder_from_here"]))
        has_moved = beside != index.folder and beside.exists()
        if has_moved and (not index.folder.exists() or index._has_pieces_in(beside)):
            return replace(index, folder=beside)
        return index

    def save(self, path: PathLike) -> None:
        from_here = path_from(Path(path).resolve().parent, self.folder)
        header = {"folder": str(self.folder), "folder_from_here": from_here}
        header_of_method = {"settings": self.settings, "method": self.fingerprint}
        write_store(Path(path), self.version, header | header_of_method, self.arrays)

    def __repr__(self) -> str:
        return f"<Index of {self.folder.name}: {self.note_count:,} notes from {len(self):,} files>"

    @cached_property
    def method(self) -> Method:
        """Before version 3, a performance was indexed in the bars of its file."""
        return Method.from_dict(self.settings | ({"grid": "own"} if self.version < 3 else {}))

    @property
    def is_stale(self) -> bool:
        """Whether its file has been changed, replaced or removed since it was loaded."""
        return self.path is not None and change_mark(self.path) != self.loaded_mark

    @property
    def is_outdated(self) -> bool:
        """Whether another release or melody model made it. It can still be searched."""
        return self.fingerprint != self.method.fingerprint

    def search(
        self, query: Query | str, count: int = DEFAULT_MATCHES, progress: Progress = no_progress
    ) -> list[Match]:
        """The best match in each of the `count` nearest files, best first. Text is read as typed notes."""
        tune = parse_query(query) if isinstance(query, str) else query
        if not isinstance(tune, Query):
            raise wrong_kind('typed notes, such as "C5 E5 G5 B4 C5",', query)
        matches = find_matches(self, tune, count)
        if self.version > 1:
            return matches
        renewed = []
        for done, match in enumerate(matches):
            progress(done, len(matches))
            renewed += self._renewed(match, tune) if is_notation(match.file) else [match]
        return in_order(renewed)

    def _renewed(self, match: Match, query: Query) -> list[Match]:
        """Find a match again in its score. Release 1 read scores with other bars, times and voices."""
        if match.file not in self._scores_read_again:
            try:
                piece = piece_of(match.file, self.method.apply(match.path, name=match.file))
            except ParticellaError as error:
                return [replace(match, warning=f"{error} Its bar and time are as release 1 read them.")]
            self._scores_read_again[match.file] = Contents.of(self.folder, self.method, [piece])
        return find_matches(self._scores_read_again[match.file], query, 1)

    @cached_property
    def _scores_read_again(self) -> dict[str, Contents]:
        return {}

    def _has_pieces_in(self, folder: Path) -> bool:
        entries = map(self.entry, range(min(len(self), PIECES_TO_KNOW_A_FOLDER_BY)))
        there = (entry for entry in entries if os.access(folder / entry.name, os.R_OK))
        return any(file_hash(folder / entry.name) == entry.sha256 for entry in there)

"""Building an index, and bringing it up to date. Only new and changed files are reduced."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from particella.core.batch.folder import as_method
from particella.core.batch.report import FileReport, FileStatus, failure
from particella.core.formats.finding import find_pieces
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe, as_recipe
from particella.core.search.contents import IndexedPiece, piece_of
from particella.core.search.index import Index
from particella.core.search.store import DamagedIndex
from particella.core.support import file_kinds
from particella.core.support.errors import ParticellaError, Progress, no_progress
from particella.core.support.files import PathLike, check_output, file_hash, remove_scratch_files
from particella.core.support.parallel import Pool, item_progress, worker_pool

INDEX_PRESET = "melody"
INDEX_SUFFIX = file_kinds.INDEX.suffixes[0]
SECONDS_BETWEEN_SAVES = 120
ABANDONED_SECONDS = 600  # a newer scratch file may be another index being saved


def index_folder(
    folder: PathLike,
    path: PathLike,
    recipe: Method | Recipe | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[FileReport]:
    """Build or update the index at `path`. It keeps what is not given; a new one uses `melody`."""
    update = IndexUpdate(Path(folder), Path(path))
    with worker_pool(jobs, scheduler) as pool:
        return list(update.run(recipe if isinstance(recipe, Method) else update.method_with(recipe), pool))


class IndexUpdate:
    """One update of the index at `path`. A path that holds something else is refused at once."""

    def __init__(self, folder: Path, path: Path) -> None:
        if not folder.exists():
            raise ParticellaError(f"{folder}: there is no such folder.")
        self._names = list(find_pieces(folder))
        self._folder, self._path = (folder if folder.is_dir() else folder.parent).resolve(), path
        self.method = as_method(INDEX_PRESET)
        self.was_damaged = False
        self._fingerprint = ""
        self._pieces: dict[str, IndexedPiece] = {}
        self._is_saved = False
        try:
            if path.exists():
                self._take_over(Index.load(path))
        except DamagedIndex:
            self.was_damaged = True
        check_output(path, file_kinds.INDEX)
        self.removed = sorted(self._pieces.keys() - self._names)
        if self.removed and not folder.is_dir():
            raise ParticellaError(
                f"{path.name}: indexing one file would drop all its others; index the folder that holds them."
            )

    def method_with(self, recipe: Recipe | str | None) -> Method:
        """The index's own method with another recipe. A share to keep stays if that has thresholds."""
        new = as_recipe(recipe or self.method.recipe)
        return replace(self.method, recipe=new, keep_share=self.method.keep_share if new.thresholds else None)

    def run(self, method: Method, pool: Pool, progress: Progress = no_progress) -> Iterator[FileReport]:
        """Report on each file. The index is saved now and then, at the end, and when the work is stopped."""
        reuses = method.fingerprint == self._fingerprint
        # An index by another method stays whole until its successor is.
        saves_early = reuses or not self._pieces
        if self.removed or not reuses:
            self._is_saved = False
        pieces = self._pieces = {
            name: self._pieces[name] for name in self._names if reuses and name in self._pieces
        }
        tasks = [(name, pieces[name][0].sha256 if name in pieces else "") for name in self._names]
        index_one = partial(_index_one, self._folder, method)
        outcomes = pool.map(index_one, tasks, progress, lambda task: task[0])
        saved_at = time.monotonic()
        try:
            for name, outcome in zip(self._names, outcomes, strict=True):
                yield self._record(name, outcome)
                if saves_early and time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                    self._save(method)
                    saved_at = time.monotonic()
        except BaseException:
            if saves_early and pieces:
                self._save(method)
            raise
        self._save(method)

    def _take_over(self, index: Index) -> None:
        """Start from the method and the pieces of an existing index."""
        # An older index gains tracked beats, since it is made anew in any case.
        self.method, self._fingerprint = Method.from_dict(index.settings), index.fingerprint
        self._is_saved = index.folder == self._folder
        for number in range(len(index)):
            entry = index.entry(number)
            self._pieces[entry.name] = entry, index.notes_of(number)

    def _record(self, name: str, outcome: IndexedPiece | ParticellaError | None) -> FileReport:
        if isinstance(outcome, ParticellaError):
            if self._pieces.pop(name, None):
                self._is_saved = False
            return failure(name, outcome)
        if outcome:
            self._pieces[name], self._is_saved = outcome, False
        entry, _ = self._pieces[name]
        status = FileStatus.INDEXED if outcome else FileStatus.UP_TO_DATE
        return FileReport(name, status, entry.counts, message=entry.warnings)

    def _save(self, method: Method) -> None:
        if not self._is_saved:
            pieces = (self._pieces[name] for name in self._names if name in self._pieces)
            Index.of(self._folder, method, pieces).save(self._path)
            self._is_saved = True
            remove_scratch_files([self._path.parent], ABANDONED_SECONDS)


def _index_one(folder: Path, method: Method, task: tuple[str, str]) -> IndexedPiece | None:
    """What the index keeps of a file, or None if the file is as the index knows it."""
    name, known_hash = task
    if known_hash and file_hash(folder / name, name) == known_hash:
        return None
    return piece_of(name, method.apply(folder / name, item_progress, name))

"""The index of the folder in Collection: where it is kept, opening it, and bringing it up to date."""

import hashlib
import os
import time
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal

from particella.app.session.session import Session
from particella.app.workspace.base import Context
from particella.core.batch.folder import as_method
from particella.core.batch.report import Tally
from particella.core.reduction.method import Method
from particella.core.search.index import Index
from particella.core.search.store import DamagedIndex
from particella.core.search.update import INDEX_PRESET, INDEX_SUFFIX, IndexUpdate
from particella.core.support.clock import how_far
from particella.core.support.errors import Progress
from particella.core.support.files import same_file
from particella.core.support.parallel import worker_pool
from particella.widgets.collection.panels import AS_IN_REDUCE, SearchPanel
from particella.widgets.common.grouped_box import GroupedBox

UPDATED_UNASKED = 5_000  # files, before the first search; more would keep it waiting


def chosen_method(box: GroupedBox, session: Session) -> Method:
    return as_method(session.recipe if box.name == AS_IN_REDUCE else box.name)


def own_index_path(folder: Path) -> Path:
    """Where the window keeps a folder's index: among its own data, as it never writes into a collection."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(
        data, "indexes", hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16] + INDEX_SUFFIX
    )


class FolderIndex(QObject):
    withdrawn = Signal()  # work has begun, and a search of the old index is no longer wanted
    settled = Signal()  # the work has ended, with or without an index
    given_up = Signal()  # there will be no index until the user asks again
    replaced = Signal(Path)  # by an index of another folder

    def __init__(self, panel: SearchPanel, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._panel, self._session, self._worker = panel, context.session, context.jobs.worker()
        self._place: tuple[Path, Path] | None = None  # the folder and its index
        self._index: Index | None = None
        self._method: Method | None = None  # the index's own, until the user picks another
        self._may_be_stale = False
        self._started = 0.0
        panel.recipe.show_entry(INDEX_PRESET)
        panel.recipe.setPlaceholderText("Its own recipe")
        panel.recipe.activated.connect(self._forget_method)
        panel.index_button.clicked.connect(self.update)
        self._worker.progressed.connect(self._show_progress)
        self._worker.abandoned.connect(
            lambda: self._give_up("Indexing stopped. The next search carries on with it.")
        )
        self._show(None, "Open a folder to search it.")

    @property
    def has_folder(self) -> bool:
        return self._place is not None

    @property
    def exists(self) -> bool:
        return self._place is not None and self._place[1].exists()

    @property
    def ready(self) -> Index | None:
        """The index if it can be searched as it is. Otherwise, call `prepare`."""
        index = self._index
        if index is None or index.is_stale or (self._may_be_stale and len(index) <= UPDATED_UNASKED):
            return None
        return index

    def set_folder(self, folder: Path, index_path: Path | None = None) -> None:
        self._worker.cancel()
        path = index_path or own_index_path(folder)
        self._place, self._index, self._method = (folder, path), None, None
        self._may_be_stale = index_path is None  # an index of the user's own changes only when asked
        if self._panel.recipe.currentIndex() < 0:
            self._panel.recipe.show_entry(INDEX_PRESET)
        self._worker.run("Opening the index", lambda _: _load(path), lambda found: self._show(*found))

    def prepare(self) -> None:
        """Start what is needed for the index to be ready, unless that is under way."""
        if self._index is not None and self._index.is_stale:
            self._reload()
        elif not self._worker.busy:
            self.update()

    def update(self) -> None:
        if not self._place:
            return
        folder, path = self._place
        own, chosen = self._method, chosen_method(self._panel.recipe, self._session)

        def work(progress: Progress) -> tuple[Index | None, str]:
            update = IndexUpdate(folder, path)
            method = own or update.method_with(chosen.recipe)
            with worker_pool() as pool:
                failed = Tally(update.run(method, pool, progress)).problems
            index, state = _load(path)
            return index, f"{state} {failed:,} more could not be read." if failed else state

        self.withdrawn.emit()
        self._index, self._started, self._may_be_stale = None, time.monotonic(), False
        self._panel.index_button.setEnabled(False)
        self._worker.run("Indexing", work, lambda found: self._show(*found))

    def _reload(self) -> None:
        """Open the index as it now is, after another program has updated or replaced its file."""
        assert self._place
        folder, path = self._place

        def show(found: tuple[Index | None, str]) -> None:
            index, state = found
            if index is None:  # perhaps half copied, so it must not be rebuilt unasked
                self._give_up(state)
            elif index.folder == folder or same_file(index.folder, folder):
                self._show(index, state)
            else:
                self.replaced.emit(path)

        self._index = None
        self._worker.run("Opening the index", lambda _: _load(path), show)

    def _forget_method(self) -> None:
        self._method = None
        if self._index:
            self._panel.index_state.setText("Update the index to search by this recipe.")

    def _show_progress(self, done: int, total: int) -> None:
        if total and self._worker.busy:
            self._panel.index_state.setText(
                f"Indexing: {how_far(done, total, time.monotonic() - self._started)}"
            )

    def _give_up(self, state: str) -> None:
        self.given_up.emit()
        self._show(None, state)

    def _show(self, index: Index | None, state: str) -> None:
        self._index, panel = index, self._panel
        panel.index_state.setText(state)
        panel.index_button.setText("Update Index" if index else "Build Index")
        panel.index_button.setAccessibleName(panel.index_button.text())
        panel.index_button.setEnabled(self.has_folder)
        if index is not None:
            self._method = index.method
            panel.recipe.show_entry(index.method.recipe.preset_name)
        self.settled.emit()


def _load(path: Path) -> tuple[Index | None, str]:
    """The index if it can be used, and a sentence on its state."""
    if not path.exists():
        return None, "The folder has no index yet. The first search builds one."
    try:
        index = Index.load(path)
    except DamagedIndex:
        return None, "The index is damaged. Build it again."
    if index.is_outdated:
        return index, "Another release made this index. Update it for the best results."
    return (
        index,
        f"The index holds {index.note_count:,} notes from {len(index):,} file{'s' * (len(index) != 1)}.",
    )

"""The Collection workspace: a folder as a table, and batch reduction. Its search has its own controller."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QSplitter

from particella.app.collection.folder_index import chosen_method
from particella.app.collection.search import TuneSearch
from particella.app.common.actions import Action
from particella.app.common.dialogs import ask_folder, ask_open, ask_save
from particella.app.session.place import COLLECTION, Place
from particella.app.workspace.base import Context, Workspace
from particella.core.batch.folder import measure_each, reduce_each
from particella.core.batch.report import REPORT_HEADER, FileReport, FileStatus, Tally, report_rows
from particella.core.formats.finding import find_pieces
from particella.core.formats.reading import SUFFIXES
from particella.core.model.titles import Heading
from particella.core.reduction.export import EXPORT_FORMATS, USUAL_FORMAT, ExportFormat
from particella.core.reports.csv_text import save_csv
from particella.core.search.index import Index
from particella.core.search.update import INDEX_SUFFIX
from particella.core.support.clock import how_far
from particella.core.support.errors import ParticellaError, Progress
from particella.core.support.parallel import Pool, worker_pool
from particella.resources import FOLDER
from particella.widgets.collection.panels import FolderPanel
from particella.widgets.common.preset_entries import preset_title

EXAMPLE_FOLDER, EXAMPLE_TUNE = FOLDER / "variations", "E4 E4 F4 G4 G4 F4 E4 D4"
MEASURED_UNASKED = 5_000  # files; a larger folder would keep the machine busy for minutes
REFRESH_MS, REPORTS_A_REFRESH = 100, 2_000
Batch = Callable[[Pool, Progress], Iterator[FileReport]]


class CollectionWorkspace(Workspace):
    name = COLLECTION

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(context, parent)
        self._session = context.session
        self.folder: Path | None = None
        self._chosen: Path | None = None  # the user's own folder, or the index that led to it
        self._resumes_search = False
        self.panel, self.search = FolderPanel(), TuneSearch(context, self)
        self.widget = QSplitter(childrenCollapsible=False)
        self.widget.addWidget(self.panel)
        self.widget.addWidget(self.search.panel)
        self.widget.setSizes([7400, 4600])
        self._lister, self._batch = context.jobs.worker(), context.jobs.worker()
        self._numbers: dict[str, int] = {}
        self._arrived: deque[FileReport] = deque()
        self._tally, self._recipe_name, self._started = Tally(), "", 0.0
        self._output: Path | None = None  # of the latest batch, unless it only measured
        self._refresh = QTimer(self, interval=REFRESH_MS)

        self._refresh.timeout.connect(self._show_arrivals)
        self._batch.stopped.connect(self._enable_controls)
        self._batch.stopped.connect(self._show_arrivals)
        self.search.index.replaced.connect(self.open_index)
        self.panel.open_button.clicked.connect(self.ask_for_folder)
        self.panel.format_chosen.connect(self._ask_and_reduce)
        self.panel.recipe.activated.connect(self._measure_if_small)
        self.panel.table.open_asked.connect(
            lambda name: self.folder and context.opener.open(self.folder / name)
        )
        self._enable_controls()

    def actions(self) -> list[Action]:
        menu, can_start = COLLECTION, self.panel.reduce_button.isEnabled
        return [
            Action(
                menu, "&Measure All", self.measure, tip="Fill the table, and write nothing", enabled=can_start
            ),
            *(
                Action(
                    f"{menu}/&Reduce All",
                    f"As {chosen.title}…",
                    partial(self._ask_and_reduce, chosen),
                    enabled=can_start,
                )
                for chosen in EXPORT_FORMATS.values()
            ),
            Action(
                menu,
                "E&xport Table…",
                self._ask_and_save_table,
                enabled=lambda: bool(self._tally.statuses),
            ),
            Action(
                menu,
                "&Open Index…",
                self._ask_for_index,
                tip="Use an index made by the command",
                starts_group=True,
            ),
            *self.search.actions(),
        ]

    def enter(self) -> None:
        if not (self.folder or self._lister.busy):
            self.search.panel.tune.setText(EXAMPLE_TUNE)
            self.open_folder(EXAMPLE_FOLDER)

    def drop(self, paths: list[Path]) -> None:
        """Open a folder or an index. A piece is the tune to look for, once the user has a folder."""
        path = paths[0]
        if path.is_dir():
            self.open_folder(path)
        elif path.suffix.lower() == INDEX_SUFFIX:
            self.open_index(path)
        elif self.folder not in (None, EXAMPLE_FOLDER) and path.suffix.lower() in SUFFIXES:
            self.search.take_file(path)
        else:
            super().drop(paths)

    def locate(self, place: Place) -> Place:
        if self._chosen is None:
            return place
        return place._replace(collection=self._chosen, query=self.search.panel.tune.text())

    def return_to(self, place: Place) -> None:
        assert place.collection
        self._chosen, self._resumes_search = place.collection, bool(place.query)
        self.search.panel.tune.setText(place.query)
        is_index = place.collection.suffix.lower() == INDEX_SUFFIX
        (self.open_index if is_index else self.open_folder)(place.collection)

    def methods_in_use(self) -> dict[str, Any]:
        return {"search": True}

    def close(self) -> None:
        self._refresh.stop()
        self.search.close()

    def ask_for_folder(self) -> None:
        if folder := ask_folder(self.widget, "Open Folder"):
            self.open_folder(folder)

    def open_folder(self, folder: Path) -> None:
        self._lister.run(
            f"Listing {folder.name}",
            lambda _: _numbered(folder),
            lambda numbers: self._show_folder(folder, numbers),
        )

    def open_index(self, path: Path) -> None:
        def load(_: Progress) -> tuple[Path, dict[str, int]]:
            index = Index.load(path)
            try:
                return index.folder, _numbered(index.folder)
            except ParticellaError:  # the index can be searched without its pieces
                return index.folder, {}

        self._lister.run(f"Opening {path.name}", load, lambda found: self._show_folder(*found, path))

    def measure(self) -> None:
        if folder := self.folder:
            names, method = self.panel.table.files.names, chosen_method(self.panel.recipe, self._session)
            self._start(None, lambda pool, progress: measure_each(folder, names, method, pool, progress))

    def reduce_into(self, output: Path, chosen: ExportFormat = USUAL_FORMAT) -> None:
        if folder := self.folder:
            method = chosen_method(self.panel.recipe, self._session)
            self._start(
                output,
                lambda pool, progress: reduce_each(folder, output, method, pool, progress, chosen=chosen),
            )

    def save_table(self, path: Path) -> None:
        files = self.panel.table.files
        reports, headings = list(files.reports), dict(zip(files.names, files.headings, strict=True))
        rows = ((*row, *headings.get(str(row[0]), Heading())) for row in report_rows(filter(None, reports)))
        self.context.jobs.save(path, lambda _: save_csv(path, (*REPORT_HEADER, *Heading._fields), rows))

    def _ask_and_reduce(self, chosen: ExportFormat) -> None:
        if output := ask_folder(self.widget, f"Folder for the Reductions as {chosen.title}"):
            self.reduce_into(output, chosen)

    def _ask_and_save_table(self) -> None:
        if self.folder and (
            path := ask_save(self.widget, "Export Table", f"{self.folder.name}.csv", "CSV (*.csv)")
        ):
            self.save_table(path)

    def _ask_for_index(self) -> None:
        if path := ask_open(self.widget, "Open Index", f"Indexes (*{INDEX_SUFFIX});;All files (*)"):
            self.open_index(path)

    def _show_folder(self, folder: Path, numbers: dict[str, int], index_path: Path | None = None) -> None:
        self._batch.cancel()
        self._refresh.stop()
        leaves_example = self.folder == EXAMPLE_FOLDER and folder != EXAMPLE_FOLDER
        if leaves_example and self.search.panel.tune.text() == EXAMPLE_TUNE:
            self.search.panel.tune.clear()
        self.folder, self._numbers, self._tally = folder, numbers, Tally()
        self.panel.show_folder(folder.name, str(folder), list(numbers))
        self.panel.note.setVisible(folder == EXAMPLE_FOLDER)
        self._chosen = index_path or (None if folder == EXAMPLE_FOLDER else folder)
        self.search.set_folder(folder, index_path)
        if self._resumes_search and self.search.index.exists:  # only the user starts the first indexing
            self.search.find()
        self._resumes_search = False
        self._enable_controls()
        self._measure_if_small()

    def _measure_if_small(self) -> None:
        if 0 < len(self._numbers) <= MEASURED_UNASKED:
            self.measure()
        elif self._numbers:
            self.panel.summary.setText(
                f"{len(self._numbers):,} files. Collection › Measure All fills the table."
            )
        elif self.folder:
            self.panel.summary.setText(f"There are no pieces at {self.folder}, so matches cannot be opened.")

    def _start(self, output: Path | None, batch: Batch) -> None:
        arrived = self._arrived = deque()

        def work(progress: Progress) -> None:
            with worker_pool() as pool:
                for report in batch(pool, progress):
                    arrived.append(report)

        preset = chosen_method(self.panel.recipe, self._session).recipe.preset_name
        self._recipe_name = f"the preset {preset_title(preset)}" if preset else "your recipe"
        self._tally, self._output, self._started = Tally(), output, time.monotonic()
        self.panel.table.files.clear_reports()
        self._batch.run("Reducing" if output else "Measuring", work)
        self._refresh.start()
        self._enable_controls()

    def _show_arrivals(self) -> None:
        reports = [self._arrived.popleft() for _ in range(min(len(self._arrived), REPORTS_A_REFRESH))]
        for report in reports:
            self._tally.add(report)
        known = ((self._numbers[report.name], report) for report in reports if report.name in self._numbers)
        self.panel.table.files.add_reports(known)
        done = self._tally.statuses.total()
        if self._batch.busy or self._arrived:
            progress = how_far(done, max(len(self._numbers), done), time.monotonic() - self._started)
            self.panel.summary.setText(f"{'Reducing' if self._output else 'Measuring'}: {progress}")
            return
        self._refresh.stop()
        self.panel.table.sort_again()
        place = f", into {self._output.name}" if self._output else ""
        self.panel.summary.setText(f"By {self._recipe_name}{place}. {self._tally}" if done else "")
        if count := self._tally.statuses[FileStatus.LEFT_ALONE]:
            self.context.notices.tell(
                f"Particella left {count:,} of the output folder's files alone, since they are not its own "
                "unchanged exports. Move them away and reduce again to replace them."
            )

    def _enable_controls(self) -> None:
        is_free = not (self._batch.busy and self._output)
        self.panel.recipe.setEnabled(is_free)
        self.panel.reduce_button.setEnabled(is_free and bool(self._numbers))


def _numbered(folder: Path) -> dict[str, int]:
    if not folder.is_dir():
        raise ParticellaError(f"{folder}: there is no such folder.")
    return {name: number for number, name in enumerate(find_pieces(folder))}

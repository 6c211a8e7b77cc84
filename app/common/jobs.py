"""Slow work, off the GUI thread. Of several requests to one worker, the latest wins."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from particella.app.common.notices import Notices
from particella.core.support.errors import Cancelled, ParticellaError, Progress

Result = TypeVar("Result")
SECONDS_BETWEEN_REPORTS = 0.05
TURNS_TO_PAINT = 4  # of the event loop: a change reaches the layout, the scene, the view and the screen
LONGEST_WAIT_FOR_PAINT_SECONDS = 0.03


class Worker(QObject):
    """One line of work, with a thread of its own. Get one from `Jobs.worker`."""

    started = Signal(str)  # what it is doing, such as "Opening song.mid"
    progressed = Signal(int, int)
    stopped = Signal()  # finished, failed or cancelled
    failed = Signal(str)
    abandoned = Signal()  # failed or cancelled
    returned = Signal(object, object, object)  # the thread has let go of a request, wanted or not
    _turned = Signal(int, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._request: object | None = None
        self.returned.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._turned.connect(self._count_down, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._request is not None

    def run(
        self, label: str, work: Callable[[Progress], Result], done: Callable[[Result], object] | None = None
    ) -> None:
        """Call `work(progress)` in the background, then `done(result)` on the GUI thread."""
        request = self._request = object()
        reported, painted = 0.0, Event()

        def progress(steps_done: int, steps: int) -> None:
            nonlocal reported
            if self._request is not request:
                raise Cancelled
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self.progressed.emit(steps_done, steps)

        def attempt() -> Result:
            painted.wait(LONGEST_WAIT_FOR_PAINT_SECONDS)  # a paint takes twice as long beside a busy thread
            progress(0, 0)
            return work(progress)

        self.started.emit(label)
        self._count_down(TURNS_TO_PAINT, painted)
        future = self._thread.submit(attempt)
        future.add_done_callback(lambda future: self.returned.emit(request, future, done))

    def cancel(self) -> None:
        """Drop the request. Its work stops when it next reports progress."""
        if self.busy:
            self._request = None
            self.stopped.emit()
            self.abandoned.emit()

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self.cancel()
        self._thread.shutdown()

    def _count_down(self, turns: int, painted: Event) -> None:
        if turns:
            self._turned.emit(turns - 1, painted)
        else:
            painted.set()

    def _deliver(self, request: object, future: Future[Any], done: Callable[[Any], object] | None) -> None:
        if request is not self._request:
            return
        self._request = None
        self.stopped.emit()
        if future.exception():
            self.abandoned.emit()
        try:
            result = future.result()
        except ParticellaError as error:
            self.failed.emit(str(error))
        else:
            if done:
                done(result)


class Jobs(QObject):
    """All of a window's workers. Their errors become notices, and the newest one's progress is shown."""

    newest_changed = Signal(str)  # its label, or nothing when all work has ended
    newest_progressed = Signal(int, int)

    def __init__(self, notices: Notices, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: dict[Worker, str] = {}  # with their labels, oldest first
        self._notices = notices
        self._workers: list[Worker] = []
        self._savers: list[Worker] = []

    @property
    def is_saving(self) -> bool:
        return any(saver.busy for saver in self._savers)

    def worker(self) -> Worker:
        worker = Worker(self)
        worker.started.connect(partial(self._note_start, worker))
        worker.stopped.connect(partial(self._note_stop, worker))
        worker.progressed.connect(self._pass_on_progress)
        worker.failed.connect(self._notices.tell)
        self._workers.append(worker)
        return worker

    def run_to_end(
        self, label: str, work: Callable[[Progress], Result], done: Callable[[Result], object]
    ) -> Worker:
        """Run work that writes a file. No later request displaces it, and closing asks about it."""
        saver = self.worker()
        self._savers.append(saver)
        saver.returned.connect(self._retire_saver, Qt.ConnectionType.QueuedConnection)
        saver.run(label, work, done)
        return saver

    def save(self, path: Path, write: Callable[[Progress], Iterable[str] | None]) -> None:
        """Run `write` to its end, then confirm the file, with any warnings that it gave."""
        self.run_to_end(
            f"Saving {path.name}", write, lambda warnings: self._notices.confirm_saved(path, warnings or ())
        )

    def cancel_newest(self) -> None:
        if newest := self._newest:
            newest.cancel()

    def close(self) -> None:
        """Cancel all work first, so that the threads wind down together, and then wait for them."""
        for worker in self._workers:
            worker.cancel()
        for worker in self._workers:
            worker.close()

    @property
    def _newest(self) -> Worker | None:
        return next(reversed(self.running), None)

    def _note_start(self, worker: Worker, label: str) -> None:
        self.running.pop(worker, None)
        self.running[worker] = label
        self.newest_changed.emit(label)

    def _note_stop(self, worker: Worker) -> None:
        del self.running[worker]
        self.newest_changed.emit(self.running[self._newest] if self._newest else "")

    def _pass_on_progress(self, done: int, total: int) -> None:
        if self.sender() is self._newest:
            self.newest_progressed.emit(done, total)

    def _retire_saver(self) -> None:
        saver = self.sender()
        assert isinstance(saver, Worker)
        self._savers.remove(saver)
        self._workers.remove(saver)
        saver.close()
        saver.deleteLater()

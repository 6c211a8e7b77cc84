"""One function over many items, on this machine's cores or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar, cast

from particella.core.support.dask_executor import DaskExecutor
from particella.core.support.errors import Cancelled, ParticellaError, Progress, no_progress
from particella.core.support.local_executor import LocalExecutor, core_count

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Any], Any]

CHUNK_SECONDS = 0.1  # long enough to hide the cost of sending it, short enough for steady progress
MAX_CHUNK_ITEMS = 64
MAX_WAITING_CHUNKS = 64  # for each worker; bounds the results held behind a slow item
POLL_SECONDS = 0.1

_poll_caller: ContextVar[Callable[[], None]] = ContextVar("poll_caller", default=lambda: None)


def item_progress(done: int, total: int) -> None:
    """The callback for work inside a mapped function. It lets a cancel stop work in the caller's process."""
    _poll_caller.get()()


class Pool:
    """The workers that a function is mapped on.

    They are `jobs` local processes, by default one a core, or those of the Dask scheduler at an address.

    With `jobs=1` the work stays in this process. Either executor fails a future with `BrokenExecutor`
    when its worker dies, and goes on taking work.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise ParticellaError(f"the number of jobs must be 1 or more, not {jobs}.")
        executor = LocalExecutor(jobs or core_count()) if scheduler is None else DaskExecutor(scheduler)
        self.size = executor.size
        self._executor: Executor = executor
        self._stays_here = jobs == 1 and scheduler is None

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        progress: Progress = no_progress,
        name: Callable[[Item], object] = str,
    ) -> Iterator[Result | ParticellaError]:
        """Yield each item's result, in order. An item that fails or kills its worker yields an error.

        `function` and the items must pickle, and paths must be absolute to mean the same on a cluster.
        `progress` is also called while waiting, and stops the work by raising `Cancelled`.
        """
        progress(0, len(items))
        outcomes = self._map_here if self._stays_here or len(items) < 2 else self._map_on_workers
        for item, outcome in zip(items, outcomes(function, items, progress), strict=True):
            yield ParticellaError(f"{name(item)}: {outcome}") if isinstance(outcome, _Crash) else outcome

    def call(
        self, function: Callable[[Item], Result], item: Item, progress: Progress = no_progress
    ) -> Result:
        """One piece of work on a worker. Its failure is raised here."""
        (outcome,) = self._map_on_workers(function, [item], lambda *_: progress(0, 0))
        if isinstance(outcome, _Crash):
            raise ParticellaError(f"{item}: {outcome}")
        if isinstance(outcome, ParticellaError):
            raise outcome
        return cast(Result, outcome)

    def close(self) -> None:
        """Stop the workers' work, finished or not."""
        self._executor.shutdown()

    def _map_here(self, function: Work, items: Sequence[Any], progress: Progress) -> Iterator[Any]:
        for done, item in enumerate(items):
            earlier = _poll_caller.set(partial(progress, done, len(items)))
            try:
                outcome = _attempt(function, item)
            finally:
                _poll_caller.reset(earlier)
            yield outcome
            progress(done + 1, len(items))

    def _map_on_workers(self, function: Work, items: Sequence[Any], progress: Progress) -> Iterator[Any]:
        sent: deque[tuple[Sequence[Any], Future[Any]]] = deque()
        next_item = done = 0
        chunk_size = 1
        while done < len(items):
            running = [future for _, future in sent if not future.done()]
            while (
                next_item < len(items)
                and len(running) < 2 * self.size
                and len(sent) < MAX_WAITING_CHUNKS * self.size
            ):
                share = (len(items) - next_item) // (2 * self.size) + 1  # so that workers end together
                chunk = items[next_item : next_item + min(chunk_size, share)]
                running.append(self._executor.submit(_run_chunk, function, chunk))
                sent.append((chunk, running[-1]))
                next_item += len(chunk)
            if not sent[0][1].done():
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
            while sent and sent[0][1].done():
                chunk, future = sent.popleft()
                try:
                    outcomes, seconds = future.result()
                    chunk_size = min(int(CHUNK_SECONDS * len(chunk) / (seconds + 1e-6)) + 1, MAX_CHUNK_ITEMS)
                except BrokenExecutor:
                    # A death takes innocent items with it. Run alone, only the guilty one dies again.
                    poll = partial(progress, done, len(items))
                    _wait_for(running, poll)
                    outcomes = [self._run_alone(function, item, poll) for item in chunk]
                yield from outcomes
                done += len(chunk)
            progress(done, len(items))

    def _run_alone(self, function: Work, item: Any, poll: Callable[[], None]) -> Any:
        future = self._executor.submit(_attempt, function, item)
        _wait_for([future], poll)
        try:
            return future.result()
        except BrokenExecutor:
            doing_nothing = self._executor.submit(int)
            _wait_for([doing_nothing], poll)
        if isinstance(doing_nothing.exception(), BrokenExecutor):
            raise ParticellaError(
                "worker processes cannot start; in a script, put the work under if __name__ == '__main__'."
            )
        return _Crash("the worker died on this file, perhaps for lack of memory.")


def worker_pool(jobs: int | None = None, scheduler: str | None = None) -> closing[Pool]:
    """A pool for a `with` block, whose end stops the workers."""
    return closing(Pool(jobs, scheduler))


class _Crash(str):
    """Why an item failed, in words that do not yet name it."""


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | ParticellaError | _Crash:
    try:
        return function(item)
    except Cancelled:
        raise
    except ParticellaError as error:
        return ParticellaError(str(error))
    except MemoryError:
        return _Crash("there is not enough memory for this file.")
    except Exception as error:
        return _Crash(f"this file met a fault in Particella ({type(error).__name__}: {error}).")


def _run_chunk(function: Work, items: Sequence[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return [_attempt(function, item) for item in items], time.perf_counter() - start


def _wait_for(futures: list[Future[Any]], poll: Callable[[], None]) -> None:
    while wait(futures, POLL_SECONDS).not_done:
        poll()

"""What commands over many files share: where the work runs, and a line that shows how far it is."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from particella.app.commands.messages import warn
from particella.core.support.clock import how_far
from particella.core.support.errors import Progress, no_progress

if TYPE_CHECKING:
    from particella.core.batch.report import FileReport
    from particella.core.support.parallel import Pool

MAX_JOBS = 1024
QUIET_SECONDS = 0.5  # shorter work shows nothing
SECONDS_BETWEEN_LINES = 0.2
BAR_WIDTH, LINE_WIDTH = 24, 66


def add_worker_options(parser: ArgumentParser) -> None:
    place = parser.add_argument_group("many files").add_mutually_exclusive_group()
    place.add_argument(
        "--jobs", type=whole_number(MAX_JOBS), metavar="N", help="processes to use (default: one a core)"
    )
    place.add_argument("--scheduler", metavar="ADDRESS", help="use the workers of this Dask scheduler")


def pool_from(args: Namespace) -> "AbstractContextManager[Pool]":
    from particella.core.support.parallel import worker_pool  # work on one file starts sooner without it

    return worker_pool(args.jobs, args.scheduler)


@contextmanager
def progress_line(label: str) -> Iterator[Progress]:
    """A bar with the time left, on standard error if that is a terminal. It is wiped at the end."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    start = time.monotonic()
    due, width = start + QUIET_SECONDS, 0

    def wipe() -> None:
        nonlocal width
        print(" " * width, end="\r", file=sys.stderr, flush=True)
        width = 0

    def show(done: int, total: int) -> None:
        nonlocal due, width
        now = time.monotonic()
        if done == total:
            return wipe()
        if now < due:
            return
        bar = "#" * (BAR_WIDTH * done // total)
        line = f"{label} [{bar:{BAR_WIDTH}}] {how_far(done, total, now - start)}"
        print(line.ljust(width), end="\r", file=sys.stderr, flush=True)
        due, width = now + SECONDS_BETWEEN_LINES, max(width, len(line))

    try:
        yield show
    finally:
        wipe()


def announced(reports: "Iterable[FileReport]") -> "Iterator[FileReport]":
    """Pass the reports on, and name each file that has a message."""
    for report in reports:
        if report.message:
            width = LINE_WIDTH if sys.stderr.isatty() else 0  # to cover the progress bar
            warn(f"{report.name}: {report.message}".ljust(width))
        yield report


def whole_number(highest: int, lowest: int = 1) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {lowest} to {highest:,}")
        return int(text)

    return number

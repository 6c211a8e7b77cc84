"""The one error that users see, and how long work reports progress and is stopped."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path


class ParticellaError(Exception):
    """An error for the user. Its message is one sentence that names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). It may raise `Cancelled`."""


def wrong_kind(wanted: str, given: object) -> ParticellaError:
    """The error for a script that has given one kind of thing for another."""
    name, package = type(given).__name__, package_of(type(given))
    called = name if package in ("particella", "builtins") else f"{name} of {package}"
    return ParticellaError(f"give {wanted} in place of this {called}.")


def package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def no_progress(done: int, total: int) -> None:
    """The callback for when nobody is watching."""


def now_and_then(report: Callable[[], None], calls: int = 256) -> Callable[[], None]:
    """A function for the body of a quick loop, which calls `report` once in so many calls."""
    turns = cycle(range(calls))

    def check() -> None:
        if next(turns) == 0:
            report()

    return check


@contextmanager
def concerning(subject: object) -> Iterator[None]:
    """Put a file's name before any user error or system error raised inside."""
    try:
        yield
    except ParticellaError as error:
        raise ParticellaError(f"{subject}: {error}") from None
    except OSError as error:
        raise ParticellaError(f"{subject}: {_cause_of(error)}.") from None


def _cause_of(error: OSError) -> str:
    # Windows says "permission denied" of a file that another program has open.
    file = error.filename2 or error.filename
    if sys.platform == "win32" and isinstance(error, PermissionError) and file and Path(file).is_file():
        return "the file is open in another program, such as Excel, or is protected; close it and try again"
    cause = os.strerror(error.errno) if error.errno else str(error)
    return cause[:1].lower() + cause[1:]

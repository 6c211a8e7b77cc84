"""CSV that Excel, R and pandas all read rightly. A missing value, None or NaN, is an empty cell."""

import codecs
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from particella.core.support import file_kinds
from particella.core.support.files import PathLike, replacing

FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')  # Excel splits at semicolons where the decimal mark is a comma


class Decimals(NamedTuple):
    """The format of numbers that are not negative: at most so many decimals, and no zeros at the end."""

    most: int


Column = tuple[NDArray[Any], Callable[[Any], str] | Decimals]
"""Values, and their format or the function that makes a cell of one."""


def cell(value: object) -> str:
    """A value as the text of a cell.

    Text that a spreadsheet would run as a formula gets an apostrophe before it.
    """
    if not isinstance(value, str):
        return "" if value is None or value != value else str(value)
    if FORMULA.match(value) and not NUMBER.fullmatch(value):
        value = f"'{value}"
    return '"' + value.replace('"', '""') + '"' if NEEDS_QUOTES.search(value) else value


def write_csv(stream: TextIO, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    write_rows(stream, [header])
    write_rows(stream, rows)


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    stream.writelines(",".join(map(cell, row)) + "\n" for row in rows)


def save_csv(
    path: PathLike,
    header: Iterable[object],
    rows: Iterable[Iterable[object]],
    inputs: Iterable[Path | None] = (),
) -> None:
    with csv_file(path, inputs) as stream:
        write_csv(stream, header, rows)


@contextmanager
def csv_file(path: PathLike, inputs: Iterable[Path | None] = ()) -> Iterator[TextIO]:
    """A stream that becomes `path` on success.

    Excel garbles accents unless a byte order mark comes first, and other readers take that for a part of the
    first column's name. So only a file that is not plain ASCII gets one.
    """
    with replacing(path, file_kinds.CSV, inputs) as scratch:
        with scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        if not _is_ascii(scratch):
            _prepend(codecs.BOM_UTF8, scratch)


def _is_ascii(path: Path) -> bool:
    with path.open("rb") as file:
        return all(block.isascii() for block in iter(file.read1, b""))


def _prepend(start: bytes, path: Path) -> None:
    """By way of a copy on disk, since a table may be too long for memory."""
    with path.open("r+b") as file, TemporaryFile(dir=path.parent) as copy:
        shutil.copyfileobj(file, copy)
        file.seek(0)
        copy.seek(0)
        file.write(start)
        shutil.copyfileobj(copy, file)


def column_lines(columns: Sequence[Column]) -> str:
    """The lines of a long table. Each distinct value is formatted once, and numpy lays out the bytes."""
    fields = []
    for place, (values, form) in enumerate(columns, 1):
        distinct, which = _distinct(values)
        if isinstance(form, Decimals):
            cells = _digits(distinct, form.most)
        else:
            lines = "\0".join(map(form, distinct.tolist())).encode(errors="replace")
            texts = np.array(lines.split(b"\0"), "S")
            cells = texts.view(np.uint8).reshape(len(distinct), texts.itemsize)
        end = np.full((len(distinct), 1), ord("\n" if place == len(columns) else ","), dtype=np.uint8)
        fields.append(np.hstack((cells, end)).take(which, axis=0))
    return np.hstack(fields).tobytes().translate(None, b"\0").decode()


def _distinct(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values that occur, and which of them each row has. Small integers need no sorting."""
    if values.dtype.kind not in "iu" or values.itemsize > 2:
        return np.unique(values, return_inverse=True)
    above_least = values.astype(np.intp) - values.min()
    occurs = np.bincount(above_least) > 0
    return np.flatnonzero(occurs) + values.min(), (np.cumsum(occurs) - 1)[above_least]


def _digits(numbers: NDArray[Any], decimals: int) -> NDArray[np.uint8]:
    """A row of characters for each number, with a zero byte in place of each needless digit."""
    units = np.round(numbers * 10**decimals).astype(np.int64)
    rows = []
    has_fraction = np.zeros(len(units), dtype=bool)
    for _ in range(decimals):
        units, digit = np.divmod(units, 10)
        has_fraction |= digit > 0
        rows.append((ord("0") + digit) * has_fraction)
    rows += [ord(".") * has_fraction, ord("0") + units % 10]
    while (units := units // 10).any():
        rows.append((ord("0") + units % 10) * (units > 0))
    return np.array(rows[::-1], dtype=np.uint8).T

"""Beats in a text file: the time instants of Sonic Visualiser, labels of Audacity, or our own table.

Without a header, a row is a time in seconds and perhaps a label. Labels give the bars if they are bar and
beat (12.3), a count that starts again at 1, or `db` for a downbeat.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from particella.core.model.beat_list import MAX_BEATS
from particella.core.support.arrays import Floats, Ints, Mask, run_starts
from particella.core.support.errors import ParticellaError
from particella.core.support.files import read_lines

NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
BAR_AND_BEAT = re.compile(r"(\d{1,5})[.,:](\d{1,2})")
DECIMAL_COMMA = re.compile(r"\s*\d+(,\d+)?\s*")
COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")  # but not a spreadsheet's error, such as #REF!
TIME_COLUMNS = ("seconds", "time")
LEAST_GAP_SECONDS = 0.02
TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
SHORTEST_QUARTERS, LONGEST_QUARTERS = 1 / 64, 64


class BeatRow(NamedTuple):
    line: int
    cells: dict[str, str]  # by the names of our own table, and "label"


class ListedBeats(NamedTuple):
    """What the file does not tell is None."""

    seconds: Floats
    is_downbeat: Mask | None = None
    bar_numbers: Ints | None = None
    quarters: Floats | None = None


def read_beats(path: Path, piece_name: str) -> ListedBeats:
    """The beats in a file; of a table for several pieces, those of this one. Call it inside `concerning`."""
    rows = _of_piece(list(_rows(read_lines(path))), piece_name)
    if not 2 <= len(rows) <= MAX_BEATS:
        raise ParticellaError(
            f"a file of beats has from 2 to {MAX_BEATS:,} lines, each with a time in seconds."
        )
    seconds = _numbers(rows, "seconds")
    for place in np.flatnonzero(np.diff(seconds) < LEAST_GAP_SECONDS)[:1]:
        raise ParticellaError(
            f"the beat on line {rows[place + 1].line} must come {LEAST_GAP_SECONDS} s or more after "
            "the one before it."
        )
    if not _has(rows, "downbeat"):
        return _labelled(seconds, [row.cells.get("label", "").lower() for row in rows])

    numbers = _numbers(rows, "bar").astype(np.int64) if _has(rows, "bar") else None
    quarters = _numbers(rows, "quarters") if _has(rows, "quarters") else None
    if quarters is not None and not ((quarters >= SHORTEST_QUARTERS) & (quarters <= LONGEST_QUARTERS)).all():
        raise ParticellaError(f"each beat must be from 1/64 to {LONGEST_QUARTERS} quarters long.")
    is_downbeat = _numbers(rows, "downbeat") > 0
    if not is_downbeat.any():
        return ListedBeats(seconds)
    # After downbeats were edited in a spreadsheet, the old numbers no longer fit them.
    fits = numbers is not None and np.array_equal(run_starts(numbers)[1:], is_downbeat[1:])
    return ListedBeats(seconds, is_downbeat, numbers if fits else None, quarters)


def _rows(lines: list[str]) -> Iterator[BeatRow]:
    """The filled rows from the header on, or from the first beat."""
    table = csv.reader(lines, delimiter=_delimiter(lines), skipinitialspace=True)
    header: list[str] = []
    has_begun = False
    try:
        for row in table:
            cells = [cell.strip() for cell in row]
            names = ["seconds" if cell.lower() in TIME_COLUMNS else cell.lower() for cell in cells]
            if not any(cells) or (not header and COMMENT.match(cells[0])):
                continue
            if "seconds" in names and (not has_begun or names == header):
                header, has_begun = names, True
            elif header:
                yield BeatRow(
                    table.line_num, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
                )
            elif has_begun := has_begun or _is_a_beat(cells):
                label = next((cell for cell in reversed(cells[1:]) if cell), "")
                is_time_again = label == cells[0] and len(cells) > 2  # as Audacity gives a label's end
                yield BeatRow(table.line_num, {"seconds": cells[0], "label": "" if is_time_again else label})
    except csv.Error:
        raise ParticellaError(f"line {table.line_num} is not a row of a table.") from None


def _is_a_beat(cells: list[str]) -> bool:
    """Whether a row is a beat, if perhaps a faulty one, rather than a title."""
    return bool(re.fullmatch(r"[-+.]?\d\S*", cells[0]) or BAR_AND_BEAT.fullmatch(cells[-1]))


def _delimiter(lines: list[str]) -> str:
    """The first that most lines have. Commas in a single column of numbers are decimal commas."""
    filled = [line for line in lines if line.strip()]

    def is_usual(matches: Iterator[object]) -> bool:
        return 2 * sum(map(bool, matches)) > len(filled)

    if is_usual(map(DECIMAL_COMMA.fullmatch, filled)):
        return "\t"
    return next((mark for mark in "\t;,|" if is_usual(mark in line for line in filled)), " ")


def _of_piece(rows: list[BeatRow], piece_name: str) -> list[BeatRow]:
    by_file: dict[str, list[BeatRow]] = {}
    for row in rows:
        by_file.setdefault(row.cells.get("file", "").replace("\\", "/"), []).append(row)
    if len(by_file) <= 1:
        return rows
    own_name = PurePosixPath(piece_name).name
    alike = [name for name in by_file if PurePosixPath(name.removeprefix("'")).name == own_name]
    if piece_name not in alike and len(alike) != 1:
        raise ParticellaError(
            f"the table has {'several pieces named' if alike else 'no beats of'} {own_name}."
        )
    return by_file[piece_name if piece_name in alike else alike[0]]


def _has(rows: list[BeatRow], column: str) -> bool:
    return any(row.cells.get(column) for row in rows)


def _numbers(rows: list[BeatRow], column: str) -> Floats:
    values = []
    for line, cells in rows:
        cell = cells[column]
        if column == "downbeat" and cell.lower() in TRUTHS:
            values.append(TRUTHS[cell.lower()])
        elif NUMBER.fullmatch(cell) and float(cell.replace(",", ".")) < 1e9:
            values.append(float(cell.replace(",", ".")))
        else:
            raise ParticellaError(
                f"line {line} has {cell[:20]!r} as its {column}, which is not a number from 0."
            )
    return np.array(values)


def _labelled(seconds: Floats, labels: list[str]) -> ListedBeats:
    places = [place for label in labels if (place := BAR_AND_BEAT.fullmatch(label))]
    if len(places) == len(labels):
        bar, beat = np.array([place.groups() for place in places]).astype(np.int64).T
        is_downbeat = run_starts(bar)
        is_downbeat[0] = beat[0] == 1
        if 2 * np.count_nonzero(beat[is_downbeat] == 1) > is_downbeat.sum():  # or they are other numbers
            return ListedBeats(seconds, is_downbeat, bar)
    is_downbeat = np.array([label == "1" or label.startswith("db") for label in labels])
    return ListedBeats(seconds, is_downbeat if is_downbeat.sum() > 1 else None)

"""Notation while it is being read. A reader adds to a draft in any order, and then finishes it."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from particella.core.formats.notation.bar_lengths import fit_bars
from particella.core.formats.notation.bar_numbers import number_bars
from particella.core.model.directions import Direction
from particella.core.model.notation import (
    MAX_BAR_GRAINS,
    SYMBOL_COLUMNS,
    Notation,
    Staff,
    Symbol,
    Symbols,
    WrittenBar,
    as_columns,
)
from particella.core.model.signs import Drawn
from particella.core.support.errors import ParticellaError, Progress, now_and_then

MAX_STAVES = 256
MAX_BARS = 100_000
MAX_SYMBOLS = 1_000_000  # noteheads and rests; there may be as many directions
STEP_SYMBOLS = 20_000  # between reports of progress
MOST_BARS_NAMED = 12
NO_MUSIC = "the score has no bars of music."
MENSURAL = "this is mensural or neume notation; only common music notation can be read."

Row = tuple[int, ...]
"""The fields of a `Symbol`."""


class Draft:
    """What a reader has found so far.

    `bars` need no number, length or `is_upbeat`: `finish` works them out, unless a length is given.
    """

    def __init__(self, progress: Progress) -> None:
        self.title = self.composer = ""
        self.staves: list[Staff] = []
        self.bars: list[WrittenBar] = []
        self.labels: list[str] = []  # each bar's number as the file gives it: "8a", "X1" or ""
        self.irregular_bars: set[int] = set()  # those that the file says need not fit the metre
        self.symbols: list[Symbol] = []
        self.directions: list[Direction] = []
        self.played_order: list[int] = []
        self._progress = progress
        self._bar_faults: dict[str, set[int]] = defaultdict(set)
        self._warnings: dict[str, None] = {}  # an ordered set

    def add_bar(self, label: str, bar: WrittenBar) -> int:
        """Add a bar with its printed number. Returns the new bar's index."""
        self.labels.append(label)
        self.bars.append(bar)
        return len(self.bars) - 1

    def warn(self, sentence: str) -> None:
        self._warnings[sentence] = None

    def warn_of_bar(self, bar: int, fault: str) -> None:
        """Note a fault in a bar.

        `fault` completes "Bar 12: ...", with a full stop. Bars with the same fault share a sentence.
        """
        self._bar_faults[fault].add(bar)

    def check(self, done: int, total: int) -> None:
        """Report progress, which may cancel the read, and enforce the limits. Call it many times a second."""
        self._progress(done, total)
        limits = (
            (self.staves, MAX_STAVES, "staves"),
            (self.bars, MAX_BARS, "bars"),
            (self.symbols, MAX_SYMBOLS, "notes and rests"),
            (self.directions, MAX_SYMBOLS, "directions and syllables"),
        )
        for found, limit, called in limits:
            if len(found) > limit:
                raise ParticellaError(f"the score has more than the limit of {limit:,} {called}.")

    def finish(self, rows: Iterator[Row] | None = None) -> Notation:
        """The notation. A reader that has only reserved its `symbols` gives their fields as `rows`."""
        self.check(1, 1)
        if not self.bars or not self.staves:
            raise ParticellaError(NO_MUSIC)
        notation = Notation(
            self.title,
            self.composer,
            tuple(self.staves),
            tuple(self.bars),
            self._columns(rows or iter(self.symbols)),
            tuple(self.directions),
            tuple(self.played_order),
        )
        fitted = fit_bars(
            notation, self.irregular_bars, self.warn_of_bar, now_and_then(lambda: self._progress(1, 1))
        )
        self._progress(1, 1)
        bars = number_bars(fitted, self.labels)
        self._progress(1, 1)
        faults = [
            f"{bars_named([bars[bar].number for bar in sorted(faulty)])}: {fault}"
            for fault, faulty in self._bar_faults.items()
        ]
        return replace(notation, bars=bars, warnings=(*self._warnings, *faults))

    def _columns(self, rows: Iterator[Row]) -> Symbols:
        columns = np.empty(len(self.symbols), SYMBOL_COLUMNS)
        for first in range(0, len(self.symbols), STEP_SYMBOLS):
            self._progress(1, 1)
            columns[first : first + STEP_SYMBOLS] = self._possible_columns(list(islice(rows, STEP_SYMBOLS)))
        return columns

    def _possible_columns(self, rows: list[Row]) -> Symbols:
        """Symbols are looked at one by one only if some are impossible."""
        with suppress(struct.error):  # a number does not fit into a column
            columns = as_columns(rows)
            has_time = _is_possible_time(columns["offset"], columns["length"])
            if (has_time & _is_possible_pitch(columns["pitch"], columns["spelling"])).all():
                return columns
        return as_columns(self._within_bounds(Symbol._make(row)) for row in rows)

    def _within_bounds(self, symbol: Symbol) -> Symbol:
        """The symbol, if it is possible.

        A symbol with an impossible time or pitch becomes a hidden rest, so that no index moves.
        """
        offset, length = symbol.offset, symbol.length
        if not _is_possible_time(offset, length):
            offset = length = 0
        elif _is_possible_pitch(symbol.pitch, symbol.spelling):
            return symbol
        self.warn_of_bar(symbol.bar, "a note or rest with an impossible pitch or length was left out.")
        return Symbol(symbol.bar, offset, length, symbol.staff, symbol.layer, drawn=Drawn.REST | Drawn.HIDDEN)


def _is_possible_time(offset: Any, length: Any) -> Any:
    """For one symbol, or for columns of them."""
    return (offset >= 0) & (length >= 0) & (length <= MAX_BAR_GRAINS - offset)


def _is_possible_pitch(pitch: Any, spelling: Any) -> Any:
    return (pitch >= 0) & (pitch <= 127) & (abs(spelling) < 36)


def bars_named(numbers: list[int]) -> str:
    """The start of a warning.

    >>> bars_named([3]), bars_named([3, 8, 8, 9])
    ('Bar 3', 'Bars 3, 8 and 9')
    """
    *others, last = map(str, dict.fromkeys(numbers))
    if len(others) >= MOST_BARS_NAMED:
        others, last = others[: MOST_BARS_NAMED - 1], f"{len(others) - MOST_BARS_NAMED + 2:,} more"
    return f"Bars {', '.join(others)} and {last}" if others else f"Bar {last}"

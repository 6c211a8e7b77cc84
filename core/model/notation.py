"""Music as it is written: staves, bars, noteheads and directions, each bar once.

Every reader of notation gives this value, and engraving takes it. Where a `Score` has one note, the
notation may have several tied heads; where repeats are played out, one head gives several notes.

Written time is counted in grains from the start of each bar, so that a faulty bar moves no other.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from particella.core.model.directions import Direction

QUARTER_GRAINS = math.lcm(2**10, *range(1, 29))  # so that every tuplet up to 28 divides exactly
MAX_BAR_GRAINS = 1000 * QUARTER_GRAINS  # room for a cadenza
LONG, BREVE, WHOLE, HALF, QUARTER, EIGHTH, SIXTEENTH = range(-2, 5)  # n is a whole note halved n times
NO_VALUE = -99  # the file gives only the length
USUAL_CLEF_LINES = {"G": 2, "F": 4, "C": 3, "percussion": 3, "TAB": 5}

Kind = TypeVar("Kind", bound=Direction)


class Symbol(NamedTuple):
    """One notehead or rest. Within a layer of a bar, symbols are listed in the order that they are read."""

    bar: int  # an index into the written bars
    offset: int  # grains from the start of the bar
    length: int  # in grains; 0 for a grace note, and for a bar's rest whose length is not given
    staff: int  # the staff whose layer it belongs to
    layer: int  # from 0 within that staff
    pitch: int = 0  # the MIDI key that sounds, after transposition and ottava; a drum's General MIDI key
    spelling: int = 0  # of the pitch that sounds
    value: int = NO_VALUE
    dots: int = 0
    tuplet_actual: int = 1  # so many in the time of `tuplet_normal`; nested ratios are multiplied
    tuplet_normal: int = 1
    signs: int = 0  # bits of `Sign`
    drawn: int = 0  # bits of `Drawn`
    slashes: int = 0  # of a tremolo, beyond the beams that the value has anyway
    crossing: int = 0  # it is printed so many staves below its own
    drum_step: int = 0  # an unpitched note's place, in steps above middle C as under a G clef


Symbols = NDArray[np.void]
"""Symbols as columns, by the names of `Symbol`: `symbols["pitch"]`.

To choose many rows, `take` and `compress` are ten times as fast as an index.
"""

SYMBOL_COLUMNS = np.dtype([(name, np.int64) for name in Symbol._fields])
_PACKED_SYMBOL = struct.Struct(f"={len(Symbol._fields)}q")


class Metre(NamedTuple):
    beats: int
    unit: int
    sign: str = ""  # "common" or "cut", where that is printed in place of the numbers

    @property
    def grains(self) -> int:
        return 4 * QUARTER_GRAINS * self.beats // self.unit

    @property
    def has_dotted_beats(self) -> bool:
        """Whether three of its units make a beat, as in 6/4, 6/8 and 3/8."""
        return self.beats % 3 == 0 and (self.beats > 3 or self.unit >= 8)


class Jump(Enum):
    DA_CAPO = auto()
    DAL_SEGNO = auto()


class WrittenBar(NamedTuple):
    """What lies between two bar lines. The halves of a bar that a repeat sign splits are two of these."""

    metre: Metre | None = None  # in force here
    number: int = 0  # as a musician calls it
    length: int = 0  # in grains
    is_upbeat: bool = False  # it is short, and is the end of a bar rather than its beginning
    heading: str = ""  # of a movement or a section that starts here
    starts_movement: bool = False
    barline: str = ""  # at its end, if not plain: "double", "final", "dashed" or "none"
    starts_repeat: bool = False
    passes: int = 1  # 2 or more where a repeat sign ends the bar
    endings: tuple[int, ...] = ()  # the passes that play it, in each bar under a first or later ending
    has_segno: bool = False  # at its start
    starts_coda: bool = False
    to_coda: bool = False  # at its end, like the next two
    is_fine: bool = False
    jump: Jump | None = None

    @property
    def is_entry(self) -> bool:
        """Whether a player may start here, or arrive from elsewhere."""
        return self.starts_repeat or self.has_segno or self.starts_coda or self.starts_movement


class Staff(NamedTuple):
    name: str = ""  # of the instrument, so the same for both staves of a piano
    short_name: str = ""
    part: int = 0  # shared by the staves of one instrument
    program: int | None = None  # General MIDI, from 0; None if the file does not say
    is_drum: bool = False
    lines: int = 5
    bracket: int | None = None  # shared by the staves that one bracket joins


@dataclass(frozen=True, eq=False, repr=False)
class Notation:
    """A whole written score. Symbols and directions name their bars and staves by index."""

    title: str
    composer: str
    staves: tuple[Staff, ...]  # from the top down
    bars: tuple[WrittenBar, ...]
    symbols: Symbols
    directions: tuple[Direction, ...] = ()
    played_order: tuple[int, ...] = ()  # of the bars, where the file spells out its repeats
    warnings: tuple[str, ...] = ()

    def all_of(self, kind: type[Kind]) -> list[Kind]:
        """The directions of one kind, in the order that they were read."""
        return list(self._by_kind.get(kind, ()))

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        by_kind = defaultdict(list)
        for direction in self.directions:
            by_kind[type(direction)].append(direction)
        return dict(by_kind)


def grains_of(value: int, dots: int = 0, tuplet_actual: int = 1, tuplet_normal: int = 1) -> int:
    """The length of a written value.

    >>> grains_of(EIGHTH, tuplet_actual=3, tuplet_normal=2) * 3 == QUARTER_GRAINS
    True
    """
    plain = 4 * QUARTER_GRAINS >> value if value >= 0 else 4 * QUARTER_GRAINS << -value
    return (2 * plain - (plain >> dots)) * tuplet_normal // tuplet_actual


def as_columns(symbols: Iterable[tuple[int, ...]]) -> Symbols:
    """The symbols as one array. Packing the rows takes half as long as letting numpy convert each number."""
    return np.frombuffer(bytearray().join(starmap(_PACKED_SYMBOL.pack, symbols)), SYMBOL_COLUMNS)


def as_rows(symbols: Symbols) -> list[Symbol]:
    return list(map(Symbol._make, _PACKED_SYMBOL.iter_unpack(symbols.tobytes())))

"""Which staff and layer each symbol of a part belongs to.

MusicXML says only where a note is printed, and gives it a voice. Programs number their voices through
the part, or afresh in each staff or bar, or not at all. So a voice's symbols in one bar are first
gathered as a strand, and the strands are given their homes when the whole part is known.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.notation.bar_lengths import ROUNDING
from particella.core.model.notation import Symbol


@dataclass(slots=True)
class Strand:
    """Symbols of one voice that follow each other in one bar."""

    bar: int
    voice: str
    is_second: bool  # its voice has been through this bar already
    end: int = 0
    symbols: list[int] = field(default_factory=list)
    staves: list[int] = field(default_factory=list)  # where each of them is printed


class Layers:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._symbols = cursor, cursor.draft.symbols
        self._strands: list[Strand] = []
        self._latest: dict[str, Strand] = {}  # by voice
        self._voice = "1"

    def add(self, symbol: Symbol, voice: str | None) -> None:
        """Add a symbol to the draft and to its voice. A symbol with no voice is in that of the one before."""
        self._voice = voice = voice or self._voice
        strand = self._latest.get(voice)
        if strand is None or strand.bar != symbol.bar or symbol.offset < strand.end - ROUNDING:
            is_second = strand is not None and strand.bar == symbol.bar
            strand = self._latest[voice] = Strand(symbol.bar, voice, is_second)
            self._strands.append(strand)
        strand.end = symbol.offset + symbol.length
        strand.symbols.append(len(self._symbols))
        strand.staves.append(symbol.staff)
        self._symbols.append(symbol)

    def add_to_chord(self, symbol: Symbol) -> None:
        strand = self._latest[self._voice]
        strand.symbols.append(len(self._symbols))
        strand.staves.append(symbol.staff)
        self._symbols.append(symbol)

    def settle(self) -> None:
        """Give each symbol its home staff, its layer and its crossing. A staff's busiest layer is 0."""
        if len(self._cursor.staves) == len(self._latest) == 1 and not any(s.is_second for s in self._strands):
            return  # as in most parts of an orchestra
        printed: dict[str, list[int]] = defaultdict(list)
        for strand in self._strands:
            printed[strand.voice] += strand.staves
        usual_homes = {voice: _commonest(staves) for voice, staves in printed.items()}

        lines: dict[tuple[int, str, int], list[Strand]] = defaultdict(list)
        for _, in_bar in groupby(self._strands, lambda strand: strand.bar):
            self._cursor.check()
            strands = list(in_bar)
            seen: dict[tuple[int, str], int] = {}
            for strand, home in zip(strands, _homes(strands, usual_homes), strict=True):
                turn = seen[home, strand.voice] = seen.get((home, strand.voice), -1) + 1
                lines[home, strand.voice, turn].append(strand)

        layer_counts: Counter[int] = Counter()
        for line in sorted(lines, key=lambda line: (-len(lines[line]), line[2], len(line[1]), line[1])):
            home = line[0]
            for strand in lines[line]:
                self._move(strand, home, layer_counts[home])
            layer_counts[home] += 1

    def _move(self, strand: Strand, home: int, layer: int) -> None:
        if not layer and strand.staves.count(home) == len(strand.staves):
            return
        self._cursor.check()
        for index, staff in zip(strand.symbols, strand.staves, strict=True):
            self._symbols[index] = self._symbols[index]._replace(
                staff=home, layer=layer, crossing=staff - home
            )


def _homes(strands: list[Strand], usual_homes: dict[str, int]) -> list[int]:
    """A strand stays with its voice, unless it is printed wholly elsewhere while others fill that staff."""
    filled = {staff for strand in strands for staff in strand.staves}
    homes = []
    for strand in strands:
        usual = usual_homes[strand.voice]
        stays = not strand.is_second and (usual in strand.staves or usual not in filled)
        homes.append(usual if stays else _commonest(strand.staves))
    return homes


def _commonest(staves: list[int]) -> int:
    return max(dict.fromkeys(staves), key=staves.count)

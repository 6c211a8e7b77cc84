"""Where the reading of one part stands."""

from collections.abc import Callable, Iterator

from particella.core.formats.musicxml.reading.clock import Clock
from particella.core.formats.musicxml.reading.header import ScorePart
from particella.core.formats.musicxml.reading.values import whole
from particella.core.formats.notation.draft import STEP_SYMBOLS, Draft
from particella.core.model.directions import Instrument, Place
from particella.core.model.notation import Metre, Symbol
from particella.core.model.signs import Drawn

MOST_STAVES = 32  # of one part


class Cursor:
    def __init__(self, draft: Draft, player: ScorePart, check: Callable[[], None]) -> None:
        """`check` reports progress and enforces the limits."""
        self.draft, self.player, self.check = draft, player, check
        self.clock = Clock()
        self.bar = 0
        self.metre: Metre | None = None
        self.program = player.first_sound.program
        self._first_symbol = len(draft.symbols)
        self.staves = range(len(draft.staves), len(draft.staves) + 1)  # it grows as the part names more
        self._staves_by_number: dict[str | None, int] = {}

    @property
    def place(self) -> Place:
        return Place(self.bar, self.clock.now)

    def staff(self, number: str | None) -> int:
        """The score's index for a staff that the part counts from 1."""
        if number not in self._staves_by_number:
            staff = self._staves_by_number[number] = self.staves.start + whole(number, 1, 1, MOST_STAVES) - 1
            self.staves = range(self.staves.start, max(self.staves.stop, staff + 1))
        return self._staves_by_number[number]

    def staves_numbered(self, number: str | None) -> range | list[int]:
        """The staff with this number or, with none, all of the part's."""
        return self.staves if number is None else [self.staff(number)]

    def symbols(self) -> Iterator[tuple[int, Symbol]]:
        """Those of the part so far, each with its index in the draft."""
        for first in range(self._first_symbol, len(self.draft.symbols), STEP_SYMBOLS):
            self.check()
            yield from enumerate(self.draft.symbols[first : first + STEP_SYMBOLS], first)

    def notes(self) -> Iterator[tuple[int, Symbol]]:
        return ((index, symbol) for index, symbol in self.symbols() if not symbol.drawn & Drawn.REST)

    def change_program(self, program: int | None) -> None:
        if program is not None and program != self.program:
            self.program = program
            self.draft.directions += [Instrument(self.place, staff, program) for staff in self.staves]

    def warn(self, fault: str) -> None:
        self.draft.warn_of_bar(self.bar, fault)

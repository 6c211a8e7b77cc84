"""The notes, chords and rests of one voice, with their tuplets, ties, beams and broken rhythms."""

import re
from fractions import Fraction

from particella.core.formats.abc.voice import TuneVoice, multiple_of, with_length
from particella.core.model.directions import Slur
from particella.core.model.notation import EIGHTH, MAX_BAR_GRAINS, Symbol
from particella.core.model.signs import Drawn, Sign

LENGTH = r"[0-9]{0,4}/{0,6}[0-9]{0,4}"
NOTE = re.compile(rf"(\^\^?|__?|=|)([A-Ga-g])([,']{{0,9}})({LENGTH})(-?)")
TUPLET_NORMALS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}  # others take the time of 2, or of 3 in a compound metre
Note = tuple[str, ...]  # the groups of NOTE


class ChordReader:
    def __init__(self, voice: TuneVoice) -> None:
        self.voice, self._symbols = voice, voice.draft.symbols
        self.signs = 0  # for the next chord
        self.grace = 0  # the signs of the grace notes between braces
        self.slurs: list[int | None] = []  # the first symbol of each open one, once it has come
        self.sung: list[int] = []  # the notes that the next lyrics go to
        self._last: dict[int, Fraction] = {}  # the written length of each symbol of the last chord
        self._next_scale = Fraction(1)
        self._ratio, self._tuplet_left, self._starts_tuplet = (1, 1), 0, False
        self._beamed: list[int] = []

    def add(self, notes: list[Note], length: str, drawn: int = 0) -> None:
        """A chord, or without notes a rest. The chord's first note says when the next begins."""
        voice = self.voice
        if voice.offset > MAX_BAR_GRAINS // 2:  # music without bar lines
            voice.draft.irregular_bars.add(voice.bar)
            self.end_bar()
        voice.begin()
        first, scale = len(self._symbols), voice.settings.unit_length * multiple_of(length)
        symbol = Symbol(voice.bar, voice.offset, 0, voice.staff, voice.layer, signs=self.grace, drawn=drawn)
        if self.grace:
            scale = Fraction(1, 8)
        else:
            symbol, scale = self._in_tuplet(symbol._replace(signs=self.signs)), scale * self._next_scale
            self.signs, self._next_scale, voice.positions = 0, Fraction(1), {}

        lengths = [scale * multiple_of(note[3]) for note in notes] or [scale]
        for note, written in zip(notes, lengths, strict=False):
            voice.add_note(note[0], note[1], note[2], with_length(symbol, written))
            symbol = symbol._replace(drawn=drawn | Drawn.IN_CHORD)
        if not notes:
            self._symbols.append(with_length(symbol, scale))
        self.slurs = [first if start is None else start for start in self.slurs[-8:]]
        if self.grace:
            return
        self._last = dict(enumerate(lengths, first))
        voice.offset += self._symbols[first].length
        voice.tied = {key: alter for key, alter in voice.tied.items() if key[0] != voice.layer}
        self.tie([index for index, note in enumerate(notes, first) if note[4]])
        self.sung += [first] if notes else []
        if notes and self._symbols[first].value >= EIGHTH:
            self._beamed.append(first)
        else:
            self.end_beam()

    def tie(self, indices: list[int] | None = None) -> None:
        """Tie these notes of the last chord on, or all of them."""
        voice = self.voice
        for index in self._last if indices is None else indices:
            if index in voice.positions:
                position, alter = voice.positions[index]
                voice.tied[self._symbols[index].layer, position] = alter
                self._draw(index, Drawn.TIE_START)

    def start_tuplet(self, text: str) -> None:
        """(3:2:4 puts three in the time of two, for the next four notes."""
        actual, normal, count = (int(number or 0) for number in [*text[1:].split(":"), "", ""][:3])
        metre = self.voice.settings.metre
        usual = TUPLET_NORMALS.get(actual, 3 if metre and metre.beats % 3 == 0 and metre.beats > 3 else 2)
        self._ratio, self._tuplet_left, self._starts_tuplet = (actual, normal or usual), count or actual, True

    def break_rhythm(self, arrows: str) -> None:
        """> dots the last chord and halves the next; < does the reverse."""
        short = Fraction(1, 2 ** len(arrows))
        last_scale, self._next_scale = (2 - short, short) if arrows[0] == ">" else (short, 2 - short)
        for place, (index, written) in enumerate(self._last.items()):
            before = self._symbols[index]
            self._symbols[index] = with_length(before, written * last_scale)
            if not place and (before.bar, before.layer) == (self.voice.bar, self.voice.layer):
                self.voice.offset = before.offset + self._symbols[index].length
                for grace in range(max(self._last) + 1, len(self._symbols)):
                    if self._symbols[grace].staff == before.staff and self._symbols[grace].signs & Sign.GRACE:
                        self._symbols[grace] = self._symbols[grace]._replace(offset=self.voice.offset)
        self._last = {}

    def end_slur(self) -> None:
        first = self.slurs.pop() if self.slurs else None
        if first is not None and self._last and first < min(self._last):
            self.voice.draft.directions.append(Slur(first, min(self._last)))

    def end_beam(self) -> None:
        if len(self._beamed) > 1:
            self._draw(self._beamed[0], Drawn.BEAM_START)
            self._draw(self._beamed[-1], Drawn.BEAM_STOP)
        self._beamed = []

    def end_bar(self) -> None:
        """A tuplet or grace notes that are left open end here too."""
        self.end_beam()
        self.grace = self._tuplet_left = 0
        self.voice.end_bar()

    def _in_tuplet(self, symbol: Symbol) -> Symbol:
        if not self._tuplet_left:
            return symbol
        self._tuplet_left -= 1
        drawn = symbol.drawn | (Drawn.TUPLET_START if self._starts_tuplet else 0)
        drawn |= 0 if self._tuplet_left else Drawn.TUPLET_STOP
        self._starts_tuplet = False
        return symbol._replace(tuplet_actual=self._ratio[0], tuplet_normal=self._ratio[1], drawn=drawn)

    def _draw(self, index: int, bits: int) -> None:
        self._symbols[index] = self._symbols[index]._replace(drawn=self._symbols[index].drawn | bits)

"""One voice of a tune, which puts its notes and bar lines into the draft as they come."""

import re
from fractions import Fraction
from functools import lru_cache

from particella.core.formats.abc.fields import VoiceSettings, alter_of
from particella.core.formats.notation.draft import Draft
from particella.core.formats.notation.drums import drum_key
from particella.core.model.directions import Clef, Direction, Key, Line, Place, Transposition, Words
from particella.core.model.notation import (
    BREVE,
    MAX_BAR_GRAINS,
    NO_VALUE,
    QUARTER_GRAINS,
    Staff,
    Symbol,
    WrittenBar,
    grains_of,
)
from particella.core.model.signs import Drawn, Sign
from particella.core.model.spelling import (
    fifths_in,
    pitch_and_spelling,
    steps_above_middle_c,
    usual_steps,
)

WRITTEN = {grains_of(value, dots): (value, dots) for value in range(BREVE - 1, 9) for dots in range(4)}
LENGTH = re.compile(r"([0-9]*)(/*)([0-9]*)")
Position = tuple[str, int]  # a capital letter and an octave
StaffKey = tuple[int, Staff]  # a voice's place in its tune, and its description


class TuneVoice:
    def __init__(
        self, draft: Draft, settings: VoiceSettings, bar: int, number: int, staves: dict[StaffKey, int]
    ) -> None:
        """`staves` are shared by the file's tunes, so that voices that are alike go on in one staff."""
        self.draft, self.settings = draft, settings
        self.first_bar = self.bar = bar
        self.offset = self.layer = 0
        self.staff = -1  # until it has a note
        self.starts_repeat = self.has_segno = False  # of the next bar
        self.waiting: list[Words | Line] = []  # for the staff to be known
        self.endings: tuple[int, ...] = ()
        self.has_begun_bar = False
        self._number, self._staves = number, staves
        self._stated: VoiceSettings | None = None
        self._accidentals: dict[Position, int] = {}
        self.positions: dict[int, tuple[Position, int]] = {}  # and alteration, of the last chord's symbols
        self.tied: dict[tuple[int, Position], int] = {}  # the alteration, by layer and position

    @property
    def place(self) -> Place:
        return Place(self.bar, min(self.offset, MAX_BAR_GRAINS))

    def begin(self) -> None:
        """Make sure of the staff, the bar and the signs, before something is put there."""
        draft, settings = self.draft, self.settings
        if self.staff < 0:
            is_drum = settings.clef[0] == "percussion"
            staff = Staff(settings.name, settings.short_name, 0, settings.program, is_drum)
            self.staff = self._staves.setdefault((self._number, staff), len(draft.staves))
            if self.staff == len(draft.staves):
                draft.staves.append(staff._replace(part=self.staff))
        if not self.has_begun_bar:
            if self.bar == len(draft.bars):
                draft.add_bar("", WrittenBar(settings.metre))
            bar = draft.bars[self.bar]
            starts_repeat, endings = bar.starts_repeat or self.starts_repeat, bar.endings or self.endings
            draft.bars[self.bar] = bar._replace(starts_repeat=starts_repeat, endings=endings)
            self.has_begun_bar, self.starts_repeat = True, False
        if self.has_segno:
            draft.bars[self.bar], self.has_segno = draft.bars[self.bar]._replace(has_segno=True), False
        if settings is not self._stated:
            before = self._signs(self._stated) if self._stated else []
            draft.directions += [sign for sign in self._signs(settings) if sign not in before]
            self._stated = settings

    def end_bar(self) -> None:
        if self.has_begun_bar:
            self.bar += 1
        self.offset = self.layer = 0
        self.has_begun_bar, self._accidentals = False, {}

    def add_note(self, accidental: str, letter: str, marks: str, symbol: Symbol) -> None:
        """Add the symbol with the pitch that a note such as ^c' has here."""
        settings = self.settings
        octave = 4 + letter.islower() + marks.count("'") - marks.count(",") + settings.octave
        letter = letter.upper()
        position = letter, octave
        reach = (letter, 0) if settings.accidentals_reach == "pitch" else position
        alter = self._accidentals.get(reach, settings.signature[letter])
        drawn, is_grace = symbol.drawn, symbol.signs & Sign.GRACE
        if not is_grace and (self.layer, position) in self.tied:
            alter, drawn = self.tied[self.layer, position], drawn | Drawn.TIE_STOP
        if accidental:
            alter, drawn = alter_of(accidental), drawn | Drawn.ACCIDENTAL
            if settings.accidentals_reach != "not":
                self._accidentals[reach] = alter
        self.positions[len(self.draft.symbols)] = position, alter

        pitch, spelling = pitch_and_spelling(letter, alter, octave + settings.clef[2])
        steps, semitones = _interval(settings.transposition)
        pitch, spelling, step = pitch + semitones, spelling + fifths_in(steps, semitones), 0
        if self.draft.staves[self.staff].is_drum:
            step = steps_above_middle_c(letter, octave)
            pitch, spelling = drum_key(settings.name, step), 0
        self.draft.symbols.append(
            symbol._replace(pitch=pitch, spelling=spelling, drawn=drawn, drum_step=step)
        )

    def _signs(self, settings: VoiceSettings) -> list[Direction]:
        fifths = min(max(sum(settings.signature.values()), -7), 7)
        return [
            Clef(self.place, self.staff, *settings.clef),
            Key(self.place, self.staff, fifths, settings.is_minor),
            Transposition(self.place, self.staff, *_interval(settings.transposition)),
        ]


def _interval(semitones: int) -> tuple[int, int]:
    return usual_steps(semitones), semitones


@lru_cache(maxsize=256)
def multiple_of(length: str) -> Fraction:
    """What a note's length makes of the unit: "3/2", "/" for a half, "//" for a quarter."""
    match = LENGTH.match(length)
    assert match  # it matches anything
    above, slashes, below = match.groups()
    return Fraction(int(above or 1) or 1, int(below or 0) or 2 ** len(slashes))


def with_length(symbol: Symbol, whole_notes: Fraction) -> Symbol:
    """The symbol with a written length, to which its tuplet is applied."""
    grains = min(4 * QUARTER_GRAINS * whole_notes.numerator // whole_notes.denominator, MAX_BAR_GRAINS)
    value, dots = WRITTEN.get(grains, (NO_VALUE, 0))
    length = 0 if symbol.signs & Sign.GRACE else grains * symbol.tuplet_normal // symbol.tuplet_actual
    return symbol._replace(length=length, value=value, dots=dots)

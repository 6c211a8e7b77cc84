"""What a note sounds: its pitch or its drum, and the instrument that plays it."""

from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.values import decimal, whole
from particella.core.formats.notation.drums import drum_key
from particella.core.model.directions import Transposition
from particella.core.model.spelling import (
    SEMITONES_ABOVE_C,
    fifths_in,
    letter_and_octave,
    pitch_and_spelling,
    steps_above_middle_c,
)

MIDDLE_LINE = 6  # in steps above middle C
MICROTONE = "a microtone was read as the nearest semitone."
MIXED = "a staff has both drums and pitched notes, and the fewer of them will not sound as they should."


class PitchReader:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._sound = cursor.player.first_sound
        self._drums: set[int] = set()  # symbols

    def choose_instrument(self, instrument: Element) -> None:
        cursor = self._cursor
        self._sound = cursor.player.sounds.get(instrument.get("id", ""), self._sound)
        if self._sound.drum_key is None:
            cursor.change_program(self._sound.program)

    def pitched(self, pitch: Element) -> tuple[int, int, int] | None:
        """The written pitch, spelling and drum step; None if they cannot be read."""
        written = _written(pitch.findtext("step"), pitch.findtext("alter"), pitch.findtext("octave"))
        if written is None:
            return None
        key, spelling, step, is_microtone = written
        if is_microtone:
            self._cursor.warn(MICROTONE)
        sound = self._sound
        if sound.is_on_drum_channel and (sound.drum_key is not None or not sound.program):
            self._drums.add(len(self._cursor.draft.symbols))
            return sound.drum_key or key, 0, step
        return key, spelling, 0

    def unpitched(self, unpitched: Element, is_crossed: bool) -> tuple[int, int, int]:
        written = _written(unpitched.findtext("display-step"), None, unpitched.findtext("display-octave"))
        step = written[2] if written else MIDDLE_LINE
        self._drums.add(len(self._cursor.draft.symbols))
        name = self._sound.name or self._cursor.player.name
        return self._sound.drum_key or drum_key(name[:100], step, is_crossed), 0, step

    def settle_drums(self) -> set[int]:
        """The staves that are mostly drums. In the others, as for speech, a note's place gives its pitch."""
        if not self._drums:
            return set()
        draft = self._cursor.draft
        votes = Counter((symbol.staff, index in self._drums) for index, symbol in self._cursor.notes())
        drum_staves = {staff for staff in self._cursor.staves if votes[staff, True] > votes[staff, False]}
        for index, symbol in self._cursor.notes():
            if (index in self._drums) != (symbol.staff in drum_staves):
                draft.warn_of_bar(symbol.bar, MIXED)
                if index in self._drums:
                    letter, octave = letter_and_octave(symbol.drum_step)
                    pitch, spelling = pitch_and_spelling(letter, 0, octave)
                    draft.symbols[index] = symbol._replace(pitch=pitch, spelling=spelling, drum_step=0)
        return drum_staves

    def transpose(self, transpositions: list[Transposition]) -> None:
        """Move the part to the pitch that sounds. A change holds from its time, in all voices."""
        if not any(change.semitones or change.steps for change in transpositions):
            return
        changes = sorted(transpositions, key=lambda change: (change.staff, change.place))
        starts = [(change.staff, *change.place) for change in changes]
        symbols = self._cursor.draft.symbols
        for index, symbol in self._cursor.notes():
            if index in self._drums:
                continue
            passed = bisect_right(starts, (symbol.staff, symbol.bar, symbol.offset))
            if passed and (change := changes[passed - 1]).staff == symbol.staff:
                spelling = symbol.spelling + fifths_in(change.steps, change.semitones)
                symbols[index] = symbol._replace(pitch=symbol.pitch + change.semitones, spelling=spelling)


@lru_cache(maxsize=1024)
def _written(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int, int, bool] | None:
    """Pitch, spelling, steps above middle C, and whether it lies between two semitones."""
    letter, own_octave = (step or "").strip().upper(), whole(octave, -9, -1, 9)
    semitones = decimal((alter or "").strip() or "0")
    if letter not in SEMITONES_ABOVE_C or own_octave == -9 or semitones is None or abs(semitones) > 4:
        return None
    nearest = int(semitones) if abs(semitones) % 1 <= 0.5 else round(semitones)
    steps = steps_above_middle_c(letter, own_octave)
    return *pitch_and_spelling(letter, nearest, own_octave), steps, nearest != semitones

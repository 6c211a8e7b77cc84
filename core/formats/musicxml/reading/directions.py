"""What stands between the notes of a part: words, dynamics, tempo, lines and chord symbols."""

import re
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.bars import BarMarks
from particella.core.formats.musicxml.reading.chord_symbols import chord_symbol
from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.header import midi_number
from particella.core.formats.musicxml.reading.lines import LineReader
from particella.core.formats.musicxml.reading.values import decimal, is_hidden, one_line, text_of
from particella.core.formats.musicxml.vocabulary import VALUES
from particella.core.formats.notation.tempo import TEMPO_WORD
from particella.core.model.directions import Metronome, Place, Style, Tempo, Words

MOST_DYNAMICS = 8  # in one mark, as in "sf p"
FIRST_NUMBER = re.compile(r"[0-9]{1,4}(\.[0-9]{1,4})?")  # of "c. 60-66"
# What is left of the words around a metronome mark, since that is printed after them.
EMPTIED_BRACKETS = re.compile(r"[(\[] ?((about|circa|ca?\.?|M\. ?M\.) ?)?[)\]]")
# The notes in a metronome mark that is typed as words, from SMuFL's private codes to Unicode's.
NOTE_GLYPHS = str.maketrans(
    "\ueca2\ueca3\ueca5\ueca7\uecb7\ue1d2\ue1d3\ue1d5\ue1d7\ue1e7", "\U0001d15d\U0001d15e♩♪." * 2
)


class DirectionReader:
    def __init__(self, cursor: Cursor, marks: BarMarks) -> None:
        self._cursor, self._marks = cursor, marks
        self._add = cursor.draft.directions.append
        self._lines = LineReader()

    def read_direction(self, direction: Element) -> None:
        cursor = self._cursor
        place, staff = self._place(direction), cursor.staff(direction.findtext("staff"))
        placement = direction.get("placement")
        marks = [mark for kind in direction.findall("direction-type") for mark in kind]
        for mark in marks:
            match mark.tag:
                case "dynamics" if not is_hidden(mark):
                    for letters in dynamic_letters(mark):
                        self._add(Words(place, staff, letters, Style.DYNAMIC, placement != "above"))
                case "wedge" | "pedal" | "octave-shift":
                    self._lines.read(mark, place, staff, placement != "above")
                case "rehearsal" if text := one_line(mark.text):
                    self._add(Words(place, staff, text, Style.REHEARSAL))
                case "metronome":
                    self._metronome(mark, place)
                case "segno" | "coda" if direction.find("sound[@tocoda]") is None:
                    self._marks.read_sign(mark.tag, cursor)
        self._words(direction, marks, place, staff)
        for sound in direction.findall("sound"):
            self.read_sound(sound, place)

    def read_sound(self, sound: Element, place: Place) -> None:
        self._marks.read_sound(sound, self._cursor)
        if speed := decimal(sound.get("tempo")):
            self._add(Tempo(place, speed))
        instrument = sound.find("midi-instrument")
        if instrument is not None:
            self._cursor.change_program(midi_number(instrument, "midi-program"))

    def read_harmony(self, harmony: Element) -> None:
        if not is_hidden(harmony) and (text := chord_symbol(harmony)):
            staff = self._cursor.staff(harmony.findtext("staff"))
            self._add(Words(self._place(harmony), staff, text, is_below=harmony.get("placement") == "below"))

    def finish(self) -> None:
        self._cursor.draft.directions += self._lines.lines()

    def _place(self, element: Element) -> Place:
        """An <offset> moves the sign; it moves a change of tempo only if it says so."""
        cursor, offset = self._cursor, element.find("offset")
        if offset is None or (offset.get("sound") != "yes" and element.find("sound[@tempo]") is not None):
            return cursor.place
        return Place(cursor.bar, max(cursor.clock.now + (cursor.clock.grains(offset.text) or 0), 0))

    def _words(self, direction: Element, marks: list[Element], place: Place, staff: int) -> None:
        """A phrase is split into several <words> wherever its font changes."""
        pieces = [mark for mark in marks if mark.tag == "words" and not is_hidden(mark)]
        text = one_line("".join(piece.text or "" for piece in pieces).translate(NOTE_GLYPHS))
        if has_metronome := any(mark.tag == "metronome" for mark in marks):
            text = one_line(EMPTIED_BRACKETS.sub("", text))
        if not text:
            return
        sets_tempo = has_metronome or direction.find("sound[@tempo]") is not None
        style = Style.TEMPO if sets_tempo or TEMPO_WORD.search(text.lower()) else Style.PLAIN
        height = decimal(pieces[0].get("default-y")) or 0
        is_below = direction.get("placement", "below" if height < 0 else "above") == "below"
        self._add(Words(place, staff, text, style, is_below))
        self._marks.read_words(text, self._cursor)

    def _metronome(self, mark: Element, place: Place) -> None:
        value = VALUES.get(text_of(mark, "beat-unit"))
        number = FIRST_NUMBER.search(text_of(mark, "per-minute"))
        if value is not None and number:
            self._add(Metronome(place, value, min(len(mark.findall("beat-unit-dot")), 3), float(number[0])))


def dynamic_letters(dynamics: Element) -> list[str]:
    marks = (
        one_line(mark.text) if mark.tag == "other-dynamics" else mark.tag for mark in dynamics[:MOST_DYNAMICS]
    )
    return [letters for letters in marks if letters]

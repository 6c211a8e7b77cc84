"""An <attributes> element: divisions, metre, clefs, keys, transposition and the signs that repeat a bar."""

from math import lcm
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.bars import BarMarks
from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.values import text_of, whole
from particella.core.formats.notation.metres import LARGEST_UNIT
from particella.core.model.directions import Clef, Key, Transposition
from particella.core.model.notation import MAX_BAR_GRAINS, USUAL_CLEF_LINES, Metre
from particella.core.model.spelling import usual_steps

METRE_SIGNS = {(4, 4, "common"), (2, 2, "cut"), (4, 2, "cut"), (4, 4, "cut"), (2, 2, "common")}
NOT_A_NUMBER = 10**6


class AttributeReader:
    def __init__(self, cursor: Cursor, marks: BarMarks) -> None:
        self._cursor, self._marks = cursor, marks
        self.staff_lines: dict[int, int] = {}
        self.tablatures: set[int] = set()
        self.transpositions: list[Transposition] = []
        self.repeating: dict[int, int] = {}  # by staff: how many bars back the signs now in force point

    def read(self, attributes: Element) -> None:
        self._cursor.staff(attributes.findtext("staves"))  # first, since a key may be for all of them
        for element in attributes:
            self._cursor.check()  # each may add a direction to every staff
            match element.tag:
                case "divisions" if not self._cursor.clock.set_divisions(element.text):
                    self._cursor.warn("the unit of time cannot be read, so lengths may be wrong from here.")
                case "time":
                    self._time(element)
                case "clef":
                    self._clef(element)
                case "key":
                    self._key(element)
                case "transpose":
                    self._transpose(element)
                case "staff-details" if element.find("staff-lines") is not None:
                    lines = whole(element.findtext("staff-lines"), 5, 0, 12)
                    self.staff_lines.setdefault(self._cursor.staff(element.get("number")), lines)
                case "measure-style":
                    self._measure_style(element)

    def _time(self, time: Element) -> None:
        cursor, metre = self._cursor, _metre(time)
        if metre is None and time.find("senza-misura") is None:
            cursor.warn("a time signature that cannot be read was left out.")
            return
        cursor.metre = metre
        self._marks.metres.setdefault(cursor.bar + (cursor.clock.now > 0), metre)

    def _clef(self, clef: Element) -> None:
        sign, staff = text_of(clef, "sign"), self._cursor.staff(clef.get("number"))
        if sign == "TAB":
            self.tablatures.add(staff)
        if sign in USUAL_CLEF_LINES:
            line = whole(clef.findtext("line"), USUAL_CLEF_LINES[sign], 1, 5)
            octave = whole(clef.findtext("clef-octave-change"), 0, -3, 3)
            self._cursor.draft.directions.append(Clef(self._cursor.place, staff, sign, line, octave))

    def _key(self, key: Element) -> None:
        """A signature that is no key's counts as none, since every note states its own pitch."""
        cursor = self._cursor
        fifths = whole(key.findtext("fifths"), 0, -14, 14)
        is_minor = text_of(key, "mode") in ("minor", "aeolian")
        for staff in cursor.staves_numbered(key.get("number")):
            cursor.draft.directions.append(Key(cursor.place, staff, fifths, is_minor))

    def _transpose(self, transpose: Element) -> None:
        cursor = self._cursor
        semitones = whole(transpose.findtext("chromatic"), NOT_A_NUMBER, -60, 60)
        octaves = whole(transpose.findtext("octave-change", "0"), NOT_A_NUMBER, -5, 5)
        if NOT_A_NUMBER in (semitones, octaves):
            cursor.warn("a transposition that cannot be read was left out.")
            return
        usual = usual_steps(semitones)
        steps = whole(transpose.findtext("diatonic"), usual, usual - 1, usual + 1)
        if transpose.find("double") is not None:
            cursor.warn(f"{cursor.player.called} is doubled at the octave, and only its own notes were read.")
        for staff in cursor.staves_numbered(transpose.get("number")):
            change = Transposition(cursor.place, staff, steps + 7 * octaves, semitones + 12 * octaves)
            self.transpositions.append(change)
            cursor.draft.directions.append(change)

    def _measure_style(self, style: Element) -> None:
        for sign in style.findall("measure-repeat"):
            for staff in self._cursor.staves_numbered(style.get("number")):
                if sign.get("type") == "stop":
                    self.repeating.pop(staff, None)
                else:
                    self.repeating[staff] = whole(sign.text, 1, 1, 16)


def _metre(time: Element) -> Metre | None:
    """Compound signatures, such as 3+2/8 or 3/8 + 2/4, are added up."""
    total, unit = 0, 1
    for beats, beat_type in zip(time.findall("beats"), time.findall("beat-type"), strict=False):
        counts = [whole(count, 0, 1, 1000) for count in (beats.text or "").split("+", 100)]
        own_unit = whole(beat_type.text, 0, 1, LARGEST_UNIT)
        if not own_unit or not all(counts) or lcm(unit, own_unit) > LARGEST_UNIT:
            return None
        common = lcm(unit, own_unit)
        total, unit = total * common // unit + sum(counts) * common // own_unit, common
    metre = Metre(total, unit, time.get("symbol", ""))
    if not 0 < metre.grains <= MAX_BAR_GRAINS:
        return None
    return metre if metre in METRE_SIGNS else metre._replace(sign="")

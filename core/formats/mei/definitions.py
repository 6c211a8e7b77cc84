"""What <scoreDef> and <staffDef> say: the staves, and their clefs, keys, metre and transposition."""

import re
from collections import defaultdict
from functools import cache
from xml.etree.ElementTree import Element

from particella.core.formats.mei.heads import CHECK_STEPS, Heads
from particella.core.formats.mei.tree import number_in, text_of, whole_in
from particella.core.formats.mei.vocabulary import ALTERS, OTTAVAS
from particella.core.formats.notation.draft import MENSURAL
from particella.core.formats.notation.metres import (
    COMMON_TIME,
    CUT_TIME,
    LARGEST_UNIT,
    MOST_WHOLE_NOTES,
    possible_metre,
)
from particella.core.model.directions import Clef, Key, Place, Tempo, Transposition
from particella.core.model.notation import USUAL_CLEF_LINES, Metre, Staff
from particella.core.model.spelling import Signature, fifths_in, signature_of, usual_steps
from particella.core.support.errors import ParticellaError

Attributes = dict[str, str]
Stated = Clef | Key | Tempo | Transposition

# Child elements say the same as attributes with a prefix, whose names differ between versions.
PREFIXES = {"clef": "clef.", "keySig": "key.", "meterSig": "meter."}
CLEF_SIGNS = {"G": "G", "GG": "G", "F": "F", "C": "C", "perc": "percussion", "TAB": "TAB"}
SIGNATURE = re.compile(r"([0-9]{1,2})([sf]?)")
KEY_ACCIDENTAL = re.compile(r"([a-g])[0-9](\w+)")
SIGNS_OF_METRE = {"common": COMMON_TIME, "cut": CUT_TIME}
_remembered_signature = cache(signature_of)


class Definitions:
    def __init__(self, heads: Heads) -> None:
        self._heads, self._draft = heads, heads.draft
        self.metre: Metre | None = None
        self.default_value = ""
        self.signatures: dict[int, dict[Place, Signature]] = defaultdict(dict)  # by staff
        self.stated: dict[tuple[type, Place, int], Stated] = {}  # the last word at each place
        self.staves: dict[str, int] = {}  # by @n, in this movement or part
        self._earlier: dict[str, int] = {}  # those of earlier movements that are still free
        self._fifths: dict[int, int] = {}  # of each staff's last key signature
        self._shifts: dict[int, int] = {}  # from there to the key that sounds
        self._part = ""
        self._all: dict[str, int] = {}
        self._common: Attributes = {}  # what the score says for staves that are yet to come

    def start_movement(self) -> None:
        self._earlier = dict(self._all)
        self._heads.step(1 + len(self._all))

    def start_part(self, part: str) -> None:
        """Each <part> numbers its staves anew."""
        self._part, self.staves, self._common = part, {}, {}

    def read(self, element: Element, place: Place, staff: int | None = None) -> None:
        """A definition, or a clef, key or metre. Without a `staff` it concerns all, unless it names one."""
        if element.get("notationtype", "").startswith(("mensural", "neume")):
            raise ParticellaError(MENSURAL)
        if element.tag == "staffDef" and (staff is None or element.get("n")):
            staff = self.staff(element.get("n", "1"), place, element)
        self._heads.step(4 + len(element))
        attributes = _attributes(element)
        self.metre = _metre(element, attributes, self.metre)
        self.default_value = attributes.get("dur.default", self.default_value)
        if speed := number_in(attributes.get("midi.bpm") or attributes.get("mm")):
            self.stated[Tempo, place, 0] = Tempo(place, speed)
        if staff is None:
            for index in self.staves.values():
                self._apply(self._for_staff(attributes, index), place, index)
            self._common |= attributes
            self._heads.step(len(self.staves))
        else:
            self._apply(attributes, place, staff)
        for group in element.findall("staffGrp"):
            self._read_group(group, place, None)

    def staff(self, number: str, place: Place, definition: Element | None = None, name: str = "") -> int:
        """The index of the staff with this @n, which is added if it is new."""
        if number in self.staves:
            return self.staves[number]
        staves, key = self._draft.staves, f"{self._part}/{number}"
        described = _described(definition, len(staves))
        name = described.name or name
        alike = [one for one, index in self._earlier.items() if name and staves[index].name == name]
        if key in self._earlier and not (name and staves[self._earlier[key]].name):
            alike = [key]
        if alike:
            index = self._earlier.pop(key if key in alike else alike[0])
            self._apply(
                {"key.sig": "0"} | ({"trans.semi": "0"} if index in self._shifts else {}), place, index
            )
        else:
            index = self._all[key if key not in self._all else f"{key}/{len(staves)}"] = len(staves)
            staves.append(described._replace(name=name))
            self._heads.step(CHECK_STEPS)
        self.staves[number] = index
        self._apply(self._common, place, index)
        return index

    def _read_group(self, group: Element, place: Place, bracket: int | None) -> None:
        """Staves under a brace or a common name are one instrument, unless they have names of their own."""
        staves = self._draft.staves
        first, whole = len(staves), _described(group, len(staves))
        symbols = {group.get("symbol"), *(child.get("symbol") for child in group.findall("grpSym"))}
        bracket = first if bracket is None and "bracket" in symbols else bracket
        members = group.findall("staffDef")
        names = {text_of(member.find("label")) or member.get("label", "") for member in members} - {""}
        is_named = bool(whole.name) and not names and "bracket" not in symbols
        is_one = len(names) < 2 and len(members) <= 3 and ("brace" in symbols or is_named)
        name = whole.name or min(names, default="") if is_one or len(members) == 1 else ""
        for child in group:
            if child.tag == "staffGrp":
                self._read_group(child, place, bracket)
            elif child.tag == "staffDef":
                index = self.staff(child.get("n", str(len(self.staves) + 1)), place, child, name)
                self.read(child, place, index)
                if index >= first:
                    staff = staves[index]
                    staves[index] = staff._replace(
                        short_name=staff.short_name or whole.short_name,
                        part=first if is_one else staff.part,
                        program=whole.program if staff.program is None else staff.program,
                        bracket=bracket,
                    )

    def _for_staff(self, attributes: Attributes, staff: int) -> Attributes:
        """A key for the whole score is at concert pitch, where a transposing staff has had its own."""
        shift, printed = self._shifts.get(staff), self._fifths.get(staff)
        if not shift or "key.sig" not in attributes:
            return attributes
        old, new = (sum((_signature(one) or {}).values()) for one in (self._common, attributes))
        if printed is None or printed == old:
            return attributes
        fifths = new - shift if printed == old - shift else printed  # a horn keeps its empty signature
        return attributes | {"key.sig": f"{abs(fifths)}{'f' if fifths < 0 else 's'}"}

    def _apply(self, attributes: Attributes, place: Place, staff: int) -> None:
        if (shape := attributes.get("clef.shape")) in CLEF_SIGNS:
            sign = CLEF_SIGNS[shape]
            octave = OTTAVAS.get(attributes.get("clef.dis", ""), int(shape == "GG"))
            octave *= 1 if attributes.get("clef.dis.place") == "above" else -1
            line = min(max(whole_in(attributes.get("clef.line"), USUAL_CLEF_LINES[sign]), 1), 5)
            self.stated[Clef, place, staff] = Clef(place, staff, sign, line, octave)
        if (signature := _signature(attributes)) is not None:
            self.signatures[staff][place] = signature
            fifths = self._fifths[staff] = min(max(sum(signature.values()), -7), 7)
            self.stated[Key, place, staff] = Key(place, staff, fifths, attributes.get("key.mode") == "minor")
        if "trans.semi" in attributes:
            semitones = min(max(whole_in(attributes["trans.semi"]), -48), 48)
            nearest = usual_steps(semitones)
            # Files often leave the octaves out of @trans.diat.
            steps = nearest + (whole_in(attributes.get("trans.diat"), nearest) - nearest + 3) % 7 - 3
            steps = steps if abs(fifths_in(steps, semitones)) < 12 else nearest
            self.stated[Transposition, place, staff] = Transposition(place, staff, steps, semitones)
            self._shifts[staff] = fifths_in(steps, semitones)


def _attributes(element: Element) -> Attributes:
    """Its own and those of its clef, key and metre, by their long names."""
    attributes = {} if element.tag in PREFIXES else dict(element.attrib)
    grouped = [clef for group in element.findall("clefGrp") for clef in group[:1]]
    for child in (element, *element, *grouped):
        if prefix := PREFIXES.get(child.tag):
            attributes |= {prefix + name: text for name, text in child.items()}
            if accidentals := child.findall("keyAccid"):
                named = (f"{one.get('pname')}0{one.get('accid')}" for one in accidentals)
                attributes["key.sig.mixed"] = " ".join(named)
    if "keysig" in attributes:
        attributes["key.sig"] = attributes.pop("keysig")
    return attributes


def _signature(attributes: Attributes) -> Signature | None:
    if mixed := KEY_ACCIDENTAL.findall(attributes.get("key.sig.mixed", "")[:200]):
        return {letter.upper(): ALTERS.get(accidental, 0) for letter, accidental in mixed}
    match = SIGNATURE.match(attributes.get("key.sig") or "")
    if not match:
        return None
    return _remembered_signature(min(int(match[1]), 14) * (-1 if match[2] == "f" else 1))


def _metre(element: Element, attributes: Attributes, last: Metre | None) -> Metre | None:
    group = element if element.tag == "meterSigGrp" else element.find("meterSigGrp")
    if group is not None:
        members = [one for child in group[:8] if (one := _plain_metre(_attributes(child), None))]
        if members and group.get("func") == "mixed":
            unit = max(member.unit for member in members)
            beats = sum(one.beats * unit // one.unit for one in members)
            return Metre(min(beats, MOST_WHOLE_NOTES * unit), unit)
        return members[0] if members else last
    return None if attributes.get("meter.sym") == "open" else _plain_metre(attributes, last)


def _plain_metre(attributes: Attributes, last: Metre | None) -> Metre | None:
    by_sign = SIGNS_OF_METRE.get(attributes.get("meter.sym", ""))
    if "meter.count" not in attributes:
        return by_sign or last
    beats = sum(map(whole_in, attributes["meter.count"].split("+", 16)))
    unit = whole_in(attributes.get("meter.unit"), (by_sign or last or Metre(4, 4)).unit)
    counted = possible_metre(beats, unit, by_sign.sign if by_sign else "") if unit <= LARGEST_UNIT else None
    return counted or by_sign or last


def _described(element: Element | None, part: int) -> Staff:
    """A staff with the name and sound that a <staffDef> or <staffGrp> gives."""
    if element is None:
        return Staff(part=part)
    sound = element.find("instrDef")
    midi = {} if sound is None else sound.attrib
    program = whole_in(midi.get("midi.instrnum"), -1)
    name = text_of(element.find("label")) or element.get("label", "")
    return Staff(
        " ".join((name or midi.get("midi.instrname", "").replace("_", " "))[:200].split()),
        text_of(element.find("labelAbbr")) or element.get("label.abbr", "")[:200],
        part,
        program if 0 <= program < 128 else None,
        _attributes(element).get("clef.shape") == "perc",
        min(max(whole_in(element.get("lines"), 5), 0), 9),
    )

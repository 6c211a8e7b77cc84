"""The pitch that each note of MEI sounds.

A note's alteration is its sounding accidental, or else its printed one, or else that of the note that it is
tied from, or else the last printed on its line in the bar, or else the key signature's.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import chain
from operator import attrgetter
from typing import Generic, TypeVar

from particella.core.formats.mei.definitions import Attributes, Definitions
from particella.core.formats.mei.heads import CHECK_STEPS, Head, Heads
from particella.core.formats.mei.tree import whole_in
from particella.core.formats.mei.vocabulary import ALTERS
from particella.core.formats.notation.drums import drum_key
from particella.core.model.directions import Clef, Place, Transposition
from particella.core.model.signs import Drawn, Sign
from particella.core.model.spelling import (
    LETTERS,
    Signature,
    fifths_in,
    letter_and_octave,
    pitch_and_spelling,
    spelt,
    steps_above_middle_c,
)

NO_PITCH = "a note without a pitch that can be read was left out."
NO_OCTAVE = "a note has no octave, so it was put in that of the note before."
NATURALS = {letter.lower(): pitch_and_spelling(letter, 0, 0) for letter in LETTERS}
OCTAVES = {str(octave): octave for octave in range(10)}
CLEF_STEPS = {"F": -4, "C": 0}  # above middle C; any other clef counts as G
TIES = Drawn.TIE_START | Drawn.TIE_STOP
Value = TypeVar("Value")
Position = tuple[int, str, int]  # a staff or part, a letter and an octave


class Changes(Generic[Value]):
    """Something that holds on a staff until it is changed."""

    def __init__(self, by_place: dict[Place, Value], at_first: Value) -> None:
        self._places = sorted(by_place)
        self._values = [at_first, *(by_place[place] for place in self._places)]
        self._last_bar = self._places[-1].bar if self._places else -1

    def at(self, head: Head) -> Value:
        if head.bar > self._last_bar:
            return self._values[-1]
        return self._values[bisect_right(self._places, (head.bar, head.offset))]


class Pitches:
    def __init__(self, heads: Heads, definitions: Definitions) -> None:
        self._heads, self._draft = heads, heads.draft
        shifts: dict[int, dict[Place, tuple[int, int]]] = defaultdict(dict)
        bottom_lines: dict[int, dict[Place, int]] = defaultdict(dict)
        for sign in definitions.stated.values():
            if isinstance(sign, Transposition):
                shifts[sign.staff][sign.place] = sign.semitones, fifths_in(sign.steps, sign.semitones)
            elif isinstance(sign, Clef):
                line = 2 if sign.sign == "percussion" else sign.line
                step = CLEF_STEPS.get(sign.sign, 4) + 7 * sign.octave - 2 * (line - 1)
                bottom_lines[sign.staff][sign.place] = step
        staves = range(len(self._draft.staves))
        self._signatures = [Changes[Signature](definitions.signatures[staff], {}) for staff in staves]
        self._shifts = {staff: Changes(by_place, (0, 0)) for staff, by_place in shifts.items()}
        self._bottom_lines = [Changes(bottom_lines[staff], 2) for staff in staves]
        self._last_octaves: list[dict[int, int]] = [{} for _ in staves]  # by layer
        self._in_bar: dict[Position, int] = {}
        self._tied: dict[Position, tuple[Head, int]] = {}  # with its alteration

    def give(self) -> None:
        """Give every note its pitch, in the order of time."""
        for bar in sorted(self._heads.by_bar):
            chords = chain.from_iterable(self._heads.by_bar[bar].values())
            self._in_bar = {}
            for head in sorted(chain.from_iterable(chords), key=attrgetter("offset")):
                if not head.index % CHECK_STEPS:
                    self._heads.step(CHECK_STEPS)
                if model := head.model:
                    head.pitch, head.spelling, head.drum_step = model.pitch, model.spelling, model.drum_step
                    head.signs |= model.signs & ~Sign.FERMATA
                    head.drawn |= model.drawn & (TIES | Drawn.REST | Drawn.HIDDEN)
                elif not head.drawn & Drawn.REST:
                    self._give(head)

    def _give(self, head: Head) -> None:
        attributes, staff = head.element.attrib, self._draft.staves[head.staff]
        letter, octave = attributes.get("pname", ""), OCTAVES.get(attributes.get("oct", ""))
        if letter not in NATURALS or octave is None:
            position = self._position(head)
            if position is None:
                return self._give_by_number(head)
            letter, octave = position
        self._last_octaves[head.staff][head.layer] = octave
        if staff.is_drum:
            head.drum_step = steps_above_middle_c(letter.upper(), octave)
            usual = drum_key(staff.name, head.drum_step, bool(head.drawn & Drawn.CROSS_HEAD))
            head.pitch = whole_in(attributes.get("pnum"), usual)
            return

        alter = self._alter(head, attributes, letter, octave)
        natural, spelling = NATURALS[letter]
        natural += 12 * (octave + head.ottava)
        semitones, fifths = self._shifts[head.staff].at(head) if head.staff in self._shifts else (0, 0)
        if "oct.ges" in attributes or "pname.ges" in attributes:
            sounding, spelling = NATURALS.get(attributes.get("pname.ges", ""), NATURALS[letter])
            sounding += 12 * OCTAVES.get(attributes.get("oct.ges", ""), octave + head.ottava)
            if sounding != natural and abs(sounding - natural - semitones) <= 1:
                semitones = fifths = 0  # the transposition is in it already
            natural = sounding
        head.pitch, head.spelling = natural + alter + semitones, spelling + 7 * alter + fifths

    def _position(self, head: Head) -> tuple[str, int] | None:
        """The letter and octave of a note that does not give both in the usual way."""
        get = head.element.get
        letter = (get("pname") or get("pname.ges", "")).strip().lower()
        if letter in NATURALS:
            octave = OCTAVES.get((get("oct") or get("oct.ges", "")).strip())
            if octave is None:
                self._draft.warn_of_bar(head.bar, NO_OCTAVE)
            return letter, self._last_octaves[head.staff].get(head.layer, 4) if octave is None else octave
        if get("loc") or (self._draft.staves[head.staff].is_drum and not get("pnum")):
            step = self._bottom_lines[head.staff].at(head) + whole_in(get("loc"), 4)
            letter, octave = letter_and_octave(step)
            return letter.lower(), octave
        return None

    def _give_by_number(self, head: Head) -> None:
        head.pitch = whole_in(head.element.get("pnum"))
        if head.pitch:
            head.spelling = pitch_and_spelling(*spelt(head.pitch))[1]
        else:
            head.drawn |= Drawn.REST | Drawn.HIDDEN
            self._draft.warn_of_bar(head.bar, NO_PITCH)

    def _alter(self, head: Head, attributes: Attributes, letter: str, octave: int) -> int:
        element, printed_on = head.element, head.staff + head.crossing
        if len(element) and (child := element.find("accid")) is not None:
            attributes = attributes | child.attrib
        alter = None
        if "accid" in attributes and (alter := ALTERS.get(attributes["accid"])) is not None:
            head.drawn |= Drawn.ACCIDENTAL
            self._in_bar[printed_on, letter, octave] = alter
        if "accid.ges" in attributes:
            alter = ALTERS.get(attributes["accid.ges"], alter)
        if self._tied:
            tied_alter = self._end_tie(head, letter, octave)
            alter = tied_alter if alter is None else alter
        if alter is None and self._in_bar:
            alter = self._in_bar.get((printed_on, letter, octave))
        if alter is None:
            alter = self._signatures[printed_on].at(head).get(letter.upper(), 0)
        if head.drawn & Drawn.TIE_START:
            self._tied[self._draft.staves[head.staff].part, letter, octave] = head, alter
        return alter

    def _end_tie(self, head: Head, letter: str, octave: int) -> int | None:
        """The alteration of the note that this one is tied from. Some files mark only where a tie starts."""
        position = self._draft.staves[head.staff].part, letter, octave
        if position not in self._tied:
            return None
        earlier, alter = self._tied[position]
        is_next = (earlier.staff, earlier.layer) == (head.staff, head.layer) and earlier.end <= head.place
        if not (head.drawn & Drawn.TIE_STOP or is_next):
            return None
        del self._tied[position]
        return alter if head.bar - earlier.bar <= 1 else None

"""The contents of one <layer>, as a flat list of what follows what."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from particella.core.formats.mei.definitions import Definitions
from particella.core.formats.mei.groups import group, ratio_of, scale
from particella.core.formats.mei.heads import CHECK_STEPS, Chord, Head, Heads
from particella.core.formats.mei.tree import BROKEN_COPY, whole_in
from particella.core.formats.mei.vocabulary import (
    ARTICULATIONS,
    MENSURAL_VALUES,
    MOST_DOTS,
    ORNAMENT_LETTERS,
    STEMS,
    TIES,
    VALUES,
)
from particella.core.formats.notation.draft import MENSURAL
from particella.core.model.notation import NO_VALUE, QUARTER
from particella.core.model.signs import Drawn, Sign
from particella.core.support.errors import ParticellaError

NO_MODEL = "a copy of something that cannot be found was left out."
UNKNOWN_VALUE = "a note or rest has no length that can be read, so its length was guessed."
RESTS = {
    "rest": Drawn.REST,
    "space": Drawn.REST | Drawn.HIDDEN,
    "mRest": Drawn.REST | Drawn.BAR_REST,
    "multiRest": Drawn.REST | Drawn.BAR_REST,
    "mSpace": Drawn.REST | Drawn.BAR_REST | Drawn.HIDDEN,
}
DEFINITIONS = frozenset(("scoreDef", "staffDef", "clef", "clefGrp", "keySig", "meterSig", "meterSigGrp"))
REPETITIONS = frozenset(("beatRpt", "halfmRpt", "mRpt", "mRpt2", "multiRpt"))
MARKING_ATTRIBUTES = frozenset((
    "artic", "tie", "ornam", "fermata", "stem.mod", "grace", "cue", "size", "fontsize", "visible",
    "head.shape", "headshape", "staff", "num",
))  # fmt: skip


Event = tuple[Element, Chord]
"""A note, chord or rest; or, with an empty chord, a definition or a sign of repetition."""


@dataclass(slots=True)
class Layer:
    heads: Heads
    definitions: Definitions
    bar: int
    staff: int
    number: int
    events: list[Event]
    has_spaces: bool = False
    has_signs: bool = False  # definitions, signs of repetition or a long rest

    def read(self, parent: Element) -> None:
        """Add the events under an element, whose chords have values and ratios but as yet no times."""
        events, has_many = self.events, len(parent) > CHECK_STEPS
        self.heads.step(len(parent))
        for element in parent:
            tag = element.tag
            if BROKEN_COPY in element.attrib:
                self.heads.draft.warn_of_bar(self.bar, NO_MODEL)
            elif tag == "note":
                events.append((element, [self._head(element, element)]))
            elif tag in RESTS:
                events.append((element, [self._head(element, element)]))
                self.has_spaces |= tag == "space"
                self.has_signs |= tag == "multiRest"
            elif tag in ("chord", "tabGrp"):
                events.append((element, self._chord(element)))
            elif tag in DEFINITIONS or tag in REPETITIONS:
                events.append((element, []))
                self.has_signs = True
            elif tag in ("neume", "uneume", "ineume", "syllable"):
                raise ParticellaError(MENSURAL)
            elif len(element):
                first = len(events)
                self.read(element)
                if chords := [chord for _, chord in events[first:] if chord]:
                    group(element, chords)
                    self.heads.step(len(chords))
            if has_many:
                self.heads.step()

    def _chord(self, element: Element) -> Chord:
        notes = list(element.iter("note"))
        self.heads.step(len(notes))
        if not notes:
            chord = [self._head(element, element)]
            chord[0].drawn |= RESTS["space"]
            return chord
        valued = (
            element if "dur" in element.attrib else next((one for one in notes if one.get("dur")), element)
        )
        chord = [self._head(note, note if "dur" in note.attrib else valued) for note in notes]
        stem, articulations = STEMS.get(element.get("stem.dir", ""), 0), element.findall("artic")[:8]
        is_marked = articulations or not MARKING_ATTRIBUTES.isdisjoint(element.attrib)
        for head in chord:
            if is_marked:
                self._mark(head, element, articulations)
            head.drawn |= stem if head is chord[0] else stem | Drawn.IN_CHORD
            head.signs |= chord[0].signs & (Sign.GRACE | Sign.SLASH)
        return chord

    def _head(self, element: Element, valued: Element) -> Head:
        """The head of a note or rest.

        `valued` is the element itself, or what gives the value of a chord's note that has none.
        """
        own, rhythm = element.attrib, valued.attrib
        if "type" in rhythm and rhythm["type"] == "straddle" and "dur.ges" in rhythm:
            # Verovio's mark for what is printed longer than its share of a bar that a line break splits
            rhythm = {"dur": rhythm["dur.ges"], "dots": rhythm.get("dots.ges", "0")}
            own = own | rhythm
        value = VALUES.get(rhythm.get("dur", ""))
        drawn = RESTS.get(element.tag) or STEMS.get(own.get("stem.dir", ""), 0)
        if value is None:
            value = NO_VALUE if drawn & (Drawn.BAR_REST | Drawn.HIDDEN) else self._usual_value(valued)
        dots = 0
        if stated := own.get("dots") or rhythm.get("dots"):
            dots = min(max(whole_in(stated), 0), MOST_DOTS)
        elif len(valued):
            dots = min(len(valued.findall("dot")), MOST_DOTS)
        head = Head(element, self.bar, self.staff, self.number, value, dots, drawn)
        articulations = element.findall("artic") if len(element) else []
        if articulations or not MARKING_ATTRIBUTES.isdisjoint(own):
            self._mark(head, element, articulations)
        return head

    def _usual_value(self, element: Element) -> int:
        """For a note that gives none: the score's default, or else that of the note before."""
        stated = element.get("dur")
        if stated in MENSURAL_VALUES:
            raise ParticellaError(MENSURAL)
        before = next((chord[0].value for _, chord in self.events[:-4:-1] if chord), NO_VALUE)
        value = VALUES.get(element.get("dur.ges") or self.definitions.default_value, before)
        if (stated or value == NO_VALUE) and not element.get("grace"):
            self.heads.draft.warn_of_bar(self.bar, UNKNOWN_VALUE)
        return QUARTER if value == NO_VALUE else value

    def _mark(self, head: Head, element: Element, articulations: list[Element]) -> None:
        """Give a head the signs of its own element, or of its chord's."""
        get = element.attrib.get
        for holder in (element, *articulations):
            for name in holder.get("artic", "").split():
                head.signs |= ARTICULATIONS.get(name, 0)
        for tie in get("tie", "").split():
            head.drawn |= TIES.get(tie, 0)
        head.signs |= ORNAMENT_LETTERS.get(get("ornam", "")[:1], 0) | (Sign.FERMATA if get("fermata") else 0)
        slashes = whole_in(get("stem.mod"))
        if get("grace"):
            head.signs |= Sign.GRACE | (Sign.SLASH if slashes or get("grace") == "unacc" else 0)
        elif 0 < slashes <= 6:
            head.slashes = slashes
        if get("cue") == "true" or "cue" in (get("size"), get("fontsize")):
            head.signs |= Sign.SMALL
            head.drawn |= Drawn.CUE if get("cue") == "true" else 0
        if get("visible") == "false":
            head.drawn |= Drawn.HIDDEN
        if (get("head.shape") or get("headshape")) in ("x", "cross"):
            head.drawn |= Drawn.CROSS_HEAD
        if printed_on := get("staff"):
            head.crossing = self.definitions.staves.get(printed_on, self.staff) - self.staff
        if get("num") and element.tag != "multiRest":
            scale([[head]], *ratio_of(element))

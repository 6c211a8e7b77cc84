"""What each control event adds to the notation."""

import re
from collections.abc import Callable
from typing import ClassVar

from particella.core.formats.mei.controls import ControlEvent
from particella.core.formats.mei.groups import beam
from particella.core.formats.mei.heads import Head, Heads
from particella.core.formats.mei.tree import number_in, text_of, whole_in
from particella.core.formats.mei.vocabulary import OTHER_FORMS, OTTAVAS, USUAL_FORMS, VALUES
from particella.core.formats.notation.signposts import CODA_SIGN, SEGNO_SIGN, with_coda_signs, with_signpost
from particella.core.model.directions import (
    Fingering,
    Line,
    LineKind,
    Metronome,
    Place,
    Slur,
    Style,
    Tempo,
    Words,
)
from particella.core.model.notation import QUARTER
from particella.core.model.signs import Drawn, Sign

STYLES = {"dynam": Style.DYNAMIC, "tempo": Style.TEMPO, "reh": Style.REHEARSAL}
DYNAMIC = re.compile(r"[pfmsrzn]+\b")
PRINTED_METRONOME = re.compile(
    r"[(\[]?\s*(M\.? ?M\.?)?[\s.♩♪\ue000-\uf8ff\U0001d15d-\U0001d16d]*=\s*[0-9]+[)\]]?"
)
FONT_GLYPHS = re.compile("[\ue000-\uf8ff]")
GLYPHS = str.maketrans(
    {"\ue047": SEGNO_SIGN, "\ue048": CODA_SIGN}
    | dict(zip(map(chr, range(0xE520, 0xE527)), "pmfrszn", strict=True))
)
REPEAT_MARKS = {"segno": SEGNO_SIGN, "coda": CODA_SIGN, "daCapo": "D.C.", "dalSegno": "D.S.", "fine": "Fine"}
NO_OTTAVA = "an octave line has no end that can be found, so it was ended with its bar."
DOUBLED = "notes marked to be doubled at the octave are played only as written."


class MarkReader:
    def __init__(self, heads: Heads) -> None:
        self._heads, self._draft, self._add = heads, heads.draft, heads.draft.directions.append
        self._pedals: list[tuple[Place, bool, int]] = []  # whether it goes down, and the staff
        self._coda_signs: set[int] = set()

    def read(self, control: ControlEvent) -> None:
        if reader := self._READERS.get(control.element.tag):
            reader(self, control)
        self._heads.step(8)

    def finish(self) -> None:
        draft = self._draft
        if self._coda_signs:
            draft.bars[:] = with_coda_signs(draft.bars, self._coda_signs)
        down: dict[int, Line] = {}  # by part
        for place, goes_down, staff in sorted(self._pedals):
            last = down.pop(draft.staves[staff].part, None)
            if last and last.place < place:
                self._add(last._replace(end=place))
            if goes_down:
                down[draft.staves[staff].part] = Line(place, Place(len(draft.bars), 0), staff, LineKind.PEDAL)
        draft.directions += down.values()

    def _words(self, control: ControlEvent) -> None:
        element, place, bars = control.element, control.place, self._draft.bars
        text = text_of(element).translate(GLYPHS) or REPEAT_MARKS.get(element.get("func", ""), "")
        style = STYLES.get(element.tag, Style.PLAIN)
        if style is Style.TEMPO and self._tempo(control, place):
            text = PRINTED_METRONOME.sub("", text)
        text = FONT_GLYPHS.sub("", text).strip()
        if text == SEGNO_SIGN:
            bars[place.bar] = bars[place.bar]._replace(has_segno=True)
        elif text == CODA_SIGN:
            self._coda_signs.add(place.bar + bool(place.offset))
        elif text:
            said = REPEAT_MARKS.get(element.get("func", ""), "")
            bars[place.bar] = with_signpost(with_signpost(bars[place.bar], said), text)
            is_below = element.get("place", "below" if style is Style.DYNAMIC else "") in ("below", "between")
            pieces = [(text, style)]
            if style is Style.DYNAMIC:  # as in "p dolce"
                letters = match[0] if (match := DYNAMIC.match(text)) else ""
                pieces = [(letters, style), (text[len(letters) :].strip(), Style.PLAIN)]
            for staff in self._one_of_each_part(control) if style is Style.DYNAMIC else [control.staff]:
                self._draft.directions += [
                    Words(place, staff, *piece, is_below) for piece in pieces if piece[0]
                ]

    def _one_of_each_part(self, control: ControlEvent) -> list[int]:
        return list({self._draft.staves[staff].part: staff for staff in control.all_staves[::-1]}.values())

    def _tempo(self, control: ControlEvent, place: Place) -> bool:
        """Returns whether there is a metronome mark. Without @mm.unit, it counts the metre's unit."""
        get, metre = control.element.get, self._draft.bars[place.bar].metre
        microseconds = number_in(get("midi.mspb", "")[:-3]) * 1000
        if speed := number_in(get("midi.bpm")) or (60e6 / microseconds if microseconds else 0):
            self._add(Tempo(place, speed))
        if (per_minute := number_in(get("mm"))) > 0:
            value = VALUES.get(get("mm.unit") or str(metre.unit if metre else 4), QUARTER)
            self._add(Metronome(place, value, min(max(whole_in(get("mm.dots")), 0), 3), per_minute))
        return per_minute > 0

    def _ornament(self, control: ControlEvent) -> None:
        tag = control.element.tag
        sign = OTHER_FORMS.get((tag, control.element.get("form", "")), USUAL_FORMS[tag])
        chord = control.first_chord()
        for head in chord if tag == "fermata" else self._named_heads(control, "startid") or chord[-1:]:
            head.signs |= sign

    def _named_heads(self, control: ControlEvent, attribute: str) -> list[Head]:
        """The one note that is named, or all of the chord that is."""
        chord, element = control.named(attribute), control.tree.find(control.element.get(attribute))
        self._heads.step(len(chord))
        return [head for head in chord if head.element is element] or chord

    def _slur(self, control: ControlEvent) -> None:
        first, last = control.first_chord(), control.last_chord()
        if first and last and first is not last and first[0].place <= last[0].place:
            self._add(Slur(first[0].index, last[0].index))

    def _tie(self, control: ControlEvent) -> None:
        firsts = self._named_heads(control, "startid") or control.first_chord()
        lasts = self._named_heads(control, "endid") or control.last_chord()
        if len(firsts) > 1 or len(lasts) > 1:
            shared = set(map(_letter_and_octave, firsts)).intersection(map(_letter_and_octave, lasts))
            firsts, lasts = (
                [one for one in ends if _letter_and_octave(one) in shared] for ends in (firsts, lasts)
            )
        for heads, drawn in ((firsts, Drawn.TIE_START), (lasts, Drawn.TIE_STOP)):
            for head in heads:
                head.drawn |= 0 if head.drawn & Drawn.REST else drawn

    def _arpeggio(self, control: ControlEvent) -> None:
        if control.element.get("order") != "nonarp":  # that is a bracket, which forbids one
            chords = [chord for chord in (*control.listed(), control.named("startid")) if chord]
            for chord in chords or [control.chord_at(control.place, staff) for staff in control.all_staves]:
                self._heads.step(len(chord))
                for head in chord:
                    head.signs |= Sign.ARPEGGIO

    def _beam(self, control: ControlEvent) -> None:
        first, last = control.first_chord(), control.last_chord()
        if first and last and len({(head.bar, head.staff, head.layer) for head in (first[0], last[0])}) == 1:
            beam(self._heads.between(first[0], last[0]))

    def _fingering(self, control: ControlEvent) -> None:
        heads, text = self._named_heads(control, "startid") or control.first_chord(), text_of(control.element)
        if heads and text:
            self._add(Fingering(heads[0].index, text))

    def _hairpin(self, control: ControlEvent) -> None:
        place, end, last = control.place, control.last_place, control.named("endid")
        if last or end is None or end <= place:
            last = last or control.first_chord()
            end = last[0].end if last else place
        kind = LineKind.DIMINUENDO if control.element.get("form") == "dim" else LineKind.CRESCENDO
        for staff in self._one_of_each_part(control) if end > place else ():
            self._add(Line(place, end, staff, kind, is_below=control.element.get("place") != "above"))

    def _pedal(self, control: ControlEvent) -> None:
        if control.element.get("func", "sustain") == "sustain":
            self._pedals.append((control.place, control.element.get("dir") != "up", control.staff))
            if end := control.last_place:
                self._pedals.append((end, False, control.staff))

    def _ottava(self, control: ControlEvent) -> None:
        """The notes under the line are written where they are printed, and sound higher or lower."""
        element, place, last = control.element, control.place, control.last_chord()
        if element.get("coll"):
            self._draft.warn_of_bar(place.bar, DOUBLED)
            return
        if control.last_place is None:
            self._draft.warn_of_bar(place.bar, NO_OTTAVA)
        end = last[0].end if last else Place((control.last_place or place).bar + 1, 0)
        octaves = OTTAVAS.get(element.get("dis", ""), 1) * (-1 if element.get("dis.place") == "below" else 1)
        layers = [whole_in(number) - 1 for number in element.get("layer", "").split()[:16]]
        for staff in control.all_staves if end > place else ():
            self._add(Line(place, end, staff, LineKind.OTTAVA, octaves, is_below=octaves < 0))
            part = self._draft.staves[staff].part
            fellows = [index for index, one in enumerate(self._draft.staves) if one.part == part]
            for bar in range(place.bar, end.bar + 1):
                for head in (
                    head for one in fellows for chord in self._heads.in_bar(bar, one) for head in chord
                ):
                    is_under = head.staff + head.crossing == staff and (not layers or head.layer in layers)
                    if is_under and place <= head.place < end:
                        head.ottava = octaves

    _READERS: ClassVar[dict[str, Callable[["MarkReader", ControlEvent], None]]] = {
        **dict.fromkeys(("dir", "dynam", "tempo", "reh", "repeatMark"), _words),
        **dict.fromkeys(USUAL_FORMS, _ornament),
        **dict.fromkeys(("slur", "phrase"), _slur),
        "tie": _tie,
        "arpeg": _arpeggio,
        "beamSpan": _beam,
        "fing": _fingering,
        "hairpin": _hairpin,
        "pedal": _pedal,
        "octave": _ottava,
    }


def _letter_and_octave(head: Head) -> tuple[str | None, str | None]:
    return head.element.get("pname"), head.element.get("oct")

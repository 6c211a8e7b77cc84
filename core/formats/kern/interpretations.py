"""Tandem interpretations: clefs, keys, transposition, tempo, ottava and pedal."""

import re

from particella.core.formats.kern.instrument_codes import INSTRUMENTS
from particella.core.formats.kern.notes import Notes
from particella.core.formats.kern.records import Record
from particella.core.formats.kern.spines import Spine
from particella.core.formats.kern.staves import header_of
from particella.core.formats.notation.draft import Draft
from particella.core.model.directions import (
    Clef,
    Direction,
    Instrument,
    Key,
    Line,
    LineKind,
    Place,
    Tempo,
    Transposition,
)
from particella.core.model.notation import USUAL_CLEF_LINES
from particella.core.model.spelling import fifths_in, printable_fifths

CLEF = re.compile(r"\*clef([GFCX])(v*)(\^*)([1-5]?)")
SIGNATURE = re.compile(r"\*k\[([a-gA-G#n-]{0,30})\]")
TONIC = re.compile(r"\*([a-gA-G])[#-]?:")
TRANSPOSITION = re.compile(r"\*ITrd(-?[0-9]{1,2})c(-?[0-9]{1,2})")
TEMPO = re.compile(r"\*MM=?([0-9]{1,4}(?:\.[0-9]{1,9})?)")
STAFF = re.compile(r"\*staff([0-9]{1,4})$")
OTTAVAS = {"8va": 1, "8ba": -1, "8vb": -1, "15ma": 2, "15ba": -2, "15mb": -2}


class Interpretations:
    def __init__(self, draft: Draft, notes: Notes) -> None:
        self._draft, self._notes = draft, notes
        self._stated: dict[tuple[type, Place, int], Direction] = {}  # each spine of a staff repeats them
        self._keys: dict[int, Key] = {}  # at concert pitch, as the notes are
        self._shifts: dict[int, int] = {}  # from there to the printed key, in fifths
        self._open_lines: dict[tuple[int, LineKind], Line] = {}

    def read(self, record: Record, place: Place) -> None:
        for spine, text in zip(record.spines, record.fields, strict=True):
            if text == "*":
                continue
            staff = spine.column.staff
            if tempo := TEMPO.match(text):
                self._state(Tempo(place, float(tempo[1])), place, 0)
            elif text in ("*ped", "*Xped"):
                self._switch(Line(place, place, staff, LineKind.PEDAL), is_on=text == "*ped")
            elif spine.is_kern:
                self._read_pitch_sign(text, place, staff)
                self._read_manner(text, place, spine)

    def finish(self, end: Place) -> None:
        self._draft.directions += self._stated.values()
        self._draft.directions += [line._replace(end=end) for line in self._open_lines.values()]

    def _read_pitch_sign(self, text: str, place: Place, staff: int) -> None:
        key = self._keys.get(staff)
        if clef := CLEF.match(text):
            sign = "percussion" if clef[1] == "X" else clef[1]
            octave = min(len(clef[3]), 2) - min(len(clef[2]), 2)
            self._state(
                Clef(place, staff, sign, int(clef[4] or USUAL_CLEF_LINES[sign]), octave), place, staff
            )
        elif signature := SIGNATURE.match(text):
            fifths = signature[1].count("#") - signature[1].count("-")
            self._set_key(Key(place, staff, fifths, bool(key and key.place == place and key.is_minor)))
        elif tonic := TONIC.match(text):
            if key is None or key.place == place:  # elsewhere it is an analyst's remark
                self._set_key(Key(place, staff, key.fifths if key else 0, tonic[1].islower()))
        elif interval := TRANSPOSITION.match(text):  # from the sound to what is printed
            steps, semitones = int(interval[1]), int(interval[2])
            if abs(fifths_in(steps, semitones)) <= 12:
                self._state(Transposition(place, staff, -steps, -semitones), place, staff)
                self._shifts[staff] = fifths_in(steps, semitones)
                self._set_key(key._replace(place=place) if key else Key(place, staff, 0))
        elif octaves := OTTAVAS.get(text.lstrip("*X")):
            ottava = Line(place, place, staff, LineKind.OTTAVA, octaves, is_below=octaves < 0)
            self._switch(ottava, is_on=not text.startswith("*X"))

    def _read_manner(self, text: str, place: Place, spine: Spine) -> None:
        staff = spine.column.staff
        if text in ("*cue", "*Xcue"):
            (self._notes.small_staves.add if text == "*cue" else self._notes.small_staves.discard)(staff)
        elif text in ("*tuplet", "*Xtuplet"):
            unmarked = self._notes.unmarked_staves
            (unmarked.add if text == "*Xtuplet" else unmarked.discard)(staff)
        elif place == (0, 0):
            return
        elif text.startswith("*I") and text[2:] in INSTRUMENTS:
            self._state(Instrument(place, staff, INSTRUMENTS[text[2:]][1]), place, staff)
        elif (moved := STAFF.match(text)) and (own := header_of(spine.column).staff):
            crossing = int(moved[1]) - int(own)
            spine.crossing = crossing if abs(crossing) <= 2 else 0

    def _set_key(self, key: Key) -> None:
        self._keys[key.staff] = key
        printed = printable_fifths(key.fifths + self._shifts.get(key.staff, 0))
        self._state(key._replace(fifths=printed), key.place, key.staff)

    def _state(self, direction: Direction, place: Place, staff: int) -> None:
        self._stated[type(direction), place, staff] = direction

    def _switch(self, line: Line, is_on: bool) -> None:
        """End the staff's line of this kind, and start the new one if it is on."""
        last = self._open_lines.pop((line.staff, line.kind), None)
        if last and last.place < line.place:
            self._draft.directions.append(last._replace(end=line.place))
        if is_on:
            self._open_lines[line.staff, line.kind] = line

"""What a kern file says in words and letters: its title, directions, dynamics and lyrics."""

import re

from particella.core.formats.kern.notes import Notes
from particella.core.formats.kern.records import Record
from particella.core.formats.kern.spines import Column
from particella.core.formats.kern.staves import LYRICS
from particella.core.formats.kern.text import plain_text
from particella.core.formats.notation.draft import Draft
from particella.core.formats.notation.signposts import SEGNO_SIGN, with_signpost
from particella.core.model.directions import (
    Fingering,
    Line,
    LineKind,
    Metronome,
    Place,
    Style,
    Syllable,
    Words,
)
from particella.core.model.notation import EIGHTH, HALF, QUARTER, SIXTEENTH, WHOLE
from particella.core.model.signs import Drawn

REFERENCE = re.compile(r"!!!(OTL|COM|OMD)[0-9]?(?:@+[A-Za-z]*)? *:(.*)")
VALUES = {"whole": WHOLE, "half": HALF, "quarter": QUARTER, "eighth": EIGHTH, "sixteenth": SIXTEENTH}
METRONOME = re.compile(rf"\(?(?:M\.? ?M\.? ?)?\[({'|'.join(VALUES)})(-dot)?\] ?= ?([0-9]{{1,3}})\)?")
DYNAMIC_SIGN = re.compile(r"[a-zA-Z][a-zA-Z.]*|[<>\[\]]")
DYNAMIC_LETTERS = re.compile(r"[pfmsrz]+")
HAIRPINS = {"<": LineKind.CRESCENDO, ">": LineKind.DIMINUENDO}
HAIRPIN_WORDS = {LineKind.CRESCENDO: "cresc.", LineKind.DIMINUENDO: "dim."}


class Wording:
    def __init__(self, draft: Draft, notes: Notes) -> None:
        self._draft, self._notes = draft, notes
        self._hairpins: dict[Column, Line] = {}  # the open ones, each as far as it is known to reach

    def read_reference(self, line: str, place: Place, is_after_music: bool) -> None:
        """Titles and tempo words. Many files list them at the end, where they concern the beginning."""
        draft, reference = self._draft, REFERENCE.match(line)
        if not reference or not (text := plain_text(reference[2])):
            return
        if reference[1] == "OTL":
            draft.title = draft.title or text
        elif reference[1] == "COM":
            surname, _, given = text.partition(", ")
            draft.composer = draft.composer or (text if "," in given else f"{given} {surname}".strip())
        else:
            self._add_words(Words(Place(0, 0) if is_after_music else place, 0, text, Style.TEMPO))

    def read_layout(self, record: Record, place: Place) -> None:
        """Words to print, as in !LO:TX:b:i:t=dolce."""
        for position, text in enumerate(record.fields):
            if text.lstrip("!").startswith("LO:TX:"):
                options = text.split(":")
                words = next((plain_text(option[2:]) for option in options if option.startswith("t=")), "")
                staff = 0 if text.startswith("!!") else record.spines[position].column.staff
                style = Style.TEMPO if "tempo" in options else Style.PLAIN
                if "problem" not in options:  # an encoder's remark
                    self._add_words(Words(place, staff, words, style, is_below="b" in options))

    def read_data(self, record: Record, place: Place) -> None:
        for spine, text in zip(record.spines, record.fields, strict=True):
            if text != "." and not spine.is_kern:
                if spine.column.kind in ("**dynam", "**dyn"):
                    self._read_dynamics(spine.column, text, place)
                elif spine.column.kind in LYRICS:
                    self._read_syllable(spine.column, text, record)
                elif (
                    spine.column.kind == "**fing" and (symbol := self._sung(spine.column, record)) is not None
                ):
                    self._draft.directions.append(Fingering(symbol, plain_text(text)))

    def finish(self) -> None:
        for column in list(self._hairpins):
            self._end_hairpin(column)

    def _add_words(self, words: Words) -> None:
        if mark := METRONOME.search(words.text):
            self._draft.directions.append(
                Metronome(words.place, VALUES[mark[1]], 1 if mark[2] else 0, int(mark[3]))
            )
            words = words._replace(text=METRONOME.sub("", words.text).strip(), style=Style.TEMPO)
        bars = self._draft.bars
        if bars and words.text in (SEGNO_SIGN, "[segno]"):
            bars[words.place.bar] = bars[words.place.bar]._replace(has_segno=True)
        elif words.text:
            if bars:
                bars[words.place.bar] = with_signpost(bars[words.place.bar], words.text)
            self._draft.directions.append(words)

    def _read_dynamics(self, column: Column, text: str, place: Place) -> None:
        """A hairpin opens with < or >, goes on with ( or ), and closes with [ or ]."""
        if column in self._hairpins and not {"(", ")", "[", "]"}.isdisjoint(text):
            self._hairpins[column] = self._hairpins[column]._replace(end=place)
        for sign in DYNAMIC_SIGN.findall(text[:40]):
            hairpin = self._hairpins.get(column)
            if hairpin and sign in "[]" and (hairpin.place == place or sign * 2 in text):
                self._hairpins[column] = hairpin._replace(end=self._end_of_notes(column, place))
            self._end_hairpin(column)
            if sign in HAIRPINS:
                self._hairpins[column] = Line(place, place, column.staff, HAIRPINS[sign])
            elif sign not in "[]" and (letters := sign.rstrip("XYxy")):
                style = Style.DYNAMIC if DYNAMIC_LETTERS.fullmatch(letters) else Style.PLAIN
                self._draft.directions.append(Words(place, column.staff, letters, style, is_below=True))

    def _end_hairpin(self, column: Column) -> None:
        """One that never goes on stands for the word."""
        if line := self._hairpins.pop(column, None):
            words = Words(line.place, line.staff, HAIRPIN_WORDS[line.kind], is_below=True)
            self._draft.directions.append(line if line.end > line.place else words)

    def _end_of_notes(self, column: Column, place: Place) -> Place:
        latest = [self._draft.symbols[indices[0]] for indices in self._notes.latest.values()]
        ends = [symbol.offset + symbol.length for symbol in latest if symbol.staff == column.staff]
        return Place(place.bar, max((place.offset, *ends)))

    def _read_syllable(self, column: Column, text: str, record: Record) -> None:
        symbol, syllable = self._sung(column, record), plain_text(text.strip("-|_"))
        if symbol is not None and syllable:
            self._draft.directions.append(Syllable(symbol, column.verse, syllable, text.endswith("-")))

    def _sung(self, column: Column, record: Record) -> int | None:
        """The note of this line that a spine of lyrics or fingerings stands beside."""
        for spine, token in record.notes.items():
            if spine.column is column.owner and not token.is_grace and not token.heads[0].drawn & Drawn.REST:
                return self._notes.latest[spine][0]
        return None

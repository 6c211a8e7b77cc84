"""What is attached to a note: its <notations> and its lyrics."""

import re
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.directions import dynamic_letters
from particella.core.formats.musicxml.reading.spans import Spans
from particella.core.formats.musicxml.reading.values import is_hidden, one_line, whole
from particella.core.formats.musicxml.vocabulary import (
    ARTICULATIONS,
    ORNAMENTS,
    OTHER_ARTICULATIONS,
    OTHER_ORNAMENTS,
)
from particella.core.model.directions import Fingering, Place, Slur, Style, Syllable, Words
from particella.core.model.signs import Drawn, Sign

SIGNS = ARTICULATIONS | OTHER_ARTICULATIONS | ORNAMENTS | OTHER_ORNAMENTS
TIES = {"start": Drawn.TIE_START, "stop": Drawn.TIE_STOP, "continue": Drawn.TIE_START | Drawn.TIE_STOP}
TREMOLOS = {"start": Sign.TREMOLO_FIRST, "stop": Sign.TREMOLO_SECOND}
UNMEASURED_SLASHES = 3
VERSE = re.compile(r"[0-9]{1,2}$")  # Sibelius writes "part1verse2"


class NotationReader:
    """Reads the marks and lyrics of a part's notes.

    Each method reads for the symbol that the draft will be given next.
    """

    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._draft = cursor, cursor.draft
        self._slurs: Spans[int, int] = Spans()
        self._open_tuplets: set[str] = set()

    def start_bar(self) -> None:
        self._open_tuplets.clear()

    def read(self, note: Element, onset: int, staff: int) -> tuple[int, int, int]:
        """The note's bits of `Sign` and of `Drawn`, and its tremolo's slashes."""
        signs = drawn = slashes = 0
        slurs = []
        for notations in note.findall("notations"):
            for mark in notations:
                match mark.tag:
                    case "slur":
                        slurs.append(mark)
                    case "articulations" | "ornaments":
                        for sign in mark:
                            signs |= SIGNS.get(sign.tag, 0)
                            if sign.tag == "tremolo":
                                signs |= TREMOLOS.get(sign.get("type", ""), 0)
                                slashes = whole(sign.text, UNMEASURED_SLASHES, 1, 8)
                    case "tied":
                        drawn |= TIES.get(mark.get("type", ""), 0)
                    case "tuplet":
                        drawn |= self._tuplet(mark, is_hidden(notations))
                    case "fermata":
                        signs |= Sign.FERMATA
                    case "arpeggiate":
                        signs |= Sign.ARPEGGIO
                    case "technical":
                        self._fingering(mark)
                    case "dynamics":
                        self._dynamics(mark, Place(self._cursor.bar, onset), staff)
        if slurs:
            self._read_slurs(slurs, Place(self._cursor.bar, onset))
        return signs, drawn, slashes

    def read_lyrics(self, note: Element) -> None:
        verse = 0
        for lyric in note.findall("lyric"):
            number = VERSE.search(lyric.get("number", ""))
            verse = max(int(number[0]), 1) if number else verse + 1
            text = "‿".join(filter(None, (one_line(piece.text) for piece in lyric.findall("text"))))
            if text and not is_hidden(lyric):
                syllabics = lyric.findall("syllabic")
                goes_on = bool(syllabics) and syllabics[-1].text in ("begin", "middle")
                self._draft.directions.append(Syllable(len(self._draft.symbols), verse, text, goes_on))

    def finish(self) -> None:
        self._draft.directions += [Slur(first, last) for first, last in self._slurs.pairs if first != last]

    def _read_slurs(self, slurs: list[Element], place: Place) -> None:
        """Stops come first, since one slur may end where the next of the same number starts."""
        symbol = len(self._draft.symbols)
        for slur in slurs:
            if slur.get("type") == "stop":
                self._slurs.stop(slur.get("number", "1"), place, symbol)
        for slur in slurs:
            if slur.get("type") == "start":
                self._slurs.start(slur.get("number", "1"), place, symbol)

    def _tuplet(self, tuplet: Element, is_unprinted: bool) -> int:
        """Of nested tuplets, only the outermost is marked."""
        number, open_tuplets = tuplet.get("number", "1"), self._open_tuplets
        if tuplet.get("type") == "stop":
            open_tuplets.discard(number)
            return 0 if open_tuplets else Drawn.TUPLET_STOP
        open_tuplets.add(number)
        if len(open_tuplets) > 1:
            return 0
        is_unprinted |= tuplet.get("show-number") == "none" and tuplet.get("bracket") != "yes"
        return Drawn.TUPLET_START | (Drawn.TUPLET_UNMARKED if is_unprinted else 0)

    def _fingering(self, technical: Element) -> None:
        for fingering in technical.findall("fingering"):
            if text := one_line(fingering.text):
                self._draft.directions.append(Fingering(len(self._draft.symbols), text))

    def _dynamics(self, dynamics: Element, place: Place, staff: int) -> None:
        is_below = dynamics.get("placement") != "above"
        for letters in dynamic_letters(dynamics):
            self._draft.directions.append(Words(place, staff, letters, Style.DYNAMIC, is_below))

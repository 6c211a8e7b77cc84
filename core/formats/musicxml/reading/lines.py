"""Hairpins, pedal marks and octave lines."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.spans import Spans
from particella.core.formats.musicxml.reading.values import whole
from particella.core.formats.musicxml.vocabulary import WEDGES
from particella.core.model.directions import Line, LineKind, Place

OCTAVE_SHIFTS = {"down": 1, "up": -1}  # the type says which way the printed notes were moved


class LineReader:
    def __init__(self) -> None:
        self._spans: Spans[Line, Place] = Spans()
        self._pedal_marks: dict[Place, dict[bool, int]] = defaultdict(dict)  # the staff, by "it goes down"

    def read(self, mark: Element, place: Place, staff: int, is_below: bool) -> None:
        kind, key = mark.get("type", ""), (mark.tag, mark.get("number", "1"))
        if mark.tag == "pedal":
            if kind in ("start", "change", "resume"):
                self._pedal_marks[place][True] = staff
            elif kind in ("stop", "discontinue"):
                self._pedal_marks[place][False] = staff
        elif kind == "stop":
            self._spans.stop(key, place, place)
        elif kind in WEDGES:
            self._spans.start(key, place, Line(place, place, staff, WEDGES[kind], is_below=is_below))
        elif kind in OCTAVE_SHIFTS:
            octaves = OCTAVE_SHIFTS[kind] * max(whole(mark.get("size"), 8, 1, 22) // 7, 1)
            self._spans.start(key, place, Line(place, place, staff, LineKind.OTTAVA, octaves, octaves < 0))

    def lines(self) -> Iterator[Line]:
        """All the part's lines. A line that is never stopped ends with its bar."""
        for line, end in self._spans.pairs:
            if end > line.place:
                yield line._replace(end=end)
        for line in self._spans.unstopped:
            yield line._replace(end=Place(line.place.bar + 1, 0))
        places = sorted(self._pedal_marks)
        for place, following in zip(places, [*places[1:], None], strict=False):
            staff = self._pedal_marks[place].get(True)
            if staff is not None:
                yield Line(place, following or Place(place.bar + 1, 0), staff, LineKind.PEDAL)

"""Noteheads and rests while an MEI file is read, when later elements may still change them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from xml.etree.ElementTree import Element

from particella.core.formats.notation.draft import Draft, Row
from particella.core.model.directions import Place
from particella.core.model.notation import NO_VALUE, Symbol
from particella.core.model.signs import Drawn, Sign

CHECK_STEPS = 512
UNFINISHED = Symbol(0, 0, 0, 0, 0)


@dataclass(eq=False, slots=True)
class Head:
    """A `Symbol` that can be changed."""

    element: Element
    bar: int
    staff: int
    layer: int
    value: int = NO_VALUE
    dots: int = 0
    drawn: int = 0
    tuplet_actual: int = 1
    tuplet_normal: int = 1
    signs: int = 0
    slashes: int = 0
    crossing: int = 0
    offset: int = 0
    length: int = 0
    pitch: int = 0
    spelling: int = 0
    drum_step: int = 0
    index: int = -1  # among the draft's symbols
    ottava: int = 0
    model: "Head | None" = None  # what it repeats, under a sign of repetition

    @property
    def place(self) -> Place:
        return Place(self.bar, self.offset)

    @property
    def end(self) -> Place:
        return Place(self.bar, self.offset + self.length)


Chord = list[Head]
"""What stands on one stem, or one rest."""


class Onsets:
    """The chords of one bar of a staff, found by their time."""

    def __init__(self, chords: list[Chord]) -> None:
        self.offsets = sorted(chord[0].offset for chord in chords)
        self.end = max((chord[0].offset + chord[0].length for chord in chords), default=0)
        on_beat = [chord for chord in reversed(chords) if not chord[0].signs & Sign.GRACE]
        self._all = sorted(on_beat, key=lambda chord: (chord[0].offset, not chord[0].drawn & Drawn.REST))
        self._by_layer: dict[int, list[Chord]] = defaultdict(list)
        for chord in self._all:
            self._by_layer[chord[0].layer].append(chord)

    def last_begun(self, offset: int, layer: int) -> Chord:
        """In this layer, or else in any. Of those that begin together, the first that is no rest."""
        for chords in (self._by_layer.get(layer, []), self._all):
            if begun := bisect_right(chords, offset, key=lambda chord: chord[0].offset):
                return chords[begun - 1]
        return []


class Heads:
    """All heads of a score, found by their bar and staff or by their element."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.done, self.total = 0, 1  # measures
        self.by_bar: dict[int, dict[int, list[Chord]]] = defaultdict(lambda: defaultdict(list))  # and staff
        self.named: list[tuple[Element, Chord]] = []  # each element that may be pointed at, and its chord
        self._all: list[Head] = []
        self._onsets: dict[tuple[int, int], Onsets] = {}
        self._steps = 0

    def step(self, steps: int = 1) -> None:
        """Count some work, and now and then let the draft report progress and enforce its limits."""
        self._steps += steps
        if self._steps >= CHECK_STEPS:
            self._steps = 0
            self.draft.check(self.done, self.total)

    def add(self, bar: int, staff: int, chords: list[Chord]) -> None:
        """Keep chords whose times are known, and reserve their symbols."""
        heads = self._all
        first = len(heads)
        for chord in chords:
            for head in chord:
                head.index = len(heads)
                heads.append(head)
        count = len(heads) - first
        self.draft.symbols += [UNFINISHED] * count
        self.by_bar[bar][staff] += chords
        self.step(count)

    @cached_property
    def _by_element(self) -> dict[Element | None, Chord]:
        return dict(self.named)

    @cached_property
    def _copies(self) -> dict[Element | None, list[Chord]]:
        """Every reading of each element, if some are read more than once."""
        readings: dict[Element | None, list[Chord]] = defaultdict(list)
        for element, chord in self.named if len(self._by_element) < len(self.named) else ():
            self.step()
            readings[element].append(chord)
        return readings

    def chord_of(self, element: Element | None, bar: int) -> Chord:
        """The chord that holds an element, at its first reading from this bar on; empty if there is none.

        Ask only when all measures have been read.
        """
        if element not in self._copies:
            return self._by_element.get(element, [])
        readings = self._copies[element]
        first = bisect_left(readings, bar, key=lambda chord: chord[0].bar)
        return readings[min(first, len(readings) - 1)]

    def in_bar(self, bar: int, staff: int) -> list[Chord]:
        chords = self.by_bar[bar].get(staff, []) if bar in self.by_bar else []
        self.step(1 + len(chords))
        return chords

    def onsets(self, bar: int, staff: int) -> Onsets:
        """The chords of a bar and staff by time. Ask only when all measures have been read."""
        if (bar, staff) not in self._onsets:
            self._onsets[bar, staff] = Onsets(self.in_bar(bar, staff))
        return self._onsets[bar, staff]

    def between(self, first: Head, last: Head) -> list[Chord]:
        """The chords of one bar and staff from that of one head to that of another, as they were read."""
        chords = self.by_bar[first.bar][first.staff]
        start = bisect_left(chords, first.index, key=lambda chord: chord[0].index)
        stop = bisect_right(chords, last.index, key=lambda chord: chord[0].index)
        self.step(max(stop - start, 0))
        return chords[start:stop]

    def rows(self) -> Iterator[Row]:
        """What takes the place of each reserved symbol."""
        return map(attrgetter(*Symbol._fields), self._all)

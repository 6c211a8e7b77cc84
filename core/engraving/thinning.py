"""Which slurs, words, lines and clefs a reduced score keeps, and where they move."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import accumulate

import numpy as np

from particella.core.engraving.words import is_for_everyone, what_lasts
from particella.core.engraving.written import REMOVED, WrittenScore
from particella.core.model.directions import (
    Clef,
    Direction,
    Line,
    LineKind,
    Place,
    Slur,
    Style,
    Syllable,
    Words,
)
from particella.core.support.arrays import is_among

NEVER = Place(2**31, 0)


def with_thinned_directions(written: WrittenScore) -> WrittenScore:
    """Marks stay where their notes do. A dynamic or a clef of a removed passage waits for the next entry."""
    notation = written.notation
    kept = _KeptNotes(written)
    directions: list[Direction] = []
    lasting: dict[tuple[int, bool], list[Words]] = defaultdict(list)  # by part; dynamics, and ways of playing
    clefs: dict[int, list[Clef]] = defaultdict(list)
    verses: dict[tuple[int, int], list[Syllable]] = defaultdict(list)
    for one in notation.directions:
        if isinstance(one, Slur):
            directions += kept.slur(one)
        elif isinstance(one, Syllable):
            verses[int(notation.symbols["staff"][one.symbol]), one.verse].append(one)
        elif isinstance(one, Line):
            directions += kept.line(one)
        elif isinstance(one, Clef):
            clefs[one.staff].append(one)
        elif not isinstance(one, Words) or is_for_everyone(one):
            directions.append(one)
        elif what_lasts(one):
            lasting[notation.staves[one.staff].part, one.style is Style.DYNAMIC].append(one)
        elif kept.of_part(one.staff).sounds_at(one.place) or (
            one.style is Style.PLAIN and kept.of_part(one.staff).next_onset(one.place).bar == one.place.bar
        ):
            directions.append(one)
    for verse in verses.values():
        directions += _sung_syllables(sorted(verse), kept)
    accents: dict[int, set[Place]] = defaultdict(set)
    for one in directions:
        if isinstance(one, Words) and one.style is Style.DYNAMIC:
            accents[notation.staves[one.staff].part].add(one.place)
    for (part, is_dynamic), words in lasting.items():
        words.sort(key=lambda one: one.place)
        directions += _carried_words(words, kept.of_part(words[0].staff), accents[part] if is_dynamic else ())
    for staff, own in clefs.items():
        directions += _carried_clefs(sorted(own, key=lambda one: one.place), kept.of_staff(staff))
    return written.changed(directions=tuple(directions))


class _Notes:
    """When the kept notes of a staff or of a part begin and end."""

    def __init__(self, onsets: list[tuple[int, int]], ends: list[tuple[int, int]]) -> None:
        self._onsets = onsets
        self._reach = list(accumulate(ends, max))

    def sounds_at(self, place: Place) -> bool:
        count = bisect_right(self._onsets, place)
        return count > 0 and (self._reach[count - 1] > place or self._onsets[count - 1] == place)

    def next_onset(self, place: Place) -> Place:
        count = bisect_left(self._onsets, place)
        return Place(*self._onsets[count]) if count < len(self._onsets) else NEVER

    def end_of_those_before(self, place: Place) -> Place:
        return Place(*self._reach[bisect_left(self._onsets, place) - 1])


class _KeptNotes:
    def __init__(self, written: WrittenScore) -> None:
        self._written, self._symbols = written, written.notation.symbols
        rows = np.flatnonzero(written.is_head)
        self._rows = rows[np.lexsort((self._symbols["offset"][rows], self._symbols["bar"][rows]))]
        self._heads = self._symbols[self._rows]
        self._is_removed = (written.note_of_symbol == REMOVED).tolist()
        self._found: dict[tuple[int, ...], _Notes] = {}
        self._layers: dict[tuple[int, int], tuple[list[tuple[int, int, bool]], list[int]]] = {}

    def of_staff(self, staff: int) -> _Notes:
        return self._of_staves((staff,))

    def of_part(self, staff: int) -> _Notes:
        staves = self._written.notation.staves
        return self._of_staves(
            tuple(index for index, one in enumerate(staves) if one.part == staves[staff].part)
        )

    def slur(self, slur: Slur) -> list[Slur]:
        """An end that is removed moves inward, to a kept note of its layer. A slur over rests goes."""
        first, last = slur
        if self._is_mostly_removed(slur):
            return []
        if not self._is_removed[first] and not self._is_removed[last]:
            return [slur]
        start, end = self._moment(first), self._moment(last)
        if self._is_removed[first]:
            moments, rows = self._layer_of(first)
            if (index := bisect_left(moments, start)) == len(rows):
                return []
            first, start = rows[index], moments[index]
        if self._is_removed[last]:
            moments, rows = self._layer_of(last)
            if (index := bisect_right(moments, end) - 1) < 0:
                return []
            last, end = rows[index], moments[index]
        is_tie = self._written.note_of_symbol[first] == self._written.note_of_symbol[last]
        return [Slur(first, last)] if start < end and not is_tie else []

    def syllable(self, syllable: Syllable) -> list[Syllable]:
        """It stays with whatever is left of its chord."""
        if not self._is_removed[syllable.symbol]:
            return [syllable]
        moments, rows = self._layer_of(syllable.symbol)
        index = bisect_left(moments, moment := self._moment(syllable.symbol))
        return [syllable._replace(symbol=rows[index])] if moments[index : index + 1] == [moment] else []

    def line(self, line: Line) -> list[Line]:
        """Cut to the notes that it still covers."""
        is_hairpin = line.kind in (LineKind.CRESCENDO, LineKind.DIMINUENDO)
        notes = self.of_part(line.staff) if is_hairpin else self.of_staff(line.staff)
        start = line.place if notes.sounds_at(line.place) else notes.next_onset(line.place)
        if start >= line.end:
            return []
        return [line._replace(place=start, end=min(line.end, notes.end_of_those_before(line.end)))]

    def _is_mostly_removed(self, slur: Slur) -> bool:
        """Whether more than half of the chords under the slur have lost all their heads."""
        rows = slice(slur.symbol, slur.last_symbol + 1)
        if not any(self._is_removed[rows]):
            return False
        symbols, first = self._symbols[rows], self._symbols[slur.symbol]
        is_own = (symbols["staff"] == first["staff"]) & (symbols["layer"] == first["layer"])
        places = symbols[["bar", "offset"]]
        kept = set(places[is_own & self._written.is_head[rows]].tolist())
        removed = set(places[is_own & (self._written.note_of_symbol[rows] == REMOVED)].tolist())
        return len(removed - kept) > len(kept)

    def _of_staves(self, staves: tuple[int, ...]) -> _Notes:
        if staves not in self._found:
            heads = self._heads[is_among(self._heads["staff"] + self._heads["crossing"], np.array(staves))]
            bars, offsets, ends = (
                one.tolist() for one in (heads["bar"], heads["offset"], heads["offset"] + heads["length"])
            )
            self._found[staves] = _Notes(
                list(zip(bars, offsets, strict=True)), list(zip(bars, ends, strict=True))
            )
        return self._found[staves]

    def _moment(self, row: int) -> tuple[int, int, bool]:
        """A symbol's time, in which a grace note comes before the note at its offset."""
        symbol = self._symbols[row]
        return int(symbol["bar"]), int(symbol["offset"]), bool(symbol["length"] > 0)

    def _layer_of(self, row: int) -> tuple[list[tuple[int, int, bool]], list[int]]:
        """The moments and the indices of the kept heads in this symbol's layer."""
        staff, layer = key = int(self._symbols["staff"][row]), int(self._symbols["layer"][row])
        if key not in self._layers:
            is_own = (self._heads["staff"] == staff) & (self._heads["layer"] == layer)
            heads, rows = self._heads[is_own], self._rows[is_own]
            order = np.lexsort((heads["length"] > 0, heads["offset"], heads["bar"]))
            columns = (
                column[order].tolist() for column in (heads["bar"], heads["offset"], heads["length"] > 0)
            )
            self._layers[key] = list(zip(*columns, strict=True)), rows[order].tolist()
        return self._layers[key]


def _sung_syllables(verse: list[Syllable], kept: _KeptNotes) -> Iterator[Syllable]:
    """The syllables of the kept notes. No hyphen leads to a syllable that is gone."""
    left = [kept.syllable(syllable) for syllable in verse]
    for own, following in zip(left, [*left[1:], left[-1]], strict=True):
        yield from (one._replace(has_hyphen=one.has_hyphen and bool(following)) for one in own)


def _carried_words(marks: list[Words], notes: _Notes, taken: Container[Place]) -> Iterator[Words]:
    """Each mark where it stands, or at the next entry unless an accent such as "sf" has `taken` that."""
    in_force = ""
    for words, until in zip(marks, [*(one.place for one in marks[1:]), NEVER], strict=True):
        entry = notes.next_onset(words.place)
        if notes.sounds_at(words.place):
            yield words
        elif entry < until and entry not in taken and what_lasts(words) != in_force:
            yield words._replace(place=entry, text=what_lasts(words))
        else:
            continue
        in_force = what_lasts(words)


def _carried_clefs(clefs: list[Clef], notes: _Notes) -> Iterator[Clef]:
    """The clefs that kept notes need. The first of them opens the staff."""
    is_first = True
    for clef, until in zip(clefs, [*(one.place for one in clefs[1:]), NEVER], strict=True):
        entry = notes.next_onset(clef.place)
        if entry < until:
            yield clef._replace(place=clefs[0].place if is_first else max(clef.place, Place(entry.bar, 0)))
            is_first = False
    if is_first:
        yield clefs[0]

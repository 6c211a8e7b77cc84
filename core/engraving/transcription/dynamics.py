"""One line of dynamics for an arrangement, chosen among those of all the parts of its original."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from particella.core.engraving.transcription.phrasing import TUNE, is_main_head, sounds_of
from particella.core.engraving.words import what_lasts
from particella.core.model.directions import Direction, Line, LineKind, Place, Style, Words
from particella.core.model.notation import Notation, Symbols
from particella.core.support.arrays import Ints

HAIRPINS = LineKind.CRESCENDO, LineKind.DIMINUENDO
GRADUAL_WORDS = "cresc", "decresc", "dim", "morendo", "smorz", "calando"

Mark = TypeVar("Mark", Words, Line)


def carried_dynamics(
    directions: Sequence[Direction], original: Notation, played: Ints, arranged: Symbols
) -> Iterator[Words | Line]:
    """The dynamics and hairpins among the original's `directions`, which stand in the arrangement's bars.

    `played` is the original's written bar for each of those.
    """
    parts = _Parts(original, played, arranged)
    marks: dict[Place, list[Words]] = defaultdict(list)
    for words in parts.heeded([one for one in directions if isinstance(one, Words) and _is_dynamic(one)]):
        marks[words.place].append(words)
    hairpins = parts.heeded([one for one in directions if isinstance(one, Line) and one.kind in HAIRPINS])
    swells: dict[Place, Line] = {}  # the shortest that starts at each place
    for hairpin in sorted(hairpins, key=lambda one: one.end):
        swells.setdefault(hairpin.place, hairpin)
    yield from (one._replace(staff=TUNE, is_below=True) for one in _in_one_line(marks, swells))


def _is_dynamic(words: Words) -> bool:
    return words.style is Style.DYNAMIC or words.text.lower().startswith(GRADUAL_WORDS)


def _in_one_line(marks: dict[Place, list[Words]], swells: dict[Place, Line]) -> list[Words | Line]:
    """At each place what most parts have, unless it says nothing new. A hairpin ends at the next mark."""
    line: list[Words | Line] = []
    in_force = ""
    for place in sorted({*marks, *swells}):
        open_hairpin = line[-1] if line and isinstance(line[-1], Line) and line[-1].end > place else None
        if place in marks:
            texts = [words.text for words in marks[place]]
            words = marks[place][texts.index(max(texts, key=texts.count))]
            is_accent = words.style is Style.DYNAMIC and what_lasts(words) != words.text
            if words.text != in_force or is_accent:
                if open_hairpin:
                    line[-1], open_hairpin = open_hairpin._replace(end=place), None
                line.append(words)
                in_force = what_lasts(words) or words.text
        if place in swells and place < swells[place].end and not open_hairpin:
            line.append(swells[place])
            in_force = ""
    return line


class _Parts:
    """For each bar of an arrangement, which of the original's parts play, and which have the tune."""

    def __init__(self, original: Notation, played: Ints, arranged: Symbols) -> None:
        self._part_of = [staff.part for staff in original.staves]
        heads = original.symbols[is_main_head(original.symbols) & np.isin(original.symbols["bar"], played)]
        parts_with: dict[tuple[int, int, int], set[int]] = defaultdict(set)
        playing: dict[int, set[int]] = defaultdict(set)
        for sound, staff in zip(sounds_of(heads), heads["staff"].tolist(), strict=True):
            parts_with[sound].add(self._part_of[staff])
            playing[sound[0]].add(self._part_of[staff])

        written_bars = played.tolist()
        self._playing = [playing[bar] for bar in written_bars]
        self._tune_notes = [Counter[int]() for _ in written_bars]  # how many each part has
        tune = arranged[is_main_head(arranged) & (arranged["staff"] == TUNE) & (arranged["layer"] == 0)]
        top_notes = {(bar, offset): pitch_class for bar, offset, pitch_class in sounds_of(tune)}
        for (bar, offset), pitch_class in top_notes.items():
            self._tune_notes[bar].update(parts_with[written_bars[bar], offset, pitch_class])

    def heeded(self, marks: Sequence[Mark]) -> list[Mark]:
        """In each bar the marks of the tune's parts; if they have none, any that half of the parts share."""
        marked: dict[int, set[int]] = defaultdict(set)
        for mark in marks:
            marked[mark.place.bar].add(self._part_of[mark.staff])

        def is_heeded(mark: Mark) -> bool:
            bar = mark.place.bar
            if leaders := self._leaders(bar) & marked[bar]:
                return self._part_of[mark.staff] in leaders
            return 2 * len(marked[bar]) >= len(self._playing[bar])

        return list(filter(is_heeded, marks))

    def _leaders(self, bar: int) -> set[int]:
        """The parts with most of the tune's notes in this bar."""
        counts = self._tune_notes[bar]
        return {part for part, count in counts.items() if count == max(counts.values())}

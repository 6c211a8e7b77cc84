"""The slurs and lyrics that an arrangement can keep, since it has the notes that bore them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from particella.core.model.directions import Slur, Syllable
from particella.core.model.notation import Notation, Symbols
from particella.core.model.signs import Drawn, Sign
from particella.core.support.arrays import Ints, Mask

SUNG_SHARE = 1 / 3  # of a staff's notes must have a syllable; with fewer, the words are an analyst's labels
LONGEST_SLUR = 200  # symbols
TUNE = 0  # the staff

Sound = tuple[int, int, int]
"""What a head shares with the one that it stands for: its bar, its offset and its pitch class."""


def carried_phrasing(original: Notation, played: Ints, arranged: Symbols) -> Iterator[Slur | Syllable]:
    """`played` is the original's written bar for each bar of the arrangement."""
    slurs, syllables = original.all_of(Slur), _sung_syllables(original)
    if not slurs and not syllables:
        return
    outer = _OuterLines(arranged)
    shifts: dict[int, list[int]] = defaultdict(list)  # a bar that is repeated has several
    for bar, written in enumerate(played.tolist()):
        shifts[written].append(bar - written)
    yield from _slurs(slurs, original.symbols, shifts, outer)

    once: dict[tuple[int, int, int], Syllable] = {}
    for syllable, (bar, offset, pitch_class) in zip(
        syllables, sounds_of(original.symbols[[one.symbol for one in syllables]]), strict=True
    ):
        for shift in shifts[bar]:
            if (head := outer.heads.get((bar + shift, offset, pitch_class), {}).get(TUNE)) is not None:
                once.setdefault((bar + shift, offset, syllable.verse), syllable._replace(symbol=head))
    yield from once.values()


class _OuterLines:
    """The heads of layer 0 in each staff of an arrangement."""

    def __init__(self, symbols: Symbols) -> None:
        rows = np.flatnonzero(is_main_head(symbols) & (symbols["layer"] == 0))
        self.sounds = dict(zip(rows.tolist(), sounds_of(symbols[rows]), strict=True))
        self.heads: dict[Sound, dict[int, int]] = defaultdict(dict)  # by staff
        for (row, sound), staff in zip(self.sounds.items(), symbols["staff"][rows].tolist(), strict=True):
            self.heads[sound][staff] = row

    def follows(self, first: int, last: int, line: set[Sound], shift: int) -> bool:
        """Whether each chord from one head to another has a note of this line of the original."""
        sounds = [self.sounds[row] for row in range(first, last + 1) if row in self.sounds]
        shared = {
            (bar, offset) for bar, offset, pitch_class in sounds if (bar - shift, offset, pitch_class) in line
        }
        return 1 < len(shared) == len({sound[:2] for sound in sounds})


def _slurs(
    slurs: list[Slur], original: Symbols, shifts: dict[int, list[int]], outer: _OuterLines
) -> Iterator[Slur]:
    """Those whose notes one staff follows from first to last. Of two that overlap, the earlier is kept."""
    rows = np.flatnonzero(is_main_head(original) & np.isin(original["bar"], list(shifts)))
    sounds = dict(zip(rows.tolist(), sounds_of(original[rows]), strict=True))
    lines: dict[int, set[Sound]] = defaultdict(set)
    staves = original["staff"].tolist()
    for row, sound in sounds.items():
        lines[staves[row]].add(sound)

    found = set()
    for slur in slurs:
        if slur.symbol in sounds and slur.last_symbol in sounds:
            start, end = sounds[slur.symbol], sounds[slur.last_symbol]
            for shift in shifts[start[0]]:
                firsts, lasts = (
                    outer.heads.get((bar + shift, offset, pitch), {}) for bar, offset, pitch in (start, end)
                )
                for staff in firsts.keys() & lasts.keys():
                    first, last = firsts[staff], lasts[staff]
                    if last - first < LONGEST_SLUR and outer.follows(
                        first, last, lines[staves[slur.symbol]], shift
                    ):
                        found.add((staff, outer.sounds[first][:2], outer.sounds[last][:2], Slur(first, last)))
    reached: dict[int, tuple[int, int]] = {}
    for staff, first_place, last_place, slur in sorted(found):
        if staff not in reached or reached[staff] < first_place:
            reached[staff] = last_place
            yield slur


def _sung_syllables(notation: Notation) -> list[Syllable]:
    syllables, symbols = notation.all_of(Syllable), notation.symbols
    staves = symbols["staff"][[syllable.symbol for syllable in syllables]].tolist()
    is_struck = is_main_head(symbols) & ((symbols["drawn"] & (Drawn.IN_CHORD | Drawn.TIE_STOP)) == 0)
    note_counts = np.bincount(symbols["staff"][is_struck], minlength=len(notation.staves))
    sung = {staff for staff, count in Counter(staves).items() if count >= SUNG_SHARE * note_counts[staff]}
    return [syllable for syllable, staff in zip(syllables, staves, strict=True) if staff in sung]


def is_main_head(symbols: Symbols) -> Mask:
    """Which symbols are neither rests nor grace notes."""
    return np.asarray(((symbols["drawn"] & Drawn.REST) == 0) & ((symbols["signs"] & Sign.GRACE) == 0))


def sounds_of(symbols: Symbols) -> list[Sound]:
    return list(
        zip(
            symbols["bar"].tolist(), symbols["offset"].tolist(), (symbols["pitch"] % 12).tolist(), strict=True
        )
    )

"""Notation as a MusicXML document, part by part and bar by bar.

The notation must be tidy, as `core.engraving` leaves it: symbols are in order of bar, staff and layer,
each layer fills its bar, and each symbol's value agrees with its length.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from particella.core.formats.musicxml.writing.directions import (
    Mark,
    bar_lines,
    marks_of,
    setting_element,
    sounds_of,
    time_element,
)
from particella.core.formats.musicxml.writing.header import header
from particella.core.formats.musicxml.writing.markup import element, wrapped
from particella.core.formats.musicxml.writing.notes import NoteWriter
from particella.core.model.directions import Clef, Key, Transposition
from particella.core.model.notation import QUARTER_GRAINS, Notation, Symbols
from particella.core.model.signs import Drawn
from particella.core.support.arrays import run_starts
from particella.core.support.errors import Progress, no_progress

Printed = Clef | Key | Transposition

VOICES_A_STAFF = 4  # as notation programs number them
MOST_DIVISIONS = 16_383  # the standard's advice, for the sake of MIDI


def write_musicxml(
    notation: Notation,
    source: str = "",
    stamp: str = "",
    new_pages: Collection[int] = (),
    progress: Progress = no_progress,
) -> str:
    """The document. `new_pages` are the indices of the bars that start one."""
    parts = []
    for _, group in groupby(range(len(notation.staves)), lambda staff: notation.staves[staff].part):
        fellows = list(group)
        parts.append(range(fellows[0], fellows[-1] + 1))
    writer = _PartWriter(notation, parts)
    lines = list(header(notation, parts, source, stamp))
    for done, staves in enumerate(parts):
        progress(done, len(parts))
        lines += writer.part(staves, new_pages)
    return "\n".join([*lines, "</score-partwise>\n"])


class _PartWriter:
    """Holds the notes, marks and settings by bar and staff."""

    def __init__(self, notation: Notation, parts: Sequence[range]) -> None:
        self._notation = notation
        self._part_ids = [f"P{number}" for number, staves in enumerate(parts, 1) for _ in staves]
        self._notes = NoteWriter(notation)
        self._layers = _layer_ranges(notation.symbols)
        self._grains = _bar_grains(notation)
        self._marks: dict[tuple[int, int], list[Mark]] = defaultdict(list)
        self._settings: dict[tuple[int, int], list[Printed]] = defaultdict(list)
        for mark in (*marks_of(notation), *sounds_of(notation, self._part_ids)):
            self._marks[mark.place.bar, mark.staff].append(mark)
        for setting in notation.directions:
            if isinstance(setting, Printed):
                self._settings[setting.place.bar, setting.staff].append(setting)
        self._bar_lines = [bar_lines(notation.bars, index) for index in range(len(notation.bars))]

    def part(self, staves: range, new_pages: Collection[int]) -> Iterator[str]:
        bars = self._notation.bars
        yield f'<part id="{self._part_ids[staves[0]]}">'
        for index, bar in enumerate(bars):
            implicit = ' implicit="yes"' if bar.is_upbeat else ""
            new_page = '<print new-page="yes"/>' if index in new_pages else ""
            left, right = self._bar_lines[index]
            yield f'<measure number="{bar.number}"{implicit}>{new_page}{left}'
            yield self._attributes(index, staves)
            backup = f"<backup><duration>{bar.length // self._grains[index]}</duration></backup>"
            yield f"\n{backup}\n".join(self._layers_of(index, staves))
            yield f"{right}</measure>"
        yield "</part>"

    def _attributes(self, index: int, staves: range) -> str:
        """What changes at the start of a bar, in the order that the schema asks for."""
        bars = self._notation.bars
        opening = [one for staff in staves for one in self._settings[index, staff] if not one.place.offset]
        has_new_grain = index == 0 or self._grains[index] != self._grains[index - 1]
        has_new_metre = bars[index].metre != (bars[index - 1].metre if index else None)
        if not (opening or has_new_grain or has_new_metre):
            return ""
        inside = ""
        if has_new_grain:
            inside += element("divisions", QUARTER_GRAINS // self._grains[index])
        inside += _setting_elements([one for one in opening if isinstance(one, Key)], staves)
        if has_new_metre:
            inside += time_element(bars[index].metre)
        if index == 0 and len(staves) > 1:
            inside += element("staves", len(staves))
        inside += _setting_elements([one for one in opening if isinstance(one, Clef)], staves)
        for number, staff in enumerate(staves, 1):
            if index == 0 and (lines := self._notation.staves[staff].lines) != 5:
                inside += f'<staff-details number="{number}">{element("staff-lines", lines)}</staff-details>'
        inside += _setting_elements([one for one in opening if isinstance(one, Transposition)], staves)
        return wrapped("attributes", inside)

    def _layers_of(self, bar: int, staves: range) -> Iterator[str]:
        symbols, grains, part_id = self._notes.symbols, self._grains[bar], self._part_ids[staves[0]]
        voice = 0
        for number, staff in enumerate(staves, 1):
            layers = self._layers[bar, staff]
            before = self._before_notes(bar, staff, staves, layers)
            voice = max(voice, VOICES_A_STAFF * (number - 1))
            for layer in layers:
                voice += 1
                lines: list[str] = []
                for index in layer:
                    if index in before:
                        lines += before[index]
                    crossing = symbols[index].crossing
                    printed_on = min(max(number + crossing, 1), len(staves)) if crossing else number
                    lines.append(self._notes.note(index, grains, voice, printed_on, part_id))
                yield "\n".join(lines + before.get(_after(layer), []))

    def _before_notes(self, bar: int, staff: int, staves: range, layers: list[range]) -> dict[int, list[str]]:
        """The elements that precede a note, by its index, and those that end a layer, by `_after`."""
        marks = self._marks[bar, staff]
        changes = [one for one in self._settings[bar, staff] if one.place.offset]
        found: dict[int, list[str]] = defaultdict(list)
        if not marks and not changes:
            return found
        symbols = self._notes.symbols
        anchor_at = {self._notation.bars[bar].length: _after(layers[-1])}
        for layer in layers:
            for index in layer:
                if not symbols[index].drawn & Drawn.IN_CHORD:
                    anchor_at.setdefault(symbols[index].offset, index)
        offsets = sorted(anchor_at)
        for change in changes:
            offset = offsets[min(bisect_left(offsets, change.place.offset), len(offsets) - 1)]
            found[anchor_at[offset]].append(wrapped("attributes", _setting_elements([change], staves)))
        for mark in sorted(marks, key=lambda mark: mark.place):
            offset = offsets[bisect_right(offsets, mark.place.offset) - 1]
            later = (mark.place.offset - offset) // self._grains[bar]
            delay = element("offset", later, ' sound="yes"') if later else ""
            on_staff = "" if mark.closing == "</sound>" else element("staff", staff - staves[0] + 1)
            found[anchor_at[offset]].append(mark.opening + delay + on_staff + mark.closing)
        return found


def _after(layer: range) -> int:
    """A key for the end of a layer, which is no note's index."""
    return -1 - layer[-1]


def _layer_ranges(symbols: Symbols) -> dict[tuple[int, int], list[range]]:
    """By bar and staff, the indices of the symbols of each layer."""
    firsts = np.flatnonzero(run_starts(symbols["bar"], symbols["staff"], symbols["layer"]))
    cells = symbols[["bar", "staff"]][firsts].tolist()
    layers = defaultdict(list)
    for cell, (first, stop) in zip(cells, pairwise([*firsts.tolist(), len(symbols)]), strict=True):
        layers[cell].append(range(first, stop))
    return layers


def _bar_grains(notation: Notation) -> list[int]:
    """For each bar, a length that divides every time in it. All have the same, unless that is too fine."""
    grains = np.full(len(notation.bars), QUARTER_GRAINS)
    np.gcd.at(grains, notation.symbols["bar"], notation.symbols["length"])
    common = np.gcd.reduce(grains, initial=QUARTER_GRAINS // 4)
    if QUARTER_GRAINS // common <= MOST_DIVISIONS:
        grains[:] = common
    return list(grains.tolist())


def _setting_elements(settings: Sequence[Printed], staves: range) -> str:
    """Settings of one kind and place. A key or a transposition that all staves share is written once."""
    by_staff = {setting.staff: setting for setting in settings}
    plain = {setting_element(setting, "") for setting in by_staff.values()}
    if (
        len(by_staff) == len(staves)
        and len(plain) == 1
        and (len(staves) == 1 or not isinstance(settings[0], Clef))
    ):
        return plain.pop()
    return "".join(
        setting_element(one, f' number="{staff - staves[0] + 1}"') for staff, one in by_staff.items()
    )

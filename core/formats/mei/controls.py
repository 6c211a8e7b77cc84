"""Where a control event stands: a slur, word or line that is encoded apart from its notes."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from particella.core.formats.mei.heads import Chord, Heads
from particella.core.formats.mei.spans import grains_at_beat
from particella.core.formats.mei.tree import Tree, number_in
from particella.core.formats.notation.bar_lengths import ROUNDING
from particella.core.model.directions import Place
from particella.core.model.notation import MAX_BAR_GRAINS

LATER_BEAT = re.compile(r"\s*(?:([0-9]{1,5})m\s*\+)?\s*([0-9.]+)")


@dataclass(slots=True)
class ControlEvent:
    """An element with the means to find where it starts and ends, by notes or by beats."""

    element: Element
    bar: int
    staves: dict[str, int]  # by @n
    tree: Tree
    heads: Heads

    @property
    def staff(self) -> int:
        numbers = self.element.get("staff", "").split()
        if numbers and numbers[0] in self.staves:
            return self.staves[numbers[0]]
        chord = self.named("startid")
        return chord[0].staff if chord else min(self.staves.values(), default=0)

    @property
    def all_staves(self) -> list[int]:
        numbers = dict.fromkeys(self.element.get("staff", "").split())
        return [self.staves[number] for number in numbers if number in self.staves] or [self.staff]

    @property
    def place(self) -> Place:
        chord = self.named("startid")
        return chord[0].place if chord else self._at_beat(self.bar, self.element.get("tstamp"))

    @property
    def last_place(self) -> Place | None:
        """Where its last note or beat starts. Before version 3, @dur said what @tstamp2 does."""
        if chord := self.named("endid"):
            return chord[0].place
        later = LATER_BEAT.match(self.element.get("tstamp2") or self.element.get("dur", ""))
        if not later:
            return None
        bar = min(self.bar + int(later[1] or 0), len(self.heads.draft.bars) - 1)
        return self._at_beat(bar, later[2])

    def named(self, attribute: str) -> Chord:
        """The chord with the note that @startid or @endid names."""
        return self.heads.chord_of(self.tree.find(self.element.get(attribute)), self.bar)

    def listed(self) -> list[Chord]:
        chords = (
            self.heads.chord_of(one, self.bar) for one in self.tree.find_all(self.element.get("plist", ""))
        )
        return [chord for chord in chords if chord]

    def first_chord(self) -> Chord:
        return self.named("startid") or self.chord_at(self.place, self.staff)

    def last_chord(self) -> Chord:
        if chord := self.named("endid"):
            return chord
        last = self.last_place
        return self.chord_at(last, self.staff) if last else []

    def chord_at(self, place: Place, staff: int) -> Chord:
        """What has last begun on a staff by then, in the element's own layer if it names one."""
        layer = int(number_in(self.element.get("layer"))) - 1
        return self.heads.onsets(place.bar, staff).last_begun(place.offset + ROUNDING, layer)

    def _at_beat(self, bar: int, beat: str | None) -> Place:
        """A beat such as 2.333 is moved onto the note that it means, and none lies beyond the bar's end."""
        offset = grains_at_beat(number_in(beat, 1), self.heads.draft.bars[bar].metre)
        if not offset:
            return Place(bar, 0)
        onsets, metre = self.heads.onsets(bar, self.staff), self.heads.draft.bars[bar].metre
        following = bisect_left(onsets.offsets, offset - ROUNDING)
        if following < len(onsets.offsets) and onsets.offsets[following] <= offset + ROUNDING:
            offset = onsets.offsets[following]
        return Place(bar, min(offset, max(metre.grains if metre else 0, onsets.end), MAX_BAR_GRAINS))

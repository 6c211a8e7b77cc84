"""One <measure>: its bar lines and staves. A long rest or a sign of repetition may make it several bars."""

from xml.etree.ElementTree import Element

from particella.core.formats.mei.definitions import Definitions
from particella.core.formats.mei.events import DEFINITIONS, NO_MODEL, RESTS, Layer
from particella.core.formats.mei.heads import Head, Heads
from particella.core.formats.mei.layers import lay_out, repeat
from particella.core.formats.mei.lyrics import OpenSlurs, add_lyrics_and_slurs
from particella.core.formats.mei.spans import TupletSpans
from particella.core.formats.mei.tree import BROKEN_COPY, Tree, holds, whole_in
from particella.core.formats.mei.vocabulary import BARLINES
from particella.core.model.directions import Place
from particella.core.model.notation import WrittenBar

LONGEST_REST = 2000  # bars
TOO_LONG = f"a rest or repetition of more than {LONGEST_REST:,} bars was read as one bar."
BAR_COUNTS = {"mRpt": 1, "mRpt2": 2, "multiRpt": 0, "multiRest": 0}  # 0 where @num gives it


class Measures:
    def __init__(self, tree: Tree, heads: Heads, definitions: Definitions) -> None:
        self._draft, self._heads, self._definitions = heads.draft, heads, definitions
        self._spans = TupletSpans(tree)
        self.next_bar = 0  # it goes back for each <part>
        self.controls: list[tuple[Element, int, dict[str, int]]] = []  # each with its bar, and staves by @n
        self._repeating: dict[tuple[int, int], range] = {}  # by staff and layer: the bars that a sign fills
        self._starts_repeat = False
        self._has_copies = tree.has_copies
        self._has_lyrics_or_slurs = not {"syl", "slur"}.isdisjoint(tree.attributes)  # as attributes
        self._has_syllables = "syl" in tree.tags
        self._open_slurs: OpenSlurs = {}

    def read(self, measure: Element, following: Element | None, endings: tuple[int, ...]) -> None:
        draft, definitions, bar = self._draft, self._definitions, self.next_bar
        layers = self._layers(measure, bar)
        for layer, _ in layers:
            # A metre at the start of a layer holds for this bar.
            for element, chord in layer.events if layer.has_signs else ():
                if chord:
                    break
                if element.tag.startswith("meterSig"):
                    definitions.read(element, Place(bar, 0), layer.staff)
        count = self._bar_count(measure, following, [layer for layer, _ in layers if layer.has_signs])
        self._add_bars(measure, count, endings)
        if measure.get("metcon") == "false":
            draft.irregular_bars.add(bar)

        self._spans.start_measure(measure)
        metre = definitions.metre
        sung = _sung_staves(measure) if self._has_syllables else set()
        for layer, staff_number in layers:
            if self._spans.are_used:
                self._spans.apply(layer, staff_number, metre)
            if not self._repeats_bars(layer):
                lay_out(layer, metre)
            if self._has_lyrics_or_slurs or staff_number in sung or None in sung:
                add_lyrics_and_slurs(layer, self._open_slurs)
        for index in range(bar, bar + count) if self._repeating or count > 1 else ():
            self._fill(index, layers, is_extra=index > bar)

    def _layers(self, measure: Element, bar: int) -> list[tuple[Layer, str]]:
        """Each with its staff's @n. All else in the measure is kept for later."""
        definitions, place = self._definitions, Place(bar, 0)
        layers: list[tuple[Layer, str]] = []
        taken: set[tuple[int, int]] = set()
        position = 0
        for child in (measure, *measure, *measure.findall("staff/layer")) if self._has_copies else ():
            if child.get(BROKEN_COPY) and child.tag in ("measure", "staff", "layer"):
                self._draft.warn_of_bar(bar, NO_MODEL)
        self._heads.step(len(measure))
        for child in measure:
            if child.tag in DEFINITIONS:
                definitions.read(child, place)
            elif child.tag != "staff":
                self.controls.append((child, bar, definitions.staves))
            else:
                position += 1
                staff_number = child.get("n", str(position))
                staff = definitions.staff(staff_number, place)
                for element in child:
                    if element.tag in DEFINITIONS:
                        definitions.read(element, place, staff)
                    elif element.tag == "layer":
                        number = (whole_in(element.get("n"), 1) - 1) % 128
                        while (staff, number) in taken and number < 255:
                            number += 1
                        taken.add((staff, number))
                        layer = Layer(self._heads, definitions, bar, staff, number, [])
                        layer.read(element)
                        layers.append((layer, staff_number))
                    else:
                        self.controls.append((element, bar, definitions.staves))
        return layers

    def _bar_count(self, measure: Element, following: Element | None, layers: list[Layer]) -> int:
        """A sign for several bars stands for them all, unless the file has measures for the others."""
        signs = [element for layer in layers for element, _ in layer.events if element.tag in BAR_COUNTS]
        count = max(map(_bars_under, signs), default=1)
        if count == 1 or holds(measure, "note"):
            return 1
        if count > LONGEST_REST:
            self._draft.warn_of_bar(self.next_bar, TOO_LONG)
            return 1
        if following is None or signs[0].tag == "multiRest":
            return count
        there = {element.tag for layer in following.iter("layer") for element in layer}
        is_next_number = whole_in(following.get("n")) == whole_in(measure.get("n")) + 1
        return 1 if there <= {"mSpace", "space"} or (is_next_number and signs[0].tag in there) else count

    def _add_bars(self, measure: Element, count: int, endings: tuple[int, ...]) -> None:
        """A bar that an earlier <part> has made stays as it is."""
        bars, first = self._draft.bars, self.next_bar
        left, right = measure.get("left", ""), measure.get("right", "")
        self.next_bar += count
        if left and first == len(bars) > 0:
            passes = 2 if left in ("rptend", "rptboth") else bars[-1].passes
            bars[-1] = bars[-1]._replace(passes=passes, barline=bars[-1].barline or BARLINES.get(left, ""))
        for index in range(len(bars), self.next_bar):
            is_first, is_last = index == first, index == self.next_bar - 1
            bar = WrittenBar(
                self._definitions.metre,
                barline=BARLINES.get(right, "") if is_last else "",
                starts_repeat=is_first and (self._starts_repeat or left in ("rptstart", "rptboth")),
                passes=2 if is_last and right in ("rptend", "rptboth") else 1,
                endings=endings,
            )
            self._draft.add_bar(measure.get("n", "") if is_first else "", bar)
        self._starts_repeat = right in ("rptstart", "rptboth")
        self._heads.step(count)

    def _repeats_bars(self, layer: Layer) -> bool:
        """Note a sign that repeats whole bars. Returns whether the layer is one that such a sign fills."""
        key, bar = (layer.staff, layer.number), layer.bar
        if not layer.has_signs and key not in self._repeating:
            return False
        tags = {element.tag for element, _ in layer.events}
        if bar in self._repeating.get(key, ()):
            if tags <= {"mSpace", "space", "mRpt2", "multiRpt"}:
                return True
            del self._repeating[key]
        for element, _ in layer.events:
            if element.tag in BAR_COUNTS and element.tag != "multiRest":
                self._repeating[key] = range(bar, bar + _bars_under(element))
        return False

    def _fill(self, bar: int, layers: list[tuple[Layer, str]], is_extra: bool) -> None:
        """Write out what is repeated in a bar, and the rests of a bar that the file does not have."""
        heads = self._heads
        self._repeating = {key: bars for key, bars in self._repeating.items() if bar in bars}
        for (staff, number), bars in self._repeating.items():
            is_alone = sum(layer.staff == staff and bool(layer.events) for layer, _ in layers) <= 1
            models = heads.in_bar(bar - len(bars), staff)
            repeat(heads, [chord for chord in models if is_alone or chord[0].layer == number], bar)
        for layer, _ in layers if is_extra else ():
            if not heads.in_bar(bar, layer.staff):
                rest = Head(Element("mRest"), bar, layer.staff, layer.number, drawn=RESTS["mRest"])
                heads.add(bar, layer.staff, [[rest]])


def _sung_staves(measure: Element) -> set[str | None]:
    """The @n of each staff that has syllables."""
    return {staff.get("n") for staff in measure.findall("staff") if holds(staff, "syl")}


def _bars_under(sign: Element) -> int:
    return BAR_COUNTS[sign.tag] or max(
        whole_in(sign.get("num"), LONGEST_REST + 1 if sign.get("num") else 1), 1
    )

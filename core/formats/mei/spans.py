"""Tuplets and beams that no element encloses: those given by <tupletSpan> or by their notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from particella.core.formats.mei.events import Event, Layer
from particella.core.formats.mei.groups import beam, length_of, ratio_of, tuplet
from particella.core.formats.mei.heads import Chord
from particella.core.formats.mei.tree import Tree, number_in
from particella.core.formats.notation.bar_lengths import ROUNDING
from particella.core.formats.notation.tuplets import PLAIN_GRAINS
from particella.core.model.notation import QUARTER_GRAINS, Metre

UNSTATED = Element("tuplet")  # of a tuplet that only its notes mark
MOST_SPANS = 500  # in one measure


class TupletSpans:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.are_used = "tupletSpan" in tree.tags or not tree.attributes.isdisjoint(("beam", "tuplet"))
        self._measure = Element("measure")
        self._spans: list[Element] = []
        self._open: dict[tuple[int, int], Element] = {}  # over a bar line, by staff and layer

    def start_measure(self, measure: Element) -> None:
        if "tupletSpan" in self._tree.tags:
            self._measure, self._spans = measure, list(measure.iter("tupletSpan"))[:MOST_SPANS]

    def apply(self, layer: Layer, staff_number: str, metre: Metre | None) -> None:
        carried = self._open.pop((layer.staff, layer.number), None)
        if carried is not None or self._spans:
            chords = [chord for _, chord in layer.events if chord]
            places = {
                element: place
                for place, (whole, chord) in enumerate(event for event in layer.events if event[1])
                for element in (whole, *(head.element for head in chord))
            }
            if carried is not None and chords:
                self._scale(carried, layer, chords, 0, places, metre)
            for span in self._spans:
                layer.heads.step(len(chords))
                first = places.get(self._edge(span, "startid", 0))
                if first is None and not span.get("startid") and _concerns(span, staff_number, layer):
                    first = _at_beat(chords, number_in(span.get("tstamp"), -1), metre)
                if first is not None:
                    self._scale(span, layer, chords, first, places, metre)

        if "beam" in self._tree.attributes:
            for chords in _marked_groups(layer.events, "beam"):
                beam(chords)
        if "tuplet" in self._tree.attributes:
            for chords in _marked_groups(layer.events, "tuplet"):
                if all(chord[0].tuplet_actual == 1 for chord in chords):
                    tuplet(UNSTATED, chords, *ratio_of(UNSTATED, chords))

    def _edge(self, span: Element, attribute: str, place: int) -> Element:
        """The first or last element of a span; the span itself if it names none."""
        found = self._tree.find(span.get(attribute))
        return (self._tree.find_all(span.get("plist", "")) or [span])[place] if found is None else found

    def _scale(
        self,
        span: Element,
        layer: Layer,
        chords: list[Chord],
        first: int,
        places: dict[Element, int],
        metre: Metre | None,
    ) -> None:
        end = self._edge(span, "endid", -1)
        last = places.get(end)
        actual, normal = ratio_of(span, chords[first : (last or first) + 1])
        if _is_given_twice(chords, first, last or first, actual, normal, metre):
            return
        if last is None and end is not span and not any(one is end for one in self._measure.iter(end.tag)):
            self._open[layer.staff, layer.number], last = span, len(chords)
        elif last is None:
            last = _last_of_group(span, chords, first, normal / actual, metre)
        tuplet(span, chords[first : last + 1], actual, normal)


def _is_given_twice(
    chords: list[Chord], first: int, last: int, actual: int, normal: int, metre: Metre | None
) -> bool:
    """Whether a span only repeats a <tuplet>. One that is nested in it is needed to fit the bar."""
    if chords[first][0].tuplet_actual != actual:
        return False
    lengths = [length_of(chord[0]) for chord in chords]
    saved = sum(lengths[first : last + 1]) * (actual - normal) // actual
    return metre is None or saved <= 0 or sum(lengths) - saved < metre.grains


def _concerns(span: Element, staff_number: str, layer: Layer) -> bool:
    layers = span.get("layer", "1").split()
    return staff_number in span.get("staff", "1").split() and str(layer.number + 1) in layers


def grains_at_beat(beat: float, metre: Metre | None) -> int:
    """Where a @tstamp lies in its bar. It counts the metre's units from 1."""
    return round(max(beat - 1, 0) * 4 * QUARTER_GRAINS / (metre.unit if metre else 4))


def _at_beat(chords: list[Chord], beat: float, metre: Metre | None) -> int | None:
    offset = 0
    for place, chord in enumerate(chords):
        if beat >= 0 and abs(offset - grains_at_beat(beat, metre)) <= ROUNDING:
            return place
        offset += length_of(chord[0])
    return None


def _last_of_group(span: Element, chords: list[Chord], first: int, scale: float, metre: Metre | None) -> int:
    """For a span that names no end in this layer: the note at @tstamp2, or the first that rounds it off."""
    start = sum(length_of(chord[0]) for chord in chords[:first])
    last_beat = number_in(span.get("tstamp2", "").removeprefix("0m+"))
    written = 0
    for place in range(first, len(chords)):
        written += length_of(chords[place][0])
        if last_beat:
            if start + written * scale > grains_at_beat(last_beat, metre) + ROUNDING:
                return place
        elif place > first and round(written * scale) % PLAIN_GRAINS == 0:
            return place
    return len(chords) - 1


def _marked_groups(events: list[Event], attribute: str) -> Iterator[list[Chord]]:
    """Each run from a note marked "i1", for initial, to one marked "t1", for terminal."""
    first = None
    for place, (element, _) in enumerate(events):
        if marks := element.get(attribute):
            if "i1" in marks:
                first = place
            elif "t1" in marks and first is not None:
                yield [chord for _, chord in events[first : place + 1] if chord]
                first = None

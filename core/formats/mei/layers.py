"""The events of a layer laid end to end, with signs of repetition written out."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from particella.core.formats.mei.events import DEFINITIONS, Event, Layer
from particella.core.formats.mei.groups import length_of
from particella.core.formats.mei.heads import Chord, Heads
from particella.core.formats.mei.tree import number_in
from particella.core.formats.mei.vocabulary import VALUES
from particella.core.model.directions import Place
from particella.core.model.notation import MAX_BAR_GRAINS, NO_VALUE, Metre, grains_of

USUAL_METRE = Metre(4, 4)
NOTHING_TO_REPEAT = "a sign of repetition has nothing before it to repeat."


def lay_out(layer: Layer, metre: Metre | None) -> None:
    """Give each chord its time and keep it. Signs that repeat whole bars are left to the measure."""
    events, named, offset = layer.events, layer.heads.named, 0
    placed: list[Chord] = []
    lacking = _fit_spaces(events, metre) if layer.has_spaces or layer.has_signs else 0
    beat_signs = sum(element.tag == "beatRpt" for element, _ in events) if lacking else 0
    for event in events:
        element, chord = event
        if chord:
            if element.tag != "space":
                for head in chord:
                    head.offset, head.length = offset, length_of(head)
                named.append(event)
                if element is not head.element:  # a chord is also found by its notes
                    named += [(head.element, chord) for head in chord]
            elif chord[0].length:
                chord[0].offset = offset
            else:
                continue
            offset += chord[0].length
            placed.append(chord)
        elif element.tag in DEFINITIONS:
            layer.definitions.read(element, Place(layer.bar, min(offset, MAX_BAR_GRAINS)), layer.staff)
        elif element.tag in ("beatRpt", "halfmRpt") and offset <= MAX_BAR_GRAINS:
            layer.heads.add(layer.bar, layer.staff, placed)
            placed = []
            length = _repeated_length(element, metre or USUAL_METRE, lacking // max(beat_signs, 1))
            _repeat_stretch(layer, offset, length, (metre or USUAL_METRE).grains)
            offset += length
    layer.heads.add(layer.bar, layer.staff, placed)


def _fit_spaces(events: list[Event], metre: Metre | None) -> int:
    """Give each <space> its length, and return how much of the metre is still lacking.

    One without a value fills the bar. Those at the layer's end never overfill it.
    """
    lacking = (metre.grains if metre else 0) - sum(length_of(chord[0]) for _, chord in events if chord)
    is_at_end = metre is not None
    for element, chord in reversed(events):
        is_at_end = is_at_end and element.tag == "space"
        if element.tag == "space":
            space = chord[0]
            space.length = length_of(space)
            if space.value == NO_VALUE and lacking > 0:
                space.length, lacking = lacking, 0
            elif is_at_end and lacking < 0:
                space.length, lacking = 0, min(lacking + space.length, 0)
    return max(lacking, 0)


def _repeated_length(sign: Element, metre: Metre, room: int) -> int:
    """A beat is the metre's unit, or three of them if the bar has just that `room` for each sign."""
    beat = Metre(1, metre.unit).grains
    if sign.tag == "halfmRpt":
        value = VALUES.get(sign.get("dur", ""))
        return metre.grains // 2 if value is None else grains_of(value, 1 if sign.get("dots") else 0)
    if (stated := number_in(sign.get("beatdef") or sign.get("beatDef"))) > 0:
        return round(min(stated, metre.beats) * beat)
    return room if metre.beats % 3 == 0 and room == 3 * beat else beat


def _repeat_stretch(layer: Layer, offset: int, length: int, full: int) -> None:
    """Repeat what the layer had in the `length` before `offset`, which may be in the bar before."""
    bar, start = (layer.bar, offset - length) if offset else (layer.bar - 1, full - length)
    models = [
        chord
        for chord in layer.heads.in_bar(bar, layer.staff)
        if chord[0].layer == layer.number and start <= chord[0].offset < start + length
    ]
    repeat(layer.heads, models, layer.bar, offset - start)


def repeat(heads: Heads, models: list[Chord], bar: int, shift: int = 0) -> None:
    """Add copies of the chords to a bar, `shift` grains later in it."""
    if not models:
        heads.draft.warn_of_bar(bar, NOTHING_TO_REPEAT)
    for chord in models:
        copies = [replace(head, bar=bar, offset=head.offset + shift, model=head) for head in chord]
        heads.add(bar, chord[0].staff, [copies])

"""What beams, tuplets, tremolos and groups of grace notes do to the chords within them."""

from xml.etree.ElementTree import Element

from particella.core.formats.mei.heads import Chord, Head
from particella.core.formats.mei.tree import whole_in
from particella.core.formats.mei.vocabulary import MOST_DOTS, VALUES
from particella.core.model.notation import NO_VALUE, QUARTER, grains_of
from particella.core.model.signs import Drawn, Sign

UNBEAMED = ~(Drawn.BEAM_START | Drawn.BEAM_STOP)
LARGEST_RATIO = 10_000
COMPOUND_NORMALS = {2: 3, 4: 3, 8: 6}  # as a duplet takes the time of three
PLAIN_LENGTHS = {
    value: [grains_of(value, dots) for dots in range(MOST_DOTS + 1)] for value in VALUES.values()
}


def group(element: Element, chords: list[Chord]) -> None:
    """Apply what an element means for all the chords within it."""
    if element.tag == "beam":
        beam(chords)
        return
    heads = [head for chord in chords for head in chord]
    if element.tag == "tuplet":
        tuplet(element, chords, *ratio_of(element, chords))
    elif element.tag == "graceGrp":
        for head in heads:
            head.signs |= Sign.GRACE | (Sign.SLASH if element.get("grace") == "unacc" else 0)
    elif element.tag == "bTrem" or (element.tag == "fTrem" and len(chords) == 2):
        unit = VALUES.get(element.get("unitdur") or element.get("measperf", ""))
        strokes = whole_in(element.get("beams") or element.get("slash"))
        for head in heads:
            own_beams = max(head.value - QUARTER, 0)
            beams = unit - QUARTER if unit else strokes or own_beams + head.slashes
            head.slashes = min(beams - own_beams if beams > own_beams else max(3 - own_beams, 1), 6)
        if element.tag == "fTrem":  # both are written with the value of the whole
            scale(chords, 2, 1)
            for chord, sign in zip(chords, (Sign.TREMOLO_FIRST, Sign.TREMOLO_SECOND), strict=True):
                for head in chord:
                    head.signs |= sign


def beam(chords: list[Chord]) -> None:
    """One beam over the chords, in place of any within it. Grace notes among others keep their own."""
    firsts = [chord[0] for chord in chords if not chord[0].signs & Sign.GRACE] or [
        chord[0] for chord in chords
    ]
    if len(firsts) > 1:
        for head in firsts:
            head.drawn &= UNBEAMED
        firsts[0].drawn |= Drawn.BEAM_START
        firsts[-1].drawn |= Drawn.BEAM_STOP


def tuplet(element: Element, chords: list[Chord], actual: int, normal: int) -> None:
    """Make the chords one tuplet."""
    scale(chords, actual, normal)
    if firsts := [chord[0] for chord in chords if not chord[0].signs & Sign.GRACE]:
        is_unmarked = element.get("num.visible") == "false" and element.get("bracket.visible") != "true"
        firsts[0].drawn |= Drawn.TUPLET_START | (Drawn.TUPLET_UNMARKED if is_unmarked else 0)
        firsts[-1].drawn |= Drawn.TUPLET_STOP


def scale(chords: list[Chord], actual: int, normal: int) -> None:
    for chord in chords:
        for head in chord:
            if max(head.tuplet_actual * actual, head.tuplet_normal * normal) <= LARGEST_RATIO:
                head.tuplet_actual *= actual
                head.tuplet_normal *= normal


def ratio_of(element: Element, chords: list[Chord] | None = None) -> tuple[int, int]:
    """@num and @numbase. What is missing follows from the notes: three take the time of two, and so on."""
    actual = whole_in(element.get("num"))
    if actual < 1:
        actual = sum(length_of(chord[0]) for chord in chords or []) * 16 // grains_of(QUARTER) or 1
        actual //= actual & -actual  # its odd factor
    power_of_two_below = 1 << (actual.bit_length() - 1)
    usual = COMPOUND_NORMALS.get(actual, power_of_two_below)
    return actual, max(whole_in(element.get("numbase"), usual), 1)


def length_of(head: Head) -> int:
    if head.signs & Sign.GRACE or head.value == NO_VALUE or head.drawn & Drawn.BAR_REST:
        return 0
    if head.tuplet_actual == head.tuplet_normal:
        return PLAIN_LENGTHS[head.value][head.dots]
    return grains_of(head.value, head.dots, head.tuplet_actual, head.tuplet_normal)

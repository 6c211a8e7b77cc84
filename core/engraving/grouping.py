"""Which chords of a layer share a beam or a tuplet, before and after notes are removed."""

from collections.abc import Iterator
from itertools import groupby

from particella.core.engraving.chords import GROUPING, Chord, Layer
from particella.core.model.notation import EIGHTH
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn


def find_groups(layer: Layer) -> None:
    """Tell each chord of a filled layer which beam and which tuplet it is in."""
    open_beams: dict[bool, Chord | None] = {}  # grace notes have their own
    for chord in layer:
        is_grace = not chord.value.length
        if chord.drawn & Drawn.BEAM_START:
            open_beams[is_grace] = chord
        chord.beam = open_beams.get(is_grace)
        if chord.drawn & Drawn.BEAM_STOP:
            open_beams[is_grace] = None

    first: Chord | None = None
    shortest = 0
    for chord in layer:
        if not chord.value.length:
            continue
        actual, normal = ratio = _bracket_ratio(chord)
        if first and (ratio != _bracket_ratio(first) or chord.drawn & Drawn.TUPLET_START):
            first = None
        if actual == normal:
            continue
        if first is None:
            first, shortest = chord, chord.value.length
        chord.tuplet, shortest = first, min(shortest, chord.value.length)
        is_full = (chord.end - first.offset) % (actual * shortest) == 0
        if chord.drawn & Drawn.TUPLET_STOP or (is_full and not first.drawn & Drawn.TUPLET_START):
            first = None


def mark_groups(layer: Layer) -> None:
    """Set the bits that open and close each beam and tuplet, for the chords that are there now."""
    tuplets: dict[Chord, Layer] = {}
    for chord in layer:
        chord.drawn &= ~GROUPING | Drawn.TUPLET_UNMARKED
        if chord.tuplet:
            tuplets.setdefault(chord.tuplet, []).append(chord)
    for first, members in tuplets.items():
        members[0].drawn |= Drawn.TUPLET_START | first.drawn & Drawn.TUPLET_UNMARKED
        members[-1].drawn |= Drawn.TUPLET_STOP
    for members in _beams(layer, tuplets):
        if len(members) > 1:
            members[0].drawn |= Drawn.BEAM_START
            members[-1].drawn |= Drawn.BEAM_STOP


def _beams(layer: Layer, tuplets: dict[Chord, Layer]) -> Iterator[Layer]:
    """The chords under each beam. A beam holds whole tuplets or lies inside one, as Verovio needs."""

    def beam_of(chord: Chord) -> Chord | None:
        return chord.beam if chord.value.value >= EIGHTH else None

    partly_beamed = {
        first
        for first, members in tuplets.items()
        if not (members[0].heads and members[-1].heads) or len(set(map(beam_of, members))) > 1
    }
    notes = [chord for chord in layer if chord.value.length]
    graces = [chord for chord in layer if not chord.value.length]
    for chords in (notes, graces):
        for (beam, _), group in groupby(
            chords, lambda one: (beam_of(one), one.tuplet in partly_beamed and one.tuplet)
        ):
            if beam:
                yield [chord for chord in group if chord.heads]


def _bracket_ratio(chord: Chord) -> tuple[int, int]:
    actual, normal = chord.value.ratio
    return (actual // 2 if chord.signs & TWO_NOTE_TREMOLO else actual), normal

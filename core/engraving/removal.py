"""One staff in one bar after notes were removed from it: fewer layers, and rests that show the beats."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import pairwise

from particella.core.engraving.chords import STEM, Chord, Layer, filled, revalued, silence
from particella.core.engraving.values import single_value
from particella.core.model.notation import QUARTER_GRAINS, Symbol, WrittenBar
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn, Sign


def without_heads(
    layers: list[Layer], removed: Container[int], symbols: Sequence[Symbol], bar: WrittenBar
) -> list[Layer]:
    """The layers, which are filled and know their groups, without these heads."""
    pauses = [chord for layer in layers for chord in layer if chord.signs & Sign.FERMATA]
    left = _merged([kept for layer in layers if (kept := _what_stays(layer, removed, bar))])
    left.sort(key=lambda layer: -_mean_pitch(layer, symbols))
    for rank, layer in enumerate(left):
        stem = 0 if len(left) == 1 else Drawn.STEM_UP if 2 * rank < len(left) else Drawn.STEM_DOWN
        for chord in layer:
            if chord.heads and not any(symbols[head].crossing for head in chord.heads):
                chord.drawn = chord.drawn & ~STEM | stem
    if not left:
        left = [silence(bar)]
        _keep_pauses(pauses, left)
        return left
    fullest = max(left, key=lambda layer: sum(chord.value.length for chord in layer))
    left = [filled(layer, bar) if layer is fullest else _with_few_rests(layer, bar) for layer in left]
    _keep_pauses(pauses, left)
    return left


def _what_stays(layer: Layer, removed: Container[int], bar: WrittenBar) -> Layer:
    """The chords that keep a head, and the rests that complete their tuplets."""
    for chord in layer:
        if chord.heads:
            chord.heads = [head for head in chord.heads if head not in removed]
            if not chord.heads:
                chord.drawn = 0
                if chord.tuplet:  # its number is needed now, and its beam goes on over the rest
                    chord.tuplet.drawn &= ~Drawn.TUPLET_UNMARKED
    tuplets = {chord.tuplet for chord in layer if chord.heads} - {None}
    staying: Layer = []
    for index, chord in enumerate(layer):
        if not chord.heads and chord.tuplet not in tuplets:
            continue
        chord.drawn &= ~Drawn.HIDDEN
        partner = index + (1 if chord.signs & Sign.TREMOLO_FIRST else -1)
        if chord.signs & TWO_NOTE_TREMOLO and not (
            chord.heads and 0 <= partner < len(layer) and layer[partner].heads
        ):
            value = chord.value._replace(tuplet_actual=chord.value.tuplet_actual // 2)
            staying += revalued(replace(chord, value=value, signs=chord.signs & ~TWO_NOTE_TREMOLO), bar)
        elif not _joins_last_rest(staying, chord):
            staying.append(chord)
    return staying


def _joins_last_rest(layer: Layer, rest: Chord) -> bool:
    """Two equal rests of a tuplet become one."""
    if rest.heads or not layer or layer[-1].heads or layer[-1].tuplet is not rest.tuplet:
        return False
    joined = single_value(2 * rest.value.length, *rest.value.ratio) if layer[-1].value == rest.value else None
    if joined:
        layer[-1].value = joined
    return joined is not None


def _merged(layers: list[Layer]) -> list[Layer]:
    """Layers that never sound together are one."""
    merged: list[Layer] = []
    for layer in layers:
        for index, other in enumerate(merged):
            both = sorted(other + layer, key=lambda chord: (chord.offset, chord.value.length > 0))
            if all(chord.end <= following.offset for chord, following in pairwise(both)):
                merged[index] = both
                break
        else:
            merged.append(layer)
    return merged


def _with_few_rests(layer: Layer, bar: WrittenBar) -> Layer:
    """A second layer comes and goes, so it prints only the rests that complete a beat with notes."""
    whole = filled(layer, bar, Drawn.HIDDEN)
    for chord, following in pairwise(whole):
        if following.heads and chord.value.length < QUARTER_GRAINS:
            chord.drawn &= ~Drawn.HIDDEN
    return whole


def _keep_pauses(pauses: list[Chord], layers: list[Layer]) -> None:
    """A fermata that lost its note stands over the rest that took its place."""
    printed = [chord for layer in layers for chord in layer if not chord.drawn & Drawn.HIDDEN]
    for pause in pauses:
        during = [chord for chord in printed if chord.offset < pause.end and chord.end > pause.offset]
        if during and not any(chord.signs & Sign.FERMATA for chord in during):
            max(during, key=lambda chord: min(chord.end, pause.end) - chord.offset).signs |= Sign.FERMATA


def _mean_pitch(layer: Layer, symbols: Sequence[Symbol]) -> float:
    pitches = [symbols[head].pitch for chord in layer for head in chord.heads]
    return sum(pitches) / len(pitches)

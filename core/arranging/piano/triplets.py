"""Triplets that the hands share. A hand holds its keys through the strokes that it leaves out."""

from collections import defaultdict

from particella.core.arranging.arrangement import Role
from particella.core.arranging.piano.hand import Grip, Hand
from particella.core.arranging.piano.placing import Keyboard


def close_triplet_gaps(keyboard: Keyboard) -> None:
    """Lengthen each chord that a rest would follow within a triplet. The tune keeps its own lengths."""
    for hand, other in ((keyboard.right, keyboard.left), (keyboard.left, keyboard.right)):
        own_attacks, other_attacks = _attacks(hand), _attacks(other)
        for chord in (*hand.outer, *hand.inner):
            if chord.keys and chord.keys[0].role != Role.TUNE:
                while chord.stop not in own_attacks and _may_go_on(
                    keyboard, chord, other_attacks[chord.stop]
                ):
                    chord.stop += 1
                    chord.end_ticks = keyboard.ticks[chord.stop]


def _attacks(hand: Hand) -> dict[int, list[int]]:
    """The pitches that the hand strikes, by moment."""
    attacks: dict[int, list[int]] = defaultdict(list)
    for chord in (*hand.outer, *hand.inner):
        attacks[chord.first] += [key.pitch for key in chord.keys]
    return attacks


def _may_go_on(keyboard: Keyboard, chord: Grip, struck: list[int]) -> bool:
    """Whether the chord can last through the moment at which it ends, when the other hand strikes these."""
    moment, ticks = chord.stop, keyboard.ticks
    if moment >= len(keyboard.is_triplet) or not keyboard.is_triplet[moment]:
        return False
    is_small_gap = ticks[moment + 1] - ticks[moment] <= ticks[moment] - ticks[chord.first] + 1
    is_clear = keyboard.floor[moment] <= chord.low or chord.keys[0].role == Role.BASS
    clashes = any(abs(key.pitch - pitch) <= 1 for key in chord.keys for pitch in struck)
    is_under_tune = chord.high < keyboard.ceiling[moment]
    return chord.end_ticks == ticks[moment] and is_small_gap and is_clear and is_under_tune and not clashes

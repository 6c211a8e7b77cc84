"""Finding each beat of a theme in a variation, in any key, mode and note values.

Unlike `alignment`, which looks for the one best passage of two unknown pieces, this takes it for granted
that the piece is a variation, and gives every beat a place. The path is Viterbi's: it goes on beat by beat,
may hurry or linger at a cost, and may leap over a written-out repeat or back to a reprise at a higher one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.chords import pitch_class_of
from particella.core.similarity.charting.strands import SAMPLES_A_BEAT, STRANDS, Strands
from particella.core.similarity.pitches import CLASSES, RAISED
from particella.core.support.arrays import Floats, Ints

STRETCHES = (1, 2, 1.5, 1 / 2, 2 / 3, 3 / 4, 4 / 3, 3, 4, 1 / 3)  # of the theme's note values
PLACES_A_BEAT = 4  # at which a beat of the theme may start in the variation
BEATS_A_PRODUCT = 16  # of the theme; one at a time is several times slower
# Costs are in beats that match perfectly.
LEAP_COST = 2.0
SLIP_COST = 0.8
SLIPS = (-2, -1, 1, 2, 4)  # places beyond the next beat
# And these are shares of the whole theme.
STRETCH_COST = 0.04  # unless a bar of the theme becomes one bar of the variation
LENGTH_COST = 0.03  # for each doubling by which the stretched theme and the variation differ in length
MODAL_DEGREES = np.array([3, 8])  # the minor third and sixth


@dataclass(frozen=True, eq=False)
class Placing:
    """For each beat of the theme, where the variation has it and how much of it."""

    starts: Floats  # in the variation's quarter notes
    beat: float  # the length of each there
    up: int  # semitones from the theme to the variation, 0 to 11
    kept: Floats  # [beat, strand], from 0 to 1


class _Trial(NamedTuple):
    gain: float
    stretch: float
    up: int


def place(theme: Strands, variation: Strands, carry_on: Callable[[], None]) -> Placing:
    """Try each stretch in each key, and follow the best path back. `carry_on` may raise, to cancel."""
    beat = theme.beat_quarters
    _, shares = theme.beats(beat, SAMPLES_A_BEAT)
    folding = _folding(theme, variation)
    own = np.sqrt(shares @ folding)

    def candidates(stretch: float, ups: Ints) -> tuple[Floats, Floats]:
        """Where the variation's beats start, and [transposition, place, strand, class] in one key."""
        starts, shares = variation.beats(beat * stretch, SAMPLES_A_BEAT // PLACES_A_BEAT)
        lowering_and_folding = folding[RAISED[ups]].astype(np.float32)
        in_key = shares.astype(np.float32).reshape(-1, 12) @ lowering_and_folding
        return starts, np.sqrt(in_key, out=in_key).reshape(len(ups), *shares.shape)

    trials = []
    for stretch in STRETCHES:
        carry_on()
        gains = _gains(own, candidates(stretch, CLASSES)[1]).max(axis=1) / len(own)
        misfit = abs(np.log2(stretch * theme.quarters / variation.quarters))
        keeps_bars = np.isclose(stretch * theme.bar_quarters, variation.bar_quarters)
        cost = STRETCH_COST * (not keeps_bars) + LENGTH_COST * misfit
        trials.append(_Trial(float(gains.max() - cost), stretch, int(gains.argmax())))
    best = max(trials, key=lambda trial: trial.gain)
    starts, others = candidates(best.stretch, np.array([best.up]))
    origins: list[Ints] = []
    path = [int(_gains(own, others, origins).argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    path.reverse()
    kept = np.einsum("bsc,bsc->bs", own, others[0, path]).clip(0, 1)
    kept[:, STRANDS.index("harmony")] **= 2  # most chords of a key share a tone, which is little likeness
    return Placing(starts[path], beat * best.stretch, best.up, kept)


def _folding(theme: Strands, variation: Strands) -> Floats:
    """[class, class]: where the two differ in mode, it takes minor thirds and sixths for major ones."""
    folding = np.eye(12)
    if theme.key.is_minor != variation.key.is_minor:
        minor = (pitch_class_of(theme.key.tonic) + MODAL_DEGREES) % 12
        folding[minor] = folding[(minor + 1) % 12]
    return folding


def _gains(own: Floats, others: Floats, origins: list[Ints] | None = None) -> Floats:
    """[transposition, place]: what the best path earns that puts the theme's last beat there.

    `origins` receives, for each beat after the first, the place from which each place is best reached.
    """
    place_count = others.shape[1]
    likenesses = _likenesses(own, others)
    gains = next(likenesses)
    gains[:, 2 * PLACES_A_BEAT :] -= LEAP_COST  # a variation most likely starts as its theme does
    moves = [(PLACES_A_BEAT, 0.0), *((PLACES_A_BEAT + slip, SLIP_COST) for slip in SLIPS)]
    for likeness in likenesses:
        reached = np.repeat(gains.max(axis=1, keepdims=True) - LEAP_COST, place_count, axis=1)
        if origins is not None:
            origins.append(np.full(place_count, gains.argmax(), np.int32))
        for step, cost in moves:
            moved = gains[:, :-step] - cost
            if origins is not None:
                is_better = np.flatnonzero(moved[0] > reached[0, step:])
                origins[-1][is_better + step] = is_better
            np.maximum(reached[:, step:], moved, out=reached[:, step:])
        gains = reached + likeness
    return gains


def _likenesses(own: Floats, others: Floats) -> Iterator[Floats]:
    """[transposition, place] for each beat of the theme in turn: how alike they sound, from 0 to 1."""
    key_count, place_count, strand_count, _ = others.shape
    sounds = (own.reshape(len(own), -1) / strand_count).astype(np.float32)
    candidates = others.reshape(key_count * place_count, -1).T
    for first in range(0, len(sounds), BEATS_A_PRODUCT):
        yield from (sounds[first : first + BEATS_A_PRODUCT] @ candidates).reshape(-1, key_count, place_count)

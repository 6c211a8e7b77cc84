"""Finding each beat of a theme in a variation, in any key, mode and note values.

Unlike `alignment`, which looks for the one best passage of two unknown pieces, this takes it for granted
that the piece is a variation, and gives every beat a place. The path is Viterbi's: it goes on beat by beat,
may hurry or linger at a cost, and may leap over a written-out repeat or back to a reprise at a higher one.

So that time follows the lengths of the two and not their product, only a few beats of the theme are weighed
against the whole variation. They suggest the keys and note values to try, and the others stay near the path.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.chords import pitch_class_of
from particella.core.similarity.charting.strands import SAMPLES_A_BEAT, STRANDS, Strands
from particella.core.similarity.pitches import RAISED
from particella.core.support.arrays import Floats, distinct

STRETCHES = (1, 2, 1.5, 1 / 2, 2 / 3, 3 / 4, 4 / 3, 3, 4, 1 / 3)  # of the theme's note values
PLACES_A_BEAT = 4  # at which a beat of the theme may start in the variation
PHRASE_BEATS = 16  # of the theme are weighed at once; one at a time is several times slower
SAMPLE_PHRASES = 3  # are weighed against the whole variation
TRIALS = 4  # of a key and a stretch are followed through the whole theme
REACH_PLACES = 256 * PLACES_A_BEAT  # so far can the other phrases leap
# Costs are in beats that match perfectly.
LEAP_COST = 2.0
SLIP_COST = 0.8
SLIPS = (-2, -1, 1, 2, 4)  # places beyond the next beat
MOVES = ((PLACES_A_BEAT, 0.0), *((PLACES_A_BEAT + slip, SLIP_COST) for slip in SLIPS))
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
    """A way to hear the variation."""

    gain: float  # for each beat of the sample, less the cost
    cost: float
    stretch: float
    up: int


class _Step(NamedTuple):
    """What the best paths earn that put a beat of the theme at each of some places."""

    first_place: int
    gains: Floats

    @property
    def best_place(self) -> int:
        return self.first_place + int(self.gains.argmax())

    def gain_at(self, place: int) -> float:
        index = place - self.first_place
        return float(self.gains[index]) if 0 <= index < len(self.gains) else -np.inf


def place(theme: Strands, variation: Strands, carry_on: Callable[[], None]) -> Placing:
    """Try each stretch in each key, and follow the best path back. `carry_on` may raise, to cancel."""
    beat = theme.beat_quarters
    _, shares = theme.beats(beat, SAMPLES_A_BEAT)
    folding = _folding(theme, variation)
    own = np.sqrt(shares @ folding)
    phrases = np.split(own, range(PHRASE_BEATS, len(own), PHRASE_BEATS))
    sampled = distinct(np.arange(SAMPLE_PHRASES) * len(phrases) // SAMPLE_PHRASES).tolist()
    sample = np.concatenate([phrases[number] for number in sampled])

    @cache
    def beats_of_variation(stretch: float) -> tuple[Floats, Floats]:
        starts, shares = variation.beats(beat * stretch, SAMPLES_A_BEAT // PLACES_A_BEAT)
        return starts, shares.astype(np.float32)

    def sounds(stretch: float, up: int) -> Floats:
        """[place, strand, class] of the variation, in the key and mode of the theme."""
        _, shares = beats_of_variation(stretch)
        lowering_and_folding = folding[RAISED[up]].astype(np.float32)
        return np.asarray(np.sqrt(shares.reshape(-1, 12) @ lowering_and_folding)).reshape(shares.shape)

    trials = []
    for stretch in STRETCHES:
        carry_on()
        cost = _cost_of_stretch(theme, variation, stretch)
        likenesses = np.stack([_likenesses(sample, sounds(stretch, up)) for up in range(12)], axis=1)
        gains = reduce(_gains_after, likenesses[1:], _opening_gains(likenesses[0])).max(axis=1) / len(sample)
        trials += [_Trial(gain - cost, cost, stretch, up) for up, gain in enumerate(gains.tolist())]
    trials.sort(key=lambda trial: -trial.gain)
    tried = trials[: TRIALS if len(sample) < len(own) else 1]
    searches = ((trial, _steps(phrases, sampled, sounds(trial.stretch, trial.up))) for trial in tried)
    best, steps = max(searches, key=lambda search: search[1][-1].gains.max() / len(own) - search[0].cost)

    path = _traced_back(steps)
    kept = np.einsum("bsc,bsc->bs", own, sounds(best.stretch, best.up)[path]).clip(0, 1)
    kept[:, STRANDS.index("harmony")] **= 2  # most chords of a key share a tone, which is little likeness
    starts, _ = beats_of_variation(best.stretch)
    return Placing(starts[path], beat * best.stretch, best.up, kept)


def _cost_of_stretch(theme: Strands, variation: Strands, stretch: float) -> float:
    misfit = abs(np.log2(stretch * theme.quarters / variation.quarters))
    keeps_bars = np.isclose(stretch * theme.bar_quarters, variation.bar_quarters)
    return float(STRETCH_COST * (not keeps_bars) + LENGTH_COST * misfit)


def _folding(theme: Strands, variation: Strands) -> Floats:
    """[class, class]: where the two differ in mode, it takes minor thirds and sixths for major ones."""
    folding = np.eye(12)
    if theme.key.is_minor != variation.key.is_minor:
        minor = (pitch_class_of(theme.key.tonic) + MODAL_DEGREES) % 12
        folding[minor] = folding[(minor + 1) % 12]
    return folding


def _steps(phrases: list[Floats], sampled: list[int], sounds: Floats) -> list[_Step]:
    """One for each beat of the theme. The phrases that are `sampled` include the first."""
    steps: list[_Step] = []
    for number, phrase in enumerate(phrases):
        first, stop = 0, len(sounds)
        if number not in sampled:
            first = max(min(steps[-1].best_place - REACH_PLACES, stop - 2 * REACH_PLACES), 0)
            stop = min(first + 2 * REACH_PLACES, stop)
        for likeness in _likenesses(phrase, sounds[first:stop]):
            if steps:
                steps.append(_Step(first, _gains_after(_gains_within(steps[-1], first, stop), likeness)))
            else:
                steps.append(_Step(first, _opening_gains(likeness)))
    return steps


def _gains_within(step: _Step, first: int, stop: int) -> Floats:
    """Its gains at these places, of which it must have some."""
    gains = np.full(stop - first, -np.inf, dtype=np.float32)
    shared = step.gains[max(first - step.first_place, 0) : stop - step.first_place]
    gains[max(step.first_place - first, 0) :][: len(shared)] = shared
    return gains


def _likenesses(beats: Floats, sounds: Floats) -> Floats:
    """[beat of the theme, place]: how alike they sound, from 0 to 1."""
    means = (beats.reshape(len(beats), -1) / len(STRANDS)).astype(np.float32)
    return np.asarray(means @ sounds.reshape(len(sounds), -1).T)


def _opening_gains(likeness: Floats) -> Floats:
    """A variation most likely starts as its theme does."""
    is_late = np.arange(likeness.shape[-1]) >= 2 * PLACES_A_BEAT
    return np.where(is_late, likeness - LEAP_COST, likeness)


def _gains_after(gains: Floats, likeness: Floats) -> Floats:
    """What the best paths earn with one more beat of the theme. Places run along the last axis."""
    reached = np.empty_like(gains)
    reached[...] = gains.max(axis=-1, keepdims=True) - LEAP_COST
    for places, cost in MOVES:
        np.maximum(reached[..., places:], gains[..., :-places] - cost, out=reached[..., places:])
    reached += likeness
    return reached


def _traced_back(steps: list[_Step]) -> list[int]:
    """The place of each beat on the best path."""
    path = [steps[-1].best_place]
    for step in reversed(steps[:-1]):
        ways = [(step.best_place, LEAP_COST), *((path[-1] - places, cost) for places, cost in MOVES)]
        gains = [step.gain_at(origin) - cost for origin, cost in ways]
        path.append(ways[gains.index(max(gains))][0])
    return path[::-1]

"""An invented pianist, who gives written notes rubato, spread chords, articulation, dynamics and slips.

Each call draws another temperament, so that the network can rely on no single habit.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.chords import PlayedNotes
from particella.core.support.arrays import run_starts
from tests.tools.beat_training.pieces import Notes, joined

STEPS = 24  # in a beat, each with its own tempo


class Performance(NamedTuple):
    notes: PlayedNotes
    written_beats: np.ndarray  # where each note stands in the score
    beat_seconds: np.ndarray


def performed(notes, beats_per_bar, beat_seconds, random):
    notes = _with_ornaments(notes, beat_seconds, random)
    notes = notes.take(np.lexsort((-notes.length, notes.pitch, notes.onset)))
    notes = notes.take(run_starts(notes.onset, notes.pitch) & (random.random(len(notes.pitch)) > 0.015))
    is_bass = run_starts(notes.onset)
    is_top, chord = np.roll(is_bass, -1), np.cumsum(is_bass) - 1
    freedom = random.uniform(0.15, 1.35) * np.clip(beat_seconds / 0.6, 0.7, 1.4)

    clock = _rubato(notes, beats_per_bar, freedom, random) * beat_seconds
    onset, end = (
        np.interp(beats * STEPS, np.arange(len(clock)), clock)
        for beats in (notes.onset, notes.onset + notes.length)
    )
    length = _articulated(end - onset, notes, random)
    onset = onset + _asynchrony(chord, is_bass, is_top, end - onset, freedom, random)
    velocity = _dynamics(notes, chord, is_bass, is_top, beats_per_bar, random)
    order = np.argsort(onset)
    played = PlayedNotes(onset[order], (onset + length)[order], notes.pitch[order], velocity[order])
    return Performance(played, notes.onset[order], clock[::STEPS])


def _with_ornaments(notes, beat_seconds, random):
    """Trills on some long notes, and a grace note before some others."""
    count, quick = len(notes.onset), random.uniform(0.06, 0.1) / beat_seconds
    is_high = notes.pitch > np.median(notes.pitch)
    rate = random.choice([0, 0.02, 0.06])
    graces = notes.take(is_high & (random.random(count) < rate) & (notes.onset > quick))
    parts = [Notes(graces.onset - quick, np.full(len(graces.onset), quick), graces.pitch + 2, graces.part)]
    length = notes.length.copy()
    for row in np.flatnonzero(is_high & (notes.length > 4 * quick) & (random.random(count) < rate)):
        turn = np.arange(1, min(int(length[row] / quick), random.choice([3, 5, 24])))
        onset, pitch = notes.onset[row] + turn * quick, notes.pitch[row] + turn % 2 * 2
        parts.append(Notes(onset, np.full(len(turn), quick), pitch, np.full(len(turn), notes.part[row])))
        length[row] = quick
    return joined(notes._replace(length=length), *parts)


def _wander(count, span, random):
    """A smooth random curve that turns about every `span` steps."""
    knots = random.normal(size=int(count / span) + 3)
    return np.interp(np.arange(count) / span + random.random(), np.arange(len(knots)), knots)


def _rubato(notes, beats_per_bar, freedom, random):
    """The time of each step, in beats of the basic tempo."""
    bar = beats_per_bar * STEPS
    step = np.arange((int((notes.onset + notes.length).max()) + 2) * STEPS)
    slowness = 0.09 * _wander(len(step), 12 * bar, random)
    for span, depth in ((2 * bar, 0.1), (1.5 * STEPS, 0.09), (STEPS / 3, 0.08)):
        slowness += depth * freedom * _wander(len(step), span, random)

    # Phrases end broadly, and now and then with a pause.
    phrase_ends = np.cumsum(random.choice([2, 4, 4, 8], len(step) // bar + 1)) * bar
    phrase = np.searchsorted(phrase_ends, step, "right")
    broadening = random.exponential(0.3 * freedom, len(phrase_ends))[phrase]
    slowness += broadening * np.exp((step - phrase_ends[phrase]) / (random.uniform(0.7, 2.5) * STEPS))
    # Players lean on the first note of a beat or a bar, and take time before it.
    for unit in (STEPS, bar):
        slowness += freedom * random.uniform(-0.06, 0.15) * (step % unit < STEPS / 4)
        slowness += freedom * random.uniform(-0.06, 0.15) * (-step % unit <= STEPS / 4) * (step % unit > 0)
    pace = np.exp(slowness)
    struck = np.unique(np.round(notes.onset * STEPS).astype(int))
    after_rest = struck[1:][np.diff(struck) >= STEPS]
    paused = after_rest[random.random(len(after_rest)) < 0.04]
    pace[paused - 1] += random.exponential(STEPS, len(paused))
    return np.append(0, np.cumsum(pace)) / STEPS


def _articulated(seconds, notes, random):
    """How long each key is held: from staccato to overlapping, and not long where the pedal does the work."""
    count, beat = len(seconds), notes.onset.astype(int)
    hand = (notes.pitch > np.median(notes.pitch)).astype(int)
    touch = np.array([_wander(beat.max() + 1, 6, random) for _ in range(2)])[hand, beat]
    held = seconds * np.exp(random.uniform(-0.7, 0.05) + 0.35 * touch).clip(0.15, 1.1)
    is_pedalled = _wander(beat.max() + 1, 16, random)[beat] > random.normal(0.5, 1)
    let_go = random.uniform(0.1, 0.5) * np.exp(random.normal(0, 0.6, count))
    held = np.where(is_pedalled, np.minimum(held, let_go), held)
    is_short = (seconds < 0.5) & (touch < random.normal(-0.6, 0.6))
    held = np.where(is_short, np.minimum(held, random.uniform(0.04, 0.1)), held)
    overlap = random.uniform(0, 0.04) * random.exponential(size=count)
    return (held * np.exp(random.normal(0, random.uniform(0.15, 0.45), count)) + overlap).clip(0.02)


def _asynchrony(chord, is_bass, is_top, seconds, freedom, random):
    """The melody leads, the bass may come early, some chords are rolled, and no finger is exact."""
    count, chords = len(chord), chord[-1] + 1
    shift = random.normal(0, random.uniform(0.004, 0.016), count)
    shift += random.normal(0, random.uniform(0.003, 0.012), chords)[chord]
    shift -= random.uniform(0, 0.025) * (is_top & ~is_bass)
    is_early = is_bass & ~is_top & (random.random(count) < 0.15 * freedom**2)
    shift -= is_early * np.minimum(random.exponential(0.05, count), seconds / 3)
    is_rolled = (random.random(chords) < random.choice([0, 0.03, 0.2]) * freedom)[chord] & (seconds > 0.3)
    below_top = np.flatnonzero(is_top)[chord] - np.arange(count)
    return shift - is_rolled * (below_top - 1) * random.uniform(0.015, 0.06, chords)[chord]


def _dynamics(notes, chord, is_bass, is_top, beats_per_bar, random):
    count, chords = len(chord), chord[-1] + 1
    level = 62 + 10 * _wander(chords, 60, random) + random.uniform(2, 9) * _wander(chords, 6, random)
    velocity = level[chord] + random.normal(0, random.uniform(4, 10), count)
    velocity += random.uniform(0, 0.5) * (notes.pitch - 62)
    velocity += random.uniform(2, 20) * (is_top & (notes.pitch > np.median(notes.pitch)))
    velocity -= random.uniform(0, 8) * ~(is_top | is_bass)
    velocity += random.uniform(0, 5) * np.log2(notes.length.clip(0.1, 2))
    velocity += random.uniform(-2, 4) * (notes.onset % 1 == 0)
    velocity += random.uniform(-2, 4) * (notes.onset % beats_per_bar == 0)
    velocity += random.choice([0, 0, 12]) * (random.random(chords) < 0.1)[chord]  # accents anywhere
    if random.random() < 0.05:  # an organ, or a harpsichord
        velocity[:] = 80
    return velocity.clip(1, 127).astype(np.int16)

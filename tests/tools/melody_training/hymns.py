"""Invented part-writing around a labelled tune, since no labelled chorales are free to train on.

The top part is always the melody, even where an inner one is the better tune or the busier.
"""

import numpy as np
from numpy.random import Generator

from particella.core.support.arrays import Floats, Ints
from tests.tools.melody_training.textures import (
    END,
    LABEL,
    ONSET,
    PITCH,
    VOICE,
    NoteTable,
    melody_of,
    outer_line,
    part,
    scale_steps,
)

MIDDLES = (71, 65, 59, 50)  # of the soprano, alto, tenor and bass
SOPRANO, ALTO, TENOR, BASS = range(4)
MOST_CHORDS = 300


def hymn(piece: NoteTable, rng: Generator) -> NoteTable:
    """Four parts, or three, that move together. The piece's melody is the soprano or the alto."""
    tune = outer_line(melody_of(piece), highest=True)
    tune = tune[rng.integers(max(len(tune) - MOST_CHORDS, 1)) :][: rng.integers(30, MOST_CHORDS)]
    onset, end = _in_even_beats(len(tune), rng) if rng.random() < 0.65 else (tune[:, ONSET], tune[:, END])
    given = SOPRANO if rng.random() < 0.6 else ALTO
    pitch = tune[:, PITCH] + np.round(MIDDLES[given] - tune[:, PITCH].mean())
    chords = _voiced(pitch, given, rng)
    busyness = rng.choice([0, 0.3, 0.6, 0.9])
    parts = [
        _decorated(part(onset, end, chords[:, voice], voice), chords.ravel(), busyness * share, rng)
        for voice, share in enumerate((rng.uniform(0, 0.5), 1, 1, 1))
    ]
    parts[SOPRANO][:, LABEL] = 1
    parts[ALTO], parts[TENOR] = (_tied(parts[voice], rng) for voice in (ALTO, TENOR))
    if rng.random() < 0.1:
        del parts[TENOR]
    if rng.random() < 0.1:  # an organ's pedal, or a double bass
        parts.append(parts[-1] + [0, 0, -12, 1, 0])
    return np.vstack(parts)


def on_two_staves(piece: NoteTable) -> NoteTable:
    piece = piece.copy()
    piece[:, VOICE] = piece[:, VOICE] > ALTO
    return piece


def _in_even_beats(count: int, rng: Generator) -> tuple[Floats, Floats]:
    """Onsets and ends: mostly a note to a beat, and a long one to close each phrase."""
    bars = [1, 1], [2], [0.5, 0.5, 1], [1.5, 0.5], [2, 1]
    odds = rng.dirichlet([8, 1, 1, 0.4, 0.6])
    beats = np.concatenate([bars[choice] for choice in rng.choice(len(bars), count, p=odds)])[:count]
    closes = np.arange(1, count + 1) % rng.integers(6, 11) == 0
    beats[closes] = rng.choice([1, 2, 3])
    waits = beats + closes * rng.choice([0, 0, 1])
    onset, beat = np.cumsum(waits) - waits, rng.uniform(0.35, 1.1)
    return onset * beat, (onset + beats) * beat


def _voiced(tune: Floats, given: int, rng: Generator) -> Floats:
    """A row of four pitches for each note of the tune, which stands in the part `given`."""
    place = rng.choice([0, 2, 4], len(tune), p=[0.35, 0.4, 0.25])  # of the tune's note above the root
    members = [scale_steps(tune, degree - place, tune) for degree in (0, 2, 4)]
    triads = np.column_stack([np.where(place == 2 * n, tune, pitch) for n, pitch in enumerate(members)])
    keys = np.arange(128)
    in_chord = (keys[:, None] % 12 == triads[:, None] % 12).any(axis=2)
    whims = rng.gumbel(0, rng.uniform(0.5, 1.5), (len(tune), len(MIDDLES), 12))
    chords, previous = np.zeros((len(tune), len(MIDDLES)), dtype=np.int64), np.array(MIDDLES)
    for chord, note, tones, triad, whim in zip(chords, tune, in_chord, triads, whims, strict=True):
        chord[given], choices = np.clip(note, 40, 100), keys[tones]
        for voice in range(len(MIDDLES)):
            if voice != given:
                cost = _voicing_cost(choices, voice, chord, previous[voice], triad[0])
                chord[voice] = choices[np.argmin(cost - whim[voice, choices % 12])]
        previous = chord
    return chords.astype(float)


def _voicing_cost(choices: Ints, voice: int, chord: Ints, previous: int, root: float) -> Floats:
    """A part moves little, stays in its range, seldom crosses its neighbour, and fills out the chord."""
    room = choices - chord[ALTO] if voice == SOPRANO else chord[voice - 1] - choices
    is_doubled = (choices[:, None] % 12 == chord[chord > 0] % 12).any(axis=1)
    cost: Floats = 0.3 * np.abs(choices - MIDDLES[voice]) + 3 * (room == 0) + 4 * np.maximum(-room, 0)
    if voice == BASS:
        return cost + 0.4 * np.abs(choices - previous) + 2 * (choices % 12 != root % 12)
    return cost + 0.6 * np.abs(choices - previous) + 2 * is_doubled + np.maximum(room - 9, 0)


def _decorated(line: NoteTable, key_of: Floats, chance: float, rng: Generator) -> NoteTable:
    """With passing notes, neighbours and suspensions, each half as long as the note that it divides."""
    pitch, middle = line[:, PITCH], (line[:, ONSET] + line[:, END]) / 2
    rise, fall = np.diff(pitch, append=pitch[-1]), -np.diff(pitch, prepend=pitch[0])
    is_third, can_be_suspended = np.isin(np.abs(rise), (3, 4)), np.isin(fall, (1, 2))
    is_divided = (rng.random(len(line)) < chance * np.where(is_third, 1, 0.4)) & (
        middle - line[:, ONSET] > 0.1
    )
    is_suspended = is_divided & can_be_suspended & ~is_third
    step = np.where(rise, np.sign(rise), rng.choice([-1, 1], len(line))) * np.where(np.abs(rise) > 2, 1, -1)
    first, second = line.copy(), line.copy()
    first[is_divided, END], second[:, ONSET] = middle[is_divided], middle
    first[is_suspended, PITCH] += fall[is_suspended]
    second[:, PITCH] = np.where(is_suspended, pitch, scale_steps(pitch, step.astype(int), key_of))
    both = np.vstack([first, second[is_divided]])
    return both[np.argsort(both[:, ONSET], kind="stable")]


def _tied(line: NoteTable, rng: Generator) -> NoteTable:
    """Some repeated notes are held instead."""
    repeats = (np.diff(line[:, PITCH]) == 0) & np.isclose(line[1:, ONSET], line[:-1, END])
    is_struck = np.append(True, ~repeats | (rng.random(len(repeats)) > rng.uniform(0, 0.6)))
    struck = line[is_struck]
    struck[:, END] = line[np.roll(is_struck, -1), END]
    return struck

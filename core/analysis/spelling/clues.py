"""What speaks for the sharper or the flatter name of a pitch, such as G♯ or A♭.

A pitch class is spelt once for each quarter note of time. Its two names lie on either side of the local key
on the line of fifths. Each clue is a small number that picks a weight from a table of its own.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.spelling.keys import IS_MINOR, KEY_FIFTHS, KEY_FIT
from particella.core.model.marks import KeyChange
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, moving_mean, run_starts

KEY_REACHES = {"broad key": 8, "local key": 4, "narrow key": 1}  # in beats on each side, twice over
# Of a key's two names, composers take the one nearer to the signature, leaning to few accidentals and flats.
SIGNATURE_PULL, FLATWARD_FIFTHS = 0.85, 0.7
MIDDLE_OF_KEY = 2  # fifths above the signature: D, in C major
PLAIN_FIFTHS = 3  # a name so near to the middles of both key and signature is beyond doubt
EARLY_QUARTERS = 1 / 16  # a note that is played early still belongs to its beat
NEIGHBOURS = 4  # notes of its voice, on each side, among which a note's step is sought
FLATTEST, DISTANCES = -16, 24  # of a name, in fifths from a key
NO_STEP, STEP_UP, STEP_DOWN = range(3)
PITCH_CLASSES = np.arange(12)
IS_IN_SET = (np.arange(4096)[:, None] >> PITCH_CLASSES & 1).astype(np.float32)
TABLE_SIZES = dict.fromkeys(KEY_REACHES, 2 * DISTANCES) | {
    "signature": DISTANCES,
    "accidental": DISTANCES,
    "next step": 3,
    "both steps": 9,
    "step from degree": 3 * 2 * 12,
    "chord": 2 * 12,
}


class Clues(NamedTuple):
    """A case is one pitch class in one beat."""

    case: Ints  # of each note
    spelling: Ints  # of each case: the name nearest to its key
    doubtful: Ints  # the cases that have clues,
    flatter: Ints  # the flatter of their two names,
    values: dict[str, Ints]  # and by clue, one or more rows with a value for each of them


class LocalKeys(NamedTuple):
    fifths: Ints
    is_minor: Ints


def clues_of(score: Score, notes: Ints, signatures: tuple[KeyChange, ...]) -> Clues:
    """The clues to the spelling of these notes, of which there must be some."""
    onsets, pitch = score.onset_ticks[notes], score.pitch[notes]
    pitch_class = pitch % 12
    opens_beat = run_starts((score.timeline.quarters(onsets) + EARLY_QUARTERS).astype(np.int64))
    firsts = np.flatnonzero(opens_beat)
    sets = np.bitwise_or.reduceat(np.int16(1) << pitch_class, firsts)
    ticks, fifths, _ = np.array(signatures).T
    signature = fifths[ticks.searchsorted(onsets[firsts], "right") - 1]
    keys = {name: _keys_around(sets, signature, reach) for name, reach in KEY_REACHES.items()}

    case, beat, last_note = _cases(np.cumsum(opens_beat) - 1, pitch_class)
    middle = keys["local key"].fifths[beat] + MIDDLE_OF_KEY
    spelling = middle - 5 + (7 * pitch_class[last_note] - middle + 5) % 12
    remoteness = np.maximum(np.abs(spelling - middle), np.abs(spelling - signature[beat] - MIDDLE_OF_KEY))
    doubtful = np.flatnonzero(remoteness > PLAIN_FIFTHS)
    flatter = (spelling - 12 * (spelling > middle))[doubtful]
    beat, note, middle = beat[doubtful], last_note[doubtful], middle[doubtful]

    def distance(origin: Ints | int) -> Ints:
        return np.asarray(flatter - origin - FLATTEST).clip(0, DISTANCES - 1)

    next_step, last_step = _steps(pitch, score.voice[notes], note)
    degree = 2 * (middle - flatter) + keys["local key"].is_minor[beat]
    from_own_pitch = (sets[beat].astype(np.int32) * 0x1001) >> pitch_class[note]  # the set twice, end to end
    values = {name: 2 * distance(key.fifths[beat]) + key.is_minor[beat] for name, key in keys.items()} | {
        "signature": distance(signature[beat]),
        "accidental": distance(0),
        "next step": next_step,
        "both steps": 3 * next_step + last_step,
        "step from degree": 3 * degree + next_step,
        "chord": 2 * PITCH_CLASSES[:, None] + (from_own_pitch >> PITCH_CLASSES[:, None] & 1),
    }
    return Clues(case, spelling, doubtful, flatter, values)


def _cases(beat: Ints, pitch_class: Ints) -> tuple[Ints, Ints, Ints]:
    """Each note's case; and each case's beat and last note."""
    cell = 12 * beat + pitch_class
    by_cell = np.full(12 * (beat[-1] + 1), -1, dtype=np.int32)
    by_cell[cell] = np.arange(len(cell))
    cells = np.flatnonzero(by_cell >= 0)
    last_note = by_cell[cells]
    by_cell[cells] = np.arange(len(cells))
    return by_cell[cell], cells // 12, last_note


def _keys_around(sets: Ints, signature: Ints, reach: int) -> LocalKeys:
    """The key that best fits each beat's surroundings. `sets` has a bit for each pitch class of a beat."""
    classes_nearby = moving_mean(moving_mean(IS_IN_SET[sets], reach), reach)
    key = (classes_nearby @ KEY_FIT.astype(np.float32)).argmax(axis=1)
    likeliest = SIGNATURE_PULL * signature - FLATWARD_FIFTHS * (1 + IS_MINOR[key])
    turns = np.round((likeliest - KEY_FIFTHS[key]) / 12).astype(np.int64)
    return LocalKeys(KEY_FIFTHS[key] + 12 * turns, IS_MINOR[key].astype(np.int64))


def _steps(pitch: Ints, voice: Ints, notes: Ints) -> list[Ints]:
    """After and then before each of these notes: whether its voice's nearest step is a semitone."""
    by_voice = np.argsort(voice, kind="stable")
    place = np.empty_like(by_voice)
    place[by_voice] = np.arange(len(by_voice)) + NEIGHBOURS
    line, own_place, own_pitch = np.pad(pitch[by_voice], NEIGHBOURS), place[notes], pitch[notes]
    steps = []
    for direction in (1, -1):
        nearest = np.zeros_like(own_pitch)
        for distance in range(NEIGHBOURS, 0, -1):
            interval = line[own_place + direction * distance] - own_pitch
            nearest = np.where((interval != 0) & (np.abs(interval) <= 2), interval, nearest)
        steps.append(np.select([nearest == 1, nearest == -1], [STEP_UP, STEP_DOWN], NO_STEP))
    return steps

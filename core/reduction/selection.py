"""Questions about sets of notes: which is next to which, and what each voice has."""

import numpy as np

from particella.core.arranging.arrangement import NO_NOTE
from particella.core.model.score import Score
from particella.core.reduction.pins import Pins
from particella.core.reduction.reduce import Reduction
from particella.core.support.arrays import Floats, Ints, Mask, batches


def neighbour(score: Score, note: int, in_time: int, in_pitch: int) -> int:
    """The voice's nearest note at its next or last onset, or the next note up or down that sounds with it."""
    onset, pitch = score.onset_ticks[note], score.pitch[note]
    if in_time:
        others = np.flatnonzero(
            (score.voice == score.voice[note]) & ((score.onset_ticks - onset) * in_time > 0)
        )
        order = np.lexsort((np.abs(score.pitch[others] - pitch), np.abs(score.onset_ticks[others] - onset)))
    else:
        sounding = (score.onset_ticks == onset) | ((score.onset_ticks < onset) & (score.end_ticks > onset))
        others = np.flatnonzero(sounding)
        away = ((score.pitch[others] - pitch).astype(np.int64) * len(score) + others - note) * in_pitch
        others, order = others[away > 0], np.argsort(away[away > 0])
    return int(others[order[0]]) if len(others) else note


def originals_of(reduction: Reduction, rows: Ints) -> Ints:
    """The notes of the original that these notes of `reduction.reduced` stand for."""
    arrangement = reduction.arrangement
    if arrangement is None:
        return np.flatnonzero(reduction.kept)[rows]
    is_chosen = np.zeros(len(arrangement.source) + 1, dtype=bool)  # the last place stands for NO_NOTE
    is_chosen[rows] = True
    is_original = is_chosen[arrangement.stand_in]
    is_original[arrangement.source[rows]] = True
    return np.flatnonzero(is_original)


def standing_for(reduction: Reduction, notes: Mask) -> Mask:
    """For each note of `reduction.reduced`, whether it stands for any of these notes of the original."""
    arrangement = reduction.arrangement
    if arrangement is None:
        return notes[reduction.kept]
    stands_for_one = notes[arrangement.source]
    stands_for_one[arrangement.stand_in[notes & (arrangement.stand_in != NO_NOTE)]] = True
    return stands_for_one


def voices_of(score: Score, notes: Mask) -> Mask:
    return voice_shares(score, notes) > 0


def voice_shares(score: Score, values: Mask | Pins) -> Floats:
    """The mean of `values` in each voice."""
    sums = np.zeros(len(score.voices))
    for notes in batches(len(score)):
        if values[notes].any():
            sums += np.bincount(score.voice[notes], values[notes], len(sums))
    return sums / np.maximum(score.voice_sizes, 1)


def voice_pins(score: Score, pins: Pins) -> Ints:
    """The pin that all of a voice's notes share, or none."""
    return np.trunc(voice_shares(score, pins)).astype(int)

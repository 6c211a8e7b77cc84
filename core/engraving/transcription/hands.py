"""Which of a keyboard's notes go to the lower staff: those below a pitch that may move from beat to beat."""

import numpy as np

from particella.core.engraving.transcription.notes import Notes
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges, run_starts
from particella.core.support.viterbi import cheapest_path

SPLITS = np.arange(43, 80)  # the lowest pitch of the upper staff
USUAL_SPLIT = 60
REACH_SEMITONES = 12
TOGETHER_QUARTERS = 1 / 12
REACH_COST = 1.0  # for each semitone too many in a chord
RANGE_COST = 0.25  # the same, among all the notes of a beat
WRONG_SIDE_COST = 0.06  # for each semitone by which a note is beyond middle C
PARTING_COST = 0.5  # for notes of a beat that are neighbours in pitch
IDLE_COST = 1.5  # for a chord struck by a hand that holds another note, while the other hand has nothing
OVERLAP_QUARTERS = 0.25  # a note that sounds on for less is legato, and not held
MOST_CHORDS_HELD = 12
MOVE_COST = 0.12  # a semitone


def is_lower_hand(notes: Notes, pulse_quarters: Floats) -> Mask:
    """The notes must be in order of time. `pulse_quarters` are the edges of the beats."""
    if not len(notes):
        return np.zeros(0, dtype=bool)
    opens_beat = run_starts(pulse_quarters.searchsorted(notes.played_start + TOGETHER_QUARTERS, "right"))
    opens_chord = opens_beat | (np.diff(notes.played_start, prepend=0) > TOGETHER_QUARTERS)
    beats, chords = np.flatnonzero(opens_beat), np.flatnonzero(opens_chord)
    pitch = notes.pitch.astype(np.int16)[:, None]
    is_lower = pitch < SPLITS

    lower, upper, _ = _ranges(pitch, is_lower, chords)
    overreach = (lower - REACH_SEMITONES).clip(0) + (upper - REACH_SEMITONES).clip(0)
    chord_costs = REACH_COST * overreach + IDLE_COST * _leaves_a_hand_idle(notes, chords)
    costs = np.add.reduceat(chord_costs, np.flatnonzero(opens_beat[chords]))
    lower, upper, gap = _ranges(pitch, is_lower, beats)
    costs += RANGE_COST * ((lower - REACH_SEMITONES).clip(0) + (upper - REACH_SEMITONES).clip(0))
    costs += PARTING_COST * (6 - gap).clip(0) / 4
    beyond = np.where(is_lower, pitch - USUAL_SPLIT, USUAL_SPLIT - pitch).clip(0)
    costs += WRONG_SIDE_COST * np.add.reduceat(beyond, beats)

    split = SPLITS[cheapest_path(costs, MOVE_COST * np.abs(SPLITS[:, None] - SPLITS))]
    return np.asarray(notes.pitch < split[np.cumsum(opens_beat) - 1])


def _leaves_a_hand_idle(notes: Notes, chords: Ints) -> Mask:
    """For each chord and each split: whether one hand has both the chord and all that is held through it."""
    own_chord = np.repeat(np.arange(len(chords)), np.diff(chords, append=len(notes)))
    released = notes.played_start[chords].searchsorted(notes.played_end - OVERLAP_QUARTERS)
    counts = (released - own_chord - 1).clip(0, MOST_CHORDS_HELD)
    held_through, held = concatenated_ranges(own_chord + 1, counts), np.repeat(notes.pitch, counts)
    bottom, top = np.minimum.reduceat(notes.pitch, chords), np.maximum.reduceat(notes.pitch, chords)
    np.minimum.at(bottom, held_through, held)
    np.maximum.at(top, held_through, held)
    has_held_note = np.bincount(held_through, minlength=len(chords)) > 0
    is_one_handed: Mask = (bottom[:, None] >= SPLITS) | (top[:, None] < SPLITS)
    return is_one_handed & has_held_note[:, None]


def _ranges(pitch: Ints, is_lower: Mask, firsts: Ints) -> tuple[Ints, Ints, Ints]:
    """For each group of notes and each split: the semitones that each hand spans, and those between them."""
    lower_top = np.maximum.reduceat(np.where(is_lower, pitch, -128), firsts)
    upper_bottom = np.minimum.reduceat(np.where(is_lower, 255, pitch), firsts)
    bottom, top = np.minimum.reduceat(pitch, firsts), np.maximum.reduceat(pitch, firsts)
    return (lower_top - bottom).clip(0), (top - upper_bottom).clip(0), upper_bottom - lower_top

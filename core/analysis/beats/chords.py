"""The notes of a performance, gathered into the chords that a listener hears as struck together."""

from typing import NamedTuple

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, run_starts
from particella.core.support.errors import ParticellaError

TOGETHER_SECONDS = 0.03  # from one note of a chord to the next
WIDEST_SECONDS = 0.07  # from its first note to its last
DRUM_PITCH = 36  # a drum's number is no pitch, so all are heard as one low note


class PlayedNotes(NamedTuple):
    """In order of onset."""

    onset_seconds: Floats
    end_seconds: Floats
    pitch: Ints
    velocity: Ints


class Chords(NamedTuple):
    """A single note is a chord too. Each chord is a run of the notes."""

    seconds: Floats  # the mean of its onsets
    first_note: Ints
    of_note: Ints


def played_notes(score: Score) -> PlayedNotes:
    if not len(score):
        raise ParticellaError("there are no notes in which to find beats.")
    pitch = np.where(score.is_drum, DRUM_PITCH, score.pitch)
    return PlayedNotes(score.onset_seconds, score.end_seconds, pitch, score.velocity)


def chords_of(onset_seconds: Floats) -> Chords:
    follows_a_gap = np.diff(onset_seconds, prepend=-np.inf) > TOGETHER_SECONDS
    flurry_start = np.maximum.accumulate(np.where(follows_a_gap, onset_seconds, -np.inf))
    is_first = run_starts(flurry_start, (onset_seconds - flurry_start) // WIDEST_SECONDS)
    of_note = np.cumsum(is_first) - 1
    seconds = np.bincount(of_note, onset_seconds) / np.bincount(of_note)
    return Chords(seconds, np.flatnonzero(is_first), of_note)


def nearest(rising: Floats, values: Floats) -> Ints:
    """For each value, the index of the nearest of `rising`."""
    return np.searchsorted((rising[1:] + rising[:-1]) / 2, values)

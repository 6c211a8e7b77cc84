"""What the melody model may know of a piece: pitch, time and which notes share a voice."""

from dataclasses import dataclass

import numpy as np

from particella.core.arrays import Floats, Ints, run_starts
from particella.core.score import Score

# Onsets this close are heard as one, as in a played chord. A slow spread is cut every CHORD_SECONDS.
TOGETHER_SECONDS, CHORD_SECONDS = 0.028, 0.07
SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Notes:
    """In order of onset. Times are in seconds."""

    onset: Floats
    end: Floats
    pitch: Ints
    voice: Ints

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, rows: slice) -> "Notes":
        return Notes(self.onset[rows], self.end[rows], self.pitch[rows], self.voice[rows])


def pitched_notes(score: Score) -> tuple[Notes, Ints]:
    """The distinct pitched notes, and the row among them of each pitched note of the score."""
    columns = score.onset_seconds, score.end_seconds, score.pitch, score.voice
    onset, end, pitch, voice = (column[~score.is_drum] for column in columns)
    return distinct(Notes(onset, end, pitch, voice))


def distinct(notes: Notes) -> tuple[Notes, Ints]:
    """The notes in an order that the order of tracks cannot change, and the new row of each.

    Voices are numbered by their contents. Identical voices become one, as do a voice's unisons.
    """
    if not len(notes):
        return notes, np.zeros(0, dtype=np.int64)
    pitch = notes.pitch.astype(np.int64)
    contents = np.zeros(notes.voice.max() + 1, dtype=np.uint64)
    np.add.at(contents, notes.voice, _hashed(notes.onset, notes.end, pitch))
    used = np.bincount(notes.voice) > 0
    voice = np.searchsorted(np.unique(contents[used]), contents)[notes.voice]
    key = (np.cumsum(run_starts(notes.onset)) * len(contents) + voice) * 128 + pitch
    order = np.argsort(key, kind="stable")
    starts = run_starts(key[order])
    row = np.empty(len(notes), dtype=np.int64)
    row[order] = np.cumsum(starts) - 1
    first = order[starts]
    end = np.zeros(len(first))
    np.maximum.at(end, row, notes.end)
    return Notes(notes.onset[first], end, pitch[first], voice[first]), row


def moments(onset: Floats) -> Ints:
    """For sorted onsets, a number that those heard together share, counting from 0."""
    is_new = np.diff(onset, prepend=-np.inf) > TOGETHER_SECONDS
    since = onset - onset[is_new][np.cumsum(is_new) - 1]
    return np.cumsum(is_new | run_starts(np.floor(since / CHORD_SECONDS))) - 1


def _hashed(*columns: Floats | Ints) -> Ints:
    value = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        value = (value ^ column.view(np.uint64)) * SCRAMBLER
        value ^= value >> np.uint64(29)
    return value * SCRAMBLER

"""What the melody model may know of a piece: pitch, time and which notes share a voice."""

from dataclasses import dataclass

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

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
    is_unison: Mask  # its voice has it twice, as when two parts were merged

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, rows: slice) -> "Notes":
        return Notes(
            self.onset[rows], self.end[rows], self.pitch[rows], self.voice[rows], self.is_unison[rows]
        )


def pitched_notes(score: Score) -> tuple[Notes, Ints]:
    """The distinct pitched notes, and the row among them of each pitched note of the score."""
    rows = ~score.is_drum
    return distinct_notes(
        score.onset_seconds[rows], score.end_seconds[rows], score.pitch[rows], score.voice[rows]
    )


def distinct_notes(onset: Floats, end: Floats, pitch: Ints, voice: Ints) -> tuple[Notes, Ints]:
    """The notes in an order that the order of tracks cannot change, and the new row of each.

    Voices are numbered by their contents. Identical voices become one, as do a voice's unisons.
    """
    pitch, sizes = pitch.astype(np.int64), np.bincount(voice)
    contents = np.zeros(len(sizes), dtype=np.uint64)
    np.add.at(contents, voice, _hashed(onset, end, pitch))
    kinds, copies = np.unique(contents[sizes > 0], return_counts=True)
    voice = np.searchsorted(kinds, contents)[voice]
    key = (np.cumsum(run_starts(onset)) * len(kinds) + voice) * 128 + pitch
    order = np.argsort(key, kind="stable")
    starts = run_starts(key[order])
    row = np.empty(len(key), dtype=np.int64)
    row[order] = np.cumsum(starts) - 1
    first = order[starts]
    last_end = np.zeros(len(first))
    np.maximum.at(last_end, row, end)
    is_unison = np.bincount(row) > copies[voice[first]]
    return Notes(onset[first], last_end, pitch[first], voice[first], is_unison), row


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

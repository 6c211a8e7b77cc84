"""Matching a performance with its score, or with another performance, without trusting any beat.

Both have nearly the same notes in nearly the same order. So frames of an equal number of notes keep step
whatever the rubato, and only ornaments, slips and repeats need to be aligned.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from particella.core.analysis.beats.recognition import is_performance
from particella.core.model.score import Score
from particella.core.similarity.pitches import MEAN_SHARE, RAISED, centred, grained, unit
from particella.core.similarity.trial import SKIP_COST, Trial, share_of_perfect
from particella.core.support.arrays import Floats, Ints, moving_mean

MOST_FRAMES = 256  # of the piece with fewer notes
FEWEST_NOTES_A_FRAME = 4
MOST_NOTES_RATIO = 3  # every repeat and a da capo add no more
LEAST_OVERLAP = 0.95  # of the two pieces' use of the keyboard, for a trial to be worth its time
LEAP_COST = 6.0  # of passing over a repeat that only one of the two takes
FARTHEST = 0.6  # beyond this the notes are not the same, and their order proves nothing


@dataclass(frozen=True, eq=False)
class NoteOrder:
    pitch: Ints  # from the first bass note; a chord's notes go upwards
    edge_ticks: Ints  # each note's onset, and then the end of the piece
    is_played: bool  # without a click

    def __len__(self) -> int:
        return len(self.pitch)

    @cached_property
    def usage(self) -> Floats:
        """How much each pitch is used, from the piece's lowest, as a vector of length 1."""
        return np.sqrt(np.bincount(self.pitch - self.pitch.min()) / len(self))

    def frames(self, size: int) -> Floats:
        """[frame, class] for frames of so many notes. Each hears its neighbours too, as edges never agree."""
        count = math.ceil(len(self) / size)
        cells = np.arange(len(self)) // size * 12 + self.pitch % 12
        notes = np.bincount(cells, minlength=count * 12).reshape(count, 12).astype(float)
        frames = centred(unit(np.sqrt(moving_mean(notes, 1))))
        return grained(unit(frames - MEAN_SHARE * frames.mean(axis=0)))

    def frame_ticks(self, size: int) -> Floats:
        return np.append(self.edge_ticks[:-1:size], self.edge_ticks[-1]).astype(float)


def note_order_of(score: Score, root: int) -> NoteOrder:
    """The pitched notes of a piece whose first bass note is `root`."""
    pitched = ~score.is_drum
    onsets, pitch = score.onset_ticks[pitched], score.pitch[pitched]
    order = np.lexsort((pitch, onsets))
    edge_ticks = np.append(onsets[order], score.end_ticks[pitched].max())
    return NoteOrder(pitch[order].astype(np.int16) - root, edge_ticks, is_performance(score))


def trial_by_note_order(leader: NoteOrder, partner: NoteOrder) -> Trial | None:
    """The match of a performance with the same music, or None for any other pair."""
    fewer, more = sorted((len(leader), len(partner)))
    if not (leader.is_played or partner.is_played) or more > MOST_NOTES_RATIO * fewer:
        return None
    overlaps = np.correlate(partner.usage, leader.usage, "full")
    if overlaps.max() < LEAST_OVERLAP:
        return None
    shift = int(overlaps.argmax()) - (len(leader.usage) - 1)
    up = (shift + int(partner.pitch.min()) - int(leader.pitch.min())) % 12

    size = max(math.ceil(fewer / MOST_FRAMES), FEWEST_NOTES_A_FRAME)
    rows, columns = leader.frames(size)[:, RAISED[up]], partner.frames(size)
    likeness = rows @ columns.T
    gains = _gains_with_leaps(likeness)
    distance = 1 - float(share_of_perfect(gains.max(), np.square(rows).sum(), np.square(columns).sum()))
    if distance > FARTHEST:
        return None
    return Trial(
        distance, up, leader.frame_ticks(size), partner.frame_ticks(size), likeness, gains, LEAP_COST
    )


def _gains_with_leaps(likeness: Floats) -> Floats:
    """What the best passage that ends at each cell earns. It may skip a frame, or leap over many."""
    gains = np.pad(likeness, ((2, 0), (2, 0)))
    best_of_columns = np.zeros(likeness.shape[1])
    for two_back, previous, row in zip(gains, gains[1:], gains[2:], strict=False):
        diagonal = previous[1:-1]
        np.maximum(best_of_columns, diagonal, out=best_of_columns)
        skip = np.maximum(previous[:-2], two_back[1:-1]) - SKIP_COST
        leap = np.maximum(np.maximum.accumulate(diagonal), best_of_columns) - LEAP_COST
        row[2:] = np.maximum(row[2:] + np.maximum(diagonal, np.maximum(skip, leap)), 0)
    return gains[2:, 2:]

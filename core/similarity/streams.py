"""What alignment hears of a piece: three streams of pitch classes, which it sums into frames of any length.

The streams are all notes, the lowest and the highest. Time is in steps from the first onset. Pitch classes
count from the piece's first bass note, so a transposed piece gives the very same numbers.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.score import Score
from particella.core.similarity.form import FORM_FRAMES, form_of
from particella.core.similarity.note_order import NoteOrder, note_order_of
from particella.core.similarity.pitches import (
    CLASSES,
    MEAN_SHARE,
    RAISED,
    centred,
    grained,
    pitched_notes,
    unit,
)
from particella.core.support.arrays import Floats, Ints, combined_over_spans, concatenated_ranges, distinct
from particella.core.support.errors import ParticellaError

STEPS_PER_QUARTER = 24
LONGEST_WAIT_STEPS = 16 * STEPS_PER_QUARTER  # a longer time in which nothing changes counts as this long
MAX_QUARTERS = 2**16
BATCH_STRETCHES = 2**13  # are summed at a time, since each takes 288 bytes
# A frame has two sides, each a blend of the streams. Keeping all three is slower and no more accurate.
SIDES = np.array([[1, 1, -0.3], [1, -0.3, 1]], dtype=np.float32)
FRAME_SIZE = 24
# In a broken chord the lowest note is the bass, however short. So a frame's bass counts double for each
# minor third that it is lower, and the top line likewise for being higher.
DOUBLING_SEMITONES = 3
WIDEST_SEMITONES = 36  # from the first bass note, or two octaves above it, in either direction
CHORD_LINGERING, BASS_LINGERING = 0.2, 0.3  # the shares that are still heard in the next frame

# How strongly each degree marks a major key, then a minor one.
KEY_SHAPES = np.array(
    [[3, 0, 1.5, 0, 2, 1.5, 0, 3, 0, 1.5, 0, 1.5], [3, 0, 1.5, 2, 0, 1.5, 0, 3, 1.5, 0, 0.5, 1]]
)
MINOR_DEGREES = np.array([3, 8])
RAISED_SHARE = 0.5
CLASSES_OF_CHROMA = (np.arange(4096)[:, None] >> CLASSES & 1).astype(float)


@dataclass(frozen=True, eq=False)
class PitchStreams:
    edge_steps: Ints  # where the sound changes
    edge_ticks: Floats
    chromas: Ints  # [stretch between edges, stream], a bit for each pitch class
    weights: Floats  # [stretch, stream]
    accents: Floats  # for each stretch, the summed lengths of the notes that start it
    to_major: Floats  # [class, class]; lets a variation in the minor match its theme
    profile: Floats  # [stream, class]: how much the whole piece uses each class
    root: int  # the real pitch class of class 0
    rank: tuple[int, bytes]  # orders pieces by length, and equal lengths by their notes
    note_order: NoteOrder

    @property
    def steps(self) -> int:
        return self.rank[0]

    @property
    def quarters(self) -> float:
        return self.steps / STEPS_PER_QUARTER

    @cached_property
    def form(self) -> Floats:
        frames, _ = self._frames_between([np.arange(FORM_FRAMES + 1) * self.steps // FORM_FRAMES])
        return form_of(frames.reshape(FORM_FRAMES, FRAME_SIZE))

    def ticks(self, steps: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(steps), self.edge_steps, self.edge_ticks))

    def frame_edges(self, frame_steps: int) -> Ints:
        """The steps at which frames start and end.

        Frames start where long notes most often do, so that a pickup does not put them off the beat.
        """
        phase = int(np.bincount(self.edge_steps[:-1] % frame_steps, self.accents).argmax())
        start = phase - frame_steps if phase else 0
        count = max(math.ceil((self.steps - start) / frame_steps - 0.25), 1)  # a last sliver gets no frame
        return start + frame_steps * np.arange(count + 1)

    def frames(self, frame_lengths: Sequence[int]) -> tuple[Floats, Ints]:
        """[frame, side, class] for each length in turn, and how many frames each length has.

        The dot product of two frames is their likeness, from -1 to 1.
        """
        return self._frames_between([self.frame_edges(length) for length in frame_lengths])

    def _frames_between(self, edges: Sequence[Ints]) -> tuple[Floats, Ints]:
        counts = np.array([len(row) - 1 for row in edges])
        firsts = np.cumsum(counts) - counts
        elapsed = self._sounded_until(np.concatenate(edges).clip(0, self.steps))
        rows = concatenated_ranges(firsts + np.arange(len(counts)), counts)
        durations = (elapsed[rows + 1] - elapsed[rows]).astype(np.float32).clip(0)
        shares = np.array([[CHORD_LINGERING], [BASS_LINGERING], [0]], dtype=np.float32)
        lingering = np.roll(durations, 1, axis=0) * shares
        lingering[firsts] = 0
        heard = (durations + lingering).reshape(-1, 12) @ self.to_major
        frames = centred(unit(np.sqrt(heard))).reshape(-1, 36)
        means = np.add.reduceat(frames, firsts) / counts[:, None].astype(np.float32)
        frames -= np.repeat(MEAN_SHARE * means, counts, axis=0)
        sides = (SIDES @ frames.reshape(-1, 3, 12)).reshape(-1, FRAME_SIZE)
        return grained(unit(sides)).reshape(-1, 2, 12), counts

    def _sounded_until(self, steps: Ints) -> Floats:
        """[step, stream, class]: for how long each class has sounded by each of `steps`, by its weight."""
        stretch = np.searchsorted(self.edge_steps[1:-1], steps, "right")
        until_end = np.empty((len(steps), *self.profile.shape))
        so_far = np.zeros(self.profile.shape)
        for first in range(0, len(self.chromas), BATCH_STRETCHES):
            batch = slice(first, first + BATCH_STRETCHES)
            lengths = np.diff(self.edge_steps[batch.start : batch.stop + 1])
            sums = CLASSES_OF_CHROMA.take(self.chromas[batch], axis=0)
            sums *= (self.weights[batch] * lengths[:, None])[:, :, None]
            sums[0] += so_far
            so_far = np.cumsum(sums, axis=0, out=sums)[-1]
            within = np.flatnonzero((stretch >= batch.start) & (stretch < batch.stop))
            until_end[within] = sums[stretch[within] - batch.start]
        to_come = self.weights[stretch] * (self.edge_steps[stretch + 1] - steps)[:, None]
        until_end -= CLASSES_OF_CHROMA.take(self.chromas[stretch], axis=0) * to_come[:, :, None]
        return until_end


class _Stretches(NamedTuple):
    """The times in which the sound stays the same. Pitches are MIDI's."""

    edge_steps: Ints
    edge_ticks: Floats
    accents: Floats
    root: int  # the first bass note
    chroma: Ints
    lowest: Ints
    highest: Ints


def _stretches_of(score: Score) -> _Stretches:
    start, on_steps, off_steps, pitch = _notes_in_steps(score)
    times = distinct(on_steps, off_steps)
    firsts, stops = (times.searchsorted(steps).astype(np.int32) for steps in (on_steps, off_steps))
    edge_steps = np.concatenate(([0], np.cumsum(np.diff(times).clip(max=LONGEST_WAIT_STEPS))))
    if edge_steps[-1] > MAX_QUARTERS * STEPS_PER_QUARTER:
        raise ParticellaError(
            f"the piece is longer than the limit of {MAX_QUARTERS:,} quarter notes; choose a range of bars."
        )
    accents = np.bincount(firsts, (off_steps - on_steps).clip(max=2 * STEPS_PER_QUARTER), len(times) - 1)
    root = int(pitch[firsts == 0].min())
    return _Stretches(
        edge_steps=edge_steps,
        edge_ticks=score.timeline.ticks_at_quarters(start + times / STEPS_PER_QUARTER),
        accents=accents.astype(float, copy=False),
        root=root,
        chroma=combined_over_spans(np.bitwise_or, firsts, stops, 1 << (pitch - root) % 12),
        lowest=128 - combined_over_spans(np.maximum, firsts, stops, 128 - pitch),
        highest=combined_over_spans(np.maximum, firsts, stops, pitch),
    )


def _notes_in_steps(score: Score) -> tuple[float, Ints, Ints, Ints]:
    """The quarter note of the first onset, and from there each note's onset and end, with its pitch."""
    onsets, ends, pitch = pitched_notes(score)
    on_steps, off_steps = (
        np.rint((quarters - onsets[0]) * STEPS_PER_QUARTER).astype(np.int64) for quarters in (onsets, ends)
    )
    return onsets[0], on_steps, np.maximum(off_steps, on_steps + 1), pitch


def streams_of(score: Score) -> PitchStreams:
    edge_steps, edge_ticks, accents, root, chroma, lowest, highest = _stretches_of(score)
    note_order = note_order_of(score, root)
    chromas = np.stack((chroma, 1 << (lowest - root) % 12, 1 << (highest - root) % 12), axis=1)
    chromas[chroma == 0] = 0

    outwards = np.stack((np.zeros_like(lowest), root - lowest, highest - root - 24), axis=1)
    weights = outwards.clip(-WIDEST_SEMITONES, WIDEST_SEMITONES) / DOUBLING_SEMITONES
    np.exp2(weights, out=weights)
    weights[chroma == 0] = 0

    lengths = np.diff(edge_steps)
    steps_of_chroma = np.array([np.bincount(stream, lengths, len(CLASSES_OF_CHROMA)) for stream in chromas.T])
    totals = (steps_of_chroma @ CLASSES_OF_CHROMA).astype(np.float32)
    to_major = _to_major(totals[0] / totals[0].sum() + 0.5 * totals[1] / totals[1].sum())
    digest = hashlib.sha256()
    for column in (edge_steps, chromas, weights, accents):
        digest.update(column.data)
    return PitchStreams(
        edge_steps=edge_steps,
        edge_ticks=edge_ticks,
        chromas=chromas,
        weights=weights,
        accents=accents.astype(np.float32),
        to_major=to_major,
        profile=grained(unit(centred(totals @ to_major)) / 3**0.5),
        root=root % 12,
        rank=(int(edge_steps[-1]), digest.digest()),
        note_order=note_order,
    )


def _to_major(shares: Floats) -> Floats:
    """For a piece in a minor key, moves a share of its third and sixth up a semitone."""
    is_minor, tonic = divmod(int((unit(centred(KEY_SHAPES))[:, RAISED] @ shares).argmax()), 12)
    moves = np.eye(12, dtype=np.float32)
    if is_minor:
        degrees = (tonic + MINOR_DEGREES) % 12
        moves[degrees, degrees], moves[degrees, (degrees + 1) % 12] = 1 - RAISED_SHARE, RAISED_SHARE
    return moves

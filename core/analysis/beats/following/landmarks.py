"""Where in a score some played notes may lie, found by looking up the shapes of their outer voices.

A landmark is the highest pitches of a few chords in a row, or their lowest. Many of a player's are spoilt by
a slip or a spread chord, but the others agree on a place.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.analysis.beats.following.chords import PITCHES, WrittenChords
from particella.core.support.arrays import Ints, concatenated_ranges, distinct, run_starts

LANDMARK_CHORDS = 4
OCCURRENCES_EACH_SIDE = 8  # of a landmark that the score has often, only the nearest get a vote
REGION_CHORDS = 32  # votes are counted for regions of the score


class Landmarks:
    """Those of a score, in order of shape and then of place."""

    def __init__(self, chords: WrittenChords) -> None:
        self._chord_count = len(chords)
        shapes = _shapes(chords.stroke_pitch, np.flatnonzero(run_starts(chords.chord_of_stroke)))
        self._entries = np.sort((shapes * len(chords) + np.arange(shapes.shape[1])).ravel())

    def likely_chords(self, pitch: Ints, first_notes: Ints, place: int, count: int) -> Ints:
        """The regions with most votes, of about `count` chords in all, and the region on each side of them.

        The played chords start at `first_notes`, and `place` is the chord that the player had reached.
        """
        origins = _shapes(pitch, first_notes).ravel() * self._chord_count
        first, nearest, stop = (
            self._entries.searchsorted(origins + chord) for chord in (0, place, self._chord_count)
        )
        firsts = np.maximum(first, nearest - OCCURRENCES_EACH_SIDE)
        counts = np.minimum(stop, nearest + OCCURRENCES_EACH_SIDE) - firsts
        voted = self._entries[concatenated_ranges(firsts, counts)] % self._chord_count // REGION_CHORDS
        regions = distinct(voted)
        votes = np.bincount(regions.searchsorted(voted), 1 / np.repeat(stop - first, counts))
        best = regions[np.argsort(-votes, kind="stable")[: count // REGION_CHORDS]]
        return ((best[:, None] * REGION_CHORDS) + np.arange(-REGION_CHORDS, 2 * REGION_CHORDS)).ravel()


def _shapes(pitch: Ints, first_notes: Ints) -> Ints:
    """A number for the landmark that starts at each chord: a row for the top line, and one for the bass."""
    pitch = pitch.astype(np.int64)
    lines = np.array([np.maximum.reduceat(pitch, first_notes), np.minimum.reduceat(pitch, first_notes)])
    runs = sliding_window_view(np.pad(lines, ((0, 0), (0, LANDMARK_CHORDS - 1))), LANDMARK_CHORDS, axis=1)
    is_bass = np.array([[0], [1]])
    return np.asarray(2 * (runs @ PITCHES ** np.arange(LANDMARK_CHORDS)) + is_bass)

"""Doublings: notes of one pitch class that start together. One of each is enough."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.importance import Roles
from particella.core.analysis.melody.notes import moments
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

PHRASE_REST_SECONDS = 0.6  # a longer rest ends a voice's phrase
RANK_STEPS = 1 << 20


class Doublings(NamedTuple):
    """The notes that have a double, group after group, with the one to be preferred first in each."""

    notes: Ints
    group: Ints
    is_bass: Mask  # it stays even where it doubles the tune

    def dropped(self, wanted: Mask) -> Ints:
        """The wanted notes that come after another wanted note of their group."""
        rows = np.flatnonzero(wanted[self.notes])
        dropped: Ints = self.notes[rows[~run_starts(self.group[rows]) & ~self.is_bass[rows]]]
        return dropped

    def doubles_of(self, note: int) -> Ints:
        """The other notes of its group, the preferred one first."""
        members: Ints = self.notes[np.isin(self.group, self.group[self.notes == note])]
        others: Ints = members[members != note]
        return others


def find_doublings(score: Score, judged: Mask, roles: Roles) -> Doublings:
    """The groups of doubles. Each prefers the tune, then the bass, then the most melodic phrase."""
    notes = np.flatnonzero(judged & ~score.is_drum)
    group = moments(score.onset_seconds[notes]) * 12 + score.pitch[notes] % 12
    has_double = np.bincount(group)[group] > 1
    notes, group = notes[has_double], group[has_double]

    claim = np.select(
        [roles.line[notes], roles.bass[notes]], [3.0, 2.0], _phrase_means(score, roles.melody)[notes]
    )
    rank = ((1 - claim / 4) * (RANK_STEPS - 1)).astype(np.int64)
    by_group_rank_and_height = (group * RANK_STEPS + rank) * 128 - score.pitch[notes]  # quicker than lexsort
    order = np.argsort(by_group_rank_and_height, kind="stable")
    notes, group = notes[order], group[order]

    starts = run_starts(group)
    group = np.cumsum(starts, dtype=np.int32) - 1
    preferred = notes[starts][group]
    adds_to_tune = (score.pitch[notes] != score.pitch[preferred]) | (
        score.end_ticks[notes] > score.end_ticks[preferred]
    )
    return Doublings(notes, group, roles.bass[notes] & adds_to_tune)


def _phrase_means(score: Score, values: Floats) -> Floats:
    """For each note, the mean of `values` over its voice's phrase, so that one voice wins all of it."""
    notes = score.by_voice
    starts_phrase = run_starts(score.voice[notes])
    starts_phrase[1:] |= score.onset_seconds[notes[1:]] - score.end_seconds[notes[:-1]] > PHRASE_REST_SECONDS
    phrase = np.empty(len(score), dtype=np.int64)
    phrase[notes] = np.cumsum(starts_phrase) - 1
    means: Floats = (np.bincount(phrase, values) / np.bincount(phrase))[phrase]
    return means

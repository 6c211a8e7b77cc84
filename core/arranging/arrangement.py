"""An arrangement: a score with notes of its own, each of which knows where it came from and why."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from particella.core.analysis import harmony as harmonic
from particella.core.analysis.graces import principal_notes
from particella.core.analysis.melody.importance import Roles
from particella.core.model.marks import Label
from particella.core.model.score import Score
from particella.core.model.spelling import UNSPELT
from particella.core.support.arrays import Floats, Ints, Mask

NO_NOTE = -1


class Role(IntEnum):
    """What a written note does."""

    TUNE = 0
    BASS = 1
    HARMONY = 2
    DOUBLING = 3
    GRACE = 4
    PINNED = 5
    GHOST = 6


class Move(IntEnum):
    """Why a written note is in another octave than its source."""

    NONE = 0
    ON_TOP = 1
    IN_LINE = 2
    BETWEEN = 3
    IN_REACH = 4
    TREMOLO = 5


class Material(NamedTuple):
    """What there is to arrange."""

    score: Score
    roles: Roles
    allowed: Mask  # the notes that may be used
    pinned: Mask  # these notes must be written
    reach: int  # of a hand, in semitones
    harmony: "harmonic.Harmony | None" = None  # for the arrangers that need it

    def of_notes(self, rows: Ints) -> "Material":
        return self._replace(
            score=self.score.select(rows),
            roles=Roles._make(column[rows] for column in self.roles),
            allowed=self.allowed[rows],
            pinned=self.pinned[rows],
        )


class ArrangedNote(NamedTuple):
    """One note that an arranger writes."""

    source: int  # the original's note that it is taken from
    onset_ticks: int
    end_ticks: int
    pitch: int
    staff: int  # from 0, downward
    layer: int
    role: int
    importance: float  # from 0 to 1; the slider removes the lowest first
    move: int = Move.NONE
    strikes: int = 1
    signs: int = 0  # besides those of its source
    spelling: int = UNSPELT  # if it should replace an estimate for its source


class Draft(NamedTuple):
    """What an arranger hands over. Grace notes, and pinned notes that it had no room for, are added to it."""

    staff_names: tuple[str, ...]
    notes: list[ArrangedNote]
    labels: tuple[Label, ...] = ()
    is_in_blocks: bool = False  # plain chords, which the slider removes whole


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The written notes, and how they and the original's notes answer to each other."""

    score: Score  # on the original's timeline and bars, with a voice for each staff

    # For each note of `score`
    source: Ints
    role: Ints
    move: Ints
    importance: Floats

    # For each note of the original
    stand_in: Ints  # the written note in which it is heard, or NO_NOTE
    starts_with_stand_in: Mask

    is_in_blocks: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def is_tune(self) -> Mask:
        is_tune: Mask = self.role == Role.TUNE
        return is_tune

    @cached_property
    def is_essential(self) -> Mask:
        """No threshold removes these notes."""
        if self.is_in_blocks:
            return self.importance >= 1
        return np.isin(self.role, (Role.TUNE, Role.BASS, Role.GRACE, Role.PINNED))

    @cached_property
    def is_source(self) -> Mask:
        """For each note of the original, whether a written note is taken from it."""
        return np.bincount(self.source, minlength=len(self.stand_in)) > 0

    @cached_property
    def _principal(self) -> Ints:
        return principal_notes(self.score)

    def with_graces_following(self, notes: Mask) -> Mask:
        """These notes, less any grace whose principal note is not among them."""
        return notes & notes[self._principal]

    def sources_of(self, note: int) -> Ints:
        """The original's notes that a written note stands for, starting with the one it is taken from."""
        others = np.flatnonzero(self.stand_in == note)
        return np.append(self.source[note], others[others != self.source[note]])

    def importance_of_originals(self) -> Floats:
        """A source has the importance of what is taken from it. Any other note has 0."""
        values = np.zeros(len(self.stand_in))
        np.maximum.at(values, self.source, self.importance)
        return values

    def of_performance(self, performance: Score, played_note: Ints) -> "Arrangement":
        """The same, with the performance as its original. `played_note` has each note's index there."""
        stand_in = np.full(len(performance), NO_NOTE)
        starts_with_stand_in = np.zeros(len(performance), dtype=bool)
        stand_in[played_note], starts_with_stand_in[played_note] = self.stand_in, self.starts_with_stand_in
        return replace(
            self,
            source=played_note[self.source],
            stand_in=stand_in,
            starts_with_stand_in=starts_with_stand_in,
        )

    def _held_on(self, notes: Mask) -> Ints:
        """The notes' ends, if each of these chords lasts through those that are left out after it."""
        onset, end, is_block = self.score.onset_ticks, self.score.end_ticks, self.role != Role.PINNED
        if not is_block.any():
            return end
        starts = np.append(onset[notes & is_block], np.iinfo(np.int64).max)
        next_start = starts[np.searchsorted(starts, onset, "right")]
        last_before = np.searchsorted(onset[is_block], next_start) - 1
        return np.where(is_block, end[is_block][last_before], end)

    def select(self, notes: Mask, original: Score) -> "Arrangement":
        """Only these notes, in the bars of `original`, which may have been numbered anew."""
        new_row = np.append(np.where(notes, np.cumsum(notes) - 1, NO_NOTE), NO_NOTE)
        score = replace(self.score, end_ticks=self._held_on(notes)) if self.is_in_blocks else self.score
        return replace(
            self,
            score=replace(score.select(notes), bars=original.bars, reading=original.reading),
            source=self.source[notes],
            role=self.role[notes],
            move=self.move[notes],
            importance=self.importance[notes],
            stand_in=new_row[self.stand_in],
        )

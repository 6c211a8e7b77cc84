"""The beats of music that was played without a click."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from particella.core.model.marks import KeyChange
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError

TICK_SECONDS = 0.003  # what a beat may be moved by, to lie on a tick

BeatOrigin = Literal["tracked", "file", "score"]


@dataclass(frozen=True, eq=False)
class BeatGrid:
    """A row for each beat. Beats before the first downbeat are an upbeat.

    A bar is as long as its beats together. Dotted beats make a compound metre: two of 1.5 quarters are 6/8.
    """

    seconds: Floats
    is_downbeat: Mask
    quarters: Floats  # the written length of each beat
    origin: BeatOrigin = "tracked"

    # What only a score or a labelled file can tell
    bar_numbers: Ints | None = None  # of each beat's bar; otherwise they count from 1, and an upbeat is 0
    between_seconds: Floats = field(default_factory=lambda: np.zeros(0))  # known moments between the beats,
    between_beats: Floats = field(default_factory=lambda: np.zeros(0))  # where 2.5 is midway from row 2 to 3
    note_columns: Mapping[str, Ints] = field(default_factory=dict)  # for the file's notes, such as `spelling`
    keys: tuple[KeyChange, ...] = ()  # at the performance's ticks
    title: str = ""
    composer: str = ""

    def __post_init__(self) -> None:
        if len(self.seconds) < 2:
            raise ParticellaError("at least two beats are needed.")
        if not len(self.seconds) == len(self.is_downbeat) == len(self.quarters):
            raise ParticellaError("each beat needs a time, a place in its bar and a length.")
        has_numbers = self.bar_numbers is None or len(self.bar_numbers) == len(self.seconds)
        if not has_numbers or len(self.between_seconds) != len(self.between_beats):
            raise ParticellaError("the columns of a grid of beats differ in length.")
        if not (np.diff(self.seconds) > 0).all() or not (self.quarters > 0).all():
            raise ParticellaError("each beat must come after the one before.")

    def __len__(self) -> int:
        return len(self.seconds)

    def for_notes(self, count: int) -> "BeatGrid":
        """The grid, without what it says of single notes if the file no longer has as many."""
        fits = all(len(column) == count for column in self.note_columns.values())
        return self if fits else replace(self, note_columns={})

    def between(self, start_seconds: float, end_seconds: float) -> "BeatGrid | None":
        """The beats of a passage and the one that ends it, timed from its start; None if fewer than two."""
        first, last = self.seconds.searchsorted(np.array([start_seconds, end_seconds]) - TICK_SECONDS)
        rows = slice(first, last + 1)
        seconds = (self.seconds[rows] - start_seconds).clip(0)
        if len(seconds) < 2:
            return None
        is_inside = (self.between_beats > first) & (self.between_beats < first + len(seconds) - 1)
        return BeatGrid(
            seconds,
            self.is_downbeat[rows],
            self.quarters[rows],
            self.origin,
            between_seconds=self.between_seconds[is_inside] - start_seconds,
            between_beats=self.between_beats[is_inside] - first,
        )

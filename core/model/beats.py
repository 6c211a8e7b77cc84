"""The beats of music that was played without a click, and what a user may say to correct them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from particella.core.model.marks import KeyChange
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError

BeatOrigin = Literal["tracked", "file", "score"]


class TimeSignature(NamedTuple):
    upper: int
    lower: int

    def __str__(self) -> str:
        return f"{self.upper}/{self.lower}"

    @property
    def is_compound(self) -> bool:
        return self.upper > 3 and self.upper % 3 == 0

    @property
    def beats(self) -> int:
        """As a conductor gives them: 6/8 has two."""
        return self.upper // 3 if self.is_compound else self.upper

    @property
    def beat_quarters(self) -> float:
        return 4 * self.upper / self.lower / self.beats


@dataclass(frozen=True)
class BeatCorrections:
    """What the user says of a performance. By default, nothing."""

    doublings: int = 0  # 1 for twice as many beats as the tracker finds by itself, -1 for half as many
    metre: TimeSignature | None = None  # of the whole piece
    bar_starts: tuple[float, ...] = ()  # seconds, rising; the bars after each follow from it


NO_CORRECTIONS = BeatCorrections()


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

    def __post_init__(self) -> None:
        if len(self.seconds) < 2:
            raise ParticellaError("at least two beats are needed.")
        if not len(self.seconds) == len(self.is_downbeat) == len(self.quarters):
            raise ParticellaError("each beat needs a time, a place in its bar and a length.")
        if not (np.diff(self.seconds) > 0).all() or not (self.quarters > 0).all():
            raise ParticellaError("each beat must come after the one before.")

    def __len__(self) -> int:
        return len(self.seconds)

"""What a user may say about the beats of a performance: where they come from, and how to correct them."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from particella.core.model.beat_grid import BeatGrid
from particella.core.model.conducting import is_compound
from particella.core.support.documents import BadSetting
from particella.core.support.files import PathLike

GRIDS = ("auto", "own", "tracked")
RATES = (0.25, 0.5, 1, 2, 4)
BEAT_OPTIONS = ("grid", "beats", "score", "beat_rate", "metre", "downbeats")  # the fields of `Beats`
TYPED_METRE = re.compile(r"([0-9]{1,2})\s*/\s*(1|2|4|8|16|32)")
MOST_IN_A_BAR = 24


class TimeSignature(NamedTuple):
    upper: int
    lower: int

    def __str__(self) -> str:
        return f"{self.upper}/{self.lower}"

    @property
    def is_compound(self) -> bool:
        return bool(is_compound(self.upper))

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


AS_TRACKED = BeatCorrections()


@dataclass(frozen=True)
class Beats:
    """Where a MIDI file's beats come from. By default, those of a performance are tracked.

    >>> Beats(rate=2, metre="6/8").to_dict()
    {'beat_rate': 2.0, 'metre': '6/8'}
    """

    grid: str = "auto"  # "own" keeps the file's bars, and "tracked" takes any file for a performance
    file: PathLike | None = None  # a text file of beats
    score: PathLike | None = None  # the piece as written
    rate: float = 1  # so many times as many beats
    metre: str = ""  # such as "6/8"
    downbeats: tuple[float, ...] = ()  # in seconds

    def __post_init__(self) -> None:
        if not all(isinstance(path or "", str | os.PathLike) for path in (self.file, self.score)):
            raise BadSetting("give the score, or the file of beats, as a path.")
        object.__setattr__(self, "downbeats", _rising_seconds(self.downbeats))
        for name in ("file", "score"):  # workers and projects look for them from other folders
            object.__setattr__(self, name, (path := getattr(self, name)) and Path(path).absolute())
        if self.grid not in GRIDS:
            raise BadSetting(f"the grid must be one of {', '.join(GRIDS)}.", "grid")
        if self.rate not in RATES:
            raise BadSetting(f"the beat rate must be one of {', '.join(map(str, RATES))}.", "beat_rate")
        sources = (self.grid != "auto") + bool(self.file) + bool(self.score)
        if sources > 1:
            raise BadSetting("beats come from a grid, a file of beats or a score; give only one.")
        if self.corrections != AS_TRACKED and (self.score or self.grid == "own"):
            raise BadSetting("the bars of a score, and a file's own, cannot be corrected.")

    @property
    def corrections(self) -> BeatCorrections:
        metre = parse_metre(self.metre) if self.metre else None
        return BeatCorrections(round(math.log2(self.rate)), metre, self.downbeats)

    def to_dict(self) -> dict[str, Any]:
        """What differs from the default, by the names of the commands' options."""
        values = {
            "grid": self.grid != "auto" and self.grid,
            "beats": self.file and str(self.file),
            "score": self.score and str(self.score),
            "beat_rate": self.rate != 1 and float(self.rate),
            "metre": self.metre,
            "downbeats": list(self.downbeats),
        }
        return {key: value for key, value in values.items() if value}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Beats":
        """The choice that `to_dict` gave. Other keys, and values that are None, are passed over."""
        named = zip(fields(cls), BEAT_OPTIONS, strict=True)
        return cls(**{one.name: values[key] for one, key in named if values.get(key) is not None})


def _rising_seconds(times: object) -> tuple[float, ...]:
    listed: list[Any] = list(times) if isinstance(times, Iterable) else [times]
    if not all(isinstance(time, Real) and 0 <= float(time) < math.inf for time in listed):
        raise BadSetting("downbeats are times in seconds, from 0.", "downbeats")
    return tuple(sorted(set(map(float, listed))))


def parse_metre(text: str) -> TimeSignature:
    typed = TYPED_METRE.fullmatch(str(text).strip())
    if not typed or not 2 <= int(typed[1]) <= MOST_IN_A_BAR:
        raise BadSetting(f"{text!r} is not a metre, such as 3/4 or 6/8.", "metre")
    return TimeSignature(int(typed[1]), int(typed[2]))


AUTOMATIC = Beats()
OWN_GRID = Beats("own")


class FoundBeats(NamedTuple):
    """What was asked for, and the grid that came of it: None if the piece has its own bars."""

    chosen: Beats = AUTOMATIC
    grid: BeatGrid | None = None

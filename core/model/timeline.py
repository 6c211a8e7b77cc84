"""The map between ticks, quarter notes and seconds.

Time is counted exactly, in whole units of a clock, so that an onset on the edge of a window
stays on it. Seconds are for showing and playing.

In a performance the quarter notes are uneven, so `quarters` and `ticks_at_quarters` take moments, never
lengths. For a length, use `quarters_between` or `ticks_lasting`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.rubato import Rubato
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import ParticellaError

MICROSECONDS = 1_000_000
DEFAULT_TEMPO = 500_000  # microseconds a quarter note
USUAL_TICKS_PER_QUARTER = 480
MAX_TICKS = 2**40
MAX_SECONDS = 1e8  # with MAX_TICKS, keeps the clock within 64 bits


@dataclass(frozen=True, eq=False)
class Timeline:
    """A piece's tempos, each of which holds until the next."""

    ticks_per_quarter: float
    clock_rate: int  # clock units a second
    tempo_ticks: Ints  # where each tempo starts; the first is 0
    clock_per_tick: Ints
    rubato: Rubato | None = None  # of a performance whose beats are known

    @cached_property
    def _tempo_clock(self) -> Ints:
        return np.concatenate(([0], np.cumsum(np.diff(self.tempo_ticks) * self.clock_per_tick[:-1])))

    def clock(self, ticks: ArrayLike) -> Ints:
        """The time of these ticks in units of the clock. It is exact for whole ticks."""
        ticks = np.asarray(ticks)
        tempo = np.searchsorted(self.tempo_ticks[1:], ticks, "right")
        since = (ticks - self.tempo_ticks[tempo]) * self.clock_per_tick[tempo]
        return np.asarray(self._tempo_clock[tempo] + since)

    def seconds(self, ticks: ArrayLike) -> Floats:
        return self.clock(ticks) / self.clock_rate

    def ticks(self, seconds: ArrayLike) -> Floats:
        clock = np.asarray(seconds, dtype=float) * self.clock_rate
        tempo = np.searchsorted(self._tempo_clock[1:], clock, "right")
        since = (clock - self._tempo_clock[tempo]) / self.clock_per_tick[tempo]
        return np.asarray(self.tempo_ticks[tempo] + since)

    def strict(self, ticks: ArrayLike) -> Floats:
        """Where these ticks would fall in strict time: see `rubato`."""
        return self.rubato.strict(ticks) if self.rubato else np.asarray(ticks)

    def played(self, strict_ticks: ArrayLike) -> Floats:
        return self.rubato.played(strict_ticks) if self.rubato else np.asarray(strict_ticks)

    def quarters(self, ticks: ArrayLike) -> Floats:
        """Quarter notes from the start of the piece."""
        return np.asarray(np.divide(self.strict(ticks), self.ticks_per_quarter))

    def ticks_at_quarters(self, quarters: ArrayLike) -> Floats:
        return self.played(np.asarray(np.multiply(quarters, self.ticks_per_quarter), dtype=float))

    def quarters_between(self, start_ticks: ArrayLike, end_ticks: ArrayLike) -> Floats:
        return np.asarray((self.strict(end_ticks) - self.strict(start_ticks)) / self.ticks_per_quarter)

    def ticks_lasting(self, quarters: ArrayLike, from_ticks: ArrayLike) -> Floats:
        """How many ticks so many quarter notes take from these moments on. Strict time has one answer."""
        length = np.asarray(np.multiply(quarters, self.ticks_per_quarter), dtype=float)
        return self.rubato.lasting(length, self.strict(from_ticks)) if self.rubato else length

    def quarter_clock(self, ticks: Ints) -> tuple[Ints, float]:
        """Exact times in quarter notes, and how many of their units make one."""
        clock = np.rint(self.strict(ticks) * MICROSECONDS) if self.rubato else ticks * MICROSECONDS
        return clock.astype(np.int64, copy=False), self.ticks_per_quarter * MICROSECONDS

    def between(self, start: int, end: int) -> "Timeline":
        """The time of a passage, counted from its start."""
        first = np.searchsorted(self.tempo_ticks[1:], start, "right")
        stop = self.tempo_ticks.searchsorted(end)
        kept = slice(first, max(stop, first + 1))
        return replace(
            self,
            tempo_ticks=(self.tempo_ticks[kept] - start).clip(0),
            clock_per_tick=self.clock_per_tick[kept],
            rubato=self.rubato and self.rubato.since(start),
        )

    def check_reaches(self, last_tick: int) -> None:
        """Refuse a piece too long for the clock."""
        spans = np.diff(self.tempo_ticks, append=last_tick).astype(float)
        if last_tick > MAX_TICKS or (spans * self.clock_per_tick).sum() > MAX_SECONDS * self.clock_rate:
            raise ParticellaError("the file is damaged: by its timing it would play for years.")


def timeline_of_tempos(ticks_per_quarter: int, tempos: Mapping[int, int]) -> Timeline:
    """`tempos` gives the microseconds of a quarter note from each tick on, the first being 0."""
    ticks, microseconds = np.array(sorted(tempos.items()), dtype=np.int64).T.copy()
    return Timeline(ticks_per_quarter, ticks_per_quarter * MICROSECONDS, ticks, microseconds)


def steady_timeline() -> Timeline:
    return timeline_of_tempos(USUAL_TICKS_PER_QUARTER, {0: DEFAULT_TEMPO})

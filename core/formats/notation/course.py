"""Where written places fall in ticks: as written, each bar once, and in the course of playing."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np

from particella.core.model.bars import Bars
from particella.core.model.directions import Place
from particella.core.model.midi.codes import MAX_DIVISION
from particella.core.model.notation import QUARTER_GRAINS, Notation, WrittenBar
from particella.core.model.timeline import USUAL_TICKS_PER_QUARTER
from particella.core.support.arrays import Floats, Ints

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Course:
    notation: Notation
    played_bars: Sequence[int]  # indices of written bars
    check: Callable[[], None]  # long loops call it, so that they can be cancelled

    @cached_property
    def ticks_per_quarter(self) -> int:
        """The least multiple of 480 that makes every time whole, as far as a MIDI file's header allows.

        Past that, the commonest tuplets are exact and the others are rounded to the nearest tick.
        """
        symbols = self.notation.symbols
        times = np.concatenate((symbols["offset"], symbols["length"]))
        if not (times % (QUARTER_GRAINS // USUAL_TICKS_PER_QUARTER)).any():
            return USUAL_TICKS_PER_QUARTER
        parts, counts = np.unique(QUARTER_GRAINS // np.gcd(times, QUARTER_GRAINS), return_counts=True)
        division, is_exact = USUAL_TICKS_PER_QUARTER, True
        for part in parts[np.argsort(-counts, kind="stable")].tolist():
            if math.lcm(division, part) <= MAX_DIVISION:
                division = math.lcm(division, part)
            else:
                is_exact = False
        return division if is_exact else MAX_DIVISION // division * division

    @cached_property
    def bar_ticks(self) -> list[int]:
        """The length of each written bar."""
        return [max(self._ticks_in(bar.length), 1) for bar in self.notation.bars]

    @cached_property
    def written_edges(self) -> list[int]:
        """Where each written bar starts, and the last ends, if each is taken once."""
        return list(accumulate(self.bar_ticks, initial=0))

    @cached_property
    def played_edges(self) -> list[int]:
        return list(accumulate((self.bar_ticks[bar] for bar in self.played_bars), initial=0))

    def _ticks_in(self, grains: int) -> int:
        return round(grains * (self.ticks_per_quarter / QUARTER_GRAINS))

    def ticks_of(self, grains: Ints) -> Ints:
        ticks: Floats = grains * (self.ticks_per_quarter / QUARTER_GRAINS)
        return ticks.round().astype(np.int64)

    def written_tick(self, place: Place) -> int:
        """The tick of a place, with each bar taken once.

        A place outside its bar counts as the nearer end of the bar.
        """
        self.check()
        bar = place.bar
        if bar >= len(self.notation.bars):
            return self.written_edges[-1]
        offset = min(max(place.offset, 0), self.notation.bars[bar].length)
        return self.written_edges[bar] + self._ticks_in(offset)

    def written_ticks(self, bars: Ints, offsets: Ints) -> Ints:
        ticks: Ints = np.array(self.written_edges)[bars] + self.ticks_of(offsets)
        return ticks

    def states(self, changes: Mapping[int, Value]) -> Iterator[tuple[int, Value]]:
        """Changes by written tick, as they come in playing. After a jump, what holds there is restated."""
        ticks = sorted(changes)
        last: list[Value] = []
        for start, end, shift in self._runs if ticks else ():
            for tick in ticks[max(bisect_right(ticks, start) - 1, 0) : bisect_left(ticks, end)]:
                self.check()
                if last != [changes[tick]]:
                    last = [changes[tick]]
                    yield max(tick, start) + shift, changes[tick]

    def occurrences(self, written_ticks: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each time that one of these sorted ticks is passed: its index, and the tick in playing."""
        for start, end, shift in self._runs:
            for index in range(bisect_left(written_ticks, start), bisect_left(written_ticks, end)):
                self.check()
                yield index, written_ticks[index] + shift

    @cached_property
    def _runs(self) -> list[tuple[int, int, int]]:
        """Each stretch without a jump: its written start and end, and how much later it is played."""
        runs: list[tuple[int, int, int]] = []
        for bar, played_start in zip(self.played_bars, self.played_edges, strict=False):
            start, end = self.written_edges[bar : bar + 2]
            shift = played_start - start
            if runs and runs[-1][2] == shift:  # the last run goes on
                start = runs.pop()[0]
            runs.append((start, end, shift))
        return runs

    def bars(self) -> Bars:
        """The bars as a musician counts them. The last is whole even if the music stops early."""
        counted = self._counted_bars()
        stretches: list[tuple[int, int, float, int, int, int]] = []  # in the order of the fields of `Bars`
        last_kind = None
        for index, (bar, start, length) in enumerate(counted):
            full = self._ticks_in(bar.metre.grains) if bar.metre else 0
            beat = 4 * self.ticks_per_quarter / (bar.metre.unit if bar.metre else 4)
            lead = max(full - length, 0) if bar.is_upbeat else 0
            if index == len(counted) - 1 and not bar.is_upbeat:
                length = max(length, full)
            kind = None if lead else (length, beat, bar.number - index)
            if kind is None or kind != last_kind:
                stretches.append((start, length, beat, index, bar.number, lead))
            last_kind = kind
        starts, lengths, beats, indices, numbers, leads = np.array(stretches, dtype=float).T.copy()
        return Bars(
            starts, lengths, beats, indices.astype(np.int64), numbers.astype(np.int64), leads, len(counted)
        )

    def _counted_bars(self) -> list[tuple[WrittenBar, int, int]]:
        """Each played bar with its start and length in ticks. The halves of a split bar are one bar."""
        counted: list[tuple[WrittenBar, int, int]] = []
        for index, start in zip(self.played_bars, self.played_edges, strict=False):
            bar, length = self.notation.bars[index], self.bar_ticks[index]
            if counted and bar.is_upbeat and bar.metre:
                before, earlier_start, earlier_length = counted[-1]
                fits = earlier_length + length <= self._ticks_in(bar.metre.grains)
                if before.number == bar.number and fits:
                    counted[-1] = before, earlier_start, earlier_length + length
                    continue
            counted.append((bar, start, length))
        return counted

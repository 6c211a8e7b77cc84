"""What each bar of a notation holds, so that cutting out a few bars costs no more than they do."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from particella.core.model.directions import Attached, Direction, Line, Place, Setting, Slur, Tempo
from particella.core.model.notation import Notation
from particella.core.support.arrays import Ints


class Contents:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        bar_of = notation.symbols["bar"]
        self._by_bar = np.argsort(bar_of, kind="stable")
        self._bar_starts = np.searchsorted(bar_of[self._by_bar], np.arange(len(notation.bars) + 1))
        self._directions: dict[int, list[int]] = defaultdict(list)
        self._histories: dict[tuple[type, int], list[Setting | Tempo]] = defaultdict(list)

        bars = bar_of.tolist()
        for index, direction in enumerate(notation.directions):
            if isinstance(direction, Slur):
                first, last = bars[direction.symbol], bars[direction.last_symbol]
            elif isinstance(direction, Attached):
                first = last = bars[direction.symbol]
            elif isinstance(direction, Line):
                first, last = direction.place.bar, min(direction.end.bar, len(notation.bars))
            else:
                first = last = direction.place.bar
                if isinstance(direction, Setting | Tempo):
                    self._histories[type(direction), getattr(direction, "staff", 0)].append(direction)
            for bar in range(first, last + 1):
                self._directions[bar].append(index)
        for history in self._histories.values():
            history.sort(key=lambda setting: setting.place)

    def symbols_in(self, bars: range) -> Ints:
        """The indices of the symbols of these bars, bar by bar."""
        return self._by_bar[self._bar_starts[bars.start] : self._bar_starts[bars.stop]]

    def directions_in(self, bars: range) -> list[Direction]:
        """The directions of these bars, with the slurs and lines that only pass through."""
        indices = {index for bar in bars for index in self._directions.get(bar, ())}
        return [self._notation.directions[index] for index in sorted(indices)]

    def in_force(self, bar: int) -> Iterator[Setting | Tempo]:
        """Each staff's clef, key, transposition and instrument as a bar begins, and the tempo."""
        for history in self._histories.values():
            if count := bisect_right(history, Place(bar, 0), key=lambda setting: setting.place):
                yield history[count - 1]

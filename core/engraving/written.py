"""Written music that knows which note of a score each notehead stands for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from particella.core.engraving.contents import Contents
from particella.core.model.directions import Annotation, Attached, Direction, Line, LineKind, Place, Slur
from particella.core.model.notation import QUARTER_GRAINS, Notation
from particella.core.model.own_labels import Labels
from particella.core.model.rubato import Rubato
from particella.core.model.score import Score
from particella.core.model.signs import Drawn
from particella.core.support.arrays import Ints, Mask

NO_NOTE = -1  # a rest, or a cue that is not played
REMOVED = -2  # a notehead that `tidied` will turn into a rest
MOST_BRACKETED_BARS = 3
BRACKET_GAP_GRAINS = QUARTER_GRAINS // 4  # a bracket stops so much early, clear of the next note and bracket


class Comment(NamedTuple):
    """An analyst's text at a tick of the score, such as a Roman numeral or the name of a motif."""

    tick: int
    text: str
    row: int = 0  # 0 is above the top staff; 1, 2 and so on are rows under the lowest
    is_doubtful: bool = False  # it gets a question mark
    end_tick: int | None = None  # of a bracket over the top staff


def label_comments(score: Score, labels: Labels) -> Iterator[Comment]:
    """The user's labels, to stand above the music. One on more than a single onset gets a line."""
    for label in reversed(labels):  # the later is set nearer to the staff, and so inside those that hold it
        start, end = label.ticks(score)
        after_start, before_end = np.searchsorted(score.onset_ticks, (start + 1, end))
        yield Comment(start, label.text, end_tick=end if before_end > after_start else None)


@dataclass(frozen=True, eq=False)
class WrittenScore:
    """Its bars come in the order of the score, so a repeat that is played out is written out."""

    notation: Notation
    note_of_symbol: Ints  # an index into the score's notes, NO_NOTE or REMOVED
    bar_edge_ticks: Ints  # where each bar starts in the score, and the last ends
    rubato: Rubato | None = None  # of a performance, whose ticks are uneven within the bar

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.notation)

    @cached_property
    def is_head(self) -> Mask:
        """The symbols that are noteheads, and stay."""
        is_head: Mask = ((self.notation.symbols["drawn"] & Drawn.REST) == 0) & (
            self.note_of_symbol != REMOVED
        )
        return is_head

    def changed(self, **fields: object) -> "WrittenScore":
        """With other fields in its notation."""
        return replace(self, notation=replace(self.notation, **fields))  # type: ignore[arg-type]

    def bars_between(self, start_tick: int, end_tick: int) -> range:
        """The indices of the bars that overlap this time."""
        first = int(np.searchsorted(self.bar_edge_ticks[1:], start_tick, "right"))
        return range(first, int(np.searchsorted(self.bar_edge_ticks[:-1], end_tick)))

    def place_at(self, tick: int) -> Place:
        bar = int(np.searchsorted(self.bar_edge_ticks[1:-1], tick, "right"))
        ticks = np.append(self.bar_edge_ticks[bar : bar + 2], int(tick))
        start, end, at = (self.rubato.strict(ticks).round() if self.rubato else ticks).astype(int).tolist()
        return Place(bar, self.notation.bars[bar].length * (at - start) // max(end - start, 1))

    def ticks_at(self, bars: Ints, offsets: Ints) -> Ints:
        bar_grains = np.array([bar.length for bar in self.notation.bars])
        edges = self.rubato.strict(self.bar_edge_ticks) if self.rubato else self.bar_edge_ticks
        strict = edges[bars] + (offsets * (np.diff(edges) / bar_grains)[bars]).round()
        return np.asarray(self.rubato.played(strict) if self.rubato else strict).round().astype(np.int64)

    def greyed(self, is_removed: Mask) -> "WrittenScore":
        """With the heads of these notes grey. `is_removed` has a value for each note of the score."""
        symbols = self.notation.symbols.copy()
        heads = np.flatnonzero(self.note_of_symbol >= 0)
        symbols["drawn"][heads[is_removed[self.note_of_symbol[heads]]]] |= Drawn.GREY
        return self.changed(symbols=symbols)

    def with_comments(self, comments: Iterable[Comment]) -> "WrittenScore":
        """With those that lie in its bars. One whose bracket began before them is recalled in parentheses."""
        first_tick, last_tick = self.bar_edge_ticks[[0, -1]].tolist()
        added: list[Direction] = []
        for tick, text, row, is_doubtful, end_tick in comments:
            if tick >= last_tick or (end_tick or tick + 1) <= first_tick:
                continue
            place = self.place_at(max(tick, first_tick))
            if end_tick is None:
                added.append(Annotation(place, f"{text}?" if is_doubtful else text, row))
            else:
                words = f"({text})" if tick < first_tick else text
                is_whole = first_tick <= tick and end_tick <= last_tick
                added += _spanning(words, place, self._end_at(end_tick), is_whole)
        return self.changed(directions=self.notation.directions + tuple(added)) if added else self

    def _end_at(self, tick: int) -> Place:
        """An end on a bar line belongs to the bar before it."""
        place = self.place_at(min(tick, int(self.bar_edge_ticks[-1])))
        if place.offset or not place.bar:
            return place
        return Place(place.bar - 1, self.notation.bars[place.bar - 1].length)


def _spanning(words: str, start: Place, end: Place, is_whole: bool) -> list[Direction]:
    """Words over a bracket. What is long, or is cut off by the excerpt, gets dashes after its words."""
    if not is_whole or end.bar - start.bar >= MOST_BRACKETED_BARS:
        return [Line(start, end, 0, LineKind.BRACKET, is_below=False, text=words)]
    clear_end = Place(end.bar, max(end.offset - BRACKET_GAP_GRAINS, 0))
    bracket = Line(start, clear_end if clear_end > start else end, 0, LineKind.BRACKET, is_below=False)
    return [bracket, Annotation(start, words, 0)]


def reattached(directions: Iterable[Direction], new_index: dict[int, int]) -> tuple[Direction, ...]:
    """The directions after symbols have moved. One whose symbol is gone goes too."""
    moved: list[Direction] = []
    for direction in directions:
        if not isinstance(direction, Attached):
            moved.append(direction)
        elif (symbol := new_index.get(direction.symbol)) is None:
            continue
        elif not isinstance(direction, Slur):
            moved.append(direction._replace(symbol=symbol))
        elif (last := new_index.get(direction.last_symbol, symbol)) != symbol:
            moved.append(Slur(symbol, last))
    return tuple(moved)

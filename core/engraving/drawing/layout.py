"""Written music divided into systems of one width, any of which can be engraved without the others."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from particella.core.engraving.drawing.lettering import Run
from particella.core.engraving.drawing.shapes import System
from particella.core.engraving.drawing.spacing import bar_widths, opening_width, system_breaks
from particella.core.engraving.drawing.systems import BRACE_ROOM, NAME_SIZE, Frame, engrave_system
from particella.core.engraving.passages import sounding_staves
from particella.core.engraving.written import WrittenScore

WIDEST_NAME = 12.0  # in staff spaces; a longer one takes several lines
MOST_STRETCH = 2.0  # a few bars do not fill a whole line


@dataclass(frozen=True, eq=False)
class Layout:
    written: WrittenScore
    width: float  # in staff spaces

    @cached_property
    def systems(self) -> list[range]:
        """The written bars of each system."""
        widths = bar_widths(self.written)
        widths[0] += self._first_frame.indent - self._later_frame.indent
        return system_breaks(self.written, widths, self.width - self._later_frame.indent)

    @cached_property
    def edge_ticks(self) -> list[int]:
        """Where each system starts, and the last ends."""
        edges = self.written.bar_edge_ticks
        return [*(int(edges[bars.start]) for bars in self.systems), int(edges[-1])]

    def system_at(self, tick: float) -> int:
        """The index of the system that holds a tick, or of the nearest."""
        return bisect_right(self.edge_ticks[1:-1], tick)

    def engrave(self, index: int, while_waiting: Callable[[], object] = lambda: None) -> System:
        """One system. `while_waiting` is called meanwhile, and may raise `Cancelled`."""
        return engrave_system(self.written, self.systems[index], self.frame(index), while_waiting)

    def engrave_under(
        self,
        index: int,
        above: System,
        other: WrittenScore,
        while_waiting: Callable[[], object] = lambda: None,
    ) -> System:
        """The same bars of a reduction, with each note under its place in `above`, our system `index`."""
        bars = other.bars_between(*self.edge_ticks[index : index + 2])
        names = _short_names(other) if self.frame(index).indent > BRACE_ROOM else ()
        return engrave_system(
            other, bars, self.frame(index)._replace(names=names, model=above), while_waiting
        )

    def frame(self, index: int) -> Frame:
        frame = self._later_frame if index else self._first_frame
        if len(self.systems) > 1:
            return frame
        needed = opening_width(self.written) + float(bar_widths(self.written).sum())
        return frame._replace(width=min(self.width, frame.indent + MOST_STRETCH * needed))

    @cached_property
    def _first_frame(self) -> Frame:
        staves = self.written.notation.staves
        is_solo = len({staff.part for staff in staves}) == 1
        return self._frame(() if is_solo else tuple(staff.name for staff in staves))

    @cached_property
    def _later_frame(self) -> Frame:
        """Of every system but the first. A solo needs no names there, with or without a keyboard."""
        parts = [self.written.notation.staves[staff].part for staff in self._sounding]
        is_plain = len(set(parts)) < 2 or (len(set(parts)), len(parts)) == (2, 3)
        return self._frame(() if is_plain else _short_names(self.written))

    def _frame(self, names: tuple[str, ...]) -> Frame:
        widths = [
            Run(name[:100], NAME_SIZE).width + 0.1
            for staff, name in enumerate(names)
            if staff in self._sounding
        ]
        return Frame(self.width, BRACE_ROOM + min(max(widths, default=0), WIDEST_NAME, self.width / 5), names)

    @cached_property
    def _sounding(self) -> list[int]:
        return sounding_staves(self.written, range(len(self.written.notation.bars)))


def _short_names(written: WrittenScore) -> tuple[str, ...]:
    return tuple(staff.short_name or staff.name for staff in written.notation.staves)

"""The written bars, and the map from a score's ticks to written time.

Written time runs from the start of the first written bar, in grains where it is exact and in quarters
where it is not yet.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from particella.core.engraving.transcription.metre import BarShape, pulses_of, shape_of
from particella.core.model.directions import Place
from particella.core.model.notation import QUARTER_GRAINS, WrittenBar
from particella.core.model.timeline import Timeline
from particella.core.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Barring:
    bars: tuple[WrittenBar, ...]
    edge_ticks: Floats  # where each bar starts in the score, and the last ends
    timeline: Timeline
    opens_piece: bool = True

    @cached_property
    def edges(self) -> Ints:
        """The same places in written time."""
        return np.cumsum([0, *(bar.length for bar in self.bars)])

    @cached_property
    def shapes(self) -> list[BarShape]:
        return list(map(shape_of, self.bars))

    @cached_property
    def pulse_edges(self) -> Ints:
        starts = (
            edge + start - shape.start
            for edge, shape in zip(self.edges.tolist(), self.shapes, strict=False)
            for start, _ in pulses_of(shape)
        )
        return np.array([*starts, self.edges[-1]])

    def quarters(self, ticks: ArrayLike) -> Floats:
        """The written time of these ticks."""
        bar = self.edge_ticks[1:-1].searchsorted(ticks, "right")
        since = self.timeline.quarters_between(self.edge_ticks[bar], ticks).clip(0)
        written: Floats = np.minimum(
            self.edges[bar] / QUARTER_GRAINS + since, self.edges[bar + 1] / QUARTER_GRAINS
        )
        return written

    def in_bar(self, quarters: Floats) -> Floats:
        """These written times, each counted from the start of its bar, or of the whole bar that it ends."""
        bar = self.bar_at((quarters + 1 / 64) * QUARTER_GRAINS)
        since: Floats = quarters - self._origins[bar]
        return since

    @cached_property
    def _origins(self) -> Floats:
        return np.asarray((self.edges[:-1] - [shape.start for shape in self.shapes]) / QUARTER_GRAINS)

    def holds(self, tick: int) -> bool:
        return bool((self.opens_piece or tick >= self.edge_ticks[0]) and tick < self.edge_ticks[-1])

    def bar_at(self, grains: ArrayLike) -> Ints:
        return np.asarray(self.edges[1:-1].searchsorted(grains, "right"))

    def place(self, grains: int) -> Place:
        bar = int(self.bar_at(grains))
        return Place(bar, int(grains - self.edges[bar]))

    def between(self, first: int, stop: int) -> "Barring":
        edge_ticks = self.edge_ticks[first : stop + 1]
        return Barring(self.bars[first:stop], edge_ticks, self.timeline, self.opens_piece and first == 0)

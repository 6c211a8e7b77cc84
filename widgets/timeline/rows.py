"""The rows of the roll view: their order, which are in use, and how they share its height."""

from typing import Any

from particella.core.reduction.measures import MEASURES
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.span_lane import SpanLane
from particella.widgets.timeline.strip import LowRow, Strip
from particella.widgets.timeline.tempo_lane import TempoLane

GUTTER = 50  # pixels
FIRST_ROLL_ROW = max(LowRow) + 1
FIRST_MEASURE_ROW = FIRST_ROLL_ROW + 2
LowLane = SpanLane | TempoLane


class Rows:
    """From the top: the ruler, the low lanes, the two rolls, the measures and the overview."""

    def __init__(self, grid: Any, ruler: Strip, original: Strip, reduced: Strip, overview: Strip) -> None:
        """`grid` is an empty `GraphicsLayout` of pyqtgraph."""
        self._grid, self.ruler, self.overview = grid, ruler, overview
        self._rows: dict[Strip, int] = {}
        self._low_lanes: dict[LowLane, bool] = {}  # and whether each is shown
        self._measures: list[FoldingStrip] = []
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.layout.setColumnFixedWidth(0, GUTTER)
        self._add(ruler, 0)
        self._add(original, FIRST_ROLL_ROW)
        self._add(reduced, FIRST_ROLL_ROW + 1)
        self._add(overview, FIRST_MEASURE_ROW + len(MEASURES))

    def add_measure(self, measure: str, lane: FoldingStrip) -> None:
        self._measures.append(lane)
        self._add(lane, FIRST_MEASURE_ROW + list(MEASURES).index(measure))

    def show_low_lane(self, lane: LowLane, is_shown: bool) -> None:
        if lane not in self._rows:
            self._add(lane, lane.row)
        self._low_lanes[lane] = is_shown

    def is_shown(self, lane: LowLane) -> bool:
        return self._low_lanes.get(lane, False)

    def upper_strips(self) -> list[Strip]:
        """Those in use above the rolls."""
        return [self.ruler, *filter(self.is_shown, self._low_lanes)]

    def fixed_strips(self) -> list[Strip]:
        """Those in use whose height is their own."""
        return [*self.upper_strips(), self.overview]

    def arrange(self, shares: dict[Strip, int]) -> None:
        """Divide what the fixed strips leave in these shares, and hide every other row."""
        in_use = {*shares, *self.fixed_strips()}
        lanes: list[SpanLane | FoldingStrip] = [*self._low_lanes, *self._measures]
        for lane in lanes:
            lane.setFixedHeight(lane.own_height if lane in in_use else 0)  # a hidden row keeps its room
        for strip, row in self._rows.items():
            for item in (strip.gutter, strip):
                item.setVisible(strip in in_use)
            self._grid.layout.setRowStretchFactor(row, shares.get(strip, 0))

    def _add(self, strip: Strip, row: int) -> None:
        self._rows[strip] = row
        strip.setPreferredHeight(0)
        strip.gutter.setPreferredHeight(0)
        for column, item in enumerate((strip.gutter, strip)):
            self._grid.addItem(item, row, column)

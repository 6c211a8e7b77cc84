"""The ruler, the rolls, the lanes and the overview, on one time axis with one playhead."""

from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QNativeGestureEvent

from particella.core.model.names import Captions
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.traces import Trace
from particella.core.support.arrays import Mask
from particella.widgets.common import theme
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.lanes import Lane
from particella.widgets.timeline.measure_lanes import MeasureLanes
from particella.widgets.timeline.overlay import Overlay
from particella.widgets.timeline.piano_roll import MIN_PITCHES, Overview, RollContents, pitch_limits
from particella.widgets.timeline.rolls import OriginalRoll, ReducedRoll
from particella.widgets.timeline.rows import GUTTER, LowLane, Rows
from particella.widgets.timeline.ruler import Ruler
from particella.widgets.timeline.strip import HEADER, MIN_SPAN_SECONDS, Picture, Strip
from particella.widgets.timeline.tempo_lane import TempoLane
from particella.widgets.timeline.visible_range import VisibleRange

FIRST_VIEW_SECONDS = 80
ROLLS_SHARE, LANE_SHARE = 20, 6  # of the height
LANE_UNDER_SCORE = 58  # pixels
DIMMED = 0.4
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
Seconds = tuple[float, float]


class RollView(theme.ThemedPlot):
    stepped = Signal(int, int, bool)  # by an arrow key: in time, in pitch, whether to add to the selection
    arranged = Signal()  # other rows are in use
    ringed = Signal(object)  # a note, or None
    marks_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Piano rolls and curves")
        self.setAccessibleDescription("The arrow keys go from note to note.")
        self.time = VisibleRange(MIN_SPAN_SECONDS)
        self.contents = RollContents(VisibleRange(MIN_PITCHES), np.zeros(0, dtype=bool))
        self.ruler = Ruler(self.time)
        self.original = OriginalRoll(self.ruler, self.contents)
        self.reduced = ReducedRoll(self.ruler, self.contents)
        self.overview = Overview(self.time, self.contents)
        self.tempo = TempoLane(self.time)
        self._rows = Rows(self.ci, self.ruler, self.original, self.reduced, self.overview)
        self.measures = MeasureLanes(self.ruler, self._rows, self)
        self.is_stacked = self.are_rolls_shown = True
        self.playhead_seconds = 0.0
        self.shaded: Seconds | None = None
        self._rival: int | None = None
        self._overlay = Overlay(self._rows, self.original, self.contents)
        self.original.pointed.connect(self.measures.point_at_voice)
        self.measures.changed.connect(self._arrange)
        self.tempo.folded.connect(self._arrange)
        self._arrange()
        self._recolour()
        self.theme_changed.connect(self._recolour)
        for moved in (
            self.time.changed,
            self.contents.pitch.changed,
            self.overview.geometryChanged,
            self.original.sigResized,
        ):
            moved.connect(self._place_marks)

    @property
    def lanes(self) -> dict[str, Lane]:
        return self.measures.in_use

    @property
    def shows_tempo(self) -> bool:
        return self._rows.is_shown(self.tempo)

    def set_piece(self, reduction: Reduction, captions: Captions) -> None:
        score = reduction.score
        self.contents.reduction, self.contents.selection = reduction, np.zeros(len(score), dtype=bool)
        self.shaded = self._rival = self.contents.marked = None
        self.contents.pitch.reset(*pitch_limits(reduction))
        self.time.reset(0, max(score.duration_seconds * 1.005, 1))
        if score.duration_seconds > 1.5 * FIRST_VIEW_SECONDS:  # open where notes can be told apart
            start = max(float(score.onset_seconds[0]) - FIRST_VIEW_SECONDS / 8, 0)
            self.time.show(start, start + FIRST_VIEW_SECONDS)
        self.ruler.set_score(score, captions)
        self.arranged.emit()
        self.measures.start_piece(captions.voices)
        self.redraw()

    def set_reduction(self, reduction: Reduction, traces: dict[str, Trace]) -> None:
        before, self.contents.reduction = self.contents.reduction, reduction
        has_new_notes = before is None or before.analysis.arrangement is not reduction.analysis.arrangement
        if has_new_notes and (limits := pitch_limits(reduction)) != self.contents.pitch.limits:
            self.contents.pitch.reset(*limits)
        self.measures.show(traces, reduction.cuts)
        self.original.redraw()
        self.reduced.redraw()

    def set_dimmed(self, is_dimmed: bool) -> None:
        """Dim the result while another is on its way."""
        for strip in (self.original, self.reduced, *self.measures.built.values()):
            strip.setOpacity(DIMMED if is_dimmed else 1)

    def set_selection(self, notes: Mask, voices: Mask | None) -> None:
        self.contents.selection = notes
        self.measures.select(voices)
        self.original.redraw()
        self.reduced.redraw()

    def folding_lanes(self) -> list[FoldingStrip]:
        return [*self.lanes.values(), self.tempo] if self.shows_tempo else [*self.lanes.values()]

    def are_lanes_folded(self) -> bool:
        lanes = self.folding_lanes()
        return bool(lanes) and all(lane.is_folded for lane in lanes)

    def fold_lanes(self, are_folded: bool) -> None:
        for lane in self.folding_lanes():
            lane.set_folded(are_folded)

    def set_marked(self, notes: Mask | None) -> None:
        """Highlight some notes, whatever is selected."""
        if notes is self.contents.marked:
            return
        self.contents.marked = notes
        for strip in (self.original, self.reduced, self.overview):
            strip.redraw()
        self.marks_changed.emit()

    def set_evidence(self, window: Seconds | None, rival: int | None) -> None:
        """Shade a window, and ring a note."""
        if rival != self._rival:
            self.ringed.emit(rival)
        self.shaded, self._rival = window, rival
        self._place_marks()

    def set_playhead(self, seconds: float) -> None:
        self.playhead_seconds = float(seconds)
        self._place_marks()

    def set_loop(self, loop: Seconds | None) -> None:
        self.ruler.loop = loop
        self.ruler.redraw()

    def set_stacked(self, stacked: bool) -> None:
        self.is_stacked = stacked
        self._arrange()

    def show_low_lane(self, lane: LowLane, is_shown: bool) -> None:
        self._rows.show_low_lane(lane, is_shown)
        self._arrange()

    def set_rolls_shown(self, are_shown: bool) -> None:
        """Under a score, only the ruler, the lanes and the overview remain."""
        self.are_rolls_shown = are_shown
        self.ruler.show_words(are_shown)  # the staves have them
        self._arrange()

    def height_of_curves(self) -> int:
        """The pixels that it needs without the rolls."""
        lanes = sum(HEADER if lane.is_folded else LANE_UNDER_SCORE for lane in self.lanes.values())
        return int(sum(strip.minimumHeight() for strip in self._rows.fixed_strips())) + lanes

    def set_in_bars(self, in_bars: bool) -> None:
        self.ruler.in_bars = in_bars
        self.redraw()

    def zoom(self, factor: float) -> None:
        """Zoom in time, about the playhead if it is in view."""
        time, playhead = self.time, self.playhead_seconds
        time.zoom(factor, playhead if time.start <= playhead <= time.end else time.start + time.length / 2)

    def fit(self) -> None:
        self.time.fit()
        self.contents.pitch.fit()

    def redraw(self) -> None:
        for item in self.scene().items():
            if isinstance(item, Picture):
                item.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = cast(Qt.Key, event.key())
        if key in ARROWS:
            self.stepped.emit(*ARROWS[key], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key in PAGES:
            self.time.turn(PAGES[key])
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Show a frame when Tab has arrived here."""
        self._overlay.focus_frame.setVisible(
            event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        )
        self._place_marks()
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._overlay.focus_frame.hide()
        super().focusOutEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Let Tab leave the view, where a scene would pass it from item to item."""
        return bool(self.parentWidget() and self.parentWidget().focusNextPrevChild(forward))

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.time.zoom(1 + event.value(), self.ruler.seconds_at(event.position() - QPointF(GUTTER, 0)))
            return True
        return bool(super().viewportEvent(event))

    def _arrange(self) -> None:
        rolls = [self.original, self.reduced] if self.is_stacked else [self.original]
        shares: dict[Strip, int] = {roll: ROLLS_SHARE // len(rolls) for roll in rolls if self.are_rolls_shown}
        shares |= {lane: 0 if lane.is_folded else LANE_SHARE for lane in self.lanes.values()}
        self._rows.arrange(shares)
        self.arranged.emit()

    def _recolour(self) -> None:
        self.contents.layers = self.contents.rewritten_layers = None
        self.overview.recolour()
        self._overlay.recolour()
        for lane in self.measures.built.values():
            lane.recolour()
        self.redraw()

    def _place_marks(self) -> None:
        self._overlay.focus_frame.setRect(QRectF(self.rect()).adjusted(1, 1, -1, -1))
        self._overlay.place(self.playhead_seconds, self.shaded, self._rival if self.are_rolls_shown else None)

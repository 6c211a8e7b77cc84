"""The ruler, the rolls, the lanes and the overview, on one time axis with one playhead."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QNativeGestureEvent

from particella.core.model.names import Captions
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.traces import Trace
from particella.core.support.arrays import Mask
from particella.widgets.common import theme
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.lanes import Lane
from particella.widgets.timeline.overlay import Overlay
from particella.widgets.timeline.piano_roll import Overview, RollContents
from particella.widgets.timeline.rolls import OriginalRoll, ReducedRoll
from particella.widgets.timeline.ruler import Ruler
from particella.widgets.timeline.strip import HEADER, MIN_SPAN_SECONDS, Picture, Strip
from particella.widgets.timeline.visible_range import VisibleRange

GUTTER = 50
TEMPO_ROW = 8  # the rows between the ruler and this are for lanes of spans
FIRST_ROLL_ROW = TEMPO_ROW + 1
FIRST_LANE_ROW = FIRST_ROLL_ROW + 2
FIRST_VIEW_SECONDS = 80
MIN_PITCHES = 18
LOW_LANE = 58  # pixels, under a score
SPAN_LANE = 21  # pixels
DIMMED = 0.4
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
Seconds = tuple[float, float]


class RollView(theme.ThemedPlot):
    cut_dragged = Signal(str, float)  # the measure, and a value in its own unit
    cut_released = Signal()
    lane_hovered = Signal(object)  # seconds, or None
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
        self.lanes: dict[str, Lane] = {}  # those in use
        self.is_stacked = self.are_rolls_shown = True
        self.playhead_seconds = 0.0
        self.shaded: Seconds | None = None
        self._rival: int | None = None
        self._built_lanes: dict[str, Lane] = {}
        self._voice_names: list[str] = []
        self._selected_voices: Mask | None = None
        self._pointed_voices: tuple[int, ...] = ()
        self._overlay = Overlay(self.scene())
        self.original.pointed.connect(self._point_at_voice)
        self.ci.setContentsMargins(0, 0, 0, 0)
        self.ci.setSpacing(0)
        self.ci.layout.setColumnFixedWidth(0, GUTTER)
        self._rows: dict[Strip, int] = {}
        self._span_lanes: dict[Strip, bool] = {}  # and whether each is shown
        self._add(self.ruler, 0)
        for row, strip in enumerate((self.original, self.reduced), FIRST_ROLL_ROW):
            self._add(strip, row)
        self._add(self.overview, FIRST_LANE_ROW + len(MEASURES))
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

    def set_piece(self, reduction: Reduction, captions: Captions) -> None:
        score = reduction.score
        self.contents.reduction, self.contents.selection = reduction, np.zeros(len(score), dtype=bool)
        self.shaded = self._rival = self.contents.marked = None
        self.contents.pitch.reset(*_pitch_limits(reduction))
        self.time.reset(0, max(score.duration_seconds * 1.005, 1))
        if score.duration_seconds > 1.5 * FIRST_VIEW_SECONDS:  # open where notes can be told apart
            start = max(float(score.onset_seconds[0]) - FIRST_VIEW_SECONDS / 8, 0)
            self.time.show(start, start + FIRST_VIEW_SECONDS)
        self.ruler.set_score(score, captions)
        self.arranged.emit()
        self._voice_names, self._selected_voices, self._pointed_voices = captions.voices, None, ()
        self._stress_voices()
        self.redraw()

    def set_reduction(self, reduction: Reduction, traces: dict[str, Trace]) -> None:
        before, self.contents.reduction = self.contents.reduction, reduction
        has_new_notes = before is None or before.analysis.arrangement is not reduction.analysis.arrangement
        if has_new_notes and (limits := _pitch_limits(reduction)) != self.contents.pitch.limits:
            self.contents.pitch.reset(*limits)
        if list(traces) != list(self.lanes):
            self.lanes = {measure: self._lane(measure) for measure in traces}
            self._arrange()
        for measure, lane in self.lanes.items():
            lane.set_trace(traces[measure])
            lane.set_cut(reduction.cuts[measure])
        self.original.redraw()
        self.reduced.redraw()

    def set_dimmed(self, is_dimmed: bool) -> None:
        """Dim the result while another is on its way."""
        for strip in (self.original, self.reduced, *self._built_lanes.values()):
            strip.setOpacity(DIMMED if is_dimmed else 1)

    def set_selection(self, notes: Mask, voices: Mask | None) -> None:
        self.contents.selection, self._selected_voices = notes, voices
        self._stress_voices()
        self.original.redraw()
        self.reduced.redraw()

    def point_at(self, voices: tuple[int, ...]) -> None:
        """Bring the curves of these voices forward, in place of the selected ones."""
        if voices != self._pointed_voices:
            self._pointed_voices = voices
            self._stress_voices()

    def folding_lanes(self) -> list[FoldingStrip]:
        return [*self.lanes.values(), *(one for one in self._low_strips() if isinstance(one, FoldingStrip))]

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

    def show_span_lane(self, lane: Strip, is_shown: bool) -> None:
        """Show or hide a low lane. Under the ruler they stand as first shown, but with the tempo last."""
        if lane not in self._span_lanes:
            if isinstance(lane, FoldingStrip):
                self._add(lane, TEMPO_ROW)
                lane.folded.connect(self._arrange)
            else:
                self._add(lane, 1 + sum(self._rows[other] < TEMPO_ROW for other in self._span_lanes))
        self._span_lanes[lane] = is_shown
        self._arrange()

    def set_rolls_shown(self, are_shown: bool) -> None:
        """Under a score, only the ruler, the lanes and the overview remain."""
        self.are_rolls_shown = are_shown
        self.ruler.show_words(are_shown)  # the staves have them
        self._arrange()

    def height_of_curves(self) -> int:
        """The pixels that it needs without the rolls."""
        lanes = sum(HEADER if lane.is_folded else LOW_LANE for lane in self.lanes.values())
        return int(sum(strip.minimumHeight() for strip in self._low_strips())) + lanes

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

    def _lane(self, measure: str) -> Lane:
        if measure not in self._built_lanes:
            lane = self._built_lanes[measure] = Lane(self.ruler, measure)
            lane.line_dragged.connect(partial(self.cut_dragged.emit, measure))
            lane.line_released.connect(self.cut_released)
            lane.hovered.connect(self.lane_hovered)
            lane.pointed.connect(self._point_at_voice)
            lane.folded.connect(self._arrange)
            self._stress_voices()
            self._add(lane, FIRST_LANE_ROW + list(MEASURES).index(measure))
        return self._built_lanes[measure]

    def _add(self, strip: Strip, row: int) -> None:
        self._rows[strip] = row
        strip.setPreferredHeight(0)
        strip.gutter.setPreferredHeight(0)
        for column, item in enumerate((strip.gutter, strip)):
            self.ci.addItem(item, row, column)

    def _low_strips(self) -> list[Strip]:
        """Those in use that have a fixed height."""
        return [self.ruler, *(lane for lane, is_shown in self._span_lanes.items() if is_shown), self.overview]

    def _arrange(self) -> None:
        """Share the height among the rows in use, and hide the others."""
        for low, is_shown in self._span_lanes.items():
            height = SPAN_LANE
            if isinstance(low, FoldingStrip):
                height = HEADER if low.is_folded else low.open_height
            low.setFixedHeight(height if is_shown else 0)  # the layout keeps room for what is only hidden
        rolls = [self.original, self.reduced] if self.is_stacked else [self.original]
        shares: dict[Strip, int] = dict.fromkeys(rolls, 20 // len(rolls)) if self.are_rolls_shown else {}
        shares |= {lane: 0 if lane.is_folded else 6 for lane in self.lanes.values()}
        for strip, row in self._rows.items():
            for item in (strip.gutter, strip):
                item.setVisible(strip in shares or strip in self._low_strips())
            self.ci.layout.setRowStretchFactor(row, shares.get(strip, 0))
        self.arranged.emit()

    def _recolour(self) -> None:
        self.contents.layers = self.contents.rewritten_layers = self.overview.layers = None
        self._overlay.recolour()
        for lane in self._built_lanes.values():
            lane.recolour()
        self.redraw()

    def _place_marks(self) -> None:
        roll, ruler = self.original, self.ruler
        top, bottom = sum(strip.height() for strip in self._low_strips()[:-1]) + HEADER, self.overview.y()

        def column(start: float, end: float, top: float) -> QRectF:
            left, right = (round(min(max(ruler.x_of(at), 0), ruler.width())) for at in (start, end))
            return QRectF(GUTTER + left, top, max(right - left, 1), bottom - top)

        overlay, playhead = self._overlay, self.playhead_seconds
        overlay.focus_frame.setRect(QRectF(self.rect()).adjusted(1, 1, -1, -1))
        overlay.playhead.place(
            column(playhead, playhead, 0) if self.time.start <= playhead <= self.time.end else None
        )
        overlay.shade.place(column(*self.shaded, top) if self.shaded else None)
        overlay.ring.place(None)
        if self._rival is not None and self.are_rolls_shown and (reduction := self.contents.reduction):
            score, y = reduction.score, roll.y() + roll.centre_of(self._rival).y()
            box = column(score.onset_seconds[self._rival], score.end_seconds[self._rival], 0)
            if top <= y <= roll.y() + roll.height():
                overlay.ring.place(QRectF(box.left() - 2, y - 6, box.width() + 3, 12))

    def _point_at_voice(self, voice: int | None) -> None:
        self.point_at(() if voice is None else (voice,))

    def _stress_voices(self) -> None:
        voices = self._selected_voices
        if self._pointed_voices:
            voices = np.isin(np.arange(len(self._voice_names)), self._pointed_voices)
        for lane in self._built_lanes.values():
            lane.stress(voices, self._voice_names)


def _pitch_limits(reduction: Reduction) -> tuple[int, int]:
    """A range that holds the original, and its arrangement at any place of the slider."""
    fullest = reduction.analysis.arrangement
    pitches = np.append(reduction.score.pitch, fullest.score.pitch) if fullest else reduction.score.pitch
    lowest, highest = (int(pitches.min()), int(pitches.max())) if len(pitches) else (48, 72)
    margin = max((MIN_PITCHES - highest + lowest + 1) // 2, 1)
    return lowest - margin, highest + margin

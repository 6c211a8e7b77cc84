"""One measure's lane: a curve per voice, the spread of its values, and the threshold as a line to drag."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QGraphicsRectItem

from particella.core.reduction.measures import ENTROPY, MEASURES
from particella.core.reduction.traces import Trace
from particella.core.support.arrays import Floats, Mask
from particella.widgets.common import theme
from particella.widgets.timeline.curves import Curves, curves_in_view, draw_points, points_in_view
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.ruler import Ruler
from particella.widgets.timeline.strip import HEADER

FOOT = 6
MOST_PLAIN_VOICES = 6
VEIL_OPACITY = 0.72


class Lane(FoldingStrip):
    line_dragged = Signal(float)  # in the measure's own unit
    line_released = Signal()
    hovered = Signal(object)  # seconds, or None
    pointed = Signal(object)  # a voice, or None

    def __init__(self, ruler: Ruler, measure: str) -> None:
        super().__init__(ruler.time)
        self._ruler, self._measure = ruler, MEASURES[measure]
        self._power = self._measure.scale.power
        self._trace: Trace | None = None
        self._top = 1.0
        self._histogram: Floats = np.zeros(1)
        self._stressed: Mask | None = None
        self._voice_names: list[str] = []
        self._curves: tuple[object, Curves] | None = None  # and the view that they were made for
        self._veil = QGraphicsRectItem(self)
        self._veil.setZValue(self.picture.zValue() + 1)
        self._veil.setPen(QPen(Qt.PenStyle.NoPen))
        self._veil.setOpacity(VEIL_OPACITY)
        self.line = pg.InfiniteLine(angle=0, movable=True)
        self.line.setCursor(Qt.CursorShape.SizeVerCursor)
        self.line.setToolTip("The threshold: drag it")
        self.line.sigDragged.connect(lambda: self.line_dragged.emit(self.line.value() ** self._power))
        self.line.sigPositionChangeFinished.connect(self.line_released)
        self.line.sigPositionChanged.connect(self._place_veil)
        self.addItem(self.line)
        self.sigResized.connect(self._fit)
        self.recolour()

    def recolour(self) -> None:
        pixel = QGuiApplication.primaryScreen().devicePixelRatio()  # these pens count the screen's own
        self.line.setPen(theme.ink(0.9), width=pixel, style=Qt.PenStyle.DashLine)
        self.line.setHoverPen(theme.accent(), width=2 * pixel)
        self._veil.setBrush(theme.paper())
        self.line.clearMarkers()
        self.line.addMarker("o", position=0.985, size=9)

    def set_trace(self, trace: Trace) -> None:
        if trace is self._trace:
            return
        self._trace = trace
        self._histogram, self._top = trace.histogram
        self.line.setBounds((-0.02 * self._top * bool(self._measure.scale.cut_unit), self._top))
        self._fit()
        self.redraw()
        self.gutter.update()

    def set_cut(self, cut: float) -> None:
        if not self.line.moving:
            self.line.setValue(cut ** (1 / self._power) if cut >= 0 else -self._top)

    def stress(self, voices: Mask | None, voice_names: list[str]) -> None:
        """Bring these voices forward."""
        self._stressed, self._voice_names = voices, voice_names
        self._place_veil()
        self.redraw()

    def set_folded(self, is_folded: bool) -> None:
        self.line.setVisible(not is_folded)
        super().set_folded(is_folded)

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.paper())
        for x in self._ruler.grid():
            painter.fillRect(x, HEADER, 1, int(height), theme.ink(0.08))
        self._draw_header(painter)
        self.draw_fold_sign(painter)
        if (trace := self._trace) is None or self.is_folded:
            return
        if self._measure.scale.is_joined:
            self._curves_in_view(trace).draw(painter, self._stressed)
        else:
            points = points_in_view(trace, self.time.start, self.time.end, self.x_of, self._y_of)
            draw_points(painter, width, height, points, self._stressed)

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        painter.setPen(theme.ink(0.18))
        painter.drawLine(QPointF(0, 0), QPointF(width, 0))
        if self.is_folded:
            return
        edges = self._y_of(np.linspace(0, self._top, len(self._histogram) + 1) ** self._power)
        lengths = np.sqrt(self._histogram / max(self._histogram.max(), 1)) * 17
        for low, high, length in zip(edges, edges[1:], lengths, strict=False):
            painter.fillRect(QRectF(width - 1 - length, high, length, low - high), theme.ink(0.3))
        painter.setPen(theme.ink(0.75))
        free_below = np.inf
        for value in self._measure.scale.marks or range(int(self._top) + 1):
            if (y := self._y_of(value)) < free_below:
                side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(0, y - 8, width - 21, 16), side, f"{value:g}")
                free_below = y - 11

    def hoverEvent(self, event: Any) -> None:
        is_on_plot = not event.isExit() and event.pos().y() > HEADER
        self.setToolTip("" if is_on_plot else "Click the title to fold or unfold this lane")
        if self._measure.scale is ENTROPY:
            self.hovered.emit(None if event.isExit() else self.seconds_at(event.pos()))
        self.pointed.emit(self._curves[1].voice_at(event.pos()) if is_on_plot and self._curves else None)

    def _fit(self) -> None:
        per_pixel = self._top / max(self.height() - HEADER - FOOT, 1)
        self.setYRange(-FOOT * per_pixel, self._top + HEADER * per_pixel, padding=0)
        self._place_veil()

    def _y_of(self, value: Any) -> Any:
        return self.height() - FOOT - value ** (1 / self._power) / self._top * (self.height() - HEADER - FOOT)

    def _curves_in_view(self, trace: Trace) -> Curves:
        view = trace, self.time.start, self.time.end, self.time.spacing, self.size()
        if self._curves is None or self._curves[0] != view:
            self._curves = view, curves_in_view(trace, self.time.start, self.time.end, self.x_of, self._y_of)
        return self._curves[1]

    def _draw_header(self, painter: QPainter) -> None:
        """The title, and after it the voice that is brought forward, or else how to read the lane."""
        x = self.draw_title(painter, self._measure.label) + 10
        scale = self._measure.scale
        stressed: list[int] = [] if self._stressed is None else np.flatnonzero(self._stressed).tolist()
        painter.setPen(theme.ink(0.65))
        if self.is_folded:
            about = ""
        elif len(stressed) == 1:
            painter.fillRect(QRectF(x, HEADER / 2 - 1, 14, 3), theme.voice_colour(stressed[0]))
            x, about = x + 19, self._voice_names[stressed[0]]
        else:
            drawn = "a curve per voice" if scale.is_joined else "a point per note"
            about = f"{scale.axis}, {drawn}; above the dashed line is kept"
        painter.drawText(QRectF(x, 0, self.width(), HEADER), Qt.AlignmentFlag.AlignVCenter, about)

    def _place_veil(self) -> None:
        """Among many curves, those under the threshold recede, so that the deciding ones can be followed."""
        is_crowded = len(self._voice_names) > MOST_PLAIN_VOICES and self._stressed is None
        self._veil.setVisible(is_crowded and not self.is_folded)
        top = min(self._y_of(max(self.line.value(), 0) ** self._power), self.height())
        self._veil.setRect(0, top, self.width(), self.height() - top)

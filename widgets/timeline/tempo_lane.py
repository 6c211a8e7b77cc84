"""The tempo of a piece beat by beat, with its bar lines and the downbeats that the user has set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen

from particella.core.model.beat_list import BeatList
from particella.core.support.arrays import Floats, quantile, run_starts
from particella.widgets.common import theme
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.strip import HEADER, LowRow
from particella.widgets.timeline.visible_range import VisibleRange

FOOT = 7  # pixels under the curve, for a tick at each beat
OUTLIERS = 0.02  # this share of the beats may leave the scale at either end, so that no pause flattens it
LEAST_RATIO = 1.3  # of the scale's top to its bottom
TICK_PIXELS = 4  # ticks that would stand closer are left out


class TempoLane(FoldingStrip):
    clicked = Signal(float)  # seconds
    menu_asked = Signal(float, QPoint)  # and the point on the screen
    row, open_height = LowRow.TEMPO, 66

    def __init__(self, time: VisibleRange) -> None:
        super().__init__(time)
        self.beats: BeatList | None = None
        self._set_downbeats: Sequence[float] = ()
        self._slowest = self._usual = self._fastest = 1.0
        self.setToolTip("The tempo from each beat to the next; right-click to say that a bar starts there")

    def set_beats(self, beats: BeatList, set_downbeats: Sequence[float]) -> None:
        self.beats, self._set_downbeats = beats if len(beats.seconds) else None, set_downbeats
        if self.beats:
            slow, self._usual, fast = (quantile(beats.tempo, at) for at in (OUTLIERS, 0.5, 1 - OUTLIERS))
            margin = max(LEAST_RATIO * slow / fast, 1) ** 0.5
            self._slowest, self._fastest = slow / margin, fast * margin
        self.redraw()
        self.gutter.update()

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.paper())
        title_end = self.draw_title(painter, "Tempo")
        self.draw_fold_sign(painter)
        if self.beats is None or self.is_folded:
            return
        painter.setPen(theme.ink(0.65))
        about = f"beats a minute, usually {self._usual:.0f}"
        painter.drawText(QRectF(title_end + 10, 0, width, HEADER), Qt.AlignmentFlag.AlignVCenter, about)
        first, stop = self.beats.seconds.searchsorted([self.time.start, self.time.end])
        seen = slice(max(first - 1, 0), stop + 1)
        x = self.x_of(self.beats.seconds[seen]).clip(-1, width + 1)
        self._draw_ticks(painter, x[self.beats.is_downbeat[seen]], HEADER, 0.18)
        self._draw_ticks(painter, x, height - FOOT + 2, 0.55)
        self._draw_steps(painter, x, self._y_of(self.beats.tempo[seen]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.accent())
        for mark in self.x_of(np.array(self._set_downbeats)).tolist():
            corners = (mark - 5, height), (mark + 5, height), (mark, height - 9)
            painter.drawPolygon([QPointF(*corner) for corner in corners])

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        painter.setPen(theme.ink(0.18))
        painter.drawLine(QPointF(0, 0), QPointF(width, 0))
        painter.setPen(theme.ink(0.75))
        side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for tempo in (self._slowest, self._fastest) if self.beats and not self.is_folded else ():
            painter.drawText(QRectF(0, self._y_of(tempo) - 8, width - 6, 16), side, f"{tempo:.0f}")

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if event.button() == Qt.MouseButton.RightButton:
            self.menu_asked.emit(self.seconds_at(event.pos()), event.screenPos().toPoint())
        elif event.pos().y() > HEADER:
            self.clicked.emit(self.seconds_at(event.pos()))
        else:
            super().mouseClickEvent(event)

    def _y_of(self, tempo: Any) -> Any:
        """Twice as fast is always the same step up."""
        share = np.log(tempo / self._slowest) / np.log(self._fastest / self._slowest)
        return self.height() - FOOT - np.clip(share, 0, 1) * (self.height() - HEADER - FOOT - 1)

    def _draw_ticks(self, painter: QPainter, xs: Floats, top: float, strength: float) -> None:
        if len(xs) * TICK_PIXELS < self.width():
            for x in xs.round().tolist():
                painter.fillRect(QRectF(x, top, 1, self.height() - top), theme.ink(strength))

    def _draw_steps(self, painter: QPainter, x: Floats, y: Floats) -> None:
        """Beats that share a column of pixels are drawn as their mean."""
        firsts = np.flatnonzero(run_starts(x.round()))
        x, y = x[firsts], np.add.reduceat(y, firsts) / np.diff(firsts, append=len(y))
        painter.setPen(QPen(theme.ink(0.85), 0))
        painter.drawPath(pg.arrayToQPath(np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1], finiteCheck=False))

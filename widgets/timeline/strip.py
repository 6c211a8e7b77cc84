"""One row of the roll view: a picture over the shared time axis, with a gutter to its left."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from particella.widgets.common import theme
from particella.widgets.timeline.visible_range import WHEEL_STEP, VisibleRange

HEADER = 19  # pixels above the plot, for its title
MIN_SPAN_SECONDS = 0.05
ZOOM_PER_STEP = 1.25
Draw = Callable[[QPainter, float, float], None]


class LowRow(IntEnum):
    """Where the low lanes stand, between the ruler and the rolls."""

    LABELS = 1  # and the next two
    TUNE = 4
    MOTIF = 5
    KEYS = 6
    CHORDS = 7
    TEMPO = 8


class Picture(pg.GraphicsWidget):  # type: ignore[misc]
    """A drawing in pixels. It is cached, so that a playhead or a line passes over it cheaply."""

    def __init__(self, draw: Draw, parent: QGraphicsItem | None = None) -> None:
        super().__init__(parent)
        self._draw = draw
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(theme.small_font())
        self._draw(painter, self.width(), self.height())


class Strip(pg.ViewBox):  # type: ignore[misc]
    """A row along the time axis. The wheel zooms; with Shift or sideways it pans, as does a right drag."""

    def __init__(self, time: VisibleRange) -> None:
        super().__init__(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.time = time
        self.disableAutoRange()
        self.picture, self.gutter = Picture(self.draw, self), Picture(self.draw_gutter)
        self.picture.setZValue(-200)
        self.sigResized.connect(lambda: self.picture.resize(self.size()))
        time.changed.connect(self.redraw)

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        raise NotImplementedError

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self.picture.update()

    def x_of(self, seconds: Any) -> Any:
        if self.time.spacing:
            return np.interp(seconds, *self.time.spacing)
        return (seconds - self.time.start) * (self.width() / self.time.length)

    def seconds_at(self, point: QPointF) -> float:
        if self.time.spacing:
            return float(np.interp(point.x(), *self.time.spacing[::-1]))
        return float(self.time.start + point.x() / self.width() * self.time.length)

    def draw_title(self, painter: QPainter, title: str) -> float:
        """Draw the row's title, and return the x at which it ends."""
        painter.save()
        painter.setPen(theme.ink(0.18))
        painter.drawLine(QPointF(0, 0), QPointF(self.width(), 0))
        painter.setFont(theme.small_font(bold=True))
        painter.setPen(theme.ink(0.85))
        drawn = painter.drawText(QRectF(6, 0, self.width(), HEADER), Qt.AlignmentFlag.AlignVCenter, title)
        painter.restore()
        return drawn.right()

    def wheelEvent(self, event: Any, axis: object = None) -> None:
        steps = event.delta() / WHEEL_STEP
        if self.time.page_edges:
            self.time.turn_by_wheel(event.delta())
        elif (
            event.orientation() == Qt.Orientation.Horizontal
            or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.time.pan(-steps * self.time.length / 10)
        else:
            self.time.zoom(ZOOM_PER_STEP**steps, self.seconds_at(event.pos()))
        event.accept()

    def mouseDragEvent(self, event: Any, axis: object = None) -> None:
        event.accept()
        if event.button() == Qt.MouseButton.LeftButton:
            self.drag(event)
        else:
            self.pan_with(event)

    def drag(self, event: Any) -> None:
        """Follow a drag with the left button."""
        self.pan_with(event)

    def pan_with(self, event: Any) -> None:
        self.time.pan(self.seconds_at(event.lastPos()) - self.seconds_at(event.pos()))

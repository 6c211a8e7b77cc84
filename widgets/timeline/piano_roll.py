"""A piano roll, with a keyboard for a pitch axis, and the overview of the whole piece."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from particella.core.model.names import pitch_name
from particella.core.model.score import Score
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.versions import Difference
from particella.core.support.arrays import Floats, Ints, Mask, distinct
from particella.widgets.common import theme
from particella.widgets.timeline.note_layers import NoteLayers
from particella.widgets.timeline.ruler import Ruler
from particella.widgets.timeline.strip import HEADER, ZOOM_PER_STEP, Strip
from particella.widgets.timeline.visible_range import WHEEL_STEP, VisibleRange

BLACK_KEYS = (1, 3, 6, 8, 10)
KEY_WIDTH = 18
ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


@dataclass
class RollContents:
    """What both rolls show. They share the notes' layout, so it is worked out once."""

    pitch: VisibleRange
    selection: Mask
    reduction: Reduction | None = None
    marked: Mask | None = None  # such as the notes of a motif's occurrences
    difference: Difference | None = None  # of the reduction from a kept version
    layers: NoteLayers | None = None
    rewritten_layers: NoteLayers | None = None  # of an arrangement or a shortened line


class PianoRoll(Strip):
    """What the original's roll and the reduction's have in common."""

    clicked = Signal(object, float, bool)  # the note or None, seconds, whether to add to the selection
    menu_asked = Signal(QPoint)  # on the screen
    swept = Signal(object, bool)  # the notes' indices in the original, whether to add

    def __init__(self, ruler: Ruler, contents: RollContents) -> None:
        super().__init__(ruler.time)
        self._ruler, self._contents = ruler, contents
        self._band: QRectF | None = None
        contents.pitch.changed.connect(self.redraw)
        contents.pitch.changed.connect(self.gutter.update)

    def draw_notes(self, painter: QPainter, reduction: Reduction) -> None:
        """Draw the title, the legend and the notes."""
        raise NotImplementedError

    def click(self, reduction: Reduction, point: QPointF, adding: bool) -> None:
        raise NotImplementedError

    def notes_within(self, reduction: Reduction, band: QRectF) -> Ints:
        """The notes of the original that a drag over this band selects."""
        raise NotImplementedError

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.paper())
        self._draw_grid(painter, width, height)
        if self._contents.reduction and height >= 2 * HEADER:
            self.draw_notes(painter, self._contents.reduction)
        if self._band:
            painter.setPen(theme.accent())
            painter.setBrush(theme.accent(0.15))
            painter.drawRect(self._band)

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        lowest, highest = self._pitches()
        area, keys = self._area(), width - KEY_WIDTH
        row = area.height() / (highest - lowest + 1)
        painter.setPen(theme.ink(0.18))
        painter.drawLine(QPointF(0, 0), QPointF(width, 0))
        painter.setBrush(QColor("#f4f4f4"))
        painter.drawRect(QRectF(keys, area.top(), KEY_WIDTH - 1, area.height()))
        label_every = 12 if row * 12 > 13 else 24
        for pitch in range(lowest, highest + 1):
            y = self.y_of(pitch)
            if pitch % 12 in BLACK_KEYS:
                painter.fillRect(QRectF(keys, y - row / 2, KEY_WIDTH * 0.6, row), QColor("#333333"))
            elif pitch % 12 in (0, 5):
                painter.setPen(QColor("#b0b0b0"))
                painter.drawLine(QPointF(keys, y + row / 2), QPointF(width - 1, y + row / 2))
            if (pitch - 60) % label_every == 0 or (row >= 9 and pitch % 12 not in BLACK_KEYS):
                painter.setPen(theme.ink(0.75))
                side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(0, min(y, height - 6) - 8, keys - 4, 16), side, pitch_name(pitch))

    def wheelEvent(self, event: Any, axis: object = None) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        self._contents.pitch.zoom(ZOOM_PER_STEP ** (event.delta() / WHEEL_STEP), self._pitch_at(event.pos()))
        event.accept()

    def pan_with(self, event: Any) -> None:
        super().pan_with(event)
        self._contents.pitch.pan(self._pitch_at(event.lastPos()) - self._pitch_at(event.pos()))

    def mouseClickEvent(self, event: Any) -> None:
        if (reduction := self._contents.reduction) and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.click(reduction, event.pos(), bool(event.modifiers() & ADDING))
        elif reduction and event.button() == Qt.MouseButton.RightButton:
            event.accept()
            self.menu_asked.emit(event.screenPos().toPoint())

    def drag(self, event: Any) -> None:
        band = QRectF(event.buttonDownPos(), event.pos()).normalized()
        self._band = None if event.isFinish() else band
        self.redraw()
        if (reduction := self._contents.reduction) and event.isFinish():
            self.swept.emit(self.notes_within(reduction, band), bool(event.modifiers() & ADDING))

    def _area(self) -> QRectF:
        return QRectF(0, HEADER, self.width(), max(self.height() - HEADER - 3, 1))

    def _pitches(self) -> tuple[int, int]:
        lowest = round(self._contents.pitch.start)
        return lowest, lowest + round(self._contents.pitch.length)

    def y_of(self, pitch: float) -> float:
        lowest, highest = self._pitches()
        return float(HEADER + (highest - pitch + 0.5) * self._area().height() / (highest - lowest + 1))

    def _pitch_at(self, point: QPointF) -> float:
        span = self._contents.pitch
        return span.end - (point.y() - HEADER) / self._area().height() * span.length

    def _view_of(self, score: Score) -> tuple[Score, tuple[float, float], tuple[int, int], float]:
        return score, (self.time.start, self.time.end), self._pitches(), self.width()

    def _original_layers(self, reduction: Reduction) -> NoteLayers:
        contents, view = self._contents, self._view_of(reduction.score)
        if contents.layers is None or contents.layers.view != view:
            contents.layers = NoteLayers(*view)
        return contents.layers

    def _draw_grid(self, painter: QPainter, width: float, height: float) -> None:
        lowest, highest = self._pitches()
        colour = theme.ink(0.08)
        for pitch in range(lowest + -lowest % 12, highest + 1, 12):
            painter.fillRect(0, round(self.y_of(pitch - 0.5)), int(width), 1, colour)
        for x in self._ruler.grid():
            painter.fillRect(x, HEADER, 1, int(height), colour)


class Overview(Strip):
    """The whole piece, with the visible part framed. Click or drag to go there."""

    def __init__(self, time: VisibleRange, contents: RollContents) -> None:
        super().__init__(time)
        self._contents = contents
        self.layers: NoteLayers | None = None
        self.setFixedHeight(30)
        self.setToolTip("The whole piece; click or drag to move the view")

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.ink(0.04))
        if self._contents.reduction is None:
            return
        lowest, highest = self._contents.pitch.limits
        view = self._contents.reduction.score, self.time.limits, (int(lowest), int(highest)), width
        if self.layers is None or self.layers.view != view:
            self.layers = NoteLayers(*view)
        if (marked := self._contents.marked) is not None:
            self._draw_marker(painter, view[0].onset_seconds[marked] * (width / self.time.limits[1]), height)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.layers.draw_all(painter, QRectF(0, 2, width, height - 4))
        scale = (width - 1) / self.time.limits[1]
        painter.setPen(theme.accent())
        painter.setBrush(theme.accent(0.12))
        painter.drawRect(QRectF(self.time.start * scale, 0, max(self.time.length * scale, 2), height - 2))

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.ink(0.04))

    def _draw_marker(self, painter: QPainter, xs: Floats, height: float) -> None:
        for x in distinct(xs.astype(int)).tolist():
            painter.fillRect(QRectF(x, 0, 2, height), theme.marker())

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.drag(event)

    def drag(self, event: Any) -> None:
        middle = event.pos().x() / self.width() * self.time.limits[1]
        self.time.pan(middle - self.time.start - self.time.length / 2)

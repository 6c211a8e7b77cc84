"""A piano roll, with a keyboard for a pitch axis, and the overview of the whole piece."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from particella.core.model.names import pitch_name
from particella.core.model.score import Score
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.versions import Difference
from particella.core.support.arrays import Floats, Ints, Mask, distinct
from particella.widgets.common import theme
from particella.widgets.timeline.note_layers import NoteLayers
from particella.widgets.timeline.note_layout import Frame, NoteLayout
from particella.widgets.timeline.ruler import Ruler
from particella.widgets.timeline.strip import HEADER, ZOOM_PER_STEP, Strip
from particella.widgets.timeline.visible_range import WHEEL_STEP, VisibleRange

BLACK_KEYS = (1, 3, 6, 8, 10)
KEY_WIDTH = 18
MIN_PITCHES = 18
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


def pitch_limits(reduction: Reduction) -> tuple[int, int]:
    """A range that holds the original, and its arrangement at any place of the slider."""
    fullest = reduction.analysis.arrangement
    pitches = np.append(reduction.score.pitch, fullest.score.pitch) if fullest else reduction.score.pitch
    lowest, highest = (int(pitches.min()), int(pitches.max())) if len(pitches) else (48, 72)
    margin = max((MIN_PITCHES - highest + lowest + 1) // 2, 1)
    return lowest - margin, highest + margin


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
            y = area.top() + (highest - pitch + 0.5) * row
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

    def boxes_of(self, score: Score, chosen: Mask) -> Floats:
        """Left, top, width and height of the chosen notes in view, of the piece or of any reduction."""
        frame = self._frame_of(score)
        at_hand = (
            layers.layout for layers in (self._contents.layers, self._contents.rewritten_layers) if layers
        )
        layout = next((one for one in at_hand if one.frame == frame), None) or NoteLayout(frame)
        return layout.visible_boxes(self._area(), chosen)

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

    def _frame_of(self, score: Score) -> Frame:
        return Frame(score, (self.time.start, self.time.end), self._pitches(), self.width())

    def _original_layers(self, reduction: Reduction) -> NoteLayers:
        contents, frame = self._contents, self._frame_of(reduction.score)
        if contents.layers is None or contents.layers.layout.frame != frame:
            contents.layers = NoteLayers(frame)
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
        self._frame: Frame | None = None
        self._image = QImage()  # of that frame
        self.setFixedHeight(30)
        self.setToolTip("The whole piece; click or drag to move the view")

    def recolour(self) -> None:
        self._frame = None

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.ink(0.04))
        if self._contents.reduction is None:
            return
        lowest, highest = self._contents.pitch.limits
        frame = Frame(self._contents.reduction.score, self.time.limits, (int(lowest), int(highest)), width)
        if frame != self._frame:
            self._frame, self._image = frame, NoteLayers(frame).image(0.8)
        if (marked := self._contents.marked) is not None:
            self._draw_marker(
                painter, frame.score.onset_seconds[marked] * (width / self.time.limits[1]), height
            )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(0, 2, self._image.width(), height - 4), self._image)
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

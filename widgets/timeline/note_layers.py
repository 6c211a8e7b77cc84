"""Draws the notes in view: as shapes while they can be told apart, and as an image beyond that.

Whatever does not depend on the notes' fates is worked out once per view, so that a slider redraws little.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from particella.core.model.score import Score
from particella.core.reduction.pins import Pin
from particella.core.reduction.reduce import Fate
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask, quantile
from particella.widgets.common import theme

MAX_SHAPES = 3000
THICKNESS = 3, 7  # pixels: the least for a note, far out and close up, though its key be narrower
COLOUR_BITS = len(VOICE_COLOURS).bit_length()
MARKER_PIXELS = 3  # around a marked note
PIN_SPACING = 7  # pixels between pin heads, at the least
GRACE_SECONDS, GRACE_PIXELS = 0.08, (3, 10)  # a grace note has no length, so it is lent this much
Colouring = Callable[[int, float], QColor]  # a voice's colour, at a strength


def draw_shapes(painter: QPainter, boxes: Floats, fate: Fate, colour: QColor) -> None:
    """Draw notes: solid if kept, as a thin line if the skyline removed them, and otherwise hollow."""
    boxes = boxes.copy()
    if fate == Fate.KEPT:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
    elif fate == Fate.SKYLINE:
        boxes[:, 1] += boxes[:, 3] // 2
        boxes[:, 3] = 1
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.thinned(colour, 0.7))
    else:
        boxes[:, 2:] -= 1
        painter.setPen(theme.thinned(colour, 0.65))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    draw_boxes(painter, boxes)


def draw_boxes(painter: QPainter, boxes: Floats) -> None:
    if len(boxes):
        shapes = PrimitiveArray(QRectF, 4)
        shapes.resize(len(boxes))
        shapes.ndarray()[:] = boxes
        painter.drawRects(*shapes.drawargs())


def draw_pin(painter: QPainter, tip: QPointF, keeps: bool, colour: QColor | None = None) -> None:
    """Draw a pin. A full head holds a note in; a hollow one holds it out."""
    colour = colour or theme.ink()
    painter.setPen(QPen(colour, 1))
    painter.setBrush(colour if keeps else theme.paper())
    painter.drawLine(tip, tip - QPointF(0, 5))
    painter.drawEllipse(tip - QPointF(0, 7), 2.2, 2.2)


class NoteLayers:
    """The notes between two times and two pitches, on a plot of a given width."""

    def __init__(
        self,
        score: Score,
        seconds: tuple[float, float],
        pitches: tuple[int, int],
        width: float,
        colouring: Colouring = theme.voice_colour,
    ) -> None:
        self._colouring = colouring
        self.view = score, seconds, pitches, width
        (start, end), (lowest, highest) = seconds, pitches
        stop = np.searchsorted(score.onset_seconds, end)
        pitch = score.pitch[:stop]
        self.notes = np.flatnonzero(
            (score.end_seconds[:stop] >= start) & (pitch >= lowest) & (pitch <= highest)
        )
        self._is_all = len(self.notes) == len(score)
        self._width, self._rows = int(width) + 1, highest - lowest + 1
        scale = width / (end - start)
        self._left = _pixels(self._of(score.onset_seconds), start, scale, width)
        length = _pixels(self._of(score.end_seconds), start, scale, width) - self._left
        self._length = np.maximum(length - (length > 2), 1)  # the gap keeps repeated notes apart
        if score.is_grace.any():
            graces = np.flatnonzero(self._of(score.is_grace))
            room = (
                round(np.clip(GRACE_SECONDS * scale, *GRACE_PIXELS)) if len(self.notes) <= MAX_SHAPES else 1
            )
            places_before = np.maximum(-score.spread[self.notes[graces]].astype(np.int32), 1)
            self._left[graces] = np.maximum(self._left[graces] - places_before * (room + 1), 0)
            self._length[graces] = room
        self._row = highest - self._of(score.pitch).astype(np.int32)
        self._colour = (np.arange(len(score.voices)) % len(VOICE_COLOURS)).astype(np.int8)[
            self._of(score.voice)
        ]
        self._kept_image: tuple[Ints | None, QImage] | None = None
        self._hairline_image = QImage()

    @property
    def is_crowded(self) -> bool:
        """Whether there are too many notes for shapes, so that a removed one is a hairline."""
        return len(self.notes) > MAX_SHAPES

    def draw(self, painter: QPainter, area: QRectF, fates: Ints | None, with_removed: bool = False) -> None:
        """Draw each note in the form of its fate. With no `fates`, all are kept."""
        fate = np.full(len(self.notes), Fate.KEPT.value) if fates is None else self._of(fates)
        if self.is_crowded:
            if self._kept_image is None or self._kept_image[0] is not fates:
                self._kept_image = fates, self._image(fate == Fate.KEPT.value, self._palette(1))
            if with_removed:
                painter.drawImage(area.topLeft(), self._hairlines(round(area.height())))
            is_thin = area.height() / self._rows < THICKNESS[0]
            for shift in (-0.5, 0.5) if is_thin else (0,):
                painter.drawImage(self._image_area(area).translated(0, shift), self._kept_image[1])
            return
        boxes = self._boxes(area)
        is_kept, is_covered = fate == Fate.KEPT.value, fate == Fate.SKYLINE.value
        forms = {Fate.SKYLINE: is_covered, Fate.THRESHOLD: ~(is_kept | is_covered)} if with_removed else {}
        forms[Fate.KEPT] = is_kept  # last, so that they lie on top
        for form, has_form in forms.items():
            for colour in np.flatnonzero(np.bincount(self._colour[has_form]))[::-1].tolist():
                draw_shapes(
                    painter, boxes[has_form & (self._colour == colour)], form, self._colouring(colour, 1)
                )

    def draw_all(self, painter: QPainter, area: QRectF) -> None:
        painter.drawImage(self._image_area(area), self._full_image)

    def draw_halos(self, painter: QPainter, area: QRectF, notes: Mask) -> None:
        """Outline the chosen notes, before they are drawn themselves."""
        chosen = self._of(notes)
        if np.count_nonzero(chosen) > MAX_SHAPES:
            image = self._image(chosen, [theme.ink(0.45).rgb()] * len(VOICE_COLOURS))
            for shift in (-1, 1):
                painter.drawImage(self._image_area(area).translated(shift, shift), image)
        elif chosen.any():
            painter.setPen(theme.ink())
            painter.setBrush(theme.paper())
            draw_boxes(painter, self._boxes(area, chosen) + np.array([-1, -1, 1, 1]))

    def draw_marker(self, painter: QPainter, area: QRectF, notes: Mask) -> None:
        """Highlight the ground behind the marked notes, before they are drawn themselves."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.marker())
        draw_boxes(painter, self._boxes(area, self._of(notes)) + MARKER_PIXELS * np.array([-1, -1, 2, 2]))

    def draw_pins(self, painter: QPainter, area: QRectF, pins: Ints) -> None:
        """Draw the pins in view. Where they crowd, one stands for its neighbours."""
        chosen = np.flatnonzero(self._of(pins))
        boxes = self._boxes(area, chosen)
        spacing = PIN_SPACING * (1 if len(chosen) < 60 else 4)
        _, shown = np.unique(boxes[:, 0] // spacing * 4096 + boxes[:, 1] // spacing, return_index=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (x, y), pin in zip(
            boxes[shown, :2].tolist(), pins[self.notes[chosen[shown]]].tolist(), strict=True
        ):
            draw_pin(painter, QPointF(x + 0.5, y), pin == Pin.KEPT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def box_of(self, area: QRectF, note: int) -> QRectF | None:
        """Where a note is drawn, if it is in view."""
        boxes = self._boxes(area, self.notes == note)
        return QRectF(*boxes[0]) if len(boxes) else None

    def nearest(self, area: QRectF, point: QPointF, among: Mask | None, reach: float = 4) -> int | None:
        near = (self._left <= point.x() + reach) & (self._left + self._length >= point.x() - reach)
        candidates = np.flatnonzero(near if among is None else near & self._of(among))
        left, top, length, height = self._boxes(area, candidates).T
        across = np.maximum(np.maximum(left - point.x(), point.x() - left - length), 0)
        distance = np.hypot(across, np.maximum(np.abs(top + height / 2 - point.y()) - height / 2, 0))
        if not (distance <= reach).any():
            return None
        # Of notes that lie on one another the shortest wins, or it could never be reached.
        return int(self.notes[candidates[np.argmin(distance + length * 1e-5)]])

    def touching(self, area: QRectF, band: QRectF) -> Ints:
        left, top, length, height = self._boxes(area).T
        inside: Mask = (left <= band.right()) & (left + length >= band.left())
        inside &= (top <= band.bottom()) & (top + height >= band.top())
        return self.notes[inside]

    def _of(self, column: NDArray[Any]) -> NDArray[Any]:
        return column if self._is_all else column[self.notes]

    def _boxes(self, area: QRectF, chosen: Ints | Mask | slice = slice(None)) -> Floats:
        row_height = area.height() / self._rows
        height = max(round(row_height) - (row_height >= 6), self._least_thickness)
        top = np.round(area.top() + (self._row[chosen] + 0.5) * row_height - height / 2)
        return np.column_stack((self._left[chosen], top, self._length[chosen], np.full(len(top), height)))

    def _palette(self, strength: float) -> list[int]:
        return [self._colouring(voice, strength).rgb() for voice in range(len(VOICE_COLOURS))]

    def _image_area(self, area: QRectF) -> QRectF:
        return QRectF(0, area.top(), self._width, area.height())

    @cached_property
    def _least_thickness(self) -> int:
        """Notes grow thicker as zooming in makes them longer."""
        if self.is_crowded or not len(self.notes):
            return THICKNESS[0]
        return int(np.clip(quantile(self._length) / 2, *THICKNESS))

    def _hairlines(self, height: int) -> QImage:
        """Every note as a pale line of one pixel, in the middle of its key."""
        if self._hairline_image.height() != height:
            pixels = np.zeros((height, self._width), dtype=np.uint8)
            middles = ((np.arange(self._rows) + 0.5) * height / self._rows).astype(np.intp)
            pixels[middles] = self._colours_of_pixels(np.True_)
            self._hairline_image = _coloured(pixels, self._palette(0.4))
        return self._hairline_image

    @cached_property
    def _full_image(self) -> QImage:
        return self._image(np.True_, self._palette(0.8))

    @cached_property
    def _strokes(self) -> tuple[Ints, Ints]:
        """Each note's first pixel, and its end with its colour in the low bits."""
        cell = (self._row * self._width + self._left).astype(np.intp)
        return cell, (self._left + self._length) << COLOUR_BITS | (len(VOICE_COLOURS) - self._colour)

    def _image(self, chosen: Mask | np.bool_, palette: list[int]) -> QImage:
        return _coloured(self._colours_of_pixels(chosen), palette)

    def _colours_of_pixels(self, chosen: Mask | np.bool_) -> NDArray[np.uint8]:
        """A row for each pitch, and 0 where no note is. A running maximum finds the farthest end."""
        cell, stroke = self._strokes
        reach = np.zeros((self._rows, self._width), dtype=np.int32)
        np.maximum.at(reach.ravel(), cell, stroke * chosen)
        np.maximum.accumulate(reach, axis=1, out=reach)
        is_lit = reach >= (np.arange(1, self._width + 1, dtype=np.int32) << COLOUR_BITS)
        pixels: NDArray[np.uint8] = (reach.astype(np.uint8) & (1 << COLOUR_BITS) - 1) * is_lit
        return pixels


def _coloured(pixels: NDArray[np.uint8], palette: list[int]) -> QImage:
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, *palette[::-1]])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _pixels(seconds: Floats, start: float, scale: float, width: float) -> Ints:
    x = seconds - start
    x *= scale
    return x.clip(0, width, out=x).astype(np.int32)

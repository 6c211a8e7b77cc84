"""Draws the notes in view: as shapes while they can be told apart, and as an image beyond that.

Whatever does not depend on the notes' fates is worked out once per view, so that a slider redraws little.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from particella.core.reduction.pins import Pin
from particella.core.reduction.reduce import Fate
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask
from particella.widgets.common import theme
from particella.widgets.timeline.note_layout import THICKNESS, Frame, NoteLayout, Pixels
from particella.widgets.timeline.stamps import one_in_each_cell, stamp

MARKER_PIXELS = 3  # around a marked note
PIN_SIDE, PIN_TIP = 12, (5, 11)  # pixels: a square that holds a pin, and its tip in that
PIN_SPACING = 7  # pixels between pin heads, at the least
MOST_CLOSE_PINS = 60  # more stand four times as far apart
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
    """The notes of one frame, and what is drawn under and over them."""

    def __init__(self, frame: Frame, colouring: Colouring = theme.voice_colour) -> None:
        self.layout, self._colouring = NoteLayout(frame), colouring
        self._kept_image: tuple[Ints | None, QImage] | None = None
        self._hairline_image = QImage()

    def draw(self, painter: QPainter, area: QRectF, fates: Ints | None, with_removed: bool = False) -> None:
        """Draw each note in the form of its fate. With no `fates`, all are kept."""
        if self.layout.is_crowded:
            self._draw_as_images(painter, area, fates, with_removed)
            return
        notes = self.layout.in_view()
        boxes, colours = self.layout.boxes(area, notes), self.layout.colours_of(notes)
        fate = np.full(len(notes), Fate.KEPT.value) if fates is None else fates[notes]
        is_kept, is_covered = fate == Fate.KEPT.value, fate == Fate.SKYLINE.value
        forms = {Fate.SKYLINE: is_covered, Fate.THRESHOLD: ~(is_kept | is_covered)} if with_removed else {}
        forms[Fate.KEPT] = is_kept  # last, so that they lie on top
        for form, has_form in forms.items():
            for colour in np.flatnonzero(np.bincount(colours[has_form]))[::-1].tolist():
                draw_shapes(painter, boxes[has_form & (colours == colour)], form, self._colouring(colour, 1))

    def image(self, strength: float, chosen: Mask | None = None) -> QImage:
        """The notes in their colours, with a row of pixels for each pitch."""
        return _coloured(self.layout.pixels(chosen), self._palette(strength))

    def draw_halos(self, painter: QPainter, area: QRectF, chosen: Mask) -> None:
        """Outline the chosen notes, before they are drawn themselves."""
        if self.layout.are_too_many(chosen):
            self._draw_shadows(painter, area, self.layout.pixels(chosen), theme.ink(0.45), [(-1, -1), (1, 1)])
        else:
            painter.setPen(theme.ink())
            painter.setBrush(theme.paper())
            draw_boxes(painter, self.layout.visible_boxes(area, chosen) + np.array([-1, -1, 1, 1]))

    def draw_marker(
        self, painter: QPainter, area: QRectF, chosen: Mask, colour: QColor | None = None
    ) -> None:
        """Highlight the ground behind the marked notes, before they are drawn themselves."""
        colour = colour or theme.marker()
        if self.layout.are_too_many(chosen):
            pixels = self.layout.pixels(chosen)
            for _ in range(2 * MARKER_PIXELS):  # each widens the notes by a pixel to the right
                pixels[:, 1:] = np.maximum(pixels[:, 1:], pixels[:, :-1])
            shifts = [(-MARKER_PIXELS, down) for down in (-MARKER_PIXELS, 0, MARKER_PIXELS)]
            self._draw_shadows(painter, area, pixels, colour, shifts)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            margins = MARKER_PIXELS * np.array([-1, -1, 2, 2])
            draw_boxes(painter, self.layout.visible_boxes(area, chosen) + margins)

    def draw_pins(self, painter: QPainter, area: QRectF, pins: Ints) -> None:
        """Draw the pins in view. Where they crowd, one stands for its neighbours."""
        for pin in (Pin.REMOVED, Pin.KEPT):
            tips = self.layout.visible_boxes(area, pins == pin.value)[:, :2]
            if len(tips):
                shown = one_in_each_cell(tips, PIN_SPACING * (1 if len(tips) < MOST_CLOSE_PINS else 4))
                draw = partial(draw_pin, tip=QPointF(PIN_TIP[0] + 0.5, PIN_TIP[1]), keeps=pin == Pin.KEPT)
                stamp(painter, shown - PIN_TIP, PIN_SIDE, draw)

    def _draw_as_images(
        self, painter: QPainter, area: QRectF, fates: Ints | None, with_removed: bool
    ) -> None:
        if self._kept_image is None or self._kept_image[0] is not fates:
            self._kept_image = fates, self.image(1, None if fates is None else fates == Fate.KEPT.value)
        if with_removed:
            painter.drawImage(area.topLeft(), self._hairlines(round(area.height())))
        is_thin = area.height() / self.layout.rows < THICKNESS[0]
        for shift in (-0.5, 0.5) if is_thin else (0,):
            painter.drawImage(self._image_area(area).translated(0, shift), self._kept_image[1])

    def _draw_shadows(
        self, painter: QPainter, area: QRectF, pixels: Pixels, colour: QColor, shifts: list[tuple[int, int]]
    ) -> None:
        image = _coloured(pixels, [colour.rgb()] * len(VOICE_COLOURS))
        for shift in shifts:
            painter.drawImage(self._image_area(area).translated(*shift), image)

    def _palette(self, strength: float) -> list[int]:
        return [self._colouring(voice, strength).rgb() for voice in range(len(VOICE_COLOURS))]

    def _image_area(self, area: QRectF) -> QRectF:
        return QRectF(0, area.top(), self.layout.columns, area.height())

    def _hairlines(self, height: int) -> QImage:
        """Every note as a pale line of one pixel, in the middle of its key."""
        if self._hairline_image.height() != height:
            rows = self.layout.rows
            pixels = np.zeros((height, self.layout.columns), dtype=np.uint8)
            pixels[((np.arange(rows) + 0.5) * height / rows).astype(np.intp)] = self.layout.pixels()
            self._hairline_image = _coloured(pixels, self._palette(0.4))
        return self._hairline_image


def _coloured(pixels: Pixels, palette: list[int]) -> QImage:
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, *palette[::-1]])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)

"""What is drawn on and around noteheads. Their boxes are rows of left, top, right and bottom, in pixels."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from particella.core.reduction.pins import Pin, Pins
from particella.core.support.arrays import Floats, Ints, Mask
from particella.widgets.common import theme
from particella.widgets.timeline.difference_marks import draw_triangles
from particella.widgets.timeline.note_layers import draw_pin

MOST_MARKED = 150  # heads; more marks would bury the music
PIN_COLOUR = "#ee5511"  # in ink, a pin would be read as a note


class NoteMarks(NamedTuple):
    """Each array has a value for every note of the score that the system is from."""

    is_removed: Mask
    is_selected: Mask
    pins: Pins
    ringed: int | None = None  # the note that decided the fate of the selected one
    is_marked: Mask | None = None
    is_only_now: Mask | None = None  # beside a kept version
    is_only_then: Mask | None = None


def draw_halos(painter: QPainter, heads: Floats, scale: float) -> None:
    """A glow behind each head. In a large selection the colour of the notes is enough."""
    if len(heads) <= MOST_MARKED:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.accent(0.25))
        _draw_ovals(painter, heads, max(0.6 * scale, 4))


def draw_marker(painter: QPainter, heads: Floats, scale: float) -> None:
    """Highlight the ground behind each head."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.marker())
    _draw_ovals(painter, heads, max(0.7 * scale, 4))


def draw_ring(painter: QPainter, heads: Floats, scale: float) -> None:
    painter.setPen(QPen(theme.accent(), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    _draw_ovals(painter, heads, max(0.6 * scale, 4))


def draw_pins(painter: QPainter, heads: Floats, pins: Pins, scale: float) -> None:
    """A pin over each pinned head. Where they crowd, one stands for its neighbours."""
    if not pins.any():
        return
    heads, pins = heads[pins != Pin.NONE], pins[pins != Pin.NONE]
    cell = scale * (1 if len(heads) <= MOST_MARKED else 10)
    _, shown = np.unique(heads[:, :2] // cell, axis=0, return_index=True)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for (left, top), pin in zip(heads[shown, :2].tolist(), pins[shown].tolist(), strict=True):
        draw_pin(painter, QPointF(left + 0.3 * scale, top), pin == Pin.KEPT, QColor(PIN_COLOUR))


def draw_differences(painter: QPainter, heads: Floats, notes: Ints, marks: NoteMarks) -> None:
    """A triangle under each head that only the result has, and over each that only the version has."""
    middles = heads[:, [0, 2]].mean(axis=1)
    for has_mark, ys, is_present in (
        (marks.is_only_now, heads[:, 3], True),
        (marks.is_only_then, heads[:, 1], False),
    ):
        if has_mark is not None:
            tips = np.column_stack((middles, ys))[has_mark[notes]]
            draw_triangles(painter, tips, is_present, QColor(PIN_COLOUR))


def _draw_ovals(painter: QPainter, heads: Floats, reach: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for left, top, right, bottom in (heads + reach * np.array([-1, -1, 1, 1])).tolist():
        painter.drawEllipse(QRectF(left, top, right - left, bottom - top))

"""A measure's values in pixels: a curve for each voice, or a point for each note."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from particella.core.reduction.traces import Trace
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask, run_starts
from particella.widgets.common import theme

POINT = 3  # pixels across
FAINT_PEN, NO_PEN = len(VOICE_COLOURS), len(VOICE_COLOURS) + 1  # the pens below these are the voices' colours
MAX_POINTS = 5000  # beyond this, each point drawn is the highest of several
MAX_BOLD_POINTS = 1500
BOLD_SHIFTS = -0.35, 0, 0.35  # three hairlines look like a wide pen, which is many times slower
DASH = 3  # pixels, for a point on its own
LEAP = 6  # pixels up or down
RESTLESS_SHARE = 0.2  # of a voice's steps; one with more leaps holds both tune and accompaniment
REACH = 5  # pixels from the pointer
ToPixels = Callable[[Floats], Floats]


class Curves(NamedTuple):
    """Points in pixels, voice by voice."""

    x: Floats
    y: Floats
    voice: Ints
    joins_next: Mask

    def draw(self, painter: QPainter, stressed: Mask | None) -> None:
        """If some voices are `stressed`, the others lie behind them in grey."""
        pen = _pens_of(self.voice, stressed)
        is_bold = np.count_nonzero(pen != FAINT_PEN) < MAX_BOLD_POINTS
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number in np.flatnonzero(np.bincount(pen))[::-1].tolist():
            own = pen == number
            painter.setPen(QPen(_colour_of(number), 0))
            path = pg.arrayToQPath(self.x[own], self.y[own], self.joins_next[own], finiteCheck=False)
            for shift in BOLD_SHIFTS if is_bold and number != FAINT_PEN else (0,):
                painter.drawPath(path.translated(shift, shift))

    def voice_at(self, point: QPointF) -> int | None:
        """The voice whose curve passes nearest, if one is in reach."""
        x, y = self.x, self.y
        starts = np.flatnonzero(self.joins_next[:-1] & (x[:-1] <= point.x()) & (point.x() < x[1:]))
        along = (point.x() - x[starts]) / (x[starts + 1] - x[starts])
        distance = np.abs(y[starts] + along * (y[starts + 1] - y[starts]) - point.y())
        return int(self.voice[starts[distance.argmin()]]) if (distance <= REACH).any() else None


def curves_in_view(trace: Trace, start: float, end: float, x_of: ToPixels, y_of: ToPixels) -> Curves:
    """The part of a trace that is seen between these seconds."""
    points = _needed_points(trace, start, end)
    x, value, voice = x_of(trace.seconds[points]), trace.value[points], trace.voice[points]
    starts_line = trace.starts_line[points]
    if len(points) > MAX_POINTS:
        width = np.ptp(x_of(np.array([start, end])))
        column_pixels = max(width * np.count_nonzero(run_starts(voice)) / MAX_POINTS, 2)
        column = (x / column_pixels).astype(np.int32)
        firsts = np.flatnonzero(run_starts(voice, column))
        x, value, voice = x[firsts], np.maximum.reduceat(value, firsts), voice[firsts]
        starts_line = starts_line[firsts] & (np.diff(column[firsts], prepend=0) > 1)
    y = y_of(value)
    if trace.is_by_note:
        starts_line = starts_line | _is_restless_leap(y, voice)
    joins_next = ~np.roll(starts_line | run_starts(voice), -1)
    return _with_dashes(Curves(x, y, voice, joins_next))


def draw_points(painter: QPainter, x: Floats, y: Floats, voice: Ints, stressed: Mask | None) -> None:
    """Of the points that would lie on one another, the one with the first pen is drawn."""
    columns, rows = (x / POINT).astype(np.intp), (y / POINT).astype(np.intp)
    pens = np.full((rows.max(initial=0) + 1, columns.max(initial=0) + 1), NO_PEN, dtype=np.uint8)
    np.minimum.at(pens, (rows, columns.clip(0)), _pens_of(voice, stressed).astype(np.uint8))
    height, width = pens.shape
    image = QImage(pens.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([*(_colour_of(pen).rgb() for pen in range(NO_PEN)), 0])
    painter.drawImage(QRectF(0, 0, width * POINT, height * POINT), image)


def _needed_points(trace: Trace, start: float, end: float) -> Ints:
    """Those in view, and both ends of each line that enters or leaves it."""
    after, before = trace.seconds >= start, trace.seconds <= end
    needed = after & before
    crosses = after[1:] & before[:-1] & ~trace.starts_line[1:]
    needed[1:] |= crosses
    needed[:-1] |= crosses
    return np.flatnonzero(needed)


def _is_restless_leap(y: Floats, voice: Ints) -> Mask:
    """The points that a restless voice leaps to. Joining those would ink the whole lane."""
    is_leap = np.abs(np.diff(y, prepend=y[:1])) > LEAP
    is_restless = np.bincount(voice, is_leap) > RESTLESS_SHARE * np.bincount(voice)
    is_restless_leap: Mask = is_leap & is_restless[voice]
    return is_restless_leap


def _with_dashes(curves: Curves) -> Curves:
    """A point that is joined to no other becomes a short line."""
    is_alone = ~curves.joins_next & ~np.roll(curves.joins_next, 1)
    points = np.repeat(np.arange(len(is_alone)), 1 + is_alone)
    x, joins_next = curves.x[points], curves.joins_next[points]
    dash_starts = (np.cumsum(1 + is_alone) - 2)[is_alone]
    x[dash_starts] -= DASH
    joins_next[dash_starts] = True
    return Curves(x, curves.y[points], curves.voice[points], joins_next)


def _pens_of(voice: Ints, stressed: Mask | None) -> Ints:
    pen: Ints = voice % len(VOICE_COLOURS)
    return pen if stressed is None else np.where(stressed[voice], pen, FAINT_PEN)


def _colour_of(pen: int) -> QColor:
    return theme.ink(0.17) if pen == FAINT_PEN else theme.voice_colour(pen)

"""A measure's values in pixels: a curve for each voice, or a point for each note."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from particella.core.reduction.traces import Trace
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask, batches, concatenated_ranges, run_starts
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
Points = tuple[int, Floats, Floats]  # a voice, and the x and y of some of its notes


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
    firsts, stops = _places_at(trace, np.array([start, np.nextafter(end, np.inf)])).T
    # A line that enters or leaves the view needs its far end too.
    firsts, stops = firsts - _is_joined(trace, firsts), stops + _is_joined(trace, stops)
    if (stops - firsts).sum() <= MAX_POINTS:
        points = concatenated_ranges(firsts, stops - firsts)
        value, starts_line = trace.value[points], trace.starts_line[points]
    else:
        width = np.ptp(x_of(np.array([start, end])))
        voices_in_view = int(np.count_nonzero(stops > firsts))
        columns = max(min(MAX_POINTS // voices_in_view, int(width / 2)), 1)
        edges = np.column_stack((firsts, _places_at(trace, np.linspace(start, end, columns + 1)), stops))
        points, value, starts_line = _highest_in_columns(trace, edges)
    x, voice = x_of(trace.seconds[points]), trace.voice[points]
    y = y_of(value)
    if trace.is_by_note:
        starts_line = starts_line | _is_restless_leap(y, voice)
    joins_next = ~np.roll(starts_line | run_starts(voice), -1)
    return _with_dashes(Curves(x, y, voice, joins_next))


def points_in_view(
    trace: Trace, start: float, end: float, x_of: ToPixels, y_of: ToPixels
) -> Iterator[Points]:
    """The points of a trace that are seen between these seconds, a batch at a time."""
    for first, stop in _places_at(trace, np.array([start, np.nextafter(end, np.inf)])).tolist():
        for points in batches(stop, first):
            yield int(trace.voice[first]), x_of(trace.seconds[points]), y_of(trace.value[points])


def draw_points(
    painter: QPainter, width: float, height: float, points: Iterable[Points], stressed: Mask | None
) -> None:
    """Of the points that would lie on one another, the one with the first pen is drawn."""
    rows, columns = int(height / POINT) + 1, int(width / POINT) + 1
    pens = np.full(rows * columns, NO_PEN, dtype=np.uint8)
    for voice, x, y in points:
        cells = (y / POINT).astype(np.intp) * columns + (x / POINT).astype(np.intp)
        is_lit = np.zeros(len(pens), dtype=bool)
        is_lit.put(cells, True, mode="clip")
        np.minimum(pens, int(_pens_of(np.array(voice), stressed)), out=pens, where=is_lit)
    image = QImage(pens.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable([*(_colour_of(pen).rgb() for pen in range(NO_PEN)), 0])
    painter.drawImage(QRectF(0, 0, columns * POINT, rows * POINT), image)


def _places_at(trace: Trace, moments: Floats) -> Ints:
    """For each voice and moment, the index of that voice's first point from then on, or of its end."""
    voices = pairwise([*np.flatnonzero(run_starts(trace.voice)).tolist(), len(trace.voice)])
    places = [first + trace.seconds[first:stop].searchsorted(moments) for first, stop in voices]
    return np.array(places, dtype=np.intp).reshape(-1, len(moments))


def _is_joined(trace: Trace, points: Ints) -> Mask:
    """Whether each point is joined to the one before. One past the last wraps to the first, which is not."""
    return ~trace.starts_line.take(points, mode="wrap")


def _highest_in_columns(trace: Trace, edges: Ints) -> tuple[Ints, Floats, Mask]:
    """For each column that has points: its first, its highest value, and whether a line starts there.

    `edges` has a row for each voice, with the indices at which its points pass from column to column.
    """
    voice, column = np.nonzero(np.diff(edges))
    firsts, stops = edges[voice, column], edges[voice, column + 1]
    runs_and_gaps = np.column_stack((firsts, stops)).ravel()
    highest = np.maximum.reduceat(trace.value[: stops[-1]], runs_and_gaps[:-1])[::2]
    return firsts, highest, trace.starts_line[firsts] & (np.diff(column, prepend=0) > 1)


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

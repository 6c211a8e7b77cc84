"""Marks on the notes that only one of two results has. They differ in form, and need no colour."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from particella.core.reduction.versions import Difference
from particella.core.support.arrays import Floats
from particella.widgets.common import theme
from particella.widgets.timeline.note_layers import draw_boxes
from particella.widgets.timeline.piano_roll import PianoRoll
from particella.widgets.timeline.stamps import one_in_each_cell, stamp
from particella.widgets.timeline.strip import HEADER, Picture
from particella.widgets.timeline.visible_range import VisibleRange

SIDE, SMALL_SIDE = 9, 5  # pixels, of a triangle
MOST_LARGE_TRIANGLES = 200  # in one roll; more would hide the notes
MOST_TRIANGLES = 500  # of one kind; beyond this, one stands for its neighbours
MOST_OUTLINES = 1000


def draw_triangles(
    painter: QPainter, tips: Floats, is_present: bool, colour: QColor, side: int = SIDE
) -> None:
    """A full triangle points up at a note that only the present result has, and a hollow one down.

    `tips` has a row of x and y for each.
    """
    if not len(tips):
        return
    shown, cell = tips, SIDE // 2
    while len(shown := one_in_each_cell(shown, cell)) > MOST_TRIANGLES:
        cell += cell // 2
    corners = shown - (side / 2, 0 if is_present else side)
    stamp(painter, corners, side, lambda sign_painter: _draw_triangle(sign_painter, is_present, colour, side))


class DifferenceMarks(Picture):
    """Lies over a roll. Over the reduction's, it also outlines the notes that only the version has."""

    def __init__(self, roll: PianoRoll, pitches: VisibleRange, is_reduced: bool) -> None:
        super().__init__(self._draw_marks, roll)
        self._roll, self._is_reduced = roll, is_reduced
        self._difference: Difference | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.resize(roll.size())
        roll.sigResized.connect(lambda: self.resize(roll.size()))
        for moved in (roll.time.changed, pitches.changed):
            moved.connect(self.update)

    def set_difference(self, difference: Difference | None) -> None:
        """Its first reduction is the present one."""
        self._difference = difference
        self.setVisible(difference is not None)
        self.update()

    def boxes(self) -> tuple[Floats, Floats]:
        """Left, top, width and height of the notes in view that only the result has, or only the version."""
        assert self._difference
        found = self._difference
        if self._is_reduced and found.has_arrangement:
            present = self._roll.boxes_of(found.first.reduced, found.written_only_first)
            return present, self._roll.boxes_of(found.second.reduced, found.written_only_second)
        score = found.first.score
        return self._roll.boxes_of(score, found.only_first), self._roll.boxes_of(score, found.only_second)

    def _draw_marks(self, painter: QPainter, width: float, height: float) -> None:
        if self._difference is None:
            return
        painter.setClipRect(QRectF(0, HEADER, width, height - HEADER))
        present, other = self.boxes()
        if self._is_reduced and len(other) <= MOST_OUTLINES:
            painter.setPen(QPen(theme.ink(0.7), 1, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            draw_boxes(painter, other - np.array([0, 0, 1, 1]))
        side = SIDE if len(present) + len(other) <= MOST_LARGE_TRIANGLES else SMALL_SIDE
        for boxes, is_present in ((other, False), (present, True)):
            left, top, length, thickness = boxes.T
            tips = np.column_stack((left + np.minimum(length, SIDE) / 2, top + thickness * is_present))
            draw_triangles(painter, tips, is_present, theme.ink(), side)


def _draw_triangle(painter: QPainter, is_present: bool, colour: QColor, side: int) -> None:
    tip, base = (side / 6, side * 5 / 6) if is_present else (side * 5 / 6, side / 6)
    painter.setPen(colour)
    painter.setBrush(colour if is_present else theme.paper())
    painter.drawPolygon([QPointF(side / 2, tip), QPointF(side / 9, base), QPointF(side * 8 / 9, base)])

"""What the matrix and the chart share: shaded cells, the arrow keys, and the outline of the chosen cells."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from particella.widgets.common import theme

ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def image_of(colours: NDArray[np.uint8]) -> QImage:
    """A pixel for each cell, from [row, column, red green blue]."""
    height, width, _ = colours.shape
    image = QImage(colours.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def draw_outline(painter: QPainter, box: QRectF, has_focus: bool) -> None:
    """Red on white, which shows on every shade."""
    for colour, width in ((Qt.GlobalColor.white, 4), (theme.voice_colour(6), 2 + has_focus)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawRect(box)

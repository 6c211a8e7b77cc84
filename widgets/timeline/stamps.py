"""Small signs that stand by many notes. Each is drawn once, and then copied to its places."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from particella.core.support.arrays import Floats


def stamp(painter: QPainter, corners: Floats, side: int, draw: Callable[[QPainter], None]) -> None:
    """Put what `draw` draws in a square of `side` pixels at each of these top left corners."""
    pixel_ratio = painter.device().devicePixelRatioF()
    pixels = round(side * pixel_ratio)
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as sign_painter:
        sign_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(sign_painter)
    for x, y in corners.round().tolist():
        painter.drawImage(QPointF(x, y), image)


def one_in_each_cell(points: Floats, cell: int) -> Floats:
    """Of the points in each square of so many pixels, one. `points` has rows of x and y."""
    columns, rows = (((pixels - pixels.min()) / cell).astype(np.intp) for pixels in points.T)
    chosen = np.full((rows.max() + 1, columns.max() + 1), -1)
    chosen[rows, columns] = np.arange(len(points))
    return points[chosen[chosen >= 0]]

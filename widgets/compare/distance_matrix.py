"""Distances as a heat map, in which a click or the arrow keys choose a pair."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from particella.core.reports.shades import WHITE_TEXT_FROM, shades
from particella.core.similarity.matrix import DistanceMatrix
from particella.widgets.common import theme
from particella.widgets.common.titles import shortened
from particella.widgets.compare.cells import ARROWS, draw_outline, image_of

Align = Qt.AlignmentFlag
MARGIN, ROW, KEY_HEIGHT = 8, 16, 36
NUMBER_PIXELS = 32  # a cell this wide shows its distance
MOST_DRAWN = 1000  # cells along a side, which is about as many as there are pixels
MOST_MEASURED = 20  # of the names with the most letters, to find the widest
SHADES = shades(np.linspace(1, 0, 256))  # from the nearest to the farthest


class HeatMap(QWidget):
    pair_chosen = Signal(str, str)
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        theme.describe(self, "Distance matrix", "Click a cell, or use the arrow keys, to show that pair")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 240)
        self.matrix: DistanceMatrix | None = None
        self._pair: tuple[str, ...] = ()
        self._farthest = 1.0
        self._names_width = 0  # the pixels that the longest name wants, with its number
        self._image, self._key = QImage(), image_of(SHADES[None])

    def set_matrix(self, matrix: DistanceMatrix | None) -> None:
        """Show a square matrix, in the order that it has."""
        self.matrix = matrix
        self.pointed.emit("")
        if matrix:
            stride = -(-len(matrix.rows) // MOST_DRAWN)
            drawn = matrix.values[::stride, ::stride]
            self._farthest = max(float(drawn.max()), 1)
            longest = sorted(map(matrix.title_of, matrix.rows), key=len)[-MOST_MEASURED:]
            width_of = QFontMetrics(theme.small_font()).horizontalAdvance
            self._names_width = max(width_of(f"{len(matrix.rows)}. {name}") for name in longest) + 2 * MARGIN
            self._image = image_of(SHADES[(255 * drawn / self._farthest).clip(0).astype(np.uint8)])
        self.update()

    def mark_pair(self, *names: str) -> None:
        self._pair = names
        self.update()

    def cell_rect(self, row: int, column: int) -> QRectF:
        area, count = self._area(), len(self.matrix.rows) if self.matrix else 1
        width, height = area.width() / count, area.height() / count
        return QRectF(area.x() + column * width, area.y() + row * height, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.paper())
            if not self.matrix:
                return
            if len(self.matrix.rows) == 1:
                painter.setPen(theme.ink(0.7))
                painter.drawText(
                    self.rect(), Align.AlignCenter, "Distances appear once the list has two pieces."
                )
                return
            painter.setFont(theme.small_font())
            painter.drawImage(self._area(), self._image)
            self._draw_labels(painter, self.matrix)
            if cell := self._marked_cell():
                draw_outline(painter, self.cell_rect(*cell), self.hasFocus())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.pointed.emit(self._words_for(*cell) if cell else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self._choose(*cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.matrix and event.key() in ARROWS:
            moved = np.add(self._marked_cell() or (0, 0), ARROWS[Qt.Key(event.key())])
            self._choose(*moved.clip(0, len(self.matrix.rows) - 1).tolist())
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int, column: int) -> None:
        assert self.matrix
        self.mark_pair(self.matrix.rows[row], self.matrix.columns[column])
        self.pointed.emit(self._words_for(row, column))
        self.pair_chosen.emit(*self._pair)

    def _words_for(self, row: int, column: int) -> str:
        assert self.matrix
        one, other = (self.matrix.title_of(self.matrix.rows[place]) for place in (row, column))
        return f"{self.matrix.values[row, column]:.3f}: {one} and {other}"

    def _marked_cell(self) -> tuple[int, int] | None:
        names = self.matrix.rows if self.matrix else ()
        if len(self._pair) == 2 and all(name in names for name in self._pair):
            return names.index(self._pair[0]), names.index(self._pair[1])
        return None

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        if not self.matrix or len(self.matrix.rows) == 1 or not self._area().contains(point):
            return None
        first, last = self.cell_rect(0, 0), len(self.matrix.rows) - 1
        within = point - first.topLeft()
        return min(int(within.y() / first.height()), last), min(int(within.x() / first.width()), last)

    def _area(self) -> QRectF:
        """Where the cells are drawn: a square, unless more height lets more rows be named."""
        names_width = min(self._names_width, 0.4 * self.width())
        room = self.height() - ROW - KEY_HEIGHT - 2 * MARGIN
        width = min(self.width() - names_width - MARGIN, room)
        named_height = (ROW + 1) * len(self.matrix.rows) if self.matrix else 0
        return QRectF(names_width, MARGIN + ROW, width, min(max(width, named_height), room))

    def _draw_labels(self, painter: QPainter, matrix: DistanceMatrix) -> None:
        """Draw the names, the numbers and the key. Where rows are thin, every few are named."""
        area, cell, metrics = self._area(), self.cell_rect(0, 0), painter.fontMetrics()
        painter.setPen(theme.ink(0.85))
        digits = metrics.horizontalAdvance(str(len(matrix.rows))) + 6
        name_width = area.x() - digits - MARGIN
        for row in range(0, len(matrix.rows), int(ROW / cell.height()) + 1):
            top = self.cell_rect(row, 0).center().y() - ROW / 2
            name = shortened(matrix.title_of(matrix.rows[row]), metrics, name_width)
            painter.drawText(
                QRectF(0, top, digits, ROW), Align.AlignRight | Align.AlignVCenter, f"{row + 1}."
            )
            painter.drawText(QRectF(digits + 4, top, name_width, ROW), Align.AlignVCenter, name)
        for column in range(0, len(matrix.rows), int(digits / cell.width()) + 1):
            left = self.cell_rect(0, column).center().x() - digits / 2
            painter.drawText(QRectF(left, MARGIN, digits, ROW), Align.AlignCenter, str(column + 1))
        key = QRectF(area.x(), area.bottom() + MARGIN, area.width(), 10)
        painter.drawImage(key, self._key)
        under = QRectF(key.x(), key.bottom() + 2, key.width(), ROW)
        painter.drawText(under, Align.AlignLeft, "0: the same")
        painter.drawText(under, Align.AlignRight, f"{self._farthest:.3g}: unrelated")
        if cell.width() >= NUMBER_PIXELS:
            for (row, column), value in np.ndenumerate(matrix.values):
                is_dark = 1 - value / self._farthest >= WHITE_TEXT_FROM
                painter.setPen(Qt.GlobalColor.white if is_dark else Qt.GlobalColor.black)
                painter.drawText(self.cell_rect(row, column), Align.AlignCenter, f"{value:.2f}")

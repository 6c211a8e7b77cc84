"""The chart of a variation set on screen. Each variation has a stripe for melody, bass and harmony."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea

from particella.core.reports.shades import STRAND_HUES, shades, strand_shades
from particella.core.similarity.charting.chart import Chart
from particella.widgets.common import theme
from particella.widgets.common.titles import shortened
from particella.widgets.compare.cells import ARROWS, draw_outline, image_of

Align = Qt.AlignmentFlag
MARGIN, RULER, GAP, KEY_HEIGHT = 6, 18, 5, 34
LOWEST_BLOCK, TALLEST_BLOCK = 29, 59  # a variation's three stripes and the gap below them
NARROWEST_RULED_BAR = 6
GROUND = Qt.GlobalColor.white  # in the dark too, where the darkest shades would not show


class VariationChart(QAbstractScrollArea):
    """The bar numbers and the key stay in view while the variations scroll."""

    chosen = Signal(int)  # the row
    hearing_asked = Signal(int, object)  # the row, and a range of columns
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        tip = (
            "Click a bar or drag over several to hear the theme and then the variation; or arrows and Return"
        )
        theme.describe(self, "Chart of the variations", tip)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.chart: Chart | None = None
        self._images: list[QImage] = []
        self._names_width = 0
        self._row: int | None = None
        self._anchor = self._column = 0

    @property
    def columns(self) -> range:
        """Those that are selected."""
        return range(min(self._anchor, self._column), max(self._anchor, self._column) + 1)

    def set_chart(self, chart: Chart | None) -> None:
        self.chart, self._row = chart, None
        rows = chart.variations if chart else ()
        self._images = [image_of(strand_shades(row.kept)) for row in rows]
        self._names_width = max((self.fontMetrics().horizontalAdvance(row.title) for row in rows), default=0)
        self.pointed.emit("")
        self._set_scrolling()
        self.viewport().update()

    def cell_rect(self, row: int, column: int) -> QRectF:
        assert self.chart
        area, block = self._area(), self._block_height()
        width, top = (
            area.width() / len(self.chart.bars),
            area.y() + row * block - self.verticalScrollBar().value(),
        )
        return QRectF(area.x() + column * width, top, width, block - GAP)

    def resizeEvent(self, event: object) -> None:
        self._set_scrolling()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), theme.paper())
            if not self.chart:
                return
            area = self._area()
            painter.setFont(theme.small_font())
            painter.setPen(theme.ink(0.85))
            self._draw_ruler(painter, self.chart)
            self._draw_key(painter)
            painter.setClipRect(QRectF(0, area.y() - 2, self.width(), area.height() + 2))
            first, last = self._cell_near(area.topLeft())[0], self._cell_near(area.bottomLeft())[0]
            for row in range(first, last + 1):
                self._draw_row(painter, self.chart, row)
            if self._row is not None:
                box = self.cell_rect(self._row, self._anchor).united(self.cell_rect(self._row, self._column))
                draw_outline(painter, box, self.hasFocus())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.button() == Qt.MouseButton.LeftButton:
            self._select(*self._cell_near(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.chart:
            return
        row, column = self._cell_near(event.position())
        if event.buttons() & Qt.MouseButton.LeftButton and self._row is not None:
            self._select(self._row, column, extend=True)
        else:
            is_on_cell = self.cell_rect(row, column).contains(event.position())
            self.pointed.emit(self.chart.describe(row, column if is_on_cell else None))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._row is not None and event.button() == Qt.MouseButton.LeftButton:
            self.hearing_asked.emit(self._row, self.columns)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.chart and event.key() in ARROWS:
            step = ARROWS[Qt.Key(event.key())]
            moved = (0, 0) if self._row is None else np.add((self._row, self._column), step)
            row, column = np.clip(moved, 0, (len(self._images) - 1, len(self.chart.bars) - 1)).tolist()
            self._select(row, column, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            self._scroll_to(row)
        elif self._row is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.hearing_asked.emit(self._row, self.columns)
        else:
            super().keyPressEvent(event)

    def _select(self, row: int, column: int, extend: bool = False) -> None:
        assert self.chart
        if not extend or self._row is None:
            self._anchor = column
        is_new, self._row, self._column = row != self._row or not extend, row, column
        self.pointed.emit(self.chart.describe(row, column))
        self.viewport().update()
        if is_new:
            self.chosen.emit(row)

    def _scroll_to(self, row: int) -> None:
        bar, top = self.verticalScrollBar(), row * self._block_height()
        bar.setValue(int(np.clip(bar.value(), top + self._block_height() - self._area().height(), top)))

    def _set_scrolling(self) -> None:
        bar, room = self.verticalScrollBar(), int(self._area().height())
        bar.setRange(0, max(len(self._images) * self._block_height() - room, 0))
        bar.setPageStep(room)
        bar.setSingleStep(LOWEST_BLOCK)

    def _block_height(self) -> int:
        """The stripes are whole pixels high, so that all three look alike."""
        room = self.viewport().height() - RULER - KEY_HEIGHT - MARGIN
        stripe = (room // max(len(self._images), 1) - GAP) // len(STRAND_HUES)
        return int(np.clip(stripe * len(STRAND_HUES) + GAP, LOWEST_BLOCK, TALLEST_BLOCK))

    def _area(self) -> QRectF:
        """Where the cells are drawn."""
        size = self.viewport().size()
        left = min(self._names_width, 0.3 * size.width()) + 2 * MARGIN
        height = min(size.height() - RULER - KEY_HEIGHT - MARGIN, len(self._images) * self._block_height())
        return QRectF(left, RULER + MARGIN, max(size.width() - left - MARGIN, 1), height)

    def _cell_near(self, point: QPointF) -> tuple[int, int]:
        assert self.chart
        first = self.cell_rect(0, 0)
        row, column = (
            (point.y() - first.y()) // self._block_height(),
            (point.x() - first.x()) // first.width(),
        )
        return int(np.clip(row, 0, len(self._images) - 1)), int(np.clip(column, 0, len(self.chart.bars) - 1))

    def _draw_ruler(self, painter: QPainter, chart: Chart) -> None:
        area, width = self._area(), painter.fontMetrics().horizontalAdvance(str(chart.bars.max())) + 4
        painter.drawText(QRectF(0, MARGIN, area.x() - MARGIN, RULER), Align.AlignRight, "bar")
        for column in chart.marked_columns(area.width() / width):
            middle = self.cell_rect(0, column).center().x()
            painter.drawText(
                QRectF(middle - width, MARGIN, 2 * width, RULER), Align.AlignHCenter, str(chart.bars[column])
            )

    def _draw_row(self, painter: QPainter, chart: Chart, row: int) -> None:
        first = self.cell_rect(row, 0)
        block = first.united(self.cell_rect(row, len(chart.bars) - 1))
        painter.fillRect(block.adjusted(-2, -2, 2, GAP - 2), GROUND)
        painter.drawImage(block, self._images[row])
        if first.width() >= NARROWEST_RULED_BAR:
            for column in range(1, len(chart.bars)):
                left = round(block.x() + column * first.width())
                painter.fillRect(QRectF(left, block.y(), 1, block.height()), GROUND)
        room = QRectF(MARGIN, block.y(), block.x() - 2 * MARGIN, block.height())
        title = shortened(chart.variations[row].title, painter.fontMetrics(), room.width())
        painter.drawText(room, Align.AlignRight | Align.AlignVCenter, title)

    def _draw_key(self, painter: QPainter) -> None:
        """A sample of each stripe, in their order from the top."""
        area = self._area()
        width, top = (self.viewport().width() - MARGIN) / len(STRAND_HUES), area.bottom() + MARGIN
        places = ("top", "middle", "bottom")
        for place, (strand, hue) in enumerate(STRAND_HUES.items()):
            sample = QRectF(MARGIN + place * width, top, width - 2 * MARGIN, 8)
            painter.drawImage(sample, image_of(shades(np.linspace(0, 1, 64)[None], hue)))
            under = QRectF(sample.x(), sample.bottom() + 1, sample.width(), RULER)
            painter.drawText(under, Align.AlignLeft, f"{strand.capitalize()} ({places[place]})")
            painter.drawText(under, Align.AlignRight, "kept")

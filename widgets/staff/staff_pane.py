"""One system under a title, with the playhead, the loop and the selection. A tall one scrolls."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame

from particella.core.engraving.drawing.shapes import Box
from particella.core.support.arrays import Floats, Ints, Mask
from particella.widgets.common import theme
from particella.widgets.staff.marks import (
    NoteMarks,
    draw_differences,
    draw_halos,
    draw_marker,
    draw_pins,
    draw_ring,
)
from particella.widgets.staff.picture import SystemPicture
from particella.widgets.staff.raster import Raster
from particella.widgets.timeline.piano_roll import ADDING
from particella.widgets.timeline.strip import HEADER

MARGIN, FOOT = 10, 4  # pixels on either side of the system, and under it
HEADROOM = 4  # staff spaces above the top staff where there is room, so that it stays put from page to page
DIM_AFTER_MS, DIMMED = 150, 0.35  # a quicker change shows no flicker
SCROLL_STEP, SCROLLED_SHARE = 20, 0.8  # pixels for a line; of the view for a page


class StaffPane(QAbstractScrollArea):
    clicked = Signal(object, int, bool)  # the note or None, the tick, whether to add to the selection
    swept = Signal(object, bool)  # the notes' indices, whether to add
    stepped = Signal(int, int, bool)  # by an arrow key: in time, in pitch, whether to add

    def __init__(self, name: str, title: str, about: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(3 * HEADER)
        self.verticalScrollBar().setSingleStep(SCROLL_STEP)
        self.verticalScrollBar().setAccessibleName(f"{name}: staves in view")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.picture: SystemPicture | None = None
        self.is_dimmed = False
        self._title, self._about, self._message = title, about, ""
        self._marks: NoteMarks | None = None
        self._playhead_tick = 0.0
        self._loop_ticks: tuple[float, float] | None = None
        self._pressed_at: QPointF | None = None  # in staff spaces, as the band is
        self._band: QRectF | None = None
        self._dimmer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dimmer.timeout.connect(self._dim)

    @property
    def wanted_height(self) -> int:
        """The pixels in which the system would need no scrolling."""
        raster = self.picture.raster if self.picture else None
        return HEADER + FOOT + round(raster.system.height * raster.scale) if raster else 0

    def set_title(self, title: str) -> None:
        self._title = title
        self.viewport().update()

    def show_message(self, message: str) -> None:
        """Show a sentence in place of the music."""
        self.picture, self._message = None, message
        self.setAccessibleDescription(message)
        self._fit_scroll_bar()
        self.viewport().update()

    def show_system(self, raster: Raster, marks: NoteMarks) -> None:
        """Show a system, or the same one with other marks."""
        if self.picture is None or self.picture.raster is not raster:
            bar, before = self.verticalScrollBar(), self.picture
            scrolled = bar.value() * raster.scale / before.raster.scale if before else 0
            self.picture = SystemPicture(raster)
            self._dimmer.stop()
            self._fit_scroll_bar()
            bar.setValue(round(scrolled))
            numbers = [one.number for one in raster.system.bars]
            self.setAccessibleDescription(
                f"Bars {numbers[0]} to {numbers[-1]}. Arrow keys go from note to note."
            )
        self._marks = marks
        self.viewport().update()

    def set_stale(self, is_stale: bool) -> None:
        """A system that is being replaced is dimmed after a moment."""
        if not is_stale:
            self._dimmer.stop()
            self.is_dimmed = False
        elif not self._dimmer.isActive():
            self._dimmer.start()

    def set_playhead(self, tick: float) -> None:
        before, self._playhead_tick = self._playhead(), tick
        if (after := self._playhead()) != before:
            self.viewport().update(before)
            self.viewport().update(after)

    def set_loop(self, ticks: tuple[float, float] | None) -> None:
        if ticks != self._loop_ticks:
            self._loop_ticks = ticks
            self.viewport().update()

    def point_at(self, x: float, y: float) -> QPointF:
        """Where a place in the system, in staff spaces, is in the viewport."""
        assert self.picture
        return self._origin() + QPointF(x, y) * self.picture.raster.scale

    def notes_in_view(self) -> Ints:
        assert self.picture
        return self.picture.raster.system.head_notes[self._is_in_view(self._head_heights())]

    def scroll_to(self, notes: Mask) -> None:
        """Unless a head of these notes is in view, scroll to where most of them can be seen."""
        heights = np.sort(self._head_heights(notes))
        if len(heights) and not self._is_in_view(heights).any():
            lasts = np.searchsorted(heights, heights + self.verticalScrollBar().pageStep(), "right") - 1
            first = int(np.argmax(lasts - np.arange(len(heights))))
            self._centre_at((heights[first] + heights[lasts[first]]) / 2)

    def centre_on(self, notes: Mask) -> None:
        if len(heights := self._head_heights(notes)):
            self._centre_at((heights.min() + heights.max()) / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            area = QRectF(self.viewport().rect())
            painter.fillRect(area, theme.paper())
            self._draw_header(painter, area)
            painter.setClipRect(area.adjusted(0, HEADER, 0, 0))
            if self.picture and self._marks:
                self._draw_system(painter, self.picture, self._marks)
            else:
                painter.setFont(self.font())
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut, QEvent.Type.PaletteChange):
            self.viewport().update()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.picture and event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = self._place_of(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.picture and self._pressed_at is not None:
            moved = (self._place_of(event) - self._pressed_at).manhattanLength() * self.picture.raster.scale
            if self._band is not None or moved >= QApplication.startDragDistance():
                self._band = QRectF(self._pressed_at, self._place_of(event)).normalized()
                self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, band, self._pressed_at, self._band = self._pressed_at, self._band, None, None
        self.viewport().update()
        if self.picture is None or pressed_at is None:
            return
        system, adding = self.picture.raster.system, bool(event.modifiers() & ADDING)
        if band is None:
            self.clicked.emit(
                system.note_at(pressed_at.x(), pressed_at.y()), system.tick_at(pressed_at.x()), adding
            )
        else:
            self.swept.emit(
                system.notes_within(Box(band.left(), band.top(), band.right(), band.bottom())), adding
            )

    def _draw_header(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(QRectF(0, 0, area.width(), 1), theme.ink(0.18))
        row, middle = QRectF(6, 0, area.width(), HEADER), Qt.AlignmentFlag.AlignVCenter
        painter.setFont(theme.small_font(bold=True))
        painter.setPen(theme.accent() if self.hasFocus() else theme.ink(0.85))
        row.setLeft(painter.drawText(row, middle, self._title).right() + 10)
        painter.setFont(theme.small_font())
        painter.setPen(theme.ink(0.65))
        painter.drawText(row, middle, self._about)

    def _draw_system(self, painter: QPainter, picture: SystemPicture, marks: NoteMarks) -> None:
        system, scale, origin = picture.raster.system, picture.raster.scale, self._origin()
        picture.recolour(marks.is_removed, marks.is_selected)
        if self._loop_ticks:
            left, right = (self.point_at(system.x_at(tick), 0).x() for tick in self._loop_ticks)
            painter.fillRect(QRectF(left - 2, 0, right - left, self.height()), theme.accent(0.08))
        painter.fillRect(self._playhead(), theme.accent(0.8))
        heads = system.head_boxes * scale + np.tile([origin.x(), origin.y()], 2)
        painter.setOpacity(DIMMED if self.is_dimmed else 1)
        if marks.is_marked is not None:
            draw_marker(painter, heads[marks.is_marked[system.head_notes]], scale)
        draw_halos(painter, heads[marks.is_selected[system.head_notes]], scale)
        painter.drawImage(origin, picture.image)
        draw_pins(painter, heads, marks.pins[system.head_notes], scale)
        draw_differences(painter, heads, system.head_notes, marks)
        draw_ring(painter, heads[system.head_notes == marks.ringed], scale)
        if self._band is not None:
            painter.setPen(theme.accent())
            painter.setBrush(theme.accent(0.15))
            painter.drawRect(QRectF(origin + self._band.topLeft() * scale, self._band.size() * scale))

    def _playhead(self) -> QRect:
        """Just before the notes that start there. It is empty if the playhead is in other bars."""
        system = self.picture.raster.system if self.picture else None
        if system is None or not system.bars[0].start_tick <= self._playhead_tick < system.bars[-1].end_tick:
            return QRect()
        x = self.point_at(system.x_at(self._playhead_tick), 0).x()
        return QRect(round(x) - 2, HEADER, 2, self.height())

    def _origin(self) -> QPointF:
        """Where the system's top left corner is, on a whole pixel of the screen so that it stays sharp."""
        assert self.picture
        raster, ratio = self.picture.raster, self.devicePixelRatioF()
        headroom = (HEADROOM - raster.system.bars[0].box.top) * raster.scale
        top = HEADER + max(min(headroom, self.height() - self.wanted_height), 0)
        return QPointF(round(MARGIN * ratio), round((top - self.verticalScrollBar().value()) * ratio)) / ratio

    def _place_of(self, event: QMouseEvent) -> QPointF:
        assert self.picture
        return (event.position() - self._origin()) / self.picture.raster.scale

    def _head_heights(self, notes: Mask | None = None) -> Floats:
        """The pixels from the system's top to each notehead, or to each of these notes' heads."""
        if self.picture is None:
            return np.zeros(0)
        system = self.picture.raster.system
        heights: Floats = system.head_boxes[:, 1::2].mean(axis=1) * self.picture.raster.scale
        return heights if notes is None else heights[notes[system.head_notes]]

    def _is_in_view(self, heights: Floats) -> Mask:
        top = self.verticalScrollBar().value()
        return (heights > top + FOOT) & (heights < top + self.height() - HEADER - FOOT)

    def _centre_at(self, height: float) -> None:
        self.verticalScrollBar().setValue(round(height - (self.height() - HEADER) / 2))

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setPageStep(round(SCROLLED_SHARE * (self.height() - HEADER)))
        self.verticalScrollBar().setRange(0, max(self.wanted_height - self.height(), 0))

    def _dim(self) -> None:
        self.is_dimmed = True
        self.viewport().update()

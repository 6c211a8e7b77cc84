"""A lane of labelled spans, such as keys, chords or motifs. It draws them, and reports what the user does."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from particella.core.support.arrays import Ints, run_starts
from particella.widgets.common import theme
from particella.widgets.timeline.strip import Strip
from particella.widgets.timeline.visible_range import VisibleRange

GRIP = 4  # pixels to either side of a span's start, where it can be dragged
PADDING = 3
LEGIBLE = 32  # pixels that hold a usual label
NARROWEST_LABELLED = 7  # pixels
JUST_AFTER = 1e-4  # seconds; a playhead that was sent to a span's start is in that span


class Span(NamedTuple):
    start: float  # seconds
    end: float
    text: str
    about: str = ""  # its tooltip
    is_doubtful: bool = False  # it is drawn faint, and gets a question mark
    is_own: bool = False  # the user set it, so it is drawn bold and tinted
    colour: str = ""
    short_text: str = ""  # stands in where the text has no room


class SpanLane(Strip):
    """A span is known by its place in the list that was given, which is in order of starts."""

    clicked = Signal(int)
    double_clicked = Signal(int)
    menu_asked = Signal(int, QPoint)  # the point is on the screen
    start_dragged = Signal(int, float)  # to these seconds
    own_height = 21  # pixels

    def __init__(self, time: VisibleRange, title: str, row: int, has_movable_starts: bool = False) -> None:
        super().__init__(time)
        self.row = row
        self.spans: Sequence[Span] = ()
        self._title, self._has_movable_starts = title, has_movable_starts
        self._starts = self._ends = np.zeros(0)
        self._message = ""
        self._current: int | None = None
        self._gripped: int | None = None
        self._dragged_x: float | None = None

    def set_spans(self, spans: Sequence[Span], message: str = "") -> None:
        """The `message` stands in the lane if there are no spans."""
        self.spans, self._message = spans, message
        self._current = self._gripped = self._dragged_x = None
        self._starts, self._ends = (np.array([span[edge] for span in spans]) for edge in (0, 1))
        self.redraw()

    def span_at(self, seconds: float) -> int | None:
        """Of the spans that hold this time, the one that starts last."""
        holding = np.flatnonzero((self._starts <= seconds) & (seconds < self._ends))
        return int(holding[-1]) if len(holding) else None

    def place_under(self, point: QPointF) -> int | None:
        return self.span_at(self.seconds_at(point))

    def set_current(self, place: int | None) -> None:
        """Frame one span, such as the one that the keys act on."""
        if place != self._current:
            self._current = place
            self.redraw()

    def zoom_until_legible(self, seconds: float) -> None:
        """Zoom in, if most labels in view have no room. These seconds stay in view if they are."""
        time = self.time
        lengths = np.sort((self._ends - self._starts)[(self._ends > time.start) & (self._starts < time.end)])
        pixels = lengths[len(lengths) // 2] / time.length * self.width() if len(lengths) else 0
        if 0 < pixels < LEGIBLE / 2:
            time.zoom(LEGIBLE / pixels, seconds if time.start <= seconds <= time.end else time.start)

    def box_of(self, place: int) -> QRectF:
        """The part of a span that is in view."""
        return self._boxes_of(np.array([place]))[0]

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, height), theme.paper())
        painter.fillRect(QRectF(0, 0, width, 1), theme.ink(0.18))
        if not self.spans:
            painter.setPen(theme.ink(0.6))
            painter.drawText(QRectF(6, 0, width, height), Qt.AlignmentFlag.AlignVCenter, self._message)
        places = self._places_in_view()
        for place, box in zip(places.tolist(), self._boxes_of(places), strict=True):
            _draw_span(painter, self.spans[place], box)
        if self._current is not None:
            painter.setPen(theme.accent())
            painter.drawRect(self.box_of(self._current))
        if self._dragged_x is not None:
            painter.fillRect(QRectF(self._dragged_x - 1, 0, 2, height), theme.accent())

    def draw_gutter(self, painter: QPainter, width: float, height: float) -> None:
        painter.fillRect(QRectF(0, 0, width, 1), theme.ink(0.18))
        painter.setPen(theme.ink(0.6))
        side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(QRectF(0, 0, width - 6, height), side, self._title)

    def hoverEvent(self, event: Any) -> None:
        if event.isExit():
            return
        is_on_grip = self._grip_at(event.pos()) is not None
        self.setCursor(Qt.CursorShape.SplitHCursor if is_on_grip else Qt.CursorShape.ArrowCursor)
        place = self.place_under(event.pos())
        self.setToolTip(
            "" if place is None else theme.plain_tip(self.spans[place].about or self.spans[place].text)
        )

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if (place := self.place_under(event.pos())) is None:
            return
        if event.button() == Qt.MouseButton.RightButton:
            self.menu_asked.emit(place, event.screenPos().toPoint())
        else:
            (self.double_clicked if event.double() else self.clicked).emit(place)

    def drag(self, event: Any) -> None:
        if event.isStart():
            self._gripped = self._grip_at(event.buttonDownPos())
        if self._gripped is None:
            self.pan_with(event)
            return
        self._dragged_x = None if event.isFinish() else event.pos().x()
        self.redraw()
        if event.isFinish():
            self.start_dragged.emit(self._gripped, self.seconds_at(event.pos()))

    def _boxes_of(self, places: Ints) -> list[QRectF]:
        edges = np.column_stack((self._starts[places], self._ends[places]))
        pixels, height = np.clip(self.x_of(edges), -1, self.width() + 1).round(), self.height() - 2
        return [QRectF(left, 1, right - left, height) for left, right in pixels.tolist()]

    def _places_in_view(self) -> Ints:
        """Of the spans that start within a few pixels, only the last can be seen."""
        places = np.flatnonzero((self._ends > self.time.start) & (self._starts < self.time.end))[::-1]
        columns = np.maximum(self.x_of(self._starts[places]), -PADDING) // PADDING
        return places[run_starts(columns)][::-1]

    def _grip_at(self, point: QPointF) -> int | None:
        """The span whose start is under the pointer. The first has nothing to trade time with."""
        if not self._has_movable_starts or len(self.spans) < 2:
            return None
        distances = np.abs(self.x_of(self._starts[1:]) - point.x())
        return 1 + int(np.argmin(distances)) if distances.min() <= GRIP else None


def _draw_span(painter: QPainter, span: Span, box: QRectF) -> None:
    if span.colour or span.is_own:
        painter.fillRect(box, theme.thinned(QColor(span.colour) if span.colour else theme.accent(), 0.22))
    elif not span.is_doubtful:
        painter.fillRect(box, theme.ink(0.07))
    painter.fillRect(
        QRectF(box.left(), box.top(), 1, box.height()), theme.ink(0.2 if span.is_doubtful else 0.4)
    )
    if box.width() < NARROWEST_LABELLED:
        return
    # A label is never cut short, which would make it another label, such as V for V7/V.
    for text, font in product(filter(None, (span.text, span.short_text)), _fonts(span)):
        label = f"{text}?" if span.is_doubtful else text
        if QFontMetricsF(font).horizontalAdvance(label) <= box.width() - PADDING:
            painter.setFont(font)
            painter.setPen(theme.ink(0.55 if span.is_doubtful else 0.95))
            painter.drawText(box.adjusted(PADDING, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, label)
            return


def _fonts(span: Span) -> list[QFont]:
    """The usual font, and one for a tight place."""
    usual, narrow = QApplication.font(), theme.small_font()
    narrow.setStretch(QFont.Stretch.SemiCondensed)
    for font in (usual, narrow):
        font.setBold(span.is_own)
        font.setItalic(span.is_doubtful)
    return [usual, narrow]

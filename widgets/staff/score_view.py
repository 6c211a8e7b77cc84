"""The original above its reduction, with the keys and the wheel that both obey."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSplitter

from particella.widgets.staff.staff_pane import FOOT, MARGIN, StaffPane
from particella.widgets.timeline.roll_view import ARROWS, PAGES
from particella.widgets.timeline.strip import HEADER, ZOOM_PER_STEP
from particella.widgets.timeline.visible_range import WHEEL_STEP, VisibleRange

Modifier, Scroll = Qt.KeyboardModifier, QAbstractSlider.SliderAction
SCROLLS = {Qt.Key.Key_Up: Scroll.SliderPageStepSub, Qt.Key.Key_Down: Scroll.SliderPageStepAdd}  # with Ctrl


class ScoreView(QSplitter):
    zoomed = Signal(float)  # by this factor
    resized = Signal()
    height_wanted = Signal(int)  # the pixels in which no system so far would scroll

    def __init__(self, time: VisibleRange) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        self._time = time
        self.original = StaffPane("Original score", "Original", "removed notes are grey")
        self.reduced = StaffPane("Reduced score", "Reduced")
        self.panes = self.original, self.reduced
        for pane in self.panes:
            self.addWidget(pane)
            pane.installEventFilter(self)
            pane.viewport().installEventFilter(self)
        self._tallest = [0, 0]
        self._is_shared_by_hand = False
        self.splitterMoved.connect(lambda: setattr(self, "_is_shared_by_hand", True))

    @property
    def system_width(self) -> int:
        """The pixels that a system may take. A scroll bar may come and go, so its room is left free."""
        return self.width() - 2 * MARGIN - self.original.verticalScrollBar().sizeHint().width()

    def show_reduced(self, is_shown: bool) -> None:
        if is_shown == self.reduced.isHidden():
            self.reduced.setVisible(is_shown)
            self.share_height()

    def fitting_scale(self) -> float | None:
        """The pixels in a staff space at which the systems in view would just fit, if there are any."""
        systems = [pane.picture.raster.system for pane in self.panes if pane.picture and not pane.isHidden()]
        room = self.height() - (HEADER + FOOT) * len(systems)
        return room / sum(system.height for system in systems) if systems else None

    def share_height(self, afresh: bool = False) -> None:
        """Give each pane room for its tallest system so far, or else the shorter one up to half."""
        known = [0, 0] if afresh else self._tallest
        self._tallest = [max(pane.wanted_height, most) for pane, most in zip(self.panes, known, strict=True)]
        shown = [most for pane, most in zip(self.panes, self._tallest, strict=True) if not pane.isHidden()]
        self.height_wanted.emit(sum(shown) + self.handleWidth())
        if self._is_shared_by_hand or not all(self._tallest):
            return
        (above, below), room = self._tallest, self.height() - self.handleWidth()
        if above + below <= room:
            lower = below + (room - above - below) // 2
        else:
            lower = min(below, room // 2) if below < above else room - min(above, room // 2)
        self.setSizes([room - lower, lower])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_height()
        self.resized.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.resized.emit()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, StaffPane):
            is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
            return is_press and self._obey_key(watched, cast(QKeyEvent, event))
        if isinstance(event, QWheelEvent):
            return self._obey_wheel(cast(StaffPane, watched.parent()), event)
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoomed.emit(1 + event.value())
            return True
        return False

    def _obey_key(self, pane: StaffPane, event: QKeyEvent) -> bool:
        key, bar = cast(Qt.Key, event.key()), pane.verticalScrollBar()
        if key in SCROLLS and event.modifiers() & Modifier.ControlModifier:
            bar.triggerAction(SCROLLS[key])
        elif key in ARROWS:
            pane.stepped.emit(*ARROWS[key], bool(event.modifiers() & Modifier.ShiftModifier))
        elif key in PAGES:
            self._time.turn(PAGES[key])
        return key in ARROWS or key in PAGES

    def _obey_wheel(self, pane: StaffPane, event: QWheelEvent) -> bool:
        """It scrolls through staves that do not fit, and otherwise turns the pages."""
        turn = event.angleDelta()
        is_sideways = abs(turn.x()) > abs(turn.y())
        if event.modifiers() & Modifier.ControlModifier:
            self.zoomed.emit(ZOOM_PER_STEP ** (turn.y() / WHEEL_STEP))
        elif (
            is_sideways
            or event.modifiers() & Modifier.ShiftModifier
            or not pane.verticalScrollBar().maximum()
        ):
            self._time.turn_by_wheel(turn.x() if is_sideways else turn.y())
        else:
            return False
        return True

"""A box that opens over a span, to retype its label in place."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QGraphicsView, QLineEdit, QToolTip, QWidget

from particella.core.support.errors import ParticellaError
from particella.widgets.common import theme
from particella.widgets.timeline.span_lane import SpanLane

WIDTH = 110
STEPS = {Qt.Key.Key_Return: 0, Qt.Key.Key_Enter: 0, Qt.Key.Key_Tab: 1, Qt.Key.Key_Backtab: -1}


class SpanEditor(QLineEdit):
    """Enter takes the text, Tab also asks for the next span, and Escape or a click elsewhere drops it."""

    stepped = Signal(int)  # 1 for the next span, -1 for the one before
    closed = Signal()

    def __init__(self, view: QGraphicsView, width: int = WIDTH) -> None:
        super().__init__(view)
        self._view, self._width = view, width
        self._take: Callable[[str], object] = str
        self._earlier_focus: QWidget | None = None
        self.hide()

    def open(
        self, lane: SpanLane, seconds: float, text: str, hint: str, take: Callable[[str], object]
    ) -> None:
        """Open at this time. `take` gets the new text. Its `ParticellaError` keeps the box open."""
        corner = self._view.mapFromScene(lane.mapToScene(QPointF(max(lane.x_of(seconds), 0), 1)))
        left = min(corner.x(), self._view.width() - self._width)
        self.setGeometry(left, corner.y() - 2, self._width, round(lane.height()) + 3)
        self._take = take
        if self.isHidden():
            self._earlier_focus = self.window().focusWidget()
        theme.describe(self, hint, hint)
        self.setText(text)
        self.selectAll()
        self.show()
        self.setFocus()

    def dismiss(self) -> None:
        if self.hasFocus():
            (self._earlier_focus or self._view).setFocus()
        self.hide()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (*STEPS, Qt.Key.Key_Escape):
            event.accept()  # also as a shortcut's override, since the window has its own use for these keys
            if event.type() == QEvent.Type.KeyPress:
                self._finish(STEPS.get(Qt.Key(event.key())))
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():  # and not just its window
            self.closed.emit()

    def _finish(self, step: int | None) -> None:
        """Take the text unless `step` is None. Tab passes over a label that was left as it was."""
        try:
            if step == 0 or (step and self.isModified()):
                self._take(self.text().strip())
        except ParticellaError as error:
            self.setToolTip(theme.plain_tip(theme.as_sentence(str(error))))
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height() // 2)), self.toolTip(), self)
            self.selectAll()
            return
        self.dismiss()
        if step:
            self.stepped.emit(step)

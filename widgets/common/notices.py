"""How the window speaks without interrupting: a banner for messages, and a bar for work in progress."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QWidget

from particella.widgets.common.theme import as_sentence, plain_label, tool_button

QUIET_MS = 400  # work that ends sooner shows nothing
AMBER = QColor(238, 170, 51, 70)


class Banner(QFrame):
    """A message that stays until it is dismissed, so that no warning is missed."""

    accepted = Signal()  # an offer

    def __init__(self) -> None:
        super().__init__()
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        dismiss = tool_button("Dismiss", "Hide this message")
        dismiss.clicked.connect(self.hide)
        self.offer_button = tool_button("Reopen", "Go on where you were (Ctrl+Shift+T)", flat=False)
        self.offer_button.clicked.connect(self.accepted)
        self.offer_button.hide()
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 8, 3)
        row.addWidget(self.label, 1)
        row.addWidget(self.offer_button)
        row.addWidget(dismiss)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        QPainter(self).fillRect(
            self.rect(), AMBER
        )  # under a style sheet, the text would not follow the theme

    def show_message(self, message: str) -> None:
        self.label.setText(as_sentence(message) if ": " not in message else message)
        self.offer_button.hide()
        self.show()

    def offer_reopening(self, sentence: str) -> None:
        """A message that is already there matters more."""
        if self.isHidden():
            self.show_message(sentence)
            self.offer_button.show()


class BusyBar(QWidget):
    """The progress of one piece of work, and a button to stop it."""

    cancel_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._label, self._bar = plain_label(), QProgressBar(textVisible=False)
        self._label.setMaximumWidth(360)
        self._bar.setFixedSize(140, 12)
        self.cancel_button = tool_button("Cancel", "Stop this work")
        self.cancel_button.clicked.connect(self.cancel_asked)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._label, self._bar, self.cancel_button):
            row.addWidget(widget)
        self._delay = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._delay.timeout.connect(self.show)
        self.hide()

    def show_work(self, label: str) -> None:
        """Name the work in progress, or hide the bar if `label` is empty."""
        if not label:
            self._delay.stop()
            self.hide()
        elif not self._label.text():
            self._delay.start()
        self._label.setText(label)
        self._bar.setRange(0, 0)

    def show_progress(self, done: int, total: int) -> None:
        self._bar.setRange(0, total)
        self._bar.setValue(done)

"""Says why the selected note has its fate, and offers to overrule it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from particella.core.reduction.pins import Pin
from particella.widgets.common import theme
from particella.widgets.common.titles import ElidedLabel

PIN_BUTTONS = {
    Pin.KEPT: ("Keep", "Pin the selected notes as always kept (K)"),
    Pin.REMOVED: ("Remove", "Pin the selected notes as always removed (X)"),
    Pin.NONE: ("Unpin", "Leave the selected notes to the recipe (U)"),
}
HINT = (
    "Click a note to hear it and see why it is kept or removed. Drag over notes to select and pin them, "
    "or to mark them as the tune (T)."
)


class NoteInspector(QWidget):
    pinned = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.title, self.text = ElidedLabel(), theme.plain_label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        scroller = theme.scrolling(self.text)
        scroller.setAccessibleName("Why the note has its fate")
        scroller.setFixedHeight(10 * self.text.fontMetrics().lineSpacing())
        row = QHBoxLayout()
        self.buttons = {}
        for pin, (text, tip) in PIN_BUTTONS.items():
            button = self.buttons[pin] = theme.tool_button(text, tip, flat=False)
            button.setSizePolicy(
                scroller.sizePolicy().horizontalPolicy(), button.sizePolicy().verticalPolicy()
            )
            button.clicked.connect(lambda _=False, pin=pin: self.pinned.emit(pin))
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.addWidget(self.title)
        column.addWidget(scroller)
        column.addLayout(row)
        self.describe("", "")

    def describe(self, title: str, text: str) -> None:
        """Show what is selected and why, or a hint if there is no title."""
        self.title.setText(title or "No note selected")
        self.text.setText(text or HINT)
        for button in self.buttons.values():
            button.setEnabled(bool(title))

"""The row above the music while a motif is shown: its notes, and what to do with its occurrences."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget

from particella.core.analysis.motifs.query import MAX_CHARACTERS
from particella.widgets.common import theme

FORMS = {"inverted": "&Inverted", "augmented": "&Augmented or Diminished", "rhythm": "By &Rhythm Alone"}


class MotifBar(QWidget):
    stepped = Signal(int)  # back (-1) or on (1)
    forms_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.notes = QLineEdit(
            placeholderText="Type a motif, such as G4 G4 G4 Eb4:4", maxLength=MAX_CHARACTERS
        )
        theme.describe(
            self.notes, "Motif", "Three notes or more, with lengths after colons; Return finds them"
        )
        self.forms = theme.tool_button("Also", "Find the motif in other forms too", flat=False)
        self.forms.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.forms.setMenu(menu := QMenu(self))
        self.switches = {form: menu.addAction(text) for form, text in FORMS.items()}
        for switch in self.switches.values():
            switch.setCheckable(True)
            switch.triggered.connect(self.forms_changed)
        self.back = theme.tool_button("Previous occurrence", "Go to the previous occurrence (Shift+F3)")
        self.forward = theme.tool_button("Next occurrence", "Go to the next occurrence (F3)")
        for button, arrow, step in (
            (self.back, Qt.ArrowType.LeftArrow, -1),
            (self.forward, Qt.ArrowType.RightArrow, 1),
        ):
            button.setArrowType(arrow)
            button.clicked.connect(lambda _=False, step=step: self.stepped.emit(step))
        self.count = theme.plain_label()
        self.count.setAccessibleName("Occurrences")
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance("888 of 888"))
        self.hear = theme.tool_button("Hear", "Play this occurrence by itself", flat=False)
        self.pin = theme.tool_button("Pin All", "Keep the notes of every occurrence", flat=False)
        self.label = theme.tool_button("Label All…", "Name every occurrence, also in print", flat=False)
        self.export = theme.tool_button("Save…", "Save the occurrences as a table or a figure", flat=False)
        self.dismiss = theme.tool_button("Close the motif", "Take the marks away")
        self.dismiss.setText("✕")
        self._for_occurrences = self.back, self.forward, self.hear, self.pin, self.label, self.export
        parts = self.notes, self.forms, self.back, self.count, *self._for_occurrences[1:], self.dismiss
        row = theme.row_of(*parts, wide=0)
        row.setContentsMargins(4, 3, 4, 3)
        row.setSpacing(4)
        self.setLayout(row)

    @property
    def chosen_forms(self) -> Mapping[str, bool]:
        return {form: switch.isChecked() for form, switch in self.switches.items()}

    def show_count(self, count: int, current: int | None) -> None:
        if current is not None:
            self.count.setText(f"{current + 1:,} of {count:,}")
        else:
            self.count.setText(f"{count:,} found" if count else "")
        for button in self._for_occurrences:
            button.setEnabled(count > 0)

"""The controls under the recipe once a version is kept: which one is chosen, and how the result differs."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from particella.core.reduction.versions import Difference
from particella.widgets.common import theme

NO_VERSION = "No version"
WORKING, NO_DIFFERENCE = "Working it out…", "The same notes as now"
NAME_LETTERS = 6


class VersionBar(QWidget):
    chosen = Signal(str)  # a version's name, or nothing

    def __init__(self) -> None:
        super().__init__()
        self.box = QComboBox(minimumContentsLength=NAME_LETTERS)
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        theme.describe(self.box, "Version", "Mark the notes in which the result differs from a kept version")
        self.box.activated.connect(lambda: self.chosen.emit(self.box.currentData()))
        self.legend = theme.plain_label(wrap=True)
        self.legend.setAccessibleName("Differences")
        self.legend.setMinimumWidth(1)
        self.legend.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that the box stays put
        self.legend.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hear = theme.tool_button("Hear It", "Hear this version in place of the result (D)", flat=False)
        self.hear.setCheckable(True)
        self.more = theme.tool_button("More…", "Go back to this version, rename it or delete it", flat=False)
        column = QVBoxLayout(self)
        column.addLayout(theme.row_of(theme.heading("Against"), self.box, wide=1))
        column.addWidget(self.legend)
        column.addLayout(theme.row_of(self.hear, self.more, stretch=True))

    def show_versions(self, names: Sequence[str], against: str) -> None:
        self.box.clear()
        for name in ("", *names):
            self.box.addItem(name or NO_VERSION, name)
        self.box.setCurrentIndex(names.index(against) + 1 if against else 0)
        for button in (self.hear, self.more):
            button.setEnabled(bool(against))

    def show_difference(self, difference: Difference | None) -> None:
        """Its first reduction is the present one."""
        text = _legend(difference) if difference else WORKING if self.box.currentData() else ""
        self.legend.setText(text)


def _legend(difference: Difference) -> str:
    """The marks as the rolls have them, with the number of notes that bear each."""
    kept = difference.only_first.sum(), difference.only_second.sum()
    text = f"▲ {kept[0]:,} only now   ▽ {kept[1]:,} only then"
    if difference.has_arrangement:
        written = difference.written_only_first.sum(), difference.written_only_second.sum()
        if written != kept:
            return f"{text}\nAs arranged: ▲ {written[0]:,}   ▽ {written[1]:,}"
    return text if any(kept) else NO_DIFFERENCE

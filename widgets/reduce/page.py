"""The Reduce workspace laid out: voices to the left, the score in the middle, the recipe to the right."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from particella.core.model.titles import Heading
from particella.widgets.common import theme
from particella.widgets.common.titles import ElidedLabel
from particella.widgets.reduce.harmony_box import HarmonyBox
from particella.widgets.reduce.note_inspector import NoteInspector
from particella.widgets.reduce.recipe_panel import RecipePanel
from particella.widgets.reduce.stage import Stage
from particella.widgets.reduce.voice_table import VoiceTable
from particella.widgets.timeline.roll_view import RollView

OWN, TAB = Qt.FindChildOption.FindDirectChildrenOnly, Qt.FocusPolicy.TabFocus


class ReducePage(QSplitter):
    open_asked = Signal()

    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False)
        self.voices, self.inspector, self.view = VoiceTable(), NoteInspector(), RollView()
        self.voices.pointed.connect(self.view.measures.point_at)
        self.stage, self.harmony_box = Stage(self.view), HarmonyBox()
        self.stage.add_beside_switch(self.harmony_box)
        self.recipe_panel = RecipePanel()
        self.piece_name, self.piece_origin = ElidedLabel(), ElidedLabel(theme.small_font())
        open_button = QPushButton("Open…")
        theme.describe(
            open_button, "Open a piece", "Open a MIDI file, a score or a project; or drop one here"
        )
        open_button.clicked.connect(self.open_asked)
        self.export_button = theme.push_button("Export…", "Save as a score, MIDI, audio, a figure or a table")
        self.export_button.setMinimumHeight(30)
        self.export_button.pressed.connect(theme.finish_typing)  # on macOS a button takes no focus

        left, right = QWidget(), QWidget()
        title, column = QHBoxLayout(), QVBoxLayout(left)
        title.addWidget(self.piece_name, 1)
        title.addWidget(open_button)
        column.setContentsMargins(8, 4, 2, 6)
        column.addLayout(title)
        column.addWidget(self.piece_origin)
        column.addWidget(self.voices, 1)
        column.addWidget(self.inspector)

        scroller = theme.scrolling(self.recipe_panel)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        right.setMinimumWidth(self.recipe_panel.minimumSizeHint().width() + 16)
        column = self._right_column = QVBoxLayout(right)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(scroller, 1)
        foot = theme.row_of(self.export_button)
        foot.setContentsMargins(9, 6, 9, 6)
        column.addLayout(foot)

        for part in (left, self.stage, right):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([276, 754, 250])

    def show_heading(self, heading: Heading, file_name: str) -> None:
        """A song or a movement stands above its cycle, so that the narrow column tells it from the others."""
        cycle, own_name = heading.cycle_and_own_name
        origin = heading.composer, cycle
        self.piece_name.setText(own_name or file_name)
        self.piece_origin.setText(" · ".join(filter(None, origin)))
        self.piece_origin.setVisible(any(origin))

    def add_under_recipe(self, panel: QWidget) -> None:
        """Put controls between the recipe and Export, where they take no height from the music."""
        self._right_column.insertWidget(1, panel)
        stops = [part for part in panel.findChildren(QWidget, options=OWN) if part.focusPolicy() & TAB]
        for before, after in pairwise([self.export_button, *stops]):
            QWidget.setTabOrder(before, after)

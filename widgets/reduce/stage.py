"""The middle of Reduce: the Roll | Score switch, and under it the rolls, or the score above the curves."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QTabBar, QVBoxLayout, QWidget

from particella.widgets.common import theme
from particella.widgets.timeline.folding_strip import FoldingStrip
from particella.widgets.timeline.roll_view import RollView

if TYPE_CHECKING:
    from particella.widgets.staff.score_view import ScoreView

ROLL, SCORE = range(2)


class Stage(QWidget):
    def __init__(self, rolls: RollView) -> None:
        super().__init__()
        self.switch = QTabBar(drawBase=False, usesScrollButtons=False, expanding=False)
        for title in ("Roll", "Score"):
            self.switch.addTab(title)
        theme.describe(self.switch, "Roll or score", "Show the piece as piano rolls or on staves (N)")
        self._rolls = rolls
        self._score: ScoreView | None = None
        self._score_parts: tuple[QWidget, ...] = ()
        self._staves_height = 0  # the pixels that the score wants
        self._folded_for_staves: list[FoldingStrip] = []
        self._is_shared_by_hand = False
        self._rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._rows.addWidget(rolls)
        self._rows.splitterMoved.connect(lambda: setattr(self, "_is_shared_by_hand", True))
        rolls.arranged.connect(self._fit_curves)
        self._header = QHBoxLayout()
        self._header.addWidget(self.switch)
        self._header.addStretch()
        column = self._column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self._header)
        column.addWidget(self._rows, 1)

    def add_beside_switch(self, control: QWidget) -> None:
        self._header.insertWidget(1, control)
        self._header.insertSpacing(1, 12)

    def add_score(self, score: "ScoreView", controls: QWidget) -> None:
        # Queued, since the score also tells this in the middle of being resized.
        score.height_wanted.connect(self._make_room, Qt.ConnectionType.QueuedConnection)
        self._score, self._score_parts = score, (score, controls)
        self._header.addWidget(controls)
        self._rows.insertWidget(0, score)
        self._rows.setStretchFactor(0, 1)
        self._tab_through([*controls.findChildren(QWidget), *score.findChildren(QWidget)])

    def _tab_through(self, parts: Iterable[QWidget]) -> None:
        """Make Tab go from the switch through these new parts."""
        stops = [
            part for part in parts if part.focusPolicy() & Qt.FocusPolicy.TabFocus and not part.focusProxy()
        ]
        in_order: list[QWidget] = [self.switch, *stops]
        for before, after in pairwise(in_order):
            QWidget.setTabOrder(before, after)

    def add_bar(self, bar: QWidget) -> None:
        """Put a row of controls between the switch and the music."""
        self._column.insertWidget(1, bar)
        self._tab_through(bar.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly))

    def focus_music(self) -> None:
        """Give the keys to the rolls or to the score, whichever is shown."""
        if self._score and not self._rolls.are_rolls_shown:
            self._score.original.setFocus()
        else:
            self._rolls.setFocus()

    def show_score(self, is_shown: bool) -> None:
        for part in self._score_parts:
            part.setVisible(is_shown)
        self._rolls.set_rolls_shown(not is_shown)
        while self._folded_for_staves and not is_shown:
            self._folded_for_staves.pop().set_folded(False)

    def _make_room(self, staves_height: int) -> None:
        self._staves_height = staves_height
        self._fit_curves()

    def _fit_curves(self) -> None:
        """The staves get their room first. A curve folds for them only once, so the user can reopen it."""
        if self._rolls.are_rolls_shown or self._is_shared_by_hand:
            return
        room = self._rows.height() - self._rows.handleWidth()
        for lane in reversed(self._rolls.folding_lanes()):
            is_cramped = self._staves_height + self._rolls.height_of_curves() > room
            if is_cramped and not lane.is_folded and lane not in self._folded_for_staves:
                self._folded_for_staves.append(lane)
                lane.set_folded(True)
        height = self._rolls.height_of_curves()
        self._rows.setSizes([room - height, height])

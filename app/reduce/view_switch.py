"""Switches Reduce between the rolls and the score, which costs the launch nothing until it is first shown."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.reduce.selection import SelectionController
from particella.app.session.place import Place
from particella.app.workspace.base import Context
from particella.widgets.reduce.page import ReducePage
from particella.widgets.reduce.stage import ROLL, SCORE
from particella.widgets.timeline.roll_view import RollView

if TYPE_CHECKING:
    from particella.app.reduce.score.controller import ScoreController


class ViewSwitch(QObject):
    def __init__(
        self, context: Context, page: ReducePage, selection: SelectionController, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.score: ScoreController | None = None
        self._context, self._page, self._selection = context, page, selection
        self._first_scale = 0  # for a score that is not built yet
        self._switch = page.stage.switch
        self._switch.currentChanged.connect(self._show)
        self._importer = context.jobs.worker()
        self._importer.abandoned.connect(lambda: self._switch.setCurrentIndex(ROLL))

    @property
    def shown(self) -> "ScoreController | RollView":
        return self.score if self.score and self._is_on_score() else self._page.view

    def action(self) -> Action:
        return Action(
            "View",
            "S&how the Score",
            lambda on: self._switch.setCurrentIndex(SCORE if on else ROLL),
            "N",
            "Show the piece on staves, or again as piano rolls",
            checked=self._is_on_score,
            starts_group=True,
        )

    def locate(self, place: Place) -> Place:
        scale = self.score.chosen_scale if self.score else self._first_scale
        return place._replace(shows_score=self._is_on_score(), staff_scale=scale)

    def return_to(self, place: Place) -> None:
        self._first_scale = place.staff_scale
        if self.score:
            self.score.choose_scale(place.staff_scale)
        self._switch.setCurrentIndex(SCORE if place.shows_score else ROLL)

    def close(self) -> None:
        if self.score:
            self.score.set_shown(False)

    def _is_on_score(self) -> bool:
        return self._switch.currentIndex() == SCORE

    def _show(self) -> None:
        is_on_score, rolls = self._is_on_score(), self._page.view
        if self.score:
            had_focus = (
                self._page.stage.isAncestorOf(self._page.focusWidget()) and not self._switch.hasFocus()
            )
            if had_focus:
                rolls.setFocus()  # or hiding the score would pass the focus on, as if by Tab
            self._page.stage.show_score(is_on_score)
            self.score.set_shown(is_on_score)
            if had_focus and is_on_score:
                self.score.view.original.setFocus()
        elif is_on_score:
            self._importer.run("Engraving", lambda _: _imported_controller(), self._build)

    def _build(self, controller: type["ScoreController"]) -> None:
        self.score = controller(self._context, self._page, self._selection, self)
        self.score.choose_scale(self._first_scale)
        self._page.stage.add_score(self.score.view, self.score.controls)
        self._show()


def _imported_controller() -> type["ScoreController"]:
    """The engraving modules take long enough to stall the window, so a worker imports them."""
    from particella.app.reduce.score.controller import ScoreController

    return ScoreController

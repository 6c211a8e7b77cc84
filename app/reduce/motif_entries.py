"""The menu entries for motifs. What they run costs the launch nothing, as it loads on first use."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.session.place import Place
from particella.app.workspace.base import Context
from particella.widgets.reduce.page import ReducePage

if TYPE_CHECKING:
    from particella.app.reduce.motifs import MotifController


class MotifEntries(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._page = context, page
        self._controller: MotifController | None = None
        context.session.occurrences_asked.connect(lambda: self.controller.find_selection())

    @property
    def controller(self) -> "MotifController":
        if self._controller is None:
            from particella.app.reduce.motifs import MotifController

            self._controller = MotifController(self._context, self._page, self)
        return self._controller

    def locate(self, place: Place) -> Place:
        return self._controller.locate(place) if self._controller else place

    def return_to(self, place: Place) -> None:
        if place.motif:
            self.controller.return_to(place)

    def on_selection(self) -> Action:
        return Action(
            "Edit",
            "Find Its O&ccurrences",
            self._context.session.occurrences_asked.emit,
            "O",
            "Mark every statement of the selected notes",
            enabled=lambda: bool(self._context.session.selection.any()),
            starts_group=True,
        )

    def actions(self) -> list[Action]:
        session = self._context.session

        def has_occurrences() -> bool:
            return bool(self._controller and self._controller.occurrences)

        return [
            self.on_selection(),
            Action(
                "Edit",
                "Fin&d a Motif",
                lambda: self.controller.ask_for_notes(),
                "Ctrl+F",
                "Type some notes, and see every statement of them",
                enabled=session.is_open,
            ),
            Action(
                "Edit", "Ne&xt Occurrence", lambda: self.controller.step(1), "F3", enabled=has_occurrences
            ),
            Action(
                "Edit",
                "Pre&vious Occurrence",
                lambda: self.controller.step(-1),
                "Shift+F3",
                enabled=has_occurrences,
            ),
        ]

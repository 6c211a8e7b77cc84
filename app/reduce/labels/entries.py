"""The menu entries for labels. What they run costs the launch nothing, as it loads with the first label."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.workspace.base import Context
from particella.core.model.own_labels import OwnLabel
from particella.widgets.timeline.roll_view import RollView

if TYPE_CHECKING:
    from particella.app.reduce.labels.editing import LabelEditor

MENU = "Edit/&Your Labels"


class LabelEntries(QObject):
    def __init__(self, context: Context, view: RollView, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._context, self._view = context, view
        session.watch(self._has_labels, lambda: self.editor)
        self._is_loop_newer = False  # than the selection
        session.watch(lambda: session.selection, partial(self._note_newer, is_loop=False))
        context.transport.loop_changed.connect(partial(self._note_newer, is_loop=True))

    @cached_property
    def editor(self) -> "LabelEditor":
        from particella.app.reduce.labels.editing import LabelEditor

        return LabelEditor(self._context, self._view, self)

    def adding(self) -> Action:
        return Action(
            MENU,
            "Add a &Label…",
            lambda: self.editor.add(self._is_loop_newer),
            "Ctrl+L",
            "Name the notes or the loop that you chose last, or else the notes at the playhead",
            enabled=lambda: bool(len(self._session.selection)),
        )

    def actions(self) -> list[Action]:
        step = partial(Action, MENU, enabled=self._has_labels)

        def on_label(
            text: str, keys: str, act: Callable[[OwnLabel], object], needs_notes: bool = False
        ) -> Action:
            def applies() -> bool:
                return self._at_hand() is not None and (
                    not needs_notes or bool(self._session.selection.any())
                )

            return Action(
                MENU, text, lambda: (label := self._at_hand()) and act(label), keys, enabled=applies
            )

        return [
            self.adding(),
            on_label("&Retype the Label…", "Shift+F2", lambda label: self.editor.retype(label)),
            on_label(
                "&Move the Label to the Selected Notes",
                "Ctrl+Shift+L",
                lambda label: self.editor.move_to_selection(label),
                needs_notes=True,
            ),
            on_label("&Delete the Label", "Del", lambda label: self.editor.delete(label)),
            step("&Next Label", lambda: self.editor.step(1), "Ctrl+Right", starts_group=True),
            step("&Previous Label", lambda: self.editor.step(-1), "Ctrl+Left"),
        ]

    def _note_newer(self, is_loop: bool) -> None:
        self._is_loop_newer = is_loop

    def _has_labels(self) -> bool:
        return bool(self._session.choices.labels)

    def _at_hand(self) -> OwnLabel | None:
        return self.editor.display.at_hand if self._has_labels() else None

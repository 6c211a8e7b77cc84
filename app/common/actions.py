"""Menu entries as data. Each controller lists its own, and the window builds menus and shortcuts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

MENUS = ("&File", "&Edit", "&View", "&Play", "H&armony", "&Compare", "C&ollection", "&Help")


@dataclass(frozen=True)
class Action:
    menu: str  # one of MENUS without its &, or "File/Submenu"
    text: str
    run: Callable[..., object]  # given the new state if the action is checkable, otherwise nothing
    shortcut: str | QKeySequence.StandardKey = ""  # several are separated by "; "
    tip: str = ""
    checked: Callable[[], bool] | None = None  # makes it checkable, and tells the present state
    enabled: Callable[[], bool] | None = None
    starts_group: bool = False  # a separator goes above it

    @property
    def applies(self) -> bool:
        return self.enabled is None or self.enabled()

    def trigger(self) -> None:
        """Run the action if it applies. A checkable one is switched to its other state."""
        if not self.applies:
            return
        if self.checked:
            self.run(not self.checked())
        else:
            self.run()

    def show_state(self, entry: QAction) -> None:
        """Enable and tick a menu entry as the action now stands."""
        entry.setEnabled(self.applies)
        entry.setCheckable(self.checked is not None)
        entry.setChecked(self.checked is not None and self.checked())


def pop_up(actions: Iterable[Action], parent: QWidget, screen_point: QPoint) -> None:
    """Show these actions as a context menu."""
    menu = QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    for action in actions:
        if action.starts_group and not menu.isEmpty():
            menu.addSeparator()
        entry = menu.addAction(action.text)
        # Qt would not keep the action alive for a bound method.
        entry.triggered.connect(lambda _=False, action=action: action.trigger())
        action.show_state(entry)
    menu.popup(screen_point)


def drop_down(actions: Iterable[Action], button: QWidget) -> None:
    """Show these actions as a menu under a button."""
    pop_up(actions, button, button.mapToGlobal(button.rect().bottomLeft()))

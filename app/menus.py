"""Builds the menu bar from actions, and keeps each entry's state true."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from particella.app.actions import MENUS, Action


class Menus(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self._entries: dict[QMenu, list[tuple[Action, QAction]]] = {}
        for title in MENUS:
            self.menu(title)

    def menu(self, path: str) -> QMenu:
        """The menu at a path such as "File/Export", made if it is new."""
        key = path.replace("&", "")
        if key not in self._menus:
            above, _, title = path.rpartition("/")
            menu = self._menus[key] = QMenu(title, self._window)
            (self.menu(above) if above else self._window.menuBar()).addMenu(menu)
            menu.setToolTipsVisible(True)
            self._entries[menu] = []
            menu.aboutToShow.connect(partial(self.refresh, menu))
            menu.aboutToHide.connect(partial(self._rearm, menu))
        return self._menus[key]

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if action.starts_group and "/" in action.menu and action.menu.replace("&", "") not in self._menus:
                self.menu(action.menu.rpartition("/")[0]).addSeparator()
            menu = self.menu(action.menu)
            if action.starts_group:
                menu.addSeparator()
            entry = menu.addAction(action.text)
            entry.setShortcut(QKeySequence(action.shortcut))
            entry.setToolTip(action.tip)
            entry.setCheckable(action.checked is not None)
            entry.triggered.connect(partial(_run, action))
            self._entries[menu].append((action, entry))

    def refresh(self, menu: QMenu) -> None:
        for action, entry in self._entries[menu]:
            entry.setEnabled(action.enabled is None or action.enabled())
            entry.setChecked(action.checked is not None and action.checked())

    def _rearm(self, menu: QMenu) -> None:
        """Shortcuts stay live while the menu is shut; whether one applies is asked when it is pressed."""
        for _, entry in self._entries[menu]:
            entry.setEnabled(True)


def _run(action: Action, _checked: bool = False) -> None:
    if action.enabled is None or action.enabled():
        action.run(*([not action.checked()] if action.checked else []))

"""The shell: menus, the transport, the three workspaces, messages and progress."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHBoxLayout,
    QMainWindow,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from particella.app.actions import Action
from particella.app.exports import Exports
from particella.app.help import help_actions
from particella.app.jobs import Worker
from particella.app.listening import Listening
from particella.app.menus import Menus
from particella.app.projects import Projects
from particella.app.reduce import ReduceWorkspace
from particella.app.session import Session
from particella.core.formats import NOTATION_SUFFIXES
from particella.resources import EXAMPLES
from particella.widgets.notices import Banner, BusyBar
from particella.widgets.theme import describe, plain_label

WORKSPACES = ("Reduce", "Compare", "Collection")
FIRST_SIZE = QSize(1440, 860)
NOTICE_MS = 3000
ZOOM = 1.5
FIRST_EXAMPLE = EXAMPLES / "band.mid"


class MainWindow(QMainWindow):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.banner, self.busy_bar, self.summary = Banner(), BusyBar(), plain_label()
        self.session = Session(self)
        self.projects = Projects(self.session, self)
        self.listening = Listening(self.session, self)
        self.reduce = ReduceWorkspace(self.session, self.listening, self)
        self.exports = Exports(self.session, self.projects, self.reduce.widget, self)
        self.menus = Menus(self)
        self._tabs, self._pages = QTabBar(), QStackedWidget()
        self._workspaces: dict[str, Any] = {"Reduce": self.reduce}
        self._asks_on_closing = True
        self._tabbed_to: QWidget | None = None
        self._lay_out()
        self._fill_menus()

        self.reduce.widget.export_panel.export_asked.connect(self.exports.save_midi)
        self.reduce.widget.open_asked.connect(self.projects.ask_and_open)
        self.reduce.summarised.connect(self.summary.setText)
        self.session.confirmed.connect(lambda text: self.statusBar().showMessage(text, NOTICE_MS))
        self.session.told.connect(self.banner.show_message)
        self.session.opened.connect(self._on_opened)
        self.projects.changed.connect(self._show_title)
        self._tabs.currentChanged.connect(lambda place: self.show_workspace(WORKSPACES[place]))
        self.setAcceptDrops(True)
        self.setWindowTitle("Particella")
        self.session.open(path or FIRST_EXAMPLE)
        QTimer.singleShot(0, self, self.projects.offer_recovery)

    def workspace(self, name: str) -> Any:
        """Compare and Collection are built on first use, which keeps the launch short."""
        if name not in self._workspaces:
            kind = getattr(import_module(f"particella.app.{name.lower()}"), f"{name}Workspace")
            built = self._workspaces[name] = kind(self.session, self.listening, self)
            self._add_page(name)
            self.menus.add(
                replace(action, run=partial(self._run_in, name, action.run)) for action in built.actions()
            )
        return self._workspaces[name]

    def show_workspace(self, name: str) -> None:
        workspace = self.workspace(name)
        if self._pages.currentWidget() is not workspace.widget:
            self._pages.setCurrentWidget(workspace.widget)
            self._tabs.setCurrentIndex(WORKSPACES.index(name))
            self.statusBar().clearMessage()
            self.summary.setVisible(name == "Reduce")
            self.menus.rearm()
            if hasattr(workspace, "enter"):
                workspace.enter()

    def watch(self, worker: Worker) -> None:
        """Each worker below the window calls this as it is made."""
        worker.started.connect(partial(self.busy_bar.begin, worker.cancel))
        worker.progressed.connect(partial(self.busy_bar.advance, worker.cancel))
        worker.stopped.connect(partial(self.busy_bar.end, worker.cancel))
        worker.failed.connect(self.banner.show_message)

    def close_without_asking(self) -> None:
        self._asks_on_closing = False
        while dialog := QApplication.activeModalWidget():
            dialog.close()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._asks_on_closing and not self.projects.may_close():
            event.ignore()
            return
        self.projects.close(keep_work=not self._asks_on_closing)
        self.listening.close()
        for worker in self.findChildren(Worker):
            worker.close()
        for name, workspace in self._workspaces.items():
            QSettings().setValue(f"{name.lower()}/columns", workspace.widget.saveState())
            if hasattr(workspace, "close"):
                workspace.close()
        QSettings().setValue("geometry", self.saveGeometry())

    def focusNextPrevChild(self, forward: bool) -> bool:
        moved = super().focusNextPrevChild(forward)
        self._tabbed_to = self.focusWidget()
        return moved

    def event(self, event: QEvent) -> bool:
        """Space plays, except on a button or a list that was reached by Tab, where it presses."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.text() == " "
        ):
            focus = self.focusWidget()
            if focus is self._tabbed_to and isinstance(
                focus, QAbstractButton | QAbstractItemView | QComboBox
            ):
                event.accept()
                return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        name = WORKSPACES[self._tabs.currentIndex()]
        if name == "Reduce" and paths[0].is_dir():
            self.show_workspace(name := "Collection")
        if hasattr(self.workspace(name), "drop"):
            self.workspace(name).drop(paths)
        else:
            self.session.open(paths[0])

    def _add_page(self, name: str) -> None:
        page = self._workspaces[name].widget
        self._pages.addWidget(page)
        if isinstance(columns := QSettings().value(f"{name.lower()}/columns"), QByteArray):
            page.restoreState(columns)

    def _lay_out(self) -> None:
        for name in WORKSPACES:
            self._tabs.addTab(name)
        self._tabs.setDrawBase(False)
        self._tabs.setUsesScrollButtons(False)
        describe(self._tabs, "Workspace", "Reduce one piece, compare pieces, or work on a folder")
        self._add_page("Reduce")
        top = QHBoxLayout()
        top.setContentsMargins(0, 2, 8, 2)
        top.addWidget(self.listening.widget, 1)
        top.addWidget(self._tabs)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.banner)
        column.addWidget(self._pages, 1)
        self.summary.setIndent(6)
        self.summary.setMinimumWidth(1)
        self.statusBar().addWidget(self.summary, 1)
        self.statusBar().addPermanentWidget(self.busy_bar)
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(FIRST_SIZE.boundedTo(room * 0.95))
            if room.width() <= FIRST_SIZE.width():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.reduce.widget.view.setFocus()

    def _fill_menus(self) -> None:
        opening, *rest = self.projects.actions()
        self.menus.add([opening])
        self.menus.menu("File/Open &Recent").aboutToShow.connect(self._list_recent_files)
        self.menus.add([*rest, *self.exports.actions(), *self.listening.actions()])
        self.menus.add(self._zoom_actions())
        self.menus.add(self.reduce.actions(), self.reduce.widget)
        self.menus.add(
            Action(
                "View",
                title,
                partial(self.show_workspace, title.replace("&", "")),
                f"Ctrl+{place}",
                starts_group=place == 1,
            )
            for place, title in enumerate(("&Reduce", "&Compare", "Co&llection"), 1)
        )
        self.menus.add(help_actions(self.session, self, self._methods_in_use))
        self.menus.add(
            [Action("File", "&Quit", self.close, QKeySequence.StandardKey.Quit, starts_group=True)]
        )
        # Listed here, so that its shortcut works before Collection is built.
        ask = partial(self._run_in, "Collection", lambda: self.workspace("Collection").ask_for_folder())
        self.menus.add([Action("Collection", "Open &Folder…", ask, "Ctrl+Shift+O")])
        for name in WORKSPACES[1:]:
            self.menus.menu(name).aboutToShow.connect(partial(self._complete_menu, name))

    def _zoom_actions(self) -> list[Action]:
        def shown() -> Any:
            return self.workspace(WORKSPACES[self._tabs.currentIndex()])

        entry = partial(Action, "View", enabled=lambda: hasattr(shown(), "zoom"))
        return [
            entry("Zoom &In", lambda: shown().zoom(ZOOM), "+; ="),
            entry("Zoom &Out", lambda: shown().zoom(1 / ZOOM), "-"),
            entry("Zoom to &Fit", lambda: shown().fit(), "Ctrl+0"),
        ]

    def _complete_menu(self, name: str) -> None:
        self.workspace(name)
        self.menus.refresh(self.menus.menu(name))

    def _run_in(self, name: str, run: Callable[..., object], *state: bool) -> None:
        self.show_workspace(name)
        run(*state)

    def _list_recent_files(self) -> None:
        menu = self.menus.menu("File/Open Recent")
        menu.clear()
        for path in self.projects.recent():
            menu.addAction(path.name.replace("&", "&&"), partial(self.session.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _methods_in_use(self) -> dict[str, Any]:
        compare, reduction = self._workspaces.get("Compare"), self.session.reduction
        return {
            "similarity_methods": [compare.method, "indices"] if compare else [],
            "search": "Collection" in self._workspaces,
            "notation": reduction is not None and reduction.score.name.lower().endswith(NOTATION_SUFFIXES),
        }

    def _on_opened(self) -> None:
        self.banner.hide()
        self.show_workspace("Reduce")

    def _show_title(self) -> None:
        if self.session.reduction:
            names = [
                self.session.reduction.score.name,
                *([self.session.project_path.name] if self.session.project_path else []),
            ]
            self.setWindowTitle(" – ".join(names).replace("[*]", "[*][*]") + "[*] – Particella")
            self.setWindowModified(self.projects.has_unsaved_work)

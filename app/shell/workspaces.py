"""The tabs and pages of the three workspaces, and the menu entries that serve whichever is shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QByteArray, QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QStackedWidget, QTabBar

from particella.app.common.actions import Action
from particella.app.common.jobs import Worker
from particella.app.reduce.workspace import ReduceWorkspace
from particella.app.session.place import COLLECTION, COMPARE, WORKSPACES, Place
from particella.app.session.state import Choices
from particella.app.shell.menus import Menus
from particella.app.workspace.base import Context, Workspace
from particella.core.support.errors import Progress
from particella.widgets.common.theme import describe

if TYPE_CHECKING:
    from particella.app.collection.workspace import CollectionWorkspace
    from particella.app.compare.workspace import CompareWorkspace

Kind = TypeVar("Kind", bound=Workspace)
Keys = QKeySequence.StandardKey
MENU_LETTERS = "RCl"  # underlined in the names of `WORKSPACES`
ZOOM = 1.5
PREPARING_DELAY_MS = 800  # so that the launch, and then the player's, has the processor to itself
# Importing any of these on first use would add 10 to 40 ms to a stall.
IMPORTED_AHEAD = "compare.workspace", "collection.workspace", "reduce.motifs", "reduce.labels.editing"


class Workspaces(QObject):
    """Only Reduce is built at the launch. Compare follows soon after, and Collection on first use."""

    switched = Signal()

    def __init__(self, context: Context, menus: Menus, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._menus = context, menus
        self._built: list[Workspace] = []
        self._for_collection: Place | None = None  # a folder is opened only once it is looked at
        self.tabs, self.pages = QTabBar(drawBase=False, usesScrollButtons=False), QStackedWidget()
        self.reduce = self._build(ReduceWorkspace)
        self.shown: Workspace = self.reduce
        self.visited: set[Workspace] = {self.shown}
        self._in_tabs: list[Callable[[], Workspace]] = [
            lambda: self.reduce,
            lambda: self.compare,
            lambda: self.collection,
        ]
        for name in WORKSPACES:
            self.tabs.addTab(name)
        describe(self.tabs, "Workspace", "Reduce one piece, compare pieces, or work on a folder")
        self.tabs.currentChanged.connect(self._show_tab)
        context.session.opened.connect(lambda: self.show(self.reduce))
        context.session.stepped.connect(self._show_what_changed)
        self._importer = Worker(self)  # not one of the jobs, as nobody waits for it
        self._preparing = QTimer(self, singleShot=True, interval=PREPARING_DELAY_MS)
        self._preparing.timeout.connect(lambda: self._importer.run("", _import_ahead, lambda _: self.compare))
        self._preparing.start()

    @cached_property
    def compare(self) -> "CompareWorkspace":
        from particella.app.compare.workspace import CompareWorkspace

        return self._with_its_menu(self._build(CompareWorkspace))

    @cached_property
    def collection(self) -> "CollectionWorkspace":
        from particella.app.collection.workspace import CollectionWorkspace

        return self._with_its_menu(self._build(CollectionWorkspace))

    def show(self, workspace: Kind) -> Kind:
        """Bring a workspace into view, and return it."""
        if workspace is not self.shown:
            self.shown = workspace
            self.visited.add(workspace)
            self.pages.setCurrentWidget(workspace.widget)
            self.tabs.setCurrentIndex(WORKSPACES.index(workspace.name))
            self._menus.rearm()
            self.switched.emit()
            if self._for_collection and workspace.name == COLLECTION:
                place, self._for_collection = self._for_collection, None
                workspace.return_to(place)
            workspace.enter()
        return workspace

    def place(self) -> Place:
        """Where the user is."""
        place = Place(self.shown.name)
        for workspace in self._built:
            place = workspace.locate(place)
        waiting = self._for_collection
        return place._replace(collection=waiting.collection, query=waiting.query) if waiting else place

    def return_to(self, place: Place) -> None:
        """Go to a place in the piece that has just been opened. An open folder stays unless it names one."""
        self.reduce.return_to(place)
        if place.collection:
            self._for_collection = place
        self._show_tab(WORKSPACES.index(place.workspace))

    def fill_menus(self) -> None:
        menus, session = self._menus, self._context.session

        def step(text: str, steps: int, keys: Keys) -> Action:
            run = partial(session.step, steps)
            return Action("Edit", text, run, keys, enabled=lambda: session.history.can_step(steps))

        zoom = partial(Action, "View", enabled=lambda: self.shown.can_zoom)
        menus.add(
            [
                step("&Undo", -1, Keys.Undo),
                step("&Redo", 1, Keys.Redo),
                zoom("Zoom &In", lambda: self.shown.zoom(ZOOM), "+; ="),
                zoom("Zoom &Out", lambda: self.shown.zoom(1 / ZOOM), "-"),
                zoom("Zoom to &Fit", lambda: self.shown.fit(), "Ctrl+0"),
            ]
        )
        menus.add(self.reduce.actions(), self.reduce.widget)
        titles = (name.replace(key, f"&{key}", 1) for name, key in zip(WORKSPACES, MENU_LETTERS, strict=True))
        menus.add(
            Action("View", title, partial(self._show_tab, tab), f"Ctrl+{tab + 1}", starts_group=tab == 0)
            for tab, title in enumerate(titles)
        )
        # Each menu has its first entry before its workspace is built, as macOS hides an empty menu.
        menus.add(
            [
                Action(COMPARE, "Add &Files…", lambda: self.show(self.compare).list.ask_files()),
                Action(
                    COLLECTION,
                    "Open &Folder…",
                    lambda: self.show(self.collection).ask_for_folder(),
                    "Ctrl+Shift+O",
                ),
            ]
        )
        menus.menu(COMPARE).aboutToShow.connect(lambda: self._refresh_menu(self.compare))
        menus.menu(COLLECTION).aboutToShow.connect(lambda: self._refresh_menu(self.collection))

    def drop(self, paths: list[Path]) -> None:
        """Give files to the workspace that is shown. Reduce passes a folder on to Collection."""
        if paths[0].is_dir() and self.shown is self.reduce:
            self.show(self.collection)
        self.shown.drop(paths)

    def close(self) -> None:
        self._preparing.stop()
        self._importer.close()
        for workspace in self._built:
            QSettings().setValue(_columns_setting(workspace), workspace.widget.saveState())
            workspace.close()

    def _build(self, kind: type[Kind]) -> Kind:
        workspace = kind(self._context, self)
        self._built.append(workspace)
        self.pages.addWidget(workspace.widget)
        if isinstance(columns := QSettings().value(_columns_setting(workspace)), QByteArray):
            workspace.widget.restoreState(columns)
        return workspace

    def _with_its_menu(self, workspace: Kind) -> Kind:
        """Add the workspace's actions, each of which first brings it into view."""

        def run_there(run: Callable[..., object], *state: bool) -> None:
            self.show(workspace)
            run(*state)

        self._menus.add(replace(one, run=partial(run_there, one.run)) for one in workspace.actions())
        return workspace

    def _refresh_menu(self, workspace: Workspace) -> None:
        self._menus.refresh(self._menus.menu(workspace.name))

    def _show_tab(self, tab: int) -> None:
        self.show(self._in_tabs[tab]())

    def _show_what_changed(self, before: Choices) -> None:
        """Go to where an undo or redo can be seen."""
        self.show(self.reduce if before.compares_like(self._context.session.choices) else self.compare)


def _import_ahead(progress: Progress) -> None:
    for done, module in enumerate(IMPORTED_AHEAD):
        progress(done, len(IMPORTED_AHEAD))
        import_module(f"particella.app.{module}")


def _columns_setting(workspace: Workspace) -> str:
    return f"{workspace.name.lower()}/columns"

"""What a workspace is given, and what the window may ask of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSplitter

from particella.app.common.actions import Action
from particella.app.common.jobs import Jobs
from particella.app.common.notices import Notices
from particella.app.session.opener import Opener
from particella.app.session.place import Place
from particella.app.session.session import Session
from particella.app.session.transport import Transport


@dataclass(frozen=True)
class Context:
    """The parts of a window that all its workspaces share."""

    session: Session
    opener: Opener
    jobs: Jobs
    transport: Transport
    notices: Notices


class Workspace(QObject):
    """One tab of the window. A subclass sets `widget`, and overrides what applies to it."""

    name: ClassVar[str]
    can_zoom: ClassVar[bool] = False
    widget: QSplitter

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context

    def actions(self) -> list[Action]:
        """Its entries in the menus."""
        return []

    def enter(self) -> None:
        """Called each time that it comes into view."""

    def locate(self, place: Place) -> Place:
        """The place, with what this workspace knows of it filled in."""
        return place

    def return_to(self, place: Place) -> None:
        """The reverse of `locate`."""

    def zoom(self, factor: float) -> None:
        """Zoom in by this factor, or out if it is below 1."""

    def fit(self) -> None:
        """Zoom out until everything is in view."""

    def drop(self, paths: list[Path]) -> None:
        """Take the files that were dropped on the window."""
        self.context.opener.open(paths[0])

    def methods_in_use(self) -> dict[str, Any]:
        """The arguments to `citations` that stand for what it shows."""
        return {}

    def close(self) -> None:
        """Called as the window closes."""

"""Finding one's place again: in a file that is opened once more, and in the last work at a plain launch."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QObject, QSettings, Signal

from particella.app.common.actions import Action
from particella.app.session.place import START, Place
from particella.app.session.project_file import ProjectFile
from particella.app.session.stored_view import stored_place, stored_view, view_table
from particella.app.shell.workspaces import Workspaces
from particella.app.workspace.base import Context
from particella.core.reduction.recipe import presets
from particella.core.support.errors import ParticellaError
from particella.resources import EXAMPLES

SETTING = "places/version-1"  # another format takes another key, so that releases can share the settings
MOST_PLACES = 100
Visit = dict[str, Any]  # as `Places.remember` writes it


class Places(QObject):
    """Places are kept among the user's settings, so that looking around changes no file of theirs."""

    offered = Signal(str)  # a sentence on the last work, which `reopen_last_work` would open

    def __init__(
        self, context: Context, project: ProjectFile, workspaces: Workspaces, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self._opener, self._finder = context.session, context.opener, context.jobs.worker()
        self._project, self._workspaces = project, workspaces
        self._last_work: Visit | None = None
        # A piece that is opened from another workspace, or beside a folder, must not lead away from those.
        self._has_business_elsewhere = False
        project.locate = workspaces.place
        context.opener.leaving.connect(self._leave)
        context.opener.arrived.connect(self._arrive)
        context.opener.reread.connect(workspaces.return_to)

    def action(self) -> Action:
        return Action(
            "File",
            "Reopen the Last &Work",
            self.reopen_last_work,
            "Ctrl+Shift+T",
            "Go on where you were when Particella was last closed",
            enabled=lambda: self._last_work is not None,
        )

    def offer_last_work(self) -> None:
        if not (visits := _visits()):
            return

        def offer(is_there: bool) -> None:
            if is_there:
                self._last_work = visits[0]
                self.offered.emit(f"Last time you worked on {_subject_of(visits[0])}.")

        self._finder.run("Finding the last work", lambda _: _is_there(visits[0]), offer)

    def reopen_last_work(self) -> None:
        visit = self._last_work
        assert visit

        def go_on() -> None:
            if visit.get("preset") in presets() and self._session.recipe.preset_name:
                self._session.set_recipe(presets()[visit["preset"]])
            self._return_to(visit, START)

        self._opener.open(Path(visit["path"]), then=go_on)  # a project ends in `arrived` instead

    def remember(self, place: Place | None = None) -> None:
        """Note the place in the open file. An example is worth no note, unless a folder is open with it."""
        session, place = self._session, place or self._workspaces.place()
        if (path := self._path()) is None or (path.parent == EXAMPLES and not place.collection):
            return
        visit = {
            "path": str(path),
            "sha256": [session.score.sha256, self._project.sha256],
            "view": view_table(session.view, place, session.score),
            "preset": session.recipe.preset_name,
        }
        others = [one for one in _visits() if one["path"] != visit["path"]]
        QSettings().setValue(SETTING, [json.dumps(one) for one in (visit, *others)][:MOST_PLACES])

    def _path(self) -> Path | None:
        path = self._project.path or (self._session.score.path if self._session.is_open() else None)
        return path and path.absolute()

    def _leave(self) -> None:
        place = self._workspaces.place()
        self._has_business_elsewhere = place.workspace != START.workspace or place.collection is not None
        # Whoever leaves a piece by choosing the next one in Collection was not working on it there.
        self.remember(place if self._project.path else place._replace(workspace=START.workspace))

    def _arrive(self, saved: Place | None) -> None:
        """Go to where the file was left, or to where a project was `saved` if it has changed since."""
        visit = next((one for one in _visits() if one["path"] == str(self._path())), None)
        if visit and saved is None:
            self._return_to(visit, START, keeps_collection=self._has_business_elsewhere)
        elif visit and saved and self._project.path and visit["sha256"][1] == self._project.sha256:
            self._return_to(visit, saved)
        elif saved:
            self._workspaces.return_to(saved)

    def _return_to(self, visit: Visit, place: Place, keeps_collection: bool = False) -> None:
        """`place` serves if the visit cannot be read, as when a later release has written it."""
        session = self._session
        with suppress(ParticellaError):
            place = stored_place(visit["view"], session.score)
            if visit["sha256"][0] == session.score.sha256:  # voices are known by their numbers
                view = stored_view(visit["view"], session.score)
                session.set_view(replace(view, selection=session.selection))
        if keeps_collection:
            place = place._replace(workspace=START.workspace, collection=None)
        self._workspaces.return_to(place)


def _visits() -> list[Visit]:
    """The latest first."""
    visits = []
    for text in cast(list[str], QSettings().value(SETTING, [], list)):
        with suppress(ValueError, TypeError):
            match json.loads(text):
                case {"path": str(), "sha256": [_, _], "view": {"place": dict()}} as visit:
                    visits.append(cast(Visit, visit))
    return visits


def _is_there(visit: Visit) -> bool:
    with suppress(OSError):
        return Path(visit["path"]).is_file()
    return False


def _subject_of(visit: Visit) -> str:
    path = Path(visit["path"])
    return "a folder in Collection" if path.parent == EXAMPLES else path.name

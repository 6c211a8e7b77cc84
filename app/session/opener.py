"""Opening pieces and projects. What is open stays until the new one has loaded and no work would be lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from particella.app.common.actions import Action
from particella.app.common.dialogs import MUSIC_PATTERNS, Button, ask_open, ask_question
from particella.app.common.jobs import Jobs
from particella.app.common.notices import Notices
from particella.app.common.recent import remember_file
from particella.app.session.carrying import Lost
from particella.app.session.loading import Loaded, NoteFinder, another_piece, same_piece, saved_project
from particella.app.session.place import START
from particella.app.session.project_file import ProjectFile
from particella.app.session.session import Session
from particella.core.formats.reading import read, read_in_grid
from particella.core.model.score import AS_WRITTEN, Reading
from particella.core.project.opening import SourceMissing, open_project
from particella.core.project.project import Project, losses_of
from particella.core.support.documents import PROJECT_SUFFIX
from particella.core.support.errors import Progress
from particella.core.support.files import same_file
from particella.resources import EXAMPLES

Sequel = Callable[[], object] | None
EXAMPLE_TITLES = {
    "band.mid": "A Band Arrangement",
    "k545.mid": "Mozart, Sonata K. 545",
    "beethoven-5.krn": "Beethoven, Symphony No. 5",
}


class Opener(QObject):
    leaving = Signal()  # the open file, for another
    arrived = Signal(object)  # at a file, with no passage asked for: a project's own `Place`, or None
    reread = Signal(object)  # the open piece: the `Place` where the user was

    def __init__(
        self, session: Session, project: ProjectFile, jobs: Jobs, notices: Notices, window: QWidget
    ) -> None:
        super().__init__(window)
        self._session, self._project, self._notices, self._window = session, project, notices, window
        self._worker = jobs.worker()

    def actions(self) -> list[Action]:
        keys = QKeySequence.StandardKey.Open
        return [
            Action("File", "&Open…", self.ask_and_open, keys, "Open a MIDI file, a score or a project"),
            *(
                Action("File/Open E&xample", title, partial(self.open, EXAMPLES / name))
                for name, title in EXAMPLE_TITLES.items()
            ),
            Action(
                "File",
                "Reloa&d the Piece",
                self.reload,
                "Ctrl+R",
                "Read its file again after correcting it; pins follow their notes",
                enabled=self._session.is_open,
            ),
        ]

    def ask_and_open(self) -> None:
        kinds = f"Pieces and projects ({MUSIC_PATTERNS} *{PROJECT_SUFFIX});;All files (*)"
        if path := ask_open(self._window, "Open", kinds):
            self.open(path)

    def open(
        self,
        path: Path,
        select: NoteFinder | None = None,
        reading: Reading | None = None,
        then: Sequel = None,
    ) -> None:
        """Open a project, or a piece with the present recipe. The piece that is open keeps the work on it.

        `reading` is that in which `select` finds its notes. Once a piece is shown, `then` is called.
        """
        open_path = self._session.score.path if self._session.is_open() else None
        if path.suffix.lower() == PROJECT_SUFFIX:
            self.open_project(path)
        elif open_path and same_file(path, open_path):
            self.reload(reading.repeats if reading else None, select, then)
        else:
            self._open_piece(path, select, reading, then)

    def reload(
        self, repeats: bool | None = None, select: NoteFinder | None = None, then: Sequel = None
    ) -> None:
        """Read the open piece's file again, perhaps with other repeats. Ask first if pins would be lost."""
        session = self._session
        shown, choices, view, path = session.score, session.choices, session.view, session.score.path
        assert path

        def load(progress: Progress) -> Loaded:
            old = choices.barred(shown)
            reading = old.reading if repeats is None else old.reading._replace(repeats=repeats)
            return same_piece(read(path, *reading, progress=progress), old, choices, view, select, progress)

        def show(loaded: Loaded) -> None:
            if not session.choices.same_as(choices):  # edited while it was loading
                self.reload(repeats, select, then)
            elif self._accepts_loss(loaded.lost):
                place = self._project.locate()._replace(workspace=START.workspace, collection=None)
                if loaded.reduction.score.reading.repeats != shown.reading.repeats:
                    place = place._replace(seconds=None)  # its times now fall on other music
                session.begin(loaded)
                if not select:
                    self.reread.emit(place)
                if then:
                    then()

        self._worker.run(f"Opening {path.name}", load, show)

    def open_project(
        self, path: Path, source: Path | None = None, recovered: Callable[[], object] | None = None
    ) -> None:
        """Open a project, whose piece may have moved to `source`.

        With `recovered`, it is a recovery copy: it opens as unsaved work, and then that is called.
        """

        def load(progress: Progress) -> tuple[Project, Loaded] | None:
            try:
                project = open_project(path, source, progress)
            except SourceMissing:
                return None
            return project, saved_project(project, path)

        def show(found: tuple[Project, Loaded] | None) -> None:
            if found is None:
                self._notices.tell(f"{path.name}: its source has moved, and is not in the project's folder.")
                if moved := ask_open(self._window, f"Find the source of {path.name}"):
                    self.open_project(path, moved, recovered)
            elif self._project.may_leave(True, partial(self.open_project, path, source, recovered)):
                project, loaded = found
                self._begin(loaded)
                if recovered:
                    recovered()
                else:
                    remember_file(path)
                    # Saving must not drop what was lost from the only file that has it.
                    if not (project.lost_pins or project.lost_labels):
                        self._project.adopt(path, project.file_sha256)
                self.arrived.emit(loaded.place)

        self._worker.run(f"Opening {path.name}", load, show)

    def _open_piece(
        self, path: Path, select: NoteFinder | None, reading: Reading | None, then: Sequel
    ) -> None:
        """A piece that has sections in Compare opens in their bars, unless `reading` has other repeats."""
        session, before = self._session, self._session.choices_on_leaving()
        section = next((one for one in before.compare_pieces if one.bars and one.path == path), None)
        read_as, grid = reading or AS_WRITTEN, None
        if section and (reading is None or reading.repeats == section.reading.repeats):
            read_as, grid = section.reading, section.grid

        def load(progress: Progress) -> Loaded:
            return another_piece(read_in_grid(path, read_as, grid, progress), before, select, progress)

        def show(loaded: Loaded) -> None:
            if self._project.may_leave(False, partial(show, loaded)):
                chosen_meanwhile = session.choices_on_leaving().carried_over(
                    loaded.choices.pins, loaded.choices.beats
                )
                self._begin(loaded)
                session.edit(chosen_meanwhile)
                remember_file(path)
                if then:
                    then()
                elif not select:
                    self.arrived.emit(None)

        self._worker.run(f"Opening {path.name}", load, show)

    def _begin(self, loaded: Loaded) -> None:
        self.leaving.emit()
        self._project.forget()
        self._session.begin(loaded)

    def _accepts_loss(self, lost: Lost) -> bool:
        losses = losses_of(lost.pins, lost.labels)
        if lost.corrections:
            losses.append("a corrected chord or key no longer has its bar")
        if not losses:
            return True
        question = f"In this reading of {self._session.score.name}, {', and '.join(losses)}. Go on?"
        return ask_question(self._window, question, {Button.Discard: "Go On"}) == Button.Discard

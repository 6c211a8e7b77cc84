"""Saving the session as a project, and the questions that keep work from being lost."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from particella.app.common.actions import Action
from particella.app.common.dialogs import Button, ask_question, ask_save
from particella.app.common.jobs import Jobs, Worker
from particella.app.common.notices import Notices
from particella.app.common.recent import remember_file
from particella.app.session.place import START, Place
from particella.app.session.session import Session
from particella.app.session.state import Choices
from particella.app.session.stored_view import project_view_table
from particella.core.model.score import Score
from particella.core.project.project import Project, ProjectChanged, loss_on_reopening
from particella.core.support.documents import PROJECT_SUFFIX
from particella.core.support.errors import Progress
from particella.core.support.files import same_file

RETRY_MS = 50
Then = Callable[[], object]


@dataclass(frozen=True)
class _Request:
    """One attempt to save, with the answers that the user has given so far."""

    path: Path
    then: Then | None
    accepts_loss: bool = False
    replaces_changes: bool = False


@dataclass(frozen=True)
class _Loss:
    sentence: str


class ProjectFile(QObject):
    changed = Signal()  # whether there is unsaved work, or where it is saved

    def __init__(self, session: Session, jobs: Jobs, notices: Notices, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._jobs, self._notices, self._window = session, jobs, notices, window
        self.path: Path | None = None
        self.locate: Callable[[], Place] = lambda: START  # the window says where the user is
        self.sha256: str | None = None  # of the file, as this window last read or wrote it
        self._saved: tuple[Choices, object] | None = None  # what it holds, and of which source
        self._saver: Worker | None = None
        self._study = object()  # replaced on opening another, which a late save must not claim
        session.edited.connect(self.changed)
        session.opened.connect(self.changed)

    def actions(self) -> list[Action]:
        entry = partial(Action, "File", enabled=self._session.is_open)
        return [
            entry("&Save Project", self.save, QKeySequence.StandardKey.Save, starts_group=True),
            entry("Save Project &As…", partial(self.save, ask=True), "Ctrl+Shift+S"),
        ]

    @property
    def has_unsaved_work(self) -> bool:
        """Whether closing would lose something. Trying presets on a piece is not yet work."""
        session = self._session
        if not session.is_open():
            return False
        if self._saved:
            choices, source = self._saved
            return not choices.same_as(session.choices) or source != _source_of(session.score)
        has_own_recipe = session.recipe.preset_name is None
        return has_own_recipe or bool(session.choices.compare_pieces) or self._has_work_on_the_piece()

    def adopt(self, path: Path, sha256: str | None) -> None:
        """Take note that the session is now as this file holds it."""
        self._note_saved(path, sha256, self._session.choices, self._session.score)

    def forget(self) -> None:
        """Take note that the session belongs to no project."""
        self.path = self.sha256 = self._saved = None
        self._study = object()
        self.changed.emit()

    def snapshot(self) -> Callable[[Progress], Project]:
        """Work that gives the session as it is at this moment."""
        latest, choices, view = self._session.latest(), self._session.choices, self._session.view
        settings, place, score = choices.compare_settings, self.locate(), self._session.score
        return lambda progress: Project(
            latest(progress),
            choices.export,
            choices.compare_pieces,
            settings.for_matrix,
            project_view_table(view, place, score, settings),
            choices.versions,
        )

    def save(self, ask: bool = False, then: Then | None = None) -> None:
        """Save in the background, and call `then` if that succeeds."""
        if self._saver and self._saver.busy:  # its outcome decides where this goes, and what it expects there
            QTimer.singleShot(RETRY_MS, self, partial(self.save, ask, then))
        elif path := (self._ask_where() if ask or self.path is None else self.path):
            self._write(_Request(path, then))

    def may_leave(self, everything: bool, after_saving: Then) -> bool:
        """Ask about unsaved work. If the user saves it, give False now and call `after_saving` later.

        The recipe and Compare's pieces carry over to another piece, so they count only with `everything`.
        """
        if not self.has_unsaved_work or not (everything or self._has_work_on_the_piece()):
            return True
        question = f"Save your work on {self._session.score.name} as a project?"
        answer = ask_question(self._window, question, {Button.Save: "", Button.Discard: ""})
        if answer == Button.Save:
            self.save(then=after_saving)
        return answer == Button.Discard

    def _has_work_on_the_piece(self) -> bool:
        is_renumbered = self._session.score.reading.first_bar is not None
        return bool(self.path) or is_renumbered or self._session.choices.holds_work_on_the_piece()

    def _ask_where(self) -> Path | None:
        name = Path(self._session.score.name).stem + PROJECT_SUFFIX
        return ask_save(self._window, "Save Project", name, f"Projects (*{PROJECT_SUFFIX})")

    def _write(self, request: _Request) -> None:
        path, choices, score, study = request.path, self._session.choices, self._session.score, self._study
        snapshot, is_own_file = self.snapshot(), self.path is not None and same_file(path, self.path)
        expected_sha256 = self.sha256 if is_own_file and not request.replaces_changes else None

        def work(progress: Progress) -> str | _Loss | ProjectChanged:
            project = snapshot(progress)
            if not request.accepts_loss and (loss := loss_on_reopening(project, path, progress)):
                return _Loss(loss)
            try:
                return project.save(path, expected_sha256)
            except ProjectChanged as conflict:
                return conflict

        def done(outcome: str | _Loss | ProjectChanged) -> None:
            if isinstance(outcome, str):
                remember_file(path)
                self._notices.confirm_saved(path)
            if study is not self._study:
                if not isinstance(outcome, str):
                    self._notices.tell(f"{path.name} was not saved.")
            elif isinstance(outcome, _Loss):
                self._ask_about_loss(outcome, request)
            elif isinstance(outcome, ProjectChanged):
                self._ask_about_conflict(outcome, request)
            else:
                self._note_saved(path, outcome, choices, score)
                if request.then:
                    request.then()

        self._saver = self._jobs.run_to_end(f"Saving {path.name}", work, done)

    def _ask_about_loss(self, loss: _Loss, request: _Request) -> None:
        question = f"{loss.sentence} Save the project all the same?"
        if ask_question(self._window, question, {Button.Save: ""}) == Button.Save:
            self._write(replace(request, accepts_loss=True))

    def _ask_about_conflict(self, conflict: ProjectChanged, request: _Request) -> None:
        question = f"{conflict} Save your work under another name, or replace those changes?"
        answer = ask_question(self._window, question, {Button.Save: "Save As…", Button.Discard: "Replace"})
        if answer == Button.Save:
            self.save(ask=True, then=request.then)
        elif answer == Button.Discard:
            self._write(replace(request, replaces_changes=True))

    def _note_saved(self, path: Path, sha256: str | None, choices: Choices, score: Score) -> None:
        self.path, self.sha256, self._saved = path, sha256, (choices, _source_of(score))
        self.changed.emit()


def _source_of(score: Score) -> object:
    return score.sha256, score.reading

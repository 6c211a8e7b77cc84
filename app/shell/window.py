"""The shell: menus, the transport, the three workspaces, messages and progress."""

from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHBoxLayout,
    QMainWindow,
    QVBoxLayout,
    QWidget,
)

from particella.app.common.actions import Action
from particella.app.common.dialogs import Button, ask_question
from particella.app.common.jobs import Jobs
from particella.app.common.notices import Notices
from particella.app.common.recent import recent_files
from particella.app.reduce.exports import Exports
from particella.app.session.opener import Opener
from particella.app.session.play_menu import play_menu
from particella.app.session.project_file import ProjectFile
from particella.app.session.recovery import Recovery
from particella.app.session.session import Session
from particella.app.session.transport import Transport
from particella.app.shell.help import help_actions
from particella.app.shell.menus import Menus
from particella.app.shell.places import Places
from particella.app.shell.workspaces import Workspaces
from particella.app.workspace.base import Context
from particella.core.model.names import piece_title
from particella.resources import EXAMPLES
from particella.widgets.common.notices import Banner, BusyBar
from particella.widgets.common.theme import plain_label

FIRST_SIZE = QSize(1440, 860)
NOTICE_MS = 3000
PRESSED_BY_SPACE = QAbstractButton, QAbstractItemView, QComboBox
FIRST_EXAMPLE = EXAMPLES / "band.mid"


class MainWindow(QMainWindow):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.banner, self.busy_bar, self.summary = Banner(), BusyBar(), plain_label()
        notices = self.notices = Notices(self)
        jobs = self.jobs = Jobs(notices, self)
        session = self.session = Session(jobs, notices, self)
        self.project = ProjectFile(session, jobs, notices, self)
        self.opener = Opener(session, self.project, jobs, notices, self)
        self.recovery = Recovery(session, self.project, self.opener, jobs, self)
        self.transport = Transport(session, notices, self)
        context = Context(session, self.opener, jobs, self.transport, notices)
        self.menus = Menus(self)
        self.workspaces = Workspaces(context, self.menus, self)
        self.reduce = self.workspaces.reduce
        self.exports = Exports(context, self.project, self.reduce.widget)
        self.places = Places(context, self.project, self.workspaces, self)
        self._asks_on_closing, self._is_closed = True, False
        self._tabbed_to: QWidget | None = None
        self._lay_out()
        self._fill_menus()

        self.reduce.widget.export_button.clicked.connect(self.exports.export)
        self.reduce.summarised.connect(self.summary.setText)
        notices.confirmed.connect(lambda text: self.statusBar().showMessage(text, NOTICE_MS))
        notices.told.connect(self.banner.show_message)
        jobs.newest_changed.connect(self.busy_bar.show_work)
        jobs.newest_progressed.connect(self.busy_bar.show_progress)
        self.busy_bar.cancel_asked.connect(jobs.cancel_newest)
        session.opened.connect(self.banner.hide)
        session.renumbered.connect(self.banner.hide)  # it may say that the bars are estimated
        self.places.offered.connect(self.banner.offer_reopening)
        self.banner.accepted.connect(self.places.reopen_last_work)
        self.project.changed.connect(self._show_title)
        self.workspaces.switched.connect(self._on_switched)
        self.setAcceptDrops(True)
        self.setWindowTitle("Particella")
        self.opener.open(path or FIRST_EXAMPLE, then=None if path else self.places.offer_last_work)
        QTimer.singleShot(0, self, self.recovery.offer)

    def close_without_asking(self) -> None:
        """Close at once, and leave any unsaved work for the next launch to offer."""
        self._asks_on_closing = False
        while dialog := QApplication.activeModalWidget():
            dialog.close()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_closed:
            return
        if self._asks_on_closing and not self._may_close():
            event.ignore()
            return
        self._is_closed = True
        self.places.remember()
        self.recovery.close(keep_work=not self._asks_on_closing)
        self.transport.close()
        self.jobs.close()
        self.workspaces.close()
        QSettings().setValue("geometry", self.saveGeometry())

    def focusNextPrevChild(self, forward: bool) -> bool:
        moved = super().focusNextPrevChild(forward)
        self._tabbed_to = self.focusWidget()
        return moved

    def event(self, event: QEvent) -> bool:
        """Space plays, except on a button or a list that was reached by Tab, where it presses."""
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        is_on_control = (
            is_key and isinstance(self._tabbed_to, PRESSED_BY_SPACE) and self._tabbed_to.hasFocus()
        )
        if is_on_control and cast(QKeyEvent, event).text() == " ":
            event.accept()
            return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.workspaces.drop(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def _may_close(self) -> bool:
        question = "A file is still being saved. Close now, and go without it?"
        if self.jobs.is_saving and ask_question(self, question, {Button.Close: ""}) != Button.Close:
            return False
        return self.project.may_leave(everything=True, after_saving=self.close)

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.setContentsMargins(0, 2, 8, 2)
        top.addWidget(self.transport.widget, 1)
        top.addWidget(self.workspaces.tabs)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.banner)
        column.addWidget(self.workspaces.pages, 1)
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
        opening, *rest = self.opener.actions()
        self.menus.add([opening])
        self.menus.menu("File/Open &Recent").aboutToShow.connect(self._list_recent_files)
        self.menus.add([self.places.action()])
        self.menus.add([*rest, *self.project.actions(), *self.exports.actions(), *play_menu(self.transport)])
        self.workspaces.fill_menus()
        self.menus.add(help_actions(self.session, self, self._methods_in_use))
        self.menus.add(
            [Action("File", "&Quit", self.close, QKeySequence.StandardKey.Quit, starts_group=True)]
        )

    def _list_recent_files(self) -> None:
        menu = self.menus.menu("File/Open Recent")
        menu.clear()
        for path in recent_files():
            menu.addAction(path.name.replace("&", "&&"), partial(self.opener.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _methods_in_use(self) -> dict[str, Any]:
        return {key: value for one in self.workspaces.visited for key, value in one.methods_in_use().items()}

    def _on_switched(self) -> None:
        self.statusBar().clearMessage()
        self.summary.setVisible(self.workspaces.shown is self.reduce)

    def _show_title(self) -> None:
        if self.session.is_open():
            names = [piece_title(self.session.score)]
            if self.project.path:
                names.append(self.project.path.name)
            self.setWindowTitle(" – ".join(names).replace("[*]", "[*][*]") + "[*] – Particella")
            self.setWindowModified(self.project.has_unsaved_work)

"""Starts Qt and shows the window."""

import ctypes
import gc
import platform
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from particella.core.support.errors import ParticellaError
from particella.resources import FOLDER

SIGNAL_POLL_MS = 200
THREAD_TURN_SECONDS = 0.0005  # a tenth of Python's own
M_ARENA_MAX = -8  # from glibc's malloc.h
ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP")  # Windows lacks the last


class Application(QApplication):
    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        """Report the files that macOS sends as events: those double-clicked, or dropped on the Dock."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def prepare_threads() -> None:
    """Keep the window quick and small while workers run beside it."""
    # Each call into Qt gives up the interpreter's lock, and a busy worker hands it back only after this long.
    sys.setswitchinterval(THREAD_TURN_SECONDS)
    # Each thread may then reuse what the others free. On 400,000 notes, the peak falls from 470 to 370 MB.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def run_window(path: Path | None) -> int:
    """Show the window on a piece or a project, until it closes. Returns the exit status."""
    prepare_threads()
    application = Application(["particella"])
    QApplication.setOrganizationName("Particella")
    QApplication.setApplicationName("Particella")
    QApplication.setWindowIcon(QIcon(str(FOLDER / "icons" / "particella.svg")))
    from particella.app.shell.window import MainWindow  # most of the launch's imports

    window = MainWindow(path)
    application.file_opened.connect(window.opener.open)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Show whatever a slot has raised as a message."""
        if isinstance(error, ParticellaError):
            window.notices.tell(str(error))
        else:
            sys.__excepthook__(kind, error, trace)
            window.notices.tell(f"Particella hit a fault of its own ({error!r}); please report it.")

    sys.excepthook = report
    for ending in signal.Signals:
        if ending.name in ENDINGS and signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close_without_asking))
    poll = QTimer(window, interval=SIGNAL_POLL_MS)  # Python handles signals only while it runs
    poll.timeout.connect(lambda: None)
    poll.start()
    window.show()
    gc.freeze()  # a pass over all that the launch has made would stall the window
    gc.enable()
    return application.exec()

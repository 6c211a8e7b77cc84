"""Starts Qt and shows the window."""

import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from particella.core.errors import ParticellaError
from particella.resources import FOLDER

SIGNAL_POLL_MS = 200


def run_window(path: Path | None) -> int:
    application = QApplication.instance() or QApplication(["particella"])
    QApplication.setOrganizationName("Particella")
    QApplication.setApplicationName("Particella")
    QApplication.setWindowIcon(QIcon(str(FOLDER / "icons" / "particella.svg")))
    from particella.app.window import MainWindow

    window = MainWindow(path)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Qt hands this whatever a slot raises."""
        if isinstance(error, ParticellaError):
            window.session.tell(str(error))
        else:
            sys.__excepthook__(kind, error, trace)
            window.session.tell(f"Particella hit a fault of its own ({error!r}); please report it.")

    sys.excepthook = report
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close_without_asking))
    poll = QTimer(window, interval=SIGNAL_POLL_MS)  # Python handles signals only while it runs
    poll.timeout.connect(lambda: None)
    poll.start()
    window.show()
    return application.exec()

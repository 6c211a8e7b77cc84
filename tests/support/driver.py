"""Works the real window with mouse and keys, as a user would."""

import time
from contextlib import contextmanager
from unittest import mock

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QStyle, QStyleOptionSlider

from particella.app.shell.window import MainWindow
from particella.core.reduction.recipe import as_recipe

LEFT = Qt.MouseButton.LeftButton


def keep_settings_in(folder):
    QCoreApplication.setOrganizationName("Particella")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    QSettings().setValue("recovery_folder", str(folder / "recovery"))


def choosing(path):
    """Answer every file dialog with this path."""
    answer = mock.Mock(return_value=(str(path), ""))
    return mock.patch.multiple(QFileDialog, getOpenFileName=answer, getSaveFileName=answer)


@contextmanager
def answering(*buttons):
    """Answer questions with these buttons in turn, and then with the last. Gives the questions asked."""
    asked = []

    def answer(box):
        asked.append(box.text())
        return buttons[min(len(asked), len(buttons)) - 1]

    with mock.patch.object(QMessageBox, "exec", answer):
        yield asked


def pause(seconds):
    """Unlike QTest.qWait, this lets worker threads run."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.001)


def move_held(widget, point):
    position = QPointF(point)
    move = QMouseEvent(
        QEvent.Type.MouseMove, position, widget.mapToGlobal(position), Qt.NoButton, LEFT, Qt.NoModifier
    )
    QApplication.sendEvent(widget, move)


def drag(widget, start, end, midway=lambda: None):
    QTest.mousePress(widget, LEFT, pos=start)
    for step in range(1, 5):
        pause(0.015)  # pyqtgraph ignores moves that come faster than 100 a second
        move_held(widget, start + (end - start) * (step / 4))
    midway()
    QTest.mouseRelease(widget, LEFT, pos=end)


def double_click(widget, point):
    """QTest's own leaves out the first click and the last release, and pyqtgraph acts on releases."""
    QTest.mouseClick(widget, LEFT, pos=point)
    QTest.mouseDClick(widget, LEFT, pos=point)
    QTest.mouseRelease(widget, LEFT, pos=point)


def handle_of(slider):
    option = QStyleOptionSlider()
    slider.initStyleOption(option)
    return slider.style().subControlRect(QStyle.CC_Slider, option, QStyle.SC_SliderHandle, slider).center()


@contextmanager
def in_dialog(*steps):
    """Do these things to the next dialog, once it is really open. It is cancelled if they leave it open."""
    failures = []

    def work():
        dialog = QApplication.activeModalWidget()
        try:
            for step in steps:
                step(dialog)
        except Exception as failure:
            failures.append(failure)
        if dialog.isVisible():
            dialog.reject()

    QTimer.singleShot(0, work)
    yield
    if failures:
        raise failures[0]


def pick(box, name):
    """Choose an entry of a `GroupedBox`."""
    box.show_entry(name)
    assert box.name == name
    box.activated.emit(box.currentIndex())


def typing(text):
    """A step for `in_dialog`: type over what is in the box that has the focus. End with \\r for Return."""

    def step(dialog):
        dialog.focusWidget().selectAll()
        QTest.keyClicks(dialog.focusWidget(), text)

    return step


def exporting(target, *steps):
    """Answer the Export dialog: choose a format, do any other `steps`, and press Save As."""
    return in_dialog(lambda dialog: pick(dialog.format_box, target), *steps, lambda dialog: dialog.accept())


class Driver:
    def __init__(self, path=None, preset=None, size=(1280, 720)):
        self.window = MainWindow(path)
        self.session, self.page = self.window.session, self.window.reduce.widget
        self.workspaces = self.window.workspaces
        self.view, self.panel = self.page.view, self.page.recipe_panel
        self.window.showNormal()
        self.window.resize(*size)
        self.window.activateWindow()
        self.settle()
        if preset:
            self.session.set_recipe(as_recipe(preset))
            self.settle()

    @property
    def shown(self):
        """The reduction that the rolls draw."""
        return self.view.contents.reduction

    @property
    def message(self):
        return self.window.banner.label.text() if self.window.banner.isVisible() else ""

    def settle(self, linger_seconds=0.06, patience_seconds=120):
        deadline = time.monotonic() + patience_seconds
        while self.window.jobs.running:
            assert time.monotonic() < deadline, "the window stayed busy"
            pause(0.002)
        pause(linger_seconds)

    def open(self, path):
        self.window.opener.open(path)
        self.settle()

    def entry(self, text):
        titles = {menu.menuAction() for menu in self.window.findChildren(QMenu)}
        actions = set(self.window.findChildren(QAction)) - titles
        (action,) = [action for action in actions if action.text().replace("&", "").rstrip("…") == text]
        return action

    def command(self, text):
        self.entry(text).trigger()
        self.settle()

    def export(self, path, target="mid", *steps):
        with choosing(path), exporting(target, *steps):
            self.command("Export")

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def point(self, strip, local):
        return self.view.mapFromScene(strip.mapToScene(QPointF(local)))

    def note_point(self, note):
        return self.point(self.view.original, self.view.original.centre_of(note))

    def reduced_point(self, row):
        roll, score = self.view.reduced, self.shown.reduced
        middle = (score.onset_seconds[row] + score.end_seconds[row]) / 2
        return self.point(roll, QPointF(roll.x_of(middle), roll.y_of(score.pitch[row])))

    def ruler_point(self, seconds):
        return self.point(self.view.ruler, QPointF(self.view.ruler.x_of(seconds), 8))

    def pixels(self, strip):
        """The colours of a row of the roll view, as an array of 0xAARRGGBB."""
        image = self.view.grab(self.view.mapFromScene(strip.sceneBoundingRect()).boundingRect()).toImage()
        return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()

    def colours_drawn(self, strip):
        return {QColor(value).name() for value in np.unique(self.pixels(strip)).tolist()}

    def hover(self, point, view=None):
        viewport = (view or self.view).viewport()
        pause(0.015)
        QTest.mouseMove(viewport, point + QPoint(1, 0))
        pause(0.015)
        QTest.mouseMove(viewport, point)

    def click(self, point, settle=True):
        QTest.mouseClick(self.view.viewport(), LEFT, pos=point)
        if settle:
            self.settle()

    def drag(self, start, end):
        self.hover(start)
        drag(self.view.viewport(), start, end)
        self.settle()

    def close(self):
        if self.window is not None:
            with answering(QMessageBox.Discard):
                self.window.close()
            self.window.deleteLater()
            self.window = None
            pause(0.01)

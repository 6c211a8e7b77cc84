"""Seeded random use of the whole window: menu entries, controls, clicks, drags and keys."""

import random
import shutil
from contextlib import ExitStack
from unittest import mock

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
)

from particella.core.support.errors import ParticellaError
from particella.resources import EXAMPLES
from particella.widgets.compare.variation_chart import VariationChart
from particella.widgets.staff.staff_pane import StaffPane
from particella.widgets.timeline.span_editor import SpanEditor
from tests.benchmarks.common import large_piece
from tests.support import played_waltz
from tests.support.builders import midi_bytes
from tests.support.driver import LEFT, double_click, drag, pause
from tests.support.score_driver import turn_wheel

KEYS = (Qt.Key_Left, Qt.Key_Right, Qt.Key_Up, Qt.Key_Down, Qt.Key_PageDown, Qt.Key_Tab, Qt.Key_Delete)
TYPED = (
    "",
    "3-6",
    "9",
    "200-100",
    "C4 D4 E4 F4 G4 A4",
    "H2 ?",
    "<b>é</b>",
    "2, 5",
    "V65/V",
    "f#: iio6",
    "Bb7/D",
    "g",
    "markers",
    "A=1-2, B=3-4",
    "6/8",
)
FITTING_FILES = {"The Score of This Performance": "written.mid", "Load Beats": "beats.txt"}
CONTROLS = (QAbstractButton, QAbstractSpinBox, QComboBox, QSlider, QLineEdit, QTabBar, QAbstractItemView)


class Monkey:
    def __init__(self, user, folder, seed):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        self.faults = []
        self._moves = {self._menu: 3, self._control: 4, self._canvas: 4, self._span: 1, self._chart: 1}
        self._moves |= {self._label: 1, self._version: 1, self._beats: 1, self._point_and_fold: 1}
        shutil.copytree(EXAMPLES, folder / "pieces")
        (folder / "pieces" / "large.mid").write_bytes(large_piece(4000))
        (folder / "pieces" / "empty.mid").write_bytes(midi_bytes([]))
        (folder / "pieces" / "bad.mid").write_text("not music")
        (folder / "pieces" / "played.mid").write_bytes(played_waltz.played_bytes())
        (folder / "pieces" / "written.mid").write_bytes(played_waltz.written_bytes())
        (folder / "pieces" / "beats.txt").write_text(played_waltz.instants())
        (folder / "out").mkdir()

    def run(self, count):
        """Returns the exceptions that were not messages for the user."""
        with ExitStack() as stack:
            for patch in self._answers():
                stack.enter_context(patch)
            for _ in range(count):
                try:
                    self.random.choices(list(self._moves), list(self._moves.values()))[0]()
                except ParticellaError:
                    continue
                finally:
                    self._close_popups()
                    self.user.settle(0) if self.random.random() < 0.5 else pause(0.002)
            self.user.settle()
        return self.faults

    def _answers(self):
        choice, pieces = self.random.choice, self.folder / "pieces"

        def any_file(_parent=None, title="", *_):
            if title in FITTING_FILES and self.random.random() < 0.7:
                return str(pieces / FITTING_FILES[title]), ""
            return str(choice(sorted([*pieces.iterdir(), *self.folder.glob("out/*.*")]))), ""

        def save_name(_parent, _title, suggested, *_):
            return str(self.folder / "out" / suggested.replace("\\", "/").rpartition("/")[2]), ""

        def record(_kind, error, _trace):
            if not isinstance(error, ParticellaError):
                self.faults.append(error)

        buttons = QMessageBox.Save, QMessageBox.Discard, QMessageBox.Cancel
        yield mock.patch("sys.excepthook", record)
        yield mock.patch(
            "particella.app.collection.folder_index.own_index_path", lambda _: self.folder / "own.index"
        )
        yield mock.patch.object(QFileDialog, "getOpenFileName", any_file)
        yield mock.patch.object(QFileDialog, "getOpenFileNames", lambda *_: ([any_file()[0]], ""))
        yield mock.patch.object(QFileDialog, "getSaveFileName", save_name)
        yield mock.patch.object(
            QFileDialog, "getExistingDirectory", lambda *_: str(choice([pieces, self.folder / "out"]))
        )
        yield mock.patch.object(QInputDialog, "getInt", lambda *_: (self.random.randrange(40), True))
        yield mock.patch.object(QInputDialog, "getText", lambda *_, **__: (choice(TYPED), True))
        yield mock.patch.object(QInputDialog, "getItem", lambda *_: (choice(("3/4", *TYPED[-3:])), True))
        yield mock.patch.object(QMessageBox, "exec", lambda _: choice(buttons))
        yield mock.patch.object(QMessageBox, "about", lambda *_: None)
        yield mock.patch.object(QDialog, "exec", lambda dialog: self._fill_in(dialog))
        yield mock.patch.object(QMenu, "exec", lambda *_: None)

    def _fill_in(self, dialog):
        """Work a few of a dialog's controls, and then mostly leave it by Cancel."""
        controls = [one for kind in (QComboBox, QCheckBox, QLineEdit) for one in dialog.findChildren(kind)]
        for control in self.random.sample(controls, min(3, len(controls))):
            self._work(control)
        if self.random.random() < 0.4:
            dialog.accept()
        return dialog.result()

    def _close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # or their entries would be found

    def _pick(self, *kinds):
        found = [one for kind in kinds for one in self.user.window.findChildren(kind)]
        return self.random.choice([one for one in found if one.isVisible() and one.isEnabled()] or [None])

    def _point(self, widget):
        return QPoint(self.random.randrange(widget.width() + 1), self.random.randrange(widget.height() + 1))

    def _menu(self):
        entries = [one for menu in self.user.window.findChildren(QMenu) for one in menu.actions()]
        menus = {menu.menuAction() for menu in self.user.window.findChildren(QMenu)}
        self.random.choice(
            [one for one in entries if one.text() not in ("", "&Quit") and one not in menus]
        ).trigger()

    def _control(self):
        self._work(self._pick(*CONTROLS))

    def _work(self, control):
        if isinstance(control, QComboBox) and control.count():
            control.setCurrentIndex(place := self.random.randrange(control.count()))
            control.activated.emit(place)
            control.textActivated.emit(control.itemText(place))
        elif isinstance(control, QAbstractSpinBox):
            control.stepBy(self.random.randint(-8, 8))
        elif isinstance(control, QSlider):
            control.setValue(self.random.randint(control.minimum(), control.maximum()))
        elif isinstance(control, QLineEdit):
            control.setText(self.random.choice(TYPED))
            QTest.keyClick(control, Qt.Key_Return)
        elif isinstance(control, QAbstractButton):
            control.click()
        else:
            surface = control.viewport() if isinstance(control, QAbstractItemView) else control
            point = self._point(surface)
            click = self.random.choice([QTest.mouseClick] * 4 + [QTest.mouseDClick])
            click(surface, LEFT, pos=QPoint(point.x(), point.y() % 120))

    def _span(self):
        """Retype a chord or a key, or drag its start. Blind clicks would seldom hit these low lanes."""
        user, harmony = self.user, self.user.window.reduce.harmony
        lane = self.random.choice([harmony.keys, harmony.chords])
        if not lane.spans:
            user.entry("Show Keys and Chords").trigger()
            return
        start = user.point(
            lane, lane.box_of(self.random.randrange(len(lane.spans))).topLeft() + QPointF(2, 8)
        )
        if self.random.random() < 0.5:
            drag(user.view.viewport(), start, start + QPoint(self.random.randint(-40, 40), 0))
        else:
            double_click(user.view.viewport(), start)
            self._type_in_the_lane()

    def _type_in_the_lane(self):
        if editor := self._pick(SpanEditor):
            editor.setText(self.random.choice(TYPED))
            editor.setModified(True)
            QTest.keyClick(editor, self.random.choice([Qt.Key_Return, Qt.Key_Tab, Qt.Key_Escape]))

    def _chart(self):
        """Click, drag or step through the chart of the variations, or first bring it into view."""
        if (chart := self._pick(VariationChart)) is None:
            if self.random.random() < 0.3:
                self.user.entry("Compare").trigger()
                panel = self.user.workspaces.compare.widget.many
                panel.tabs.setCurrentWidget(panel.chart)
        elif self.random.random() < 0.5:
            drag(chart.viewport(), self._point(chart), self._point(chart))
        else:
            held = self.random.choice([Qt.NoModifier, Qt.ShiftModifier])
            QTest.keyClick(chart, self.random.choice([*KEYS, Qt.Key_Return]), held)

    def _label(self):
        """Add a label, or drag or retype one."""
        user = self.user
        lane = self.random.choice(user.window.reduce.labels.editor.display.lanes)
        if lane.spans and self.random.random() < 0.7:
            box = lane.box_of(self.random.randrange(len(lane.spans)))
            start = user.point(
                lane, QPointF(self.random.choice([box.left(), box.center().x(), box.right()]), 8)
            )
            if self.random.random() < 0.6:
                drag(user.view.viewport(), start, start + QPoint(self.random.randint(-90, 90), 0))
                return
            double_click(user.view.viewport(), start)
        else:
            user.entry("Add a Label").trigger()
        self._type_in_the_lane()

    def _version(self):
        """Among all the entries, these would seldom follow one another."""
        entries = (
            "Keep This Version",
            "Hear the Version",
            "Set Against the Next Version",
            "Go Back to the Version",
        )
        self.user.entry(self.random.choice(entries)).trigger()

    def _beats(self):
        """Correct the bars of a performance, or first open one."""
        user, beats = self.user, self.user.window.reduce.beats
        if beats.button.isVisible():
            user.click(user.point(beats.lane, QPointF(self.random.randrange(600), 30)), settle=False)
            user.entry(self.random.choice(beats.actions()).text.replace("&", "").rstrip("…")).trigger()
        elif self.random.random() < 0.3:
            user.entry("Reduce").trigger()
            user.window.opener.open(self.folder / "pieces" / "played.mid")

    def _point_and_fold(self):
        """Point at a voice or a family and fold it, or point at a curve and fold its lane."""
        user, voices = self.user, self.user.page.voices
        if row := voices.itemAt(point := QPoint(30, self.random.randrange(300))):
            QTest.mouseMove(voices.viewport(), point)
            row.setExpanded(not row.isExpanded())
        elif lanes := list(user.view.lanes.values()):
            lane = self.random.choice(lanes)
            user.hover(user.point(lane, QPointF(self.random.randrange(600), lane.height() / 2)))
            user.click(user.point(lane, QPointF(30, 8)), settle=False)

    def _canvas(self):
        if (view := self._pick(QGraphicsView, StaffPane)) is None:
            return
        surface, gesture = view.viewport(), self.random.randrange(4)
        point = self._point(surface)
        QTest.mouseMove(surface, point)
        if gesture == 0:
            QTest.mouseClick(surface, LEFT, pos=point)
        elif gesture == 1:
            drag(surface, point, self._point(surface))
        elif gesture == 2:
            QTest.keyClick(view, self.random.choice(KEYS))
        else:
            held = self.random.choice([Qt.NoModifier, Qt.ShiftModifier, Qt.ControlModifier])
            turn_wheel(surface, self.random.randint(-9, 9), held, point)

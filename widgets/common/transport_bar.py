"""The row of playback controls across the top of the window."""

from collections.abc import Sequence
from enum import IntEnum

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPalette,
    QPen,
    QPolygonF,
    QStandardItemModel,
)
from PySide6.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QSpinBox, QToolButton, QWidget

from particella.core.playback import BUILT_IN, FASTEST, SLOWEST, VIRTUAL
from particella.widgets.common.theme import accent, describe, ink, plain_label, plain_tip, tame_number_box

HEIGHT = 28
ICON = 16  # symbols are drawn on a square of this side
POLYGONS: dict[str, list[list[tuple[float, float]]]] = {
    "start": [[(2, 3), (4, 3), (4, 13), (2, 13)], [(13, 3), (13, 13), (4.5, 8)]],
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [[(3, 2), (7, 2), (7, 14), (3, 14)], [(9, 2), (13, 2), (13, 14), (9, 14)]],
    "stop": [[(3, 3), (13, 3), (13, 13), (3, 13)]],
    "loop": [[(11, 0.5), (15.5, 4), (11, 7.5)], [(5, 8.5), (0.5, 12), (5, 15.5)]],
}
NO_PORTS = "For a MIDI port, plug in a synth or start one"
OUTPUT_TIP = "Where the music goes; a synth or keyboard appears here when it is connected"


class Hearing(IntEnum):
    ORIGINAL = 0
    REDUCED = 1
    REMOVED = 2


HEARING_TIPS = {
    Hearing.ORIGINAL: "Hear every note (A flips between original and reduced)",
    Hearing.REDUCED: "Hear the kept notes (A flips between original and reduced)",
    Hearing.REMOVED: "Hear only the notes that the reduction removes",
}


class TransportKey(QToolButton):
    """A flat button that shows a symbol or its text, in the palette's colours at any scale."""

    def __init__(self, name: str, tip: str, symbol: str = "", checkable: bool = False) -> None:
        super().__init__()
        self.symbol = symbol
        self.setText(name)
        self.setCheckable(checkable)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self, name, tip)

    def sizeHint(self) -> QSize:
        return QSize(32 if self.symbol else self.fontMetrics().horizontalAdvance(self.text()) + 20, HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.isChecked():
            ground, figure = accent(), self.palette().color(QPalette.ColorRole.HighlightedText)
        else:
            ground, figure = ink(0.25 if self.isDown() else 0.12 if self.underMouse() else 0), ink(0.85)
        painter.setPen(
            QPen(ink(), 1.5) if self.hasFocus() else QPen(ground if self.isChecked() else ink(0.25))
        )
        painter.setBrush(ground)
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        if not self.symbol:
            painter.setPen(figure)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())
            return
        painter.translate((self.width() - ICON) // 2, (self.height() - ICON) // 2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(figure)
        for corners in POLYGONS[self.symbol]:
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        if self.symbol == "loop":
            shafts = QPainterPath()
            for start, bend, level, tip in (((2, 8), (2, 4), (6, 4), 12), ((14, 8), (14, 12), (10, 12), 4)):
                shafts.moveTo(*start)
                shafts.quadTo(*bend, *level)
                shafts.lineTo(tip, level[1])
            painter.strokePath(shafts, QPen(figure, 2, c=Qt.PenCapStyle.FlatCap))


class TransportBar(QWidget):
    rewind_requested = Signal()
    play_requested = Signal()  # or pause, while it plays
    stop_requested = Signal()
    loop_toggled = Signal(bool)
    hearing_chosen = Signal(int)
    speed_chosen = Signal(float)
    output_chosen = Signal(str)
    first_painted = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._was_painted = False
        self.start_button = TransportKey("Go to start", "Go to the start (Home)", "start")
        self.play_button = TransportKey("Play", "Play or pause (Space)", "play")
        self.stop_button = TransportKey("Stop", "Stop, and go back to where you started (Esc)", "stop")
        self.loop_button = TransportKey(
            "Loop", "Repeat a passage; drag on the ruler to choose it (L)", "loop", True
        )
        self.start_button.clicked.connect(self.rewind_requested)
        self.play_button.clicked.connect(self.play_requested)
        self.stop_button.clicked.connect(self.stop_requested)
        self.loop_button.clicked.connect(self.loop_toggled)

        self.bar_label, self.time_label = plain_label(), plain_label()
        bold = self.bar_label.font()
        bold.setBold(True)
        self.bar_label.setFont(bold)
        for label, widest in ((self.bar_label, "bar 8888.8 "), (self.time_label, "88:88 / 88:88")):
            label.setMinimumSize(label.fontMetrics().horizontalAdvance(widest), HEIGHT)  # the row stays put
        describe(self.bar_label, "Bar and beat", "The bar and beat at the playhead")
        describe(self.time_label, "Time", "The time at the playhead, and the length of the piece")

        self.hearing_buttons = QButtonGroup(self)
        for hearing, tip in HEARING_TIPS.items():
            self.hearing_buttons.addButton(TransportKey(hearing.name.title(), tip, checkable=True), hearing)
        self.hearing_buttons.idClicked.connect(self.hearing_chosen)

        self.tempo_box = QSpinBox(suffix="%", singleStep=5)
        tame_number_box(self.tempo_box)
        self.tempo_box.setRange(round(100 * SLOWEST), round(100 * FASTEST))
        self.tempo_box.setValue(100)
        self.tempo_box.valueChanged.connect(lambda percent: self.speed_chosen.emit(percent / 100))
        describe(self.tempo_box, "Tempo", "Listen slower or faster; exports keep the written tempo")

        self.output_box = QComboBox(minimumContentsLength=16)
        self.output_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.output_box.activated.connect(lambda row: self.output_chosen.emit(self.output_box.itemData(row)))
        self.output_box.setMinimumWidth(120)
        self.output_box.setAccessibleName("Output")
        self.show_outputs([BUILT_IN], BUILT_IN, is_open=True)
        self._lay_out()

    def show_playing(self, playing: bool) -> None:
        symbol = "pause" if playing else "play"
        if symbol != self.play_button.symbol:
            self.play_button.symbol = symbol
            self.play_button.setAccessibleName(symbol.title())
            self.play_button.update()

    def show_position(self, bar: str, time: str) -> None:
        self.bar_label.setText(bar)
        self.time_label.setText(time)

    def show_hearing(self, hearing: Hearing) -> None:
        self.hearing_buttons.button(hearing).setChecked(True)

    def show_outputs(self, names: Sequence[str], current: str, is_open: bool, advice: str = "") -> None:
        """List the outputs. `advice` says what to install, if MIDI ports cannot be had without it."""
        box, tip = self.output_box, OUTPUT_TIP
        with QSignalBlocker(box):
            box.clear()
            for name in names:
                box.addItem(name, name)
            box.setCurrentIndex(box.findData(current))
            if set(names) <= {BUILT_IN, VIRTUAL} and isinstance(model := box.model(), QStandardItemModel):
                box.addItem("MIDI ports are not installed" if advice else NO_PORTS)
                box.setItemData(len(names), advice or NO_PORTS, Qt.ItemDataRole.ToolTipRole)
                model.item(len(names)).setEnabled(False)
        if not is_open and current == BUILT_IN:
            box.setItemText(box.currentIndex(), "No audio device")
            tip = "Connect speakers or headphones, or start a MIDI synth and choose it here"
        elif not is_open:
            box.setItemText(box.currentIndex(), f"Unavailable: {current}")
        box.setToolTip(plain_tip(tip if current == BUILT_IN else f"Playing to {current}"))
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._was_painted:
            self._was_painted = True
            self.first_painted.emit()

    def _lay_out(self) -> None:
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 0, 2)
        row.setSpacing(3)
        groups: list[tuple[str, Sequence[QWidget]]] = [
            ("", (self.start_button, self.play_button, self.stop_button, self.loop_button)),
            ("", (self.bar_label, self.time_label)),
            ("Hear", self.hearing_buttons.buttons()),
            ("Tempo", (self.tempo_box,)),
            ("Output", (self.output_box,)),
        ]
        for title, controls in groups:
            if title:
                row.addWidget(plain_label(title))
                row.addSpacing(2)
            for control in controls:
                control.setFixedHeight(HEIGHT)
                row.addWidget(control)
            row.addSpacing(10)
        row.addStretch()

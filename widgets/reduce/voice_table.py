"""The voices: colour, name, share kept, and the switches for solo, mute and pin."""

import numpy as np
from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from particella.core.model.families import voices_by_family
from particella.core.model.score import Score
from particella.core.reduction.pins import Pin
from particella.core.reports.colours import VOICE_COLOURS
from particella.core.support.arrays import Floats, Ints, Mask
from particella.widgets.common import theme

NAME, SHARE, SOLO, MUTE, PIN = range(5)
COLUMNS = (
    ("Voice", "Click a voice to select its notes, and to confine a box to them", 0),
    ("Kept", "The share of the voice's notes that are kept", 42),
    ("S", "Solo: hear only the ticked voices", 22),
    ("M", "Mute: do not hear the ticked voices", 22),
    ("Pin", "Click to pin a whole voice as kept (in), as removed (out), or not at all", 32),
)
FEWEST_GROUPED = 9
PIN_TEXTS = {Pin.NONE: "–", Pin.KEPT: "in", Pin.REMOVED: "out"}
NEXT_PIN = {"–": Pin.KEPT, "in": Pin.REMOVED, "out": Pin.NONE}


class VoiceTable(QTreeWidget):
    chosen = Signal(object)  # a mask over the voices
    solo_toggled = Signal(object)  # a set of voices
    mute_toggled = Signal(object)
    pinned = Signal(object, object)  # a mask over the voices, and their Pin
    pointed = Signal(object)  # a tuple of voices

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # namesakes differ at the end
        self.setAllColumnsShowFocus(True)
        self.setIndentation(10)
        self.setMouseTracking(True)
        self._voices_of: dict[QTreeWidgetItem, tuple[int, ...]] = {}
        self._sizes: Ints = np.zeros(0, dtype=np.int64)
        self.setAccessibleName("Voices")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setHeaderLabels([title for title, _, _ in COLUMNS])
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setMinimumSectionSize(20)
        for column, (_, tip, width) in enumerate(COLUMNS):
            self.headerItem().setToolTip(column, tip)
            header.setSectionResizeMode(
                column, QHeaderView.ResizeMode.Fixed if width else QHeaderView.ResizeMode.Stretch
            )
            header.resizeSection(column, width)
        for column in (SOLO, MUTE):
            self.setItemDelegateForColumn(column, theme.TickBoxes(self))
        self.itemSelectionChanged.connect(self._report_choice)
        self.itemChanged.connect(self._report_switch)
        self.itemClicked.connect(self._on_click)
        self.itemEntered.connect(lambda row: self.pointed.emit(self._voices_of[row]))
        self.viewportEntered.connect(lambda: self.pointed.emit(()))

    def set_voices(self, score: Score, names: list[str]) -> None:
        """A large ensemble is listed by families, whose rows act on all their voices."""
        families = voices_by_family(score.voices)
        is_grouped = len(score.voices) >= FEWEST_GROUPED and len(families) > 1
        swatches = [_swatch(colour) for colour in VOICE_COLOURS]
        self._sizes, self._voices_of = score.voice_sizes, {}
        rows = [self._new_row(name, (number,)) for number, name in enumerate(names)]
        for number, (row, voice) in enumerate(zip(rows, score.voices, strict=True)):
            row.setIcon(NAME, swatches[number % len(swatches)])
            about = f"{names[number]}\ntrack {voice.track}, channel {voice.channel + 1}"
            row.setToolTip(NAME, theme.plain_tip(about))
        if is_grouped:
            rows = [self._family_row(name, members, rows) for name, members in families.items()]
        with QSignalBlocker(self):
            self.clear()
            self.setRootIsDecorated(is_grouped)
            self.addTopLevelItems(rows)
            self.expandAll()

    def set_results(self, shares: Floats, pins: Ints) -> None:
        sizes, kept, pinned = self._sizes.tolist(), (shares * self._sizes).tolist(), pins.tolist()
        with QSignalBlocker(self):
            for row, voices in self._voices_of.items():
                share = sum(kept[voice] for voice in voices) / max(sum(sizes[voice] for voice in voices), 1)
                own_pins = {pinned[voice] for voice in voices}
                row.setText(SHARE, f"{share:.0%}")
                row.setText(PIN, PIN_TEXTS[own_pins.pop() if len(own_pins) == 1 else Pin.NONE])

    def choice(self) -> Mask:
        """The voices whose rows, or whose families' rows, are selected."""
        return self._mask_of(self.selectedItems())

    def forget_choice(self) -> None:
        with QSignalBlocker(self):
            self.clearSelection()

    def set_switches(self, solo: frozenset[int], muted: frozenset[int]) -> None:
        with QSignalBlocker(self):
            for row, voices in self._voices_of.items():
                for column, ticked in ((SOLO, solo), (MUTE, muted)):
                    state = Qt.CheckState.Checked if ticked.issuperset(voices) else Qt.CheckState.Unchecked
                    row.setCheckState(column, state)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.pointed.emit(())
        return super().viewportEvent(event)

    def _new_row(self, name: str, voices: tuple[int, ...]) -> QTreeWidgetItem:
        row = QTreeWidgetItem([name])
        row.setTextAlignment(SHARE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row.setTextAlignment(PIN, Qt.AlignmentFlag.AlignCenter)
        self._voices_of[row] = voices
        return row

    def _family_row(
        self, name: str, members: list[int], voice_rows: list[QTreeWidgetItem]
    ) -> QTreeWidgetItem:
        row = self._new_row(name, tuple(members))
        row.setFont(NAME, theme.small_font(bold=True))
        row.addChildren([voice_rows[voice] for voice in members])
        return row

    def _mask_of(self, rows: list[QTreeWidgetItem]) -> Mask:
        return np.isin(np.arange(len(self._sizes)), [voice for row in rows for voice in self._voices_of[row]])

    def _report_choice(self) -> None:
        self.chosen.emit(self.choice())

    def _report_switch(self, row: QTreeWidgetItem, column: int) -> None:
        toggled = self.solo_toggled if column == SOLO else self.mute_toggled
        toggled.emit(frozenset(self._voices_of[row]))

    def _on_click(self, row: QTreeWidgetItem, column: int) -> None:
        if column == PIN:
            self.pinned.emit(self._mask_of([row]), NEXT_PIN[row.text(PIN)])
        elif column < SOLO:  # a box may have narrowed the selection since the voice was chosen
            self._report_choice()

    def selectionCommand(
        self, index: QModelIndex | QPersistentModelIndex, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """Leave the selection alone when a switch is clicked."""
        if event is not None and event.isPointerEvent() and index.column() >= SOLO:
            return QItemSelectionModel.SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)


def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(11, 11)
    pixmap.fill(QColor(colour))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon

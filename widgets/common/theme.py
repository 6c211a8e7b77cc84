"""Colours that follow the system's light or dark palette, and the plain parts that all panels share."""

from functools import lru_cache
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QWidget,
)

from particella.core.reports.colours import voice_colour as voice_colour_name

MARKER = "#ffc400"  # of a highlighting pen


def paper() -> QColor:
    return ink(0)


def ink(strength: float = 1.0) -> QColor:
    """The text colour, thinned toward the background."""
    return QColor(_mixed(None, strength, QApplication.palette().cacheKey()))


def accent(opacity: float = 1.0) -> QColor:
    colour = QApplication.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
    colour.setAlphaF(opacity)
    return colour


def marker() -> QColor:
    """For the ground behind marked notes."""
    return thinned(QColor(MARKER), 0.6)


def voice_colour(voice: int, strength: float = 1.0) -> QColor:
    return thinned(QColor(voice_colour_name(voice)), strength)


def thinned(colour: QColor, strength: float) -> QColor:
    return QColor(_mixed(colour.rgb(), strength, QApplication.palette().cacheKey()))


@lru_cache(maxsize=1024)
def _mixed(rgb: int | None, strength: float, _palette_key: int) -> QColor:
    palette, roles = QApplication.palette(), QPalette.ColorRole
    ground, text = (palette.color(QPalette.ColorGroup.Active, role) for role in (roles.Base, roles.Text))
    colour = text if rgb is None else QColor(rgb)
    pairs = ((colour.red(), ground.red()), (colour.green(), ground.green()), (colour.blue(), ground.blue()))
    red, green, blue = (round(under + (over - under) * strength) for over, under in pairs)
    return QColor(red, green, blue)


def small_font(bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(max(font.pointSizeF() * 0.88, 7.5))
    font.setBold(bold)
    return font


def as_sentence(message: str) -> str:
    """An error's message, with a capital at its start."""
    return message[:1].upper() + message[1:]


def plain_tip(text: str) -> str:
    """A tooltip that shows any text as it is. Qt takes one for markup whenever it looks like it."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def plain_label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    return label


def heading(text: str) -> QLabel:
    label = plain_label(text)
    font = label.font()
    font.setBold(True)
    label.setFont(font)
    return label


def describe(widget: QWidget, name: str, tip: str) -> None:
    """Give a control its name for screen readers and its one-line tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)


def push_button(text: str, tip: str) -> QPushButton:
    button = QPushButton(text)
    describe(button, text.rstrip("…"), tip)
    return button


def row_of(*widgets: QWidget, wide: int | None = None, stretch: bool = False) -> QHBoxLayout:
    """A row whose spare room goes to the widget at the place `wide`, or with `stretch` to the end."""
    row = QHBoxLayout()
    for place, widget in enumerate(widgets):
        row.addWidget(widget, int(place == wide))
    if stretch:
        row.addStretch()
    return row


def tool_button(text: str, tip: str, flat: bool = True) -> QToolButton:
    button = QToolButton(autoRaise=flat)
    button.setText(text)
    describe(button, text, tip)
    return button


class _ShortcutPasser(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        return event.text() in (" ", "[", "]") or event.text().isalpha()


def tame_number_box(box: QAbstractSpinBox) -> None:
    """Make a box report no half-typed number, and leave Space and the letters to the window's shortcuts."""
    box.setKeyboardTracking(False)
    box.installEventFilter(_ShortcutPasser(box))


def select_characters(box: QLineEdit, first: int, stop: int) -> None:
    """Select these characters of a box. Qt counts those outside the basic plane twice."""
    first, stop = (len(box.text()[:end].encode("utf-16-le", "replace")) // 2 for end in (first, stop))
    box.setFocus()
    box.setSelection(first, stop - first)


def finish_typing() -> None:
    """Make the box that has the focus report what was typed, as it would on losing the focus."""
    box = QApplication.focusWidget()
    if isinstance(box, QAbstractSpinBox):
        box.interpretText()
    elif isinstance(box, QLineEdit) and box.isModified():
        box.editingFinished.emit()


def scrolling(content: QWidget) -> QScrollArea:
    """Wrap a widget in a frameless area that scrolls up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


class TickBoxes(QStyledItemDelegate):
    """For a table's column of tick boxes, so that an empty one can be seen on a dark ground."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if paper().lightness() < ink().lightness():
            # Fusion outlines a box in a shade of the window's colour, which is then nearly the ground's.
            option.palette.setColor(QPalette.ColorRole.Window, ink(0.45))


class ThemedPlot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A canvas for plots. Redraw anything coloured by this module on `theme_changed`."""

    theme_changed = Signal()
    _is_built = False  # pyqtgraph changes the palette before it has a layout

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setBackground(paper())
        self._is_built = True

    def add_plot(self, **options: Any) -> Any:
        """A `PlotItem` without pyqtgraph's menus and buttons."""
        plot = self.addPlot(enableMenu=False, **options)
        plot.hideButtons()
        _colour_axes(plot)
        return plot

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._is_built:
            self.setBackground(paper())
            for item in self.ci.items:
                if isinstance(item, pg.PlotItem):
                    _colour_axes(item)
            self.theme_changed.emit()
        super().changeEvent(event)


def _colour_axes(plot: Any) -> None:
    for side in ("left", "right", "top", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(ink(0.35))
        axis.setTextPen(ink(0.75))
        axis.setTickFont(small_font())

"""Empty tick boxes in tables can be seen under a dark palette."""

import pytest
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from particella.widgets.reduce.voice_table import MUTE, SOLO
from tests.tools.make_variations import VARIATIONS


@pytest.fixture
def in_the_dark(open_window):
    user = open_window(VARIATIONS / "theme.mid", "original")
    light, dark = QApplication.palette(), QPalette(QColor("#323232"))
    dark.setColor(QPalette.ColorRole.Base, QColor("#242424"))  # both as in Fusion's dark scheme
    QApplication.setPalette(dark)
    user.settle()
    yield user
    QApplication.setPalette(light)


def contrast_in(table, column):
    """The range of lightness in a cell of the first row, from 0 to 255."""
    cell = table.visualRect(table.model().index(0, column))
    image = table.viewport().grab(cell).toImage()
    shades = [image.pixelColor(x, y).lightness() for x in range(image.width()) for y in range(image.height())]
    return max(shades) - min(shades)


def test_the_boxes_of_solo_and_mute_stand_out(in_the_dark):
    assert min(contrast_in(in_the_dark.page.voices, column) for column in (SOLO, MUTE)) > 55


def test_the_boxes_of_compare_stand_out(in_the_dark):
    in_the_dark.command("Compare")
    assert contrast_in(in_the_dark.workspaces.compare.widget.pieces.table, 2) > 55

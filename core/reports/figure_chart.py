"""The chart of a variation set in print. Each variation has a stripe for melody, bass and harmony."""

import numpy as np
from matplotlib.axes import Axes

from particella.core.reports.figure_sheet import MARGIN, SMALLEST_FONT, Sheet
from particella.core.reports.figure_titles import without_suffixes
from particella.core.reports.shades import STRAND_HUES, strand_shades
from particella.core.similarity.charting.chart import Chart, ChartRow
from particella.core.support.arrays import Floats

STRIPE, GAP, KEY_WIDTH = 0.26, 0.14, 3.0  # cm
NARROWEST_RULED_BAR = 0.15
KEY_STEPS = 20


def draw_chart(sheet: Sheet, chart: Chart) -> None:
    titles = without_suffixes([row.title for row in chart.variations])
    names = [sheet.fitted(title, 0.25 * sheet.width) for title in titles]
    left = MARGIN + max(map(sheet.measure, names)) + 0.5
    right = sheet.right - sheet.measure("Mean", SMALLEST_FONT) - 0.15
    cell = (right - left) / len(chart.bars)
    sheet.heading(MARGIN, without_suffixes([chart.work])[0])
    sheet.text((left + right) / 2, sheet.top + 0.5 * sheet.line, "Bar of the theme", ha="center")
    sheet.top += sheet.line
    for column in chart.marked_columns((right - left) / (sheet.measure(str(chart.bars.max())) + 0.15)):
        sheet.text(
            left + (column + 0.5) * cell, sheet.top + 0.5 * sheet.line, str(chart.bars[column]), ha="center"
        )
    sheet.text(sheet.right, sheet.top + 0.5 * sheet.line, "Mean", size=SMALLEST_FONT, ha="right")
    sheet.top += sheet.line
    for name, row in zip(names, chart.variations, strict=True):
        _label(sheet, name, row, left)
        _stripes(sheet.axes(left, right, len(STRAND_HUES) * STRIPE), row.kept, cell >= NARROWEST_RULED_BAR)
        sheet.top += GAP
    _key(sheet, right)


def _label(sheet: Sheet, name: str, row: ChartRow, left: float) -> None:
    sheet.text(left - 0.5, sheet.top + 1.5 * STRIPE, name, ha="right")
    for place, (strand, mean) in enumerate(zip(STRAND_HUES, row.means, strict=True)):
        middle = sheet.top + (place + 0.5) * STRIPE
        sheet.text(left - 0.17, middle, strand[0].upper(), size=SMALLEST_FONT, ha="center")
        sheet.text(sheet.right, middle, f"{mean:.2f}", size=SMALLEST_FONT, ha="right")


def _stripes(axes: Axes, kept: Floats, is_ruled: bool) -> None:
    colours = strand_shades(kept)
    axes.pcolormesh(colours / 255, edgecolors="white" if is_ruled else "face", linewidth=0.3)
    axes.set(xlim=(0, len(kept)), ylim=(len(colours), 0))
    axes.set_axis_off()


def _key(sheet: Sheet, right: float) -> None:
    sheet.top += GAP
    left = right - KEY_WIDTH
    for place, strand in enumerate(STRAND_HUES):
        words = f"{strand[0].upper()}: {strand}"
        sheet.text(left - 0.1, sheet.top + (place + 0.5) * STRIPE, words, size=SMALLEST_FONT, ha="right")
    scale = np.repeat(np.linspace(0, 1, KEY_STEPS)[:, None], len(STRAND_HUES), axis=1)
    _stripes(sheet.axes(left, right, len(STRAND_HUES) * STRIPE), scale, is_ruled=False)
    sheet.text(left, sheet.top + 0.5 * sheet.line, "0: changed", size=SMALLEST_FONT)
    sheet.text(right, sheet.top + 0.5 * sheet.line, "1: kept", size=SMALLEST_FONT, ha="right")
    sheet.top += sheet.line

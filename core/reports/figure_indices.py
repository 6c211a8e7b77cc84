"""A piece's sequence indices in print."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from particella.core.model.score import Score
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_sheet import MARGIN, Sheet
from particella.core.reports.figure_titles import without_suffixes
from particella.core.similarity.symbols import symbols_of
from particella.core.support.errors import ParticellaError

INK, RAW = "#003c66", "0.66"
MAX_SLICES = 100_000
POINTS_AT_ONCE = 1000  # the window waits while one line is drawn


def draw_indices(
    sheet: Sheet, score: Score, title: str, axis: BarAxis, median: int, transpose: int, is_first: bool
) -> None:
    symbols = symbols_of(score)
    edges = symbols.edge_ticks
    first = max(int(np.searchsorted(edges, axis.start, "right")) - 1, 0)
    stop = min(int(np.searchsorted(edges, axis.end)), len(symbols))
    if stop - first > MAX_SLICES:
        raise ParticellaError(
            f"a figure holds {MAX_SLICES:,} sixteenth notes at most; choose a range of bars."
        )
    left = MARGIN + sheet.line + sheet.measure("00") + 0.2
    raw: dict[str, Any] = {"color": RAW, "lw": 0.5} if median > 1 else {"color": INK, "lw": 0.8}
    filtered: dict[str, Any] = {"color": INK, "lw": 1.0 if stop - first < 40 * sheet.width else 0.5}
    if is_first and median > 1:
        lines = (("Each sixteenth", raw), (f"Median of {median}", filtered))
        sheet.key(left, [(label, Line2D([0, 1], [0.5, 0.5], **style)) for label, style in lines])
        sheet.top += 0.1
    up = transpose % 12
    way, size = ("up", up) if up <= 6 else ("down", 12 - up)
    moved = f"{way} {size} {'semitone' if size == 1 else 'semitones'}"
    sheet.heading(left, without_suffixes([title])[0], f"transposed {moved}" if up else "")
    height = 1.6 + 0.1 * sheet.width
    sheet.text(
        MARGIN + 0.4 * sheet.line, sheet.top + height / 2, "Index", rotation=90, ha="center", va="center"
    )
    axes = sheet.axes(left, sheet.right, height)
    for order, style in {median: filtered, 1: raw}.items():
        if stop > first:
            values = symbols.indices(order, transpose)[first:stop]
            x, y = edges[first : stop + 1].repeat(2)[1:-1], values.repeat(2)
            for at in range(0, len(x) - 1, POINTS_AT_ONCE):
                part = slice(at, at + POINTS_AT_ONCE + 1)
                axes.add_line(Line2D(x[part], y[part], zorder=2 + (order > 1), **style))
    axes.set(ylim=(-2, 65), yticks=[0, 16, 32, 48, 63])
    axis.apply(sheet, axes, left, sheet.right, titled=True)
    sheet.top -= 0.1

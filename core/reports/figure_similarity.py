"""Sequence indices, the distance matrix and its tree."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from particella.core.formats.reading import SUFFIXES
from particella.core.model.score import Score
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_sheet import CM_PER_POINT, MARGIN, Sheet
from particella.core.reports.shades import WHITE_TEXT_FROM, shades
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.similarity.symbols import symbols_of
from particella.core.support.errors import ParticellaError

INK, RAW = "#003c66", "0.66"
SHADES = ListedColormap(shades(np.linspace(1, 0, 256)) / 255)  # of distances
SMALLEST_FONT = 6
MAX_CELL, MIN_CELL_FOR_VALUES = 1.1, 0.62  # cm
MAX_VECTOR_CELLS = 2500
MAX_LEAVES = 300
MAX_SLICES = 100_000
POINTS_AT_ONCE = 1000  # the window waits while one line is drawn
SUFFIX = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})(?=,|$)", re.IGNORECASE)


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
    sheet.heading(left, SUFFIX.sub("", title), f"transposed {moved}" if up else "")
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


def draw_tree(sheet: Sheet, matrix: DistanceMatrix) -> None:
    if not 2 <= len(matrix.rows) <= MAX_LEAVES:
        raise ParticellaError(f"a tree needs from 2 to {MAX_LEAVES} pieces.")
    titles, _ = _titles(matrix)
    names = [sheet.fitted(titles[leaf], 0.45 * sheet.width) for leaf in matrix.order]
    left, right = MARGIN + 0.12 + max(map(sheet.measure, names)), sheet.right - 0.25
    row = sheet.line * (1.15 if len(names) < 30 else 0.85)
    for place, name in enumerate(names):
        sheet.text(left - 0.12, sheet.top + (place + 0.5) * row, name, ha="right")
    axes = sheet.axes(left, right, row * len(names))
    _branches(axes, matrix, 0.8)
    axes.xaxis.set_major_locator(MaxNLocator(max(int((right - left) / 1.0), 2), steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.set_yticks([])
    _scale_title(sheet, left, right, f"Distance ({matrix.method}), complete linkage")


def draw_matrix(sheet: Sheet, matrix: DistanceMatrix) -> None:
    """Draw the distances as shaded cells.

    One set of pieces is put in the order of its tree, which stands to the right.
    """
    has_tree = matrix.is_mutual and len(matrix.rows) > 1
    shown = matrix.take(matrix.order, matrix.order) if has_tree else matrix
    down, across = shown.values.shape
    row_titles, column_titles = _titles(shown)
    tree_width = 0.13 * sheet.width * has_tree
    for size in (sheet.font_size, SMALLEST_FONT):
        rows = [sheet.fitted(name, 0.3 * sheet.width, size) for name in row_titles[:MAX_LEAVES]]
        left = MARGIN + 0.1 + max(sheet.measure(name, size) for name in rows)
        cell = min((sheet.right - tree_width - left) / across, MAX_CELL)
        row = cell if has_tree else min(max(cell / 2, sheet.line), max(20 / down, size * CM_PER_POINT))
        if is_named := min(cell, row) >= size * CM_PER_POINT and down <= MAX_LEAVES:
            break
    else:
        sheet.left_out.append("The names do not fit; draw the matrix wider, or draw the tree alone.")
        left, cell = MARGIN, (sheet.right - tree_width - MARGIN) / across
        row = cell if has_tree else min(cell, 20 / down)
    spare = (sheet.right - tree_width - left - cell * across) / 2
    left, right = left + spare, left + spare + cell * across
    if is_named:
        columns = [sheet.fitted(name, 0.3 * sheet.width, size) for name in column_titles]
        longest = max(sheet.measure(name, size) for name in columns)
        sheet.top += 0.1 + (sheet.line if longest < cell - 0.15 else longest)
        for place, name in enumerate(columns):
            x, angle = left + (place + 0.5) * cell, 0 if longest < cell - 0.15 else 90
            sheet.text(x, sheet.top - 0.1, name, size=size, rotation=angle, ha="center", va="bottom")
        for place, name in enumerate(rows):
            sheet.text(left - 0.1, sheet.top + (place + 0.5) * row, name, size=size, ha="right")
    if has_tree:
        branches = sheet.axes(right + 0.05, right + tree_width, row * down, advance=False)
        _branches(branches, matrix, 0.6 if is_named else 0.3)
        branches.set_axis_off()
    # A piece's distance to itself would use up most of the shades.
    between = shown.values[~np.eye(down, dtype=bool)] if has_tree else shown.values
    low = np.floor(20 * between.min()) / 20
    high = max(np.ceil(20 * between.max()) / 20, low + 0.05)
    scale = Normalize(low, high)
    axes = sheet.axes(left, right, row * down)
    if shown.values.size <= MAX_VECTOR_CELLS:
        cells = axes.pcolormesh(shown.values, cmap=SHADES, norm=scale, edgecolors="face", linewidth=0.1)
    else:
        cells = axes.imshow(  # type: ignore[assignment]
            shown.values, SHADES, scale, aspect="auto", interpolation="none", extent=(0, across, down, 0)
        )
    if is_named and cell >= MIN_CELL_FOR_VALUES and shown.values.size <= MAX_VECTOR_CELLS:
        for (y, x), value in np.ndenumerate(shown.values):
            style = {
                "color": "white" if value < low + (1 - WHITE_TEXT_FROM) * (high - low) else "black",
                "size": size if cell > 0.8 else SMALLEST_FONT,
            }
            place_x, place_y = left + (x + 0.5) * cell, sheet.top - (down - y - 0.5) * row
            sheet.text(place_x, place_y, f"{value:.2f}", ha="center", **style)
    axes.set(xticks=[], yticks=[], xlim=(0, across), ylim=(down, 0))
    axes.spines[:].set_visible(True)
    sheet.top += 0.25
    middle, half = (left + right) / 2, min(max((right - left) / 2 - 0.3, 1.7), 3)
    middle = min(max(middle, half + 0.3), sheet.right - half - 0.3)
    bar = sheet.axes(middle - half, middle + half, 0.2)
    below = "min" if shown.values.min() < low else "neither"
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10])
    bar.figure.colorbar(cells, bar, orientation="horizontal", ticks=ticks, extend=below)
    _scale_title(sheet, left, right, f"Distance ({matrix.method})")


def _branches(axes: Axes, matrix: DistanceMatrix, thickness: float) -> None:
    count = len(matrix.order)
    y = [*(np.argsort(matrix.order) + 0.5).tolist()]
    x = [0.0] * count
    elbows = []
    for one, other, height, _ in matrix.tree.tolist():
        one, other = int(one), int(other)
        elbows.append([(x[one], y[one]), (height, y[one]), (height, y[other]), (x[other], y[other])])
        x.append(height)
        y.append((y[one] + y[other]) / 2)
    axes.add_collection(LineCollection(elbows, colors="black", linewidths=thickness, joinstyle="miter"))
    axes.set(xlim=(0, 1.03 * max(x) or 1), ylim=(count, 0))


def _scale_title(sheet: Sheet, left: float, right: float, title: str) -> None:
    title = sheet.fitted(title, sheet.right - MARGIN)
    half = sheet.measure(title) / 2
    middle = max(min((left + right) / 2, sheet.right - half), MARGIN + half)
    sheet.text(middle, sheet.top + 0.08 + 1.4 * sheet.line, title, ha="center")
    sheet.top += 0.08 + 1.9 * sheet.line


def without_suffixes(titles: Sequence[str]) -> list[str]:
    """The titles without the suffixes of file names, unless only those tell them apart."""
    stems = [SUFFIX.sub("", title) for title in titles]
    return stems if len(set(stems)) == len(set(titles)) else list(titles)


def _titles(matrix: DistanceMatrix) -> tuple[list[str], list[str]]:
    """Titles of rows and columns, less a file or folder that all share."""
    names = [matrix.title_of(name) for name in (*matrix.rows, *matrix.columns)]
    while (head := re.match(r".*?(, |/)", names[0])) and all(name.startswith(head[0]) for name in names):
        names = [name[head.end() :] for name in names]
    titles = without_suffixes(names)
    return titles[: len(matrix.rows)], titles[len(matrix.rows) :]

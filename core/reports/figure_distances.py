"""The distance matrix and its tree in print."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from particella.core.reports.figure_sheet import CM_PER_POINT, MARGIN, SMALLEST_FONT, Sheet
from particella.core.reports.figure_titles import matrix_titles
from particella.core.reports.shades import WHITE_TEXT_FROM, shades
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.support.arrays import Floats
from particella.core.support.errors import ParticellaError

SHADES = ListedColormap(shades(np.linspace(1, 0, 256)) / 255)  # of distances
MAX_CELL, MIN_CELL_FOR_VALUES, TALLEST = 1.1, 0.62, 20  # cm; the last is of all rows, where they can be lower
MAX_VECTOR_CELLS = 2500
MAX_LEAVES = 300
TREE_SHARE = 0.13  # of the sheet's width

Shading = QuadMesh | AxesImage


class Cells(NamedTuple):
    """Where the matrix stands, and the size of one cell, in centimetres."""

    left: float
    right: float
    width: float
    height: float
    font_size: float | None  # of the names, or None if they do not fit


def draw_tree(sheet: Sheet, matrix: DistanceMatrix) -> None:
    if not 2 <= len(matrix.rows) <= MAX_LEAVES:
        raise ParticellaError(f"a tree needs from 2 to {MAX_LEAVES} pieces.")
    titles, _ = matrix_titles(matrix)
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
    row_titles, column_titles = matrix_titles(shown)
    tree_width = TREE_SHARE * sheet.width if has_tree else 0.0
    cells = _fitted_cells(sheet, row_titles, across, tree_width)
    if cells.font_size:
        _draw_names(sheet, cells, row_titles, column_titles)
    else:
        sheet.left_out.append("The names do not fit; draw the matrix wider, or draw the tree alone.")
    if has_tree:
        branches = sheet.axes(
            cells.right + 0.05, cells.right + tree_width, cells.height * down, advance=False
        )
        _branches(branches, matrix, 0.6 if cells.font_size else 0.3)
        branches.set_axis_off()

    # A piece's distance to itself would use up most of the shades.
    between = shown.values[~np.eye(down, dtype=bool)] if has_tree else shown.values
    low = np.floor(20 * between.min()) / 20
    high = max(np.ceil(20 * between.max()) / 20, low + 0.05)
    shading = _draw_cells(sheet, cells, shown.values, low, high)
    _draw_scale(sheet, cells, shading, has_lower=bool(shown.values.min() < low))
    _scale_title(sheet, cells.left, cells.right, f"Distance ({matrix.method})")


def _fitted_cells(sheet: Sheet, row_titles: list[str], across: int, tree_width: float) -> Cells:
    """The cells in the middle of the sheet, with the larger font that fits them, if either does."""
    down, room_end = len(row_titles), sheet.right - tree_width

    def centred(left: float, width: float, height: float, font_size: float | None) -> Cells:
        spare = (room_end - left - width * across) / 2
        return Cells(left + spare, left + spare + width * across, width, height, font_size)

    for size in (sheet.font_size, SMALLEST_FONT) if down <= MAX_LEAVES else ():
        left = MARGIN + 0.1 + max(sheet.measure(name, size) for name in _shortened(sheet, row_titles, size))
        width, text_height = min((room_end - left) / across, MAX_CELL), size * CM_PER_POINT
        height = width if tree_width else min(max(width / 2, sheet.line), max(TALLEST / down, text_height))
        if min(width, height) >= text_height:
            return centred(left, width, height, size)
    width = (room_end - MARGIN) / across
    return centred(MARGIN, width, width if tree_width else min(width, TALLEST / down), None)


def _shortened(sheet: Sheet, titles: list[str], size: float | None) -> list[str]:
    return [sheet.fitted(title, 0.3 * sheet.width, size) for title in titles]


def _draw_names(sheet: Sheet, cells: Cells, row_titles: list[str], column_titles: list[str]) -> None:
    left, _, width, height, size = cells
    columns = _shortened(sheet, column_titles, size)
    longest = max(sheet.measure(name, size) for name in columns)
    lies_flat = longest < width - 0.15
    sheet.top += 0.1 + (sheet.line if lies_flat else longest)
    for place, name in enumerate(columns):
        x, angle = left + (place + 0.5) * width, 0 if lies_flat else 90
        sheet.text(x, sheet.top - 0.1, name, size=size, rotation=angle, ha="center", va="bottom")
    for place, name in enumerate(_shortened(sheet, row_titles, size)):
        sheet.text(left - 0.1, sheet.top + (place + 0.5) * height, name, size=size, ha="right")


def _draw_cells(sheet: Sheet, cells: Cells, values: Floats, low: float, high: float) -> Shading:
    """Shade each cell between the distances `low` and `high`, and print its value if there is room."""
    down, across = values.shape
    axes, scale = sheet.axes(cells.left, cells.right, cells.height * down), Normalize(low, high)
    shading: Shading
    if values.size <= MAX_VECTOR_CELLS:
        shading = axes.pcolormesh(values, cmap=SHADES, norm=scale, edgecolors="face", linewidth=0.1)
    else:
        shading = axes.imshow(
            values, SHADES, scale, aspect="auto", interpolation="none", extent=(0, across, down, 0)
        )
    if cells.font_size and cells.width >= MIN_CELL_FOR_VALUES and values.size <= MAX_VECTOR_CELLS:
        size = cells.font_size if cells.width > 0.8 else SMALLEST_FONT
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if value < low + (1 - WHITE_TEXT_FROM) * (high - low) else "black"
            x, y = cells.left + (column + 0.5) * cells.width, sheet.top - (down - row - 0.5) * cells.height
            sheet.text(x, y, f"{value:.2f}", ha="center", color=colour, size=size)
    axes.set(xticks=[], yticks=[], xlim=(0, across), ylim=(down, 0))
    axes.spines[:].set_visible(True)
    return shading


def _draw_scale(sheet: Sheet, cells: Cells, shading: Shading, has_lower: bool) -> None:
    """The bar of shades under the cells, pointed at its start if some distances lie below it."""
    sheet.top += 0.25
    half = min(max((cells.right - cells.left) / 2 - 0.3, 1.7), 3)
    middle = min(max((cells.left + cells.right) / 2, half + 0.3), sheet.right - half - 0.3)
    bar = sheet.axes(middle - half, middle + half, 0.2)
    ticks, extend = MaxNLocator(5, steps=[1, 2, 5, 10]), "min" if has_lower else "neither"
    bar.figure.colorbar(shading, bar, orientation="horizontal", ticks=ticks, extend=extend)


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

"""The entropy curves of a reduction in print, a row for each voice."""

import numpy as np
from matplotlib.axes import Axes

from particella.core.reduction.measures import MEASURES
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.windows import window_seconds
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_roll import Colour
from particella.core.reports.figure_sheet import HAIRLINE, Sheet
from particella.core.support.arrays import Floats, run_starts

ROW_HEADROOM = 1.12  # times a row's highest value


def draw_curves(
    sheet: Sheet,
    reduction: Reduction,
    measure: str,
    axis: BarAxis,
    left: float,
    right: float,
    row: float,
    names: dict[int, str],
    colours: dict[int, Colour],
) -> Axes:
    """Draw a row for each voice, filled where its windows pass the threshold."""
    cut = reduction.cuts[measure]
    top = max(int(np.ceil(reduction.analysis.entropy_curves[measure].of_segment.max(initial=0))), 1)
    row_step = ROW_HEADROOM * top  # from one row's zero to the next
    remark = f"each row 0–{top} bits" + (f"; threshold {cut:.2f}, dashed" if np.isfinite(cut) else "")
    sheet.heading(left, MEASURES[measure].label, remark)
    axes = sheet.axes(left, right, row * len(names))
    floors = row_step * np.arange(len(names))[::-1]
    for voice, floor in zip(names, floors.tolist(), strict=True):
        x, y = _curve(reduction, measure, voice, axis)
        level = floor + max(cut, 0)
        axes.fill_between(
            x,
            floor + y,
            level,
            where=(y > cut).tolist(),
            interpolate=True,
            color=colours[voice],
            alpha=0.45,
            lw=0,
        )
        axes.plot(x, floor + y, color=colours[voice], lw=0.8 if row > 0.8 else 0.6)
    axes.hlines(floors[:-1], axis.start, axis.end, color="0.6", lw=HAIRLINE, zorder=1)
    if np.isfinite(cut):
        axes.hlines(floors + cut, axis.start, axis.end, color="black", lw=HAIRLINE, ls=(0, (5, 4)))
    for place, name in enumerate(names.values()):
        sheet.text(left - 0.12, sheet.top - row * (len(names) - place - 0.5), name, ha="right")
    step = int(np.ceil(row_step * sheet.line / row))
    bits = [
        value for value in range(0, top + 1, step) if (row_step - value) / row_step * row >= 0.8 * sheet.line
    ]
    bits = bits if len(bits) > 1 else []
    axes.set_yticks(
        [floor + value for floor in floors for value in bits], [str(b) for b in bits] * len(floors)
    )
    axes.yaxis.tick_right()
    axes.spines["right"].set_visible(bool(bits))
    axes.set_ylim(0, row_step * len(names))
    return axes


def _curve(reduction: Reduction, measure: str, voice: int, axis: BarAxis) -> tuple[Floats, Floats]:
    """Each window's value at its middle, with a break wherever the voice's windows are empty."""
    score, segments = reduction.score, reduction.analysis.segments
    assert segments is not None
    own = slice(*np.searchsorted(segments.voice, [voice, voice + 1]))
    first, repeats = segments.first_window[own], segments.repeats[own]
    windows = np.column_stack((first, first + repeats - 1)).ravel()
    x = score.timeline.ticks(np.mean(window_seconds(score, reduction.recipe, windows), axis=0))
    y = reduction.analysis.entropy_curves[measure].of_segment[own].repeat(2)
    skips_windows = first[1:] > first[:-1] + repeats[:-1]
    breaks = 2 * (np.flatnonzero(skips_windows) + 1)  # each segment has two points
    x, y = np.insert(x, breaks, x[breaks]), np.insert(y, breaks, np.nan)
    near = slice(max(int(np.searchsorted(x, axis.start)) - 1, 0), np.searchsorted(x, axis.end) + 1)
    x, y = x[near], y[near]
    is_new = run_starts(x, y)
    return x[is_new], y[is_new]

"""The user's own labels, as brackets with their texts above a figure's first panel."""

from particella.core.model.own_labels import Labels, rows_for
from particella.core.model.score import Score
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_sheet import Sheet

MOST_ROWS = 6
TEXT_GAP, HOOK = 0.15, 0.09  # cm
ROW_LINES = 1.3  # the height of a row, in lines of text
BRACKET_POINTS = 0.7


def draw_labels(sheet: Sheet, score: Score, labels: Labels, axis: BarAxis, left: float, right: float) -> None:
    """Draw those in view, in as many rows as keep their texts apart. Lengths are in centimetres."""
    cm_per_tick, width = (right - left) / (axis.end - axis.start), right - left
    texts, brackets, extents = [], [], []
    for label in labels:
        start, end = ((tick - axis.start) * cm_per_tick for tick in label.ticks(score))
        if start < width and end > 0:
            texts.append(text := sheet.fitted(label.text, width))
            text_width = sheet.measure(text)
            text_start = min(max(start, 0), width - text_width)
            brackets.append((start, end))
            extents.append((text_start, max(end, text_start + text_width + TEXT_GAP) - 1e-9))
    if not texts:
        return
    rows, row_height = rows_for(extents, MOST_ROWS + 1), ROW_LINES * sheet.line
    if crowded := rows.count(MOST_ROWS):
        sheet.left_out.append(f"{crowded:,} of the labels had no room; draw fewer bars, or a wider figure.")
    top, height = sheet.top, min(max(rows) + 1, MOST_ROWS) * row_height
    lane = sheet.axes(left, right, height)
    for text, (start, end), (text_start, _), row in zip(texts, brackets, extents, rows, strict=True):
        if row < MOST_ROWS:
            level = row * row_height + 0.95 * sheet.line
            sheet.text(left + text_start, top + level - 0.5 * sheet.line, text, style="italic")
            # A bracket that goes on beyond the bars in view has no hook there.
            xs = max(start, 0), max(start, 0), min(end, width), min(end, width)
            ys = level + HOOK * (start >= -1e-9), level, level, level + HOOK * (end <= width + 1e-9)
            lane.plot(xs, ys, color="black", lw=BRACKET_POINTS, solid_joinstyle="miter", clip_on=False)
    lane.set(xlim=(0, width), ylim=(height, 0))
    lane.set_axis_off()

"""A piano roll in print. Nothing is told by hue alone, so that it reads in grey."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from particella.core.model.names import pitch_name
from particella.core.model.score import Score
from particella.core.reports.colours import voice_colour
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_sheet import CM_PER_POINT, HAIRLINE, Sheet
from particella.core.support.arrays import Floats, Ints, run_starts

Colour = tuple[float, float, float]
REMOVED = (0.76, 0.76, 0.76)
LUMA = (0.299, 0.587, 0.114)
GREYS = (0.3, 0.54, 0.38, 0.61, 0.46)  # of the voices in a black-and-white copy; a darker one loses its hue
SHORTEST_NOTE, NOTE_GAP, THINNEST_NOTE = 0.012, 0.02, 0.03  # cm
BOXES_AT_ONCE = 2000  # the window waits while one path is drawn


def draw_roll(
    sheet: Sheet,
    axis: BarAxis,
    left: float,
    right: float,
    pitches: Ints,
    solid: Score,
    pale: Score | None,
    colours: dict[int, Colour],
) -> Axes:
    """Draw the `solid` notes in their voices' colours, over any `pale` ones, in the range of `pitches`."""
    low, high = int(pitches.min()) - 1, int(pitches.max()) + 1
    spare = max(14 - (high - low), 0)  # so that a C is always in sight
    low, high = low - spare // 2, high + (spare + 1) // 2
    height = min((high - low) * 0.14, 1.4 + 0.2 * sheet.width)
    axes = sheet.axes(left, right, height)
    ticks_per_cm = (axis.end - axis.start) / (right - left)
    thickness = max(0.9, THINNEST_NOTE * (high - low) / height)
    layers: list[tuple[Score, Ints, Colour]] = [] if pale is None else [(pale, np.arange(len(pale)), REMOVED)]
    ordered = solid.by_voice
    for notes in reversed(np.split(ordered, np.flatnonzero(run_starts(solid.voice[ordered])))[1:]):
        layers.append((solid, notes, colours.get(int(solid.voice[notes[0]]), REMOVED)))
    for score, notes, colour in layers:
        starts = score.onset_ticks[notes].clip(axis.start, None)
        lengths = score.end_ticks[notes].clip(None, axis.end) - starts
        # A gap shows repeated notes, where they are long enough to be told apart at all.
        lengths = lengths - NOTE_GAP * ticks_per_cm * (lengths > 3 * NOTE_GAP * ticks_per_cm)
        ends = starts + lengths.clip(SHORTEST_NOTE * ticks_per_cm, None)
        _add_boxes(axes, *_merged(starts, ends, score.pitch[notes], axis.end), thickness, colour)
    octave = 12 if 12 * height / (high - low) > sheet.font_size * CM_PER_POINT else 24
    marks = [pitch for pitch in range(60 % octave, 128, octave) if low < pitch < high]
    axes.set_yticks(marks, list(map(pitch_name, marks)))
    axes.grid(axis="y", color="0.9", lw=HAIRLINE)
    axes.set(axisbelow=True, ylim=(low - thickness / 2, high + thickness / 2))
    return axes


def draw_voice_key(sheet: Sheet, left: float, names: dict[int, str], colours: dict[int, Colour]) -> None:
    sheet.top -= 0.15
    key: list[tuple[str, Artist]] = [
        (name, Rectangle((0, 0), 1, 1, color=colours[voice], lw=0)) for voice, name in names.items()
    ]
    sheet.key(left, key)


def print_colour(voice: int) -> Colour:
    """The voice's hue on screen, darkened or lightened to its own grey."""
    colour = np.array(to_rgb(voice_colour(voice)))
    luma, grey = colour @ LUMA, GREYS[voice % len(GREYS)]
    red, green, blue = colour * grey / luma if grey < luma else 1 - (1 - colour) * (1 - grey) / (1 - luma)
    return red, green, blue


def _merged(starts: Floats, ends: Floats, pitch: Ints, last_tick: float) -> tuple[Floats, Floats, Ints]:
    """Join boxes that touch, so that the file's size depends on the paper and not on the piece."""
    order = np.argsort(pitch, kind="stable")
    starts, ends, pitch = starts[order], ends[order], pitch[order]
    apart = 2.0 * last_tick * pitch
    reach = np.maximum.accumulate(ends + apart)
    firsts = np.flatnonzero(starts + apart > np.append(-1, reach)[:-1])
    return starts[firsts], np.maximum.reduceat(ends, firsts), pitch[firsts]


def _add_boxes(
    axes: Axes, starts: Floats, ends: Floats, pitch: Ints, thickness: float, colour: Colour
) -> None:
    x = np.column_stack((starts, ends, ends, starts))
    corners = np.stack((x, pitch[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * thickness), axis=2)
    for first in range(0, len(corners), BOXES_AT_ONCE):
        path = Path.make_compound_path_from_polys(corners[first : first + BOXES_AT_ONCE])
        axes.add_artist(PathPatch(path, facecolor=colour, edgecolor="none", snap=False, zorder=2))

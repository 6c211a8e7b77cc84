"""Piano rolls and entropy curves. Nothing is told by hue alone, so that they print in grey."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from particella.core.analysis.motifs.occurrence import Occurrence, notes_of_all
from particella.core.model.names import pitch_name, voice_names
from particella.core.model.score import Score
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.windows import window_seconds
from particella.core.reports.colours import voice_colour
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_labels import draw_labels
from particella.core.reports.figure_sheet import CM_PER_POINT, HAIRLINE, MARGIN, Sheet
from particella.core.support.arrays import Floats, Ints, Mask, run_starts
from particella.core.support.errors import ParticellaError

Colour = tuple[float, float, float]

REMOVED = (0.76, 0.76, 0.76)
LUMA = (0.299, 0.587, 0.114)
GREYS = (0.3, 0.54, 0.38, 0.61, 0.46)  # of the voices in a black-and-white copy; a darker one loses its hue
MAX_VOICES = 24
SHORTEST_NOTE, NOTE_GAP, THINNEST_NOTE = 0.012, 0.02, 0.03  # cm
BOXES_AT_ONCE = 2000  # the window waits while one path is drawn


def draw_reduction(sheet: Sheet, reduction: Reduction, kind: str, axis: BarAxis) -> None:
    score = reduction.score
    shown = _in_view(score, axis)
    if not shown.any():
        raise ParticellaError("these bars have no notes to draw.")
    counts = np.bincount(score.voice[shown])
    voices = np.flatnonzero(counts).tolist()
    colours = {voice: _print_colour(voice) for voice in voices}
    if len(voices) > MAX_VOICES:
        sheet.left_out.append(
            f"Of {len(voices)} voices, only the {MAX_VOICES} with the most notes are named."
        )
        voices = sorted(np.argsort(-counts, kind="stable")[:MAX_VOICES].tolist())
    all_names = voice_names(score)
    names = {voice: all_names[voice] for voice in voices}
    left, right = MARGIN + sheet.measure("C-1") + 0.1, sheet.right
    if kind != "rolls":
        names = {voice: sheet.fitted(name, 0.25 * sheet.width) for voice, name in names.items()}
        left = max(left, MARGIN + 0.12 + max(map(sheet.measure, names.values())))
        right -= sheet.measure("0") + 0.15

    kept = shown & reduction.kept
    share = f"{kept.sum():,} of {shown.sum():,} notes kept ({kept.sum() / shown.sum():.0%})"
    original, reduced = score.select(shown), _in_source_voices(reduction)
    reduced = reduced.select(_in_view(reduced, axis))
    rolls: dict[str, list[tuple[str, str, Score, Score | None]]] = {
        "rolls": [("Original", "", original, None), ("Reduced", share, reduced, None)],
        "overview": [("Reduction", f"{share}; the rest are pale", reduced, score.select(shown & ~kept))],
    }
    pitches = np.append(original.pitch, reduced.pitch)
    draw_labels(sheet, score, reduction.labels, axis, left, right)
    for title, remark, solid, pale in rolls.get(kind, []):
        sheet.heading(left, title, remark)
        axes = _roll(sheet, axis, left, right, pitches, solid, pale, colours)
        axis.apply(sheet, axes, left, right, titled=title == "Reduced")
    if kind == "rolls":
        _voice_key(sheet, left, names, colours)
        return
    measures = list(reduction.analysis.entropy_curves)
    row = float(np.clip(10 / len(names) / len(measures), sheet.line, 1.1 if kind == "overview" else 1.5))
    for measure in measures:
        axes = _curves(sheet, reduction, measure, axis, left, right, row, names, colours)
        axis.apply(sheet, axes, left, right, titled=measure == measures[-1])
    sheet.top -= 0.2


def draw_occurrences(
    sheet: Sheet, score: Score, occurrences: Sequence[Occurrence], title: str, axis: BarAxis
) -> None:
    """Draw a lane of a motif's occurrences, a row for each kind, above a roll in which all else is pale."""
    shown, stated = _in_view(score, axis), notes_of_all(score, occurrences)
    if not shown.any():
        raise ParticellaError("these bars have no notes to draw.")
    spans: dict[str, list[tuple[float, float]]] = {}
    for each in sorted(occurrences, key=lambda each: each.distance):
        start, end = score.timeline.ticks_at_quarters([each.start_quarter, each.end_quarter]).tolist()
        if start < axis.end and end > axis.start:
            spans.setdefault(each.kind, []).append((start, end - start))
    left = MARGIN + max(map(sheet.measure, ["C-1", *spans])) + 0.15
    sheet.heading(left, title, f"occurrences: {sum(map(len, spans.values())):,}; other notes are pale")
    for kind, of_kind in spans.items():
        sheet.text(left - 0.12, sheet.top + sheet.line / 2, kind, ha="right")
        lane = sheet.axes(left, sheet.right, sheet.line)
        lane.broken_barh(of_kind, (0.2, 0.6), facecolor="0.2", edgecolor="white", lw=HAIRLINE / 2)
        lane.set(xlim=(axis.start, axis.end), ylim=(0, 1))
        lane.set_axis_off()
    solid, pale = score.select(shown & stated), score.select(shown & ~stated)
    colours = {voice: _print_colour(voice) for voice in sorted(set(solid.voice.tolist()))}
    axes = _roll(sheet, axis, left, sheet.right, score.pitch[shown], solid, pale, colours)
    axis.apply(sheet, axes, left, sheet.right, titled=True)
    names = voice_names(score)
    _voice_key(sheet, left, {voice: names[voice] for voice in list(colours)[:MAX_VOICES]}, colours)


def _voice_key(sheet: Sheet, left: float, names: dict[int, str], colours: dict[int, Colour]) -> None:
    sheet.top -= 0.15
    key: list[tuple[str, Artist]] = [
        (name, Rectangle((0, 0), 1, 1, color=colours[voice], lw=0)) for voice, name in names.items()
    ]
    sheet.key(left, key)


def _in_view(score: Score, axis: BarAxis) -> Mask:
    has_not_ended = (score.end_ticks > axis.start) | (score.onset_ticks >= axis.start)
    in_view: Mask = (score.onset_ticks < axis.end) & has_not_ended
    return in_view


def _in_source_voices(reduction: Reduction) -> Score:
    """What is left, with each arranged note in the voice that it came from, and so in its colour."""
    score, arrangement = reduction.score, reduction.arrangement
    if arrangement is None:
        return reduction.reduced
    return replace(reduction.reduced, voice=score.voice[arrangement.source], voices=score.voices)


def _print_colour(voice: int) -> Colour:
    """The voice's hue on screen, darkened or lightened to its own grey."""
    colour = np.array(to_rgb(voice_colour(voice)))
    luma, grey = colour @ LUMA, GREYS[voice % len(GREYS)]
    red, green, blue = colour * grey / luma if grey < luma else 1 - (1 - colour) * (1 - grey) / (1 - luma)
    return red, green, blue


def _roll(
    sheet: Sheet,
    axis: BarAxis,
    left: float,
    right: float,
    pitches: Ints,
    solid: Score,
    pale: Score | None,
    colours: dict[int, Colour],
) -> Axes:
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


def _curves(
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
    pitch = 1.12 * top  # from one row's zero to the next
    remark = f"each row 0–{top} bits" + (f"; threshold {cut:.2f}, dashed" if np.isfinite(cut) else "")
    sheet.heading(left, MEASURES[measure].label, remark)
    axes = sheet.axes(left, right, row * len(names))
    floors = pitch * np.arange(len(names))[::-1]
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
    step = int(np.ceil(pitch * sheet.line / row))
    bits = [value for value in range(0, top + 1, step) if (pitch - value) / pitch * row >= 0.8 * sheet.line]
    bits = bits if len(bits) > 1 else []
    axes.set_yticks(
        [floor + value for floor in floors for value in bits], [str(b) for b in bits] * len(floors)
    )
    axes.yaxis.tick_right()
    axes.spines["right"].set_visible(bool(bits))
    axes.set_ylim(0, pitch * len(names))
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
    breaks = np.flatnonzero(np.diff(windows) * (np.arange(len(windows) - 1) % 2) > 1) + 1
    x, y = np.insert(x, breaks, x[breaks]), np.insert(y, breaks, np.nan)
    near = slice(max(int(np.searchsorted(x, axis.start)) - 1, 0), np.searchsorted(x, axis.end) + 1)
    x, y = x[near], y[near]
    is_new = run_starts(x, y)
    return x[is_new], y[is_new]

"""The figures of a reduction, and of a motif's occurrences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from particella.core.analysis.motifs.occurrence import Occurrence, notes_of_all
from particella.core.model.names import voice_names
from particella.core.model.score import Score
from particella.core.reduction.reduce import Reduction
from particella.core.reports.figure_axis import BarAxis
from particella.core.reports.figure_curves import draw_curves
from particella.core.reports.figure_labels import draw_labels
from particella.core.reports.figure_roll import draw_roll, draw_voice_key, print_colour
from particella.core.reports.figure_sheet import HAIRLINE, MARGIN, Sheet
from particella.core.support.arrays import Mask
from particella.core.support.errors import ParticellaError

MAX_VOICES = 24


def draw_reduction(sheet: Sheet, reduction: Reduction, kind: str, axis: BarAxis) -> None:
    score = reduction.score
    shown = _notes_to_draw(score, axis)
    counts = np.bincount(score.voice[shown])
    voices = np.flatnonzero(counts).tolist()
    colours = {voice: print_colour(voice) for voice in voices}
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
        axes = draw_roll(sheet, axis, left, right, pitches, solid, pale, colours)
        axis.apply(sheet, axes, left, right, titled=title == "Reduced")
    if kind == "rolls":
        draw_voice_key(sheet, left, names, colours)
        return
    measures = list(reduction.analysis.entropy_curves)
    row = float(np.clip(10 / len(names) / len(measures), sheet.line, 1.1 if kind == "overview" else 1.5))
    for measure in measures:
        axes = draw_curves(sheet, reduction, measure, axis, left, right, row, names, colours)
        axis.apply(sheet, axes, left, right, titled=measure == measures[-1])
    sheet.top -= 0.2


def draw_occurrences(
    sheet: Sheet, score: Score, occurrences: Sequence[Occurrence], title: str, axis: BarAxis
) -> None:
    """Draw a lane of a motif's occurrences, a row for each kind, above a roll in which all else is pale."""
    shown, stated = _notes_to_draw(score, axis), notes_of_all(score, occurrences)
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
    colours = {voice: print_colour(voice) for voice in sorted(set(solid.voice.tolist()))}
    axes = draw_roll(sheet, axis, left, sheet.right, score.pitch[shown], solid, pale, colours)
    axis.apply(sheet, axes, left, sheet.right, titled=True)
    names = voice_names(score)
    draw_voice_key(sheet, left, {voice: names[voice] for voice in list(colours)[:MAX_VOICES]}, colours)


def _notes_to_draw(score: Score, axis: BarAxis) -> Mask:
    shown = _in_view(score, axis)
    if not shown.any():
        raise ParticellaError("these bars have no notes to draw.")
    return shown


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

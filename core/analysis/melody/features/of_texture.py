"""Features that set a note against the other voices, and against the rest of the piece."""

from collections.abc import Iterator

import numpy as np

from particella.core.analysis.melody.features.feature import (
    SIDES,
    USUAL_NOTES,
    Feature,
    greatest,
    log_count,
    log_kinds,
)
from particella.core.analysis.melody.graph import Graph
from particella.core.support.arrays import Ints, concatenated_ranges

MAX_HELD_MOMENTS = 24  # a note counts as sounding through this many later onsets


def among_the_voices(graph: Graph) -> Iterator[Feature]:
    pitch, moment, doubling = graph.pitch, graph.moment, graph.doubling
    times = greatest(moment, graph.onset)
    stops = np.searchsorted(times, graph.onset + 0.9 * graph.length - 0.02)
    spans = np.clip(stops - moment, 1, MAX_HELD_MOMENTS)
    sounding, held = concatenated_ranges(moment, spans), np.repeat(pitch, spans)
    below_top = greatest(sounding, held)[moment] - pitch
    below_struck = greatest(moment, pitch)[moment] - pitch
    above_bass = pitch + greatest(sounding, -held)[moment]
    yield Feature("height", "is the highest sounding", below_top == 0)
    yield Feature("height", "depth below the highest sounding", np.sqrt(below_top) / 2 - 1)
    yield Feature("height", "depth below the highest struck", np.sqrt(below_struck) / 2 - 1)
    yield Feature("bass", "is the lowest sounding", above_bass == 0)
    yield Feature("bass", "height above the lowest sounding", np.sqrt(above_bass) / 2 - 1.5)
    yield Feature("independence", "notes sounding", log_count(sounding)[moment] - 1.5)
    yield Feature("independence", "notes struck", log_count(moment)[moment] - 1)
    yield Feature("independence", "lead on its moment", np.tanh(150 * (times[moment] - graph.onset)))
    yield Feature("independence", "moments held", np.log(spans.astype(np.float32)))
    below_highest = greatest(doubling, pitch)[doubling] - pitch
    above_lowest = greatest(doubling, -pitch)[doubling] + pitch
    yield Feature("doubling", "doublings", log_count(doubling)[doubling])
    yield Feature("doubling", "octaves to the highest doubling", np.minimum(below_highest, 24) / 12)
    yield Feature("doubling", "octaves to the lowest doubling", np.minimum(above_lowest, 24) / 12)
    # Voices that come from the same note, or go on to it, double a line and not only a chord note.
    for side, other in zip(SIDES, graph.top, strict=True):
        path = doubling * 12 + pitch[other].astype(np.int64) % 12
        sharing = np.minimum(np.bincount(path)[path], 40).astype(np.float32)
        yield Feature("doubling", f"doublings that share the note {side}", np.log(sharing))


def across_the_piece(graph: Graph) -> Iterator[Feature]:
    """How often the note's figure comes, in any voice and key."""
    before, after = graph.near
    key = graph.pitch.astype(np.int32)
    rise_to, rise_from = (key - key[before]).clip(-7, 7) + 7, (key[after] - key).clip(-7, 7) + 7
    value = (3 * np.log2(graph.length.clip(0.04, 1.5) / 0.04)).astype(np.int32)  # 0 to 15
    contour = (rise_to * 15 + rise_from) * 15 + rise_from[after]
    rhythm = (value[before] * 16 + value) * 16 + value[after]
    for name, figure in (("contour", contour * 16 + value), ("rhythm", rhythm)):
        returns = (np.bincount(figure)[figure] - 1).astype(np.float32) / max(len(figure) / USUAL_NOTES, 1)
        yield Feature("repetition", f"returns of its {name}", np.log1p(returns) / 1.5 - 1.5)


def in_the_harmony(graph: Graph) -> Iterator[Feature]:
    """The harmony is what is struck in the same second. Accents come from notes, not bar lines."""
    pitch_class, weight = _pitch_classes(graph), np.minimum(graph.length, 1)
    second = graph.onset.clip(max=10_000).astype(np.int32)
    struck = np.bincount(second * 12 + pitch_class, weight, 12 * (second.max() + 1)).reshape(-1, 12)
    others = struck.sum(axis=1)[second] - weight + 0.1
    agreeing = np.maximum(struck[second, pitch_class] - weight, 0)
    clashing = struck[second, pitch_class - 1] + struck[second, pitch_class - 11]
    yield Feature("harmony", "share of its pitch class", 2 * np.sqrt(agreeing / others) - 1)
    yield Feature("harmony", "share a semitone away", 3 * np.sqrt(clashing / others) - 0.5)
    accent = np.log(np.bincount(graph.moment, weight) + 0.05).astype(np.float32)[graph.moment]
    for side, other in zip(SIDES, graph.near, strict=True):
        yield Feature("metre", f"accent over the note {side}", np.tanh(accent - accent[other]))


def in_the_scoring(graph: Graph) -> Iterator[Feature]:
    """A tune is often the top one of several lines in one rhythm, and doubled in octaves."""
    pitch, line, rhythm, moment = graph.pitch, graph.line, graph.rhythm, graph.moment
    top, bottom = greatest(line, pitch)[line], -greatest(line, -pitch)[line]
    below_its_rhythm = greatest(rhythm, pitch)[rhythm] - top
    top_below_struck = greatest(moment, pitch)[moment] - top
    bottom_above_struck = greatest(moment, -pitch)[moment] + bottom
    yield Feature("doubling", "voices on its line", log_count(line)[line])
    yield Feature("doubling", "octaves that its line spans", np.minimum(top - bottom, 48) / 12)
    yield Feature("independence", "voices in its rhythm", log_count(rhythm)[rhythm] - 1)
    yield Feature("independence", "pitch classes in its rhythm", log_kinds(rhythm, _pitch_classes(graph)))
    yield Feature("height", "depth of its line in its rhythm", np.sqrt(below_its_rhythm) / 2)
    yield Feature("height", "depth of its line below the highest struck", np.sqrt(top_below_struck) / 2)
    yield Feature("bass", "height of its line above the lowest struck", np.sqrt(bottom_above_struck) / 2 - 1)


def as_a_theme(graph: Graph) -> Iterator[Feature]:
    """A theme passes through voices and keys, where an accompanying figure only repeats."""
    yield Feature("repetition", "statements of its figure", log_kinds(graph.figure, graph.moment) - 1)
    yield Feature("repetition", "voices that play its figure", log_kinds(graph.figure, graph.voice) - 1)
    yield Feature("repetition", "pitch classes of its figure", log_kinds(graph.figure, _pitch_classes(graph)))


def against_the_other_cells(graph: Graph) -> Iterator[Feature]:
    """How lively the voice is in these two seconds, and beside the liveliest."""
    span = graph.cell_span[graph.cell]
    for aspect, name, values in (
        ("motion", "pitch classes", _pitch_classes(graph)),
        ("rhythm", "attacks", graph.moment),
    ):
        variety = log_kinds(graph.cell, values)
        yield Feature(aspect, f"{name} in its cell", variety - 1)
        share = np.exp(variety - greatest(span, variety)[span])
        yield Feature(aspect, f"{name} against the most", 2 * share - 1)
    note_value = 3 * np.log2(graph.length.clip(0.02, 8) / 0.02) + 0.5
    yield Feature("rhythm", "note values in its cell", log_kinds(graph.cell, note_value))


def _pitch_classes(graph: Graph) -> Ints:
    return graph.pitch.astype(np.int64) % 12

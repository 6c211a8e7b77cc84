"""Bars that state one broken chord twice, note for note. Such a bar is one harmony, with all of its notes.

The analysis may hear two chords in it, or leave out a seventh or a suspension that the figure dwells on.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.figuration import STEP
from particella.core.analysis.harmony.frames import is_pitched
from particella.core.analysis.harmony.spans import NO_CHORD, ChordSpan, Harmony
from particella.core.model.score import Score
from particella.core.support.arrays import distinct

PITCHES_IN_A_FIGURE = range(3, 6)
FEWEST_ONSETS = 3
PARTS = 48  # times are rounded to this many parts of a bar
LEGATO_PARTS = 1  # by which a note may run into the next


class FigureNote(NamedTuple):
    onset: int  # in parts, from the bar line
    end: int
    pitch: int


class BrokenChord(NamedTuple):
    start_tick: int
    end_tick: int
    pitches: frozenset[int]


def with_broken_chords(found: Harmony) -> tuple[Harmony, dict[int, frozenset[int]]]:
    """The analysis with one span for each broken chord, and their pitches by their first ticks.

    Bars in which it has one chord with all those pitches stay as they are, and so do corrected ones.
    """
    mended: list[ChordSpan] = []
    pitches_at: dict[int, frozenset[int]] = {}
    for start, end, pitches in _broken_chords(found.score) if found.chords else ():
        end = min(end, found.chords[-1].end_tick)
        first, last = found.index_at(start), found.index_at(end - 1)
        spans = found.chords[first : last + 1]
        if first == NO_CHORD or any(span.is_corrected for span in spans):
            continue
        classes = {pitch % 12 for pitch in pitches}
        fullest = max(spans, key=lambda span: len(classes.intersection(span.chord.pitch_classes)))
        if len(spans) == 1 and classes.issubset(fullest.chord.pitch_classes):
            continue
        if mended and mended[-1].end_tick == start and pitches_at[mended[-1].start_tick] == pitches:
            mended[-1] = mended[-1]._replace(end_tick=end)
        else:
            mended.append(fullest._replace(start_tick=start, end_tick=end))
            pitches_at[start] = pitches
    return replace(found, chords=_laid_over(found, mended)), pitches_at


def _broken_chords(score: Score) -> Iterator[BrokenChord]:
    pitched = is_pitched(score)
    onsets, ends, pitch = score.onset_ticks[pitched], score.end_ticks[pitched], score.pitch[pitched]
    bar_of_note = score.bars.index_at(onsets)
    for bar in distinct(bar_of_note).tolist():
        start, end = np.ceil(score.bars.start_of([bar, bar + 1])).astype(np.int64).tolist()
        rows = slice(*bar_of_note.searchsorted([bar, bar + 1]))
        if len(set(pitch[rows].tolist())) not in PITCHES_IN_A_FIGURE:
            continue
        times = (np.rint(PARTS * (ticks[rows] - start) / (end - start)).tolist() for ticks in (onsets, ends))
        notes = list(map(FigureNote, *times, pitch[rows].tolist()))
        if _is_stated_twice(notes) and not _moves_by_step(notes):
            yield BrokenChord(start, end, frozenset(note.pitch for note in notes))


def _is_stated_twice(notes: list[FigureNote]) -> bool:
    half = PARTS // 2
    first = {(note.onset, note.pitch) for note in notes if note.onset < half}
    second = {(note.onset - half, note.pitch) for note in notes if note.onset >= half}
    return first == second and len({onset for onset, _ in first}) >= FEWEST_ONSETS


def _moves_by_step(notes: list[FigureNote]) -> bool:
    """Whether two of its pitches lie a step apart and never sound together, as with a neighbour note."""
    steps = [(low, high) for low, high in permutations(set(notes), 2) if 0 < high.pitch - low.pitch <= STEP]
    clashes = {
        (low.pitch, high.pitch)
        for low, high in steps
        if min(low.end, high.end) - max(low.onset, high.onset) > LEGATO_PARTS
    }
    return any((low.pitch, high.pitch) not in clashes for low, high in steps)


def _laid_over(found: Harmony, spans: list[ChordSpan]) -> tuple[ChordSpan, ...]:
    """These spans, and between them what is left of the analysis."""
    by_start = {span.start_tick: span for span in spans}
    edges = distinct(found.edge_ticks, np.array([*by_start, *(span.end_tick for span in spans)], np.int64))
    chords: list[ChordSpan] = []
    for (start, end), index in zip(pairwise(edges.tolist()), found.indices_at(edges[:-1]), strict=True):
        if not chords or start >= chords[-1].end_tick:
            chords.append(by_start.get(start) or found.chords[index]._replace(start_tick=start, end_tick=end))
    return tuple(chords)

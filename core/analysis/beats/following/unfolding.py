"""A score as it was played: its passages end to end, in the player's key."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.analysis.spelling import keys_of, spelling_of
from particella.core.model.bars import Bars
from particella.core.model.marks import KeyChange, Marks
from particella.core.model.score import Score
from particella.core.model.signs import Drawn
from particella.core.model.sources import NotationSource
from particella.core.model.spelling import printable_fifths
from particella.core.support.arrays import Floats, Ints, is_among, run_starts


class PlayedPassage(NamedTuple):
    start: int  # in ticks
    end: int


def without_hidden_notes(score: Score) -> Score:
    """Notation programs spell out an ornament in notes that are not printed. A player has other ideas."""
    source = score.source
    if not isinstance(source, NotationSource):
        return score
    is_printed = (source.notation.symbols["drawn"][source.head_symbol] & Drawn.HIDDEN) == 0
    return score.select(is_among(score.origin, source.head_origin[is_printed]))


def unfolded(score: Score, route: Sequence[PlayedPassage]) -> Score:
    """The passages one after another, with their printed bar numbers, keys and spelling.

    A note that is held beyond its passage is cut there. The tempo is the score's first.
    """
    starts, ends = np.array(route).T
    lengths = ends - starts
    shifts = np.cumsum(lengths) - lengths - starts
    rows = [np.arange(*score.onset_ticks.searchsorted(passage)) for passage in route]
    passage = np.repeat(np.arange(len(route)), [len(own) for own in rows])
    notes = replace(score, spelling=spelling_of(score)).select(np.concatenate(rows))
    return replace(
        notes,
        onset_ticks=notes.onset_ticks + shifts[passage],
        end_ticks=np.minimum(notes.end_ticks, ends[passage]) + shifts[passage],
        timeline=score.timeline.between(0, 1),
        bars=_bars(score.bars, route, shifts),
        marks=Marks(keys=_keys(Marks(keys=keys_of(score)), route, shifts)),
        source=None,
    )


def transposed(score: Score, semitones: int) -> Score:
    """Spelt so that the first key has at most six sharps or flats. Moving by octaves respells nothing."""
    keys = score.marks.keys
    first = keys[0].fifths
    fifths = (first + 7 * semitones + 6) % 12 - 6 - first if semitones % 12 else 0
    moved = tuple(key._replace(fifths=printable_fifths(key.fifths + fifths)) for key in keys)
    return replace(
        score,
        pitch=np.where(score.is_drum, score.pitch, (score.pitch + semitones).clip(0, 127)),
        spelling=np.where(score.is_drum, score.spelling, score.spelling + fifths),
        marks=Marks(keys=moved),
    )


def _keys(marks: Marks, route: Sequence[PlayedPassage], shifts: Ints) -> tuple[KeyChange, ...]:
    keys = [
        key._replace(tick=max(key.tick, passage.start) + shift)
        for passage, shift in zip(route, shifts.tolist(), strict=True)
        for key in marks.for_passage(*passage).keys
    ]
    return tuple(key for index, key in enumerate(keys) if not index or key[1:] != keys[index - 1][1:])


def _bars(bars: Bars, route: Sequence[PlayedPassage], shifts: Ints) -> Bars:
    """An upbeat that fills up the bar before it, as at a repeat sign, becomes a part of that bar."""
    columns = []
    for (start, end), shift in zip(route, shifts.tolist(), strict=True):
        first, last = bars.index_at([start, end - 1])
        indices = np.arange(first, last + 1)
        own_starts = bars.start_of(indices).clip(start)
        beats = bars.beat_ticks[bars.start_ticks[1:].searchsorted(own_starts, "right")]
        columns.append((own_starts + shift, beats, bars.number_of(indices), ticks_into_bar(bars, own_starts)))
    starts, beats, numbers, leads = map(np.concatenate, zip(*columns, strict=True))

    downbeats = starts - leads
    is_own_bar = run_starts(downbeats.round())
    starts, beats, numbers, leads = (column[is_own_bar] for column in (starts, beats, numbers, leads))
    lengths = np.diff(starts, append=bars.start_of(last + 1) + shifts[-1])
    index = np.arange(len(starts))
    opens = run_starts(lengths, beats, numbers - index) | (leads > 0)
    first_numbers = numbers[opens].astype(np.int64)
    return Bars(
        starts[opens], lengths[opens], beats[opens], index[opens], first_numbers, leads[opens], len(index)
    )


def ticks_into_bar(bars: Bars, ticks: Ints | Floats) -> Floats:
    """How long after its downbeat each tick is, even in an upbeat, which has none."""
    stretch = bars.start_ticks[1:].searchsorted(ticks, "right")
    return np.asarray(ticks - bars.start_of(bars.index_at(ticks)) + bars.lead_ticks[stretch])

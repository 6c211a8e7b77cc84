"""A performance with its notes at the places, and on the staves, that its score gives them.

It keeps the player's tempo, so its ticks, bars and quarter notes are those of the performance.
"""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from particella.core.model.bars import last_sounding_tick
from particella.core.model.score import NOT_WRITTEN, Score
from particella.core.model.sources import MidiSource, NotationSource
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints, Mask, run_starts

MOST_GRACES = 127


class AsWritten(NamedTuple):
    score: Score
    played_note: Ints  # for each of its notes: the index in the performance


_known: WeakKeyDictionary[Score, AsWritten] = WeakKeyDictionary()


def follows_a_score(score: Score) -> bool:
    """Whether these are notes of a performance whose score was named."""
    return bool((score.written_onset != NOT_WRITTEN).any())


def has_written_values(score: Score) -> bool:
    """Whether the notes last exactly as long as they are written, which those of a MIDI file do not."""
    is_from_notation = score.source is None and bool((score.written_layer != NOT_WRITTEN).any())
    return is_from_notation or isinstance(score.source, NotationSource)


def as_written(performance: Score) -> AsWritten:
    """The performance's notes at their written places.

    Slips and the notes within a trill are left out, and so are drums. See `follows_a_score`.
    """
    if performance not in _known:
        _known[performance] = _as_written(performance)
    return _known[performance]


def main_notes_as_written(performance: Score) -> AsWritten:
    """The same without grace notes, which are never judged by themselves."""
    written, played_note = as_written(performance)
    return AsWritten(written.select(~written.is_grace), played_note[~written.is_grace])


def written_within(score: Score, start: int, end: int) -> Score:
    """With its written times counted from the tick `start`, for an excerpt that lasts until `end`."""
    if not follows_a_score(score):
        return score
    first, last = score.timeline.strict([start, end]).round().astype(np.int64)
    is_inside = (score.written_onset != NOT_WRITTEN) & (score.written_onset < last)
    is_inside &= (score.written_onset >= first) | (score.written_end > first)
    onsets, ends = (
        np.where(is_inside, ticks.clip(first, last) - first, NOT_WRITTEN)
        for ticks in (score.written_onset, score.written_end)
    )
    return replace(score, written_onset=onsets, written_end=ends)


def _as_written(performance: Score) -> AsWritten:
    rows = np.flatnonzero(performance.written_onset != NOT_WRITTEN)
    rows = rows[np.lexsort((performance.written_staff[rows], performance.written_onset[rows]))]
    notes = performance.select(rows)
    onsets = _played_ticks(performance, notes.written_onset)
    ends = _played_ticks(performance, _written_ends(performance)[rows])
    is_grace = notes.written_end == notes.written_onset
    score = replace(
        notes,
        onset_ticks=onsets,
        end_ticks=np.where(is_grace, onsets, np.maximum(ends, onsets + 1)),
        voice=notes.written_staff - 1,
        layer=notes.written_layer.clip(0),
        signs=notes.written_signs,
        spread=_grace_turns(notes, is_grace),
        voices=_staves(notes),
        bars=performance.bars.ending_with(last_sounding_tick(onsets, ends)),
        source=performance.source if (notes.written_layer == NOT_WRITTEN).all() else None,
    )
    return AsWritten(score, rows)


def _played_ticks(performance: Score, strict_ticks: Ints) -> Ints:
    return np.asarray(performance.timeline.played(strict_ticks).clip(0).round().astype(np.int64))


def _written_ends(performance: Score) -> Ints:
    """Each note's written end, in strict ticks.

    A note that a reduction has cut short, to end where another starts, is written so too.
    """
    source = performance.source
    if not isinstance(source, MidiSource):
        return performance.written_end
    is_shortened = performance.end_ticks < source.events.tick[source.off_row[performance.origin]]
    following = performance.onset_ticks.searchsorted(performance.end_ticks).clip(max=len(performance) - 1)
    next_onset = performance.written_onset[following]
    is_cut = is_shortened & (next_onset > performance.written_onset)
    return np.where(is_cut, np.minimum(performance.written_end, next_onset), performance.written_end)


def _grace_turns(notes: Score, is_grace: Mask) -> Ints:
    """The graces before one note count up to -1, in the order in which they were played."""
    graces = np.flatnonzero(is_grace)
    group = np.cumsum(run_starts(notes.written_onset[graces], notes.written_staff[graces]))
    turns = np.zeros(len(notes), dtype=np.int8)
    turns[graces] = (np.arange(len(graces)) - group.searchsorted(group, "right")).clip(-MOST_GRACES)
    return turns


def _staves(notes: Score) -> tuple[Voice, ...]:
    """Each staff is the instrument that plays most of its notes."""
    staves = []
    for staff in range(1, int(notes.written_staff.max(initial=1)) + 1):
        counts = np.bincount(notes.voice[notes.written_staff == staff], minlength=1)
        staves.append(replace(notes.voices[int(counts.argmax())], track=staff))
    return tuple(staves)

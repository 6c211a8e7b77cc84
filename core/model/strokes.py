"""How the written notes are played: graces before the beat, arpeggios spread, tremolos repeated.

A stroke is one press of a key. Most notes are one stroke at their written time.
"""

from typing import NamedTuple

import numpy as np

from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.support.arrays import Ints, concatenated_ranges, run_starts

GRACE_SECONDS = 0.06
ARPEGGIO_SECONDS = 0.035  # from one note of the chord to the next


class Strokes(NamedTuple):
    """A row for each stroke, in order of onset."""

    note: Ints
    onset_ticks: Ints
    end_ticks: Ints


def is_played_as_written(score: Score) -> bool:
    return not (score.spread.any() or score.is_grace.any() or (score.strikes > 1).any())


def strokes_of(score: Score) -> Strokes:
    strokes = _with_graces(score, _with_arpeggios(score, _with_tremolos(score)))
    order = np.argsort(strokes.onset_ticks, kind="stable")
    return Strokes(strokes.note[order], strokes.onset_ticks[order], strokes.end_ticks[order])


def _with_tremolos(score: Score) -> Strokes:
    """A tremolo divides its note evenly. Two notes in alternation take turns through the time of both."""
    strikes = score.strikes.astype(np.int64).clip(1)
    note = np.repeat(np.arange(len(score)), strikes)
    turn = concatenated_ranges(np.zeros_like(strikes), strikes)
    start, length, turns = score.onset_ticks[note], (score.end_ticks - score.onset_ticks)[note], strikes[note]

    is_second = ((score.signs[note] & Sign.TREMOLO_SECOND) != 0) & (turns > 1) & (start >= length)
    alternates = is_second | (((score.signs[note] & Sign.TREMOLO_FIRST) != 0) & (turns > 1))
    start = start - length * is_second
    turn = np.where(alternates, 2 * turn + is_second, turn)
    return Strokes(note, start + length * turn // turns, start + length * (turn + 1) // turns)


def _with_arpeggios(score: Score, strokes: Strokes) -> Strokes:
    """Each note waits for its turn, though never for more than half of its length."""
    turn = score.spread[strokes.note].clip(0)
    wait = turn * _ticks_in(score, ARPEGGIO_SECONDS, strokes.onset_ticks)
    longest_wait = (strokes.end_ticks - strokes.onset_ticks) // 2
    return strokes._replace(onset_ticks=strokes.onset_ticks + np.minimum(wait, longest_wait))


def _with_graces(score: Score, strokes: Strokes) -> Strokes:
    """Graces take their time from before the beat. At the very start they are crushed onto it."""
    is_grace = score.is_grace[strokes.note]
    if not is_grace.any():
        return strokes
    beat = score.onset_ticks[strokes.note[is_grace]]
    length = _ticks_in(score, GRACE_SECONDS, beat)
    start = beat + score.spread[strokes.note[is_grace]].clip(max=-1) * length
    is_opening = np.isin(beat, beat[start < 0])
    start[is_opening] -= start.min()

    onsets, ends = strokes.onset_ticks.copy(), strokes.end_ticks.copy()
    onsets[is_grace], ends[is_grace] = start, start + length

    # A key that a grace note needs is let go in time for it.
    voice, pitch = score.voice[strokes.note], score.pitch[strokes.note]
    by_key = np.lexsort((onsets, pitch, voice))
    has_earlier = ~run_starts(voice[by_key], pitch[by_key])[1:]
    earlier, later = by_key[:-1][has_earlier], by_key[1:][has_earlier]
    clashes = is_grace[later] & (ends[earlier] > onsets[later]) & (onsets[earlier] < onsets[later])
    ends[earlier[clashes]] = onsets[later[clashes]]
    return Strokes(strokes.note, onsets, ends)


def _ticks_in(score: Score, seconds: float, at_ticks: Ints) -> Ints:
    """How many ticks last so long, at the tempo of each place."""
    timeline = score.timeline
    tick_seconds = timeline.seconds(at_ticks + 1) - timeline.seconds(at_ticks)
    return np.round(seconds / tick_seconds).astype(np.int64).clip(1)

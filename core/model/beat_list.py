"""The beats of any piece, as a conductor would give them, with their bars and their tempo."""

from typing import NamedTuple

import numpy as np

from particella.core.model.beat_grid import TICK_SECONDS, BeatGrid
from particella.core.model.conducting import beat_count, conducted_beats
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError

MAX_BEATS = 200_000


class BeatList(NamedTuple):
    """A row for each beat."""

    seconds: Floats
    is_downbeat: Mask
    bar: Ints  # its number
    beat: Ints  # from 1; an upbeat counts as in a whole bar
    tempo: Floats  # beats a minute, up to the next
    quarters: Floats  # its written length


def beats(score: Score) -> BeatList:
    """Those that a performance was given, or else those of the piece's own time signatures and tempos.

    >>> beats(Score.from_notes(onset_ticks=[0], end_ticks=[1920], pitch=[60])).seconds.tolist()
    [0.0, 0.5, 1.0, 1.5]
    """
    return _of_bars(score) if score.grid is None else _of_grid(score, score.grid)


def _of_grid(score: Score, grid: BeatGrid) -> BeatList:
    bars = score.bars
    index = bars.index_at(score.timeline.ticks(grid.seconds + TICK_SECONDS).round())
    rows = np.arange(len(grid))
    beat = rows - index.searchsorted(index) + 1
    if not grid.is_downbeat[0] and bars.lead_ticks[0]:
        whole_bar = bars.whole_bar_ticks[0] / score.timeline.ticks_per_quarter
        is_upbeat = index == index[0]
        beat[is_upbeat] += max(round(whole_bar / grid.quarters[is_upbeat].max()) - is_upbeat.sum(), 0)
    periods = np.diff(grid.seconds)
    tempo = 60 / np.append(periods, periods[-1])
    return BeatList(grid.seconds, grid.is_downbeat, bars.number_of(index), beat, tempo, grid.quarters)


def _of_bars(score: Score) -> BeatList:
    bars, timeline = score.bars, score.timeline
    if beat_count(bars, timeline.ticks_per_quarter) > MAX_BEATS:
        raise ParticellaError(f"beats are listed for pieces of up to {MAX_BEATS:,} of them.")
    index, place, start, length, is_begun = conducted_beats(bars, timeline.ticks_per_quarter)
    seconds, ends = (timeline.seconds(timeline.played(ticks)) for ticks in (start, start + length))
    quarters = length / timeline.ticks_per_quarter
    columns = seconds, place == 0, bars.number_of(index), place + 1, 60 / (ends - seconds), quarters
    return BeatList._make(column[~is_begun] for column in columns)

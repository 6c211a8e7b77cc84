"""The beats of any piece, as a conductor would give them, with their bars and their tempo."""

from typing import NamedTuple

import numpy as np

from particella.core.model.beat_grid import TICK_SECONDS, BeatGrid
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges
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
    units = np.round(bars.whole_bar_ticks / bars.beat_ticks)
    beat_ticks = bars.beat_ticks * np.where((units > 3) & (units % 3 == 0), 3, 1)
    first_beat = np.ceil(bars.lead_ticks / beat_ticks - 1e-6).astype(np.int64)
    counts = np.ceil(bars.whole_bar_ticks / beat_ticks - 1e-6).astype(np.int64) - first_beat
    if (np.diff(bars.first_index.clip(max=bars.count), append=bars.count) * counts.clip(1)).sum() > MAX_BEATS:
        raise ParticellaError(f"beats are listed for pieces of up to {MAX_BEATS:,} of them.")

    stretch_of_bar = bars.stretch_of(np.arange(bars.count))
    beat = concatenated_ranges(first_beat[stretch_of_bar], counts[stretch_of_bar])
    index = np.repeat(np.arange(bars.count), counts[stretch_of_bar])
    stretch = stretch_of_bar[index]
    length = beat_ticks[stretch]
    strict = timeline.strict(bars.start_of(index)) + beat * length - bars.lead_ticks[stretch]
    is_reached = timeline.played(strict) < bars.start_of(index + 1)  # a new metre may cut a bar short
    seconds, ends = (timeline.seconds(timeline.played(ticks)) for ticks in (strict, strict + length))
    quarters = length / timeline.ticks_per_quarter
    columns = seconds, beat == 0, bars.number_of(index), beat + 1, 60 / (ends - seconds), quarters
    return BeatList._make(column[is_reached] for column in columns)

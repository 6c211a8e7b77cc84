"""The music cut into frames of an eighth note, counted from each bar line. Chords change between frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges
from particella.core.support.errors import ParticellaError

EIGHTH = 0.5
DOTTED_EIGHTH = 0.75  # the beat of 6/16 and 12/16, which eighths would straddle
BARS_AFTER_AN_ONSET = 8  # where nothing is struck for longer, one frame covers the rest
MAX_FRAMES = 200_000


@dataclass(frozen=True, eq=False)
class Frames:
    edge_ticks: Ints  # one more than there are frames
    bar: Ints  # its index
    beat: Floats  # from 0; an upbeat counts as in a whole bar
    beats_in_bar: Floats

    def __len__(self) -> int:
        return len(self.bar)

    def place_of(self, ticks: ArrayLike) -> Floats:
        """Times in frames from the start."""
        return np.asarray(np.interp(np.asarray(ticks), self.edge_ticks, np.arange(len(self.edge_ticks))))


def is_pitched(score: Score) -> Mask:
    """The notes that harmony is made of: neither drums nor grace notes."""
    return ~score.is_drum & (score.end_ticks > score.onset_ticks)


def frames_of(score: Score, frame_quarters: float = EIGHTH) -> Frames:
    """The frames from the bar of the first pitched note to the end of the last. There must be one."""
    bars, timeline, pitched = score.bars, score.timeline, is_pitched(score)
    last_tick = int(score.end_ticks[pitched].max())
    struck = np.unique(bars.index_at(score.onset_ticks[pitched]))
    bar = np.unique(struck[:, None] + np.arange(BARS_AFTER_AN_ONSET + 1))
    bar = bar[bars.start_of(bar) < last_tick]

    start_ticks = bars.start_of(bar)
    stretch = bars.stretch_of(bar)
    start = timeline.quarters(start_ticks)
    length = timeline.quarters(bars.start_of(bar + 1)) - start
    beat = bars.beat_ticks[stretch] / timeline.ticks_per_quarter
    step = np.where(np.isclose(beat, DOTTED_EIGHTH), DOTTED_EIGHTH / EIGHTH, 1) * frame_quarters
    counts = np.ceil(length / step - 0.25).clip(1).astype(np.int64)
    if counts.sum() > MAX_FRAMES:
        raise ParticellaError(f"harmony is found in pieces of up to {MAX_FRAMES:,} eighth notes.")

    row = np.repeat(np.arange(len(bar)), counts)
    within = concatenated_ranges(np.zeros_like(counts), counts)
    ticks = np.ceil(timeline.ticks_at_quarters(start[row] + within * step[row]) - 1e-6).astype(np.int64)
    is_used = (ticks < last_tick) & (np.diff(ticks, prepend=-1) > 0)
    ticks, row = ticks[is_used], row[is_used]
    beats_in_bar = bars.whole_bar_ticks / bars.beat_ticks
    return Frames(
        np.append(ticks, last_tick), bar[row], bars.locate(ticks)[1] - 1, beats_in_bar[stretch[row]]
    )

"""The beats that a conductor gives in any bars: 6/8 has two."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.bars import Bars
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges, is_among, run_starts

NEARLY_WHOLE_DIGITS = 3  # a number of beats is rounded to so many, since ticks may not divide evenly


class ConductedBeats(NamedTuple):
    """A row for each beat, in strict ticks. An upbeat may start, and an odd bar end, with a part of one."""

    bar_index: Ints
    place: Ints  # in its bar, from 0; an upbeat counts as in a whole bar
    start_ticks: Floats
    whole_ticks: Floats  # its length, if it is not cut short
    is_begun: Mask  # before the upbeat that holds the rest of it


def is_compound(units_in_bar: ArrayLike) -> Mask:
    """Whether a time signature with this upper number has three of its units in a beat.

    >>> is_compound([3, 4, 6, 12]).tolist()
    [False, False, True, True]
    """
    units = np.asarray(units_in_bar)
    return np.asarray((units > 3) & (units % 3 == 0))


def conducted_beats(bars: Bars, quarter_ticks: float) -> ConductedBeats:
    pulse, first_place, count = _beats_of_stretches(bars, quarter_ticks)
    index = np.arange(bars.count)
    of_bar = bars.stretch_of(index)
    place, index = concatenated_ranges(first_place[of_bar], count[of_bar]), np.repeat(index, count[of_bar])
    stretch, strict_bars = bars.stretch_of(index), replace(bars, rubato=None)
    bar_start, bar_end = strict_bars.start_of(index), strict_bars.start_of(index + 1)
    start = bar_start - bars.lead_ticks[stretch] + place * pulse[stretch]
    is_begun = _in_beats(bar_start - start, pulse[stretch]) > 0
    is_reached = _in_beats(bar_end - start, pulse[stretch]) > 0  # a new metre may cut a bar short
    columns = index, place, np.maximum(start, bar_start), pulse[stretch], is_begun
    return ConductedBeats._make(column[is_reached | run_starts(index)] for column in columns)


def beat_count(bars: Bars, quarter_ticks: float) -> int:
    """How many beats there are at most, without the cost of listing them."""
    _, _, count = _beats_of_stretches(bars, quarter_ticks)
    return int(_bar_counts(bars) @ count)


def _beats_of_stretches(bars: Bars, quarter_ticks: float) -> tuple[Floats, Ints, Ints]:
    """For each stretch of bars: the length of a beat, the place of a bar's first, and how many a bar has."""
    units = np.round(bars.whole_bar_ticks / bars.beat_ticks).astype(np.int64)
    # Among other metres, a lone bar of six quarters is more likely a cadenza than 6/4.
    is_lone = ~is_among(units, units[_bar_counts(bars) > 1]) & (np.ptp(units) > 0)
    is_dotted = is_compound(units) & ((bars.beat_ticks < quarter_ticks) | ~is_lone)
    pulse = np.where(is_dotted, 3 * bars.beat_ticks, bars.beat_ticks)
    first_place = np.floor(_in_beats(bars.lead_ticks, pulse)).astype(np.int64)
    stop_place = np.ceil(_in_beats(bars.whole_bar_ticks, pulse)).astype(np.int64)
    return pulse, first_place, (stop_place - first_place).clip(1)


def _bar_counts(bars: Bars) -> Ints:
    return np.diff(bars.first_index.clip(max=bars.count), append=bars.count)


def _in_beats(ticks: Floats, pulse: Floats) -> Floats:
    return np.asarray((ticks / pulse).round(NEARLY_WHOLE_DIGITS))

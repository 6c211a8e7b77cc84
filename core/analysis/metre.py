"""The units in which a bar is felt: its pulses, and its halves."""

from typing import NamedTuple

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints

EARLY_QUARTERS = 1 / 16  # a played note may come so long before its beat


class Units(NamedTuple):
    """The unit of time that holds each tick."""

    start_ticks: Floats
    length_ticks: Floats


def pulses_and_groups(score: Score, ticks: Ints) -> tuple[Units, Units]:
    """A pulse is a quarter note, or a dotted one in 3/8 or 6/8. A group is a bar, or half of a long one."""
    bars, timeline, quarter = score.bars, score.timeline, float(score.timeline.ticks_per_quarter)
    heard = timeline.strict(ticks) + EARLY_QUARTERS * quarter
    stretch = np.searchsorted(bars.start_ticks[1:], heard, "right")
    whole_bar = bars.whole_bar_ticks
    is_compound = (bars.beat_ticks < quarter) & (np.round(whole_bar / bars.beat_ticks) % 3 == 0)
    pulse = np.where(is_compound, 3 * bars.beat_ticks, quarter)
    pulse_count = np.round(whole_bar / pulse)
    has_halves = (pulse_count % 2 == 0) & ((pulse_count >= 4) | is_compound)
    group = np.where(has_halves, whole_bar / 2, whole_bar)

    origin = (bars.start_ticks - bars.lead_ticks)[stretch]
    in_bar = (heard - origin) % whole_bar[stretch]

    def units(length: Floats) -> Units:
        start = np.round(heard - in_bar % length)
        played_length = timeline.rubato.lasting(length, start.clip(0)) if timeline.rubato else length
        return Units(timeline.played(start).round(), played_length)

    return units(pulse[stretch]), units(group[stretch])

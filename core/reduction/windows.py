"""Sliding windows over each voice.

A segment is what one window holds of one voice. Empty ones do not count, and consecutive windows
that hold the same notes are stored once, so neither silence nor a tiny hop costs memory.
"""

from typing import NamedTuple

import numpy as np

from particella.core.model.score import Score
from particella.core.reduction.settings import Settings
from particella.core.support.arrays import Floats, Ints, Mask, run_ends, run_starts


class Segments(NamedTuple):
    """Segments run voice by voice, and in time within each. So do `notes`."""

    notes: Ints  # indices into the score
    ioi: Ints  # of each of `notes`, in exact clock units
    first_segment: Ints  # each of `notes` lies in the segments [first_segment, stop_segment)
    stop_segment: Ints

    voice: Ints
    first_note: Ints  # each segment holds notes[first_note:stop_note]
    stop_note: Ints
    first_window: Ints  # its first window starts at first_window * hop
    repeats: Ints  # how many windows in a row it stands for

    def best_of(self, values: Floats) -> Floats:
        """For each of `notes`, the highest value among the segments that hold it."""
        bounds = np.column_stack((self.first_segment, self.stop_segment)).ravel()
        return np.maximum.reduceat(np.append(values, 0), bounds)[::2]


def find_segments(score: Score, included: Mask, settings: Settings) -> Segments:
    notes = score.by_voice[included[score.by_voice]]
    voice = score.voice[notes].astype(np.int64)
    onset, rate = _clock(score, score.onset_ticks[notes], settings.unit)
    ioi = np.diff(onset, append=0)
    is_last = run_ends(voice)
    ioi[is_last] = _clock(score, score.end_ticks[notes[is_last]], settings.unit)[0] - onset[is_last]

    # The windows that hold a note are [enter, leave), numbered on from one voice to the next.
    window, hop = round(settings.window * rate), round(settings.hop * rate)
    stride = onset.max(initial=0) // hop + 2
    enter = np.maximum((onset - window) // hop + 1, 0) + voice * stride
    leave = onset // hop + 1 + voice * stride
    changes = np.sort(np.concatenate((enter, leave)), kind="stable")
    changes = changes[run_starts(changes)]
    first_note, stop_note = np.searchsorted(leave, changes, "right"), np.searchsorted(enter, changes, "right")
    filled = stop_note > first_note
    starts = changes[filled]
    return Segments(
        notes=notes.astype(np.int32),
        ioi=ioi,
        first_segment=np.searchsorted(starts, enter).astype(np.int32),
        stop_segment=np.searchsorted(starts, leave).astype(np.int32),
        voice=(starts // stride).astype(np.int16),
        first_note=first_note[filled],
        stop_note=stop_note[filled],
        first_window=starts % stride,
        repeats=np.diff(changes, append=0)[filled],
    )


def window_seconds(score: Score, settings: Settings, window: Ints | Floats) -> tuple[Floats, Floats]:
    """When the windows of these numbers start and end."""
    start = window * settings.hop
    if settings.unit == "seconds":
        return start, start + settings.window
    timeline = score.timeline
    start_ticks, end_ticks = (
        timeline.ticks_at_quarters(start),
        timeline.ticks_at_quarters(start + settings.window),
    )
    return timeline.seconds(start_ticks), timeline.seconds(end_ticks)


def _clock(score: Score, ticks: Ints, unit: str) -> tuple[Ints, float]:
    """Exact times, and how many of their units make a second or a quarter note."""
    if unit == "seconds":
        return score.timeline.clock(ticks), score.timeline.clock_rate
    return score.timeline.quarter_clock(ticks)

"""Pairs note-ons with note-offs: oldest first, per track, channel and pitch.

The balance of a key is its note-ons less its note-offs so far. A note-off that takes the balance to
a new low has nothing to end. A note-on whose level the balance never leaves again is surplus, and
would shift the ends of all later notes if it took part.
"""

import numpy as np

from particella.core.model.midi.codes import END_OF_TRACK, NOTE_OFF, NOTE_ON, RELEASE_VELOCITY
from particella.core.model.midi.events import Events
from particella.core.support.arrays import Ints, Mask, run_starts


def pair_notes(events: Events) -> tuple[Events, Ints, Ints]:
    """The events with any missing note-offs added, and each note's two rows in them."""
    rows, first_of_key = _by_key(events)
    is_on = ((events.status >= NOTE_ON) & (events.data2 > 0))[rows]
    is_stray, is_surplus = _unmatched(is_on, first_of_key)
    on_rows, off_rows = rows[is_on & ~is_surplus], rows[~is_on & ~is_stray]
    if not is_surplus.any():
        return events, on_rows, off_rows

    # A surplus note ends before its key is struck again, or else with its track.
    surplus = np.flatnonzero(is_surplus)
    unreleased = rows[surplus]
    has_next_strike = ~np.append(first_of_key, True)[surplus + 1]
    track_end = np.flatnonzero(events.is_meta(END_OF_TRACK))[events.track[unreleased]]
    before = np.where(has_next_strike, np.append(rows, 0)[surplus + 1], track_end)
    end_ticks = events.tick[before]
    # One whose note-off came just before it, at the same tick, has no length.
    is_reversed = (
        ~first_of_key[surplus]
        & is_stray[surplus - 1]
        & (events.tick[rows[surplus - 1]] == events.tick[unreleased])
    )
    before[is_reversed] = unreleased[is_reversed] + 1
    end_ticks[is_reversed] = events.tick[unreleased[is_reversed]]

    # Each new note-off starts as a copy of its note-on.
    order = np.lexsort((end_ticks, before))
    before, unreleased = before[order], unreleased[order]
    mended = events.take(np.insert(np.arange(len(events), dtype=np.int32), before, unreleased))
    added = before + np.arange(len(before))
    mended.tick[added] = end_ticks[order]
    mended.status[added] -= NOTE_ON - NOTE_OFF
    mended.data2[added] = RELEASE_VELOCITY

    def moved(old_rows: Ints) -> Ints:
        return old_rows + np.searchsorted(before, old_rows, "right")

    return mended, moved(np.append(on_rows, unreleased)), np.append(moved(off_rows), added)


def _by_key(events: Events) -> tuple[Ints, Mask]:
    """The rows of note events, key by key and in file order within each, and where each key starts."""
    rows = np.flatnonzero(events.is_note).astype(np.int32)
    # Rows are already by track, so a stable sort on 16 bits, which is a radix sort, groups the keys.
    key = events.channel_of(rows).astype(np.uint16) << 7 | events.data1[rows]
    order = np.argsort(key, kind="stable")
    rows = rows[order]
    return rows, run_starts(key[order], events.track[rows])


def _unmatched(is_on: Mask, first_of_key: Mask) -> tuple[Mask, Mask]:
    """The stray note-offs and the surplus note-ons."""
    step = is_on.view(np.int8) * 2 - 1
    balance = np.cumsum(step, dtype=np.int32)
    # Two keys are set further apart than both can move, so that no running minimum crosses keys.
    firsts = np.flatnonzero(first_of_key)
    sizes = np.diff(firsts, append=len(step))
    apart = np.repeat((2 * firsts + sizes).astype(np.int32), sizes)
    falling, rising = balance - apart, balance + apart
    lowest_before = np.minimum.accumulate(falling - step)
    lowest_from_here = np.minimum.accumulate(rising[::-1])[::-1]
    return falling < lowest_before, is_on & (lowest_from_here == rising)

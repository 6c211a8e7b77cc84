"""Pairs note-ons with note-offs: oldest first, per track, channel and pitch.

The balance of a key is its note-ons less its note-offs so far. A note-off that takes the balance to
a new low has nothing to end. A note-on whose level the balance never leaves again is surplus, and
would shift the ends of all later notes if it took part.
"""

import numpy as np

from particella.core.arrays import Ints, run_starts
from particella.core.events import END_OF_TRACK, NOTE_OFF, NOTE_ON, Events

RELEASE_VELOCITY = 64


def pair_notes(events: Events) -> tuple[Events, Ints, Ints]:
    """The events with any missing note-offs added, and each note's two rows in them."""
    rows = np.flatnonzero(events.is_note)
    # Rows are already by track, so a stable sort on 16 bits, which is a radix sort, groups the keys.
    key = (events.status[rows] & 0x0F).astype(np.uint16) << 7 | events.data1[rows]
    order = np.argsort(key, kind="stable")
    rows = rows[order]
    first_of_key = run_starts(key[order], events.track[rows])
    is_on = (events.status[rows] >= NOTE_ON) & (events.data2[rows] > 0)

    step = np.where(is_on, 1, -1)
    balance = np.cumsum(step)
    apart = np.cumsum(first_of_key) * (len(rows) + 1)  # so that no running minimum crosses keys
    is_stray = balance - apart < np.minimum.accumulate(balance - step - apart)
    is_surplus = is_on & (np.minimum.accumulate((balance + apart)[::-1])[::-1] == balance + apart)
    on_rows, off_rows = rows[is_on & ~is_surplus], rows[~is_on & ~is_stray]
    if not is_surplus.any():
        return events, on_rows, off_rows

    surplus = np.flatnonzero(is_surplus)
    unreleased = rows[surplus]
    has_next_strike = ~np.append(first_of_key, True)[surplus + 1]
    track_end = np.flatnonzero(events.is_meta(END_OF_TRACK))[events.track[unreleased]]
    before = np.where(has_next_strike, np.append(rows, 0)[surplus + 1], track_end)
    end_ticks = events.tick[before]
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
    mended = events.take(np.insert(np.arange(len(events)), before, unreleased))
    added = before + np.arange(len(before))
    mended.tick[added] = end_ticks[order]
    mended.status[added] -= NOTE_ON - NOTE_OFF
    mended.data2[added] = RELEASE_VELOCITY

    def moved(old_rows: Ints) -> Ints:
        return old_rows + np.searchsorted(before, old_rows, "right")

    return mended, moved(np.append(on_rows, unreleased)), np.append(moved(off_rows), added)

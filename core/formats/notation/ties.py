"""Which noteheads are tied into one note."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from particella.core.model.notation import Symbols
from particella.core.model.signs import Drawn
from particella.core.support.arrays import Ints, is_among

MOST_OPEN_TIES = 8  # of one pitch in one part; older ones lead nowhere


def first_heads(
    heads: Symbols, part: Ints, played_bar: Ints, onsets: Ints, ends: Ints, check: Callable[[], None]
) -> Ints:
    """For each head, the head that begins its note. Heads must be in order of onset.

    A tie may cross layers and staves of one part, and may skip a gap within a bar or up to the next
    downbeat, as when a broken chord is tied on. The nearest open tie is taken, and among equals the
    layer's own.
    """
    first = np.arange(len(heads))
    starts_tie = (heads["drawn"] & Drawn.TIE_START) != 0
    if not starts_tie.any():
        return first
    stops_tie = (heads["drawn"] & Drawn.TIE_STOP) != 0
    # Values are compared together as bits of one number: 7 for a pitch, and 16 for a layer or a part.
    layer = heads["staff"] << 8 | heads["layer"] & 0xFF

    # Some files mark only where a tie starts.
    layer_and_pitch = layer << 7 | heads["pitch"]
    awaited = (ends << 23 | layer_and_pitch)[starts_tie & (ends > onsets)]
    sound = onsets << 23 | part << 7 | heads["pitch"]
    is_marked_elsewhere = is_among(sound, sound[stops_tie])
    stops_tie |= is_among(onsets << 23 | layer_and_pitch, awaited) & (ends > onsets) & ~is_marked_elsewhere

    check()
    tied = np.flatnonzero(starts_tie | stops_tie)
    columns = tied, part[tied] << 7 | heads["pitch"][tied], starts_tie[tied], stops_tie[tied], onsets[tied]
    ends_at, layers, bars = ends.tolist(), layer.tolist(), played_bar.tolist()
    earliest_bars = (played_bar - (heads["offset"] == 0)).tolist()  # from which a tie may skip a gap
    open_ties: dict[int, list[int]] = defaultdict(list)
    for head, key, starts, stops, onset in zip(*(column.tolist() for column in columns), strict=True):
        check()
        waiting = open_ties[key]
        near = [
            one
            for one in waiting
            if ends_at[one] == onset or (ends_at[one] < onset and bars[one] >= earliest_bars[head])
        ]
        if stops and near:
            earlier = max(near, key=lambda one: (ends_at[one], layers[one] == layers[head]))
            waiting.remove(earlier)
            first[head] = first[earlier]
        if starts:
            waiting.append(head)
            del waiting[:-MOST_OPEN_TIES]
    return first

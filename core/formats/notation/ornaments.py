"""What the player needs to know of tremolos, grace notes and arpeggios, from how they are written."""

import numpy as np

from particella.core.model.notation import EIGHTH, NO_VALUE, QUARTER, QUARTER_GRAINS, Symbols
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn, Sign
from particella.core.support.arrays import Ints, run_starts

MOST_STRIKES = 512
LONGEST_RUN = 100  # of graces, or of notes in an arpeggio


def strikes_of(heads: Symbols) -> Ints:
    """How often each head is struck. One slash means eighths, or on an eighth sixteenths."""
    if not heads["slashes"].any():
        return np.ones(len(heads), dtype=np.int64)
    value = heads["value"].clip(-3, 10)
    written_quarters = 4 * 0.5**value * (2 - 0.5 ** heads["dots"].clip(0, 8))
    alternates = (heads["signs"] & TWO_NOTE_TREMOLO) != 0
    own_quarters = np.where(alternates, written_quarters / 2, written_quarters)
    own_quarters = np.where(heads["value"] == NO_VALUE, heads["length"] / QUARTER_GRAINS, own_quarters)
    beams = np.where(value >= EIGHTH, value - QUARTER, 0) + heads["slashes"].clip(0, 6)
    strikes = np.round(own_quarters * 2.0**beams).clip(1, MOST_STRIKES).astype(np.int64)
    return np.where((heads["slashes"] > 0) & (heads["length"] > 0), strikes, 1)


def spread_of(heads: Symbols, part: Ints, onsets: Ints) -> Ints:
    """Each note's turn: below 0 for graces, and from 0 upward by pitch through a part's arpeggio."""
    spread = np.zeros(len(heads), dtype=np.int64)
    if not (heads["signs"] & (Sign.GRACE | Sign.ARPEGGIO)).any():
        return spread
    is_grace = (heads["signs"] & Sign.GRACE) != 0

    rolled = np.flatnonzero(((heads["signs"] & Sign.ARPEGGIO) != 0) & ~is_grace)
    rolled = rolled[np.lexsort((heads["pitch"][rolled], onsets[rolled], part[rolled]))]
    is_lowest = run_starts(part[rolled], onsets[rolled])
    place = np.arange(len(rolled))
    place_of_lowest = np.maximum.accumulate(np.where(is_lowest, place, 0))
    spread[rolled] = place - place_of_lowest

    graces = np.flatnonzero(is_grace)
    graces = graces[np.lexsort((heads["layer"][graces], heads["staff"][graces], onsets[graces]))]
    opens_run = run_starts(onsets[graces], heads["staff"][graces], heads["layer"][graces])
    turn = np.cumsum(opens_run | ((heads["drawn"][graces] & Drawn.IN_CHORD) == 0))
    closes_run, run = np.roll(opens_run, -1), np.cumsum(opens_run) - 1
    last_turn = turn[closes_run][run]
    spread[graces] = turn - last_turn - 1
    return spread.clip(-LONGEST_RUN, LONGEST_RUN)

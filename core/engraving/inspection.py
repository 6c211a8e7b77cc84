"""Which staves of which bars are plain and in order already, so that tidying can pass them by."""

import numpy as np

from particella.core.engraving.transcription.values import SHORTEST_VALUE
from particella.core.engraving.written import REMOVED, WrittenScore
from particella.core.model.notation import BREVE, EIGHTH, Symbols, WrittenBar, grains_of
from particella.core.model.signs import ARTICULATIONS, TWO_NOTE_TREMOLO, Drawn, Sign
from particella.core.support.arrays import Ints, Mask, run_starts

LENGTHS = np.array(
    [[grains_of(value, dots) for dots in range(3)] for value in range(BREVE, SHORTEST_VALUE - 1)]
)
NEEDS_CARE = Drawn.TUPLET_START | Drawn.TUPLET_STOP


def untidy_cells(written: WrittenScore, bars: list[WrittenBar]) -> Mask:
    """By bar and staff: whether it is empty, or has a removed note, a fault, a tuplet or a grace note."""
    notation = written.notation
    order = np.lexsort([notation.symbols[column] for column in ("layer", "staff", "bar")])
    symbols = notation.symbols.take(order)
    opens_layer = run_starts(symbols["bar"], symbols["staff"], symbols["layer"])
    bar_lengths = np.array([bar.length for bar in bars])[symbols["bar"]]
    is_full_bar = np.array([bool(bar.metre and bar.metre.grains == bar.length) for bar in bars])[
        symbols["bar"]
    ]
    is_bar_rest = (symbols["drawn"] & Drawn.BAR_REST) != 0

    is_plain = np.where(
        is_bar_rest, is_full_bar & (symbols["length"] == bar_lengths), _has_plain_value(symbols)
    )
    is_plain &= _follows_on(symbols, opens_layer, bar_lengths) & _is_well_beamed(symbols, opens_layer)
    is_plain &= written.note_of_symbol[order] != REMOVED
    is_untidy = np.ones((len(bars), len(notation.staves)), dtype=bool)
    is_untidy[symbols["bar"], symbols["staff"]] = False
    is_untidy[symbols["bar"][~is_plain], symbols["staff"][~is_plain]] = True
    return is_untidy


def _has_plain_value(symbols: Symbols) -> Mask:
    value, dots = (symbols["value"] - BREVE).clip(0, len(LENGTHS) - 1), symbols["dots"].clip(0, 2)
    fits = (
        (LENGTHS[value, dots] == symbols["length"])
        & (value + BREVE == symbols["value"])
        & (dots == symbols["dots"])
    )
    has_no_ratio = (symbols["tuplet_actual"] == symbols["tuplet_normal"]) & (
        (symbols["drawn"] & NEEDS_CARE) == 0
    )
    is_plain: Mask = fits & has_no_ratio & ((symbols["signs"] & TWO_NOTE_TREMOLO) == 0)
    return is_plain


def _follows_on(symbols: Symbols, opens_layer: Mask, bar_lengths: Ints) -> Mask:
    """Each chord starts where the last one ended, its heads agree, and the layer ends with the bar."""
    before = np.roll(symbols, 1)
    is_in_chord = (symbols["drawn"] & Drawn.IN_CHORD) != 0
    agrees = (symbols["offset"] == before["offset"]) & (symbols["length"] == before["length"]) & ~opens_layer
    agrees &= ((symbols["drawn"] | before["drawn"]) & Drawn.REST) == 0
    agrees &= (symbols["signs"] & ~before["signs"] & (ARTICULATIONS | Sign.FERMATA)) == 0
    follows = symbols["offset"] == np.where(opens_layer, 0, before["offset"] + before["length"])
    ends_well = ~np.roll(opens_layer, -1) | (symbols["offset"] + symbols["length"] == bar_lengths)
    follows_on: Mask = np.where(is_in_chord, agrees, follows) & ends_well
    return follows_on


def _is_well_beamed(symbols: Symbols, opens_layer: Mask) -> Mask:
    """Each beam joins two or more short notes of one bar."""
    starts, stops = ((symbols["drawn"] & bit) != 0 for bit in (Drawn.BEAM_START, Drawn.BEAM_STOP))
    change = starts.astype(int) - stops
    total = np.cumsum(change)
    open_after = total - (total - change)[opens_layer][np.cumsum(opens_layer) - 1]
    is_misplaced = (starts | stops) & (
        (starts & stops) | ((symbols["drawn"] & (Drawn.REST | Drawn.IN_CHORD)) != 0)
    )
    is_too_long = ((open_after == 1) | stops) & (symbols["value"] < EIGHTH)
    is_balanced = (open_after == 0) | ((open_after == 1) & ~np.roll(opens_layer, -1))
    is_well_beamed: Mask = is_balanced & ~is_misplaced & ~is_too_long
    return is_well_beamed

"""How long each written bar is, and what becomes of one that does not add up.

A bar is as long as its longest layer, unless the others outvote that. Then the metre holds, and a layer
that overruns is squeezed into it, so that no note is lost and no later bar moves.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from particella.core.model.notation import (
    LONG,
    MAX_BAR_GRAINS,
    NO_VALUE,
    QUARTER_GRAINS,
    Notation,
    Symbols,
    WrittenBar,
)
from particella.core.model.signs import Drawn, Sign
from particella.core.support.arrays import Ints, Mask, run_starts

ROUNDING = QUARTER_GRAINS // 40  # less than a 128th note; files round their tuplets
EMPTY_BAR = 4 * QUARTER_GRAINS  # where there is no metre either
SQUEEZED = "a part has more than the bar can hold, so its notes were fitted into the bar."
SHORT_PART = "a part does not fill the bar, and is silent for the rest of it."
LONG_BAR = "the notes add up to more than the metre, and were read as written."
SHORT_BAR = "the notes add up to less than the metre, and were read as written."


class LayerFill(NamedTuple):
    """What one layer has in one bar."""

    staff: int
    reach: int  # grains from the bar line to its end; 0 if it has only a bar's rest
    rest_length: int  # of a bar's rest
    signs: int


def fit_bars(
    notation: Notation, irregular: set[int], warn: Callable[[int, str], None], check: Callable[[], None]
) -> list[WrittenBar]:
    """The bars, each with a length. The notation's symbols are fitted into them, in place.

    `warn` is called with each faulty bar and its fault, and `check` many times a second.
    """
    is_bar_rest = (notation.symbols["drawn"] & Drawn.BAR_REST) != 0
    part_of = [staff.part for staff in notation.staves]
    final_longs = _final_longs(notation)
    bars: list[WrittenBar] = []
    fillings: list[tuple[list[int], int, bool]] = []
    for index, (bar, rows) in enumerate(zip(notation.bars, _layers(notation, is_bar_rest), strict=True)):
        check()
        full = bar.metre.grains if bar.metre and not bar.length else None
        if full and {reach for _, reach, _, _ in rows if reach} == {full}:  # as in most bars
            bars.append(bar._replace(length=full))
            fillings.append(([], 0, True))
            continue
        layers = [LayerFill._make(row) for row in rows]
        by_part: dict[int, int] = {}
        for layer in layers:
            by_part[part_of[layer.staff]] = max(layer.reach, by_part.get(part_of[layer.staff], 0))
        parts = [reach for reach in by_part.values() if reach]
        rest_length = max([layer.rest_length for layer in layers], default=0)
        is_cadenza = _is_cadenza(bar, layers)
        length = bar.length or (max(parts) if is_cadenza else _length(bar, layers, parts, rest_length))
        bars.append(bar._replace(length=min(length, MAX_BAR_GRAINS)))
        fillings.append((parts, rest_length, is_cadenza or index in irregular or index in final_longs))

    for index, (bar, (parts, rest_length, is_irregular)) in enumerate(zip(bars, fillings, strict=True)):
        check()
        fault = _fault(bars, index, parts, is_irregular)
        if fault == SHORT_BAR and bar.metre and rest_length == bar.metre.grains:
            # Files give a pickup's rest the whole metre too, so a rest decides only where none can be.
            fault, bars[index] = SHORT_PART, bar._replace(length=rest_length)
        if fault:
            warn(index, fault)
    lengths = np.array([bar.length for bar in bars])
    _squeeze(notation.symbols, lengths[notation.symbols["bar"]], is_bar_rest)
    return bars


def _layer_keys(symbols: Symbols) -> Ints:
    """A number for each layer of each bar, which rises with the bar."""
    keys: Ints = symbols["bar"] << 32 | symbols["staff"] << 20 | symbols["layer"]
    return keys


def _layers(notation: Notation, is_bar_rest: Mask) -> Iterator[list[list[int]]]:
    """For each bar, the fields of a `LayerFill` for each of its layers."""
    symbols, keys = notation.symbols, _layer_keys(notation.symbols)
    order = keys.argsort(kind="stable")
    firsts = run_starts(keys[order]).nonzero()[0]
    ends = (symbols["offset"] + symbols["length"]) * ~is_bar_rest
    columns = (
        symbols["staff"][order[firsts]],
        np.maximum.reduceat(ends[order], firsts),
        np.maximum.reduceat((symbols["length"] * is_bar_rest)[order], firsts),
        np.bitwise_or.reduceat(symbols["signs"][order], firsts),
    )
    rows = np.array(columns).T
    edges = symbols["bar"][order[firsts]].searchsorted(np.arange(len(notation.bars) + 1))
    for first, stop in pairwise(edges.tolist()):
        yield rows[first:stop].tolist()


def _final_longs(notation: Notation) -> set[int]:
    """The bars in which a piece or a section ends on a long, which in early music takes what time it will."""
    symbols, bars = notation.symbols, notation.bars
    with_longs = set(symbols["bar"][symbols["value"] == LONG].tolist())
    return {bar for bar in with_longs if bar == len(bars) - 1 or is_section_edge(*bars[bar : bar + 2])}


def _is_cadenza(bar: WrittenBar, layers: list[LayerFill]) -> bool:
    """Whether a bar is meant to be longer than its metre, as its small notes or its fermata show."""
    full = bar.metre.grains if bar.metre else MAX_BAR_GRAINS
    long = [layer for layer in layers if layer.reach > full + ROUNDING]
    if not long:
        return False
    has_small_notes = any(layer.signs & Sign.SMALL for layer in long)
    if not any(layer.signs & Sign.FERMATA for layer in layers):
        # Over an accompaniment that keeps time, small notes are a flourish, which is fitted in.
        return has_small_notes and not any(abs(layer.reach - full) <= ROUNDING for layer in layers)
    staves = {layer.staff for layer in layers if layer.reach}
    staves_agree = len(staves) > 1 and staves == {layer.staff for layer in long}
    return has_small_notes or staves_agree or any(layer.reach > 2 * full for layer in long)


def _length(bar: WrittenBar, layers: list[LayerFill], parts: list[int], rest_length: int) -> int:
    """The length of a bar that does not simply fill its metre.

    `parts` says how far each part reaches that has more than a bar's rest.
    """
    full = bar.metre.grains if bar.metre else 0
    if not parts:
        return rest_length or full or EMPTY_BAR
    longest = max(parts)
    if full and abs(longest - full) <= ROUNDING:
        return full
    if not full or abs(rest_length - longest) <= ROUNDING:
        return longest
    half_the_parts_fit = 2 * sum(abs(reach - full) <= ROUNDING for reach in parts) >= len(parts)
    a_layer_fits = any(abs(layer.reach - full) <= ROUNDING for layer in layers)
    is_alone = sum(layer.reach > full + ROUNDING for layer in layers) == 1
    return full if half_the_parts_fit or (a_layer_fits and is_alone) else longest


def _fault(bars: Sequence[WrittenBar], index: int, parts: list[int], is_irregular: bool) -> str:
    bar = bars[index]
    if max(parts, default=0) > bar.length + ROUNDING:
        return SQUEEZED
    if is_irregular or bar.metre is None:
        return ""
    is_unbarred = bar.barline == "none" or (index > 0 and bars[index - 1].barline == "none")
    if bar.length > bar.metre.grains:
        return "" if is_unbarred else LONG_BAR
    if bar.length < bar.metre.grains and not (is_unbarred or _may_be_short(bars, index)):
        return SHORT_BAR
    return SHORT_PART if min(parts, default=bar.length) < bar.length - ROUNDING else ""


def _may_be_short(bars: Sequence[WrittenBar], index: int) -> bool:
    """Whether a section begins or ends with it, or a neighbour makes up the rest."""
    if index in (0, len(bars) - 1):
        return True
    before, bar, after = bars[index - 1 : index + 2]
    lacking = bar.metre.grains - bar.length if bar.metre else 0
    is_half = lacking == after.length or (lacking == before.length and index > 1)  # a pickup is no first half
    return is_half or is_section_edge(before, bar) or is_section_edge(bar, after)


def is_section_edge(before: WrittenBar, after: WrittenBar) -> bool:
    closes = before.passes > 1 or before.barline in ("double", "final") or before.is_fine or bool(before.jump)
    opens = after.starts_repeat or after.starts_movement or bool(after.heading)
    return closes or opens or before.endings != after.endings


def _squeeze(symbols: Symbols, bar_length: Ints, is_bar_rest: Mask) -> None:
    """Give bars' rests their lengths, scale layers whose notes overrun their bar, and cut rests."""
    symbols["offset"][is_bar_rest], symbols["length"][is_bar_rest] = 0, bar_length[is_bar_rest]
    ends = symbols["offset"] + symbols["length"]
    if (ends <= bar_length).all():
        return
    layer_of = np.unique(_layer_keys(symbols), return_inverse=True)[1]
    reach = np.zeros(len(symbols), dtype=np.int64)
    is_rest = (symbols["drawn"] & Drawn.REST) != 0
    np.maximum.at(reach, layer_of[~is_rest], ends[~is_rest])
    overruns = reach[layer_of] > bar_length + ROUNDING
    scale = bar_length[overruns] / reach[layer_of][overruns]
    offsets = symbols["offset"].copy()
    offsets[overruns], ends[overruns] = np.round(offsets[overruns] * scale), np.round(ends[overruns] * scale)
    symbols["offset"] = np.minimum(offsets, bar_length)
    symbols["length"] = np.minimum(ends, bar_length) - symbols["offset"]
    symbols["value"][is_rest & (ends > bar_length + ROUNDING)] = NO_VALUE
    symbols["drawn"][is_rest & (offsets >= bar_length)] |= Drawn.HIDDEN

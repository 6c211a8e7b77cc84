"""The order in which written bars are played."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise

from particella.core.formats.notation.bar_lengths import is_section_edge
from particella.core.formats.notation.draft import MAX_BARS
from particella.core.model.directions import Words
from particella.core.model.notation import Jump, Notation, WrittenBar
from particella.core.support.errors import ParticellaError

TRIO = re.compile(r"trio\b", re.IGNORECASE)


def played_order(notation: Notation) -> list[int]:
    """The indices of the bars, with repeats, endings and jumps followed."""
    bars = _with_fine_before_trios(notation)
    movement_starts = [0, *(index for index, bar in enumerate(bars) if index and bar.starts_movement)]
    walk = notation.played_order or (
        first + index
        for first, stop in pairwise([*movement_starts, len(bars)])
        for index in _through_movement(bars[first:stop])
    )
    order = list(islice(walk, MAX_BARS + 1))
    if len(order) > MAX_BARS:
        raise ParticellaError(f"with its repeats the score has more than the limit of {MAX_BARS:,} bars.")
    return order


def spelt_out(bars: Sequence[WrittenBar], orders: Mapping[int, Iterable[Iterable[int]] | None]) -> list[int]:
    """A `played_order` for a file that lists the sections of some of its movements; empty if of none.

    `orders` has each movement's first bar, with the bars of its sections as they are played, or None.
    """
    if not any(orders.values()):
        return []
    walk = (
        index
        for first, stop in pairwise([*orders, len(bars)])
        for section in orders[first] or [(first + step for step in _through_movement(bars[first:stop]))]
        for index in section
    )
    return list(islice(walk, MAX_BARS + 1))


def _with_fine_before_trios(notation: Notation) -> list[WrittenBar]:
    """A minuet's da capo ends where the trio begins, though many scores do not say so."""
    bars = list(notation.bars)
    trios = {words.place.bar for words in notation.all_of(Words) if TRIO.match(words.text)}
    has_end = False
    for index, (before, bar) in enumerate(pairwise(notation.bars), 1):
        has_end = (has_end or before.is_fine or before.to_coda) and not (before.jump or bar.starts_movement)
        is_trio = index in trios or bool(TRIO.match(bar.heading))
        if is_trio and is_section_edge(before, bar) and not has_end and not before.jump:
            bars[index - 1], has_end = before._replace(is_fine=True), True
    return bars


def _without_endings_that_open_repeats(bars: Sequence[WrittenBar]) -> Iterator[WrittenBar]:
    """From an opening repeat sign on, a last ending belongs to the next section."""
    opened: tuple[int, ...] = ()
    for bar in bars:
        opens = bar.starts_repeat and bar.passes == 1 and 1 not in bar.endings
        opened = bar.endings if opens or bar.endings == opened else ()
        yield bar._replace(endings=()) if opened else bar


def _through_movement(bars: Sequence[WrittenBar]) -> Iterator[int]:
    """The bars of one movement as they are played.

    Each jump is made once, when its section has been repeated.
    """
    bars, start = list(_without_endings_that_open_repeats(bars)), 0
    while start < len(bars):
        jumps = (index for index in range(start, len(bars)) if bars[index].jump)
        jump = next(jumps, None)
        if jump is None:
            yield from _with_repeats(bars, start, len(bars))
            return
        yield from _with_repeats(bars, start, jump + 1)
        yield from _after_jump(bars, jump)
        codas = (index for index in range(jump + 1, len(bars)) if bars[index].starts_coda)
        takes_coda = any(bar.to_coda for bar in bars[start : jump + 1])
        start = next(codas, jump + 1) if takes_coda else jump + 1


def _with_repeats(bars: Sequence[WrittenBar], first: int, stop: int) -> Iterator[int]:
    """The bars from `first` to `stop`, with their repeats.

    A repeat sign leads back to the last opening sign, or else to the end of the last repeated section.
    """
    index, section, passing = first, first, 1
    while index < stop:
        bar = bars[index]
        follows_endings = index > section and bars[index - 1].endings and not bar.endings
        if index > section and (bar.starts_repeat or follows_endings) and not bar.endings:
            section, passing = index, 1
        if bar.endings and passing not in bar.endings and _has_ending_for(bars, index, passing):
            index += 1
            continue
        yield index
        index += 1
        if bar.passes > 1 and passing < max((bar.passes, *(ending + 1 for ending in bar.endings))):
            index, passing = section, passing + 1
        elif bar.passes > 1:
            section, passing = index, 1


def _has_ending_for(bars: Sequence[WrittenBar], index: int, passing: int) -> bool:
    """Whether an ending may be passed over: on the first pass, only for one that this pass does play."""
    if passing > 1:
        return True
    while index < len(bars) and bars[index].endings:
        if passing in bars[index].endings:
            return True
        index += 1
    return False


def _after_jump(bars: Sequence[WrittenBar], jump: int) -> Iterator[int]:
    """From the start or the sign, without repeats and through the last endings, to Fine or the coda."""
    signs = [index for index in range(jump + 1) if bars[index].has_segno]
    target = signs[-1] if signs and bars[jump].jump is Jump.DAL_SEGNO else 0
    has_later_ending = jump + 1 < len(bars) and bars[jump + 1].endings > bars[jump].endings
    leads_back = False  # the ending that this bar is under closes with a repeat sign, or with this jump
    is_skipped = []
    for index in range(jump, target - 1, -1):
        bar = bars[index]
        same_ending = index < jump and bar.endings == bars[index + 1].endings
        turns = bar.passes > 1 or (index == jump and has_later_ending)
        leads_back = bool(bar.endings) and (turns or (same_ending and leads_back))
        is_skipped.append(leads_back)
    for index, skipped in enumerate(reversed(is_skipped), target):
        if not skipped:
            yield index
            if bars[index].is_fine or bars[index].to_coda:
                return

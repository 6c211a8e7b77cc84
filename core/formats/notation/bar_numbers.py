"""The numbers of written bars, and which of them are upbeats."""

import re
from collections.abc import Sequence

from particella.core.formats.notation.bar_lengths import is_section_edge
from particella.core.model.notation import WrittenBar

PRINTED_NUMBER = re.compile(r"\s*([0-9]{1,6})")  # 8a and 8b are both bar 8


def number_bars(bars: Sequence[WrittenBar], labels: Sequence[str]) -> tuple[WrittenBar, ...]:
    """The bars with their numbers, and with their upbeats marked.

    A bar without a number follows on, unless it completes the last or the next number leaves no room.
    """
    printed = [int(match[1]) if (match := PRINTED_NUMBER.match(label)) else None for label in labels]
    if len(bars) > 2 and len(set(printed)) == 1:  # some programs give every bar the number 0
        printed = [None] * len(bars)
    numbered: list[WrittenBar] = []
    for index, (bar, own, following) in enumerate(zip(bars, printed, [*printed[1:], None], strict=True)):
        is_upbeat = _is_upbeat(bars, index) and not (index > 1 and numbered[-1].is_upbeat)
        if own is not None:
            number = own
        elif not numbered or (bar.starts_movement and following is not None):
            number = int(not is_upbeat) if following is None else max(following - 1, 0)
        else:
            last = numbered[-1].number
            number = last if is_upbeat or following == last + 1 else last + 1
        numbered.append(bar._replace(number=number, is_upbeat=is_upbeat))
    return tuple(numbered)


def _is_upbeat(bars: Sequence[WrittenBar], index: int) -> bool:
    bar = bars[index]
    if bar.metre is None or bar.length >= bar.metre.grains:
        return False
    if index == 0 or bar.starts_movement:
        return True
    before, after = bars[index - 1], bars[index + 1 : index + 2]
    if bar.endings and bar.endings != before.endings and before.endings:  # a later ending
        return False
    follows_pickup = index == 1 and before.barline != "none" and not is_section_edge(before, bar)
    completes_the_last = before.length + bar.length <= bar.metre.grains and not follows_pickup
    opens_a_section = is_section_edge(before, bar) and any(not is_section_edge(bar, one) for one in after)
    return completes_the_last or opens_a_section

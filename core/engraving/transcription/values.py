"""Note values that show the metre: where one note may stand, and where it must be two with a tie."""

from functools import lru_cache
from itertools import pairwise

from particella.core.engraving.transcription.metre import Span, divisions, is_dotted
from particella.core.model.notation import BREVE, QUARTER_GRAINS, grains_of

SHORTEST_VALUE = 10
VALUE_AND_DOTS = {
    grains_of(value, dots): (value, dots)
    for dots in range(3)
    for value in range(BREVE, SHORTEST_VALUE + 1 - dots)
}


@lru_cache(maxsize=8192)
def plain_values(note: Span, span: Span, beat: int, is_rest: bool) -> tuple[Span, ...]:
    """The pieces, each of one value, in which a note or rest is written within a bar or a part of one."""
    start, end = note
    edges = divisions(*span, beat)
    if note == span and end - start in VALUE_AND_DOTS and VALUE_AND_DOTS[end - start][1] < 2:
        return (note,)
    crossed = [edge for edge in edges if start < edge < end]
    if not crossed:
        part = next(part for part in pairwise(edges) if end <= part[1])
        return plain_values(note, part, beat, is_rest)
    if _may_stand(note, edges, beat, is_rest):
        return (note,)
    cut = crossed[-1] if start in edges else crossed[0]
    return plain_values((start, cut), span, beat, is_rest) + plain_values((cut, end), span, beat, is_rest)


def _may_stand(note: Span, edges: tuple[int, ...], beat: int, is_rest: bool) -> bool:
    """Whether a note that crosses one of these edges can be a single value."""
    start, end = note
    if end - start not in VALUE_AND_DOTS:
        return False
    dots = VALUE_AND_DOTS[end - start][1]
    part = edges[1] - edges[0]
    opens, closes = start == edges[0], end == edges[-1]
    is_within_beat = edges[-1] - edges[0] <= beat
    if is_rest:
        return opens and is_within_beat and (dots == 1 if len(edges) == 3 else end in edges)
    if is_dotted(part) or edges[-1] - edges[-2] != part:  # compound and uneven time show every beat
        return start in edges and end in edges
    is_syncope = end - start == part and 2 * (start - edges[0]) % part == 0
    if len(edges) == 3:
        return opens or (closes and dots == 1) or is_syncope
    counts_parts = not is_within_beat or part >= QUARTER_GRAINS  # half a bar of 6/4 reads as 3/4 does
    return (start in edges and dots < 2) or (is_syncope and counts_parts)

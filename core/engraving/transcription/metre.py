"""How a bar divides: into halves or thirds, these again, and so on down. Times are in grains.

They count from where a whole bar would start, so an upbeat begins late.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from particella.core.model.notation import QUARTER_GRAINS, Metre, WrittenBar

COMMON_TIME = Metre(4, 4)
EIGHTH_GRAINS = QUARTER_GRAINS // 2
FINEST_PLAIN = QUARTER_GRAINS // 128

Span = tuple[int, int]


class BarShape(NamedTuple):
    """All that the writing of a rhythm needs to know of its bar."""

    beat: int  # dotted, in compound time
    pulse: int  # what one beam or one ordinary tuplet spans
    whole: int
    start: int  # the part of the whole bar that is there
    end: int


def shape_of(bar: WrittenBar) -> BarShape:
    metre = bar.metre or COMMON_TIME
    unit = 4 * QUARTER_GRAINS // metre.unit
    beat = 3 * unit if metre.has_dotted_beats else unit
    if metre.unit <= 4 or (not metre.has_dotted_beats and metre.grains % QUARTER_GRAINS == 0):
        pulse = QUARTER_GRAINS
    else:
        pulse = beat
    whole = max(metre.grains, -(-bar.length // beat) * beat)
    start = whole - bar.length if bar.is_upbeat else 0
    return BarShape(beat, pulse, whole, start, start + bar.length)


@lru_cache(maxsize=4096)
def divisions(start: int, end: int, beat: int) -> tuple[int, ...]:
    """The edges of a span's parts. Five beats are three and two; a dotted value has three parts."""
    length = end - start
    if length > beat:
        beats = length // beat
        count = 2 if beats % 2 == 0 else 3
        if beats % count:
            return start, start + (beats + 1) // 2 * beat, end
    else:
        count = 3 if is_dotted(length) else 2
    return tuple(range(start, end + 1, length // count))


def is_dotted(length: int) -> bool:
    return length % (3 * FINEST_PLAIN) == 0


def odd_part(number: int) -> int:
    """The number without its factors of two: 3 for 12."""
    return number // (number & -number)


def spans_present(shape: BarShape, longest: int) -> Iterator[Span]:
    """The largest parts of the bar, up to that length, that together make what there is of it."""

    def within(start: int, end: int) -> Iterator[Span]:
        first, last = max(start, shape.start), min(end, shape.end)
        is_small = end - start <= min(longest, shape.pulse)
        if first >= last:
            return
        if (first, last) == (start, end) and end - start <= longest:
            yield start, end
        elif is_small and (last - first) % FINEST_PLAIN:  # as when an upbeat is one note of a triplet
            yield first, last
        else:
            for part in pairwise(divisions(start, end, shape.beat)):
                yield from within(*part)

    return within(0, shape.whole)


@lru_cache(maxsize=1024)
def pulses_of(shape: BarShape) -> tuple[Span, ...]:
    return tuple(spans_present(shape, shape.pulse))

"""Which written values fill a stretch of a bar, so that the beats stay plain to see."""

import math
from functools import lru_cache
from typing import NamedTuple

from particella.core.engraving.transcription.metre import FINEST_PLAIN, BarShape, odd_part, shape_of
from particella.core.engraving.transcription.values import SHORTEST_VALUE, VALUE_AND_DOTS, plain_values
from particella.core.model.notation import BREVE, QUARTER_GRAINS, WrittenBar, grains_of

MOST_IN_TUPLET = 63
COARSE_GRAINS = QUARTER_GRAINS // 32
PLAIN_VALUES = {grains_of(value): value for value in range(BREVE, SHORTEST_VALUE + 1)}


class Value(NamedTuple):
    length: int  # in grains
    value: int
    dots: int = 0
    tuplet_actual: int = 1
    tuplet_normal: int = 1

    @property
    def ratio(self) -> tuple[int, int]:
        return self.tuplet_actual, self.tuplet_normal


def values_for(offset: int, length: int, bar: WrittenBar, is_rest: bool) -> tuple[Value, ...]:
    """Rests, or tied notes, that take `length` grains from `offset`. Both must be `writable`.

    >>> from particella.core.model.notation import HALF, QUARTER, Metre
    >>> bar = WrittenBar(Metre(4, 4), length=4 * QUARTER_GRAINS)
    >>> [rest.value for rest in values_for(QUARTER_GRAINS, 3 * QUARTER_GRAINS, bar, True)] == [QUARTER, HALF]
    True
    """
    has_plain_beats = bar.metre and 4 * QUARTER_GRAINS // bar.metre.unit in PLAIN_VALUES
    return _values(offset, length, shape_of(bar if has_plain_beats else bar._replace(metre=None)), is_rest)


def single_value(length: int, actual: int = 1, normal: int = 1) -> Value | None:
    """The one value, with a dot at most, that has this length in such a tuplet."""
    written, remainder = divmod(length * actual, normal)
    if remainder or written not in VALUE_AND_DOTS or VALUE_AND_DOTS[written][1] > 1:
        return None
    return Value(length, *VALUE_AND_DOTS[written], actual, normal)


@lru_cache(maxsize=4096)
def writable(grains: int) -> int:
    """The time itself if values and a tuplet can express it; or else the nearest 128th note."""
    actual, normal = _tuplet_of(grains)
    if actual <= MOST_IN_TUPLET and grains * actual % (normal * grains_of(SHORTEST_VALUE)) == 0:
        return grains
    return (grains + COARSE_GRAINS // 2) // COARSE_GRAINS * COARSE_GRAINS


def _tuplet_of(grains: int) -> tuple[int, int]:
    """The simplest ratio in which plain values add up to this: 3:2 for a third of a quarter."""
    parts = QUARTER_GRAINS // math.gcd(grains, QUARTER_GRAINS)
    actual = odd_part(parts)
    return actual, 1 << (actual.bit_length() - 1)


@lru_cache(maxsize=4096)
def _values(offset: int, length: int, shape: BarShape, is_rest: bool) -> tuple[Value, ...]:
    """An end that lies inside a tuplet is reached by that tuplet's values, from the nearest pulse."""
    if not is_rest and (whole := single_value(length, *_tuplet_of(length))):
        return (whole,)
    start = shape.start + offset
    end = start + length
    plain_start = start if start % FINEST_PLAIN == 0 else min(start + -start % shape.pulse, end)
    plain_end = end if end % FINEST_PLAIN == 0 else max(end - end % shape.pulse, plain_start)
    spans = (
        plain_values((plain_start, plain_end), (0, shape.whole), shape.beat, is_rest)
        if plain_start < plain_end
        else []
    )
    return (
        *_in_tuplet(plain_start - start)[::-1],
        *(Value(last - first, *VALUE_AND_DOTS[last - first]) for first, last in spans),
        *_in_tuplet(end - plain_end),
    )


def _in_tuplet(length: int) -> list[Value]:
    """Values from long to short."""
    actual, normal = _tuplet_of(length)
    values = []
    for written, value in PLAIN_VALUES.items():
        while length * actual >= written * normal:
            values.append(Value(written * normal // actual, value, 0, actual, normal))
            length -= values[-1].length
    if length:  # too fine for any value, so it is added to the last
        last = values.pop() if values else Value(0, SHORTEST_VALUE)
        values.append(last._replace(length=last.length + length))
    return values

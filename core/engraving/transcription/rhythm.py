"""One layer of one bar, from the times at which its notes and rests begin to values, tuplets and beams."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from particella.core.engraving.transcription.metre import (
    FINEST_PLAIN,
    BarShape,
    Span,
    divisions,
    is_dotted,
    odd_part,
    pulses_of,
    spans_present,
)
from particella.core.engraving.transcription.values import VALUE_AND_DOTS, plain_values
from particella.core.model.notation import EIGHTH, NO_VALUE, QUARTER_GRAINS, SIXTEENTH
from particella.core.model.signs import Drawn

MOST_BEAMED_EIGHTHS = 6


class Stem(NamedTuple):
    """A chord or a rest, as yet without pitches. The fields are those of a `Symbol`."""

    offset: int
    length: int
    value: int
    dots: int
    tuplet_actual: int
    tuplet_normal: int
    drawn: int


@lru_cache(maxsize=8192)
def stems_of(shape: BarShape, offsets: tuple[int, ...], are_rests: tuple[bool, ...]) -> tuple[Stem, ...]:
    """How a bar is written whose notes and rests begin at these offsets, the first being 0."""
    if are_rests == (True,) and shape.end - shape.start == shape.whole:
        return (Stem(0, shape.whole, NO_VALUE, 0, 1, 1, Drawn.REST | Drawn.BAR_REST),)
    points = [*(shape.start + offset for offset in offsets), shape.end]
    tuplets = [one for span in spans_present(shape, shape.whole) for one in _tuplets(span, points, shape)]
    edges = sorted({*points, *(edge for tuplet in tuplets for edge in tuplet)})
    tuplet_ends = dict(tuplets)

    stems: list[Stem] = []
    place = 0
    while place < len(edges) - 1:
        start = edges[place]
        stop = bisect_left(edges, tuplet_ends[start]) if start in tuplet_ends else place + 1
        inner = edges[place : stop + 1]
        rests = [are_rests[bisect_right(points, edge) - 1] for edge in inner[:-1]]
        if start in tuplet_ends:
            stems += _tuplet_stems(inner, rests)
        else:
            for first, last in plain_values((start, inner[1]), (0, shape.whole), shape.beat, rests[0]):
                stems.append(
                    Stem(first, last - first, *VALUE_AND_DOTS[last - first], 1, 1, Drawn.REST * rests[0])
                )
        place = stop
    stems = _beamed(stems, shape)
    if shape.start:
        stems = [stem._replace(offset=stem.offset - shape.start) for stem in stems]
    return tuple(stems)


def _tuplets(span: Span, points: list[int], shape: BarShape) -> Iterator[Span]:
    """The parts of this span that are written as tuplets: as short as can be without cutting a note."""
    start, end = span
    inner = points[bisect_right(points, start) : bisect_left(points, end)]
    step = math.gcd(end - start, *(point - start for point in inner))
    if step % FINEST_PLAIN == 0:
        return
    if (end - start) % FINEST_PLAIN:
        yield span
        return
    edges = divisions(start, end, shape.beat)
    steps, is_short = (end - start) // step, end - start <= shape.pulse
    is_even = steps == len(inner) + 1
    if all(edge in inner for edge in edges[1:-1]):
        is_one = is_short and is_even and steps == 6 and len(edges) == 3  # a sextuplet
    elif steps % (len(edges) - 1) == 0:
        is_one = is_short and steps <= 6
    else:
        is_one = is_short or (end - start in VALUE_AND_DOTS and (is_even or steps == 3))
    if is_one:
        yield span
    else:
        for part in pairwise(edges):
            yield from _tuplets(part, points, shape)


def _tuplet_stems(edges: list[int], are_rests: list[bool]) -> list[Stem]:
    """Within a tuplet, values are found as in a small bar that has a beat for each of its notes."""
    start, length = edges[0], edges[-1] - edges[0]
    step = math.gcd(*(edge - start for edge in edges))
    actual, normal = _ratio(step)
    if length // step == len(are_rests) and len(are_rests) % actual == 0:
        actual, normal = len(are_rests), normal * len(are_rests) // actual
    written_length = length * actual // normal
    beat = written_length // actual if length // step % actual == 0 else step * actual // normal
    stems = []
    for (first, last), is_rest in zip(pairwise(edges), are_rests, strict=True):
        written = (first - start) * actual // normal, (last - start) * actual // normal
        is_one_rest = is_rest and actual == 3 and written[1] - written[0] == 2 * beat
        for begin, end in (
            [written] if is_one_rest else plain_values(written, (0, written_length), beat, is_rest)
        ):
            times = start + begin * normal // actual, (end - begin) * normal // actual
            stems.append(Stem(*times, *VALUE_AND_DOTS[end - begin], actual, normal, Drawn.REST * is_rest))
    _mark(stems, 0, Drawn.TUPLET_START)
    _mark(stems, -1, Drawn.TUPLET_STOP)
    return stems


@lru_cache(maxsize=1024)
def _ratio(step: int) -> tuple[int, int]:
    """So many in the time of so many, for notes of this length: 3 and 2 for a third of a quarter."""
    quarters = Fraction(step, QUARTER_GRAINS)
    actual, normal = odd_part(quarters.denominator), odd_part(quarters.numerator)
    while actual < normal:
        actual *= 2
    while 2 * normal < actual:
        normal *= 2
    return actual, normal


def _beamed(stems: list[Stem], shape: BarShape) -> list[Stem]:
    """Beams join a beat's short notes, over short rests; and plain eighths through half a bar or 3/4."""
    starts = _beam_starts(stems, shape)
    groups, group, is_in_tuplet = [], 0, False
    for stem in stems:
        group = group if is_in_tuplet else bisect_right(starts, stem.offset)
        is_in_tuplet = stem.tuplet_actual > 1 and not stem.drawn & Drawn.TUPLET_STOP
        is_rest = stem.drawn & Drawn.REST
        groups.append(group if stem.value >= (SIXTEENTH if is_rest else EIGHTH) else None)
    for joined, members in groupby(range(len(stems)), groups.__getitem__):
        notes = [member for member in members if not stems[member].drawn & Drawn.REST]
        if joined is not None and len(notes) > 1:
            _mark(stems, notes[0], Drawn.BEAM_START)
            _mark(stems, notes[-1], Drawn.BEAM_STOP)
    return stems


def _beam_starts(stems: list[Stem], shape: BarShape) -> list[int]:
    eighth = QUARTER_GRAINS // 2
    if shape.pulse < QUARTER_GRAINS and shape.pulse == shape.beat and not is_dotted(shape.beat):
        return [start for start, _ in spans_present(shape, 3 * shape.pulse)]  # 5/8 and 7/8
    starts = {start for start, _ in pulses_of(shape)}
    if shape.pulse == QUARTER_GRAINS:
        eighths = {stem.offset for stem in stems if stem.length == eighth and not stem.drawn & Drawn.REST}
        for start, end in spans_present(shape, MOST_BEAMED_EIGHTHS * eighth):
            opens_with_eighth = any(stem.offset == start and stem.length == eighth for stem in stems)
            if opens_with_eighth and eighths.issuperset(range(start + eighth, end, eighth)):
                starts.difference_update(range(start + eighth, end, eighth))
    return sorted(starts)


def _mark(stems: list[Stem], index: int, drawn: int) -> None:
    stem = stems[index]
    stems[index] = stem._replace(drawn=stem.drawn | drawn)

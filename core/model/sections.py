"""Ranges of bars by their printed numbers, and the sections into which a piece splits."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from particella.core.model.cutting import cut, cut_all, sounding_between, ticks_of_bars
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, Mask
from particella.core.support.errors import ParticellaError

BarRange = tuple[int, int]
"""The printed numbers of the first and the last bar."""

TYPED_RANGE = re.compile(r"(?:bars?|mm?|bb?|t)?\.?\s*(\d{1,9})(?:\s*(?:[-‐‑‒–—−:]+|\.\.+|to)\s*(\d{1,9}))?")
NUMBERED_SECTION = re.compile(r"(Section|Marker) ?\d*")


def parse_bar_range(text: str) -> BarRange:
    typed = TYPED_RANGE.fullmatch(text.strip().lower())
    if not typed:
        raise ParticellaError(f"{text!r} is not a bar or a range of bars, such as 9 or 9-16.")
    first, last = int(typed[1]), int(typed[2] or typed[1])
    if last < first:
        raise ParticellaError(f"bars {first}–{last} run backwards; write both numbers in full, lower first.")
    return first, last


def as_bar_range(bars: Any) -> BarRange:
    """From a script's first and last bar, one bar, a range of bars, or text.

    >>> [as_bar_range(bars) for bars in ([9, 16], 9, range(9, 17), "9-16")]
    [(9, 16), (9, 9), (9, 16), (9, 16)]
    """
    if isinstance(bars, str):
        return parse_bar_range(bars)
    if isinstance(bars, range) and bars:
        return bars[0], bars[-1]
    ends = list(bars) if isinstance(bars, Iterable) else [bars, bars]
    if len(ends) != 2 or not all(isinstance(end, Real) and end % 1 == 0 for end in ends):
        raise ParticellaError("give bars as the first and the last, such as (9, 16).")
    return int(ends[0]), int(ends[1])


def bar_range_name(bar_range: BarRange) -> str:
    first, last = bar_range
    return f"bar {first}" if first == last else f"bars {first}–{last}"


def whole_range(score: Score) -> BarRange:
    """The first bar's number and the highest, which after a da capo is not the last."""
    bars, final = score.bars, score.bars.count - 1
    last_of_stretches = np.append(bars.first_index[1:] - 1, final).clip(0, final)
    return int(bars.number_of(0)), int(bars.number_of(last_of_stretches).max())


def parse_optional_bars(text: str) -> BarRange | None:
    """A typed range of bars, or None for the whole piece."""
    return None if text.strip().lower() in ("", "all") else parse_bar_range(text)


def bar_span_ticks(score: Score, bar_range: BarRange) -> tuple[int, int]:
    """Where the range starts and ends. Of bars that share a number, the earliest are meant."""
    return ticks_of_bars(score, *_indices(score, bar_range))


def notes_in(score: Score, bar_range: BarRange) -> Mask:
    """The notes that an excerpt of these bars holds: those that start in them, or are tied into them."""
    return sounding_between(score, *bar_span_ticks(score, bar_range))


def excerpt(score: Score, bars: BarRange) -> Score:
    """These bars from tick 0, with their numbers and all settings in force. Voices keep their numbers."""
    return cut(score, *_indices(score, bars))


def split(score: Score, bars: Iterable[int] | None = None) -> list[Score]:
    """A piece for each section. `bars` are those that start a section; without them, the markers do."""
    sections = _sections(score, bars)
    return [
        replace(part, name=f"{score.name}, {bar_range_name(_numbers(score, *section))}")
        for section, part in zip(sections, cut_all(score, sections), strict=True)
    ]


def split_ranges(score: Score, bars: Iterable[int] | None = None) -> list[BarRange]:
    """The ranges whose excerpts are the pieces of `split`."""
    sections = _sections(score, bars)
    ranges = [_numbers(score, *section) for section in sections]
    for section, (first, last) in zip(sections, ranges, strict=True):
        if last < first or _indices(score, (first, last)) != section:
            raise ParticellaError(
                "the bar numbers start again within the piece, so they cannot name its sections; "
                "set the number of the first bar to count straight through."
            )
    return ranges


def section_names(score: Score, bars: Iterable[int] | None = None) -> list[str]:
    """What the score calls each piece of `split`: the marker at its start, or nothing.

    A marker that stands at several sections names none of them, and nor does a mere "Section 4".
    """
    texts = (text for _, text in score.marks.markers)
    named: dict[int, str] = {}
    for index, text in zip(_marked_bars(score).tolist(), texts, strict=True):
        named.setdefault(index, text)
    if score.bars.lead_ticks[0] and 1 in named:
        named.setdefault(0, named[1])  # the pickup belongs to it
    names = [named.get(first, "") for first, _ in _sections(score, bars)]
    times = Counter(names)
    return [name if times[name] == 1 and not NUMBERED_SECTION.fullmatch(name) else "" for name in names]


def _numbers(score: Score, first_index: int, last_index: int) -> BarRange:
    return int(score.bars.number_of(first_index)), int(score.bars.number_of(last_index))


def _indices(score: Score, bar_range: BarRange) -> tuple[int, int]:
    """The indices of the first and the last bar of a range."""
    if bar_range[1] < bar_range[0]:
        raise ParticellaError(f"{bar_range_name(bar_range)} run backwards.")
    index, final, found = 0, score.bars.count - 1, []
    for number in bar_range:
        candidates = score.bars.indices_of(number)
        candidates = candidates[(candidates >= index) & (candidates <= final)]
        if not len(candidates):
            whole = bar_range_name(whole_range(score))
            raise ParticellaError(f"there is no bar {number}; the piece has {whole}.")
        found.append(index := int(candidates[0]))
    while index < final and score.bars.number_of(index + 1) == bar_range[1]:
        index += 1
    return found[0], index


def _sections(score: Score, bars: Iterable[int] | None) -> list[tuple[int, int]]:
    """First and last bar indices. Silent sections are dropped."""
    final = score.bars.count - 1
    if bars is None:
        cuts = {start for start in _marked_bars(score).tolist() if 0 < start <= final}
        if score.bars.lead_ticks[0]:
            cuts.discard(1)  # a pickup is no section
        if not cuts:
            raise ParticellaError("the piece has no markers to split at; give the bars that start sections.")
    else:
        cuts = {_indices(score, (number, number))[0] for number in bars}
    edges = sorted({0, *cuts, final + 1})
    onsets = np.searchsorted(score.bars.index_at(score.onset_ticks), edges)
    filled = np.diff(onsets) > 0
    return [(first, stop - 1) for (first, stop), keep in zip(pairwise(edges), filled, strict=True) if keep]


def _marked_bars(score: Score) -> Ints:
    """For each marker, the index of the bar that starts nearest to it."""
    ticks = np.array([tick for tick, _ in score.marks.markers])
    index = score.bars.index_at(ticks)
    is_in_second_half = 2 * ticks >= score.bars.start_of(index) + score.bars.start_of(index + 1)
    starts: Ints = index + is_in_second_half
    is_split_bar = (starts > 0) & (score.bars.number_of(starts) == score.bars.number_of(starts - 1))
    return np.asarray(starts + is_split_bar)

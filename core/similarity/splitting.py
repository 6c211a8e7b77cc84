"""Where a user asks for a file to be cut into sections, and what each is then called."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from particella.core.model.score import Score
from particella.core.model.sections import (
    BarRange,
    bar_span_ticks,
    parse_bar_range,
    section_names,
    split_ranges,
)
from particella.core.support.errors import ParticellaError

Split = Literal["markers"] | Sequence[int] | Mapping[str, BarRange]
"""At the markers; at the bars that start sections; or into named ranges of bars, in their order."""

NAMED_RANGE = re.compile(r"\s*([^=]*[^=\s])\s*=([^=,;]*)(?:[,;]|$)")
NAMED_EXAMPLE = "Theme=1-24, Var. 1=25-48"


def parse_split(text: str) -> Split:
    """Read the word markers, a list of bars, or named ranges.

    >>> parse_split("9, 17"), parse_split("Theme=1-8; Var. 2, minore=17-24")
    ([9, 17], {'Theme': (1, 8), 'Var. 2, minore': (17, 24)})
    """
    if "=" in text:
        return _parse_named_ranges(text.strip())
    words = text.lower().replace(",", " ").replace(";", " ").split()
    if words == ["markers"]:
        return "markers"
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise ParticellaError(
            f"{text!r} is not the word markers, the bars that start sections, as in 9,17, "
            f"or named bars, as in {NAMED_EXAMPLE}."
        )
    return [int(word) for word in words]


def named_ranges(score: Score, at: Split) -> list[tuple[str, BarRange]]:
    """Each section's name, which may be empty, and its bars."""
    if isinstance(at, Mapping):
        for bars in at.values():
            bar_span_ticks(score, bars)  # refuses bars that the piece lacks
        return list(at.items())
    starts = None if isinstance(at, str) else at
    return list(zip(section_names(score, starts), split_ranges(score, starts), strict=True))


def _parse_named_ranges(text: str) -> dict[str, BarRange]:
    ranges: dict[str, BarRange] = {}
    while text:
        named = NAMED_RANGE.match(text)
        if not named or named[2].strip().isdecimal():  # one number would be taken for the start of a section
            raise ParticellaError(
                f"give each section a name, its first bar and its last, as in {NAMED_EXAMPLE}."
            )
        if named[1] in ranges:
            raise ParticellaError(f"two sections are named {named[1]!r}.")
        ranges[named[1]], text = parse_bar_range(named[2]), text[named.end() :]
    return ranges

"""How commands speak to the user: warnings, and the error for wrong usage."""

import sys
from collections.abc import Iterable, Sequence

from particella.core.model.beats import AUTOMATIC, OWN_GRID
from particella.core.model.score import Score
from particella.core.model.sources import NotationSource

ESTIMATED = "it was played without a click, so its bars are estimated; --score takes them from its score."

NOT_MIDI = "a notation file keeps its own bars; the options for a performance apply to MIDI files."


class UsageError(Exception):
    """Options that do not make sense together; the exit status is 2."""


def warn(message: object) -> None:
    print(f"particella: {message}", file=sys.stderr)


def warn_of_pieces(warnings: Iterable[str], left_out: Sequence[str] = ()) -> int:
    """Pass on the warnings about pieces, and why any was left out. Returns the exit status."""
    for sentence in (*warnings, *(f"{sentence} It is left out." for sentence in left_out)):
        warn(sentence)
    return int(bool(left_out))


def doubts_on_bars(score: Score) -> tuple[str, ...]:
    """A warning for a result that counts in bars, if they are estimated or are not those asked for."""
    if isinstance(score.source, NotationSource) and score.reading.beats not in (AUTOMATIC, OWN_GRID):
        return (NOT_MIDI,)
    is_unchecked = score.grid and score.grid.origin == "tracked" and score.reading.beats == AUTOMATIC
    return (ESTIMATED,) if is_unchecked else ()


def warnings_on(name: str, score: Score, warnings: Iterable[str]) -> list[str]:
    """The warnings on one piece of a folder's table, with any on its bars, each after its name."""
    return [f"{name}: {warning}" for warning in (*warnings, *doubts_on_bars(score))]

"""What the words of a score mean: whom they are for, and how long they last."""

import re

from particella.core.formats.musicxml.writing.directions import is_signpost
from particella.core.model.directions import Style, Words

LEVEL = re.compile(r"(?:s?fz?(?=p))?(p+|f+|mp|mf)")  # what lasts of a dynamic: "p" of "fp", nothing of "sf"
TECHNIQUE = re.compile(r"(pizz|arco|col ?l?'arco)", re.IGNORECASE)
PASSING_TEMPO = re.compile(
    r"(?:(?:un|poco|a|molto|più|sempre) )*"
    r"(?:rit\b|ritard|riten|rall|accel|allarg|string\.|stringendo|(?:a|in) tempo|attacca)",
    re.IGNORECASE,
)


def is_passing_tempo(words: Words) -> bool:
    """Whether they only bend the tempo or restore it, as "poco rit." and "a tempo" do."""
    return bool(PASSING_TEMPO.match(words.text))


def is_for_everyone(words: Words) -> bool:
    """Whether they concern all the players, as a tempo, a rehearsal mark or a "Fine" does."""
    if words.style is Style.PLAIN:
        return is_passing_tempo(words) or words.text.lower().startswith("tempo") or is_signpost(words.text)
    return words.style is not Style.DYNAMIC


def what_lasts(words: Words) -> str:
    """The level of a dynamic, or a way of playing; "" for other words."""
    if words.style is Style.DYNAMIC:
        return level[1] if (level := LEVEL.fullmatch(words.text)) else ""
    return words.text if TECHNIQUE.match(words.text) else ""

"""Time signatures, as files give them."""

from particella.core.model.notation import Metre

MOST_WHOLE_NOTES = 64  # in a bar
LARGEST_UNIT = 1024
ADDED_BEATS = r"[0-9]{1,3}(?:\+[0-9]{1,2}){0,9}"  # a pattern for 3, or for 3+2
COMMON_TIME, CUT_TIME = Metre(4, 4, "common"), Metre(2, 2, "cut")


def possible_metre(beats: int, unit: int, sign: str = "") -> Metre | None:
    """The metre, or None if no bar could have it.

    >>> possible_metre(3, 0) is None
    True
    """
    return Metre(beats, unit, sign) if 0 < beats <= MOST_WHOLE_NOTES * unit else None

"""Short texts that users type or read."""

import re
from collections.abc import Sequence

from particella.core.support.documents import BadSetting

NOT_TEXT = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"  # control characters, and what else XML refuses


def typed_line(text: str, key: str, longest: int) -> str:
    """The text on one line, without control characters. An error calls it `key`."""
    line = " ".join(re.sub(NOT_TEXT, " ", text).split())
    if not line.isascii():
        from unicodedata import normalize  # whose tables the launch does without

        line = normalize("NFC", line)  # macOS may give an accent apart from its letter
    if not 1 <= len(line) <= longest:
        raise BadSetting(f"the {key} must have from 1 to {longest} characters.", key)
    return line


def first_few(names: Sequence[str], most: int) -> str:
    """A list for a message, such as "a, b and 3 more"."""
    named, more = ", ".join(names[:most]), len(names) - most
    return f"{named} and {more:,} more" if more > 0 else named

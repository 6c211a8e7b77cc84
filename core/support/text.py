"""Short texts that users type."""

import unicodedata

from particella.core.support.documents import BadSetting

NOT_CHARACTERS = "\ufffe\uffff"  # which XML refuses


def typed_line(text: str, key: str, longest: int) -> str:
    """The text on one line, without control characters. An error calls it `key`."""
    letters = (
        " " if unicodedata.category(letter) in ("Cc", "Cs") or letter in NOT_CHARACTERS else letter
        for letter in text
    )
    line = " ".join("".join(letters).split())
    if not 1 <= len(line) <= longest:
        raise BadSetting(f"the {key} must have from 1 to {longest} characters.", key)
    return line

"""The versioned TOML files that users keep and may edit: recipes and projects."""

import re
import tomllib
from pathlib import Path
from typing import Any

from particella.core.errors import ParticellaError
from particella.core.files import decode_text, read_bytes

PROJECT_SUFFIX = ".particella"


def read_document(path: Path, kind: str, newest_version: int) -> tuple[dict[str, Any], str]:
    """Its values, less the version, and its text. Call it inside `concerning(path)`."""
    text = "\n".join(decode_text(read_bytes(path)).splitlines())
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ParticellaError(f"this is not a readable {kind}: {error}.") from None
    version = values.pop("version", None)
    if type(version) is not int or version < 1:
        raise ParticellaError(f"a {kind} starts with the line version = {newest_version}.")
    if version > newest_version:
        raise ParticellaError(f"this {kind} is from a newer Particella; update the program to open it.")
    return values, text


class BadSetting(ParticellaError):
    """A wrong value, which knows its key so that a file's reader can name the line."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key

    def at_line_in(self, text: str) -> ParticellaError:
        for number, line in enumerate(text.splitlines(), 1):
            if re.match(rf"[\s\[\"']*{re.escape(self.key)}\b", line):
                return ParticellaError(f"line {number}: {self}")
        return self

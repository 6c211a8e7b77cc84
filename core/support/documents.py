"""The versioned TOML files that users keep and may edit: recipes and projects."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from particella.core.support import file_kinds
from particella.core.support.errors import ParticellaError
from particella.core.support.files import read_lines

PROJECT_SUFFIX = file_kinds.PROJECT.suffixes[0]
KIND_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class BadSetting(ParticellaError):
    """A wrong value, which knows its key so that a file's reader can name the line."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


class Table:
    """Values by name, checked as they are taken."""

    def __init__(self, values: object, called: str, version: int = 0) -> None:
        if not isinstance(values, Mapping):
            raise BadSetting(f"{called} must be a table of names and values.", called)
        self.values, self._called = values, called
        self.version = version  # of a whole document

    def allow(self, *known: str) -> "Table":
        """Refuse any other name, since a misspelt one would otherwise be ignored."""
        for key in self.values:
            if key not in known:
                raise BadSetting(f"{key!r} does not belong in {self._called}; use {', '.join(known)}.", key)
        return self

    def get(self, key: str, kind: type, default: Any = ...) -> Any:
        if key not in self.values:
            if default is ...:
                raise BadSetting(f"{self._called} has no {key}.", self._called)
            return default
        if type(self.values[key]) is not kind:
            raise BadSetting(f"{key} must be {KIND_NAMES[kind]}, not {self.values[key]!r}.", key)
        return self.values[key]

    def table(self, key: str, *known: str) -> "Table":
        return Table(self.values.get(key, {}), key).allow(*known)

    def tables(self, key: str, *known: str) -> list["Table"]:
        return [Table(entry, key).allow(*known) for entry in self.get(key, list, [])]


@contextmanager
def read_document(path: Path, kind: str, newest_version: int) -> Iterator[Table]:
    """The file's values, less its version. A `BadSetting` raised in the block gets its line number."""
    lines = read_lines(path)
    try:
        values = tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ParticellaError(f"this is not a readable {kind}: {error}.") from None
    version = values.pop("version", None)
    if type(version) is not int or version < 1:
        raise ParticellaError(f"a {kind} starts with the line version = {newest_version}.")
    if version > newest_version:
        raise ParticellaError(f"this {kind} is from a newer Particella; update the program to open it.")
    try:
        yield Table(values, f"a {kind}", version)
    except BadSetting as error:
        mention = re.compile(rf"^[^#]*(?<![\w-]){re.escape(error.key)}[\"']?\s*[=\]]")
        numbers = [str(number) for number, line in enumerate(lines, 1) if mention.match(line)]
        if not error.key or not numbers:
            raise
        raise ParticellaError(f"line {' or '.join(numbers[:5])}: {error}") from None

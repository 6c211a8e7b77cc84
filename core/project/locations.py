"""How a project names its music files, and finds them again."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from particella.core.support.documents import BadSetting, Table
from particella.core.support.errors import ParticellaError
from particella.core.support.files import file_hash
from particella.resources import EXAMPLES

MAX_FILES_SEARCHED = 20_000
PATH_KEYS = ("path", "escaped_path")


def path_table(path: Path, folder: Path) -> dict[str, str]:
    """The path from the project's folder. TOML is UTF-8, so a name that is not is given in %XX escapes."""
    try:
        text = Path(os.path.relpath(path.resolve(), folder)).as_posix()
    except ValueError:  # another drive
        text = path.resolve().as_posix()
    is_utf8 = text.encode(errors="replace").decode() == text
    return {"path": text} if is_utf8 else {"escaped_path": quote(os.fsencode(text))}


def stated_path(table: Table, folder: Path) -> Path:
    """A backslash is a separator as typed on Windows, unless a file has it in its name."""
    escaped = table.get("escaped_path", str, None)
    text = table.get("path", str) if escaped is None else os.fsdecode(unquote_to_bytes(escaped))
    if "\0" in text:
        raise BadSetting("a path cannot hold the character U+0000.", "path")
    as_stated = Path(os.path.normpath(folder / text))
    return (
        as_stated if os.path.lexists(as_stated) else Path(os.path.normpath(folder / text.replace("\\", "/")))
    )


def hash_or_none(path: Path) -> str | None:
    with suppress(ParticellaError, ValueError):
        return file_hash(path)
    return None


def find_source(stated: Path, sha256: str, folder: Path) -> Path | None:
    """The stated file if it is unchanged; or else a file with its old contents; or else the changed file."""
    if hash_or_none(stated) == sha256:
        return stated
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    alike = [
        file for file in islice(files, MAX_FILES_SEARCHED) if file.suffix.lower() == stated.suffix.lower()
    ]
    for file in sorted([*alike, EXAMPLES / stated.name], key=lambda file: file.name != stated.name):
        if hash_or_none(file) == sha256:
            return file
    return stated if os.path.isfile(stated) else None  # noqa: PTH113 (it takes any text for a path)

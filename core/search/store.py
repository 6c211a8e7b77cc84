"""An index as one file: a mark, a version, a JSON header, arrays, a checksum, and the mark again.

It is replaced whole or not at all, and read whole into memory. Every version must keep the
marks, the place of the version and the checksum, which tell a newer index from a damaged one.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from particella.core.search.lines import Columns
from particella.core.support import file_kinds
from particella.core.support.errors import ParticellaError, concerning
from particella.core.support.files import replacing

INDEX_VERSION = 3
MARK = b"Particella index"
OPENING = struct.Struct("<16sII")  # the mark, the version and the header's length
CLOSING = struct.Struct("<I16s")  # CRC-32 of all before it, and the mark
ALIGNMENT = 8


class DamagedIndex(ParticellaError):
    """A file that was an index and cannot be read. It may be rebuilt."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name}: the index is damaged; index the folder again to rebuild it.")


def write_store(path: Path, version: int, header: dict[str, Any], arrays: Columns) -> None:
    checksum = 0
    with replacing(path, file_kinds.INDEX) as scratch, scratch.open("wb") as file:
        for part in _parts(version, header, arrays):
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(CLOSING.pack(checksum, MARK))


def read_store(path: Path) -> tuple[int, dict[str, Any], Columns]:
    """The version, the header and the arrays."""
    with concerning(path.name or path):
        if path.exists() and not path.is_file():
            raise ParticellaError("this is not an index, which is a single file.")
        with path.open("rb") as file:
            if not _is_marked(file):
                raise ParticellaError("this is not a Particella index.")
            file.seek(0)
            data = np.fromfile(file, np.uint8).data.toreadonly()
    try:
        if data[-CLOSING.size :] != CLOSING.pack(zlib.crc32(data[: -CLOSING.size]), MARK):
            raise ValueError
        _, version, length = OPENING.unpack(data[: OPENING.size])
        if version > INDEX_VERSION:
            raise ParticellaError(
                f"{path.name}: this index is from a newer Particella; update the program to open it."
            )
        offset = OPENING.size + length
        header, arrays = json.loads(bytes(data[OPENING.size : offset])), {}
        for name, kind, count in header.pop("arrays"):
            offset += -offset % ALIGNMENT
            arrays[name] = np.frombuffer(data, kind, count, offset)
            offset += arrays[name].nbytes
    except (ValueError, KeyError, TypeError):
        raise DamagedIndex(path) from None
    return version, header, arrays


def _is_marked(file: BinaryIO) -> bool:
    """Whether either end has the mark, or what is left of it."""
    start = file.read(len(MARK))
    file.seek(-len(start), os.SEEK_END)
    return MARK.startswith(start) or file.read() == MARK


def _parts(version: int, header: dict[str, Any], arrays: Columns) -> Iterator[bytes | memoryview]:
    contents = [(name, array.dtype.str, len(array)) for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": contents}).encode()
    yield OPENING.pack(MARK, version, len(text)) + text
    size = OPENING.size + len(text)
    for array in arrays.values():
        yield bytes(-size % ALIGNMENT)
        yield np.ascontiguousarray(array).data
        size = array.nbytes

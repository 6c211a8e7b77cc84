"""Reading and writing files without losing any."""

import codecs
import hashlib
import math
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import chardetng_py
import webencodings

from particella.core.support.errors import ParticellaError, concerning
from particella.core.support.file_kinds import FileKind, kind_by_content, kind_by_suffix

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 64 * 2**20
PARTIAL_SUFFIX = ".partial"
SCRATCH_NAME = re.compile(rf"\.[0-9a-f]{{16}}{re.escape(PARTIAL_SUFFIX)}")
SIGNATURE_BYTES = 4096
LINE_END = re.compile(r"\r\n?|\n")


def read_bytes(path: Path) -> bytes:
    """The whole file. Call it inside `concerning(path)`."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        os.scandir(path).close()  # a folder that cannot be searched gives its reason
    if not stat.S_ISREG(status.st_mode):
        raise ParticellaError("this is a folder, not a file." if path.is_dir() else "this is not a file.")
    if status.st_size > MAX_FILE_BYTES:
        raise ParticellaError(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return path.read_bytes()


def file_hash(path: Path, name: str | None = None) -> str:
    """The SHA-256 of a file. An error gives its `name`."""
    with concerning(name or path.name):
        return hashlib.sha256(read_bytes(path)).hexdigest()


def decode_text(data: bytes) -> str:
    """The text that the bytes hold, in the encoding that a web browser would take them to have."""
    guess = chardetng_py.detect(data, allow_utf8=True)
    return str(webencodings.decode(data, webencodings.Encoding(guess, codecs.lookup(guess)))[0])


def read_lines(path: Path) -> list[str]:
    """The lines of a text file. `str.splitlines` would also part them at letters that a name may hold."""
    return LINE_END.split(decode_text(read_bytes(path)))


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def change_mark(path: Path) -> tuple[int, ...] | None:
    """A value that differs once the file has been changed or replaced. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def path_from(folder: Path, place: Path) -> str:
    """The way from a folder to another place, with forward slashes."""
    try:
        return Path(os.path.relpath(place.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on Windows, no way leads from one drive to another
        return place.resolve().as_posix()


def check_output(path: PathLike, kind: FileKind, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse to write a file of this kind over an input, over another kind, or under another kind's name.

    Every writer passes through here. Call it before long work too, so that a refusal comes at once.
    """
    with concerning(path):
        target = Path(os.path.realpath(path))
        if any(source and same_file(source, target) for source in inputs):
            raise ParticellaError("the output would overwrite the input; choose another name.")
        if target.exists():
            _check_replaceable(target, kind)
        suffix = Path(path).suffix.lower()
        if suffix not in kind.suffixes and (promised := kind_by_suffix(suffix)):
            raise ParticellaError(
                f"the output is {kind.called}, not {promised.called}; end its name in {kind.suffixes[0]}."
            )


@contextmanager
def replacing(path: PathLike, kind: FileKind, inputs: Iterable[Path | None] = ()) -> Iterator[Path]:
    """A scratch path to write, which becomes `path` only if `check_output` and the block succeed."""
    check_output(path, kind, inputs)
    with concerning(path):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}")
        try:
            yield scratch
            with suppress(OSError):
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


def write_bytes(path: PathLike, data: bytes, kind: FileKind, inputs: Iterable[Path | None] = ()) -> None:
    """Write a file whole or not at all, if `check_output` allows it."""
    with replacing(path, kind, inputs) as scratch:
        scratch.write_bytes(data)


def remove_scratch_files(folders: Iterable[Path], older_than_seconds: float = -math.inf) -> None:
    """Delete the unfinished files that killed processes left in these folders."""
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                is_scratch = SCRATCH_NAME.fullmatch(entry.name)
                if is_scratch and entry.stat().st_mtime < time.time() - older_than_seconds:
                    (folder / entry.name).unlink()


def _check_replaceable(target: Path, kind: FileKind) -> None:
    if not target.is_file():
        raise ParticellaError("the output must be a file, and this is a folder or a device.")
    if not os.access(target, os.W_OK):  # renaming over it would succeed
        raise ParticellaError("the file is read-only; choose another name.")
    with target.open("r+b") as file:  # which fails on Windows while Excel holds the file
        opening = file.read(SIGNATURE_BYTES)
    if not opening:
        return
    # A damaged file has only its name to go by.
    named = kind if target.suffix.lower() in kind.suffixes else kind_by_suffix(target.suffix)
    found = kind_by_content(opening) or named
    if found != kind:
        called = found.called if found else "a file of another kind"
        raise ParticellaError(f"this is {called}, and {kind.called} would overwrite it; choose another name.")

"""Finding music files and reading them as scores."""

import os
from pathlib import Path

from particella.core.errors import ParticellaError, concerning
from particella.core.files import PathLike, read_bytes
from particella.core.formats.midi_reader import parse_midi
from particella.core.score import Score

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi")
SUFFIXES = MIDI_SUFFIXES


def read(path: PathLike) -> Score:
    """Open a music file. A `ParticellaError` names the file and the cause."""
    path = Path(path)
    with concerning(path.name or path):
        return parse_midi(read_bytes(path), path.name, path.absolute())


def find_pieces(source: PathLike, skip: Path | None = None) -> dict[str, Path]:
    """A file, or the music files in a folder at any depth, by name. The folder `skip` is not searched."""
    source = Path(source)
    if not source.is_dir():
        return {source.name: source}
    skipped = skip and skip.resolve()
    found = {}
    for folder, subfolders, names in os.walk(source):
        subfolders[:] = [name for name in subfolders if Path(folder, name).resolve() != skipped]
        for name in names:
            if name.lower().endswith(SUFFIXES) and not name.startswith("._"):  # macOS side files
                path = Path(folder, name)
                found[path.relative_to(source).as_posix()] = path
    if not found:
        raise ParticellaError(f"{source}: the folder holds no MIDI or notation files.")
    return dict(sorted(found.items()))

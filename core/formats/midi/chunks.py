"""Finds the header and the tracks in the bytes of a MIDI file, whose stated lengths may be wrong."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from particella.core.model.midi.codes import END_OF_TRACK, META
from particella.core.support.errors import ParticellaError

MAX_TRACKS = 32_767  # mido, and many sequencers, read the header's count as signed
HEADER_BYTES = 14
END_BYTES = bytes([META, END_OF_TRACK, 0])
CHUNK_NAME = re.compile(rb"[A-Za-z][ -~]{3}")


class Track(NamedTuple):
    body: bytes
    is_cut_short: bool


def unwrap(data: bytes) -> bytes:
    """The file from its MIDI header on, without any RIFF or MacBinary wrapper."""
    if not data:
        raise ParticellaError("the file is empty.")
    if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
        raise ParticellaError("this is WAVE audio, not MIDI.")
    start = data.find(b"MThd")
    if start < 0:
        raise ParticellaError("this is not a MIDI file.")
    if len(data) < start + HEADER_BYTES:
        raise ParticellaError("the file is cut off inside its MIDI header.")
    return data[start:]


def find_tracks(data: bytes, promised: int) -> Iterator[Track]:
    """The tracks, in the order of the file.

    Junk is searched for tracks only while some that the header promised are missing.
    """
    at = _stated_end(data, 0) if _is_chunk(data, _stated_end(data, 0)) else HEADER_BYTES
    chunks = 0
    while 0 <= at <= len(data) - 8:
        if data.startswith(b"MTrk", at):
            start, stated, end = at + 8, _stated_end(data, at), _true_end(data, at)
            yield Track(data[start:end], end < stated and not data.endswith(END_BYTES, start, end))
            promised -= 1
            chunks += 1
            at = end
        elif _is_chunk(data, at) and (promised > 0 or not data.startswith(b"MThd", at)):
            chunks += 1
            at = _stated_end(data, at)
        else:
            at = data.find(b"MTrk", at) if promised > 0 else -1
        if chunks > MAX_TRACKS:
            raise ParticellaError(f"the file has more than the limit of {MAX_TRACKS:,} tracks.")


def _stated_end(data: bytes, at: int) -> int:
    return at + 8 + int.from_bytes(data[at + 4 : at + 8])


def _is_chunk(data: bytes, at: int) -> bool:
    fits = _stated_end(data, at) <= len(data)
    return data.startswith(b"MTrk", at) or (fits and bool(CHUNK_NAME.match(data, at)))


def _true_end(data: bytes, at: int) -> int:
    """Where the track that starts at this byte ends.

    A stated length is trusted if it ends where a track can end, and does not run over another.
    """
    start, end = at + 8, _stated_end(data, at)
    closed = end <= len(data) and data.endswith(END_BYTES, start, end)
    if not (closed or end == len(data) or _is_chunk(data, end)):
        next_track = data.find(b"MTrk", start)
        limit = next_track if next_track >= 0 else len(data)
        closing = data.find(END_BYTES, start, limit)
        return closing + len(END_BYTES) if closing >= 0 else min(end, limit)
    swallowed = data.find(END_BYTES + b"MTrk", start, end + len(b"MTrk"))
    return swallowed + len(END_BYTES) if swallowed >= 0 else end

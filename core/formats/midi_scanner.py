"""Finds the events in the bytes of a MIDI file, damaged or not.

Python looks only at irregular events, and rewrites each in the commonest shape: a delta time, an
optional status and two data bytes. Runs of events that already have this shape are copied whole.
In the result every event has exactly three bytes under 128, which lets numpy decode all at once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from particella.core.errors import ParticellaError
from particella.core.events import END_OF_TRACK, META, PITCH_BEND, PROGRAM, SYSEX, SYSEX_PACKET, Events
from particella.core.score import Layout

MAX_EVENTS = 16_000_000
MAX_TRACKS = 65_535
END_BYTES = bytes([META, END_OF_TRACK, 0])
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # live messages, which have no place in a file

NUMBER = re.compile(rb"[\x80-\xff]{0,4}[\x00-\x7f]")  # a fifth byte is illegal, but files have it
REGULAR_RUN = re.compile(
    rb"(?:[\x80-\xff]{0,4}[\x00-\x7f][\x80-\xbf\xe0-\xef]?[\x00-\x7f][\x00-\x7f]){0,256}"
)
CHUNK_NAME = re.compile(rb"[A-Za-z][ -~]{3}")


@dataclass
class _Scan:
    """The rewritten events, with an end-of-track after each track and nowhere else."""

    stream: bytearray = field(default_factory=bytearray)
    payloads: list[bytes] = field(default_factory=list)
    warnings: dict[str, None] = field(default_factory=dict)  # an ordered set


def scan(data: bytes) -> tuple[Layout, Events, tuple[str, ...]]:
    """The header, the events, and a sentence for each kind of damage."""
    data = _unwrap(data)
    file_type, promised, division = (int.from_bytes(data[at : at + 2]) for at in (8, 10, 12))
    found = _Scan()
    track_count = 0
    for track_count, body in enumerate(_track_bodies(data, promised), 1):
        if track_count > MAX_TRACKS:
            raise ParticellaError(f"the file has more than the limit of {MAX_TRACKS:,} tracks.")
        if not _scan_track(body, found):
            found.warnings[f"Track {track_count} is damaged or cut short; the rest of it is lost."] = None
    if not track_count:
        raise ParticellaError("the file has a MIDI header but no tracks.")
    if track_count < promised:
        found.warnings[f"The header promises {promised} tracks, and {track_count} were found."] = None
    events, start_ticks = _decode(found, consecutive=file_type == 2)
    if file_type != 2 and (file_type or track_count > 1):
        file_type = 1
    return Layout(file_type, division, start_ticks), events, tuple(found.warnings)


def _unwrap(data: bytes) -> bytes:
    if not data:
        raise ParticellaError("the file is empty.")
    start = data.find(b"MThd")
    if start < 0:
        what = "WAVE audio, not MIDI" if data[8:12] == b"WAVE" else "not a MIDI file"
        raise ParticellaError(f"this is {what}.")
    if len(data) < start + 14:
        raise ParticellaError("the file is cut off inside its MIDI header.")
    return data[start:]


def _track_bodies(data: bytes, promised: int) -> Iterator[bytes]:
    def chunk_end(at: int) -> int:
        return at + 8 + int.from_bytes(data[at + 4 : at + 8])

    def is_chunk(at: int) -> bool:
        return data.startswith(b"MTrk", at) or (
            bool(CHUNK_NAME.match(data, at)) and chunk_end(at) <= len(data)
        )

    at = chunk_end(0) if is_chunk(chunk_end(0)) else 14
    while 0 <= at <= len(data) - 8:
        start, end = at + 8, chunk_end(at)
        if data.startswith(b"MTrk", at):
            closed = end <= len(data) and data.endswith(END_BYTES, start, end)
            if not (closed or end == len(data) or is_chunk(end)):
                next_track = data.find(b"MTrk", start)
                limit = next_track if next_track >= 0 else len(data)
                closing = data.find(END_BYTES, start, limit)
                end = closing + len(END_BYTES) if closing >= 0 else min(end, limit)
            if (swallowed := data.find(END_BYTES + b"MTrk", start, end)) >= 0:
                end = swallowed + len(END_BYTES)
            yield data[start:end]
            promised -= 1
            at = end
        elif is_chunk(at):
            at = end
        else:
            at = data.find(b"MTrk", at) if promised > 0 else -1


def _scan_track(body: bytes, found: _Scan) -> bool:
    """Add the track's whole events to `found`. False if it breaks off before its end."""
    stream = found.stream
    at = data_bytes = 0  # data_bytes is what the running status takes; 0 while there is none
    ended = False
    try:
        while at < len(body):
            delta = _number_at(body, at)
            start = at + len(delta)
            status = body[start]
            if status in (META, SYSEX, SYSEX_PACKET):
                meta_type = body[start + 1] if status == META else 0
                payload, at = _payload_at(body, start + 1 + (status == META))
                ended = meta_type == END_OF_TRACK
                if ended or meta_type > 127:
                    stream += delta + b"\xf4\0\0"  # only its time counts
                else:
                    stream += delta + bytes((status, meta_type, 0))
                    found.payloads.append(payload)
            elif status > SYSEX:
                at = start + 1 + SYSTEM_DATA_BYTES.get(status, 0)
                stream += delta + b"\xf4\0\0"
                found.warnings["System messages that do not belong in a file were skipped."] = None
            else:
                has_status = status > 127
                if has_status:
                    data_bytes = 1 if PROGRAM <= status < PITCH_BEND else 2
                elif ended or not data_bytes:
                    return ended
                first = start + has_status
                values = body[first], body[first + 1] if data_bytes == 2 else 0
                if max(values) > 127:
                    values = min(values[0], 127), min(values[1], 127)
                    found.warnings["Values over 127 were read as 127."] = None
                stream += body[at:first] + bytes(values)
                at, ended = first + data_bytes, False
                while data_bytes == 2 and (run := REGULAR_RUN.match(body, at)) and run.end() > at:
                    stream += run[0]
                    at = run.end()
    except IndexError:
        return ended  # padding after the end of the track loses nothing
    finally:
        stream += b"\0" + END_BYTES
        found.payloads.append(b"")
    return True


def _number_at(body: bytes, at: int) -> bytes:
    number = NUMBER.match(body, at)
    if not number:
        raise IndexError
    return number[0]


def _payload_at(body: bytes, at: int) -> tuple[bytes, int]:
    number = _number_at(body, at)
    length = 0
    for byte in number:
        length = length << 7 | byte & 0x7F
    end = at + len(number) + length
    if end > len(body):
        raise IndexError
    return body[end - length : end], end


def _decode(found: _Scan, consecutive: bool) -> tuple[Events, tuple[int, ...]]:
    stream = np.frombuffer(found.stream, dtype=np.uint8)
    is_low = stream < 128
    if np.count_nonzero(is_low) > 3 * MAX_EVENTS:
        raise ParticellaError(f"the file has more than the limit of {MAX_EVENTS:,} events.")
    delta_end, data1_at, data2_at = np.flatnonzero(is_low).reshape(-1, 3).T

    delta = stream[delta_end].astype(np.int64)
    longer = np.arange(len(delta))
    for place in range(1, 5):  # the stream's last byte is low, so wrapping round is harmless
        longer = longer[~is_low[delta_end[longer] - place]]
        delta[longer] |= (stream[delta_end[longer] - place] & 0x7F).astype(np.int64) << 7 * place

    status, data1, data2 = stream[data1_at - 1], stream[data1_at], stream[data2_at]
    sets_running = (status > 127) & (status < SYSEX)
    running = np.maximum.accumulate(np.where(sets_running, np.arange(len(status), dtype=np.int32), 0))
    status = np.where(status > 127, status, status[running])

    is_end = (status == META) & (data1 == END_OF_TRACK)
    track = np.cumsum(is_end, dtype=np.int32) - is_end
    tick = np.cumsum(delta)
    start_ticks = np.concatenate(([0], tick[is_end][:-1]))
    if not consecutive:
        tick -= start_ticks[track]
        start_ticks[:] = 0
    has_payload = (status == META) | (status == SYSEX) | (status == SYSEX_PACKET)
    payload = np.cumsum(has_payload, dtype=np.int32) - 1
    events = Events(track, tick, status, data1, data2, payload, tuple(found.payloads))
    return events.take(has_payload | (status < SYSEX)), tuple(start_ticks.tolist())

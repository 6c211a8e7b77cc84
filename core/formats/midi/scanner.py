"""Finds the events in the bytes of a MIDI file, damaged or not.

Python looks only at irregular events, and rewrites each in the commonest shape: a delta time, an
optional status and two data bytes. Runs of events that already have this shape are copied whole.
In the result every event has exactly three bytes under 128, which lets numpy decode many at once.
"""

import re

import numpy as np

from particella.core.formats.midi.chunks import END_BYTES, find_tracks, unwrap
from particella.core.model.midi.codes import (
    END_OF_TRACK,
    KIND_BITS,
    META,
    NOTE_ON,
    PITCH_BEND,
    PROGRAM,
    SYSEX,
    SYSEX_PACKET,
)
from particella.core.model.midi.events import Events, Layout
from particella.core.model.score import MAX_NOTES
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError

MAX_EVENTS = 16_000_000
MAX_IRREGULAR_EVENTS = 1_500_000
BLOCK_BYTES = 2**18  # decoded at a time: this fits the processor's cache, and limits are noticed early
MAX_NAMED_TRACKS = 8
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # live messages, which have no place in a file
SKIPPED = b"\xf4\0\0"  # stands for an event of which only the time counts

NUMBER = re.compile(rb"[\x80-\xff]{0,4}[\x00-\x7f]")  # a fifth byte is illegal, but files have it
REGULAR_RUN = re.compile(
    rb"(?:[\x80-\xff]{0,4}+[\x00-\x7f][\x80-\xbf\xe0-\xef]?+[\x00-\x7f][\x00-\x7f]){0,256}"
)


def scan(data: bytes) -> tuple[Layout, Events, tuple[str, ...]]:
    """The header, the events, and a sentence for each kind of damage."""
    data = unwrap(data)
    file_type, promised, division = (int.from_bytes(data[at : at + 2]) for at in (8, 10, 12))
    found = _Found()
    whole = [
        _scan_track(track.body, found) and not track.is_cut_short for track in find_tracks(data, promised)
    ]
    if not whole:
        raise ParticellaError("the file has a MIDI header but no tracks.")
    if not all(whole):
        found.warn(_describe_damage(whole))
    if len(whole) < promised:
        found.warn(f"Only {len(whole)} of the {promised} tracks that the header promises were found.")
    events, start_ticks = found.events(consecutive=file_type == 2)
    if file_type != 2 and (file_type or len(whole) > 1):
        file_type = 1
    return Layout(file_type, division, start_ticks), events, tuple(found.warnings)


def _describe_damage(whole: list[bool]) -> str:
    damaged = [str(number) for number, is_whole in enumerate(whole, 1) if not is_whole]
    if len(damaged) == 1:
        return f"Track {damaged[0]} of {len(whole)} is damaged or cut short; the rest of it is lost."
    which = f"Tracks {', '.join(damaged)}" if len(damaged) <= MAX_NAMED_TRACKS else f"{len(damaged)} tracks"
    return f"{which} of {len(whole)} are damaged or cut short; the rest of each is lost."


class _Found:
    """The rewritten events, with an end-of-track after each track and nowhere else."""

    def __init__(self) -> None:
        self.stream = bytearray()
        self.payloads: list[bytes] = []
        self.warnings: dict[str, None] = {}  # an ordered set
        self._blocks: list[tuple[Ints, Ints, Ints, Ints]] = []
        self._running_status = self._notes = self._events = self._irregular = 0

    def warn(self, sentence: str) -> None:
        self.warnings[sentence] = None

    def add_irregular(self, event: bytes) -> None:
        self.stream += event
        self._irregular += 1
        if self._irregular > MAX_IRREGULAR_EVENTS:
            _refuse(MAX_IRREGULAR_EVENTS, "meta, SysEx, program and channel pressure events")

    def decode_block(self) -> None:
        stream = np.frombuffer(b"\0" + self.stream, dtype=np.uint8)  # the 0 ends every look backward
        self.stream.clear()
        delta_end, data1_at, data2_at = np.flatnonzero(stream < 128)[1:].reshape(-1, 3).T
        delta = stream[delta_end].astype(np.int64)
        longer = np.flatnonzero(stream[delta_end - 1] > 127)
        for place in range(1, 5):
            at = delta_end[longer] - place
            delta[longer] |= (stream[at] & 0x7F).astype(np.int64) << 7 * place
            longer = longer[stream[at - 1] > 127]

        status, data2 = stream[data1_at - 1], stream[data2_at]
        sets_running = (status > 127) & (status < SYSEX)
        running = np.append(np.uint8(self._running_status), status[sets_running])
        status = np.where(status > 127, status, running[np.cumsum(sets_running)])
        self._running_status = running[-1]
        self._blocks.append((delta, status, stream[data1_at], data2))

        self._events += len(status)
        self._notes += int(np.count_nonzero((status & KIND_BITS == NOTE_ON) & (data2 > 0)))
        if self._notes > MAX_NOTES:
            _refuse(MAX_NOTES, "notes")
        if self._events > MAX_EVENTS:
            _refuse(MAX_EVENTS, "events")

    def events(self, consecutive: bool) -> tuple[Events, tuple[int, ...]]:
        """The events, and the tick at which each track starts."""
        self.decode_block()
        tick, status, data1, data2 = map(np.concatenate, zip(*self._blocks, strict=True))
        self._blocks.clear()
        np.cumsum(tick, out=tick)
        ends = np.flatnonzero((status == META) & (data1 == END_OF_TRACK))
        sizes = np.diff(ends, prepend=-1)
        track = np.repeat(np.arange(len(ends), dtype=np.int32), sizes)
        start_ticks = np.concatenate(([0], tick[ends[:-1]]))
        if not consecutive:
            for end, size, start_tick in zip(ends + 1, sizes, start_ticks, strict=True):
                tick[end - size : end] -= start_tick
            start_ticks[:] = 0
        is_real = status != SKIPPED[0]
        payload = np.cumsum(is_real & (status >= SYSEX), dtype=np.int32) - 1
        events = Events(track, tick, status, data1, data2, payload, tuple(self.payloads))
        return events if is_real.all() else events.take(is_real), tuple(start_ticks.tolist())


def _refuse(limit: int, things: str) -> None:
    raise ParticellaError(f"the file has more than the limit of {limit:,} {things}.")


def _scan_track(body: bytes, found: _Found) -> bool:
    """Add the track's whole events to `found`. False if it breaks off before its end."""
    stream = found.stream
    at = data_bytes = 0  # data_bytes is what the running status takes; 0 while there is none
    ended, is_whole = False, True
    try:
        while at < len(body):
            delta = _number_at(body, at)
            start = at + len(delta)
            status = body[start]
            if status in (META, SYSEX, SYSEX_PACKET):
                meta_type = body[start + 1] if status == META else 0
                payload, at = _payload_at(body, start + 1 + (status == META))
                ended = meta_type == END_OF_TRACK
                if meta_type > 127:
                    found.warn("Meta events of impossible types were skipped.")
                if ended or meta_type > 127:
                    found.add_irregular(delta + SKIPPED)
                else:
                    found.add_irregular(delta + bytes((status, meta_type, 0)))
                    found.payloads.append(payload)
                ended = ended and not body.endswith(END_BYTES, at)  # then what follows is no mere padding
            elif status > SYSEX:
                at = start + 1 + SYSTEM_DATA_BYTES.get(status, 0)
                found.add_irregular(delta + SKIPPED)
                found.warn("System messages that do not belong in a file were skipped.")
            else:
                has_status = status > 127
                if has_status:
                    data_bytes = 1 if PROGRAM <= status < PITCH_BEND else 2
                elif ended or not data_bytes:
                    raise IndexError
                first = start + has_status
                values = body[first], body[first + 1] if data_bytes == 2 else 0
                if max(values) > 127:
                    found.add_irregular(body[at:first] + bytes(min(value, 127) for value in values))
                    found.warn("Values over 127 were read as 127.")
                elif data_bytes == 1:
                    found.add_irregular(body[at:first] + bytes(values))
                else:
                    stream += body[at : first + 2]
                at, ended = first + data_bytes, False
                while data_bytes == 2 and (run := REGULAR_RUN.match(body, at)) and run.end() > at:
                    stream += run[0]
                    at = run.end()
                    if len(stream) > BLOCK_BYTES:
                        found.decode_block()
    except IndexError:
        is_whole = ended  # padding after the end of the track loses nothing
    stream += b"\0" + END_BYTES
    found.payloads.append(b"")
    return is_whole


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

"""Each voice's port and instrument, and whether it is a drum part under GM, GS or XG."""

import re

import numpy as np

from particella.core.arrays import Ints
from particella.core.errors import ParticellaError
from particella.core.events import CONTROL, PORT, PROGRAM, SYSEX, Events
from particella.core.score import Voice

MAX_VOICES = 4096
DRUM_CHANNEL = 9
BANK_SELECT = 0
XG_DRUM_BANKS, GM2_DRUM_BANK, GM2_MELODY_BANK = (126, 127), 120, 121
GS_PART_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)

GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e\x00")


def find_voices(events: Events, on_rows: Ints) -> tuple[tuple[Voice, ...], Ints]:
    """The voices, and each note's index among them. `on_rows` must be in time order."""
    keys = events.track[on_rows] * 16 + (events.status[on_rows] & 0x0F)
    first_note = np.full(keys.max(initial=0) + 1, -1)
    first_note[keys[::-1]] = np.arange(len(keys))[::-1]
    is_used = first_note >= 0
    if is_used.sum() > MAX_VOICES:
        raise ParticellaError(f"the file has more than the limit of {MAX_VOICES:,} voices.")

    ports = track_ports(events)
    drum_parts, is_xg = _declared_drum_parts(events, ports)
    programs = _Settings(events, ports, np.flatnonzero(events.kind == PROGRAM), events.data1)
    is_bank = (events.kind == CONTROL) & (events.data1 == BANK_SELECT)
    banks = _Settings(events, ports, np.flatnonzero(is_bank), events.data2)

    voices = []
    for row in on_rows[first_note[is_used]].tolist():
        track, channel = int(events.track[row]), int(events.status[row] & 0x0F)
        port, bank = int(ports[track]), banks.at(row)
        drum_bank = bank == GM2_DRUM_BANK or (is_xg and bank in XG_DRUM_BANKS)
        by_default = channel == DRUM_CHANNEL and bank != GM2_MELODY_BANK
        is_drum = drum_parts.get((port, channel), drum_bank or by_default)
        voices.append(Voice(track, channel, port, programs.at(row), is_drum))
    return tuple(voices), (np.cumsum(is_used) - 1).astype(np.int16)[keys]


def track_ports(events: Events) -> Ints:
    """Each track's port: the first that it names, or 0."""
    ports = np.zeros(events.track.max(initial=0) + 1, dtype=np.int64)
    for track, _, data in reversed(list(events.contents(events.is_meta(PORT)))):
        if data:
            ports[track] = data[0]
    return ports


def _declared_drum_parts(events: Events, ports: Ints) -> tuple[dict[tuple[int, int], bool], bool]:
    parts, is_xg = {}, False
    for track, _, data in events.contents(events.status == SYSEX):
        if part := GS_RHYTHM_PART.match(data):
            parts[int(ports[track]), GS_PART_CHANNELS[part[1][0] & 0x0F]] = part[2] != b"\0"
        elif part := XG_PART_MODE.match(data):
            parts[int(ports[track]), part[1][0]] = part[2] != b"\0"
        is_xg = is_xg or bool(XG_ON.match(data))
    return parts, is_xg


class _Settings:
    """The values that one setting takes on each port and channel."""

    def __init__(self, events: Events, ports: Ints, rows: Ints, values: Ints) -> None:
        self._events, self._ports, self._values = events, ports, values
        self._rows = rows[np.argsort(events.tick[rows], kind="stable")]
        self._parts, self._ticks = self._part(self._rows), events.tick[self._rows]

    def _part(self, rows: Ints | int) -> Ints:
        return self._ports[self._events.track[rows]] * 16 + (self._events.status[rows] & 0x0F)

    def at(self, note_row: int) -> int:
        """The value at a note's onset. Tracks that share a channel each prefer their own."""
        earlier = np.searchsorted(self._ticks, self._events.tick[note_row], "right")
        rows = self._rows[:earlier][self._parts[:earlier] == self._part(note_row)]
        own = rows[self._events.track[rows] == self._events.track[note_row]]
        return int(self._values[(own if len(own) else rows)[-1]]) if len(rows) else 0

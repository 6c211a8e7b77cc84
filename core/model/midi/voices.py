"""Each voice's port and instrument, and whether it is a drum part under GM, GS or XG."""

import re
from collections.abc import Iterator

import numpy as np

from particella.core.model.midi.codes import BANK, CHANNELS, CONTROL, DRUM_CHANNEL, PORT, PROGRAM, SYSEX
from particella.core.model.midi.events import Events
from particella.core.model.timeline import MAX_TICKS
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints, Mask
from particella.core.support.errors import ParticellaError

MAX_VOICES = 4096
NONE = -1
XG_DRUM_BANKS, GM2_DRUM_BANK, GM2_MELODY_BANK = (126, 127), 120, 121
GS_PART_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)

GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e\x00")


def find_voices(events: Events, on_rows: Ints) -> tuple[tuple[Voice, ...], Ints]:
    """The voices, and each note's index among them. `on_rows` must be in time order."""
    keys = events.track[on_rows] * CHANNELS + events.channel_of(on_rows)
    first_note = np.full(keys.max(initial=0) + 1, -1)
    first_note[keys[::-1]] = np.arange(len(keys))[::-1]
    is_used = first_note >= 0
    if is_used.sum() > MAX_VOICES:
        raise ParticellaError(f"the file has more than the limit of {MAX_VOICES:,} voices.")

    rows, ports = on_rows[first_note[is_used]], track_ports(events)
    track, channel = events.track[rows], events.channel_of(rows)
    program = _in_force(events, ports, events.kind == PROGRAM, rows)
    bank = _in_force(events, ports, (events.kind == CONTROL) & (events.data1 == BANK), rows)
    bank_number = np.where(bank == NONE, 0, events.data2[bank])
    # Only a program change makes a bank take effect. Drums are given the benefit of the doubt.
    is_latched = (program != NONE) & (events.tick[program] >= events.tick[bank])
    is_drum = (channel == DRUM_CHANNEL) & ~((bank_number == GM2_MELODY_BANK) & is_latched)
    is_drum |= bank_number == GM2_DRUM_BANK

    messages = list(events.contents(events.status == SYSEX))
    if any(XG_ON.match(data) for _, _, data in messages):
        is_drum |= np.isin(bank_number, XG_DRUM_BANKS)
    if modes := list(_part_modes(messages, ports)):
        parts, ticks, is_rhythm = np.array(modes).T
        mode = _latest(parts, ticks, ports[track] * CHANNELS + channel, events.tick[rows])
        is_drum = np.where(mode == NONE, is_drum, is_rhythm[mode] > 0)

    columns = track, channel, ports[track], np.where(program == NONE, 0, events.data1[program]), is_drum
    voices = tuple(map(Voice, *(column.tolist() for column in columns)))
    return voices, (np.cumsum(is_used) - 1).astype(np.int16)[keys]


def track_ports(events: Events) -> Ints:
    """Each track's port: the first that it names, or 0."""
    ports = np.zeros(events.track.max(initial=0) + 1, dtype=np.int64)
    for track, _, data in reversed(list(events.contents(events.is_meta(PORT)))):
        if data:
            ports[track] = data[0]
    return ports


def _part_modes(messages: list[tuple[int, int, bytes]], ports: Ints) -> Iterator[tuple[int, int, int]]:
    """Part, tick and mode of each SysEx message that makes a part pitched (0) or drums."""
    for track, tick, data in messages:
        if found := GS_RHYTHM_PART.match(data):
            yield ports[track] * CHANNELS + GS_PART_CHANNELS[found[1][0] & 0x0F], tick, found[2][0]
        elif found := XG_PART_MODE.match(data):
            yield ports[track] * CHANNELS + found[1][0], tick, found[2][0]


def _in_force(events: Events, ports: Ints, is_setting: Mask, note_rows: Ints) -> Ints:
    """The row of the setting at each note's onset. Tracks that share a channel each prefer their own."""
    rows = np.flatnonzero(is_setting)

    def latest(owner_of_track: Ints) -> Ints:
        parts, note_parts = (
            owner_of_track[events.track[these]] * CHANNELS + events.channel_of(these)
            for these in (rows, note_rows)
        )
        return np.append(rows, NONE)[_latest(parts, events.tick[rows], note_parts, events.tick[note_rows])]

    own = latest(np.arange(len(ports)))
    return np.where(own == NONE, latest(ports), own)


def _latest(parts: Ints, ticks: Ints, asked_parts: Ints, asked_ticks: Ints) -> Ints:
    """For each asked part and tick, the index of that part's last entry by then, or NONE."""
    keys, asked = parts * (MAX_TICKS + 1) + ticks, asked_parts * (MAX_TICKS + 1)
    order = np.argsort(keys, kind="stable")
    first = np.searchsorted(keys, asked, sorter=order)
    stop = np.searchsorted(keys, asked + asked_ticks, "right", sorter=order)
    return np.append(order, NONE)[np.where(stop > first, stop - 1, NONE)]

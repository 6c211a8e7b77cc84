"""From events to the bytes of a MIDI file."""

import re
import struct
from dataclasses import replace

import numpy as np

from particella.core.model.midi.codes import (
    CHANNEL_PREFIX,
    END_OF_SYSEX,
    END_OF_TRACK,
    KEY_SIGNATURE,
    META,
    METRE,
    PITCH_BEND,
    PROGRAM,
    SEQUENCE_NUMBER,
    SMPTE_OFFSET,
    SYSEX,
    TEMPO,
    TEXT,
)
from particella.core.model.midi.events import Events, Layout, meta_row
from particella.core.support.arrays import Ints, Mask, concatenated_ranges, run_starts
from particella.core.support.errors import ParticellaError

MAX_DELTA = 2**28 - 1
MAX_BRIDGES = 100_000
BATCH_EVENTS = 2**16  # are encoded at a time, since each takes 50 bytes meanwhile
MAX_PAYLOAD = 1_000_000  # mido refuses longer events
WELL_FORMED_META = {
    meta_type: re.compile(pattern, re.DOTALL)
    for meta_type, pattern in {
        SEQUENCE_NUMBER: rb"\Z|..",
        CHANNEL_PREFIX: rb".",
        TEMPO: rb"...",
        SMPTE_OFFSET: rb"[\x00-\x7f][\x00-\x3b][\x00-\x3b].[\x00-\x63]",
        METRE: rb".[\x00-\x1c]..",
        KEY_SIGNATURE: rb"[\x00-\x07\xf9-\xff][\x00\x01]",
    }.items()
}
CLIPPED = bytes(min(byte, 127) for byte in range(256))
WELL_FORMED_SYSEX = re.compile(rb"\xf0?[\x00-\x7f]*\xf7?\Z")


def well_formed(events: Events) -> tuple[Events, tuple[str, ...]]:
    """The events with those mended or left out that other programs refuse, and a sentence for each kind."""
    wanted = np.ones(len(events), dtype=bool)
    payloads, warnings = list(events.payloads), {}
    rows = np.flatnonzero(events.status >= SYSEX)
    columns = (column[rows].tolist() for column in (events.status, events.data1, events.payload))
    for row, status, meta_type, index in zip(rows.tolist(), *columns, strict=True):
        data = payloads[index]
        form = WELL_FORMED_META.get(meta_type) if status == META else WELL_FORMED_SYSEX
        is_malformed = form and not form.match(data)
        # A packet's high bytes are live messages, which mending would turn into nonsense.
        if len(data) > MAX_PAYLOAD or (is_malformed and status != SYSEX):
            wanted[row] = False
            kind = "key, metre or other meta events" if status == META else "SysEx events"
            warnings[f"Malformed or oversized {kind} were left out of the export."] = True
        elif is_malformed:
            body = data.removesuffix(END_OF_SYSEX)
            payloads[index] = body.translate(CLIPPED) + data[len(body) :]
            warnings["SysEx bytes over 127 were exported as 127."] = True
    return replace(events if wanted.all() else events.take(wanted), payloads=tuple(payloads)), tuple(warnings)


def encode_midi(events: Events, layout: Layout) -> bytes:
    """The bytes of the file. Every track of `events` must close with its end-of-track event."""
    events = _bridge_long_gaps(events, layout)
    delta = _deltas(events, layout)
    has_status = run_starts(events.status) | (events.status >= SYSEX)
    bodies, track_ends, size = [], [], 0
    for first in range(0, len(events), BATCH_EVENTS):
        rows = slice(first, first + BATCH_EVENTS)
        batch = events.take(rows)
        body, ends = _encoded(batch, delta[rows], has_status[rows])
        bodies.append(body)
        track_ends += (size + ends[batch.is_meta(END_OF_TRACK)]).tolist()
        size += len(body)

    tracks = np.split(np.concatenate(bodies), track_ends[:-1])
    header = struct.pack(">4sIHHH", b"MThd", 6, layout.file_type, len(tracks), layout.division)
    return header + b"".join(struct.pack(">4sI", b"MTrk", len(track)) + track.tobytes() for track in tracks)


def _encoded(events: Events, delta: Ints, has_status: Mask) -> tuple[Ints, Ints]:
    """The bytes of these events, and where each event ends in them."""
    status = events.status
    delta_size = 1 + sum((delta >> shift > 0).view(np.int8) for shift in (7, 14, 21))
    is_channel = status < SYSEX
    has_data1 = is_channel | (status == META)
    has_data2 = is_channel & ((status < PROGRAM) | (status >= PITCH_BEND))
    tails = [_number(len(data)) + data for _, _, data in events.contents(~is_channel)]
    tail_size = np.fromiter(map(len, tails), dtype=np.int64)

    size = (delta_size + has_status + has_data1 + has_data2).astype(np.int64)
    size[~is_channel] += tail_size
    ends = np.cumsum(size)
    body = np.empty(ends[-1], dtype=np.uint8)
    at = ends - size + delta_size
    body[at - 1] = delta & 0x7F
    for place in (1, 2, 3):
        longer = np.flatnonzero(delta_size > place)
        body[at[longer] - 1 - place] = delta[longer] >> 7 * place & 0x7F | 0x80
    for column, present in ((status, has_status), (events.data1, has_data1), (events.data2, has_data2)):
        body[at[present]] = column[present]
        at += present
    body[concatenated_ranges(at[~is_channel], tail_size)] = np.frombuffer(b"".join(tails), dtype=np.uint8)
    return body, ends


def _deltas(events: Events, layout: Layout) -> Ints:
    delta = events.tick.copy()
    delta[1:] -= events.tick[:-1]
    first = run_starts(events.track)
    delta[first] = events.tick[first] - np.array(layout.track_start_ticks)[events.track[first]]
    return delta


def _bridge_long_gaps(events: Events, layout: Layout) -> Events:
    delta = _deltas(events, layout)
    rows = np.flatnonzero(delta > MAX_DELTA)
    if (delta[rows] // MAX_DELTA).sum() > MAX_BRIDGES:
        raise ParticellaError("the file's timing is damaged: its silences are too long to be written.")
    bridges = [
        (row, int(events.tick[row]) - back)
        for row in rows.tolist()
        for back in range(delta[row] - MAX_DELTA, 0, -MAX_DELTA)
    ]
    texts = [meta_row(int(events.track[row]), tick, TEXT, b"") for row, tick in bridges]
    return events.insert([row for row, _ in bridges], texts)


def _number(value: int) -> bytes:
    """A variable-length quantity."""
    encoded = [value & 0x7F]
    while value := value >> 7:
        encoded.insert(0, value & 0x7F | 0x80)
    return bytes(encoded)

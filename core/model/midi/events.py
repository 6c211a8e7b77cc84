"""Every event of a MIDI file, as columns. Rows run track by track, and in time within a track."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from particella.core.model.midi.codes import CHANNEL_BITS, KEY_PRESSURE, KIND_BITS, META, SYSEX
from particella.core.support.arrays import Ints, Mask


class Row(NamedTuple):
    """One event."""

    track: int
    tick: int
    status: int
    data1: int = 0
    data2: int = 0
    payload: bytes = b""


@dataclass(frozen=True)
class Layout:
    """What a file's header says."""

    file_type: int
    division: int
    track_start_ticks: tuple[int, ...]  # all 0, except in type 2, where tracks follow one another


@dataclass(frozen=True, eq=False)
class Events:
    """A row for each event.

    A meta event's type is its `data1`. Meta and SysEx bytes are `payloads[payload[row]]`.
    """

    track: Ints
    tick: Ints
    status: Ints
    data1: Ints
    data2: Ints
    payload: Ints
    payloads: tuple[bytes, ...]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Events":
        track, tick, *message = np.array([row[:-1] for row in rows], dtype=np.int64).reshape(-1, 5).T
        status, data1, data2 = (column.astype(np.uint8) for column in message)
        payloads = tuple(row.payload for row in rows)
        return cls(track.astype(np.int32), tick, status, data1, data2, np.arange(len(rows)), payloads)

    def __len__(self) -> int:
        return len(self.tick)

    @cached_property
    def kind(self) -> Ints:
        """The status without its channel."""
        return np.where(self.status < SYSEX, self.status & KIND_BITS, self.status)

    @cached_property
    def is_note(self) -> Mask:
        return self.status < KEY_PRESSURE

    def channel_of(self, rows: Ints) -> Ints:
        """The channel of each of these channel messages."""
        return self.status[rows] & CHANNEL_BITS

    def is_meta(self, meta_type: int) -> Mask:
        found: Mask = (self.status == META) & (self.data1 == meta_type)
        return found

    def contents(self, rows: Mask) -> Iterator[tuple[int, int, bytes]]:
        """Track, tick and payload of the chosen meta or SysEx events."""
        payloads = (self.payloads[index] for index in self.payload[rows].tolist())
        return zip(self.track[rows].tolist(), self.tick[rows].tolist(), payloads, strict=True)

    def take(self, rows: Ints | Mask | slice) -> "Events":
        track, tick, status, data1, data2, payload = (column[rows] for column in self.columns())
        return Events(track, tick, status, data1, data2, payload, self.payloads)

    def insert(self, before: Ints | Sequence[int], rows: Sequence[Row]) -> "Events":
        """A copy with each of `rows` put ahead of the row numbered in `before`."""
        if not rows:
            return self
        *values, payloads = zip(*rows, strict=True)
        added: tuple[Any, ...] = (*values, len(self.payloads) + np.arange(len(rows)))
        track, tick, status, data1, data2, payload = (
            np.insert(column, before, new) for column, new in zip(self.columns(), added, strict=True)
        )
        return Events(track, tick, status, data1, data2, payload, self.payloads + payloads)

    def columns(self) -> tuple[Ints, ...]:
        return self.track, self.tick, self.status, self.data1, self.data2, self.payload


def meta_row(track: int, tick: int, meta_type: int, payload: bytes) -> Row:
    return Row(track, tick, META, meta_type, 0, payload)


def joined(*parts: Events) -> Events:
    """The rows of each part in turn, not yet sorted."""
    payloads: tuple[bytes, ...] = ()
    renumbered = []
    for part in parts:
        renumbered.append(replace(part, payload=part.payload + len(payloads)).columns())
        payloads += part.payloads
    track, tick, status, data1, data2, payload = map(np.concatenate, zip(*renumbered, strict=True))
    return Events(track, tick, status, data1, data2, payload, payloads)

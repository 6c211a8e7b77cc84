"""A piece on a single track, as a type 0 file. Notes keep their channels, and so their instruments."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.messages import RELEASES, SETTINGS, STRIKES, Messages
from particella.core.model.midi import codes
from particella.core.model.midi.codes import (
    CHANNEL_BITS,
    CHANNELS,
    DRUM_CHANNEL,
    END_OF_TRACK,
    META,
    PROGRAM,
    SYSEX,
)
from particella.core.model.midi.events import Events, Row, joined, meta_row
from particella.core.model.midi.settings import key_signature_rows
from particella.core.model.midi.voices import track_ports
from particella.core.model.score import Score
from particella.core.model.timeline import DEFAULT_TEMPO
from particella.core.support.arrays import Ints, run_starts

ABOUT_ONE_TRACK = (
    codes.SEQUENCE_NUMBER,
    codes.TRACK_NAME,
    codes.INSTRUMENT_NAME,
    codes.DEVICE_NAME,
    codes.CHANNEL_PREFIX,
    codes.PORT,
    codes.KEY_SIGNATURE,
    END_OF_TRACK,
)


def as_one_track(messages: Messages, score: Score) -> Messages:
    """The messages merged into one track.

    Parts on further ports move to free channels. When none is left, parts take turns on a channel.
    """
    messages = _with_tempo_at_each_start(messages)
    source, on_row, off_row = messages.events, messages.on_row, messages.off_row
    part = track_ports(source)[source.track] * CHANNELS + (source.status & CHANNEL_BITS)
    channel = _channels(score, int(part.max()) + 1)[part]
    is_channel = source.status < SYSEX
    wanted = ~is_channel | (channel >= 0)
    wanted &= ~((source.status == META) & np.isin(source.data1, ABOUT_ONE_TRACK))
    wanted[np.flatnonzero(source.is_meta(codes.TRACK_NAME) & (source.track == 0))[:1]] = True  # the title
    ends = np.flatnonzero(source.is_meta(END_OF_TRACK))
    last = ends[np.argmax(source.tick[ends])]

    turn = np.full(len(source), SETTINGS, dtype=np.int8)
    turn[on_row] = STRIKES
    # A note without length ends among the strikes, which keep the order of the file.
    turn[off_row] = np.where(source.tick[off_row] > source.tick[on_row], RELEASES, STRIKES)
    rows = np.flatnonzero(wanted)
    rows = np.append(rows[np.lexsort((turn[rows], source.tick[rows]))], last)
    status = np.where(is_channel, source.kind | channel, source.status).astype(source.status.dtype)
    merged = messages.rearranged(replace(source, track=np.zeros_like(source.track), status=status), rows)
    merged = replace(merged, layout=replace(messages.layout, file_type=0, track_start_ticks=(0,)))
    return _with_concert_keys(_with_programs_in_turn(merged, score, part[on_row]), score)


def with_events(messages: Messages, before: Ints, added: Sequence[Row], removed: ArrayLike = ()) -> Messages:
    """With events put ahead of the sorted rows `before`, and without the rows `removed`."""
    count = len(messages.events)
    rows = np.insert(np.arange(count), before, count + np.arange(len(added)))
    return messages.rearranged(joined(messages.events, Events.of(added)), rows[~np.isin(rows, removed)])


def _channels(score: Score, part_count: int) -> Ints:
    """The new channel of each port's channels, or -1 for those that hold no note."""
    channel = np.full(part_count, -1)
    voices = [score.voices[index] for index in np.unique(score.voice)]
    taken = {voice.channel for voice in voices} | {DRUM_CHANNEL}
    free = [number for number in range(CHANNELS) if number not in taken]
    for voice in sorted(voices, key=lambda voice: voice.port):
        part = voice.port * CHANNELS + voice.channel
        if channel[part] < 0:
            must_move = voice.channel in channel and not voice.is_drum
            channel[part] = free.pop(0) if must_move and free else voice.channel
    return channel


def _with_programs_in_turn(messages: Messages, score: Score, part: Ints) -> Messages:
    """Where parts share a channel, each entry selects its own instrument again. `part` is by stroke."""
    events = messages.events
    channel = events.channel_of(messages.on_row)
    by_channel = np.lexsort((messages.on_row, channel))
    entries = by_channel[run_starts(part[by_channel])]
    is_shared = np.bincount(channel[entries], minlength=CHANNELS) > 1
    entries = entries[is_shared[channel[entries]]]
    entries = entries[np.argsort(messages.on_row[entries])]
    before = messages.on_row[entries]
    columns = events.tick[before], channel[entries], score.voice[messages.note[entries]]
    rows = [
        Row(0, tick, PROGRAM | number, score.voices[voice].program)
        for tick, number, voice in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return with_events(messages, before, rows)


def _with_concert_keys(messages: Messages, score: Score) -> Messages:
    rows = key_signature_rows(score.marks)
    return with_events(messages, messages.events.tick.searchsorted([row.tick for row in rows]), rows)


def _with_tempo_at_each_start(messages: Messages) -> Messages:
    """Each track of a type 2 file starts at the default tempo, which one track has to spell out."""
    starts = [(track, tick) for track, tick in enumerate(messages.layout.track_start_ticks) if tick]
    rows = [meta_row(track, tick, codes.TEMPO, DEFAULT_TEMPO.to_bytes(3)) for track, tick in starts]
    before = np.searchsorted(messages.events.track, [track for track, _ in starts])
    return with_events(messages, before, rows)

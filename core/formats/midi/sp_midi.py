"""The table of Scalable Polyphony MIDI, which tells a small synth which channels to give up first."""

import re

import numpy as np

from particella.core.formats.midi.one_track import with_events
from particella.core.model.messages import Messages
from particella.core.model.midi.codes import (
    CHANNELS,
    CONTROL,
    END_OF_SYSEX,
    MIDDLE_VALUE,
    RESET_CONTROLLERS,
    SUSTAIN,
    SYSEX,
    is_reset,
)
from particella.core.model.midi.events import Events, Row
from particella.core.support.arrays import Floats, Ints, Mask

GENERAL_MIDI_ON = b"\x7e\x7f\x09\x01\xf7"
TABLE_START, ANY_TABLE = b"\x7f\x7f\x0b\x01", re.compile(rb"\x7f.\x0b\x01", re.DOTALL)
MAX_COUNT = 127


def with_polyphony_table(messages: Messages, melody: Floats, is_bass: Mask) -> Messages:
    """The messages with a table of the channels' priority and polyphony.

    The table follows the reset, which is added if the file has none. It replaces any earlier table.

    `melody` is each note's probability of being the tune.
    """
    if not len(messages.note):
        return messages
    pairs = polyphony_table(messages, _by_priority(messages, melody, is_bass))
    table = TABLE_START + bytes(number for pair in pairs for number in pair) + END_OF_SYSEX
    events = messages.events
    rows = np.flatnonzero(events.status == SYSEX)
    rows = rows[np.argsort(events.tick[rows], kind="stable")].tolist()
    resets = [row for row in rows if is_reset((SYSEX, *events.payloads[events.payload[row]]))]
    opening = [row for row in resets if events.tick[row] <= events.tick[messages.on_row[0]]]
    # A reset clears the table, so each one from the last before the music needs it again.
    after = sorted(resets[max(len(opening) - 1, 0) :])
    added = [Row(int(events.track[row]), int(events.tick[row]), SYSEX, payload=table) for row in after]
    before = [row + 1 for row in after]
    if not opening:
        added = [Row(0, 0, SYSEX, payload=GENERAL_MIDI_ON), Row(0, 0, SYSEX, payload=table), *added]
        before = [0, 0, *before]
    stale = np.array([row for row in rows if ANY_TABLE.match(events.payloads[events.payload[row]])], int)
    return with_events(messages, np.array(before), added, stale)


def polyphony_table(messages: Messages, channels: list[int]) -> list[tuple[int, int]]:
    """Each of the channels, with the most notes that sound at once in it and those before it."""
    events = messages.events
    starts, stroke_channel = events.tick[messages.on_row], events.channel_of(messages.on_row)
    ends = np.maximum(_pedalled_ends(events, events.tick[messages.off_row], stroke_channel), starts + 1)
    onsets = np.unique(starts)
    sounding, table = np.zeros(len(onsets), dtype=np.int64), []
    for channel in channels:
        own = stroke_channel == channel
        sounding += np.searchsorted(starts[own], onsets, "right")
        sounding -= np.searchsorted(np.sort(ends[own]), onsets, "right")
        table.append((channel, min(int(sounding.max()), MAX_COUNT)))
    return table


def _by_priority(messages: Messages, melody: Floats, is_bass: Mask) -> list[int]:
    """The channel with most melody, the one with most bass, then the others by their melody."""
    channel = messages.events.channel_of(messages.on_row)
    melody_in = np.bincount(channel, melody[messages.note], CHANNELS)
    bass_in = np.bincount(channel, is_bass[messages.note], CHANNELS)
    first, *others = sorted(np.unique(channel).tolist(), key=lambda number: -melody_in[number])
    has_most_bass = (bass_in == bass_in.max()) & (bass_in > 0)
    return [first, *sorted(others, key=lambda number: not has_most_bass[number])]


def _pedalled_ends(events: Events, release_ticks: Ints, stroke_channel: Ints) -> Ints:
    """When each stroke stops sounding. A pedal pressed at the very tick of a release does not catch it."""
    ends = release_ticks.copy()
    rows = np.flatnonzero((events.kind == CONTROL) & np.isin(events.data1, (SUSTAIN, RESET_CONTROLLERS)))
    rows = rows[np.argsort(events.tick[rows], kind="stable")]
    for channel in np.unique(events.channel_of(rows)):
        own, strokes = rows[events.channel_of(rows) == channel], stroke_channel == channel
        is_down = (events.data1[own] == SUSTAIN) & (events.data2[own] >= MIDDLE_VALUE)
        lifts = np.append(events.tick[own][~is_down], events.tick.max() + 1)
        is_caught = np.append(False, is_down)[np.searchsorted(events.tick[own], ends[strokes])]
        ends[strokes] = np.where(is_caught, lifts[np.searchsorted(lifts, ends[strokes])], ends[strokes])
    return ends

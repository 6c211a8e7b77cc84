"""The events that a passage of a MIDI file needs in order to sound as it does in the whole."""

import numpy as np

from particella.core.model.midi.codes import (
    BANK,
    BANK_FINE,
    CONTROL,
    CUE_POINT,
    END_OF_TRACK,
    KEY_PRESSURE,
    KEY_SIGNATURE,
    LYRIC,
    MARKER,
    META,
    METRE,
    MIDDLE_VALUE,
    PARAMETER_CONTROLS,
    SECOND_HOLD,
    SOSTENUTO,
    SUSTAIN,
    SYSEX,
    TEMPO,
    TEXT,
)
from particella.core.model.midi.events import Events, Layout
from particella.core.model.midi.voices import track_ports
from particella.core.support.arrays import Ints, Mask

PEDALS = (SUSTAIN, SOSTENUTO, SECOND_HOLD)
ORDERED_CONTROLS = (BANK, BANK_FINE, *PARAMETER_CONTROLS)  # banks and parameters work as sequences


def settings_for(events: Events, layout: Layout, start: int, end: int) -> Mask:
    """The rows, other than notes, that the passage between these ticks keeps."""
    wanted: Mask = ~events.is_note & (events.tick >= start) & (events.tick < end)
    wanted[_settings_before(events, layout, start)] = True
    wanted[_pedal_releases(events, end)] = True
    return wanted | events.is_meta(END_OF_TRACK)


def _setting_keys(events: Events, rows: Ints) -> Ints:
    """Equal for events that replace one another."""
    status, is_meta = events.status[rows].astype(np.int64), events.status[rows] == META
    port = np.where(is_meta, 0, track_ports(events)[events.track[rows]])
    meta_type_or_controller = np.where(is_meta | (events.kind[rows] == CONTROL), events.data1[rows], 0)
    keys: Ints = port << 16 | status << 8 | meta_type_or_controller
    return keys


def _settings_before(events: Events, layout: Layout, start: int) -> Ints:
    """The rows before `start` that still have an effect there."""
    is_meta = events.status == META
    is_passing = (events.kind <= KEY_PRESSURE) | (
        is_meta & np.isin(events.data1, (TEXT, LYRIC, MARKER, CUE_POINT))
    )
    piece_start = max(tick for tick in layout.track_start_ticks if tick <= start)
    is_passing |= events.is_meta(TEMPO) & (events.tick < piece_start)
    is_earlier = (events.tick < start) & ~is_passing
    replaces = (events.status < SYSEX) & ~((events.kind == CONTROL) & np.isin(events.data1, ORDERED_CONTROLS))
    replaces |= is_meta & np.isin(events.data1, (TEMPO, METRE, KEY_SIGNATURE))
    # Settings made at `start` itself take part, since all end up at tick 0, where tracks decide the order.
    rows = np.flatnonzero((events.tick <= start) & ~is_passing & replaces)
    latest_first = rows[np.argsort(events.tick[rows], kind="stable")[::-1]]
    _, latest = np.unique(_setting_keys(events, latest_first), return_index=True)
    return np.append(np.flatnonzero(is_earlier & ~replaces), latest_first[latest])


def _pedal_releases(events: Events, end: int) -> Ints:
    """The first lifting of each pedal from `end` on, without which the last chord would ring for ever."""
    is_release = (events.kind == CONTROL) & np.isin(events.data1, PEDALS) & (events.data2 < MIDDLE_VALUE)
    rows = np.flatnonzero(is_release & (events.tick >= end))
    return rows[np.unique(_setting_keys(events, rows), return_index=True)[1]]

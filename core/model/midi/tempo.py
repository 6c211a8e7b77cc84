"""A MIDI file's tempo map."""

import numpy as np

from particella.core.model.midi.codes import TEMPO
from particella.core.model.midi.events import Events
from particella.core.model.timeline import DEFAULT_TEMPO, MICROSECONDS, Timeline, timeline_of_tempos
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError


def timeline_of(events: Events, division: int, piece_start_ticks: Ints) -> Timeline:
    """A MIDI file's timeline. Each piece of a type 2 file starts afresh at the default tempo."""
    if division & 0x8000:
        timeline = _smpte_timeline(256 - (division >> 8), division & 0xFF)
    else:
        tempos = dict.fromkeys([0, *piece_start_ticks.tolist()], DEFAULT_TEMPO)
        for _, tick, data in events.contents(events.is_meta(TEMPO)):
            if len(data) >= 3 and any(data[:3]):
                tempos[tick] = int.from_bytes(data[:3])
        timeline = timeline_of_tempos(division, tempos)
    if not timeline.ticks_per_quarter:
        raise ParticellaError("the MIDI header gives no ticks per beat, so the file has no timing.")
    timeline.check_reaches(int(events.tick.max(initial=0)))
    return timeline


def _smpte_timeline(frames_per_second: int, ticks_per_frame: int) -> Timeline:
    """The timeline of a file that counts frames.

    Half a second counts as a quarter note. The rate written as 29 is 30 / 1.001.
    """
    frames, clock_per_tick = (30, 1_001_000) if frames_per_second == 29 else (frames_per_second, MICROSECONDS)
    clock_rate = frames * ticks_per_frame * MICROSECONDS
    return Timeline(clock_rate / clock_per_tick / 2, clock_rate, np.array([0]), np.array([clock_per_tick]))

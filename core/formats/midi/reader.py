"""From the bytes of a MIDI file to a score."""

import numpy as np

from particella.core.formats.midi.note_pairing import pair_notes
from particella.core.formats.midi.scanner import scan
from particella.core.model.bars import last_sounding_tick
from particella.core.model.midi.bar_lines import bars_of, is_bar_number
from particella.core.model.midi.codes import META, TEMPO
from particella.core.model.midi.events import Events, Layout
from particella.core.model.midi.tempo import timeline_of
from particella.core.model.midi.texts import marks_of, with_names
from particella.core.model.midi.voices import find_voices
from particella.core.model.score import Score, note_columns
from particella.core.model.sources import MidiSource
from particella.core.support.arrays import Ints


def parse_midi(data: bytes) -> Score:
    layout, events, warnings = scan(data)
    is_meta = events.status == META
    metas = events.take(np.flatnonzero(is_meta))
    timeline = timeline_of(_in_force(metas, layout), layout.division, np.array(layout.track_start_ticks))
    states_bar_numbers = bool(is_bar_number(metas).any())
    if states_bar_numbers:  # they are written anew for each export, which may be of other bars
        events = events.take(~is_bar_number(events))

    events, on_rows, off_rows = pair_notes(events)
    on_rows, off_rows = _in_time_order(events, on_rows, off_rows)
    onsets, ends = events.tick[on_rows], events.tick[off_rows]
    last_note_tick = last_sounding_tick(onsets, events.tick[events.is_note])
    voices, voice = find_voices(events, on_rows)
    voices, title = with_names(metas, voices)
    return Score(
        **note_columns(
            onset_ticks=onsets,
            end_ticks=ends,
            pitch=events.data1[on_rows],
            velocity=events.data2[on_rows],
            voice=voice,
            origin=np.arange(len(on_rows), dtype=np.int32),
        ),
        voices=voices,
        timeline=timeline,
        bars=bars_of(metas, timeline.ticks_per_quarter, last_note_tick),
        marks=marks_of(metas, voices),
        title=title,
        warnings=warnings,
        source=MidiSource(layout, events, on_rows, off_rows, states_bar_numbers),
    )


def _in_time_order(events: Events, on_rows: Ints, off_rows: Ints) -> tuple[Ints, Ints]:
    """The pairs of rows by onset, then by their place in the file."""
    off_of = np.zeros(len(events), dtype=np.int32)
    off_of[on_rows] = off_rows
    in_file_order = np.flatnonzero(off_of).astype(np.int32)  # no note-off is row 0
    on_rows = in_file_order[np.argsort(events.tick[in_file_order], kind="stable")]
    return on_rows, off_of[on_rows]


def _in_force(metas: Events, layout: Layout) -> Events:
    """The meta events that count for the timeline.

    In type 2, a tempo set as one piece ends must not carry over into the next.
    """
    if layout.file_type != 2:
        return metas
    next_start = np.append(layout.track_start_ticks[1:], -1)[metas.track]
    return metas.take(~(metas.is_meta(TEMPO) & (metas.tick == next_start)))

"""The one way from a score to timed MIDI messages, for the writer and the player alike."""

from dataclasses import dataclass, replace

import numpy as np

from particella.core.model.midi.bar_lines import bar_number_rows
from particella.core.model.midi.codes import END_OF_TRACK, NOTE_OFF, NOTE_ON, RELEASE_VELOCITY
from particella.core.model.midi.events import Events, Layout, joined
from particella.core.model.midi.settings import settings_of
from particella.core.model.score import Score
from particella.core.model.sources import MidiSource, are_all_original
from particella.core.model.strokes import is_played_as_written, strokes_of
from particella.core.support.arrays import Ints

# The order of events at one tick of a track
RELEASES, SETTINGS, STRIKES, INSTANT_RELEASES, TRACK_ENDS = range(5)


@dataclass(frozen=True, eq=False)
class Messages:
    """The events of a MIDI file, and the note behind each stroke. Strokes are in order of onset."""

    layout: Layout
    events: Events
    on_row: Ints
    off_row: Ints
    note: Ints

    def rearranged(self, events: Events, rows: Ints) -> "Messages":
        """With these `rows` of `events`, whose first rows are the present ones. Every stroke must stay."""
        new_row = np.zeros(len(events), dtype=np.int32)
        new_row[rows] = np.arange(len(rows), dtype=np.int32)
        return replace(
            self, events=events.take(rows), on_row=new_row[self.on_row], off_row=new_row[self.off_row]
        )


def messages_of(score: Score) -> Messages:
    """A MIDI file's notes go back among its own events. Any other piece is written out from its columns."""
    source = score.source
    if not isinstance(source, MidiSource):
        layout, settings = settings_of(score.voices, score.timeline, score.bars, score.marks, score.title)
        return _with_strokes(score, layout, settings)
    if _notes_are_in_place(score, source):
        messages = _in_their_own_events(score, source)
    else:
        messages = _with_strokes(score, source.layout, source.events.take(~source.events.is_note))
    return _with_bar_numbers(messages, score) if source.states_bar_numbers else messages


def _notes_are_in_place(score: Score, source: MidiSource) -> bool:
    """Whether each note is one of the file's, once, at its own time and in its own voice."""
    if not is_played_as_written(score) or not are_all_original(score.origin):
        return False
    events, on_row = source.events, source.on_row[score.origin]
    return (
        np.array_equal(events.tick[on_row], score.onset_ticks)
        and np.array_equal(events.tick[source.off_row[score.origin]], score.end_ticks)
        and np.array_equal(events.track[on_row], score.track)
        and np.array_equal(events.channel_of(on_row), score.channel)
    )


def _in_their_own_events(score: Score, source: MidiSource) -> Messages:
    on_row, off_row = source.on_row[score.origin], source.off_row[score.origin]
    wanted = ~source.events.is_note
    wanted[on_row] = wanted[off_row] = True
    everything = Messages(
        source.layout, source.events, on_row, off_row, np.arange(len(score), dtype=np.int32)
    )
    messages = everything.rearranged(source.events, np.flatnonzero(wanted))
    messages.events.data1[messages.on_row] = messages.events.data1[messages.off_row] = score.pitch
    messages.events.data2[messages.on_row] = score.velocity
    return messages


def _with_strokes(score: Score, layout: Layout, settings: Events) -> Messages:
    """Merge the score's strokes into `settings`, which has every event but the notes."""
    strokes = strokes_of(score)
    note, count = strokes.note, len(strokes.note)

    def note_events(ticks: Ints, kind: int, velocity: Ints) -> Events:
        status, pitch = kind | score.channel[note], score.pitch[note].astype(np.uint8)
        return Events(score.track[note], ticks, status, pitch, velocity, np.zeros(count, np.int32), ())

    strikes = note_events(strokes.onset_ticks, NOTE_ON, score.velocity[note].astype(np.uint8))
    releases = note_events(strokes.end_ticks, NOTE_OFF, np.full(count, RELEASE_VELOCITY, np.uint8))
    events = joined(settings, strikes, releases)

    is_track_end = events.is_meta(END_OF_TRACK)
    events.tick[is_track_end] = events.tick[is_track_end].clip(strokes.end_ticks.max(initial=0))
    on_row = len(settings) + np.arange(count)
    off_row = on_row + count
    turn = np.where(is_track_end, TRACK_ENDS, SETTINGS)
    turn[on_row] = STRIKES
    turn[off_row] = np.where(strokes.end_ticks > strokes.onset_ticks, RELEASES, INSTANT_RELEASES)
    unsorted = Messages(layout, events, on_row, off_row, note)
    return unsorted.rearranged(events, np.lexsort((turn, events.tick, events.track)))


def _with_bar_numbers(messages: Messages, score: Score) -> Messages:
    events = joined(messages.events, Events.of(bar_number_rows(score.bars)))
    is_track_end = events.is_meta(END_OF_TRACK)
    events.tick[is_track_end] = events.tick.max()
    return messages.rearranged(events, np.lexsort((is_track_end, events.tick, events.track)))

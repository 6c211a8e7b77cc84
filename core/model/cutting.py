"""Cutting bars out of a piece, with all that they need to sound as they did. Bars are given by index."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from particella.core.model.as_written import written_within
from particella.core.model.midi.codes import PORT
from particella.core.model.midi.excerpt import settings_for
from particella.core.model.midi.voices import find_voices
from particella.core.model.score import Score
from particella.core.model.sources import NO_ORIGIN, MidiSource, NotationSource, are_all_original
from particella.core.support.arrays import Ints, Mask

FEW_SECTIONS = 8
SHORTEST_HELD_QUARTERS = 1 / 8  # less than this over the bar line is legato, not a tie


def ticks_of_bars(score: Score, first_index: int, last_index: int) -> tuple[int, int]:
    start, end = np.ceil(score.bars.start_of([first_index, last_index + 1]) - 1e-6)
    return int(start), int(end)


def sounding_between(score: Score, start: int, end: int) -> Mask:
    """The notes that start between these ticks, or are tied over the first."""
    timeline = score.timeline
    is_held = score.end_ticks >= timeline.ticks_at_quarters(timeline.quarters(start) + SHORTEST_HELD_QUARTERS)
    sounding: Mask = (score.onset_ticks < end) & ((score.onset_ticks >= start) | is_held)
    return sounding


def cut_all(score: Score, sections: list[tuple[int, int]]) -> Iterator[Score]:
    """A piece for each first and last bar.

    Each cut looks through all that it is given, so many sections are first shared between halves.
    """
    if len(sections) <= FEW_SECTIONS:
        yield from (cut(score, *section) for section in sections)
        return
    middle = len(sections) // 2
    for half in (sections[:middle], sections[middle:]):
        start, end = ticks_of_bars(score, half[0][0], half[-1][1])
        yield from cut_all(_for_passage(score, start, end), half)


def _for_passage(score: Score, start: int, end: int) -> Score:
    """The score without the notes, marks and events that no excerpt between these ticks needs."""
    part = replace(
        score.select(sounding_between(score, start, end)), marks=score.marks.for_passage(start, end)
    )
    if isinstance(score.source, MidiSource):
        own = np.unique(part.origin[part.origin != NO_ORIGIN])
        origin = np.where(part.origin == NO_ORIGIN, NO_ORIGIN, np.searchsorted(own, part.origin))
        wanted = settings_for(score.source.events, score.source.layout, start, end)
        source = _keeping(score.source, own, wanted | score.source.events.is_meta(PORT))
        part = replace(part, origin=origin.astype(np.int32), source=source)
    return part


def cut(score: Score, first_index: int, last_index: int) -> Score:
    """These bars as a piece that starts at tick 0."""
    start, end = ticks_of_bars(score, first_index, last_index)
    part = score.select(sounding_between(score, start, end))
    onsets, ends = (ticks.clip(start, end) - start for ticks in (part.onset_ticks, part.end_ticks))
    remaining = (ends - onsets) / (part.end_ticks - part.onset_ticks).clip(1)
    part = replace(
        written_within(part, start, end),
        onset_ticks=onsets,
        end_ticks=ends,
        strikes=np.round(part.strikes * remaining).clip(1).astype(part.strikes.dtype),
        timeline=score.timeline.between(start, end),
        bars=score.bars.between(first_index, last_index),
        grid=score.grid and score.grid.between(*score.timeline.seconds([start, end]).tolist()),
        marks=score.marks.between(start, end),
    )
    match score.source:
        case MidiSource() as source:
            return _with_own_events(part, source, start, end)
        case NotationSource() as source:
            return replace(part, source=replace(source, start_tick=source.start_tick + start))
    return part


def _with_own_events(part: Score, whole: MidiSource, start: int, end: int) -> Score:
    """Cut the file's events to fit an excerpt, so that it is as a MIDI file of that passage would be read."""
    if not are_all_original(part.origin):
        part = replace(part, origin=np.full_like(part.origin, NO_ORIGIN))
    own = part.origin[part.origin != NO_ORIGIN]
    kept = _keeping(whole, own, settings_for(whole.events, whole.layout, start, end))
    events = replace(kept.events, tick=kept.events.tick.clip(start, end) - start)
    on_row, off_row = kept.on_row, kept.off_row
    order = np.lexsort((on_row, events.tick[on_row]))
    if len(own):
        part = replace(part.select(order), origin=np.arange(len(own), dtype=np.int32))

    track_starts = np.clip(whole.layout.track_start_ticks, start, end) - start
    layout = replace(whole.layout, track_start_ticks=tuple(track_starts.tolist()))
    sounding = {(voice.track, voice.channel): voice for voice in find_voices(events, on_row[order])[0]}
    voices = [replace(sounding.get((one.track, one.channel), one), name=one.name) for one in part.voices]
    source = replace(whole, layout=layout, events=events, on_row=on_row[order], off_row=off_row[order])
    return replace(part, voices=tuple(voices), source=source)


def _keeping(source: MidiSource, origins: Ints, other_rows: Mask) -> MidiSource:
    """A file with only these notes, which take new origins in this order, and these other events."""
    wanted = other_rows.copy()
    wanted[source.on_row[origins]] = wanted[source.off_row[origins]] = True
    new_row = (np.cumsum(wanted) - 1).astype(np.int32)
    on_row, off_row = new_row[source.on_row[origins]], new_row[source.off_row[origins]]
    return replace(source, events=source.events.take(wanted), on_row=on_row, off_row=off_row)

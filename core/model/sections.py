"""Ranges of bars, and a range of bars as a piece of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from particella.core.model.as_written import written_within
from particella.core.model.midi.codes import PORT
from particella.core.model.midi.excerpt import settings_for
from particella.core.model.midi.voices import find_voices
from particella.core.model.score import Score
from particella.core.model.sources import NO_ORIGIN, MidiSource, NotationSource, are_all_original
from particella.core.support.arrays import Ints, Mask
from particella.core.support.errors import ParticellaError

BarRange = tuple[int, int]
"""The printed numbers of the first and the last bar."""

TYPED_RANGE = re.compile(r"(?:bars?|mm?|bb?|t)?\.?\s*(\d{1,9})(?:\s*(?:[-‐‑‒–—−:]+|\.\.+|to)\s*(\d{1,9}))?")
NUMBERED_SECTION = re.compile(r"(Section|Marker) ?\d*")
FEW_SECTIONS = 8
SHORTEST_HELD_QUARTERS = 1 / 8  # less than this over the bar line is legato, not a tie


def parse_bar_range(text: str) -> BarRange:
    typed = TYPED_RANGE.fullmatch(text.strip().lower())
    if not typed:
        raise ParticellaError(f"{text!r} is not a bar or a range of bars, such as 9 or 9-16.")
    first, last = int(typed[1]), int(typed[2] or typed[1])
    if last < first:
        raise ParticellaError(f"bars {first}–{last} run backwards; write both numbers in full, lower first.")
    return first, last


def bar_range_name(bar_range: BarRange) -> str:
    first, last = bar_range
    return f"bar {first}" if first == last else f"bars {first}–{last}"


def whole_range(score: Score) -> BarRange:
    """The first bar's number and the highest, which after a da capo is not the last."""
    bars = score.bars
    last_of_stretches = np.append(bars.first_index[1:] - 1, final := score.bars.count - 1).clip(0, final)
    return int(bars.number_of(0)), int(bars.number_of(last_of_stretches).max())


def parse_optional_bars(text: str) -> BarRange | None:
    """None for the whole piece."""
    return None if text.strip().lower() in ("", "all") else parse_bar_range(text)


def bar_span_ticks(score: Score, bar_range: BarRange) -> tuple[int, int]:
    """Where the range starts and ends. Of bars that share a number, the earliest are meant."""
    return _ticks(score, *_indices(score, bar_range))


def notes_in(score: Score, bar_range: BarRange) -> Mask:
    """The notes that an excerpt of these bars holds: those that start in them, or are tied into them."""
    return _sounding(score, *bar_span_ticks(score, bar_range))


def excerpt(score: Score, bar_range: BarRange) -> Score:
    """These bars from tick 0, with their numbers and all settings in force. Voices keep their numbers."""
    return _cut(score, *_indices(score, bar_range))


def split(score: Score, bars: Iterable[int] | None = None) -> list[Score]:
    """A piece for each section. `bars` are those that start a section; without them, the markers do."""
    sections = _sections(score, bars)
    return [
        replace(part, name=f"{score.name}, {bar_range_name(_numbers(score, *section))}")
        for section, part in zip(sections, _cut_all(score, sections), strict=True)
    ]


def split_ranges(score: Score, bars: Iterable[int] | None = None) -> list[BarRange]:
    """The ranges whose excerpts are the pieces of `split`."""
    sections = _sections(score, bars)
    ranges = [_numbers(score, *section) for section in sections]
    for section, (first, last) in zip(sections, ranges, strict=True):
        if last < first or _indices(score, (first, last)) != section:
            raise ParticellaError(
                "the bar numbers start again within the piece, so they cannot name its sections; "
                "set the number of the first bar to count straight through."
            )
    return ranges


def section_names(score: Score, bars: Iterable[int] | None = None) -> list[str]:
    """What the score calls each piece of `split`: the marker at its start, or nothing.

    A marker that stands at several sections names none of them, and nor does a mere "Section 4".
    """
    texts = (text for _, text in score.marks.markers)
    named = dict(reversed(list(zip(_marked_bars(score).tolist(), texts, strict=True))))
    if score.bars.lead_ticks[0] and 1 in named:
        named.setdefault(0, named[1])  # the pickup belongs to it
    names = [named.get(first, "") for first, _ in _sections(score, bars)]
    times = Counter(names)
    return [name if times[name] == 1 and not NUMBERED_SECTION.fullmatch(name) else "" for name in names]


def _numbers(score: Score, first_index: int, last_index: int) -> BarRange:
    return int(score.bars.number_of(first_index)), int(score.bars.number_of(last_index))


def _ticks(score: Score, first_index: int, last_index: int) -> tuple[int, int]:
    start, end = np.ceil(score.bars.start_of([first_index, last_index + 1]) - 1e-6)
    return int(start), int(end)


def _indices(score: Score, bar_range: BarRange) -> tuple[int, int]:
    if bar_range[1] < bar_range[0]:
        raise ParticellaError(f"{bar_range_name(bar_range)} run backwards.")
    index, final, found = 0, score.bars.count - 1, []
    for number in bar_range:
        candidates = score.bars.indices_of(number)
        candidates = candidates[(candidates >= index) & (candidates <= final)]
        if not len(candidates):
            whole = bar_range_name(whole_range(score))
            raise ParticellaError(f"there is no bar {number}; the piece has {whole}.")
        found.append(index := int(candidates[0]))
    while index < final and score.bars.number_of(index + 1) == bar_range[1]:
        index += 1
    return found[0], index


def _sections(score: Score, bars: Iterable[int] | None) -> list[tuple[int, int]]:
    """First and last bar indices. Silent sections are dropped."""
    final = score.bars.count - 1
    if bars is None:
        cuts = {start for start in _marked_bars(score).tolist() if 0 < start <= final}
        if score.bars.lead_ticks[0]:
            cuts.discard(1)  # a pickup is no section
        if not cuts:
            raise ParticellaError("the piece has no markers to split at; give the bars that start sections.")
    else:
        cuts = {_indices(score, (number, number))[0] for number in bars}
    edges = sorted({0, *cuts, final + 1})
    onsets = np.searchsorted(score.bars.index_at(score.onset_ticks), edges)
    filled = np.diff(onsets) > 0
    return [(first, stop - 1) for (first, stop), keep in zip(pairwise(edges), filled, strict=True) if keep]


def _marked_bars(score: Score) -> Ints:
    """For each marker, the index of the bar that starts nearest to it."""
    ticks = np.array([tick for tick, _ in score.marks.markers])
    index = score.bars.index_at(ticks)
    starts: Ints = index + (2 * ticks >= score.bars.start_of(index) + score.bars.start_of(index + 1))
    is_split_bar = (starts > 0) & (score.bars.number_of(starts) == score.bars.number_of(starts - 1))
    return np.asarray(starts + is_split_bar)


def _sounding(score: Score, start: int, end: int) -> Mask:
    timeline = score.timeline
    is_held = score.end_ticks >= timeline.ticks_at_quarters(timeline.quarters(start) + SHORTEST_HELD_QUARTERS)
    sounding: Mask = (score.onset_ticks < end) & ((score.onset_ticks >= start) | is_held)
    return sounding


def _cut_all(score: Score, sections: list[tuple[int, int]]) -> Iterator[Score]:
    """Each cut looks through all that it is given, so many sections are first shared between halves."""
    if len(sections) <= FEW_SECTIONS:
        yield from (_cut(score, *section) for section in sections)
        return
    middle = len(sections) // 2
    for half in (sections[:middle], sections[middle:]):
        start, end = _ticks(score, half[0][0], half[-1][1])
        yield from _cut_all(_for_passage(score, start, end), half)


def _for_passage(score: Score, start: int, end: int) -> Score:
    """The score without the notes, marks and events that no excerpt between these ticks needs."""
    part = replace(score.select(_sounding(score, start, end)), marks=score.marks.for_passage(start, end))
    if isinstance(score.source, MidiSource):
        own = np.unique(part.origin[part.origin != NO_ORIGIN])
        origin = np.where(part.origin == NO_ORIGIN, NO_ORIGIN, np.searchsorted(own, part.origin))
        wanted = settings_for(score.source.events, score.source.layout, start, end)
        source = _keeping(score.source, own, wanted | score.source.events.is_meta(PORT))
        part = replace(part, origin=origin.astype(np.int32), source=source)
    return part


def _cut(score: Score, first_index: int, last_index: int) -> Score:
    start, end = _ticks(score, first_index, last_index)
    part = score.select(_sounding(score, start, end))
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

"""Giving a performance the bars and quarter notes of its beats. Its ticks and seconds stay as they are."""

import math
from dataclasses import replace

import numpy as np

from particella.core.model.bars import Bars, last_sounding_tick
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beat_list import MAX_BEATS
from particella.core.model.midi.bar_lines import bars_of
from particella.core.model.midi.codes import META
from particella.core.model.midi.texts import marks_of, with_names
from particella.core.model.rubato import Rubato
from particella.core.model.score import NOT_WRITTEN, NOTE_COLUMNS, Score, note_columns
from particella.core.model.sources import MidiSource
from particella.core.support.arrays import Floats, Ints, quantile, run_starts

CHORD_SECONDS = 0.05  # a note so little before a beat is played on it
PARTS = 12  # of a beat
MOST_MISSING_BEATS = 8  # before a grid or after it, without a warning
EARLY_BEATS = 0.25  # a first note that is earlier than this needs a beat of its own


def with_grid(score: Score, grid: BeatGrid) -> Score:
    """The piece in the bars of `grid`. Before the first beat and after the last, the pace carries on."""
    whole = _reaching_first_note(grid, score)
    strict_edges = np.concatenate(([0], np.cumsum(whole.quarters))) * score.timeline.ticks_per_quarter
    rubato = _rubato(score, whole, strict_edges)
    bars = replace(_bars(whole, strict_edges, score.timeline.ticks_per_quarter), rubato=rubato)
    lent = {name: column.astype(NOTE_COLUMNS[name][0]) for name, column in whole.note_columns.items()}
    return replace(
        score,
        **lent,  # type: ignore[arg-type]
        timeline=replace(score.timeline, rubato=rubato),
        bars=bars.ending_with(last_sounding_tick(score.onset_ticks, score.end_ticks)),
        marks=replace(score.marks, keys=grid.keys or score.marks.keys),
        title=grid.title or score.title,
        composer=grid.composer or score.composer,
        grid=grid,
        warnings=(*score.warnings, *_shortfall(score, grid)),
    )


def without_grid(score: Score) -> Score:
    """A whole MIDI file in its own bars again."""
    if score.grid is None or not isinstance(score.source, MidiSource):
        return score
    metas = score.source.events.take(score.source.events.status == META)
    unlent = note_columns(onset_ticks=score.onset_ticks, end_ticks=score.end_ticks, pitch=score.pitch)
    return replace(
        score,
        **{name: unlent[name] for name in ("spelling", *score.grid.note_columns)},
        timeline=replace(score.timeline, rubato=None),
        bars=bars_of(
            metas, score.timeline.ticks_per_quarter, last_sounding_tick(score.onset_ticks, score.end_ticks)
        ),
        marks=marks_of(metas, score.voices),
        title=with_names(metas, score.voices)[1] if score.grid.title else score.title,
        composer="" if score.grid.composer else score.composer,
        grid=None,
        warnings=tuple(one for one in score.warnings if one not in _shortfall(score, score.grid)),
    )


def _shortfall(score: Score, grid: BeatGrid) -> tuple[str, ...]:
    """A warning, if the beats that the user gave leave out much of the music."""
    if grid.origin == "tracked" or not len(score):
        return ()
    start, end = grid.seconds[[0, -1]]
    uncovered_seconds = max(start - score.onset_seconds[0], score.onset_seconds[-1] - end)
    if uncovered_seconds <= MOST_MISSING_BEATS * quantile(np.diff(grid.seconds)):
        return ()
    return (f"its beats are known only from {start:,.1f} to {end:,.1f} seconds; the other bars are a guess.",)


def _reaching_first_note(grid: BeatGrid, score: Score) -> BeatGrid:
    """The grid, with as many beats before its first as the opening notes need."""
    period = grid.seconds[1] - grid.seconds[0]
    first_note = score.onset_seconds.min(initial=grid.seconds[0])
    missing = min(math.ceil((grid.seconds[0] - first_note) / period - EARLY_BEATS), MAX_BEATS)
    if missing <= 0:
        return grid
    rows = np.arange(-missing, 0)
    downbeats = np.flatnonzero(grid.is_downbeat)
    is_downbeat = np.zeros(missing, dtype=bool)
    if len(downbeats) > 1:
        is_downbeat = (rows - downbeats[0]) % (downbeats[1] - downbeats[0]) == 0
    is_downbeat = np.concatenate((is_downbeat, grid.is_downbeat))
    numbers = grid.bar_numbers
    if numbers is not None:
        bar = np.cumsum(is_downbeat)
        numbers = np.concatenate(((numbers[0] + bar[:missing] - bar[missing]).clip(0), numbers))
    return replace(
        grid,
        seconds=np.concatenate((np.linspace(first_note, grid.seconds[0], missing + 1)[:-1], grid.seconds)),
        is_downbeat=is_downbeat,
        quarters=np.concatenate((np.full(missing, grid.quarters[0]), grid.quarters)),
        bar_numbers=numbers,
        between_beats=grid.between_beats + missing,
        note_columns=_written_later(grid, missing * grid.quarters[0] * score.timeline.ticks_per_quarter),
    )


def _written_later(grid: BeatGrid, strict_ticks: float) -> dict[str, Ints]:
    """The grid's columns, with the written times moved."""
    columns = dict(grid.note_columns)
    for name in columns.keys() & {"written_onset", "written_end"}:
        columns[name] = columns[name] + round(strict_ticks) * (columns[name] != NOT_WRITTEN)
    return columns


def _rubato(score: Score, grid: BeatGrid, strict_edges: Floats) -> Rubato:
    beats = np.concatenate((np.arange(len(grid)), grid.between_beats), dtype=float)
    order = np.argsort(beats, kind="stable")
    seconds = np.concatenate((grid.seconds, grid.between_seconds))[order]
    strict = np.interp(beats[order], np.arange(len(strict_edges)), strict_edges)

    # Each point moves back to the first note of its chord, or that note would fall in the bar before.
    reach = np.minimum(CHORD_SECONDS, np.diff(seconds, prepend=-np.inf) / 4)
    onsets = np.append(score.onset_seconds, np.inf)
    seconds = np.minimum(seconds, onsets[np.searchsorted(onsets, seconds - reach)])
    seconds[0] = min(seconds[0], onsets[0])
    played = score.timeline.ticks(seconds).round()

    rises = (np.diff(np.maximum.accumulate(played), prepend=-np.inf) > 0) & run_starts(strict)
    if rises.sum() < 2:  # the file's ticks are too coarse to tell the beats apart
        return Rubato(played[0] + np.arange(2.0), strict_edges[:2])
    return _with_whole_ticks(Rubato(played[rises], strict[rises]), strict_edges)


def _with_whole_ticks(rubato: Rubato, strict_edges: Floats) -> Rubato:
    """With the usual parts of each beat on whole ticks, so that a chord starts on beat 1.5 and not 1.502."""
    parts = (strict_edges[:-1, None] + np.diff(strict_edges)[:, None] * np.arange(PARTS) / PARTS).ravel()
    strict = np.concatenate((rubato.strict_ticks, parts[parts < rubato.strict_ticks[-1]]))
    played, rows = np.unique(rubato.played(strict).round(), return_index=True)  # a known point comes first
    return Rubato(played, strict[rows])


def _bars(grid: BeatGrid, strict_edges: Floats, ticks_per_quarter: float) -> Bars:
    first_beats = np.flatnonzero(np.append(True, grid.is_downbeat[1:]))
    starts = strict_edges[first_beats]
    lengths = np.diff(starts, append=strict_edges[-1])
    if len(lengths) > 1 + (not grid.is_downbeat[0]):  # the beats may stop before the last bar does
        lengths[-1] = max(lengths[-2:])

    beat_quarters = np.maximum.reduceat(grid.quarters, first_beats)
    is_dotted = np.isclose(np.log2(beat_quarters / 3), np.log2(beat_quarters / 3).round())
    units = np.where(is_dotted, beat_quarters / 3, beat_quarters) * ticks_per_quarter

    has_upbeat = not grid.is_downbeat[0] and len(starts) > 1
    leads = np.zeros(len(starts))
    if has_upbeat:
        leads[0], units[0] = max(lengths[1] - lengths[0], 0), units[1]
    index = np.arange(len(starts))
    numbers = index + (not has_upbeat) if grid.bar_numbers is None else grid.bar_numbers[first_beats]

    opens_stretch = run_starts(lengths.round(3), units, leads, numbers - index)
    return Bars(*(column[opens_stretch] for column in (starts, lengths, units, index, numbers, leads)))  # type: ignore[arg-type]

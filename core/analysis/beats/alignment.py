"""The bars, beats, keys, written notes and title that a score lends to its performance."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.following.pairing import UNPAIRED
from particella.core.analysis.beats.following.steps import Alignment, align_to_score
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.conducting import conducted_beats
from particella.core.model.marks import KeyChange
from particella.core.model.score import NOT_WRITTEN, NOTE_COLUMNS, Score
from particella.core.model.signs import TWO_NOTE_TREMOLO
from particella.core.model.sources import MidiSource
from particella.core.model.spelling import UNSPELT
from particella.core.model.titles import heading_of
from particella.core.support.arrays import Floats, Ints, Mask, is_among, run_starts
from particella.core.support.errors import Progress, no_progress

SHORTEST_BEAT_SECONDS = 0.01


class WrittenBeats(NamedTuple):
    ticks: Floats
    length_ticks: Floats
    is_downbeat: Mask
    bar_numbers: Ints


def grid_from_score(performance: Score, score: Score, progress: Progress = no_progress) -> BeatGrid:
    """The beats of a performance, from its score in any format. A score of other music is an error.

    The grid starts with the first bar that is played. Bars keep their printed numbers, also in a repeat.
    """
    alignment = align_to_score(performance, score, progress)
    written, times = alignment.chords.score, alignment.times
    beats = _beats(written)
    count = max(int(beats.ticks.searchsorted(times.ticks[-1], "right")), 2)
    beats = WrittenBeats(*(column[:count] for column in beats))  # type: ignore[arg-type]
    edges = np.append(beats.ticks, beats.ticks[-1] + beats.length_ticks[-1])
    is_between = ~is_among(times.ticks, beats.ticks.round().astype(np.int64))
    return BeatGrid(
        seconds=_within_file(times.seconds_at(beats.ticks), float(times.seconds[0])),
        is_downbeat=beats.is_downbeat,
        quarters=beats.length_ticks / written.timeline.ticks_per_quarter,
        origin="score",
        bar_numbers=beats.bar_numbers,
        between_seconds=times.seconds[is_between],
        between_beats=np.interp(times.ticks[is_between], edges, np.arange(len(edges))),
        note_columns=_lent_columns(alignment, performance, isinstance(score.source, MidiSource)),
        keys=_lent_keys(alignment, performance),
        **heading_of(score)._asdict(),
    )


def _beats(written: Score) -> WrittenBeats:
    bars = written.bars
    beats = conducted_beats(bars, written.timeline.ticks_per_quarter)
    is_downbeat = run_starts(beats.bar_index)
    is_downbeat[0] = not bars.lead_ticks[0]
    lengths = np.diff(beats.start_ticks, append=bars.start_of(bars.count))
    return WrittenBeats(beats.start_ticks, lengths, is_downbeat, bars.number_of(beats.bar_index))


def _within_file(seconds: Floats, first_note: float) -> Floats:
    """The beats of opening rests are pressed together, if the recording starts too late to hold them."""
    rests = int(seconds.searchsorted(first_note))
    if seconds[0] >= 0 or not rests:
        return seconds
    start = min(first_note - rests * SHORTEST_BEAT_SECONDS, 0)
    return np.concatenate((np.linspace(start, first_note, rests + 1)[:-1], seconds[rests:]))


def _lent_keys(alignment: Alignment, performance: Score) -> tuple[KeyChange, ...]:
    """The key signatures, at the performance's ticks."""
    first, *later = alignment.chords.score.marks.keys
    seconds = alignment.times.seconds_at([key.tick for key in later])
    ticks = np.ceil(performance.timeline.ticks(seconds)).clip(0).astype(np.int64).tolist()
    return first, *(key._replace(tick=tick) for key, tick in zip(later, ticks, strict=True))


def _lent_columns(alignment: Alignment, performance: Score, is_from_midi: bool) -> dict[str, Ints]:
    """What the score says of each played note. Each stroke of a tremolo counts as a note."""
    written, strokes = alignment.chords.score, alignment.chords.strokes
    is_paired = alignment.stroke != UNPAIRED
    stroke = alignment.stroke[is_paired]
    note = strokes.note[stroke]
    is_grace = written.is_grace[note]
    scale = performance.timeline.ticks_per_quarter / written.timeline.ticks_per_quarter
    onsets = np.where(is_grace, written.onset_ticks[note], strokes.onset_ticks[stroke])
    ends = np.where(is_grace, onsets, strokes.end_ticks[stroke])
    voices = np.cumsum(written.voice_sizes > 0)  # numbered from 1, without the silent ones
    is_as_printed = performance.pitch[is_paired] % 12 == written.pitch[note] % 12
    of_paired = {
        "spelling": np.where(is_as_printed, written.spelling[note], UNSPELT),
        "written_onset": (onsets * scale).round(),
        "written_end": (ends * scale).round(),
        "written_staff": voices[written.voice[note]],
        "written_layer": NOT_WRITTEN if is_from_midi else written.layer[note],
        "written_signs": written.signs[note] & ~TWO_NOTE_TREMOLO,
    }
    columns = {}
    for name, values in of_paired.items():
        dtype, default = NOTE_COLUMNS[name]
        columns[name] = np.full(len(performance), default, dtype)
        columns[name][is_paired] = values
    return columns

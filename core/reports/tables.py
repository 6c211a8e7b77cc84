"""A reduction as tables: a row for each note, or for each window of each voice.

Tracks and channels count from 0, times are in seconds and entropies in bits. Rows come a block at a
time, so that memory does not grow with the table.
"""

from collections.abc import Iterator

import numpy as np

from particella.core.model.names import AS_TYPED, pitch_name
from particella.core.reduction.measures import DECIMALS
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Fate, Reduction
from particella.core.reduction.windows import window_seconds
from particella.core.reports.csv_text import Column, Decimals, cell, column_lines, csv_file, write_csv
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError, Progress, no_progress
from particella.core.support.files import PathLike

NOTE_COLUMNS = ("file", "track", "channel", "pitch", "onset_tick", "onset", "duration", "fate", "bar", "beat")
WRITTEN_COLUMNS = ("quarter", "quarters", "name")
ARRANGED_COLUMNS = ("arranged_track", "arranged_pitch")
WINDOW_COLUMNS = ("file", "track", "channel", "start", "end", "bar", "beat", "notes", "H_C", "H_D", "H_CD")
MAX_WINDOW_ROWS = 10_000_000
BLOCK_ROWS = 32_768
TIME_DECIMALS, BEAT_DECIMALS = 6, 4
VALUE_FORMAT = f"%.{DECIMALS}f"
WHOLE = Decimals(0)
NO_PITCH = 2**15 - 1
NO_WINDOWS = "windows belong to entropy measures, and this recipe has none."


def save_notes(reduction: Reduction, path: PathLike, progress: Progress = no_progress) -> None:
    """Write a CSV file with every note, its fate and its value under each measure."""
    with csv_file(path, reduction.score.input_paths) as stream:
        write_csv(stream, note_header(reduction.recipe), ())
        stream.writelines(note_lines(reduction, reduction.score.name, progress))


def save_windows(reduction: Reduction, path: PathLike, progress: Progress = no_progress) -> None:
    """Write a CSV file with the entropies of every window that holds a note."""
    lines = window_lines(reduction, reduction.score.name, progress)
    with csv_file(path, reduction.score.input_paths) as stream:
        write_csv(stream, window_header(reduction.recipe), ())
        stream.writelines(lines)


def note_header(recipe: Recipe) -> tuple[str, ...]:
    arranged = ARRANGED_COLUMNS if recipe.arrangement else ()
    return *NOTE_COLUMNS, *map(_measure_column, recipe.thresholds), *WRITTEN_COLUMNS, *arranged


def window_header(recipe: Recipe) -> tuple[str, ...]:
    return *WINDOW_COLUMNS, *map(_measure_column, recipe.entropy_measures)


def note_lines(reduction: Reduction, name: str, progress: Progress = no_progress) -> Iterator[str]:
    from particella.core.analysis.spelling import spelling_of  # a table of windows starts sooner without it

    score = reduction.score
    for first in range(0, len(score), BLOCK_ROWS):
        progress(first, len(score))
        block = slice(first, first + BLOCK_ROWS)
        ticks, onset = score.onset_ticks[block], score.onset_seconds[block]
        bar, beat = score.bars.locate(ticks)
        quarter = score.timeline.quarters(ticks)
        yield column_lines(
            [
                (np.zeros_like(ticks), lambda _: cell(name)),
                *((column, str) for column in (score.track[block], score.channel[block], score.pitch[block])),
                (ticks, WHOLE),
                _rounded(onset),
                _rounded(score.end_seconds[block] - onset),
                (reduction.fate[block], lambda fate: Fate(fate).name.lower()),
                (bar, WHOLE),
                _rounded(beat, BEAT_DECIMALS),
                *((reduction.values(measure)[block], _value) for measure in reduction.recipe.thresholds),
                _rounded(quarter),
                _rounded(score.timeline.quarters(score.end_ticks[block]) - quarter),
                _names(score.pitch[block], spelling_of(score)[block], score.is_drum[block]),
                *_arranged(reduction, block),
            ]
        )


def window_lines(reduction: Reduction, name: str, progress: Progress = no_progress) -> Iterator[str]:
    """The CSV lines of the windows, in blocks.

    A table that is too long is refused by this call, before any row is made.
    """
    score, analysis = reduction.score, reduction.analysis
    segments, entropies = analysis.segments, analysis.entropies
    if segments is None or entropies is None:
        raise ParticellaError(NO_WINDOWS)
    row_count, stop_row = int(segments.repeats.sum()), np.cumsum(segments.repeats)
    if row_count > MAX_WINDOW_ROWS:
        raise ParticellaError(
            f"the table would have {row_count:,} rows, and the limit is {MAX_WINDOW_ROWS:,}; raise the hop."
        )

    def block(first: int) -> str:
        progress(first, row_count)
        rows = np.arange(first, min(first + BLOCK_ROWS, row_count))
        segment = np.searchsorted(stop_row, rows, "right")
        window = segments.first_window[segment] + segments.repeats[segment] - (stop_row[segment] - rows)
        start, end = window_seconds(score, reduction.recipe, window)
        bar, beat = score.bars.locate(score.timeline.ticks(start).round(3))  # or a bar line may be missed
        voice = segments.voice[segment]
        return column_lines(
            [
                (np.zeros_like(rows), lambda _: cell(name)),
                (voice, lambda index: str(score.voices[index].track)),
                (voice, lambda index: str(score.voices[index].channel)),
                _rounded(start),
                _rounded(end),
                (bar, WHOLE),
                _rounded(beat, BEAT_DECIMALS),
                (segments.stop_note[segment] - segments.first_note[segment], str),
                *((bits.round(DECIMALS) + 0.0, _value) for bits in entropies[segment].T),
                *((curve.of_segment[segment], _value) for curve in analysis.entropy_curves.values()),
            ]
        )

    return map(block, range(0, row_count, BLOCK_ROWS))


def _measure_column(measure: str) -> str:
    """The name of a measure's column. The note's own pitch already has that name."""
    return f"{measure}_entropy" if measure in NOTE_COLUMNS else measure


def _arranged(reduction: Reduction, block: slice) -> list[Column]:
    """The track and the pitch of the arranged note that stands for each note, if there is one."""
    if (arrangement := reduction.arrangement) is None:
        return []
    stand_in = arrangement.stand_in[block]
    return [
        (np.append(column, -1)[stand_in], lambda number: str(number) if number >= 0 else "")
        for column in (arrangement.score.track, arrangement.score.pitch)
    ]


def _names(pitch: Ints, spelling: Ints, is_drum: Mask) -> Column:
    """Pitches as they are typed, such as Db5. A drum has none."""

    def name(code: int) -> str:
        return pitch_name(code % 128, code // 128).translate(AS_TYPED) if code != NO_PITCH else ""

    return np.where(is_drum, NO_PITCH, spelling.astype(np.int16) * 128 + pitch), name


def _rounded(values: Floats, decimals: int = TIME_DECIMALS) -> Column:
    return values.round(decimals), Decimals(decimals)


def _value(value: float) -> str:
    """A measure's value as a cell, with every decimal that a threshold compares."""
    return VALUE_FORMAT % value if value == value else ""

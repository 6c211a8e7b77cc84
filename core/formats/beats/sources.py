"""The grid of a performance, from wherever the user says: the tracker, a file of beats or the score."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from particella.core.analysis.beats.tracking import find_bars, track_beats
from particella.core.formats.beats.stored import as_stored
from particella.core.formats.beats.text import ListedBeats, read_beats
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beats import BeatCorrections, Beats
from particella.core.model.score import Score
from particella.core.support.arrays import quantile
from particella.core.support.errors import ParticellaError, Progress, concerning

LATE_SECONDS = 30  # beats may go on so long after the last note, as when the pedal holds it


def grid_for(
    performance: Score, beats: Beats, read_score: Callable[[Path], Score], progress: Progress, name: str
) -> BeatGrid:
    """The grid that `beats` asks for. `name` is the performance's in a table of the beats of several."""
    if beats.downbeats and beats.downbeats[-1] > performance.duration_seconds + LATE_SECONDS:
        raise ParticellaError(
            f"no bar can start at {beats.downbeats[-1]:g} seconds, "
            f"since the music ends at {performance.duration_seconds:,.1f}."
        )
    if beats.score:
        from particella.core.analysis.beats.alignment import grid_from_score  # spares other pieces its import

        written = read_score(Path(beats.score))
        with concerning(written.name):
            return as_stored(grid_from_score(performance, written, progress))
    if beats.file:
        with concerning(Path(beats.file).name):
            return as_stored(_from_list(performance, read_beats(Path(beats.file), name), beats.corrections))
    return as_stored(track_beats(performance, beats.corrections))


def _from_list(performance: Score, listed: ListedBeats, corrections: BeatCorrections) -> BeatGrid:
    seconds, metre = listed.seconds, corrections.metre
    if (
        seconds[0] >= performance.duration_seconds
        or seconds[-1] > performance.duration_seconds + LATE_SECONDS
    ):
        raise ParticellaError(
            f"its beats run to {seconds[-1]:,.1f} and the music ends at {performance.duration_seconds:,.1f} "
            "seconds; give this performance's beats, in seconds."
        )
    if listed.is_downbeat is not None and not corrections.doublings and not corrections.bar_starts:
        bar_lengths = np.diff(np.flatnonzero(listed.is_downbeat), append=len(seconds))
        if metre is None or metre.beats == quantile(bar_lengths):
            quarters = listed.quarters
            if metre or quarters is None:
                quarters = np.full(len(seconds), metre.beat_quarters if metre else 1.0)
            return BeatGrid(seconds, listed.is_downbeat, quarters, "file", listed.bar_numbers)

    # Every other beat is counted from a downbeat, if one is known.
    known = [*corrections.bar_starts, *([] if listed.is_downbeat is None else seconds[listed.is_downbeat])]
    step = 2.0**-corrections.doublings
    first = np.abs(seconds - known[0]).argmin() % step if known else 0
    seconds = np.interp(np.arange(first, len(seconds) - 1 + step / 8, step), np.arange(len(seconds)), seconds)
    if len(seconds) < 2:
        raise ParticellaError("at least two beats are needed.")
    found = find_bars(performance, seconds, BeatCorrections(0, metre, corrections.bar_starts))
    return replace(found, origin="file")

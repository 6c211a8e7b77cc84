"""Reading a music file as a score. The suffix chooses the reader."""

import hashlib
import io
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from particella.core.analysis.beats.recognition import is_performance
from particella.core.formats.midi.reader import parse_midi
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beats import AUTOMATIC, OWN_GRID, Beats, FoundBeats
from particella.core.model.gridding import with_grid, without_grid
from particella.core.model.score import Reading, Score
from particella.core.model.sources import MidiSource
from particella.core.support.documents import PROJECT_SUFFIX
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.file_kinds import ABC, KERN, MEI, MIDI, MUSICXML, MXL
from particella.core.support.files import PathLike, read_bytes

if TYPE_CHECKING:
    from mido import MidiFile

MIDI_SUFFIXES = MIDI.suffixes
NOTATION_FORMATS = {  # by suffix: a key of `notation_readers.READERS`
    suffix: reader
    for kind, reader in ((MUSICXML, "xml"), (MXL, "xml"), (MEI, "xml"), (KERN, "kern"), (ABC, "abc"))
    for suffix in kind.suffixes
}
SUFFIXES = (*MIDI_SUFFIXES, *NOTATION_FORMATS)
EXPORT_IT = "export it from there as MusicXML, and open that."
REFUSALS = {
    PROJECT_SUFFIX: "this is a project; give its piece, or an export of it.",
    **dict.fromkeys((".mscz", ".mscx"), f"this is MuseScore's own format; {EXPORT_IT}"),
    **dict.fromkeys((".mus", ".musx"), f"this is Finale's own format; {EXPORT_IT}"),
    ".sib": f"this is Sibelius's own format; {EXPORT_IT}",
    ".dorico": f"this is Dorico's own format; {EXPORT_IT}",
}
MAX_FIRST_BAR = 99_999
SIGNS_OF_STAMPED_BEATS = b'"beat_grid":{', b'"grid":"own"'


def read(
    path: "PathLike | MidiFile",
    repeats: bool = False,
    first_bar: int | None = None,
    beats: Beats = AUTOMATIC,
    *,
    progress: Progress = no_progress,
    name: str | None = None,
) -> Score:
    """Open a music file, or take a `mido.MidiFile`. An error gives the file's `name` and the cause.

    `repeats` plays out the repeats of a notation file. `first_bar` is the number of the first bar.
    `beats` says where a MIDI file's bars come from; by default, those of a performance are tracked.
    """
    file = Path(path) if isinstance(path, str | os.PathLike) else None
    own_name = file.name if file else Path(getattr(path, "filename", None) or "Untitled").name
    with concerning(name or own_name or path):
        suffix = file.suffix.lower() if file else ".mid"
        if suffix in REFUSALS:
            raise ParticellaError(REFUSALS[suffix])
        data = read_bytes(file) if file else _bytes_of(path)
        if suffix in NOTATION_FORMATS:
            # Commands on MIDI files start 30 ms sooner without the readers of notation.
            from particella.core.formats.notation_readers import parse_notation

            score = parse_notation(data, NOTATION_FORMATS[suffix], repeats, progress)
        else:
            score = parse_midi(data)
        sha256, reading = hashlib.sha256(data).hexdigest(), Reading(repeats, first_bar)
        score = replace(score, name=own_name, path=file and file.absolute(), sha256=sha256, reading=reading)
        grid = None
        if beats == AUTOMATIC and suffix not in NOTATION_FORMATS:
            beats, grid = _stamped_beats(data)
        grid = grid or find_grid(score, beats, progress, name)
    return with_beats(score, beats, grid)


def read_in_grid(
    path: Path, reading: Reading, grid: BeatGrid | None, progress: Progress, name: str | None = None
) -> Score:
    """Read a file, but give a performance the `grid` that `reading` once found for it, if there is one."""
    if grid is None:
        return read(path, *reading, progress=progress, name=name)
    score = read(path, *reading._replace(beats=OWN_GRID), progress=progress, name=name)
    return with_beats(score, reading.beats, grid.for_notes(len(score)))


def find_grid(
    score: Score, beats: Beats, progress: Progress = no_progress, name: str | None = None
) -> BeatGrid | None:
    """The grid that `beats` asks for, or None if the piece keeps its own bars, as notation always does."""
    if not isinstance(beats, Beats):
        raise ParticellaError('give beats as in Beats(score="piece.mxl") or Beats(grid="own").')
    if beats == OWN_GRID or not isinstance(score.source, MidiSource) or not len(score):
        return None
    performance = without_grid(score)
    if beats == AUTOMATIC and not is_performance(performance):
        return None
    from particella.core.formats.beats.sources import grid_for  # music on a grid is spared the tracker

    read_score = partial(read, progress=progress)
    return grid_for(performance, beats, read_score, progress, name or score.name)


def with_beats(score: Score, beats: Beats, grid: BeatGrid | None) -> Score:
    """A whole piece in the grid that was found for `beats`, or with None in its own bars."""
    if grid is not score.grid:
        score = with_grid(without_grid(score), grid) if grid else without_grid(score)
    if beats is not score.reading.beats:
        score = replace(score, reading=score.reading._replace(beats=beats))
    first_bar = score.reading.first_bar
    return score if first_bar is None else with_first_bar(score, first_bar)


def is_notation(path: PathLike) -> bool:
    return Path(path).suffix.lower() in NOTATION_FORMATS


def with_first_bar(score: Score, first_bar: int) -> Score:
    """Renumber the bars. Numbers that start again are counted on, except in repeats that are played out."""
    if first_bar not in range(MAX_FIRST_BAR + 1):
        raise ParticellaError(f"the first bar must be a whole number from 0 to {MAX_FIRST_BAR:,}.")
    bars = score.bars.renumbered(int(first_bar), count_on=not score.reading.repeats)
    return replace(score, bars=bars, reading=score.reading._replace(first_bar=int(first_bar)))


def _stamped_beats(data: bytes) -> FoundBeats:
    if not any(sign in data for sign in SIGNS_OF_STAMPED_BEATS):
        return FoundBeats()
    from particella.core.formats.beats.stored import stamped_beats  # only our exports of performances need it

    return stamped_beats(data)


def _bytes_of(midi_file: "MidiFile") -> bytes:
    buffer = io.BytesIO()
    try:
        midi_file.save(file=buffer)
    except (AttributeError, TypeError):
        raise ParticellaError("give the path of a music file, or a mido.MidiFile.") from None
    except ValueError as error:
        raise ParticellaError(f"mido cannot write this file: {error}.") from None
    return buffer.getvalue()

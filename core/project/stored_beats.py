"""The beats of a performance as a project holds them: what the user chose, and the grid that came of it.

The grid is stored whole, so a project needs neither the same tracker nor the score or the file of beats.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from particella.core.analysis.beats.recognition import is_performance
from particella.core.formats.beats.stored import grid_in, table_of
from particella.core.formats.reading import with_beats
from particella.core.model.beats import AUTOMATIC, BEAT_OPTIONS, OWN_GRID, Beats, FoundBeats
from particella.core.model.score import Score
from particella.core.model.sources import MidiSource
from particella.core.project.locations import PATH_KEYS, path_table, stated_path
from particella.core.support.documents import BadSetting, Table

FILE_KEYS = ("beats", "score")


def beat_tables(beats: FoundBeats, folder: Path) -> dict[str, Any]:
    """The project's tables `beats` and `grid`, as far as the piece needs them."""
    chosen = beats.chosen.to_dict()
    chosen |= {key: path_table(Path(chosen[key]), folder) for key in FILE_KEYS if key in chosen}
    tables = {"beats": chosen, "grid": beats.grid and table_of(beats.grid)}
    return {name: table for name, table in tables.items() if table}


def read_beats(document: Table, folder: Path) -> FoundBeats:
    table = document.table("beats", *BEAT_OPTIONS)
    if not all(type(seconds) in (int, float) for seconds in table.get("downbeats", list, [])):
        raise BadSetting("downbeats must be a list of seconds.", "downbeats")
    named = (key for key in FILE_KEYS if key in table.values)
    paths = {key: stated_path(table.table(key, *PATH_KEYS), folder) for key in named}
    chosen = Beats.from_dict({**table.values, **paths, "metre": table.get("metre", str, "")})
    return FoundBeats(chosen, grid_in(document.values["grid"]) if "grid" in document.values else None)


def with_saved_beats(score: Score, saved: FoundBeats, has_same_notes: bool) -> Score:
    """A piece that was read with its own grid, in the bars that it had when the project was saved."""
    if not isinstance(score.source, MidiSource):
        return with_beats(score, AUTOMATIC, None)
    if saved.grid is None:  # as in every project before version 3
        is_choice = saved.chosen == OWN_GRID or is_performance(score)
        return with_beats(score, OWN_GRID if is_choice else AUTOMATIC, None)
    grid = saved.grid.for_notes(len(score)) if has_same_notes else replace(saved.grid, note_columns={})
    return with_beats(score, saved.chosen, grid)

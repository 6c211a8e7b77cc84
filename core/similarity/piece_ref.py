"""One entry in a list of pieces to compare, as a project stores it."""

from dataclasses import dataclass
from pathlib import Path

from particella.core.model.beat_grid import BeatGrid
from particella.core.model.score import AS_WRITTEN, Reading


@dataclass(frozen=True)
class PieceRef:
    path: Path
    is_theme: bool = False
    bars: tuple[int, int] | None = None  # the first and last bar numbers; None is the whole file
    reduced: bool = False  # by the recipe in use
    name: str = ""  # such as "Var. 3"; without one, it goes by its title or its bars

    # In what its bars are counted. A file that is also the project's own piece is taken as it is there.
    reading: Reading = AS_WRITTEN
    grid: BeatGrid | None = None  # of a performance; without one, `reading` finds it

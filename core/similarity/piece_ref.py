"""One entry in a list of pieces to compare, as a project stores it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PieceRef:
    path: Path
    is_theme: bool = False
    bars: tuple[int, int] | None = None  # the first and last bar numbers; None is the whole file
    reduced: bool = False  # by the recipe in use
    name: str = ""  # such as "Var. 3"; without one, it goes by its title or its bars
    has_own_grid: bool = False  # its bars are the file's even if it is a performance, as before release 3

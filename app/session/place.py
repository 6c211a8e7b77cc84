"""Where the user is in the window. It is kept with a file, but moving about is never unsaved work."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from particella.core.project.locations import PATH_KEYS, path_table, stated_path
from particella.core.support.documents import BadSetting, Table

REDUCE, COMPARE, COLLECTION = WORKSPACES = "Reduce", "Compare", "Collection"
LARGEST_NUMBER = 1e12  # which also keeps out nan and inf
Range = tuple[float, float]


class Place(NamedTuple):
    workspace: str = REDUCE
    shows_score: bool = False
    staff_scale: int = 0  # pixels in a staff space, if the user has chosen any
    seconds: Range | None = None  # in view
    pitches: Range | None = None  # in view, if the user has zoomed in on some
    playhead: float = 0.0
    loop: Range | None = None
    motif: str = ""  # as typed, if its occurrences are marked
    motif_forms: str = ""  # the other forms that are marked, such as "inverted rhythm"
    collection: Path | None = None  # a folder, or an index
    query: str = ""


START = Place()


def place_table(place: Place, folder: Path) -> dict[str, Any]:
    """Whatever differs from the start. The collection is named by its path from `folder`."""
    table = {key: value for key, value in place._asdict().items() if value != getattr(START, key)}
    ranges = {key: [float(edge) for edge in value] for key, value in table.items() if type(value) is tuple}
    return table | ranges | ({"collection": path_table(place.collection, folder)} if place.collection else {})


def place_in(values: Mapping[str, Any], folder: Path) -> Place:
    """The reverse of `place_table`. A wrong name or value is a `BadSetting`."""
    table = Table(values, "place").allow(*Place._fields)
    workspace, playhead = table.get("workspace", str, START.workspace), values.get("playhead", 0.0)
    if workspace not in WORKSPACES:
        raise BadSetting(f"workspace must be one of {', '.join(WORKSPACES)}.", "workspace")
    if not _is_number(playhead):
        raise BadSetting("playhead must be a number of seconds.", "playhead")
    collection = table.table("collection", *PATH_KEYS)
    return Place(
        workspace,
        table.get("shows_score", bool, False),
        max(table.get("staff_scale", int, 0), 0),
        _range(table, "seconds"),
        _range(table, "pitches"),
        float(playhead),
        _range(table, "loop"),
        table.get("motif", str, ""),
        table.get("motif_forms", str, ""),
        stated_path(collection, folder) if collection.values else None,
        table.get("query", str, ""),
    )


def _range(table: Table, key: str) -> Range | None:
    match table.get(key, list, None):
        case None:
            return None
        case [start, end] if _is_number(start) and _is_number(end) and start < end:
            return float(start), float(end)
    raise BadSetting(f"{key} must be two rising numbers, such as [12.5, 30].", key)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < LARGEST_NUMBER

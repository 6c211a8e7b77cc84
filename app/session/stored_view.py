"""The `[view]` table of a project: what the window showed, beyond the result itself."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from particella.app.session.place import Place, place_in, place_table
from particella.app.session.state import CompareSettings, View
from particella.core.model.score import Score
from particella.core.project.project import Project
from particella.core.similarity.cluster import ALGORITHMS
from particella.core.similarity.comparison import ALIGNMENT
from particella.core.similarity.symbols import check_median
from particella.core.support.arrays import Mask
from particella.core.support.documents import Table
from particella.core.support.errors import ParticellaError
from particella.widgets.reduce.harmony_box import STYLES

COMPARE_KEYS = ("median_order", "trim", "group_count", "algorithm", "seed")  # the rest is the `Comparison`
LARGEST_NUMBER = 2**31 - 1  # that a box on the screen can hold


def view_table(view: View, place: Place, score: Score) -> dict[str, Any]:
    """How the piece is looked at and heard, apart from the selection."""
    return {
        "solo": sorted(view.solo),
        "muted": sorted(view.muted),
        "harmony": view.harmony,
        "export": view.export_target,
        "against": view.against,
        "place": place_table(place, _folder_of(score)),
    }


def project_view_table(view: View, place: Place, score: Score, settings: CompareSettings) -> dict[str, Any]:
    selection = {"selection": _packed(view.selection)} if view.selection.any() else {}
    return view_table(view, place, score) | selection | {key: asdict(settings)[key] for key in COMPARE_KEYS}


def stored_place(values: Mapping[str, Any], score: Score) -> Place:
    return place_in(Table(values, "view").get("place", dict, {}), _folder_of(score))


def stored_view(values: Mapping[str, Any], score: Score) -> View:
    """The saved view. Notes and voices are stored by number, so they hold only while the notes do."""
    table = Table(values, "view")
    solo, muted = (
        frozenset(voice for voice in range(len(score.voices)) if voice in table.get(key, list, []))
        for key in ("solo", "muted")
    )
    selection = _unpacked(table.get("selection", str, ""), len(score))
    if (harmony := table.get("harmony", str, "")) not in STYLES:
        raise ParticellaError('harmony must be "numerals", "symbols" or "".')
    export_target, against = table.get("export", str, ""), table.get("against", str, "")
    return View(selection, solo, muted, harmony=harmony, export_target=export_target, against=against)


def stored_compare_settings(project: Project) -> CompareSettings:
    settings, comparison = _compare_settings(project.view), project.comparison
    if comparison.method == ALIGNMENT:
        return settings
    is_filtered = comparison.median > 1
    return replace(
        settings,
        method=comparison.method,
        median_order=comparison.median if is_filtered else settings.median_order,
        is_filtered=is_filtered,
        oti=comparison.oti,
        trim=comparison.trim,
    )


def _compare_settings(values: Mapping[str, Any]) -> CompareSettings:
    table, defaults = Table(values, "view"), asdict(CompareSettings())
    settings = CompareSettings(
        **{key: table.get(key, type(defaults[key]), defaults[key]) for key in COMPARE_KEYS}
    )
    check_median(settings.median_order)
    if settings.algorithm not in ALGORITHMS:
        raise ParticellaError(f"algorithm must be one of {', '.join(ALGORITHMS)}.")
    if not all(0 <= number <= LARGEST_NUMBER for number in (settings.group_count, settings.seed)):
        raise ParticellaError(f"group_count and seed must be from 0 to {LARGEST_NUMBER:,}.")
    return settings


def _folder_of(score: Score) -> Path:
    """Where a collection's path starts from, since a piece moves together with its project."""
    assert score.path
    return score.path.resolve().parent


def _packed(notes: Mask) -> str:
    """One bit for each note, compressed, as text."""
    return base64.b64encode(zlib.compress(np.packbits(notes).tobytes())).decode()


def _unpacked(text: str, note_count: int) -> Mask:
    try:
        bits = zlib.decompressobj().decompress(base64.b64decode(text), note_count // 8 + 1)
    except (ValueError, zlib.error):
        raise ParticellaError("the selection is damaged; delete its line.") from None
    padded = np.frombuffer(bits.ljust(note_count // 8 + 1, b"\0"), np.uint8)
    return np.unpackbits(padded, count=note_count).astype(bool)

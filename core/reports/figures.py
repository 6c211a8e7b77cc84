"""Figures for print, as PDF, SVG or PNG. matplotlib loads only when one is drawn.

Each function returns a sentence for anything that the figure had to leave out.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from particella.core.model.score import Score
from particella.core.model.sections import BarRange
from particella.core.model.titles import Listed, distinct_titles, heading_of
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.similarity.symbols import PAPER_MEDIAN
from particella.core.support.errors import ParticellaError, concerning
from particella.core.support.files import PathLike, file_hash

if TYPE_CHECKING:  # other figures do without the harmony model
    from particella.core.similarity.charting.chart import Chart

REDUCTION_KINDS = {
    "rolls": "Piano rolls, original and reduced",
    "curves": "Entropy curves",
    "overview": "One roll above the entropy curves",
    "indices": "Sequence indices of the kept notes",
}
MATRIX_KINDS = {"matrix": "Distance matrix with its tree", "tree": "Tree alone"}
CHART_KINDS = {"chart": "Chart of the variations"}
NO_CURVES = "curves belong to entropy measures, and this recipe has none."
MAX_PANELS = 12
FORMATS = ("pdf", "svg", "png")
DEFAULT_WIDTH_CM, MIN_WIDTH_CM, MAX_WIDTH_CM = 17.0, 6.0, 60.0


def check_figure(path: PathLike, width_cm: float) -> None:
    """Refuse what could not be written, before any slow work."""
    if Path(path).suffix[1:].lower() not in FORMATS:
        raise ParticellaError(f"{Path(path).name}: a figure's name must end in .pdf, .svg or .png.")
    if not MIN_WIDTH_CM <= width_cm <= MAX_WIDTH_CM:
        raise ParticellaError(f"the width must be from {MIN_WIDTH_CM:g} to {MAX_WIDTH_CM:g} cm.")


def check_panels(count: int) -> None:
    if not 1 <= count <= MAX_PANELS:
        raise ParticellaError(f"a figure holds the indices of 1 to {MAX_PANELS} pieces, not {count:,}.")


def kinds_for(recipe: Recipe) -> dict[str, str]:
    """The figures that can be drawn of a reduction by this recipe. Curves need an entropy measure."""
    unfit = () if recipe.entropy_measures else ("curves", "overview")
    return {kind: label for kind, label in REDUCTION_KINDS.items() if kind not in unfit}


def save_figure(
    reduction: Reduction,
    path: PathLike,
    kind: str = "rolls",
    width_cm: float = DEFAULT_WIDTH_CM,
    bars: BarRange | None = None,
) -> tuple[str, ...]:
    """Draw a reduction. The whole piece decides the fates and the thresholds; `bars` only frames them."""
    check_figure(path, width_cm)
    _check_kind(kind, REDUCTION_KINDS)
    score = reduction.score
    if kind == "indices":
        titles = [f"{heading_of(score).title or score.name}, reduced"]
        return save_indices_figure(
            [reduction.reduced], path, width_cm, bars, about=reduction.provenance, titles=titles
        )
    if kind not in kinds_for(reduction.recipe):
        raise ParticellaError(NO_CURVES)
    from particella.core.reports.figure_axis import BarAxis
    from particella.core.reports.figure_reduction import draw_reduction
    from particella.core.reports.figure_sheet import new_sheet

    with new_sheet(width_cm) as sheet:
        with concerning(score.name):
            draw_reduction(sheet, reduction, kind, BarAxis.of(score, bars))
        about = {**reduction.provenance, "figure": figure_settings(kind, width_cm, bars=bars)}
        return sheet.save(path, about, score.input_paths)


def save_indices_figure(
    scores: Sequence[Score],
    path: PathLike,
    width_cm: float = DEFAULT_WIDTH_CM,
    bars: BarRange | None = None,
    median: int = PAPER_MEDIAN,
    transpose: int = 0,
    about: Mapping[str, object] | None = None,
    titles: Sequence[str] = (),
) -> tuple[str, ...]:
    """Draw the sequence indices, in a panel for each score, under its title or that in `titles`.

    `transpose` moves the first score by so many semitones, and `about` joins the metadata.
    """
    check_figure(path, width_cm)
    check_panels(len(scores))
    from particella.core.reports.figure_axis import BarAxis
    from particella.core.reports.figure_indices import draw_indices
    from particella.core.reports.figure_sheet import new_sheet

    titles = titles or distinct_titles([Listed(score.name, heading_of(score)) for score in scores])
    with new_sheet(width_cm) as sheet:
        for place, score in enumerate(scores):
            with concerning(score.name):
                axis = BarAxis.of(score, bars)
                draw_indices(
                    sheet, score, titles[place], axis, median, 0 if place else transpose, is_first=not place
                )
        settings = figure_settings("indices", width_cm, bars=bars, median=median, transpose=transpose)
        found = {"sources": [score.sha256 for score in scores], **(about or {}), "figure": settings}
        return sheet.save(path, found, _input_paths(scores))


def save_distance_figure(
    matrix: DistanceMatrix,
    path: PathLike,
    kind: str = "matrix",
    width_cm: float = DEFAULT_WIDTH_CM,
    about: Mapping[str, object] | None = None,
    sources: Iterable[Path] = (),
) -> tuple[str, ...]:
    """Draw distances as a matrix or a tree.

    The hashes of the `sources`, the files that were compared, join `about` in the metadata.
    """
    check_figure(path, width_cm)
    _check_kind(kind, MATRIX_KINDS)
    if not matrix.values.size:
        raise ParticellaError("there are no distances to draw.")
    from particella.core.reports.figure_distances import draw_matrix, draw_tree
    from particella.core.reports.figure_sheet import new_sheet

    sources = list(dict.fromkeys(sources))
    with new_sheet(width_cm) as sheet:
        (draw_matrix if kind == "matrix" else draw_tree)(sheet, matrix)
        found = {"sources": list(map(file_hash, sources)), "distance": matrix.method, **(about or {})}
        return sheet.save(path, {**found, "figure": figure_settings(kind, width_cm)}, sources)


def save_chart_figure(
    chart: "Chart",
    path: PathLike,
    width_cm: float = DEFAULT_WIDTH_CM,
    about: Mapping[str, object] | None = None,
) -> tuple[str, ...]:
    """Draw the chart of a variation set. `about` joins the metadata."""
    check_figure(path, width_cm)
    from particella.core.reports.figure_chart import draw_chart
    from particella.core.reports.figure_sheet import new_sheet

    scores = [row.score for row in (chart.theme, *chart.variations)]
    with new_sheet(width_cm) as sheet:
        draw_chart(sheet, chart)
        found = {"sources": list(dict.fromkeys(score.sha256 for score in scores)), **(about or {})}
        return sheet.save(path, {**found, "figure": figure_settings("chart", width_cm)}, _input_paths(scores))


def _input_paths(scores: Iterable[Score]) -> list[Path]:
    return [path for score in scores for path in score.input_paths]


def _check_kind(kind: str, kinds: Mapping[str, str]) -> None:
    if kind not in kinds:
        raise ParticellaError(f"there is no figure {kind!r}; choose from {', '.join(kinds)}.")


def figure_settings(kind: str, width_cm: float, **more: object) -> dict[str, object]:
    """What a figure's metadata says of how it was drawn."""
    return {"kind": kind, "width_cm": float(width_cm)} | {key: value for key, value in more.items() if value}

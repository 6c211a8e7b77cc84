"""A motif's occurrences as a table or a figure."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from particella.core.analysis.motifs.occurrence import Occurrence
from particella.core.model.names import voice_names
from particella.core.model.score import Score
from particella.core.model.sections import BarRange
from particella.core.reports.csv_text import save_csv
from particella.core.reports.figures import DEFAULT_WIDTH_CM, FORMATS, check_figure, figure_settings
from particella.core.support.errors import concerning
from particella.core.support.files import PathLike

OCCURRENCE_HEADER = ("start_quarter", "end_quarter", "bar", "voices", "transposition", "kind", "distance")


def occurrence_rows(score: Score, occurrences: Sequence[Occurrence]) -> Iterator[tuple[object, ...]]:
    """The cells under `OCCURRENCE_HEADER`."""
    names = voice_names(score)
    for each in occurrences:
        span = (f"{round(quarter, 4):.10g}" for quarter in (each.start_quarter, each.end_quarter))
        voices = " + ".join(names[voice] for voice in each.voices)
        yield *span, each.bar, voices, each.transposition, each.kind, f"{each.distance:.3f}"


def is_figure(path: PathLike) -> bool:
    return Path(path).suffix[1:].lower() in FORMATS


def save_occurrences(
    score: Score,
    occurrences: Sequence[Occurrence],
    path: PathLike,
    title: str = "Motif",
    width_cm: float = DEFAULT_WIDTH_CM,
    bars: BarRange | None = None,
) -> tuple[str, ...]:
    """Write a figure if the name ends in .pdf, .svg or .png, and otherwise CSV. Returns any warnings.

    The `title` heads the figure, or fills the column `query`. The width and the bars are the figure's.
    """
    if not is_figure(path):
        rows = ((title, *row) for row in occurrence_rows(score, occurrences))
        save_csv(path, ("query", *OCCURRENCE_HEADER), rows, score.input_paths)
        return ()
    check_figure(path, width_cm)
    # matplotlib takes half a second to load, which a table should not wait for.
    from particella.core.reports.figure_axis import BarAxis
    from particella.core.reports.figure_reduction import draw_occurrences
    from particella.core.reports.figure_sheet import new_sheet

    with new_sheet(width_cm) as sheet:
        with concerning(score.name):
            draw_occurrences(sheet, score, occurrences, title, BarAxis.of(score, bars))
        settings = figure_settings("occurrences", width_cm, bars=bars, motif=title)
        return sheet.save(path, {"sources": [score.sha256], "figure": settings}, score.input_paths)

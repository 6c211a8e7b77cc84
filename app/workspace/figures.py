"""Saving a figure from the window: a few choices, a file name, then the drawing in the background."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from particella.app.common.dialogs import ask_save
from particella.app.workspace.base import Context
from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_span_ticks
from particella.core.reports import figures
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.support.errors import Progress
from particella.core.support.parallel import worker_pool
from particella.widgets.common.figure_dialog import FigureDialog

if TYPE_CHECKING:  # the launch does without the harmony model
    from particella.core.similarity.charting.chart import Chart

FIGURE_FILES = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
WIDTH_SETTING = "figure_width_cm"

Drawing = Callable[[Path], tuple[str, ...]]  # can be sent to another process, and gives warnings


class FigureChoice(NamedTuple):
    kind: str
    width_cm: float
    bars: BarRange | None


Prepare = Callable[[FigureChoice], Drawing]


def figure_width() -> float:
    """The width last chosen, in centimetres."""
    return float(str(QSettings().value(WIDTH_SETTING, figures.DEFAULT_WIDTH_CM)))


def remember_figure_width(width_cm: float) -> None:
    QSettings().setValue(WIDTH_SETTING, width_cm)


def draw_in_a_process(drawing: Drawing, path: Path, progress: Progress) -> tuple[str, ...]:
    """In a thread, matplotlib would stall the window. So would pickling a large piece in one go."""
    with TemporaryDirectory() as folder, worker_pool() as pool:
        parcel = Path(folder, "drawing")
        with parcel.open("wb") as file:
            pickle.dump(drawing, file, pickle.HIGHEST_PROTOCOL)
        return pool.call(partial(_draw, parcel), path, progress)


def _draw(parcel: Path, path: Path) -> tuple[str, ...]:
    drawing: Drawing = pickle.loads(parcel.read_bytes())
    return drawing(path)


def save_symbols_figure(
    context: Context,
    parent: QWidget,
    scores: Sequence[Score],
    titles: Sequence[str],
    median: int,
    transpose: int,
) -> None:
    """Draw the sequence indices, in a panel under each score's title. `transpose` moves the first."""

    def prepare(choice: FigureChoice) -> Drawing:
        return partial(
            figures.save_indices_figure,
            scores,
            width_cm=choice.width_cm,
            bars=choice.bars,
            median=median,
            transpose=transpose,
            titles=titles,
        )

    _save(context, parent, {"indices": "Sequence indices"}, prepare, scores)


def save_matrix_figure(
    context: Context,
    parent: QWidget,
    matrix: DistanceMatrix,
    about: Mapping[str, object],
    sources: Sequence[Path],
) -> None:
    """Draw distances. The settings in `about` and the hashes of the compared `sources` join the metadata."""

    def prepare(choice: FigureChoice) -> Drawing:
        return partial(
            figures.save_distance_figure,
            matrix,
            kind=choice.kind,
            width_cm=choice.width_cm,
            about=about,
            sources=sources,
        )

    has_tree = matrix.is_mutual and len(matrix.rows) > 1
    _save(context, parent, figures.MATRIX_KINDS if has_tree else {"matrix": "Distance matrix"}, prepare)


def save_chart_figure(context: Context, parent: QWidget, chart: "Chart") -> None:
    def prepare(choice: FigureChoice) -> Drawing:
        return partial(figures.save_chart_figure, chart, width_cm=choice.width_cm)

    _save(context, parent, figures.CHART_KINDS, prepare)


def _save(
    context: Context,
    parent: QWidget,
    kinds: Mapping[str, str],
    prepare: Prepare,
    scores: Sequence[Score] = (),
) -> None:
    def check_bars(bars: BarRange) -> None:
        for score in scores:
            bar_span_ticks(score, bars)

    dialog = FigureDialog(parent, kinds, figure_width(), check_bars if scores else None)
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return
    choice = FigureChoice(dialog.kind, dialog.width_cm, dialog.bars)
    remember_figure_width(choice.width_cm)
    stem = scores[0].path.stem if scores and scores[0].path else "pieces"
    path = ask_save(parent, "Export Figure", f"{stem}-{choice.kind}.pdf", FIGURE_FILES)
    if path:
        context.jobs.save(path, lambda progress: draw_in_a_process(prepare(choice), path, progress))

"""The slow half of opening: from a file to all that the session shows. It runs off the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from particella.app.session.carrying import Lost, carry_choices
from particella.app.session.place import START, Place
from particella.app.session.state import Choices, View
from particella.app.session.stored_view import stored_compare_settings, stored_place, stored_view
from particella.core.analysis.spelling import spelling_of
from particella.core.model.names import Captions, captions_of
from particella.core.model.score import Score
from particella.core.project.project import Project
from particella.core.reduction.pins import no_pins
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.traces import Trace, traces
from particella.core.support.arrays import Mask
from particella.core.support.errors import Progress, concerning

NoteFinder = Callable[[Score], Mask]
VIEWED_COLUMNS = "onset_seconds", "end_seconds", "is_grace", "voice_sizes"  # cached properties of a score
MOST_WARNINGS_TOLD = 3
ESTIMATED = (
    "was played without a click, so its bars are estimated. Correct them, or name its score, under Bars."
)


@dataclass(frozen=True, eq=False)
class Loaded:
    choices: Choices
    view: View
    reduction: Reduction
    captions: Captions
    traces: dict[str, Trace]
    warnings: tuple[str, ...]
    lost: Lost = field(default_factory=Lost)
    place: Place = START  # that a project was saved at


def another_piece(score: Score, before: Choices, select: NoteFinder | None, progress: Progress) -> Loaded:
    """A piece under the choices that carry over from the last one."""
    choices = before.carried_over(no_pins(score), score.found_beats)
    is_estimated = score.grid is not None and score.grid.origin == "tracked"
    warnings = [f"{score.name} {ESTIMATED}"] if is_estimated else []
    return _loaded(choices, View(_found(score, select)), _reduced(score, choices, progress), *warnings)


def same_piece(
    score: Score, old: Score, before: Choices, view: View, select: NoteFinder | None, progress: Progress
) -> Loaded:
    """Another reading of the open piece. All the choices stay, and pins and marks follow their notes."""
    choices, lost = carry_choices(old, before, score)
    selection = _found(score, select)
    view = replace(view, selection=selection) if score.voices == old.voices else View(selection)
    return replace(_loaded(choices, view, _reduced(score, choices, progress)), lost=lost)


def saved_project(project: Project, path: Path) -> Loaded:
    reduction = project.reduction
    with concerning(path.name):
        view = stored_view(project.view if project.has_same_notes else {}, reduction.score)
        place, settings = stored_place(project.view, reduction.score), stored_compare_settings(project)
    choices = Choices(
        reduction.recipe,
        reduction.pins,
        project.export,
        project.pieces,
        settings,
        reduction.corrections,
        reduction.tune,
        reduction.labels,
        project.versions,
        reduction.score.found_beats,
    )
    return replace(_loaded(choices, view, reduction, *project.warnings), place=place)


def cache_columns(score: Score) -> None:
    """Work out here, off the GUI thread, what the views will ask of a score."""
    for column in VIEWED_COLUMNS:
        getattr(score, column)
    spelling_of(score)


def lend_columns(score: Score, renumbered: Score) -> None:
    """Give a copy that differs only in its bar numbers what `cache_columns` has worked out."""
    vars(renumbered).update({column: getattr(score, column) for column in VIEWED_COLUMNS})


def cache_reduced_times(reduction: Reduction) -> None:
    """Work out here, off the GUI thread, what the views and the player will ask of a result's own notes."""
    _ = reduction.reduced.onset_seconds, reduction.reduced.end_seconds


def _found(score: Score, select: NoteFinder | None) -> Mask:
    return select(score) if select else np.zeros(len(score), dtype=bool)


def _reduced(score: Score, choices: Choices, progress: Progress) -> Reduction:
    with concerning(score.name):
        return choices.tuning.applied_to(score, progress=progress)


def _loaded(choices: Choices, view: View, reduction: Reduction, *warnings: str) -> Loaded:
    score = reduction.score
    cache_columns(score)
    damage = (f"{score.name}: {warning}" for warning in score.warnings[:MOST_WARNINGS_TOLD])
    told = (*warnings, *damage, *reduction.warnings)
    return Loaded(choices, view, reduction, captions_of(score), traces(reduction.analysis), told)

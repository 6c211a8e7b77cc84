"""A command's input, which is a piece or a project: keeping it safe, reading it and reducing it."""

import os
from argparse import Namespace
from pathlib import Path

from particella import core
from particella.app.commands.messages import UsageError, doubts_on_bars, warn
from particella.app.commands.options import asks_for_beats, method_from, reading_from
from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.formats.reading import SUFFIXES, read
from particella.core.model.score import Score
from particella.core.reduction.reduce import Reduction
from particella.core.support.documents import PROJECT_SUFFIX
from particella.core.support.errors import ParticellaError, concerning
from particella.core.support.files import same_file

OUTPUTS = ("output", "report")


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def protect_inputs(args: Namespace) -> None:
    """Refuse, before any work, an output that is a file given to the command or a piece in its folder."""
    inputs = [path for key, path in vars(args).items() if isinstance(path, Path) and key not in OUTPUTS]
    for output in filter(None, map(vars(args).get, OUTPUTS)):
        with concerning(output):
            target = Path(os.path.realpath(output))
            is_piece = target.is_file() and target.suffix.lower() in SUFFIXES
            places = (target, *target.parents) if is_piece else (target,)
            if any(same_file(path, place) for path in inputs for place in places):
                raise ParticellaError("the output would overwrite the input; choose another name.")


def opened_project(args: Namespace, path: Path) -> "core.Project":
    if args.repeats or args.first_bar is not None or asks_for_beats(args):
        raise UsageError("a project has its own first bar, repeats and beats; change them in the window.")
    return core.open_project(path)  # loaded only now, since it would slow the start on a piece


def piece_from(args: Namespace) -> tuple[Score, Corrections]:
    """The input, or a project's piece with its corrected chords. Any warnings are passed on."""
    path, version = args.input, vars(args).get("from_version")
    if is_project(path):
        project = opened_project(args, path)
        with concerning(path.name):
            saved = project.reduction if version is None else project.version(version)
        score, corrections, warnings = saved.score, saved.corrections, project.warnings
    else:
        score, corrections, warnings = read(path, *reading_from(args)), NO_CORRECTIONS, ()
    for warning in (*warnings, *score.warnings, *doubts_on_bars(score)):
        warn(f"{path.name}: {warning}")
    return score, corrections


def reduction_from(args: Namespace, path: Path, counts_bars: bool = True) -> Reduction:
    """Reduce a piece, or a project as the options change it, and pass on any warnings.

    `counts_bars` says whether the command's output shows bars, as a MIDI file does not.
    """
    if is_project(path):
        project = opened_project(args, path)
        if project.lost_pins:
            raise ParticellaError(f"{path.name}: {project.warnings[0]}")
        name, args.from_version = args.from_version, None  # no other option is the project's alone
        with concerning(path.name):
            saved = project.reduction if name is None else project.version(name)
        reduction = method_from(args, saved.recipe).reduce(saved.score, saved)
        warnings = project.warnings
        for key in project.export.to_dict():  # the project's, where no option says otherwise
            vars(args)[key] = vars(args).get(key) or getattr(project.export, key)
    else:
        reduction, warnings = method_from(args).apply(path), ()
    if counts_bars or vars(args).get("bars"):
        warnings = *warnings, *doubts_on_bars(reduction.score)
    for warning in (*warnings, *reduction.all_warnings):
        warn(f"{path.name}: {warning}")
    return reduction

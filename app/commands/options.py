"""What several commands share: the recipe options, and how they speak to the user."""

import os
import sys
import tomllib
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from particella import core
from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.formats.paper import USUAL_PAGE
from particella.core.formats.reading import MAX_FIRST_BAR, SUFFIXES, read
from particella.core.model.beats import AUTOMATIC, BEAT_OPTIONS, GRIDS
from particella.core.model.score import Reading, Score
from particella.core.model.sections import parse_bar_range
from particella.core.reduction.export import ExportOptions
from particella.core.reduction.export_options import HARMONY_STYLES
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import DEFAULT_PRESET, Recipe, as_recipe, presets
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.settings import UNITS, Weights
from particella.core.support.documents import PROJECT_SUFFIX, BadSetting
from particella.core.support.errors import ParticellaError, concerning
from particella.core.support.files import file_hash, same_file

Value = TypeVar("Value")
SETTINGS = ("window", "hop", "unit", "weights", "polyphony")
OUTPUTS = ("output", "report")
ESTIMATED = "it was played without a click, so its bars are estimated; --score takes them from its score."


class UsageError(Exception):
    """Options that do not make sense together; the exit status is 2."""


def warn(message: object) -> None:
    print(f"particella: {message}", file=sys.stderr)


def warn_of_pieces(warnings: Iterable[str], left_out: Sequence[str] = ()) -> int:
    """Pass on the warnings about pieces, and why any was left out. Returns the exit status."""
    for sentence in (*warnings, *(f"{sentence} It is left out." for sentence in left_out)):
        warn(sentence)
    return int(bool(left_out))


def estimated_bars(score: Score) -> tuple[str, ...]:
    """A warning for a result that counts in bars, unless the user has seen to them."""
    is_unchecked = score.grid and score.grid.origin == "tracked" and score.reading.beats == AUTOMATIC
    return (ESTIMATED,) if is_unchecked else ()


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


def add_recipe_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("recipe")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--preset", choices=presets(), metavar="NAME", help=", ".join(presets()))
    source.add_argument("--recipe", type=Path, metavar="FILE", help="a saved recipe")
    group.add_argument(
        "--threshold",
        type=_threshold,
        action="append",
        default=[],
        metavar="[MEASURE=]Q",
        help=f"0 to 1: the threshold of entropy or importance, or one by name ({', '.join(MEASURES)})",
    )
    group.add_argument("--window", type=float, help="the length of a window")
    group.add_argument("--hop", type=float, help="the step from one window to the next")
    group.add_argument("--unit", choices=UNITS, help="of the window and the hop")
    group.add_argument("--weights", type=_weights, metavar="C,D,CD", help="of the measure mixed")
    group.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="any line of a recipe file: bass=true"
    )
    group.add_argument("--polyphony", type=int, metavar="N", help="hold at most N notes at once")


def recipe_from(args: Namespace, default: Recipe | str = DEFAULT_PRESET) -> Recipe:
    recipe = Recipe.load(args.recipe) if args.recipe else as_recipe(args.preset or default)
    try:
        if args.set:
            lines = tomllib.loads("\n".join(args.set))
            recipe = Recipe.from_dict(recipe.to_dict() | lines).changed(**lines)  # which refuses an idle one
        recipe = recipe.changed(
            **{key: getattr(args, key) for key in SETTINGS if getattr(args, key) is not None}
        )
        for measure, value in sorted(args.threshold, key=lambda pair: bool(pair[0])):  # named ones win
            recipe = recipe.changed({measure: value} if measure else value)
    except BadSetting as error:
        raise UsageError(error) from None
    except tomllib.TOMLDecodeError:
        raise UsageError("--set takes each setting once, as a recipe file has it: bass=true") from None
    return recipe


def add_piece_options(parser: ArgumentParser) -> None:
    """Add the options of the recipe, and of all else that decides a piece's reduction."""
    add_recipe_options(parser)
    group = parser.add_argument_group("piece")
    group.add_argument("--keep", type=_percent, metavar="N", help="set the thresholds to keep about N%%")
    for verb in ("keep", "remove"):
        group.add_argument(
            f"--{verb}-voice",
            action="append",
            default=[],
            metavar="VOICE",
            help=f"always {verb} a voice: drums, TRACK or TRACK:CHANNEL, counted from 0",
        )
    add_version_option(parser)
    add_reading_options(parser)


def add_version_option(parser: ArgumentParser) -> None:
    parser.add_argument("--from-version", metavar="NAME", help="start from a version that a project keeps")


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--first-bar", type=int, metavar="N", help="the number of the first bar")
    group.add_argument("--repeats", action="store_true", help="play out a notation file's repeats")
    group = parser.add_argument_group("the bars of a performance")
    group.add_argument("--score", type=Path, metavar="FILE", help="take them from the piece's score")
    group.add_argument("--beats", type=Path, metavar="FILE", help="take them from a text file of beats")
    group.add_argument(
        "--grid",
        choices=GRIDS,
        help="own keeps the file's bars; tracked takes any MIDI file for a performance",
    )
    group.add_argument("--beat-rate", type=float, metavar="N", help="2 for twice as many beats, 0.5 for half")
    group.add_argument("--metre", metavar="N/N", help="such as 3/4 or 6/8")
    group.add_argument("--downbeats", type=_seconds, metavar="S,S", help="seconds at which a bar starts")


def asks_for_beats(args: Namespace) -> bool:
    return any(getattr(args, option) is not None for option in BEAT_OPTIONS)


def reading_from(args: Namespace) -> Reading:
    if vars(args).get("from_version") is not None:
        raise UsageError("--from-version applies to a project.")
    if (args.first_bar or 0) not in range(MAX_FIRST_BAR + 1):
        raise UsageError(f"--first-bar must be from 0 to {MAX_FIRST_BAR:,}.")
    files = {key: path.absolute() for key in ("score", "beats") if (path := getattr(args, key))}
    for path in files.values():
        file_hash(path)  # one complaint now, rather than one for each piece of a folder
    try:
        return Reading.from_dict(vars(args) | files)
    except BadSetting as error:
        raise UsageError(error) from None


def method_from(args: Namespace, default: Recipe | str = DEFAULT_PRESET) -> Method:
    recipe, reading = recipe_from(args, default), reading_from(args)
    for voice in set(args.keep_voice) & set(args.remove_voice):
        raise UsageError(f"the voice {voice} cannot be both kept and removed.")
    try:
        return Method(recipe, reading, tuple(args.keep_voice), tuple(args.remove_voice), args.keep)
    except BadSetting as error:
        raise UsageError(error) from None


def asks_to_reduce(args: Namespace) -> bool:
    """Whether any option of the reduction is given, even one that only repeats a default."""
    plain = ArgumentParser()
    add_piece_options(plain)
    given = {name for name, unset in vars(plain.parse_args([])).items() if getattr(args, name) != unset}
    return bool(given - {*Reading._fields, *BEAT_OPTIONS})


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
    for warning in (*warnings, *score.warnings, *estimated_bars(score)):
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
        warnings = *warnings, *estimated_bars(reduction.score)
    for warning in (*warnings, *reduction.all_warnings):
        warn(f"{path.name}: {warning}")
    return reduction


def add_export_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("export")
    group.add_argument("--bars", type=bar_range, metavar="FIRST-LAST", help="export only these bars")
    group.add_argument("--one-track", action="store_true", help="put all kept notes on one track")
    group.add_argument("--sp-midi", action="store_true", help="add a Scalable Polyphony MIDI table")
    group.add_argument("--grey", action="store_true", help="engrave the original, with removed notes grey")
    group.add_argument("--harmony", choices=HARMONY_STYLES, help="the chords under the staves")
    group.add_argument("--page", help="a4 (the default), letter, a3-landscape, 170x240 (mm) and so on")
    group.add_argument(
        "--staff-size", type=float, metavar="MM", help="by default, as suits the number of staves"
    )


def export_options_from(args: Namespace) -> ExportOptions:
    try:
        return ExportOptions(
            args.bars,
            args.one_track,
            args.sp_midi,
            args.grey,
            args.page or USUAL_PAGE,
            args.staff_size,
            args.harmony,
        )
    except ParticellaError as error:
        raise UsageError(error) from None


def checked(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """A parsing function as an option's type, so that its complaint is one of wrong usage."""

    def convert(text: str) -> Value:
        try:
            return parse(text)
        except ParticellaError as error:
            raise ArgumentTypeError(error) from None

    return convert


@checked
def bar_range(text: str) -> tuple[int, int]:
    return parse_bar_range(text)


def _percent(text: str) -> float:
    try:
        return float(text.rstrip("% ")) / 100
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a percentage, such as 30") from None


def _seconds(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a list of seconds, such as 1.52,48.3") from None


def _threshold(text: str) -> tuple[str, float]:
    measure, _, value = text.rpartition("=")
    try:
        return measure.strip().lower(), float(value)
    except ValueError:
        raise ArgumentTypeError(f"{value!r} is not a number from 0 to 1, such as 0.6") from None


def _weights(text: str) -> Weights:
    try:
        pitch, rhythm, joint = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not three numbers, such as 0,0.5,0.5") from None
    return Weights(pitch, rhythm, joint)

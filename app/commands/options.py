"""The options that several commands share, and the recipe, reading and export that they stand for."""

import tomllib
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from particella.app.commands.messages import UsageError
from particella.core.formats.paper import USUAL_PAGE
from particella.core.formats.reading import MAX_FIRST_BAR
from particella.core.model.beats import BEAT_OPTIONS, GRIDS
from particella.core.model.score import Reading
from particella.core.model.sections import parse_bar_range
from particella.core.reduction.export import ExportOptions
from particella.core.reduction.export_options import HARMONY_STYLES
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import DEFAULT_PRESET, Recipe, as_recipe, preset_names
from particella.core.reduction.settings import UNITS, Weights
from particella.core.support.documents import BadSetting
from particella.core.support.errors import ParticellaError
from particella.core.support.files import file_hash

Value = TypeVar("Value")
SETTINGS = ("window", "hop", "unit", "weights", "polyphony")


def add_recipe_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("recipe")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--preset", choices=preset_names(), metavar="NAME", help=", ".join(preset_names()))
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
    whole, _, rest = text.partition(",")
    if whole.isdecimal() and rest.isdecimal() and (rest.startswith("0") or float(rest) <= float(whole)):
        raise ArgumentTypeError(f"a comma parts two times; for one time, write {whole}.{rest}")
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

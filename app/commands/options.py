"""What several commands share: the recipe options, and how they speak to the user."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from particella.core.documents import BadSetting
from particella.core.reduction.measures import MEASURES, Weights
from particella.core.reduction.recipe import DEFAULT_PRESET, UNITS, Recipe, as_recipe, presets

SETTINGS = ("window", "hop", "unit", "weights", "polyphony")


class UsageError(Exception):
    """Options that do not make sense together; the exit status is 2."""


def warn(message: object) -> None:
    print(f"particella: {message}", file=sys.stderr)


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
        help=f"0 to 1: the quantile of every entropy measure, or one threshold ({', '.join(MEASURES)})",
    )
    group.add_argument("--window", type=float, help="the length of a window")
    group.add_argument("--hop", type=float, help="the step from one window to the next")
    group.add_argument("--unit", choices=UNITS, help="of the window and the hop")
    group.add_argument("--weights", type=_weights, metavar="C,D,CD", help="of the measure mixed")
    group.add_argument("--polyphony", type=int, metavar="N", help="hold at most N notes at once")


def recipe_from(args: Namespace, default: Recipe | str = DEFAULT_PRESET) -> Recipe:
    recipe = Recipe.load(args.recipe) if args.recipe else as_recipe(args.preset or default)
    try:
        recipe = recipe.changed(
            **{key: getattr(args, key) for key in SETTINGS if getattr(args, key) is not None}
        )
        for measure, value in sorted(args.threshold, key=lambda pair: bool(pair[0])):  # named ones win
            recipe = recipe.changed({measure: value} if measure else value)
    except BadSetting as error:
        raise UsageError(error) from None
    return recipe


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

"""What the functions of `particella.core` make of a script's arguments.

Inside the program a piece is always a `Score`. A script may also give a path, a `mido.MidiFile` or a result.
The name of a parameter says what it takes, so every function treats its arguments alike.
"""

import inspect
import os
from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any

from particella import core
from particella.core.model.sections import as_bar_range
from particella.core.support.errors import package_of, wrong_kind


def for_scripts(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, with each argument first put through its row of `CONVERSIONS`."""
    signature = inspect.signature(function)

    @wraps(function)
    def converting(*arguments: Any, **named: Any) -> Any:
        given = signature.bind(*arguments, **named)
        for name, value in given.arguments.items():
            convert = CONVERSIONS.get(f"{function.__name__}.{name}", CONVERSIONS.get(name))
            if convert and value is not signature.parameters[name].default:
                given.arguments[name] = convert(value)
        return function(*given.args, **given.kwargs)

    converting.__module__ = core.__name__  # where pickle looks for it, as for a pool of processes
    return converting


def _is_a(value: object, class_name: str) -> bool:
    """Goes by the name, since importing every class would load the whole program for any function.

    The package counts too, as music21 and partitura have a `Score` of their own.
    """
    return any(
        kind.__name__ == class_name and package_of(kind) in ("particella", "mido")
        for kind in type(value).__mro__
    )


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not (_is_path(value) or _is_a(value, "MidiFile"))


def _score(piece: Any) -> Any:
    if _is_a(piece, "Score"):
        return piece
    if _is_a(piece, "Reduction"):
        return piece.reduced
    if _is_path(piece) or _is_a(piece, "MidiFile"):
        return core.read(piece)
    raise wrong_kind("a path, a score, a result or a mido.MidiFile", piece)


def _scores(pieces: Any) -> list[Any]:
    return list(map(_score, pieces if _is_several(pieces) else [pieces]))


def _paths_or_scores(pieces: Any) -> Any:
    """A path may be a folder, and is left for the function to read."""
    if _is_several(pieces):
        return list(map(_paths_or_scores, pieces))
    return pieces if _is_path(pieces) else _score(pieces)


def _recipe(recipe: Any) -> Any:
    is_file = _is_path(recipe) and os.fspath(recipe).lower().endswith(".toml")
    return core.Recipe.load(recipe) if is_file else recipe


def _first_bars(bars: Any) -> list[int]:
    return [as_bar_range(bar)[0] for bar in (bars if _is_several(bars) else [bars])]


def _only(class_name: str, maker: str, value: Any) -> Any:
    if not _is_a(value, class_name):
        raise wrong_kind(f"the result of {maker}(...)", value)
    return value


def _one_or_several(class_name: str, maker: str, values: Any) -> list[Any]:
    is_one = _is_a(values, class_name) or not _is_several(values)
    return [_only(class_name, maker, value) for value in ([values] if is_one else values)]


CONVERSIONS: dict[str, Callable[[Any], Any]] = {  # by the name of the parameter, in any function or in one
    **dict.fromkeys(("score", "piece", "first", "second"), _score),
    **dict.fromkeys(("pieces", "theme", "themes"), _paths_or_scores),
    "scores": _scores,
    "recipe": _recipe,
    "bars": as_bar_range,
    "split.bars": _first_bars,
    "reduction": partial(_only, "Reduction", "reduce"),
    "found": partial(_only, "Harmony", "harmony"),
    "matrix": partial(_only, "DistanceMatrix", "distances"),
    "chart": partial(_only, "Chart", "chart"),
    "reduce.model": partial(_only, "MelodyModel", "MelodyModel"),
    "labels": partial(_one_or_several, "OwnLabel", "label"),
    "occurrences": partial(_one_or_several, "Occurrence", "motif"),
}

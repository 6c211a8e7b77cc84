"""The command line that repeats an export made in the window."""

import ntpath
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from particella.core.model.score import Score
from particella.core.reduction.export import ExportOptions
from particella.core.reduction.recipe import Recipe, presets
from particella.core.support.documents import BadSetting

START = "from particella.app.main import main; raise SystemExit(main())"
LIST_SEPARATORS = {"bars": "-", "downbeats": ","}
PLAIN_WORD = re.compile(r"[\w.:=\\/-]+")


def repeating_arguments(
    command: list[str],
    output: str,
    score: Score,
    recipe: Recipe | None,
    export: ExportOptions,
    project: Path | None,
) -> list[str]:
    """The arguments of `particella` that repeat an export into the file named `output`.

    `command` is the command's name and any options of its own. It gets no `recipe` if it takes none.
    Only a saved `project` can pass on pins and corrections.
    """
    command_name, *own_options = command
    source = project.absolute() if project else score.path
    here = os.path.join(os.curdir, output)  # noqa: PTH118 (keeps ./)
    opening = [command_name, str(source), "-o", here, *own_options]
    if project:
        return opening
    options = [] if recipe is None else _recipe_options(recipe)
    chosen = export.to_dict() | score.reading.to_dict()
    for key, value in chosen.items():
        flag = f"--{key.replace('_', '-')}"
        if value is True:
            options.append(flag)
        elif value is not None and value is not False:
            text = LIST_SEPARATORS[key].join(map(str, value)) if key in LIST_SEPARATORS else value
            options.append(f"{flag}={text}")
    return [*opening, *options]


def command_line(arguments: list[str]) -> str:
    """The arguments as one line for this system's shell, after the command that runs this Particella."""
    words = [*_launcher(), *arguments]
    return windows_line(words) if os.name == "nt" else shlex.join(words)


def windows_line(words: list[str]) -> str:
    """The words quoted for both cmd and PowerShell, which act on the & that `list2cmdline` leaves bare."""
    program, *arguments = words
    # PowerShell takes a line that starts with a quote for text, so the quotes start after the drive.
    if " " not in program:
        drive, rest = ntpath.splitdrive(program)
        return " ".join([drive + _quoted(rest), *map(_quoted, arguments)])
    # With a space, Python's launchers need the quote in front, so PowerShell is made to go through cmd.
    # It would drop the quotes around an & on the way, so such a line is left as it is, for cmd alone.
    line = " ".join(map(_quoted, words))
    return line if set(line) & set("&^%") else f"cmd /c call {line}"


def _quoted(word: str) -> str:
    return word if PLAIN_WORD.fullmatch(word) else f'"{word}"'


def _launcher() -> list[str]:
    """The program by its full path: under `uv run` or `./run`, it is not on the terminal's PATH."""
    script = shutil.which("particella", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-c", START]


def _recipe_options(recipe: Recipe) -> list[str]:
    """The fewest options that give the recipe. No option undoes a preset's arrangement."""
    alike = (name for name, preset in presets().items() if preset.arrangement == recipe.arrangement)
    return min((_from_preset(name, recipe) for name in alike), key=len)


def _from_preset(name: str, recipe: Recipe) -> list[str]:
    preset, options = presets()[name].to_dict(), ["--preset", name]
    for key, value in recipe.to_dict().items():
        if value == preset.get(key) or not _has_effect(recipe, key):
            continue
        if key == "thresholds" and value.keys() == preset[key].keys():
            options += [f"--threshold={one}={value[one]}" for one in value if value[one] != preset[key][one]]
        elif key in ("polyphony", "window", "hop", "unit"):
            options.append(f"--{key}={value}")
        elif isinstance(value, dict):
            options += ["--set", f"{key}={{{','.join(f'{one}={value[one]}' for one in value)}}}"]
        else:
            options += ["--set", f"{key}={repr(value).lower()}"]
    return options


def _has_effect(recipe: Recipe, key: str) -> bool:
    """Whether a setting matters to the recipe. The command line refuses one that does not."""
    try:
        recipe.changed(**{key: getattr(recipe, key)})
    except BadSetting:
        return False
    return True

"""The manual's links lead somewhere, and its examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import particella.core
from particella.core import Recipe
from particella.resources import EXAMPLES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_public_name_loads_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    for name in particella.core.__all__:
        assert callable(getattr(particella.core, name)) and f"`{name}" in manual.replace(", ", "`")


def test_the_python_examples_write_their_files(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for code in examples("python.md", "python"):
        exec(code, {})
    assert Recipe.load("recipe.toml").polyphony == 4
    assert len(particella.core.read("k545-reduced.mid")) > 0


def test_the_example_of_citing_credits_the_data(capsys):
    exec(examples("projects.md", "python")[0], {})
    assert "POP909" in capsys.readouterr().out


def test_the_example_commands_succeed(run):
    shutil.copy(EXAMPLES / "band.mid", "song.mid")
    for line in examples("commands.md", "sh")[0].splitlines():
        assert run(*shlex.split(line)[1:])[0] == 0


def test_the_examples_of_notation_write_their_files(run, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for line in examples("notation.md", "sh")[0].splitlines():
        assert run(*shlex.split(line)[1:])[0] == 0
    exec(examples("notation.md", "python")[0], {})
    assert all((tmp_path / name).exists() for name in ("handout.pdf", "band.musicxml", "tune.svg"))


def test_the_examples_of_motifs_write_their_files(run, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for line in examples("motifs.md", "sh")[0].splitlines():
        assert run(*shlex.split(line)[1:])[0] == 0
    exec(examples("motifs.md", "python")[0], {})
    assert all((tmp_path / f"motto.{suffix}").exists() for suffix in ("csv", "pdf", "svg"))


def test_the_example_recipe_loads(tmp_path):
    (tmp_path / "recipe.toml").write_text(examples("recipes.md", "toml")[0])
    assert Recipe.load(tmp_path / "recipe.toml").thresholds == {"melody": 0.05, "mixed": 0.7}


def test_the_examples_of_harmony_write_their_files(run, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for line in examples("harmony.md", "sh")[0].splitlines():
        assert run(*shlex.split(line)[1:])[0] == 0
    exec(examples("harmony.md", "python")[0], {})
    assert all((tmp_path / name).exists() for name in ("k545.rntxt", "chords.pdf", "corrected.musicxml"))

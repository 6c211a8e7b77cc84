"""Runs the worked study as the manual prints it."""

import csv
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

from particella.app.main import main
from particella.resources import FOLDER

PAGE = (Path(__file__).parents[2] / "docs" / "study.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_commands_of_the_study_give_its_numbers_and_figures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FOLDER / "scores" / "new-britain.krn", tmp_path)
    Path("study.toml").write_text(blocks("toml")[0])
    printed = ""
    for line in "".join(blocks("sh")).splitlines():
        command, _, redirected = line.partition(" > ")
        program, *arguments = shlex.split(command)
        assert (program, main(arguments)) == ("particella", 0)
        output = capsys.readouterr()
        if redirected:
            Path(redirected).write_text(output.out, "utf-8")
        else:
            printed += output.out + output.err
    assert printed == "".join(blocks("text"))

    with Path("notes.csv").open(encoding="utf-8-sig") as table:
        notes = [(max(int(n["bar"]) - 1, 0) // 16, n["track"], n["fate"]) for n in csv.DictReader(table)]
    kept, every = (
        Counter(note[:2] for note in notes if note[2] == "kept"),
        Counter(note[:2] for note in notes),
    )
    cells = re.findall(r"\| \**(\d+) of (\d+)", PAGE)
    assert cells == [(str(kept[key]), str(every[key])) for key in sorted(every)]
    assert Path("figure-1.pdf").read_bytes().startswith(b"%PDF")
    assert Path("figure-3.pdf").read_bytes().startswith(b"%PDF")
    assert ">Viola<" in Path("figure-2.svg").read_text("utf-8")

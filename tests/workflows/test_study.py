"""Runs the two studies as the manual prints them."""

import csv
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from particella.app.main import main
from particella.core import open_project
from particella.resources import EXAMPLES, FOLDER
from tests.support.driver import choosing, in_dialog, typing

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


def test_the_keys_of_the_handout_give_a_page_and_a_project(open_window, tmp_path):
    user = open_window(shutil.copy(EXAMPLES / "beethoven-5.krn", tmp_path / "fifth.krn"), "piano")

    def press(keys):
        assert keys in PAGE
        user.press(keys)

    def type_and_enter(text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        user.press("Return")

    with in_dialog(typing("full"), lambda dialog: dialog.accept()):
        press("Ctrl+K")
    user.window.activateWindow()
    user.settle()
    press("H")
    press("Ctrl+F")
    type_and_enter("G4 G4 G4 Eb4:4")
    press("F3")
    press("Ctrl+L")
    type_and_enter("motto")
    with choosing(tmp_path / "handout.pdf"), in_dialog(lambda dialog: dialog.accept()):
        press("Ctrl+E")
    with choosing(tmp_path / "fifth.particella"):
        user.command("Save Project")
    with in_dialog(lambda dialog: dialog.copy.click()):
        user.command("Cite")

    assert "When in Rome" in QApplication.clipboard().text()
    project = open_project(tmp_path / "fifth.particella")
    assert (tmp_path / "handout.pdf").read_bytes().startswith(b"%PDF")
    assert project.export.harmony == "numerals"
    assert [version.name for version in project.versions] == ["full"]
    assert [label.text for label in project.reduction.labels] == ["motto"]

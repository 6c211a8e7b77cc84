"""What the entry point does for every command, on any system."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from particella.app.main import main, with_wildcards_expanded
from particella.core.reduction.method import Method
from particella.core.search.index import Index
from tests.support.songs import contents, write_songs

PROGRAM = sys.executable, "-c", "from particella.app.main import run; run()"


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_songs(Path("songs [live]"), 3)


def test_wildcards_are_expanded_in_order_and_all_else_is_passed_on(songs):
    found = [str(songs / f"{number}.mid") for number in range(3)]
    others = ["-o", "*.krn", "C D E?", "songs [l]"]
    assert with_wildcards_expanded([str(songs / "?.m*"), *others]) == [*found, *others]


def test_a_wildcard_reaches_a_command_as_files_only_on_windows(songs):
    done = subprocess.run([*PROGRAM, "symbols", songs / "1.*"], capture_output=True)
    assert done.returncode == (0 if sys.platform == "win32" else 1)


def test_redirected_errors_are_utf_8_whatever_the_systems_encoding():
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*PROGRAM, "notes", "Dvořák.mid"], capture_output=True, env=legacy)
    assert done.stderr.decode().startswith("particella: Dvořák.mid: ")


@pytest.mark.parametrize(("piece", "status"), [("1.mid", 0), ("absent.mid", 1)])
def test_the_program_ends_with_its_commands_status_after_any_clearing_up(songs, piece, status):
    script = (
        "import atexit; from particella.app import main as program; command = program.main;"
        "program.main = lambda: atexit.register(print, 'cleared up') and command(); program.run()"
    )
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    command = sys.executable, "-c", script, "symbols", songs / piece
    done = subprocess.run(command, capture_output=True, text=True, env=buffered)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (status, "cleared up")


def test_sigterm_saves_the_part_of_an_index_that_is_done(songs, monkeypatch):
    apply, handler = Method.apply, signal.getsignal(signal.SIGTERM)

    def terminated_at_the_last(method, path, *more):
        if path.name == "2.mid":
            signal.raise_signal(signal.SIGTERM)
        return apply(method, path, *more)

    monkeypatch.setattr(Method, "apply", terminated_at_the_last)
    monkeypatch.setattr(sys, "argv", ["", "index", str(songs), "-o", "i", "--preset=skyline", "--jobs=1"])
    try:
        assert main() == 128 + signal.SIGTERM
    finally:
        signal.signal(signal.SIGTERM, handler)
    assert len(Index.load("i")) == 2


@pytest.mark.parametrize("setting", ["window=3", "unit='quarters'", "weights={pitch=1}"])
def test_a_setting_without_effect_is_refused_also_when_given_by_set(run, songs, setting):
    status, _, errors = run("notes", songs / "0.mid", "--preset=melody", "--set", setting)
    assert status == 2 and "this recipe" in errors


def test_a_table_replaces_neither_music_nor_labels_and_is_refused_before_any_work(run, songs, tmp_path):
    Path("labels.csv").write_text("file,track,start_tick,end_tick\n0.mid,1,0,960\n")
    before = contents(tmp_path)
    for command in (
        ["compare", "-o", *sorted(songs.iterdir())],
        ["reduce", songs, "-o", "out", "--report", "labels.csv"],
    ):
        status, _, errors = run(*command)
        assert status == 1 and "a CSV table would overwrite it" in errors
    assert contents(tmp_path) == before

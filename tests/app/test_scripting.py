"""What a script relies on: no input is lost, no file is passed over in silence, and signals end cleanly."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from particella.core import (
    ExportOptions,
    Index,
    ParticellaError,
    Project,
    Recipe,
    citations,
    classify,
    cluster,
    distances,
    read,
    reduce,
    save_figure,
)
from particella.core.formats.finding import find_pieces
from particella.core.support import file_kinds
from particella.core.support.files import write_bytes
from particella.resources import EXAMPLES, FOLDER
from tests.app.test_bad_input import assert_refused, capped, in_own_process, on_linux, table

# Root may read and write anywhere until it gives up its capabilities.
AS_A_USER = (
    "import ctypes; c = ctypes.CDLL(None); c.prctl(28, 1, 0, 0, 0); "
    "c.capset((ctypes.c_int * 2)(0x20080522), (ctypes.c_int * 6)())"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "k545.mid", "k545.mid")
    shutil.copytree(FOLDER / "variations", "songs")
    Recipe(thresholds={"pitch": 0.5}).save("recipe.toml")
    Project(reduce(read("k545.mid"), "entropy-4")).save("study.particella")


@on_linux
@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("reduce k545.mid --recipe recipe.toml -o link.mid", "recipe.toml"),
        ("render k545.mid --recipe recipe.toml -o link.wav", "recipe.toml"),
        ("render study.particella -o link.wav", "study.particella"),
        ("render study.particella -o link.wav", "k545.mid"),
        ("figure study.particella -o link.svg", "study.particella"),
        ("reduce songs -o out --report link.csv", "songs/theme.mid"),
        ("compare songs --split 5 -o link.csv", "songs/bad.mid"),
        ("figure songs --kind matrix -o link.svg", "songs/bad.mid"),
    ],
)
def test_no_kind_of_input_is_overwritten(run, line, victim):
    Path("songs/bad.mid").write_text("damaged, but the only copy")
    before = Path(victim).read_bytes()
    Path(line.split()[-1]).symlink_to(victim)
    assert_refused(run(*line.split()), "overwrite the input")
    assert Path(victim).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause", "status"),
    [
        ("reduce k545.mid -o study.particella", "end its name in .mid", 2),
        ("reduce k545.mid -o score.pdf --one-track", "--one-track does not apply to PDF", 2),
        ("reduce songs -o out --first-bar=-1", "from 0 to 99,999", 2),
        ("notes k545.mid --keep-voice 1 --remove-voice 1", "both kept and removed", 2),
        ("figure k545.mid -o out.svg --kind curves --preset skyline", "this recipe has none", 2),
        ("symbols study.particella", "this is a project", 1),
        ("classify gone", "gone: no such file", 1),
        ("cluster k545.mid --split 99 -k 2", "there is no bar 99", 1),
        ("classify songs songs --jobs 1", "its own nearest theme", 1),
    ],
)
def test_a_refusal_names_the_real_cause(run, line, cause, status):
    assert_refused(run(*line.split()), cause, status)


def test_a_figure_is_of_the_reduction_even_if_its_option_repeats_a_default(run):
    for name, option in {"unit": "--unit=seconds", "preset": "--preset=balanced"}.items():
        assert run("figure", "k545.mid", "--kind=indices", option, "-o", f"{name}.svg")[0] == 0
    assert Path("unit.svg").read_bytes() == Path("preset.svg").read_bytes()


def test_an_output_that_ends_in_a_slash_is_a_folder(run):
    assert run("reduce", "k545.mid", "-o", "new/", "--preset", "original")[0] == 0
    assert len(read("new/k545.mid")) == len(read("k545.mid"))


def test_indexing_one_file_does_not_empty_a_folders_index(run):
    run("index", "songs", "-o", "songs.index", "--jobs", 1)
    assert_refused(run("index", "songs/theme.mid", "-o", "songs.index"), "would drop all its others")
    assert len(Index.load("songs.index")) == 6


def test_a_bad_query_is_named_by_its_path(run):
    run("index", "k545.mid", "-o", "one.index")
    Path("hummed/monday").mkdir(parents=True)
    Path("hummed/monday/1.mid").write_text("text")
    assert_refused(run("search", "one.index", "hummed"), "monday/1.mid: this is not a MIDI file")


@on_linux
def test_linked_folders_are_searched_once():
    Path("all/real").mkdir(parents=True)
    shutil.copy("k545.mid", "all/real")
    for link, target in {"a": "real", "b": "../songs", "c": "../songs", "up": "..", "real/top": ".."}.items():
        Path("all", link).symlink_to(target)
    assert list(find_pieces("all")) == [*(f"b/{name}" for name in find_pieces("songs")), "real/k545.mid"]


@on_linux
def test_a_folder_that_cannot_be_searched_is_named_and_the_rest_are_done():
    Path("songs/locked").mkdir(mode=0)
    status, output, messages = in_own_process("notes", "songs", "--jobs", 1, before=AS_A_USER)
    Path("songs/locked").rmdir()
    assert (status, messages) == (1, "particella: locked: permission denied.\n")
    assert len({row["file"] for row in table(output)}) == 6


@on_linux
def test_a_read_only_file_is_not_replaced():
    Path("kept.mid").write_text("earlier work")
    Path("kept.mid").chmod(0o444)
    assert_refused(in_own_process("reduce", "k545.mid", "-o", "kept.mid", before=AS_A_USER), "read-only")
    assert Path("kept.mid").read_text() == "earlier work"


@on_linux
def test_a_private_file_stays_private_when_replaced():
    Path("recipe.toml").chmod(0o600)
    write_bytes("recipe.toml", b"new", file_kinds.RECIPE)
    assert Path("recipe.toml").stat().st_mode & 0o777 == 0o600


@on_linux
def test_a_pdf_on_a_full_disk_gets_one_sentence():
    before = f"import matplotlib.font_manager\n{capped(FSIZE=1000)}"
    assert_refused(in_own_process("figure", "k545.mid", "-o", "out.pdf", before=before), "file too large")


def test_closed_streams_do_not_stop_the_work():
    closed = "sys.stdout = sys.stderr = None"
    assert in_own_process("reduce", "songs", "-o", "out", "--jobs", 1, before=closed)[0] == 0
    assert len(find_pieces("out")) == 6


def test_running_out_of_memory_gets_one_sentence(run, monkeypatch):
    monkeypatch.setattr("particella.core.formats.reading.read_bytes", lambda path: bytes(2**60))
    assert_refused(run("notes", "k545.mid"), "not enough memory")


@on_linux
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, -signal.SIGINT), (signal.SIGTERM, 143)])
def test_a_signal_while_writing_leaves_no_file_and_no_message(ending, status):
    script = (
        "import signal, sys, wave; from particella.app.main import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"wave.Wave_write.writeframesraw = lambda *_: signal.raise_signal({ending:d})\n"
        "sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "render", "k545.mid", "-o", "audio/out.wav"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr, os.listdir("audio")) == (status, b"", [])  # noqa: PTH208


def test_two_folders_with_the_same_names_are_not_taken_for_one_set(run):
    run("reduce", "songs", "-o", "tunes", "--preset", "main-line", "--jobs", 1)
    matrix = distances("tunes", "songs", jobs=1)
    assert matrix.rows == matrix.columns and classify(matrix).nearest["ode-to-joy.mid"] == "ode-to-joy.mid"
    with pytest.raises(ParticellaError, match="one set of pieces"):
        cluster(matrix, 2)


def test_bars_from_numpy_give_the_same_files():
    reduction = reduce(read("k545.mid"), "skyline")
    for name, bars in {"plain": (3, 4), "numpy": tuple(np.array([3, 4]))}.items():
        reduction.save(f"{name}.mid", ExportOptions(bars))
        save_figure(reduction, f"{name}.svg", bars=bars)
    for suffix in ("mid", "svg"):
        assert Path(f"numpy.{suffix}").read_bytes() == Path(f"plain.{suffix}").read_bytes()


def test_weights_may_be_given_by_name_and_a_citations_recipe_as_a_preset():
    assert reduce(read("k545.mid"), "entropy-4", weights={"rhythm": 2}).recipe.weights == (0, 2, 0)
    assert "Madsen" in citations("skyline")[1]


def test_data_is_cited_once_with_all_that_it_served_for():
    (asap,) = [line for line in citations("skyline", notation=True, beats=True) if "ASAP" in line]
    assert asap.startswith("Test data (beats, spelling): ")
    assert not any(" data (" in line for line in citations("entropy-4", ["ppm"]))


def test_windows_checks_options_against_the_recipe_of_a_project(run):
    Project(reduce(read(EXAMPLES / "k545.mid"), "entropy-3")).save("study.particella")
    status, table, _ = run("windows", "study.particella", "--threshold", "pitch=0.2")
    assert status == 0 and len(table.splitlines()) > 20

"""The command line, given what goes wrong in real life: one sentence or the right result, and no loss."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import mido
import pytest

from particella.core import read
from particella.core.support.files import MAX_FILE_BYTES
from particella.resources import EXAMPLES
from tests.support.builders import QUARTER, midi_bytes, tune
from tests.support.midi_cases import BASS, PLAIN, chunk, melody, smf, track

BAND = (EXAMPLES / "band.mid").read_bytes()
COMMANDS = ["reduce", "notes", "windows"]
ENTROPY = ("--preset", "entropy-4")
ODD_NAMES = ["two words", "Dvořák – 交響曲", "=1+1", "R&B, 'live'; $HOME %s {0}"]
if os.name == "posix":
    ODD_NAMES.append('<b>"bold"<br>\nand more')
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")


@pytest.fixture
def piece(tmp_path):
    (tmp_path / "band.mid").write_bytes(BAND)
    return tmp_path / "band.mid"


def in_own_process(*arguments, before="", after="", stdout=subprocess.PIPE):
    lines = (
        "import sys",
        "from particella.app.main import main",
        before,
        "code = main()",
        after,
        "sys.exit(code)",
    )
    command = [sys.executable, "-B", "-c", "\n".join(lines), *map(str, arguments)]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", timeout=300)
    return done.returncode, done.stdout, done.stderr


def capped(**limits):
    calls = (f"resource.setrlimit(resource.RLIMIT_{name}, ({n}, {n}))" for name, n in limits.items())
    return "\n".join(["import resource", *calls])


def assert_refused(result, cause, status=1):
    assert result[0] == status and not result[1]
    assert cause in result[2] and result[2].count("\n") == 1, result[2]


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--hop=1e-9", "hop must be a number from 0.001"),
        ("--hop=11", "longer than the window"),
        ("--window=inf", "window must be a number"),
        ("--threshold=nan", "from 0 to 1, not nan"),
        ("--threshold=60", "from 0 to 1"),
        ("--threshold=melody=0.5", "no measure 'melody'"),
    ],
)
def test_an_impossible_setting_is_wrong_usage(run, piece, command, option, cause):
    assert_refused(run(command, piece, "-o", piece.with_name("out"), *ENTROPY, option), cause, 2)
    assert list(piece.parent.iterdir()) == [piece]


def test_windows_of_a_recipe_without_entropy_are_wrong_usage(run, piece):
    assert_refused(run("windows", piece, "--preset", "skyline"), "this recipe has none", 2)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "link",
    [
        None,
        os.link,
        pytest.param(os.symlink, marks=pytest.mark.skipif(os.name == "nt", reason="needs a privilege")),
    ],
)
def test_the_input_is_never_overwritten_under_any_name(run, piece, command, link):
    output = piece.with_name("other.mid") if link else piece
    if link:
        link(piece, output)
    assert_refused(run(command, piece, "-o", output, *ENTROPY), "overwrite the input")
    assert piece.read_bytes() == BAND


def test_a_folders_table_does_not_overwrite_one_of_its_pieces(run, piece):
    assert_refused(run("notes", piece.parent, "-o", piece, *ENTROPY), "overwrite the input")
    assert piece.read_bytes() == BAND


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_input_is_named(run, tmp_path, command):
    result = run(command, tmp_path / "gone.mid", "-o", tmp_path / "out", *ENTROPY)
    assert_refused(result, "gone.mid: no such file")


@on_linux
@pytest.mark.parametrize("command", ["reduce", "notes"])
def test_running_out_of_space_leaves_the_earlier_output_whole(piece, command):
    output = piece.with_name("out.mid" if command == "reduce" else "out.csv")
    output.write_text("earlier work")
    result = in_own_process(command, piece, "-o", output, *ENTROPY, before=capped(FSIZE=1000))
    assert_refused(result, f"{output.name}: file too large")
    assert output.read_text() == "earlier work" and len(list(piece.parent.iterdir())) == 2


@on_linux
@pytest.mark.parametrize("command", ["notes", "symbols"])
def test_a_full_disk_under_standard_output_is_not_blamed_on_the_piece(piece, command, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with Path("/dev/full").open("w") as full:
        assert_refused(in_own_process(command, piece, stdout=full), "the output: No space left on device")


def test_a_reader_that_stops_early_causes_no_message(piece):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert in_own_process("notes", piece, *ENTROPY, stdout=pipe)[2] == ""


@on_linux
def test_a_read_only_folder_is_reported(piece):
    piece.parent.chmod(0o555)
    # Root may write anywhere until it gives up its capabilities.
    as_a_user = (
        "import ctypes; ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522), (ctypes.c_int * 6)())"
    )
    result = in_own_process("reduce", piece, "-o", piece.with_name("out.mid"), *ENTROPY, before=as_a_user)
    piece.parent.chmod(0o755)
    assert_refused(result, "out.mid: permission denied")


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_file_name_gives_the_same_export_and_is_quoted_whole(run, piece, name):
    odd = piece.with_name(f"{name}.MID")
    odd.write_bytes(BAND)
    for source in (piece, odd):
        assert run("reduce", source, "-o", f"{source}.mid", *ENTROPY)[0] == 0
    assert odd.with_name(f"{odd.name}.mid").read_bytes() == piece.with_name("band.mid.mid").read_bytes()
    names = {row["file"] for row in table(run("notes", odd, *ENTROPY)[1])}
    assert names == {"'" * name.startswith("=") + odd.name}


@on_linux
def test_a_name_in_an_old_encoding_is_read(piece):
    old = piece.rename(piece.with_name(os.fsdecode(b"Faur\xe9.mid")))
    status, output, _ = in_own_process("notes", old, *ENTROPY)
    assert status == 0 and table(output)[0]["file"] == "Faur?.mid"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_in_a_folder_is_named_and_the_rest_are_listed(tmp_path, jobs):
    (tmp_path / "deep").mkdir()
    files = {"a.mid": PLAIN, "deep/bad.mid": b"text", "deep/cut.MID": PLAIN[: -len(BASS) + 12]}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    status, output, messages = in_own_process("notes", tmp_path, *ENTROPY, "--jobs", jobs)
    assert status == 1
    assert [row["file"] for row in table(output)] == ["a.mid"] * 5 + ["deep/cut.MID"] * 4
    assert "deep/bad.mid: this is not a MIDI file." in messages and "deep/cut.MID: Track 3 of 3" in messages


@on_linux
@pytest.mark.parametrize(
    "arguments", [("reduce",), ("reduce", *ENTROPY, "--hop=0.001"), ("windows", *ENTROPY)]
)
def test_a_note_months_after_the_rest_costs_no_memory(tmp_path, arguments):
    slowly, three_months = [(0, mido.MetaMessage("set_tempo", tempo=16_000_000))], 500_000 * QUARTER
    source = tmp_path / "late.mid"
    source.write_bytes(midi_bytes([*tune([60, 62, 67, 64]), (three_months, QUARTER, 72)], slowly))
    assert read(source).duration_seconds > 90 * 86_400
    result = in_own_process(*arguments, source, "-o", tmp_path / "out", before=capped(DATA=2**28, CPU=10))
    assert (result[0], result[2]) == (0, "")
    assert (tmp_path / "out").stat().st_size < 10_000


PAST_A_LIMIT = {
    "64 MB": lambda: PLAIN.ljust(MAX_FILE_BYTES + 1),
    "5,000,000 notes": lambda: smf(chunk(b"MTrk", b"\0\x90\x3c\x40" + b"\1\x3c\x40" * 5_000_000)),
    "16,000,000 events": lambda: smf(chunk(b"MTrk", b"\0\xb0\7\0" + b"\1\7\0" * 16_000_000)),
    "1,500,000 meta": lambda: smf(chunk(b"MTrk", b"\0\xd0\0" + b"\1\0" * 30_000_000)),
    "32,767 tracks": lambda: smf(chunk(b"MTrk", b"") * 7_000_000, count=1),
    "4,096 voices": lambda: smf(*[track(*melody(60))] * 4097),
    "for years": lambda: smf(track(*melody(60, ticks=2**28 - 1)), division=1),
}


@on_linux
@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_within_caps_on_memory_and_time(tmp_path, limit):
    source = tmp_path / "huge.mid"
    source.write_bytes(PAST_A_LIMIT[limit]())
    result = in_own_process("reduce", source, "-o", tmp_path / "out.mid", before=capped(DATA=2**29, CPU=15))
    source.unlink()
    assert_refused(result, limit)


@pytest.mark.parametrize("command", ["reduce", "notes"])
def test_commands_import_no_qt(piece, command):
    check = "print(*{name.partition('.')[0] for name in sys.modules})"
    status, output, _ = in_own_process(command, piece, "-o", piece.with_name("out"), after=check)
    assert status == 0 and "numpy" in output.split()
    assert not {"PySide6", "shiboken6", "pyqtgraph"} & set(output.split())

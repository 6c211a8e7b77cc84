import csv
import io
import math
from dataclasses import replace

import numpy as np
import pytest
from mido import MetaMessage
from pytest import approx

from particella.core import ParticellaError, read, reduce
from particella.core.formats.midi.reader import parse_midi
from particella.core.reports import tables
from particella.core.reports.csv_text import save_csv, write_csv
from particella.resources import EXAMPLES
from tests.support import oracle
from tests.support.builders import QUARTER, make_score, midi_bytes, tune


def rows_of(save, reduction, folder):
    save(reduction, folder / "table.csv")
    with (folder / "table.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def read_back(*values):
    stream = io.StringIO(newline="")
    write_csv(stream, values, [values])
    header, row = csv.reader(io.StringIO(stream.getvalue(), newline=""))
    assert header == row
    return row


def test_text_that_a_spreadsheet_would_run_stays_text():
    formulas = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", "-1.mid"]
    assert read_back(*formulas) == [f"'{formula}" for formula in formulas]


def test_numbers_stay_numbers_and_missing_ones_are_empty():
    values = -3, np.float64(-0.5), "-0.250", "-1e-05", np.int16(7), None, math.nan
    assert read_back(*values) == ["-3", "-0.5", "-0.250", "-1e-05", "7", "", ""]


def test_quotes_commas_and_line_breaks_survive():
    names = ['Sonata "Tempest", 1', "one\ntwo", "one\rtwo", "a;=b", "Dvořák"]
    assert read_back(*names) == names


def test_a_saved_file_tells_excel_that_it_is_utf_8(tmp_path):
    save_csv(tmp_path / "a.csv", ["file"], [["Fauré"]])
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbffile\nFaur\xc3\xa9\n"


def test_only_a_file_that_is_not_ascii_has_a_byte_order_mark_however_late_its_accent(tmp_path):
    rows, lines = [["Liszt"]] * 50_000, "file\n" + "Liszt\n" * 50_000
    save_csv(tmp_path / "a.csv", ["file"], rows)
    assert (tmp_path / "a.csv").read_bytes() == lines.encode("ascii")
    save_csv(tmp_path / "a.csv", ["file"], [*rows, ["Fauré"]])
    assert (tmp_path / "a.csv").read_bytes() == f"{lines}Fauré\n".encode("utf-8-sig")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_note_is_given_in_ticks_seconds_bars_and_beats(tmp_path):
    notes = [(0, QUARTER, 72, 1, 3), (0, QUARTER, 60, 1, 3), (3.5 * QUARTER, QUARTER / 2, 62, 1, 3)]
    extra = [(0, MetaMessage("time_signature", numerator=3)), (0, MetaMessage("set_tempo", tempo=10**6))]
    score = replace(parse_midi(midi_bytes(notes, extra)), name="=Fauré, 1.mid")
    rows = rows_of(tables.save_notes, reduce(score, "skyline"), tmp_path)
    assert (
        ",".join(rows[0])
        == "file,track,channel,pitch,onset_tick,onset,duration,fate,bar,beat,quarter,quarters,name"
    )
    assert [" ".join(row.values()) for row in rows] == [
        "'=Fauré, 1.mid 1 3 72 0 0 1 kept 1 1 0 1 C5",
        "'=Fauré, 1.mid 1 3 60 0 0 1 skyline 1 1 0 1 C4",
        "'=Fauré, 1.mid 1 3 62 1680 3.5 0.5 kept 2 1.5 3.5 0.5 D4",
    ]


def test_a_notes_value_is_the_best_of_its_windows_and_empty_below_the_skyline(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_ROWS", 50)
    reduction = reduce(read(EXAMPLES / "k545.mid"), "entropy-3")
    rows = rows_of(tables.save_notes, reduction, tmp_path)
    best = {}
    for segment in oracle.analyse(reduction.score, reduction.recipe)[1]:
        for note in segment.notes:
            best[note.number] = np.maximum(best.get(note.number, 0), segment.entropies)
    assert [row["fate"] for row in rows] == oracle.fates(reduction.score, reduction.recipe)
    assert [int(row["pitch"]) for row in rows] == reduction.score.pitch.tolist()
    for number, row in enumerate(rows):
        cells = [row["pitch_entropy"], row["rhythm"], row["joint"]]
        assert list(map(float, cells)) == approx(best[number], abs=1e-8) if number in best else not any(cells)


def test_every_window_that_holds_a_note_has_a_row(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_ROWS", 50)
    reduction = reduce(read(EXAMPLES / "band.mid"), "entropy-2", hop=0.3)
    columns = "track", "channel", "start", "end", "notes", "H_C", "H_D", "H_CD", "mixed"
    rows = [
        [float(row[name]) for name in columns] for row in rows_of(tables.save_windows, reduction, tmp_path)
    ]
    assert rows == [
        approx([*voice, float(start), float(start + 4), len(notes), *bits, (bits[1] + bits[2]) / 2], abs=1e-8)
        for voice, start, notes, bits in oracle.analyse(reduction.score, reduction.recipe)[1]
    ]


def test_windows_of_one_bar_each_start_on_a_first_beat(tmp_path):
    reduction = reduce(read(EXAMPLES / "k545.mid"), "entropy-1", window=4, hop=4, unit="quarters")
    rows = rows_of(tables.save_windows, reduction, tmp_path)
    assert [(row["bar"], row["beat"]) for row in rows] == [(str(bar), "1") for bar in range(1, 13)] * 2


@pytest.mark.parametrize(
    ("preset", "settings", "cause"),
    [("entropy-4", {"window": 50_000, "hop": 0.001}, "limit is 10,000,000"), ("skyline", {}, "has none")],
)
def test_a_table_of_windows_is_refused_before_a_file_is_made(preset, settings, cause, tmp_path):
    reduction = reduce(make_score(tune([60], start=10**8)), preset, **settings)
    with pytest.raises(ParticellaError, match=cause):
        tables.save_windows(reduction, tmp_path / "windows.csv")
    assert not list(tmp_path.iterdir())


def test_a_piece_with_no_notes_gives_only_the_header(tmp_path):
    for save in (tables.save_notes, tables.save_windows):
        assert rows_of(save, reduce(make_score([]), "entropy-4"), tmp_path) == []
        assert "file,track" in (tmp_path / "table.csv").read_text("utf-8")

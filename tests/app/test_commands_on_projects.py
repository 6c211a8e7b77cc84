"""Commands give what the window showed when a project was saved."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from particella.core import Project, Version, harmony, read, reduce
from particella.core.analysis.harmony import editing
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.splitting import named_ranges
from tests.support.motifs import write_mottos
from tests.tools.make_variations import write_sections


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


@pytest.fixture
def study(tmp_path):
    """A set that has been split, with its variations renamed and in reverse order."""
    write_sections(path := tmp_path / "set.mid", ("Tema", "Var. I", "Var. II"))
    theme, first, second = (bars for _, bars in named_ranges(read(path), "markers"))
    pieces = (
        PieceRef(path, True, theme, name="Air"),
        PieceRef(path, bars=second, name="Minore"),
        PieceRef(path, bars=first, name="Double"),
    )
    Project(reduce(read(path)), pieces=pieces).save(tmp_path / "study.particella")
    return tmp_path / "study.particella"


def test_a_chart_has_the_names_and_the_order_of_the_project(run, study):
    status, output, _ = run("chart", study)
    assert (status, list(dict.fromkeys(column(output, "title")))) == (0, ["Minore", "Double"])
    _, of_the_file, _ = run("chart", "set.mid", "--split", "markers")
    assert sorted(column(output, "melody")) == sorted(column(of_the_file, "melody"))


@pytest.mark.parametrize("kind", ["chart", "matrix"])
def test_a_figure_draws_the_pieces_in_compare(run, study, kind):
    assert run("figure", study, "--kind", kind, "-o", "out.svg")[0] == 0
    assert "Minore" in Path("out.svg").read_text(encoding="utf-8")


def test_options_that_would_contradict_the_list_are_refused(run, study):
    status, _, message = run("compare", study, "--split", "markers")
    assert status == 2 and "its own sections" in message


def test_a_motif_is_found_in_the_bars_of_the_project(run, tmp_path):
    Project(reduce(read(write_mottos(tmp_path / "mottos.mid"), first_bar=101))).save("study.particella")
    status, output, _ = run("motif", "study.particella", "G4 G4 G4 Eb4")
    assert (status, column(output, "bar")[0]) == (0, "101")
    assert "no pieces in Compare" in run("chart", "study.particella")[2]


def test_harmony_takes_the_corrected_chords_of_a_version(run, study):
    plain = reduce(read("set.mid"))
    corrections = editing.retyped(harmony(plain.score), 0, "viio7")
    version = Version.of("odd", plain)
    version = version._replace(tuning=replace(version.tuning, corrections=corrections))
    Project(plain, versions=(version,)).save(study)
    assert column(run("harmony", study, "--from-version", "odd")[1], "figure")[0] == "viio7"
    assert column(run("harmony", study)[1], "figure")[0] != "viio7"

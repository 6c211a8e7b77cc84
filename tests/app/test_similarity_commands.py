import csv
import io
import shutil
from pathlib import Path

import pytest

from particella.core.formats.reading import read
from particella.core.model.sections import excerpt
from particella.core.reduction.reduce import reduce
from tests.support import similarity_oracle as oracle
from tests.support.builders import midi_bytes, tune
from tests.tools.make_variations import VARIATIONS, write_sections, write_works

THEME, IN_G = VARIATIONS / "theme.mid", VARIATIONS / "var2-in-G.mid"


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def test_symbols_filters_cuts_and_reduces_only_when_asked(run):
    score = read(IN_G)
    for options, expected in (
        ((), oracle.indices(score)),
        (("--median", 5), oracle.indices(score, 5)),
        (("--bars", "3-4"), oracle.indices(excerpt(score, (3, 4)))),
        (("--preset", "entropy-1"), oracle.indices(reduce(score, "entropy-1").reduced)),
    ):
        assert list(map(int, run("symbols", IN_G, *options)[1].split())) == expected


def test_compare_has_the_input_as_rows_and_the_other_as_columns(run):
    status, out, err = run("compare", VARIATIONS, THEME, "--method", "bzip2", "--oti", "--median", 3)
    header, *table = rows(out)
    assert (status, header, err, len(table)) == (0, ["file", "theme.mid"], "", 6)
    expected = oracle.ncd(read(IN_G), read(THEME), "bzip2", 3, True)
    assert float(dict(table)[IN_G.name]) == pytest.approx(expected, abs=1e-6)


def test_pieces_that_cannot_be_compared_are_named_and_left_out(run):
    folder = Path(shutil.copytree(VARIATIONS, "pieces"))
    (folder / "drums.mid").write_bytes(midi_bytes(tune([36, 38], channel=9)))
    (folder / "text.mid").write_text("not music")
    shutil.copy(THEME, folder / "=1+1.mid")
    status, out, err = run("compare", folder)
    assert (status, len(rows(out)), rows(out)[1][0]) == (1, 8, "'=1+1.mid")
    assert "drums.mid: there are no pitched notes" in err
    assert err.count("text.mid") == 1


def test_matching_bars_are_listed_with_their_transposition(run):
    _, out, err = run("compare", THEME, IN_G, "--match", "--bars", "5-12")
    assert [row[:3] for row in rows(out)[1:]] == [[str(bar), str(bar), "-5"] for bar in range(5, 13)]
    assert "bars 5–12, 5 semitones lower" in err


def test_a_folder_for_each_work_is_classified_and_clustered_with_scores(run, tmp_path):
    write_works(tmp_path)
    _, out, err = run("classify", ".")
    assert {(row[0][:3], row[1], row[3]) for row in rows(out)[1:]} == {
        ("ode", "ode/theme.mid", "yes"),
        ("ah/", "ah/theme.mid", "yes"),
    }
    assert err == "accuracy 1.000, precision 1.000, recall 1.000, F 1.000\n"
    confusion = rows(run("classify", ".", "--table", "confusion")[1])
    assert confusion == [["work", "ah", "ode"], ["ah", "4", "0"], ["ode", "0", "1"]]
    assert rows(run("cluster", ".", "--table", "scores")[1])[1] == ["2", "7", "1.0"]


@pytest.mark.parametrize("at", ["markers", "13,25"])
def test_a_file_is_split_into_its_theme_and_variations(run, tmp_path, at):
    write_sections(tmp_path / "all.mid")
    assert [row[:2] for row in rows(run("classify", "all.mid", "--split", at)[1])[1:]] == [
        ["all.mid, bars 13–24", "all.mid, bars 1–12"],
        ["all.mid, bars 25–36", "all.mid, bars 1–12"],
    ]


def test_a_table_is_saved_but_never_over_an_input(run):
    shutil.copy(THEME, "a.mid")
    assert run("compare", "a.mid", THEME, "-o", "out.csv") == (0, "", "")
    assert Path("out.csv").read_text("utf-8-sig") == "file,theme.mid\na.mid,0.0\n"
    assert run("compare", "a.mid", "-o", "a.mid")[0] == 1
    assert Path("a.mid").read_bytes() == THEME.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("symbols", THEME, "--median", 4), 2, "odd number"),
        (("symbols", VARIATIONS), 1, "is a folder"),
        (("compare", THEME, "--oti"), 2, "only to the methods ppm and bzip2"),
        (("compare", THEME, "--split", "here"), 2, "not the word markers"),
        (("compare", THEME, "--split", "markers"), 1, "theme.mid: the piece has no markers"),
        (("compare", THEME, "--bars", "40-50"), 1, "theme.mid: there is no bar 40"),
        (("compare", THEME, "missing.mid"), 1, "missing.mid: no such file"),
        (("compare", THEME, "--match"), 2, "two files"),
        (("classify", IN_G), 2, "give the themes"),
        (("classify", VARIATIONS, "--table", "scores"), 1, "several works"),
        (("cluster", VARIATIONS, "-k", 7), 2, "from 1 to the number of pieces, 6"),
        (("cluster", VARIATIONS, "--seed", 1), 2, "only to --algorithm k-medians"),
    ],
)
def test_a_request_that_cannot_be_met_names_its_cause(run, arguments, status, cause):
    found, out, err = run(*arguments)
    assert (found, out) == (status, "")
    assert cause in err


def test_named_sections_keep_their_order_in_the_chart_its_figure_and_the_matching_bars(run, tmp_path):
    write_sections(tmp_path / "all.mid")
    named = "--split", "Theme=1-12, Var. 2=25-36; Var. 1=13-24"
    status, out, _ = run("chart", "all.mid", *named)
    lines = out.splitlines()
    assert (status, lines[0]) == (0, "file,title,bar,first_bar,last_bar,transposition,melody,bass,harmony")
    assert lines[2] == '"all.mid, bars 25–36",Var. 2,2,26,26,0,1.0,1.0,1.0' and len(lines) == 1 + 2 * 12
    status, out, said = run("compare", "all.mid", "--match", *named)
    assert out.splitlines()[1].startswith("1,25,0,") and out.splitlines()[-1].endswith("Var. 1")
    assert said.startswith("Theme, bars 1–12, best matches Var. 2, bars 25–36")
    for kind in ("chart", "matrix", "indices"):
        assert run("figure", "all.mid", "--kind", kind, "-o", f"{kind}.svg", *named)[0] == 0
        assert ">Var. 2<" in (tmp_path / f"{kind}.svg").read_text("utf-8")

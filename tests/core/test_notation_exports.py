"""The files that a reduction is exported as, from Python and from the command line."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from particella.core import ExportOptions, ParticellaError, read, reduce, reduce_folder
from particella.core.batch.report import FileStatus
from particella.core.reduction.export import EXPORT_FORMATS
from particella.core.support.file_kinds import kind_by_content
from particella.resources import EXAMPLES
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.exports import (
    bars_that_do_not_add_up,
    exported,
    kern,
    notes_of,
    read_back,
    read_kern,
    schema_errors,
    tree_of,
    without,
)
from tests.support.musicxml import direction, quarters, solo

SYMPHONY = EXAMPLES / "beethoven-5.krn"
CASES = Path(__file__).parents[1] / "cases" / "notation"
SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '<b>Tom & "Jerry"</b> $x^2$ ]]>'


@pytest.fixture(scope="module")
def reduction():
    return reduce(read(SYMPHONY))


def svg_words(data):
    return [text.text.strip() for text in ElementTree.fromstring(data).iter(f"{SVG}text")]


@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_the_suffix_chooses_the_format_and_the_bytes_are_reproducible(reduction, tmp_path, name):
    reduction.save(tmp_path / f"out.{name.upper()}")
    data = (tmp_path / f"out.{name.upper()}").read_bytes()
    assert kind_by_content(data[:4096]) == EXPORT_FORMATS[name].kind
    assert data == exported(reduction, name)


@pytest.mark.parametrize(("first_bar", "tempo"), [(1, "Allegro con brio"), (6, "(Allegro con brio)")])
def test_an_excerpt_recalls_its_tempo_in_brackets(reduction, tmp_path, first_bar, tempo):
    reduction.save(tmp_path / "bars.musicxml", ExportOptions(bars=(first_bar, 12)))
    words = [one.text for one in ElementTree.parse(tmp_path / "bars.musicxml").iter("words")]
    assert [text for text in words if "Allegro" in text] == [tempo]


@pytest.mark.parametrize("name", ["musicxml", "mxl", "mei"])
def test_a_score_reads_back_with_its_title_and_its_kept_notes(reduction, name):
    again = read_back(exported(reduction, name))
    assert notes_of(again) == notes_of(reduction.reduced)
    assert (again.title, again.composer) == ("Symphony No. 5, opening", "Ludwig van Beethoven")


@pytest.mark.parametrize("case", ["xml-octave-change", "xml-tie-between-voices", "kern-transposition-change"])
def test_mei_keeps_transpositions_and_ties_between_layers(case):
    score = read(next(CASES.glob(f"{case}.*")))
    assert notes_of(read_back(exported(without(score), "mei"))) == notes_of(score)


def test_a_change_of_instrument_inside_a_bar_leaves_the_notes_before_it_in_mei():
    again = read_back(
        exported(without(read(CASES / "xml-transposition-changes-inside-bar.musicxml"), 1), "mei")
    )
    assert again.pitch.tolist() == [70, 69]


def test_an_excerpt_restates_the_dynamic_in_force():
    score = read_kern("**kern\t**dynam\n=1\t=1\n1c\tfp\n=2\t=2\n1d\t.\n=3\t=3\n1e\tf\n*-\t*-")
    trees = [tree_of(without(score), bars=(first, 3)) for first in (1, 2, 3)]
    marks = [[mark.tag for mark in tree.iterfind(".//dynamics/*")] for tree in trees]
    assert marks == [["fp", "f"], ["p", "f"], ["f"]]


def test_a_page_draws_a_tie_between_layers():
    tied = (CASES / "xml-tie-between-voices.musicxml").read_bytes()
    untied = re.sub(rb"<tied? [^>]*>", b"", tied)
    with_tie, without_tie = (
        exported(without(read_back(data)), "svg").count(b"<path") for data in (tied, untied)
    )
    assert with_tie == without_tie + 1


def test_a_midi_file_keeps_its_pitches_and_its_drums():
    score = read(EXAMPLES / "band.mid")
    again = read_back(exported(without(score)))
    for is_drum in (False, True):
        ours, theirs = (one.select(one.is_drum == is_drum) for one in (score, again))
        assert notes_of(theirs, ["pitch"]) == notes_of(ours, ["pitch"]) and len(ours)


def test_an_export_records_its_source_its_recipe_and_its_options(reduction):
    stamp = json.loads(tree_of(reduction, bars=(1, 5), one_track=True).findtext(".//miscellaneous-field"))
    assert stamp["source_sha256"] == reduction.score.sha256 and stamp["recipe"] == reduction.recipe.to_dict()
    assert stamp["export"] == {"bars": [1, 5]}
    for name in ("mei", "pdf", "svg"):
        assert reduction.score.sha256.encode() in exported(reduction, name, bars=(1, 2))


def test_users_text_stays_text():
    reduction = without(replace(kern("1c"), title=f"{HOSTILE}\x01", composer=HOSTILE))
    assert tree_of(reduction).findtext(".//work-title").strip() == HOSTILE
    assert svg_words(exported(reduction, "svg")).count(HOSTILE) == 2
    assert read_back(exported(reduction, "mei")).composer == HOSTILE


def test_only_a_page_that_lacks_notes_calls_itself_a_reduction():
    score = kern("2c 2d | 1e")
    assert "Reduction, bars 1–2" in svg_words(exported(without(score, 1), "svg", bars=(1, 2)))
    assert "Bars 1–2" in svg_words(exported(without(score), "svg", bars=(1, 2)))


def test_a_pdf_says_when_no_font_has_a_letter(tmp_path):
    reduction = without(replace(kern("1c"), title="\N{EGYPTIAN HIEROGLYPH A001}"))
    assert "No installed font" in reduction.save(tmp_path / "out.pdf")[0]


def test_pages_have_the_chosen_size_and_larger_staves_take_more_of_them(reduction):
    def pages(**options):
        root = ElementTree.fromstring(exported(reduction, "svg", page="200x150", grey=True, **options))
        count = sum(group.get("id", "").startswith("page-") for group in root.iter(f"{SVG}g"))
        width, height = (float(root.get(side).removesuffix("pt")) * 25.4 / 72 for side in ("width", "height"))
        assert (width, height) == pytest.approx((200, 150 * count))
        return count

    assert 1 <= pages(staff_size=2.5) < pages(staff_size=6)


def test_a_notebook_shows_a_result_as_notation(reduction):
    assert "Violin 1" in svg_words(reduction._repr_svg_().encode())


def test_a_cancelled_export_leaves_no_file(reduction, tmp_path):
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reduction.save(tmp_path / "out.pdf", progress=cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["musicxml", "pdf"])
def test_a_folder_run_knows_its_own_exports(tmp_path, name):
    (tmp_path / "in").mkdir()
    shutil.copy(SYMPHONY, tmp_path / "in")
    statuses = [
        reduce_folder(tmp_path / "in", tmp_path / "out", preset, jobs=1, format=name)[0].status
        for preset in ("main-line", "main-line", "melody")
    ]
    assert statuses == [FileStatus.REDUCED, FileStatus.UP_TO_DATE, FileStatus.REDUCED]
    assert (tmp_path / "out" / f"beethoven-5.krn.{name}").exists()


def test_a_pdf_needs_no_qt(tmp_path):
    code = "from particella.app.main import main, sys; print(main(sys.argv[1:]), 'PySide6' in sys.modules)"
    arguments = ["reduce", SYMPHONY, "-o", tmp_path / "é.pdf", "--bars=1-5"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.stdout.endswith("0 False\n") and (tmp_path / "é.pdf").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o out.pdf --page quarto", "is not a page size"),
        ("-o out.pdf --page 10x10", "from 100 to 1200 mm"),
        ("-o out.pdf --staff-size nan", "from 2 to 12 mm"),
        ("-o out.MSCZ", "cannot be a .mscz file; end its name in .mid, .musicxml"),
        ("-o out.mid --grey", "--grey does not apply to MIDI"),
        ("-o out.musicxml --page a3", "--page does not apply to MusicXML"),
        ("-o out.mid --format pdf", "--format applies to a folder"),
    ],
)
def test_a_wrong_option_is_refused_with_its_cause(run, options, cause):
    status, _, message = run("reduce", SYMPHONY, *options.split())
    assert status == 2 and cause in message


def test_options_are_stored_and_read_again():
    options = ExportOptions((3, 9), grey=True, page="a3-landscape", staff_size=5.5)
    assert ExportOptions.from_dict(options.to_dict()) == options
    with pytest.raises(ParticellaError, match="staff_size must be a number"):
        ExportOptions.from_dict({"staff_size": "large"})


@needs_corpora
def test_every_feature_of_the_musicxml_suite_is_exported_valid_and_whole():
    pytest.importorskip("lxml")
    for path in sorted((CORPORA / "notation/musicxml-suite").glob("*.*ml")):
        try:
            score = read(path)
        except ParticellaError:
            continue  # a few are invalid on purpose
        reduction = without(score, *range(0, len(score), 3))
        data = exported(reduction)
        assert not schema_errors(data) and not bars_that_do_not_add_up(data), path.name
        assert notes_of(read_back(data)) == notes_of(reduction.reduced), path.name


def test_a_tempo_is_written_inside_its_metronome_mark(tmp_path):
    reduce(read(EXAMPLES / "k545.mid")).save(tmp_path / "out.musicxml")
    root = ElementTree.parse(tmp_path / "out.musicxml").getroot()
    (mark,) = (one for one in root.iter("direction") if one.find(".//metronome") is not None)
    assert float(mark.find("sound").get("tempo")) == pytest.approx(132)
    assert root.find(".//measure/sound[@tempo]") is None


def test_words_that_belong_to_a_dynamic_stand_in_one_mark_with_it(tmp_path):
    softer = direction("<dynamics><other-dynamics>più </other-dynamics><p/></dynamics>")
    source = tmp_path / "softer.musicxml"
    source.write_text(solo(softer + quarters("CDEF")), "utf-8")
    reduce(read(source), "original").save(tmp_path / "out.musicxml")
    (mark,) = ElementTree.parse(tmp_path / "out.musicxml").iter("dynamics")
    assert [part.text or part.tag for part in mark] == ["più", "p"]

import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest

from particella import core
from particella.core import label, reduce
from particella.core.model.own_labels import rows_for
from particella.core.project.project import loss_on_reopening
from particella.core.project.stored_labels import carry_labels
from tests.support.builders import QUARTER, midi_bytes
from tests.support.exports import kern

PITCHES = np.random.default_rng(3).integers(55, 84, 64).tolist()  # sixteen bars of quarter notes
MARKUP = '<b>2nd</b> & "$x^2$"'
WITH_A_REPEAT = "X:1\nM:4/4\nL:1/4\nK:C\nGFED |: CDEF | GABc :| cBAG | C4 |]\n"


def write(path, pitches):
    path.write_bytes(midi_bytes([(place * QUARTER, QUARTER, pitch) for place, pitch in enumerate(pitches)]))
    return path


def bars_of(score, labels):
    """Each label's text, with its first and last bar counted from 1 in the order of playing."""
    spans = [(one.text, *one.ticks(score)) for one in labels]
    return [(text, *(score.bars.index_at([start, end - 1]) + 1).tolist()) for text, start, end in spans]


@pytest.fixture
def study(tmp_path):
    """Bars 9 to 12 are labelled. The result lacks the first note, and the version "no E" the 41st."""
    score = core.read(write(tmp_path / "tune.mid", PITCHES))

    def without(note, **more):
        return core.reduce(score, "skyline", pins=-(np.arange(64) == note).astype(int), **more)

    present = without(0, labels=[core.label(score, MARKUP, bars=(9, 12))])
    core.Project(present, versions=(core.Version.of("no E", without(40)),)).save(tmp_path / "a.particella")
    return tmp_path / "a.particella"


def labels_in(project):
    return bars_of(project.reduction.score, project.reduction.labels)


def test_a_project_keeps_its_labels_and_versions(study):
    project = core.open_project(study)
    assert (labels_in(project), project.warnings) == ([(MARKUP, 9, 12)], ())
    difference = core.Difference(project.reduction, project.version("no E"))
    assert np.flatnonzero(difference.only_first).tolist() == [40]
    assert np.flatnonzero(difference.only_second).tolist() == [0]
    assert np.flatnonzero(difference.written_only_first).tolist() == [39]


def test_both_follow_their_music_past_added_bars(study):
    write(study.with_name("tune.mid"), [40, 41, 42, 43] * 2 + PITCHES)
    project = core.open_project(study)
    assert labels_in(project) == [(MARKUP, 11, 14)]
    assert np.flatnonzero(~project.version("no E").kept).tolist() == [48]


def test_a_label_stays_when_its_first_note_is_corrected(study):
    write(study.with_name("tune.mid"), [*PITCHES[:32], 30, *PITCHES[33:]])
    assert core.open_project(study).reduction.labels[0][:2] == (32, 47)


def test_a_label_shrinks_when_its_first_bar_is_taken_out(study):
    write(study.with_name("tune.mid"), PITCHES[:32] + PITCHES[36:])
    assert labels_in(core.open_project(study)) == [(MARKUP, 9, 11)]


def test_what_has_lost_its_music_is_named_before_saving_and_on_opening(study):
    before = core.open_project(study)
    write(study.with_name("tune.mid"), PITCHES[:32] + PITCHES[48:])
    project = core.open_project(study)
    assert (project.reduction.labels, project.lost_labels, project.lost_pins) == ((), (MARKUP,), 1)
    for sentence in (project.warnings[0], loss_on_reopening(before, study)):
        assert f"1 pin no longer has its note, and the label “{MARKUP}” no longer has its music" in sentence


@pytest.mark.parametrize(
    ("written", "played"),
    [((2, 3), [(2, 3), (4, 5)]), ((1, 2), [(1, 2)]), ((3, 4), [(5, 6)]), ((1, 5), [(1, 7)])],
)
def test_a_label_is_on_each_pass_of_a_repeat_that_holds_it_whole(tmp_path, written, played):
    (path := tmp_path / "tune.abc").write_text(WITH_A_REPEAT)
    folded, unfolded = core.read(path), core.read(path, repeats=True)
    labels = (core.label(folded, "x", bars=written),)
    carried, lost = carry_labels(folded, labels, unfolded)
    assert (bars_of(unfolded, carried), lost) == ([("x", *bars) for bars in played], ())
    assert carry_labels(unfolded, carried, folded) == (labels, ())


@pytest.mark.parametrize("suffix", ["musicxml", "mei", "svg"])
def test_a_command_prints_a_projects_labels_as_text(run, study, suffix):
    output = study.with_suffix(f".{suffix}")
    assert run("reduce", study, "-o", output)[0] == 0
    assert MARKUP in "".join(ET.parse(output).getroot().itertext())


def test_an_excerpt_restates_a_label_that_began_before_it_and_ends_its_line_on_the_last_note(run, study):
    output = study.with_suffix(".musicxml")
    run("reduce", study, "-o", output, "--bars=10-14")
    bars = {bar.get("number"): bar for bar in ET.parse(output).iter("measure")}
    assert bars["10"].findtext(".//bracket/../..//words") == f"({MARKUP})"
    assert bars["12"].find(".//bracket").get("type") == "stop"
    run("reduce", study, "-o", output, "--bars=13-14")
    assert "2nd" not in output.read_text(encoding="utf-8")


def test_a_bracket_that_starts_during_a_note_has_a_staff_in_mei(tmp_path):
    score = kern("1e . . .", "4C 4D 4E 4F")
    reduce(score, "original", labels=[label(score, "x", notes=score.onset_ticks > 0)]).save(
        tmp_path / "a.mei"
    )
    (bracket,) = re.findall("<bracketSpan [^>]*>", (tmp_path / "a.mei").read_text("utf-8"))
    assert 'staff="1"' in bracket


def test_a_figure_has_the_labels_of_its_bars(run, study):
    for bars, count in (("8-13", 1), ("1-8", 0)):
        assert run("figure", study, "-o", "figure.svg", f"--bars={bars}")[0] == 0
        assert "".join(ET.parse("figure.svg").getroot().itertext()).count(MARKUP) == count


def test_a_command_starts_from_a_version_of_a_project(run, study):
    assert run("reduce", study, "-o", "old.mid", "--from-version", "no E")[0] == 0
    assert core.read("old.mid").pitch.tolist() == PITCHES[:40] + PITCHES[41:]
    status, _, message = run("notes", study, "--from-version", "B")
    assert status == 1 and "no version named 'B'; choose from 'no E'" in message
    status, _, message = run("notes", "tune.mid", "--from-version", "no E")
    assert status == 2 and "applies to a project" in message


@pytest.mark.parametrize(
    ("pattern", "edited", "complaint"),
    [
        (r"note = 33", "note = 99", "has no note 99 to label"),
        (r"text = .*2\$\\\"\"", 'text = " "', "the text must have from 1 to 80 characters"),
        (r'name = "no E"', "name = 7", "name must be text in quotes"),
        (r'name = "no E"', 'title = "no E"', "'title' does not belong in versions"),
    ],
)
def test_a_wrong_edit_of_the_file_is_named(study, pattern, edited, complaint):
    study.write_text(re.sub(pattern, edited, study.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(core.ParticellaError, match=complaint):
        core.open_project(study)


def test_a_label_is_one_line_without_control_characters():
    score = core.Score.from_notes(onset_ticks=[0], end_ticks=[480], pitch=[60])
    assert core.label(score, " second\r\nsub\x00ject\ud800 ", notes=[True]).text == "second sub ject"


def test_labels_that_overlap_take_other_rows_while_there_are_any():
    assert rows_for([(0, 9), (0, 4), (1, 2), (1, 3), (4, 6), (9, 10)], most_rows=3) == [0, 1, 2, 2, 1, 0]


def test_arranged_notes_differ_by_onset_and_pitch():
    from particella.resources import EXAMPLES

    score = core.read(EXAMPLES / "beethoven-5.krn")
    piano, plain = core.reduce(score, "piano"), core.reduce(score)
    difference = core.Difference(piano, plain)

    def notes(music):
        return list(zip(music.onset_ticks.tolist(), music.pitch.tolist(), strict=True))

    assert difference.written_only_first.tolist() == [
        n not in notes(plain.reduced) for n in notes(piano.reduced)
    ]
    assert difference.written_only_second.tolist() == [
        n not in notes(piano.reduced) for n in notes(plain.reduced)
    ]
    assert difference.written_only_first.any()

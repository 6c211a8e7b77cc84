import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from particella.core import ParticellaError, Project, Recipe, open_project, read, reduce
from particella.core.project.project import ProjectChanged, loss_on_reopening
from particella.core.project.stored_pins import carry_pins
from particella.core.reduction.export import ExportOptions
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.piece_ref import PieceRef
from tests.support.builders import make_score, midi_bytes, tune

STORED = Path(__file__).parents[1] / "stored"
NOTES = tune([72, 74, 76, 77, 79, 77, 76, 74]) + tune([48] * 8, track=1, channel=1)


@pytest.fixture
def study(tmp_path):
    source = tmp_path / "work" / "sources" / "air.mid"
    source.parent.mkdir(parents=True)
    source.write_bytes(midi_bytes(NOTES))
    score = read(source, first_bar=5)
    pins = np.zeros(len(score))
    pins[score.pitch == 77], pins[np.flatnonzero(score.pitch == 48)[:3]] = -1, 1
    path = tmp_path / "work" / "study.particella"
    pieces = (PieceRef(source, True, (5, 5), True),)
    Project(reduce(score, "entropy-1", pins=pins), ExportOptions((5, 6), sp_midi=True), pieces).save(path)
    return path


def pinned_pitches(project):
    pins, pitch = project.reduction.pins, project.reduction.score.pitch
    return pitch[pins > 0].tolist(), pitch[pins < 0].tolist()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_project_opens_whole_after_its_folder_has_moved(study):
    folder = study.parent.rename(study.parent.with_name("moved é"))
    project = open_project(folder / study.name)
    assert pinned_pitches(project) == ([48, 48, 48], [77, 77])
    assert project.reduction.recipe.preset_name == "entropy-1" and project.warnings == ()
    assert project.export == ExportOptions((5, 6), sp_midi=True)
    assert project.pieces == (PieceRef(folder.resolve() / "sources" / "air.mid", True, (5, 5), True),)
    assert project.reduction.score.bars.number_of(0) == 5


def test_a_renamed_source_is_found_by_its_contents(study):
    renamed = (study.parent / "sources" / "air.mid").rename(study.parent / "other.MID")
    assert open_project(study).reduction.score.path == renamed.resolve()


def test_a_source_that_is_gone_is_named(study):
    (study.parent / "sources" / "air.mid").unlink()
    with pytest.raises(ParticellaError, match=r"air\.mid, has moved"):
        open_project(study)


def rewrite_source(study, notes):
    (study.parent / "sources" / "air.mid").write_bytes(midi_bytes(notes))


def test_pins_follow_their_notes_when_a_note_is_added_to_the_source(study):
    rewrite_source(study, [(0, 100, 90), *NOTES])
    project = open_project(study)
    assert pinned_pitches(project) == ([48, 48, 48], [77, 77]) and not project.lost_pins
    assert "air.mid has changed" in project.warnings[0] and "followed their notes" in project.warnings[0]


def test_a_pin_whose_note_was_corrected_is_counted_as_lost(study):
    rewrite_source(study, tune([72, 74, 76, 78, 79, 77, 76, 74]) + NOTES[8:])
    project = open_project(study)
    assert pinned_pitches(project) == ([48, 48, 48], [77]) and project.lost_pins == 1
    assert "1 pin no longer has its note" in project.warnings[0]


def test_pins_follow_their_notes_past_a_new_bar_a_new_track_and_another_resolution():
    pitches = np.random.default_rng(1).integers(60, 72, 64).tolist()
    old = make_score(tune(pitches))
    longer = tune([*pitches[:32], 80, 82, 84, 85, *pitches[32:]], length=96, track=1)
    new = make_score(tune([40] * 68, length=96) + longer, ticks_per_quarter=96)
    pins = np.zeros(len(old), dtype=np.int8)
    pins[[3, 31, 32, 60]] = 1, -1, 1, -1
    carried = carry_pins(old, pins, new)
    in_tune = carried.pins[new.track == 1]
    assert np.flatnonzero(in_tune).tolist() == [3, 31, 36, 64]
    assert (in_tune[in_tune != 0].tolist(), carried.lost) == ([1, -1, 1, -1], 0)
    assert not carried.pins[new.track == 0].any()


def test_a_voice_that_is_pinned_whole_stays_so_when_it_gains_notes():
    old, new = make_score(NOTES), make_score([*NOTES, (0, 100, 50, 1, 1)])
    carried = carry_pins(old, -(old.track == 1).astype(np.int8), new)
    assert carried.pins.tolist() == (-1 * (new.track == 1)).tolist()


def test_an_unchanged_copy_is_used_in_place_of_a_changed_source(study):
    (study.parent / "first edition.mid").write_bytes(midi_bytes(NOTES))
    rewrite_source(study, tune([60]))
    project = open_project(study)
    assert pinned_pitches(project) == ([48, 48, 48], [77, 77])
    assert "unchanged copy first edition.mid is used" in project.warnings[0]


def test_a_loss_of_pins_is_known_before_saving(study):
    reduction = open_project(study).reduction
    assert loss_on_reopening(Project(reduction), study) == ""
    rewrite_source(study, tune([72, 74, 76, 78, 79, 78, 76, 74]) + NOTES[8:])
    assert "2 pins no longer have" in loss_on_reopening(Project(reduction), study)


def test_a_project_that_another_window_has_saved_is_not_replaced_unasked(study):
    first, second = open_project(study), open_project(study)
    replace(first, export=ExportOptions()).save(study, first.file_sha256)
    with pytest.raises(ProjectChanged):
        second.save(study, second.file_sha256)
    assert open_project(study).export == ExportOptions()


def test_the_way_of_comparing_is_saved_and_a_changed_piece_is_named(study):
    other = study.parent / "other.mid"
    other.write_bytes(midi_bytes(tune([60, 62])))
    replace(open_project(study), pieces=(PieceRef(other),), comparison=Comparison("ppm", oti=True)).save(
        study
    )
    other.write_bytes(midi_bytes(tune([60, 64])))
    project = open_project(study)
    assert project.comparison == Comparison("ppm", oti=True)
    assert project.warnings == ("In Compare, other.mid has changed since the project was saved.",)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
@pytest.mark.parametrize("name", ["a\\b.mid", os.fsdecode(b"caf\xe9.mid") if sys.platform == "linux" else ""])
def test_a_source_is_found_whatever_its_name_holds(tmp_path, name):
    (tmp_path / name).write_bytes(midi_bytes(NOTES))
    Project(reduce(read(tmp_path / name), "skyline")).save(tmp_path / "apart" / "a.particella")
    assert open_project(tmp_path / "apart" / "a.particella").reduction.score.name == name


def test_pins_stay_on_a_source_that_changed_only_outside_its_notes(study):
    (study.parent / "sources" / "air.mid").write_bytes(midi_bytes(NOTES) + b"\r\n")
    project = open_project(study)
    assert pinned_pitches(project) == ([48, 48, 48], [77, 77])
    assert "notes are the same" in project.warnings[0]


def test_a_result_that_this_release_does_not_repeat_is_reported(study):
    edit(study, 'kept_sha256 = "', 'kept_sha256 = "0')
    assert "kept notes differ from the saved result, because Particella" in open_project(study).warnings[0]


def test_a_result_changed_by_editing_the_recipe_is_put_down_to_that(study):
    edit(study, "joint = 0.5\n\n[export]", "joint = 1\n\n[export]")
    assert "were edited" in open_project(study).warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("version = 3", "version = 4", "newer Particella"),
        ("window = 4.0", "window = 4,5", r"line \d+"),
        ("window = 4.0", 'window = "four"', r"line \d+: window must be a number"),
        ("hop = 1.0", "hops = 1.0", r"line \d+: 'hops' does not belong"),
        ('"1-3"', '"1-300"', "has no notes 1-300"),
        ('"1-3"', '"first"', r"line \d+.*'first' is not"),
        ('path = "', 'path = "\\u0000', r"a path cannot hold"),
        ("sp_midi = true", "sp_midi = 1", r"line \d+: sp_midi must be true or false"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_cause(study, old, new, complaint):
    edit(study, old, new)
    with pytest.raises(ParticellaError, match=rf"study\.particella: .*{complaint}"):
        open_project(study)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_project_saved_by_a_windows_editor_reads_the_same(study, encoding):
    text = "# Étude für Flöte\n" + study.read_text().replace("sources/", "sources\\\\")
    study.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert pinned_pitches(open_project(study)) == ([48, 48, 48], [77, 77])


def test_a_project_is_never_saved_over_its_source(study):
    project = open_project(study)
    with pytest.raises(ParticellaError, match="overwrite the input"):
        project.save(project.reduction.score.path)


def test_a_stored_project_of_version_1_opens_whole():
    project = open_project(STORED / "project-1.particella")
    assert pinned_pitches(project) == ([48, 48, 48], [77, 77]) and project.warnings == ()
    assert project.export == ExportOptions((5, 6), sp_midi=True)
    assert [(piece.path.name, piece.is_theme, piece.bars) for piece in project.pieces] == [
        ("project-1.mid", True, (5, 5))
    ]


def test_a_stored_recipe_of_version_1_opens_whole():
    assert Recipe.load(STORED / "recipe-1.toml") == Recipe(
        skyline=False,
        skyline_overlap=0.5,
        window=8,
        hop=2,
        unit="quarters",
        ioi_tolerance=0.2,
        bass=True,
        bass_rule="lowest",
        one_line=True,
        shorten=False,
        polyphony=6,
        chord_tones_first=False,
        thresholds={"melody": 0.1, "mixed": 0.7, "pitch": 0.9},
        weights=(1, 2, 3),
    )


@pytest.mark.parametrize("letter", ["\x85", "\u2028"])
def test_a_project_opens_though_its_source_is_named_with_a_letter_that_unicode_calls_a_line_end(
    tmp_path, letter
):
    source = tmp_path / f"Ach{letter}nein.mid"  # the first is what a wrong encoding makes of an ellipsis
    source.write_bytes(midi_bytes(NOTES))
    Project(reduce(read(source), "skyline")).save(tmp_path / "a.particella")
    assert open_project(tmp_path / "a.particella").reduction.score.name == source.name

"""A performance is read with its beats, and everything that counts in bars or quarters follows them."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path
from unittest import mock

import mido
import numpy as np
import pytest

from particella.app.commands.repeat import repeating_arguments
from particella.core import (
    Beats,
    ExportOptions,
    Index,
    ParticellaError,
    Project,
    beats,
    excerpt,
    harmony,
    label,
    open_project,
    read,
    reduce,
    save_harmony,
    symbols,
)
from particella.core.analysis.harmony import editing
from particella.core.analysis.harmony.carrying import carry_corrections
from particella.core.engraving.writing_down import written_score
from particella.core.formats.midi.stamp import read_stamp
from particella.core.formats.reading import with_beats
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.playback.click import Click
from particella.core.playback.schedule import schedule_of
from particella.core.similarity.listed_pieces import listed_pieces
from particella.core.similarity.piece_ref import PieceRef
from tests.support.builders import make_score, midi_bytes, tune
from tests.support.played_waltz import BAR_COUNT, BEAT_SECONDS, instants, written_bytes, written_notes

STORED = Path(__file__).parents[1] / "stored"
OWN = Beats(grid="own")


@pytest.fixture
def played(tmp_path):
    (tmp_path / "beats.txt").write_text(instants())
    (tmp_path / "written.mid").write_bytes(written_bytes())
    return Path(shutil.copy(STORED / "performance.mid", tmp_path))


@pytest.fixture
def waltz(played):
    return read(played, beats=Beats(file=played.with_name("beats.txt")))


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_performance_is_tracked_on_opening_and_keeps_its_times(played):
    tracked, own = read(played), read(played, beats=OWN)
    assert (tracked.grid.origin, own.grid, read(played.with_name("written.mid")).grid) == (
        "tracked",
        None,
        None,
    )
    assert np.array_equal(tracked.onset_ticks, own.onset_ticks)
    assert np.array_equal(tracked.end_seconds, own.end_seconds)
    assert np.array_equal(own.timeline.quarters(own.onset_ticks), own.onset_ticks / 480)


@pytest.mark.parametrize("preset", ["entropy-1", "entropy-4"])
def test_the_published_presets_keep_the_same_notes_whatever_the_bars(played, waltz, preset):
    assert np.array_equal(reduce(waltz, preset).kept, reduce(read(played, beats=OWN), preset).kept)


def test_notes_fall_on_their_written_quarters_and_in_their_bars(waltz):
    written = np.sort([onset for onset, *_ in written_notes()])
    assert waltz.timeline.quarters(waltz.onset_ticks) == pytest.approx(written, abs=0.1)
    assert np.array_equal(waltz.bars.locate(waltz.onset_ticks)[0], written // 3 + 1)


def test_it_is_engraved_in_its_bars_with_the_written_rhythm(waltz):
    written = written_score(waltz)
    assert [bar.length for bar in written.notation.bars] == [3 * QUARTER_GRAINS] * BAR_COUNT
    heads = written.notation.symbols[written.is_head]
    assert set(heads["offset"] / QUARTER_GRAINS) == {0, 1, 2, 2.5}
    third_beat = int(waltz.timeline.ticks_at_quarters(2).round())
    assert written.place_at(third_beat) == (0, 2 * QUARTER_GRAINS)


def test_its_slices_are_those_of_its_score(played, waltz):
    assert len(symbols(waltz)) == len(symbols(read(played.with_name("written.mid")))) == 12 * BAR_COUNT


def test_its_chords_change_on_round_beats(run, played, waltz):
    rows = table(run("harmony", played, "--beats=beats.txt")[1])
    assert {float(row[column]) % 0.5 for row in rows for column in ("start_quarter", "beat")} == {0}
    save_harmony(harmony(waltz), "waltz.rntxt")
    assert "Time Signature: 3/4\nm1 " in Path("waltz.rntxt").read_text(encoding="utf-8")


@pytest.mark.parametrize("preset", ["main-line", "piano", "chords"])
def test_an_export_keeps_the_players_timing_and_opens_in_the_same_bars(waltz, tmp_path, preset):
    result = reduce(waltz, preset)
    result.save(tmp_path / "out.mid")
    again = read(tmp_path / "out.mid")
    assert np.array_equal(again.onset_seconds, result.reduced.onset_seconds)
    assert np.array_equal(again.bars.locate(again.onset_ticks)[0], waltz.bars.locate(again.onset_ticks)[0])
    assert "time_signature" not in {message.type for message in mido.MidiFile(tmp_path / "out.mid")}


def test_an_exported_passage_opens_with_its_bar_numbers(waltz):
    again = read(STORED / "performance-export-1.mid")  # bars 3 to 6
    assert again.bars.number_of(range(again.bars.count)).tolist() == [3, 4, 5, 6]
    assert beats(excerpt(waltz, (3, 6))).seconds == pytest.approx(beats(again).seconds, abs=1e-3)
    assert np.diff(beats(again).seconds) == pytest.approx(np.diff(BEAT_SECONDS[6:19]), abs=1e-3)


def test_no_export_replaces_the_named_score(played):
    score = read(played, beats=Beats(score=played.with_name("written.mid")))
    with pytest.raises(ParticellaError, match="overwrite the input"):
        reduce(score).save(played.with_name("written.mid"))


def test_the_stamp_names_the_file_of_beats_without_its_path(waltz, tmp_path):
    reduce(waltz).save(tmp_path / "out.mid")
    stamp = read_stamp((tmp_path / "out.mid").read_bytes())
    assert (stamp["beats"], stamp["grid_origin"], len(stamp["beats_sha256"])) == ("beats.txt", "file", 64)


def test_the_command_prints_the_beats_of_the_score(run, played):
    status, output, _ = run("beats", played, "--score", "written.mid")
    rows = table(output)
    assert (status, list(rows[0])[:6]) == (0, ["file", "seconds", "downbeat", "bar", "beat", "tempo"])
    assert [float(row["seconds"]) for row in rows[:70]] == pytest.approx(BEAT_SECONDS[:70], abs=0.03)
    assert [(row["downbeat"], row["bar"], row["beat"]) for row in rows[2:4]] == [
        ("0", "1", "3"),
        ("1", "2", "1"),
    ]


def test_a_piece_on_a_grid_lists_its_own_beats_with_an_upbeat_and_dotted_beats():
    metres = [(0, 3), (720, 6)]
    signs = [(tick, mido.MetaMessage("time_signature", numerator=top, denominator=8)) for tick, top in metres]
    found = beats(make_score(tune([60, 62, 64], 720), signs))
    assert (found.seconds.tolist(), found.tempo.tolist()) == ([0, 0.75, 1.5], [80, 80, 80])
    assert (found.bar.tolist(), found.beat.tolist()) == ([0, 1, 1], [2, 1, 2])


@pytest.mark.parametrize(
    "options",
    [["--grid=own", "--metre=3/4"], ["--score=written.mid", "--beats=beats.txt"], ["--metre=three"]],
)
def test_options_that_contradict_each_other_are_wrong_usage(run, played, options):
    assert run("beats", played, *options)[0] == 2


def test_a_folder_is_reduced_again_when_its_file_of_beats_has_changed(run, played, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(played, "in")

    def first_note():
        assert run("reduce", "in", "-o", "out", "--beats=beats.txt", "--bars=2-3", "--jobs=1")[0] == 0
        return read("out/performance.mid").onset_seconds[-1]

    before = first_note()
    Path("beats.txt").write_text(instants(lambda beat: f"\t{beat % 2 + 1}"))
    assert first_note() < before - 1


def test_the_copied_command_repeats_the_corrections(run, played):
    chosen = Beats(file=played.with_name("beats.txt"), rate=2, metre="6/8", downbeats=(4.107, 8.318))
    result = reduce(read(played, beats=chosen))
    result.save("window.mid")
    assert (
        run(
            *repeating_arguments(["reduce"], "again.mid", result.score, result.recipe, ExportOptions(), None)
        )[0]
        == 0
    )
    assert Path("again.mid").read_bytes() == Path("window.mid").read_bytes()


def test_a_project_needs_neither_the_score_nor_the_aligner_again(played, tmp_path):
    score = read(played, first_bar=5, beats=Beats(score=tmp_path / "written.mid"))
    Project(reduce(score, "piano")).save(tmp_path / "study.particella")
    (tmp_path / "written.mid").unlink()
    project = open_project(tmp_path / "study.particella")
    again = project.reduction.score
    assert (project.warnings, again.reading) == ((), score.reading)
    assert np.array_equal(again.timeline.quarters(again.end_ticks), score.timeline.quarters(score.end_ticks))
    assert np.array_equal(again.written_onset, score.written_onset)
    assert again.bars.number_of(0) == 5


def test_a_project_of_version_3_opens_in_its_stored_grid():
    project = open_project(STORED / "performance-3.particella")
    assert project.warnings == ()
    assert beats(project.reduction.score).seconds.tolist() == BEAT_SECONDS[:-1].tolist()


@pytest.mark.parametrize(("old", "new"), [('"2.12 ', '"9.12 '), ('"2.12 ', '"x '), ('"1 0 0 ', '"')])
def test_a_damaged_grid_is_refused_with_its_line(played, old, new):
    text = (STORED / "performance-3.particella").read_text().replace(old, new)
    played.with_suffix(".particella").write_text(text)
    with pytest.raises(ParticellaError, match=r"line \d+"):
        open_project(played.with_suffix(".particella"))


@pytest.mark.parametrize("release", [1, 2])
def test_a_project_of_an_earlier_release_keeps_its_pins_range_and_result(release, tmp_path):
    project = open_project(STORED / f"performance-{release}.particella")
    project.save(tmp_path / "again.particella")
    for one in (project, open_project(tmp_path / "again.particella")):
        result = one.reduction  # its windows are in quarters; the counts are those that the release printed
        assert (one.warnings, result.kept.sum(), np.flatnonzero(result.pins).tolist()) == (
            (),
            70,
            [5, 8, 40, 41],
        )
        assert len(excerpt(result.score, one.export.bars)) == 33
        assert [len(piece.load()) for piece in listed_pieces(one.pieces, result.recipe, result)] == [33] * (
            release == 1
        )


def test_a_chord_that_was_corrected_in_release_2_stays_where_it_was():
    result = open_project(STORED / "performance-2.particella").reduction
    (chord,) = [one for one in harmony(result.score, result.corrections).chords if one.is_corrected]
    assert (chord.start_tick, chord.end_tick) == (7680, 9840)


@pytest.mark.parametrize(("version", "chosen"), [(2, OWN), (3, Beats(metre="3/4"))])
def test_an_index_reads_a_performance_again_as_it_was_indexed(version, chosen):
    (match,) = Index.load(STORED / f"performance-{version}.index").search("C5 E5 G5 F5 D5 B4 C5")
    assert match.reading.beats == chosen


def test_the_click_sounds_on_every_beat_among_the_wanted_notes(waltz):
    wanted = waltz.pitch > 70
    clicked, heard = Click(beats(waltz)).added_to(waltz, wanted)
    schedule = schedule_of(clicked)
    struck = schedule.on_row[heard[schedule.note]]
    is_click = schedule.part[struck] == 9
    assert schedule.seconds[struck[is_click]] == pytest.approx(BEAT_SECONDS[:-1], abs=1e-3)
    assert schedule.data[struck[is_click], 1].tolist() == [76, 77, 77] * BAR_COUNT
    assert sorted(schedule.data[struck[~is_click], 1]) == sorted(waltz.pitch[wanted])


@pytest.mark.parametrize("bars", [None, (1, 2)])
def test_a_note_just_before_a_bar_line_stays_in_its_bar_in_an_export(tmp_path, bars):
    (tmp_path / "in.mid").write_bytes(midi_bytes([(tick, 20, 60) for tick in (0, 480, 930, 960, 1440)]))
    seconds = np.arange(5) / 2  # the third note is 31 ms before the second bar, and a score says so
    grid = BeatGrid(seconds, np.arange(5) % 2 == 0, np.ones(5), "score")
    grid = replace(grid, between_seconds=np.array([930 / 960]), between_beats=np.array([1.75]))
    score = with_beats(read(tmp_path / "in.mid"), Beats(), grid)
    reduce(score, "original").save(tmp_path / "out.mid", ExportOptions(bars=bars))
    again = read(tmp_path / "out.mid")
    assert again.bars.locate(again.onset_ticks)[0].tolist() == [1, 1, 1, 2, 2]


def test_a_projects_sections_of_another_performance_need_no_tracker(played):
    sections = PieceRef(played, bars=(3, 4)), PieceRef(played, bars=(5, 8))
    path = played.with_name("study.particella")
    Project(reduce(read(played.with_name("written.mid"))), pieces=sections).save(path)
    expected = [excerpt(read(played), one.bars).pitch.tolist() for one in sections]
    with mock.patch("particella.core.formats.beats.sources.grid_for", side_effect=AssertionError):
        project = open_project(path)
        pieces = listed_pieces(project.pieces, project.reduction.recipe, project.reduction)
        assert [piece.load().pitch.tolist() for piece in pieces] == expected
    assert path.read_text(encoding="utf-8").count("is_downbeat") == 1


def test_a_section_from_before_release_3_is_counted_in_the_files_own_bars():
    project = open_project(STORED / "performance-1.particella")
    (piece,) = listed_pieces(project.pieces, project.reduction.recipe, None)
    assert len(piece.load()) == 33


@pytest.mark.parametrize(
    ("command", "is_told"),
    [
        ("harmony", True),
        ("notes", True),
        ("chart --split 9,17", True),
        ("motif C5,E5,G5", True),
        ("reduce -o out.musicxml", True),
        ("reduce -o out.mid --bars 2-3", True),
        ("reduce -o out.mid", False),
        ("harmony --score written.mid", False),
        ("harmony --grid tracked", False),
    ],
)
def test_a_command_that_counts_in_bars_says_that_they_are_estimated(run, played, command, is_told):
    name, *options = command.split()
    status, _, messages = run(name, played, *options)
    assert (status, "bars are estimated" in messages) == (0, is_told)


def test_a_corrected_chord_stays_on_its_bar_line_when_the_beats_move_a_little(waltz):
    early = with_beats(waltz, Beats(), replace(waltz.grid, seconds=waltz.grid.seconds - 0.06))
    found, bar_3 = harmony(early), early.bars.start_of(2)
    place = next(place for place, chord in enumerate(found.chords) if chord.start_tick == bar_3)
    corrections = editing.retyped(found, place, "viio7")
    (carried,), (before,) = carry_corrections(early, corrections, waltz)[0].chords, corrections.chords
    assert carried == before


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?"])
def test_a_spreadsheets_error_among_the_beats_is_no_comment(played, error):
    played.with_name("beats.txt").write_text("# Beats\n" + instants().replace("2.120000000", error))
    with pytest.raises(ParticellaError, match="line 2 has"):
        read(played, beats=Beats(file=played.with_name("beats.txt")))


def test_a_label_with_a_loose_accent_is_the_same_label(waltz):
    assert label(waltz, "La\N{COMBINING DIAERESIS}ndler", bars=(1, 2)).text == "Ländler"


@pytest.mark.parametrize("seconds", [2060, 1e300])
def test_a_downbeat_long_after_the_music_is_refused(seconds):
    with pytest.raises(ParticellaError, match=r"performance\.mid: no bar can start at"):
        read(STORED / "performance.mid", beats=Beats(downbeats=(2.06, seconds)))


@pytest.mark.parametrize(
    ("lines", "is_told"), [(slice(5), True), (slice(30, None), True), (slice(2, -3), False)]
)
def test_beats_that_leave_out_much_of_the_music_are_warned_of(played, lines, is_told):
    file = played.with_name("beats.txt")
    file.write_text("".join(instants().splitlines(keepends=True)[lines]))
    score = read(played, beats=Beats(file=file))
    assert any("known only from" in warning for warning in score.warnings) == is_told
    assert with_beats(score, OWN, None).warnings == ()


def test_an_export_in_the_files_own_bars_opens_in_them(played, tmp_path):
    reduce(read(played, beats=OWN), "original").save(tmp_path / "out.mid")
    assert read(tmp_path / "out.mid").grid is None


@pytest.mark.parametrize(("text", "status"), [("2,06", 2), ("12,5", 2), ("2.06", 0), ("2,6", 0)])
def test_a_decimal_comma_is_not_taken_for_two_downbeats(run, played, text, status):
    assert run("beats", played, "--downbeats", text)[0] == status


@pytest.mark.parametrize(
    "wrong", [{"downbeats": "25"}, {"metre": (3, 4)}, {"file": [1.0, 2.0]}, {"score": make_score(tune([60]))}]
)
def test_beats_of_a_wrong_type_are_refused_in_a_sentence(wrong):
    with pytest.raises(ParticellaError):
        Beats(**wrong)


def test_a_metre_for_a_notation_file_is_not_passed_over_in_silence(run, tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:3/4\nL:1/4\nK:C\nCDE|FGA|\n")
    assert "keeps its own bars" in run("beats", tmp_path / "tune.abc", "--metre", "2/4")[2]
    assert not run("beats", tmp_path / "tune.abc")[2]

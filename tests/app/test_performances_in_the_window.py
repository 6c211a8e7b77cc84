"""The bars of a performance are shown as estimated, and corrected without losing other work."""

import shutil
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox

from particella.core import ExportOptions, beats, excerpt
from particella.core.analysis.harmony import editing
from particella.core.model.score import AS_WRITTEN
from particella.core.playback.player import Player
from particella.core.reduction.pins import Pin
from particella.core.similarity.listed_pieces import listed_pieces
from particella.core.similarity.piece_ref import PieceRef
from particella.widgets.timeline.strip import HEADER
from tests.support.driver import answering, choosing
from tests.support.played_waltz import BEAT_SECONDS, instants, written_bytes

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def user(open_window, tmp_path):
    (tmp_path / "beats.txt").write_text(instants())
    (tmp_path / "written.mid").write_bytes(written_bytes())
    return open_window(Path(shutil.copy(STORED / "performance.mid", tmp_path)))


def controls(user):
    return user.window.reduce.beats


def with_file(user, name, command):
    with choosing(user.session.score.path.with_name(name)):
        user.command(command)


def test_only_a_performance_has_the_button_and_the_tempo(user):
    assert "estimated" in user.message and controls(user).button.text().startswith("Bars: estimated")
    assert controls(user).lane.isVisible() and not user.window.isWindowModified()
    user.open(user.session.score.path.with_name("written.mid"))
    assert not (controls(user).button.isVisible() or controls(user).lane.isVisible() or user.message)


def test_a_correction_is_one_step_of_undo_and_keeps_pins_and_selection(user):
    notes, count = np.arange(len(user.session.score)) == 7, len(user.session.score.grid)
    user.session.pin(notes, Pin.REMOVED)
    user.session.select(notes)
    user.command("Twice as Many Beats")
    assert len(controls(user).lane.beats.seconds) == pytest.approx(2 * count, abs=2)
    assert user.session.selection[7] and user.shown.pins[7] == Pin.REMOVED
    user.press("Ctrl+Z")
    assert len(controls(user).lane.beats.seconds) == count and user.shown.pins[7] == Pin.REMOVED


def test_a_bar_starts_at_the_selected_note_and_the_rest_follow(user):
    with_file(user, "beats.txt", "Load Beats from a File")
    user.session.select(np.abs(user.session.score.onset_seconds - BEAT_SECONDS[13]) < 0.03)
    user.press("B")
    found = beats(user.session.score)
    later = found.seconds[found.is_downbeat & (found.seconds > BEAT_SECONDS[12] + 0.1)]
    assert later[:4] == pytest.approx(BEAT_SECONDS[13:23:3], abs=0.03)


def test_a_right_click_on_the_tempo_starts_a_bar_at_the_nearest_note(user):
    lane = controls(user).lane
    point = user.point(lane, QPointF(lane.x_of(BEAT_SECONDS[9] + 0.05), 40))
    QTest.mouseClick(user.view.viewport(), Qt.RightButton, pos=point)
    menu = QApplication.activePopupWidget()
    menu.actions()[0].trigger()
    menu.close()
    user.settle()
    assert user.session.score.reading.beats.downbeats == pytest.approx([BEAT_SECONDS[9]], abs=0.03)


def test_a_metre_that_is_mistyped_is_refused(user):
    with mock.patch.object(QInputDialog, "getItem", side_effect=[("waltz", True), ("3/4", True)]):
        user.command("Metre")
        assert "not a metre" in user.message
        user.command("Metre")
    assert beats(user.session.score).beat.max() == 3


def test_a_corrected_chord_and_the_bars_to_export_stay_with_their_music(user):
    with_file(user, "beats.txt", "Load Beats from a File")
    user.press("H")
    session, display = user.session, user.window.reduce.harmony
    start = display.found.chords[2].start_tick
    corrections = editing.retyped(display.found, 2, "viio7")
    session.edit(replace(session.choices, corrections=corrections, export=ExportOptions(bars=(3, 4))))
    user.command("Use the File's Own Bars")
    assert [chord.start_tick for chord in display.found.chords if chord.is_corrected] == [start]
    assert display.found.score.grid is None
    assert session.choices.export.bars == (4, 6)  # 6.2 to 10.3 seconds, in bars of two


def test_the_named_score_is_kept_in_a_project(user, tmp_path):
    with_file(user, "written.mid", "Take the Bars from the Score")
    with_file(user, "study.particella", "Save Project")
    user.open(tmp_path / "written.mid")
    user.open(tmp_path / "study.particella")
    assert controls(user).button.text().startswith("Bars: from the score")
    assert user.session.score.bars.count == 24 and not user.window.isWindowModified()


def test_the_click_follows_a_correction(user):
    transport = user.window.reduce.context.transport
    transport.hear_note(0)  # which starts the player
    with mock.patch.object(Player, "switch_to") as switch_to:
        user.press("Shift+B")
        with_file(user, "beats.txt", "Load Beats from a File")
        score, heard = switch_to.call_args.args
    assert score.onset_seconds[heard & score.is_drum] == pytest.approx(BEAT_SECONDS[:-1], abs=1e-3)


def test_sections_in_compare_keep_their_corrected_bars_when_another_piece_is_opened(user, tmp_path):
    path, session = user.session.score.path, user.session
    user.command("Twice as Many Beats")
    session.edit(replace(session.choices, compare_pieces=(PieceRef(path, bars=(5, 8)),)))
    expected, grid = excerpt(session.score, (5, 8)).pitch.tolist(), session.score.grid

    def section():
        return listed_pieces(session.choices.compare_pieces, session.recipe, session.reduction)[0].load()

    with answering(QMessageBox.Discard):
        user.open(tmp_path / "written.mid")
        assert section().pitch.tolist() == expected
        with_file(user, "study.particella", "Save Project")
        user.open(tmp_path / "study.particella")
        assert section().pitch.tolist() == expected
        user.open(path)
    assert section().pitch.tolist() == expected
    assert np.array_equal(session.score.grid.seconds, grid.seconds) and session.score.reading.beats.rate == 2


def test_the_tempo_folds_with_the_curves_and_by_its_title(user):
    user.window.banner.hide()
    user.settle()
    lane, room = controls(user).lane, user.view.original.height()
    user.click(user.point(lane, QPointF(30, 8)))
    assert lane.height() == HEADER and user.view.original.height() > room
    user.command("Twice as Many Beats")
    assert lane.height() == HEADER
    user.press("Shift+V")
    user.press("Shift+V")
    assert lane.height() > 3 * HEADER and user.view.original.height() == room


def test_the_staves_keep_their_size_through_a_correction(user):
    user.press("N")
    user.press("+")
    scale = user.window.workspaces.place().staff_scale
    user.command("Twice as Many Beats")
    assert user.window.workspaces.place().staff_scale == scale > 0


def test_the_tempo_stands_under_the_lanes_of_words(user):
    user.press("H")
    assert user.window.reduce.harmony.chords.y() < controls(user).lane.y() < user.view.original.y()


def test_corrections_that_follow_each_other_quickly_all_count(user):
    for beat in (4, 13):
        controls(user).actions(BEAT_SECONDS[beat])[0].trigger()  # with no wait for the tracker between them
    user.settle()
    assert user.session.score.reading.beats.downbeats == pytest.approx(BEAT_SECONDS[[4, 13]], abs=0.03)


def test_opening_a_match_in_the_open_piece_keeps_its_bars_and_their_numbers(user):
    with_file(user, "written.mid", "Take the Bars from the Score")
    user.session.renumber_bars(7)
    before = user.session.score
    user.window.opener.open(before.path, lambda score: score.pitch == before.pitch[0], AS_WRITTEN)
    user.settle()
    assert user.session.selection[0] and user.session.score.reading == before.reading


def test_bars_to_export_and_to_compare_stay_with_their_music_when_edited_beats_are_reloaded(user, tmp_path):
    path, session = user.session.score.path, user.session
    beat_file = tmp_path / "beats.txt"

    def write_bars_of(beat_count):
        rows = (f"{at:.3f}\t{n // beat_count + 1}.{n % beat_count + 1}" for n, at in enumerate(BEAT_SECONDS))
        beat_file.write_text("\n".join(rows))

    write_bars_of(3)
    with_file(user, "beats.txt", "Load Beats from a File")
    section = PieceRef(path, bars=(5, 8))
    session.edit(replace(session.choices, export=ExportOptions(bars=(3, 4)), compare_pieces=(section,)))
    write_bars_of(6)
    user.press("Ctrl+R")
    assert session.choices.export.bars == (2, 2) and session.choices.compare_pieces[0].bars == (3, 4)


def test_beats_that_stop_early_are_loaded_with_a_warning(user, tmp_path):
    (tmp_path / "few.txt").write_text("".join(instants().splitlines(keepends=True)[:9]))
    with_file(user, "few.txt", "Load Beats from a File")
    assert "known only from" in user.message

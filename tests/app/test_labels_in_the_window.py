from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox

from tests.support.builders import QUARTER, midi_bytes
from tests.support.driver import answering, choosing, double_click
from tests.support.score_driver import ScoreDriver, system_of

PITCHES = np.random.default_rng(5).integers(60, 80, 32).tolist()  # a note every half second
WITH_A_REPEAT = "X:1\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n|: CDEF | GABc :| cBAG | C4 |]\n"


def write(path, pitches):
    path.write_bytes(midi_bytes([(place * QUARTER, QUARTER, pitch) for place, pitch in enumerate(pitches)]))
    return path


@pytest.fixture
def user(open_window, tmp_path):
    return open_window(write(tmp_path / "tune.mid", PITCHES))


def lanes(user):
    return user.window.reduce.labels.editor.display.lanes


def shown(user):
    """The start, end and text of each label, lane by lane."""
    return [[span[:3] for span in lane.spans] for lane in lanes(user) if lane.isVisible()]


def at(user, seconds, row=0):
    lane = lanes(user)[row]
    return user.point(lane, QPointF(lane.x_of(seconds), 10))


def enter(user, text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    user.press("Return")


def add(user, text, notes):
    user.window.reduce.selection.select(list(notes), adding=False)
    user.press("Ctrl+L")
    enter(user, text)


def choose_from_menu(user, point, text):
    QTest.mouseClick(user.view.viewport(), Qt.RightButton, pos=point)
    menu = QApplication.activePopupWidget()
    (entry,) = [one for one in menu.actions() if one.text().replace("&", "") == text]
    QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(entry).center())
    user.window.activateWindow()
    user.settle()


def test_the_lane_comes_with_the_first_label_and_goes_with_the_last(user):
    user.press("Ctrl+L")
    user.press("Esc")
    assert shown(user) == [] and not user.window.isWindowModified()
    add(user, "second subject", range(8, 16))
    assert shown(user) == [[(4, 8, "second subject")]] and user.window.isWindowModified()
    user.press("Del")
    assert shown(user) == []
    user.command("Undo")
    assert shown(user) == [[(4, 8, "second subject")]]


def test_the_context_menu_labels_a_note_and_without_a_selection_the_loop_is_labelled(user):
    user.click(user.note_point(5))
    choose_from_menu(user, user.note_point(5), "Add a Label…")
    enter(user, "climax")
    user.press("Ctrl+Shift+A")
    user.window.transport.set_loop((2, 6))
    user.press("Ctrl+L")
    enter(user, "phrase")
    assert shown(user) == [[(2, 6, "phrase")], [(2.5, 3, "climax")]]


def test_the_mouse_retypes_moves_stretches_and_deletes(user):
    add(user, "x", range(8, 16))
    double_click(user.view.viewport(), at(user, 6))
    enter(user, "<b>bridge</b>")
    user.drag(at(user, 6), at(user, 8.1))
    assert shown(user) == [[(6, 10, "<b>bridge</b>")]]
    user.drag(at(user, 10), at(user, 12.1))
    user.drag(at(user, 6), at(user, 4.9))
    assert shown(user) == [[(5, 12, "<b>bridge</b>")]]
    user.hover(at(user, 7))
    assert "&lt;b&gt;bridge" in lanes(user)[0].toolTip()
    choose_from_menu(user, at(user, 7), "Delete")
    assert shown(user) == []


def test_the_keys_go_from_label_to_label_and_change_the_one_at_hand(user):
    for text, notes in (("whole", range(4, 24)), ("head", range(4, 8)), ("tail", range(20, 24))):
        add(user, text, notes)
    user.press("Ctrl+Right")
    user.press("Ctrl+Right")
    user.press("Shift+F2")
    enter(user, "motto")
    user.press("Ctrl+Right")
    assert user.window.transport.seconds == 10
    user.window.reduce.selection.select([16, 17], adding=False)
    user.press("Ctrl+Shift+L")
    assert shown(user) == [[(2, 12, "whole")], [(2, 4, "motto"), (8, 9, "tail")]]


def test_the_score_and_the_exports_print_a_label_and_a_project_keeps_it(user, open_window, tmp_path):
    score = ScoreDriver(user)
    add(user, "second subject", range(4, 8))
    score.settle()
    assert "second subject" in [text.text for text in system_of(score.original).texts]
    user.export(tmp_path / "tune.musicxml", "musicxml")
    assert ">second subject</words>" in (tmp_path / "tune.musicxml").read_text(encoding="utf-8")
    with choosing(tmp_path / "study.particella"):
        user.command("Copy Command Line")
    assert "study.particella" in QApplication.clipboard().text()
    assert shown(open_window(tmp_path / "study.particella")) == [[(2, 4, "second subject")]]


def test_labels_follow_a_corrected_source_and_a_loss_is_asked_about(user, tmp_path):
    add(user, "bridge", range(12, 16))
    write(tmp_path / "tune.mid", [40] * 4 + PITCHES)
    user.press("Ctrl+R")
    assert shown(user) == [[(8, 10, "bridge")]]
    write(tmp_path / "tune.mid", PITCHES[:12] + PITCHES[16:])
    with answering(QMessageBox.Cancel) as asked:
        user.press("Ctrl+R")
    assert "the label “bridge” no longer has its music" in asked[0]
    assert shown(user) == [[(8, 10, "bridge")]]


def test_playing_out_a_repeat_labels_both_passes(open_window, tmp_path):
    (path := tmp_path / "tune.abc").write_text(WITH_A_REPEAT)
    user = open_window(path)
    add(user, "rise", range(4, 8))
    user.command("Play Out Repeats")
    assert shown(user) == [[(2, 4, "rise"), (6, 8, "rise")]]


def test_labels_and_versions_stay_on_their_notes_when_a_performance_gets_other_bars(open_window):
    user = open_window(Path(__file__).parents[1] / "stored" / "performance.mid")
    add(user, "waltz", range(8, 20))
    with mock.patch.object(QInputDialog, "getText", return_value=("A", True)):
        user.press("Ctrl+K")
    before, beats = shown(user), len(user.session.score.grid)
    user.command("Twice as Many Beats")
    assert len(user.session.score.grid) > beats and shown(user) == before
    assert user.view.contents.difference.second.score is user.session.score


def test_a_label_goes_on_the_loop_or_the_selection_whichever_was_chosen_last(user):
    user.window.reduce.selection.select([0], adding=False)
    user.drag(user.ruler_point(3.9), user.ruler_point(5.9))
    user.press("Ctrl+L")
    enter(user, "passage")
    add(user, "note", [9])
    assert [(one.first_note, one.last_note) for one in user.session.choices.labels] == [(8, 11), (9, 9)]


def test_a_label_goes_to_the_playhead_once_the_selection_is_out_of_sight(user):
    user.window.reduce.selection.select([0], adding=False)
    user.view.time.show(0, 4)
    user.window.reduce.bars.go_to(6)
    user.press("Ctrl+L")
    enter(user, "later")
    assert [one.first_note for one in user.session.choices.labels] == [20]

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.builders import midi_bytes
from tests.support.driver import LEFT, choosing, in_dialog, typing
from tests.support.melodies import left_hand_in, left_hand_piece

LEFT_HAND = 1


@pytest.fixture
def user(open_window, tmp_path):
    (tmp_path / "piece.mid").write_bytes(midi_bytes(left_hand_piece()))
    user = open_window(tmp_path / "piece.mid", "main-line")
    user.tune, user.tunes_return = (left_hand_in(user.session.score, section) for section in (0, 2))
    user.lane = user.window.reduce.tune.lane
    return user


def choose_voice(user, voice):
    table = user.page.voices
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(voice, 0)).center())


def box_the_first_section(user):
    roll = user.view.original
    corners = QPointF(roll.x_of(9), roll.y_of(80)), QPointF(1, roll.y_of(45))
    user.drag(*(user.point(roll, corner) for corner in corners))


def test_three_actions_correct_a_left_hand_tune_and_its_return(user):
    assert not user.shown.kept[user.tune | user.tunes_return].any()
    choose_voice(user, LEFT_HAND)
    box_the_first_section(user)
    user.press("T")
    assert np.array_equal(user.shown.kept & (user.session.score.pitch < 66), user.tune | user.tunes_return)
    assert np.count_nonzero(user.shown.kept) == 48
    assert [span.about for span in user.lane.spans] == [
        "You marked the tune in bars 1–4",
        "Your mark was carried to bars 13–16",
    ]


def test_a_voice_is_marked_over_the_bars_of_the_loop_and_one_undo_takes_it_all_back(user):
    before = user.shown.kept
    user.drag(user.ruler_point(8), user.ruler_point(0))
    choose_voice(user, LEFT_HAND)
    user.press("T")
    assert np.array_equal(user.shown.tune, user.tune)
    user.press("Ctrl+Z")
    assert np.array_equal(user.shown.kept, before) and user.lane.height() == 0


def test_a_box_takes_only_the_solo_voices(user):
    user.page.voices.solo_toggled.emit(frozenset([LEFT_HAND]))
    box_the_first_section(user)
    assert np.array_equal(user.session.selection, user.tune)


def test_the_context_menu_marks_and_a_click_in_the_lane_selects_what_to_unmark(user):
    user.session.select(user.tune)
    QTest.mouseClick(user.view.viewport(), Qt.MouseButton.RightButton, pos=user.note_point(2))
    menu = QApplication.activePopupWidget()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(menu, key)
    user.settle()
    assert np.array_equal(user.shown.tune, user.tune)
    user.command("Select None")
    user.click(user.point(user.lane, QPointF(user.lane.x_of(4), 10)))
    user.command("Unmark the Tune")
    assert user.shown.tune is None


def test_marks_outlast_a_reload_and_a_project_but_not_another_piece(user, tmp_path):
    user.session.select(user.tune)
    user.command("This Is the Tune")
    user.command("Reload the Piece")
    with choosing(tmp_path / "study.particella"):
        user.command("Save Project")
    (tmp_path / "other.mid").write_bytes(midi_bytes(left_hand_piece(step=2)))
    user.open(tmp_path / "other.mid")
    assert user.shown.tune is None and not user.lane.spans
    user.open(tmp_path / "study.particella")
    assert np.array_equal(user.session.choices.tune, user.tune) and len(user.lane.spans) == 2


@pytest.mark.parametrize("is_kept_too", [False, True])
def test_going_back_to_a_version_tells_of_a_marked_tune_that_no_version_holds(user, is_kept_too):
    def keep(name):
        with in_dialog(typing(f"{name}\r")):
            user.command("Keep This Version")

    keep("plain")
    user.session.select(user.tune)
    user.command("This Is the Tune")
    if is_kept_too:
        keep("marked")
        user.session.set_view(replace(user.session.view, against="plain"))
    user.command("Go Back to the Version")
    assert user.session.choices.tune is None
    assert ("replaced your marked tune," in user.message) != is_kept_too

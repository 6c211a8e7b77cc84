import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.support.builders import QUARTER, midi_bytes, tune
from tests.support.driver import answering, choosing, double_click, pick

# Bars of two seconds in C major, with each chord struck on every beat.
TRIADS = {"I": (48, 64, 67, 72), "IV": (53, 65, 69, 72), "V": (55, 62, 67, 71), "vi": (57, 64, 69, 72)}
BARS = ["I", "IV", "V", "I", "vi", "IV", "V", "I"]
WITH_A_REPEAT = (
    "X:1\nM:4/4\nL:1/4\nK:C\n|: [C,EGc]4 | [F,FAc]4 | [G,DGB]4 :| [C,EGc]4 | [G,DGB]4 | [C,EGc]4 |]\n"
)


@pytest.fixture
def cadences(tmp_path):
    notes = [
        ((4 * bar + beat) * QUARTER, QUARTER, pitch)
        for bar, numeral in enumerate(BARS)
        for beat in range(4)
        for pitch in TRIADS[numeral]
    ]
    (path := tmp_path / "cadences.mid").write_bytes(midi_bytes(notes))
    return path


@pytest.fixture
def user(open_window, cadences):
    user = open_window(cadences)
    user.press("H")
    return user


def lanes(user):
    return user.window.reduce.harmony


def texts(lane):
    return [span.text for span in lane.spans]


def point_at(user, lane, seconds):
    return user.point(lane, QPointF(lane.x_of(seconds), 10))


def write(user, text):
    """Type into whatever has the focus, which Tab may change."""
    for letter in text:
        QTest.keyClick(
            QApplication.focusWidget(), {"\t": Qt.Key_Tab, "\r": Qt.Key_Return}.get(letter, letter)
        )
    user.settle()


def test_chords_appear_when_switched_on_as_numerals_or_symbols(open_window, cadences):
    user = open_window(cadences)
    harmony, box = lanes(user), user.page.harmony_box
    assert harmony.found is None
    user.press("H")
    assert (texts(harmony.keys), texts(harmony.chords)) == (["C major"], BARS)
    assert [span.start for span in harmony.chords.spans] == list(range(0, 16, 2))
    assert box.currentText() == "Roman numerals" and harmony.chords.isVisible()
    QTest.keyClick(box, Qt.Key_Down)
    user.settle()
    assert texts(harmony.chords) == ["C", "F", "G", "C", "Am", "F", "G", "C"]
    assert [comment.text for comment in user.session.view.comments] == texts(harmony.chords)
    user.command("Show Keys and Chords")
    assert not harmony.chords.isVisible() and not user.session.view.comments
    assert not user.window.isWindowModified()


def test_a_chord_is_retyped_by_a_double_click_and_one_undo_takes_it_back(user):
    chords = lanes(user).chords
    double_click(user.view.viewport(), point_at(user, chords, 3))
    write(user, "ii65\r")
    assert texts(chords) == ["I", "ii65", *BARS[2:]]
    assert [span.is_own for span in chords.spans] == [False, True, *[False] * 6]
    assert user.window.isWindowModified() and not lanes(user).keys.spans[0].is_own
    user.press("H")
    user.command("Undo")
    assert texts(chords) == BARS and not user.session.history.can_step(-1)


def test_the_keyboard_alone_steps_retypes_and_moves_a_start(user):
    chords = lanes(user).chords
    for keys in (".", ".", ".", ",", "C"):
        user.press(keys)
    write(user, "V7\t\tIV6\r")  # faster than the lane can follow
    assert texts(chords) == ["I", "IV", "V7", "I", "IV6", *BARS[5:]]
    for keys in ("<", "<", ">"):
        user.press(keys)
    assert chords.spans[4].start == 7.5 == user.window.transport.seconds
    user.press("C")
    user.press("Backspace")
    write(user, "\r")
    assert "IV6" not in texts(chords) and "V7" in texts(chords)


def test_a_new_key_renames_the_chords_in_it(user):
    user.press("Shift+C")
    write(user, "F\r")
    assert texts(lanes(user).keys) == ["F major"] and texts(lanes(user).chords)[:2] == ["V", "I"]


def test_a_dragged_start_snaps_to_a_note_and_stays_within_its_neighbours(user):
    chords = lanes(user).chords
    user.drag(point_at(user, chords, 4), point_at(user, chords, 4.9))
    assert (texts(chords), chords.spans[2].start) == (BARS, 5)
    user.drag(point_at(user, chords, 5), point_at(user, chords, 12))
    assert (texts(chords), chords.spans[2].start) == (BARS, 5.5)


def test_the_lane_s_menu_starts_another_chord_under_the_pointer(user):
    chords = lanes(user).chords
    QTest.mouseClick(user.view.viewport(), Qt.RightButton, pos=point_at(user, chords, 5.1))
    menu = QApplication.activePopupWidget()
    (entry,) = [one for one in menu.actions() if one.text().startswith("Start Another")]
    QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(entry).center())
    user.settle()
    QTest.keyClicks(user.window.reduce.corrector.editor, "V7\r")
    user.settle()
    assert [(span.start, span.text) for span in chords.spans[2:4]] == [(4, "V"), (5, "V7")]


def test_text_that_is_no_chord_changes_nothing_and_can_be_mended(user):
    editor = user.window.reduce.corrector.editor
    user.press("C")
    write(user, "xyz\r")
    assert editor.isVisible() and "xyz" in editor.toolTip() and not user.session.choices.corrections
    write(user, "I6\r")
    assert texts(lanes(user).chords)[0] == "I6"


def test_corrections_are_saved_and_reach_the_exports_and_the_copied_command(user, open_window, tmp_path):
    user.press("C")
    write(user, "viio7\r")
    user.export(tmp_path / "out.mei", "mei")
    assert "vii°7" in (tmp_path / "out.mei").read_text("utf-8")
    with choosing(tmp_path / "study.particella"):
        user.command("Copy Command Line")
    assert "study.particella" in QApplication.clipboard().text()
    later = open_window(tmp_path / "study.particella")
    later.settle()
    assert texts(lanes(later).chords) == texts(lanes(user).chords) and lanes(later).chords.spans[0].is_own
    assert not later.window.isWindowModified() and not later.message


def test_corrections_are_work_that_another_piece_would_lose(user, tmp_path):
    user.press("C")
    write(user, "I6\r")
    (tmp_path / "other.abc").write_text(WITH_A_REPEAT)
    with answering(QMessageBox.Discard) as asked:
        user.open(tmp_path / "other.abc")
    assert len(asked) == 1 and not user.session.choices.corrections and not lanes(user).chords.spans


def test_corrections_follow_their_bars_when_repeats_are_played_out(open_window, tmp_path):
    (piece := tmp_path / "hymn.abc").write_text(WITH_A_REPEAT)
    user = open_window(piece)
    user.press("H")
    for bar, text in ((2, "ii6\r"), (5, "V7\r")):
        user.window.reduce.bars.go_to(bar)
        user.press("C")
        write(user, text)
    user.command("Play Out Repeats")
    user.settle()
    assert texts(lanes(user).chords) == ["I", "ii6", "V", "I", "ii6", "V", "I", "V7", "I"]
    piece.write_text(WITH_A_REPEAT.partition(":|")[0] + ":|\n")
    with answering(QMessageBox.Cancel) as asked:
        user.command("Reload the Piece")
    assert "a corrected chord or key no longer has its bar" in asked[0]


def test_choosing_chords_shows_the_harmony_and_the_blocks_follow_a_correction(
    open_window, cadences, tmp_path
):
    user = open_window(cadences)
    pick(user.panel.preset, "chords")
    user.settle()
    assert texts(lanes(user).chords) == BARS

    assert sorted(set(user.shown.reduced.onset_seconds))[:3] == [0, 2, 4]
    for keys in (".", "C"):
        user.press(keys)
    write(user, "ii65\r")
    user.press(">")
    assert sorted(set(user.shown.reduced.onset_seconds))[:3] == [0, 2.5, 4]
    user.export(tmp_path / "out.rntxt", "rntxt")
    assert re.search(r"m2 .*b2 ii6/?5", (tmp_path / "out.rntxt").read_text("utf-8"))


def test_the_slider_for_chord_tones_brings_a_lane_and_names_a_passing_note(open_window, tmp_path):
    held = [(4 * bar * QUARTER, 4 * QUARTER, pitch - 12) for bar in range(4) for pitch in TRIADS["I"]]
    (tmp_path / "scale.mid").write_bytes(midi_bytes(held + tune([72, 74, 76, 79] * 4, track=1, channel=1)))
    user = open_window(tmp_path / "scale.mid", "original")
    user.panel.settings.switches["chord_tone"].click()
    user.settle()
    assert list(user.view.lanes) == ["chord_tone"] and lanes(user).chords.isVisible()
    assert set(user.shown.score.pitch[~user.shown.kept].tolist()) == {74}
    user.click(user.note_point(int(np.argmin(user.shown.kept))))
    assert "passing note over I" in user.page.inspector.text.text()


def test_drums_alone_have_no_chords_to_retype(open_window, tmp_path):
    (tmp_path / "drums.mid").write_bytes(midi_bytes([(0, QUARTER, 38, 0, 9)]))
    user = open_window(tmp_path / "drums.mid")
    for keys in ("H", ".", "C", "<"):
        user.press(keys)
    assert (
        lanes(user).found.chords == () and user.window.reduce.corrector.editor.isHidden() and not user.message
    )


def test_switching_on_zooms_in_where_the_chords_could_not_be_read(open_window, tmp_path):
    changes = [(beat * QUARTER, QUARTER, pitch) for beat in range(200) for pitch in TRIADS[BARS[beat % 8]]]
    (tmp_path / "long.mid").write_bytes(midi_bytes(changes))
    user = open_window(tmp_path / "long.mid")
    user.press("H")
    assert user.view.time.start == 0 and lanes(user).chords.box_of(1).width() > 25

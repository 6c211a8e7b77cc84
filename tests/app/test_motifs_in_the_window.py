import csv
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from particella.core.reduction.pins import Pin
from particella.widgets.common import theme
from particella.widgets.reduce.motif_bar import MotifBar
from tests.support.driver import LEFT, choosing, in_dialog, typing
from tests.support.motifs import MOTTO, line, write_mottos, write_piece

STATEMENTS = [*range(8), *range(10, 14)]  # the notes of bars 1, 2 and 4


@pytest.fixture
def user(open_window, tmp_path):
    return open_window(write_mottos(tmp_path / "mottos.mid"), preset="skyline")


def motifs(user):
    return user.window.reduce.motifs.controller


def find_typed(user, text):
    user.press("Ctrl+F")
    QTest.keyClicks(QApplication.focusWidget(), text)
    user.press("Return")
    return motifs(user).bar


def marked(user):
    return np.flatnonzero(user.view.contents.marked).tolist()


def marker_pixels(widget, area=None):
    image = (widget.grab(area) if area else widget.grab()).toImage()
    return int(np.count_nonzero(np.frombuffer(image.constBits(), np.uint32) == theme.marker().rgb()))


def test_the_context_menu_finds_the_selected_notes_and_nothing_is_shown_before(user):
    assert not user.window.findChildren(MotifBar) and not marker_pixels(user.view)
    user.window.reduce.selection.select([0, 1, 2, 3], adding=False)
    QTest.mouseClick(user.view.viewport(), Qt.RightButton, pos=user.note_point(0))
    menu = QApplication.activePopupWidget()
    [entry] = [entry for entry in menu.actions() if "ccurrences" in entry.text()]
    menu.setActiveAction(entry)
    QTest.keyClick(menu, Qt.Key_Return)
    user.settle()
    bar = motifs(user).bar
    assert (bar.notes.text(), bar.count.text()) == ("G4:1 G4 G4 E♭4", "3 found")
    assert marked(user) == STATEMENTS and marker_pixels(user.view)
    assert [span.text for span in motifs(user).lane.spans] == ["exact", "tonal", "exact"]


def test_the_score_shows_the_marks_until_the_bar_is_closed(user):
    user.press("N")
    bar, score = find_typed(user, MOTTO), user.window.reduce.views.score.view
    user.settle(0.3)
    assert marker_pixels(score.original) and marker_pixels(score.reduced)
    QTest.mouseClick(bar.dismiss, LEFT)
    assert not bar.isVisible() and not marker_pixels(score.original) and not marker_pixels(user.view)


@pytest.mark.parametrize("is_on_score", [False, True])
def test_after_return_the_keys_act_on_the_music_unless_the_notes_are_mistyped(user, is_on_score):
    if is_on_score:
        user.press("N")
    assert find_typed(user, "G4 G4 X4").notes.hasFocus()
    bar = find_typed(user, MOTTO)
    user.press("F3")
    user.press("X")
    assert bar.notes.text() == MOTTO
    assert np.flatnonzero(user.session.choices.pins == Pin.REMOVED).tolist() == [0, 1, 2, 3]


def test_stepping_selects_and_sounds_each_occurrence_and_goes_round(user):
    bar = find_typed(user, MOTTO)
    with mock.patch.object(user.window.transport, "audition") as audition:
        for keys in ("F3", "Shift+F3"):
            user.press(keys)
        assert bar.count.text() == "3 of 3"
        assert np.flatnonzero(user.session.selection).tolist() == [10, 11, 12, 13]
        assert audition.call_args.args[0].pitch.tolist() == [55, 55, 55, 51]

        user.view.fit()
        lane = motifs(user).lane
        user.click(user.point(lane, QPointF(lane.box_of(1).center())))
        assert bar.count.text() == "2 of 3" and audition.call_args.args[0].pitch[0] == 65


def test_another_form_is_found_on_request(user):
    bar = find_typed(user, MOTTO)
    bar.switches["inverted"].trigger()
    user.settle()
    assert bar.count.text() == "4 found" and motifs(user).lane.spans[-1].text == "inverted"


def test_pinning_them_all_is_one_step_of_undo(user):
    QTest.mouseClick(find_typed(user, MOTTO).pin, LEFT)
    assert np.flatnonzero(user.session.choices.pins == Pin.KEPT).tolist() == STATEMENTS
    user.session.step(-1)
    assert not user.session.choices.pins.any()


def test_the_occurrences_are_saved_as_a_table_or_a_figure(user, tmp_path):
    bar = find_typed(user, MOTTO)
    for name in ("out.csv", "out.svg"):
        with choosing(tmp_path / name):
            QTest.mouseClick(bar.export, LEFT)
        user.settle()
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["query"], row["bar"]) for row in rows] == [(MOTTO, bar) for bar in "124"]
    assert "occurrences: 3;" in (tmp_path / "out.svg").read_text("utf-8")


def test_a_mistyped_note_is_selected_and_the_old_marks_go(user):
    find_typed(user, MOTTO)
    bar = find_typed(user, "G4 H4 G4")
    assert bar.notes.selectedText() == "H4"
    assert user.view.contents.marked is None and not bar.pin.isEnabled()


def test_another_piece_closes_the_motif(user, tmp_path):
    bar = find_typed(user, MOTTO)
    user.open(write_piece(tmp_path / "other.mid", line(0, [60, 62], [1, 1])))
    assert not bar.isVisible() and user.view.contents.marked is None


def test_a_project_opens_with_its_motif_marked(user, open_window, tmp_path):
    user.window.reduce.selection.select([0, 1, 2, 3], adding=False)
    user.press("O")
    motifs(user).bar.switches["inverted"].trigger()
    user.settle()
    before = marked(user)
    with choosing(tmp_path / "study.particella"):
        user.command("Save Project")
    again = open_window(tmp_path / "study.particella")
    again.settle()
    assert marked(again) == before and len(before) >= len(STATEMENTS)
    assert motifs(again).bar.chosen_forms == {"inverted": True, "augmented": False, "rhythm": False}


def test_the_occurrences_become_labels_that_print_in_one_step_of_undo(user, tmp_path):
    bar = find_typed(user, MOTTO)
    with in_dialog(typing("fate\r")):
        QTest.mouseClick(bar.label, LEFT)
    assert user.session.choices.labels == ((0, 3, "fate"), (4, 7, "fate"), (10, 13, "fate"))
    user.export(tmp_path / "handout.musicxml", "musicxml")
    assert (tmp_path / "handout.musicxml").read_text(encoding="utf-8").count(">fate<") == 3
    user.command("Undo")
    assert not user.session.choices.labels

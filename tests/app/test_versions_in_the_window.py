from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from particella.core.playback.player import Player
from particella.core.reduction.recipe import as_recipe
from particella.resources import EXAMPLES
from particella.widgets.common import theme
from particella.widgets.reduce.version_bar import VersionBar
from particella.widgets.timeline import difference_marks
from tests.support.builders import QUARTER, midi_bytes
from tests.support.driver import choosing, in_dialog, typing
from tests.support.score_driver import ScoreDriver, head_points

PITCHES = np.random.default_rng(5).integers(60, 72, 16).tolist()
THEN, NOW = 9, 3  # the note that only the version has, and the one that only the present result has


def write(path, pitches):
    path.write_bytes(midi_bytes([(place * QUARTER, QUARTER, pitch) for place, pitch in enumerate(pitches)]))
    return path


def name(user, command, text):
    with in_dialog(typing(text), lambda dialog: dialog.accept()):
        user.command(command)
    user.window.activateWindow()
    user.settle()


def pin(user, note, key):
    user.click(user.note_point(note))
    user.press(key)
    user.press("Ctrl+Shift+A")


def display(user):
    return user.window.reduce.versions.display


def differing(user):
    found = user.view.contents.difference
    return found and (np.flatnonzero(found.only_first).tolist(), np.flatnonzero(found.only_second).tolist())


@pytest.fixture
def user(open_window, tmp_path):
    user = open_window(write(tmp_path / "tune.mid", PITCHES), "skyline")
    assert not user.window.findChildren(VersionBar)
    pin(user, NOW, "X")
    name(user, "Keep This Version", "<i>first</i>")
    pin(user, NOW, "U")
    pin(user, THEN, "X")
    return user


def test_the_roll_marks_what_only_one_has_with_a_full_or_a_hollow_triangle(user):
    assert display(user).bar.legend.text() == "▲ 1 only now   ▽ 1 only then"
    picture, marks = user.view.viewport().grab().toImage(), display(user).marks[1]
    ((left, top, _, height),), ((other_left, other_top, _, _),) = (one.tolist() for one in marks.boxes())
    assert (left, other_left) == tuple(int(user.view.reduced.x_of(note / 2)) for note in (NOW, THEN))

    def colour_at(x, y):
        return picture.pixelColor(user.point(user.view.reduced, QPoint(int(x), int(y))))

    assert colour_at(left + 4, top + height + 5) == theme.ink()
    assert colour_at(other_left + 4, other_top - 6) == theme.paper()
    assert colour_at(other_left + 4, other_top - 8) != theme.paper()


def test_the_score_marks_the_same_notes(user):
    score = ScoreDriver(user)

    def marked_picture(pane):
        return pane.viewport().grab().toImage()

    def changed_notes(pane, before):
        after, points = marked_picture(pane), head_points(pane)
        columns = {note: [point + QPoint(0, dy) for dy in range(-16, 17)] for note, point in points}
        return {
            note
            for note, column in columns.items()
            if any(before.pixel(at) != after.pixel(at) for at in column)
        }

    before = [marked_picture(pane) for pane in (score.original, score.reduced)]
    user.press("Shift+D")
    assert changed_notes(score.original, before[0]) == {NOW, THEN}
    assert changed_notes(score.reduced, before[1]) == {NOW}


def test_a_key_flips_what_is_heard_while_the_music_plays_and_tuning_flips_back(user):
    user.press("Space")
    with mock.patch.object(Player, "switch_to", autospec=True, side_effect=Player.switch_to) as switch:

        def silent():
            return np.flatnonzero(~switch.call_args.args[2]).tolist()

        user.press("D")
        assert silent() == [NOW] and display(user).bar.hear.isChecked()
        user.press("D")
        assert silent() == [THEN]
        QTest.mouseClick(display(user).bar.hear, Qt.LeftButton)
        pin(user, 0, "X")
        assert silent() == [0, THEN] and not display(user).bar.hear.isChecked()


def test_going_back_renaming_and_deleting_are_steps_of_undo(user):
    bar = display(user).bar
    user.command("Go Back to the Version")
    assert np.flatnonzero(~user.shown.kept).tolist() == [NOW] and bar.legend.text() == "The same notes as now"
    user.command("Undo")
    name(user, "Rename the Version", "sparse")
    assert (bar.box.currentText(), differing(user)) == ("sparse", ([NOW], [THEN]))
    user.command("Delete the Version")
    assert not bar.isVisible() and differing(user) is None
    user.command("Undo")
    assert bar.isVisible() and (bar.box.currentText(), differing(user)) == ("sparse", ([NOW], [THEN]))


def test_a_name_is_not_given_twice(user, qtbot):
    with qtbot.captureExceptions() as raised:
        name(user, "Keep This Version", " <i>first</i> ")
    assert "already" in str(raised[0][1]) and len(user.session.choices.versions) == 1


def test_a_version_follows_its_notes_and_a_project_keeps_it(user, open_window, tmp_path):
    write(tmp_path / "tune.mid", [40] * 4 + PITCHES)
    user.press("Ctrl+R")
    assert differing(user) == ([NOW + 4], [THEN + 4])
    with choosing(tmp_path / "study.particella"):
        user.command("Save Project")
    assert differing(open_window(tmp_path / "study.particella")) == ([NOW + 4], [THEN + 4])


def test_an_arrangement_is_heard_and_outlined_as_it_is_written(open_window):
    user = open_window(EXAMPLES / "beethoven-5.krn", "piano")
    arranged = user.shown.reduced
    name(user, "Keep This Version", "piano")
    user.session.set_recipe(as_recipe("skyline"))
    user.settle()
    notes = [set(zip(one.onset_ticks, one.pitch, strict=True)) for one in (arranged, user.shown.reduced)]
    assert len(display(user).marks[1].boxes()[1]) == len(notes[0] - notes[1]) > 0
    user.press("D")
    assert np.array_equal(user.window.transport.mix.version.reduced.pitch, arranged.pitch)


def test_compare_offers_the_version_beside_the_present_result(user):
    user.press("Ctrl+2")
    user.settle()
    compare = user.workspaces.compare
    first = compare.widget.pair.choices[0]
    roles = [first.itemText(place).partition(" in Reduce: ")[0] for place in range(3)]
    assert roles == ["Original", "Result", "Version <i>first</i>"]
    first.setCurrentIndex(2)
    user.settle()
    without = [PITCHES[:note] + PITCHES[note + 1 :] for note in (NOW, THEN)]
    assert [score.pitch.tolist() for score in compare.pair.scores] == without


def test_the_controls_of_a_version_take_no_height_from_the_music_and_show_all_counts(open_window):
    user = open_window(EXAMPLES / "beethoven-5.krn")
    room = user.view.height()
    with mock.patch.object(QInputDialog, "getText", return_value=("balanced", True)):
        user.command("Keep This Version")
    user.session.set_recipe(as_recipe("piano"))
    user.settle()
    legend = display(user).bar.legend
    assert user.view.height() == room and "As arranged" in legend.text()
    assert legend.heightForWidth(legend.width()) <= legend.height()


def test_crowded_marks_are_small_and_leave_the_notes_in_sight(open_window):
    user = open_window(EXAMPLES / "band.mid", "original")
    with mock.patch.object(QInputDialog, "getText", return_value=("all", True)):
        user.command("Keep This Version")
    user.session.set_recipe(as_recipe("main-line"))
    user.settle()

    def sides_drawn():
        with mock.patch.object(difference_marks, "draw_triangles") as draw:
            user.view.redraw()
            user.view.grab()
        return {call.args[-1] for call in draw.call_args_list}

    assert sides_drawn() == {difference_marks.SMALL_SIDE}
    user.view.time.show(10, 12)
    assert sides_drawn() == {difference_marks.SIDE}

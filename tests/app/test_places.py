import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from particella.app.collection import folder_index
from particella.app.shell.places import SETTING
from particella.resources import EXAMPLES, FOLDER
from tests.support.driver import choosing
from tests.support.score_driver import ScoreDriver

QUERY = "E4 E4 F4 G4 G4 F4"


@pytest.fixture
def piece(tmp_path):
    (tmp_path / "study").mkdir()
    return shutil.copyfile(EXAMPLES / "band.mid", tmp_path / "study" / "song.mid")


def look_around(user):
    user.drag(user.ruler_point(6), user.ruler_point(10))
    user.click(user.ruler_point(8))
    user.window.reduce.selection.select([0], adding=False)
    user.press("S")
    user.view.time.show(12, 20)
    user.view.contents.pitch.zoom(2, 60)
    return whereabouts(user)


def whereabouts(user):
    time, pitch, transport = user.view.time, user.view.contents.pitch, user.window.transport
    seen = time.start, time.end, pitch.start, pitch.end
    return pytest.approx(
        [*seen, transport.seconds, *(transport.loop or ()), *user.session.view.solo], abs=1e-3
    )


def save(user, path):
    with choosing(path):
        user.command("Save Project")
    return path


def test_a_plain_file_opens_where_it_was_left_and_looking_is_not_work(open_window, piece):
    user = open_window(piece)
    left = look_around(user)
    assert not user.window.project.has_unsaved_work and len(left.expected) == 8
    user.open(EXAMPLES / "k545.mid")
    assert user.window.transport.loop is None
    user.open(piece)
    assert whereabouts(user).expected == left
    user.close()
    user = open_window(piece)
    user.settle(1)  # the player has started, and has not pulled the view to the playhead
    assert whereabouts(user).expected == left and not user.window.project.has_unsaved_work


def test_the_score_opens_on_the_same_page_at_the_same_size(open_window, piece):
    user = open_window(piece)
    score = ScoreDriver(user)
    user.press("+")
    score.settle()
    user.view.time.turn(2)
    score.settle()
    bars, scale = score.bars, score.original.picture.raster.scale
    user.close()
    user = open_window(piece)
    user.settle(0.3)
    user.settle()
    system, raster = (
        (pane := user.window.reduce.views.score.view.original).picture.raster.system,
        pane.picture.raster,
    )
    assert pane.isVisible() and ([bar.number for bar in system.bars], raster.scale) == (bars, scale)


def test_the_chords_do_not_change_a_zoom_that_is_returned_to(open_window, piece):
    user = open_window(piece)
    user.press("H")
    user.view.time.show(0, 30)
    left = whereabouts(user)
    user.close()
    user = open_window(piece)
    assert user.window.reduce.harmony.found and whereabouts(user).expected == left


def test_a_project_takes_its_place_along_to_another_computer(open_window, piece, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_index, "own_index_path", lambda folder: tmp_path / "own.index")
    shutil.copytree(FOLDER / "variations", piece.parent / "tunes")
    user = open_window(piece)
    left = look_around(user)
    collection = user.workspaces.show(user.workspaces.collection)
    collection.open_folder(piece.parent / "tunes")
    user.settle()
    collection.search.panel.tune.setText(QUERY)
    collection.search.find()
    user.settle()
    save(user, piece.with_suffix(".particella"))
    user.close()
    QSettings().remove(SETTING)
    moved = piece.parent.rename(tmp_path / "moved")
    user = open_window(moved / "song.particella")
    collection = user.workspaces.shown
    assert (collection.name, collection.folder) == ("Collection", moved / "tunes")
    assert collection.search.panel.tune.text() == QUERY and collection.search.matches
    assert whereabouts(user).expected == left and not user.window.isWindowModified()


def test_a_project_opens_where_it_was_left_unless_its_file_has_changed_since(open_window, piece):
    user = open_window(piece)
    saved_at = whereabouts(user)
    project = save(user, piece.with_suffix(".particella"))
    contents, left = project.read_bytes(), look_around(user)
    assert not user.window.project.has_unsaved_work
    user.close()
    user = open_window(project)
    assert whereabouts(user).expected == left and project.read_bytes() == contents
    user.close()
    project.write_bytes(contents + b"# seen by a colleague\n")
    assert whereabouts(open_window(project)).expected == saved_at


def test_a_piece_chosen_in_collection_opens_in_reduce(open_window, piece):
    user = open_window(piece)
    user.press("Ctrl+2")
    user.close()
    user = open_window()
    user.press("Ctrl+3")
    user.open(piece)
    assert user.workspaces.shown.name == "Reduce"


def test_a_plain_launch_offers_the_last_work_beside_the_example(open_window, piece):
    user = open_window()
    assert user.message == ""
    user.close()
    user = open_window(piece, "piano")
    left = look_around(user)
    user.press("Ctrl+2")
    user.close()
    open_window().close()  # passing the offer by does not forget the work
    user = open_window()
    assert user.message == "Last time you worked on song.mid." and QApplication.activeModalWidget() is None
    assert user.session.score.name == "band.mid"
    QTest.mouseClick(user.window.banner.offer_button, Qt.LeftButton)
    user.settle()
    assert (user.session.score.path, user.session.recipe.preset_name) == (piece, "piano")
    assert (user.workspaces.shown.name, user.message, whereabouts(user).expected) == ("Compare", "", left)


def test_work_that_is_gone_or_garbled_is_not_offered(open_window, piece):
    open_window(piece).close()
    piece.unlink()
    QSettings().setValue(SETTING, ["{", "7", '{"path": 1}', *QSettings().value(SETTING, [], list)])
    assert open_window().message == ""


@pytest.mark.parametrize("line", ["playhead = nan", "loop = [3, 1]", 'workspace = "Garden"', "zoom = 2"])
def test_a_wrong_place_in_a_project_is_named(open_window, piece, line):
    user = open_window(piece)
    project = save(user, piece.with_suffix(".particella"))
    project.write_text(project.read_text().replace("[view.place]", f"[view.place]\n{line}"))
    user.open(project)
    assert user.message.startswith("song.particella: ") and line.split()[0] in user.message


def test_a_project_of_format_3_opens_with_its_place_its_label_and_its_version(open_window):
    user = open_window(Path(__file__).parents[1] / "stored" / "project-3.particella")
    (label,), version, score = user.session.choices.labels, user.session.version, user.session.score
    assert whereabouts(user).expected[:2] + whereabouts(user).expected[4:] == [1, 5, 2.5, 2, 4, 1]
    assert (label.text, score.bars.locate(label.ticks(score)[0])[0]) == ("zweites Thema, „dolce“", 2)
    assert (version.name, version.tuning.pins[4], version.tuning.tune[6]) == ("sparse", -1, True)


def test_reloading_the_piece_stays_in_place(open_window, piece):
    user = open_window(piece)
    left = look_around(user)
    user.press("Ctrl+R")
    assert whereabouts(user).expected == left


def test_playing_out_the_repeats_keeps_the_motif_and_stays_in_the_same_bar(open_window, tmp_path):
    (tmp_path / "air.abc").write_text("X:1\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n|: CDEF | GABc :| cBAG | C4 |]\n")
    user = open_window(tmp_path / "air.abc")
    motif = user.window.reduce.motifs.controller
    user.window.reduce.selection.select(list(range(8)), adding=False)
    user.press("O")
    user.window.reduce.bars.go_to(3)
    user.command("Play Out Repeats")
    assert [each.start_quarter for each in motif.occurrences] == [0, 8]
    assert user.window.transport.seconds == pytest.approx(8)  # after four bars of two seconds

import threading
from unittest import mock

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from particella.app.collection import folder_index
from particella.app.collection import played_tune as collection_input
from particella.app.collection.workspace import EXAMPLE_FOLDER, EXAMPLE_TUNE
from particella.core.batch.folder import reduce_folder
from particella.core.batch.report import FileReport, FileStatus
from particella.core.formats.reading import read
from particella.core.model.score import Reading
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.reduce import Counts
from particella.core.search.index import Index
from particella.core.search.update import index_folder
from particella.core.support.parallel import worker_pool
from particella.widgets.collection.table import COMPOSER, FILE, NOTES, STATUS, TITLE, CollectionTable
from tests.support.builders import midi_bytes
from tests.support.songs import contents, melody, typed, write_songs


class Desk:
    """The real window, showing Collection, with what it would play recorded in `heard`."""

    def __init__(self, qtbot, user, songs):
        self.qtbot, self.songs, self.session, self.settle = qtbot, songs, user.session, user.settle
        self.heard = []
        user.window.transport.audition = lambda *played: self.heard.append(played)
        self.workspace = user.workspaces.collection
        self.search, self.panel = self.workspace.search, self.workspace.search.panel
        self.workspace.panel.recipe.show_entry("skyline")
        self.panel.recipe.show_entry("skyline")
        self.workspace.drop([songs])
        user.command("Collection")

    def find(self, text):
        self.panel.tune.setText(text)
        self.qtbot.keyClick(self.panel.tune, Qt.Key.Key_Return)
        self.settle()


@pytest.fixture
def desk(qtbot, open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_index, "own_index_path", lambda folder: tmp_path / "own.index")
    for module in ("workspace", "folder_index"):  # starting processes is tested elsewhere
        monkeypatch.setattr(f"particella.app.collection.{module}.worker_pool", lambda: worker_pool(1))
    songs = write_songs(tmp_path / "songs", 3)
    (songs / "bad.mid").write_text("not music")
    return Desk(qtbot, open_window(), songs)


def cells(table, row):
    model = table.model()
    return [
        model.index(row, column).data().strip()
        for column in range(model.columnCount())
        if not table.isColumnHidden(column)
    ]


def test_an_opened_folder_is_measured_and_nothing_is_written(desk, tmp_path):
    table = desk.workspace.panel.table
    assert cells(table, 0) == ["0.mid", "60", "16.7%", "0.0%", "83.3%", "measured"]
    assert cells(table, 3)[-1] == "failed: this is not a MIDI file."
    assert len(contents(tmp_path)) == 4


def test_a_folder_is_arranged_as_the_open_piece_is(desk, tmp_path):
    desk.session.set_recipe(as_recipe("piano").changed(reach=9))
    desk.workspace.panel.recipe.show_entry("As in Reduce")
    desk.settle()
    desk.workspace.reduce_into(tmp_path / "window")
    desk.settle()
    arranged = read(next((tmp_path / "window").glob("*.mid")))
    assert {voice.name for voice in arranged.voices} == {"Piano"}


def test_the_window_reduces_as_python_does_and_saves_its_table(desk, tmp_path):
    desk.workspace.reduce_into(tmp_path / "window")
    assert not desk.workspace.panel.reduce_button.isEnabled()
    desk.settle()
    reduce_folder(desk.songs, tmp_path / "python", "skyline", jobs=1)
    assert contents(tmp_path / "window") == contents(tmp_path / "python")
    assert "3 reduced, 1 failed" in desk.workspace.panel.summary.text()
    desk.workspace.save_table(tmp_path / "table.csv")
    desk.settle()
    assert (tmp_path / "table.csv").read_text("utf-8").splitlines()[-1] == "mean,,,,,0.166667,0.000000,,,"


def test_the_first_search_builds_the_index_and_its_match_plays_and_opens_marked(desk):
    passage = melody(2)[12:20]
    desk.find(typed(passage, transpose=3))
    assert cells(desk.panel.matches, 0)[::2] == ["2.mid", str(passage[0][0] // 1920 + 1), "0.00"]
    desk.panel.play_button.click()
    desk.settle()
    score, start, end = desk.heard[0]
    assert score.name == "2.mid" and start == pytest.approx(passage[0][0] / 960, abs=0.02)
    assert end > passage[-1][0] / 960
    with desk.qtbot.waitSignal(desk.session.occurrences_asked, timeout=60_000):
        desk.qtbot.keyClick(desk.panel.matches, Qt.Key.Key_Return)
    desk.settle()
    selected = desk.session.reduction.score.select(desk.session.selection)
    assert selected.onset_ticks.tolist() == [note[0] for note in passage]

    desk.panel.tune.clear()
    desk.panel.selection_button.click()
    desk.settle()
    assert (desk.search.matches[0].file, desk.search.matches[0].transposition) == ("2.mid", 0)


def test_a_folder_opened_again_is_searched_with_its_new_files(desk):
    desk.find("C D E F G")
    write_songs(desk.songs, 5)
    desk.workspace.open_folder(desk.songs)
    desk.settle()
    desk.find(typed(melody(4)[:8]))
    assert desk.search.matches[0].file == "4.mid"


def test_a_mistake_is_selected_in_the_box(desk):
    desk.find("C4 B𝄫3 Q4 E4 F4")
    assert desk.panel.tune.selectedText() == "Q4"
    assert desk.panel.message.text().startswith("Note 3, 'Q4', is not a note")
    desk.find("C4 D4")
    assert desk.panel.message.text() == "A query needs 5 to 25 notes, and this has 2."


def test_the_keyboard_types_and_sounds_its_notes(desk):
    keyboard = desk.panel.keyboard
    for pitch in (67, 63):
        area = keyboard.key_area(pitch)
        desk.qtbot.mouseClick(
            keyboard, Qt.MouseButton.LeftButton, pos=QPoint(area.center().x(), area.bottom() - 3)
        )
    desk.qtbot.keyClick(keyboard, Qt.Key.Key_Left)
    desk.qtbot.keyClick(keyboard, Qt.Key.Key_Return)
    assert desk.panel.tune.text() == "G4 E♭4 D4"
    assert [heard[0].pitch.tolist() for heard in desk.heard] == [[67], [63], [62]]


def test_a_tune_played_on_an_input_is_searched_after_a_pause(desk, monkeypatch):
    class Instrument(threading.Thread):
        def __init__(self, name, on_note):
            super().__init__(target=lambda: [on_note(note[2], note[0] / 700) for note in melody(1)[:9]])
            self.close = self.join
            self.start()

    monkeypatch.setattr(collection_input, "open_input", Instrument)
    desk.search.played.pause.setInterval(200)
    monkeypatch.setattr(collection_input, "input_names", lambda: ["Piano"])
    desk.panel.inputs.aboutToShow.emit()
    desk.settle()
    assert [entry.text() for entry in desk.panel.inputs.actions()] == ["Off", "Piano"]
    with desk.qtbot.waitSignal(desk.search.played.told) as told:
        desk.panel.inputs.actions()[1].trigger()
    assert told.args[0].startswith("Listening to Piano.")
    desk.qtbot.waitUntil(lambda: bool(desk.search.matches), timeout=60_000)
    assert (desk.search.matches[0].file, len(desk.search.matches[0].pitches)) == ("1.mid", 9)


def test_a_dropped_index_brings_its_folder_and_a_dropped_piece_is_the_tune(desk, tmp_path):
    index_folder(write_songs(tmp_path / "more", 6), tmp_path / "more.index", "original", jobs=1)
    (tmp_path / "hummed.mid").write_bytes(midi_bytes(melody(5)))
    for path in (tmp_path / "more.index", tmp_path / "hummed.mid"):
        desk.workspace.drop([path])
        desk.settle()
    assert (desk.workspace.folder.name, desk.panel.recipe.name) == ("more", "original")
    assert desk.search.matches[0].file == "5.mid" and "first 25 notes" in desk.panel.message.text()


@pytest.fixture
def own_index(desk, tmp_path):
    """An index of the three songs, open in the window and already searched."""
    index_folder(desk.songs, path := tmp_path / "songs.index", "skyline", jobs=1)
    desk.workspace.drop([path])
    desk.settle()
    desk.find(typed(melody(1)[:8]))
    return path


def test_an_open_index_is_read_again_after_it_was_updated(desk, own_index):
    index_folder(write_songs(desk.songs, 5), own_index, "skyline", jobs=1)
    desk.find(typed(melody(4)[:8]))
    assert desk.search.matches[0].file == "4.mid" and "from 5 files" in desk.panel.index_state.text()


def test_an_index_copied_over_the_open_one_brings_its_own_folder(desk, own_index, tmp_path):
    index_folder(write_songs(tmp_path / "more", 6), tmp_path / "more.index", "original", jobs=1)
    own_index.write_bytes((tmp_path / "more.index").read_bytes())
    desk.find(typed(melody(5)[:8]))
    assert (desk.workspace.folder.name, desk.search.matches[0].file) == ("more", "5.mid")


def test_an_open_index_that_is_cut_short_gives_no_matches_and_is_left_alone(desk, own_index):
    own_index.write_bytes(half := own_index.read_bytes()[:200])
    desk.find(typed(melody(1)[:8]))
    assert not desk.search.matches and "damaged" in desk.panel.index_state.text()
    assert own_index.read_bytes() == half


def test_updating_an_index_by_another_recipe_keeps_its_other_options(desk, tmp_path):
    repeating = Method(as_recipe("skyline"), reading=Reading(repeats=True))
    index_folder(desk.songs, path := tmp_path / "songs.index", repeating, jobs=1)
    desk.workspace.drop([path])
    desk.settle()
    desk.qtbot.keyClicks(desk.panel.recipe, "or")
    desk.panel.index_button.click()
    desk.settle()
    method = Index.load(path).method
    assert (method.recipe.preset_name, method.reading.repeats) == ("original", True)


def test_a_damaged_index_is_reported_and_rebuilt(desk, tmp_path):
    (tmp_path / "own.index").write_bytes(b"Particella index, cut short")
    desk.workspace.open_folder(desk.songs)
    desk.settle()
    assert "damaged" in desk.panel.index_state.text()
    desk.panel.index_button.click()
    desk.settle()
    assert "from 3 files. 1 more could not be read" in desk.panel.index_state.text()


def test_the_table_sorts_by_value_with_gaps_last_and_keeps_its_selection(qtbot):
    table = CollectionTable()
    qtbot.addWidget(table)
    table.set_names(["a", "b", "<b>c", "d"])
    reports = {
        0: FileReport("a", FileStatus.REDUCED, Counts(1000, 0, 0, 0)),
        2: FileReport("<b>c", FileStatus.REDUCED, Counts(9, 0, 0, 0)),
        3: FileReport("d", FileStatus.FAILED),
    }
    table.files.add_reports(reports.items())
    table.selectRow(2)

    def sorted_by(column, order):
        table.sortByColumn(column, order)
        return [cells(table, row)[0] for row in range(4)]

    assert sorted_by(NOTES, Qt.SortOrder.DescendingOrder) == ["a", "<b>c", "b", "d"]
    assert sorted_by(NOTES, Qt.SortOrder.AscendingOrder) == ["<b>c", "a", "b", "d"]
    assert sorted_by(STATUS, Qt.SortOrder.AscendingOrder) == ["d", "a", "<b>c", "b"]
    assert "&lt;b&gt;c" in table.files.index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    sorted_by(NOTES, Qt.SortOrder.AscendingOrder)
    with qtbot.waitSignal(table.open_asked) as asked:
        qtbot.keyClick(table, Qt.Key.Key_Return)
    assert asked.args == ["<b>c"]


def test_titles_and_composers_appear_in_the_table_the_matches_and_an_export_in_another_format(desk, tmp_path):
    folder, table = tmp_path / "airs", desk.workspace.panel.table
    folder.mkdir()
    for name, title, notes in (("a", "Zephyr", "CDEFGABc"), ("b", "Aurora", "cGECDFAB")):
        (folder / f"{name}.abc").write_text(f"X:1\nT:{title}\nC:Trad.\nL:1/4\nK:C\n{notes}|\n")
    assert table.isColumnHidden(TITLE)
    desk.workspace.drop([folder])
    desk.settle()
    table.sortByColumn(TITLE, Qt.SortOrder.AscendingOrder)
    assert [cells(table, 0)[column] for column in (TITLE, COMPOSER, FILE)] == ["Aurora", "Trad.", "b.abc"]
    desk.find("C4 D4 E4 F4 G4 A4")
    assert cells(desk.panel.matches, 0)[0] == "Zephyr"
    with mock.patch.object(QFileDialog, "getExistingDirectory", return_value=str(tmp_path / "out")):
        desk.workspace.panel.formats.actions()[1].trigger()
    desk.settle()
    assert len(read(tmp_path / "out" / "a.abc.musicxml")) == 8


def test_the_examples_tune_goes_with_the_example(desk):
    tune = desk.panel.tune
    for text, left in ((EXAMPLE_TUNE, ""), ("C4 D4 E4 F4 G4", "C4 D4 E4 F4 G4")):
        desk.workspace.open_folder(EXAMPLE_FOLDER)
        desk.settle()
        tune.setText(text)
        desk.workspace.open_folder(desk.songs)
        desk.settle()
        assert tune.text() == left


def test_the_titles_have_the_spare_width_until_a_file_has_an_error(desk, tmp_path):
    table, folder = desk.workspace.panel.table, tmp_path / "airs"
    folder.mkdir()
    (folder / "a.abc").write_text("X:1\nT:Zephyr\nC:Trad.\nL:1/4\nK:C\nCDEF|\n")
    widths = []
    for _ in range(2):
        desk.workspace.open_folder(folder)
        desk.settle()
        widths.append(table.columnWidth(STATUS))
        assert table.horizontalHeader().length() == table.viewport().width()
        (folder / "bad.mid").write_text("not music")
    assert widths[0] < widths[1]

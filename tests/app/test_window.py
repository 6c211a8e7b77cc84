import re
import threading
from dataclasses import replace
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu, QMessageBox

from particella.app.collection import folder_index
from particella.app.collection import workspace as collection
from particella.app.session import opener
from particella.core.reduction.export_options import ExportOptions
from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.versions import Tuning
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.pieces import read_in_grid
from particella.core.support.errors import Cancelled, ParticellaError
from particella.core.support.parallel import worker_pool
from particella.resources import EXAMPLES
from tests.benchmarks.common import large_piece
from tests.support.driver import answering, choosing


@pytest.fixture
def user(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_index, "own_index_path", lambda folder: tmp_path / "own.index")
    for module in (collection, folder_index):
        monkeypatch.setattr(module, "worker_pool", lambda: worker_pool(1))
    return open_window(preset="entropy-4")


def test_no_two_entries_of_a_menu_share_a_mnemonic(user):
    for name in ("Compare", "Collection"):
        user.command(name)
    for menu in (user.window.menuBar(), *user.window.findChildren(QMenu)):
        letters = re.findall(r"&(\w)", " ".join(entry.text().lower() for entry in menu.actions()))
        assert sorted(letters) == sorted(set(letters))


def test_no_two_entries_share_a_key(user):
    for name in ("Compare", "Collection"):
        user.command(name)
    entries = (entry for menu in user.window.findChildren(QMenu) for entry in menu.actions())
    keys = [key.toString() for entry in entries for key in entry.shortcuts()]
    assert sorted(keys) == sorted(set(keys))


def test_keys_act_on_the_workspace_that_is_shown(user):
    user.press("Ctrl+A")
    recipe, length = user.session.recipe, user.view.time.length
    user.press("Ctrl+2")
    compare = user.workspaces.compare
    plot = compare.widget.pair.sequence_plot.plots[0].vb
    width = plot.viewRect().width()
    compare.widget.pieces.table.setFocus()
    for keys in ("X", "]", "=", "Ctrl+A"):
        user.press(keys)
    assert not user.shown.pins.any() and (user.session.recipe, user.view.time.length) == (recipe, length)
    assert plot.viewRect().width() == pytest.approx(width / 1.5)
    assert len(compare.list.selected) == len(compare.list.refs)
    user.press("Ctrl+1")
    user.press("X")
    assert user.shown.pins.all()


def test_a_menu_shows_its_workspace_only_when_an_entry_is_chosen(user):
    user.window.menus.menu("Collection").aboutToShow.emit()
    assert user.page.isVisible()
    user.command("Find Selected Notes")
    assert user.workspaces.collection.widget.isVisible()


def test_collection_opens_on_an_example_whose_tune_can_be_found(user):
    user.press("Ctrl+3")
    user.command("Find Tune")
    assert user.workspaces.collection.search.matches[0].file == "ode-to-joy.mid"


@pytest.mark.parametrize("name", ["Reduce", "Compare", "Collection"])
def test_the_widths_of_the_columns_are_remembered(user, open_window, name):
    user.command(name)
    page = user.workspaces.shown.widget
    page.moveSplitter(page.sizes()[0] + 25, 1)
    sizes = page.sizes()
    user.close()
    later = open_window()
    later.command(name)
    assert later.workspaces.shown.widget.sizes() == pytest.approx(sizes, abs=2)


def test_a_long_piece_opens_in_compare_on_its_first_bars(open_window, tmp_path):
    (tmp_path / "long.mid").write_bytes(large_piece(12_000))
    user = open_window(tmp_path / "long.mid", "skyline")
    user.press("Ctrl+2")
    plot = user.workspaces.compare.widget.pair.sequence_plot.plots[0].vb
    width = plot.viewRect().width()
    user.press("Ctrl+0")
    assert plot.viewRect().width() > 3 * width


def test_return_in_the_share_box_sets_the_thresholds(user):
    user.panel.share.setValue(20)
    QTest.keyClick(user.panel.share, Qt.Key_Return)
    user.settle()
    assert user.shown.kept.mean() == pytest.approx(0.2, abs=0.03)


def test_undo_passes_a_change_that_failed(user):
    with mock.patch.object(Tuning, "applied_to", side_effect=ParticellaError("too many windows.")):
        user.session.set_recipe(replace(user.session.recipe, window=7))
        user.settle()
    assert user.session.recipe.preset_name == "entropy-4"
    user.command("Undo")
    assert user.shown.recipe.preset_name == "balanced"


def test_a_recipe_chosen_while_a_piece_loads_applies_to_it(user):
    user.window.opener.open(EXAMPLES / "k545.mid")
    user.session.set_recipe(as_recipe("skyline"))
    user.settle()
    assert (user.shown.score.name, user.shown.recipe.preset_name) == ("k545.mid", "skyline")


def test_opening_a_project_asks_before_replacing_the_pieces_in_compare(user, open_window, tmp_path):
    with choosing(tmp_path / "study.particella"):
        user.command("Save Project")
    assert user.window.statusBar().currentMessage() == "Saved study.particella."
    later, pieces = open_window(), (PieceRef(EXAMPLES / "k545.mid"),)
    later.session.edit(replace(later.session.choices, compare_pieces=pieces))
    with answering(QMessageBox.Cancel):
        later.open(tmp_path / "study.particella")
    assert later.session.choices.compare_pieces == pieces


def test_closing_asks_while_a_file_is_being_saved(user):
    finish = threading.Event()
    user.window.jobs.run_to_end("Saving", lambda _: finish.wait(5), lambda _: None)
    with answering(QMessageBox.Cancel):
        assert not user.window.close()
        finish.set()
        user.settle()
        assert user.window.close()


def test_the_transport_follows_new_bar_numbers(user):
    user.session.renumber_bars(17)
    assert "bar 17.1" in [label.text() for label in user.window.transport.widget.findChildren(QLabel)]


@pytest.mark.parametrize(
    "stop", [lambda window: window.busy_bar.cancel_button.click(), lambda window: window.close()]
)
def test_cancel_and_close_stop_a_score_that_is_being_read(user, tmp_path, stop):
    bars = "".join(f"={number}\n2c\n2d\n" for number in range(1, 20_000))
    (tmp_path / "long.krn").write_text(f"**kern\n*M4/4\n{bars}*-\n")
    begun, stopped = threading.Event(), threading.Event()

    def watched_read(*arguments, **options):
        begun.set()
        try:
            return read_in_grid(*arguments, **options)
        except Cancelled:
            stopped.set()
            raise

    with mock.patch.object(opener, "read_in_grid", watched_read):
        user.window.opener.open(tmp_path / "long.krn")
        assert begun.wait(20)
        stop(user.window)
        assert stopped.wait(20)
    user.settle()
    assert user.shown.score.name == "band.mid"


def test_bars_to_export_and_to_compare_keep_their_music_when_renumbered(open_window):
    session = open_window(EXAMPLES / "k545.mid").session
    pieces = PieceRef(session.score.path, bars=(1, 4)), PieceRef(EXAMPLES / "band.mid", bars=(1, 4))
    session.edit(replace(session.choices, export=ExportOptions(bars=(5, 8)), compare_pieces=pieces))
    session.pin(session.score.pitch > 80, Pin.KEPT)
    session.renumber_bars(11)
    for step in (0, -1):
        session.step(step)
        assert session.choices.export.bars == (15, 18)
        assert [piece.bars for piece in session.choices.compare_pieces] == [(11, 14), (1, 4)]

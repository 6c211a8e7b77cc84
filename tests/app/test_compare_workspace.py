import csv
import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QInputDialog

from particella.app.compare import exports as controller
from particella.core.formats.reading import read
from particella.core.model.sections import excerpt
from particella.core.similarity.distances import distances
from particella.core.similarity.piece_ref import PieceRef
from tests.support import similarity_oracle as oracle
from tests.support.builders import midi_bytes, tune
from tests.support.driver import choosing
from tests.support.servers import wait_for
from tests.tools.make_variations import VARIATIONS, write_sections, write_works

THEME, IN_G = VARIATIONS / "theme.mid", VARIATIONS / "var2-in-G.mid"
LEFT = Qt.MouseButton.LeftButton


class Compare:
    """The real window, showing Compare, with the variation in G open in Reduce."""

    def __init__(self, user, qtbot):
        self.user, self.window, self.qtbot, self.session = user, user.window, qtbot, user.session
        self.workspace, self.settle = user.workspaces.compare, user.settle
        self.page = self.workspace.widget
        user.command("Compare")

    def click(self, widget, point=None):
        self.qtbot.mouseClick(widget, LEFT, **({"pos": point} if point else {}))
        self.settle()

    def select_row(self, row, column=0):
        table = self.page.pieces.table
        self.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())

    def add(self, *paths):
        self.workspace.drop(list(paths))
        self.settle()

    def action(self, text):
        return next(action for action in self.workspace.actions() if action.text.replace("&", "") == text)

    def plotted(self, row):
        plot = self.page.pair.sequence_plot
        return [curves[row].yData[::2].tolist() for curves in (plot.raw_curves, plot.filtered_curves)]


@pytest.fixture
def compare(open_window, qtbot):
    return Compare(open_window(IN_G, "entropy-1"), qtbot)


def test_it_opens_on_the_piece_in_reduce_and_plots_it_with_and_without_the_filter(compare):
    reduction = compare.session.reduction
    for row, score in enumerate((reduction.score, reduction.reduced)):
        assert compare.plotted(row) == [oracle.indices(score), oracle.indices(score, 5)]
    assert compare.plotted(0)[0] != compare.plotted(0)[1] != compare.plotted(1)[1]
    plot = compare.page.pair.sequence_plot
    compare.qtbot.waitUntil(lambda: plot.plots[1].height() > plot.height() / 3)


def test_the_filter_order_is_live_in_the_plot_and_the_ncd(compare):
    compare.workspace.pair.choose(IN_G.name, THEME.name)
    compare.qtbot.keyClick(compare.page.pair.order, Qt.Key.Key_Up)
    compare.settle()
    pair = read(IN_G), read(THEME)
    assert compare.plotted(0) == [oracle.indices(pair[0]), oracle.indices(pair[0], 7)]
    raw, filtered = ((oracle.ncd(*pair, order=n) + oracle.ncd(*pair[::-1], order=n)) / 2 for n in (1, 7))
    assert compare.page.pair.ncd.text() == f"NCD with PPM: {raw:.3f} raw, {filtered:.3f} filtered."


def test_the_plot_follows_the_reduction(compare):
    before = compare.plotted(1)
    compare.session.set_recipe(compare.session.recipe.changed(0.9))
    compare.settle()
    assert before[0] != compare.plotted(1)[0] == oracle.indices(compare.session.reduction.reduced)


def test_pointing_at_a_slice_gives_its_bar_and_pitch_classes(compare):
    compare.select_row(1)
    compare.user.command("Show as A")
    plot = compare.page.pair.sequence_plot
    plot.scene().sigMouseMoved.emit(plot.plots[0].vb.mapViewToScene(QPointF(16.5, 30)))
    assert compare.page.pair.pointed.text().startswith(f"A, bar 2, beat 1: F A; index {oracle.index({5, 9})}")


def test_a_clicked_cell_shows_its_pair_whose_passages_can_be_heard_in_one_key(compare, monkeypatch):
    heard, heat_map, panel = [], compare.page.many.heat_map, compare.page.pair
    monkeypatch.setattr(
        compare.window.transport, "audition", lambda score, *rest: heard.append((score.name, *rest))
    )
    names = heat_map.matrix.rows
    assert "ode-to-joy.mid" in (names[0], names[-1])
    compare.click(
        heat_map, heat_map.cell_rect(names.index(THEME.name), names.index(IN_G.name)).center().toPoint()
    )
    assert panel.verdict.text().startswith("A, bars 1–12, best matches B, bars 1–12, 5 semitones lower.")
    panel.same_key.setChecked(True)
    for button in panel.hear_passages:
        button.click()
    assert heard == [(THEME.name, 0, 24, 0), (IN_G.name, 0, pytest.approx(48 * 60 / 112), 5)]


def test_the_arrow_keys_move_through_the_matrix(compare):
    heat_map = compare.page.many.heat_map
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Right):
        compare.qtbot.keyClick(heat_map, key)
    assert compare.workspace.pair.names == list(heat_map.matrix.rows[1:3])


def test_the_method_and_its_options_give_the_matrix_that_python_gives(compare):
    panel = compare.page.many
    panel.method.setCurrentIndex(panel.method.findData("bzip2"))
    panel.median.click()
    panel.oti.click()
    compare.settle()
    expected = distances(VARIATIONS, None, "bzip2", median=5, oti=True)
    assert np.array_equal(compare.workspace.many.results.matrix.values, expected.values)


def test_works_replace_the_example_and_are_scored_and_exported(compare, tmp_path, monkeypatch):
    write_works(tmp_path)
    (tmp_path / "ah" / "drums.mid").write_bytes(midi_bytes(tune([36, 38], channel=9)))
    compare.add(tmp_path)
    panel = compare.page.many
    assert len(compare.session.choices.compare_pieces) == 8
    assert panel.note.text() == "Left out: ah/drums.mid: there are no pitched notes to compare."
    assert panel.theme_scores.text() == "Accuracy 1.000, precision 1.000, recall 1.000, F 1.000."
    assert panel.group_scores.text() == "Distinct groups 2, pieces right 7, adjusted Rand 1.000."
    monkeypatch.setattr(controller, "ask_save", lambda *_: tmp_path / "out.csv")
    compare.action("Confusion Table…").run()
    compare.settle()
    saved = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert saved == [["work", "ah", "ode"], ["ah", "4", "0"], ["ode", "0", "1"]]


def test_a_file_is_split_at_its_markers_and_its_first_section_is_the_theme(compare, tmp_path, monkeypatch):
    write_sections(path := tmp_path / "all.mid")
    compare.add(path)
    compare.select_row(0)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: (text, True))
    compare.click(compare.page.pieces.split)
    expected = [PieceRef(path, bars == (1, 12), bars) for bars in ((1, 12), (13, 24), (25, 36))]
    assert compare.session.choices.compare_pieces == tuple(expected)
    assert [row[1] for row in compare.page.many.nearest.table.rows] == ["all.mid, bars 1–12"] * 2


def test_typed_bars_and_a_tick_by_keyboard_change_the_piece_that_is_shown(compare, monkeypatch):
    compare.select_row(1)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("5-8", True))
    compare.user.command("Bars")
    assert compare.plotted(1)[0] == oracle.indices(excerpt(read(THEME), (5, 8)))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Select):
        compare.qtbot.keyClick(compare.page.pieces.table, key)
    assert compare.session.choices.compare_pieces[1] == PieceRef(THEME, False, (5, 8))


def test_a_missing_file_is_named_and_compare_again_finds_it_once_it_is_back(compare, tmp_path):
    compare.add(THEME, lost := tmp_path / "lost.mid")
    compare.select_row(1)
    assert "lost.mid: no such file" in compare.page.pair.ncd.text()
    lost.write_bytes(THEME.read_bytes())
    compare.action("Compare Again").run()
    compare.settle()
    assert compare.workspace.many.results.matrix.values.tolist() == [[0, 0], [0, 0]]
    assert not compare.page.many.note.isVisible()


def test_cancelling_leaves_no_stale_results(compare):
    compare.page.many.method.setCurrentIndex(1)
    compare.window.busy_bar.cancel_button.click()
    assert compare.page.many.heat_map.matrix is None
    assert not compare.action("Distances…").enabled()


def test_a_project_reopens_with_compares_settings_and_names_a_piece_that_changed(
    compare, open_window, tmp_path
):
    (copy := tmp_path / "copy.mid").write_bytes(THEME.read_bytes())
    compare.add(THEME, IN_G, copy)
    panel = compare.page.many
    panel.method.setCurrentIndex(panel.method.findData("ppm"))
    panel.oti.click()
    panel.group_count.setValue(2)
    compare.page.pair.order.setValue(7)
    with choosing(tmp_path / "study.particella"):
        compare.user.command("Save Project")
    copy.write_bytes(IN_G.read_bytes())
    later = Compare(open_window(tmp_path / "study.particella"), compare.qtbot)
    panel = later.page.many
    assert (panel.method.currentData(), panel.oti.isChecked(), panel.median.isChecked()) == (
        "ppm",
        True,
        False,
    )
    assert (panel.group_count.value(), later.page.pair.order.value()) == (2, 7)
    expected = distances([THEME, IN_G, copy], None, "ppm", oti=True)
    assert np.array_equal(later.workspace.many.results.matrix.values, expected.values)
    assert "copy.mid has changed" in later.user.message and not later.window.isWindowModified()


def test_undo_covers_the_list_and_the_settings_and_shows_where_it_acted(compare):
    user, panel, rows = compare.user, compare.page.many, compare.page.pieces.table.model().rowCount
    compare.add(THEME, IN_G)
    compare.select_row(0)
    compare.click(compare.page.pieces.remove)
    panel.method.setCurrentIndex(panel.method.findData("bzip2"))
    user.command("Reduce")
    user.command("Undo")
    assert compare.page.isVisible() and (panel.method.currentData(), rows()) == ("alignment", 1)
    user.command("Undo")
    assert rows() == len(panel.heat_map.matrix.rows) == 2
    user.command("Undo")
    user.command("Undo")
    assert user.page.isVisible() and user.shown.recipe.preset_name == "balanced"


def test_nothing_is_exported_from_compare_while_the_reduction_is_catching_up(compare):
    exports = [
        compare.action(text) for text in ("Indices of B…", "Export Sequence Figure…", "Export Matrix Figure…")
    ]
    compare.session.set_recipe(replace(compare.session.recipe, window=2, hop=2))
    assert not any(export.applies for export in exports)
    compare.settle()
    assert all(export.applies for export in exports)


@pytest.mark.parametrize("is_listed", [False, True])
def test_the_last_piece_is_not_held_once_another_is_opened(compare, is_listed):
    if is_listed:
        compare.add(THEME, IN_G)
        compare.page.many.tabs.setCurrentWidget(compare.page.many.chart)
        compare.settle()
        assert compare.workspace.variations.chart
    pitches = weakref.ref(compare.session.score.pitch)  # which Compare's copies of the score share
    compare.user.open(THEME)

    def is_released():
        gc.collect()
        return pitches() is None

    wait_for(is_released)  # the player keeps a piece until its process has started and taken the next

    compare.user.command("Compare")
    assert compare.plotted(0)[0] == oracle.indices(read(THEME))
    assert compare.workspace.many.results

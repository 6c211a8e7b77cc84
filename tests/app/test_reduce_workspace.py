import io

import mido
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QSlider

from particella.core.reduction.pins import Pin
from particella.core.reduction.reduce import Fate
from particella.core.reports.colours import voice_colour
from particella.resources import EXAMPLES
from particella.widgets.reduce import voice_table
from tests.benchmarks.common import large_piece
from tests.support.builders import midi_bytes, tune
from tests.support.driver import LEFT, choosing, drag, handle_of, in_dialog, pick, typing

BAND, SONATA = EXAMPLES / "band.mid", EXAMPLES / "k545.mid"


def notes_by_mido(path):
    found = []
    for number, track in enumerate(mido.MidiFile(file=io.BytesIO(path.read_bytes())).tracks):
        ticks = np.cumsum([message.time for message in track]).tolist()
        strikes = [
            pair for pair in zip(ticks, track, strict=True) if pair[1].type == "note_on" and pair[1].velocity
        ]
        found += [(number, tick, message.note) for tick, message in strikes]
    return sorted(found)


def notes_of(score):
    return sorted(zip(score.track.tolist(), score.onset_ticks.tolist(), score.pitch.tolist(), strict=True))


def test_with_no_file_an_example_is_shown_already_reduced(open_window):
    user = open_window()
    assert "band.mid" in user.window.windowTitle() and "Particella" in user.window.windowTitle()
    assert 0 < user.shown.kept.sum() < len(user.shown.kept)
    assert list(user.view.lanes) == ["melody", "mixed"]


def test_the_export_holds_exactly_the_notes_shown_after_dragging_the_slider(open_window, tmp_path):
    user = open_window(BAND, "entropy-4")
    before, slider, during = user.shown.kept.sum(), user.panel.measures["mixed"].slider, []
    start = handle_of(slider)
    drag(slider, start, start + QPoint(45, 0), midway=lambda: during.append(user.shown.kept.sum()))
    assert during == [user.shown.kept.sum()] and during[0] < before
    with choosing(tmp_path / "out"), in_dialog(typing("\r")):
        QTest.mouseClick(user.page.export_button, LEFT)
    user.settle()
    assert notes_by_mido(tmp_path / "out.mid") == notes_of(user.shown.reduced)


def test_one_drag_is_one_step_of_undo(open_window):
    user = open_window(BAND, "entropy-4")
    slider = user.panel.measures["mixed"].slider
    drag(slider, handle_of(slider), handle_of(slider) + QPoint(45, 0))
    dragged = user.shown.recipe
    user.command("Undo")
    assert (user.shown.recipe.thresholds, slider.value()) == ({"mixed": 0.5}, 500)
    user.command("Redo")
    assert user.shown.recipe == dragged


def test_dragging_the_line_moves_the_slider_and_cuts_at_its_height(open_window):
    user = open_window(BAND, "entropy-4")
    lane = user.view.lanes["mixed"]

    def at(bits):
        return user.point(lane, QPointF(200, lane.mapFromView(QPointF(0, bits)).y()))

    user.drag(at(lane.line.value()), at(2.8))
    assert user.shown.cuts["mixed"] == pytest.approx(2.8, abs=0.1)
    assert lane.line.value() == user.shown.cuts["mixed"]
    assert user.panel.measures["mixed"].slider.value() == round(1000 * user.shown.recipe.thresholds["mixed"])
    user.command("Undo")
    assert user.shown.recipe.thresholds == {"mixed": 0.5}


@pytest.mark.parametrize("note_count", [400, 8000], ids=["as shapes", "as an image"])
def test_the_reduced_roll_draws_a_voice_only_while_it_is_kept(open_window, tmp_path, note_count):
    (tmp_path / "piece.mid").write_bytes(large_piece(note_count))
    user = open_window(tmp_path / "piece.mid", "original")
    user.command("Zoom to Fit")
    assert voice_colour(1) in user.colours_drawn(user.view.reduced)
    user.session.pin(user.shown.score.voice == 1, Pin.REMOVED)
    user.settle()
    assert voice_colour(1) not in user.colours_drawn(user.view.reduced)
    assert voice_colour(0) in user.colours_drawn(user.view.reduced)


def test_clicking_a_note_gives_its_reason_and_shades_the_deciding_window(open_window):
    user = open_window(SONATA, "entropy-4")
    note = int(np.flatnonzero(user.shown.fate == Fate.THRESHOLD)[3])
    user.click(user.note_point(note))
    assert np.flatnonzero(user.session.selection).tolist() == [note]
    text = user.page.inspector.text.text()
    assert f"Removed: its best window has {user.shown.values('mixed')[note]:.2f}" in text
    start, end = user.view.shaded
    assert start <= user.shown.score.onset_seconds[note] < end == pytest.approx(start + 10)


def test_hovering_over_a_curve_shades_its_window(open_window):
    user = open_window(BAND, "entropy-1")
    lane = user.view.lanes["joint"]
    user.hover(user.point(lane, QPointF(lane.x_of(22), 10)))
    assert user.view.shaded == (20, 24)


def test_swept_notes_stay_pinned_through_a_change_of_preset_until_undone(open_window):
    user = open_window(SONATA, "entropy-4")
    roll = user.view.original
    user.drag(
        user.point(roll, QPointF(roll.x_of(2.1), 20)),
        user.point(roll, QPointF(roll.x_of(5), roll.height() - 2)),
    )
    swept = user.session.selection
    assert swept.sum() > 8 and user.shown.score.onset_seconds[swept].max() < 5.1
    user.press("X")
    pick(user.panel.preset, "original")
    user.settle()
    assert user.shown.recipe.preset_name == "original" and (user.shown.kept == ~swept).all()
    user.command("Undo")
    user.command("Undo")
    assert not user.shown.pins.any()


def test_clicking_the_pin_column_pins_a_whole_voice(open_window, qtbot):
    user = open_window(BAND, "entropy-4")
    table, is_drum = user.page.voices, user.shown.score.is_drum
    row = int(user.shown.score.voice[is_drum][0])
    cell = table.visualRect(table.model().index(row, voice_table.PIN)).center()
    for share in ("100%", "0%"):
        QTest.mouseClick(table.viewport(), LEFT, pos=cell)
        user.settle()
        qtbot.waitUntil(lambda share=share: table.topLevelItem(row).text(voice_table.SHARE) == share)
    assert (user.shown.analysis.included == ~is_drum).all()


def test_notes_can_be_reached_and_pinned_by_keyboard_alone(open_window, tmp_path):
    (tmp_path / "duet.mid").write_bytes(
        midi_bytes(tune([72, 74, 76]) + tune([48, 50, 52], track=1, channel=1))
    )
    user = open_window(tmp_path / "duet.mid", "original")
    for keys in ("Right", "Right", "Down", "Shift+Right", "X"):
        user.press(keys)
    assert user.shown.score.pitch[~user.shown.kept].tolist() == [50, 52]


def test_tab_goes_round_every_control_and_each_has_a_name_and_a_tip(open_window):
    user = open_window()
    user.panel.more.click()
    visited = set()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        visited.add(QApplication.focusWidget())
    kinds = (QAbstractButton, QAbstractSpinBox, QComboBox, QSlider)
    controls = {
        one for kind in kinds for one in user.page.findChildren(kind) if one.isVisible() and one.isEnabled()
    }
    assert controls | {user.view, user.page.voices} <= visited
    assert all(control.accessibleName() and control.toolTip() for control in controls)


def test_no_two_menu_entries_share_a_shortcut(open_window):
    user = open_window()
    for name in ("Compare", "Collection"):
        user.command(name)
    keys = [action.shortcut().toString() for action in user.window.findChildren(QAction)]
    assert [key for key in keys if key and keys.count(key) > 1] == []


def test_the_ruler_seeks_on_a_click_and_loops_whole_bars_on_a_drag(open_window, tmp_path):
    (tmp_path / "scale.mid").write_bytes(midi_bytes(tune(range(50, 82))))  # eight bars of two seconds
    user = open_window(tmp_path / "scale.mid")
    user.click(user.ruler_point(9))
    assert user.view.playhead_seconds == pytest.approx(9, abs=0.05)
    user.drag(user.ruler_point(4.05), user.ruler_point(7.95))
    assert user.window.transport.loop == (4, 8)
    user.window.reduce.bars.go_to(4)
    assert user.view.playhead_seconds == 6


def test_the_wheel_zooms_about_the_pointer(open_window):
    user = open_window()
    whole, point = user.view.time.length, QPointF(user.ruler_point(30) + QPoint(0, 100))
    turn = QWheelEvent(
        point,
        user.view.mapToGlobal(point),
        QPoint(),
        QPoint(0, 360),
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(user.view.viewport(), turn)
    assert user.view.time.length == pytest.approx(whole / 1.25**3)
    assert user.ruler_point(30).x() == pytest.approx(point.x(), abs=2)


def test_a_window_shorter_than_the_hop_takes_the_hop_with_it(open_window):
    user = open_window(BAND, "entropy-4")
    user.panel.settings.controls["window"].setValue(0.5)
    user.settle()
    assert (user.shown.recipe.window, user.panel.settings.controls["hop"].value()) == (0.5, 0.5)


def test_keep_about_moves_the_thresholds_to_that_share(open_window, tmp_path):
    (tmp_path / "piece.mid").write_bytes(large_piece(5000))
    user = open_window(tmp_path / "piece.mid", "entropy-4")
    user.panel.share.setValue(45)
    QTest.mouseClick(user.panel.share_button, LEFT)
    user.settle()
    assert user.shown.kept.mean() == pytest.approx(0.45, abs=0.03)


def test_a_bad_file_is_named_as_text_and_the_open_piece_stays(open_window, tmp_path):
    user = open_window(SONATA)
    bad = tmp_path / "&amp; é.mid"
    bad.write_text("<html>")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(bad)])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, LEFT, Qt.NoModifier))
    user.settle()
    assert user.message == "&amp; é.mid: this is not a MIDI file."
    assert user.window.banner.label.textFormat() == Qt.PlainText
    assert user.shown.score.name == "k545.mid"


@pytest.mark.parametrize("notes", [[], [(0, 0, 60)], [(0, 480, 60), (2**28 - 1, 480, 62)]], ids=len)
def test_empty_tiny_and_months_long_pieces_can_be_drawn_and_clicked(open_window, tmp_path, notes):
    (tmp_path / "odd.mid").write_bytes(midi_bytes(notes, ticks_per_quarter=24))
    user = open_window(tmp_path / "odd.mid")
    for command in ("Zoom to Fit", "Ruler in Seconds", "Select All", "Zoom In", "Original Only"):
        user.command(command)
    user.click(QPoint(300, 200))
    user.press("Right")
    assert user.session.selection.sum() == min(len(notes), 1) and not user.message


def test_space_presses_a_switch_reached_by_tab_and_otherwise_plays(open_window):
    user = open_window(BAND, "entropy-4")
    plays = []
    user.entry("Play or Pause").triggered.connect(lambda: plays.append(True))
    user.panel.share.setFocus()
    for keys in ("Space", "Tab", "Tab", "Space"):
        user.press(keys)
    assert user.panel.settings.isVisible() and len(plays) == 1


def test_a_song_is_headed_by_its_own_name_above_its_cycle(open_window, tmp_path):
    (tmp_path / "5.abc").write_text("X:1\nT:Winterreise: Der Lindenbaum\nC:Schubert\nL:1/4\nK:E\nBBGG|\n")
    page = open_window(tmp_path / "5.abc").page
    assert page.piece_name.text() == "Der Lindenbaum"
    assert page.piece_origin.text() == "Schubert · Winterreise"

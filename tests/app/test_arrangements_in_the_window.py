from dataclasses import replace
from threading import Event
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QSlider

from particella.app.session import reducing
from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe, presets
from particella.core.reduction.reduce import Fate
from particella.resources import EXAMPLES
from particella.widgets.common import theme
from particella.widgets.timeline.rolls import STAFF_COLOURS
from tests.support.builders import QUARTER, midi_bytes, tune
from tests.support.driver import drag, handle_of, pause, pick

BAND = EXAMPLES / "band.mid"
CONTROLS_OF_RELEASE_1 = 25  # on its first screen, under the transport


def colour_at(user, point):
    return user.view.viewport().grab().toImage().pixelColor(point).name()


def controls_in(widget):
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QSlider
    return [one.accessibleName() for kind in kinds for one in widget.findChildren(kind) if one.isVisible()]


@pytest.fixture
def pianist(open_window):
    user = open_window(BAND, "piano")
    user.window.reduce.bars.go_to(11)
    user.view.time.zoom(4, user.view.time.start)
    user.settle()
    return user


def rows_in_view(user):
    reduced, time = user.shown.reduced, user.view.time
    return np.flatnonzero((reduced.onset_seconds > time.start) & (reduced.end_seconds < time.end))


def test_every_preset_shows_only_its_own_sliders_and_fits_a_small_screen(open_window):
    user = open_window(BAND)
    for name, recipe in presets().items():
        pick(user.panel.preset, name)
        pause(0.01)
        assert [one for one, slider in user.panel.measures.items() if slider.isVisible()] == [
            *recipe.thresholds
        ]
        assert user.panel.share.isVisible() == bool(recipe.thresholds)
        assert len(controls_in(user.page)) < CONTROLS_OF_RELEASE_1
        about = user.panel.about
        assert (
            about.fontMetrics().boundingRect(about.rect(), Qt.TextWordWrap, about.text()).height()
            <= about.height()
        )
        assert (user.window.width(), user.window.height()) == (1280, 720)


def test_more_settings_holds_only_what_bears_on_the_recipe(open_window):
    user = open_window(BAND)
    user.panel.more.click()
    shown = {}
    for name in ("piano", "main-line", "entropy-1"):
        pick(user.panel.preset, name)
        shown[name] = {key for key, control in user.panel.settings.controls.items() if control.isVisible()}
    assert shown["piano"] == {"reach", "polyphony"}
    assert shown["main-line"] == {"polyphony", "bass", "drop_doublings", "one_line"}
    assert {"window", "hop", "skyline"} < shown["entropy-1"] and not {"reach", "one_line"} & shown[
        "entropy-1"
    ]


def test_a_smaller_reach_narrows_the_hands_and_the_list_still_says_piano(pianist):
    pianist.panel.settings.controls["reach"].setValue(8)
    pianist.settle()
    reduced = pianist.shown.reduced
    right = reduced.select(reduced.voice == 0)
    assert max(np.ptp(right.pitch[right.onset_ticks == tick]) for tick in set(right.onset_ticks)) <= 8
    assert (pianist.panel.preset.name, pianist.panel.preset.placeholderText()) == ("", "Piano, adjusted")


def test_the_lower_roll_draws_the_left_hand_and_thins_it_during_a_drag(pianist):
    slider, colour = pianist.panel.measures["importance"].slider, STAFF_COLOURS["Left hand"]
    rows = rows_in_view(pianist)
    left = rows[pianist.shown.reduced.voice[rows] == 1]
    points, is_bass = (
        [pianist.reduced_point(row) for row in left],
        pianist.shown.arrangement.is_essential[left],
    )
    assert not is_bass.all() and {colour_at(pianist, point) for point in points} == {colour}
    during = []

    def look():
        during.extend(colour_at(pianist, point) == colour for point in points)

    drag(slider, handle_of(slider), QPoint(slider.width(), handle_of(slider).y()), midway=look)
    assert during == is_bass.tolist()


def test_clicking_a_moved_note_selects_its_sources_says_why_and_pins_them(open_window):
    user = open_window(BAND, "piano")
    arrangement, score = user.shown.arrangement, user.shown.score
    row = int(np.flatnonzero(arrangement.score.pitch != score.pitch[arrangement.source])[0])
    user.view.time.show(arrangement.score.onset_seconds[row] - 1, arrangement.score.onset_seconds[row] + 3)
    user.click(user.reduced_point(row))
    sources = sorted(arrangement.sources_of(row))
    assert np.flatnonzero(user.session.selection).tolist() == sources
    assert " hand. " in user.page.inspector.text.text() and "It moved " in user.page.inspector.text.text()
    user.window.reduce.selection.click(int(arrangement.source[row]), 0, adding=False)
    assert " hand. " not in user.page.inspector.text.text()
    user.click(user.reduced_point(row))
    user.press("X")
    assert np.flatnonzero(user.shown.pins == Pin.REMOVED).tolist() == sources
    assert not set(sources) & set(user.shown.arrangement.source)


def test_sweeping_the_lower_roll_selects_notes_of_the_original(pianist):
    roll, time = pianist.view.reduced, pianist.view.time
    corners = QPointF(2, 20), QPointF(roll.width() / 2, roll.height() - 2)
    pianist.drag(*(pianist.point(roll, corner) for corner in corners))
    score, selection = pianist.shown.score, pianist.session.selection
    assert selection.sum() > 5 and not score.is_drum[selection].any()
    assert (score.end_seconds[selection] >= time.start).all() and (
        score.onset_seconds[selection] < time.end
    ).all()


def test_the_inspector_says_whose_double_a_note_was(open_window):
    user = open_window(BAND)
    user.window.reduce.selection.select([np.argmax(user.shown.fate == Fate.DOUBLING)], adding=False)
    assert "Removed: it doubles " in user.page.inspector.text.text()


def test_the_lower_roll_draws_a_note_of_the_main_line_shortened(open_window, tmp_path):
    overlapping = [
        (start, QUARTER * 5 // 4, pitch, *rest)
        for start, _, pitch, *rest in tune([72, 74, 76, 77, 79, 77, 76, 74, 72, 71, 72])
    ]
    (tmp_path / "legato.mid").write_bytes(midi_bytes(overlapping))
    user = open_window(tmp_path / "legato.mid", "main-line")
    roll, colour = user.view.reduced, colour_at(user, user.reduced_point(0))
    just_after_the_beat = QPointF(roll.x_of(0.56), roll.y_of(72))
    assert colour == colour_at(user, user.point(user.view.original, just_after_the_beat))
    assert colour != colour_at(user, user.point(roll, just_after_the_beat))


def test_a_grace_note_is_drawn_before_its_principal_and_can_be_clicked(open_window, tmp_path):
    (tmp_path / "graces.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nC D {EG}E F | G4 |]\n")
    user = open_window(tmp_path / "graces.abc", "original")
    graces = np.flatnonzero(user.shown.score.is_grace)
    assert len(graces) == 2
    for grace in graces:
        assert colour_at(user, user.note_point(grace)) == colour_at(user, user.note_point(0))
        user.click(user.note_point(grace))
        assert np.flatnonzero(user.session.selection).tolist() == [grace]


def test_the_result_is_dimmed_while_another_is_worked_out(pianist):
    point, may_go_on = pianist.reduced_point(rows_in_view(pianist)[0]), Event()
    before, reduction_for = colour_at(pianist, point), reducing.reduction_for
    with mock.patch.object(
        reducing, "reduction_for", lambda *given: may_go_on.wait() and reduction_for(*given)
    ):
        pianist.session.set_recipe(replace(as_recipe("piano"), reach=11))
        pause(0.15)
        during = colour_at(pianist, point)
        may_go_on.set()
        pianist.settle()
    assert during != before == colour_at(pianist, point)


def test_compare_takes_the_arrangement_as_the_reduced_piece(pianist):
    pianist.command("Compare")
    pianist.settle(0.3)
    _, reduced = pianist.workspaces.compare.pair.scores
    assert [voice.name for voice in reduced.voices] == ["Piano", "Piano"] and not pianist.message


def test_a_selected_note_of_the_right_hand_shows_in_the_highlight_colour(pianist):
    right_hand = next(row for row in rows_in_view(pianist) if pianist.shown.reduced.voice[row] == 0)
    assert theme.accent().name() not in pianist.colours_drawn(pianist.view.reduced)
    pianist.click(pianist.reduced_point(right_hand))
    assert theme.accent().name() in pianist.colours_drawn(pianist.view.reduced)

import re
import threading
import time
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from particella.app.reduce.score import press
from particella.core.engraving.written import Comment
from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe
from particella.core.support.errors import ParticellaError
from particella.resources import EXAMPLES
from particella.widgets.common import theme
from particella.widgets.staff.picture import GREY, PALE
from tests.benchmarks.common import large_piece
from tests.support.builders import QUARTER, midi_bytes, tune
from tests.support.driver import drag, handle_of, pause
from tests.support.score_driver import ScoreDriver, head_points, notes_drawn_in, system_of, turn_wheel

SYMPHONY, SONATA = EXAMPLES / "beethoven-5.krn", EXAMPLES / "k545.mid"
LARGE_WINDOW = 1500, 1500  # all the symphony's staves are in view


@pytest.fixture
def open_score(open_window):
    def open_score(path, preset=None, size=None):
        user = open_window(path, preset)
        if size:
            user.window.resize(*size)
        return user, ScoreDriver(user)

    return open_score


@pytest.fixture
def scales(tmp_path):
    """Forty bars of four crotchets: note n is in bar n // 4 + 1, and a bar lasts two seconds."""
    (tmp_path / "scales.mid").write_bytes(midi_bytes(tune([60, 62, 64, 65, 67, 69, 71, 72] * 20)))
    return tmp_path / "scales.mid"


def selected(user):
    return np.flatnonzero(user.session.selection).tolist()


def removed_on_page(user, score):
    return {note for note, _ in head_points(score.original) if not user.session.reduction.kept[note]}


def test_exactly_the_removed_notes_are_grey_while_the_slider_is_dragged(open_score):
    user, score = open_score(SYMPHONY, "entropy-4", LARGE_WINDOW)
    slider, grey, seen = user.panel.measures["mixed"].slider, theme.ink(GREY), []

    def look():
        seen.append(removed_on_page(user, score))
        assert notes_drawn_in(score.original, grey) == seen[-1]

    look()
    drag(slider, handle_of(slider), handle_of(slider) + QPoint(50, 0), midway=look)
    assert seen[0] < seen[1] < set(system_of(score.original).head_notes.tolist())


def test_a_head_that_two_layers_share_turns_grey_only_with_both(open_score, tmp_path):
    (tmp_path / "unison.krn").write_text("**kern\n*clefG2\n*M2/4\n=1\n*^\n4a\t4a\n4cc\t4f\n*v\t*v\n==\n*-\n")
    user, score = open_score(tmp_path / "unison.krn", "original")
    for removed, grey in (([0], set()), ([1], set()), ([0, 1], {0, 1})):
        user.session.pin(np.ones(4, bool), Pin.NONE)
        user.session.pin(np.isin(np.arange(4), removed), Pin.REMOVED)
        user.settle()
        assert notes_drawn_in(score.original, theme.ink(GREY)) == grey


def test_the_reduced_score_has_the_kept_notes_under_their_originals(open_score):
    user, score = open_score(SYMPHONY, "balanced")
    user.press("]")
    kept = np.flatnonzero(user.session.reduction.kept)
    above = {note: point.x() for note, point in head_points(score.original) if note in kept}
    below = {int(kept[row]): point.x() for row, point in head_points(score.reduced)}
    assert below == pytest.approx(above, abs=score.original.picture.raster.scale)


def test_a_click_on_a_notehead_selects_plays_and_explains_that_note(open_score, scales):
    user, score = open_score(scales, "original")
    sixth_from_the_left = sorted((point for _, point in head_points(score.original)), key=QPoint.x)[5]
    with mock.patch.object(user.window.transport, "hear_note") as hear:
        score.click(score.original, sixth_from_the_left)
    assert selected(user) == [5] and hear.call_args.args == (5,)
    assert user.page.inspector.title.text() == "A4, bar 2, beat 2"
    assert notes_drawn_in(score.original, theme.accent()) == {5}
    assert user.view.contents.selection[5]


def test_a_click_on_an_arranged_note_lights_the_notes_that_it_came_from(open_score):
    user, score = open_score(SYMPHONY, "piano", LARGE_WINDOW)
    row, point = min(head_points(score.reduced), key=lambda head: (head[1].x(), head[1].y()))
    score.click(score.reduced, point)
    piece, sources = user.session.score, selected(user)
    assert len(sources) > 1 and set(piece.onset_ticks[sources]) == {piece.onset_ticks[0]}
    assert set(piece.pitch[sources] % 12) == {7}  # the G of the motto
    lit = [notes_drawn_in(score.original, theme.thinned(theme.accent(), share)) for share in (1, PALE)]
    assert lit[0] | lit[1] == set(sources)
    assert row in notes_drawn_in(score.reduced, theme.accent())
    assert user.page.inspector.title.text().startswith("G4, bar 1")


def test_notes_in_a_box_can_be_pinned_and_looped(open_score, scales):
    user, score = open_score(scales, "original")
    points = dict(head_points(score.original))
    drag(score.original.viewport(), points[4] + QPoint(-6, 12), points[7] + QPoint(6, -12))
    assert selected(user) == [4, 5, 6, 7]
    user.press("X")
    user.command("Loop the Selected Notes")
    user.command("Select None")
    assert np.flatnonzero(user.session.choices.pins == Pin.REMOVED).tolist() == [4, 5, 6, 7]
    assert notes_drawn_in(score.original, theme.ink(GREY)) == {4, 5, 6, 7}
    assert user.window.transport.loop == pytest.approx((2, 4))


def test_the_score_opens_at_the_place_and_with_the_selection_of_the_roll(open_window, scales):
    user = open_window(scales, "original")
    user.view.time.show(30, 70)
    user.click(user.note_point(121))
    score = ScoreDriver(user)
    assert 31 in score.bars and notes_drawn_in(score.original, theme.accent()) == {121}
    user.press("N")
    assert user.view.original.isVisible() and (user.view.time.start, user.view.time.end) == (30, 70)


def test_the_roll_returns_to_the_page_that_was_turned_to(open_window, scales):
    user = open_window(scales, "original")
    user.view.time.show(0, 5)
    score = ScoreDriver(user)
    for _ in range(2):
        user.press("PgDown")
    first_bar = score.bars[0]
    user.press("N")
    assert first_bar > 4
    assert (user.view.time.start, user.view.time.length) == pytest.approx((2 * (first_bar - 1), 5))


def test_pages_turn_by_key_wheel_and_button_and_hold_each_bar_once(open_score, scales):
    user, score = open_score(scales, "original")
    bars, turns = (
        score.bars,
        [
            lambda: user.press("PgDown"),
            lambda: turn_wheel(score.reduced.viewport(), -1),
            score.controls.forward.click,
        ],
    )
    for turn in turns * 9:
        if bars[-1] < 40:
            turn()
            user.settle(0)
            bars += score.bars
    assert bars == list(range(1, 41))
    assert score.controls.bars.text() == f"bars {score.bars[0]}–40"


def test_the_playhead_turns_the_page_at_its_last_bar_line_unless_told_not_to(open_score, scales):
    user, score = open_score(scales, "original")
    transport, first_page = user.window.transport, score.bars
    transport.seek(2 * first_page[-1] - 0.01)
    user.settle()
    assert score.bars == first_page
    transport.seek(2 * first_page[-1])
    user.settle()
    assert score.bars[0] == first_page[-1] + 1
    user.command("Follow the Playhead")
    transport.seek(0)
    user.settle()
    assert score.bars[0] == first_page[-1] + 1


def test_the_playhead_and_the_ruler_stand_by_the_note_that_sounds(open_score, scales):
    user, score = open_score(scales, "original")
    user.window.transport.seek(2.5)
    head, scale = dict(head_points(score.original))[5], score.original.picture.raster.scale
    image, paper = score.original.viewport().grab().toImage(), theme.paper().rgb()
    columns = [x for x in range(image.width()) if image.pixel(x, image.height() - 2) != paper]
    assert columns and all(head.x() - scale - 2 <= x <= head.x() for x in columns)
    assert user.ruler_point(2.5).x() == pytest.approx(head.x(), abs=scale)


def test_the_arrow_keys_lead_from_note_to_note_across_pages_in_either_pane(open_score, scales):
    user, score = open_score(scales, "original")
    for pane in score.view.panes:
        last_note, last_bar = 4 * score.bars[-1] - 1, score.bars[-1]
        score.click(pane, dict(head_points(pane))[last_note])
        user.press("Right")
        assert selected(user) == [last_note + 1] and score.bars[0] == last_bar + 1


def test_zooming_keeps_the_selected_note_in_view(open_score, scales):
    user, score = open_score(scales, "original")
    user.window.reduce.bars.go_to(20)
    user.settle()
    score.click(score.original, dict(head_points(score.original))[78])
    bar_count = len(score.bars)
    for _ in range(3):
        user.press("+")
    assert 20 in score.bars and len(score.bars) < bar_count


def test_many_staves_scroll_to_a_selected_voice_and_zoom_to_fit_shows_them_all(open_score):
    user, score = open_score(SYMPHONY, "piano")
    for _ in range(2):
        user.press("+")
    lowest = len(user.session.score.voices) - 1

    def voices_in_view():
        return set(user.session.score.voice[score.original.notes_in_view()].tolist())

    assert lowest not in voices_in_view()
    user.session.select(user.session.score.voice == lowest)
    assert lowest in voices_in_view() and 0 not in voices_in_view()
    user.command("Zoom to Fit")
    assert {0, lowest} <= voices_in_view()


def test_the_colours_follow_a_change_to_a_dark_theme(open_score, scales):
    _, score = open_score(scales, "original")
    light = QApplication.palette()
    try:
        QApplication.setPalette(QPalette(QColor("#303030")))
        assert notes_drawn_in(score.original, QColor("white")) == set(range(4 * len(score.bars)))
    finally:
        QApplication.setPalette(light)


def test_comments_of_the_session_are_printed_under_both_scores(open_score, scales):
    user, score = open_score(scales, "original")
    user.session.set_view(replace(user.session.view, comments=(Comment(4 * QUARTER, "vi", row=1),)))
    user.settle()
    for system in map(system_of, score.view.panes):
        (numeral,) = [text for text in system.texts if text.text == "vi"]
        assert numeral.y > system.bars[1].box.bottom and system.bars[1].box.left < numeral.x + 1


def test_another_piece_replaces_the_pages_and_an_empty_one_says_so(open_score, scales, tmp_path):
    user, score = open_score(SONATA)
    user.open(scales)
    assert system_of(score.original).head_notes.max() == 4 * len(score.bars) - 1
    (tmp_path / "empty.mid").write_bytes(midi_bytes([]))
    user.open(tmp_path / "empty.mid")
    assert score.original.picture is score.reduced.picture is None
    assert score.original.accessibleDescription() == "This file has no notes."


def test_a_reduction_that_lags_is_dimmed_until_it_arrives(open_score):
    user, score = open_score(SONATA)
    may_finish, engrave = threading.Event(), press.reduced_page
    with mock.patch.object(press, "reduced_page", lambda *order: may_finish.wait(30) and engrave(*order)):
        user.session.set_recipe(as_recipe("entropy-4"))
        deadline = time.monotonic() + 20
        while not score.reduced.is_dimmed and time.monotonic() < deadline:
            pause(0.01)
        was_dimmed = score.original.is_dimmed, score.reduced.is_dimmed
        may_finish.set()
        user.settle()
    assert was_dimmed == (False, True) and not score.reduced.is_dimmed


def test_a_failure_to_engrave_is_told_and_leaves_the_roll_usable(open_window, scales):
    user = open_window(scales, "original")
    with mock.patch.object(press, "original_page", side_effect=ParticellaError("Verovio failed.")) as engrave:
        score = ScoreDriver(user)
    assert re.fullmatch(r"scales.mid, bars 1–\d+: Verovio failed.", user.message)
    assert engrave.call_count <= 2
    assert "not engraved" in score.original.accessibleDescription()
    user.press("N")
    user.click(user.note_point(9))
    assert selected(user) == [9]
    user.press("N")
    assert 3 in score.bars


def test_a_page_that_cannot_be_engraved_costs_only_itself(open_window, scales):
    user, engrave = open_window(scales, "original"), press.original_page

    def failing_second(edition, page, progress):
        if page == 1:
            raise ParticellaError("Verovio failed.")
        return engrave(edition, page, progress)

    with mock.patch.object(press, "original_page", failing_second):
        score = ScoreDriver(user)
        user.session.pin(np.arange(160) < 3, Pin.REMOVED)
        user.settle()
        assert len(head_points(score.reduced)) == len(head_points(score.original)) - 3
        user.press("PgDown")
        assert score.original.picture is None
        user.press("PgDown")
    assert score.bars[0] > 1 and score.reduced.picture


def test_closing_stops_the_engraving(open_window, tmp_path):
    (tmp_path / "long.mid").write_bytes(large_piece(4000))
    user, has_started = open_window(tmp_path / "long.mid"), threading.Event()

    def endless(edition, page, progress):
        has_started.set()
        while True:
            progress(0, 0)

    with mock.patch.object(press, "original_page", endless):
        user.entry("Show the Score").trigger()
        while not has_started.is_set():
            pause(0.01)
        jobs = user.window.jobs
        user.window.close()
        pause(0.3)
    assert not jobs.running


def test_tab_reaches_the_switch_the_controls_and_both_panes_and_each_has_a_name(open_score):
    user, score = open_score(SONATA)
    wanted = {user.page.stage.switch, *score.view.panes, *score.controls.findChildren(QAbstractButton)}
    reached = []
    for _ in range(80):
        user.window.focusNextPrevChild(True)
        reached.append(QApplication.focusWidget())
    assert wanted <= set(reached) and all(control.accessibleName() for control in wanted)
    after_switch = reached[reached.index(user.page.stage.switch) :][: len(wanted) + 1]
    assert set(after_switch) == {*wanted, user.view}


def test_the_wheel_scrolls_staves_that_do_not_fit_and_with_ctrl_zooms(open_score):
    user, score = open_score(SYMPHONY)
    bar, scale = score.original.verticalScrollBar(), score.original.picture.raster.scale
    scrolled = bar.value()
    turn_wheel(score.original.viewport(), -1)
    assert bar.value() > scrolled
    turn_wheel(score.original.viewport(), 1, Qt.ControlModifier)
    user.settle()
    assert score.original.picture.raster.scale > scale


def test_another_piece_opens_while_the_score_shows_block_chords(open_window):
    user = open_window(EXAMPLES / "band.mid", "chords")  # which shows the numerals as soon as a piece opens
    user.press("N")
    user.settle(0.3)
    user.open(EXAMPLES / "k545.mid")
    assert user.session.score.name == "k545.mid" and not user.message


def test_curves_fold_to_give_the_staves_and_their_numerals_room(open_score):
    user, score = open_score(SONATA, size=(1280, 600))
    user.press("H")
    user.press("Ctrl+F")
    user.view.setFocus()
    score.settle()
    folded = [lane for lane in user.view.folding_lanes() if lane.is_folded]
    assert folded and not any(pane.verticalScrollBar().maximum() for pane in score.view.panes)
    folded[-1].set_folded(False)
    score.settle()
    assert not folded[-1].is_folded
    user.press("N")
    assert not any(lane.is_folded for lane in folded)

"""What makes a large piece readable: one voice brought forward, families, folded lanes and whole words."""

from itertools import pairwise

import mido
import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from particella.core.model.score import Score
from particella.core.reduction.pins import Pin
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.traces import Trace
from particella.core.reports.colours import voice_colour
from particella.resources import EXAMPLES
from particella.widgets.common import theme
from particella.widgets.reduce import voice_table
from particella.widgets.timeline.curves import curves_in_view
from particella.widgets.timeline.lanes import FOOT
from particella.widgets.timeline.lyrics import lines_of_words
from particella.widgets.timeline.note_layout import Frame, NoteLayout
from particella.widgets.timeline.strip import HEADER
from tests.support.builders import midi_bytes, tune
from tests.support.driver import LEFT

BAND = EXAMPLES / "band.mid"
FLUTE, CELLO = 0, 1
PROGRAMS = [40, 73, 60, 40, 68, 56, 41, 71, 42]  # violin, flute, horn, violin, oboe, trumpet, viola, ...


def hues_in(user, lane):
    """Those of the plainly coloured pixels under the lane's title, in tens of degrees."""
    colours = map(QColor, np.unique(user.pixels(lane)[HEADER:-FOOT]).tolist())
    return {round(colour.hue() / 10) for colour in colours if colour.saturation() > 150}


def hue_of(voice):
    return round(QColor(voice_colour(voice)).hue() / 10)


def click_cell(user, row, column):
    table = user.page.voices
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.indexFromItem(row, column)).center())
    user.settle()


def test_pointing_at_a_voice_s_row_or_note_brings_its_curve_forward(open_window):
    user = open_window(BAND, "entropy-4")
    lane, table = user.view.lanes["mixed"], user.page.voices
    assert {hue_of(FLUTE), hue_of(CELLO)} <= hues_in(user, lane)
    user.hover(table.visualItemRect(table.topLevelItem(CELLO)).center(), table)
    user.settle()
    assert hue_of(CELLO) in hues_in(user, lane) and hue_of(FLUTE) not in hues_in(user, lane)
    user.hover(user.note_point(int(np.argmax(user.shown.score.pitch))))
    user.settle()
    assert hue_of(FLUTE) in hues_in(user, lane) and hue_of(CELLO) not in hues_in(user, lane)
    assert not user.session.selection.any()


def test_a_large_ensemble_is_listed_by_families_whose_rows_act_on_their_voices(open_window, tmp_path):
    file = mido.MidiFile()
    for channel, program in enumerate(PROGRAMS):
        file.add_track().extend(
            [
                mido.Message("program_change", channel=channel, program=program),
                mido.Message("note_on", channel=channel, note=60 + channel),
                mido.Message("note_off", channel=channel, note=60 + channel, time=480),
            ]
        )
    file.save(tmp_path / "nonet.mid")
    user = open_window(tmp_path / "nonet.mid", "original")
    table = user.page.voices
    woodwind, brass, strings = rows = [table.topLevelItem(row) for row in range(table.topLevelItemCount())]
    assert [row.text(voice_table.NAME) for row in rows] == ["Woodwind", "Brass", "Strings"]
    click_cell(user, woodwind, voice_table.SHARE)
    assert user.shown.score.voice[user.session.selection].tolist() == [1, 4, 7]
    click_cell(user, brass, voice_table.SOLO)
    assert user.session.view.solo == {2, 5}
    for _ in ("in", "out"):
        click_cell(user, strings, voice_table.PIN)
    assert user.shown.score.voice[~user.shown.kept].tolist() == [0, 3, 6, 8]
    assert [row.text(voice_table.SHARE) for row in rows] == ["100%", "100%", "0%"]


def test_a_folded_lane_gives_its_room_to_the_rolls(open_window):
    user = open_window(BAND)
    melody, entropy = user.view.lanes.values()
    heights = [user.view.original.height()]
    user.click(user.point(melody, QPointF(30, HEADER / 2)))
    assert melody.height() == HEADER < entropy.height()
    heights.append(user.view.original.height())
    user.press("Shift+V")
    assert entropy.height() == HEADER
    assert heights[0] < heights[1] < user.view.original.height()
    user.press("Shift+V")
    assert user.view.original.height() == heights[0]


def test_a_folded_lane_that_goes_out_of_use_leaves_no_gap(open_window):
    user = open_window(BAND)
    user.press("Shift+V")
    user.session.set_recipe(as_recipe("skyline"))
    user.settle()
    assert not user.view.lanes
    assert user.view.overview.y() == pytest.approx(user.view.reduced.geometry().bottom())


def test_a_crowded_curve_keeps_its_peak_and_the_lines_that_leave_the_view():
    seconds, value = np.tile(np.arange(10_000.0), 2), np.zeros(20_000)
    value[10_000 + 4321] = 1
    trace = Trace(np.repeat([0, 3], 10_000), seconds, value, seconds == 0, histogram=None, is_by_note=False)
    curves = curves_in_view(trace, 100.5, 9000.5, lambda seconds: seconds / 10, lambda height: height)
    assert len(curves.x) < 1000 and (curves.x.min(), curves.x.max()) == (10, 900.1)
    (peak,) = np.flatnonzero(curves.y)
    assert curves.voice[peak] == 3 and curves.x[peak] == pytest.approx(432.1, abs=2)


def test_very_many_notes_share_a_box_where_they_start_in_one_pixel():
    onsets = np.arange(100_000) * 960  # a note a second, in more than one batch
    score = Score.from_notes(onset_ticks=onsets, end_ticks=onsets + 960, pitch=np.full(len(onsets), 60))
    layout, area = NoteLayout(Frame(score, (0, 100_000), (60, 60), 100)), QRectF(0, 0, 100, 10)
    is_late = np.arange(len(score)) >= 60_000
    assert layout.visible_boxes(area, is_late)[:, 0].tolist() == list(range(60, 100))
    assert np.flatnonzero(layout.pixels(is_late)).tolist() == list(range(60, 100))
    assert layout.nearest(area, QPointF(70.5, 5), is_late, reach=0) == 70_000


def drawn_thickness(user, pitch):
    """The pixels that the note at this pitch covers, in the middle of the original's roll."""
    pixels, y = user.pixels(user.view.original), round(user.view.original.y_of(pitch))
    near = pixels[y - 6 : y + 7, pixels.shape[1] // 2 : pixels.shape[1] // 2 + 5]
    return max(sum(QColor(value).saturation() > 40 for value in column) for column in near.T.tolist())


@pytest.fixture
def two_drones(open_window, tmp_path):
    """4,000 notes on two keys, in a range so wide that a key is narrower than 3 pixels."""
    notes = [*tune([60] * 2000), *tune([84] * 2000, channel=1), *tune([21, 108], channel=2)]
    (tmp_path / "drones.mid").write_bytes(midi_bytes(notes))
    return open_window(tmp_path / "drones.mid", "original")


def test_among_thousands_of_notes_a_removed_one_is_thinner_than_a_kept_one(two_drones):
    user = two_drones
    user.session.pin(user.shown.score.pitch == 84, Pin.REMOVED)
    user.command("Zoom to Fit")
    assert drawn_thickness(user, 84) == 1 and drawn_thickness(user, 60) >= 3
    assert theme.voice_colour(1).name() not in user.colours_drawn(user.view.original)


def test_a_note_grows_thicker_as_the_view_is_zoomed_in(two_drones):
    user = two_drones
    user.view.time.show(100, 105)
    user.settle()
    assert drawn_thickness(user, 60) >= 6


def test_notes_that_leap_between_tune_and_accompaniment_are_not_joined():
    value = np.tile([0.0, 1.0], 200)
    is_first = np.arange(400) == 0
    trace = Trace(
        np.zeros(400, dtype=int), np.arange(400.0), value, is_first, histogram=None, is_by_note=True
    )
    curves = curves_in_view(trace, 0, 400, lambda seconds: seconds * 2, lambda height: 60 * height)
    assert set(curves.y.tolist()) == {0, 60} and not np.diff(curves.y)[curves.joins_next[:-1]].any()


SYLLABLES = [
    "Fremd",
    "bin",
    "ich",
    "ein-",
    "ge-",
    "zo-",
    "gen,",
    "fremd",
    "zieh",
    "ich",
    "wie-",
    "der",
    "aus.",
]


def words_at(pixels_apart):
    xs = [pixels_apart * place for place in range(len(SYLLABLES))]
    return list(lines_of_words(xs, SYLLABLES, lambda text: 6 * len(text)))


def test_syllables_with_room_stand_at_their_notes():
    assert words_at(50) == [(50 * place, syllable) for place, syllable in enumerate(SYLLABLES)]


def test_crowded_syllables_close_up_into_words():
    assert words_at(19) == [(0, "Fremd bin ich eingezogen, fremd zieh ich wieder aus.")]


@pytest.mark.parametrize("pixels_apart", range(1, 14))
def test_words_without_room_are_left_out_whole_and_marked(pixels_apart):
    lines = words_at(pixels_apart)
    words = " ".join(text for _, text in lines).split()
    assert "…" in words and set(words) <= {"…", *" ".join(SYLLABLES).replace("- ", "").split()}
    assert all(x + 6 * len(text) <= later for (x, text), (later, _) in pairwise(lines))


def test_a_click_takes_the_kept_note_that_is_seen_and_not_the_removed_one_beneath(open_window, tmp_path):
    sung, doubling = (0, 960, 72, 0, 0), (0, 720, 72, 1, 1)
    (tmp_path / "unison.mid").write_bytes(midi_bytes([sung, doubling]))
    user = open_window(tmp_path / "unison.mid", "original")
    is_doubling = user.session.score.voice == 1
    for pin, taken in ((Pin.KEPT, is_doubling), (Pin.REMOVED, ~is_doubling)):
        user.session.pin(is_doubling, pin)
        user.settle()
        user.click(user.note_point(int(is_doubling.argmax())))
        assert np.array_equal(user.session.selection, taken)

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from particella.core.support.errors import ParticellaError
from particella.widgets.timeline.span_editor import SpanEditor
from particella.widgets.timeline.span_lane import Span, SpanLane
from particella.widgets.timeline.strip import LowRow
from tests.support.driver import LEFT

SPANS = [Span(0, 10, "first"), Span(10, 30, "second", is_doubtful=True), Span(20, 25, "within")]


@pytest.fixture
def user(open_window):
    user = open_window()
    user.lane, user.heard = SpanLane(user.view.time, "label", LowRow.LABELS, has_movable_starts=True), []
    user.lane.set_spans(SPANS)
    user.view.show_low_lane(user.lane, True)
    user.at = lambda seconds: user.point(user.lane, QPointF(user.lane.x_of(seconds), 10))
    user.settle()
    return user


def test_a_lane_stands_between_the_ruler_and_the_rolls_and_gives_its_room_back(user):
    ruler, roll = user.view.ruler, user.view.original
    assert (user.lane.y(), roll.y()) == (ruler.height(), ruler.height() + user.lane.height())
    user.view.show_low_lane(user.lane, False)
    user.settle()
    assert roll.y() == ruler.height()


def test_lanes_stand_in_their_own_order_whichever_was_shown_first(user):
    chords, tune = (SpanLane(user.view.time, "", row) for row in (LowRow.CHORDS, LowRow.TUNE))
    for lane in (user.view.tempo, chords, tune):
        user.view.show_low_lane(lane, True)
    user.settle()
    assert user.lane.y() < tune.y() < chords.y() < user.view.tempo.y() < user.view.original.y()


def test_a_click_finds_the_innermost_span_and_nothing_beyond_the_last(user):
    user.lane.clicked.connect(user.heard.append)
    for seconds in (5, 15, 22, 28, 40):
        QTest.mouseClick(user.view.viewport(), LEFT, pos=user.at(seconds))
    assert user.heard == [0, 1, 2, 1]


def test_only_a_drag_from_a_start_moves_it(user):
    user.lane.start_dragged.connect(lambda *moved: user.heard.append(moved))
    user.drag(user.at(5), user.at(8))
    user.drag(user.at(10), user.at(14))
    assert user.heard == [(1, pytest.approx(14, abs=0.2))]


def test_the_editor_stays_open_on_a_refusal_and_escape_drops_the_text(user):
    def take(text):
        if text == "bad":
            raise ParticellaError("that is <b>bad</b>.")
        user.heard.append(text)

    editor = SpanEditor(user.view)
    editor.open(user.lane, 10, "second", "A label", take)
    QTest.keyClicks(editor, "bad\r")
    assert editor.isVisible() and "That is &lt;b&gt;bad" in editor.toolTip()
    QTest.keyClicks(editor, "good\r")
    editor.open(user.lane, 10, "good", "A label", take)
    QTest.keyClicks(editor, "dropped")
    QTest.keyClick(editor, Qt.Key_Escape)
    assert user.heard == ["good"] and editor.isHidden() and user.view.hasFocus()

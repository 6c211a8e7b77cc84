"""A grid of beats gives a performance its bars and quarter notes."""

from dataclasses import replace

import numpy as np
import pytest

from particella.core.model.beat_grid import BeatGrid
from particella.core.model.gridding import with_grid
from particella.core.model.score import Score
from particella.core.model.sections import excerpt

TICKS_A_SECOND = 960
BEATS = np.array([2, 2.5, 3.25, 4, 5, 5.5, 6, 7])  # an upbeat, two bars of three, and a downbeat


def played_at(seconds):
    onsets = np.round(np.asarray(seconds) * TICKS_A_SECOND)
    return Score.from_notes(onset_ticks=onsets, end_ticks=onsets + 100, pitch=np.full(len(onsets), 60))


def waltz(beat_quarters=1.0, **more):
    return BeatGrid(BEATS, np.arange(8) % 3 == 1, np.full(8, beat_quarters), **more)


def test_each_beat_is_a_quarter_note_however_long_it_was_held():
    score = with_grid(played_at([*BEATS, 4.5]), waltz())
    assert score.timeline.quarters(score.onset_ticks).tolist() == [0, 1, 2, 3, 3.5, 4, 5, 6, 7]
    bars, beats = score.bars.locate(score.onset_ticks)
    assert bars.tolist() == [0, 1, 1, 1, 1, 2, 2, 2, 3]
    assert beats.tolist() == [3, 1, 2, 3, 3.5, 1, 2, 3, 1]
    assert score.onset_seconds.tolist() == sorted([*BEATS, 4.5])


def test_an_offbeat_lies_on_a_whole_tick():
    timeline = with_grid(played_at(BEATS), replace(waltz(), seconds=BEATS * 1.001)).timeline
    quarters = np.arange(0, 7, 0.25)
    assert timeline.quarters(np.ceil(timeline.ticks_at_quarters(quarters))).tolist() == quarters.tolist()


def test_dotted_beats_are_counted_in_eighths():
    score = with_grid(played_at(BEATS), waltz(1.5))
    assert score.bars.locate(score.onset_ticks)[1].tolist() == [7, 1, 4, 7, 1, 4, 7, 1]


def test_a_note_struck_just_before_its_downbeat_is_in_that_bar():
    score = with_grid(played_at([2, 4.97, 5.01]), waltz())
    assert score.bars.locate(score.onset_ticks)[0].tolist() == [0, 2, 2]


def test_the_beats_carry_on_to_notes_before_the_first_and_after_the_last():
    score = with_grid(played_at([1, 2, 10]), waltz())
    bars, beats = score.bars.locate(score.onset_ticks)
    assert (bars.tolist(), beats.tolist()) == ([1, 1, 5], [1, 3, 1])


def test_bars_take_the_numbers_that_a_score_gives():
    score = with_grid(played_at(BEATS), waltz(bar_numbers=np.array([0, 1, 1, 1, 1, 1, 1, 2])))
    assert score.bars.number_of(np.arange(score.bars.count)).tolist() == [0, 1, 1, 2]


def test_an_excerpt_keeps_the_beats_and_the_timing():
    part = excerpt(with_grid(played_at(BEATS), waltz()), (2, 3))
    assert part.onset_seconds.tolist() == [0, 0.5, 1, 2]
    assert part.timeline.quarters(part.onset_ticks) == pytest.approx([0, 1, 2, 3])
    assert part.bars.locate(part.onset_ticks)[0].tolist() == [2, 2, 2, 3]

"""The player with tremolos and grace notes, and with arrangements. A quarter note lasts half a second."""

import numpy as np
import pytest

from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.model.strokes import GRACE_SECONDS
from particella.core.model.voice import Voice
from particella.core.playback.protocol import Slot
from particella.core.playback.schedule import schedule_of
from tests.support.studio import Studio

SECOND = 960
VIOLIN, PIANO = Voice(track=1, channel=0, program=40), Voice(track=1, channel=0)


def score_of(*notes, **columns):
    """Each note is its onset and end in seconds, and its pitch."""
    onsets, ends, pitches = np.array(notes).T
    return Score.from_notes(onset_ticks=onsets * SECOND, end_ticks=ends * SECOND, pitch=pitches, **columns)


def playing(score, start=0.0, loop=None):
    studio = Studio(score)
    studio.engine.set_loop(loop)
    studio.engine.seek(start)
    studio.engine.play()
    return studio


def times_of(pitch, studio):
    return pytest.approx([when for when, _, struck in studio.strikes() if struck == pitch], abs=1e-3)


TREMOLO = score_of((0, 2, 60), (0, 3, 48), strikes=[8, 1])
GRACED = score_of(
    *((0, 1, 60), (1, 1, 63), (1, 2, 62), (2, 2, 65), (2, 3, 64)),
    signs=[0, Sign.GRACE, 0, Sign.GRACE, 0],
    spread=[0, -1, 0, -1, 0],
)


def test_a_seek_into_a_tremolo_goes_on_with_its_next_stroke():
    studio = playing(TREMOLO, start=1.4)
    studio.wait(5)
    assert times_of(60, studio) == [0.1, 0.35]
    assert not studio.synth.sounding


def test_a_tremolo_stops_when_it_is_not_wanted_and_comes_back_in_time():
    studio = playing(TREMOLO)
    studio.wait(0.3)
    studio.want([0, 1])
    assert studio.synth.sounding == {(0, 48)}
    studio.wait(1.1)
    studio.want([1, 1])
    studio.wait(1)
    assert times_of(60, studio) == [0, 0.25, 1.5, 1.75]
    assert studio.synth.sounding == {(0, 48)}


def test_a_tremolo_finer_than_the_ticks_leaves_no_key_down():
    studio = playing(score_of((0, 1 / 240, 60), (0, 3, 48), strikes=[16, 1]))
    studio.wait(1)
    assert studio.synth.sounding == {(0, 48)}


def test_a_clicked_tremolo_is_heard_as_one_for_a_second_and_a_half():
    studio = Studio(TREMOLO)
    studio.engine.hear_note(0)
    studio.wait(1.6)
    assert times_of(60, studio) == [0, 0.25, 0.5, 0.75, 1, 1.25]
    assert not studio.synth.sounding


def test_a_clicked_grace_note_lasts_long_enough_to_hear():
    studio = Studio(GRACED)
    studio.engine.hear_note(1)
    studio.wait(0.2)
    assert studio.synth.sounding == {(0, 63)}
    studio.wait(0.1)
    assert not studio.synth.sounding


def test_a_looped_bar_has_its_own_grace_note_and_not_that_of_the_next_bar():
    studio = playing(GRACED, start=1, loop=(1, 2))
    studio.wait(2.5)
    assert times_of(63, studio) == [0, 1, 2]
    assert times_of(62, studio) == [0, 1, 2]
    assert times_of(65, studio) == []
    assert studio.synth.sounding == {(0, 62)}


def test_a_grace_note_comes_before_its_beat_unless_it_is_not_wanted():
    studio = playing(GRACED)
    studio.want([1, 0, 1, 1, 1])
    studio.wait(5)
    assert times_of(63, studio) == []
    assert times_of(65, studio) == [2 - GRACE_SECONDS]


def test_the_strokes_of_an_alternation_are_played_beyond_the_last_written_end():
    studio = playing(score_of((0, 1, 60), strikes=[4], signs=[Sign.TREMOLO_FIRST]))
    studio.wait(5)
    assert times_of(60, studio) == [0, 0.5, 1, 1.5]


def test_a_new_arrangement_holds_the_common_notes_and_sends_nothing_but_the_difference():
    studio = playing(score_of((0, 4, 72), (0, 4, 48)))
    studio.wait(1)
    studio.take()
    studio.switch_to(score_of((0, 4, 55), (0, 2, 72)))
    assert studio.take() == [(0x80, 48, 0), (0x90, 55, 80)]
    studio.wait(1.5)
    assert studio.synth.sounding == {(0, 55)}


def test_switching_at_any_moment_neither_skips_nor_repeats_nor_delays_a_note():
    scale = [(step / 4, step / 4 + 0.25, 60 + step) for step in range(8)]
    studio = playing(score_of(*scale))
    for step in range(50):
        studio.switch_to(score_of(*scale, (0, 0.1, step)))
        studio.wait(0.05)
    for onset, _, pitch in scale:
        assert times_of(pitch, studio) == [onset]


def test_a_note_common_to_two_instruments_is_struck_again_on_the_new_one():
    studio = playing(score_of((0, 4, 72), voices=(VIOLIN,)))
    for switch, program in (
        (lambda: studio.switch_to(score_of((0, 4, 72), voices=(PIANO,))), 0),
        (lambda: studio.switch_back([1]), 40),
    ):
        studio.wait(1)
        studio.take()
        switch()
        sent = studio.take()
        assert (sent[0], sent[-1]) == ((0x80, 72, 0), (0x90, 72, 80))
        assert studio.synth.channels[0]["instrument"] == (0, 0, program)


def test_an_arrangement_that_ends_early_plays_on_to_the_end_of_the_piece():
    studio = playing(score_of((0, 4, 72)))
    studio.switch_to(score_of((0, 1, 60)))
    studio.wait(2)
    studio.switch_back([1])
    assert studio.synth.sounding == {(0, 72)}


def test_while_paused_a_note_of_the_score_that_is_not_being_heard_sounds_on_its_own_instrument():
    studio = Studio(score_of((0, 4, 72), voices=(VIOLIN,)))
    studio.switch_to(score_of((0, 4, 60), voices=(PIANO,)))
    studio.engine.hear_note(0, Slot.LOADED)
    assert (studio.synth.sounding, studio.synth.channels[0]["instrument"]) == ({(0, 72)}, (0, 0, 40))
    studio.engine.hear_note(0, schedule_of(score_of((0, 1, 50))))
    assert studio.synth.sounding == {(0, 50)}

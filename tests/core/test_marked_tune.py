import hashlib
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from particella.core import ParticellaError, Project, open_project, read, reduce
from particella.core.analysis.melody import model
from particella.core.analysis.melody.tune_marks import marked_over, tune_passages
from particella.core.analysis.melody.weights import MelodyModel, shipped_model
from particella.core.reduction.explain import explain
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.reduce import reduction_of
from tests.support.builders import QUARTER, make_score, midi_bytes, tune
from tests.support.melodies import (
    LOW_TUNE,
    ODE_TO_JOY,
    SECTION_TICKS,
    left_hand_in,
    left_hand_piece,
    with_melody,
)

IN_THE_MAJOR = [pitch + (pitch in (51, 56)) for pitch in LOW_TUNE]
VARIED = [*LOW_TUNE[:9], 60, *LOW_TUNE[10:]]


@pytest.fixture
def score():
    return make_score(left_hand_piece())


def line_in(result, section):
    line = result.reduced
    return line.pitch[line.onset_ticks // SECTION_TICKS == section].tolist()


def test_marked_notes_replace_the_main_line_over_their_span(score):
    assert line_in(reduce(score, "main-line"), 0) == ODE_TO_JOY[:16]
    marked = left_hand_in(score, 0) & (score.onset_ticks < 4 * QUARTER)
    assert line_in(reduce(score, "main-line", tune=marked), 0) == [*LOW_TUNE[:4], *ODE_TO_JOY[4:16]]


@pytest.mark.parametrize("tracks", [(0, 1), (0, 0)])
@pytest.mark.parametrize(("returns", "step"), [(LOW_TUNE, 0), (LOW_TUNE, 5), (IN_THE_MAJOR, 2)])
def test_the_mark_is_carried_to_a_return_in_any_key_or_mode_and_to_no_other_passage(tracks, returns, step):
    score = make_score(left_hand_piece(tracks, returns, step))
    result = reduce(score, "main-line", tune=left_hand_in(score, 0))
    assert line_in(result, 1) == ODE_TO_JOY[15::-1]
    assert line_in(result, 2) == [pitch + step for pitch in returns]
    passages = tune_passages(score, result.analysis.marked_melody)
    assert [(one.start_tick, one.is_marked) for one in passages] == [(0, True), (2 * SECTION_TICKS, False)]


def test_the_mark_is_carried_to_a_varied_return_at_another_tempo():
    slower = (2 * SECTION_TICKS, MetaMessage("set_tempo", tempo=800_000))
    score = make_score(left_hand_piece(returns=VARIED, step=0), [slower])
    found = line_in(reduce(score, "main-line", tune=left_hand_in(score, 0)), 2)
    assert found[:9] == LOW_TUNE[:9] and found[-6:] == LOW_TUNE[-6:]


@pytest.mark.parametrize(("rival", "is_carried"), [(0.5, True), (0.99, False)])
def test_under_another_accompaniment_a_whole_phrase_is_carried_unless_its_rival_is_sure(
    monkeypatch, rival, is_carried
):
    score = make_score(
        [
            *tune(ODE_TO_JOY[:16]),
            *tune(LOW_TUNE, track=1),
            *tune(ODE_TO_JOY[15::-1], start=SECTION_TICKS),
            *tune([pitch - 7 for pitch in LOW_TUNE], start=SECTION_TICKS, track=1),
        ]
    )
    is_rival = (score.track == 0) & (score.onset_ticks >= SECTION_TICKS)
    with_melody(monkeypatch, np.select([left_hand_in(score, 0), is_rival], [0.99, rival], 0.01))
    result = reduce(score, "main-line", tune=left_hand_in(score, 0))
    assert line_in(result, 1) == ([pitch - 7 for pitch in LOW_TUNE] if is_carried else ODE_TO_JOY[15::-1])
    assert len(tune_passages(score, result.analysis.marked_melody)) == 1 + is_carried


def test_marking_the_whole_line_lets_no_accompaniment_into_its_rests(monkeypatch):
    phrases = [*tune(ODE_TO_JOY[:16]), *tune(ODE_TO_JOY[:16], start=2 * SECTION_TICKS)]
    score = make_score([*phrases, *tune([48, 55] * 24, track=1)])
    with_melody(monkeypatch, np.where(score.track == 0, 0.99, 0.2))
    assert np.array_equal(reduce(score, "main-line", tune=score.track == 0).analysis.line, score.track == 0)


def test_a_mark_that_confirms_the_model_leaves_a_return_in_other_voices_alone(monkeypatch):
    opening = [*tune(ODE_TO_JOY[:16]), *tune(LOW_TUNE, track=1)]
    returning = [
        (onset + SECTION_TICKS, length, pitch, track + 2) for onset, length, pitch, track, *_ in opening
    ]
    score = make_score([*opening, *returning])
    with_melody(monkeypatch, np.array([0.99, 0.01, 0.1, 0.9])[score.track])
    assert line_in(reduce(score, "main-line", tune=score.track == 0), 1) == LOW_TUNE
    with_melody(monkeypatch, np.array([0.01, 0.99, 0.1, 0.9])[score.track])
    assert line_in(reduce(score, "main-line", tune=score.track == 0), 1) == ODE_TO_JOY[:16]


@pytest.mark.parametrize(("marked_notes", "follows_singer"), [(60, True), (4, False)])
def test_a_long_mark_teaches_the_tunes_compass_even_where_the_model_was_right(
    monkeypatch, marked_notes, follows_singer
):
    rng = np.random.default_rng(1)
    sung, descant = rng.integers(60, 68, 120), rng.integers(84, 92, 20)
    score = make_score([*tune(sung), *tune(descant, start=100 * QUARTER)])
    is_early = score.onset_ticks < 100 * QUARTER
    with_melody(monkeypatch, np.where(is_early, 0.999, np.where(score.pitch > 80, 0.85, 0.7)))
    result = reduce(score, "main-line", tune=score.onset_ticks < marked_notes * QUARTER)
    assert result.reduced.pitch[100:].tolist() == (sung[100:] if follows_singer else descant).tolist()


def test_the_rest_adapts_to_a_mark_even_where_nothing_returns(monkeypatch):
    rng = np.random.default_rng(1)
    upper, lower = rng.integers(70, 82, 120), rng.integers(52, 64, 120)
    score = make_score([*tune(upper), *tune(lower, track=1)])
    with_melody(monkeypatch, np.where(score.track == 0, 0.7, 0.3))
    marked = (score.track == 1) & (score.onset_ticks < 40 * QUARTER)
    result = reduce(score, "main-line", tune=marked)
    assert result.reduced.pitch.tolist() == lower.tolist()
    assert len(tune_passages(score, result.analysis.marked_melody)) == 1


@pytest.mark.parametrize(("marked_notes", "takes_tenor"), [(40, True), (6, False)])
def test_a_long_mark_overturns_a_model_that_is_sure_and_a_short_one_does_not(
    monkeypatch, marked_notes, takes_tenor
):
    rng = np.random.default_rng(1)
    soprano, tenor = rng.integers(70, 82, 120), rng.integers(52, 64, 120)
    score = make_score([*tune(soprano), *tune(tenor, track=1)])
    with_melody(monkeypatch, np.where(score.track == 0, 0.99, 0.01))
    marked = (score.track == 1) & (score.onset_ticks < marked_notes * QUARTER)
    line = reduce(score, "main-line", tune=marked).reduced
    assert line.pitch[40:].tolist() == (tenor if takes_tenor else soprano)[40:].tolist()


def test_a_marked_prelude_is_carried_to_the_postlude_but_not_under_the_singer(monkeypatch):
    piano = [note for section in range(3) for note in tune(LOW_TUNE, start=section * SECTION_TICKS, track=1)]
    score = make_score([*piano, *tune(ODE_TO_JOY[:16], start=SECTION_TICKS)])
    with_melody(monkeypatch, np.where(score.track == 0, 0.99, 0.02))
    result = reduce(score, "main-line", tune=left_hand_in(score, 0))
    assert [line_in(result, section) for section in range(3)] == [LOW_TUNE, ODE_TO_JOY[:16], LOW_TUNE]


@pytest.mark.parametrize("marked_notes", [2, 16])
def test_a_mark_in_a_side_voice_of_a_band_is_followed_and_carried(monkeypatch, marked_notes):
    singer = tune([72] * 400)
    riffs = [note for start in (16, 200) for note in tune(LOW_TUNE, start=start * QUARTER, track=1)]
    others = [(0, QUARTER, 30 + track, track) for track in range(2, 9)]
    score = make_score([*singer, *riffs, *others])
    with_melody(monkeypatch, np.where(score.track == 0, 0.99, 0.01))
    marked = (score.track == 1) & (score.onset_ticks < (16 + marked_notes) * QUARTER)
    line = reduce(score, "main-line", tune=marked).reduced
    assert line.pitch[line.track == 1].tolist() == (LOW_TUNE * 2 if marked_notes == 16 else LOW_TUNE[:2])


def test_of_marked_notes_that_sound_together_the_line_takes_the_likeliest(score):
    assert line_in(reduce(score, "main-line", tune=score.onset_ticks < SECTION_TICKS), 0) == ODE_TO_JOY[:16]


@pytest.mark.parametrize("preset", ["melody", "balanced", "melody-and-bass", "piano", "short-score"])
def test_every_preset_that_uses_the_melody_follows_the_mark(score, preset):
    result = reduce(score, preset, tune=left_hand_in(score, 0), polyphony=1)
    assert result.kept[left_hand_in(score, 0) | left_hand_in(score, 2)].all()


def test_the_reason_names_the_mark(score):
    result = reduce(score, "main-line", tune=left_hand_in(score, 0))

    def reason(section, is_left):
        notes = (score.onset_ticks == section * SECTION_TICKS) & ((score.pitch < 66) == is_left)
        return explain(result, int(np.argmax(notes))).sentence

    assert reason(0, True).startswith("Kept") and "You marked it as the tune" in reason(0, True)
    assert reason(0, False).startswith("Removed") and "You marked other notes" in reason(0, False)
    assert "carried to it" in reason(2, True) and "carried to other notes" in reason(2, False)


def test_a_new_mark_replaces_the_old_ones_in_its_span_only(score):
    old = left_hand_in(score, 0) | left_hand_in(score, 1)
    new = (score.onset_ticks < SECTION_TICKS) & (score.track == 0)
    assert np.array_equal(marked_over(score, old, new), new | left_hand_in(score, 1))


def test_marking_and_unmarking_do_not_run_the_network_again(score, monkeypatch):
    plain = reduce(score, "main-line")
    monkeypatch.delattr(model, "melody_probability")
    marked = reduction_of(score, plain.recipe, plain.pins, plain, tune=left_hand_in(score, 0))
    assert line_in(marked, 0) == LOW_TUNE
    assert np.array_equal(reduction_of(score, plain.recipe, plain.pins, marked).kept, plain.kept)


@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ([0, 240, 9600], [0, 240], [0, 60, 127], [0, 1], [0, 9], [1, 99])))
    )
)
def test_any_marks_give_probabilities_and_never_make_a_drum_the_tune(notes):
    score = make_score(notes)
    melody = reduce(score, "main-line", tune=score.velocity > 50).analysis.melody
    assert ((melody >= 0) & (melody <= 1)).all() and not melody[score.is_drum].any()


@pytest.mark.parametrize("marks", [[3, 4], "abc", np.full(96, 0.5)])
def test_a_tune_that_is_not_a_mask_is_refused(score, marks):
    with pytest.raises(ParticellaError, match="one value for each note"):
        reduce(score, tune=marks)


def test_provenance_names_the_marks_and_the_model(score):
    plain, marked = reduce(score, tune=np.zeros(len(score))), reduce(score, tune=left_hand_in(score, 0))
    assert "tune_sha256" not in plain.provenance
    assert marked.provenance["tune_sha256"] == hashlib.sha256(left_hand_in(score, 0).tobytes()).hexdigest()
    assert plain.provenance["melody_model_sha256"] == hashlib.sha256(shipped_model().data).hexdigest()
    assert "melody_model_sha256" not in reduce(score, "entropy-1").provenance


def test_a_model_that_is_passed_in_decides_and_is_named(score):
    contrary = {
        name: -array if "output" in name else array for name, array in shipped_model().weights.items()
    }
    np.savez(stored := io.BytesIO(), **contrary)
    result = reduce(score, "main-line", model=MelodyModel(stored.getvalue()))
    assert line_in(result, 0) == LOW_TUNE
    assert result.provenance["melody_model_sha256"] == hashlib.sha256(stored.getvalue()).hexdigest()
    assert result.provenance["method"] != reduce(score, "main-line").provenance["method"]


def test_a_project_keeps_the_marks_and_they_follow_their_notes_into_a_corrected_source(tmp_path):
    source, path = tmp_path / "piece.mid", tmp_path / "study.particella"
    source.write_bytes(midi_bytes(left_hand_piece()))
    score = read(source)
    Project(reduce(score, "main-line", tune=left_hand_in(score, 0))).save(path)
    opened = open_project(path)
    assert np.array_equal(opened.reduction.tune, left_hand_in(score, 0)) and not opened.warnings
    assert np.array_equal(
        Method(as_recipe("melody")).reduce(opened.reduction.score, opened.reduction).tune,
        left_hand_in(score, 0),
    )

    later = [(onset + SECTION_TICKS, *rest) for onset, *rest in left_hand_piece()]
    source.write_bytes(midi_bytes([*tune([40, 41], track=1), *later]))
    moved = open_project(path).reduction
    assert np.array_equal(moved.tune, left_hand_in(moved.score, 1))

"""The piano reduction and the short score."""

import csv
from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from particella.core import Fate, ParticellaError, read, reduce, save_notes
from particella.core.formats.midi.reader import parse_midi
from particella.core.model.signs import Sign
from particella.core.model.strokes import strokes_of
from particella.core.reduction.explain import explain, explain_reduced
from particella.core.reduction.target import keep_about
from particella.resources import EXAMPLES
from tests.benchmarks.common import large_piece
from tests.support import piano_measures
from tests.support.builders import QUARTER, make_score, tune
from tests.support.melodies import with_melody

KINDS = ["piano", "short-score"]
SIXTEENTH = QUARTER // 4
any_notes = st.lists(
    st.tuples(st.integers(0, 24), st.integers(0, 9), st.integers(0, 127), st.sampled_from([0, 1, 2, 9])),
    max_size=40,
).map(lambda drawn: [(at * 110, steps * 110, pitch, channel, channel) for at, steps, pitch, channel in drawn])


@pytest.fixture(scope="module")
def ensemble():
    return parse_midi(large_piece(2500))


def keys_down(score, voice):
    """The pitches that a voice holds at each of its attacks."""
    own = score.select(score.voice == voice)
    return [own.pitch[(own.onset_ticks <= tick) & (tick < own.end_ticks)] for tick in set(own.onset_ticks)]


def chord(monkeypatch, pitches, tune_pitch):
    score = make_score([(0, 4 * QUARTER, pitch, track) for track, pitch in enumerate(pitches)])
    with_melody(monkeypatch, np.where(score.pitch == tune_pitch, 0.9, 0.001))
    return score


def test_the_piano_file_has_two_hands_that_can_play_it_by_an_independent_measure(tmp_path):
    reduce(read(EXAMPLES / "band.mid"), "piano").save(tmp_path / "piano.mid")
    original, clock = piano_measures.read_notes(EXAMPLES / "band.mid")
    reduced, _ = piano_measures.read_notes(tmp_path / "piano.mid")
    found = piano_measures.measure(original, clock, [(1, 0, 10**9)], reduced)
    assert found["as_written"] == found["melody"] == found["contour"] == 1 and found["invented"] == 0
    assert min(found["on_top"], found["bass"], found["harmony"]) > 0.95
    tracks = [
        [one.note for one in track if one.type == "note_on"]
        for track in mido.MidiFile(tmp_path / "piano.mid").tracks
    ]
    right, left = filter(None, tracks)
    assert np.mean(right) > np.mean(left)


@pytest.mark.parametrize("reach", [7, 12, 16])
def test_no_hand_stretches_beyond_its_reach(ensemble, reach):
    piano = reduce(ensemble, "piano", 0, reach=reach).reduced
    spans = [np.ptp(keys) for hand in (0, 1) for keys in keys_down(piano, hand)]
    assert reach - 1 <= max(spans) <= reach


def accompanied(monkeypatch, melody, others, threshold=None):
    """The reduction's notes as (onset, length, pitch). The tune is on channel 0, and the others are not."""
    score = make_score([*melody, *((*note, 1, 1) for note in others)])
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    piano = reduce(score, "piano", threshold).reduced
    columns = piano.onset_ticks, piano.end_ticks - piano.onset_ticks, piano.pitch
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def test_a_muted_scratch_is_no_chord_tone(monkeypatch):
    notes = accompanied(monkeypatch, [(0, QUARTER, 72)], [(0, QUARTER, 48), (0, 10, 66), (0, QUARTER, 64)])
    assert [pitch for *_, pitch in notes] == [48, 64, 72]


def test_a_file_that_only_marks_the_attacks_keeps_its_chords_and_its_bass(monkeypatch):
    notes = accompanied(monkeypatch, [(0, 10, 72)], [(0, 10, 48), (0, 10, 64)], threshold=0.5)
    assert [pitch for *_, pitch in notes] == [48, 64, 72]


@pytest.mark.parametrize(("threshold", "basses"), [(None, [40, 42, 43]), (0.5, [40, 43])])
def test_ghost_notes_are_the_first_of_the_bass_to_go(monkeypatch, threshold, basses):
    others = [(0, 240, 40), (240, 10, 42), (QUARTER, QUARTER, 43)]
    notes = accompanied(monkeypatch, [(0, 2 * QUARTER, 71)], others, threshold)
    assert [pitch for *_, pitch in notes if pitch < 60] == basses


def test_a_chord_in_a_rest_of_the_tune_ends_with_the_rest(monkeypatch):
    others = [(0, 4 * QUARTER, 36), (0, 3 * QUARTER // 2, 69)]
    assert (0, QUARTER, 69) in accompanied(monkeypatch, tune([72, 74], start=QUARTER), others)


def test_a_file_that_is_late_throughout_is_arranged_as_if_it_were_on_its_beats(monkeypatch):
    def arranged(lag):
        melody = tune([76, 77, 79, 77] * 32, SIXTEENTH, start=lag)
        others = [(lag + beat * QUARTER, QUARTER, pitch) for beat in range(32) for pitch in (36, 69, 72)]
        return [(onset - lag, *rest) for onset, *rest in accompanied(monkeypatch, melody, others)]

    assert arranged(100) == arranged(0)


def test_the_reach_is_refused_where_there_are_no_hands(ensemble):
    with pytest.raises(ParticellaError, match="reach applies to the piano"):
        reduce(ensemble, "short-score", reach=10)


@pytest.mark.parametrize("name", KINDS)
@given(notes=any_notes)
def test_any_notes_are_arranged_with_true_sources_tidy_layers_and_reasons(name, notes):
    score = make_score(notes)
    reduction = reduce(score, name, 0)
    written, source = reduction.reduced, reduction.arrangement.source
    assert ((written.pitch - score.pitch[source]) % 12 == 0).all() and not score.is_drum[source].any()
    assert ((written.pitch >= 0) & (written.pitch <= 127) & (written.end_ticks > written.onset_ticks)).all()
    assert set(source.tolist()) == set(np.flatnonzero(reduction.kept).tolist())
    for voice, layer in set(zip(written.voice, written.layer, strict=True)):
        own = written.select((written.voice == voice) & (written.layer == layer))
        onsets, ends = np.unique([own.onset_ticks, own.end_ticks], axis=1)
        assert layer < 2 and (ends[:-1] <= onsets[1:]).all()
    for note in range(len(score)):
        assert explain(reduction, note).sentence.startswith("Kept" if reduction.kept[note] else "Removed")
    for note in range(len(written)):
        assert explain_reduced(reduction, note).sources[0] == source[note]


@pytest.mark.parametrize("name", KINDS)
@given(notes=any_notes, data=st.data())
def test_every_pinned_note_is_struck_and_no_removed_one_is_used(name, notes, data):
    score = make_score(notes)
    pins = np.array(
        data.draw(st.lists(st.integers(-1, 1), min_size=len(score), max_size=len(score))), dtype=int
    )
    reduction = reduce(score, name, 1, pins=pins)
    struck = set(zip(reduction.reduced.onset_ticks, reduction.reduced.pitch % 12, strict=True))
    assert set(zip(score.onset_ticks[pins > 0], score.pitch[pins > 0] % 12, strict=True)) <= struck
    assert not (pins[reduction.arrangement.source] < 0).any()


def test_pins_that_no_hands_could_play_stay_and_the_place_is_named(monkeypatch):
    score = chord(monkeypatch, range(40, 90, 5), 85)
    reduction = reduce(score, "piano", pins=np.ones(len(score)))
    assert (
        len(reduction.reduced) == len(score) and "two hands can play, first at bar 1" in reduction.warnings[0]
    )


@pytest.mark.parametrize("name", KINDS)
def test_the_slider_only_takes_notes_away_and_leaves_the_tune_and_the_bass(ensemble, name):
    start = reduce(ensemble, name, 0)
    steps = [reduce(ensemble, name, threshold).arranged for threshold in (0.5, 0.7, 1)]
    for fuller, thinner in zip([start.arranged, *steps], steps, strict=False):
        assert thinner.sum() < fuller.sum() and fuller[thinner].all()
    assert np.array_equal(steps[-1], start.analysis.arrangement.is_essential)
    share = (start.kept.sum() + steps[-1].sum()) / 2 / len(ensemble)
    assert keep_about(start, share).kept.mean() == pytest.approx(share, abs=0.03)


def test_a_polyphony_limit_counts_the_arranged_notes(ensemble):
    piano = reduce(ensemble, "piano", polyphony=3).reduced
    assert max(map(len, keys_down(replace(piano, voice=np.zeros_like(piano.voice)), 0))) == 3


def test_a_note_above_the_tune_goes_under_it_and_says_why(monkeypatch):
    reduction = reduce(chord(monkeypatch, [76, 72, 67, 67, 36], 72), "piano")
    assert reduction.reduced.pitch.tolist() == [72, 67, 64, 36]
    assert (
        "moved down an octave to lie between the bass and the tune" in explain_reduced(reduction, 2).sentence
    )
    assert sorted(explain_reduced(reduction, 1).sources) == [2, 3]


def test_quick_repeated_notes_become_an_octave_tremolo_in_the_bass_and_held_notes_within(monkeypatch):
    quick = [*tune([48] * 16, SIXTEENTH, track=1), *tune([67] * 16, SIXTEENTH, track=2)]
    score = make_score([(0, 4 * QUARTER, 76), *quick])
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    piano = reduce(score, "piano").reduced
    left = piano.select(piano.voice == 1)
    assert left.signs.tolist() == [Sign.TREMOLO_FIRST, Sign.TREMOLO_SECOND] * 2
    strokes = strokes_of(left)
    assert left.pitch[strokes.note].tolist() == [48, 60] * 8
    assert strokes.onset_ticks.tolist() == list(range(0, 4 * QUARTER, SIXTEENTH))
    assert (piano.end_ticks - piano.onset_ticks)[piano.pitch == 67].tolist() == [2 * QUARTER] * 2


def piano_of(monkeypatch, notes):
    """The reduction of notes whose first track has the tune."""
    score = make_score(notes)
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    return reduce(score, "piano").reduced


def test_in_a_low_unison_the_left_hand_takes_the_octaves(monkeypatch):
    octaves = [tune([67 - 12 * track, 63 - 12 * track], track=track) for track in range(4)]
    piano = piano_of(monkeypatch, [note for part in octaves for note in part])
    assert piano.pitch[piano.voice == 0].tolist() == [67, 63]
    assert piano.pitch[piano.voice == 1].tolist() == [55, 43, 51, 39]


def test_no_hand_plays_two_against_three(monkeypatch):
    triplets, quavers = (
        tune([64, 67, 69] * 4, QUARTER // 3, track=1),
        tune([62, 65] * 4, QUARTER // 2, track=2),
    )
    piano = piano_of(monkeypatch, [(0, 4 * QUARTER, 72), *triplets, *quavers, (0, 4 * QUARTER, 36, 3)])
    assert {QUARTER // 3, QUARTER // 2} <= set(piano.onset_ticks % QUARTER)
    for hand in (0, 1):
        assert np.diff(np.unique(piano.onset_ticks[piano.voice == hand])).min() >= QUARTER // 3


def test_a_hand_holds_its_keys_through_a_triplet_that_the_other_goes_on_with(monkeypatch):
    arpeggio = tune([48, 74, 76], QUARTER // 3, track=1)
    piano = piano_of(monkeypatch, [*tune([79, 79]), *arpeggio, (0, 2 * QUARTER, 43, 2)])
    assert piano.end_ticks[piano.pitch == 48].tolist() == [QUARTER]


@pytest.mark.parametrize("name", KINDS)
def test_a_quick_tune_keeps_the_notes_that_another_part_falls_between(monkeypatch, name):
    turn = tune([72, 74, 72, 71, 72], 48)  # 50 ms apart
    score = make_score([*turn, (0, 24, 48, 1), (24, 216, 55, 1)])
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    arranged = reduce(score, name).reduced
    assert arranged.onset_ticks[arranged.pitch == 74].tolist() == [48]


def test_a_note_moved_under_a_low_tune_does_not_become_the_bass(monkeypatch):
    notes = [
        (0, 4 * QUARTER, 63),
        (0, QUARTER, 36, 1),
        (0, 4 * QUARTER, 48, 2),
        (2 * QUARTER, QUARTER, 67, 3),
    ]
    piano = piano_of(monkeypatch, [*notes, (2 * QUARTER, QUARTER, 70, 3), (2 * QUARTER, QUARTER, 69, 3)])
    assert piano.pitch[piano.onset_ticks > 0].min() >= 48


def test_a_tune_that_pauses_alone_is_not_given_its_chord_to_hold(monkeypatch):
    score = make_score([(0, QUARTER, 79), *((0, QUARTER // 2, pitch, 1) for pitch in (74, 71, 43))])
    score = replace(score, signs=np.where(score.pitch == 79, Sign.FERMATA, 0).astype(score.signs.dtype))
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    piano = reduce(score, "piano").reduced
    assert piano.pitch[piano.end_ticks == QUARTER].tolist() == [79] and len(piano) == 4


def test_a_slapped_bass_does_not_wear_out_one_key(monkeypatch):
    piano = piano_of(monkeypatch, [(0, 4 * QUARTER, 76), *tune([41, 41, 41, 53] * 6, QUARTER // 6, track=1)])
    seconds = piano.onset_seconds[piano.pitch == 41]
    assert (seconds[3:] - seconds[:-3]).min() >= piano_measures.REPEAT


def test_the_short_score_names_each_instrument_that_takes_the_tune(monkeypatch):
    names = [(0, MetaMessage("track_name", name=name), track) for track, name in enumerate(["Flute", "Oboe"])]
    melody = tune([84, 86, 88, 89]) + tune([72, 74, 76, 77], start=4 * QUARTER, track=1)
    score = make_score([*melody, (0, 8 * QUARTER, 67, 2), (0, 8 * QUARTER, 48, 3)], names)
    with_melody(monkeypatch, np.where(score.voice < 2, 0.9, 0.001))
    short = reduce(score, "short-score").reduced
    assert [(label.tick, label.text) for label in short.marks.labels] == [(0, "Flute"), (4 * QUARTER, "Oboe")]
    staves = [short.pitch[short.voice == voice].tolist() for voice in range(len(short.voices))]
    assert staves == [[84, 86, 88, 89, 72, 74, 76, 77], [67], [48]]


def test_an_inner_voice_that_crosses_middle_c_stays_on_its_staff(monkeypatch):
    soprano, alto, tenor, bass = lines = (
        [77, 76, 74, 76],
        [69, 67, 65, 67],
        [59, 60, 64, 57],
        [43, 45, 46, 38],
    )
    score = make_score([note for track, line in enumerate(lines) for note in tune(line, track=track)])
    with_melody(monkeypatch, np.where(score.voice == 0, 0.9, 0.001))
    short = reduce(score, "short-score").reduced
    assert [short.pitch[short.voice == staff].tolist() for staff in range(4)] == [soprano, alto, tenor, bass]


def test_the_short_score_writes_only_pitches_that_the_original_has(ensemble):
    reduction = reduce(ensemble, "short-score", 0)
    assert np.array_equal(reduction.reduced.pitch, ensemble.pitch[reduction.arrangement.source])
    assert 2 <= len(reduction.reduced.voices) <= 4


def test_the_table_of_notes_says_where_each_went(monkeypatch, tmp_path):
    reduction = reduce(chord(monkeypatch, [76, 72, 67, 67, 36], 72), "piano")
    save_notes(reduction, tmp_path / "notes.csv")
    rows = list(csv.DictReader((tmp_path / "notes.csv").read_text("utf-8-sig").splitlines()))
    assert [row["arranged_pitch"] for row in rows] == ["64", "72", "67", "67", "36"]
    assert [row["arranged_track"] for row in rows] == list("11112") and reduction.count(Fate.DOUBLING) == 1


def test_a_piece_past_the_limit_is_refused_by_its_number(ensemble, monkeypatch):
    monkeypatch.setattr("particella.core.arranging.kinds.MAX_STROKES", 2000)
    with pytest.raises(ParticellaError, match="limited to 2,000 notes"):
        reduce(ensemble, "piano")

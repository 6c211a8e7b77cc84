import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import Message

from particella.core.analysis.melody import lines, model
from particella.core.analysis.melody.bass import bass_line
from particella.core.analysis.melody.graph import graph_of
from particella.core.analysis.melody.lines import main_line
from particella.core.analysis.melody.model import melody_probability
from particella.core.analysis.melody.network import pooled
from particella.core.analysis.melody.notes import pitched_notes
from particella.core.analysis.melody.reasons import _descriptions, melody_reasons
from particella.core.analysis.motifs.query import parse_query
from particella.core.formats.midi.reader import parse_midi
from particella.core.formats.reading import read
from particella.core.reduction.reduce import reduce
from particella.core.support.errors import Cancelled
from particella.resources import EXAMPLES
from tests.benchmarks.common import large_piece
from tests.benchmarks.melody_sets import chorales, examples, f1, merged, tally
from tests.support.builders import QUARTER, make_score, tune
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.melodies import ODE_TO_JOY
from tests.tools.melody_training.corpus import Use

any_notes = st.lists(
    st.tuples(
        st.integers(0, 12).map(lambda step: step * 120),
        st.sampled_from([0, 120, 240, 960]),
        st.integers(0, 127),
        st.integers(0, 3),
    ),
    max_size=30,
)


def song(tracks=(0, 1, 2)):
    """A tune over repeated chords and a bass."""
    chords = [(beat * 240, 200, pitch, tracks[1], 1) for beat in range(64) for pitch in (55, 60, 64)]
    return [*tune(ODE_TO_JOY, track=tracks[0]), *chords, *tune([36, 43] * 8, 2 * QUARTER, 0, tracks[2], 2)]


@pytest.mark.parametrize("tracks", [(0, 1, 2), (2, 0, 1)])
def test_the_main_line_of_a_song_is_its_tune(tracks):
    assert reduce(make_score(song(tracks)), "main-line").reduced.pitch.tolist() == ODE_TO_JOY


def test_the_tune_is_found_with_everything_in_one_voice():
    score = make_score([note[:3] for note in song()])
    assert reduce(score, "main-line").reduced.pitch.tolist() == ODE_TO_JOY


# "Nun danket alle Gott", whose tune stands still, set with inner parts that move. Lengths are in quavers.
CHORALE = (
    "C5:2 C5:2 C5:2 D5:2 D5:2 C5:4 A4:2 Bb4:2 A4:2 G4:2 A4:2 G4:4 F4:4 "
    "G4:2 G4:2 G4:2 A4:2 A4:2 G4:4 G4:2 A4:1 B4:1 C5:2 D5:2 B4:2 C5:4",
    "F4:1 G4:1 A4:1 G4:1 F4:1 E4:1 F4:1 G4:1 A4:1 Bb4:1 A4:4 F4:1 E4:1 D4:1 E4:1 F4:2 E4:1 D4:1 "
    "C4:1 F4:1 F4:2 E4:2 C4:4 E4:1 D4:1 C4:1 D4:1 E4:1 C4:1 F4:1 E4:1 D4:1 F4:1 E4:4 "
    "E4:2 F4:2 G4:1 E4:1 A4:2 G4:1 F4:1 E4:4",
    "A3:1 Bb3:1 C4:2 C4:2 Bb3:2 F4:2 F4:4 C4:2 Bb3:2 C4:2 C4:1 Bb3:1 A3:2 D4:2 C4:1 Bb3:1 A3:4 "
    "C4:2 G3:2 C4:2 C4:2 A3:1 B3:1 C4:4 C4:2 C4:1 D4:1 C4:2 A3:2 D4:2 G3:4",
    "F3:2 F3:1 E3:1 A2:2 Bb2:1 C3:1 D3:1 E3:1 F3:4 F3:2 G3:2 F3:2 C3:2 F3:2 Bb2:2 C3:2 F2:4 "
    "C3:2 E3:1 D3:1 C3:2 F3:2 D3:2 C3:4 C3:2 F3:2 E3:2 F3:2 G3:2 C3:4",
)


@pytest.mark.parametrize("tracks", [(0, 1, 2, 3), (0, 0, 1, 1), (0, 0, 0, 0)])
def test_the_tune_of_a_chorale_is_its_soprano_on_four_staves_two_or_one(tracks):
    parts = []
    for typed, track in zip(CHORALE, tracks, strict=True):
        query = parse_query(f"{typed} C4")  # the added note says when the last one ends
        edges = (query.onsets * QUARTER / 2).round().astype(int)
        parts.append([(*note, track) for note in zip(edges, np.diff(edges), query.pitch, strict=False)])
    score = make_score([note for part in parts for note in part])
    soprano = [(onset, pitch) for onset, _, pitch, _ in parts[0]]
    line, kept = (reduce(score, preset).reduced for preset in ("main-line", "balanced"))
    assert list(zip(line.onset_ticks, line.pitch, strict=True)) == soprano
    assert set(zip(kept.onset_ticks, kept.pitch, strict=True)) >= set(soprano)


def test_an_unaccompanied_tune_is_kept_whole():
    assert reduce(make_score(tune(ODE_TO_JOY)), "melody").kept.all()


@pytest.mark.parametrize("threshold", [0, 0.5, 1])
def test_no_entropy_threshold_loses_the_tune_of_k545(threshold):
    score = read(EXAMPLES / "k545.mid")
    opening = reduce(score, "balanced", threshold).reduced
    right_hand = opening.pitch[opening.voice == score.voice[score.pitch.argmax()]]
    assert right_hand[:7].tolist() == [72, 76, 79, 71, 72, 74, 72]


@given(any_notes)
def test_drums_get_no_probability_and_every_other_note_some(notes):
    score = make_score([(*note, 9 if note[3] == 3 else 0) for note in notes])
    probability = melody_probability(score)
    assert np.array_equal(probability > 0, ~score.is_drum)
    assert (probability < 1).all()


@given(any_notes, st.permutations(range(5)))
def test_tracks_channels_and_programs_change_no_probability(notes, order):
    notes = notes + [(*note[:3], 4) for note in notes if note[3] == 0]  # two voices in unison

    def judged(place):
        programs = [
            (0, Message("program_change", channel=place[n], program=9 * place[n]), place[n]) for n in range(5)
        ]
        score = make_score([(*note[:3], place[note[3]], place[note[3]]) for note in notes], programs)
        part = np.argsort(place)[score.track]
        return sorted(zip(part, score.onset_ticks, score.pitch, melody_probability(score), strict=True))

    assert judged(order) == judged(range(5))


def test_a_note_months_later_and_hundreds_of_voices_are_judged():
    notes = [(0, QUARTER, track % 128, track) for track in range(300)]
    far = [(step * 2**27, 1, 60) for step in range(1, 60)]
    assert (melody_probability(make_score(notes + far)) > 0).all()


def test_excerpts_of_a_long_piece_agree_with_the_whole(monkeypatch):
    score = parse_midi(large_piece(8000))
    whole = melody_probability(score)
    monkeypatch.setattr(model, "EXCERPT_NOTES", 3000)
    assert np.corrcoef(whole, melody_probability(score))[0, 1] > 0.9


def test_a_long_piece_can_be_cancelled_midway():
    def stop_once_begun(done, total):
        if 0 < done < total:
            raise Cancelled

    with pytest.raises(Cancelled):
        melody_probability(parse_midi(large_piece(20_000)), stop_once_begun)


@given(st.lists(st.integers(0, 5), min_size=1))
def test_pooling_combines_the_rows_of_each_group(numbers):
    group = np.unique(numbers, return_inverse=True)[1]
    values = np.random.default_rng(0).normal(size=(len(group), 3))
    expected = [values[group == number].max(axis=0) for number in range(group.max() + 1)]
    assert np.array_equal(pooled(np.maximum, values, group), expected)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(1, 3), st.integers(0, 1), st.floats(0, 1)), max_size=7)
)
def test_the_main_line_is_the_best_of_all_lines_without_overlap(drawn):
    score = make_score(
        [(at * QUARTER, beats * QUARTER, 60 + n, track) for n, (at, beats, track, _) in enumerate(drawn)]
    )
    probability = np.array([drawn[pitch - 60][3] for pitch in score.pitch])

    def worth(line):
        if (score.end_ticks[line][:-1] > score.onset_ticks[line][1:]).any():
            return -np.inf
        changes = np.count_nonzero(np.diff(score.voice[line]))
        return (probability[line] - lines.LOW_COSTS.note).sum() - changes * lines.LOW_COSTS.voice_change

    best = max(worth(np.array(line, bool)) for line in itertools.product([0, 1], repeat=len(score)))
    assert worth(main_line(score, probability, shorten=False)) == pytest.approx(best)


def test_the_main_line_changes_voice_for_a_phrase_and_not_for_a_note():
    score = make_score(tune([72] * 12) + tune([60] * 12, track=1))
    upper = np.array([0.6, 0.6, 0.4, 0.6, 0.6, 0.6, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2])
    line = main_line(score, np.column_stack([upper, 1 - upper]).ravel())
    assert score.pitch[line].tolist() == [72] * 6 + [60] * 6


def test_a_tune_played_legato_loses_no_note_to_its_overlaps():
    score = make_score([(step * QUARTER, QUARTER + 30, 60 + step) for step in range(8)])
    assert main_line(score, np.full(8, 0.9)).all()


def test_a_tune_whose_probability_is_shared_among_octaves_beats_a_likelier_single_voice():
    octaves = [note for track in range(3) for note in tune([60 + 12 * track] * 4, track=track)]
    score = make_score([*octaves, *tune([55] * 4, track=3)])
    line = lines.tune_line(score, np.array([0.25, 0.3, 0.25, 0.4])[score.track])
    assert score.pitch[line].tolist() == [72] * 4


@pytest.mark.parametrize(("accompanists", "fills_the_rest"), [(1, True), (6, False)])
def test_a_doubtful_interlude_is_tune_for_a_piano_but_not_for_one_of_a_band(accompanists, fills_the_rest):
    chords = [(0, QUARTER, 41 + track, track) for track in range(1, accompanists + 1)]
    score = make_score([*tune([72] * 32), *chords, *tune([65] * 4, start=32 * QUARTER, track=1)])
    probability = np.select([score.pitch == 72, score.pitch == 65], [0.99, 0.7], 0.01)
    assert lines.tune_line(score, probability)[score.pitch == 65].tolist() == [fills_the_rest] * 4


@pytest.mark.parametrize(("drum_notes", "fills_the_rest"), [(0, True), (16, False)])
def test_a_doubtful_fill_is_tune_in_an_orchestra_but_not_over_a_drum_kit(drum_notes, fills_the_rest):
    leads = [*tune([72] * 32), *tune([76] * 12, start=32 * QUARTER, track=1)]
    fill, bass = tune([65] * 4, start=44 * QUARTER, track=2), tune([36], track=3)
    drums = [(beat * QUARTER, 60, 42, 4, 9) for beat in range(drum_notes)]
    score = make_score([*leads, *fill, *bass, *drums])
    probability = np.select([score.pitch > 70, score.pitch == 65], [0.99, 0.7], 0.01) * ~score.is_drum
    line = lines.tune_line(score, probability)
    assert line[score.pitch > 70].all() and line[score.pitch == 65].tolist() == [fills_the_rest] * 4


@pytest.mark.parametrize(("of_top", "expected"), [(0.85, 72), (0.4, 56)])
@pytest.mark.parametrize("line_of", [lines.tune_line, lines.leading_line])
def test_the_top_of_a_triple_stop_is_the_tune_unless_it_is_far_less_likely(line_of, of_top, expected):
    score = make_score([(0, QUARTER, pitch) for pitch in (56, 66, 72)])
    probability = np.array([0.9, 0.86, of_top])
    assert score.pitch[line_of(score, probability)].tolist() == [expected]


def test_of_two_doublings_the_voice_that_often_has_the_tune_gets_more_and_their_total_stays():
    leader, follower = tune([72, 74, 76, 77]), tune([60, 55, 55, 55], track=1)
    notes, _ = pitched_notes(make_score([*leader, *follower]))
    before = np.select([notes.onset == 0, notes.pitch > 70], [0.4, 0.9], 0.01)
    after = model._favouring_leaders(before, notes)
    (upper,), (lower,) = after[notes.pitch == 72], after[notes.pitch == 60]
    assert upper > 2 * lower and upper + lower == pytest.approx(0.8)
    assert after[2:] == pytest.approx(before[2:])


def test_a_doubtful_tune_joins_the_line_in_a_prelude_but_not_in_the_singers_rests():
    piano = [*tune([43, 45, 46, 48], track=1), (18 * QUARTER, QUARTER, 50, 1)]
    singer = [*tune([72] * 8, start=10 * QUARTER), *tune([74] * 8, start=19 * QUARTER)]
    score = make_score([*piano, *singer])
    line = lines.tune_line(score, np.where(score.track == 0, 0.99, 0.35))
    assert score.pitch[line & (score.track == 1)].tolist() == [43, 45, 46, 48]


@needs_corpora
def test_erlkoenig_opens_with_its_motif_in_the_left_hand():
    score = read(CORPORA / "notation" / "songs" / "Schubert_lc29062370.mxl")
    assert reduce(score, "main-line").reduced.pitch[:9].tolist() == [43, 45, 46, 48, 50, 51, 50, 46, 43]


@needs_corpora
def test_the_left_hand_has_the_tune_in_bars_57_to_63_of_k332():
    score = read(next((CORPORA / "notation" / "kern").rglob("sonata12-1.krn")))
    bar, _ = score.bars.locate(score.onset_ticks)
    in_line, is_kept = (
        reduce(score, name).kept & (bar >= 57) & (bar <= 63) for name in ("main-line", "melody")
    )
    assert score.voice[in_line].tolist() in ([1] * 21, [1] * 20)  # the tune's first note is doubtful
    assert np.count_nonzero(is_kept & (score.voice == 1)) >= 21


def test_the_bass_of_a_waltz_leaves_out_the_chords_and_the_drums():
    bass = [(bar * 3 * 240, 240, 36 + bar) for bar in range(3)]
    chords = [(beat * 240, 240, pitch) for beat in (1, 2, 4, 5) for pitch in (55, 60)]
    score = make_score([*bass, *chords, (0, 240, 35, 0, 9)])
    assert score.pitch[bass_line(score)].tolist() == [36, 37, 38]


def test_a_held_note_that_is_lowest_at_a_bar_line_is_bass():
    score = make_score([(0, 4 * QUARTER, 36), (QUARTER, 7 * QUARTER, 48), (4 * QUARTER, QUARTER, 72)])
    assert score.pitch[bass_line(score)].tolist() == [36, 48]


def test_reasons_differ_between_the_tune_and_an_inner_note_and_are_true_of_each():
    score = make_score(song())
    top, inner = (melody_reasons(score, np.flatnonzero(score.pitch == pitch)[3]) for pitch in (79, 60))
    assert len(top) in (2, 3) and len(inner) in (2, 3) and top != inner
    assert not any(words in " ".join(top) for words in ("inside a chord", "plays chords", "over it"))
    assert not any(words in " ".join(inner) for words in ("highest", "single"))


def test_an_entry_of_a_subject_is_described_as_new_and_as_passing_through_the_voices():
    subject = [60, 62, 64, 67, 65]
    entries = [
        tune([p + 7 * voice for p in subject], start=voice * 5 * QUARTER, track=voice) for voice in range(3)
    ]
    graph = graph_of(pitched_notes(make_score(itertools.chain(*entries)))[0])
    middles = [np.argmax(graph.onset == seconds) for seconds in (1, 6)]
    first, last = (_descriptions(graph, row, np.arange(row - 2, row + 3)) for row in middles)
    assert last["repetition"] == "its figure passes through 3 voices"
    assert (first["phrasing"], last["phrasing"]) == (
        "its notes join into a line",
        "its voice has just come in",
    )


@given(any_notes.filter(len))
def test_every_note_has_reasons(notes):
    score = make_score([(*note, 9 if note[3] == 3 else 0) for note in notes])
    assert 1 <= len(melody_reasons(score, len(score) - 1)) <= 3


@needs_corpora
@pytest.mark.parametrize(
    ("style", "is_merged", "floor"),
    [("songs", False, 0.98), ("songs", True, 0.9), ("keyboard", True, 0.95), ("band", False, 0.88)],
)
def test_the_main_line_is_found_in_works_that_the_model_has_not_seen(style, is_merged, floor):
    chosen = [merged(one) if is_merged else one for one in examples(style, Use.TEST)]
    assert f1([tally(one, reduce(one.score, "main-line").kept) for one in chosen]) >= floor


@needs_corpora
def test_no_chorale_of_bachs_loses_its_soprano():
    assert min(f1([tally(one, reduce(one.score, "main-line").kept)]) for one in chorales()) >= 0.97

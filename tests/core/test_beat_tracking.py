"""Telling a performance from a sequence, and finding its beats and bars."""

import numpy as np
import pytest

from particella.core.analysis.beats import odds
from particella.core.analysis.beats.amending import with_bar_starts
from particella.core.analysis.beats.chords import chords_of, played_notes
from particella.core.analysis.beats.pulse import MOST_BEATS
from particella.core.analysis.beats.recognition import is_performance
from particella.core.analysis.beats.tracking import find_bars, track_beats
from particella.core.formats.midi.reader import parse_midi
from particella.core.model.beats import BeatCorrections, TimeSignature
from particella.core.model.score import Score
from particella.core.support.errors import ParticellaError
from tests.benchmarks.common import large_piece
from tests.support.corpora import corpus_files, needs_corpora
from tests.support.performances import PLAYED, annotated_beats, f_measure
from tests.support.pianist import humanised, played
from tests.tools.beat_training.examples import examples_from
from tests.tools.beat_training.pieces import passages_of

TICKS_A_SECOND = 960
SIXTEENTHS, LILT = (0, 1 / 4, 1 / 2, 3 / 4), (0, 2 / 3)  # the notes of a beat
HARMONIES = ((48, 64, 67), (41, 65, 69), (43, 62, 71), (45, 64, 72), (38, 65, 69), (43, 65, 71))


def score_of(onset_seconds, lengths=0.2, pitch=60):
    onset = np.round(np.asarray(onset_seconds, dtype=float) * TICKS_A_SECOND)
    end = onset + np.multiply(lengths, TICKS_A_SECOND)
    return Score.from_notes(onset_ticks=onset, end_ticks=end, pitch=np.broadcast_to(pitch, onset.shape))


def dance(beats_per_bar=3, steps=(0, 1 / 2), bars=32, period=0.62):
    """A bass to each bar, a chord to each other beat and a running tune, in a tempo that sways by a tenth."""
    random, notes = np.random.default_rng(0), []
    for beat in range(bars * beats_per_bar):
        bass, *chord = HARMONIES[beat // beats_per_bar % len(HARMONIES)]
        if beat % beats_per_bar == 0:
            notes.append((beat, beats_per_bar, bass))
        else:
            notes += [(beat, 0.6, pitch - 12) for pitch in chord]
        tune = chord[beat % beats_per_bar > 0] + 12
        notes += zip(np.add(beat, steps), np.diff([*steps, 1]), tune - np.array([0, 1, 3, 1]), strict=False)
    count = np.arange(bars * beats_per_bar + 1)
    beats = 1 + np.cumsum(period * (1 + 0.1 * np.sin(count / 5)))
    onset, length, pitch = np.transpose(notes)
    seconds = np.interp(onset, count, beats) + random.normal(0, 0.007, len(onset))
    return score_of(seconds, 0.9 * period * length, pitch), beats[:-1]


def bar_lengths(grid):
    return np.diff(np.flatnonzero(grid.is_downbeat))


def test_a_dance_in_a_swaying_tempo_is_a_performance():
    assert is_performance(dance()[0])


EIGHTHS = np.arange(400) / 4
SEQUENCES = {
    "exact": EIGHTHS,
    "humanised": 1 + EIGHTHS + np.random.default_rng(0).normal(0, 0.015, 400),
    "humanised and late": 1.07 + EIGHTHS + np.random.default_rng(0).normal(0, 0.015, 400),
    "swung": 1 + EIGHTHS + np.arange(400) % 2 * 0.06 + np.random.default_rng(0).normal(0, 0.008, 400),
    "in another tempo than the file's": np.arange(400) * 217 / TICKS_A_SECOND,
    "too short to tell": np.cumsum(np.random.default_rng(0).random(20)),
    "empty": [],
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_sequence_is_not_a_performance(name):
    assert not is_performance(score_of(SEQUENCES[name]))


def test_quick_figuration_that_is_much_humanised_is_told_by_its_long_notes():
    onsets = 1 + np.concatenate((np.arange(1600) / 16, np.arange(200) / 2))
    onsets += np.random.default_rng(0).uniform(-0.03, 0.03, len(onsets))
    assert not is_performance(score_of(onsets, np.repeat([0.06, 0.5], [1600, 200])))


@pytest.mark.parametrize("notes_a_quarter", [4, 6, 8])
@pytest.mark.parametrize("deviation_seconds", [0.02, 0.03])
def test_humanised_figuration_without_long_notes_keeps_its_grid(notes_a_quarter, deviation_seconds):
    """A broken chord rises through each quarter. The same notes at a swaying pace are a performance."""
    note, random = np.arange(64 * notes_a_quarter), np.random.default_rng(0)
    seconds, pitch = 1 + note / notes_a_quarter / 2, 48 + 4 * (note % notes_a_quarter)

    def is_taken_for_one(seconds):
        return is_performance(humanised(score_of(seconds, 0.1, pitch), deviation_seconds, random))

    assert not is_taken_for_one(seconds)
    assert is_taken_for_one(1.06 * seconds + 0.3 * np.sin(seconds / 2))


def test_rubato_that_keeps_returning_to_the_clock_is_a_performance_if_its_chords_are_tight():
    assert is_performance(played(parse_midi(large_piece(20_000))).performance)


def test_notes_struck_nearly_together_are_one_chord_but_a_glissando_is_not():
    assert chords_of(np.array([0, 0.01, 0.03, 0.2, 0.3])).of_note.tolist() == [0, 0, 0, 1, 2]
    assert len(chords_of(np.arange(50) * 0.02).seconds) > 10


@pytest.mark.parametrize(
    ("beats_per_bar", "steps", "period", "quarters"),
    [(3, (0, 1 / 2), 0.62, 1), (4, SIXTEENTHS, 0.62, 1), (2, LILT, 0.9, 1.5)],
)
def test_beats_bars_and_metre_are_found(beats_per_bar, steps, period, quarters):
    score, beats = dance(beats_per_bar, steps, period=period)
    grid = track_beats(score)
    assert f_measure(grid.seconds, beats) > 0.95
    assert f_measure(grid.seconds[grid.is_downbeat], beats[::beats_per_bar]) > 0.9
    assert set(grid.quarters) == {quarters}


def test_beats_go_on_through_a_rest():
    score, beats = dance()
    is_in_rest = (score.onset_seconds > beats[45] + 0.1) & (score.onset_seconds < beats[48] - 0.1)
    assert track_beats(score.select(~is_in_rest)).seconds[45:49] == pytest.approx(beats[45:49], abs=0.07)


def test_known_beats_get_bars_after_their_upbeat():
    score, beats = dance()
    grid = find_bars(score.select(score.onset_seconds > beats[2] - 0.1), beats[2:])
    assert np.array_equal(grid.seconds, beats[2:])
    assert np.array_equal(grid.seconds[grid.is_downbeat], beats[3::3])


def test_doubling_adds_the_half_beats_and_halving_keeps_the_strong_ones():
    score, beats = dance(4, SIXTEENTHS)
    doubled, halved = (track_beats(score, BeatCorrections(doublings)) for doublings in (1, -1))
    assert (
        f_measure(doubled.seconds, np.interp(np.arange(2 * len(beats) - 1) / 2, range(len(beats)), beats))
        > 0.97
    )
    assert f_measure(halved.seconds, beats[::2]) > 0.97
    assert f_measure(halved.seconds[halved.is_downbeat], beats[::4]) > 0.95


@pytest.mark.parametrize("metre", [(2, 4), (4, 4), (3, 8), (5, 4), (6, 8), (2, 2)])
def test_a_metre_is_kept_even_against_the_music(metre):
    metre = TimeSignature(*metre)
    grid = track_beats(dance()[0], BeatCorrections(metre=metre))
    assert np.mean(bar_lengths(grid) == metre.beats) > 0.9
    assert set(grid.quarters) == {metre.beat_quarters}


def test_bars_follow_each_bar_start_and_those_before_it_stay():
    score, beats = dance()
    grid = track_beats(score, BeatCorrections(bar_starts=(beats[31] + 0.03, beats[62])))
    expected = np.concatenate((beats[:31:3], beats[31:62:3], beats[62::3]))
    assert grid.seconds[grid.is_downbeat][: len(expected)] == pytest.approx(expected, abs=0.03)


def test_a_bar_start_between_two_beats_moves_the_beats_after_it():
    score, beats = dance()
    off_beats = (beats[:-1] + beats[1:]) / 2
    grid = track_beats(score, BeatCorrections(bar_starts=(off_beats[30],)))
    assert f_measure(grid.seconds, np.concatenate((beats[:30], off_beats[30:]))) > 0.98
    assert f_measure(grid.seconds[30:][grid.is_downbeat[30:]], off_beats[30::3]) > 0.95


@pytest.mark.parametrize("start", [0.8, 5.8, 20.3])
def test_a_roughly_timed_bar_start_leaves_no_sliver_of_a_beat_at_either_end(start):
    beats = np.arange(1.0, 21)
    moved, _ = with_bar_starts(beats, beats % 3 == 1, 3, np.array([start]), beats)
    assert len(moved) == len(beats) and np.diff(moved).min() > 0.99


def test_counting_from_a_bar_start_ends_where_it_meets_the_tracked_bars():
    beats = np.arange(20.0)
    is_downbeat = np.isin(beats, [0, 3, 7, 10, 12, 15, 18])
    _, corrected = with_bar_starts(beats, is_downbeat, 3, np.array([1.0]), beats)
    assert beats[corrected].tolist() == [0, 1, 4, 7, 10, 12, 15, 18]


@pytest.mark.parametrize("seed", range(12))
def test_any_corrections_of_any_notes_give_a_grid_that_has_the_bar_starts(seed):
    random = np.random.default_rng(seed)
    score = score_of(np.cumsum(random.exponential(0.4, random.choice([1, 2, 3, 9, 80]))))
    starts = np.sort(random.choice(np.arange(0, score.duration_seconds + 4, 0.25), 6, replace=False))
    grid = track_beats(score, BeatCorrections(seed % 5 - 2, bar_starts=tuple(starts)))
    assert grid.seconds[0] >= 0
    assert np.abs(grid.seconds[grid.is_downbeat] - starts[:, None]).min(axis=1).max() <= 0.07


@pytest.mark.parametrize("onsets", [[0], [5], [0] * 500, [0, 0.05], [0, 3600], [0, 1, 2, 9e7]])
def test_a_few_notes_and_long_silences_are_covered_by_a_bounded_number_of_beats(onsets):
    grid = track_beats(score_of(onsets))
    assert grid.is_downbeat.any()
    assert grid.seconds[-1] >= onsets[-1] - 0.001
    assert len(grid) < 2 * MOST_BEATS


def test_a_file_without_notes_has_no_beats():
    with pytest.raises(ParticellaError, match="no notes"):
        track_beats(score_of([]))


def test_a_long_piece_is_heard_in_excerpts_as_it_is_whole(monkeypatch):
    notes = played_notes(dance(bars=200)[0])
    whole = odds.odds_of(notes)
    monkeypatch.setattr(odds, "EXCERPT_CHORDS", 512)
    assert np.mean((odds.odds_of(notes).on_beat > 0) == (whole.on_beat > 0)) > 0.995


def test_the_trainer_labels_one_downbeat_in_three_beats_of_a_waltz():
    beat = np.arange(90)
    waltz = Score.from_notes(onset_ticks=480 * beat, end_ticks=480 * beat + 480, pitch=60 + beat % 3 * 4)
    waltz.bars.bar_ticks[:] = 3 * 480
    examples = examples_from(list(passages_of(waltz)), [1], 3000, np.random.default_rng(0))
    on_beat, on_downbeat, is_compound = examples.flags.T
    assert on_beat.sum() / on_downbeat.sum() == pytest.approx(3, abs=0.1)
    assert not is_compound.any()
    assert not examples.phase[on_beat].any()
    assert np.isfinite(examples.table).all()


def test_the_measure_matches_each_beat_once():
    assert f_measure(np.array([0.95, 1.05, 2.08, 3]), np.array([1, 2, 3])) == 2 * 2 / (4 + 3)


@needs_corpora
@pytest.mark.parametrize(
    "path", [path for folder in ("piano", "melody", "arrangements") for path in corpus_files(folder, 12)]
)
def test_only_the_played_files_of_the_corpora_are_performances(path):
    assert is_performance(parse_midi(path.read_bytes())) == (path.parent == PLAYED)


@needs_corpora
def test_real_performances_are_tracked():
    scores = []
    for name, (beats, is_downbeat) in annotated_beats("choose").items():
        grid = track_beats(parse_midi((PLAYED / name).read_bytes()))
        downbeats = grid.seconds[grid.is_downbeat]
        scores.append((f_measure(grid.seconds, beats), f_measure(downbeats, beats[is_downbeat])))
    assert (np.mean(scores, axis=0) > (0.72, 0.55)).all()

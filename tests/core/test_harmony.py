"""Keys and chords: the network, the decoder, spelling and confidence."""

import itertools
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from particella.core import ParticellaError, harmony, read
from particella.core.analysis.harmony import model
from particella.core.analysis.harmony.decoding import best_states
from particella.core.analysis.harmony.network import outputs_of
from particella.core.model.score import Score
from particella.core.model.timeline import timeline_of_tempos
from particella.core.model.voice import Voice
from tests.support.corpora import CORPORA, needs_corpora
from tests.support.harmony import BAR, CADENCE, CADENCE_FIGURES, block_chords, prelude, random_notes


def figures(score):
    return [span.figure for span in harmony(score).chords]


def test_the_numpy_network_gives_the_outputs_that_the_trainer_stored():
    stored = np.load(Path(__file__).parents[1] / "stored" / "harmony-check.npz")
    outputs = outputs_of(model.trained_model().weights, stored["features"].astype(np.float32))
    np.testing.assert_allclose(outputs[::4], stored["outputs"], rtol=1e-3, atol=1e-3)


def test_a_model_of_release_2_gives_the_newer_features_no_weight(tmp_path):
    weights, newer_rows = model.trained_model().weights, [18, 19, 20, 31, 32]
    older = np.delete(weights["first"], newer_rows, axis=0)
    np.savez(tmp_path / "older.npz", **{**weights, "first": older})
    first = model.HarmonyModel.from_bytes((tmp_path / "older.npz").read_bytes()).weights["first"]
    assert np.array_equal(np.delete(first, newer_rows, axis=0), older) and not first[newer_rows].any()


def test_a_cadence_gets_its_numerals_and_symbols():
    found = harmony(block_chords())
    assert [span.name for span in found.keys] == ["C major"]
    assert [span.figure for span in found.chords] == CADENCE_FIGURES
    assert [span.symbol for span in found.chords] == ["C", "F", "D7/F♯", "G", "C/E", "Dm/F", "G7", "C"]
    assert found.edge_ticks.tolist() == list(range(0, 9 * BAR, BAR))
    assert not any(span.is_doubtful for span in (*found.chords, *found.keys))


@pytest.mark.parametrize(("semitones", "key"), [(3, "E♭ major"), (-3, "A major"), (-4, "A♭ major")])
def test_a_transposition_changes_only_the_key(semitones, key):
    found = harmony(block_chords(np.array(CADENCE) + semitones))
    assert ([span.figure for span in found.chords], found.keys[0].name) == (CADENCE_FIGURES, key)


@pytest.mark.parametrize(("tonic", "key", "applied"), [(6, "F♯ major", "G♯7/B♯"), (-6, "G♭ major", "A♭7/C")])
def test_keys_and_chords_are_spelt_as_the_score_spells(tonic, key, applied):
    in_c = (7 * np.concatenate(CADENCE) + 1) % 12 - 1
    found = harmony(block_chords(np.array(CADENCE) + 6, spelling=in_c + tonic))
    assert (found.keys[0].name, found.chords[2].symbol) == (key, applied)


@pytest.mark.parametrize(("sixth", "figure"), [(6, "Ger65"), (-6, "V7/bII")])
def test_the_spelling_tells_a_german_sixth_from_a_dominant_seventh(sixth, figure):
    chords = [
        (48, 63, 67, 72),
        (47, 62, 67, 74),
        (48, 63, 67, 72),
        (44, 63, 66, 72),
        (43, 62, 67, 71),
        (48, 63, 67, 72),
    ]
    spelling = (7 * np.concatenate(chords) + 5) % 12 - 5
    assert figures(block_chords(chords, spelling=np.where(spelling == 6, sixth, spelling)))[3] == figure


def test_the_resolution_of_ticks_does_not_matter():
    assert (
        figures(block_chords(ticks=4 * 25, timeline=timeline_of_tempos(25, {0: 500_000}))) == CADENCE_FIGURES
    )


def test_excerpts_give_the_same_odds_as_the_whole(monkeypatch):
    whole = model.trained_model().odds_of(random_notes(800))
    monkeypatch.setattr(model, "EXCERPT_FRAMES", 128)
    np.testing.assert_allclose(model.trained_model().odds_of(random_notes(800)).keys, whole.keys, atol=1e-3)


def test_the_decoder_finds_the_cheapest_of_all_paths():
    random = np.random.default_rng(0)
    for _ in range(20):
        costs, changes = random.random((6, 3)), random.random(6)

        def total(path, costs=costs, changes=changes):
            return costs[range(6), path].sum() + changes[1:] @ (np.diff(path) != 0)

        cheapest = min(map(total, itertools.product(range(3), repeat=6)))
        assert total(best_states(costs, changes)) == pytest.approx(cheapest)


@pytest.mark.parametrize("count", [40, 600])
def test_random_notes_get_no_key_with_confidence(count):
    found = harmony(random_notes(count))
    assert found.keys and all(span.is_doubtful for span in found.keys)


@needs_corpora
def test_webern_gets_no_key_with_confidence():
    found = harmony(read(next((CORPORA / "notation" / "mei").glob("*Webern*"))))
    assert found.keys and all(span.is_doubtful for span in (*found.keys, *found.chords))


@pytest.mark.parametrize("chords", [[(60,)], [(48, 60)] * 8, [(50, 57, 62)] * 8])
def test_one_note_or_a_drone_gets_no_key_with_confidence(chords):
    found = harmony(block_chords(chords))
    assert found.keys and all(span.is_doubtful for span in (*found.keys, *found.chords))


def test_drums_have_no_harmony():
    found = harmony(block_chords(voices=(Voice(track=1, channel=9, is_drum=True),)))
    assert (found.chords, found.keys, found.index_at(0)) == ((), (), -1)


def test_a_silence_of_days_takes_few_frames():
    onsets = np.array([0, 10**9])
    score = Score.from_notes(onset_ticks=onsets, end_ticks=onsets + 480, pitch=[60, 67])
    assert len(model.trained_model().odds_of(score).frames) < 100
    assert harmony(score).edge_ticks[-1] == 10**9 + 480


def test_too_long_a_piece_is_refused():
    onsets = np.arange(30_000) * BAR
    with pytest.raises(ParticellaError, match="200,000 eighth notes"):
        harmony(Score.from_notes(onset_ticks=onsets, end_ticks=onsets + BAR, pitch=np.full(30_000, 60)))


def test_another_model_can_be_passed_in():
    trained = model.trained_model()
    deaf = model.HarmonyModel({name: 0 * values for name, values in trained.weights.items()}, "deaf")
    found = harmony(prelude(), model=deaf)
    assert found.model_sha256 == "deaf" and all(span.is_doubtful for span in found.chords)


def test_notes_played_a_little_early_or_late_give_the_same_chords():
    score = block_chords()
    jitter = np.random.default_rng(0).integers(-20, 20, len(score))
    played = replace(score, onset_ticks=(score.onset_ticks + jitter).clip(0), end_ticks=score.end_ticks - 60)
    assert figures(played.in_time_order()) == CADENCE_FIGURES


def test_an_ordinary_reduction_does_not_load_the_network():
    script = (
        "import sys; from particella.core import Score, reduce;"
        "reduce(Score.from_notes(onset_ticks=[0], end_ticks=[9], pitch=[60])).provenance;"
        "sys.exit('particella.core.analysis.harmony.model' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

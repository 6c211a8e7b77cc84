import numpy as np
import pytest

from particella.core.analysis.melody.features.table import feature_columns, features
from particella.core.analysis.melody.graph import graph_of
from particella.core.analysis.melody.network import Network
from particella.core.analysis.melody.notes import pitched_notes
from particella.core.analysis.melody.profiles import voice_profiles
from particella.core.analysis.melody.weights import shipped_model
from tests.support.builders import QUARTER, make_score, tune
from tests.support.melodies import ODE_TO_JOY, left_hand_piece
from tests.tools.melody_training.corpus import Use, folds_by_work, labelled, unlabelled, use_of
from tests.tools.melody_training.data import STYLES, Excerpts
from tests.tools.melody_training.hymns import hymn
from tests.tools.melody_training.orchestra import estranged, orchestrated
from tests.tools.melody_training.pianos import labelled_by_rule
from tests.tools.melody_training.textures import END, LABEL, ONSET, PITCH, VOICE, melody_of

ROWS_IN_3_0 = {
    "input": 95,
    **{f"notes{layer}.heard": rows for layer, rows in [(2, 112), (3, 96), (4, 112), (5, 128)]},
    **{f"cells{layer}.heard": 80 for layer in range(3)},
}


@pytest.fixture
def score():
    return make_score(left_hand_piece())


def test_the_trainers_network_gives_the_same_output_as_the_programs(score):
    torch = pytest.importorskip("torch")
    from tests.tools.melody_training.train import Trainee

    notes, _ = pitched_notes(score)
    graph, weights = graph_of(notes), shipped_model().weights
    table, _ = features(graph, voice_profiles(notes))
    in_training = Trainee(weights).logits(torch.from_numpy(table), graph).detach().numpy()
    assert in_training == pytest.approx(Network(weights).logits(table, graph), abs=1e-3)


def test_each_input_of_the_shipped_model_is_a_feature_with_a_name_of_its_own(score):
    notes, _ = pitched_notes(score)
    names = {feature.name for feature in feature_columns(graph_of(notes), voice_profiles(notes))}
    assert len(names) == len(shipped_model().weights["input"])


def test_a_model_of_release_3_0_gives_the_newer_inputs_no_weight(score):
    notes, _ = pitched_notes(score)
    graph, profiles, weights = graph_of(notes), voice_profiles(notes), shipped_model().weights
    older = {name: array[: ROWS_IN_3_0.get(name)] for name, array in weights.items()}
    zeroed = {name: array.copy() for name, array in weights.items()}
    for name, rows in ROWS_IN_3_0.items():
        zeroed[name][rows:] = 0
    table, _ = features(graph, profiles)
    assert np.array_equal(Network(older).logits(table, graph), Network(zeroed).logits(table, graph))
    assert (
        list(feature_columns(graph, profiles))[ROWS_IN_3_0["input"] - 1].name == "accent over the note after"
    )


def test_voices_share_a_line_in_octaves_a_rhythm_in_thirds_and_a_figure_in_any_key():
    theme = [72, 74, 76, 79, 77]
    octaves, thirds = [pitch - 12 for pitch in theme], [69, 72, 72, 76, 74]
    answer = tune([pitch - 5 for pitch in theme], start=8 * QUARTER, track=3)
    score = make_score([*tune(theme), *tune(octaves, track=1), *tune(thirds, track=2), *answer])
    graph = graph_of(pitched_notes(score)[0])
    is_middle = np.isin(graph.onset, [1, 5])

    def mates(group):
        top = np.argmax(is_middle & (graph.pitch == 76))
        return sorted(graph.pitch[group == group[top]])

    assert mates(graph.line) == [64, 76]
    assert mates(graph.rhythm) == [64, 72, 76]
    assert mates(graph.figure) == [64, 71, 76]


def with_one_opinion(probability):
    weights = {name: 0 * array for name, array in shipped_model().weights.items()}
    return Network(weights | {"output.bias": np.full(2, np.log(probability / (1 - probability)))})


def test_the_mean_opinion_of_the_teachers_replaces_the_labels_of_an_orchestra(score):
    corpora = {style: [labelled(style, score, [(0, 0, 64 * QUARTER)])] for style in STYLES}
    teachers = [with_one_opinion(0.2), with_one_opinion(0.6)]
    _, graph, targets, _ = Excerpts(corpora, np.random.default_rng(1), {"orchestra": 1}, teachers).draw()
    assert targets[:, 0] == pytest.approx(0.4)
    assert targets[:, 1] == pytest.approx(1 - 0.6 ** np.bincount(graph.doubling)[graph.doubling])


def test_the_opinion_of_an_elder_replaces_the_labels_of_a_song_and_covers_its_prelude(score):
    song = labelled("songs", score, [(0, 24 * QUARTER, 64 * QUARTER)])

    def drawn(elder):
        corpora = dict.fromkeys(STYLES, (song,))
        return Excerpts(corpora, np.random.default_rng(1), {"merged song": 1}, elder=elder).draw()

    plain, advised = drawn(None), drawn(with_one_opinion(0.3))
    assert set(plain.targets[:, 0]) == {0, 1} and not plain.is_trusted.all()
    assert advised.targets[:, 0] == pytest.approx(0.3) and advised.is_trusted.all()


@pytest.mark.parametrize("elder", [None, with_one_opinion(0.3)])
def test_unlabelled_pieces_are_drawn_only_for_an_elder_to_judge(score, elder):
    corpora = dict.fromkeys(STYLES, (labelled("songs", score, [(0, 0, 64 * QUARTER)]),))
    trio = unlabelled(
        make_score([note for track in range(3) for note in tune([60 + track] * 9, track=track)])
    )
    excerpts = Excerpts(corpora | {"unlabelled": [trio]}, np.random.default_rng(1), {"song": 1}, elder=elder)
    assert any(excerpts.draw().graph.voice.max() == 2 for _ in range(30)) == bool(elder)


def test_an_estranged_piece_often_differs_and_loses_only_the_tune_and_its_doublings(score):
    piece = labelled("orchestra", score, [(0, 0, 64 * QUARTER)]).piece
    versions = [estranged(piece, np.random.default_rng(seed)) for seed in range(20)]
    assert len({version.tobytes() for version in versions}) > 10
    assert min(map(len, versions)) < len(piece)
    sounds = [(onset, pitch % 12) for onset, pitch in piece[:, [ONSET, PITCH]].tolist()]
    doublings = len(sounds) - len(set(sounds))
    for version in versions:
        assert (version[:, ONSET] >= 0).all() and (version[:, END] > version[:, ONSET]).all()
        assert np.count_nonzero(version[:, LABEL] == 0) >= np.count_nonzero(piece[:, LABEL] == 0) - doublings


def test_whole_works_and_composers_are_held_out_and_sonatas_and_bands_are_never_trained_on():
    assert {use_of("orchestra", f"Brahms_Op.90_{movement}.mid") for movement in range(1, 5)} == {Use.TUNING}
    assert {use_of("songs", f"Schubert_lc{number}.mid") for number in range(20)} == {Use.TEST}
    assert {use_of("songs", f"Wolf_lc{number}.mid") for number in range(20)} == {Use.TRAINING}
    assert use_of("keyboard", "kv279_1.mid") is Use.TUNING
    assert use_of("keyboard", "kv280_1.mid") is use_of("band", "RWC_P001.mid") is Use.TEST


def test_the_movements_of_a_work_share_a_fold():
    names = "Bach_BWV.232_01.mid", "Bach_BWV.232_02.mid", "Brahms_Op.68_1.mid", "Brahms_Op.90_1.mid"
    assert list(folds_by_work(names, 2).values()) == [0, 0, 1, 0]


@pytest.mark.parametrize("seed", range(4))
def test_an_invented_hymn_has_its_melody_in_the_highest_part(score, seed):
    piece = hymn(labelled("songs", score, [(0, 0, 64 * QUARTER)]).piece, np.random.default_rng(seed))
    highest = max(set(piece[:, VOICE]), key=lambda voice: piece[piece[:, VOICE] == voice, PITCH].mean())
    assert np.array_equal(piece[:, LABEL] > 0, piece[:, VOICE] == highest)


def test_an_invented_orchestra_labels_each_note_of_the_tune_once(score):
    song = labelled("songs", score, [(0, 0, 64 * QUARTER)])
    sung, played = (
        melody_of(song.piece),
        melody_of(orchestrated(song.piece, song.grid, np.random.default_rng(1))),
    )
    assert np.array_equal(played[:, ONSET], sung[:, ONSET])
    assert not ((played - sung)[:, PITCH] % 12).any()


def test_a_right_hand_that_only_repeats_its_notes_is_not_taught_as_a_tune():
    right = tune([*ODE_TO_JOY[4:12], *[72] * 8], track=0)
    piano = labelled_by_rule(make_score([*right, *tune([48, 55] * 8, track=1)]))
    assert melody_of(piano.piece)[:8, PITCH].tolist() == ODE_TO_JOY[4:12]
    assert piano.stretches.tolist() == [[0, 2], [2, 4]]


def test_nothing_is_learnt_from_a_songs_prelude(score):
    song = labelled("songs", score, [(0, 24 * QUARTER, 64 * QUARTER)])
    excerpts = Excerpts(dict.fromkeys(STYLES, (song,)), np.random.default_rng(1))
    for kind in ("song", "merged song"):
        assert excerpts.texture(kind)[1].tolist() == [[12, 32]]
    assert any(not excerpts.draw().is_trusted.all() for _ in range(10))


def test_training_excerpts_follow_from_the_seed(score):
    corpora = {style: [labelled(style, score, [(0, 0, 64 * QUARTER)])] for style in STYLES}

    def drawn(seed):
        excerpts = Excerpts(corpora, np.random.default_rng(seed))
        return np.vstack([excerpts.draw().table for _ in range(40)])

    first = drawn(1)
    assert np.isfinite(first).all()
    assert np.array_equal(first, drawn(1)) and not np.array_equal(first, drawn(2))

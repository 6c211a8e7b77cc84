"""Every function of `particella.core` takes a piece, a recipe and bars in the same ways."""

import pickle

import mido
import numpy as np
import pytest

from particella import core
from particella.core import ParticellaError, read, reduce
from particella.resources import EXAMPLES


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("piece") / "opening.mid"
    core.to_mido(core.excerpt(EXAMPLES / "k545.mid", (1, 8))).save(path)
    return path


OF_A_PIECE = {
    "beats": lambda piece: core.beats(piece).seconds.tolist(),
    "chart": lambda piece: core.chart([EXAMPLES / "k545.mid"], piece).variations[0].kept.tolist(),
    "distances": lambda piece: core.distances(piece, [EXAMPLES / "k545.mid"], jobs=1).values.tolist(),
    "excerpt": lambda piece: core.excerpt(score=piece, bars=(2, 3)).pitch.tolist(),
    "harmony": lambda piece: core.harmony(piece).edge_ticks.tolist(),
    "label": lambda piece: core.label(piece, "theme", (1, 4)),
    "match": lambda piece: core.match(piece, piece).transposition,
    "motif": lambda piece: len(core.motif(piece, "C5 E5 G5 B4")),
    "reduce": lambda piece: reduce(piece).kept.tolist(),
    "split": lambda piece: list(map(len, core.split(piece, [5]))),
    "symbols": lambda piece: core.symbols(piece).tolist(),
    "to_mido": lambda piece: core.to_mido(piece).length,
}


@pytest.mark.parametrize("name", OF_A_PIECE)
def test_a_path_a_mido_file_and_a_result_stand_for_the_score(path, name):
    call, score = OF_A_PIECE[name], read(path)
    for piece in (path, str(path), mido.MidiFile(path)):
        assert call(piece) == call(score)
    result = reduce(score, "melody-and-bass")
    assert call(result) == call(result.reduced)
    with pytest.raises(ParticellaError, match=r"give a path, a score, .* in place of this int"):
        call(5)


def test_another_librarys_score_is_not_taken_for_ours():
    foreign = type("Score", (), {"__module__": "music21.stream.base"})()
    with pytest.raises(ParticellaError, match=r"give a path, .* in place of this Score of music21"):
        reduce(foreign)


def test_a_piece_that_is_given_by_its_path_is_not_overwritten(tmp_path, path):
    disguised = tmp_path / "piece.csv"
    disguised.write_bytes(path.read_bytes())
    with pytest.raises(ParticellaError, match="input"):
        core.save_beats(disguised, disguised)
    assert disguised.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("bars", [[2, 4], np.array([2, 4]), (2.0, 4.0), range(2, 5), "2-4"])
def test_bars_may_be_given_in_several_ways(path, bars):
    assert len(core.excerpt(path, bars)) == len(core.excerpt(path, (2, 4)))
    assert core.ExportOptions(bars=bars).bars == (2, 4)


@pytest.mark.parametrize("bars", [(1, 2, 3), (2,), (1.5, 3), ("a", "b"), range(0)])
def test_other_bars_are_refused(path, bars):
    with pytest.raises(ParticellaError, match="the first and the last"):
        core.excerpt(path, bars)


def test_one_stands_for_a_list_of_one(path):
    assert list(map(len, core.split(path, 5))) == list(map(len, core.split(path, [5])))
    theme = core.label(path, "theme", 1)
    assert reduce(path, labels=theme).labels == (theme,)


def test_a_recipe_may_be_its_file(tmp_path, path):
    recipe = reduce(path, "main-line", polyphony=2).recipe
    recipe.save(tmp_path / "mine.toml")
    assert reduce(path, str(tmp_path / "mine.toml")).recipe == recipe


@pytest.mark.parametrize(
    ("maker", "call"),
    [
        ("reduce", lambda score: core.save_notes(score, "notes.csv")),
        ("reduce", lambda score: core.Project(score)),
        ("reduce", lambda score: core.Version.of("sparse", score)),
        ("reduce", lambda score: core.Difference(reduce(score), score)),
        ("harmony", lambda score: core.save_harmony(score, "chords.csv")),
        ("motif", lambda score: core.save_occurrences(score, score, "motif.csv")),
        ("distances", lambda score: core.cluster(score)),
        ("chart", lambda score: core.save_chart_figure(score, "chart.svg")),
    ],
)
def test_a_score_in_place_of_a_result_is_told_what_to_call_first(path, maker, call):
    with pytest.raises(ParticellaError, match=rf"give the result of {maker}\(...\) in place of this Score"):
        call(read(path))


def test_a_function_can_be_sent_to_a_pool_of_processes():
    assert pickle.loads(pickle.dumps(core.harmony)) is core.harmony

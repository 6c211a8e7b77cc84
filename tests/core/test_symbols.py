from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from particella.core.formats.reading import read
from particella.core.model.timeline import steady_timeline
from particella.core.similarity.distances import distances
from particella.core.similarity.symbols import Symbols, symbols, symbols_table
from particella.core.support.errors import ParticellaError
from tests.support import similarity_oracle as oracle
from tests.support.builders import QUARTER, make_score, tune
from tests.support.corpora import CORPORA, needs_corpora
from tests.tools.make_variations import VARIATIONS

TICKS = st.integers(0, 2000) | st.integers(0, 60).map(lambda step: 30 * step)
NOTES = st.lists(st.tuples(TICKS, TICKS, st.integers(0, 127), st.integers(0, 2)), min_size=1, max_size=20)


def test_every_chroma_has_the_index_that_the_papers_formulas_give():
    assert Symbols(np.arange(4096), 0, steady_timeline()).indices().tolist() == list(
        map(oracle.index, oracle.all_chromas())
    )


@given(NOTES, st.sampled_from([1, 3, 5, 21]), st.booleans(), st.sampled_from([96, 100, 480]))
def test_indices_equal_the_oracles(notes, order, trim, ticks_per_quarter):
    score = make_score(notes, ticks_per_quarter=ticks_per_quarter)
    assert symbols(score, order, trim).tolist() == oracle.indices(score, order, trim)


@needs_corpora
@pytest.mark.parametrize("name", ["variations/K025/var03.mid", "arrangements/cc0/game-over.mid"])
def test_real_files_have_the_oracles_indices(name):
    score = read(CORPORA / name)
    assert symbols(score, 5).tolist() == oracle.indices(score, 5)


def test_drums_and_outer_silence_are_left_out_and_inner_silence_is_kept():
    # C alone is (sin 0, cos 0) on each circle: bits 010101.
    score = make_score([(0, 9 * QUARTER, 38, 0, 9), (QUARTER, 120, 60), (QUARTER + 360, 120, 72)])
    assert symbols(score).tolist() == [21, 0, 0, 21]


def test_trimming_keeps_legato_out_of_the_next_slice():
    score = make_score([(0, 130, 60), (120, 120, 62)])
    assert [row[-1] for row in symbols_table(score)[1]] == ["C", "D"]
    assert [row[-1] for row in symbols_table(score, trim=False)[1]] == ["C", "C D"]


@pytest.mark.parametrize("order", [0, 4, -3, 101, 2.5])
def test_a_filter_order_that_is_not_odd_and_small_is_refused(order):
    with pytest.raises(ParticellaError, match="odd number"):
        symbols(make_score(tune([60])), order)


def test_a_note_months_after_the_rest_is_refused_in_words():
    score = make_score(tune([60, 62]))
    late = replace(score, onset_ticks=np.array([0, 10**10]), end_ticks=np.array([480, 10**10 + 480]))
    with pytest.raises(ParticellaError, match="longer than the limit"):
        symbols(late)


@pytest.mark.parametrize("method", ["ppm", "bzip2"])
@pytest.mark.parametrize(("order", "oti"), [(1, False), (5, False), (1, True), (5, True)])
def test_ncd_puts_the_theme_first_and_a_square_matrix_averages_both_orders(method, order, oti):
    theme, query = read(VARIATIONS / "theme.mid"), read(VARIATIONS / "var2-in-G.mid")
    forward, back = (oracle.ncd(*pair, method, order, oti) for pair in ((query, theme), (theme, query)))
    assert distances(query, theme, method, median=order, oti=oti).values.item() == forward
    mean = (forward + back) / 2
    assert distances([query, theme], None, method, median=order, oti=oti).values.tolist() == [
        [0, mean],
        [mean, 0],
    ]

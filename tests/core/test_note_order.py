from dataclasses import replace

import numpy as np
import pytest

from particella.core.model.score import Score
from particella.core.similarity.distances import distances
from particella.core.similarity.match import match
from tests.support.builders import QUARTER

EIGHTH = QUARTER // 2
MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def bars_of_figures(seed, count):
    """[bar, note]: eight pitches a bar, each bar within five steps of its own degree of C major."""
    random = np.random.default_rng(seed)
    degrees = random.integers(0, 10, (count, 1)) + random.choice([0, 2, 4, 1], (count, 8))
    return 48 + 12 * (degrees // 7) + MAJOR_SCALE[degrees % 7]


def written(bars):
    onsets = EIGHTH * np.arange(bars.size)
    return Score.from_notes(onset_ticks=onsets, end_ticks=onsets + EIGHTH, pitch=bars.ravel())


def played(bars, seed=0):
    """With a tempo that swings between a third and three times the written one, and one note in 25 missed."""
    random = np.random.default_rng(seed)
    gaps = EIGHTH * 3 ** np.sin(np.arange(bars.size) / 25) * random.uniform(0.85, 1.15, bars.size)
    ends = np.cumsum(gaps)
    whole = Score.from_notes(onset_ticks=ends - gaps + 1, end_ticks=ends, pitch=bars.ravel())
    return whole.select(random.random(bars.size) > 0.04)


PIECE = bars_of_figures(1, 64)


@pytest.mark.parametrize("up", [0, 5, -3])
def test_a_performance_is_near_its_score_whatever_the_rubato_and_key(up):
    found = match(written(PIECE), played(PIECE + up))
    assert found.distance < 0.2
    assert (found.first.bars, found.transposition) == ((1, 64), up)


def test_two_performances_of_one_piece_are_near():
    assert distances(played(PIECE, 1), played(PIECE, 2)).values.item() < 0.2


@pytest.mark.parametrize(("as_short", "as_long"), [(written, played), (played, written)])
def test_the_match_passes_over_repeats_that_only_one_version_takes(as_short, as_long):
    repeated = np.concatenate([PIECE[:20], PIECE[:20], PIECE[20:40], PIECE[20:40], PIECE[40:]])
    short = as_short(PIECE)
    found = match(short, as_long(repeated))
    start, end = found.first.ticks / short.end_ticks.max()
    assert start < 0.05 and end > 0.95
    assert found.distance < 0.35
    assert (np.diff(found.first.frames) > 0).all() and (np.diff(found.second.frames) > 0).all()


def test_the_same_bars_in_another_order_stay_far_from_a_performance():
    shuffled = np.random.default_rng(2).permutation(PIECE)
    assert distances(played(PIECE), written(shuffled)).values.item() > 0.7


def test_between_two_scores_rhythm_still_counts():
    even = written(PIECE)
    edges = EIGHTH * np.append(0, np.cumsum(np.repeat([1, 5, 1, 6], len(even) // 4)))
    uneven = replace(even, onset_ticks=edges[:-1], end_ticks=edges[1:])
    assert distances(even, uneven).values.item() > 0.4


def test_a_performance_has_one_distance_however_it_is_asked_for():
    one, other = played(PIECE), written(PIECE)
    distance = distances(one, other).values.item()
    assert distance == distances(other, one).values.item() == match(other, one).distance
    assert distance == distances([other, written(bars_of_figures(3, 40)), one]).values[0, 2]

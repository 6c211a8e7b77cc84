"""Which beats start bars: a Viterbi search over the place in the bar, in a metre that rarely changes."""

import numpy as np

from particella.core.analysis.beats.chords import nearest
from particella.core.analysis.beats.network import BEATS_IN_A_BAR, PLACES
from particella.core.analysis.beats.odds import Odds
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.viterbi import cheapest_path

STRUCK_SECONDS = 0.07  # a chord so near a beat is on it
SILENT_DOWNBEAT_ODDS = -3.0
ODD_BAR_COST, NEW_METRE_COST = 7.0, 25.0
TOLD_METRE_TRUST = 0.4  # in a metre that the user has set, the network needs more evidence for an odd bar


def downbeats_of(odds: Odds, beats: Floats, beats_per_bar: int | None) -> Mask:
    """Which of the beats that the network heard start bars: of 2, 3 or 4, if their length is not given."""
    if beats_per_bar and beats_per_bar not in BEATS_IN_A_BAR:
        return strongest_of_every(beats_per_bar, odds, beats)
    chord, is_struck = _chords_on(odds, beats)
    beat_count, place = np.array(PLACES).T
    # A metre's chance is shared among its places, which would otherwise favour the shortest bars.
    gains = (odds.place[chord] + np.log(beat_count)) * is_struck[:, None]
    gains += np.outer(_downbeat_odds(odds, beats), place == 0)
    if not beats_per_bar:
        return _best_downbeats(gains, beat_count, place)
    told = beat_count == beats_per_bar
    return _best_downbeats(TOLD_METRE_TRUST * gains[:, told], beat_count[told], place[told])


def strongest_of_every(count: int, odds: Odds, beats: Floats) -> Mask:
    """One in every so many beats, at any level of the metre."""
    place = np.arange(count)
    gains = np.outer(_downbeat_odds(odds, beats), place == 0)
    gains -= gains.mean(axis=0)  # or else the fewest bars would be best
    return _best_downbeats(TOLD_METRE_TRUST * gains, np.full(count, count), place)


def _chords_on(odds: Odds, beats: Floats) -> tuple[Ints, Mask]:
    chord = nearest(odds.seconds, beats)
    return chord, np.abs(odds.seconds[chord] - beats) < STRUCK_SECONDS


def _downbeat_odds(odds: Odds, beats: Floats) -> Floats:
    chord, is_struck = _chords_on(odds, beats)
    return np.where(is_struck, odds.on_downbeat[chord], SILENT_DOWNBEAT_ODDS)


def _best_downbeats(gains: Floats, beat_count: Ints, place: Ints) -> Mask:
    """The downbeats of the best path. Each column of `gains` is a `place` in a bar of `beat_count` beats."""
    is_same_metre = beat_count[:, None] == beat_count  # to the row's state from the column's
    follows = place[:, None] == (place + 1) % beat_count
    is_cut_short = place[:, None] == 0
    is_drawn_out = (place[:, None] == place) & (place == beat_count - 1)
    costs = np.select([follows, is_cut_short | is_drawn_out], [0, ODD_BAR_COST], np.inf)
    costs += np.select([is_same_metre, is_cut_short], [0, NEW_METRE_COST], np.inf)

    return np.asarray(place[cheapest_path(-gains, costs.T)] == 0)

"""The beats: the chain of chords that the network favours and whose tempo changes least.

A link of the chain joins two chords that are on beats, and may pass over beats on which nothing is struck.
A Viterbi search over the chord and the length of its beat finds the best chain. Costs are in log odds.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.network import PERIODS
from particella.core.analysis.beats.odds import Odds
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, moving_mean

LEAST_ODDS = -4.0  # a chord below these is not tried as a beat
LINK_REACH = 12  # candidates
TEMPI_AN_OCTAVE = 16
TEMPI = PERIODS[0] * 2 ** (np.arange(72) / TEMPI_AN_OCTAVE)  # as seconds a beat
PERIODS_TO_TEMPI = np.array(
    [np.interp(np.log(TEMPI), np.log(PERIODS), row) for row in np.eye(len(PERIODS))], dtype=np.float32
)
MOST_BEATS = 100_000  # beyond about so many, a silence gets longer beats

BEAT_GAIN = 1.5  # the network is too ready to leave a beat out
SILENT_BEAT_COST = 2.0
LONGEST_COUNTED_SECONDS = 4  # of a silence outside the chain
CHANGE_COST, SUPPLENESS = 1.5, 0.14  # see `_change_costs`
PERIOD_WEIGHT = 0.5  # for each second at a tempo that the network doubts
WIDE_CHORDS, WIDE_SHARE = 400, 0.7  # its view of the tempo is pooled, so that one level of the metre is kept
GREATEST_DOUBT = 5.0


class Links(NamedTuple):
    """A row for each candidate, and a column for each way to reach it."""

    origin: Ints
    beats: Ints
    tempo: Ints
    gain: Floats


def beats_of(odds: Odds) -> Floats:
    """Seconds of at least two beats, of which the last is not before the last chord."""
    candidates = np.flatnonzero(odds.on_beat >= min(LEAST_ODDS, odds.on_beat.max()))
    doubt = _doubt_of_tempi(odds, candidates)
    seconds, gain = odds.seconds[candidates], odds.on_beat[candidates] + BEAT_GAIN
    period = np.maximum(TEMPI[doubt.argmin(axis=1)], odds.seconds[-1] / MOST_BEATS)
    links = _links(seconds, period, doubt, gain)
    # A chain pays for the beats that it leaves unheard, before its start and after its end.
    gaps = np.diff(seconds, prepend=seconds[0]).clip(max=LONGEST_COUNTED_SECONDS)
    unheard = 2 * SILENT_BEAT_COST * np.cumsum(gaps / period)
    chain, counts = _best_chain(links, as_first=gain - unheard, as_last=unheard - unheard[-1])
    beats = _evenly_divided(seconds[chain], counts)
    return _reaching(beats, odds.seconds[0], odds.seconds[-1], period[chain[0]], period[chain[-1]])


def _evenly_divided(seconds: Floats, counts: Ints) -> Floats:
    """These times, with each gap between them divided into so many beats."""
    lengths = np.repeat(np.diff(seconds) / counts, counts)
    place_in_gap = concatenated_ranges(np.zeros_like(counts), counts)
    return np.append(np.repeat(seconds[:-1], counts) + lengths * place_in_gap, seconds[-1])


def _doubt_of_tempi(odds: Odds, chords: Ints) -> Floats:
    """For each of these chords and each of TEMPI, how far it falls short of the likeliest."""
    chance = np.exp(odds.period)
    near, wide = (np.log(moving_mean(chance, reach)[chords].clip(1e-6)) for reach in (8, WIDE_CHORDS))
    liking = (1 - WIDE_SHARE) * near + WIDE_SHARE * wide
    doubt = (liking.max(axis=1, keepdims=True) - liking).clip(max=GREATEST_DOUBT)
    return np.asarray(doubt @ PERIODS_TO_TEMPI)


def _links(seconds: Floats, period: Floats, doubt: Floats, gain: Floats) -> Links:
    """From each of the last few candidates, in the two whole numbers of beats that suit the tempo."""
    candidate = np.arange(len(seconds))[:, None]
    earlier = candidate - np.repeat(np.arange(1, LINK_REACH + 1), 2)
    origin = earlier.clip(0)
    gap = seconds[:, None] - seconds[origin]
    beats = (gap / period[:, None]).astype(np.int64).clip(1) + np.tile([0, 1], LINK_REACH)
    tempo = np.round(TEMPI_AN_OCTAVE * np.log2((gap / beats).clip(1e-3) / TEMPI[0])).astype(np.int64)
    is_possible = (earlier >= 0) & (tempo >= 0)
    tempo = tempo.clip(0, len(TEMPI) - 1)
    cost = SILENT_BEAT_COST * (beats - 1) + PERIOD_WEIGHT * doubt[candidate, tempo] * gap
    return Links(origin, beats, tempo, np.where(is_possible, gain[:, None] - cost, -np.inf))


def _change_costs() -> Floats:
    """From each tempo to each. A small change is nearly free, and a pause costs little more than a lurch."""
    change = np.log(TEMPI[:, None] / TEMPI)
    return np.asarray(CHANGE_COST * np.log1p((change / SUPPLENESS) ** 2))


def _best_chain(links: Links, as_first: Floats, as_last: Floats) -> tuple[Ints, Ints]:
    """The best chain's candidates, and the number of beats in each link.

    `as_first` and `as_last` are what each candidate gains by starting the chain, and by ending it.
    """
    change_costs = _change_costs()
    # The gain of the best chain up to each candidate that leaves it at each tempo
    best = np.zeros((len(as_first), len(TEMPI)))
    source = links.origin * len(TEMPI) + links.tempo
    rows = zip(best, source[:, :, None], links.gain[:, :, None], links.tempo, as_first.tolist(), strict=True)
    for own, sources, gain, tempo, as_start in rows:
        leaving = best.take(sources) + gain - change_costs.take(tempo, axis=0)
        np.maximum.reduce(leaving, out=own, initial=as_start)

    candidate, tempo = divmod(int((best + as_last[:, None]).argmax()), len(TEMPI))
    chain, counts = [candidate], []
    while best[candidate, tempo] > as_first[candidate]:
        arriving = best.take(source[candidate]) + links.gain[candidate]
        link = (arriving - change_costs[tempo, links.tempo[candidate]]).argmax()
        counts.append(links.beats[candidate, link])
        candidate, tempo = links.origin[candidate, link], links.tempo[candidate, link]
        chain.append(candidate)
    return np.array(chain[::-1]), np.array(counts[::-1], dtype=np.int64)


def _reaching(beats: Floats, start: float, end: float, first_period: float, last_period: float) -> Floats:
    """The beats, continued back until only an upbeat is left over, and on to the end."""
    before = beats[0] - first_period * np.arange(int((beats[0] - start) / first_period), 0, -1)
    missing = max(int(np.ceil((end - beats[-1]) / last_period)), 2 - len(beats))
    return np.concatenate((before, beats, beats[-1] + last_period * np.arange(1, missing + 1)))

"""Where a marked tune comes back: as it was, in another key or mode, or a little varied.

Each note is paired with a few marked notes that start the same short figure. A pair lays the marked
phrase around the one note over the music around the other, and holds if the phrase is found there.
Times are in quarter notes, so the tempo does not matter.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.graph import Graph
from particella.core.analysis.melody.tune_marks import NONE
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges
from particella.core.support.errors import Progress, no_progress

PHRASE_NOTES, LEAST_PHRASE_NOTES = 14, 6
SOURCES_TRIED = 6  # for each note
SETTING_NOTES = 12  # of the music around a phrase, that are looked for too
SLACK_QUARTERS, DRIFT = 0.06, 0.02  # how far off a note may be: so much, and this share of its distance
ALTERED_WORTH = 0.7  # of a note that is found a semitone off, as in the other mode
LEAST_FOUND = 0.75  # of a phrase's notes
SETTING_WEIGHT = 0.4  # in the likeness; the rest is the phrase's
LEAST_LIKENESS = 0.72
# A phrase of so many notes does not return by chance, and is this alike whatever accompanies it.
TELLING_NOTES, PHRASE_ALONE = 10, 0.9
PAIRS_AT_ONCE = 20_000
KEYS_A_MOMENT = 512  # a note is looked up by moment and pitch; no transposition reaches the next moment
NOWHERE = -KEYS_A_MOMENT


class Likeness(NamedTuple):
    """A value for each row of the graph."""

    strength: Floats  # from 0 to 1; 0 outside like passages
    counterpart: Ints  # the row that it answers to in the marked passage, or NONE
    source: Ints  # that row, or else one of the marked phrase that its passage is like; elsewhere NONE


class _Fits(NamedTuple):
    """Marked phrases that hold when laid over other music, so that the anchor falls on the target."""

    anchor: Ints  # a row of the phrase
    target: Ints
    likeness: Floats
    first: Ints  # the moments through which it is found
    last: Ints


class _Overlay:
    """Lays notes over another place in the piece, and finds what is there."""

    def __init__(self, graph: Graph, quarters: Floats, is_marked: Mask) -> None:
        self._quarters, self._pitch = quarters, graph.pitch.astype(np.int64)
        self._times = np.full(graph.moment.max() + 1, np.inf)
        np.minimum.at(self._times, graph.moment, quarters)
        self._midpoints = (self._times[1:] + self._times[:-1]) / 2
        self.keys = graph.moment * KEYS_A_MOMENT + self._pitch
        self._by_key = np.lexsort((~is_marked, self.keys))  # among unisons, the marked one is found
        self._sorted_keys = self.keys[self._by_key]

    def laid(self, rows: Ints, anchor: Ints, target: Ints) -> tuple[Ints, Ints]:
        """The moment and the key on which each row falls, if `anchor` is laid on `target`; or NOWHERE."""
        distance = self._quarters[rows] - self._quarters[anchor]
        wanted = self._quarters[target] + distance
        moment = np.searchsorted(self._midpoints, wanted)
        is_near = np.abs(self._times[moment] - wanted) <= SLACK_QUARTERS + DRIFT * np.abs(distance)
        key = moment * KEYS_A_MOMENT + self._pitch[rows] - self._pitch[anchor] + self._pitch[target]
        return moment, np.where(is_near & (rows != NONE), key, NOWHERE)

    def row(self, key: Ints) -> Ints:
        """The row that has each key, or NONE."""
        place = np.searchsorted(self._sorted_keys[:-1], key)
        return np.where(self._sorted_keys[place] == key, self._by_key[place], NONE)

    def worth(self, key: Ints) -> Floats:
        """1 where there is such a note, less where there is one a semitone off, and otherwise 0."""
        place = np.searchsorted(self._sorted_keys[:-1], key)
        above, below = self._sorted_keys[place], self._sorted_keys[place - 1]
        is_altered = (np.abs(above - key) == 1) | (below == key - 1)
        return np.where(above == key, 1, ALTERED_WORTH * is_altered)


def find_like_passages(
    graph: Graph, quarters: Floats, line: Ints, passage: Ints, progress: Progress = no_progress
) -> Likeness:
    """How each note answers to the marked music.

    `line` holds the marked tune's rows in time order. `quarters` gives each row's onset, and `passage`
    the number of the marked passage that it lies in, or NONE.
    """
    is_marked = np.zeros(len(quarters), dtype=bool)
    is_marked[line] = True
    overlay, phrases = _Overlay(graph, quarters, is_marked), _phrases(line, passage[line])
    settings = _settings(graph, phrases, is_marked)
    places, targets = _with_the_same_figure(_figures(graph, quarters), line, np.flatnonzero(passage == NONE))
    blocks = []
    for start in range(0, len(places) + 1, PAIRS_AT_ONCE):
        progress(start, len(places) + 1)
        place, target = places[start : start + PAIRS_AT_ONCE], targets[start : start + PAIRS_AT_ONCE]
        blocks.append(_fits(overlay, phrases[place], settings[place], line[place], target))
    fits = _Fits._make(map(np.concatenate, zip(*blocks, strict=True)))

    best = _best_at_each_moment(fits, graph.moment.max() + 1)[graph.moment]
    rows = np.flatnonzero((best != NONE) & (passage == NONE))
    anchor, target = fits.anchor[best[rows]], fits.target[best[rows]]
    counterpart = _counterparts(overlay, rows, anchor, target)
    result = Likeness(np.zeros(len(best)), np.full(len(best), NONE), np.full(len(best), NONE))
    result.strength[rows], result.counterpart[rows] = fits.likeness[best[rows]], counterpart
    result.source[rows] = np.where(counterpart == NONE, anchor, counterpart)
    return result


def _fits(overlay: _Overlay, phrase: Ints, setting: Ints, anchor: Ints, target: Ints) -> _Fits:
    """The pairs that hold. `phrase` and `setting` have a line of rows for each pair."""
    moment, key = overlay.laid(phrase, anchor[:, None], target[:, None])
    worth, size = overlay.worth(key), np.count_nonzero(phrase != NONE, axis=1)
    share = worth.sum(axis=1) / size
    holds = (share >= LEAST_FOUND) & (size >= LEAST_PHRASE_NOTES)
    anchor, target, setting, share = anchor[holds], target[holds], setting[holds], share[holds]
    moment, is_found, is_telling = moment[holds], worth[holds] > 0, size[holds] >= TELLING_NOTES

    _, key = overlay.laid(setting, anchor[:, None], target[:, None])
    setting_share = np.where(setting == NONE, 1, overlay.worth(key)).mean(axis=1)
    first = moment.min(axis=1, where=is_found, initial=np.iinfo(moment.dtype).max)
    last = moment.max(axis=1, where=is_found, initial=0)
    in_its_setting = share + SETTING_WEIGHT * (setting_share - share)
    alone = is_telling * PHRASE_ALONE * share**2
    return _Fits(anchor, target, np.maximum(in_its_setting, alone), first, last)


def _counterparts(overlay: _Overlay, rows: Ints, anchor: Ints, target: Ints) -> Ints:
    """Each row laid back over the marked passage. A note a semitone off serves, if it has no partner."""
    _, key = overlay.laid(rows, target, anchor)
    counterpart = overlay.row(key)
    for step in (-1, 1):
        is_altered = (counterpart == NONE) & (overlay.row(overlay.keys[rows] + step) == NONE)
        counterpart = np.where(is_altered, overlay.row(key + step), counterpart)
    return counterpart


def _figures(graph: Graph, quarters: Floats) -> Ints:
    """A number for the steps of the scale and the waits that lead to each note and on from it."""
    before, after = graph.near
    steps = np.round((graph.pitch[after] - graph.pitch) * 7 / 12).clip(-15, 15).astype(np.int64) + 15
    step_to = np.round((graph.pitch - graph.pitch[before]) * 7 / 12).clip(-15, 15).astype(np.int64) + 15
    wait = np.round(2 * np.log2((quarters[after] - quarters).clip(1 / 16, 8) * 16)).astype(np.int64)
    figure: Ints = (((step_to * 32 + steps) * 32 + steps[after]) * 16 + wait) * 16 + wait[after]
    return figure


def _with_the_same_figure(figure: Ints, line: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Pairs of a place in the line and a target. A common figure's are spread over its statements."""
    by_figure = np.argsort(figure[line], kind="stable")
    first, stop = (
        np.searchsorted(figure[line][by_figure], figure[targets], side) for side in ("left", "right")
    )
    tried = np.minimum(stop - first, SOURCES_TRIED)
    turn = concatenated_ranges(targets, tried) % np.repeat(stop - first, tried)
    return by_figure[np.repeat(first, tried) + turn], np.repeat(targets, tried)


def _phrases(line: Ints, passage: Ints) -> Ints:
    """For each place in the marked line, the rows around it in its passage, padded with NONE."""
    first, stop = np.searchsorted(passage, passage), np.searchsorted(passage, passage, "right")
    start = np.maximum(
        np.minimum(np.arange(len(passage)) - PHRASE_NOTES // 2 + 1, stop - PHRASE_NOTES), first
    )
    places = start[:, None] + np.arange(PHRASE_NOTES)
    return np.where(places < stop[:, None], line.take(places, mode="clip"), NONE)


def _settings(graph: Graph, phrases: Ints, is_marked: Mask) -> Ints:
    """For each phrase, an even sample of the unmarked rows that start during it; NONE if there are none."""
    others = np.flatnonzero(~is_marked)
    others = others[np.argsort(graph.moment[others], kind="stable")]
    moments = np.where(phrases == NONE, NONE, graph.moment[phrases])
    first = np.searchsorted(graph.moment[others], moments[:, 0])
    stop = np.searchsorted(graph.moment[others], moments.max(axis=1), "right")
    sample = first[:, None] + (stop - first)[:, None] * np.arange(SETTING_NOTES) // SETTING_NOTES
    return np.where((stop > first)[:, None], np.append(others, NONE)[sample], NONE)


def _best_at_each_moment(fits: _Fits, moment_count: int) -> Ints:
    """The most alike of the fits that run through each moment, or NONE."""
    likeness, first, last = fits.likeness, fits.first, fits.last
    ranked = np.argsort(likeness, kind="stable")
    ranked = ranked[likeness[ranked] >= LEAST_LIKENESS]
    rank = np.zeros(moment_count, dtype=np.int64)
    lengths = last[ranked] + 1 - first[ranked]
    np.maximum.at(
        rank, concatenated_ranges(first[ranked], lengths), np.repeat(np.arange(len(ranked)) + 1, lengths)
    )
    return np.append(NONE, ranked)[rank]

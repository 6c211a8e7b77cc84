"""The filter before the scan: where in a large index are five notes like five of the query's?

A gram's key holds four intervals and the classes of three ratios of gaps. The query looks up every
key that a slip could have come from, and spends a fixed budget on those that are likely and rare.
"""

import math
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.analysis.motifs.query import Query
from particella.core.search.lines import BREAK, Columns, gap_steps
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, run_starts

GRAM_NOTES = 5
WIDEST_INTERVAL, INTERVAL_BITS = 15, 5
RATIO_BORDERS = (-21, -8, 8, 21)  # in gap steps; 16 is a doubling
RATIO_CLASSES = len(RATIO_BORDERS) + 1
USUAL_RATIO_CHANCES = 0.1, 0.2, 0.4, 0.2, 0.1  # of each class, for a query without a rhythm
RHYTHM_BITS = 7
RATIO_SPREAD = 5.2
SLIP_CHANCE, ADDED_NOTE_CHANCE, ANY_RATIO_CHANCE = 0.09, 0.06, 0.015
GRAM_BUDGET = 400_000
PLACE_BUDGET = 24_000
WEIGHT_BITS = 8  # a vote is one number: its note, and below that its weight
HEAVIEST_VOTE = 2**WEIGHT_BITS - 1
DRIFT = 2  # notes by which added and dropped ones may shift a match
BLOCK_NOTES = 1 << 20


def gram_table(pitch: Ints, gap: Ints) -> Columns:
    """The table that leads from a gram's key to the notes where it starts.

    The grams with key `gram_key[k]` start at the notes `gram_note[gram_start[k] : gram_start[k + 1]]`.
    """
    packed = np.empty(len(pitch), dtype=np.int64)
    count = 0
    for first in range(0, len(pitch) - GRAM_NOTES + 1, BLOCK_NOTES):
        block = slice(first, first + BLOCK_NOTES + GRAM_NOTES - 1)
        gaps = sliding_window_view(gap[block].astype(np.int16), GRAM_NOTES)[:, 1:]
        whole = np.flatnonzero((gaps != BREAK).all(axis=1))
        classes = np.searchsorted(RATIO_BORDERS, np.diff(gaps[whole]))
        keys = _pitch_keys(sliding_window_view(pitch[block], GRAM_NOTES)[whole])
        keys += classes @ RATIO_CLASSES ** np.arange(GRAM_NOTES - 2)[::-1]
        packed[count : count + len(whole)] = keys << 32 | first + whole
        count += len(whole)
    packed[:count].sort()  # by the key in each number's high half, then by the note in its low half
    notes, keys = packed[:count].astype("<i8", copy=False).view("<u4").reshape(-1, 2).T
    starts = np.flatnonzero(run_starts(keys))
    return {
        "gram_key": keys[starts],
        "gram_start": np.append(starts, count).astype("<u4"),
        "gram_note": notes,
    }


def likely_notes(query: Query, table: Columns) -> Ints:
    """The notes of the index that are worth scanning, in order. Some may lie beyond its ends."""
    key, chance, notes_to_end = _lookups(query, table["gram_key"])
    first = table["gram_start"][key].astype(np.int64)
    count = table["gram_start"][key + 1] - first
    evidence = np.log2(chance * len(table["gram_note"]) / count)
    order = np.argsort(-evidence)
    spent = np.cumsum(count[order]) - count[order]
    chosen = order[spent < GRAM_BUDGET]
    count = np.minimum(count[chosen], GRAM_BUDGET)

    # Each gram votes for the note on which the match would end. One sort brings its votes together.
    gram_notes = table["gram_note"][concatenated_ranges(first[chosen], count)].astype(np.int64)
    weight = (4 * evidence[chosen]).clip(1, HEAVIEST_VOTE).astype(np.int64)
    votes = gram_notes << WEIGHT_BITS
    votes += np.repeat(notes_to_end[chosen] << WEIGHT_BITS | weight, count)
    votes.sort()
    ends = votes >> WEIGHT_BITS

    # Votes for notes that lie close together support one place.
    first_vote = np.flatnonzero(np.diff(ends, prepend=-DRIFT - 1) > DRIFT)
    last_vote = np.append(first_vote, len(ends))[1:] - 1
    if len(first_vote) > PLACE_BUDGET:
        support = np.add.reduceat(votes & HEAVIEST_VOTE, first_vote)
        best = np.sort(np.argpartition(-support, PLACE_BUDGET)[:PLACE_BUDGET])
        first_vote, last_vote = first_vote[best], last_vote[best]
    stops = ends[last_vote] + DRIFT + 1
    starts = ends[first_vote] - len(query) - DRIFT + 1
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    return concatenated_ranges(starts, stops - starts)


def _lookups(query: Query, known: Ints) -> tuple[Ints, Floats, Ints]:
    """Places in `known`, the chance of each becoming the query's gram, and how far the query then runs on."""
    keys, chances, grams, notes_to_end = [], [], [], []
    rhythms: list[Floats] = []
    for first, skipped in product(range(len(query)), range(GRAM_NOTES - 1, 0, -1)):
        notes = first + np.arange(GRAM_NOTES)
        has_added_note = skipped < GRAM_NOTES - 1
        notes[skipped + 1 :] += has_added_note
        if notes[-1] >= len(query):
            continue
        slips = _slips(1 if has_added_note else 2)
        keys.append(_pitch_keys(query.pitch[notes] + slips))
        chances.append(SLIP_CHANCE ** np.abs(slips).sum(axis=1) * ADDED_NOTE_CHANCE**has_added_note)
        grams.append(np.full(len(slips), len(rhythms)))
        rhythms.append(_rhythm_chances(query.onsets[notes], query.has_rhythm))
        notes_to_end.append(GRAM_NOTES + len(query) - 2 - notes[-1])
    lowest = np.concatenate(keys).astype(known.dtype)
    firsts = np.searchsorted(known, lowest)
    counts = np.searchsorted(known, lowest + 2**RHYTHM_BITS) - firsts
    found, gram = concatenated_ranges(firsts, counts), np.repeat(np.concatenate(grams), counts)
    chance = (
        np.repeat(np.concatenate(chances), counts) * np.array(rhythms)[gram, known[found] % 2**RHYTHM_BITS]
    )
    return found, chance, np.array(notes_to_end)[gram]


def _pitch_keys(pitches: Ints) -> Ints:
    intervals = np.diff(pitches.astype(np.int64)).clip(-WIDEST_INTERVAL, WIDEST_INTERVAL) + WIDEST_INTERVAL
    keys: Ints = intervals @ (1 << RHYTHM_BITS + INTERVAL_BITS * np.arange(GRAM_NOTES - 1))
    return keys


@cache
def _slips(most: int) -> Ints:
    """Every way to put at most so many of a gram's notes a semitone off."""
    slips = np.array(list(product((-1, 0, 1), repeat=GRAM_NOTES)))
    few: Ints = slips[np.abs(slips).sum(axis=1) <= most]
    return few


def _rhythm_chances(onsets: Floats, has_rhythm: bool) -> Floats:
    """For each combination of classes, the chance that it was meant."""
    chances = np.ones(1)
    for ratio in np.diff(gap_steps(np.diff(onsets))).tolist():
        below = [math.erf((border - ratio) / RATIO_SPREAD / math.sqrt(2)) for border in RATIO_BORDERS]
        of_class = np.diff([-1, *below, 1]) / 2 + ANY_RATIO_CHANCE
        chances = np.outer(chances, of_class if has_rhythm else USUAL_RATIO_CHANCES).ravel()
    return chances

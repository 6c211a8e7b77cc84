"""Which played note is which written one, given roughly when each is due."""

from bisect import bisect_left, bisect_right

import numpy as np

from particella.core.analysis.beats.following.search import Played
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, is_among

UNPAIRED = -1
CANDIDATES_EACH_SIDE = 3
SLIP_SEMITONES = 1, -1, 2, -2
SLIP_LEEWAY_SECONDS = 0.06


def paired(played: Played, pitch: Ints, due_seconds: Floats, leeway_seconds: float) -> Ints:
    """For each played note, the index of a written note of its pitch, or `UNPAIRED`.

    The notes of one pitch keep their order. A pair is worth more the nearer it is to being on time, and
    nothing beyond the leeway.
    """
    # The pitches are laid end to end in time, so that one pass serves them all.
    lane_seconds = 2 * (
        max(played.seconds.max(initial=0), np.abs(due_seconds).max(initial=0)) + leeway_seconds + 1
    )
    played_at, due_at = played.seconds + lane_seconds * played.pitch, due_seconds + lane_seconds * pitch
    played_order, written_order = played_at.argsort(kind="stable"), due_at.argsort(kind="stable")
    played_at, due_at = played_at[played_order], due_at[written_order]

    nearest = played_at.searchsorted(due_at)
    firsts = (nearest - CANDIDATES_EACH_SIDE).clip(0)
    counts = (nearest + CANDIDATES_EACH_SIDE).clip(max=len(played_at)) - firsts
    written, candidate = np.repeat(np.arange(len(due_at)), counts), concatenated_ranges(firsts, counts)
    worth = 1 - np.abs(played_at[candidate] - due_at[written]) / leeway_seconds
    is_possible = worth > 0
    written, candidate = written[is_possible], candidate[is_possible]
    chosen = best_rising_chain(written, candidate, worth[is_possible])

    pairs = np.full(len(played_at), UNPAIRED)
    pairs[played_order[candidate[chosen]]] = written_order[written[chosen]]
    return pairs


def with_slips(pairs: Ints, played: Played, pitch: Ints, due_seconds: Floats) -> Ints:
    """The pairs, and a key that was struck in place of its neighbour paired with that note."""
    pairs = pairs.copy()
    for semitones in SLIP_SEMITONES:
        spare = np.flatnonzero(pairs == UNPAIRED)
        missed = np.flatnonzero(~is_among(np.arange(len(pitch)), pairs))
        strays = Played(played.seconds[spare], played.pitch[spare])
        found = paired(strays, pitch[missed] + semitones, due_seconds[missed], SLIP_LEEWAY_SECONDS)
        pairs[spare[found != UNPAIRED]] = missed[found[found != UNPAIRED]]
    return pairs


def best_rising_chain(rows: Ints, columns: Ints, worth: Floats) -> Ints:
    """The indices of the cells, each below and right of the last, that are worth most together."""
    order = np.lexsort((-columns, rows))  # so that no cell follows one of its own row
    # The best chains so far, by their last column. Both that column and their worth rise along the lists.
    last_columns, totals, last_cells = [-1], [0.0], [-1]
    cell_before = {}
    for cell, column, own in zip(order.tolist(), columns[order].tolist(), worth[order].tolist(), strict=True):
        place = bisect_left(last_columns, column)
        total = totals[place - 1] + own
        stop = bisect_right(totals, total, place)
        if stop == place < len(totals) and last_columns[place] == column:
            continue
        cell_before[cell] = last_cells[place - 1]
        last_columns[place:stop], totals[place:stop], last_cells[place:stop] = [column], [total], [cell]
    chain, cell = [], last_cells[-1]
    while cell >= 0:
        chain.append(cell)
        cell = cell_before[cell]
    return np.array(chain[::-1], dtype=np.int64)

"""The likeliest chords, and then the likeliest keys, around whatever the user has fixed.

Time goes by steps: the frames, divided wherever a correction starts or ends inside one.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.chords import Chord, Key, pitch_class_of
from particella.core.analysis.harmony.corrections import Corrections, Fixed
from particella.core.analysis.harmony.model import HarmonyOdds
from particella.core.analysis.harmony.states import KEY_STATES
from particella.core.model.timeline import MAX_TICKS, Timeline
from particella.core.support.arrays import Floats, Ints, run_starts

FREE = -1
BLOCK_STEPS = 512  # the chords' costs are held for this many at a time
# In nats. A change costs the first number, less the second times the network's log odds for it.
CHORD_CHANGE = (1.0, 1.0)
KEY_CHANGE = (5.0, 1.0)
RULED_OUT = 1e6


class Decoded(NamedTuple):
    """Each column but the first has a value for each step."""

    edge_ticks: Ints
    frame: Ints
    chord: Ints  # its state
    key: Ints
    fixed_chord: Ints  # an index into the corrections, or FREE
    fixed_key: Ints


def decode(odds: HarmonyOdds, corrections: Corrections, timeline: Timeline) -> Decoded:
    frame_edges = odds.frames.edge_ticks
    chord_ticks, key_ticks = (_ticks_of(spans, timeline) for spans in (corrections.chords, corrections.keys))
    edges = np.sort(np.concatenate([frame_edges, chord_ticks.ravel(), key_ticks.ravel()]))
    edges = edges.clip(frame_edges[odds.sounds.any(axis=1).argmax()], frame_edges[-1])
    edges = edges[run_starts(edges)]
    frame = np.searchsorted(frame_edges, edges[:-1], "right") - 1
    fixed_chord, fixed_key = _covering(chord_ticks, edges), _covering(key_ticks, edges)

    # A corrected span may start and end freely, so its neighbours stand on their own evidence.
    chord_changes = _change_costs(odds.chord_changes[frame], *CHORD_CHANGE)
    chord_changes[(fixed_chord != FREE) | run_starts(fixed_chord)] = 0
    chord = best_states(_chord_costs(odds, frame), chord_changes)
    chord[fixed_chord != FREE] = FREE

    key_changes = _change_costs(odds.key_changes[frame], *KEY_CHANGE)
    firsts = np.flatnonzero(run_starts(chord, fixed_chord, fixed_key))  # a key changes only with a chord
    key_costs = np.add.reduceat(-odds.keys[frame], firsts)
    for row in np.flatnonzero(fixed_key[firsts] != FREE):
        key = corrections.keys[fixed_key[firsts[row]]].value
        key_costs[row] = RULED_OUT * (np.arange(KEY_STATES) != state_of_key(key))
    keys = np.repeat(best_states(key_costs, key_changes[firsts]), np.diff(firsts, append=len(frame)))
    return Decoded(edges, frame, chord, keys, fixed_chord, fixed_key)


def state_of_key(key: Key) -> int:
    return 2 * pitch_class_of(key.tonic) + key.is_minor


def best_states(costs: Iterable[Floats], change_costs: Floats) -> Ints:
    """The cheapest state at each step, where leaving any state for any other costs the same.

    That makes Viterbi's method linear in the number of states, and leaves two numbers a step to remember.
    """
    totals, since = np.zeros(1), np.zeros(1, dtype=np.int64)
    cheapest, runs = 0.0, []
    for step, (row, change) in enumerate(zip(costs, change_costs.tolist(), strict=True)):
        if not step:
            totals, since = np.zeros(len(row)), np.zeros(len(row), dtype=np.int64)
        np.putmask(since, totals > cheapest + change, step)
        np.minimum(totals, cheapest + change, out=totals)
        totals += row
        state = totals.argmin()
        cheapest = totals[state]
        runs.append((state, since[state]))

    states = np.empty(len(runs), dtype=np.int64)
    stop = len(runs)
    while stop:
        state, first = runs[stop - 1]
        states[first:stop], stop = state, first
    return states


def _chord_costs(odds: HarmonyOdds, frame: Ints) -> Iterator[Floats]:
    for start in range(0, len(frame), BLOCK_STEPS):
        yield from -odds.chords[frame[start : start + BLOCK_STEPS]].astype(float)


def _change_costs(log_odds: Floats, base: float, weight: float) -> Floats:
    return np.maximum(base - weight * log_odds, 0)


def _ticks_of(spans: Sequence[Fixed[Chord]] | Sequence[Fixed[Key]], timeline: Timeline) -> Ints:
    quarters = np.array([(span.start, span.end) for span in spans]).reshape(-1, 2)
    return np.rint(timeline.ticks_at_quarters(quarters)).clip(0, MAX_TICKS).astype(np.int64)


def _covering(span_ticks: Ints, edges: Ints) -> Ints:
    """The span that holds each step, or FREE."""
    covering = np.full(len(edges) - 1, FREE)
    for index, (first, stop) in enumerate(np.searchsorted(edges, span_ticks)):
        covering[first:stop] = index
    return covering

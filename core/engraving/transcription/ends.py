"""Where the notes of one staff end on the page: at the next note, or else at a simple place in the beat.

A key is let go early or late, so each note is offered a few ends and takes the cheapest, in nats.
"""

import numpy as np

from particella.core.engraving.transcription.metre import EIGHTH_GRAINS
from particella.core.engraving.transcription.notes import Notes
from particella.core.engraving.transcription.onsets import FINEST_STEP
from particella.core.engraving.transcription.touch import EXACT_QUARTERS, Touch
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.signs import Sign
from particella.core.support.arrays import Floats, Ints, distinct, run_starts

PART_COSTS = {1: (0.6, 0.6), 2: (1.6, 5.0), 3: (5.0, 1.6), 4: (3.6, 8.0), 6: (8.0, 3.6)}  # plain, dotted
OWN_GRID_COST = 4.0
EXACT_GAIN = 8.0
LONGER, SHORTER = 0.42, 0.22  # the usual logarithm of written over played length, either way
SLACK_QUARTERS = 0.2  # added to both lengths first, as a very short note says little about its value
SAME_LENGTH_RATIO = 1.4
USUAL_SHIFT_QUARTERS = 0.6
SHORTEST_REST = QUARTER_GRAINS // 8


def choose_ends(notes: Notes, pulse_edges: Ints, parts: Ints, touch: Touch) -> None:
    """Set `end`. `parts` is each beat's division."""
    onsets = distinct(notes.start, pulse_edges[-1:])
    played = np.maximum(notes.played_end, notes.start / QUARTER_GRAINS)
    if not touch.has_exact_ends:
        played = _released_together(notes.start / QUARTER_GRAINS, played)
    following = onsets[onsets.searchsorted(notes.start, "right")]
    after = (onsets / QUARTER_GRAINS).searchsorted(played).clip(1, len(onsets) - 1)
    grid_ends, grid_costs = _grid_ends(played, pulse_edges, parts, touch)
    ends = np.column_stack((following, onsets[after - 1], onsets[after], grid_ends))
    costs = np.column_stack((np.zeros((len(notes), 3)), grid_costs))

    sounding = (played - notes.start / QUARTER_GRAINS)[:, None]
    written = (ends - notes.start[:, None]) / QUARTER_GRAINS
    costs += _length_costs(written.clip(0), sounding)
    if touch.has_exact_ends:
        costs -= EXACT_GAIN * (np.abs(written - sounding) <= 2 * EXACT_QUARTERS)
    costs[written <= 0] = np.inf
    notes.end = ends[np.arange(len(notes)), costs.argmin(axis=1)]

    notes.end = np.where(sounding[:, 0] > 0, notes.end, following)  # a unison that cut itself off
    if not touch.has_exact_ends:
        is_legato = (notes.end > following) & (
            notes.end - following <= np.minimum(following - notes.start, EIGHTH_GRAINS)
        )
        notes.end[is_legato] = following[is_legato]
    _write_staccato(notes, following, pulse_edges, touch)


def _released_together(start: Floats, end: Floats) -> Floats:
    """Notes of a played chord that last about as long as each other get one end: their mean."""
    order = np.lexsort((end, start))
    lengths = (end - start)[order]
    opens = run_starts(start[order])
    opens[1:] |= lengths[1:] > SAME_LENGTH_RATIO * lengths[:-1] + SLACK_QUARTERS
    group = np.cumsum(opens) - 1
    together = np.empty_like(end)
    together[order] = (np.bincount(group, end[order]) / np.bincount(group))[group]
    return together


def _write_staccato(notes: Notes, following: Ints, pulse_edges: Ints, touch: Touch) -> None:
    """Short notes with rests between them become longer notes with dots. `following` is the next onset."""
    length, room = notes.end - notes.start, following - notes.start
    pulse = pulse_edges.searchsorted(notes.start, "right") - 1
    since, pulse_length = notes.start - pulse_edges[pulse], np.diff(pulse_edges)[pulse]
    is_main = ~notes.is_grace
    is_half = is_main & (room == 2 * length) & (room <= QUARTER_GRAINS)
    chord = np.cumsum(run_starts(notes.start)) - 1
    has_half = np.pad(np.bincount(chord, is_half) > 0, 1)
    is_in_run = has_half[chord] | has_half[chord + 2]  # the chord before it, or the one after
    may_double = (
        is_main & (room >= 2 * length) & (since % (2 * length) == 0) & (pulse_length % (2 * length) == 0)
    )
    doubles = may_double & (is_in_run | (is_half & (room <= EIGHTH_GRAINS)))
    notes.end[doubles] += length[doubles]

    is_slight = (2 * length < room) | (room - length < SHORTEST_REST) | (not touch.has_exact_ends)
    fills = is_main & ~doubles & (length < room) & (room <= EIGHTH_GRAINS) & is_slight
    notes.end[fills] = following[fills]
    is_dotted = (doubles | (fills & (2 * length <= room))) & (notes.end - notes.start >= EIGHTH_GRAINS)
    notes.signs[is_dotted] |= Sign.STACCATO


def _grid_ends(played: Floats, pulse_edges: Ints, parts: Ints, touch: Touch) -> tuple[Ints, Floats]:
    """The places just before and after each played end, on each grid that suits the onsets of its beat."""
    pulse = (pulse_edges[1:-1] / QUARTER_GRAINS).searchsorted(played, "right")
    start, length = pulse_edges[pulse, None], np.diff(pulse_edges)[pulse, None]
    own = parts[pulse, None]
    counts = np.column_stack((np.tile(list(PART_COSTS), (len(played), 1)), own))
    plain, dotted = np.array([*PART_COSTS.values(), (OWN_GRID_COST, OWN_GRID_COST)]).T
    usual_costs = np.where(length % (3 * FINEST_STEP) == 0, dotted, plain)
    step = length // counts
    suits = ((own % counts == 0) | (counts % own == 0)) & (length % counts == 0) & (step >= FINEST_STEP)
    if not touch.has_exact_ends:  # a release alone makes no tuplet
        suits &= (own % counts == 0) | (step % FINEST_STEP == 0)
    costs = np.where(suits, usual_costs, np.inf)

    steps = ((played[:, None] * QUARTER_GRAINS - start) // step).astype(np.int64).clip(0, counts - 1)
    return np.hstack((start + steps * step, start + (steps + 1) * step)), np.hstack((costs, costs))


def _length_costs(written: Floats, sounding: Floats) -> Floats:
    stretch = np.log((written + SLACK_QUARTERS) / (sounding + SLACK_QUARTERS))
    relative = stretch / np.where(stretch > 0, LONGER, SHORTER)
    costs: Floats = 0.5 * (relative**2 + ((written - sounding) / USUAL_SHIFT_QUARTERS) ** 2)
    return costs

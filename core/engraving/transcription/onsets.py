"""Where the notes of one staff are written: each beat takes the simplest division that explains them.

Costs are in nats. An onset is either exact, as notation programs write it, or played, and scattered.
"""

import numpy as np

from particella.core.engraving.transcription.touch import EXACT_QUARTERS, Touch
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.support.arrays import Floats, Ints, Mask, moving_mean, run_starts

# The cost of dividing a beat in so many parts, if it is a plain value and if it is dotted
DIVISION_COSTS = {
    1: (0, 0), 2: (0, 2.5), 3: (2, 0), 4: (0.3, 4), 5: (7, 8), 6: (3.5, 0.3), 7: (8, 9), 8: (3, 7),
    9: (8, 4), 10: (8, 9), 11: (10, 11), 12: (6, 3), 13: (10, 11), 14: (10, 11), 15: (11, 9),
    16: (6, 10), 17: (12, 12), 18: (11, 6), 19: (12, 12), 20: (11, 12), 21: (12, 11), 22: (12, 12),
    23: (13, 13), 24: (9, 6), 25: (13, 13), 26: (13, 13), 27: (13, 11), 28: (12, 13), 30: (13, 12),
    32: (10, 13), 36: (14, 9), 48: (14, 10),
}  # fmt: skip
DIVISIONS = np.array(list(DIVISION_COSTS))
IS_ODD = 144 % DIVISIONS > 0  # neither halves nor thirds; in a performance, such evenness is chance
FREE_PLAINNESS = 2.0  # in a performance, the costs of divisions count so many times
FINEST_STEP = QUARTER_GRAINS // 32
COLLISION_COST = 5.0  # of two notes, played one after the other, falling on one place
NEIGHBOUR_BEATS, NEIGHBOUR_WEIGHT = 4, 1.0
SHORTEST_UNEVEN_RUN = 6  # onsets in a beat; fewer might fit its halves by chance
STEP_COST = 1.0  # of each onset, for each factor of e in the number of places that it could take


def written_onsets(quarters: Floats, pulse_edges: Ints, touch: Touch) -> tuple[Ints, Ints]:
    """These rising onsets in grains, and the number of parts in each beat: 1 where no note starts.

    An exact run that fits no division of its beat may fit one in each half, as seven notes and then six do.
    """
    grains, parts = _in_even_parts(quarters, pulse_edges, touch)
    is_off = _is_off(grains, quarters)
    if not (touch.has_exact_onsets and touch.has_exact_ends and is_off.any()):
        return grains, parts
    pulse = (pulse_edges[1:-1] / QUARTER_GRAINS).searchsorted(quarters + EXACT_QUARTERS, "right")
    is_run = np.bincount(pulse, run_starts(quarters), len(parts)) >= SHORTEST_UNEVEN_RUN
    is_run &= ~_is_dotted(np.diff(pulse_edges))
    rows = np.flatnonzero((is_run & (np.bincount(pulse, is_off, len(parts)) > 0))[pulse])
    if len(rows):
        half_edges = np.sort(np.append(pulse_edges, (pulse_edges[:-1] + pulse_edges[1:]) // 2))
        in_halves, parts_of_halves = _in_even_parts(quarters[rows], half_edges, touch)
        fits = np.bincount(pulse[rows], _is_off(in_halves, quarters[rows]))[pulse[rows]] == 0
        grains[rows[fits]], halved = in_halves[fits], pulse[rows[fits]]
        parts[halved] = 2 * np.lcm(parts_of_halves[2 * halved], parts_of_halves[2 * halved + 1])
    return grains, parts


def _is_off(grains: Ints, quarters: Floats) -> Mask:
    return np.abs(grains / QUARTER_GRAINS - quarters) > EXACT_QUARTERS


def _is_dotted(lengths: Ints) -> Mask:
    return np.asarray(lengths % (3 * FINEST_STEP) == 0)


def _in_even_parts(quarters: Floats, pulse_edges: Ints, touch: Touch) -> tuple[Ints, Ints]:
    """The same, with one division for each beat."""
    is_new = run_starts(quarters)
    times = quarters[is_new]
    edges = pulse_edges / QUARTER_GRAINS
    pulse = edges[1:-1].searchsorted(times + EXACT_QUARTERS, "right")
    opens_pulse = run_starts(pulse)
    firsts = np.flatnonzero(opens_pulse)
    lengths = np.diff(pulse_edges)

    step = (lengths[pulse] / QUARTER_GRAINS)[:, None] / DIVISIONS
    since = (times - edges[pulse])[:, None]
    steps = np.round(since / step).clip(0, DIVISIONS)
    costs = _timing_costs(np.abs(since - steps * step), touch) + STEP_COST * np.log(DIVISIONS)
    costs[1:] += COLLISION_COST * ((steps[1:] == steps[:-1]) & ~opens_pulse[1:, None])
    is_before_onset = np.append(
        opens_pulse[1:] & (np.diff(times) < 2 * (edges[pulse + 1] - times)[:-1]), True
    )
    costs += COLLISION_COST * ((steps == DIVISIONS) & is_before_onset[:, None])

    rarity = _division_costs(lengths[pulse[firsts]])
    if touch.is_free:
        rarity = np.where(IS_ODD, np.inf, FREE_PLAINNESS * rarity)
    choice = _chosen_divisions(np.add.reduceat(costs, firsts), rarity)
    parts = np.ones(len(lengths), dtype=np.int64)
    parts[pulse[firsts]] = DIVISIONS[choice]
    chosen_steps = steps[np.arange(len(times)), choice[np.cumsum(opens_pulse) - 1]].astype(np.int64)
    grains = pulse_edges[pulse] + chosen_steps * (lengths // parts)[pulse]
    grains = grains.clip(max=pulse_edges[-1] - lengths[-1] // parts[-1])
    return grains[np.cumsum(is_new) - 1], parts


def _chosen_divisions(misfit: Floats, rarity: Floats) -> Ints:
    """The cheapest division (columns) of each beat (rows). One that its neighbours favour is less rare."""
    costs = misfit + rarity
    belief = np.exp(costs.min(axis=1, keepdims=True) - costs)
    belief /= belief.sum(axis=1, keepdims=True)
    around = moving_mean(belief, NEIGHBOUR_BEATS) * (2 * NEIGHBOUR_BEATS + 1) - belief
    likelihood = np.exp(-rarity) + NEIGHBOUR_WEIGHT * around.clip(0) + np.finfo(float).tiny
    return np.asarray(np.where(np.isfinite(rarity), misfit - np.log(likelihood), np.inf).argmin(axis=1))


def _timing_costs(error_quarters: Floats, touch: Touch) -> Floats:
    exact = 0.5 * (error_quarters / EXACT_QUARTERS) ** 2 - np.log(touch.exactness / EXACT_QUARTERS)
    played = 0.5 * (error_quarters / touch.scatter) ** 2 - np.log((1 - touch.exactness) / touch.scatter)
    costs: Floats = np.minimum(exact, played)
    return costs


def _division_costs(lengths: Ints) -> Floats:
    """For beats of these lengths (rows). A division that cannot be written is barred."""
    plain, dotted = np.array(list(DIVISION_COSTS.values())).T
    costs = np.where(_is_dotted(lengths)[:, None], dotted, plain)
    step, remainder = np.divmod(lengths[:, None], DIVISIONS)
    is_writable = (remainder == 0) & ((step >= FINEST_STEP) | (DIVISIONS == 1))
    return np.where(is_writable, costs, np.inf)

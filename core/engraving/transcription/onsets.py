"""Where the notes of one staff are written: each beat takes the simplest division that explains them.

Costs are in nats. An onset is either exact, as notation programs write it, or played, and scattered.
"""

import numpy as np

from particella.core.engraving.transcription.touch import EXACT_QUARTERS, Touch
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.support.arrays import Floats, Ints, moving_mean, run_starts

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
STEP_COST = 1.0  # of each onset, for each factor of e in the number of places that it could take


def written_onsets(quarters: Floats, pulse_edges: Ints, touch: Touch) -> tuple[Ints, Ints]:
    """These rising onsets in grains, and the number of parts in each beat: 1 where no note starts."""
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
    costs = np.where((lengths % (3 * FINEST_STEP) == 0)[:, None], dotted, plain)
    step, remainder = np.divmod(lengths[:, None], DIVISIONS)
    is_writable = (remainder == 0) & ((step >= FINEST_STEP) | (DIVISIONS == 1))
    return np.where(is_writable, costs, np.inf)

"""The cheapest way through a sequence of choices, by Viterbi's method."""

import numpy as np
from numpy.typing import ArrayLike

from particella.core.support.arrays import Floats, Ints


def cheapest_path(costs: Floats, change: Floats | float, weights: ArrayLike = 1.0) -> Ints:
    """The state at each step. `costs[step, state]` is paid for being there.

    `change[old, new]` is paid for moving, or one number for any move. It is multiplied by the weight of
    the step that is entered.

    >>> cheapest_path(np.array([[0, 5], [1, 0], [0, 5]]), 2.0).tolist()
    [0, 0, 0]
    """
    steps, states = costs.shape
    path = np.zeros(steps, dtype=np.int64)
    if not steps:
        return path
    moves = np.asarray(change).T if np.ndim(change) else change * (1 - np.eye(states))
    step_weights = np.broadcast_to(weights, steps).tolist()
    weighted_moves = {weight: moves * weight for weight in set(step_weights)}

    totals = costs.astype(float)
    for step in range(1, steps):
        totals[step] += (weighted_moves[step_weights[step]] + totals[step - 1]).min(axis=1)
    path[-1] = state = totals[-1].argmin()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = state = (weighted_moves[step_weights[step]][state] + totals[step - 1]).argmin()
    return path

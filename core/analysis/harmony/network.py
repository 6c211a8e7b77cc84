"""A small network that treats all twelve transpositions alike.

Each pitch class of each frame has a few channels. A block mixes them with the same pitch class a little
earlier and later, and with the other pitch classes by interval. The middle blocks work on groups of frames,
and so see far enough to tell the key. `tests/tools/harmony_training` holds the same network in PyTorch.
"""

from collections.abc import Mapping

import numpy as np

from particella.core.support.arrays import Floats

# How many steps earlier and later each block looks.
NEAR_BLOCKS = {"near0": 1, "near1": 2, "near2": 1}
FAR_BLOCKS = {"far0": 1, "far1": 2, "far2": 4, "far3": 8, "far4": 2}
LAST_BLOCKS = {"last0": 4, "last1": 2, "last2": 1}
GROUP = 4  # frames in a step of the far blocks
# The frames on either side that can affect an output
REACH = sum(NEAR_BLOCKS.values()) + GROUP * (sum(FAR_BLOCKS.values()) + 1) + sum(LAST_BLOCKS.values())
INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12  # from the column's pitch class up to the row's


def outputs_of(weights: Mapping[str, Floats], features: Floats) -> Floats:
    """The outputs that `states` names, by frame and pitch class."""
    padded = np.pad(features, ((0, -len(features) % GROUP), (0, 0), (0, 0)))
    near = _blocks(weights, NEAR_BLOCKS, _times(padded, weights["first"]) + weights["first_bias"])
    grouped = near.reshape(-1, GROUP, *near.shape[1:]).mean(axis=1)
    far = _blocks(weights, FAR_BLOCKS, grouped) - grouped
    last = _blocks(weights, LAST_BLOCKS, near + np.repeat(far, GROUP, axis=0))
    return (_times(last, weights["final"]) + weights["final_bias"])[: len(features)]


def _blocks(weights: Mapping[str, Floats], blocks: Mapping[str, int], state: Floats) -> Floats:
    steps, _, channels = state.shape
    for name, reach in blocks.items():
        summary = _times(state, weights[f"{name}_summary"])
        by_interval = weights[f"{name}_intervals"].reshape(12, -1, channels)
        mixing = by_interval[INTERVALS].transpose(0, 2, 1, 3).reshape(-1, 12 * channels)
        hidden = summary.reshape(steps, -1) @ mixing + np.tile(weights[f"{name}_bias"], 12)
        hidden = hidden.reshape(state.shape)

        earlier, now, later = np.split(weights[f"{name}_time"], 3)
        hidden += _times(state, now)
        hidden[reach:] += _times(state[:-reach], earlier)
        hidden[:-reach] += _times(state[reach:], later)
        state = state + _times(np.maximum(hidden, 0, out=hidden), weights[f"{name}_out"])
    return state


def _times(state: Floats, matrix: Floats) -> Floats:
    """Each pitch class's channels times the matrix, as one product: `@` alone would make one a frame."""
    return (state.reshape(-1, len(matrix)) @ matrix).reshape(len(state), 12, matrix.shape[1])

"""The network of core/analysis/harmony/network.py in PyTorch, with a batch as its first axis."""

import torch
from torch.nn import functional

from particella.core.analysis.harmony.features import FEATURES
from particella.core.analysis.harmony.network import FAR_BLOCKS, GROUP, INTERVALS, LAST_BLOCKS, NEAR_BLOCKS
from particella.core.analysis.harmony.states import OUTPUTS

CHANNELS, SUMMARY_CHANNELS = 32, 8


def new_weights():
    def matrix(rows, columns, gain=1.0):
        return torch.randn(rows, columns) * gain / rows**0.5

    weights = {
        "first": matrix(len(FEATURES), CHANNELS),
        "first_bias": torch.zeros(CHANNELS),
        "final": matrix(CHANNELS, OUTPUTS, 0.3),
        "final_bias": torch.zeros(OUTPUTS),
    }
    for name in NEAR_BLOCKS | FAR_BLOCKS | LAST_BLOCKS:
        weights[f"{name}_summary"] = matrix(CHANNELS, SUMMARY_CHANNELS)
        weights[f"{name}_intervals"] = matrix(12 * SUMMARY_CHANNELS, CHANNELS)
        weights[f"{name}_time"] = matrix(3 * CHANNELS, CHANNELS)
        weights[f"{name}_bias"] = torch.zeros(CHANNELS)
        weights[f"{name}_out"] = matrix(CHANNELS, CHANNELS, 0.2)
    return weights


def outputs_of(weights, features, dropout=0.0):
    """The number of frames must be a multiple of GROUP."""
    near = blocks(
        weights, NEAR_BLOCKS, functional.linear(features, weights["first"].T, weights["first_bias"]), dropout
    )
    grouped = near.unflatten(1, (-1, GROUP)).mean(2)
    far = blocks(weights, FAR_BLOCKS, grouped, dropout) - grouped
    last = blocks(
        weights, LAST_BLOCKS, (near.unflatten(1, (-1, GROUP)) + far[:, :, None]).flatten(1, 2), dropout
    )
    return last @ weights["final"] + weights["final_bias"]


def blocks(weights, reaches, state, dropout):
    for name, reach in reaches.items():
        by_interval = weights[f"{name}_intervals"].unflatten(0, (12, -1)).to(state.dtype)
        mixing = by_interval[torch.from_numpy(INTERVALS)].transpose(1, 2).reshape(-1, 12 * CHANNELS)
        across = ((state @ weights[f"{name}_summary"]).flatten(2) @ mixing).view_as(state)
        kernel = weights[f"{name}_time"].unflatten(0, (3, -1)).permute(2, 1, 0)[..., None]
        along = functional.conv2d(
            state.permute(0, 3, 1, 2),
            kernel,
            weights[f"{name}_bias"],
            padding=(reach, 0),
            dilation=(reach, 1),
        )
        hidden = torch.relu(across + along.permute(0, 2, 3, 1))
        # Each passage goes without some channels. Dropping rows of the small matrix is the cheap way.
        out = weights[f"{name}_out"] * functional.dropout(torch.ones(len(state), CHANNELS, 1), dropout)
        state = torch.baddbmm(state.flatten(1, 2), hidden.flatten(1, 2), out).view_as(state)
    return state

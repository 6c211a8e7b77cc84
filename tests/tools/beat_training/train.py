"""Trains the network that tracks beats. It needs PyTorch, which Particella itself does not.

python -m tests.tools.beat_training.train CORPORA OUT.npz [--steps N] [--start WEIGHTS] [--seed N]
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from particella.core.analysis.beats.network import PERIOD, PERIODS, PHASE, PLACE, Network
from tests.tools.beat_training.examples import Examples, examples_from
from tests.tools.beat_training.pieces import passages_in

BATCH_CHORDS = 2560
RATE, DECAY = 0.003, 0.05


class TrainedNetwork(Network):
    """Makes each weight when it is first asked for, and reckons in bfloat16."""

    def weight(self, name, shape):
        if name not in self.weights:
            gain = 0.2 if name.endswith(("change", "output")) else 0.8
            values = torch.randn(shape) * gain / shape[0] ** 0.5 if len(shape) == 2 else torch.zeros(shape)
            self.weights[name] = values.requires_grad_()
        return self.weights[name].bfloat16()

    def rectified(self, values):
        return torch.relu_(values)

    def rows(self, values, index):
        return values.index_select(0, torch.from_numpy(index))


def batch_of(passages, chances, random):
    """Performances are invented afresh for each step: the network soon learns by heart any that recur."""
    return Examples(
        *(column[:BATCH_CHORDS] for column in examples_from(passages, chances, BATCH_CHORDS, random))
    )


def losses_of(network, batch):
    """Of the beat, the downbeat, the compound metre, the period, the place in the bar and the phase."""
    table, hints, _, flags, period, place, phase = map(torch.from_numpy, batch)
    outputs = network.outputs(table.bfloat16(), hints.bfloat16(), batch.echo_steps).float()
    of_flags = functional.binary_cross_entropy_with_logits(outputs[:, :3], flags.float(), reduction="none")
    near_period = torch.softmax(-((torch.arange(len(PERIODS)) - period[:, None]) ** 2), dim=1)
    of_classes = [
        functional.cross_entropy(outputs[:, columns], target)
        for columns, target in ((PERIOD, near_period), (PLACE, place), (PHASE, phase))
    ]
    return torch.cat((of_flags.mean(0), torch.stack(of_classes)))


def train(network, new_batch, steps, path):
    losses_of(network, new_batch())  # which makes the weights
    weights = network.weights
    inner = [name for name in weights if weights[name].ndim == 2 and name not in ("hints", "output")]
    optimisers = [
        torch.optim.Muon([weights[name] for name in inner], RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([weights[name] for name in weights if name not in inner], RATE),
    ]
    importance, recent = torch.tensor([3, 2, 0.3, 0.4, 0.5, 0.5]), []
    for step in range(1, steps + 1):
        losses = losses_of(network, new_batch())
        (losses @ importance).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(step / 40, 1, 1.4 * (1 - step / steps) + 0.01)
            optimiser.step()
            optimiser.zero_grad()
        recent.append(losses.detach().numpy())
        if step % 100 == 0 or step == steps:
            print(step, f"{time.process_time():.0f} s", np.mean(recent[-100:], axis=0).round(3), flush=True)
            save(network, path)


def save(network, path):
    np.savez_compressed(
        path, **{name: each.detach().half().numpy() for name, each in network.weights.items()}
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    random = np.random.default_rng(options.seed)
    start = np.load(options.start) if options.start else {}
    network = TrainedNetwork({name: torch.from_numpy(start[name]).float().requires_grad_() for name in start})
    passages, chances = passages_in(options.corpora)
    train(network, partial(batch_of, passages, chances, random), options.steps, options.out)


if __name__ == "__main__":
    main()

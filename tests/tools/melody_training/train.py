"""Trains the melody model: `python -m tests.tools.melody_training.train CORPUS -o FILE`, with PyTorch."""

# PyTorch is not among the program's dependencies, so its types are unknown to the checks.
# mypy: disable-error-code="import-not-found, misc, no-untyped-call"

import io
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import csc_array

from particella.core.analysis.melody.graph import Graph
from particella.core.analysis.melody.network import Array, Network, pooled
from particella.core.formats.reading import read
from particella.core.support import file_kinds
from particella.core.support.arrays import Floats, Ints
from particella.core.support.files import write_bytes
from tests.tools.melody_training.corpus import Labelled, Use, load, unlabelled
from tests.tools.melody_training.data import EXCERPT_NOTES, ORCHESTRAL_KINDS, STYLES, Excerpts
from tests.tools.melody_training.pianos import labelled_by_rule

STEPS, SEED = 24_000, 1
TEACHERS, TEACHER_STEPS = 4, 2200
EXCERPTS_A_STEP = 4
LEARNING_RATE, WEIGHT_DECAY = 0.007, 0.12
MELODY_WEIGHT, DOUBLING_WEIGHT, GROUP_WEIGHT = 0.8, 0.1, 0.5
REPORT_STEPS = 500


class Trainee(Network):
    """The same network on tensors. Each weight is made when it is first asked for, or taken from `start`."""

    def __init__(self, start: Mapping[str, Floats]) -> None:
        self.start = start
        self.weights: dict[str, Array] = {}

    def weight(self, name: str, shape: tuple[int, ...]) -> Array:
        if name not in self.weights:
            self.weights[name] = self._first_value(name, shape).requires_grad_()
        return self.weights[name]

    def _first_value(self, name: str, shape: tuple[int, ...]) -> Array:
        if name not in self.start:
            scale = 0 if name.endswith("bias") else 0.2 if name.endswith(("change", "output")) else 0.8
            return torch.randn(shape) * scale / shape[0] ** 0.5
        value = torch.zeros(shape)  # features added since then come last, and have no effect at first
        value[: len(self.start[name])] = torch.tensor(self.start[name])
        return value

    def updated(self, name: str, state: Array, messages: Array, heard: Ints) -> Array:
        return state + self.change(name, state, messages, heard)

    def rectified(self, values: Array) -> Array:
        return values.relu_()

    def rows(self, values: Array, index: Ints) -> Array:
        return _Rows.apply(values, index)

    def joined(self, parts: list[Array]) -> Array:
        return torch.cat(parts)

    def greatest(self, values: Array, group: Ints) -> Array:
        return _Greatest.apply(values, group)

    def mean(self, values: Array, group: Ints) -> Array:
        sizes = torch.from_numpy(np.bincount(group).astype(np.float32))
        return _Sums.apply(values, group) / sizes[:, None]


class _Rows(torch.autograd.Function):
    """PyTorch's own gradient of indexing adds one row at a time, which is several times slower."""

    @staticmethod
    def forward(context: Any, values: Array, index: Ints) -> Array:
        context.index, context.count = index, len(values)
        return values.index_select(0, torch.from_numpy(index))

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None]:
        return _summed(gradient, context.index, context.count), None


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Array, group: Ints) -> Array:
        context.group = group
        return _summed(values.detach(), group, group.max() + 1)

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None]:
        return gradient.index_select(0, torch.from_numpy(context.group)), None


class _Greatest(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Array, group: Ints) -> Array:
        greatest = pooled(np.maximum, values.detach().numpy(), group)
        context.group, context.won = group, values.detach().numpy() == greatest.take(group, axis=0)
        return torch.from_numpy(greatest)

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None]:
        return torch.from_numpy(gradient.numpy().take(context.group, axis=0) * context.won), None


def _summed(values: Array, group: Ints, count: int) -> Array:
    members = csc_array(
        (np.ones(len(group), np.float32), group, np.arange(len(group) + 1)), (count, len(group))
    )
    return torch.from_numpy(members @ values.numpy())


def training(
    network: Trainee, excerpts: Excerpts, steps: int, seed: int, rate: float
) -> Iterator[tuple[int, float, dict[str, Any]]]:
    """The step, the mean loss and the weights, every so often and at the end."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _loss(network, excerpts)
    inner = [w for name, w in network.weights.items() if w.ndim == 2 and name != "output"]
    outer = [w for name, w in network.weights.items() if w.ndim == 1 or name == "output"]
    optimisers = [
        torch.optim.Muon(inner, rate, WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(outer, rate, weight_decay=0),
    ]
    losses = []
    for step in range(1, steps + 1):
        for _ in range(EXCERPTS_A_STEP):
            loss = _loss(network, excerpts)
            loss.backward()
            losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(network.weights.values(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 50, 1 - (step - 1) / steps)
            optimiser.step()
            optimiser.zero_grad()
        if step % REPORT_STEPS == 0 or step == steps:
            yield (
                step,
                float(np.mean(losses)),
                {name: w.detach().numpy() for name, w in network.weights.items()},
            )
            losses.clear()


def teachers_for(corpora: Mapping[str, list[Labelled]], count: int, steps: int, seed: int) -> list[Network]:
    """Models that learn the orchestra alone, each from a seed of its own."""
    teachers = []
    for own_seed in range(seed + 1, seed + 1 + count):
        excerpts = Excerpts(corpora, np.random.default_rng(own_seed), ORCHESTRAL_KINDS)
        *_, (_, _, weights) = training(Trainee({}), excerpts, steps, own_seed, LEARNING_RATE)
        teachers.append(Network(weights))
    return teachers


def _loss(network: Trainee, excerpts: Excerpts) -> Array:
    table, graph, targets, is_trusted = excerpts.draw()
    logits = network.logits(torch.from_numpy(table), graph)
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        logits, torch.from_numpy(targets), reduction="none"
    )
    trusted = torch.from_numpy(is_trusted.astype(np.float32))
    of_notes = trusted @ losses @ torch.tensor([MELODY_WEIGHT, DOUBLING_WEIGHT])
    of_groups = trusted @ _group_losses(logits[:, 0], graph, torch.from_numpy(targets[:, 1]))
    return (of_notes + GROUP_WEIGHT * of_groups) / EXCERPT_NOTES


def _group_losses(log_odds: Array, graph: Graph, doubles_melody: Array) -> Array:
    """Each note's share of the loss on whether any of its doublings is the melody, no matter which."""
    log_of_none = -_Sums.apply(torch.nn.functional.softplus(log_odds)[:, None], graph.doubling)
    log_of_none = _Rows.apply(log_of_none, graph.doubling)[:, 0]
    log_of_any = torch.log(1e-5 - torch.expm1(log_of_none))
    doublings = torch.from_numpy(np.bincount(graph.doubling)[graph.doubling])
    return -torch.lerp(log_of_none, log_of_any, doubles_melody) / doublings


def stored(weights: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, **weights)
    return file.getvalue()


def main() -> None:
    parser = ArgumentParser(description="Train the melody model.")
    parser.add_argument("corpus", type=Path, help="the folder that holds orchestra/, pop/ and songs/")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="the weights, rewritten as they improve"
    )
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--rate", type=float, default=LEARNING_RATE, help="of learning, at its highest")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument(
        "--pianos", type=Path, nargs="+", default=[], help="unlabelled pieces with a voice for each hand"
    )
    parser.add_argument(
        "--teachers", type=int, default=TEACHERS, help="how many orchestral models to train first"
    )
    parser.add_argument("--elder", type=Path, help="earlier weights, to copy in all but orchestral music")
    parser.add_argument(
        "--unlabelled", type=Path, nargs="+", default=[], help="further pieces on which to copy the elder"
    )
    args = parser.parse_args()
    corpora = {style: load(args.corpus / style, Use.TRAINING) for style in STYLES}
    teachers = teachers_for(corpora, args.teachers, TEACHER_STEPS, args.seed)
    corpora["pianos"] = [labelled_by_rule(read(path)) for path in args.pianos]
    corpora["unlabelled"] = [unlabelled(read(path)) for path in args.unlabelled]
    corpora["unlabelled"] = [each for each in corpora["unlabelled"] if len(each.piece)]  # some are all drums
    elder = Network(dict(np.load(args.elder))) if args.elder else None
    excerpts = Excerpts(corpora, np.random.default_rng(args.seed), teachers=teachers, elder=elder)
    network = Trainee(dict(np.load(args.start)) if args.start else {})
    for step, loss, weights in training(network, excerpts, args.steps, args.seed, args.rate):
        print(f"step {step:,} of {args.steps:,}: loss {loss:.4f}", file=sys.stderr)
        write_bytes(args.output, stored(weights), file_kinds.MODEL)


if __name__ == "__main__":
    main()

"""Trains the harmony network. It needs PyTorch, which Particella itself does not.

    python -m tests.tools.harmony_training.train OUT.npz [--steps N] [--seed N] [--teachers FILE...]

It learns from the experts' analyses of the group `train`. With teachers, which are networks that it trained
before, it also learns what they make, on average, of pieces that nobody analysed.

Beside the weights it writes OUT-check.npz, this network's outputs for one input. The tests hold the numpy
network to them, so the two files are replaced together: resources/models/harmony.npz and
tests/stored/harmony-check.npz.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from particella.core.analysis.harmony import states
from particella.core.analysis.harmony.features import FEATURES
from particella.core.analysis.harmony.network import GROUP
from tests.support.corpora import CORPORA
from tests.tools.harmony_training.examples import UNLABELLED, analysed_examples, batch_of, taught_examples
from tests.tools.harmony_training.torch_network import new_weights, outputs_of
from tests.tools.harmony_training.works import unanalysed_pieces

BATCH, TAUGHT = 12, 8  # passages in a step, and how many of them the teachers labelled, if there are any
SHARPENING = 1.1  # of the teachers' log odds
RATE, DECAY, DROPOUT = 0.006, 0.1, 0.1
CHECK_FRAMES = 48


def heads_of(outputs):
    """The log odds of the chords and the keys, a row for each frame, and of their changes, by passage."""
    with torch.autocast("cpu"):
        chords = outputs[..., : states.CHORD_OUTPUTS].flatten(2) @ torch.from_numpy(states.chord_votes())
    keys = outputs[..., states.AS_TONIC].flatten(2)
    changes = outputs[:, 1:, :, [states.CHORD_CHANGES, states.KEY_CHANGES]].mean(2)
    return chords.flatten(0, 1).float(), keys.flatten(0, 1), changes


def loss_against_experts(outputs, targets):
    chords, keys, changes = heads_of(outputs)
    is_known = (targets[:, 1:] != UNLABELLED) & (targets[:, :-1] != UNLABELLED)
    has_changed = (targets[:, 1:] != targets[:, :-1]).float()
    return (
        functional.cross_entropy(chords, targets[..., 0].flatten())
        + functional.cross_entropy(keys, targets[..., 1].flatten(), label_smoothing=0.02)
        + 2 * functional.binary_cross_entropy_with_logits(changes, has_changed, is_known.float())
    )


def loss_against_teachers(outputs, their_outputs):
    chords, keys, changes = heads_of(outputs)
    their_chords, their_keys, their_changes = heads_of(SHARPENING * their_outputs.float())
    return (
        functional.cross_entropy(chords, their_chords.softmax(1))
        + functional.cross_entropy(keys, their_keys.softmax(1))
        + 2 * functional.binary_cross_entropy_with_logits(changes, their_changes.sigmoid())
    )


def mean_outputs(teachers, features):
    padded = functional.pad(torch.from_numpy(features).float(), (0, 0, 0, 0, 0, -len(features) % GROUP))
    with torch.autocast("cpu"):
        outputs = torch.cat([outputs_of(weights, padded[None]) for weights in teachers])
    return outputs.mean(0)[: len(features)].numpy()


def train(weights, lessons, steps, random):
    """Each lesson is some examples, the number of passages to draw from them for a step, and their loss."""
    inner = [name for name in weights if weights[name].ndim == 2 and name not in ("first", "final")]
    outer = [name for name in weights if name not in inner]
    optimisers = [
        torch.optim.Muon([weights[name] for name in inner], RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([weights[name] for name in outer], RATE),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: min((step + 1) / 50, 1, 1.3 * (1 - step / steps))
        )
        for each in optimisers
    ]
    recent = []
    for step in range(1, steps + 1):
        for examples, size, loss_of in lessons:
            features, targets = map(torch.from_numpy, batch_of(examples, size, random))
            with torch.autocast("cpu"):  # in 16 bits, which takes half the time
                outputs = outputs_of(weights, features, DROPOUT)
            loss = loss_of(outputs, targets)
            (size / BATCH * loss).backward()
            recent.append(loss.item())
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if step % 200 == 0:
            print(f"step {step}, {time.process_time():.0f} s, loss {np.mean(recent[-200:]):.3f}", flush=True)


def load(path):
    return {name: torch.from_numpy(values).float() for name, values in np.load(path).items()}


def save(weights, path):
    stored = {name: values.detach().half() for name, values in weights.items()}
    np.savez_compressed(path, **{name: values.numpy() for name, values in stored.items()})
    features = np.random.default_rng(0).random((CHECK_FRAMES, 12, len(FEATURES))) < 0.2
    rounded = {name: values.float() for name, values in stored.items()}
    outputs = outputs_of(rounded, torch.from_numpy(features)[None].float())[0].numpy()
    np.savez_compressed(path.with_stem(f"{path.stem}-check"), features=features, outputs=outputs[::4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--teachers", type=Path, nargs="+", help="it goes on from the first, and learns from all"
    )
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    random = np.random.default_rng(options.seed)
    analysed = analysed_examples(CORPORA / "harmony", random)
    if options.teachers:
        teacher = partial(mean_outputs, [load(path) for path in options.teachers])
        taught = taught_examples(unanalysed_pieces(CORPORA), teacher, random)
        weights = load(options.teachers[0])
        lessons = [(analysed, BATCH - TAUGHT, loss_against_experts), (taught, TAUGHT, loss_against_teachers)]
    else:
        weights, lessons = new_weights(), [(analysed, BATCH, loss_against_experts)]
    weights = {name: values.requires_grad_() for name, values in weights.items()}
    train(weights, lessons, options.steps, random)
    save(weights, options.out)


if __name__ == "__main__":
    main()

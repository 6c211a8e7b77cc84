"""The melody model's method, cross-validated over the orchestral works. It needs PyTorch.

python -m tests.benchmarks.melody_folds [STEPS]

The shipped weights have seen most of these works, so each fold's models start from nothing.
"""

import sys

import numpy as np

from particella.core import read, reduce
from particella.core.analysis.melody.labels import read_labels
from particella.core.analysis.melody.weights import MelodyModel
from particella.core.analysis.skyline import top_line
from tests.benchmarks.common import print_table
from tests.benchmarks.melody_sets import example_of, f1, removed_keeping, tally
from tests.support.corpora import CORPORA
from tests.tools.melody_training.corpus import Use, folds_by_work, labelled, load
from tests.tools.melody_training.data import ORCHESTRAL_KINDS, Excerpts
from tests.tools.melody_training.train import SEED, Trainee, stored, teachers_for, training

FOLDER = CORPORA / "melody"
FOLDS, TEACHERS = 3, 3
PUPIL_RATE = 0.002  # it goes on from a teacher
CHOSE_NOTHING = ("Beethoven_Op.68", "Beethoven_Op.92", "Beethoven_Op.125", "Bruckner_")


def taught(movements, songs, steps):
    corpora = {"orchestra": movements, "pop": [], "songs": songs}
    teachers = teachers_for(corpora, TEACHERS, steps, SEED)
    excerpts = Excerpts(corpora, np.random.default_rng(SEED), ORCHESTRAL_KINDS, teachers)
    *_, (_, _, weights) = training(Trainee(teachers[0].weights), excerpts, steps, SEED, PUPIL_RATE)
    return MelodyModel(stored(weights))


def main(steps=1600):
    labels = read_labels(FOLDER / "orchestra")
    scores = {name: read(FOLDER / "orchestra" / name) for name in labels}
    songs, fold_of = load(FOLDER / "songs", Use.TRAINING), folds_by_work(labels, FOLDS)
    lines = {}
    for fold in range(FOLDS):
        others = [
            labelled("orchestra", scores[name], labels[name]) for name in labels if fold_of[name] != fold
        ]
        model = taught(others, songs, steps)
        lines |= {
            name: reduce(scores[name], "main-line", model=model) for name in labels if fold_of[name] == fold
        }

    def row(title, names):
        chosen = [example_of("orchestra", scores[name], labels[name]) for name in names]
        found = f1([tally(one, lines[name].kept) for one, name in zip(chosen, names, strict=True)])
        skyline = f1([tally(one, top_line(one.score)) for one in chosen])
        removed = removed_keeping(0.95, chosen, [lines[name].analysis.melody for name in names])
        return title, len(names), f"{found:.3f}", f"{skyline:.3f}", f"{removed:.1f}"

    composers = sorted({name.partition("_")[0] for name in labels})
    groups = {
        "All": list(labels),
        **{composer: [name for name in labels if name.startswith(composer)] for composer in composers},
        "Works that chose nothing": [name for name in labels if name.startswith(CHOSE_NOTHING)],
        "The same, without Bruckner": [name for name in labels if name.startswith(CHOSE_NOTHING[:-1])],
    }
    header = "Works", "Movements", "F1 of `main-line`", "F1 of the skyline", "Removed at 95%"
    print_table(header, [row(*group) for group in groups.items()])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Picks the constants of `alignment`, and checks the picking by cross-validation over the 18 tuning works.

Each constant is tried at three values while the others stand at their middle one. A fold takes the best
value of each on the other works, which alone are queries and rivals there. It is then scored among all.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from particella.core.similarity import alignment, form, streams, trial
from tests.benchmarks.common import print_table
from tests.benchmarks.similarity_held_out import RIVALS, query_figures
from tests.support.variation_sets import opening, perturbed, tuning_sets

CANDIDATES = {
    (streams, "DOUBLING_SEMITONES"): (2, 3, 5),
    (streams, "CHORD_LINGERING"): (0, 0.2, 0.4),
    (streams, "BASS_LINGERING"): (0, 0.3, 0.6),
    (streams, "RAISED_SHARE"): (0.5, 0.75, 0.95),
    (streams, "MEAN_SHARE"): (0.8, 0.9, 0.95),
    (alignment, "SKIP_COST"): (0.75, 1.25, 1.75),
    (alignment, "RARITY_COST"): (0, 0.1, 0.2),
    (trial, "CHANCE_GAIN"): (1.5, 3, 4.5),
    (trial, "LONGER_SHARE"): (0.2, 0.3, 0.4),
    (form, "LENGTH_TOLERANCE"): (0.05, 0.1, 0.2),
    (form, "LENGTH_CREDIT"): (0, 0.04, 0.08),
    (form, "FORM_CREDIT"): (0, 0.3, 0.6),
}
MIDDLE = {constant: values[1] for constant, values in CANDIDATES.items()}
TASKS = ("Transposed", "Also cut and rescaled", "Openings alone")
FOLDS = 6
SOFTNESS = 0.25  # of a win over a rival, in standard deviations of the rivals' distances


class Corpus:
    def __init__(self, sets):
        self.works = np.array([number for number, scores in enumerate(sets.values()) for _ in scores])
        self.is_theme = np.append(True, self.works[1:] != self.works[:-1])
        whole = [score for scores in sets.values() for score in scores]
        random = np.random.default_rng(0)
        # No distance changes with transposition, so the whole pieces can stay in their keys.
        self._versions = whole, [perturbed(score, random) for score in whole], list(map(opening, whole))
        self._matrices = {}

    def matrices(self, setting):
        """For each task, the distances of all pieces under these constants."""
        key = tuple(setting.values())
        if key not in self._matrices:
            with ExitStack() as patches:
                for constant, value in setting.items():
                    patches.enter_context(patch.object(*constant, value))
                whole, cut, short = (list(map(streams.streams_of, scores)) for scores in self._versions)
                tasks = (whole, whole), (cut, whole), (short, short)
                self._matrices[key] = [alignment.alignment_distances(*task) for task in tasks]
        return self._matrices[key]

    def merit(self, setting, is_used):
        """A smooth chance that a variation's theme, or a sister, is nearer than 26 pieces of other works."""
        chances = []
        for query in np.flatnonzero(is_used & ~self.is_theme):
            is_own = self.works == self.works[query]
            is_relative = is_own & (np.arange(len(is_own)) != query)
            for matrix in self.matrices(setting):
                rivals = matrix[query, is_used & ~is_own]
                margins = (rivals - matrix[query, is_relative, None]) / (SOFTNESS * rivals.std())
                theme, *sisters = ((1 + np.tanh(margins / 2)) / 2).mean(axis=1) ** RIVALS
                chances += [theme, np.mean(sisters)]
        return np.mean(chances)

    def pick(self, is_used):
        return {
            constant: max(values, key=lambda value: self.merit(MIDDLE | {constant: value}, is_used))
            for constant, values in CANDIDATES.items()
        }

    def figures(self, setting, is_asked):
        """[variation, task, figure], with the pieces of all works to choose from."""
        matrices = self.matrices(setting)
        return [
            [query_figures(matrix[query], query, self.works, self.is_theme) for matrix in matrices]
            for query in np.flatnonzero(is_asked & ~self.is_theme)
        ]


def main():
    corpus = Corpus(tuning_sets())
    folds = [corpus.works % FOLDS == fold for fold in range(FOLDS)]
    picks = [corpus.pick(~fold) for fold in folds]
    on_all = corpus.pick(np.ones(len(corpus.works), dtype=bool))
    rows = [
        [constant[1], getattr(*constant), value, " ".join(str(pick[constant]) for pick in picks)]
        for constant, value in on_all.items()
    ]
    print_table(["Constant", "In use", "Picked on all works", "Picked for each fold"], rows)

    rows = []
    no_form = {(form, "LENGTH_CREDIT"): 0, (form, "FORM_CREDIT"): 0}
    for name, change in (("Left-out works", {}), ("The same, without length and form", no_form)):
        left_out = [corpus.figures(pick | change, fold) for pick, fold in zip(picks, folds, strict=True)]
        means = np.concatenate(left_out).mean(axis=0)
        rows.append([name, *(" / ".join(f"{figure:.3f}" for figure in task) for task in means)])
    print("\nAccuracy / expected among 27 / the same for a sister variation\n")
    print_table(["", *TASKS], rows)


if __name__ == "__main__":
    main()

"""Fit the weights of the spelling clues: `python -m tests.tools.train_spelling`.

It is a logistic regression on songs of the OpenScore Lieder corpus (CC0), orchestral movements of
Hauptstimme (CC0), and the sample encodings of the Music Encoding Initiative (ECL-2.0).
"""

import json
from contextlib import suppress

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from particella.core.analysis.spelling import keys_of
from particella.core.analysis.spelling.clues import TABLE_SIZES, clues_of
from particella.core.analysis.spelling.notes import WEIGHTS
from particella.core.formats.reading import read
from particella.core.support.errors import ParticellaError
from tests.support.corpora import CORPORA

SCORES = ("notation/songs/*.mxl", "scores/*.mxl", "notation/mei/*.mei")
PENALTY = 2.0  # on the square of each weight
TABLE_EDGES = np.cumsum([0, *TABLE_SIZES.values()])


def spelt_scores():
    """Each once. MEI's samples have some pieces in several versions, and some files without music."""
    by_pitches = {}
    for path in (path for pattern in SCORES for path in sorted(CORPORA.glob(pattern))):
        with suppress(ParticellaError):
            score = read(path)
            by_pitches[score.pitch.tobytes()] = score
    return [score for score in by_pitches.values() if not score.is_drum.all()]


def examples(score):
    """For each doubtful case that has one of its two names: its weights' indices, and which name."""
    notes = np.flatnonzero(~score.is_drum)
    clues = clues_of(score, notes, keys_of(score))
    printed = np.zeros(len(clues.spelling), dtype=int)
    printed[clues.case] = score.spelling[notes]
    above_flatter = printed[clues.doubtful] - clues.flatter
    indices = np.vstack(
        [clues.values[name] + first for name, first in zip(TABLE_SIZES, TABLE_EDGES, strict=False)]
    )
    is_offered = np.isin(above_flatter, (0, 12))
    return indices[:, is_offered], above_flatter[is_offered] == 12


def fitted(indices, is_sharper):
    def loss_and_gradient(weights):
        odds = weights[indices].sum(axis=0)
        loss = (np.logaddexp(0, odds) - is_sharper * odds).sum() + PENALTY * weights @ weights / 2
        errors = np.tile(expit(odds) - is_sharper, len(indices))
        return loss, np.bincount(indices.ravel(), errors, len(weights)) + PENALTY * weights

    return minimize(loss_and_gradient, np.zeros(TABLE_EDGES[-1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    weights = fitted(*map(np.hstack, zip(*map(examples, spelt_scores()), strict=True)))
    tables = np.split(weights.round(2) + 0.0, TABLE_EDGES[1:-1])
    lines = (
        f'  "{name}": {json.dumps(table.tolist())}' for name, table in zip(TABLE_SIZES, tables, strict=True)
    )
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")

"""How often each distance finds the right theme: `python -m tests.benchmarks.similarity [FOLDER]`.

FOLDER holds a folder for each work, with a theme.mid and its variations. The default is corpora/variations,
which is followed by the figures on held-out works and on performances.
"""

import sys
from dataclasses import replace

import numpy as np

from particella.core.similarity.classify import classify
from particella.core.similarity.cluster import K_MEDIANS, cluster
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.distances import compare
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.similarity.pieces import gather
from particella.core.similarity.symbols import optimal_transposition, symbols_of
from particella.core.support.parallel import worker_pool
from tests.benchmarks.common import print_table
from tests.benchmarks.similarity_held_out import print_performances, print_themes
from tests.support.corpora import CORPORA
from tests.support.variation_sets import perturbed, transposed

PUBLISHED = {
    "bzip2": Comparison("bzip2"),
    "PPM": Comparison("ppm"),
    "PPM, OTI": Comparison("ppm", oti=True),
    "PPM, median filter": Comparison("ppm", median=5),
    "PPM, both": Comparison("ppm", median=5, oti=True),
}
WAYS = {**PUBLISHED, "alignment": Comparison(), "length alone": "length", "key and length": "key"}
PAPER_ACCURACY = dict(zip(PUBLISHED, (0.393, 0.536, 0.250, 0.291, 0.190), strict=True))
DRAWS, STARTS = 5, 5


def changed(pieces, change, seed):
    random = np.random.default_rng(seed)
    return [
        piece if piece.is_theme else replace(piece, source=change(piece.source, random)) for piece in pieces
    ]


def baseline(rows, columns, way):
    """The log ratio of the lengths, plus a great deal if the pitch classes fit best in another key."""
    ones, others = ([symbols_of(piece.source) for piece in side] for side in (rows, columns))
    values = np.abs(np.log([[len(one) / len(other) for other in others] for one in ones]))
    if way == "key":
        moved = np.array([[optimal_transposition(a.profile, b.profile) != 0 for b in others] for a in ones])
        values += 100 * moved
    names, works = (
        [tuple(getattr(piece, key) for piece in side) for side in (rows, columns)] for key in ("name", "work")
    )
    return DistanceMatrix(values, *names, way, row_works=works[0], column_works=works[1])


def theme_scores(pieces, way, pool):
    rows, columns = ([piece for piece in pieces if piece.is_theme == wanted] for wanted in (False, True))
    matrix = baseline(rows, columns, way) if isinstance(way, str) else compare(rows, columns, way, pool)
    return classify(matrix).scores


def group_row(name, pieces, way, pool):
    matrix = baseline(pieces, pieces, way) if isinstance(way, str) else compare(pieces, None, way, pool)
    starts = [list(cluster(matrix, None, K_MEDIANS, seed).scores.values()) for seed in range(STARTS)]
    found = np.mean(starts, axis=0), cluster(matrix).scores.values()
    return [name, *("{:.1f} / {:.1f} / {:.2f}".format(*scores) for scores in found)]


def main(folder):
    pieces = [replace(piece, source=piece.load()) for piece in gather(folder)[0]]
    moved, cut = ([changed(pieces, how, seed) for seed in range(DRAWS)] for how in (transposed, perturbed))
    print(f"{len(pieces)} pieces, {sum(piece.is_theme for piece in pieces)} of them themes\n")
    with worker_pool() as pool:
        rows = [
            [
                name,
                PAPER_ACCURACY.get(name, ""),
                *(f"{value:.3f}" for value in theme_scores(pieces, way, pool).values()),
                *(
                    f"{np.mean([theme_scores(draw, way, pool)['accuracy'] for draw in draws]):.3f}"
                    for draws in (moved, cut)
                ),
            ]
            for name, way in WAYS.items()
        ]
        print_table(
            [
                "Method",
                "Paper",
                "Accuracy",
                "Precision",
                "Recall",
                "F",
                "Transposed",
                "Also cut and rescaled",
            ],
            rows,
        )
        print("\nDistinct groups / pieces right / adjusted Rand (the paper: 11.8 of 18 / 68 of 102)\n")
        rows = [
            group_row(name + label, chosen, WAYS[name], pool)
            for name in ("PPM", "alignment", "length alone", "key and length")
            for label, chosen in (("", pieces), (", transposed", moved[0]))
        ]
        print_table(["Method", f"k-medians, mean of {STARTS} starts", "PAM"], rows)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(sys.argv[1])
    else:
        main(CORPORA / "variations")
        print_themes()
        print_performances()

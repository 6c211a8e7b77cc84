"""Sorting pieces into groups around central pieces."""

from dataclasses import dataclass

import numpy as np

from particella.core.similarity.matrix import DECIMALS, CsvTable, DistanceMatrix
from particella.core.similarity.medoids import Pam, k_medians, mean_silhouette, nearest_centres, pam
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import ParticellaError, Progress, no_progress

PAM, K_MEDIANS = "pam", "k-medians"
ALGORITHMS = {PAM: "PAM", K_MEDIANS: "k-medians"}
MOST_GROUPS_TRIED = 40


@dataclass(frozen=True, eq=False)
class Clustering:
    matrix: DistanceMatrix
    centres: Ints  # the row of each group's central piece, in rising order
    groups: Ints  # of each row, counted from 0

    @property
    def scores(self) -> dict[str, float]:
        """The paper's two counts and the adjusted Rand index, if the pieces come from several works."""
        if not _work_count(self.matrix):
            return {}
        works = np.unique(self.matrix.row_works, return_inverse=True)[1]
        return {
            "distinct groups": len(set(works[self.centres].tolist())),
            "pieces right": int(np.count_nonzero(works[self.centres][self.groups] == works)),
            "adjusted Rand": adjusted_rand(self.groups, works),
        }

    def table(self) -> CsvTable:
        """A row for each piece, group by group, from the centre outwards."""
        names, centres = self.matrix.rows, self.centres[self.groups]
        apart = self.matrix.values[np.arange(len(names)), centres].round(DECIMALS)
        return ["file", "group", "centre", "distance", "title"], [
            [
                names[row],
                int(self.groups[row]) + 1,
                names[centres[row]],
                float(apart[row]),
                self.matrix.title_of(names[row]),
            ]
            for row in np.lexsort((apart, self.groups))
        ]


def cluster(
    matrix: DistanceMatrix,
    groups: int | None = None,
    algorithm: str = PAM,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Clustering:
    """Sort the pieces into groups, each around a central piece.

    Without `groups`, there is one for each work or, failing that, as many as stand apart most clearly.
    `k-medians` is the paper's: it starts from pieces drawn by `seed`. PAM draws nothing.
    """
    matrix.require_all_pairs()
    values, count = np.ascontiguousarray(matrix.values.clip(0)), len(matrix.rows)
    if algorithm not in ALGORITHMS:
        raise ParticellaError(f"{algorithm!r} is not an algorithm; choose {' or '.join(ALGORITHMS)}.")
    if seed < 0:
        raise ParticellaError("the seed must be 0 or more.")
    if groups is None:
        groups = _work_count(matrix) or _clearest_count(values, progress)
    if groups not in range(1, count + 1):
        raise ParticellaError(f"the number of groups must be from 1 to the number of pieces, {count:,}.")
    if algorithm == PAM:
        found = pam(values, int(groups))
    else:
        found = k_medians(values, np.random.default_rng(seed).choice(count, groups, replace=False))
    centres, group_of = np.unique(found[nearest_centres(values, found)], return_inverse=True)
    return Clustering(matrix, centres, group_of)


def adjusted_rand(one: Ints, other: Ints) -> float:
    """The adjusted Rand index of two groupings.

    1 when two groupings put the same pairs together, and 0 when they agree by chance alone.
    """

    def pairs_within(labels: Ints) -> int:
        sizes = np.unique(labels, return_counts=True)[1]
        return int(sizes @ (sizes - 1)) // 2

    first, second, both = map(pairs_within, (one, other, one * (other.max() + 1) + other))
    by_chance = first * second / max(len(one) * (len(one) - 1) // 2, 1)
    room = (first + second) / 2 - by_chance
    return (both - by_chance) / room if room else 1.0


def _work_count(matrix: DistanceMatrix) -> int:
    """The number of works if there are several, and otherwise 0."""
    count = len(set(matrix.row_works))
    return count if count > 1 else 0


def _clearest_count(values: Floats, progress: Progress) -> int:
    """The number of groups with the best mean silhouette."""
    clearness = {}
    counts = range(2, min(len(values) - 1, MOST_GROUPS_TRIED) + 1)
    search = Pam(values, MOST_GROUPS_TRIED)
    for count in counts:
        progress(count - 2, len(counts))
        search.grow_to(count)
        if len(search.centres) < count:
            break
        search.swap()
        clearness[count] = mean_silhouette(values, nearest_centres(values, np.array(search.centres)))
    return max(clearness, key=clearness.__getitem__, default=1)

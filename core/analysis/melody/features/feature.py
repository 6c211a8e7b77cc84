"""A feature, and the sums over groups of notes that many are made of."""

from typing import NamedTuple

import numpy as np

from particella.core.support.arrays import Floats, Ints, Mask, distinct

USUAL_NOTES = 2000  # counts over a longer excerpt are scaled down to this many notes
SIDES = ("before", "after")


class Feature(NamedTuple):
    aspect: str  # of the music; a note's reasons are told by aspect
    name: str
    values: Floats | Mask  # for each row of the graph


def greatest(group: Ints, values: Floats | Ints) -> Floats:
    result: Floats = np.full(group.max() + 1, values.min(), dtype=values.dtype)
    np.maximum.at(result, group, values)
    return result


def log_count(group: Ints) -> Floats:
    return np.log(np.minimum(np.bincount(group), 40).astype(np.float32))


def log_kinds(group: Ints, values: Ints | Floats) -> Floats:
    """For each row, the logarithm of how many different values its group has, in whole numbers."""
    limit = int(values.max()) + 1
    return log_count(distinct(group * limit + values.astype(np.int64)) // limit)[group]

"""Names for the array types, and the few index tricks that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def run_starts(*columns: NDArray[Any]) -> Mask:
    """True at each row that differs from the row before in any column."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def concatenated_ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges [first, first + length), one after another."""
    ends = np.cumsum(lengths)
    indices: Ints = np.repeat(firsts - (ends - lengths), lengths)
    indices += np.arange(len(indices))
    return indices

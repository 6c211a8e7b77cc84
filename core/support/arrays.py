"""Names for the array types, and the few index tricks that several modules share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
BATCH_ROWS = 2**16


def run_starts(*columns: NDArray[Any]) -> Mask:
    """True at each row that differs from the row before in any column."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_ends(*columns: NDArray[Any]) -> Mask:
    """True at each row that differs from the row after in any column, and at the last."""
    return np.roll(run_starts(*columns), -1)


def distinct(*columns: ArrayLike) -> Ints:
    """The values that occur in any column, rising. `np.unique` would load `numpy.ma`, which takes 15 ms."""
    values = np.sort(np.concatenate(columns))
    return np.asarray(values[run_starts(values)])


def is_among(values: Ints, others: Ints) -> Mask:
    """Whether each value is one of the others. `np.isin` is several times slower, and may load `numpy.ma`."""
    ordered = np.sort(others)
    return ordered.searchsorted(values) < ordered.searchsorted(values, "right")


def quantile(values: NDArray[Any], share: float = 0.5) -> float:
    """The value that this share of the others lie below. `np.quantile` would load `numpy.ma` too."""
    rank = min(int(share * len(values)), len(values) - 1)
    return float(np.partition(values, rank)[rank])


def concatenated_ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges [first, first + length), one after another."""
    ends = np.cumsum(lengths)
    indices: Ints = np.repeat(firsts - (ends - lengths), lengths)
    indices += np.arange(len(indices))
    return indices


def batches(stop: int, first: int = 0) -> Iterator[slice]:
    """The rows [first, stop) in slices. On a million rows, fresh memory costs more than the arithmetic."""
    return (slice(row, min(row + BATCH_ROWS, stop)) for row in range(first, stop, BATCH_ROWS))


def moving_mean(rows: Floats, reach: int) -> Floats:
    """Each row as the mean of itself and so many on each side. Rows beyond the ends count as zeros."""
    sums = np.cumsum(np.pad(rows, ((reach + 1, reach), (0, 0))), axis=0)
    return np.asarray((sums[2 * reach + 1 :] - sums[: len(rows)]) / (2 * reach + 1))


def combined_over_spans(combine: np.ufunc, firsts: Ints, stops: Ints, values: Ints) -> Ints:
    """At each step, `combine` (maximum or bitwise or) of 0 and the values whose [first, stop) holds it.

    Any span is two overlapping blocks whose size is a power of two. Going from large blocks to small,
    each hands its value down to its two halves.
    """
    combined = np.zeros(stops.max(), dtype=values.dtype)
    levels = np.frexp(stops - firsts)[1] - 1
    for level in range(levels.max(), -1, -1):
        size, spans = 1 << level, np.flatnonzero(levels == level)
        combined[size:] = combine(combined[size:], combined[:-size])
        combine.at(combined, firsts[spans], values[spans])
        combine.at(combined, stops[spans] - size, values[spans])
    return combined


def log_probabilities(log_odds: Floats) -> Floats:
    """Each row, shifted so that its probabilities add up to 1."""
    shifted = log_odds - log_odds.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def logistic(log_odds: Floats) -> Floats:
    """The probability that each of these log odds stands for."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))

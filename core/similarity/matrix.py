"""Distances between named pieces, and the tree that orders them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from particella.core.arrays import Floats, Ints
from particella.core.errors import ParticellaError

Table = tuple[list[str], list[list[object]]]
"""A header and its rows."""

DECIMALS = 6


@dataclass(frozen=True, eq=False)
class DistanceMatrix:
    """`values[row, column]` is near 0 for the same music and near 1 for unrelated music."""

    values: Floats
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    method: str
    left_out: tuple[str, ...] = ()  # a sentence for each piece that could not be compared

    @cached_property
    def tree(self) -> Floats:
        """Complete linkage, in scipy's layout: a row (child, child, height, size) for each merge."""
        from scipy.cluster.hierarchy import linkage

        self.require_all_pairs()
        if len(self.rows) < 2:
            return np.empty((0, 4))
        merges: Floats = linkage(self.values[np.triu_indices(len(self.rows), 1)].clip(0), "complete")
        return merges

    @cached_property
    def order(self) -> Ints:
        """The tree's leaves from left to right, which puts like pieces side by side."""
        from scipy.cluster.hierarchy import leaves_list

        return leaves_list(self.tree) if len(self.tree) else np.arange(len(self.rows))

    def require_all_pairs(self) -> None:
        if self.rows != self.columns:
            raise ParticellaError("grouping needs the distances of one set of pieces among themselves.")

    def take(self, rows: Ints, columns: Ints) -> "DistanceMatrix":
        row_names, column_names = tuple(self.rows[i] for i in rows), tuple(self.columns[i] for i in columns)
        values = self.values[np.ix_(rows, columns)]
        return DistanceMatrix(values, row_names, column_names, self.method, self.left_out)

    def table(self) -> Table:
        lines = zip(self.rows, self.values.round(DECIMALS).tolist(), strict=True)
        return ["file", *self.columns], [[name, *values] for name, values in lines]

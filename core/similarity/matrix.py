"""Distances between named pieces, and the tree that orders them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from particella.core.similarity.linkage import complete_linkage, leaf_order
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import ParticellaError

CsvTable = tuple[list[str], Iterable[Sequence[object]]]
"""A header and its rows."""

DECIMALS = 6


@dataclass(frozen=True, eq=False, repr=False)
class DistanceMatrix:
    """The distances between named pieces.

    `values[row, column]` is near 0 for the same music and near 1 for unrelated music.
    """

    values: Floats
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    method: str
    left_out: tuple[str, ...] = ()  # a sentence for each piece that could not be compared
    warnings: tuple[str, ...] = ()  # about damaged files that were compared all the same
    row_works: tuple[str, ...] = ()  # the work that each piece comes from, where that is known
    column_works: tuple[str, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # what a reader should see, by name

    def title_of(self, name: str) -> str:
        return self.titles.get(name, name)

    def __repr__(self) -> str:
        return f"<DistanceMatrix by {self.method}: {len(self.rows):,} × {len(self.columns):,} pieces>"

    @cached_property
    def tree(self) -> Floats:
        """Complete linkage, in SciPy's layout: a row (child, child, height, size) for each merge."""
        self.require_all_pairs()
        return complete_linkage(self.values)

    @cached_property
    def order(self) -> Ints:
        """The tree's leaves from left to right, which puts like pieces side by side."""
        return leaf_order(self.tree)

    @cached_property
    def is_mutual(self) -> bool:
        """Whether these are the distances within one set, and not between two with the same names."""
        return self.rows == self.columns and not self.values.diagonal().any()

    def require_all_pairs(self) -> None:
        if not self.is_mutual:
            raise ParticellaError("grouping needs the distances of one set of pieces among themselves.")

    def take(self, rows: Ints, columns: Ints) -> "DistanceMatrix":
        def chosen(labels: tuple[str, ...], places: Ints) -> tuple[str, ...]:
            return tuple(labels[place] for place in places) if labels else ()

        return replace(
            self,
            values=self.values[np.ix_(rows, columns)],
            rows=chosen(self.rows, rows),
            columns=chosen(self.columns, columns),
            row_works=chosen(self.row_works, rows),
            column_works=chosen(self.column_works, columns),
        )

    def table(self) -> CsvTable:
        lines = zip(self.rows, self.values, strict=True)
        return ["file", *self.columns], ([name, *values.round(DECIMALS).tolist()] for name, values in lines)


def scores_table(scores: dict[str, float]) -> CsvTable:
    names = [name.lower().replace(" ", "_") for name in scores]
    return names, [[round(value, DECIMALS) for value in scores.values()]]


def scores_sentence(scores: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {value:{'d' if isinstance(value, int) else '.3f'}}" for name, value in scores.items()
    )

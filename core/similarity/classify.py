"""Giving each piece its nearest theme, and scoring that against the works that the pieces come from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from particella.core.similarity.matrix import DECIMALS, CsvTable, DistanceMatrix
from particella.core.support.arrays import Floats
from particella.core.support.errors import ParticellaError


@dataclass(frozen=True, eq=False)
class Classification:
    matrix: DistanceMatrix

    @property
    def nearest(self) -> dict[str, str]:
        """Each piece's theme. Of themes that tie, the first."""
        themes = (self.matrix.columns[column] for column in self.matrix.values.argmin(axis=1))
        return dict(zip(self.matrix.rows, themes, strict=True))

    @cached_property
    def works(self) -> list[str]:
        """The works of the themes; none unless there are several and every piece belongs to one."""
        works = list(dict.fromkeys(self.matrix.column_works))
        return works if len(works) > 1 and set(self.matrix.row_works) <= set(works) else []

    @cached_property
    def confusion(self) -> Floats:
        """How many pieces of each work (row) went to each work (column). Themes that tie share a piece."""
        values, place = self.matrix.values, {work: place for place, work in enumerate(self.works)}
        counts = np.zeros((len(place), len(place)))
        if place:
            rows, columns = np.nonzero(values == values.min(axis=1, keepdims=True))
            true, given = (
                np.array([place[work] for work in works])
                for works in (self.matrix.row_works, self.matrix.column_works)
            )
            np.add.at(counts, (true[rows], given[columns]), 1 / np.bincount(rows)[rows])
        return counts

    @property
    def scores(self) -> dict[str, float]:
        """How well the pieces found their own works.

        Precision and recall are means over the works that have variations; F is their harmonic mean.
        """
        if not self.works:
            return {}
        right, true, given = self.confusion.diagonal(), self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        precision = float((right / np.where(given > 0, given, 1))[true > 0].mean())
        recall = float((right[true > 0] / true[true > 0]).mean())
        return {
            "accuracy": float(right.sum() / true.sum()),
            "precision": precision,
            "recall": recall,
            "F": 2 * precision * recall / (precision + recall or 1),
        }

    def table(self) -> CsvTable:
        """A row for each piece. Where the works are known, `right` says whether it found its own."""
        matrix, rows = self.matrix, []
        for row, (name, values) in enumerate(zip(matrix.rows, matrix.values, strict=True)):
            column = int(values.argmin())
            cells = [name, matrix.columns[column], round(float(values[column]), DECIMALS)]
            if self.works:
                cells.append("yes" if matrix.row_works[row] == matrix.column_works[column] else "no")
            rows.append([*cells, matrix.title_of(name)])
        return ["file", "theme", "distance", *(["right"] if self.works else []), "title"], rows

    def confusion_table(self) -> CsvTable:
        lines = zip(self.works, self.confusion.round(2).tolist(), strict=True)
        return ["work", *self.works], [[work, *(f"{count:g}" for count in counts)] for work, counts in lines]


def classify(matrix: DistanceMatrix) -> Classification:
    """The nearest theme of each row, the themes being the columns."""
    if matrix.is_mutual and len(matrix.rows) > 1:
        raise ParticellaError(
            "each piece would be its own nearest theme; give the themes apart from the pieces."
        )
    return Classification(matrix)

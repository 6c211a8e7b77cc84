"""A way of measuring distance, with its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from particella.core.model.score import Score
from particella.core.similarity.alignment import alignment_distances
from particella.core.similarity.ncd import ncd_distances
from particella.core.similarity.streams import PitchStreams, streams_of
from particella.core.similarity.symbols import Symbols, check_median, symbols_of
from particella.core.support.arrays import Floats
from particella.core.support.errors import ParticellaError

ALIGNMENT = "alignment"
METHODS = {ALIGNMENT: "Alignment (any key)", "ppm": "NCD with PPM", "bzip2": "NCD with bzip2"}

Sketch = PitchStreams | Symbols
"""All that a method needs of a piece."""


@dataclass(frozen=True)
class Comparison:
    method: str = ALIGNMENT
    median: int = 1
    oti: bool = False
    trim: bool = True

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ParticellaError(f"{self.method!r} is not a method; the methods are {', '.join(METHODS)}.")
        check_median(self.median)
        if self.method == ALIGNMENT and (self.median > 1 or self.oti or not self.trim):
            raise ParticellaError(
                "the median filter, OTI and trimming apply only to the methods ppm and bzip2."
            )

    def sketch(self, score: Score) -> Sketch:
        return streams_of(score) if self.method == ALIGNMENT else symbols_of(score, self.trim)

    def to_themes(self, queries: Sequence[Any], themes: Sequence[Any]) -> Floats:
        """The distance of each query (row) to each theme (column), from their sketches."""
        if self.method == ALIGNMENT:
            return alignment_distances(queries, themes)
        return ncd_distances(queries, themes, self.method, self.median, self.oti)

    def mutual(self, rows: Sequence[Any], columns: Sequence[Any]) -> Floats:
        """The distance of each row to each column.

        The same whichever piece comes first: compression is averaged over both orders.
        """
        forward = self.to_themes(rows, columns)
        if self.method == ALIGNMENT:
            return forward
        return np.add(forward, (forward if rows is columns else self.to_themes(columns, rows)).T) / 2

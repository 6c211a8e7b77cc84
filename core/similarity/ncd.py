"""The normalised compression distance between sequences of indices (the paper's section 3.3)."""

import bz2
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from particella.core.arrays import Floats
from particella.core.similarity.symbols import Symbols, optimal_transposition

PPM_ORDER = 6
PPM_MEMORY_BYTES = 16 * 2**20


def _ppm_size(data: bytes) -> int:
    """PPMd variant I stands in for the paper's PPMZ."""
    import pyppmd

    encoder = pyppmd.Ppmd8Encoder(PPM_ORDER, PPM_MEMORY_BYTES)
    return len(encoder.encode(data)) + len(encoder.flush())


COMPRESSORS: dict[str, Callable[[bytes], int]] = {
    "ppm": _ppm_size,
    "bzip2": lambda data: len(bz2.compress(data, 9)),
}


def ncd_distances(
    queries: Sequence[Symbols], themes: Sequence[Symbols], compressor: str, median: int, oti: bool
) -> Floats:
    """[query, theme], with the theme compressed first."""
    size = COMPRESSORS[compressor]

    @cache
    def alone(piece: Symbols, up: int) -> tuple[bytes, int]:
        data = piece.indices(median, up).tobytes()
        return data, size(data)

    def ncd(query: tuple[bytes, int], theme: tuple[bytes, int]) -> float:
        return (size(theme[0] + query[0]) - min(query[1], theme[1])) / max(query[1], theme[1])

    distances = np.empty((len(queries), len(themes)))
    for row, query in zip(distances, queries, strict=True):
        ups = (optimal_transposition(query.profile, theme.profile) if oti else 0 for theme in themes)
        row[:] = [ncd(alone(query, up), alone(theme, 0)) for up, theme in zip(ups, themes, strict=True)]
    return distances

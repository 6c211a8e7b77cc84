"""The normalised compression distance between sequences of indices (the paper's section 3.3)."""

import bz2
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from particella.core.arrays import Floats
from particella.core.similarity.symbols import Symbols, optimal_transposition

PPM_ORDER = 6
PPM_MEMORY_BYTES = 16 * 2**20


def _ppm_sizes(texts: Iterable[bytes]) -> Iterator[int]:
    """PPMd variant I stands in for the paper's PPMZ."""
    from pyppmd import Ppmd8Encoder

    for text in texts:
        encoder = Ppmd8Encoder(PPM_ORDER, PPM_MEMORY_BYTES)
        yield len(encoder.encode(text)) + len(encoder.flush())


def _bzip2_sizes(texts: Iterable[bytes]) -> Iterator[int]:
    return (len(bz2.compress(text, 9)) for text in texts)


COMPRESSORS = {"ppm": _ppm_sizes, "bzip2": _bzip2_sizes}


def ncd_distances(
    queries: Sequence[Symbols], themes: Sequence[Symbols], compressor: str, median: int, oti: bool
) -> Floats:
    """[query, theme], with the theme compressed first."""

    def sizes(texts: Iterable[bytes]) -> Floats:
        return np.fromiter(COMPRESSORS[compressor](texts), float)

    theme_texts = [theme.indices(median).tobytes() for theme in themes]
    theme_sizes = sizes(theme_texts)
    distances = np.empty((len(queries), len(themes)))
    for row, query in zip(distances, queries, strict=True):
        ups = [optimal_transposition(query.profile, theme.profile) if oti else 0 for theme in themes]
        texts = {up: query.indices(median, up).tobytes() for up in set(ups)}
        size_of = dict(zip(texts, sizes(texts.values()).tolist(), strict=True))
        alone = np.array([size_of[up] for up in ups])
        together = sizes(theme + texts[up] for theme, up in zip(theme_texts, ups, strict=True))
        row[:] = (together - np.minimum(alone, theme_sizes)) / np.maximum(alone, theme_sizes)
    return distances

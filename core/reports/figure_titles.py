"""The titles of pieces, as short as a figure can print them."""

import re
from collections.abc import Sequence

from particella.core.formats.reading import SUFFIXES
from particella.core.similarity.matrix import DistanceMatrix

SUFFIX = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})(?=,|$)", re.IGNORECASE)


def without_suffixes(titles: Sequence[str]) -> list[str]:
    """The titles without the suffixes of file names, unless only those tell them apart."""
    stems = [SUFFIX.sub("", title) for title in titles]
    return stems if len(set(stems)) == len(set(titles)) else list(titles)


def matrix_titles(matrix: DistanceMatrix) -> tuple[list[str], list[str]]:
    """Titles of rows and columns, less a file or folder that all share."""
    names = [matrix.title_of(name) for name in (*matrix.rows, *matrix.columns)]
    while (head := re.match(r".*?(, |/)", names[0])) and all(name.startswith(head[0]) for name in names):
        names = [name[head.end() :] for name in names]
    titles = without_suffixes(names)
    return titles[: len(matrix.rows)], titles[len(matrix.rows) :]

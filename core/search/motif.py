"""A motif's occurrences in one piece, for scripts and for the files that a search has found."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from particella.core.analysis.motifs.finding import Variants, find_occurrences
from particella.core.analysis.motifs.occurrence import Occurrence, notes_of_all
from particella.core.analysis.motifs.query import FEWEST_IN_A_MOTIF, Query, motif_of_score, parse_query
from particella.core.model.score import Score
from particella.core.search.matches import Match
from particella.core.support.errors import ParticellaError, Progress, no_progress


def motif(
    piece: Score,
    query: str | Score | Query | ArrayLike,
    *,
    inverted: bool = False,
    augmented: bool = False,
    rhythm: bool = False,
    progress: Progress = no_progress,
) -> list[Occurrence]:
    """Every statement of a motif in a piece, in order of time, with doublings as one.

    The query is typed notes, a score that holds the motif, or indices or a mask of the piece's notes.
    """
    variants = Variants(inverted, augmented, rhythm)
    if isinstance(query, str):
        query = parse_query(query)
    elif isinstance(query, Score):
        query = motif_of_score(query)
    if isinstance(query, Query):
        return find_occurrences(piece, query, variants, progress)
    try:
        notes = np.arange(len(piece))[np.asarray(query, dtype=None if np.size(query) else int)].ravel()
    except IndexError:
        raise ParticellaError(
            "a motif is typed notes, a score, or indices or a mask of the piece's notes."
        ) from None
    return find_occurrences(piece, notes, variants, progress)


def occurrences_of_match(
    score: Score, match: Match, query: Query, progress: Progress = no_progress
) -> list[Occurrence]:
    """All the statements of a query in a file that it matched.

    A sung query may be too rough to find the matched passage as a motif. Then that passage is the motif.
    """
    matched = np.flatnonzero(match.notes_in(score))
    found = find_occurrences(score, query, progress=progress)
    if len(matched) >= FEWEST_IN_A_MOTIF and not notes_of_all(score, found)[matched].any():
        semitones = match.transposition
        own = find_occurrences(score, matched, progress=progress)
        return [replace(each, transposition=each.transposition + semitones) for each in own]
    return found

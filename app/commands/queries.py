"""The argument QUERY of `search` and `motif`: typed notes, a file or a folder of files."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from particella.app.commands.messages import UsageError, warn
from particella.core.analysis.motifs import query as queries
from particella.core.analysis.motifs.query import EXAMPLE, Query, parse_query
from particella.core.formats.finding import find_pieces
from particella.core.formats.reading import SUFFIXES, read
from particella.core.model.score import Score
from particella.core.support.errors import ParticellaError, concerning


class Purpose(NamedTuple):
    """How a command takes a query from a piece, and how long it may be."""

    of_score: Callable[[Score], Query]
    most_notes: int
    check: Callable[[Query], None]


SEARCH = Purpose(queries.query_of_score, queries.MAX_NOTES, Query.check_length)
MOTIF = Purpose(
    queries.motif_of_score, queries.MOST_IN_A_MOTIF, lambda query: queries.check_motif_length(len(query))
)


def add_query_argument(parser: ArgumentParser) -> None:
    about = f'a MIDI file or a score, a folder of them, or notes such as "{EXAMPLE}"'
    parser.add_argument("query", nargs="+", metavar="QUERY", help=about)


def queries_from(args: Namespace, purpose: Purpose) -> tuple[dict[str, Query], int]:
    """The queries by name, and the exit status, which is 1 if a file gave none."""
    text = " ".join(args.query)
    if not os.path.exists(text) and not text.lower().endswith(SUFFIXES):  # noqa: PTH110 (Path raises on long text)
        try:
            query = parse_query(text)
            purpose.check(query)
        except ParticellaError as error:
            raise UsageError(error) from None
        return {text: query}, 0
    found, status = {}, 0
    for name, path in find_pieces(text).items():
        try:
            found[name] = _query_in(name, path, purpose)
        except ParticellaError as error:
            warn(error)
            status = 1
    return found, status


def _query_in(name: str, path: Path, purpose: Purpose) -> Query:
    score = read(path, name=name)
    with concerning(name):
        query = purpose.of_score(score)
        opening = query.opening(purpose.most_notes)
        purpose.check(opening)
    for warning in score.warnings:
        warn(f"{name}: {warning}")
    if len(query) > len(opening):
        warn(f"{name}: the query is the first {len(opening)} of its {len(query):,} notes.")
    return opening

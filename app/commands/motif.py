"""The command `motif`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from particella.app.commands.inputs import piece_from
from particella.app.commands.messages import UsageError, warn_of_pieces, warnings_on
from particella.app.commands.options import add_reading_options, reading_from
from particella.app.commands.queries import MOTIF, add_query_argument, queries_from
from particella.app.commands.tables import tabulate_folder
from particella.app.commands.workers import add_worker_options
from particella.core.analysis.motifs.finding import Variants, check_variants, find_occurrences
from particella.core.analysis.motifs.query import Query
from particella.core.formats.reading import read
from particella.core.model.score import Reading, Score
from particella.core.reports.csv_text import save_csv, write_csv, write_rows
from particella.core.reports.occurrences import (
    OCCURRENCE_HEADER,
    is_figure,
    occurrence_rows,
    save_occurrences,
)
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.parallel import item_progress

Row = tuple[object, ...]


def motif_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="FILE", help="a piece, a project, or a folder searched in depth"
    )
    add_query_argument(parser)
    parser.add_argument("--inverted", action="store_true", help="find it upside down too")
    parser.add_argument("--augmented", action="store_true", help="and in doubled or halved note values")
    parser.add_argument("--rhythm", action="store_true", help="and its rhythm with any pitches")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="save the table (.csv) or a figure (.pdf, .svg, .png)",
    )
    add_reading_options(parser)
    add_worker_options(parser)


def motif_command(args: Namespace) -> int:
    variants = Variants(args.inverted, args.augmented, args.rhythm)
    queries, status = queries_from(args, MOTIF)
    if not queries:
        return status
    try:
        for query in queries.values():
            check_variants(query, variants)
    except ParticellaError as error:
        raise UsageError(error) from None
    header = ["query", *OCCURRENCE_HEADER]
    if args.output and is_figure(args.output):
        return _draw(args, queries, variants) or status
    if args.input.is_dir():
        work = partial(_lines_of_file, queries, variants, reading_from(args))
        return tabulate_folder(args, (*header, "file"), work) or status
    score, _ = piece_from(args)
    rows = _rows(score, queries, variants)
    if args.output:
        save_csv(args.output, header, rows, [score.path])
    else:
        write_csv(sys.stdout, header, rows)
    return status


def _lines_of_file(
    queries: dict[str, Query], variants: Variants, reading: Reading, piece: tuple[str, Path]
) -> tuple[str, list[str]]:
    """The rows of a piece in a folder, and the warnings about its file."""
    name, path = piece
    score = replace(read(path, *reading, progress=item_progress, name=name), name=name)
    lines = io.StringIO()
    write_rows(lines, [(*row, name) for row in _rows(score, queries, variants, item_progress)])
    return lines.getvalue(), warnings_on(name, score, score.warnings)


def _rows(
    score: Score, queries: dict[str, Query], variants: Variants, progress: Progress = no_progress
) -> list[Row]:
    with concerning(score.name):
        return [
            (title, *row)
            for title, query in queries.items()
            for row in occurrence_rows(score, find_occurrences(score, query, variants, progress))
        ]


def _draw(args: Namespace, queries: dict[str, Query], variants: Variants) -> int:
    if args.input.is_dir() or len(queries) > 1:
        raise UsageError("a figure shows one motif in one piece.")
    [(title, query)] = queries.items()
    score, _ = piece_from(args)
    with concerning(score.name):
        found = find_occurrences(score, query, variants)
    return warn_of_pieces(save_occurrences(score, found, args.output, title))

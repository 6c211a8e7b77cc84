"""The commands `notes` and `windows`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TextIO

from particella.app.commands.inputs import is_project, reduction_from
from particella.app.commands.messages import UsageError, warn, warnings_on
from particella.app.commands.options import add_piece_options, method_from
from particella.app.commands.workers import add_worker_options, pool_from, progress_line
from particella.core.formats.finding import find_pieces
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction
from particella.core.reports import tables
from particella.core.reports.csv_text import csv_file, write_csv
from particella.core.support.errors import ParticellaError, concerning

Header = Callable[[Recipe], tuple[str, ...]]
Lines = Callable[[Reduction, str], Iterator[str]]
RowsOfPiece = Callable[[tuple[str, Path]], tuple[str, list[str]]]  # from its name and path; with warnings


def notes_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a file, or a folder searched in depth")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the table as a file")
    add_piece_options(parser)
    add_worker_options(parser)


def notes_command(args: Namespace) -> int:
    return _tabulate(args, tables.note_header, tables.note_lines)


def windows_command(args: Namespace) -> int:
    if not is_project(args.input) and not method_from(args).recipe.entropy_measures:  # a project has its own
        raise UsageError(tables.NO_WINDOWS)
    return _tabulate(args, tables.window_header, tables.window_lines)


def _tabulate(args: Namespace, header: Header, lines: Lines) -> int:
    if args.input.is_dir():
        method = method_from(args)
        return tabulate_folder(args, header(method.recipe), partial(_rows_of, method, lines))
    reduction = reduction_from(args, args.input)
    with concerning(args.input.name):
        rows = lines(reduction, reduction.score.name)
    with _output(args, args.input, *reduction.score.input_paths) as stream:
        write_csv(stream, header(reduction.recipe), ())
        stream.writelines(rows)
    return 0


def tabulate_folder(args: Namespace, header: tuple[str, ...], work: RowsOfPiece) -> int:
    """Print or save one table for all the pieces in `args.input`, and return the exit status."""
    status = 0
    pieces = {name: path.absolute() for name, path in find_pieces(args.input).items()}
    with (
        pool_from(args) as pool,
        _output(args, *pieces.values()) as stream,
        progress_line("Files") as progress,
    ):
        write_csv(stream, header, ())
        for outcome in pool.map(work, list(pieces.items()), progress, name=lambda piece: piece[0]):
            if isinstance(outcome, ParticellaError):
                warn(outcome)
                status = 1
                continue
            rows, warnings = outcome
            for warning in warnings:
                warn(warning)
            stream.write(rows)
    return status


def _rows_of(method: Method, lines: Lines, piece: tuple[str, Path]) -> tuple[str, list[str]]:
    from particella.core.support.parallel import item_progress  # one file starts 20 ms sooner without it

    name, path = piece
    reduction = method.apply(path, item_progress, name)
    with concerning(name):
        rows = "".join(lines(reduction, name))
    return rows, warnings_on(name, reduction.score, reduction.all_warnings)


def _output(args: Namespace, *inputs: Path | None) -> AbstractContextManager[TextIO]:
    return (
        csv_file(args.output, (*inputs, vars(args).get("recipe"))) if args.output else nullcontext(sys.stdout)
    )

"""The command `harmony`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from particella.app.commands.inputs import piece_from
from particella.app.commands.messages import UsageError, warnings_on
from particella.app.commands.options import add_reading_options, add_version_option, reading_from
from particella.app.commands.tables import tabulate_folder
from particella.app.commands.workers import add_worker_options
from particella.core.analysis.harmony.estimate import harmony
from particella.core.formats.reading import read
from particella.core.model.score import Reading
from particella.core.reports.csv_text import write_csv, write_rows
from particella.core.reports.harmony import HARMONY_COLUMNS, harmony_rows, is_roman_text, save_harmony
from particella.core.support.errors import concerning
from particella.core.support.parallel import item_progress


def harmony_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a file, a project, or a folder searched in depth"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="save as .csv, or as RomanText (.rntxt)"
    )
    add_version_option(parser)
    add_reading_options(parser)
    add_worker_options(parser)


def harmony_command(args: Namespace) -> int:
    if args.input.is_dir():
        if args.output and is_roman_text(args.output):
            raise UsageError("a RomanText file holds one piece; for a folder, save a .csv file.")
        return tabulate_folder(args, HARMONY_COLUMNS, partial(_rows_of, reading_from(args)))

    score, corrections = piece_from(args)
    with concerning(args.input.name):
        found = harmony(score, corrections)
    if args.output:
        save_harmony(found, args.output)
    else:
        write_csv(sys.stdout, HARMONY_COLUMNS, harmony_rows(found, score.name))
    return 0


def _rows_of(reading: Reading, piece: tuple[str, Path]) -> tuple[str, list[str]]:
    name, path = piece
    score, rows = read(path, *reading, progress=item_progress, name=name), io.StringIO()
    with concerning(name):
        write_rows(rows, harmony_rows(harmony(score, progress=item_progress), name))
    return rows.getvalue(), warnings_on(name, score, score.warnings)

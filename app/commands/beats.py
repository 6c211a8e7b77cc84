"""The command `beats`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from particella.app.commands.inputs import piece_from
from particella.app.commands.messages import warnings_on
from particella.app.commands.options import add_reading_options, reading_from
from particella.app.commands.tables import tabulate_folder
from particella.app.commands.workers import add_worker_options
from particella.core.formats.reading import read
from particella.core.model.score import Reading
from particella.core.reports.beats import BEAT_COLUMNS, beat_rows, save_beats
from particella.core.reports.csv_text import write_csv, write_rows
from particella.core.support.errors import concerning
from particella.core.support.parallel import item_progress


def beats_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a file, a project, or a folder searched in depth"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the table as a file")
    add_reading_options(parser)
    add_worker_options(parser)


def beats_command(args: Namespace) -> int:
    if args.input.is_dir():
        return tabulate_folder(args, BEAT_COLUMNS, partial(_rows_of, reading_from(args)))
    score, _ = piece_from(args)
    if args.output:
        save_beats(score, args.output)
    else:
        with concerning(args.input.name):
            rows = beat_rows(score, score.name)
        write_csv(sys.stdout, BEAT_COLUMNS, rows)
    return 0


def _rows_of(reading: Reading, piece: tuple[str, Path]) -> tuple[str, list[str]]:
    name, path = piece
    score, rows = read(path, *reading, progress=item_progress, name=name), io.StringIO()
    with concerning(name):
        write_rows(rows, beat_rows(score, name))
    return rows.getvalue(), warnings_on(name, score, score.warnings)

"""`reduce`: a file to a file, or a folder to a folder."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from particella.app.commands.inputs import is_project, reduction_from
from particella.app.commands.messages import UsageError, warn
from particella.app.commands.options import (
    add_export_options,
    add_piece_options,
    export_options_from,
    method_from,
)
from particella.app.commands.workers import add_worker_options, announced, pool_from, progress_line
from particella.core.reduction.export import EXPORT_FORMATS, USUAL_FORMAT, ExportFormat, format_of
from particella.core.support import file_kinds
from particella.core.support.errors import ParticellaError
from particella.core.support.files import check_output


def reduce_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a piece, a project or a folder")
    parser.add_argument(
        "-o", "--output", required=True, help="a folder, or a file whose ending chooses the format"
    )
    parser.add_argument("--format", choices=EXPORT_FORMATS, help="of a folder's exports (default: mid)")
    add_piece_options(parser)
    add_export_options(parser)
    add_worker_options(parser)
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="save a folder's CSV report, not print it"
    )
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="in a folder, also replace files that no folder run made from the same piece",
    )


def reduce_command(args: Namespace) -> int:
    names_a_folder = args.output.endswith(("/", os.sep))  # which Path forgets
    args.output = Path(args.output)
    is_piece = args.input.is_file() and not is_project(args.input)
    if args.input.is_dir() or (is_piece and (names_a_folder or args.output.is_dir())):
        return _reduce_folder(args)
    if args.report:
        raise UsageError("--report applies to a folder; for one piece the shares are printed.")
    if args.input.is_file() and names_a_folder:
        raise UsageError("a project's export is one file; give its name.")
    try:
        chosen = format_of(args.output)
    except ParticellaError as error:
        raise UsageError(error) from None
    if args.format not in (None, chosen.name):
        raise UsageError(
            f"--format applies to a folder; for one piece, end the output's name in .{args.format}."
        )
    _check_options_fit(args, chosen)
    reduction = reduction_from(args, args.input, counts_bars=chosen is not USUAL_FORMAT)
    for warning in reduction.save(args.output, export_options_from(args)):
        warn(f"{args.input.name}: {warning}")
    print(f"{args.input.name}: {reduction.summary}")
    return 0


def _check_options_fit(args: Namespace, chosen: ExportFormat) -> None:
    """Refuse a typed option that would be ignored. A project holds options for every format."""
    for name in export_options_from(args).to_dict():
        if name not in chosen.options:
            raise UsageError(f"--{name.replace('_', '-')} does not apply to {chosen.title}.")


def _reduce_folder(args: Namespace) -> int:
    # One file is reduced sooner without the machinery for many.
    from particella.core.batch.folder import reduce_each
    from particella.core.batch.report import REPORT_HEADER, FileStatus, Tally, report_rows
    from particella.core.reports.csv_text import save_csv, write_csv

    if args.report:
        check_output(args.report, file_kinds.CSV)
    chosen = EXPORT_FORMATS[args.format] if args.format else USUAL_FORMAT
    _check_options_fit(args, chosen)
    method, options, tally = method_from(args), export_options_from(args), Tally()
    with pool_from(args) as pool, progress_line("Reducing") as progress:
        reports = reduce_each(
            args.input, args.output, method, pool, progress, options, args.overwrite, chosen
        )
        rows = report_rows(list(announced(reports)), tally)
    if args.report:
        save_csv(args.report, REPORT_HEADER, rows, [args.recipe])
    else:
        write_csv(sys.stdout, REPORT_HEADER, rows)
    if tally.statuses[FileStatus.LEFT_ALONE]:
        warn("--overwrite replaces the files that were left alone, unless they lie inside the input folder.")
    print(tally, file=sys.stdout if args.report else sys.stderr)
    return int(tally.problems > 0)

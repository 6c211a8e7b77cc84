"""`evaluate`: a recipe against labelled melodies."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from particella.app.commands.messages import warn
from particella.app.commands.options import add_recipe_options, recipe_from
from particella.app.commands.workers import add_worker_options, pool_from, progress_line
from particella.core.reports.csv_text import write_csv
from particella.core.reports.evaluation import evaluate

HEADER = ("method", "melody_kept_percent", "other_removed_percent", "all_removed_percent", "f1")


def evaluate_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="pieces, and their labels.csv")
    add_recipe_options(parser)
    add_worker_options(parser)


def evaluate_command(args: Namespace) -> int:
    recipe = recipe_from(args)
    with pool_from(args) as pool, progress_line("Evaluating") as progress:
        evaluation = evaluate(args.folder, recipe, pool, progress)
    for problem in evaluation.problems:
        warn(problem)
    rows = [
        (
            row.method,
            *(f"{100 * share:.2f}" for share in (row.recall, row.other_removed, row.removed)),
            f"{row.f1:.3f}",
        )
        for row in evaluation.results
    ]
    write_csv(sys.stdout, HEADER, rows)
    first = evaluation.results[0]
    notes = f"{first.melody:,} melody notes, {first.other:,} others"
    print(f"{notes}; files used: {evaluation.file_count:,}", file=sys.stderr)
    return int(bool(evaluation.problems))

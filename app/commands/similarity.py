"""The commands `symbols`, `compare`, `classify`, `cluster` and `chart`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from particella.app.commands.inputs import is_project, opened_project
from particella.app.commands.messages import UsageError, doubts_on_bars, warn, warn_of_pieces
from particella.app.commands.options import add_piece_options, asks_to_reduce, bar_range, checked, method_from
from particella.app.commands.workers import add_worker_options, pool_from, progress_line
from particella.core.formats.reading import REFUSALS
from particella.core.reports.csv_text import save_csv, write_csv
from particella.core.similarity.charting.chart import chart_of, variation_set
from particella.core.similarity.classify import classify
from particella.core.similarity.cluster import ALGORITHMS, PAM, cluster
from particella.core.similarity.comparison import ALIGNMENT, METHODS, Comparison
from particella.core.similarity.distances import compare
from particella.core.similarity.listed_pieces import listed_pieces
from particella.core.similarity.match import MATCHED_BARS_HEADER, match
from particella.core.similarity.matrix import CsvTable, DistanceMatrix, scores_sentence, scores_table
from particella.core.similarity.pieces import Piece, gather
from particella.core.similarity.splitting import NAMED_EXAMPLE, Split, parse_split
from particella.core.similarity.symbols import PAPER_MEDIAN, check_median, symbols, symbols_table
from particella.core.support.documents import PROJECT_SUFFIX
from particella.core.support.errors import ParticellaError, concerning

INPUT_HELP = "a file, a project, or a folder searched in depth"
SPLIT_HELP = f"make a piece of each section of INPUT: markers, or 25,49, or '{NAMED_EXAMPLE}'"
NO_WORKS = "scores need several works: a folder for each, or a file for each with --split."


def symbols_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="FILE")
    parser.add_argument("--csv", action="store_true", help="a row a slice, with its bar and pitch classes")
    _add_index_options(parser)
    _add_shared_options(parser)


def compare_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=f"the rows: {INPUT_HELP}")
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER", help="the columns, or themes")
    parser.add_argument(
        "--match", action="store_true", help="list the bars that match, for two files or the sections of one"
    )
    _add_distance_options(parser)


def classify_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    themes_help = "by default, INPUT's files named theme…, or the first section of each split file"
    parser.add_argument("other", type=Path, nargs="?", metavar="THEMES", help=themes_help)
    parser.add_argument("--table", choices=("pieces", "scores", "confusion"), default="pieces")
    _add_distance_options(parser)


def cluster_options(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    parser.add_argument(
        "-k", "--groups", type=int, metavar="K", help="by default one a work, or else the clearest number"
    )
    parser.add_argument("--algorithm", choices=ALGORITHMS, default=PAM, help="k-medians is the paper's")
    parser.add_argument("--seed", type=int, metavar="N", help="draws the start of k-medians (default: 0)")
    parser.add_argument("--table", choices=("pieces", "scores"), default="pieces")
    _add_distance_options(parser)


def chart_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a folder of variations, a file to split, or a project"
    )
    theme_help = "by default, INPUT's file named theme…, or its first section"
    parser.add_argument("other", type=Path, nargs="?", metavar="THEME", help=theme_help)
    _add_split_option(parser)
    _add_shared_options(parser)


def symbols_command(args: Namespace) -> int:
    piece = _one_piece(args, args.input)
    score = piece.load()
    for warning in score.warnings:
        warn(f"{piece.name}: {warning}")
    if not args.csv and not args.output:
        with concerning(piece.name):
            sequence = symbols(score, args.median or 1, args.trim)
        print(" ".join(map(str, sequence.tolist())))
        return 0
    with concerning(piece.name):
        table = symbols_table(score, args.median or PAPER_MEDIAN, args.trim)
    _put(args, table, [piece])
    return 0


def compare_command(args: Namespace) -> int:
    if args.match:
        return _list_matching_bars(args)
    rows, columns, left_out = _pieces(args)
    matrix = _distances(args, rows, columns, left_out)
    _put(args, matrix.table(), [*rows, *(columns or ())])
    return int(bool(matrix.left_out))


def classify_command(args: Namespace) -> int:
    pieces, themes, left_out = _pieces(args)
    if themes is None:
        themes = [piece for piece in pieces if piece.is_theme]
        pieces = [piece for piece in pieces if not piece.is_theme]
        if not left_out and not (themes and pieces):
            raise UsageError("give the themes as THEMES, or keep files named theme… beside the variations.")
    result = classify(_distances(args, pieces, themes, left_out))
    table = result.confusion_table() if args.table == "confusion" else result.table()
    return _report(args, table, result.scores, result.matrix, [*pieces, *themes])


def cluster_command(args: Namespace) -> int:
    if args.seed is not None and (args.algorithm == PAM or args.seed < 0):
        raise UsageError("--seed takes 0 or more, and applies only to --algorithm k-medians.")
    pieces, left_out = gathered(args, args.input, args.split)
    if pieces and args.groups is not None and not 1 <= args.groups <= len(pieces):
        raise UsageError(f"-k must be from 1 to the number of pieces, {len(pieces):,}.")
    result = cluster(_distances(args, pieces, None, left_out), args.groups, args.algorithm, args.seed or 0)
    return _report(args, result.table(), result.scores, result.matrix, pieces)


def chart_command(args: Namespace) -> int:
    theme, variations = variation_set(*_pieces(args), keep_order=is_project(args.input))
    with progress_line("Charting") as progress:
        chart = chart_of(theme, variations, progress)
    _put(args, chart.table(), [theme, *variations])
    files = {row.score.path or row.name: row.score for row in (chart.theme, *chart.variations)}
    doubts = [f"{Path(file).name}: {one}" for file, score in files.items() for one in doubts_on_bars(score)]
    return warn_of_pieces((*chart.warnings, *doubts), chart.left_out)


def _add_shared_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the table as a file")
    parser.add_argument("--bars", type=bar_range, metavar="FIRST-LAST", help="use only these bars")
    add_piece_options(parser)
    parser.epilog = "Pieces are reduced first only if a recipe option, --keep or a voice option is given."


def _add_index_options(parser: ArgumentParser) -> None:
    parser.add_argument("--median", type=_median, metavar="N", help="filter the indices; the paper's N is 5")
    parser.add_argument(
        "--no-trim", dest="trim", action="store_false", help="let a note mark every slice that it touches"
    )


def _add_split_option(parser: ArgumentParser) -> None:
    parser.add_argument("--split", type=checked(parse_split), metavar="SECTIONS", help=SPLIT_HELP)


def _add_distance_options(parser: ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default=ALIGNMENT, help=f"default: {ALIGNMENT}")
    parser.add_argument("--oti", action="store_true", help="for ppm and bzip2, first move to one key")
    _add_split_option(parser)
    _add_index_options(parser)
    _add_shared_options(parser)
    add_worker_options(parser)


def _pieces_of_project(args: Namespace, path: Path, split: Split | None) -> list[Piece]:
    """Its list in Compare, with the names, the order and the themes that it has there."""
    if split or args.bars or asks_to_reduce(args):
        raise UsageError("a project has its own sections and recipe in Compare; change them in the window.")
    project = opened_project(args, path)
    if not project.pieces:
        raise ParticellaError(f"{path.name}: this project has no pieces in Compare.")
    warn_of_pieces(f"{path.name}: {warning}" for warning in project.warnings)
    return listed_pieces(project.pieces, project.reduction.recipe, project.reduction)


def gathered(args: Namespace, path: Path, split: Split | None = None) -> tuple[list[Piece], list[str]]:
    if is_project(path):
        return _pieces_of_project(args, path, split), []
    method = method_from(args)
    with concerning(path):
        path.stat()
    return gather(path, args.bars, split, method.reading, method if asks_to_reduce(args) else None)


def _one_piece(args: Namespace, path: Path) -> Piece:
    if path.is_dir():
        raise ParticellaError(f"{path}: this is a folder, not a file.")
    if is_project(path):
        raise ParticellaError(f"{path.name}: {REFUSALS[PROJECT_SUFFIX]}")
    return gathered(args, path)[0][0]


def _pieces(args: Namespace) -> tuple[list[Piece], list[Piece] | None, list[str]]:
    rows, left_out = gathered(args, args.input, args.split)
    return rows, gathered(args, args.other)[0] if args.other else None, left_out


def _comparison(args: Namespace) -> Comparison:
    try:
        return Comparison(args.method, args.median or 1, args.oti, args.trim)
    except ParticellaError as error:
        raise UsageError(error) from None


def _distances(
    args: Namespace, rows: list[Piece], columns: list[Piece] | None, left_out: list[str]
) -> DistanceMatrix:
    comparison = _comparison(args)
    with pool_from(args) as pool, progress_line("Comparing") as progress:
        matrix = compare(rows, columns, comparison, pool, progress, left_out)
    warn_of_pieces(matrix.warnings, matrix.left_out)
    return matrix


def _list_matching_bars(args: Namespace) -> int:
    has_sections = args.split or is_project(args.input)
    if not (args.other or has_sections) or _comparison(args).method != ALIGNMENT:
        raise UsageError("--match takes two files, or one with --split, and the method alignment.")
    if has_sections:
        return _match_sections(args)
    pieces = [_one_piece(args, path) for path in (args.input, args.other)]
    found = match(*(piece.load() for piece in pieces))
    print(found.describe(*(piece.name for piece in pieces)), file=sys.stderr)
    _put(args, found.table(), pieces)
    return 0


def _match_sections(args: Namespace) -> int:
    """Match the theme, which is OTHER or else the first section, with each other section."""
    theme, sections = variation_set(*_pieces(args))
    score, rows, left_out = theme.load(), [], []
    for section in sections:
        try:
            found = match(score, section.load())
        except ParticellaError as error:
            left_out.append(str(error))
            continue
        print(found.describe(theme.part or theme.name, section.part or section.name), file=sys.stderr)
        rows += [[*row, section.name, section.part] for row in found.table()[1]]
    _put(args, ([*MATCHED_BARS_HEADER, "file", "title"], rows), [theme, *sections])
    return warn_of_pieces((), left_out)


def _report(
    args: Namespace, table: CsvTable, scores: dict[str, float], matrix: DistanceMatrix, pieces: list[Piece]
) -> int:
    """Put out the table and the scores, and return the exit status.

    Standard output stays one table, so scores go beside it unless they are the table asked for.
    """
    if args.table != "pieces" and not scores:
        raise ParticellaError(NO_WORKS)
    _put(args, scores_table(scores) if args.table == "scores" else table, pieces)
    if scores and args.table != "scores":
        sys.stdout.flush()
        print(scores_sentence(scores), file=sys.stderr)
    return int(bool(matrix.left_out))


def _put(args: Namespace, table: CsvTable, pieces: Sequence[Piece]) -> None:
    if args.output:
        save_csv(args.output, *table, [args.recipe, *(piece.path for piece in pieces)])
    else:
        write_csv(sys.stdout, *table)


@checked
def _median(text: str) -> int:
    check_median(int(text) if text.isdecimal() else 0)
    return int(text)

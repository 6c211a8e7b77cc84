"""The command `figure`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from particella.app.commands.inputs import is_project, reduction_from
from particella.app.commands.messages import UsageError, warn_of_pieces
from particella.app.commands.options import add_piece_options, asks_to_reduce, bar_range, method_from
from particella.app.commands.similarity import SPLIT_HELP, gathered
from particella.app.commands.workers import add_worker_options, pool_from, progress_line
from particella.core.model.titles import heading_of
from particella.core.reduction.provenance import reading_settings
from particella.core.reports import figures
from particella.core.similarity.charting.chart import chart_of, variation_set
from particella.core.similarity.comparison import ALIGNMENT, METHODS, Comparison
from particella.core.similarity.distances import compare
from particella.core.similarity.pieces import Piece, piece_name, titles_of
from particella.core.similarity.splitting import parse_split
from particella.core.similarity.symbols import PAPER_MEDIAN, check_median
from particella.core.support.errors import ParticellaError

COMPARING = ("indices", *figures.MATRIX_KINDS, "chart")
# The options that only some kinds of figure take.
KINDS_OF = {
    "other": ("indices", "matrix", "chart"),
    "split": COMPARING,
    "median": ("indices", *figures.MATRIX_KINDS),
    **dict.fromkeys(("method", "oti", "jobs", "scheduler"), tuple(figures.MATRIX_KINDS)),
}


def figure_options(parser: ArgumentParser) -> None:
    kinds = figures.REDUCTION_KINDS | figures.MATRIX_KINDS | figures.CHART_KINDS
    parser.add_argument("input", type=Path, metavar="INPUT", help="a piece, or a folder of pieces to compare")
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER", help="a second piece, or the themes")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=".pdf, .svg or .png")
    parser.add_argument("--kind", choices=kinds, default="rolls", help="default: rolls")
    parser.add_argument(
        "--width", type=centimetres, default=figures.DEFAULT_WIDTH_CM, metavar="CM", help="default: 17"
    )
    parser.add_argument("--bars", type=bar_range, metavar="FIRST-LAST", help="show only these bars")
    group = parser.add_argument_group(
        "indices, matrix, tree and chart", "These reduce the pieces first only if a recipe option is given."
    )
    group.add_argument("--split", metavar="SECTIONS", help=SPLIT_HELP)
    group.add_argument("--method", choices=METHODS, help=f"the distance (default: {ALIGNMENT})")
    group.add_argument("--median", type=int, metavar="N", help="the filter's order (for indices: 5)")
    group.add_argument("--oti", action="store_const", const=True, help="for ppm and bzip2, move to one key")
    add_piece_options(parser)
    add_worker_options(parser)


def centimetres(text: str) -> float:
    return float(text.lower().removesuffix("cm").replace(",", "."))


def figure_command(args: Namespace) -> int:
    for option, kinds in KINDS_OF.items():
        if getattr(args, option) is not None and args.kind not in kinds:
            name = "OTHER" if option == "other" else f"--{option}"
            raise UsageError(f"{name} applies only to --kind {' or '.join(kinds)}.")
    try:
        figures.check_figure(args.output, args.width)
        check_median(1 if args.median is None else args.median)
        split = None if args.split is None else parse_split(args.split)
        is_matrix = args.kind in figures.MATRIX_KINDS
        comparison = (
            Comparison(args.method or ALIGNMENT, args.median or 1, bool(args.oti)) if is_matrix else None
        )
    except ParticellaError as error:
        raise UsageError(error) from None
    is_own_piece = is_project(args.input) and args.kind == "indices"
    if is_own_piece and (args.other or split or args.median):
        raise UsageError(
            "a project gives the indices of its own piece only; to compare, name the pieces' files."
        )
    if is_own_piece or args.kind not in COMPARING:
        reduction = reduction_from(args, args.input)
        if args.kind not in figures.kinds_for(reduction.recipe):
            raise UsageError(figures.NO_CURVES)
        return warn_of_pieces(figures.save_figure(reduction, args.output, args.kind, args.width, args.bars))

    method = method_from(args)
    is_reduced = asks_to_reduce(args)
    rows, left_out = gathered(args, args.input, split)
    columns = gathered(args, args.other)[0] if args.other else None
    settings = method.to_dict() if is_reduced else reading_settings(method.reading)
    about = settings | {key: value for key, value in (("bars", args.bars), ("split", split)) if value}
    pieces = [*rows, *(columns or ())]
    if args.kind == "chart":
        with progress_line("Charting") as progress:
            chart = chart_of(*variation_set(rows, columns, left_out, is_project(args.input)), progress)
        warnings = figures.save_chart_figure(chart, args.output, args.width, about)
        return warn_of_pieces((*chart.warnings, *warnings), chart.left_out)
    if comparison is None:
        return _draw_indices(args, pieces, left_out, about, is_reduced)
    with pool_from(args) as pool, progress_line("Comparing") as progress:
        matrix = compare(rows, columns, comparison, pool, progress, left_out)
    about["comparison"] = asdict(comparison)
    drawn = {*matrix.rows, *matrix.columns}
    sources = [piece.path for piece in pieces if piece.path and piece.name in drawn]
    warnings = figures.save_distance_figure(matrix, args.output, args.kind, args.width, about, sources)
    return warn_of_pieces((*matrix.warnings, *warnings), matrix.left_out)


def _draw_indices(
    args: Namespace, pieces: list[Piece], left_out: list[str], about: dict[str, object], is_reduced: bool
) -> int:
    if not pieces:
        raise ParticellaError(left_out[0])
    figures.check_panels(len(pieces))
    scores = [piece.load() for piece in pieces]
    title_of = titles_of([(piece, heading_of(score)) for piece, score in zip(pieces, scores, strict=True)])
    titles = [piece_name(title_of[piece.name], None, is_reduced) for piece in pieces]
    median = args.median or PAPER_MEDIAN
    warnings = figures.save_indices_figure(
        scores, args.output, args.width, median=median, about=about, titles=titles
    )
    damage = (f"{score.name}: {warning}" for score in scores for warning in score.warnings)
    return warn_of_pieces((*damage, *warnings), left_out)

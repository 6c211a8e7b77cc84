"""`index`, `search` and `experiment`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from particella.app.commands.messages import warn, warn_of_pieces
from particella.app.commands.options import add_piece_options, asks_for_beats, method_from
from particella.app.commands.queries import SEARCH, add_query_argument, queries_from
from particella.app.commands.workers import (
    add_worker_options,
    announced,
    pool_from,
    progress_line,
    whole_number,
)
from particella.core.analysis.motifs.query import Query
from particella.core.batch.report import Tally
from particella.core.formats.reading import read
from particella.core.model.score import Reading
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe, as_recipe, presets
from particella.core.reports.csv_text import write_csv, write_rows
from particella.core.reports.occurrences import OCCURRENCE_HEADER, occurrence_rows
from particella.core.search.experiment import QUERY_LENGTHS, Experiment, outcome_of
from particella.core.search.index import DEFAULT_MATCHES, Index
from particella.core.search.matches import MATCH_HEADER, MAX_MATCHES, Match
from particella.core.search.motif import occurrences_of_match
from particella.core.search.update import IndexUpdate
from particella.core.support.errors import ParticellaError, concerning

MAX_QUERIES = 100_000


def index_options(parser: ArgumentParser) -> None:
    parser.epilog = "An index keeps the options that are not given again. A new one uses the preset melody."
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the pieces, at any depth")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="INDEX", help="the index file")
    add_piece_options(parser)
    parser.add_argument("--no-repeats", action="store_true", help="undo an earlier --repeats")
    add_worker_options(parser)


def index_command(args: Namespace) -> int:
    update = IndexUpdate(args.folder, args.output)
    if update.was_damaged:
        warn(f"{args.output.name}: the index is damaged, and is being rebuilt.")
    method = _with_kept_options(args, update)
    with pool_from(args) as pool, progress_line("Indexing") as progress:
        tally = Tally(announced(update.run(method, pool, progress)))
    gone = f", {len(update.removed):,} removed" if update.removed else ""
    print(f"{tally.outcomes}{gone}. The index holds {Index.load(args.output).note_count:,} notes.")
    return int(tally.problems > 0)


def search_options(parser: ArgumentParser) -> None:
    parser.add_argument("index", type=Path, metavar="INDEX", help="a file made by the command index")
    add_query_argument(parser)
    parser.add_argument(
        "--all", action="store_true", help="list every occurrence in each file, as motif does"
    )
    parser.add_argument(
        "--top",
        type=whole_number(MAX_MATCHES),
        default=DEFAULT_MATCHES,
        metavar="N",
        help="files to list for each query (default: %(default)s)",
    )


def search_command(args: Namespace) -> int:
    queries, status = queries_from(args, SEARCH)
    if queries:
        index = Index.load(args.index)
        if index.is_outdated:
            warn(f"{args.index.name}: another release made this index; index the folder again to renew it.")
        header = (
            ("query", "rank", "file", *OCCURRENCE_HEADER) if args.all else ("query", "rank", *MATCH_HEADER)
        )
        write_csv(sys.stdout, header, ())
        for name, query in queries.items():
            for rank, match in enumerate(index.search(query, args.top), 1):
                try:
                    rows = _rows_of_all(match, query) if args.all else [match.row()]
                except ParticellaError as error:
                    rows, status = [], warn_of_pieces((), [str(error)])
                if match.warning:
                    warn(match.warning)
                write_rows(sys.stdout, ((name, rank, *row) for row in rows))
    return status


def experiment_options(parser: ArgumentParser) -> None:
    parser.epilog = "Queries are cut from the melodies in the folder's labels.csv, or else from main lines."
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the pieces, at any depth")
    parser.add_argument(
        "--preset",
        action="append",
        default=[],
        choices=presets(),
        metavar="NAME",
        help="repeatable (default: all)",
    )
    parser.add_argument("--recipe", action="append", default=[], type=Path, metavar="FILE", help="repeatable")
    parser.add_argument(
        "--queries",
        type=whole_number(MAX_QUERIES),
        default=100,
        metavar="N",
        help="of each length (default: 100)",
    )
    parser.add_argument(
        "--seed", type=whole_number(2**31, 0), default=0, metavar="N", help="for another set of queries"
    )
    add_worker_options(parser)


def experiment_command(args: Namespace) -> int:
    recipes = {name: as_recipe(name) for name in args.preset or ([] if args.recipe else presets())}
    recipes |= {str(path): Recipe.load(path) for path in args.recipe}
    with pool_from(args) as pool:
        experiment = Experiment(args.folder, pool)
        if not experiment.labels:
            warn("with no labels.csv the queries come from main lines, which favours the melody presets.")
        with progress_line("Making queries") as progress:
            trials = experiment.trials(args.queries, seed=args.seed, progress=progress)

        def rows() -> Iterator[tuple[object, ...]]:
            for name, recipe in recipes.items():
                with progress_line(f"Indexing {name}") as progress:
                    index = experiment.index(Method(recipe), progress)
                with progress_line(f"Searching {name}") as progress:
                    *sizes, ranks, seconds = outcome_of(index, trials, progress)
                scores = sum(ranks.values()) / len(ranks), *ranks.values()
                yield name, len(index), *sizes, *(f"{score:.3f}" for score in scores), f"{1000 * seconds:.1f}"

        sizes = "recipe", "files", "kept_notes", "index_notes", "index_bytes"
        write_csv(
            sys.stdout, (*sizes, "mrr", *(f"mrr_{length}" for length in QUERY_LENGTHS), "query_ms"), rows()
        )
    for report in experiment.failures.values():
        warn(f"{report.name}: {report.message}")
    return int(bool(experiment.failures))


def _with_kept_options(args: Namespace, update: IndexUpdate) -> Method:
    """The options that are given, and the index's own in place of the others."""
    given = method_from(args, update.method.recipe)
    kept = update.method_with(given.recipe)
    first_bar = kept.reading.first_bar if args.first_bar is None else args.first_bar
    repeats = (args.repeats or kept.reading.repeats) and not args.no_repeats
    return Method(
        given.recipe,
        Reading(repeats, first_bar, given.reading.beats if asks_for_beats(args) else kept.reading.beats),
        given.keep_voices or tuple(voice for voice in kept.keep_voices if voice not in given.remove_voices),
        given.remove_voices or tuple(voice for voice in kept.remove_voices if voice not in given.keep_voices),
        given.keep_share if args.threshold or args.keep is not None else kept.keep_share,
    )


def _rows_of_all(match: Match, query: Query) -> list[tuple[object, ...]]:
    score = read(match.path, *match.reading, name=match.file)
    with concerning(match.file):
        found = occurrences_of_match(score, match, query)
    return [(match.file, *row) for row in occurrence_rows(score, found)]

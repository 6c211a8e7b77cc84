"""The distances among many pieces, worked out in tiles that can go to other processes."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from particella.core.formats.reading import MIDI_SUFFIXES
from particella.core.model.sections import BarRange
from particella.core.model.titles import Heading, heading_of
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe, as_recipe
from particella.core.similarity.comparison import ALIGNMENT, Comparison, Sketch
from particella.core.similarity.matrix import DistanceMatrix
from particella.core.similarity.pieces import Inputs, Piece, gather, titles_of
from particella.core.similarity.splitting import Split
from particella.core.support.arrays import Floats, Ints, run_starts
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress
from particella.core.support.parallel import Pool, item_progress, worker_pool

MAX_PAIRS = 5_000**2
QUICK_BYTES = 2**19  # of MIDI
SHORT_PIECE_QUARTERS = 128
ALIGNMENT_TILE, NCD_TILE = 170, 64  # short pieces along a side, for about a second of work
STEPS = 1000  # of progress
PAIRS_LIKE_ONE_READ = 50  # in the time that they take

Sketched = tuple[Sketch, tuple[str, ...], Heading]
Memory = dict[str, tuple[object, Sketched]]
"""By name, what a sketch was made from, and the sketch with its file's warnings and heading."""


def distances(
    pieces: Inputs,
    themes: Inputs | None = None,
    method: str = ALIGNMENT,
    *,
    median: int = 1,
    oti: bool = False,
    trim: bool = True,
    bars: BarRange | None = None,
    split: Split | None = None,
    recipe: Recipe | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> DistanceMatrix:
    """The distance of each piece to each theme or, with no themes, to each other piece.

    Pieces are a file, a folder, a score or a list of those. With a `recipe`, their reductions are compared.
    Any that cannot be compared is named in the result's `left_out`.
    """
    comparison = Comparison(method, median, oti, trim)
    reduce_by = None if recipe is None else Method(as_recipe(recipe))
    rows, left_out = gather(pieces, bars, split, reduce_by=reduce_by)
    columns = None if themes is None else gather(themes, bars, reduce_by=reduce_by)[0]
    with worker_pool(jobs, scheduler) as pool:
        return compare(rows, columns, comparison, pool, progress, left_out)


def compare(
    rows: Sequence[Piece],
    columns: Sequence[Piece] | None,
    comparison: Comparison,
    pool: Pool,
    progress: Progress = no_progress,
    left_out: Sequence[str] = (),
    memory: Memory | None = None,
) -> DistanceMatrix:
    """The distances from `rows` to `columns`, or among the rows.

    With a `memory`, pieces that have not changed since the last call are not read again.
    """
    pieces = [*rows, *(columns or ())]
    pairs = len(rows) * len(rows if columns is None else columns)
    if pairs > MAX_PAIRS:
        raise ParticellaError(f"this makes {pairs:,} distances, over the limit of {MAX_PAIRS:,}.")
    reading_work = PAIRS_LIKE_ONE_READ * len(pieces)
    reading_steps = STEPS * reading_work // (reading_work + pairs + 1)
    outcomes = _sketches(pieces, comparison, pool, _part_of(progress, 0, reading_steps), memory)
    left_out, warnings = list(left_out), []
    down: list[tuple[Piece, Sketch]] = []
    across: list[tuple[Piece, Sketch]] = []
    headings: dict[str, tuple[Piece, Heading]] = {}
    for place, (piece, outcome) in enumerate(zip(pieces, outcomes, strict=True)):
        if isinstance(outcome, ParticellaError):
            left_out.append(str(outcome))
        else:
            sketch, damage, heading = outcome
            headings[piece.name] = piece, heading
            (down if place < len(rows) else across).append((piece, sketch))
            warnings += [f"{piece.file or piece.name}: {warning}" for warning in damage]
    if columns is None:
        across = down
    if not down or not across:
        raise ParticellaError(" ".join(left_out[:3]) or "there are no pieces to compare.")
    values = _all_tiles(
        [sketch for _, sketch in down],
        None if columns is None else [sketch for _, sketch in across],
        comparison,
        pool,
        _part_of(progress, reading_steps, STEPS),
    )
    return DistanceMatrix(
        values,
        tuple(piece.name for piece, _ in down),
        tuple(piece.name for piece, _ in across),
        comparison.method,
        left_out=tuple(dict.fromkeys(left_out)),
        warnings=tuple(dict.fromkeys(warnings)),
        row_works=tuple(piece.work for piece, _ in down),
        column_works=tuple(piece.work for piece, _ in across),
        titles=titles_of(list(headings.values())),
    )


def _part_of(progress: Progress, first: int, last: int) -> Progress:
    return lambda done, total: progress(first + (last - first) * done // max(total, 1), STEPS)


def _sketches(
    pieces: Sequence[Piece], comparison: Comparison, pool: Pool, progress: Progress, memory: Memory | None
) -> list[Sketched | ParticellaError]:
    outcomes: dict[int, Sketched | ParticellaError] = {}
    origins = [_origin_of_sketch(piece, comparison) for piece in pieces]
    for place, piece in enumerate(pieces):
        if memory and piece.name in memory and memory[piece.name][0] == origins[place]:
            outcomes[place] = memory[piece.name][1]
    places = [place for place in range(len(pieces)) if place not in outcomes]
    wanted = [pieces[place] for place in places]
    workers = Pool(1) if _are_quick(wanted) else pool
    sketched = workers.map(partial(_sketch, comparison), wanted, progress, name=lambda piece: piece.name)
    for place, outcome in zip(places, sketched, strict=True):
        outcomes[place] = outcome
        if memory is not None and not isinstance(outcome, ParticellaError):
            memory[pieces[place].name] = origins[place], outcome
    return [outcomes[place] for place in range(len(pieces))]


def _origin_of_sketch(piece: Piece, comparison: Comparison) -> object:
    """All that a sketch depends on. The methods that compress share theirs."""
    music = piece.source, piece.bars, piece.reading, piece.reduce_by, piece.change_mark
    return music, comparison.method == ALIGNMENT, comparison.trim


def _are_quick(pieces: Sequence[Piece]) -> bool:
    """Whether these pieces are read sooner than workers can start."""
    files = {piece.source for piece in pieces if isinstance(piece.source, Path)}
    size = sum(path.stat().st_size for path in files if os.access(path, os.F_OK))
    slow = [piece for piece in pieces if piece.reduce_by]
    notation = [path for path in files if path.suffix.lower() not in MIDI_SUFFIXES]
    return size < QUICK_BYTES and len(slow) < 8 and len(notation) < 2


def _sketch(comparison: Comparison, piece: Piece) -> Sketched:
    score = piece.load(item_progress)
    with concerning(piece.name):
        return comparison.sketch(score), score.warnings, heading_of(score)


def _all_tiles(
    rows: list[Sketch], columns: list[Sketch] | None, comparison: Comparison, pool: Pool, progress: Progress
) -> Floats:
    side = ALIGNMENT_TILE if comparison.method == ALIGNMENT else NCD_TILE
    downs = _runs(rows, side)
    if columns is None:
        tiles = [(down, across) for place, down in enumerate(downs) for across in downs[: place + 1]]
    else:
        tiles = [(down, across) for across in _runs(columns, side) for down in downs]

    def sketches(down: Ints, across: Ints) -> tuple[list[Sketch], list[Sketch]]:
        own = [rows[place] for place in down]
        return own, own if down is across else [(columns or rows)[place] for place in across]

    values = np.empty((len(rows), len(columns or rows)))
    work = partial(_tile, comparison.mutual if columns is None else comparison.to_themes)
    results = pool.map(work, [sketches(*tile) for tile in tiles], progress, name=lambda _: "comparing")
    for (down, across), result in zip(tiles, results, strict=True):
        if isinstance(result, ParticellaError):
            raise result
        values[np.ix_(down, across)] = result
        if columns is None:
            values[np.ix_(across, down)] = result.T
    if columns is None:
        np.fill_diagonal(values, 0)
    return values


def _tile(measure: Callable[[Any, Any], Floats], sides: tuple[list[Sketch], list[Sketch]]) -> Floats:
    return measure(*sides)


def _runs(sketches: list[Sketch], side: int) -> list[Ints]:
    """Pieces of like length, the longest first and in the smallest runs, so that workers end together."""
    quarters = np.array([sketch.quarters for sketch in sketches])
    order = np.argsort(-quarters, kind="stable")
    loads = np.cumsum(np.maximum(quarters[order] / SHORT_PIECE_QUARTERS, 1))
    run_count = np.ceil(loads[-1] / side)
    run_of = (loads - 1) * run_count // loads[-1]
    return np.split(order, np.flatnonzero(run_starts(run_of))[1:])

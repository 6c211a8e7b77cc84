"""How far each variation keeps the melody, the bass and the harmony of each bar of its theme."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_range_name
from particella.core.model.titles import heading_of
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe, as_recipe
from particella.core.similarity.charting.placing import place
from particella.core.similarity.charting.strands import SAMPLES_A_BEAT, STRANDS, Strands, strands_of
from particella.core.similarity.matrix import CsvTable
from particella.core.similarity.pieces import Inputs, Piece, gather, in_natural_order, titles_of
from particella.core.similarity.pitches import nearest_transposition
from particella.core.similarity.splitting import Split
from particella.core.support.arrays import Floats, Ints, run_starts
from particella.core.support.errors import ParticellaError, Progress, concerning, no_progress

MAX_THEME_BEATS = 512
MAX_VARIATIONS = 200
CHART_HEADER = ["file", "title", "bar", "first_bar", "last_bar", "transposition", *STRANDS]


@dataclass(frozen=True, eq=False)
class ChartRow:
    """The theme or a variation. Its arrays have a row for each bar of the theme."""

    name: str
    title: str
    score: Score
    ticks: Floats  # [bar, 2]: where the passage that stands for the bar starts and ends
    transposition: int  # semitones from the theme, -5 to 6
    kept: Floats  # [bar, strand], from 0 to 1; NaN where the theme is silent

    @property
    def means(self) -> Floats:
        """How far it keeps each strand over the whole theme."""
        return np.asarray(np.nanmean(self.kept, axis=0))

    def bars(self, column: int) -> BarRange:
        """Its own bars at a bar of the theme."""
        start, end = self.ticks[column]
        inset = (end - start) / 8
        first, last = self.score.bars.locate([start + inset, end - inset])[0].tolist()
        return first, last


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    theme: ChartRow
    bars: Ints  # the number of each bar of the theme
    variations: tuple[ChartRow, ...]
    work: str  # the title of the theme's file
    left_out: tuple[str, ...] = ()  # a sentence for each piece that could not be charted
    warnings: tuple[str, ...] = ()  # about damaged files that were charted all the same

    def __repr__(self) -> str:
        return f"<Chart of {self.work}: {len(self.variations):,} variations, {len(self.bars):,} bars>"

    def marked_columns(self, room: float) -> list[int]:
        """The columns to number, if about `room` numbers fit: all, or those of bars 1, 5, 9 and the like."""
        step = 2 ** int(np.ceil(np.log2(max(len(self.bars) / room, 1))))
        return list(range(int(self.bars[0] == 0 and step > 1), len(self.bars), step))

    def describe(self, variation: int, column: int | None = None) -> str:
        """One cell in words or, without a column, the whole variation."""
        row = self.variations[variation]
        values = row.means if column is None else row.kept[column]
        kept = ", ".join(
            f"{strand} {value:.2f}" for strand, value in zip(STRANDS, values, strict=True) if value >= 0
        )
        where = "on average" if column is None else bar_range_name(row.bars(column))
        return f"{row.title}, {where}: {kept or 'the theme is silent'}"

    def table(self) -> CsvTable:
        return CHART_HEADER, [
            [
                row.name,
                row.title,
                bar,
                *row.bars(column),
                row.transposition,
                *row.kept[column].round(3).tolist(),
            ]
            for row in self.variations
            for column, bar in enumerate(self.bars.tolist())
        ]


def chart(
    pieces: Inputs,
    theme: Inputs | None = None,
    *,
    bars: BarRange | None = None,
    split: Split | None = None,
    recipe: Recipe | str | None = None,
    progress: Progress = no_progress,
) -> Chart:
    """The chart of a variation set: a folder, a list of files or scores, or one file that is `split`.

    Without a `theme`, it is the file named theme…, or the first section.
    """
    reduce_by = None if recipe is None else Method(as_recipe(recipe))
    found, left_out = gather(pieces, bars, split, reduce_by=reduce_by)
    themes = None if theme is None else gather(theme, bars, reduce_by=reduce_by)[0]
    is_list = not isinstance(pieces, str | os.PathLike)
    return chart_of(*variation_set(found, themes, left_out, is_list), progress)


def variation_set(
    pieces: list[Piece], themes: list[Piece] | None, left_out: Sequence[str] = (), keep_order: bool = False
) -> tuple[Piece, list[Piece]]:
    """The one theme, and its variations. Sections keep their order; a folder's files have 2 before 10."""
    if left_out:
        raise ParticellaError(left_out[0])
    themes = [piece for piece in pieces if piece.is_theme] if themes is None else themes
    if len(themes) != 1:
        raise ParticellaError(
            f"there must be one theme, not {len(themes):,}: a file named theme…, the first section of a "
            "split file, or a piece that is given as the theme."
        )
    others = [piece for piece in pieces if (piece.source, piece.bars) != (themes[0].source, themes[0].bars)]
    if not keep_order and not any(piece.part for piece in others):
        others = in_natural_order(others, lambda piece: piece.name)
    return themes[0], others


def chart_of(theme: Piece, variations: Sequence[Piece], progress: Progress = no_progress) -> Chart:
    """The chart of these pieces. A variation that cannot be read is named in `left_out`."""
    if not 1 <= len(variations) <= MAX_VARIATIONS:
        raise ParticellaError(f"a chart holds 1 to {MAX_VARIATIONS} variations, not {len(variations):,}.")
    own = _strands(theme)
    with concerning(theme.name):
        grid = _ThemeGrid(own)
    all_kept = grid.by_bar(np.ones((len(grid.starts), len(STRANDS))))
    theme_ticks = grid.passages(own.score, grid.starts, grid.beat)
    rows = [(theme, ChartRow(theme.name, "", own.score, theme_ticks, 0, all_kept))]
    left_out = []
    for done, piece in enumerate(variations):
        progress(done, len(variations))
        try:
            strands = _strands(piece)
        except ParticellaError as error:
            left_out.append(str(error))
            continue
        placing = place(own, strands, partial(progress, done, len(variations)))
        ticks = grid.passages(strands.score, placing.starts, placing.beat)
        transposition, kept = nearest_transposition(placing.up), grid.by_bar(placing.kept)
        rows.append((piece, ChartRow(piece.name, "", strands.score, ticks, transposition, kept)))
    if len(rows) == 1:
        raise ParticellaError(left_out[0])
    titles = titles_of([(piece, heading_of(row.score)) for piece, row in rows])
    first, *others = (replace(row, title=titles[row.name]) for _, row in rows)
    damage = (
        f"{piece.file or piece.name}: {warning}" for piece, row in rows for warning in row.score.warnings
    )
    work = theme.work_title(heading_of(own.score))
    return Chart(first, grid.bars, tuple(others), work, tuple(left_out), tuple(dict.fromkeys(damage)))


def _strands(piece: Piece) -> Strands:
    score = piece.load()
    with concerning(piece.name):
        return strands_of(score)


class _ThemeGrid:
    """The theme's beats, and the bars that they fall in."""

    def __init__(self, theme: Strands) -> None:
        bars, timeline = theme.score.bars, theme.score.timeline
        self.beat = theme.beat_quarters
        if theme.quarters > MAX_THEME_BEATS * self.beat:
            raise ParticellaError(f"a theme may last {MAX_THEME_BEATS:,} beats; choose its bars.")
        self.starts, shares = theme.beats(self.beat, SAMPLES_A_BEAT)
        self._sounds = shares.any(axis=2)
        numbers, _ = bars.locate(timeline.ticks_at_quarters((self.starts + self.beat / 2).clip(0)))
        self._firsts = np.flatnonzero(run_starts(numbers))
        self.bars: Ints = numbers[self._firsts]

    def by_bar(self, kept: Floats) -> Floats:
        """The means over the beats of each bar in which the theme sounds."""
        sums, counts = (
            np.add.reduceat(one, self._firsts, dtype=float) for one in (kept * self._sounds, self._sounds)
        )
        return np.asarray(sums / np.where(counts, counts, np.nan))

    def passages(self, score: Score, starts: Floats, beat: float) -> Floats:
        """[bar, 2] in ticks. Where the path leaps within a bar, its longest unbroken run stands for it."""
        spans = []
        for own in np.split(starts, self._firsts[1:]):
            steps = np.diff(own) / beat
            run = max(np.split(own, np.flatnonzero((steps <= 0) | (steps > 2.01)) + 1), key=len)
            spans.append((run[0], run[-1] + beat))
        return score.timeline.ticks_at_quarters(np.array(spans).clip(0))

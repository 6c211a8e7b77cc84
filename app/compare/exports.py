"""Exporting Compare's tables and figures."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from particella.app.common.actions import Action
from particella.app.common.dialogs import ask_save
from particella.app.compare.many import ManyController
from particella.app.compare.pair import PairController
from particella.app.compare.variations import ChartController
from particella.app.session.place import COMPARE
from particella.app.workspace.base import Context
from particella.app.workspace.figures import save_chart_figure, save_matrix_figure, save_symbols_figure
from particella.core.reports.csv_text import save_csv
from particella.core.similarity.matrix import CsvTable, scores_table
from particella.core.similarity.symbols import symbols_table
from particella.widgets.compare.panels import ComparePage

MENU, TABLES = COMPARE, f"{COMPARE}/Export &Table"


class CompareExports:
    def __init__(
        self,
        context: Context,
        page: ComparePage,
        pair: PairController,
        many: ManyController,
        variations: ChartController,
    ) -> None:
        self._context, self._page = context, page
        self._pair, self._many, self._variations = pair, many, variations

    def actions(self) -> list[Action]:
        return [
            *(
                Action(
                    TABLES,
                    f"{title}…",
                    partial(self._export, title),
                    enabled=partial(self._has, title),
                    starts_group=not place,
                )
                for place, title in enumerate(self._tables())
            ),
            Action(
                MENU,
                "Export Se&quence Figure…",
                self._draw_pair,
                enabled=lambda: self._is_current() and bool(self._pair.sequences),
            ),
            Action(
                MENU,
                "Export &Matrix Figure…",
                self._draw_matrix,
                enabled=lambda: self._is_current() and bool(self._many.results),
            ),
            Action(MENU, "Export &Chart Figure…", self._draw_chart, enabled=partial(self._has, "Chart")),
        ]

    def _tables(self) -> dict[str, Callable[[], CsvTable] | None]:
        """Each table that can be exported, or None while there is nothing to put in it."""
        results, pair, found = self._many.results, self._pair.sequences, self._pair.match
        nearest, groups = results.classification if results else None, results.clustering if results else None
        chart = self._variations.chart if self._page.many.shows_chart else None
        indices: list[Callable[[], CsvTable] | None] = [None, None]
        if pair:
            for place, one in enumerate(pair.sequences):
                indices[place] = partial(
                    symbols_table, one.score, pair.comparison.median, pair.comparison.trim
                )
        return {
            "Distances": results.matrix.table if results else None,
            "Nearest Themes": nearest.table if nearest else None,
            "Confusion Table": nearest.confusion_table if nearest and nearest.works else None,
            "Theme Scores": partial(scores_table, nearest.scores) if nearest and nearest.works else None,
            "Groups": groups.table if groups else None,
            "Group Scores": partial(scores_table, groups.scores) if groups and groups.scores else None,
            "Chart": chart.table if chart else None,
            "Matching Bars": found.table if found else None,
            "Indices of A": indices[0],
            "Indices of B": indices[1],
        }

    def _is_current(self) -> bool:
        """Whether the results are those of the present choices, as anything exported must be."""
        is_pending = self._many.is_measuring or self._pair.is_measuring or self._context.session.is_analysing
        return self._page.isVisible() and not is_pending

    def _has(self, title: str) -> bool:
        return self._is_current() and self._tables()[title] is not None

    def _export(self, title: str) -> None:
        table = self._tables()[title]
        inputs = [
            *(piece.path for piece in self._many.pieces),
            *(path for score in self._pair.scores for path in score.input_paths),
        ]
        name = title.lower().replace(" ", "-")
        if table and (path := ask_save(self._page, f"Export {title}", f"{name}.csv", "CSV (*.csv)")):
            self._context.jobs.save(path, lambda _: save_csv(path, *table(), inputs))

    def _draw_pair(self) -> None:
        if pair := self._pair.sequences:
            save_symbols_figure(
                self._context,
                self._page,
                self._pair.scores,
                self._pair.titles,
                pair.comparison.median,
                pair.transposition,
            )

    def _draw_chart(self) -> None:
        if chart := self._variations.chart:
            save_chart_figure(self._context, self._page, chart)

    def _draw_matrix(self) -> None:
        if results := self._many.results:
            compared = set(results.matrix.rows)
            sources = dict.fromkeys(piece.path for piece in self._many.pieces if piece.name in compared)
            save_matrix_figure(
                self._context,
                self._page,
                results.matrix,
                asdict(results.comparison),
                list(filter(None, sources)),
            )

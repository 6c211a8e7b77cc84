"""The right of Compare: the matrix of all the listed pieces, their nearest themes and their groups."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from particella.app.common.jobs import Jobs
from particella.app.session.state import CompareSettings
from particella.core.similarity.classify import Classification, classify
from particella.core.similarity.cluster import Clustering, cluster
from particella.core.similarity.comparison import Comparison
from particella.core.similarity.distances import Memory, compare
from particella.core.similarity.matrix import CsvTable, DistanceMatrix, scores_sentence
from particella.core.similarity.pieces import Piece
from particella.core.support.errors import Progress
from particella.core.support.parallel import worker_pool
from particella.widgets.common.theme import plain_tip
from particella.widgets.compare.panels import ManyPanel

NOTHING: CsvTable = ([], ())
NO_THEMES = "Tick Theme beside some of the pieces; each of the others is then given its nearest theme."
NO_SCORES = "With a folder or a split file for each of several works, the result is also scored."
STOPPED = "There are no results. Compare ▸ Compare Again starts once more."
MOST_NAMED, MOST_IN_TIP = 3, 40


@dataclass(frozen=True, eq=False)
class Results:
    origin: object  # equal whenever the matrix would be
    comparison: Comparison
    matrix: DistanceMatrix
    in_tree_order: DistanceMatrix
    classification: Classification | None
    clustering: Clustering


class ManyController(QObject):
    pair_chosen = Signal(str, str)
    measured = Signal()

    def __init__(self, panel: ManyPanel, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._panel, self._worker = panel, jobs.worker()
        self._memory: Memory = {}
        self._request: object = None
        self.pieces: list[Piece] = []  # of the latest request
        self.results: Results | None = None
        self._worker.abandoned.connect(self._show_nothing)
        panel.heat_map.pair_chosen.connect(self.pair_chosen)
        panel.nearest.row_entered.connect(lambda row: self.pair_chosen.emit(row[1], row[0]))
        panel.groups.row_entered.connect(lambda row: self.pair_chosen.emit(row[2], row[0]))
        panel.confusion.hide()
        panel.note.hide()

    @property
    def is_measuring(self) -> bool:
        return self._worker.busy

    def forget(self) -> None:
        """Make the next request count even if it repeats the last."""
        self._request = None

    def release(self) -> None:
        """Drop whatever holds a piece that came from Reduce. What is known of other files stays."""
        files = {piece.name for piece in self.pieces if isinstance(piece.source, Path)}
        if len(files) < len(self.pieces):
            self._worker.cancel()
            self._memory = {name: self._memory[name] for name in files & self._memory.keys()}
            self._request, self.pieces = None, []
            self._show_nothing("")

    def measure(self, pieces: list[Piece], settings: CompareSettings) -> None:
        """Bring the results up to these pieces and settings, reusing the matrix where it still holds."""
        earlier, comparison = self.results, settings.for_matrix
        count, algorithm, seed = settings.group_count, settings.algorithm, settings.seed
        request = pieces, comparison, count, algorithm, seed
        if request == self._request:
            return
        self._request, self.pieces = request, pieces
        memory = self._memory = {
            piece.name: self._memory[piece.name] for piece in pieces if piece.name in self._memory
        }

        def work(progress: Progress) -> Results:
            origin = [(replace(piece, is_theme=False), piece.change_mark) for piece in pieces], comparison
            with worker_pool() as pool:
                if earlier and earlier.origin == origin:
                    matrix = earlier.matrix
                else:
                    matrix = compare(pieces, None, comparison, pool, progress, memory=memory)
                usable = set(matrix.rows)
                themes = [piece for piece in pieces if piece.is_theme and piece.name in usable]
                others = [piece for piece in pieces if not piece.is_theme and piece.name in usable]
                nearest = None
                if themes and others:
                    nearest = classify(compare(others, themes, comparison, pool, progress, memory=memory))
            groups = cluster(matrix, min(count, len(usable)) or None, algorithm, seed, progress)
            return Results(
                origin, comparison, matrix, matrix.take(matrix.order, matrix.order), nearest, groups
            )

        self._worker.run(f"Comparing {len(pieces):,} pieces", work, self._show)

    def _show(self, results: Results) -> None:
        panel, self.results = self._panel, results
        nearest, groups, left_out = results.classification, results.clustering, results.matrix.left_out
        panel.heat_map.set_matrix(results.in_tree_order)
        for table in (panel.nearest, panel.groups):
            table.table.titles = results.matrix.titles
        panel.nearest.set_table(_titled(nearest.table()) if nearest else NOTHING, wide_columns=(0, 1))
        panel.confusion.set_table(nearest.confusion_table() if nearest else NOTHING)
        panel.confusion.resizeColumnToContents(0)
        panel.confusion.setVisible(bool(nearest and nearest.works))
        panel.theme_scores.setText(_scored(nearest.scores) if nearest else NO_THEMES)
        panel.groups.set_table(_titled(groups.table()), wide_columns=(0, 2))
        panel.group_scores.setText(_scored(groups.scores))
        notes = [*(f"Left out: {sentence}" for sentence in left_out), *results.matrix.warnings]
        named = notes[:MOST_NAMED]
        if len(notes) > MOST_NAMED:
            named.append(f"And {len(notes) - MOST_NAMED:,} more; point here to see them.")
        self._note("\n".join(named), "\n".join(notes[:MOST_IN_TIP]))
        self.measured.emit()

    def _show_nothing(self, reason: str = STOPPED) -> None:
        panel, self.results = self._panel, None
        panel.heat_map.set_matrix(None)
        for table in (panel.nearest, panel.confusion, panel.groups):
            table.set_table(NOTHING)
        for label in (panel.theme_scores, panel.group_scores):
            label.clear()
        self._note(reason, reason)
        self.measured.emit()

    def _note(self, text: str, tip: str) -> None:
        self._panel.note.setText(text)
        self._panel.note.setToolTip(plain_tip(tip))
        self._panel.note.setVisible(bool(text))


def _titled(table: CsvTable) -> CsvTable:
    """A table for the screen, where titles stand in the first column and not in the last."""
    return ["Piece", *(title.capitalize() for title in table[0][1:-1])], table[1]


def _scored(scores: dict[str, float]) -> str:
    sentence = scores_sentence(scores)
    return f"{sentence[0].upper()}{sentence[1:]}." if sentence else NO_SCORES

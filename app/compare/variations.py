"""The chart in Compare: which theme it shows, and hearing its cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, Signal

from particella.app.workspace.base import Context
from particella.core.similarity.charting.chart import Chart, chart_of
from particella.core.similarity.charting.hearing import both_passages
from particella.core.similarity.pieces import Piece
from particella.core.support.errors import ParticellaError, Progress
from particella.widgets.common.theme import as_sentence
from particella.widgets.compare.panels import ChartPanel

NO_SET = "Split a file into its variations, or list several files and tick their theme."
STOPPED = "There is no chart. Compare ▸ Compare Again starts once more."


class ChartController(QObject):
    pair_chosen = Signal(str, str)

    def __init__(self, panel: ChartPanel, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._panel, self._transport, self._worker = panel, context.transport, context.jobs.worker()
        self._request: object = None
        self._theme = ""  # the name of the one last charted
        self.chart: Chart | None = None
        self._worker.abandoned.connect(lambda: self._show(STOPPED))
        panel.view.chosen.connect(self._choose)
        panel.view.hearing_asked.connect(self._hear)

    def forget(self) -> None:
        """Make the next request count even if it repeats the last."""
        self._request = None

    def release(self) -> None:
        """Hold no music until the next request."""
        self._worker.cancel()
        self.forget()
        self._show(NO_SET)

    def follow(self, pieces: Sequence[Piece], nearest: Mapping[str, str], shown: Sequence[str]) -> None:
        """Chart the set of the piece that is shown as B or A; failing that, the same set, or the largest."""
        sets = _variation_sets(pieces, nearest)
        sets_by_member = {piece.name: one for one in sets for piece in one}
        wanted = [sets_by_member[name] for name in (*reversed(shown), self._theme) if name in sets_by_member]
        members = wanted[0] if wanted else max(sets, key=len, default=[])
        request = [(piece, piece.change_mark) for piece in members]
        if request == self._request:
            return
        self._request = request
        if not members:
            self._worker.cancel()
            return self._show(NO_SET)
        self._theme = members[0].name

        def work(progress: Progress) -> Chart | str:
            try:
                return chart_of(members[0], members[1:], progress)
            except ParticellaError as error:
                return as_sentence(str(error))

        self._show("Finding the theme's bars in each variation…")
        self._worker.run("Charting the variations", work, self._show)

    def _show(self, outcome: Chart | str) -> None:
        self.chart = outcome if isinstance(outcome, Chart) else None
        self._panel.view.set_chart(self.chart)
        self._panel.caption.setText(_caption(outcome) if isinstance(outcome, Chart) else outcome)

    def _choose(self, row: int) -> None:
        assert self.chart
        self.pair_chosen.emit(self.chart.theme.name, self.chart.variations[row].name)

    def _hear(self, row: int, columns: range) -> None:
        assert self.chart
        self._transport.audition(both_passages(self.chart, self.chart.variations[row], columns))


def _variation_sets(pieces: Sequence[Piece], nearest: Mapping[str, str]) -> list[list[Piece]]:
    """Each theme and then its variations: those of its file or folder, or else those nearest to it."""
    themes_of_work = defaultdict(list)
    sets = {piece.name: [piece] for piece in pieces if piece.is_theme}
    for (theme,) in sets.values():
        themes_of_work[theme.work].append(theme.name)
    for piece in pieces:
        if piece.name in nearest and not piece.is_theme:
            own = themes_of_work[piece.work]
            sets.get(own[0] if len(own) == 1 else nearest[piece.name], []).append(piece)
    return [members for members in sets.values() if len(members) > 1]


def _caption(chart: Chart) -> str:
    left_out = [f"Left out: {sentence}" for sentence in chart.left_out[:1]]
    lines = [f"{chart.work}: how much of the theme each variation keeps. Click to hear both.", *left_out]
    return "\n".join(lines)

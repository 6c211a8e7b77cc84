"""The middle of Compare: the two chosen pieces, their sequences and their matching bars."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal

from particella.app.workspace.base import Context
from particella.core.model.score import Score
from particella.core.similarity.comparison import METHODS, Comparison
from particella.core.similarity.match import PairMatch, match
from particella.core.similarity.pair import SequencePair, sequence_pair
from particella.core.similarity.pieces import Piece
from particella.core.support.errors import ParticellaError, Progress
from particella.widgets.common.titles import title_tip
from particella.widgets.compare.panels import PairPanel

NO_PIECE = "None"
CHOOSE_B = "Choose a piece as B to compare it with A."

Outcome = tuple[list[Score], SequencePair | str, PairMatch | str]
"""The loaded pieces and the two results, with a sentence in place of a result that cannot be had."""


class PairController(QObject):
    chosen = Signal()

    def __init__(self, panel: PairPanel, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._panel, self._transport, self._worker = panel, context.transport, context.jobs.worker()
        self._pieces: dict[str, Piece] = {}
        self._titles: dict[str, str] = {}
        self._in_reduce: list[Piece] = []  # the original comes first
        self._comparison = Comparison("ppm")
        self._loaded_from: list[tuple[Piece, object]] = []
        self.scores: list[Score] = []
        self.sequences: SequencePair | None = None
        self.match: PairMatch | None = None
        for place in (0, 1):
            panel.choices[place].currentIndexChanged.connect(self._refresh)
            panel.hear[place].clicked.connect(lambda _=False, place=place: self.hear(place))
            panel.hear_passages[place].clicked.connect(lambda _=False, place=place: self.hear_passage(place))

    @property
    def is_measuring(self) -> bool:
        return self._worker.busy

    @property
    def names(self) -> list[str]:
        return [
            choice.currentData() for choice in self._panel.choices if choice.currentData() in self._pieces
        ]

    @property
    def titles(self) -> list[str]:
        return [self._titles.get(name, name) for name in self.names]

    def offer(
        self, in_reduce: list[Piece], listed: list[Piece], comparison: Comparison, renamed: dict[str, str]
    ) -> None:
        """List the pieces for A and B, which keep theirs unless Reduce has a new piece to show."""
        pieces = {piece.name: piece for piece in (*in_reduce, *listed)}
        is_same_piece = not in_reduce or self._panel.choices[0].findData(in_reduce[0].name) >= 0
        self._in_reduce = in_reduce
        has_same_names = list(pieces) == list(self._pieces)
        self._pieces, self._comparison = pieces, comparison
        for place, choice in enumerate(() if has_same_names else self._panel.choices):
            name = renamed.get(choice.currentData(), choice.currentData())
            names = [*pieces, NO_PIECE] if place else list(pieces)
            with QSignalBlocker(choice):
                choice.clear()
                for one in names:
                    choice.addItem(one, one)
                choice.setCurrentIndex(names.index(name) if is_same_piece and name in names else place)
        self._refresh()

    def release(self) -> None:
        """Hold no music until the next offer. The names that are chosen as A and B stay."""
        self._worker.cancel()
        self._pieces, self._in_reduce, self._loaded_from = {}, [], []
        self._show([], "", "")

    def show_titles(self, titles: Mapping[str, str]) -> None:
        """Call the pieces by these titles. Their names move to the tooltips."""
        self._titles = {**titles, **{piece.name: piece.title for piece in self._in_reduce}}
        # What tells the pieces in Reduce apart comes first, since a long title is cut off at its end.
        entries = self._titles | {
            piece.name: f"{piece.part} in Reduce: {self._in_reduce[0].title}" for piece in self._in_reduce
        }
        first_choice = self._panel.choices[0]
        for place, name in enumerate(self._pieces):
            title = entries.get(name, name)
            if title != first_choice.itemText(place):
                tip = title_tip(title, name)
                for choice in self._panel.choices:
                    choice.setItemText(place, title)
                    choice.setItemData(place, tip, Qt.ItemDataRole.ToolTipRole)

    def choose(self, first: str | None = None, second: str | None = None) -> None:
        """Set A, B or both, by their names."""
        before = self.names
        for choice, name in zip(self._panel.choices, (first, second), strict=True):
            if name in self._pieces:
                with QSignalBlocker(choice):
                    choice.setCurrentIndex(choice.findData(name))
        if self.names != before:
            self._refresh()

    def hear(self, place: int) -> None:
        score = self.scores[place]
        self._transport.audition(score, float(score.timeline.seconds(score.onset_ticks[:1].sum())))

    def hear_passage(self, place: int) -> None:
        assert self.match
        passage = (self.match.first, self.match.second)[place]
        moved = -self.match.transposition if place and self._panel.same_key.isChecked() else 0
        self._transport.audition(passage.score, *passage.seconds, moved)

    def _refresh(self) -> None:
        pieces, comparison = [self._pieces[name] for name in self.names], self._comparison
        origins: list[tuple[Piece, object]] = [(piece, piece.change_mark) for piece in pieces]
        loaded, old_scores, old_match = self._loaded_from, self.scores, self.match

        def load(piece: Piece, stamp: object, progress: Progress) -> Score:
            if (piece, stamp) in loaded:
                return old_scores[loaded.index((piece, stamp))]
            return piece.load(progress)

        def work(progress: Progress) -> Outcome:
            try:
                scores = [load(*origin, progress) for origin in origins]
            except ParticellaError as error:
                return [], str(error), str(error)
            return (
                scores,
                _sequences(scores, comparison),
                (scores == old_scores and old_match) or _match(scores),
            )

        def show(outcome: Outcome) -> None:
            self._loaded_from = origins if outcome[0] else []
            self._show(*outcome)

        self.chosen.emit()
        self._worker.run("Comparing A and B", work, show)

    def _show(self, scores: list[Score], sequences: SequencePair | str, found: PairMatch | str) -> None:
        panel, self.scores = self._panel, scores
        self.sequences = None if isinstance(sequences, str) else sequences
        self.match = None if isinstance(found, str) else found
        panel.sequence_plot.set_sequences(self.sequences.sequences if self.sequences else ())
        panel.ncd.setText(sequences if isinstance(sequences, str) else _ncd_sentence(sequences))
        panel.match_plot.set_match(self.match)
        panel.verdict.setText(found if isinstance(found, str) else found.describe())
        for place in (0, 1):
            panel.hear[place].setEnabled(place < len(scores))
            panel.hear_passages[place].setEnabled(self.match is not None)


def _sequences(scores: list[Score], comparison: Comparison) -> SequencePair | str:
    try:
        return sequence_pair(scores, comparison)
    except ParticellaError as error:
        return str(error)


def _match(scores: list[Score]) -> PairMatch | str:
    try:
        return match(*scores) if len(scores) == 2 else CHOOSE_B
    except ParticellaError as error:
        return str(error)


def _ncd_sentence(pair: SequencePair) -> str:
    if pair.ncd is None:
        return CHOOSE_B
    up = pair.transposition
    moved = f" OTI raised A by {up} {'semitone' if up == 1 else 'semitones'}." if up else ""
    return f"{METHODS[pair.comparison.method]}: {pair.ncd[0]:.3f} raw, {pair.ncd[1]:.3f} filtered.{moved}"

"""The sequence indices of one piece or two over time, raw and median-filtered, on linked axes."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal

from particella.core.model.names import place_name
from particella.core.similarity.pair import IndexSequence
from particella.core.similarity.symbols import chroma_name
from particella.widgets.common import theme
from particella.widgets.common.bar_axis import BarAxis

LETTERS = "AB"
FIRST_VIEW_SLICES = 384  # a long piece opens where its steps can be told apart
INDEX_TICKS = [[(index, str(index)) for index in (0, 16, 32, 48, 63)]]


class SequencePlot(theme.ThemedPlot):
    """A plot for each piece, which counts sixteenth notes from that piece's first sound."""

    pointed = Signal(str)  # what is under the pointer, in words

    def __init__(self) -> None:
        super().__init__()
        theme.describe(
            self, "Sequence indices", "Scroll to zoom and drag to move; each step is a sixteenth note"
        )
        self._sequences: Sequence[IndexSequence] = ()
        self.plots = [
            self.add_plot(row=row, col=0, axisItems={"bottom": BarAxis("bottom")}) for row in (0, 1)
        ]
        self.raw_curves = [plot.plot() for plot in self.plots]
        self.filtered_curves = [plot.plot() for plot in self.plots]
        for plot in self.plots:
            plot.setMouseEnabled(y=False)
            plot.setYRange(-2, 66, padding=0)
            plot.setClipToView(True)
            plot.setDownsampling(auto=True, mode="peak")
            plot.getAxis("left").setTicks(INDEX_TICKS)
            plot.getAxis("left").setWidth(44)
            plot.setLabel("bottom", "bar")
        self.plots[1].setXLink(self.plots[0])
        self.scene().sigMouseMoved.connect(self._point_at)
        self.theme_changed.connect(self._colour)
        self._colour()
        self.set_sequences(())

    def set_sequences(self, sequences: Sequence[IndexSequence]) -> None:
        """Plot one piece or two. The view stays where it is while the pieces keep their lengths."""
        is_new = [len(one.raw) for one in sequences] != [len(one.raw) for one in self._sequences]
        self._sequences = sequences
        for row, plot in enumerate(self.plots):
            plot.setVisible(row < len(sequences))
        self.ci.layout.invalidate()
        self.ci.setGeometry(self.range)  # the layout shrinks while all its plots are hidden
        for row, one in enumerate(sequences):
            steps = np.arange(1, 2 * len(one.raw) + 1) // 2
            self.raw_curves[row].setData(steps, np.repeat(one.raw, 2))
            self.filtered_curves[row].setData(steps, np.repeat(one.filtered, 2))
            axis = self.plots[row].getAxis("bottom")
            axis.set_bars(one.score.bars, np.arange(len(one.raw) + 1), one.symbols.edge_ticks)
        if is_new and sequences:
            self.fit()
            if max(len(one.raw) for one in sequences) > 3 * FIRST_VIEW_SLICES:
                self.plots[0].setXRange(0, FIRST_VIEW_SLICES, padding=0.01)

    def fit(self) -> None:
        slices = max((len(one.raw) for one in self._sequences), default=1)
        for plot in self.plots:
            plot.setLimits(xMin=-0.01 * slices, xMax=1.01 * slices, minXRange=min(slices, 8))
        self.plots[0].setXRange(0, slices, padding=0.01)

    def zoom(self, factor: float) -> None:
        self.plots[0].vb.scaleBy(x=factor)

    def words_for(self, row: int, place: int) -> str:
        one = self._sequences[row]
        if not 0 <= place < len(one.raw):
            return ""
        where = place_name(one.score, float(one.symbols.ticks_at(place)))
        classes = chroma_name(int(one.symbols.chroma[place])) or "silence"
        return f"{LETTERS[row]}, {where}: {classes}; index {one.raw[place]}, filtered {one.filtered[place]}"

    def _point_at(self, point: QPointF) -> None:
        words = ""
        for row, plot in enumerate(self.plots[: len(self._sequences)]):
            if plot.vb.sceneBoundingRect().contains(point):
                words = self.words_for(row, int(plot.vb.mapSceneToView(point).x() // 1))
        self.pointed.emit(words)

    def _colour(self) -> None:
        for row, plot in enumerate(self.plots):
            self.raw_curves[row].setPen(pg.mkPen(theme.ink(0.45)))
            self.filtered_curves[row].setPen(pg.mkPen(theme.voice_colour(row), width=2))
            plot.setLabel("left", f"index of {LETTERS[row]}")

"""The lanes of the measures together: which are in use, and whose curves they bring forward."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from particella.core.reduction.traces import Trace
from particella.core.support.arrays import Mask
from particella.widgets.timeline.lanes import Lane
from particella.widgets.timeline.rows import Rows
from particella.widgets.timeline.ruler import Ruler


class MeasureLanes(QObject):
    """A lane is built when its measure is first used."""

    cut_dragged = Signal(str, float)  # the measure, and a value in its own unit
    cut_released = Signal()
    hovered = Signal(object)  # seconds, or None
    changed = Signal()  # others are in use, or one has been folded or unfolded

    def __init__(self, ruler: Ruler, rows: Rows, parent: QObject) -> None:
        super().__init__(parent)
        self.in_use: dict[str, Lane] = {}
        self.built: dict[str, Lane] = {}
        self._ruler, self._rows = ruler, rows
        self._voice_names: list[str] = []
        self._selected_voices: Mask | None = None
        self._pointed_voices: tuple[int, ...] = ()

    def start_piece(self, voice_names: list[str]) -> None:
        self._voice_names, self._selected_voices, self._pointed_voices = voice_names, None, ()
        self._stress_voices()

    def show(self, traces: dict[str, Trace], cuts: dict[str, float]) -> None:
        if list(traces) != list(self.in_use):
            self.in_use = {measure: self.built.get(measure) or self._build(measure) for measure in traces}
            self.changed.emit()
        for measure, lane in self.in_use.items():
            lane.set_trace(traces[measure])
            lane.set_cut(cuts[measure])

    def select(self, voices: Mask | None) -> None:
        self._selected_voices = voices
        self._stress_voices()

    def point_at(self, voices: tuple[int, ...]) -> None:
        """Bring the curves of these voices forward, in place of the selected ones."""
        if voices != self._pointed_voices:
            self._pointed_voices = voices
            self._stress_voices()

    def point_at_voice(self, voice: int | None) -> None:
        self.point_at(() if voice is None else (voice,))

    def _build(self, measure: str) -> Lane:
        lane = self.built[measure] = Lane(self._ruler, measure)
        lane.line_dragged.connect(partial(self.cut_dragged.emit, measure))
        lane.line_released.connect(self.cut_released)
        lane.hovered.connect(self.hovered)
        lane.pointed.connect(self.point_at_voice)
        lane.folded.connect(self.changed)
        self._stress_voices()
        self._rows.add_measure(measure, lane)
        return lane

    def _stress_voices(self) -> None:
        voices = self._selected_voices
        if self._pointed_voices:
            voices = np.isin(np.arange(len(self._voice_names)), self._pointed_voices)
        for lane in self.built.values():
            lane.stress(voices, self._voice_names)

"""The two rolls: the original with each note's fate, and the music that is left."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from particella.core.arranging.kinds import ARRANGEMENTS
from particella.core.model.names import staff_names
from particella.core.reduction.reduce import Fate, Reduction
from particella.core.reduction.selection import originals_of, standing_for
from particella.core.support.arrays import Ints
from particella.widgets.common import theme
from particella.widgets.timeline.note_layers import Colouring, NoteLayers, draw_pin, draw_shapes
from particella.widgets.timeline.piano_roll import PianoRoll
from particella.widgets.timeline.strip import HEADER

LEGEND_GAP = 18
# Under a top staff in the colour of text. None is among the first voices' colours.
STAFF_COLOURS = {"Left hand": "#9a6ae0", "Bass": "#9a6ae0", "Drums": "#aa7744"}
INNER_STAFF_COLOUR = "#6aa84f"


class OriginalRoll(PianoRoll):
    pointed = Signal(object)  # a voice, or None

    def hoverEvent(self, event: Any) -> None:
        layers, reduction = self._contents.layers, self._contents.reduction
        if event.isExit() or reduction is None or layers is None or layers.layout.is_crowded:
            self.pointed.emit(None)
        else:
            note = self._note_at(reduction, event.pos())
            self.pointed.emit(None if note is None else int(reduction.score.voice[note]))

    def centre_of(self, note: int) -> QPointF:
        reduction = self._contents.reduction
        assert reduction
        score = reduction.score
        if score.is_grace[note] and (
            box := self._original_layers(reduction).layout.box_of(self._area(), note)
        ):
            return box.center()
        x = self.x_of((score.onset_seconds[note] + score.end_seconds[note]) / 2)
        return QPointF(x, self.y_of(score.pitch[note]))

    def draw_notes(self, painter: QPainter, reduction: Reduction) -> None:
        x = self.draw_title(painter, "Original") + LEGEND_GAP
        if not len(reduction.score):
            painter.setPen(theme.ink(0.6))
            painter.drawText(self._area(), Qt.AlignmentFlag.AlignCenter, "This file has no notes.")
        layers, selection = self._original_layers(reduction), self._contents.selection
        if (marked := self._contents.marked) is not None:
            layers.draw_marker(painter, self._area(), marked)
        if selection.any():
            layers.draw_halos(painter, self._area(), selection)
        layers.draw(painter, self._area(), reduction.fate, with_removed=True)
        x = _draw_sample(painter, x, "kept", Fate.KEPT, theme.ink(0.6))
        form_of_removed = Fate.SKYLINE if layers.layout.is_crowded else Fate.THRESHOLD
        x = _draw_sample(painter, x, "removed", form_of_removed, theme.ink(0.6))
        if reduction.recipe.skyline and not layers.layout.is_crowded:
            x = _draw_sample(painter, x, "removed by the skyline", Fate.SKYLINE, theme.ink(0.6))
        if reduction.pins.any():
            layers.draw_pins(painter, self._area(), reduction.pins)
            draw_pin(painter, QPointF(x + 10, 15), keeps=True)
            _draw_caption(painter, x, "pinned")

    def click(self, reduction: Reduction, point: QPointF, adding: bool) -> None:
        self.clicked.emit(self._note_at(reduction, point), self.seconds_at(point), adding)

    def notes_within(self, reduction: Reduction, band: QRectF) -> Ints:
        return self._original_layers(reduction).layout.touching(self._area(), band)

    def _note_at(self, reduction: Reduction, point: QPointF) -> int | None:
        layout = self._original_layers(reduction).layout
        return layout.nearest(self._area(), point, None, kept=reduction.kept)


class ReducedRoll(PianoRoll):
    """Notes that were only kept are drawn from the original's layout, which a slider does not change."""

    written_clicked = Signal(int, bool)  # a note of a rewritten reduction, whether to add to the selection

    def draw_notes(self, painter: QPainter, reduction: Reduction) -> None:
        kind = reduction.recipe.arrangement
        x = self.draw_title(painter, ARRANGEMENTS[kind].title if kind else "Reduced") + LEGEND_GAP
        layers, selection, is_rewritten = (
            self._layers(reduction),
            self._contents.selection,
            reduction.is_rewritten,
        )
        # An arrangement's top staff is drawn in ink, on which an outline of ink would not show.
        draw_selection = partial(layers.draw_marker, colour=theme.accent()) if kind else layers.draw_halos
        for notes, draw in ((self._contents.marked, layers.draw_marker), (selection, draw_selection)):
            if notes is not None and notes.any():
                draw(
                    painter,
                    self._area(),
                    standing_for(reduction, notes) if is_rewritten else notes & reduction.kept,
                )
        layers.draw(painter, self._area(), None if is_rewritten else reduction.fate)
        if kind:
            names, colour_of = staff_names(reduction.reduced), _colouring(reduction)
            for name in dict.fromkeys(names):
                x = _draw_sample(painter, x, name.lower(), Fate.KEPT, colour_of(names.index(name), 1))

    def click(self, reduction: Reduction, point: QPointF, adding: bool) -> None:
        among = None if reduction.is_rewritten else reduction.kept
        note = self._layers(reduction).layout.nearest(self._area(), point, among)
        if note is not None and reduction.is_rewritten:
            self.written_clicked.emit(note, adding)
        else:
            self.clicked.emit(note, self.seconds_at(point), adding)

    def notes_within(self, reduction: Reduction, band: QRectF) -> Ints:
        notes = self._layers(reduction).layout.touching(self._area(), band)
        return originals_of(reduction, notes) if reduction.is_rewritten else notes[reduction.kept[notes]]

    def _layers(self, reduction: Reduction) -> NoteLayers:
        if not reduction.is_rewritten:
            return self._original_layers(reduction)
        contents, frame = self._contents, self._frame_of(reduction.reduced)
        if contents.rewritten_layers is None or contents.rewritten_layers.layout.frame != frame:
            contents.rewritten_layers = NoteLayers(frame, _colouring(reduction))
        return contents.rewritten_layers


def _colouring(reduction: Reduction) -> Colouring:
    """An arrangement is coloured by staff, and anything else by voice."""
    if reduction.arrangement is None:
        return theme.voice_colour
    lower_names = staff_names(reduction.reduced)[1:]
    colours = [theme.ink(0.9), *(QColor(STAFF_COLOURS.get(name, INNER_STAFF_COLOUR)) for name in lower_names)]
    return lambda staff, strength: theme.thinned(colours[staff % len(colours)], strength)


def _draw_sample(painter: QPainter, x: float, caption: str, fate: Fate, colour: QColor) -> float:
    """Draw an entry of a legend, and return the x of the next."""
    draw_shapes(painter, np.array([[round(x), 7.0, 14, 6]]), fate, colour)
    return _draw_caption(painter, x, caption)


def _draw_caption(painter: QPainter, x: float, caption: str) -> float:
    painter.setPen(theme.ink(0.65))
    return (
        painter.drawText(QRectF(x + 19, 0, 300, HEADER), Qt.AlignmentFlag.AlignVCenter, caption).right() + 14
    )

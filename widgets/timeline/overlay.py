"""What lies over all rows of the roll view. Moving these marks redraws nothing beneath them."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsScene

from particella.widgets.common import theme
from particella.widgets.timeline.piano_roll import RollContents
from particella.widgets.timeline.rolls import OriginalRoll
from particella.widgets.timeline.rows import GUTTER, Rows
from particella.widgets.timeline.strip import HEADER


class Mark(QGraphicsRectItem):
    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__()
        self.setZValue(1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.hide()
        scene.addItem(self)

    def place(self, box: QRectF | None) -> None:
        """Show it there, or hide it."""
        self.setVisible(box is not None)
        if box is not None:
            self.setRect(box)


class Overlay:
    def __init__(self, rows: Rows, roll: OriginalRoll, contents: RollContents) -> None:
        self._rows, self._roll, self._contents = rows, roll, contents
        scene = roll.scene()
        self.shade = Mark(scene)  # over the window that decided a note's fate
        self.ring = Mark(scene)  # round the note that covered it
        self.playhead = Mark(scene)
        self.focus_frame = Mark(scene)

    def recolour(self) -> None:
        for mark, colour in ((self.shade, theme.accent(0.16)), (self.playhead, theme.ink(0.9))):
            mark.setPen(QPen(Qt.PenStyle.NoPen))
            mark.setBrush(colour)
        for mark in (self.ring, self.focus_frame):
            mark.setPen(QPen(theme.accent(), 2))

    def place(self, playhead_seconds: float, shaded: tuple[float, float] | None, ringed: int | None) -> None:
        time = self._roll.time
        is_in_view = time.start <= playhead_seconds <= time.end
        self.playhead.place(self._column(playhead_seconds, playhead_seconds, top=0) if is_in_view else None)
        self.shade.place(self._column(*shaded, top=self._top_of_notes()) if shaded else None)
        self.ring.place(None if ringed is None else self._box_around(ringed))

    def _box_around(self, note: int) -> QRectF | None:
        roll, reduction = self._roll, self._contents.reduction
        assert reduction
        y = roll.y() + roll.centre_of(note).y()
        if not self._top_of_notes() <= y <= roll.y() + roll.height():
            return None
        column = self._column(reduction.score.onset_seconds[note], reduction.score.end_seconds[note], top=0)
        return QRectF(column.left() - 2, y - 6, column.width() + 3, 12)

    def _top_of_notes(self) -> float:
        return float(sum(strip.height() for strip in self._rows.upper_strips()) + HEADER)

    def _column(self, start: float, end: float, top: float) -> QRectF:
        """The box between two times, down to the overview."""
        ruler = self._rows.ruler
        left, right = (round(min(max(ruler.x_of(seconds), 0), ruler.width())) for seconds in (start, end))
        return QRectF(GUTTER + left, top, max(right - left, 1), self._rows.overview.y() - top)

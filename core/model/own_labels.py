"""The scholar's own labels, such as "second subject".

A label lies on notes, not on times, so it stays with its music whatever becomes of the bars and the tempo.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_span_ticks
from particella.core.support.documents import BadSetting
from particella.core.support.errors import ParticellaError
from particella.core.support.text import typed_line

LONGEST_LABEL = 80  # characters
MOST_LABELS = 2000


class OwnLabel(NamedTuple):
    """Words on a stretch of music.

    It lasts from the onset of one note to the end of another. Both are indices into the score's notes.
    """

    first_note: int
    last_note: int
    text: str

    def ticks(self, score: Score) -> tuple[int, int]:
        start = int(score.onset_ticks[self.first_note])
        return start, max(int(score.end_ticks[self.last_note]), start + 1)  # a grace note has no length


Labels = tuple[OwnLabel, ...]


def label(score: Score, text: str, bars: BarRange | None = None, notes: ArrayLike | None = None) -> OwnLabel:
    """A label on some bars, or on the notes where a mask is true.

    For example, `label(score, "second subject", bars=(59, 62))`.
    """
    if (bars is None) == (notes is None):
        raise ParticellaError("a label needs either bars or notes.")
    if bars:
        start, end = bar_span_ticks(score, bars)
        notes = (score.onset_ticks >= start) & (score.onset_ticks < end)
    chosen = np.asarray(notes)
    if chosen.shape != (len(score),) or chosen.dtype != bool:
        raise ParticellaError("notes must hold one value for each note: true where the label lies, or false.")
    rows = np.flatnonzero(chosen)
    if not len(rows):
        raise ParticellaError("there are no notes there to label.")
    return OwnLabel(int(rows[0]), int(rows[np.argmax(score.end_ticks[rows])]), label_text(text))


def label_text(text: str) -> str:
    return typed_line(text, "text", LONGEST_LABEL)


def in_order(score: Score, labels: Iterable[OwnLabel]) -> Labels:
    """By their starts, and the longer first. Of those with the same time and text, one is left."""
    by_place = {}
    for one in labels:
        if not (0 <= one.first_note < len(score) and 0 <= one.last_note < len(score)):
            raise ParticellaError(f"the label {one.text!r} lies on notes of another piece.")
        start, end = one.ticks(score)
        by_place[start, -end, one.text] = one
    if len(by_place) > MOST_LABELS:
        raise BadSetting(f"a piece can have {MOST_LABELS:,} labels at most.")
    return tuple(by_place[place] for place in sorted(by_place))


def moved(score: Score, one: OwnLabel, start_seconds: float, end_seconds: float) -> OwnLabel:
    """The label on the notes that start and end nearest to these times."""
    first = int(np.argmin(np.abs(score.onset_seconds - start_seconds)))
    last = first + int(np.argmin(np.abs(score.end_seconds[first:] - end_seconds)))
    return one._replace(first_note=first, last_note=last)


def rows_for(extents: Sequence[tuple[float, float]], most_rows: int) -> list[int]:
    """A row for each extent, in which it overlaps no other, if there is one. They come in order of starts."""
    row_ends, rows = [-np.inf] * most_rows, []
    for start, end in extents:
        row = next((row for row, taken in enumerate(row_ends) if taken <= start), most_rows - 1)
        row_ends[row] = max(row_ends[row], end)
        rows.append(row)
    return rows

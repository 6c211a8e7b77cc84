"""Engraved music as plain values that any painter can draw.

Lengths are in staff spaces, the gap between two lines of a staff, and y runs downward.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from particella.core.support.arrays import Floats, Ints, Mask

NOBODY = 0  # the owner of staves, clefs, rests and words


class Outline(NamedTuple):
    steps: str  # "M" moves to a point, "L" draws a line to one, "C" a cubic curve through three; "Z" closes
    points: tuple[float, ...]  # x, y, x, y and so on
    glyph: str = ""  # its SMuFL code; equal codes have equal outlines, so a painter may keep them


class Shape(NamedTuple):
    """An outline that is scaled, and then moved to (x, y)."""

    outline: Outline
    owner: int = NOBODY
    stroke: float = 0  # the width of a line along it, with flat ends; 0 for none
    is_filled: bool = True
    x: float = 0
    y: float = 0
    scale: float = 1
    lead: float = 0  # among words, as for a `Text`


class Text(NamedTuple):
    """Words in a font as wide as Times. They start at x, on the baseline y."""

    text: str
    x: float
    y: float
    size: float  # of an em
    is_bold: bool = False
    is_italic: bool = False
    owner: int = NOBODY
    lead: float = 0  # how far x is to the right of the point that its line of words hangs from
    tail: float = 0  # the room that the rest of its numeral takes after it


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class BarBox(NamedTuple):
    box: Box  # between its bar lines, from the top staff to the lowest
    start_tick: int
    end_tick: int
    number: int


@dataclass(frozen=True, eq=False, kw_only=True)
class System:
    """One line of music, drawn between (0, 0) and (width, height).

    An owner is a number for whatever turns grey together: a notehead with its stem, a chord's stem, a
    beam, a tie or a slur. It is grey when all its notes are removed.
    """

    width: float
    height: float
    shapes: tuple[Shape, ...]
    texts: tuple[Text, ...]
    bars: tuple[BarBox, ...]
    owner_count: int
    member_owners: Ints  # each pair of these two says that an owner has a note
    member_notes: Ints
    head_notes: Ints  # the note of each notehead; tied heads have the same one
    head_boxes: Floats  # a row for each, as in `Box`
    moment_ticks: Ints  # rising: each time at which something starts, and the end
    moment_xs: Floats

    def owners_with(self, notes: Mask) -> Mask:
        """For each owner, whether any of its notes is marked. `notes` has a value for each of the score's."""
        return np.bincount(self.member_owners[notes[self.member_notes]], minlength=self.owner_count) > 0

    def grey_owners(self, is_removed: Mask) -> Mask:
        """For each owner, whether it has notes and all of them are removed."""
        return self.owners_with(is_removed) & ~self.owners_with(~is_removed)

    def note_at(self, x: float, y: float, reach: float = 1.0) -> int | None:
        """The note whose head is nearest to a point, if one is within reach."""
        if not len(self.head_notes):
            return None
        left, top, right, bottom = self.head_boxes.T
        distances = np.hypot(x - (left + right) / 2, y - (top + bottom) / 2)
        nearest = distances.argmin()
        return int(self.head_notes[nearest]) if distances[nearest] <= reach + 0.5 else None

    def notes_within(self, box: Box) -> Ints:
        """The notes that have a head in a box, or touching it."""
        left, top, right, bottom = self.head_boxes.T
        touches = (left <= box.right) & (right >= box.left) & (top <= box.bottom) & (bottom >= box.top)
        return np.unique(self.head_notes[touches])

    def x_at(self, tick: float) -> float:
        """Where a playhead stands."""
        return float(np.interp(tick, self.moment_ticks, self.moment_xs))

    def tick_at(self, x: float) -> int:
        return round(float(np.interp(x, self.moment_xs, self.moment_ticks)))

"""The analyst's labels over a system. We set them ourselves, since Verovio lets them cross slurs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.engraving.drawing.lettering import Run, box_of_text, lettered
from particella.core.engraving.drawing.outlines import box_of, dashed_outline, polygon_outline
from particella.core.engraving.drawing.shapes import Box, Shape, System, Text
from particella.core.engraving.drawing.stacking import box_of_piece, extent_of
from particella.core.engraving.written import WrittenScore
from particella.core.model.directions import Annotation, Direction, Line, LineKind, Place

# In staff spaces
SIZE, CLEARANCE, ABOVE_STAFF, SIDE_GAP = 2.25, 0.4, 1.0, 0.4
STROKE, HOOK, DASH, SHORTEST_LINE = 0.1, 0.9, 0.7, 1.5


class Caption(NamedTuple):
    """Words alone, over a bracket that lasts until `end`, or followed by dashes until then."""

    text: str
    place: Place
    end: Place | None = None
    has_dashes: bool = False


def without_captions(written: WrittenScore) -> tuple[WrittenScore, list[Caption]]:
    """The music for Verovio, and the labels that were taken out of it."""
    others: list[Direction] = []
    captions: list[Caption] = []
    for one in written.notation.directions:
        if isinstance(one, Line) and one.kind is LineKind.BRACKET:
            captions.append(Caption(one.text, one.place, one.end, has_dashes=bool(one.text)))
        elif not isinstance(one, Annotation) or one.row:
            others.append(one)
        elif captions and captions[-1][:2] == ("", one.place):  # a bracket's words follow it
            captions[-1] = captions[-1]._replace(text=one.text)
        else:
            captions.append(Caption(one.text, one.place))
    return written.changed(directions=tuple(others)) if captions else written, captions


def with_captions(system: System, captions: list[Caption], written: WrittenScore, bars: range) -> System:
    """Each label as low as it can stand clear of all else. A short one comes inside those that hold it."""
    drawn = [
        list(_pieces(caption, system, written, bars))
        for caption in captions
        if caption.place.bar < bars.stop and (caption.end or caption.place).bar >= bars.start
    ]
    if not drawn:
        return system
    taken = [*map(box_of, system.shapes), *map(box_of_text, system.texts)]
    placed: list[Shape | Text] = []
    for pieces in sorted(
        filter(None, drawn), key=lambda pieces: extent_of(pieces).right - extent_of(pieces).left
    ):
        extent = extent_of(pieces)
        left, right = extent.left - SIDE_GAP, extent.right + SIDE_GAP
        tops = [box.top for box in taken if box.left < right and box.right > left]
        y = min([system.bars[0].box.top - ABOVE_STAFF, *tops]) - CLEARANCE - extent.bottom
        lifted = [piece._replace(y=piece.y + y) for piece in pieces]
        placed += lifted
        taken += map(box_of_piece, lifted)
    labelled = replace(
        system,
        shapes=system.shapes + tuple(piece for piece in placed if isinstance(piece, Shape)),
        texts=system.texts + tuple(piece for piece in placed if isinstance(piece, Text)),
    )
    return _lowered(labelled, max(CLEARANCE - min(box.top for box in taken), 0))


def _pieces(caption: Caption, system: System, written: WrittenScore, bars: range) -> Iterator[Shape | Text]:
    """A label's part in this system, at the height 0. One that goes on has its words in parentheses."""

    def x_at(place: Place) -> float:
        return system.x_at(written.ticks_at(np.array([place.bar]), np.array([place.offset]))[0])

    text, place, end, has_dashes = caption
    starts_here, edge = place.bar >= bars.start, system.bars[-1].box.right
    words = Run(text if starts_here or text.startswith("(") else f"({text})", SIZE)
    left = x_at(max(place, Place(bars.start, 0)))
    words_left = max(min(left, edge - words.width), 0)
    if starts_here or has_dashes:
        yield from lettered([words], words_left, -SIZE / 3 if end and not has_dashes else 0)
    if end is None:
        return
    ends_here = end.bar < bars.stop
    right = min(x_at(end), system.bars[end.bar - bars.start].box.right - SIDE_GAP) if ends_here else edge
    if not has_dashes:
        right = max(right, left + SHORTEST_LINE)
        corners = [left, HOOK if starts_here else 0, left, 0, right, 0, right, HOOK if ends_here else 0]
        yield Shape(polygon_outline(corners, 1, is_closed=False), stroke=STROKE, is_filled=False)
    elif (start := words_left + words.width + DASH) < right:
        dashes = dashed_outline(polygon_outline([start, -SIZE / 4, right, -SIZE / 4], 1), DASH, DASH)
        yield Shape(dashes, stroke=STROKE, is_filled=False)


def _lowered(system: System, drop: float) -> System:
    """With so much more room at its top."""
    shift = np.array([0, drop, 0, drop])
    return replace(
        system,
        height=system.height + drop,
        shapes=tuple(shape._replace(y=shape.y + drop) for shape in system.shapes),
        texts=tuple(text._replace(y=text.y + drop) for text in system.texts),
        bars=tuple(bar._replace(box=Box(*(shift + bar.box).tolist())) for bar in system.bars),
        head_boxes=system.head_boxes + shift,
    )

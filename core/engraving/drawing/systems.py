"""Engraving one system: a few bars on the staves that they need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from particella.core.engraving.drawing.aligning import aligned
from particella.core.engraving.drawing.labels import with_captions, without_captions
from particella.core.engraving.drawing.lettering import (
    RIGHT,
    Run,
    box_of_text,
    lettered,
    width_of,
    wrapped_lines,
)
from particella.core.engraving.drawing.outlines import box_of
from particella.core.engraving.drawing.shapes import BarBox, Box, Shape, System, Text
from particella.core.engraving.drawing.spacing import SPACING_LINEAR, SPACING_POWER, TEXT_SIZE
from particella.core.engraving.drawing.stacking import with_harmony_under_lyrics
from particella.core.engraving.drawing.svg_reading import SPACE, Engraving
from particella.core.engraving.passages import only_staves, passage, sounding_staves
from particella.core.engraving.tidying import tidied
from particella.core.engraving.verovio_input import loaded_notation
from particella.core.engraving.verovio_process import in_verovio_process
from particella.core.engraving.written import WrittenScore
from particella.core.formats.musicxml.writing.writer import write_musicxml
from particella.core.model.notation import Staff
from particella.core.support.arrays import Floats, Ints, run_starts

NAME_SIZE, NAME_LEADING, MOST_NAME_LINES = 2.0, 2.2, 3
BRACE_ROOM = 2.5  # between a name and its staff
MARGIN = 0.3
UNITS_A_PIXEL = 10  # Verovio takes the page's size in these
VEROVIO_OPTIONS = {
    "breaks": "encoded",
    "condense": "none",
    "header": "none",
    "footer": "none",
    "pageHeight": 60_000,
    **dict.fromkeys(("pageMarginLeft", "pageMarginRight", "pageMarginTop", "pageMarginBottom"), 0),
    "minLastJustification": 0,
    "spacingLinear": SPACING_LINEAR,
    "spacingNonLinear": SPACING_POWER,
    "spacingStaff": 10,
    "spacingBraceGroup": 11,
    "spacingBracketGroup": 9,
    "defaultBottomMargin": 1.0,  # or words that are stacked would touch
    "lyricSize": 2 * TEXT_SIZE,
    "smuflTextFont": "none",
    "svgHtml5": True,
    "svgRemoveXlink": True,
    "svgFormatRaw": True,
    "svgAdditionalAttribute": [f"{sign}@startid" for sign in ("trill", "mordent", "turn", "fing")]
    + ["arpeg@plist"],
}


class Frame(NamedTuple):
    """Where a system stands. Its staves run from `indent` to `width`, in staff spaces."""

    width: float
    indent: float
    names: tuple[str, ...]  # for each staff of the notation, or none at all
    model: System | None = None  # another system of the same bars, whose spacing it takes


def engrave_system(
    written: WrittenScore, bars: range, frame: Frame, while_waiting: Callable[[], object] = lambda: None
) -> System:
    """These bars on the staves that sound in them."""
    all_bars = written.notation.bars
    # A bar on either side, on a page of its own, lets ties, slurs and lines come in and go out.
    first = bars.start - (bars.start > 0 and not all_bars[bars.start].starts_movement)
    stop = bars.stop + (bars.stop < len(all_bars) and not all_bars[bars.stop].starts_movement)
    staves = shown_staves(written, bars)
    shown = only_staves(passage(written, range(first, stop)), staves)
    own_bars = range(bars.start - first, bars.stop - first)
    frame = frame._replace(names=tuple(frame.names[staff] if frame.names else "" for staff in staves))
    if frame.model:  # only its spacing need travel
        frame = frame._replace(model=replace(frame.model, shapes=(), texts=()))
    return in_verovio_process(_engraved, shown, own_bars, frame, while_waiting=while_waiting)


def shown_staves(written: WrittenScore, bars: range) -> list[int]:
    """The staves that sound in these bars or, where all are silent, the top one of those that play next."""
    if sounding := sounding_staves(written, bars):
        return sounding
    heads = written.notation.symbols[written.is_head]
    later = heads[heads["bar"] >= bars.stop] if (heads["bar"] >= bars.stop).any() else heads
    return [int(later["staff"][np.lexsort((later["staff"], later["bar"]))[0]])] if len(later) else [0]


def _engraved(written: WrittenScore, bars: range, frame: Frame) -> System:
    """The work of the child process, which spares the window's threads."""
    written, captions = without_captions(tidied(written))
    unnamed = tuple(staff._replace(name="", short_name="") for staff in written.notation.staves)
    notation = replace(written.notation, staves=unnamed)
    document = write_musicxml(notation, new_pages={0, bars.start, bars.stop})
    page_width = round((frame.width - frame.indent - MARGIN) * SPACE / UNITS_A_PIXEL)
    options = VEROVIO_OPTIONS | {"pageWidth": min(max(page_width, 100), 100_000)}
    toolkit = loaded_notation(notation, document, options, bars.start == 0 or bars.stop == len(notation.bars))
    system = _system_of(Engraving(toolkit.renderToSVG(1 + bars.start)), written, bars, frame)
    return with_captions(aligned(system, frame.model) if frame.model else system, captions, written, bars)


def _system_of(engraving: Engraving, written: WrittenScore, bars: range, frame: Frame) -> System:
    """Cropped to what is drawn, with the names before it and the score's notes for its symbols."""
    width, indent, labels, _ = frame
    pieces = [
        *with_harmony_under_lyrics(engraving),
        *_names(written.notation.staves, labels, engraving.staff_boxes[0], indent),
    ]
    shapes = [piece for piece in pieces if isinstance(piece, Shape)]
    texts = [_within(piece, width - indent) for piece in pieces if isinstance(piece, Text)]
    boxes = [*map(box_of, shapes), *map(box_of_text, texts)]
    top, bottom = min(box.top for box in boxes) - MARGIN, max(box.bottom for box in boxes) + MARGIN
    shift = np.array([indent, -top, indent, -top])

    edges = written.bar_edge_ticks[bars.start : bars.stop + 1].tolist()
    bar_boxes = tuple(
        BarBox(
            Box(*(shift + np.array([*staves[0][:2], *staves[-1][2:]])).tolist()),
            start,
            end,
            written.notation.bars[bar].number,
        )
        for bar, staves, start, end in zip(bars, engraving.staff_boxes, edges, edges[1:], strict=False)
    )
    rows = np.array(list(engraving.symbol_boxes), dtype=np.int64)
    symbol_boxes = np.array(list(engraving.symbol_boxes.values())).reshape(-1, 4) + shift
    notes = written.note_of_symbol
    members = np.array(
        [(owner, notes[row]) for owned, owner in engraving.owners.items() for row in owned], np.int64
    )
    members = members.reshape(-1, 2)
    members = members[members[:, 1] >= 0]
    moment_ticks, moment_xs = _moments(written, rows, symbol_boxes[:, 0], bar_boxes)
    return System(
        width=width,
        height=bottom - top,
        shapes=tuple(shape._replace(x=shape.x + indent, y=shape.y - top) for shape in shapes),
        texts=tuple(text._replace(x=text.x + indent, y=text.y - top) for text in texts),
        bars=bar_boxes,
        owner_count=len(engraving.owners),
        member_owners=members[:, 0],
        member_notes=members[:, 1],
        head_notes=notes[rows][notes[rows] >= 0],
        head_boxes=symbol_boxes[notes[rows] >= 0],
        moment_ticks=moment_ticks,
        moment_xs=moment_xs,
    )


def _names(
    staves: Sequence[Staff], labels: Sequence[str], boxes: list[Box], indent: float
) -> Iterator[Text | Shape]:
    """Each part's name, to the left of the middle of its staves."""
    for _, group in groupby(zip(staves, labels, boxes, strict=True), lambda row: row[0].part):
        (_, label, upper), *lower = group
        middle = (upper.top + (lower[-1][2] if lower else upper).bottom) / 2
        lines = wrapped_lines(Run(label, NAME_SIZE), indent - BRACE_ROOM, MOST_NAME_LINES)
        for number, line in enumerate(lines):
            baseline = middle + NAME_LEADING * (number - (len(lines) - 1) / 2) + NAME_SIZE / 3
            yield from lettered([line], -BRACE_ROOM, baseline, RIGHT)


def _within(text: Text, right_edge: float) -> Text:
    """Words that would run off the end of the system move back."""
    overhang = text.x + width_of(text) + text.tail - right_edge
    return text._replace(x=max(text.x - overhang, 0)) if overhang > 0 else text


def _moments(written: WrittenScore, rows: Ints, lefts: Floats, bars: Sequence[BarBox]) -> tuple[Ints, Floats]:
    """Each tick at which a note, a rest or a silent bar starts, and the leftmost x there."""
    symbols = written.notation.symbols[rows]
    has_length = symbols["length"] > 0
    ticks = written.ticks_at(symbols["bar"], symbols["offset"])[has_length]
    lines = [(bar.start_tick, bar.box.left) for bar in bars if bar.start_tick not in ticks]
    line_ticks, line_xs = zip(*lines, (bars[-1].end_tick, bars[-1].box.right), strict=True)
    ticks, xs = np.append(ticks, line_ticks), np.append(lefts[has_length], line_xs)
    order = np.lexsort((xs, ticks))
    firsts = order[run_starts(ticks[order])]
    return ticks[firsts], np.maximum.accumulate(xs[firsts])

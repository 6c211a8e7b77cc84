"""Which bars share a system. Their widths are estimated, so that any system can be engraved alone."""

from itertools import pairwise

import numpy as np

from particella.core.engraving.drawing.lettering import Run
from particella.core.engraving.written import REMOVED, WrittenScore
from particella.core.model.directions import Annotation, Key, Syllable
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.signs import Drawn
from particella.core.support.arrays import Floats, Mask, run_ends, run_starts

# In staff spaces, as measured from Verovio's layout with these two of its options.
SPACING_LINEAR, SPACING_POWER = 0.22, 0.6
QUARTER_ROOM = 3.4
HEAD_ROOM, ACCIDENTAL_ROOM, GRACE_ROOM, DOT_ROOM = 1.8, 1.0, 1.7, 0.7
BAR_LINE_ROOM, SILENT_BAR_ROOM, CLEF_ROOM, METRE_ROOM, REPEAT_ROOM = 1.2, 8.0, 4.5, 3.0, 1.5
TEXT_SIZE, WORD_GAP = 2.1, 0.8


def system_breaks(written: WrittenScore, widths: Floats, width: float) -> list[range]:
    """The bars of each system, about equally full. `widths` are the bars', `width` the staves'."""
    edges = np.concatenate(([0], np.cumsum(widths))).tolist()
    room = width - opening_width(written)
    bars = written.notation.bars
    costs, last_starts = [0.0], [0]  # of the best way to set the first so many bars
    for stop in range(1, len(bars) + 1):
        choices: list[tuple[float, int]] = []
        for start in range(stop - 1, -1, -1):
            slack = room - (edges[stop] - edges[start])
            if slack < 0 and choices:
                break
            choices.append((costs[start] + slack**2 + (room**2 / 50 if bars[start].is_upbeat else 0), start))
            if bars[start].starts_movement:
                break
        cost, start = min(choices)
        costs.append(cost)
        last_starts.append(start)
    breaks = [len(bars)]
    while breaks[-1]:
        breaks.append(last_starts[breaks[-1]])
    return [range(start, stop) for start, stop in pairwise(reversed(breaks))]


def opening_width(written: WrittenScore) -> float:
    """Of the clef and the key signature."""
    return CLEF_ROOM + ACCIDENTAL_ROOM * max(
        (abs(key.fifths) for key in written.notation.all_of(Key)), default=0
    )


def bar_widths(written: WrittenScore) -> Floats:
    """The room that each bar needs, in staff spaces."""
    bars = written.notation.bars
    widths: Floats = np.maximum(_room_for_notes(written) + BAR_LINE_ROOM, SILENT_BAR_ROOM)
    for index, (before, bar) in enumerate(zip((None, *bars), bars, strict=False)):
        widths[index] += METRE_ROOM * (before is None or before.metre != bar.metre)
        widths[index] += REPEAT_ROOM * (bar.starts_repeat + (bar.passes > 1))
    key_changes = {key.place.bar: abs(key.fifths) for key in written.notation.all_of(Key) if key.place.bar}
    for index, fifths in key_changes.items():
        widths[min(index, len(bars) - 1)] += ACCIDENTAL_ROOM * max(fifths + 1, 4)
    return widths


def _room_for_notes(written: WrittenScore) -> Floats:
    """Each moment takes what its length deserves, or else what its heads, signs and words need."""
    notation, symbols = written.notation, written.notation.symbols
    is_head = written.is_head
    # A rest begins wherever a head ends, so ends are moments too.
    bar_of = np.concatenate((symbols["bar"][is_head], symbols["bar"][is_head], np.arange(len(notation.bars))))
    starts = symbols["offset"][is_head]
    offset_of = np.concatenate(
        (starts, starts + symbols["length"][is_head], np.zeros(len(notation.bars), np.int64))
    )
    order = np.lexsort((offset_of, bar_of))
    is_new = run_starts(bar_of[order], offset_of[order])
    moment_of = np.empty(len(order), np.int64)
    moment_of[order] = np.cumsum(is_new) - 1
    bars, offsets = bar_of[order][is_new], offset_of[order][is_new]
    bar_ends = np.array([bar.length for bar in notation.bars])[bars]
    next_offsets = np.where(run_ends(bars), bar_ends, np.roll(offsets, -1))
    lengths = (next_offsets - offsets).clip(0)

    heads, moments = symbols[is_head], moment_of[: len(starts)]
    is_grace = heads["length"] == 0
    needs = np.where(lengths > 0, HEAD_ROOM, 0.0)
    needs[moments[heads["dots"] > 0]] += DOT_ROOM
    needs[(moments[_likely_accidentals(written)[is_head]] - 1).clip(0)] += ACCIDENTAL_ROOM
    moment_of_symbol = np.full(len(symbols), -1)
    moment_of_symbol[is_head] = moments
    for syllable in notation.all_of(Syllable):
        if (
            written.note_of_symbol[syllable.symbol] != REMOVED
            and (moment := moment_of_symbol[syllable.symbol]) >= 0
        ):
            needs[moment] = max(
                needs[moment], Run(syllable.text, TEXT_SIZE).width + WORD_GAP + syllable.has_hyphen / 2
            )
    room = np.maximum(QUARTER_ROOM * (lengths / QUARTER_GRAINS) ** SPACING_POWER, needs)

    graces = np.zeros((len(notation.bars), len(notation.staves)))
    stems = heads[is_grace & ((heads["drawn"] & Drawn.IN_CHORD) == 0)]
    np.add.at(graces, (stems["bar"], stems["staff"]), GRACE_ROOM)
    figures = np.zeros(len(notation.bars))
    for annotation in notation.all_of(Annotation):
        figures[annotation.place.bar] += (annotation.row > 0) * (
            Run(annotation.text, TEXT_SIZE).width + WORD_GAP
        )
    needed: Floats = np.bincount(bars, room, len(notation.bars)) + graces.max(axis=1)
    return needed.clip(figures)


def _likely_accidentals(written: WrittenScore) -> Mask:
    """The heads that are marked with one, or whose spelling is rare in the piece."""
    symbols = written.notation.symbols
    spellings, which, counts = np.unique(symbols["spelling"], return_inverse=True, return_counts=True)
    is_common = np.zeros(len(spellings), dtype=bool)
    is_common[np.argsort(-counts)[:7]] = True
    is_marked = (symbols["drawn"] & Drawn.ACCIDENTAL) != 0
    return is_marked if is_marked.any() else ~is_common[which]

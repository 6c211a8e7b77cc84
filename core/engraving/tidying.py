"""Written music made fit to write: each layer fills its bar, and each value agrees with its length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from particella.core.engraving.chords import GROUPING, STEM, Chord, Layer, filled, layers_of
from particella.core.engraving.grouping import find_groups, mark_groups
from particella.core.engraving.inspection import untidy_cells
from particella.core.engraving.removal import without_heads
from particella.core.engraving.tidy_directions import tidy_directions
from particella.core.engraving.values import COARSE_GRAINS, writable
from particella.core.engraving.written import NO_NOTE, REMOVED, WrittenScore, reattached
from particella.core.model.notation import Symbol, WrittenBar, as_columns, as_rows
from particella.core.model.signs import ARTICULATIONS, TWO_NOTE_TREMOLO, Drawn, Sign
from particella.core.support.arrays import Ints, Mask
from particella.core.support.errors import Progress, no_progress

OF_A_CHORD = Drawn.IN_CHORD | STEM | GROUPING
STAYS_WHEN_TIED = Sign.SMALL


def tidied(written: WrittenScore, progress: Progress = no_progress) -> WrittenScore:
    """What the MusicXML writer needs. Removed heads become rests, and beams and tuplets are mended."""
    notation = written.notation
    bars = [bar._replace(length=max(writable(bar.length), COARSE_GRAINS)) for bar in notation.bars]
    is_untidy = untidy_cells(written, bars)
    is_plain = ~is_untidy[notation.symbols["bar"], notation.symbols["staff"]]
    mended, old_rows = _mended(written, bars, np.flatnonzero(~is_plain), is_untidy, progress)
    symbols = np.concatenate((notation.symbols.compress(is_plain), as_columns(mended)))
    rows = np.concatenate((np.flatnonzero(is_plain), np.array(old_rows, dtype=np.int64)))
    order = np.lexsort((symbols["layer"], symbols["staff"], symbols["bar"]))
    rows = rows[order]

    # A head that was split hands its slurs and words to its first piece.
    new_index = dict(zip(rows[::-1].tolist(), range(len(rows) - 1, -1, -1), strict=True))
    notation = replace(
        notation,
        bars=tuple(bars),
        symbols=symbols.take(order),
        directions=reattached(notation.directions, new_index),
    )
    notation = replace(notation, directions=tidy_directions(notation))
    return replace(
        written, notation=notation, note_of_symbol=np.append(written.note_of_symbol, NO_NOTE)[rows]
    )


def _mended(
    written: WrittenScore, bars: list[WrittenBar], rows: Ints, is_untidy: Mask, progress: Progress
) -> tuple[list[Symbol], list[int]]:
    """New symbols in place of these, and the old index of each; a rest's is -1."""
    symbols = as_rows(written.notation.symbols.take(rows))
    removed = set(np.flatnonzero(written.note_of_symbol[rows] == REMOVED).tolist())
    cells: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, symbol in enumerate(symbols):
        cells[symbol.bar, symbol.staff].append(index)
    guests = written.notation.symbols[written.is_head & (written.notation.symbols["crossing"] != 0)]
    visited = set(zip(guests["bar"].tolist(), (guests["staff"] + guests["crossing"]).tolist(), strict=True))

    mended: list[Symbol] = []
    heads: list[int] = []
    for bar, staff in np.argwhere(is_untidy).tolist():
        progress(bar, len(bars))
        own = cells[bar, staff]
        layers = _whole_layers(layers_of(symbols, own, bars[bar]), bars[bar], (bar, staff) in visited)
        if is_thinned := not removed.isdisjoint(own):
            layers = without_heads(layers, removed, symbols, bars[bar])
        for number, layer in enumerate(layers):
            mark_groups(layer)
            for chord in layer:
                mended += _symbols_of(chord, symbols, (bar, staff, number), is_thinned)
                heads += chord.heads or [-1]
    return mended, np.append(rows, -1)[heads].tolist()


def _whole_layers(layers: list[Layer], bar: WrittenBar, is_visited: bool) -> list[Layer]:
    """A gap is printed as a rest only where nothing else fills the staff."""
    gap = Drawn.HIDDEN if len(layers) > 1 or is_visited else 0
    layers = [filled(layer, bar, gap) for layer in layers or [[]]]
    for layer in layers:
        find_groups(layer)
    return layers


def _symbols_of(
    chord: Chord, symbols: Sequence[Symbol], where: tuple[int, int, int], is_thinned: bool
) -> Iterator[Symbol]:
    """The first head carries what belongs to the whole chord."""
    bar, staff, layer = where
    length, value, dots, actual, normal = chord.value
    place = bar, chord.offset, length, staff, layer
    if not chord.heads:
        yield Symbol(
            *place, 0, 0, value, dots, actual, normal, chord.signs & Sign.FERMATA, chord.drawn | Drawn.REST
        )
        return
    shared_signs, shared_drawn = chord.signs, chord.drawn
    if not chord.continues:
        for row in chord.heads:
            shared_signs |= symbols[row].signs & ARTICULATIONS
    for row in chord.heads:
        head = symbols[row]
        signs = head.signs & ~(ARTICULATIONS | Sign.FERMATA | TWO_NOTE_TREMOLO)
        drawn = head.drawn & ~OF_A_CHORD | shared_drawn
        if is_thinned:  # a note that was hidden behind a removed one must now be seen
            drawn &= ~Drawn.HIDDEN
        if chord.continues:
            signs, drawn = signs & STAYS_WHEN_TIED, drawn & ~Drawn.ACCIDENTAL | Drawn.TIE_STOP
        if chord.goes_on:
            drawn |= Drawn.TIE_START

        yield Symbol(
            *place, head.pitch, head.spelling, value, dots, actual, normal,
            signs | shared_signs, drawn, head.slashes, head.crossing, head.drum_step,
        )  # fmt: skip
        shared_signs, shared_drawn = chord.signs & TWO_NOTE_TREMOLO, chord.drawn & STEM | Drawn.IN_CHORD

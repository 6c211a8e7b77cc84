"""From the timed notes of one staff to its noteheads and rests.

Notes of one layer that overlap are written as chords with ties, so any notes at all can be written.
"""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.notes import Notes
from particella.core.engraving.transcription.rhythm import Stem, stems_of
from particella.core.formats.notation.draft import MAX_SYMBOLS
from particella.core.model.notation import EIGHTH, QUARTER, SIXTEENTH, SYMBOL_COLUMNS, Symbols
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn, Sign
from particella.core.model.sources import NO_ORIGIN
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, distinct, run_ends, run_starts
from particella.core.support.errors import ParticellaError

ON_EVERY_HEAD = Sign.SMALL | TWO_NOTE_TREMOLO
ON_LAST_HEAD = Sign.FERMATA
OF_THE_STEM = Drawn.BEAM_START | Drawn.BEAM_STOP | Drawn.TUPLET_START | Drawn.TUPLET_STOP
LONE_WEIGHT = 0.01  # of a note that sounds with no other layer, in judging which layer is the highest


class TracedSymbols(NamedTuple):
    symbols: Symbols
    origin: Ints  # the score's note behind each symbol; a rest has none


def joined(pieces: list[TracedSymbols]) -> TracedSymbols:
    return TracedSymbols(*(np.concatenate(columns) for columns in zip(*pieces, strict=True)))


def check_symbol_count(count: int) -> None:
    if count > MAX_SYMBOLS:
        raise ParticellaError(
            f"written out, it would pass the limit of {MAX_SYMBOLS:,} notes and rests; choose fewer bars."
        )


def written_staff(notes: Notes, staff: int, barring: Barring) -> TracedSymbols:
    """Layer 0 fills every bar. The others are there only in bars where they have notes."""
    layers = distinct([0], notes.layer).tolist()
    written = joined([_layer(notes.take(notes.layer == layer), layer, barring) for layer in layers])
    symbols = written.symbols
    symbols["staff"] = staff
    if len(layers) > 1:
        _set_apart(symbols, barring.edges)
    return written


def _set_apart(symbols: Symbols, edges: Ints) -> None:
    """Where layers share a bar, the highest has its stems up.

    Only the first that has notes shows its rests, but a beam, or a tuplet with its stems down, is whole.
    Under a note of another layer, a rest would be printed above that note, and is left out.
    """
    is_rest = (symbols["drawn"] & Drawn.REST) != 0
    bar, layer = symbols["bar"], symbols["layer"]
    start = edges[bar] + symbols["offset"]
    end = start + np.where(is_rest, 1, symbols["length"])
    is_other = ~is_rest & (layer > 0)
    begun = np.sort(start[is_other]).searchsorted(end)
    ended = np.sort(end[is_other]).searchsorted(start, "right")
    is_crowded = begun > ended  # a later layer sounds with this head, or as this rest begins

    shape = len(edges), layer.max() + 1
    cell, weight = np.ravel_multi_index((bar, layer), shape), ~is_rest * np.where(is_crowded, 1, LONE_WEIGHT)
    weights, pitch_sums = (
        np.bincount(cell, values, np.prod(shape)).reshape(shape)
        for values in (weight, weight * symbols["pitch"])
    )
    is_highest = layer == (pitch_sums / weights.clip(LONE_WEIGHT)).argmax(axis=1)[bar]
    is_shared = (np.count_nonzero(weights, axis=1) > 1)[bar]
    is_hidden = (layer != (weights > 0).argmax(axis=1)[bar]) | (is_shared & is_crowded & ~is_highest)
    fills_tuplet = (symbols["tuplet_actual"] != symbols["tuplet_normal"]) & ~is_highest
    opened, closed = (np.cumsum(symbols["drawn"] & bit != 0) for bit in (Drawn.BEAM_START, Drawn.BEAM_STOP))
    symbols["drawn"][is_rest & is_hidden & ~fills_tuplet & (opened == closed)] |= Drawn.HIDDEN
    symbols["drawn"] |= np.where(
        is_shared & ~is_rest, np.where(is_highest, Drawn.STEM_UP, Drawn.STEM_DOWN), 0
    )


def _layer(notes: Notes, layer: int, barring: Barring) -> TracedSymbols:
    main, graces = notes.take(~notes.is_grace), notes.take(notes.is_grace)
    stems = _stems(main, graces.start, barring, fills_every_bar=layer == 0)
    stem_starts = barring.edges[stems["bar"]] + stems["offset"]
    rests = stems[(stems["drawn"] & Drawn.REST) != 0]
    pieces = [
        _graces(graces, barring),
        _heads(main, stems, stem_starts),
        TracedSymbols(rests, np.full(len(rests), NO_ORIGIN)),
    ]
    symbols, origin = joined(pieces)
    symbols["layer"] = layer
    order = np.lexsort((symbols["offset"], symbols["bar"]))  # stable, so graces stay before their notes
    return TracedSymbols(symbols.take(order), origin[order])


def _stems(notes: Notes, grace_starts: Ints, barring: Barring, fills_every_bar: bool) -> Symbols:
    """The rhythm of one layer: a new stem wherever a note starts or ends."""
    edges = barring.edges
    points = distinct(edges, notes.start.clip(0), notes.end.clip(max=edges[-1]), grace_starts)[:-1]
    sounding = np.sort(notes.start).searchsorted(points, "right") - np.sort(notes.end).searchsorted(
        points, "right"
    )
    bar = barring.bar_at(points)
    filled = distinct(bar[sounding > 0], barring.bar_at(grace_starts))
    wanted = range(len(barring.bars)) if fills_every_bar else filled.tolist()

    offsets, are_rests = (points - edges[bar]).tolist(), (sounding == 0).tolist()
    of_bar = [slice(*pair) for pair in pairwise(points.searchsorted(edges).tolist())]
    rhythms = [
        stems_of(barring.shapes[index], tuple(offsets[of_bar[index]]), tuple(are_rests[of_bar[index]]))
        for index in wanted
    ]
    columns = np.fromiter(chain.from_iterable(chain.from_iterable(rhythms)), np.int64).reshape(
        -1, len(Stem._fields)
    )
    stems = np.zeros(len(columns), SYMBOL_COLUMNS)
    for name, column in zip(Stem._fields, columns.T, strict=True):
        stems[name] = column
    stems["bar"] = np.repeat(wanted, list(map(len, rhythms)))
    return stems


def _heads(notes: Notes, stems: Symbols, stem_starts: Ints) -> TracedSymbols:
    """A head for each note on each stem that it lasts through, from the lowest up."""
    first, stop = stem_starts.searchsorted(notes.start), stem_starts.searchsorted(notes.end)
    check_symbol_count(int((stop - first).sum()))
    note, stem = np.repeat(np.arange(len(notes)), stop - first), concatenated_ranges(first, stop - first)
    order = np.lexsort((notes.pitch[note], stem))
    note, stem = note[order], stem[order]

    heads = stems.take(stem)
    is_tied_from = stem_starts[stem] > notes.start[note]
    is_tied_on = stem_starts[stem] + heads["length"] < notes.end[note]
    heads["pitch"] = notes.pitch[note]
    heads["signs"] = notes.signs[note] & np.where(is_tied_from, ON_EVERY_HEAD | ON_LAST_HEAD, -1)
    heads["signs"][is_tied_on] &= ~ON_LAST_HEAD
    drawn = heads["drawn"] | Drawn.TIE_STOP * is_tied_from | Drawn.TIE_START * is_tied_on
    heads["drawn"] = np.where(run_starts(stem), drawn, drawn & ~OF_THE_STEM | Drawn.IN_CHORD)
    return TracedSymbols(heads, notes.origin[note])


def _graces(notes: Notes, barring: Barring) -> TracedSymbols:
    """One grace note is an eighth; several are sixteenths under a beam."""
    notes = notes.take(np.lexsort((notes.pitch, notes.turn, notes.start)))
    opens_run, opens_stem = run_starts(notes.start), run_starts(notes.start, notes.turn)
    run = np.cumsum(opens_run) - 1
    is_beamed = np.bincount(run, opens_stem)[run] > 1
    is_last = notes.turn == notes.turn[run_ends(notes.start)][run]

    heads = np.zeros(len(notes), SYMBOL_COLUMNS)
    heads["bar"] = barring.bar_at(notes.start)
    heads["offset"] = notes.start - barring.edges[heads["bar"]]
    heads["pitch"], heads["signs"] = notes.pitch, notes.signs
    heads["value"] = np.where(is_beamed, SIXTEENTH, EIGHTH)
    heads["tuplet_actual"] = heads["tuplet_normal"] = 1
    beams = is_beamed * (Drawn.BEAM_START * opens_run | Drawn.BEAM_STOP * is_last)
    heads["drawn"] = np.where(opens_stem, beams, Drawn.IN_CHORD)
    return TracedSymbols(heads, notes.origin)


def add_tremolos(symbols: Symbols, strikes_a_quarter: Floats) -> None:
    """Give slashes to the heads that are struck repeatedly. Two in alternation have doubled values."""
    is_struck = strikes_a_quarter > 0
    is_tied = (symbols["drawn"] & (Drawn.TIE_START | Drawn.TIE_STOP)) != 0
    symbols["signs"][is_tied | ~is_struck] &= ~TWO_NOTE_TREMOLO
    heads = symbols[is_struck]
    plain_rate = strikes_a_quarter[is_struck] * heads["tuplet_normal"] / heads["tuplet_actual"]
    alternates = (heads["signs"] & TWO_NOTE_TREMOLO) != 0
    heads["value"] -= alternates
    heads["tuplet_actual"] *= 1 + alternates
    heads["slashes"] = (np.round(np.log2(plain_rate)) - (heads["value"] - QUARTER).clip(0)).clip(1)
    symbols[is_struck] = heads

"""Some bars, or some staves, of written music as a whole of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from particella.core.engraving.words import is_for_everyone, is_passing_tempo
from particella.core.engraving.written import WrittenScore, reattached
from particella.core.formats.musicxml.writing.directions import is_signpost
from particella.core.model.directions import (
    Annotation,
    Attached,
    Direction,
    Line,
    LineKind,
    Metronome,
    Place,
    Setting,
    Slur,
    Style,
    Tempo,
    Words,
)
from particella.core.model.notation import WrittenBar
from particella.core.model.signs import Drawn
from particella.core.support.arrays import Ints, distinct, run_starts


def passage(written: WrittenScore, bars: range) -> WrittenScore:
    """These bars, with the clefs, keys and transpositions in force. Slurs and lines are cut at the ends."""
    edges = written.bar_edge_ticks[bars.start : bars.stop + 1]
    return _joined(written, [bars], written.notation.bars[bars.start : bars.stop], edges)[0]


def excerpt(written: WrittenScore, bars: range) -> WrittenScore:
    """A passage to be read alone. If it starts under an earlier tempo, that is given in brackets."""
    tempos = [
        one
        for one in written.notation.directions
        if isinstance(one, Words) and one.style is Style.TEMPO and not is_passing_tempo(one)
    ]
    start, part = Place(bars.start, 0), passage(written, bars)
    in_force = max((one for one in tempos if one.place <= start), key=lambda one: one.place, default=None)
    if in_force is None or in_force.place == start:
        return part
    reminder = Words(Place(0, 0), 0, f"({in_force.text})", Style.TEMPO)
    return part.changed(directions=(*part.notation.directions, reminder))


def written_out(written: WrittenScore, played_bars: Ints, edges: Ints) -> tuple[WrittenScore, Ints]:
    """The bars in the order of playing, with no repeat signs; and the old index of each symbol."""
    firsts = np.flatnonzero(run_starts(played_bars - np.arange(len(played_bars)))).tolist()
    runs = [
        range(played_bars[first], played_bars[stop - 1] + 1)
        for first, stop in pairwise([*firsts, len(played_bars)])
    ]
    bars = [_without_repeats(written.notation.bars[bar]) for bar in played_bars.tolist()]
    bars[-1] = bars[-1]._replace(barline="final")
    whole, old_symbols = _joined(written, runs, bars, edges)
    directions = (
        one for one in whole.notation.directions if not (isinstance(one, Words) and is_signpost(one.text))
    )
    return whole.changed(directions=tuple(directions)), old_symbols


def sounding_staves(written: WrittenScore, bars: range) -> list[int]:
    """The staves that have a note in these bars, or print one of another staff."""
    rows = written.contents.symbols_in(bars)
    heads = written.notation.symbols[rows[written.is_head[rows]]]
    staves = distinct(heads["staff"], heads["staff"] + heads["crossing"])
    return [staff for staff in staves.tolist() if 0 <= staff < len(written.notation.staves)]


def only_staves(written: WrittenScore, staves: Sequence[int]) -> WrittenScore:
    """Without the other staves. What is meant for all players moves to the top one that is left."""
    notation = written.notation
    new_staff = np.full(len(notation.staves), -1)
    new_staff[list(staves)] = np.arange(len(staves))
    rows = np.flatnonzero(new_staff[notation.symbols["staff"]] >= 0)
    symbols = notation.symbols[rows]
    printed_on = new_staff[(symbols["staff"] + symbols["crossing"]).clip(0, len(new_staff) - 1)]
    symbols["staff"] = new_staff[symbols["staff"]]
    symbols["crossing"] = np.where(printed_on < 0, 0, printed_on - symbols["staff"])

    directions: list[Direction] = []
    for one in reattached(notation.directions, {old: new for new, old in enumerate(rows.tolist())}):
        is_bracket = isinstance(one, Line) and one.kind is LineKind.BRACKET
        if is_bracket or isinstance(one, Attached | Tempo | Metronome | Annotation):
            directions.append(one)
        elif isinstance(one, Words) and is_for_everyone(one):
            directions.append(one._replace(staff=0, is_below=False))
        elif one.staff in staves:
            directions.append(one._replace(staff=int(new_staff[one.staff])))
        elif not isinstance(one, Setting):
            directions += _to_fellow_staff(one, written, staves)
    fewer = written.changed(
        staves=tuple(notation.staves[staff] for staff in staves),
        symbols=symbols,
        directions=tuple(directions),
    )
    return replace(fewer, note_of_symbol=written.note_of_symbol[rows])


def _to_fellow_staff(mark: Words | Line, written: WrittenScore, staves: Sequence[int]) -> list[Words | Line]:
    """A keyboard's dynamics serve both hands, so they stay as long as either does."""
    part = written.notation.staves[mark.staff].part
    fellows = [new for new, old in enumerate(staves) if written.notation.staves[old].part == part]
    is_ottava = isinstance(mark, Line) and mark.octaves != 0
    return [mark._replace(staff=fellows[0])] if fellows and not is_ottava else []


def _without_repeats(bar: WrittenBar) -> WrittenBar:
    barline = "double" if bar.passes > 1 or bar.barline == "final" else bar.barline
    return WrittenBar(
        bar.metre, bar.number, bar.length, bar.is_upbeat, bar.heading, bar.starts_movement, barline
    )


def _joined(
    written: WrittenScore, runs: Sequence[range], bars: Sequence[WrittenBar], edges: Ints
) -> tuple[WrittenScore, Ints]:
    rows_of_runs = [written.contents.symbols_in(run) for run in runs]
    rows = np.concatenate(rows_of_runs)
    symbols = written.notation.symbols[rows]
    directions: list[Direction] = []
    first_bar = first_row = 0
    for run, own_rows in zip(runs, rows_of_runs, strict=True):
        symbols["bar"][first_row : first_row + len(own_rows)] += first_bar - run.start
        new_index = {old: new for new, old in enumerate(own_rows.tolist(), first_row)}
        directions += reattached(_directions_of(written, run, first_bar - run.start), new_index)
        first_bar, first_row = first_bar + len(run), first_row + len(own_rows)
    notation = replace(
        written.notation, bars=tuple(bars), symbols=symbols, directions=tuple(directions), played_order=()
    )
    return WrittenScore(notation, written.note_of_symbol[rows], edges), rows


def _directions_of(written: WrittenScore, run: range, shift: int) -> Iterator[Direction]:
    """What a run of bars needs, with its places moved by `shift` bars."""
    start, end = Place(run.start, 0), Place(run.stop, 0)

    def moved(place: Place) -> Place:
        return Place(place.bar + shift, place.offset)

    for setting in written.contents.in_force(run.start):
        yield setting._replace(place=moved(start))
    for one in written.contents.directions_in(run):
        if isinstance(one, Slur):
            yield _slur_within(written, one, run)
        elif isinstance(one, Attached):
            yield one
        elif isinstance(one, Line):
            yield one._replace(place=moved(max(one.place, start)), end=moved(min(one.end, end)))
        elif not isinstance(one, Setting | Tempo) or one.place > start:
            yield one._replace(place=moved(one.place))


def _slur_within(written: WrittenScore, slur: Slur, run: range) -> Slur:
    """An end that lies outside moves to the nearest note of its layer within."""
    symbols = written.notation.symbols
    first, last = symbols[slur.symbol], symbols[slur.last_symbol]
    if first["bar"] in run and last["bar"] in run:
        return slur
    rows = written.contents.symbols_in(run)
    rows = rows[written.is_head[rows] & ((symbols["drawn"][rows] & Drawn.HIDDEN) == 0)]
    layer = rows[
        (symbols["staff"][rows] == first["staff"]) & (symbols["layer"][rows] == first["layer"])
    ].tolist()
    if not layer:
        return slur
    return Slur(
        slur.symbol if first["bar"] in run else layer[0],
        slur.last_symbol if last["bar"] in run else layer[-1],
    )

"""What an arrangement takes over from the written music of its original."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.dynamics import carried_dynamics
from particella.core.engraving.transcription.phrasing import carried_phrasing
from particella.core.engraving.words import is_for_everyone
from particella.core.model.directions import (
    Direction,
    Line,
    Metronome,
    Place,
    Tempo,
    Words,
)
from particella.core.model.notation import Symbols, WrittenBar
from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.model.sources import NotationSource
from particella.core.support.arrays import Ints

Marking = Tempo | Metronome | Words | Line


def carried_barring(original: Score, source: NotationSource) -> Barring:
    """The original's bars as it passes through them."""
    edges = source.bar_edge_ticks
    is_present = (edges[:-1] >= 0) & (edges[:-1] < np.floor(original.bars.start_of(original.bars.count)))
    played = source.played_bars[is_present]
    bars = [source.notation.bars[index] for index in played.tolist()]
    if (np.diff(source.played_bars) != 1).any():
        bars = [_without_repeats(bar) for bar in bars]
    first = int(is_present.argmax())
    return Barring(tuple(bars), edges[first : first + len(bars) + 1].astype(float), original.timeline)


def _without_repeats(bar: WrittenBar) -> WrittenBar:
    return WrittenBar(
        bar.metre, bar.number, bar.length, bar.is_upbeat, bar.heading, bar.starts_movement, bar.barline
    )


def carried_directions(
    source: NotationSource, barring: Barring, symbols: Symbols, is_analytic: bool
) -> Iterator[Direction]:
    """The original's markings in these of its bars, for the arrangement whose symbols these are."""
    played = _played_bars(source, barring)
    by_bar: dict[int, list[Marking]] = defaultdict(list)
    for direction in source.notation.directions:
        if isinstance(direction, Marking):
            by_bar[direction.place.bar].append(direction)
    placed = [
        _moved(direction, bar - written, len(played))
        for bar, written in enumerate(played.tolist())
        for direction in by_bar[written]
    ]
    yield from _tempo_and_rehearsal(placed)
    if not is_analytic:
        yield from carried_dynamics(placed, source.notation, played, symbols)
        yield from carried_phrasing(source.notation, played, symbols)


def add_fermatas(source: NotationSource, barring: Barring, symbols: Symbols) -> None:
    """Where any part of the original pauses, each staff does, on the note or rest that it has there."""
    paused = source.notation.symbols[(source.notation.symbols["signs"] & Sign.FERMATA) != 0]
    last_offsets = np.full(len(source.notation.bars), -1)
    np.maximum.at(last_offsets, paused["bar"], paused["offset"])
    offset = last_offsets[_played_bars(source, barring)][symbols["bar"]]
    is_held = (symbols["offset"] <= offset) & (offset < symbols["offset"] + symbols["length"])

    has_own = np.zeros((len(barring.bars), symbols["staff"].max() + 1), dtype=bool)
    np.logical_or.at(has_own, (symbols["bar"], symbols["staff"]), (symbols["signs"] & Sign.FERMATA) != 0)
    symbols["signs"][is_held & (symbols["layer"] == 0) & ~has_own[symbols["bar"], symbols["staff"]]] |= (
        Sign.FERMATA
    )


def _played_bars(source: NotationSource, barring: Barring) -> Ints:
    """The index in the original's notation of each of these bars."""
    return source.played_bars[source.bar_edge_ticks.searchsorted(barring.edge_ticks[:-1])]


def _moved(direction: Marking, shift: int, bar_count: int) -> Marking:
    moved = direction._replace(place=Place(direction.place.bar + shift, direction.place.offset))
    if isinstance(moved, Line):
        return moved._replace(end=min(Place(moved.end.bar + shift, moved.end.offset), Place(bar_count, 0)))
    return moved


def _tempo_and_rehearsal(placed: list[Marking]) -> Iterator[Direction]:
    """Each once, over the top staff, however many parts repeat it."""
    once: dict[object, Direction] = {}
    for one in placed:
        if isinstance(one, Tempo | Metronome):
            once.setdefault((type(one), one.place), one)
        elif isinstance(one, Words) and is_for_everyone(one):
            once.setdefault((one.place, one.text), one._replace(staff=0, is_below=False))
    yield from once.values()

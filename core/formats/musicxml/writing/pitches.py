"""The pitch that a player reads, and which notes need an accidental."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from particella.core.model.directions import Key, Line, Transposition
from particella.core.model.notation import Notation
from particella.core.model.signs import Drawn
from particella.core.model.spelling import (
    Spelt,
    fifths_in,
    signature_of,
    spelling_of,
    spelt,
)


class WrittenPitch(NamedTuple):
    letter: str
    alter: int
    octave: int  # as if there were no ottava
    ottava: int  # it is printed so many octaves lower
    has_accidental: bool


_shared_pitch = cache(WrittenPitch)  # a piece has few different ones, and each is slow to make


def written_pitches(notation: Notation) -> dict[int, WrittenPitch]:
    """For each pitched note, by its index."""
    changes = _changes(notation)
    keys, ottavas = [0] * len(notation.staves), [0] * len(notation.staves)
    shifts = [(0, 0)] * len(notation.staves)
    pitches: dict[int, WrittenPitch] = {}
    in_force: dict[tuple[object, ...], int | None] = {}  # the last accidental on each line or space of a bar
    for index, bar, offset, own_staff, staff, pitch, spelling, drawn in _pitched_in_time_order(notation):
        while changes and changes[-1].place <= (bar, offset):
            match changes.pop():
                case Key(_, changed, fifths):
                    keys[changed] = fifths
                case Transposition(_, changed, steps, semitones):
                    shifts[changed] = steps, semitones
                case Line(staff=changed, octaves=octaves):
                    ottavas[changed] = octaves
        letter, alter, octave = _written(pitch, spelling, shifts[own_staff])
        key, ottava = keys[staff], ottavas[staff]
        position = bar, staff, key, letter, octave - ottava
        is_new = alter != in_force.get(position, _alter_in_key(letter, key))
        has_accidental = bool(drawn & Drawn.ACCIDENTAL or (is_new and not drawn & Drawn.TIE_STOP))
        if (has_accidental or is_new) and not drawn & Drawn.HIDDEN:
            # After a tie over the bar line, the next note there says what it is.
            in_force[position] = alter if has_accidental else None
        pitches[index] = _shared_pitch(letter, alter, octave, ottava, has_accidental)
    return pitches


def _changes(notation: Notation) -> list[Key | Transposition | Line]:
    """What alters the printed pitch, the earliest last. An ottava's end is a line of no octaves."""
    lines = [line for line in notation.all_of(Line) if line.octaves]
    ends = [line._replace(place=line.end, octaves=0) for line in lines]
    changes: list[Key | Transposition | Line] = [
        *ends,
        *lines,
        *notation.all_of(Key),
        *notation.all_of(Transposition),
    ]
    return sorted(changes, key=lambda change: change.place)[::-1]


def _pitched_in_time_order(notation: Notation) -> Iterator[tuple[int, ...]]:
    """Each note's index, bar, offset, own staff, staff that it is printed on, pitch, spelling and `drawn`."""
    symbols = notation.symbols
    is_drum = np.array([staff.is_drum for staff in notation.staves])[symbols["staff"]]
    order = np.lexsort((symbols["length"] > 0, symbols["offset"], symbols["bar"]))
    indices = order[(~is_drum & ((symbols["drawn"] & Drawn.REST) == 0))[order]]
    notes = symbols.take(indices)
    printed_on = (notes["staff"] + notes["crossing"]).clip(0, len(notation.staves) - 1)
    places = notes["bar"], notes["offset"], notes["staff"], printed_on
    columns = indices, *places, notes["pitch"], notes["spelling"], notes["drawn"]
    return zip(*(column.tolist() for column in columns), strict=True)


@cache
def _written(pitch: int, spelling: int, shift: tuple[int, int]) -> Spelt:
    steps, semitones = shift
    sounding = spelt(pitch, spelling)
    fifths = spelling_of(sounding.letter, sounding.alter)
    return spelt(pitch - semitones, fifths - fifths_in(steps, semitones))


@cache
def _alter_in_key(letter: str, fifths: int) -> int:
    return signature_of(fifths)[letter]

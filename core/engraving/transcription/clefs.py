"""Clefs and ottava lines, chosen so that few notes need more than a few ledger lines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.model.directions import Clef, Line, LineKind, Place
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.voice import Voice
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, quantile, run_starts
from particella.core.support.viterbi import cheapest_path


class Register(NamedTuple):
    """A clef, perhaps under an ottava line, and the pitch that sounds on its middle line."""

    sign: str
    line: int
    octave: int
    middle: int
    ottava: int = 0

    def shifted(self, octaves: int) -> "Register":
        return self._replace(middle=self.middle + 12 * octaves, ottava=octaves)


Clefs = tuple[Register, ...]
"""The registers that a staff may use. The first is its usual one."""

TREBLE, BASS = Register("G", 2, 0, 71), Register("F", 4, 0, 50)
ALTO, TENOR = Register("C", 3, 0, 60), Register("C", 4, 0, 57)
LOW_TREBLE, HIGH_TREBLE, LOW_BASS = (
    Register("G", 2, -1, 59),
    Register("G", 2, 1, 83),
    Register("F", 4, -1, 38),
)
UPPER_HAND: Clefs = (TREBLE, BASS, TREBLE.shifted(1), BASS.shifted(-1), TREBLE.shifted(2))
LOWER_HAND: Clefs = (BASS, TREBLE, TREBLE.shifted(1), BASS.shifted(-1))
DRUMS: Clefs = (Register("percussion", 3, 0, 0),)
GUITAR: Clefs = (LOW_TREBLE, LOW_TREBLE.shifted(1), BASS, LOW_TREBLE.shifted(2))
DOUBLE_BASS: Clefs = (LOW_BASS, LOW_BASS.shifted(-1), LOW_TREBLE)
CELLO: Clefs = (BASS, TENOR, TREBLE, BASS.shifted(-1))
FLUTE: Clefs = (TREBLE._replace(middle=76), TREBLE.shifted(1), BASS)  # its players are used to high notes
USUAL_CLEFS: dict[int, Clefs] = {  # by General MIDI program, from 0
    **dict.fromkeys(range(24, 32), GUITAR),
    **dict.fromkeys((*range(32, 40), 43), DOUBLE_BASS),
    **dict.fromkeys((42, 57, 70), CELLO),
    **dict.fromkeys((40, 73), FLUTE),
    41: (ALTO, TREBLE),
    72: (HIGH_TREBLE, TREBLE),
}

EASY_SEMITONES = 13  # from the middle line: two ledger lines, which cost nothing
SEMITONES_A_LINE = 3.4
AWAY_COST, OTTAVA_COST = 0.25, 1.0  # for each beat in another clef, or under an ottava
NEW_CLEF_COST, NEW_OTTAVA_COST = 4.0, 4.0
WITHIN_BAR_WEIGHT, WITHIN_TIE_WEIGHT = 1.6, 3.0
UNUSUAL_CLEF_COST = 0.5  # a note, before an instrument gives up its own clef
CROSSING_SEMITONES = 24  # after such a leap the clef may change within a beat
LONGEST_GAP_QUARTERS = 4  # under one ottava line


def clefs_for(voice: Voice, pitches: Ints) -> Clefs:
    """The instrument's own clefs, unless its notes lie far from them."""
    if voice.is_drum:
        return DRUMS
    if not len(pitches):
        return UPPER_HAND
    plain = UPPER_HAND if quantile(pitches) >= 60 else LOWER_HAND
    usual = USUAL_CLEFS.get(voice.program, plain)
    usual_cost, plain_cost = _ledger_costs(pitches, (usual[0], plain[0])).mean(axis=0)
    return usual if usual_cost <= plain_cost + UNUSUAL_CLEF_COST else plain


def clef_signs(
    staff: int, clefs: Clefs, start: Ints, end: Ints, pitch: Ints, barring: Barring
) -> Iterator[Clef | Line]:
    """A staff's clefs and ottava lines. The notes must be in order of their start, which is in grains."""
    if len(clefs) == 1 or not len(start):
        yield Clef(Place(0, 0), staff, *clefs[0][:3])
        return
    note, head_start = _heads(start, end, barring)
    is_tied = head_start > start[note]
    start, end, pitch = head_start, end[note], pitch[note]
    chords = np.flatnonzero(run_starts(start))
    leaps = np.abs(np.diff(np.add.reduceat(pitch, chords) / np.diff(chords, append=len(pitch)), prepend=0))
    opens_pulse = run_starts(barring.pulse_edges.searchsorted(start[chords], "right"))
    firsts = chords[opens_pulse | (leaps >= CROSSING_SEMITONES)]
    bar = barring.bar_at(start[firsts])
    opens_bar = run_starts(bar)
    weights = np.where(opens_bar, 1.0, WITHIN_BAR_WEIGHT)
    weights[np.logical_or.reduceat(is_tied, firsts)] = WITHIN_TIE_WEIGHT
    chosen = _registers(clefs, pitch, firsts, weights)

    changes = np.flatnonzero(run_starts(chosen)).tolist()
    in_force = None
    for change, stop in zip(changes, [*changes[1:], len(firsts)], strict=True):
        register = clefs[chosen[change]]
        if register[:3] != in_force:
            place = Place(int(bar[change]), 0) if opens_bar[change] else barring.place(start[firsts[change]])
            yield Clef(place if in_force else Place(0, 0), staff, *register[:3])
            in_force = register[:3]
        if register.ottava:
            notes = slice(firsts[change], firsts[stop] if stop < len(firsts) else None)
            limit = start[firsts[stop]] if stop < len(firsts) else barring.edges[-1]
            yield from _ottavas(staff, register.ottava, start[notes], end[notes].clip(max=limit), barring)


def _heads(start: Ints, end: Ints, barring: Barring) -> tuple[Ints, Ints]:
    """Each notehead's note and start, in order. A note has another head after each bar line in it."""
    next_bars = barring.bar_at(start) + 1
    crossings = (barring.bar_at(end - 1) + 1 - next_bars).clip(0)
    note = np.append(np.arange(len(start)), np.repeat(np.arange(len(start)), crossings))
    starts = np.append(start, barring.edges[concatenated_ranges(next_bars, crossings)])
    in_order = np.argsort(starts, kind="stable")
    return note[in_order], starts[in_order]


def _registers(clefs: Clefs, pitch: Ints, firsts: Ints, weights: Floats) -> Ints:
    """The choice for each beat that has notes, given its first note and the weight of a change there."""
    by_note = _ledger_costs(pitch, clefs)
    costs = np.maximum.reduceat(by_note, firsts) + np.add.reduceat(by_note, firsts) / 4
    if costs[:, 0].max() <= OTTAVA_COST:
        return np.zeros(len(firsts), dtype=np.int64)
    is_other_clef = np.array([[one[:3] != other[:3] for one in clefs] for other in clefs])
    ottava = np.array([register.ottava for register in clefs])
    change = NEW_CLEF_COST * is_other_clef + NEW_OTTAVA_COST * (ottava[:, None] != ottava)
    costs += AWAY_COST * is_other_clef[0] + OTTAVA_COST * np.abs(ottava)
    costs[0] += change[0] / 2
    return cheapest_path(costs, change, weights)


def _ledger_costs(pitch: Ints, clefs: Clefs) -> Floats:
    """For each note (rows) in each register: the square of its ledger lines beyond the easy ones."""
    middle = np.array([register.middle for register in clefs])
    lines: Floats = (np.abs(pitch[:, None] - middle) - EASY_SEMITONES).clip(0) / SEMITONES_A_LINE
    return lines**2


def _ottavas(staff: int, octaves: int, start: Ints, end: Ints, barring: Barring) -> Iterator[Line]:
    """One line for each run of these notes, broken at long rests."""
    reached = np.maximum.accumulate(end)
    is_after_rest = start[1:] - reached[:-1] >= LONGEST_GAP_QUARTERS * QUARTER_GRAINS
    firsts = [0, *(np.flatnonzero(is_after_rest) + 1).tolist()]
    for first, stop in zip(firsts, [*firsts[1:], len(start)], strict=True):
        places = barring.place(start[first]), barring.place(reached[stop - 1])
        yield Line(*places, staff, LineKind.OTTAVA, octaves, is_below=octaves < 0)

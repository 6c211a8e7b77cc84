"""A score as the row of chords that a player passes through, and how well any pitch fits each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from particella.core.model.score import Score
from particella.core.model.signs import ORNAMENTS
from particella.core.model.strokes import Strokes, strokes_of
from particella.core.support.arrays import Ints, Mask, concatenated_ranges, is_among, run_starts

PITCHES = 128
ORNAMENT_SEMITONES = range(-2, 3)
MOST_CHORDS_UNDER_ORNAMENT = 64

# What a played note costs, roughly as the negative logarithm of its chance. Each cost takes a byte.
IN_ORNAMENT = 1
IN_CHORD_NEARBY = {1: 2, 2: 3, 3: 4}  # by the distance in chords: the hands are seldom together
WRONG_NOTE = 5


@dataclass(frozen=True, eq=False)
class WrittenChords:
    """In order of time. A grace note is a chord of its own, and so is each stroke of a tremolo."""

    score: Score
    strokes: Strokes  # of the pitched notes
    chord_of_stroke: Ints
    ticks: Ints  # when each chord is struck
    written_ticks: Ints  # which for a grace note is the time of its main note

    def __len__(self) -> int:
        return len(self.ticks)

    @property
    def stroke_pitch(self) -> Ints:
        return self.score.pitch[self.strokes.note]

    def hold(self, chord: Ints, pitch: Ints) -> Mask:
        """Whether each of these chords has the pitch that goes with it."""
        return is_among(chord * PITCHES + pitch, self.chord_of_stroke * PITCHES + self.stroke_pitch)

    @cached_property
    def pitch_costs(self) -> Ints:
        """What it costs to hear each pitch (a row) at each chord (a column)."""
        pitch, chord, count = self.stroke_pitch, self.chord_of_stroke, len(self)
        costs = np.full((PITCHES, count), WRONG_NOTE, dtype=np.uint8)
        for distance, cost in reversed(IN_CHORD_NEARBY.items()):
            for near in (chord - distance, chord + distance):
                costs[pitch, near.clip(0, count - 1)] = cost

        has_ornament = (self.score.signs[self.strokes.note] & ORNAMENTS) != 0
        firsts = chord[has_ornament]
        stops = self.ticks.searchsorted(self.strokes.end_ticks[has_ornament])
        lengths = (stops - firsts).clip(1, MOST_CHORDS_UNDER_ORNAMENT)
        main_pitch, under = np.repeat(pitch[has_ornament], lengths), concatenated_ranges(firsts, lengths)
        for semitones in ORNAMENT_SEMITONES:
            costs[(main_pitch + semitones).clip(0, PITCHES - 1), under] = IN_ORNAMENT

        costs[pitch, chord] = 0
        return costs


def written_chords(score: Score) -> WrittenChords:
    unspread = replace(score, spread=score.spread.clip(max=0))  # an arpeggio is one chord
    every = strokes_of(unspread)
    heard = np.flatnonzero(~score.is_drum[every.note])
    # Where two voices meet on a pitch, one key is struck. It is the longer note's.
    sound = every.onset_ticks[heard] * PITCHES + score.pitch[every.note[heard]]
    order = np.lexsort((-every.end_ticks[heard], sound))
    heard = heard[order[run_starts(sound[order])]]
    strokes = Strokes(every.note[heard], every.onset_ticks[heard], every.end_ticks[heard])
    starts_chord = run_starts(strokes.onset_ticks)
    ticks = strokes.onset_ticks[starts_chord]
    written_ticks = np.maximum(ticks, score.onset_ticks[strokes.note[starts_chord]])
    return WrittenChords(
        score, strokes, np.cumsum(starts_chord) - 1, ticks, np.maximum.accumulate(written_ticks)
    )

"""The cheapest path of the played notes through a score's chords, by a Viterbi search.

From one note to the next the player stays on a chord, moves on, skips some chords or jumps anywhere.
Notes are taken in blocks, each against the chords around the place that has been reached, so time grows
linearly with the piece and memory is bounded.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.following.chords import PITCHES, WrittenChords
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import Progress

BLOCK_NOTES, LOOKAHEAD_NOTES = 1024, 512
CHORDS_BEHIND, CHORDS_AHEAD = 5000, 3000  # so far can a jump lead

# Costs, in the units of `chords`. The gap before a note says whether it starts a new chord.
GAP_SECONDS = 0.02, 0.05, 0.12, 0.4
STAYING = 0.0, 0.7, 2.0, 3.0
MOVING_ON = 2.0, 0.5, 0.0, 0.0
SKIPPING_A_CHORD = 2.0

SAMPLE_NOTES, SAMPLE_COUNT = 48, 3
TRANSPOSITIONS = sorted([*range(-7, 8), -12, 12], key=abs)
TRANSPOSING = 0.5  # for each note of the samples


class Played(NamedTuple):
    """The pitched notes of a performance, in order of onset."""

    seconds: Floats
    pitch: Ints

    def part(self, start: int, stop: int) -> "Played":
        return Played(self.seconds[start:stop], self.pitch[start:stop])

    def lowered(self, semitones: int) -> "Played":
        return Played(self.seconds, (self.pitch - semitones).clip(0, PITCHES - 1))


class JumpCosts(NamedTuple):
    """For each chord."""

    leaving: Floats
    entering: Floats

    def within(self, window: slice) -> "JumpCosts":
        return JumpCosts(self.leaving[window], self.entering[window])


class ChordPath(NamedTuple):
    """For each played note."""

    chord: Ints
    follows_jump: Mask


def transposition_of(played: Played, chords: WrittenChords, progress: Progress) -> int:
    """By how many semitones the performance lies above the score, judged by a few samples of it."""
    starts = np.linspace(0, max(len(played.pitch) - SAMPLE_NOTES, 0), SAMPLE_COUNT + 2)[1:-1].astype(int)
    samples = [played.part(start, start + SAMPLE_NOTES) for start in starts]
    pitch_costs = chords.pitch_costs(slice(0, len(chords)))
    best, least = 0, np.inf
    for semitones in TRANSPOSITIONS:
        progress(0, len(played.pitch))
        cost = TRANSPOSING * sum(len(sample.pitch) for sample in samples) * (semitones != 0)
        for sample in samples:
            if cost < least:
                cost += _costs_of_ending(sample.lowered(semitones), pitch_costs).min()
        if cost < least:
            best, least = semitones, cost
    return best


def path_through(
    played: Played, chords: WrittenChords, jumps: JumpCosts | None, progress: Progress
) -> ChordPath:
    """Without `jumps` the path only goes forward, from near the start. With them it may start anywhere."""
    count = len(played.pitch)
    path = ChordPath(np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool))
    place, behind = (_opening_chord(played, chords), CHORDS_BEHIND) if jumps else (0, 0)
    for first in range(0, count, BLOCK_NOTES):
        window = slice(max(place - behind, 0), min(place + CHORDS_AHEAD, len(chords)))
        near_jumps = jumps and jumps.within(window)
        if first:  # the block is led by the last note that is settled
            opening = np.where(np.arange(window.start, window.stop) == place, 0, np.inf)
        else:
            opening = near_jumps.entering if near_jumps else SKIPPING_A_CHORD * np.arange(window.stop)
        lead = max(first - 1, 0)
        block = played.part(lead, first + BLOCK_NOTES + LOOKAHEAD_NOTES)
        progress(first, count)
        costs = _cost_table(block, chords.pitch_costs(window), opening, near_jumps)
        found = _traced_back(block, costs, near_jumps)
        del costs  # up to 50 MB, which would otherwise last while the next table is filled
        settled = slice(first - lead, first - lead + BLOCK_NOTES)
        path.chord[first : first + BLOCK_NOTES] = window.start + found.chord[settled]
        path.follows_jump[first : first + BLOCK_NOTES] = found.follows_jump[settled]
        place = window.start + int(found.chord[settled][-1])
    return path


def _opening_chord(played: Played, chords: WrittenChords) -> int:
    """A chord whose window holds the start of the performance."""
    if len(chords) <= CHORDS_BEHIND + CHORDS_AHEAD:
        return min(len(chords), CHORDS_BEHIND)
    opening = played.part(0, SAMPLE_COUNT * SAMPLE_NOTES)
    return int(_costs_of_ending(opening, chords.pitch_costs(slice(0, len(chords)))).argmin())


def _costs_of_ending(sample: Played, pitch_costs: Floats) -> Floats:
    """The cost of a few notes, wherever they start, by the chord on which they end."""
    return np.asarray(_cost_table(sample, pitch_costs, np.zeros(pitch_costs.shape[1]), None)[-1])


def _step_costs(played: Played) -> tuple[list[float], list[float]]:
    """What it costs to stay on a chord, and to move on, between each note and the next."""
    gaps = np.diff(played.seconds)
    return np.interp(gaps, GAP_SECONDS, STAYING).tolist(), np.interp(gaps, GAP_SECONDS, MOVING_ON).tolist()


def _cost_table(played: Played, pitch_costs: Floats, opening: Floats, jumps: JumpCosts | None) -> Floats:
    """The cost of the cheapest path that has each note (a row) at each chord (a column)."""
    pitches = played.pitch.tolist()
    costs = np.empty((len(pitches), len(opening)), dtype=np.float32)
    costs[0] = opening + pitch_costs[pitches[0]]
    # With this slope taken off, a running minimum finds the best chord from which to skip.
    slope = SKIPPING_A_CHORD * np.arange(len(opening) - 1, dtype=np.float32)
    for note, (staying, moving_on) in enumerate(zip(*_step_costs(played), strict=True), 1):
        before, row = costs[note - 1], costs[note]
        np.add(before, staying, out=row)
        from_earlier = np.fmin.accumulate(before[:-1] - slope) + slope
        np.minimum(row[1:], from_earlier + moving_on, out=row[1:])
        if jumps:
            np.minimum(row, (before + jumps.leaving).min() + jumps.entering, out=row)
        row += pitch_costs[pitches[note]]
    return costs


def _traced_back(played: Played, costs: Floats, jumps: JumpCosts | None) -> ChordPath:
    """Each step is worked out again for the one chord that needs it, which is quicker than storing all."""
    count, width = costs.shape
    path = ChordPath(np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool))
    skipping = SKIPPING_A_CHORD * np.arange(width - 1, -1, -1, dtype=np.float32)
    staying, moving_on = _step_costs(played)
    chord = path.chord[-1] = int(costs[-1].argmin())
    for note in range(count - 2, -1, -1):
        row = costs[note]
        ways = [(row[chord] + staying[note], False, chord)]
        if chord:
            from_earlier = row[:chord] + skipping[-chord:]
            source = int(from_earlier.argmin())
            ways.append((from_earlier[source] + moving_on[note], False, source))
        if jumps:
            source = int((row + jumps.leaving).argmin())
            ways.append((row[source] + jumps.leaving[source] + jumps.entering[chord], True, source))
        _, path.follows_jump[note + 1], chord = min(ways)
        path.chord[note] = chord
    return path

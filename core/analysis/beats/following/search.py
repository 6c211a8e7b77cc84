"""The cheapest path of the played notes through a score's chords, by a Viterbi search.

From one note to the next the player stays on a chord, moves on, skips some chords or jumps anywhere.
Notes are taken in blocks. Each is weighed against the chords that come next, and those to which its landmarks
point, so a note costs no more in a long score than in a short one.
"""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.chords import chords_of
from particella.core.analysis.beats.following.chords import PITCHES, WrittenChords
from particella.core.analysis.beats.following.landmarks import Landmarks
from particella.core.support.arrays import Floats, Ints, Mask, distinct
from particella.core.support.errors import Progress

BLOCK_NOTES, LOOKAHEAD_NOTES = 1024, 512
WRITTEN_CHORDS_A_PLAYED, SPARE_CHORDS = 1.25, 64  # a block is not expected to pass more chords than so many
MOST_THINNING = 4  # a performance, as of one hand, may have so many times fewer chords than its score
SIGNS_EACH_SIDE, CHORDS_AFTER_SIGN = 16, 8  # a last ending may be too short to have a landmark

# Costs, in the units of `chords`. The gap before a note says whether it starts a new chord.
GAP_SECONDS = 0.02, 0.05, 0.12, 0.4
STAYING = 0.0, 0.7, 2.0, 3.0
MOVING_ON = 2.0, 0.5, 0.0, 0.0
SKIPPING_A_CHORD = 2.0
LONGEST_COUNTED_SKIP = 1000  # chords; greater costs would leave 32 bits no room for the small ones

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
    leaving: Floats  # for each chord
    entering: Floats
    signed_entries: Ints  # the chords at which a sign lets a player enter

    def among(self, chords: Ints) -> "JumpCosts":
        return self._replace(leaving=self.leaving[chords], entering=self.entering[chords])


class Choices(NamedTuple):
    """The chords among which a search chooses. Each array has a column for each."""

    pitch_costs: Floats  # a row for each pitch
    distance: Floats  # from the first, as the cost of skipping so many chords of the score
    jumps: JumpCosts | None


class ChordPath(NamedTuple):
    """For each played note."""

    chord: Ints
    follows_jump: Mask


def transposition_of(played: Played, chords: WrittenChords, progress: Progress) -> int:
    """By how many semitones the performance lies above the score, judged by a few samples of it."""
    starts = np.linspace(0, max(len(played.pitch) - SAMPLE_NOTES, 0), SAMPLE_COUNT + 2)[1:-1].astype(int)
    samples = [played.part(start, start + SAMPLE_NOTES) for start in starts]
    everywhere, opening = _choices(chords, np.arange(len(chords)), None), np.zeros(len(chords))
    best, least = 0, np.inf
    for semitones in TRANSPOSITIONS:
        progress(0, len(played.pitch))
        cost = TRANSPOSING * sum(len(sample.pitch) for sample in samples) * (semitones != 0)
        for sample in samples:
            if cost < least:
                cost += _cost_table(sample.lowered(semitones), everywhere, opening)[-1].min()
        if cost < least:
            best, least = semitones, cost
    return best


def path_through(
    played: Played, chords: WrittenChords, jumps: JumpCosts | None, progress: Progress
) -> ChordPath:
    """Without `jumps` the path only goes forward, from near the start. With them it may start anywhere."""
    count = len(played.pitch)
    path = ChordPath(np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool))
    landmarks, place = Landmarks(chords), 0
    thinning = np.clip(len(chords) / len(chords_of(played.seconds).seconds), 1, MOST_THINNING)
    for first in range(0, count, BLOCK_NOTES):
        progress(first, count)
        lead = max(first - 1, 0)  # the block is led by the last note that is settled
        block = played.part(lead, first + BLOCK_NOTES + LOOKAHEAD_NOTES)
        tried = _chords_to_try(block, place, WRITTEN_CHORDS_A_PLAYED * thinning, landmarks, jumps)
        tried = tried[(tried >= (0 if jumps else place)) & (tried < len(chords))]
        choices = _choices(chords, tried, jumps)
        if first:
            opening = np.where(tried == place, 0, np.inf)
        else:
            opening = jumps.entering[tried] if jumps else SKIPPING_A_CHORD * tried
        found = _traced_back(block, choices, _cost_table(block, choices, opening))
        settled = slice(first - lead, first - lead + BLOCK_NOTES)
        path.chord[first : first + BLOCK_NOTES] = tried[found.chord[settled]]
        path.follows_jump[first : first + BLOCK_NOTES] = found.follows_jump[settled]
        place = int(tried[found.chord[settled][-1]])
    return path


def _chords_to_try(
    block: Played, place: int, pace: float, landmarks: Landmarks, jumps: JumpCosts | None
) -> Ints:
    """Those after the place that has been reached, at the block's landmarks, and after the nearest signs.

    `pace` is the most written chords that are expected for each played one.
    """
    first_notes = chords_of(block.seconds).first_note
    reach = int(pace * len(first_notes)) + SPARE_CHORDS
    groups = [place + np.arange(reach), landmarks.likely_chords(block.pitch, first_notes, place, reach)]
    if jumps:
        nearest = int(jumps.signed_entries.searchsorted(place))
        entries = jumps.signed_entries[max(nearest - SIGNS_EACH_SIDE, 0) : nearest + SIGNS_EACH_SIDE]
        groups.append((entries[:, None] + np.arange(CHORDS_AFTER_SIGN)).ravel())
    return distinct(*groups)


def _choices(chords: WrittenChords, tried: Ints, jumps: JumpCosts | None) -> Choices:
    steps = np.diff(tried, prepend=tried[0]).clip(max=LONGEST_COUNTED_SKIP)
    distance = (SKIPPING_A_CHORD * np.cumsum(steps)).astype(np.float32)
    pitch_costs = chords.pitch_costs.take(tried, axis=1).astype(np.float32)
    return Choices(pitch_costs, distance, jumps and jumps.among(tried))


def _step_costs(played: Played) -> tuple[list[float], list[float]]:
    """What it costs to stay on a chord, and to move on, between each note and the next."""
    gaps = np.diff(played.seconds)
    return np.interp(gaps, GAP_SECONDS, STAYING).tolist(), np.interp(gaps, GAP_SECONDS, MOVING_ON).tolist()


def _cost_table(played: Played, choices: Choices, opening: Floats) -> Floats:
    """The cost of the cheapest path that has each note (a row) at each chord (a column)."""
    pitches, (pitch_costs, distance, jumps) = played.pitch.tolist(), choices
    costs = np.empty((len(pitches), len(opening)), dtype=np.float32)
    costs[0] = opening + pitch_costs[pitches[0]]
    # With its distance taken off, a running minimum finds the best chord from which to skip.
    departing, arriving = distance[:-1], distance[1:] - SKIPPING_A_CHORD
    for note, (staying, moving_on) in enumerate(zip(*_step_costs(played), strict=True), 1):
        before, row = costs[note - 1], costs[note]
        np.add(before, staying, out=row)
        from_earlier = np.fmin.accumulate(before[:-1] - departing) + arriving
        np.minimum(row[1:], from_earlier + moving_on, out=row[1:])
        if jumps:
            np.minimum(row, (before + jumps.leaving).min() + jumps.entering, out=row)
        row += pitch_costs[pitches[note]]
    return costs


def _traced_back(played: Played, choices: Choices, costs: Floats) -> ChordPath:
    """Each step is worked out again for the one chord that needs it, which is quicker than storing all."""
    count, (_, distance, jumps) = len(costs), choices
    path = ChordPath(np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool))
    staying, moving_on = _step_costs(played)
    chord = path.chord[-1] = int(costs[-1].argmin())
    for note in range(count - 2, -1, -1):
        row = costs[note]
        ways = [(row[chord] + staying[note], False, chord)]
        if chord:
            source = int((row[:chord] - distance[:chord]).argmin())
            skipping = distance[chord] - distance[source] - SKIPPING_A_CHORD
            ways.append((row[source] + skipping + moving_on[note], False, source))
        if jumps:
            source = int((row + jumps.leaving).argmin())
            ways.append((row[source] + jumps.leaving[source] + jumps.entering[chord], True, source))
        _, path.follows_jump[note + 1], chord = min(ways)
        path.chord[note] = chord
    return path

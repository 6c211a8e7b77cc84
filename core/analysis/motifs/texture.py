"""A piece as points in time and pitch, with what tells a line from an accident of the harmony.

Notes of several voices in unison are one point. A moment is a time at which points start. Times are in
quarter notes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from particella.core.analysis.metre import pulses_and_groups
from particella.core.analysis.motifs.query import CHORD_SECONDS
from particella.core.model.midi.codes import METRE
from particella.core.model.score import Score
from particella.core.model.signs import TWO_NOTE_TREMOLO
from particella.core.model.sources import MidiSource
from particella.core.support.arrays import (
    Floats,
    Ints,
    Mask,
    combined_over_spans,
    concatenated_ranges,
    run_starts,
)

TOP, BOTTOM, INNER = range(3)  # a note's place in its chord
CHORD_SEMITONES = 12  # notes further apart than this are heard as two lines
NEAR_SEMITONES = 7  # a line would go on to a note so near
NEIGHBOURS_LOOKED_AT = 16
MOST_MEASURED_STRIKES = 8  # a tremolo of more is a sustained sound
GRID_A_QUARTER = 24
LEGATO = 0.75  # the next note of a line may start when this share of a note has passed
LONGEST_REST = 4.0
NO_MOMENT = -1


@dataclass(frozen=True, eq=False)
class Texture:
    """Points are in order of moment, then of pitch."""

    is_on_grid: bool  # as a score is, and a performance is not
    is_for_two_hands: bool  # it has one voice or two, which lines cross freely
    times: Floats  # of each moment
    first_point: Ints  # of each moment, and the number of points at the end
    metre: Floats  # for each moment, three rows: the time since the start of its bar, half bar and pulse

    moment: Ints  # of each point, like the rest
    pitch: Ints
    end: Floats
    voices: NDArray[np.uint64]  # a bit for each voice that plays it
    place: Ints  # TOP, BOTTOM or INNER
    is_highest: Mask  # of all that sounds when it starts
    follower: Ints  # the moment at which its voice next plays after it has ended
    time_before: Floats  # since the note before it in its voice and register
    time_after: Floats  # until the next such note

    notes: Ints  # of the score, point after point
    note_voices: NDArray[np.uint64]  # the bit of each one's voice
    first_note: Ints  # each point's first in `notes`, and the length of `notes` at the end

    def __len__(self) -> int:
        return len(self.pitch)

    def points_at(self, moments: Ints) -> tuple[Ints, Ints]:
        """All the points of these moments, and for each the position of its moment among them."""
        firsts = self.first_point[moments]
        sizes = self.first_point[moments + 1] - firsts
        position = np.arange(len(moments)).repeat(sizes)
        return (firsts + sizes - np.cumsum(sizes))[position] + np.arange(len(position)), position

    def moments_after(self, gap: float) -> Ints:
        """For each moment, the one that lies nearest to `gap` after it."""
        if gap not in self._moments_after:
            self._moments_after[gap] = np.searchsorted(
                (self.times[1:] + self.times[:-1]) / 2, self.times + gap
            )
        return self._moments_after[gap]

    @cached_property
    def _moments_after(self) -> dict[float, Ints]:
        return {}

    @cached_property
    def pitch_classes(self) -> Mask:
        """For each moment, whether each of the twelve starts in it."""
        starts = np.zeros((len(self.times), 12), dtype=bool)
        starts[self.moment, self.pitch % 12] = True
        return starts

    def notes_along(self, line: list[int]) -> list[int]:
        """The notes of these points, without those of voices that only touch the line in passing."""
        entries = [entry for point in line for entry in range(*self.first_note[point : point + 2].tolist())]
        throughout = np.bitwise_and.reduce(self.voices[line])
        notes = self.notes[entries]
        return list((notes[self.note_voices[entries] & throughout != 0] if throughout else notes).tolist())

    def points_of(self, notes: Ints) -> Ints:
        """The points that these notes of the score make, in order."""
        return np.searchsorted(self.first_note, np.flatnonzero(np.isin(self.notes, notes)), "right") - 1


def can_state_a_motif(score: Score) -> Mask:
    return ~score.is_drum & ~score.is_grace


def texture_of(score: Score) -> Texture:
    """The points of a piece that has at least one note that `can_state_a_motif`."""
    notes, onset_ticks, end_ticks = _strokes(score)
    onset, end = score.timeline.quarters(onset_ticks), score.timeline.quarters(end_ticks)
    on_grid = onset * GRID_A_QUARTER
    is_on_grid = bool(np.mean(np.abs(on_grid - on_grid.round()) < 0.06) > 0.7)
    if is_on_grid:
        opens_moment = run_starts(onset_ticks)
    else:
        opens_moment = np.diff(score.timeline.seconds(onset_ticks), prepend=-np.inf) >= CHORD_SECONDS
    moment, times = np.cumsum(opens_moment) - 1, onset[opens_moment]

    by_voice = np.lexsort((score.pitch[notes], moment, score.voice[notes]))
    notes, moment, end = notes[by_voice], moment[by_voice], end[by_voice]
    voice, pitch, onset = score.voice[notes].astype(np.int64), score.pitch[notes], times[moment]
    released = onset + LEGATO * (end - onset)
    place = _places_in_chords(voice, moment, pitch, end - onset)
    next_moment = np.maximum(np.searchsorted(times, released), moment + 1)
    highest = combined_over_spans(np.maximum, moment, next_moment, pitch)
    follower = _followers(voice, moment, next_moment, times, end)
    time_before, time_after = _times_to_neighbours(voice, pitch, onset, released)

    # Of notes in unison, the one that stands out most speaks for all.
    by_point = np.lexsort((-time_after, place, pitch, moment))
    first_note = np.flatnonzero(run_starts(moment[by_point], pitch[by_point]))
    speaker = by_point[first_note]
    voice_bits = np.uint64(1) << (voice[by_point] % 64).astype(np.uint64)
    return Texture(
        is_on_grid=is_on_grid,
        is_for_two_hands=bool(np.count_nonzero(run_starts(voice)) <= 2),
        times=times,
        first_point=np.searchsorted(moment[speaker], np.arange(len(times) + 1)),
        metre=_metre(score, onset_ticks[opens_moment]),
        moment=moment[speaker],
        pitch=pitch[speaker].astype(np.int64),
        end=end[speaker],
        voices=np.bitwise_or.reduceat(voice_bits, first_note),
        place=place[speaker],
        is_highest=pitch[speaker] == highest[moment[speaker]],
        follower=follower[speaker],
        time_before=np.maximum.reduceat(time_before[by_point], first_note),
        time_after=time_after[speaker],
        notes=notes[by_point],
        note_voices=voice_bits,
        first_note=np.append(first_note, len(notes)),
    )


def _strokes(score: Score) -> tuple[Ints, Ints, Ints]:
    """Notes with their onset and end ticks, in time order. Repeated notes in shorthand are written out."""
    notes = np.flatnonzero(can_state_a_motif(score))
    alternates = (score.signs[notes] & TWO_NOTE_TREMOLO) != 0
    strikes = score.strikes[notes].astype(np.int64)
    strikes[alternates | (strikes > MOST_MEASURED_STRIKES)] = 1
    turn = concatenated_ranges(np.zeros_like(strikes), strikes)
    notes, strikes = notes.repeat(strikes), strikes.repeat(strikes)
    first, length = score.onset_ticks[notes], score.end_ticks[notes] - score.onset_ticks[notes]
    onsets, ends = first + length * turn // strikes, first + length * (turn + 1) // strikes
    order = np.argsort(onsets, kind="stable")
    return notes[order], np.asarray(onsets[order]), np.asarray(ends[order])


def _places_in_chords(voice: Ints, moment: Ints, pitch: Ints, length: Floats) -> Ints:
    """A chord is a voice's notes that start together, lie close and are about as long."""
    are_alike = np.abs(np.diff(length)) <= 0.3 * np.maximum(length[1:], length[:-1])
    are_joined = ~run_starts(voice, moment)[1:] & (np.diff(pitch) <= CHORD_SEMITONES) & are_alike
    has_above, has_below = np.append(are_joined, False), np.append(False, are_joined)
    return np.where(has_above, np.where(has_below, INNER, BOTTOM), TOP)


def _followers(voice: Ints, moment: Ints, earliest: Ints, times: Floats, end: Floats) -> Ints:
    """For each note, the first moment from `earliest` on at which its voice plays, unless it rests long."""
    voice_start = voice * (len(times) + 1)
    after = np.searchsorted(voice_start + moment, voice_start + earliest).clip(max=len(voice) - 1)
    follows = (voice[after] == voice) & (moment[after] >= earliest)
    return np.where(follows & (times[moment[after]] - end <= LONGEST_REST), moment[after], NO_MOMENT)


def _times_to_neighbours(voice: Ints, pitch: Ints, onset: Floats, released: Floats) -> tuple[Floats, Floats]:
    before, after = np.full((2, len(voice)), np.inf)
    for apart in range(1, NEIGHBOURS_LOOKED_AT + 1):
        early, late = slice(None, -apart), slice(apart, None)
        gap = onset[late] - onset[early]
        is_near = (voice[early] == voice[late]) & (np.abs(pitch[late] - pitch[early]) <= NEAR_SEMITONES)
        gap[~is_near | (gap == 0) | (onset[late] < released[early])] = np.inf
        np.minimum(after[early], gap, out=after[early])
        np.minimum(before[late], gap, out=before[late])
    return before, after


def _metre(score: Score, ticks: Ints) -> Floats:
    pulses, halves = pulses_and_groups(score, ticks)
    starts = score.bars.start_of(score.bars.index_at(ticks)), halves.start_ticks, pulses.start_ticks
    metre = score.timeline.quarters_between(np.array(starts), ticks)
    states_no_metre = isinstance(score.source, MidiSource) and not score.source.events.is_meta(METRE).any()
    if states_no_metre and not score.bars.rubato:
        metre[:2] = 0  # its bars of 4/4 are only a default
    return metre

"""The bass of a piece: the lowest notes, and among them the line that carries the harmony."""

from collections.abc import Callable

import numpy as np

from particella.core.analysis.melody.lines import LEGATO_SECONDS
from particella.core.analysis.melody.notes import moments
from particella.core.analysis.metre import pulses_and_groups
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans, distinct, run_starts

REACH_SECONDS, LEAP = 1.0, 9  # a note so far above the bass on both sides is an off-beat chord
STEP, FIFTH = 2, 7  # semitones
FIGURE_NOTES = 3  # a figure has at least so many to its pulse or its group of pulses


def bass_line(score: Score) -> Mask:
    """The notes that carry the harmony, one of each unison: the lowest, less the rest of a broken chord."""
    notes = _one_of_each_unison(score, lowest_attacks(score))
    bass = np.zeros(len(score), dtype=bool)
    bass[notes[_is_low(score, notes) & ~_is_figuration(score, notes)]] = True
    bass[_under_bar_lines(score, bass)] = True
    return bass


def lowest_line(score: Score) -> Mask:
    """Pitched notes with nothing sounding beneath them, less the off-beat chords between bass notes."""
    bass = np.zeros(len(score), dtype=bool)
    notes = lowest_attacks(score)
    bass[notes[_is_low(score, notes)]] = True
    bass[_lowest_at_first_bar_line(score)] = True
    return bass


BASS_RULES: dict[str, Callable[[Score], Mask]] = {"harmonic": bass_line, "lowest": lowest_line}


def lowest_attacks(score: Score) -> Ints:
    """The pitched notes that have nothing sounding beneath them when they start."""
    notes = np.flatnonzero(~score.is_drum & ~score.is_grace)
    if not len(notes):
        return notes
    onset, end, pitch = score.onset_seconds[notes], score.end_seconds[notes], score.pitch[notes]
    moment = moments(onset)
    # A note that only trails into the next one does not hide it.
    stop = np.searchsorted(onset[run_starts(moment)], end - np.minimum((end - onset) / 4, LEGATO_SECONDS))
    lowest: Ints = notes[pitch == _lowest_over(moment, np.maximum(stop, moment + 1), pitch)[moment]]
    return lowest


def _is_low(score: Score, notes: Ints) -> Mask:
    """Whether each of the lowest notes is no off-beat chord."""
    if not len(notes):
        return np.zeros(0, dtype=bool)
    onset, pitch, place = score.onset_seconds[notes], score.pitch[notes], np.arange(len(notes))
    before = _lowest_over(place, np.searchsorted(onset, onset + REACH_SECONDS, "right"), pitch)
    after = _lowest_over(np.searchsorted(onset, onset - REACH_SECONDS), place + 1, pitch)
    ticks = score.onset_ticks[notes]
    a_little_later = ticks + score.timeline.ticks_lasting(1 / 8, ticks)
    opens_bar = run_starts(score.bars.index_at(a_little_later))
    is_low: Mask = opens_bar | (pitch < np.maximum(before, after) + LEAP)
    return is_low


def _one_of_each_unison(score: Score, notes: Ints) -> Ints:
    """Of the notes that start together, the longest; of those, that of the voice with most of the notes."""
    onset, voice = score.onset_ticks[notes], score.voice[notes]
    order = np.lexsort((-np.bincount(voice)[voice], -score.end_ticks[notes], onset))
    chosen: Ints = notes[order][run_starts(onset[order])]
    return chosen


def _is_figuration(score: Score, notes: Ints) -> Mask:
    """Whether each of the low notes only spells out a chord above a bass that has just been struck.

    Such a note is quick, lies more than a step above an earlier note of its figure, and is in no scale.
    Or it is the bass itself, to which the figure comes back. A fall of a fifth onto a pulse starts anew.
    """
    if len(notes) < FIGURE_NOTES:
        return np.zeros(len(notes), dtype=bool)
    onset, pitch = score.onset_ticks[notes], score.pitch[notes].astype(np.int64)
    since_last = np.diff(onset, prepend=onset[0])
    pulses, groups = pulses_and_groups(score, onset)
    is_quick = since_last < 0.9 * pulses.length_ticks
    fills_pulse = since_last * FIGURE_NOTES < 1.1 * pulses.length_ticks
    lowest_so_far = np.where(
        fills_pulse, _running_lowest(pitch, pulses.start_ticks), _running_lowest(pitch, groups.start_ticks)
    )
    interval = np.diff(pitch)
    is_step = (np.abs(interval) <= STEP) & (interval != 0)
    is_passing = np.pad(is_step[:-1] & is_step[1:] & (interval[:-1] * interval[1:] > 0), 1)
    in_scale = is_passing | np.roll(is_passing, 1) | np.roll(is_passing, -1)
    starts_anew = run_starts(pulses.start_ticks) & (np.append(0, interval) <= -FIFTH)
    is_above = is_quick & (pitch > lowest_so_far + STEP) & ~in_scale & ~starts_anew
    rest = np.flatnonzero(~is_above)
    comes_back = ~run_starts(pitch[rest], groups.start_ticks[rest]) & is_quick[rest] & is_above[rest - 1]
    is_figuration: Mask = is_above.copy()
    is_figuration[rest[comes_back]] = True
    return is_figuration


def _running_lowest(pitch: Ints, unit_start: Floats) -> Ints:
    """The lowest pitch so far in each unit. Each unit is set below the last, so that it starts afresh."""
    drop = 128 * np.cumsum(run_starts(unit_start))
    lowest: Ints = np.minimum.accumulate(pitch - drop) + drop
    return lowest


def _over_bar_lines(score: Score) -> tuple[Ints, Ints, Ints]:
    """The pitched notes that sound at a bar line, and each one's range [first, stop) of bar lines.

    Only the bar lines at which these notes change are numbered.
    """
    first, stop = (score.bars.index_at(ticks - 0.5) + 1 for ticks in (score.onset_ticks, score.end_ticks))
    notes = np.flatnonzero((stop > first) & ~score.is_drum)
    changes = distinct(first[notes], stop[notes])
    return notes, np.searchsorted(changes, first[notes]), np.searchsorted(changes, stop[notes])


def _under_bar_lines(score: Score, preferred: Mask) -> Ints:
    """The lowest note at each bar line, however early it began. Of a unison, a preferred one."""
    notes, first, stop = _over_bar_lines(score)
    if not len(notes):
        return notes
    by_claim = np.lexsort((preferred[notes], -score.pitch[notes]))
    ranks = combined_over_spans(np.maximum, first[by_claim], stop[by_claim], np.arange(1, len(notes) + 1))
    lowest: Ints = notes[by_claim[ranks[ranks > 0] - 1]]
    return lowest


def _lowest_at_first_bar_line(score: Score) -> Ints:
    """Notes that are the lowest at the first bar line that they sound over."""
    notes, first, stop = _over_bar_lines(score)
    if not len(notes):
        return notes
    pitch = score.pitch[notes]
    lowest: Ints = notes[pitch == _lowest_over(first, stop, pitch)[first]]
    return lowest


def _lowest_over(first: Ints, stop: Ints, pitch: Ints) -> Ints:
    """At each place, the lowest pitch whose range [first, stop) holds it."""
    return 127 - combined_over_spans(np.maximum, first, stop, 127 - pitch)

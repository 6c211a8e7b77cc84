"""What speaks for a statement of a motif, and what against it.

Both are rough natural logarithms of odds, set by musical judgement. A motif's evidence is how unlikely its
intervals and rhythm are to arise by chance. A statement may spend a share of it on changes, so a plain
motif has to return almost exactly, and a striking one is still known when much varied.
"""

from functools import cache

import numpy as np

from particella.core.support.arrays import Floats, Ints, Mask

BUDGETS = {6: 1.0, 9.5: 3.0, 16: 4.1, 22: 6.7, 30: 9.5, 250: 80}  # by evidence, with straight lines between
MOST_AT_ONCE, MOST_A_NOTE = 2.8, 0.45  # however striking a motif is, most of it has to be there

OTHER_MODE = 0.3  # a major third for a minor one
LEAP_BY_A_DEGREE, OTHER_LEAP = 0.55, 1.3
STEP_FOR_THIRD, STEP_FOR_LEAP = 1.4, 2.0
OTHER_OCTAVE = 1.6
STEP_FOR_REPETITION = 2.2
OTHER_DIRECTION = 3.0
BEYOND_AN_OCTAVE = 1.5
SHARE_FOR_A_MISSING_NOTE, LEAST_FOR_A_MISSING_NOTE = 0.8, 1.9  # the share is of the note's evidence
OTHER_LENGTH, FOR_EACH_DOUBLING = 1.4, 1.2
LONG_NOTE = 2  # times the motif's shortest
ADDED_REST = 0.25  # after a long note, in a typed motif that may have left it out

IN_CHORD = np.array([0.0, 0.1, 0.4])  # for a note at its top, at its bottom and inside
OTHER_PLACE_IN_CHORD = 0.7
OTHER_VOICE, OTHER_HAND = 2.0, 0.8
NOTES_BETWEEN = 1.5
OTHER_PLACE_IN_BAR = np.array([0.2, 0.9, 1.2])  # added up: in the bar, the half bar and the pulse
OTHER_SIDE = 0.35  # at each end, for lying under other notes where the model lies on top, or the reverse
NO_BREAK_BEFORE, NO_BREAK_AFTER = 0.9, 1.3

WIDEST = 127
DEGREES = np.array([0, 1, 1, 2, 2, 3, 3.5, 4, 5, 5, 6, 6])  # by semitones; a tritone is a fourth or a fifth


@cache
def interval_costs(wanted: int, has_octaves: bool = True) -> Floats:
    """The cost of each interval from -WIDEST to WIDEST semitones in the place of the one wanted."""
    found: Ints = np.arange(-WIDEST, WIDEST + 1)
    octaves_too_wide = np.ceil((np.abs(found) - max(12, abs(wanted) + 4)) / 12).clip(0)
    if not has_octaves:
        found = nearest_to(wanted, found)
    degrees_apart = np.abs(degrees(found) - degrees(np.array(wanted)))
    goes_the_same_way = np.sign(found) == np.sign(wanted)
    are_leaps = (np.abs(found) > 2) & (abs(wanted) > 2)
    cases: list[tuple[Mask, float | Floats]] = [
        (found == wanted, 0.0),
        (goes_the_same_way & (degrees_apart < 1), OTHER_MODE),
        (goes_the_same_way & are_leaps, np.where(degrees_apart < 2, LEAP_BY_A_DEGREE, OTHER_LEAP)),
        (goes_the_same_way & (degrees_apart < 2), STEP_FOR_THIRD),
        (((found - wanted) % 12 == 0) & (wanted != 0), OTHER_OCTAVE),
        (goes_the_same_way, STEP_FOR_LEAP),
        (degrees_apart <= 1, STEP_FOR_REPETITION),
    ]
    costs = np.select([case for case, _ in cases], [cost for _, cost in cases], OTHER_DIRECTION)
    return np.asarray(costs + BEYOND_AN_OCTAVE * octaves_too_wide)


def rhythm_costs(found: Floats, wanted: float, is_on_grid: bool) -> Floats:
    """The cost of each time between two notes in the place of the one wanted. A player is given leeway."""
    doublings = np.abs(np.log2(found / wanted))
    leeway, within_it = (0.1, 0.0) if is_on_grid else (0.5, doublings)
    return np.where(doublings <= leeway, within_it, OTHER_LENGTH + FOR_EACH_DOUBLING * doublings)


def interval_evidence(pitch: Ints) -> Floats:
    """For each interval. One that goes on as the last did, in a scale or a broken chord, says less."""
    intervals = np.diff(pitch)
    size = np.searchsorted([0, 2], np.abs(intervals))  # a repetition, a step or a leap
    manner = np.where(size == 1, np.sign(intervals), 2 * size)
    goes_on = np.append(False, manner[1:] == manner[:-1])
    return np.where(goes_on, np.array([0.7, 0.9, 1.6])[size], np.array([1.7, 1.4, 2.2])[size])


def rhythm_evidence(onsets: Floats) -> Floats:
    """For each time between two notes. One that equals the last says little."""
    changes = np.abs(np.diff(np.log2(np.diff(onsets)))) > 0.35
    return np.append(0.8, np.where(changes, 1.5, 0.3))


def budget_for(evidence: float, notes: int) -> float:
    """What a statement may cost."""
    by_evidence = float(np.interp(evidence, list(BUDGETS), list(BUDGETS.values())))
    return min(by_evidence, MOST_AT_ONCE + MOST_A_NOTE * notes)


def nearest_to(wanted: int | Ints, intervals: Ints) -> Ints:
    """Intervals moved by octaves to lie as near as they can to those wanted."""
    return np.asarray(wanted + (intervals - wanted + 6) % 12 - 6)


def degrees(intervals: Ints) -> Floats:
    """Intervals in semitones, as steps of a scale."""
    octaves, semitones = np.divmod(np.abs(intervals), 12)
    return np.asarray(np.sign(intervals) * (7 * octaves + DEGREES[semitones]))

"""How much each note matters: the tune, the bass, the rest of the harmony, then doublings and drums."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.notes import moments
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans, run_ends

TUNE, BASS, HARMONY, DRUM = 1.0, 0.95, 0.5, 0.05  # the harmony runs from here up toward the bass
DOUBLING_SHARE = 0.5  # of the importance that the note would have alone
LIKELY_MELODY = 0.2  # a note so probable is a line of its own, even over a held note of its pitch class
MELODY_WEIGHT, COLOUR_WEIGHT, LENGTH_WEIGHT = 0.25, 0.1, 0.09
PLAIN_INTERVALS = (0, 7)  # above the bass; any other says more about the chord


class Roles(NamedTuple):
    """What is known of each note's part in the music."""

    melody: Floats  # its probability
    line: Mask
    bass: Mask


def prominence(score: Score, roles: Roles) -> Floats:
    """Each note's importance, from 0 to 1, if no other note doubled it."""
    basses = np.flatnonzero(roles.bass)
    is_colour = np.ones(len(score), dtype=bool)
    if len(basses):
        under = basses[np.searchsorted(score.onset_ticks[basses[1:]], score.onset_ticks, "right")]
        is_colour = ~np.isin((score.pitch - score.pitch[under]) % 12, PLAIN_INTERVALS)
    seconds = (score.end_seconds - score.onset_seconds).clip(max=1)
    harmony = (
        HARMONY + MELODY_WEIGHT * np.sqrt(roles.melody) + COLOUR_WEIGHT * is_colour + LENGTH_WEIGHT * seconds
    )
    return np.select([roles.line, roles.bass, score.is_drum], [TUNE, BASS, DRUM], harmony)


def importance(score: Score, roles: Roles) -> Floats:
    """Each note's importance, from 0 to 1. That of a doubling is below one half."""
    values = prominence(score, roles)
    notes = np.flatnonzero(~score.is_grace)
    notes = notes[np.argsort(-values[notes], kind="stable")]
    values[notes[adds_nothing(score, roles, notes, moment_spans(score))]] *= DOUBLING_SHARE
    return values


class Spans(NamedTuple):
    """Each note sounds through the moments [first, stop): the times at which anything is struck."""

    first: Ints
    stop: Ints


def moment_spans(score: Score) -> Spans:
    first = moments(score.onset_seconds)
    last_onsets = score.onset_ticks[run_ends(first)]
    return Spans(first, np.maximum(np.searchsorted(last_onsets, score.end_ticks), first + 1))


def adds_nothing(score: Score, roles: Roles, notes: Ints, spans: Spans) -> Mask:
    """Whether each of `notes` starts while one before it in the list sounds its pitch class.

    The tune, the bass and the drums always add something.
    """
    if not len(notes):
        return np.zeros(0, dtype=bool)
    is_drum = score.is_drum[notes]
    row = np.where(is_drum, 12, score.pitch[notes] % 12).astype(np.int64) * spans.stop.max()
    first, stop = row + spans.first[notes], row + spans.stop[notes]
    rank = np.arange(len(notes), 0, -1, dtype=np.int32)
    best_sounding = combined_over_spans(np.maximum, first, stop, rank)[first]
    best_struck = combined_over_spans(np.maximum, first, first + 1, rank)[first]
    best = np.where(roles.melody[notes] > LIKELY_MELODY, best_struck, best_sounding)
    is_needless: Mask = (best > rank) & ~(roles.line[notes] | roles.bass[notes] | is_drum)
    return is_needless

"""Real piano music, labelled by a rule: the tune is the top of the right hand, unless that accompanies."""

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans
from tests.tools.melody_training.corpus import Labelled, with_melody

PASSAGE_SECONDS = 2.0
REPEATING_SHARE, CROSSING_SHARE = 0.5, 0.25  # of a passage's top notes, from which the rule is not trusted


def labelled_by_rule(score: Score) -> Labelled:
    is_right = in_highest_voice(score)
    is_top = is_right & (score.pitch == _highest_sounding(score, is_right))
    return with_melody(score, is_top, _plain_passages(score, is_top))


def in_highest_voice(score: Score) -> Mask:
    heights = np.bincount(score.voice, score.pitch) / np.bincount(score.voice).clip(1)
    return np.asarray(score.voice == heights.argmax())


def _highest_sounding(score: Score, among: Mask) -> Ints:
    """As each note is struck."""
    first = np.searchsorted(score.onset_ticks, score.onset_ticks)
    stop = np.maximum(np.searchsorted(score.onset_ticks, score.end_ticks), first + 1)
    return combined_over_spans(np.maximum, first, stop, score.pitch * among)[first]


def _plain_passages(score: Score, is_top: Mask) -> Floats:
    """Those in which the right hand plays, lies above the left, and does not merely repeat its notes."""
    passage = (score.onset_seconds // PASSAGE_SECONDS).astype(int)
    is_crossed = score.pitch < _highest_sounding(score, np.ones_like(is_top))
    repeats = np.diff(score.pitch[is_top], prepend=-1) == 0
    notes, repeated, crossed = (
        np.bincount(passage[is_top], weight) for weight in (None, repeats, is_crossed[is_top])
    )
    plain = np.flatnonzero((repeated < REPEATING_SHARE * notes) & (crossed < CROSSING_SHARE * notes))
    return PASSAGE_SECONDS * np.column_stack([plain, plain + 1])

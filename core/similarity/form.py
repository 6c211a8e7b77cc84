"""The form of a piece: which of its moments sound like which others.

A free variation may change the mode and most chords, yet it keeps its theme's length, and its phrases
return and come to rest in the same places. None of that depends on the key.
"""

import numpy as np

from particella.core.similarity.pitches import grained, unit
from particella.core.support.arrays import Floats

FORM_FRAMES = 48
# Every two frames but neighbours, which are alike in any music.
EARLIER, LATER = np.triu_indices(FORM_FRAMES, 2)
LENGTH_TOLERANCE = 0.1  # lengths whose log ratio is beyond this are not alike at all
LENGTH_CREDIT = 0.04  # the share of the distance that an equal length takes off
FORM_CREDIT = 0.3  # and what the very same form adds to that


def form_of(frames: Floats) -> Floats:
    """From a piece in `FORM_FRAMES` equal frames. The dot product of two forms is their correlation."""
    likeness = (frames @ frames.T)[EARLIER, LATER]
    form: Floats = grained(unit(likeness[None] - likeness.mean()))[0]
    return form


def length_likeness(length_ratios: Floats) -> Floats:
    """1 for equal lengths, falling to 0. It allows for a pickup or a last rest, not for a coda."""
    likeness: Floats = (1 - np.abs(np.log(length_ratios)) / LENGTH_TOLERANCE).clip(0)
    return likeness


def form_credits(form: Floats, other_forms: Floats) -> Floats:
    """The share of their distance that is forgiven two pieces of equal length, for each of the others."""
    credits: Floats = LENGTH_CREDIT + FORM_CREDIT * (other_forms @ form).astype(float).clip(0, 1)
    return credits

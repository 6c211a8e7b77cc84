"""What the network chooses among: every estimated chord in every inversion, and 24 keys, without spelling."""

from functools import cache

import numpy as np

from particella.core.analysis.harmony.chords import ESTIMATED_QUALITIES, INVERSIONS, Chord, pitch_class_of
from particella.core.model.spelling import USUAL_SPELLINGS
from particella.core.support.arrays import Floats

CHORD_STATES = tuple(
    Chord(root, quality, inversion)
    for root in USUAL_SPELLINGS
    for quality in ESTIMATED_QUALITIES
    for inversion in range(len(quality.basses))
)
KEY_STATES = 24  # twice the tonic's pitch class, and 1 more in minor

# The network's outputs for each pitch class. The first ones vote for chords.
AS_ROOT_OF_QUALITY = 0
AS_ROOT_IN_INVERSION = len(ESTIMATED_QUALITIES)
AS_BASS = AS_ROOT_IN_INVERSION + INVERSIONS
AS_CHORD_TONE = AS_BASS + 1
CHORD_OUTPUTS = AS_CHORD_TONE + 1
AS_TONIC = slice(CHORD_OUTPUTS, CHORD_OUTPUTS + 2)  # of a major and of a minor key
CHORD_CHANGES, KEY_CHANGES = CHORD_OUTPUTS + 2, CHORD_OUTPUTS + 3  # these two are averaged over pitch classes
OUTPUTS = CHORD_OUTPUTS + 4


@cache
def chord_votes() -> Floats:
    """Which outputs add up to each chord's log odds: a row for each output of each pitch class.

    A rare chord thus gains from all that was learnt about its bass and its tones in other chords.
    """
    votes = np.zeros((12, CHORD_OUTPUTS, len(CHORD_STATES)), dtype=np.float32)
    for state, chord in enumerate(CHORD_STATES):
        root = pitch_class_of(chord.root)
        votes[root, AS_ROOT_OF_QUALITY + ESTIMATED_QUALITIES.index(chord.quality), state] = 1
        votes[root, AS_ROOT_IN_INVERSION + chord.inversion, state] = 1
        votes[pitch_class_of(chord.bass), AS_BASS, state] = 1
        votes[chord.pitch_classes, AS_CHORD_TONE, state] = 1
    return votes.reshape(-1, len(CHORD_STATES))

"""How far each step of an analysis can be trusted, from 0 to 1."""

import numpy as np

from particella.core.analysis.harmony.decoding import FREE, Decoded
from particella.core.analysis.harmony.model import HarmonyOdds
from particella.core.analysis.harmony.states import CHORD_STATES
from particella.core.support.arrays import Floats, moving_mean

TONAL_REACH = 48  # steps on either side
# Values of the product in `_tonality`. Random notes seldom pass the first, and tonal music seldom falls
# short of the second.
ATONAL, TONAL = 0.15, 0.35
FEWEST_PITCH_CLASSES = 3  # a drone or a bare fifth has no mode
HAS_TONE = np.array(
    [[tone in tones for tone in range(12)] for tones in (one.pitch_classes for one in CHORD_STATES)]
)


def confidences(odds: HarmonyOdds, decoded: Decoded) -> tuple[Floats, Floats]:
    """Of each step's chord, and of its key. What the user has fixed is certain."""
    is_fixed_chord, is_fixed_key = decoded.fixed_chord != FREE, decoded.fixed_key != FREE
    chord = np.where(is_fixed_chord, 1, np.exp(odds.chords[decoded.frame, decoded.chord], dtype=float))
    key = np.where(is_fixed_key, 1, np.exp(odds.keys[decoded.frame, decoded.key]))
    tonality = _tonality(odds, decoded, chord, key)
    return np.where(is_fixed_chord, 1, tonality * chord), np.where(is_fixed_key, 1, tonality * key)


def _tonality(odds: HarmonyOdds, decoded: Decoded, chord: Floats, key: Floats) -> Floats:
    """1 in tonal music, and 0 where for bars on end the chords and keys are unsure and fit few of the notes.

    It is also 0 where too few pitch classes sound to make a key. The network has met only tonal music, so it
    would otherwise name a key for anything.
    """
    sounds = odds.sounds[decoded.frame]
    amount = sounds.sum(axis=1)
    fitting = np.where(decoded.fixed_chord != FREE, amount, (sounds * HAS_TONE[decoded.chord]).sum(axis=1))
    weighted = np.column_stack([chord * amount, key * amount, fitting])
    means = moving_mean(weighted, TONAL_REACH) / moving_mean(amount[:, None], TONAL_REACH).clip(1e-6)
    has_enough = (moving_mean(np.sign(sounds), TONAL_REACH) > 0).sum(axis=1) >= FEWEST_PITCH_CLASSES
    return np.asarray(has_enough * np.interp(means.prod(axis=1), (ATONAL, TONAL), (0, 1)))

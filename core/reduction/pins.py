"""The scholar's last word: one value per note, which no recipe overrides."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from particella.core.model.score import Score
from particella.core.support.arrays import Mask

Pins = NDArray[np.int8]


class Pin(IntEnum):
    REMOVED = -1
    NONE = 0
    KEPT = 1


def no_pins(score: Score) -> Pins:
    return np.zeros(len(score), dtype=np.int8)


def pinned(pins: Pins, notes: Mask, pin: Pin) -> Pins:
    return np.where(notes, np.int8(pin), pins)


def analysed_notes(score: Score, pins: Pins) -> Mask:
    """All notes but those of voices that are wholly pinned as removed."""
    removed = np.bincount(score.voice[pins == Pin.REMOVED.value], minlength=len(score.voices))
    has_unremoved: Mask = removed < score.voice_sizes
    return has_unremoved[score.voice]

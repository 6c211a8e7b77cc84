"""The notes that every distance starts from, and the arithmetic of rows of pitch classes."""

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import ParticellaError

CLASSES = np.arange(12)
RAISED = (CLASSES - CLASSES[:, None]) % 12
"""`values[RAISED[up]]` moves twelve values, one for each pitch class, up by so many semitones."""
GRAIN = 128
MEAN_SHARE = 0.9  # of a piece's mean frame; subtracting all would leave nothing of a piece of one chord


def pitched_notes(score: Score) -> tuple[Floats, Floats, Ints]:
    """The onset and end in quarter notes, and the pitch, of every note that is not a drum."""
    pitched = ~score.is_drum
    if not pitched.any():
        raise ParticellaError("there are no pitched notes to compare.")
    quarters = score.timeline.quarters
    pitch = score.pitch[pitched].astype(np.int16)
    return quarters(score.onset_ticks[pitched]), quarters(score.end_ticks[pitched]), pitch


def nearest_transposition(up: int) -> int:
    """The move from -5 to 6 semitones that reaches the same pitch classes."""
    return (up + 5) % 12 - 5


def centred(rows: Floats) -> Floats:
    """Rows of twelve values, each less its mean."""
    less_mean: Floats = rows - np.einsum("ij->i", rows)[:, None] / 12
    return less_mean


def unit(rows: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays so."""
    scaled: Floats = rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-9)[:, None]
    return scaled


def grained(values: Floats) -> Floats:
    """In whole 128ths. Float sums of their products are exact, however the work is divided."""
    return np.rint(values * GRAIN) / GRAIN

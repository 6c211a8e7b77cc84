"""Shades for likeness, on screen and in print: the more alike, the darker.

The three hues darken in step, so they read as one scale in grey.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from particella.core.support.arrays import Floats

PALEST = (250, 250, 250)
BLUE = PALEST, (107, 164, 214), (8, 48, 107)
ORANGE = PALEST, (230, 138, 64), (92, 34, 0)
GREEN = PALEST, (88, 192, 150), (0, 60, 38)
STRAND_HUES = {"melody": BLUE, "bass": ORANGE, "harmony": GREEN}
MIDDLE = 0.65  # where a hue is purest. Even unrelated music is a little alike, so the low end stays pale
BLANK = 255  # where there is nothing to compare
WHITE_TEXT_FROM = 0.75

Hue = tuple[tuple[int, int, int], ...]


def shades(likeness: ArrayLike, hue: Hue = BLUE) -> NDArray[np.uint8]:
    """Red, green and blue along a new last axis, for values from 0 to 1."""
    channels = [np.interp(np.asarray(likeness), (0, MIDDLE, 1), stops) for stops in zip(*hue, strict=True)]
    return np.asarray(np.nan_to_num(np.stack(channels, axis=-1), nan=BLANK).round(), dtype=np.uint8)


def strand_shades(kept: Floats) -> NDArray[np.uint8]:
    """[strand, bar, red green blue] for one variation of a chart."""
    return np.stack([shades(values, hue) for values, hue in zip(kept.T, STRAND_HUES.values(), strict=True)])

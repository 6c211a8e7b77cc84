"""What passes between `Player` and its process, besides schedules."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from particella.core.playback import BUILT_IN
from particella.core.support.arrays import Mask

Bits = NDArray[np.uint8]  # a mask from `np.packbits`, which is quicker to send


class Slot(Enum):
    """The process holds two scores for a piece: the one that was loaded, and an arrangement of it."""

    LOADED = auto()
    ARRANGED = auto()


@dataclass(frozen=True)
class PlayerStatus:
    commands_done: int = 0
    playing: bool = False
    auditioning: bool = False
    ringing: bool = False  # the built-in sound has not yet died away
    seconds: float = 0.0
    output: str = BUILT_IN
    is_open: bool = False
    outputs: tuple[str, ...] = (BUILT_IN,)


Report = PlayerStatus | str | None
"""A new status, a sentence about a failure, or a mere sign of life."""


def unpacked(bits: Bits, count: int) -> Mask:
    return np.unpackbits(bits, count=count).view(bool)

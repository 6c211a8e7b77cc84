"""The measures that a recipe can set a threshold on."""

from dataclasses import dataclass
from typing import NamedTuple


class Weights(NamedTuple):
    """How much of H_C, H_D and H_CD a measure sums."""

    pitch: float = 0.0
    rhythm: float = 0.0
    joint: float = 0.0


@dataclass(frozen=True)
class Measure:
    label: str
    about: str
    weights: Weights | None = None  # None where the recipe gives them
    is_entropy: bool = True  # if so its threshold is a quantile, otherwise a probability


MELODY = "melody"
MELODY_AXIS_POWER = 3  # useful thresholds are small, so sliders and axes run by the cube root
MEASURES = {
    MELODY: Measure("Melody", "How likely each note is to belong to the main line", is_entropy=False),
    "mixed": Measure("Weighted entropy", "A weighted sum of the pitch, rhythm and joint entropies"),
    "pitch": Measure("Pitch entropy", "H_C: how varied a voice's pitch classes are", Weights(pitch=1)),
    "rhythm": Measure("Rhythm entropy", "H_D: how varied a voice's note values are", Weights(rhythm=1)),
    "joint": Measure("Joint entropy", "H_CD: how varied its pairs of pitch and value are", Weights(joint=1)),
}

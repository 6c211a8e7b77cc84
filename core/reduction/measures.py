"""The measures that a recipe can set a threshold on. A new one is a function and a row of `MEASURES`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from particella.core.analysis import harmony
from particella.core.reduction.curves import ChordToneCurve, Curve, EntropyCurve
from particella.core.reduction.evidence import Evidence
from particella.core.reduction.settings import Weights

DECIMALS = 9  # values are rounded so that equal entropies tie


class Scale(NamedTuple):
    """How a measure's values and its threshold are shown."""

    axis: str  # what a lane plots
    threshold_about: str
    power: int = 1  # sliders and axes run by this root of the value
    marks: tuple[float, ...] = ()  # along the axis; with none, the whole numbers
    cut_unit: str = ""  # of the cut, where that is not the threshold itself
    is_joined: bool = True  # into a curve for each voice; values that leap from note to note stay points


ENTROPY = Scale("bits per window", "The share of windows that fall below the line", cut_unit="bits")
# Useful thresholds are small, hence the cube root.
PROBABILITY = Scale("probability", "The least probability kept", power=3, marks=(0, 0.01, 0.1, 0.5, 1))
RANK = Scale("from doublings up to the tune", "The least importance kept", marks=(0, 0.5, 1), is_joined=False)
BELONGING = Scale(
    "from non-chord tones up to chord tones",
    "At 0.5 only chord tones stay",
    marks=(0, 0.5, 1),
    is_joined=False,
)


class Measure(NamedTuple):
    label: str
    about: str
    scale: Scale
    curve: Callable[[Evidence, str], Curve]  # given what to call the values in a sentence
    first_threshold: float = 0.5  # on being switched on
    uses_melody: bool = False
    uses_harmony: bool = False
    guards_tune: bool = False  # its threshold moves only when it is named, or when no other is enough


def _melody(evidence: Evidence, called: str) -> Curve:
    return Curve(
        score=evidence.score,
        called=f"{called} probability",
        of_note=evidence.melody,
        judged=evidence.judged,
        line=evidence.line if evidence.settings.one_line else None,
    )


def _importance(evidence: Evidence, called: str) -> Curve:
    return Curve(score=evidence.score, called=called, of_note=evidence.importance, judged=evidence.judged)


def _chord_tone(evidence: Evidence, called: str) -> Curve:
    return ChordToneCurve(
        score=evidence.score,
        called=f"value as a {called}",
        of_note=evidence.with_graces(harmony.chord_tone_values(evidence.harmony)),
        judged=evidence.judged,
        place_in_harmony=partial(harmony.place_in_harmony, evidence.harmony),
    )


def _entropy(evidence: Evidence, called: str, weights: Weights | None = None) -> Curve:
    """A weighted sum of the three entropies; by default, with the recipe's weights."""
    summed = (evidence.entropies * (weights or evidence.settings.weights)).sum(axis=1)
    of_segment = np.round(summed, DECIMALS) + 0.0  # adding 0 turns -0 into 0
    of_note = np.full(len(evidence.score), np.nan)
    of_note[evidence.segments.notes] = evidence.segments.best_of(of_segment)
    return EntropyCurve(
        score=evidence.score,
        called=called,
        of_note=evidence.with_graces(of_note),
        judged=evidence.judged,
        settings=evidence.settings,
        segments=evidence.segments,
        of_segment=of_segment,
    )


MEASURES = {
    "melody": Measure(
        "Melody",
        "How likely each note is to belong to the main line",
        PROBABILITY,
        _melody,
        first_threshold=0.04,
        uses_melody=True,
        guards_tune=True,
    ),
    "importance": Measure(
        "Importance",
        "The tune and the bass first, then the notes that complete the harmony, then doublings",
        RANK,
        _importance,
        uses_melody=True,
    ),
    "chord_tone": Measure(
        "Chord tone",
        "Whether each note belongs to its chord, or is a passing note, a neighbour note or the like",
        BELONGING,
        _chord_tone,
        uses_harmony=True,
    ),
    "mixed": Measure(
        "Weighted entropy", "A weighted sum of the pitch, rhythm and joint entropies", ENTROPY, _entropy
    ),
    "pitch": Measure(
        "Pitch entropy",
        "H_C: how varied a voice's pitch classes are",
        ENTROPY,
        partial(_entropy, weights=Weights(pitch=1)),
    ),
    "rhythm": Measure(
        "Rhythm entropy",
        "H_D: how varied a voice's note values are",
        ENTROPY,
        partial(_entropy, weights=Weights(rhythm=1)),
    ),
    "joint": Measure(
        "Joint entropy",
        "H_CD: how varied its pairs of pitch and value are",
        ENTROPY,
        partial(_entropy, weights=Weights(joint=1)),
    ),
}

"""Which chords are the main ones."""

import numpy as np

from particella.core.analysis.harmony.spans import ChordSpan, Harmony
from particella.core.analysis.metre import pulses_and_groups
from particella.core.support.arrays import Floats, moving_mean

MAIN_SHARE = 0.2  # of the chords, which no threshold removes
NEIGHBOURS = 8  # a chord is weighed against so many on either side, so that no passage is left empty
# What speaks for a chord, where being twice as long counts 1
ON_BAR_LINE, ON_HALF_BAR, ROOT_POSITION, PILLAR, IN_CADENCE, SAME_ROOT_AGAIN = 1.0, 0.4, 0.8, 0.6, 1.0, -1.2
TONIC, DOMINANT = 0, 1


def chord_importance(found: Harmony) -> Floats:
    """Each chord's rank, from just above 0 to 1. The main ones, the first of each key and the last have 1."""
    score, starts = found.score, found.edge_ticks[:-1]
    _, groups = pulses_and_groups(score, starts)
    weight = (
        np.log2(np.diff(score.timeline.quarters(found.edge_ticks)))
        + ON_BAR_LINE * (score.bars.locate(starts)[1] == 1)
        + ON_HALF_BAR * (groups.start_ticks == starts)
        + np.array(_by_function(found.chords))
    )
    around, count = moving_mean(np.column_stack([weight, np.ones(len(weight))]), NEIGHBOURS).T
    against_neighbours = weight - around / count / 2
    rank = np.argsort(np.argsort(against_neighbours, kind="stable")) + 1
    importance = np.minimum(rank / len(rank) / (1 - MAIN_SHARE), 1)
    importance[np.searchsorted(starts, [key.start_tick for key in found.keys])] = importance[-1] = 1
    return np.asarray(importance)


def _by_function(spans: tuple[ChordSpan, ...]) -> list[float]:
    degrees = [span.chord.root - span.key.tonic for span in spans]
    weights = [
        (span.chord.inversion == 0) * (ROOT_POSITION + PILLAR * (degree in (TONIC, DOMINANT)))
        for span, degree in zip(spans, degrees, strict=True)
    ]
    for index in range(1, len(spans)):
        before, now = spans[index - 1].chord, spans[index].chord
        if before.root == now.root:
            weights[index] += SAME_ROOT_AGAIN
        elif (
            degrees[index] == TONIC
            and before.root - now.root == DOMINANT
            and before.inversion == now.inversion == 0
        ):
            weights[index - 1] += IN_CADENCE
            weights[index] += IN_CADENCE
    return weights

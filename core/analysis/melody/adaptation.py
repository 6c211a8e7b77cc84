"""What a marked tune teaches about the rest of its piece.

A logistic regression on the notes of the marked passages learns where the model's log-odds were off. It
reads the network's own inputs, and each note's voice, register and length. The network is not run again.
A long mark also shows the tune's compass and pace, even where the model made no error.
"""

from collections.abc import Iterator

import numpy as np

from particella.core.analysis.melody.features.table import feature_columns
from particella.core.analysis.melody.graph import Graph
from particella.core.support.arrays import Floats, Ints, Mask, logistic
from particella.core.support.threads import one_thread

CAUTION = 40.0  # the penalty on the weights, where one voice carries the tune
# Of the number of voices that do: an orchestra's next phrase is seldom scored like its last.
CAUTION_POWER = 5
MOST_SHIFT = 5.0  # in log-odds, times the root of the marked share: a few odd bars cannot overturn a piece
MOST_EXAMPLES, MOST_VOICES = 4000, 24
NEWTON_STEPS, DAMPING = 6, 0.02
REGISTERS, REGISTER_SEMITONES = range(40, 92, 3), 3
LOG_LENGTHS = np.arange(-3.5, 1.6, 0.5)  # from 0.09 to 2.8 seconds
HABIT_WEIGHT, TELLING_SHARE = 0.6, 1 / 3  # of the tune's compass and pace, once so much of a piece is marked
UNSEEN_ODDS = 0.05  # of a pitch or a length that the marked tune never comes near
STEPS_A_DOUBLING, SPREAD = 6, 1.5  # of a length; a note also counts for the steps around it


def adapted(graph: Graph, profiles: Floats, log_odds: Floats, examples: Ints, is_tune: Mask) -> Floats:
    """The log-odds of every row, moved toward what `is_tune` says of the rows in `examples`."""
    marked_share, carriers = len(examples) / len(log_odds), _carriers(graph, log_odds)
    limit = MOST_SHIFT * np.sqrt(marked_share)
    caution = CAUTION * carriers**CAUTION_POWER
    correction = _correction(graph, profiles, log_odds, examples, is_tune, caution)
    corrected = log_odds + correction.clip(-limit, limit)

    # A mark that overturns the model is often an exception, such as a tune in the left hand.
    agreement = logistic(log_odds[is_tune]).mean()
    weight = HABIT_WEIGHT * min(marked_share / TELLING_SHARE, 1) * agreement / carriers**2
    probability = logistic(corrected)
    compass = _typical_of_tune(graph.pitch, is_tune, probability)
    pace = _typical_of_tune(STEPS_A_DOUBLING * np.log2(graph.length + 0.01), is_tune, probability)
    moved: Floats = corrected + weight * (compass + pace)
    return moved


def _correction(
    graph: Graph, profiles: Floats, log_odds: Floats, examples: Ints, is_tune: Mask, caution: float
) -> Floats:
    """How far the model's log-odds are off for each row, by the regression."""
    examples = examples[:: len(examples) // MOST_EXAMPLES + 1]
    voices = np.argsort(-np.bincount(graph.voice[is_tune]), kind="stable")[:MOST_VOICES]

    def columns() -> Iterator[Floats]:
        """The regression's inputs, one at a time, since a table of all would be large for a long piece."""
        for column in _traits(graph, profiles):
            values = column.astype(np.float32)
            yield (values - values.mean()) / (values.std() + 0.05)
        yield log_odds / 2
        yield np.ones(len(log_odds))
        for voice in voices:
            yield (graph.voice == voice).astype(np.float32)

    table = np.array([column[examples] for column in columns()]).T
    with one_thread():
        weights = _fitted(table, log_odds[examples], is_tune[examples], caution)
    shift = np.zeros(len(log_odds))
    for weight, column in zip(weights.tolist(), columns(), strict=True):
        shift += weight * column
    return shift


def _typical_of_tune(values: Floats, is_tune: Mask, probability: Floats) -> Floats:
    """The log of how much commoner each note's value is in the marked tune than in the likely one."""
    step = np.rint(values - values.min()).astype(np.int64)
    steps = np.arange(step.max() + 1)
    nearness = np.exp(-np.square((steps[:, None] - steps) / SPREAD) / 2)
    marked, likely = (
        nearness @ np.bincount(step, weight / weight.sum()) for weight in (is_tune, probability)
    )
    odds: Floats = (marked[step] / likely[step] + UNSEEN_ODDS) / (1 + UNSEEN_ODDS)
    return np.log(odds)


def _carriers(graph: Graph, log_odds: Floats) -> float:
    """The effective number of voices among which the model shares the tune."""
    weight = np.bincount(graph.voice, logistic(log_odds))
    return float(weight.sum() ** 2 / np.square(weight).sum())


def _traits(graph: Graph, profiles: Floats) -> Iterator[Floats | Mask]:
    yield from (feature.values for feature in feature_columns(graph, profiles))
    for middle in REGISTERS:
        yield np.exp(-np.square((graph.pitch - middle) / REGISTER_SEMITONES))
    log_length = np.log2(graph.length + 0.01)
    for usual in LOG_LENGTHS.tolist():
        yield np.exp(-4 * np.square(log_length - usual))


def _fitted(table: Floats, log_odds: Floats, is_tune: Mask, caution: float) -> Floats:
    """The weights of a ridge logistic regression that starts from these log-odds."""
    weights = np.zeros(table.shape[1])
    for _ in range(NEWTON_STEPS):
        probability = logistic((log_odds + table @ weights).clip(-30, 30))
        slope = table.T @ (is_tune - probability) - caution * weights
        variance = probability * (1 - probability) + DAMPING
        curvature = (table.T * variance) @ table + caution * np.eye(len(weights))
        weights += np.linalg.solve(curvature, slope)
    return weights

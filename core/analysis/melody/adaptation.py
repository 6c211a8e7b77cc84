"""What a marked tune teaches about the rest of its piece.

A logistic regression on the notes of the marked passages learns where the model's log-odds were off. It
reads the network's own inputs, and each note's voice, register and length. The network is not run again.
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


def adapted(graph: Graph, profiles: Floats, log_odds: Floats, examples: Ints, is_tune: Mask) -> Floats:
    """The log-odds of every row, moved toward what `is_tune` says of the rows in `examples`."""
    limit = MOST_SHIFT * np.sqrt(len(examples) / len(log_odds))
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
    caution = CAUTION * _carriers(graph, log_odds) ** CAUTION_POWER
    with one_thread():
        weights = _fitted(table, log_odds[examples], is_tune[examples], caution)
    shift = np.zeros(len(log_odds))
    for weight, column in zip(weights.tolist(), columns(), strict=True):
        shift += weight * column
    moved: Floats = log_odds + shift.clip(-limit, limit)
    return moved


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

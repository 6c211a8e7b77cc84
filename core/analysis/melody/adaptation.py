"""What a marked tune teaches about the rest of its piece.

Where the model's log-odds were off in the marked passages, they are taken to be off for like notes too,
by a Gaussian process. Notes are alike as far as the network's inputs and its verdicts agree, so the network
is not run again. A long mark also shows the tune's compass and pace, even where the model made no error.
"""

import numpy as np

from particella.core.analysis.melody.features.table import feature_columns
from particella.core.analysis.melody.graph import Graph
from particella.core.support.arrays import Floats, Ints, Mask, logistic
from particella.core.support.threads import one_thread

# In log-odds, by the marked share of the piece. A few odd bars cannot overturn it, but a third can.
MOST_SHIFTS = {0: 0.0, 0.01: 0.5, 0.1: 1.6, 1 / 3: 6.0, 1: 18.0}
MOST_EXAMPLES, LEAST_ERROR = 500, 0.01  # a note that the model judged better than this teaches nothing
# The variance of the error, in log-odds, that two notes share if they are just alike, or in one voice.
OF_LIKE_NOTES, OF_A_VOICE = 15.0, 6.0
FUSSINESS = 5.0  # how fast the former falls as they differ
VERDICT_WEIGHT = 4.0  # in telling notes apart, where each of the network's inputs has 1
FITTING_STEPS, MOST_CURVATURE = 30, 0.25
BLOCK_ROWS = 500
HABIT_WEIGHT, TELLING_SHARE = 0.6, 1 / 3  # of the tune's compass and pace, once so much of a piece is marked
UNSEEN_ODDS = 0.05  # of a pitch or a length that the marked tune never comes near
STEPS_A_DOUBLING, SPREAD = 6, 1.5  # of a length; a note also counts for the steps around it


def adapted(graph: Graph, profiles: Floats, log_odds: Floats, examples: Ints, is_tune: Mask) -> Floats:
    """The log-odds of every row, moved toward what `is_tune` says of the rows in `examples`."""
    marked_share = len(examples) / len(log_odds)
    limit = np.interp(marked_share, list(MOST_SHIFTS), list(MOST_SHIFTS.values()))
    steadiness = _carriers(graph, log_odds) ** -2  # an orchestra's next phrase is seldom scored like its last
    with one_thread():
        correction = _correction(graph, profiles, log_odds, examples, is_tune, steadiness)
    corrected = log_odds + correction.clip(-limit, limit)

    # A mark that overturns the model is often an exception, such as a tune in the left hand.
    agreement = logistic(log_odds[is_tune]).mean()
    weight = HABIT_WEIGHT * min(marked_share / TELLING_SHARE, 1) * agreement * steadiness
    probability = logistic(corrected)
    compass = _typical_of_tune(graph.pitch, is_tune, probability)
    pace = _typical_of_tune(STEPS_A_DOUBLING * np.log2(graph.length + 0.01), is_tune, probability)
    moved: Floats = corrected + weight * (compass + pace)
    return moved


def _correction(
    graph: Graph, profiles: Floats, log_odds: Floats, examples: Ints, is_tune: Mask, steadiness: float
) -> Floats:
    """How far the model's log-odds are off for each row."""
    examples = examples[np.abs(is_tune - logistic(log_odds))[examples] > LEAST_ERROR]
    examples = examples[:: len(examples) // MOST_EXAMPLES + 1]
    traits = _traits(graph, profiles, log_odds)
    of_examples = _directions(traits[examples])
    is_in_voice = np.arange(len(profiles))[:, None] == graph.voice[examples]
    by_voice = np.float32(OF_A_VOICE * steadiness) * is_in_voice

    def covariance_with_examples(rows: Ints | slice) -> Floats:
        cosine = _directions(traits[rows]) @ of_examples.T
        covariance: Floats = OF_LIKE_NOTES * np.exp(FUSSINESS * (cosine - 1))
        covariance += by_voice[graph.voice[rows]]
        return covariance

    weights = _fitted(covariance_with_examples(examples), log_odds[examples], is_tune[examples])
    blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(log_odds), BLOCK_ROWS))
    return np.concatenate([covariance_with_examples(block) @ weights for block in blocks])


def _traits(graph: Graph, profiles: Floats, log_odds: Floats) -> Floats:
    """A row for each row of the graph, in 16 bits, since a long piece's table is large."""

    def standardised(column: Floats | Mask) -> Floats:
        values = column.astype(np.float32)
        deviations: Floats = (values - values.mean()) / (values.std() + 0.05)
        return deviations.astype(np.float16)

    inputs = [standardised(feature.values) for feature in feature_columns(graph, profiles)]
    return np.array([*inputs, VERDICT_WEIGHT * standardised(log_odds)]).T


def _directions(traits: Floats) -> Floats:
    """Each row scaled to a length of 1."""
    traits = traits.astype(np.float32)
    directions: Floats = traits / (np.linalg.norm(traits, axis=1, keepdims=True) + 1e-6)
    return directions


def _fitted(covariance: Floats, log_odds: Floats, is_tune: Mask) -> Floats:
    """Each example's weight in the likeliest correction.

    The steps take the greatest curvature for the true one. Newton's would overshoot where the model is sure.
    """
    inverse = np.linalg.inv(MOST_CURVATURE * covariance + np.eye(len(log_odds)))
    weights = np.zeros(len(log_odds))
    for _ in range(FITTING_STEPS):
        error = is_tune - logistic((log_odds + covariance @ weights).clip(-30, 30))
        weights += inverse @ (error - weights)
    return weights.astype(np.float32)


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

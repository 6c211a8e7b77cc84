"""Key signatures: the file's own where they can be believed, and otherwise those that the notes imply.

Keys are numbered from 0 to 23: the major keys by the pitch class of the tonic, then the minor keys.
"""

import numpy as np

from particella.core.model.marks import KeyChange
from particella.core.model.score import Score
from particella.core.model.sources import NotationSource
from particella.core.support.arrays import Floats, Ints, run_starts
from particella.core.support.viterbi import cheapest_path

# How often each degree occurs in a passage, in major and in minor (Temperley, Music and Probability, 2007)
DEGREE_SHARES = np.array(
    [
        [0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400],
        [0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330],
    ]
)
KEY_FIT = np.log([np.roll(shares / shares.sum(), tonic) for shares in DEGREE_SHARES for tonic in range(12)]).T
IS_MINOR = np.arange(24) >= 12
KEY_FIFTHS = (7 * np.arange(24) - 3 * IS_MINOR + 6) % 12 - 6  # G♭ major rather than F♯

MOST_PASSAGES = 400  # a longer piece is judged several bars at a time
NEW_SIGNATURE_COST = 6.5  # in nats, where a bar's notes together weigh as much as one note
FIFTH_COST = 0.6  # a visit to a neighbouring key is written with accidentals, so it is the dearest change
NEW_MODE_COST = 0.5
WRONG_C_MAJOR_NATS = 0.09  # a bar


def keys_of(score: Score) -> tuple[KeyChange, ...]:
    """The key signatures at concert pitch, the first at tick 0.

    Many sequencers write C major whatever the key, so that alone is checked against the notes.
    """
    stated = score.marks.keys
    if stated and (isinstance(score.source, NotationSource) or any(key.fifths for key in stated)):
        return stated[0]._replace(tick=0), *stated[1:]
    first_bars, shares = _passages(score)
    if not len(first_bars):
        return (KeyChange(0, 0, False),)
    costs = -shares @ KEY_FIT
    keys = cheapest_path(costs, _change_costs())
    if stated and _fits_no_signature(costs, keys, shares.sum()):
        return stated[0]._replace(tick=0), *stated[1:]
    changes = np.flatnonzero(run_starts(KEY_FIFTHS[keys]))
    ticks = np.ceil(score.bars.start_of(first_bars[changes])).astype(np.int64)
    ticks[0] = 0
    new_keys = keys[changes]
    return tuple(map(KeyChange, ticks.tolist(), KEY_FIFTHS[new_keys].tolist(), IS_MINOR[new_keys].tolist()))


def _passages(score: Score) -> tuple[Ints, Floats]:
    """The first bar of each passage that has notes, and its pitch classes' shares, which sum to its bars."""
    bars_each = -(-score.bars.count // MOST_PASSAGES)
    first_bars = np.arange(0, score.bars.count, bars_each)
    first_notes = score.onset_ticks.searchsorted(score.bars.start_of(first_bars[1:]))
    passage = np.repeat(np.arange(len(first_bars)), np.diff(first_notes, prepend=0, append=len(score)))
    counts = np.bincount(12 * passage + score.pitch % 12, ~score.is_drum, 12 * len(first_bars))
    weights = np.sqrt(counts.reshape(-1, 12))  # or a repeated note would outweigh the rest of its bar
    totals = weights.sum(axis=1, keepdims=True)
    has_notes = totals[:, 0] > 0
    return first_bars[has_notes], bars_each * weights[has_notes] / totals[has_notes]


def _change_costs() -> Floats:
    apart = np.abs((KEY_FIFTHS[:, None] - KEY_FIFTHS + 6) % 12 - 6)
    new_signature = NEW_SIGNATURE_COST - FIFTH_COST * apart.clip(max=3)
    costs: Floats = np.where(apart > 0, new_signature, NEW_MODE_COST * (1 - np.eye(24)))
    return costs


def _fits_no_signature(costs: Floats, best_keys: Ints, bar_count: float) -> bool:
    """Whether C major and A minor explain the notes nearly as well as the best keys do."""
    natural = costs[:, KEY_FIFTHS == 0]
    natural_keys = cheapest_path(natural, NEW_MODE_COST)
    passages = np.arange(len(costs))
    excess = natural[passages, natural_keys].sum() - costs[passages, best_keys].sum()
    return bool(excess < WRONG_C_MAJOR_NATS * bar_count)

"""A small network over the chords of a performance, written once for numpy and for the trainer's tensors.

A block lets each chord hear two others: those so many chords before and after it, or its echoes. The far
blocks work on groups of chords, and so see enough to tell the tempo and the metre.
"""

import numpy as np

from particella.core.support.arrays import Floats, Ints
from particella.core.support.layers import Array, Layers

WIDTH = 96
GROUP = 8  # chords in a step of the far blocks
FAR_STEPS = (1, 2, 4, 8)
# Each is a number of chords, an octave of echoes, or the far blocks.
BLOCKS = (
    ("step", 1), ("step", 2), ("echo", 0), ("step", 3), ("echo", 1), ("step", 4), ("echo", 2), ("far", 0),
    ("step", 1), ("echo", 3), ("step", 6), ("echo", 1), ("step", 2), ("echo", 2), ("step", 4), ("step", 1),
)  # fmt: skip
TEMPO_DEPTH = BLOCKS.index(("far", 0)) + 1  # the blocks after so many hardly change its view of the tempo

PERIODS = 0.16 * 2 ** (np.arange(36) / 8)  # the lengths of a beat that are told apart, in seconds
BEATS_IN_A_BAR = (2, 3, 4)
PLACES = tuple((beats, beat) for beats in BEATS_IN_A_BAR for beat in range(beats))
PHASES = 12
HINTED_PERIODS = PERIODS[::3]

# The outputs for each chord, as log odds.
ON_BEAT, ON_DOWNBEAT, COMPOUND = 0, 1, 2
PERIOD = slice(3, 3 + len(PERIODS))
PLACE = slice(PERIOD.stop, PERIOD.stop + len(PLACES))  # of the beat that holds it
PHASE = slice(PLACE.stop, PLACE.stop + PHASES)  # within that beat; it only helps the network to learn
OUTPUTS = PHASE.stop


def hints_of(metre: tuple[int, bool] | None, period: Floats) -> Floats:
    """What the network is told beforehand, for each chord: the metre, and about how long a beat lasts.

    A metre is its number of beats, and whether they are compound. A period of infinity is unknown.
    """
    of_metre = np.zeros((len(period), len(BEATS_IN_A_BAR) + 2))
    if metre:
        beats, is_compound = metre
        of_metre[:] = *np.equal(BEATS_IN_A_BAR, beats), is_compound, not is_compound
    of_period = np.exp(-((3 * np.log(period[:, None] / HINTED_PERIODS)) ** 2))
    return np.hstack((of_metre, of_period), dtype=np.float32)


class Network(Layers):
    def outputs(self, table: Array, hints: Array, echo_steps: Ints, depth: int = len(BLOCKS)) -> Array:
        """A row for each row of the features, whose number must be a multiple of GROUP."""
        state = self.dense("input", table, WIDTH) + self.product("hints", hints, WIDTH)
        for number, (kind, size) in enumerate(BLOCKS[:depth]):
            if kind == "far":
                state = self.with_far_blocks(f"far{number}", state)
            else:
                steps = echo_steps[:, size] if kind == "echo" else np.array([-size, size])
                state = self.block(f"near{number}", state, steps)
        return self.dense("output", state, OUTPUTS)

    def with_far_blocks(self, name: str, state: Array) -> Array:
        summary = self.rectified(self.dense(f"{name}.summary", state, WIDTH))
        groups = summary.reshape(-1, GROUP, WIDTH).mean(1)
        for step in FAR_STEPS:
            groups = self.block(f"{name}.{step}", groups, np.array([-step, step]))
        change = self.dense(f"{name}.change", groups, WIDTH)
        return (state.reshape(-1, GROUP, WIDTH) + change[:, None]).reshape(-1, WIDTH)

    def block(self, name: str, state: Array, steps: Ints) -> Array:
        heard = (np.arange(len(state))[:, None] + steps).clip(0, len(state) - 1)
        hidden = self.dense(f"{name}.own", state, WIDTH)
        hidden += self.product(
            f"{name}.heard", self.rows(state, heard.ravel()).reshape(len(state), -1), WIDTH
        )
        changed = self.product(f"{name}.change", self.rectified(hidden), WIDTH)
        changed += state
        return changed

"""One way of laying two pieces side by side, and what its best passage is worth."""

from dataclasses import dataclass

import numpy as np

from particella.core.support.arrays import Floats, Ints

SKIP_COST = 0.75  # costs and gains are in frames that match perfectly
STEPS = ((1, 1, 0.0), (2, 1, SKIP_COST), (1, 2, SKIP_COST))  # frames back in each piece, and the cost
CHANCE_GAIN = 3.0  # what a few frames of unrelated music earn
LONGER_SHARE = 0.2  # under a half, so that a coda does not hide the variation before it


@dataclass(frozen=True, eq=False)
class Trial:
    """One key and speed for a pair, worked out in full."""

    distance: float
    up: int  # the leader's classes, raised by this, meet the partner's
    leader_ticks: Floats  # the edges of its frames
    partner_ticks: Floats
    likeness: Floats  # [leader's frame, partner's frame]
    gains: Floats  # of the best passage that ends at each of those cells
    leap_cost: float = np.inf  # of passing over any number of frames in one piece

    def path(self) -> tuple[Ints, Ints]:
        """The frames of the best passage, in the leader and in the partner."""
        cells = [divmod(int(self.gains.argmax()), self.gains.shape[1])]
        while True:
            earlier = {cell: self.gains[cell] - cost for cell, cost in self._ways_into(*cells[-1])}
            if max(earlier.values(), default=0) <= 0:
                rows, columns = np.array(cells[::-1]).T
                return rows, columns
            cells.append(max(earlier, key=earlier.__getitem__))

    def _ways_into(self, row: int, column: int) -> list[tuple[tuple[int, int], float]]:
        """The cells from which a passage may reach this one, with the costs. A cell's lowest cost is last."""
        if not row or not column:
            return []
        leaps = [
            ((row - 1, int(self.gains[row - 1, :column].argmax())), self.leap_cost),
            ((int(self.gains[:row, column - 1].argmax()), column - 1), self.leap_cost),
        ]
        steps = [((row - down, column - across), cost) for down, across, cost in STEPS]
        return leaps + [(cell, cost) for cell, cost in steps if min(cell) >= 0]


def share_of_perfect(gains: Floats, leader_energy: float, partner_energies: Floats) -> Floats:
    """Gains as a share of what a perfect match would earn. Energy is close to the number of frames."""
    less, more = np.minimum(leader_energy, partner_energies), np.maximum(leader_energy, partner_energies)
    is_featureless = less == 0  # all twelve classes equally, in every stream and every frame
    perfect = np.where(is_featureless, 1, less * (more / np.where(is_featureless, 1, less)) ** LONGER_SHARE)
    chance = np.minimum(CHANCE_GAIN, perfect / 2)
    shares: Floats = ((gains - chance) / (perfect - chance)).clip(0, 1)
    return shares

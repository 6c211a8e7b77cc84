"""The parts of a network that is written once, for numpy and for a trainer's tensors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from particella.core.support.arrays import Ints

Array = Any  # numpy's, or a tensor in training


class Layers:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def dense(self, name: str, values: Array, width: int) -> Array:
        result = self.product(name, values, width)
        result += self.weight(f"{name}.bias", (width,))
        return result

    def product(self, name: str, values: Array, width: int) -> Array:
        return values @ self.weight(name, (values.shape[1], width))

    # The trainer replaces the methods below.

    def weight(self, name: str, shape: tuple[int, ...]) -> Array:
        return self.weights[name]

    def rectified(self, values: Array) -> Array:
        return values.clip(0, np.inf, out=values)  # three times as fast as `np.maximum` with a scalar

    def rows(self, values: Array, index: Ints) -> Array:
        return values.take(index, axis=0)

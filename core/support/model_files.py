"""The files in which trainers store a network's weights."""

import io

import numpy as np

from particella.core.support.arrays import Floats


def weights_in(data: bytes) -> dict[str, Floats]:
    """The arrays of an .npz file, by name."""
    with np.load(io.BytesIO(data)) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}

"""A melody model as a value: its weights, and the hash by which provenance names it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from particella.core.support.arrays import Floats
from particella.core.support.model_files import weights_in
from particella.resources import FOLDER


@dataclass(frozen=True)
class MelodyModel:
    data: bytes = field(repr=False)  # the .npz file that the trainer writes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def weights(self) -> Mapping[str, Floats]:
        return weights_in(self.data)


@cache
def shipped_model() -> MelodyModel:
    return MelodyModel((FOLDER / "models" / "melody.npz").read_bytes())

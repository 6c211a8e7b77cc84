"""The trained network as a value, and what it makes of a piece before anything is decided."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from particella.core.analysis.harmony import states
from particella.core.analysis.harmony.features import FEATURES, NEWER_THAN_RELEASE_2, features_of
from particella.core.analysis.harmony.frames import Frames, frames_of, is_pitched
from particella.core.analysis.harmony.network import GROUP, REACH, outputs_of
from particella.core.model.as_written import as_written, follows_a_score
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, log_probabilities
from particella.core.support.errors import Progress, no_progress
from particella.core.support.model_files import weights_in
from particella.core.support.threads import one_thread
from particella.resources import FOLDER

WEIGHTS = FOLDER / "models" / "harmony.npz"
EXCERPT_FRAMES = 1024  # a long piece is judged in excerpts, with the same result
CONTEXT_FRAMES = GROUP * (REACH // GROUP + 1)


@dataclass(frozen=True, eq=False)
class HarmonyOdds:
    """A row for each frame."""

    frames: Frames
    sounds: Floats  # how much of the frame each pitch class fills
    chords: Floats  # the log probability of each chord state, in 16 bits since there are hundreds
    keys: Floats  # and of each key state
    chord_changes: Floats  # the log odds that a new chord starts here
    key_changes: Floats


@dataclass(frozen=True, eq=False)
class HarmonyModel:
    weights: Mapping[str, Floats]
    sha256: str
    _known: WeakKeyDictionary[Score, HarmonyOdds] = field(default_factory=WeakKeyDictionary, repr=False)

    @classmethod
    def from_bytes(cls, data: bytes) -> "HarmonyModel":
        """From the contents of a file that the trainer wrote."""
        weights = weights_in(data)
        is_in_release_2 = ~np.isin(FEATURES, NEWER_THAN_RELEASE_2)
        if len(weights["first"]) == is_in_release_2.sum():  # it gives the newer features no weight
            weights["first"] = np.eye(len(FEATURES), dtype=np.float32)[:, is_in_release_2] @ weights["first"]
        return cls(weights, hashlib.sha256(data).hexdigest())

    def odds_of(self, score: Score, progress: Progress = no_progress) -> HarmonyOdds:
        """What the network makes of a score, which must have a pitched note. It runs once for each."""
        if score not in self._known:
            self._known[score] = self._run(score, progress)
        return self._known[score]

    def _run(self, score: Score, progress: Progress) -> HarmonyOdds:
        if follows_a_score(score) and is_pitched(as_written(score).score).any():
            score = as_written(score).score  # the network has learnt from written lengths and even chords
        frames = frames_of(score)
        features = features_of(score, frames)
        outputs = np.empty((len(frames), 12, states.OUTPUTS), dtype=np.float32)
        chords = np.empty((len(frames), len(states.CHORD_STATES)), dtype=np.float16)
        for start in range(0, len(frames), EXCERPT_FRAMES):
            progress(start, len(frames))
            first, stop = max(start - CONTEXT_FRAMES, 0), start + EXCERPT_FRAMES
            with one_thread():
                excerpt = outputs_of(self.weights, features[first : stop + CONTEXT_FRAMES])
                outputs[start:stop] = excerpt[start - first : stop - first]
                votes = outputs[start:stop, :, : states.CHORD_OUTPUTS].reshape(-1, 12 * states.CHORD_OUTPUTS)
                chords[start:stop] = log_probabilities(votes @ states.chord_votes())
        return HarmonyOdds(
            frames,
            sounds=features[:, :, FEATURES.index("sounds")].copy(),
            chords=chords,
            keys=log_probabilities(outputs[:, :, states.AS_TONIC].reshape(len(frames), -1)),
            chord_changes=outputs[:, :, states.CHORD_CHANGES].mean(axis=1),
            key_changes=outputs[:, :, states.KEY_CHANGES].mean(axis=1),
        )


@cache
def trained_model() -> HarmonyModel:
    return HarmonyModel.from_bytes(WEIGHTS.read_bytes())

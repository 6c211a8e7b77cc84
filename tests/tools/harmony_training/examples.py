"""Frames to learn from, labelled by an expert or by networks that learnt from the experts."""

from functools import cache
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.chords import pitch_class_of
from particella.core.analysis.harmony.features import FEATURES, METRE_FEATURES, features_of
from particella.core.analysis.harmony.frames import EIGHTH, frames_of, is_pitched
from particella.core.analysis.harmony.states import CHORD_STATES
from particella.core.formats.reading import read
from tests.tools.harmony_training.textures import altered
from tests.tools.harmony_training.works import key_state, labels_in

UNLABELLED = -100
CROP_FRAMES = 128
LENGTH_POWER = 0.7  # a long piece repeats itself, and so is drawn less often than its length would have it
METRE = [FEATURES.index(name) for name in METRE_FEATURES]


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray  # by frame: the states of the expert's chord and key, or a teacher's outputs
    weight: float


@cache
def chord_state(root, bass, pitch_classes):
    """The nearest chord that the network knows."""
    tones = set(map(int, pitch_classes.split()))

    def distance(state):
        chord = CHORD_STATES[state]
        other_root, other_bass = pitch_class_of(chord.root) != root, pitch_class_of(chord.bass) != bass
        return 9 * other_root + 2 * len(tones ^ set(chord.pitch_classes)) + other_bass

    return min(range(len(CHORD_STATES)), key=distance)


def example_of(score, rows, frame_quarters, weight):
    frames = frames_of(score, frame_quarters)
    edges = score.timeline.quarters(frames.edge_ticks)
    moments = edges[:-1] + 0.4 * np.diff(edges)
    targets = np.full((len(frames), 2), UNLABELLED)
    for row in rows:
        first, stop = np.searchsorted(moments, [float(row["start_quarter"]), float(row["end_quarter"])])
        chord = chord_state(int(row["root_pc"]), int(row["bass_pc"]), row["pitch_classes"])
        targets[first:stop] = chord, key_state(row["key"])
    return Example(features_of(score, frames).astype(np.float16), targets, weight)


def analysed_examples(folder, random):
    """The works of the group `train`, also in other textures and with halved and doubled note values."""
    examples = []
    for name, rows in labels_in(folder, ["train"]).items():
        score = pitched_notes_in(folder / name)
        plain = example_of(score, rows, EIGHTH, 1)
        weight = len(plain.targets) ** LENGTH_POWER
        examples += [
            plain._replace(weight=weight),
            *(example_of(altered(score, random), rows, EIGHTH, 0.15 * weight) for _ in range(8)),
            example_of(score, rows, EIGHTH / 2, 0.25 * weight),
            example_of(score, rows, EIGHTH * 2, 0.25 * weight),
        ]
    return examples


def taught_examples(paths, teacher, random):
    """Pieces that nobody analysed. The teacher judges each as it is, and that holds in another texture."""
    examples = []
    for score in map(pitched_notes_in, paths):
        frames = frames_of(score)
        if len(frames) >= CROP_FRAMES:
            textures = score, altered(score, random)
            features = [features_of(texture, frames).astype(np.float16) for texture in textures]
            outputs = teacher(features[0]).astype(np.float16)
            examples += [Example(one, outputs, len(frames) ** LENGTH_POWER) for one in features]
    return examples


def pitched_notes_in(path):
    score = read(path)
    return score.select(is_pitched(score))


def batch_of(examples, size, random):
    """Features and targets of random passages."""
    weights = np.array([example.weight for example in examples])
    features = np.zeros((size, CROP_FRAMES, 12, len(FEATURES)), dtype=np.float32)
    targets = np.full(
        (size, CROP_FRAMES, *examples[0].targets.shape[1:]), UNLABELLED, examples[0].targets.dtype
    )
    for row, chosen in enumerate(random.choice(len(examples), size, p=weights / weights.sum())):
        example = examples[chosen]
        spare = max(len(example.targets) - CROP_FRAMES, 0)
        first = np.clip(random.integers(-CROP_FRAMES // 4, spare + CROP_FRAMES // 4), 0, spare)
        passage = slice(first, first + CROP_FRAMES)
        length = len(example.targets[passage])
        features[row, :length], targets[row, :length] = example.features[passage], example.targets[passage]
        features[row] *= random.random(len(FEATURES)) > 0.05
        if random.random() < 0.1:  # a MIDI file's bars may be wrong
            features[row][..., METRE] = np.roll(features[row][..., METRE], random.integers(1, 8), axis=0)
        if random.random() < 0.3:  # and an excerpt may end anywhere
            features[row, :, :, FEATURES.index("last bass")] = 0
    return features, targets

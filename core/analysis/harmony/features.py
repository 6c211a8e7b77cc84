"""What the network is told of each pitch class in each frame. It comes from pitch and time alone."""

import numpy as np

from particella.core.analysis.harmony.frames import Frames, is_pitched
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, concatenated_ranges, moving_mean, run_starts

PARTS = 12  # times are rounded to this many parts of a frame
SLACK = 2  # parts by which a played note may be early or late
MAX_NOTE_FRAMES = 128  # a note that is held longer has faded, or is stuck
NO_PITCH = 128
SURROUNDINGS = (8, 32, 256)  # frames on either side
PACE_REACH = 16

NOTE_FEATURES = (
    "sounds", "doubled", "sounds at the start", "struck at the start", "struck later", "long",
    "reached by step", "left by step", "between steps", "rises a semitone", "falls by step",
    "deep", "near the bass", "highest",
    "lowest", "lowest at the start", "lowest of the beat", "lowest of the bar",
    "sounds in the beat", "sounds in the half bar", "sounds in the bar",
)  # fmt: skip
CONTEXT_FEATURES = (*(f"sounds within {reach}" for reach in SURROUNDINGS), "lowest within 64", "last bass")
METRE_FEATURES = ("downbeat", "half bar", "on a beat", "place in the bar", "long bar")
PACE_FEATURES = ("attacks", "attacks nearby")
FEATURES = (
    *NOTE_FEATURES,
    *CONTEXT_FEATURES,
    *METRE_FEATURES,
    *PACE_FEATURES,
    "near the start",
    "near the end",
)
NEWER_THAN_RELEASE_2 = ("sounds in the beat", "sounds in the half bar", "sounds in the bar", *PACE_FEATURES)


def features_of(score: Score, frames: Frames) -> Floats:
    """A table of frames, pitch classes and FEATURES."""
    pitched = is_pitched(score)
    pitch = score.pitch[pitched].astype(np.int64)
    last_part = len(frames) * PARTS - 1
    onset = np.rint(frames.place_of(score.onset_ticks[pitched]) * PARTS).astype(np.int64).clip(0, last_part)
    end = np.rint(frames.place_of(score.end_ticks[pitched]) * PARTS).astype(np.int64)
    end = end.clip(onset + 1, onset + MAX_NOTE_FRAMES * PARTS)

    columns = _of_notes(pitch, onset, end, frames)
    for reach in SURROUNDINGS:
        columns[f"sounds within {reach}"] = _profile_around(columns["sounds"], reach)
    columns["lowest within 64"] = _profile_around(columns["lowest"], 64)
    columns["last bass"] = columns["lowest of the bar"][np.flatnonzero(columns["sounds"].any(axis=1))[-1]]
    columns |= {
        name: values[:, None] for name, values in (_of_time(frames) | _of_pace(onset, frames)).items()
    }

    table = np.empty((len(frames), 12, len(FEATURES)), dtype=np.float32)
    for place, name in enumerate(FEATURES):
        table[:, :, place] = columns[name]
    return table


def _of_notes(pitch: Ints, onset: Ints, end: Ints, frames: Frames) -> dict[str, Floats]:
    """NOTE_FEATURES, by frame and pitch class. Times are in PARTS."""
    first = np.minimum((onset + SLACK - 1) // PARTS, len(frames) - 1)
    counts = ((end - SLACK) // PARTS - first).clip(0) + 1
    note = np.repeat(np.arange(len(pitch)), counts)  # once for each frame in which it sounds
    frame = concatenated_ranges(first, counts)
    cell = frame * 12 + pitch[note] % 12
    since, until = onset[note] - frame * PARTS, end[note] - frame * PARTS
    share = (until.clip(1, PARTS) - since.clip(0)).clip(1) / PARTS

    def greatest(values: Floats | Ints | Mask) -> Floats:
        table = np.zeros(len(frames) * 12)
        np.maximum.at(table, cell, values.astype(float))
        return table.reshape(-1, 12)

    total = np.bincount(cell, share, len(frames) * 12).reshape(-1, 12)
    is_at_start = since <= SLACK
    depth = greatest(NO_PITCH - pitch[note])  # of its lowest note; 0 in silence
    above_bass = depth.max(axis=1, keepdims=True) - depth
    is_reached = _has_neighbour(pitch, onset, end, (-2, -1, 1, 2), (-PARTS // 2, SLACK))
    rises, climbs, falls = (
        _has_neighbour(pitch, end, onset, steps, (-SLACK, PARTS // 2)) for steps in ((1,), (2,), (-1, -2))
    )
    is_left = rises | climbs | falls
    beats = np.cumsum(run_starts(frames.bar, np.floor(frames.beat + 1e-3)), dtype=np.int64)
    is_second_half = (frames.beats_in_bar % 2 == 0) & (frames.beat / frames.beats_in_bar > 0.49)
    sounds = total.clip(0, 1)
    return {
        "sounds": sounds,
        "doubled": np.log1p(total) / 2,
        "sounds at the start": greatest(is_at_start),
        "struck at the start": greatest(np.abs(since) <= SLACK),
        "struck later": greatest(since > SLACK),
        "long": greatest(np.log1p((end - onset) / PARTS)[note] / 2),
        "reached by step": greatest(is_reached[note]),
        "left by step": greatest(is_left[note]),
        "between steps": (depth > 0) - greatest(~(is_reached & is_left)[note]),  # true of all its notes
        "rises a semitone": greatest(rises[note]),
        "falls by step": greatest(falls[note]),
        "deep": (depth > 0) * ((depth - 56) / 24).clip(-1, 2),
        "near the bass": (depth > 0) * np.exp(-above_bass / 8),
        "highest": _is_greatest(greatest(pitch[note] + 1)),
        "lowest": _is_greatest(depth),
        "lowest at the start": _is_greatest(greatest((NO_PITCH - pitch[note]) * is_at_start)),
        "lowest of the beat": _is_greatest(_greatest_in_group(depth, beats)),
        "lowest of the bar": _is_greatest(_greatest_in_group(depth, frames.bar)),
        "sounds in the beat": np.sqrt(_mean_in_group(sounds, beats)),
        "sounds in the half bar": np.sqrt(_mean_in_group(sounds, 2 * frames.bar + is_second_half)),
        "sounds in the bar": np.sqrt(_mean_in_group(sounds, frames.bar)),
    }


def _has_neighbour(
    pitch: Ints, time: Ints, other_time: Ints, steps: tuple[int, ...], delays: tuple[int, int]
) -> Mask:
    """Whether some note, one of `steps` semitones away, has its `other_time` within `delays` of `time`."""
    span = int(max(time.max(), other_time.max())) + 2 * PARTS
    others = np.append(np.sort(pitch * span + other_time), np.iinfo(np.int64).max)
    own, row = np.unique(pitch * span + time, return_inverse=True)
    found = np.zeros(len(own), dtype=bool)
    for step in steps:
        wanted = own + step * span
        found |= others[np.searchsorted(others, wanted + delays[0])] <= wanted + delays[1]
    return found[row]


def _is_greatest(table: Floats) -> Floats:
    return np.asarray((table > 0) & (table == table.max(axis=1, keepdims=True)), dtype=float)


def _greatest_in_group(table: Floats, groups: Ints) -> Floats:
    is_first = run_starts(groups)
    return np.asarray(np.maximum.reduceat(table, np.flatnonzero(is_first))[np.cumsum(is_first) - 1])


def _mean_in_group(table: Floats, groups: Ints) -> Floats:
    firsts = np.flatnonzero(run_starts(groups))
    sizes = np.diff(firsts, append=len(table))
    return np.repeat(np.add.reduceat(table, firsts) / sizes[:, None], sizes, axis=0)


def _profile_around(table: Floats, reach: int) -> Floats:
    """Each pitch class's share of the frames within reach, scaled so that a tonic has about 1."""
    around = moving_mean(table, reach) * (2 * reach + 1)
    return np.asarray(5 * around / (around.sum(axis=1, keepdims=True) + 1))


def _of_pace(onset: Ints, frames: Frames) -> dict[str, Floats]:
    """At how many moments of each frame notes are struck."""
    moments = np.unique(onset // SLACK) * SLACK
    attacks = np.bincount(moments // PARTS, minlength=len(frames)).astype(float)
    nearby = moving_mean(attacks[:, None], PACE_REACH)[:, 0]
    return {"attacks": np.log1p(attacks), "attacks nearby": np.log1p(nearby)}


def _of_time(frames: Frames) -> dict[str, Floats]:
    """The features that all pitch classes share."""
    frame, place = np.arange(len(frames)), frames.beat / frames.beats_in_bar
    _, bar, frames_in_bar = np.unique(frames.bar, return_inverse=True, return_counts=True)
    return {
        "downbeat": 1.0 * (frames.beat < 0.02),
        "half bar": 1.0 * (np.abs(place - 0.5) < 0.01),
        "on a beat": 1.0 * (np.abs(frames.beat - np.rint(frames.beat)) < 0.02),
        "place in the bar": place,
        "long bar": np.log2(frames_in_bar[bar] / 6).clip(-1, 1),
        "near the start": np.exp(-frame / 32),
        "near the end": np.exp(-frame[::-1] / 32),
    }

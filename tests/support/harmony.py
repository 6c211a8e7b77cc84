"""Short pieces whose harmony is beyond dispute."""

import numpy as np

from particella.core.model.score import Score

QUARTER, BAR = 480, 1920
# The first eleven bars of Bach's prelude in C, BWV 846, as block chords
PRELUDE = [
    (60, 64, 67, 72, 76), (60, 62, 69, 74, 77), (59, 62, 67, 74, 77), (60, 64, 67, 72, 76),
    (60, 64, 69, 76, 81), (60, 62, 66, 69, 74), (59, 62, 67, 74, 79), (59, 60, 64, 67, 72),
    (57, 60, 64, 67, 72), (50, 57, 62, 66, 72), (55, 59, 62, 67, 71),
]  # fmt: skip
CADENCE = [
    (48, 64, 67, 72), (53, 65, 69, 72), (54, 62, 69, 72), (55, 62, 67, 71),
    (52, 60, 67, 72), (53, 62, 69, 74), (55, 65, 71, 74), (48, 64, 67, 72),
]  # fmt: skip
CADENCE_FIGURES = ["I", "IV", "V65/V", "V", "I6", "ii6", "V7", "I"]


def block_chords(chords=CADENCE, ticks=BAR, **columns):
    """Each part in a voice of its own, if `voice` says so."""
    onsets = np.repeat(np.arange(len(chords)) * ticks, [len(chord) for chord in chords])
    return Score.from_notes(
        onset_ticks=onsets, end_ticks=onsets + ticks, pitch=np.concatenate(chords), **columns
    )


def prelude(chords=PRELUDE):
    """In Bach's figuration, with the two lowest notes held."""
    notes = [
        (start, half + BAR // 2 if part < 2 else start + QUARTER // 4, chord[part])
        for bar, chord in enumerate(chords)
        for half in (bar * BAR, bar * BAR + BAR // 2)
        for start, part in zip(
            range(half, half + BAR // 2, QUARTER // 4), (0, 1, 2, 3, 4, 2, 3, 4), strict=True
        )
    ]
    onsets, ends, pitches = zip(*notes, strict=True)
    return Score.from_notes(onset_ticks=onsets, end_ticks=ends, pitch=pitches)


def random_notes(count, seed=0):
    random = np.random.default_rng(seed)
    onsets = np.sort(random.integers(0, count // 2, count)) * QUARTER // 2
    ends = onsets + random.choice([120, 240, 480, 960], count)
    return Score.from_notes(onset_ticks=onsets, end_ticks=ends, pitch=random.integers(40, 84, count))


def chords_in(score):
    """The pitches that start together, in order of time."""
    return [
        tuple(sorted(score.pitch[score.onset_ticks == tick].tolist()))
        for tick in np.unique(score.onset_ticks)
    ]

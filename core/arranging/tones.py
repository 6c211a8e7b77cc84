"""The inner parts as tones: each pitch once, with its quick repetitions joined into one long tone."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.importance import LIKELY_MELODY
from particella.core.arranging.texture import OFF_BEAT, Texture
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

TREMOLO_SIZES = (4, 6, 8, 12, 16, 24, 32)  # so many strokes fit one note value
FLEETING_SECONDS = 0.065  # so short a note in an inner part is a glide or a shake, and is left out
DEAD_SECONDS = 0.03


class Tone(NamedTuple):
    note: int  # of the original
    first: int
    stop: int
    end_ticks: int
    pitch: int
    voice: int
    prominence: float
    melody: float
    is_pinned: bool
    is_lowest: bool
    strikes: int  # how many strokes were joined in it


def is_dead(score: Score) -> Mask:
    """Notes that are stopped so soon that they give a click and no pitch, as on a muted guitar.

    If most are so short, the file only marks the attacks, as for a music box, and none is dead.
    """
    is_short: Mask = score.end_seconds - score.onset_seconds < DEAD_SECONDS
    of_pitched = is_short[~score.is_drum]
    return np.zeros_like(is_short) if 2 * np.count_nonzero(of_pitched) > len(of_pitched) else is_short


def distinct_strokes(texture: Texture, strokes: Mask) -> Ints:
    """One of each unison, pinned or else the most prominent; pitch by pitch, and in time within each."""
    rows = np.flatnonzero(strokes)
    claim = texture.prominence[rows] + texture.is_pinned[rows] + texture.is_lowest[rows] / 2
    rows = rows[np.lexsort((-claim, texture.first[rows], texture.pitch[rows]))]
    distinct: Ints = rows[run_starts(texture.pitch[rows], texture.first[rows])]
    return distinct


def seconds_since_same_pitch(texture: Texture, strokes: Ints) -> Floats:
    """The time from the stroke before in the list, if that has the same pitch, and otherwise infinity."""
    since = np.diff(texture.grid.seconds[texture.first[strokes]], prepend=0)
    return np.where(run_starts(texture.pitch[strokes]), np.inf, since)


def tones_of(texture: Texture, strokes: Ints, joins_last: Mask) -> list[Tone]:
    """The strokes in order of time. One that `joins_last` lengthens the tone before it in the list."""
    starts = np.flatnonzero(~joins_last)
    sizes = np.diff(starts, append=len(strokes))
    leaders, closers = strokes[starts], strokes[starts + sizes - 1]
    is_urgent = texture.is_tune[leaders] | texture.is_pinned[leaders] | texture.is_lowest[leaders]
    order = np.lexsort((-texture.prominence[leaders], ~is_urgent, texture.first[leaders]))
    seconds = texture.grid.seconds[texture.stop[closers]] - texture.grid.seconds[texture.first[leaders]]
    is_fleeting = (seconds < FLEETING_SECONDS) & (texture.grid.accent[texture.first[leaders]] == OFF_BEAT)
    is_click = is_dead(texture.material.score)[texture.note[leaders]] & (sizes == 1)
    is_fleeting |= is_click & ~texture.is_lowest[leaders]
    is_wanted = ~is_fleeting | texture.is_pinned[leaders] | (texture.melody[leaders] > LIKELY_MELODY)
    order = order[is_wanted[order]]
    leaders, closers = leaders[order], closers[order]
    columns = (
        texture.note[leaders],
        texture.first[leaders],
        texture.stop[closers],
        texture.end_ticks[closers],
        texture.pitch[leaders],
        texture.voice[leaders],
        texture.prominence[leaders],
        texture.melody[leaders],
        texture.is_pinned[leaders],
        texture.is_lowest[leaders],
        sizes[order],
    )
    return list(map(Tone._make, zip(*(column.tolist() for column in columns), strict=True)))

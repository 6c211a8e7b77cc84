"""Strings repeat a note faster than a key can. The piano holds it, or shakes it in octaves."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from particella.core.arranging.arrangement import Move
from particella.core.arranging.lines import Line
from particella.core.arranging.texture import OFF_BEAT, Texture
from particella.core.arranging.tones import Tone, distinct_strokes, seconds_since_same_pitch, tones_of
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans, run_starts

REPEAT_SECONDS = 0.134  # one key cannot go on being struck more quickly
PAIR_SECONDS = 0.075  # nor be struck even twice
BUSY_SECONDS = 0.21  # inner repetitions as quick as this only add labour, if another part keeps the pulse
SHORTEST_RUN = 4
OWN_RHYTHM_MELODY = 0.1  # notes so likely to be melody keep their rhythm
LONGEST_HOLD_SECONDS = 1.5  # in a slow bar, held repetitions are struck on each pulse


def with_octave_tremolos(texture: Texture, line: Line, octave: int) -> Line:
    """Every second stroke of a quick run on one pitch moves by `octave`. The quickest runs are halved."""
    while True:
        place, is_long_run, since = _places_in_runs(texture, line)
        is_dropped = (place % 2 == 1) & (since < np.where(is_long_run, REPEAT_SECONDS / 2, PAIR_SECONDS))
        if not is_dropped.any():
            break
        line = _held_through(line, is_dropped)
    moves = (place % 2 == 1) & is_long_run
    line = replace(line, pitch=line.pitch + octave * moves, move=np.where(moves, Move.TREMOLO, line.move))
    return _held_through(line, _is_worn(texture, line))


def _held_through(line: Line, is_dropped: Mask) -> Line:
    """The line without these strokes. The one before each lasts to its end."""
    last_merged = ~np.append(is_dropped[1:], False)[: len(line)]
    return replace(
        line.select(~is_dropped), stop=line.stop[last_merged], end_ticks=line.end_ticks[last_merged]
    )


def _is_worn(texture: Texture, line: Line) -> Mask:
    """Strokes that would be one too many for their key, with other notes in between, as in a slapped bass."""
    strikes: dict[int, list[float]] = defaultdict(list)
    worn = np.zeros(len(line), dtype=bool)
    seconds = texture.grid.seconds[texture.first[line.strokes]]
    for row, (pitch, now) in enumerate(zip(line.pitch.tolist(), seconds.tolist(), strict=True)):
        if is_too_soon(strikes[pitch], now):
            worn[row] = True
        else:
            strikes[pitch].append(now)
    return worn


def is_too_soon(strikes: list[float], seconds: float) -> bool:
    """Whether a key that was struck at these times cannot yet be struck again."""
    return len(strikes) >= 3 and seconds - strikes[-3] < 3 * REPEAT_SECONDS


def _places_in_runs(texture: Texture, line: Line) -> tuple[Ints, Mask, Floats]:
    """Each stroke's place in its run, whether that is long, and the seconds since the stroke before."""
    first = texture.first[line.strokes]
    since = np.diff(texture.grid.seconds[first], prepend=-np.inf)
    starts = run_starts(line.pitch) | (since >= REPEAT_SECONDS)
    run = np.cumsum(starts) - 1
    place = np.arange(len(line)) - np.flatnonzero(starts)[run]
    return place, np.bincount(run)[run] >= SHORTEST_RUN, since


def inner_tones(texture: Texture, tune: Line, bass: Line) -> list[Tone]:
    """What the outer lines leave, with quick repetitions held through their pulse or their bar."""
    grid = texture.grid
    is_spare = np.ones(len(texture.first), dtype=bool)
    is_spare[bass.strokes] = bass.move == Move.IN_LINE  # it may double the written bass
    is_spare[tune.strokes] = False
    for line in (tune, bass):
        is_spare[line.strokes] |= texture.stop[line.strokes] > line.stop  # it sounds on through the next
    strokes = distinct_strokes(texture, is_spare)

    first, since = texture.first[strokes], seconds_since_same_pitch(texture, strokes)
    has_outer_note = np.isin(first, texture.first[np.append(tune.strokes, bass.strokes)])
    is_quick = (since < REPEAT_SECONDS) | (
        (since < BUSY_SECONDS) & has_outer_note & ~_is_unison(texture)[first]
    )
    group_seconds = np.bincount(grid.group, np.diff(grid.seconds))[grid.group]
    unit = np.where(group_seconds > LONGEST_HOLD_SECONDS, grid.pulse, -grid.group)
    is_own_line = texture.is_pinned[strokes] | (texture.melody[strokes] > OWN_RHYTHM_MELODY)
    is_struck_again = run_starts(unit[first]) | ((grid.accent[first] != OFF_BEAT) & ~has_outer_note)
    return tones_of(texture, strokes, is_quick & ~is_struck_again & ~is_own_line)


def _is_unison(texture: Texture) -> Mask:
    """Whether only one pitch class sounds, at each moment."""
    classes = combined_over_spans(np.bitwise_or, texture.first, texture.stop, 1 << texture.pitch % 12)
    is_unison: Mask = classes & (classes - 1) == 0  # only one of the twelve bits is set
    return is_unison

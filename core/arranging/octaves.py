"""Which octave a line is written in. It keeps its shape within a phrase, and prefers what is heard."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from particella.core.arranging.arrangement import Move
from particella.core.arranging.lines import Line
from particella.core.arranging.texture import OFF_BEAT, Texture
from particella.core.support.arrays import Floats, Ints, Mask, run_starts
from particella.core.support.viterbi import cheapest_path

LOWEST_KEY, OCTAVES = 24, 7  # the lines keep between C1 and B7
LOWEST_BASS = 38  # D2; a lower bass needs many ledger lines
PHRASE_GAP_QUARTERS = 1.0
LEAP_SPEED = 110  # semitones a second that a hand travels, beyond the octave that it covers
QUICK_SECONDS = 0.2
STRAY_LEAP = 12

# What a note pays for its octave
OUT_OF_RANGE_COST = 0.25  # a semitone
RAISED_BASS_COST = 0.2  # times the square of the octaves
# and what a line pays for changing it
HANDOVER_COST, NEW_PHRASE_COST = 1.5, 0.3
BASS_BREAK_COST = 3.0

OctaveCosts = Callable[[Line, Ints], Floats]
"""The cost of each note of a line at each of its optional pitches."""


def in_octaves(texture: Texture, line: Line, costs_of: OctaveCosts, break_cost: float) -> Line:
    """Choose each note's octave. `break_cost` is paid for a change in the middle of a phrase.

    A state is a shift of the whole line. Where a voice in another octave takes over from its double, or
    a leap is too far for a hand, the unshifted line goes on by a smaller interval.
    """
    if not len(line):
        return line
    first, changes_voice = texture.first[line.strokes], run_starts(texture.voice[line.strokes])
    leap = np.diff(line.pitch, prepend=line.pitch[0])
    seconds = np.diff(texture.grid.seconds[first], prepend=-np.inf)
    is_too_far = np.abs(leap) > 12 + LEAP_SPEED * seconds
    octaves = np.round(leap / 12).astype(np.int64)
    is_handed_over = changes_voice & (
        texture.is_struck(first, line.pitch - 12 * octaves)
        | texture.is_struck(np.roll(first, 1), np.roll(line.pitch, 1) + 12 * octaves)
    )
    folded = np.select([is_handed_over, is_too_far], [octaves, np.trunc(leap / 12)], 0)
    unshifted = line.pitch - 12 * np.cumsum(folded).astype(np.int64)
    options = LOWEST_KEY + (unshifted[:, None] + 12 * np.arange(OCTAVES) - LOWEST_KEY) % (12 * OCTAVES)

    may_break = changes_voice & ~(is_handed_over & (seconds < QUICK_SECONDS))
    change = np.select(
        [is_too_far | (seconds * LEAP_SPEED < 12), starts_phrase(texture, line), may_break],
        [4 * break_cost, NEW_PHRASE_COST, HANDOVER_COST],
        break_cost,
    )
    pitch = options[np.arange(len(line)), cheapest_path(costs_of(line, options), 1.0, change)]
    rises_to_top = texture.is_tune[line.strokes] & (pitch > line.pitch)
    move = np.select([pitch == line.pitch, rises_to_top], [Move.NONE, Move.ON_TOP], Move.IN_LINE)
    return replace(line, pitch=pitch, move=move)


def starts_phrase(texture: Texture, line: Line) -> Mask:
    onsets, timeline = texture.grid.ticks[texture.first[line.strokes]], texture.material.score.timeline
    starts: Mask = timeline.quarters_between(np.roll(line.end_ticks, 1), onsets) > PHRASE_GAP_QUARTERS
    return starts


def written_bass(texture: Texture, strokes: Mask, unheard_cost: float) -> Line:
    """The bass where it is or, if it is very low, in the octave of the cellos.

    `unheard_cost` is paid for a pitch that the original does not strike.
    """

    def costs(line: Line, options: Ints) -> Floats:
        first = texture.first[line.strokes]
        seconds = texture.grid.seconds[line.stop] - texture.grid.seconds[first]
        each = (
            unheard_cost * ~texture.is_struck(first[:, None], options)
            + OUT_OF_RANGE_COST * (LOWEST_BASS - options).clip(0)
            + RAISED_BASS_COST * ((options - line.pitch[:, None]) / 12) ** 2
        )
        weighted: Floats = each * (4 * seconds[:, None]).clip(1, 4)  # a long note matters more
        return weighted

    line = Line.of(texture, _in_one_rhythm(texture, np.flatnonzero(strokes & ~_is_stray(texture))))
    return in_octaves(texture, line, costs, BASS_BREAK_COST)


def _in_one_rhythm(texture: Texture, strokes: Ints) -> Ints:
    """Where two voices take turns to be lowest, as two against three, leave out the higher note."""
    grid, one, following = texture.grid, strokes[:-1], strokes[1:]
    moment, next_moment = texture.first[one], texture.first[following]
    clashes = (
        (grid.is_triplet[moment] != grid.is_triplet[next_moment])
        & (grid.accent[moment] + grid.accent[next_moment] == OFF_BEAT)
        & (texture.voice[one] != texture.voice[following])
        & (texture.stop[one] > next_moment)
    )
    higher = np.where(texture.pitch[one] > texture.pitch[following], one, following)[clashes]
    return np.setdiff1d(strokes, higher[~texture.is_tune[higher]])


def _is_stray(texture: Texture) -> Mask:
    """Notes of an inner voice that are lowest only because the bass, far below, takes a breath."""
    basses = np.flatnonzero(texture.is_bass)
    if not len(basses):
        return np.zeros_like(texture.is_bass)
    last = np.searchsorted(texture.first[basses[1:]], texture.first, "right")
    following = basses[(last + 1).clip(max=len(basses) - 1)]

    def is_far_above(bass: Ints) -> Mask:
        is_far = texture.pitch - np.maximum(texture.pitch[bass], LOWEST_BASS) > STRAY_LEAP
        is_other: Mask = is_far & (texture.voice != texture.voice[bass])
        return is_other

    seconds = texture.grid.seconds[texture.first]
    is_just_before = (np.abs(seconds[following] - seconds) < QUICK_SECONDS) & is_far_above(following)
    is_between = is_just_before & is_far_above(basses[(last - 1).clip(0)])
    is_stray: Mask = np.where(texture.is_bass, is_between & ~texture.is_tune, is_far_above(basses[last]))
    return is_stray

"""The steps of the piano reduction, and its two hands as written notes."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from particella.core.analysis.melody.importance import BASS, TUNE
from particella.core.arranging.arrangement import ArrangedNote, Draft, Material, Move, Role
from particella.core.arranging.lines import Line
from particella.core.arranging.piano.filling import Filler
from particella.core.arranging.piano.hand import Grip, Hand, KeyPress
from particella.core.arranging.piano.outer import outer_lines
from particella.core.arranging.piano.placing import OVERHANG_PULSES, Keyboard
from particella.core.arranging.piano.repetitions import inner_tones, with_octave_tremolos
from particella.core.arranging.piano.triplets import close_triplet_gaps
from particella.core.arranging.texture import Grid, Texture, texture_of
from particella.core.arranging.tones import TREMOLO_SIZES, is_dead
from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.support.arrays import Mask
from particella.core.support.errors import Progress

STAFF_NAMES = ("Piano", "Piano")  # namesakes are braced
GHOST_IMPORTANCE = 0.4


def piano_draft(material: Material, progress: Progress) -> Draft:
    texture = texture_of(material)
    grid, reach = texture.grid, material.reach
    if not len(grid):
        return Draft(STAFF_NAMES, [])
    lines = outer_lines(texture)
    left_has_tune = np.isin(np.arange(len(grid)), texture.first[lines.left.strokes[lines.left_is_tune]])
    tune, bass = (
        with_octave_tremolos(texture, lines.right, -12),
        with_octave_tremolos(texture, lines.left, 12),
    )
    right = Hand(grid, _chords_of(texture, tune, np.ones(len(grid), dtype=bool)), reach)
    left = Hand(grid, _chords_of(texture, bass, left_has_tune), reach)

    keyboard = Keyboard(grid, lines, right, left)
    Filler(grid, keyboard).fill(inner_tones(texture, tune, bass), progress)
    close_triplet_gaps(keyboard)
    _shorten_basses(grid, left)
    return Draft(
        STAFF_NAMES, [*_written(grid, right, 0), *_with_ghost_notes(_written(grid, left, 1), material.score)]
    )


def _chords_of(texture: Texture, line: Line, has_tune: Mask) -> list[Grip]:
    first = texture.first[line.strokes]
    columns = (
        first,
        line.stop,
        line.end_ticks,
        line.pitch,
        line.notes(texture),
        line.move,
        has_tune[first],
    )
    chords = []
    for start, stop, end_ticks, pitch, note, move, is_tune in zip(
        *(one.tolist() for one in columns), strict=True
    ):
        role, importance = (Role.TUNE, TUNE) if is_tune else (Role.BASS, BASS)
        chords.append(
            Grip(start, stop, end_ticks, pitch, pitch, [KeyPress(pitch, note, role, importance, move)])
        )
    return chords


def _shorten_basses(grid: Grid, hand: Hand) -> None:
    """Let go of a bass whose last off-beat lies under an inner chord, so that the two share a layer."""
    last_stop = 0
    for chord in hand.inner:
        bass, now = hand.outer_at[chord.first], chord.first
        is_only_chord, last_stop = bass and last_stop <= bass.first < now, chord.stop
        if not (bass and is_only_chord) or bass.keys[0].role != Role.BASS or grid.accent[now]:
            continue
        onset, pulse = int(grid.ticks[now]), grid.pulse_ticks[now]
        needs_tie = onset - grid.ticks[bass.first] > 2 * pulse
        if not needs_tie and bass.end_ticks <= min(chord.end_ticks, onset + OVERHANG_PULSES * pulse):
            bass.stop, bass.end_ticks = min(bass.stop, now), min(bass.end_ticks, onset)


def _with_ghost_notes(notes: Iterable[ArrangedNote], score: Score) -> Iterator[ArrangedNote]:
    """A bass player's dead notes only mark the rhythm, so they are the first of the bass line to go."""
    is_ghost = is_dead(score).tolist()
    for note in notes:
        is_bass_ghost = note.role == Role.BASS and is_ghost[note.source]
        yield note._replace(role=Role.GHOST, importance=GHOST_IMPORTANCE) if is_bass_ghost else note


def _written(grid: Grid, hand: Hand, staff: int) -> Iterator[ArrangedNote]:
    """The hand's notes on its staff.

    An inner chord needs the second layer only if the outer line sounds meanwhile, in another rhythm.
    """
    ticks = grid.ticks.tolist()
    outer_end = np.zeros(len(grid), dtype=np.int64)
    outer = [chord for chord in hand.outer if chord.keys]
    outer_at = {chord.first: chord for chord in outer}
    for chord in outer:
        outer_end[chord.first : chord.stop] = chord.end_ticks
    outer_moments = np.cumsum(np.append(0, outer_end > 0)).tolist()

    for chord in hand.inner:
        line = outer_at.get(chord.first)
        if line and line.stop == chord.stop and line.end_ticks <= chord.end_ticks:
            line.keys += chord.keys
        else:
            layer = int(outer_moments[chord.stop] > outer_moments[chord.first])
            yield from _notes(chord, ticks[chord.first], chord.end_ticks, staff, layer)
    yield from _outer_notes(grid, outer, staff)


def _outer_notes(grid: Grid, outer: list[Grip], staff: int) -> Iterator[ArrangedNote]:
    """The outer line, with each shake of octaves that fills a pulse or a group of them as a tremolo."""
    ticks, groups, pulses = grid.ticks.tolist(), grid.group.tolist(), grid.pulse.tolist()
    for _, in_group in groupby(outer, lambda chord: groups[chord.first]):
        chords = list(in_group)
        by_pulse = [list(some) for _, some in groupby(chords, lambda chord: pulses[chord.first])]
        for run in [chords] if _is_tremolo(grid, chords) else by_pulse:
            if _is_tremolo(grid, run):
                yield from _as_tremolo(run, ticks, staff)
            else:
                for chord in run:
                    yield from _notes(chord, ticks[chord.first], chord.end_ticks, staff, 0)


def _notes(chord: Grip, onset: int, end: int, staff: int, layer: int) -> Iterator[ArrangedNote]:
    for pitch, note, role, importance, move in chord.keys:
        yield ArrangedNote(note, onset, end, pitch, staff, layer, role, importance, move)


def _is_tremolo(grid: Grid, chords: list[Grip]) -> bool:
    """Whether these are an even shake of octaves from a pulse on, with chord notes only at its start."""
    if len(chords) not in TREMOLO_SIZES or chords[1].keys[0].move != Move.TREMOLO:
        return False
    pitches = [chord.keys[0].pitch for chord in chords]
    gaps = np.diff(grid.ticks[[chord.first for chord in chords]])
    is_plain = all(len(chord.keys) == 1 for chord in chords[1:]) and pitches[2:] == pitches[:-2]
    return bool(is_plain and grid.accent[chords[0].first] and np.ptp(gaps) <= 1)


def _as_tremolo(chords: list[Grip], ticks: list[int], staff: int) -> Iterator[ArrangedNote]:
    """Each of the two notes has half of the time, and as many strikes as there are strokes in that half."""
    start, half = ticks[chords[0].first], len(chords) // 2
    middle = ticks[chords[half].first]
    halves = (
        (chords[0], start, middle, Sign.TREMOLO_FIRST),
        (chords[1], middle, 2 * middle - start, Sign.TREMOLO_SECOND),
    )
    for chord, onset, end, sign in halves:
        for note in _notes(chord, onset, end, staff, 0):
            yield note._replace(strikes=half, signs=sign)

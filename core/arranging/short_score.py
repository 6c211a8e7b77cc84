"""The short score: the tune on its own staff, the bass on another, and the rest as chords between them.

Every note keeps its pitch. It is for reading, so it need not fit two hands.
"""

from itertools import compress

import numpy as np

from particella.core.analysis.melody.importance import BASS, DOUBLING_SHARE, TUNE
from particella.core.arranging.arrangement import ArrangedNote, Draft, Material, Role
from particella.core.arranging.layers import in_two_layers
from particella.core.arranging.lines import Line
from particella.core.arranging.octaves import written_bass
from particella.core.arranging.texture import Texture, texture_of
from particella.core.arranging.tones import (
    TREMOLO_SIZES,
    distinct_strokes,
    seconds_since_same_pitch,
    tones_of,
)
from particella.core.model.marks import Label
from particella.core.model.midi.codes import MIDDLE_C
from particella.core.model.names import voice_names
from particella.core.support.arrays import Ints, Mask, run_starts
from particella.core.support.errors import Progress

STAFF_MIDDLE = 67
UNHEARD_COST = 1000.0  # the bass takes only an octave that the original plays
TREMOLO_SECONDS = 0.2  # quicker repetitions are written as one note with strokes through its stem
CROWDED_PULSE = 6  # notes
SHARED_SEMITONES = 5  # from middle C: either inner staff can print these with two ledger lines
HIGHEST_TENOR_MEAN = 62  # a voice that lies lower on average belongs on the lower staff
LEAST_STAFF_SHARE = 0.08  # of all the notes; fewer do not earn a second inner staff


def short_score_draft(material: Material, progress: Progress) -> Draft:
    texture = texture_of(material)
    tune = Line.of(texture, np.flatnonzero(texture.is_tune))
    is_under_tune = texture.pitch != tune.pitch_at_moments(texture, -1)[texture.first]
    bass = written_bass(texture, texture.is_lowest & is_under_tune, unheard_cost=UNHEARD_COST)
    inner = _inner_notes(texture, tune, bass)
    progress(1, 2)
    staves = _inner_staves(inner, material.score.voice, len(tune) + len(bass))
    notes = _line_notes(texture, tune, 0, Role.TUNE, TUNE)
    for staff, written in enumerate(staves, 1):
        notes += in_two_layers(written, staff)
    notes += _line_notes(texture, bass, len(staves) + 1, Role.BASS, BASS)
    return Draft(("Tune", *["Harmony"] * len(staves), "Bass"), notes, _instrument_labels(texture, tune))


def _in_tremolo(texture: Texture, strokes: Ints) -> Mask:
    """Whether each stroke carries on an even repetition that began on a pulse and fits one note value."""
    grid, first = texture.grid, texture.first[strokes]
    repeats = (seconds_since_same_pitch(texture, strokes) < TREMOLO_SECONDS) & ~texture.is_pinned[strokes]
    gap = np.diff(grid.ticks[first], prepend=0)
    joins = np.zeros(len(strokes), dtype=bool)
    for unit in (grid.pulse, grid.group):
        carries_on = repeats & ~run_starts(unit[first])
        starts = np.flatnonzero(~carries_on)
        run = np.cumsum(~carries_on) - 1
        first_gap = gap[(starts + 1).clip(max=len(gap) - 1)]
        is_uneven = carries_on & (np.abs(gap - first_gap[run]) > 0.1 * gap)
        is_writable = np.isin(np.bincount(run), TREMOLO_SIZES) & (np.bincount(run, is_uneven) == 0)
        joins |= carries_on & (is_writable & (grid.accent[first[starts]] > 0))[run]
    return joins


def _line_notes(
    texture: Texture, line: Line, staff: int, role: Role, importance: float
) -> list[ArrangedNote]:
    starts = np.flatnonzero(~_in_tremolo(texture, line.strokes))
    sizes = np.diff(starts, append=len(line))
    strokes = line.strokes[starts]
    columns = (
        line.notes(texture)[starts],
        texture.grid.ticks[texture.first[strokes]],
        line.end_ticks[starts + sizes - 1],
        line.pitch[starts],
        line.move[starts],
        sizes,
    )
    return [
        ArrangedNote(note, onset, end, pitch, staff, 0, role, importance, move, strikes)
        for note, onset, end, pitch, move, strikes in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def _inner_notes(texture: Texture, tune: Line, bass: Line) -> list[ArrangedNote]:
    """Of a pitch class that starts in several octaves, the one nearest the staff's middle is the harmony's.

    In a crowded pulse, a pitch class belongs to the harmony only the first time that it is struck.
    """
    is_spare, is_doubling = _left_by_outer_lines(texture, tune, bass)
    needed = np.unique((texture.first * 12 + texture.pitch % 12)[is_spare & ~is_doubling])
    pulse = texture.grid.pulse[needed // 12]
    is_news = np.zeros(len(needed), dtype=bool)
    is_news[np.unique(pulse * 12 + needed % 12, return_index=True)[1]] = True
    unwritten = set(needed[is_news | (np.bincount(pulse)[pulse] <= CROWDED_PULSE)].tolist())

    strokes = distinct_strokes(texture, is_spare)
    tones = tones_of(texture, strokes, _in_tremolo(texture, strokes))
    ticks, written = texture.grid.ticks.tolist(), []
    for tone in sorted(tones, key=lambda tone: (tone.first, abs(tone.pitch - STAFF_MIDDLE))):
        attack = tone.first * 12 + tone.pitch % 12
        role, share = (
            (Role.HARMONY, 1) if attack in unwritten or tone.is_pinned else (Role.DOUBLING, DOUBLING_SHARE)
        )
        unwritten.discard(attack)
        place = tone.note, ticks[tone.first], tone.end_ticks, tone.pitch
        written.append(ArrangedNote(*place, 0, 0, role, share * tone.prominence, strikes=tone.strikes))
    return written


def _left_by_outer_lines(texture: Texture, tune: Line, bass: Line) -> tuple[Mask, Mask]:
    """The strokes that are left for the inner staves, and those that only double the tune or the bass.

    A voice that mostly goes its own way in a bar keeps its line whole, also where it meets one of them.
    """
    outer = np.append(tune.strokes, bass.strokes)
    classes = texture.first * 12 + texture.pitch % 12
    meets_outer = np.isin(classes, classes[outer])
    voice_in_bar = texture.grid.group[texture.first] * len(texture.material.score.voices) + texture.voice
    passage = np.unique(voice_in_bar, return_inverse=True)[1]
    is_doubling = meets_outer & (2 * np.bincount(passage, meets_outer) > np.bincount(passage))[passage]

    written_keys = texture.first[outer] * 128 + np.append(tune.pitch, bass.pitch)
    is_unison = np.isin(texture.first * 128 + texture.pitch, written_keys) & is_doubling
    is_spare = ~is_unison & (texture.pitch > bass.pitch_at_moments(texture, -1)[texture.first])
    is_spare[outer] = False

    # A long note of the tune that the next cuts short goes on sounding in the harmony.
    lost_ticks = texture.end_ticks[tune.strokes] - tune.end_ticks
    is_spare[tune.strokes] = lost_ticks >= texture.grid.pulse_ticks[texture.first[tune.strokes]]
    is_doubling[tune.strokes] = False
    return is_spare, is_doubling


def _inner_staves(notes: list[ArrangedNote], voice_of: Ints, outer_count: int) -> list[list[ArrangedNote]]:
    """None, one, or an upper and a lower. Near middle C a note stays on the usual staff of its voice."""
    if not notes:
        return []
    pitch, voice = np.array([note.pitch for note in notes]), voice_of[[note.source for note in notes]]
    usual_pitch = np.bincount(voice, pitch) / np.bincount(voice).clip(1)
    fits_both = np.abs(pitch - MIDDLE_C) <= SHARED_SEMITONES
    is_upper = np.where(fits_both, usual_pitch[voice] >= HIGHEST_TENOR_MEAN, pitch > MIDDLE_C)
    is_harmony = np.array([note.role == Role.HARMONY for note in notes])
    fewer = min((is_harmony & is_upper).sum(), (is_harmony & ~is_upper).sum())
    if fewer <= LEAST_STAFF_SHARE * (is_harmony.sum() + outer_count):
        return [notes]
    return [list(compress(notes, is_upper)), list(compress(notes, ~is_upper))]


def _instrument_labels(texture: Texture, tune: Line) -> tuple[Label, ...]:
    """The name of the instrument, wherever the tune changes hands."""
    names = voice_names(texture.material.score)
    entries = tune.strokes[run_starts(texture.voice[tune.strokes])]
    ticks, voices = texture.grid.ticks[texture.first[entries]].tolist(), texture.voice[entries].tolist()
    return tuple(Label(tick, 0, names[voice]) for tick, voice in zip(ticks, voices, strict=True))

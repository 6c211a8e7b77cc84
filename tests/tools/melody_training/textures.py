"""New textures made from a labelled piece, so that one model serves ensembles, keyboards and bands.

A piece here is a table with a row for each note, in no order.
"""

import numpy as np
from numpy.random import Generator

from particella.core.analysis.melody.notes import Notes, distinct_notes, moments
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

NoteTable = Floats
ONSET, END, PITCH, VOICE, LABEL = range(5)
MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def part(onset: Floats, end: Floats, pitch: Floats, voice: float = 0, label: float = 0) -> NoteTable:
    return np.column_stack(np.broadcast_arrays(onset, end, pitch, voice, label)).astype(float)


def in_time(piece: NoteTable) -> NoteTable:
    return piece[np.argsort(piece[:, ONSET], kind="stable")]


def melody_of(piece: NoteTable) -> NoteTable:
    return in_time(piece[piece[:, LABEL] > 0])


def as_notes(piece: NoteTable) -> tuple[Notes, Mask]:
    """What the model is given, and which of those notes are melody."""
    onset, end, pitch, voice, label = in_time(piece).T.copy()
    notes, row = distinct_notes(onset, end, np.clip(pitch, 0, 127).astype(int), voice.astype(int))
    return notes, np.bincount(row, label) > 0


def passages(onset: Floats, share: float, rng: Generator, seconds: float = 12) -> Mask:
    """The notes of about `share` of the passages of this length."""
    passage = (onset / (seconds * rng.uniform(0.5, 2)) + rng.random()).astype(int)
    chosen: Mask = (rng.random(passage.max(initial=0) + 1) < share)[passage]
    return chosen


def scale_steps(pitch: Floats | Ints, steps: Ints | int, key_of: Floats | Ints) -> Floats:
    """Pitches moved along the major scale that fits `key_of` best."""
    counts = np.bincount(key_of.astype(int) % 12, minlength=12)
    tonic = np.argmax(counts[(np.arange(12)[:, None] + MAJOR_SCALE) % 12].sum(axis=1))
    scale = (tonic + MAJOR_SCALE + 12 * np.arange(-3, 14)[:, None]).ravel()
    moved: Floats = scale[np.clip(np.searchsorted(scale, pitch) + steps, 0, len(scale) - 1)].astype(float)
    return moved


def in_another_mode(pitch: Floats, rng: Generator) -> Floats:
    """Up or down the scale by a step or two. Chromatic notes keep their distance from it."""
    moved: Floats = scale_steps(pitch, int(rng.choice([-2, -1, 1, 2])), pitch)
    return moved + pitch - scale_steps(pitch, 0, pitch)


def harmonised(piece: NoteTable, rng: Generator) -> NoteTable:
    """Thirds, sixths or octaves beside the melody, mostly below it and in its own voice."""
    melody = melody_of(piece)
    added = melody[passages(melody[:, ONSET], rng.choice([0.3, 0.5, 1]), rng)]
    if rng.random() < 0.15:
        added = melody[rng.random(len(melody)) < 0.5]
    pitch, direction = added[:, PITCH], rng.choice([-1, 1], p=[0.85, 0.15])
    added[:, PITCH] = (
        pitch + 12 * direction,
        pitch + direction * rng.choice([3, 4]),
        scale_steps(pitch, 2 * direction, melody[:, PITCH]),
        scale_steps(pitch, -5, melody[:, PITCH]),
        pitch - rng.choice([3, 4, 12], len(pitch)),
    )[rng.choice(5, p=[0.35, 0.25, 0.25, 0.07, 0.08])]
    added[:, LABEL] = 0
    if rng.random() < 0.2:
        added[:, VOICE] = piece[:, VOICE].max() + 1
    return np.vstack([piece, added])


def ornamented(piece: NoteTable, rng: Generator) -> NoteTable:
    """Melody notes broken into trills, turns, scales and broken chords, as in a variation."""
    melody = melody_of(piece)
    length, pace = melody[:, END] - melody[:, ONSET], rng.uniform(0.06, 0.2)
    chosen = rng.random(len(melody)) < rng.choice([0.1, 0.3, 1])
    counts = np.where(chosen, np.clip(length // pace, 1, 16), 1).astype(int)
    note = np.repeat(np.arange(len(melody)), counts)
    place = np.arange(len(note)) - (np.cumsum(counts) - counts)[note]
    figures = np.array([[0, 1] * 4, [0, 1, 0, -1] * 2, range(8), range(0, -8, -1), [0, 2, 4, 7, 4, 2, 0, -3]])
    steps = figures[rng.integers(len(figures), size=len(melody))[note], place % 8]
    broken, each = melody[note], (length / counts)[note]
    broken[:, ONSET] += place * each
    broken[:, END] = broken[:, ONSET] + each
    broken[:, PITCH] = np.where(
        steps, scale_steps(broken[:, PITCH], steps, piece[:, PITCH]), broken[:, PITCH]
    )
    return np.vstack([piece[piece[:, LABEL] == 0], broken])


def rearticulated(piece: NoteTable, rng: Generator, everyone: bool = False) -> NoteTable:
    """Legato, overlapping or detached playing of the melody, or of every voice."""
    piece = in_time(piece)
    for voice in np.unique(piece[piece[:, LABEL] >= (not everyone), VOICE]):
        rows = np.flatnonzero(piece[:, VOICE] == voice)
        onset, length = piece[rows, ONSET], piece[rows, END] - piece[rows, ONSET]
        wait = np.append(onset, np.inf)[np.searchsorted(onset, onset + 0.04)] - onset
        length = np.where(wait < 2 * length + 0.3, wait, length)
        touch = rng.choice([1, rng.uniform(0.7, 1), rng.uniform(1, 1.2)], p=[0.45, 0.35, 0.2])
        piece[rows, END] = onset + length * touch + (touch > 1) * rng.uniform(0, 0.05)
    return piece


def humanised(piece: NoteTable, rng: Generator) -> NoteTable:
    piece = piece.copy()
    length = (piece[:, END] - piece[:, ONSET]) * np.exp(rng.normal(-0.05, rng.uniform(0.02, 0.2), len(piece)))
    piece[:, ONSET] = np.abs(piece[:, ONSET] + rng.normal(0, rng.uniform(0.001, 0.012), len(piece)))
    piece[:, END] = piece[:, ONSET] + length
    return piece


def quantised(piece: NoteTable, grid: float) -> NoteTable:
    """As notation software would write it. `grid` is a semiquaver."""
    piece = piece.copy()
    phase = np.angle(np.exp(2j * np.pi * piece[:, ONSET] / grid).sum()) / (2 * np.pi) - 1
    onset, end = (np.round(piece[:, column] / grid - phase) for column in (ONSET, END))
    piece[:, ONSET], piece[:, END] = onset * grid, np.maximum(end, onset + 1) * grid
    return piece


def merged(piece: NoteTable, as_read: bool = True) -> NoteTable:
    """One voice. Read back from a file, overlapping unisons end in the order that they began."""
    piece = piece[np.lexsort((piece[:, ONSET], piece[:, PITCH]))]
    piece[:, VOICE] = 0
    if as_read:
        piece[:, END] = piece[np.lexsort((piece[:, END], piece[:, PITCH])), END]
    return piece


def two_hands(piece: NoteTable, rng: Generator) -> NoteTable:
    piece = piece.copy()
    split = np.quantile(piece[:, PITCH], rng.uniform(0.35, 0.7))
    # The tune stays in one hand for a phrase, which is the left where it lies under the other notes.
    phrase = (piece[:, ONSET] // 3).astype(int)
    is_tune = piece[:, LABEL] > 0
    tune_height, other_height = (
        np.bincount(phrase, piece[:, PITCH] * mask) / np.maximum(np.bincount(phrase, mask), 1)
        for mask in (is_tune, ~is_tune)
    )
    is_below = ((tune_height > 0) & (tune_height < other_height - 5))[phrase]
    piece[:, VOICE] = np.where(is_below, ~is_tune, (piece[:, PITCH] > split) | is_tune)
    return piece


def with_interludes(piece: NoteTable, rng: Generator) -> NoteTable:
    """A song in some passages of which the singer rests, and the piano plays the sung line over its part."""
    melody, others = melody_of(piece), piece[piece[:, LABEL] == 0]
    if not len(others):
        return piece
    is_played = passages(melody[:, ONSET], rng.uniform(0.1, 0.5), rng, 10)
    melody[is_played, VOICE] = np.bincount(others[:, VOICE].astype(int)).argmax()
    melody[is_played, PITCH] += 12 * (rng.random() < 0.4)
    sounding = np.maximum(np.searchsorted(melody[:, ONSET], others[:, ONSET] + 0.01) - 1, 0)
    is_over = (others[:, PITCH] >= melody[sounding, PITCH]) & (others[:, ONSET] < melody[sounding, END] + 1)
    if rng.random() < 0.3:
        melody = np.vstack([melody[~is_played], ornamented(melody[is_played], rng)])
    return np.vstack([melody, others[~(is_played[sounding] & is_over)]])


def for_keyboard(piece: NoteTable, rng: Generator) -> NoteTable:
    """An orchestra's melody, its bass and a few other voices, mostly beneath the melody."""
    melody, others = melody_of(piece), piece[piece[:, LABEL] == 0]
    voice = others[:, VOICE].astype(int)
    counts = np.bincount(voice, minlength=1)
    worth = rng.random(len(counts)) * np.sqrt(counts)
    heights = np.bincount(voice, others[:, PITCH], 1) / np.maximum(counts, 1)
    worth[np.argmin(heights + 100 * (counts < 0.3 * counts.max()))] = np.inf
    others = others[np.isin(voice, np.argsort(-worth)[: rng.integers(1, 6)])]
    if len(melody):
        over = melody[np.maximum(np.searchsorted(melody[:, ONSET], others[:, ONSET] + 0.01) - 1, 0), PITCH]
        others = others[(others[:, PITCH] < over) | passages(others[:, ONSET], 0.08, rng)]
    others[:, VOICE], melody[:, VOICE] = 0, 1
    return np.vstack([melody, others])


def outer_line(piece: NoteTable, highest: bool) -> NoteTable:
    """The top or the bottom note of each chord, held no longer than to the next."""
    piece = in_time(piece)
    moment = moments(piece[:, ONSET])
    line = piece[np.lexsort((piece[:, PITCH] * (-1 if highest else 1), moment))][run_starts(moment)]
    line[:-1, END] = np.minimum(line[:-1, END], line[1:, ONSET])
    return line

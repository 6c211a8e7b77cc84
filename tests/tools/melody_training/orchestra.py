"""More orchestral music, since the real works are few: songs and piano pieces scored, and works altered."""

import numpy as np
from numpy.random import Generator

from particella.core.analysis.melody.notes import moments
from particella.core.support.arrays import Floats, Ints, run_starts
from tests.tools.melody_training.band import band_over
from tests.tools.melody_training.textures import END, LABEL, ONSET, PITCH, VOICE, NoteTable, in_time, passages

TUNE, UPPER, INNER, BASS, HELD, CHORDS, REST = range(7)
# Each instrument's middle pitch, and its odds of taking each of the roles above in a passage.
INSTRUMENTS = (
    (76, [6, 3, 0.5, 0, 0.2, 0.5, 0.7]),  # first violins
    (68, [1.5, 4, 3, 0, 0.3, 1.5, 1]),  # second violins
    (61, [0.7, 2, 4, 1.5, 0.5, 1.5, 1]),  # violas
    (52, [0.8, 0.3, 0.5, 7, 0.2, 0, 1]),  # cellos
    (39, [0.2, 0, 0, 7, 0.2, 0, 2]),  # basses
    *((middle, [3, 1, 0.3, 0, 2, 1, 5]) for middle in (83, 75, 70)),  # first flute, oboe and clarinet
    *((middle, [1, 1, 1, 0, 2, 1, 6]) for middle in (79, 71, 65)),  # their seconds
    *((middle, [1, 0.3, 1, 2, 2, 1, 5]) for middle in (56, 50)),  # bassoons
    *((middle, [0.4, 0.2, 0.3, 0, 3, 2, 6]) for middle in (63, 56, 68)),  # horns and a trumpet
)
STRINGS = 5


def orchestrated(piece: NoteTable, grid: float, rng: Generator) -> NoteTable:
    """Every few seconds the instruments change roles. The foremost of those with the tune is labelled."""
    piece, band = in_time(piece), band_over(piece, grid, rng)
    accompaniment = piece[piece[:, LABEL] == 0]
    invented = [in_time(band.pad(3)), in_time(band.strummed())]
    middles, odds = (np.array(column, dtype=float) for column in zip(*INSTRUMENTS, strict=True))
    starts = piece[0, ONSET] + np.cumsum(np.append(0, rng.uniform(2, 14, int(piece[:, END].max() / 2) + 1)))
    boldness = rng.normal(0, 1.5, len(starts))  # from a few strings to a tutti
    luck = np.log(odds + 1e-9) + rng.gumbel(size=(len(starts), *odds.shape))
    luck[:, STRINGS:, REST] -= boldness[:, None]
    roles = luck.argmax(axis=2)
    roles[np.arange(len(starts)), luck[:, :, TUNE].argmax(axis=1)] = TUNE
    soloist = np.where(roles == TUNE, odds[:, TUNE] + middles / 1000, 0).argmax(axis=1)
    lines = [piece[piece[:, LABEL] > 0], *(_strand(accompaniment, height) for height in (1, 0.5, 0))]
    parts = []
    for voice, middle in enumerate(middles):
        for role, line in enumerate([*lines, *(_strand(chords, rng.random()) for chords in invented)]):
            passage = (np.searchsorted(starts, line[:, ONSET], "right") - 1).clip(0)
            plays = roles[passage, voice] == role
            notes, passage = line[plays], passage[plays]
            notes[:, PITCH] = _in_range(notes[:, PITCH], passage, middle)
            notes[:, VOICE], notes[:, LABEL] = voice, (role == TUNE) & (soloist[passage] == voice)
            parts.append(notes)
    return np.vstack(parts)


def estranged(piece: NoteTable, rng: Generator) -> NoteTable:
    """Music that the teachers do not know by heart, so they have to judge it. Its labels no longer hold."""
    piece = in_time(piece)
    if rng.random() < 0.5:  # in some passages the tune is missing, alone or with its doublings
        sound, is_tune = moments(piece[:, ONSET]) * 12 + piece[:, PITCH] % 12, piece[:, LABEL] > 0
        is_missing = np.isin(sound, sound[is_tune]) if rng.random() < 0.6 else is_tune
        is_missing &= passages(piece[:, ONSET], 0.6, rng, 8)
        piece = piece if is_missing.all() else piece[~is_missing]
    if rng.random() < 0.25:  # backwards
        piece[:, [ONSET, END]] = piece[:, END].max() - piece[:, [END, ONSET]]
    if rng.random() < 0.5:  # some voices play some passages in another octave
        passage, voice = (piece[:, ONSET] // rng.uniform(6, 20)).astype(int), piece[:, VOICE].astype(int)
        octaves = rng.choice([-1, 0, 1], (passage.max() + 1, voice.max() + 1), p=[0.075, 0.85, 0.075])
        piece[:, PITCH] += 12 * octaves[passage, voice]
    return piece


def _strand(notes: NoteTable, height: float) -> NoteTable:
    """One note of each chord: the lowest at a height of 0, and the highest at 1."""
    moment = moments(notes[:, ONSET]) if len(notes) else np.arange(0)
    firsts = np.flatnonzero(run_starts(moment))
    chosen = firsts + np.round(height * (np.bincount(moment) - 1)).astype(int)
    line = notes[np.lexsort((notes[:, PITCH], moment))][chosen]
    line[:-1, END] = np.minimum(line[:-1, END], line[1:, ONSET])
    return line


def _in_range(pitch: Floats, passage: Ints, middle: float) -> Floats:
    """Each passage in the octave that suits the instrument."""
    height = np.bincount(passage, pitch)[passage] / np.bincount(passage)[passage]
    moved: Floats = pitch + 12 * np.round((middle - height) / 12)
    return moved

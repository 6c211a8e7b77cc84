"""Invented performances with their right answers, as one long stream of chords."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.chords import chords_of, nearest
from particella.core.analysis.beats.features import features_of
from particella.core.analysis.beats.network import PERIODS, PHASES, PLACES, hints_of
from tests.tools.beat_training.figuration import with_figuration
from tests.tools.beat_training.pianist import performed
from tests.tools.beat_training.pieces import Passage

EXCERPT_CHORDS = 500
FIGURED_SHARE, TOLD_METRE_SHARE, TOLD_PERIOD_SHARE = 0.42, 0.2, 0.4
SIMPLE_DIVISIONS, COMPOUND_DIVISIONS = (
    (2, 3, 3, 4, 4, 4, 4, 4, 4, 6, 6, 6, 8, 8, 8, 12),
    (3, 3, 6, 6, 6, 9, 12),
)


class Examples(NamedTuple):
    table: np.ndarray
    hints: np.ndarray
    echo_steps: np.ndarray
    flags: np.ndarray  # on a beat, on a downbeat, in a compound metre
    period: np.ndarray  # a fractional index of PERIODS
    place: np.ndarray
    phase: np.ndarray


def examples_from(passages, chances, chord_count, random):
    parts, total = [], 0
    while total < chord_count:
        passage = _at_some_tempo(passages[random.choice(len(passages), p=chances)], random)
        parts.append(_labelled(invented_performance(passage, random), passage, random))
        total += len(parts[-1].table)
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _at_some_tempo(passage, random):
    """Four quick beats may be written as two, and a very slow dotted beat as a bar of three."""
    notes, beat_seconds = passage.notes, passage.beat_seconds * random.lognormal(-0.15, 0.22)
    if passage.beats_per_bar == 4 and not passage.is_compound and beat_seconds < random.uniform(0.25, 0.45):
        notes = notes._replace(onset=notes.onset / 2, length=notes.length / 2)
        return passage._replace(notes=notes, beats_per_bar=2, beat_seconds=2 * beat_seconds)
    if passage.is_compound and beat_seconds > random.uniform(1.1, 1.9):
        notes = notes._replace(onset=(3 * notes.onset).round(6), length=3 * notes.length)
        return Passage(notes, beats_per_bar=3, is_compound=False, beat_seconds=beat_seconds / 3)
    return passage._replace(beat_seconds=beat_seconds)


def invented_performance(passage, random):
    notes = _excerpt(_some_parts(passage.notes, random), passage.beats_per_bar, EXCERPT_CHORDS, random)
    beat_seconds = passage.beat_seconds
    if random.random() < FIGURED_SHARE:
        division = random.choice(COMPOUND_DIVISIONS if passage.is_compound else SIMPLE_DIVISIONS)
        notes = _excerpt(notes, passage.beats_per_bar, 2 * EXCERPT_CHORDS // division, random)
        if division in (4, 6, 8, 12) and random.random() < 0.4:  # a slower figure goes with it
            notes = with_figuration(notes, passage.beats_per_bar, division // 2, random)
        notes = with_figuration(notes, passage.beats_per_bar, division, random)
        notes = _excerpt(notes, passage.beats_per_bar, EXCERPT_CHORDS, random)
        beat_seconds = division * random.lognormal(np.log(0.118 * (4 / division) ** 0.3), 0.3)
    gaps = np.diff(np.unique(notes.onset), append=notes.onset.max() + 1)
    slowest_needed = 0.065 / np.quantile(gaps, 0.25)  # for the quick notes to be playable
    beat_seconds = np.clip(max(beat_seconds, slowest_needed), 0.2, 3)
    notes = notes._replace(pitch=notes.pitch + random.integers(-5, 6))
    return performed(notes, passage.beats_per_bar, beat_seconds, random)


def _some_parts(notes, random):
    """A song's piano alone, or a few parts of an orchestra with its bass."""
    parts = np.unique(notes.part)
    if len(parts) > 4:
        busy = np.bincount(notes.part)[parts] ** 2.0
        chosen = [*random.choice(parts, random.integers(2, 5), False, busy / busy.sum()), parts[-2]]
    elif len(parts) > 1 and random.random() < 0.35:
        chosen = parts[1:]
    else:
        return notes
    kept = notes.take(np.isin(notes.part, chosen))
    return kept if len(kept.onset) > 40 else notes


def _excerpt(notes, beats_per_bar, chord_count, random):
    onsets = np.unique(notes.onset)
    first = random.integers(max(len(onsets) - chord_count, 0) + 1)
    onsets = onsets[first : first + chord_count]
    notes = notes.take((notes.onset >= onsets[0]) & (notes.onset <= onsets[-1]))
    return notes._replace(onset=notes.onset - onsets[0] // beats_per_bar * beats_per_bar)


def _labelled(performance, passage, random):
    notes, written, beat_seconds = performance
    chords = chords_of(notes.onset_seconds)
    features, count = features_of(notes, chords), len(chords.seconds)

    # Of a chord that was rolled, the part nearest the beat is the one on the beat.
    position = np.add.reduceat(written, chords.first_note) / np.bincount(chords.of_note)
    struck_beats = np.unique(written[written % 1 == 0]).astype(int)
    on_beat = nearest(chords.seconds, beat_seconds[struck_beats])
    position[on_beat] = struck_beats
    beat, phase = np.divmod(np.round(position * PHASES).astype(int), PHASES)
    in_bar = beat % passage.beats_per_bar
    is_beat = np.isin(np.arange(count), on_beat)
    period = np.diff(beat_seconds)[beat.clip(0, len(beat_seconds) - 2)]
    metre = (passage.beats_per_bar, passage.is_compound) if random.random() < TOLD_METRE_SHARE else None
    told = np.median(period) * random.lognormal(0, 0.12) if random.random() < TOLD_PERIOD_SHARE else np.inf
    return Examples(
        features.table.astype(np.float16),
        hints_of(metre, np.full(count, told)).astype(np.float16),
        features.echo_steps.astype(np.int8),
        np.column_stack((is_beat, is_beat & (in_bar == 0), np.full(count, passage.is_compound))),
        np.interp(np.log(period), np.log(PERIODS), np.arange(len(PERIODS))).astype(np.float32),
        PLACES.index((passage.beats_per_bar, 0)) + in_bar,
        phase,
    )

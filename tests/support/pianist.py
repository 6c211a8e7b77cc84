"""A made-up pianist, who plays any score with rubato, uneven chords, and now and then a wrong note."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.formats.midi.reader import parse_midi
from particella.core.model.score import Score
from particella.core.model.strokes import strokes_of
from tests.support.builders import QUARTER, midi_bytes

TICKS_A_SECOND = 2 * QUARTER
SCATTER_SECONDS = 0.008


class Recital(NamedTuple):
    data: bytes  # a MIDI file of one track
    performance: Score  # on the file's own grid


def seconds_at(quarters):
    """When the pianist reaches each place: about two quarters a second, but up to 30% off that."""
    quarters = np.asarray(quarters)
    return 1.0 + 0.5 * (quarters + 0.9 * np.sin(quarters / 3))


def played(score, mistakes=0.0, semitones=0, extra=(), seed=0):
    """A share `mistakes` of the notes is missed, and as many are wrong. `extra` has (quarters, pitch)."""
    random, strokes = np.random.default_rng(seed), strokes_of(score)
    count = len(strokes.note)
    onsets, ends = (score.timeline.quarters(ticks) for ticks in (strokes.onset_ticks, strokes.end_ticks))
    ends = seconds_at(onsets + (ends - onsets) * random.uniform(0.5, 0.85, count))
    onsets = seconds_at(onsets) + random.normal(0, SCATTER_SECONDS, count)
    luck = random.random(count)
    pitch = score.pitch[strokes.note] + semitones + (luck < mistakes) * random.choice([-1, 1, 2], count)
    notes = np.column_stack((onsets, np.maximum(ends, onsets + 0.02), pitch))[luck < 1 - mistakes].tolist()
    notes += [(seconds_at(quarters), seconds_at(quarters) + 0.04, pitch) for quarters, pitch in extra]
    data = midi_bytes(
        [
            (round(onset * TICKS_A_SECOND), round((end - onset) * TICKS_A_SECOND), int(pitch))
            for onset, end, pitch in notes
        ]
    )
    return Recital(data, parse_midi(data))


def humanised(score, deviation_seconds, random):
    """As a sequencer does it: the grid stays, and each onset and end moves by chance, with this deviation."""
    onsets, ends = (
        score.timeline.ticks((seconds + random.normal(0, deviation_seconds, len(score))).clip(0))
        .round()
        .astype(np.int64)
        for seconds in (score.onset_seconds, score.end_seconds)
    )
    return replace(score, onset_ticks=onsets, end_ticks=np.maximum(ends, onsets + 1)).in_time_order()

"""The notes that sound during each chord, and among them its bass and its top."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from particella.core.analysis.harmony.frames import is_pitched
from particella.core.analysis.harmony.spans import ChordSpan, Harmony
from particella.core.analysis.melody.bass import lowest_attacks
from particella.core.analysis.metre import EARLY_QUARTERS
from particella.core.arranging.arrangement import Material
from particella.core.support.arrays import concatenated_ranges

MOST_VOICES = 5
MOST_CHORDS_HELD = 64  # by one note
# What speaks for a pitch, where sounding through the whole chord counts 1.
AT_THE_START, AS_ANALYSED, AN_OCTAVE_FURTHER_OUT = 0.3, 0.9, 1.2


class Heard(NamedTuple):
    """A note of the original during one chord."""

    note: int
    pitch: int
    share: float  # of the chord's length
    opens: bool  # it sounds as the chord starts
    is_tune: bool
    is_lowest: bool  # when it was struck


def heard_in_chords(material: Material, found: Harmony) -> list[list[Heard]]:
    """For each chord, the notes that sound in it, in order of onset."""
    score, edges = material.score, found.edge_ticks
    notes = np.flatnonzero(material.allowed & is_pitched(score))
    is_lowest = np.zeros(len(score), dtype=bool)
    is_lowest[notes[lowest_attacks(score.select(notes))]] = True

    # A played note may reach a little way into the chords on either side.
    onset, end = score.onset_ticks[notes], score.end_ticks[notes]
    slack = np.minimum(score.timeline.ticks_lasting(2 * EARLY_QUARTERS, onset), (end - onset) / 3)
    first = np.searchsorted(edges[1:-1], onset + slack, "right")
    counts = (np.searchsorted(edges[1:-1], end - slack) - first + 1).clip(1, MOST_CHORDS_HELD)
    row, chord = np.repeat(np.arange(len(notes)), counts), concatenated_ranges(first, counts)
    start, stop, note = edges[chord], edges[chord + 1], notes[row]
    share = (np.minimum(end[row], stop) - np.maximum(onset[row], start)) / (stop - start)
    opens = (onset - slack)[row] <= start

    columns = chord, note, score.pitch[note], share, opens, material.roles.line[note], is_lowest[note]
    heard: list[list[Heard]] = [[] for _ in found.chords]
    for index, *values in zip(*(column.tolist() for column in columns), strict=True):
        heard[index].append(Heard(*values))
    return heard


def bass_of(span: ChordSpan, heard: list[Heard]) -> Heard:
    """The low note that the analysis names, unless another plainly lies under it, as a pedal does."""
    named = span.chord.pitch_classes[span.chord.inversion]
    as_named = [one for one in heard if one.pitch % 12 == named]
    lowest = [one for one in heard if one.is_lowest]
    return _strongest(as_named if span.is_corrected and as_named else lowest or heard, -1, named)


def top_of(tones: list[Heard], bass: Heard) -> Heard | None:
    """The chord tone on which the tune dwells, or where it has none, the one that lies on top.

    A chord of a few pitches, whether struck or broken, is a block chord already, and keeps its own top.
    """
    above = [one for one in tones if one.pitch > bass.pitch]
    if not above:
        return None
    tune = [one for one in above if one.is_tune]
    if tune and len({one.pitch for one in tones}) > MOST_VOICES:
        return _strongest(tune, 0.5)
    opening_top = max((one.pitch for one in above if one.opens), default=0)
    return _strongest([one for one in above if one.pitch >= opening_top], 1)


def _strongest(candidates: list[Heard], upwards: float, named: int | None = None) -> Heard:
    """The first note of the pitch that has most in its favour. `upwards` is negative to favour low ones."""
    shares: dict[int, float] = defaultdict(float)
    for one in candidates:
        shares[one.pitch] += one.share

    def claim(one: Heard) -> float:
        height = upwards * AN_OCTAVE_FURTHER_OUT * one.pitch / 12
        return (
            min(shares[one.pitch], 1)
            + AT_THE_START * one.opens
            + AS_ANALYSED * (one.pitch % 12 == named)
            + height
        )

    return max(candidates, key=claim)

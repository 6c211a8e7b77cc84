"""The melody, bass and harmony of a piece, as weights of the twelve pitch classes in each beat.

The melody is the highest sounding note, the bass is the lowest, and the harmony is the chord that
`analysis.harmony` finds. Time is in quarter notes.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.analysis.harmony.chords import Key
from particella.core.analysis.harmony.estimate import harmony
from particella.core.analysis.harmony.spans import Harmony
from particella.core.model.score import Score
from particella.core.similarity.pitches import CLASSES, pitched_notes
from particella.core.support.arrays import Floats, Ints, combined_over_spans
from particella.core.support.errors import ParticellaError

STRANDS = ("melody", "bass", "harmony")
SAMPLES_A_BEAT = 12
SHORTEST_BEAT = 0.5
MAX_QUARTERS = 2048
SILENCE = 0  # in place of a pitch, which is counted from 1 here
HALVING_SEMITONES = 6  # a note this far inside the outermost of its beat counts half


@dataclass(frozen=True, eq=False)
class Strands:
    score: Score
    edges: Floats  # where the sound changes
    highest: Ints  # before the first edge, between each two, and after the last
    lowest: Ints
    harmony: Harmony
    key: Key  # in which it stays longest

    @property
    def quarters(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @property
    def bar_quarters(self) -> float:
        """The length of its usual bar."""
        return self._metre[0]

    @property
    def beat_quarters(self) -> float:
        return max(self._metre[1], SHORTEST_BEAT)

    @property
    def _metre(self) -> tuple[float, float]:
        bars, quarter = self.score.bars, self.score.timeline.ticks_per_quarter
        bar_counts = np.diff(bars.first_index, append=bars.count)
        usual = bar_counts.argmax()
        return float(bars.bar_ticks[usual] / quarter), float(bars.beat_ticks[usual] / quarter)

    def first_beat(self, beat: float) -> float:
        """The start of the beat that holds the first note. Beats start where long notes most often do."""
        onsets, ends, _ = pitched_notes(self.score)
        sample = beat / SAMPLES_A_BEAT
        places = np.rint((onsets - self.edges[0]) / sample).astype(int) % SAMPLES_A_BEAT
        upbeat = int(np.bincount(places, (ends - onsets).clip(max=beat)).argmax())
        return float(self.edges[0] - sample * (-upbeat % SAMPLES_A_BEAT))

    def beats(self, beat: float, stride: int) -> tuple[Floats, Floats]:
        """The starts of beats of this length, one every `stride` samples, and what sounds in each.

        What sounds is [beat, strand, pitch class]: each strand's shares add up to 1, or to 0 in silence.
        """
        start, sample = self.first_beat(beat), beat / SAMPLES_A_BEAT
        beat_count = max(int(np.ceil((self.edges[-1] - start - sample / 2) / beat)), 1)
        middles = start + (np.arange(beat_count * SAMPLES_A_BEAT) + 0.5) * sample
        stretch = np.searchsorted(self.edges, middles)
        ticks = self.score.timeline.ticks_at_quarters(middles).astype(np.int64)
        chords = self.harmony.tones[self.harmony.indices_at(ticks)]
        chords = chords / chords.sum(axis=1, keepdims=True).clip(1) * (self.highest[stretch, None] != SILENCE)

        def by_beat(samples: Floats | Ints) -> Floats:
            return np.asarray(sliding_window_view(samples, SAMPLES_A_BEAT, axis=0)[::stride])

        melody = _outer_line(by_beat(self.highest[stretch]), outwards=1)
        bass = _outer_line(by_beat(self.lowest[stretch]), outwards=-1)
        weights = np.stack((melody, bass, by_beat(chords).sum(axis=2)), axis=1)
        shares = weights / weights.sum(axis=2, keepdims=True).clip(1e-9)
        return start + sample * stride * np.arange(len(shares)), shares


def strands_of(score: Score) -> Strands:
    onsets, ends, pitch = pitched_notes(score)
    lasting = ends > onsets  # grace notes are ornaments
    if not lasting.any():
        raise ParticellaError("there are no pitched notes to compare.")
    edges, places = np.unique(np.concatenate((onsets[lasting], ends[lasting])), return_inverse=True)
    if edges[-1] - edges[0] > MAX_QUARTERS:
        raise ParticellaError(f"a piece in a chart may last {MAX_QUARTERS:,} quarter notes; choose its bars.")
    firsts, stops = np.split(places, 2)
    highest = combined_over_spans(np.maximum, firsts, stops, pitch[lasting] + 1)
    depths = combined_over_spans(np.maximum, firsts, stops, 128 - pitch[lasting])
    lowest = np.where(depths, 129 - depths, SILENCE)
    analysis = harmony(score)
    ticks_in_key: Counter[Key] = Counter()
    for span in analysis.keys:
        ticks_in_key[span.key] += span.end_tick - span.start_tick
    return Strands(
        score, edges, np.pad(highest, 1), np.pad(lowest, 1), analysis, ticks_in_key.most_common()[0][0]
    )


def _outer_line(pitches: Floats, outwards: int) -> Floats:
    """[beat, pitch class] from [beat, sample]. Inner notes, as in an Alberti bass, count less."""
    heights = np.where(pitches == SILENCE, -np.inf, outwards * pitches)
    outermost = heights.max(axis=1, keepdims=True, initial=-128)
    weights = 2 ** ((heights - outermost) / HALVING_SEMITONES)
    is_class = (pitches[:, :, None] - 1) % 12 == CLASSES
    return np.asarray(np.einsum("bs,bsc->bc", weights, is_class))

"""Written music to learn from, counted in beats. None of it is marked as only for tests."""

from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats.network import BEATS_IN_A_BAR
from particella.core.formats.reading import read

# Each pattern's share of the excerpts. The songs of `harmony` are among `melody/songs`.
SOURCES = {
    "melody/songs/*.mid": 0.5,
    "melody/orchestra/*.mid": 0.22,
    "harmony/variations-*.mid": 0.15,
    "harmony/quartet-*.mid": 0.08,
    "harmony/prelude-*.mid": 0.04,
    "harmony/ensemble-*.mid": 0.01,
}
ALSO_PERFORMED = ("prelude-WTC1-17",)  # BWV 862 is among the performances that measure the tracker
FEWEST_BARS = 6


class Notes(NamedTuple):
    onset: np.ndarray  # in beats from a bar line
    length: np.ndarray
    pitch: np.ndarray
    part: np.ndarray

    def take(self, rows):
        return Notes(*(column[rows] for column in self))


class Passage(NamedTuple):
    """A stretch in one metre."""

    notes: Notes
    beats_per_bar: int
    is_compound: bool
    beat_seconds: float


def joined(*parts):
    return Notes(*map(np.concatenate, zip(*parts, strict=True)))


def passages_in(corpora):
    """The passages, and the chance of drawing each."""
    passages, chances = [], []
    for pattern, share in SOURCES.items():
        paths = [path for path in sorted(corpora.glob(pattern)) if path.stem not in ALSO_PERFORMED]
        found = [passage for path in paths for passage in passages_of(read(path))]
        sizes = np.array([_likeness_to_piano_music(passage) for passage in found])
        passages += found
        chances += list(share * sizes / sizes.sum())
    return passages, np.array(chances) / sum(chances)


def _likeness_to_piano_music(passage):
    """Its number of chords, counted for more the more there are to a beat."""
    onsets = np.unique(passage.notes.onset)
    return len(onsets) * min(len(onsets) / (onsets[-1] + 1), 4) ** 0.5


def passages_of(score):
    bars = score.bars
    stops = np.append(bars.start_ticks[1:], score.end_ticks.max())
    for start, stop, bar, unit in zip(bars.start_ticks, stops, bars.bar_ticks, bars.beat_ticks, strict=True):
        units = bar / unit
        is_compound = units in (6, 9, 12)
        beat = 3 * unit if is_compound else unit
        rows = (score.onset_ticks >= start) & (score.onset_ticks < stop) & ~score.is_drum
        if bar / beat not in BEATS_IN_A_BAR or stop - start < FEWEST_BARS * bar or rows.sum() < 40:
            continue
        onset, end = score.onset_ticks[rows], score.end_ticks[rows]
        notes = Notes((onset - start) / beat, (end - onset) / beat, score.pitch[rows], score.voice[rows])
        seconds = np.diff(score.timeline.seconds([start, stop]))[0] * beat / (stop - start)
        if _bar_lines_are_credible(notes, int(bar / beat)):
            yield Passage(notes, int(bar / beat), is_compound, seconds)


def _bar_lines_are_credible(notes, beats_per_bar):
    """An upbeat that the file does not mark shifts every bar line. Then another place outweighs the first."""
    twelfth = np.round(notes.onset * 12).astype(int) % (12 * beats_per_bar)
    weight = np.bincount(twelfth, np.sqrt(notes.length))
    return weight[0] >= 0.85 * weight.max()

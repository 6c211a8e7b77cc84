"""The harmony of a piece as one index from 0 to 63 for each sixteenth note.

Sections 3.1, 3.2 and 4.2 of Ahonen, Lemström and Linkola, "Compression-based Similarity Measures in
Symbolic, Polyphonic Music". A chroma is a set of pitch classes held as 12 bits, with C the lowest.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.model.names import PITCH_CLASSES
from particella.core.model.score import Score
from particella.core.model.timeline import Timeline
from particella.core.similarity.matrix import CsvTable
from particella.core.similarity.pitches import CLASSES, RAISED, pitched_notes
from particella.core.support.arrays import Floats, Ints, combined_over_spans
from particella.core.support.errors import ParticellaError

SLICES_PER_QUARTER = 4
PAPER_MEDIAN = 5
MAX_MEDIAN = 99
MAX_SLICES = 2**21  # three days at 120 beats a minute
TRIM_SLICES = 0.25
# Radius and angle a semitone of the circles of fifths, minor thirds and major thirds (Harte et al. 2006).
CIRCLES = ((1, 7 * np.pi / 6), (1, 3 * np.pi / 2), (0.5, 2 * np.pi / 3))


@dataclass(frozen=True, eq=False)
class Symbols:
    """A piece's slices, from the first that sounds to the last."""

    chroma: Ints
    first_slice: int  # on a grid that starts at tick 0
    timeline: Timeline

    def __len__(self) -> int:
        return len(self.chroma)

    @property
    def quarters(self) -> float:
        return len(self) / SLICES_PER_QUARTER

    @property
    def edge_ticks(self) -> Floats:
        """Where each slice starts, and then where the last ends."""
        return self.ticks_at(np.arange(len(self) + 1))

    def ticks_at(self, slices: Ints | int) -> Floats:
        return self.timeline.ticks_at_quarters((self.first_slice + slices) / SLICES_PER_QUARTER)

    @cached_property
    def profile(self) -> Ints:
        """In how many slices each pitch class sounds."""
        return np.array([np.count_nonzero(self.chroma & 1 << pitch_class) for pitch_class in range(12)])

    def indices(self, median: int = 1, transpose: int = 0) -> Ints:
        """The sequence, moved up by `transpose` semitones and median-filtered. Order 1 filters nothing."""
        up = transpose % 12
        chroma = self.chroma.astype(np.int32)
        return median_filtered(_index_table()[(chroma << up | chroma >> 12 - up) & 0xFFF], median)


def symbols(score: Score, median: int = 1, trim: bool = True) -> Ints:
    """A piece's sequence indices, after a median filter of this order."""
    return symbols_of(score, trim).indices(median)


def symbols_of(score: Score, trim: bool = True) -> Symbols:
    """Cut a piece into slices, each with its pitch classes.

    `trim` ignores a note's first and last 64th, which in played music spill into the next slice.
    """
    onsets, ends, pitch = pitched_notes(score)
    onsets, ends = onsets * SLICES_PER_QUARTER, ends * SLICES_PER_QUARTER
    margin = TRIM_SLICES if trim else 0
    erased = ends - onsets <= 2 * margin + 1e-9
    firsts = np.floor(np.where(erased, (onsets + ends) / 2, onsets + margin) + 1e-9).astype(np.int64)
    stops = np.where(erased, firsts + 1, np.ceil(ends - margin - 1e-9).astype(np.int64))
    start = int(firsts.min())
    if stops.max() - start > MAX_SLICES:
        raise ParticellaError(
            f"the piece is longer than the limit of {MAX_SLICES:,} sixteenth notes; choose a range of bars."
        )
    chroma = combined_over_spans(np.bitwise_or, firsts - start, stops - start, 1 << pitch % 12)
    return Symbols(chroma, start, score.timeline)


def symbols_table(score: Score, median: int = PAPER_MEDIAN, trim: bool = True) -> CsvTable:
    """A row for each slice."""
    found = symbols_of(score, trim)
    ticks = found.edge_ticks[:-1]
    bars, beats = score.bars.locate(ticks)
    numbers = (
        bars,
        beats.round(4),
        score.timeline.seconds(ticks).round(4),
        found.indices(),
        found.indices(median),
    )
    chromas = found.chroma.tolist()
    names = {chroma: chroma_name(chroma) for chroma in set(chromas)}
    rows = zip(*(column.tolist() for column in numbers), map(names.get, chromas), strict=True)
    return ["bar", "beat", "onset", "index", "filtered", "pitch_classes"], rows


def chroma_name(chroma: int) -> str:
    return " ".join(name for place, name in enumerate(PITCH_CLASSES) if chroma >> place & 1)


def check_median(order: int) -> None:
    if order not in range(1, MAX_MEDIAN + 1, 2):
        raise ParticellaError(f"the order of the median filter must be an odd number from 1 to {MAX_MEDIAN}.")


def median_filtered(indices: Ints, order: int) -> Ints:
    """The median of the values around each one. The end values are repeated outwards."""
    check_median(order)
    if order == 1:
        return indices
    windows = sliding_window_view(np.pad(indices, order // 2, mode="edge"), order)
    return np.sort(windows, axis=1, kind="stable")[:, order // 2].copy()


def optimal_transposition(query_profile: Ints, theme_profile: Ints) -> int:
    """The paper's OTI: the semitones up, 0 to 11, that best fit the query's pitch classes to the theme's."""
    return int((query_profile[RAISED] @ theme_profile).argmax())


@cache
def _index_table() -> Ints:
    """The index of each chroma. Each dimension's median over all chromas is 0, so its sign is its bit."""
    basis = np.array([r * wave(CLASSES * angle) for r, angle in CIRCLES for wave in (np.sin, np.cos)])
    sounding = np.arange(4096)[:, None] >> CLASSES & 1
    is_above = (sounding @ basis.T).round(9) > 0  # without rounding, float noise decides the exact zeros
    table: Ints = (is_above @ (32 >> np.arange(6))).astype(np.uint8)
    return table

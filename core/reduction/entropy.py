"""H_C, H_D and H_CD of every segment, in bits (Madsen, Typke and Widmer, section 3)."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from particella.core.reduction.windows import Segments
from particella.core.support.arrays import Floats, Ints, concatenated_ranges, run_starts
from particella.core.support.errors import ParticellaError, Progress, no_progress

MAX_NOTES_IN_WINDOWS = 400_000_000  # counting a note once for each segment that holds it
BATCH_NOTES = 32_768  # small enough for the processor's cache


def entropies(
    segments: Segments, pitch: Ints, ioi_tolerance: float, progress: Progress = no_progress
) -> Floats:
    """A row per segment: the entropy of its pitch classes, of its IOI classes, and of their pairs."""
    sizes = segments.stop_note - segments.first_note
    work = np.cumsum(sizes)
    if len(work) and work[-1] > MAX_NOTES_IN_WINDOWS:
        raise ParticellaError(
            "the windows overlap too much for this piece; shorten them or lengthen the hop."
        )
    share = Fraction(ioi_tolerance).limit_denominator(10_000)
    whole, part = np.divmod(segments.ioi, share.denominator)  # apart, so that nothing overflows
    slack = whole * share.numerator + part * share.numerator // share.denominator
    pitch_class = pitch[segments.notes] % 12
    counts = np.arange(sizes.max(initial=0) + 1)
    n_log_n = counts * np.log2(np.maximum(counts, 1))

    sums = np.empty((len(sizes), 3))
    bounds = [*np.flatnonzero(run_starts(work // BATCH_NOTES)).tolist(), len(sizes)]
    for first, stop in pairwise(bounds):
        progress(first, len(sizes))
        notes = concatenated_ranges(segments.first_note[first:stop], sizes[first:stop])
        sums[first:stop] = _count_classes(notes, sizes[first:stop], pitch_class, segments.ioi, slack, n_log_n)
    bits: Floats = (n_log_n[sizes, None] - sums) / sizes[:, None]
    return bits


def _count_classes(
    notes: Ints, sizes: Ints, pitch_class: Ints, ioi: Ints, slack: Ints, n_log_n: Floats
) -> Floats:
    """Sums of n log n over each segment's classes.

    An IOI joins the oldest class whose first member is near enough. So in each round the earliest
    note left in a segment founds a class, and takes all that are left and near it.
    """
    sums = np.zeros((len(sizes), 3))
    segment = np.arange(len(sizes))
    cells = np.repeat(12 * segment, sizes) + pitch_class[notes]
    sums[:, 0] = n_log_n[np.bincount(cells, minlength=12 * len(sizes))].reshape(-1, 12).sum(axis=1)
    while len(notes):
        cells = np.repeat(np.arange(0, 12 * len(sizes), 12), sizes) + pitch_class[notes]
        founder = notes[np.cumsum(sizes) - sizes]
        joins = np.abs(ioi[notes] - np.repeat(ioi[founder], sizes)) <= np.repeat(slack[founder], sizes)
        table = np.bincount(cells.compress(joins), minlength=12 * len(sizes)).reshape(-1, 12)
        members = np.einsum("ij->i", table)
        sums[segment, 1] += n_log_n[members]
        sums[segment, 2] += np.einsum("ij->i", n_log_n[table])
        notes, sizes = notes.compress(~joins), sizes - members  # quicker than a mask as an index
        segment, sizes = segment[sizes > 0], sizes[sizes > 0]
    return sums

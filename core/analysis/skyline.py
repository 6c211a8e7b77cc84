"""The top line of each voice (Madsen, Typke and Widmer, section 2.2), worked out in ticks."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from particella.core.analysis.graces import principal_notes
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, Mask, run_starts


def skyline(score: Score, overlap: float = 0.6) -> Mask:
    """From the highest note down, each survivor deletes those that start within `overlap` of its length.

    Grace notes take no part. The top one of each chord of them survives if its principal note does.
    """
    if not score.is_grace.any():
        return _skyline(score, overlap)
    principal = principal_notes(score)
    survives: Mask = principal == np.arange(len(score))
    graces = np.flatnonzero(~survives)
    survives[survives] = _skyline(score.select(survives), overlap)
    graces = graces[np.lexsort((-score.pitch[graces], score.spread[graces], principal[graces]))]
    tops = graces[run_starts(principal[graces], score.spread[graces])]
    survives[tops] = survives[principal[tops]]
    return survives


def _skyline(score: Score, overlap: float) -> Mask:
    survives = np.zeros(len(score), dtype=bool)
    if not len(score):
        return survives
    # Of a voice's notes that start together only the highest can survive, and of those the longest.
    notes, _ = chord_tops(score, score.onset_ticks, tie_break=score.end_ticks)
    onsets = score.onset_ticks[notes]
    share = Fraction(overlap).limit_denominator(1_000_000)
    reach = (score.end_ticks[notes] - onsets) * share.numerator // share.denominator
    times = onsets + score.voice[notes] * (score.end_ticks.max() + 1)  # each voice after the one before
    stops = np.searchsorted(times, times + reach, "right")

    # Only notes that reach another or are reached need to be taken one by one.
    place = np.arange(len(notes))
    contested = stops > place + 1
    contested[1:] |= np.maximum.accumulate(stops)[:-1] > place[1:]
    order = place[contested][np.argsort(-score.pitch[notes[contested]], kind="stable")]
    covered, deleted = bytearray(len(notes)), []
    ones = memoryview(b"\1" * len(notes))
    for first, stop in zip(order.tolist(), stops[order].tolist(), strict=True):
        if covered[first]:
            deleted.append(first)
        elif stop > first + 1:
            covered[first:stop] = ones[first:stop]
    survives[np.delete(notes, deleted)] = True
    return survives


def top_line(score: Score) -> Mask:
    """The skyline of all pitched voices together."""
    pitched = score.select(~score.is_drum)
    kept = ~score.is_drum
    kept[~score.is_drum] = skyline(replace(pitched, voice=np.zeros_like(pitched.voice)))
    return kept


def chord_tops(score: Score, moment: Ints, tie_break: Ints) -> tuple[Ints, Ints]:
    """The highest note of each chord, which is one voice at one moment; and the chord of each of `by_voice`.

    Of equally high notes, the one with the greatest `tie_break` is the top.
    """
    notes = score.by_voice
    starts = run_starts(score.voice[notes], moment[notes])
    chord = np.cumsum(starts) - 1
    rank = score.pitch[notes] * (tie_break.max(initial=0) + 1) + tie_break[notes]
    is_top = rank == np.maximum.reduceat(rank, np.flatnonzero(starts))[chord]
    return notes[is_top][run_starts(chord[is_top])], chord

"""The fine pass: how likely is it that someone who meant this passage produced the query?

Costs are negative natural logarithms of chances, less those of a faultless rendering. A first
alignment by intervals finds each passage's key and tempo, and a second judges the notes against them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from particella.core.analysis.motifs.query import Query
from particella.core.search.lines import BREAK, GAP_OF_ONE_SECOND, STEPS_PER_DOUBLING
from particella.core.support.arrays import Floats, Ints

SPARE_NOTES = 4  # a passage is this much longer than the query
PITCH_COSTS = np.full(1024, 7.0, dtype=np.float32)  # by semitones off
PITCH_COSTS[[0, 1, 2, 12]] = 0, 2.4, 5.5, 5.0
SEMITONE_COST, WORST_INTERVAL_COST = 1.5, 6.0  # of a wrong interval, while the key is unknown
TIMING_SPREAD = 0.2  # of the logarithm of a gap
ROUGH_TIMING_SPREAD = 0.3  # while the tempo is only guessed
WORST_TIMING_COST = 6.0
UNKNOWN_RHYTHM_WEIGHT = 0.02  # enough to break ties
DROPPED_COST, REPEATED_COST, STRAY_COST = 2.6, 3.3, 6.5
HURRIED_COST = 0.7  # more, when a dropped or added note also shifts all that follow
OVERHANG_COST, UNMATCHED_COST = 4.5, 3.0  # once, and for each note, where the query runs past a passage
MOVES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2))  # notes passed in the query and in the passage
ROUGH_MOVES = MOVES[:3]  # while the key is unknown


@dataclass(frozen=True, eq=False)
class Alignments:
    """The best alignment of a query with each of several passages, which are the columns."""

    cost: Floats
    partner: Ints  # for each query note, its note in the index, or -1
    key: Ints  # semitones from the passage up to the query


def align(query: Query, pitch: Ints, gap: Ints, ends: Ints, choose: Callable[[Floats], Ints]) -> Alignments:
    """Align the query with the passages that end near the notes `ends`.

    Only those are finished that `choose` picks by their rough costs.
    """
    notes = ends + np.arange(2 - len(query) - SPARE_NOTES, 2)[:, None]
    inside = notes.clip(0, len(pitch) - 1)
    found, steps = query.comparable(pitch[inside]), gap[inside].astype(np.float32)
    gaps = np.exp2((steps - GAP_OF_ONE_SECOND) / STEPS_PER_DOUBLING)
    gaps[(steps == BREAK) | (notes != inside)] = np.inf
    sung = query.pitch.astype(np.int16)
    sung_gaps = np.diff(query.onsets, prepend=-np.inf).astype(np.float32)
    rhythm_weight = 1 if query.has_rhythm else UNKNOWN_RHYTHM_WEIGHT

    slower = np.log(sung_gaps[1:, None]) - np.log(gaps[SPARE_NOTES:-1])
    aligner = _Aligner(sung, sung_gaps, found, gaps, rhythm_weight)
    cost, partner = aligner.run(_robust_mean(slower, np.isfinite(slower), 1.0), None)

    best = choose(cost)
    aligner = _Aligner(sung, sung_gaps, found.take(best, axis=1), gaps.take(best, axis=1), rhythm_weight)
    key, tempo = aligner.key_and_tempo(partner.take(best, axis=1))
    cost, partner = aligner.run(tempo, key)
    return Alignments(cost, np.where(partner < 0, -1, notes[0, best] + partner), key)


class _Aligner:
    """Aligns one query with many passages. Arrays have a row for each note and a column for each passage."""

    def __init__(
        self, sung: Ints, sung_gaps: Floats, found: Ints, gaps: Floats, rhythm_weight: float
    ) -> None:
        self.sung, self.found, self.rhythm_weight = sung, found, rhythm_weight
        self.sung_spans, self.spans = _log_spans(sung_gaps), _log_spans(gaps)
        self.columns = np.arange(found.shape[1])
        self.is_repeated: list[bool] = (np.abs(np.diff(sung)) <= 1).tolist()  # by the next note of the query

    def run(self, tempo: Floats, key: Ints | None) -> tuple[Floats, Ints]:
        """The least cost of each passage, and the partners that give it."""
        count = len(self.sung)
        scale = np.float32(0.5 / (ROUGH_TIMING_SPREAD if key is None else TIMING_SPREAD) ** 2)
        spans = {passed: span + tempo for passed, span in self.spans.items()}
        barred = {passed: np.where(np.isfinite(span), np.float32(0), span) for passed, span in spans.items()}
        pitch = self.found * np.float32(SEMITONE_COST)
        leaps = {passed: pitch[passed:] - pitch[:-passed] for passed in (1, 2)}
        # numpy's minimum is far quicker between two arrays than between an array and a number.
        worst_timing = np.full_like(pitch, WORST_TIMING_COST)
        worst_interval = np.full_like(pitch, WORST_INTERVAL_COST)
        best = np.empty((count, *self.found.shape), dtype=np.float32)
        came_by = np.zeros(best.shape, dtype=np.int8)  # a place in MOVES, from 1; 0 starts the alignment
        overhang = np.append(0, OVERHANG_COST + UNMATCHED_COST * np.arange(1, count)).astype(np.float32)
        for note in range(count):
            best[note] = overhang[note]
            for move, (sung_passed, passed) in enumerate(ROUGH_MOVES if key is None else MOVES, 1):
                start = note - sung_passed
                if start < 0:
                    continue
                timing = scale * (spans[passed][passed:] - self.sung_spans[sung_passed][note]) ** 2
                if sung_passed + passed == 3:  # one note is dropped or added
                    hurried = scale * (spans[1][1:][: len(timing)] - self.sung_spans[1][start + 1]) ** 2
                    np.minimum(timing, hurried + HURRIED_COST, out=timing)
                cost = np.minimum(timing, worst_timing[passed:], out=timing)
                cost *= self.rhythm_weight
                cost += best[start, :-passed]
                cost += barred[passed][passed:]
                cost += self._edit_cost(start, note, passed)
                if key is None:
                    off = np.abs(leaps[passed] - SEMITONE_COST * float(self.sung[note] - self.sung[start]))
                    cost += np.minimum(off, worst_interval[passed:], out=off)
                # Moves are tried in rising order, so the maximum records the last that was better.
                is_better = (cost < best[note, passed:]).view(np.int8)
                np.maximum(came_by[note, passed:], is_better * np.int8(move), out=came_by[note, passed:])
                np.minimum(best[note, passed:], cost, out=best[note, passed:])
            if key is not None:
                best[note] += PITCH_COSTS.take(np.abs(self.found + (key - self.sung[note])))
        best += overhang[::-1, None, None]
        totals = best.reshape(-1, len(self.columns))
        last = totals.argmin(axis=0)
        return totals[last, self.columns], self._trace(came_by, *np.divmod(last, len(self.found)))

    def key_and_tempo(self, partner: Ints) -> tuple[Ints, Floats]:
        """For each passage, the semitones up to the query, and the logarithm of how much slower that is."""
        paired = partner >= 0
        offsets = self.sung[:, None] - self.found[partner, self.columns]
        disagreement = (PITCH_COSTS.take(np.abs(offsets[:, None] - offsets)) * paired).sum(axis=1)
        key = offsets[np.where(paired, disagreement, np.inf).argmin(axis=0), self.columns]
        slower = self.sung_spans[1][1:, None] - self.spans[1][partner[1:], self.columns]
        return key, _robust_mean(slower, paired[:-1] & (np.diff(partner, axis=0) == 1), 2.5 * TIMING_SPREAD)

    def _edit_cost(self, start: int, note: int, passed: int) -> float:
        """The cost of the notes that a move drops and adds. One that repeats a pitch is likelier."""
        repeats = sum(self.is_repeated[start : note - 1])
        return (
            (passed - 1) * DROPPED_COST + repeats * REPEATED_COST + (note - start - 1 - repeats) * STRAY_COST
        )

    def _trace(self, came_by: Ints, note: Ints, place: Ints) -> Ints:
        """Each query note's partner in each passage, or -1, going back from the alignments' ends."""
        partner = np.full((len(self.sung), len(self.columns)), -1)
        back = np.array([(0, 0), *MOVES])
        for _ in range(len(self.sung)):
            partner[note, self.columns] = place
            move = back[came_by[note, place, self.columns]]
            note, place = note - move[:, 0], place - move[:, 1]
        return partner


def _log_spans(gaps: Floats) -> dict[int, Floats]:
    """The logarithm of the time to each note from the first, second and third before it."""
    two = gaps + np.roll(gaps, 1, axis=0)
    return {1: np.log(gaps), 2: np.log(two), 3: np.log(two + np.roll(gaps, 2, axis=0))}


def _robust_mean(values: Floats, counted: np.ndarray, reach: float) -> Floats:
    """Each column's mean over the counted values within `reach` of their median."""
    ordered = np.sort(np.where(counted, values, np.inf), axis=0)
    middle = ordered[(counted.sum(axis=0) - 1).clip(0) // 2, np.arange(values.shape[1])]
    near = counted & (np.abs(values - np.nan_to_num(middle, posinf=0)) <= reach)
    mean: Floats = np.where(near, values, 0).sum(axis=0) / near.sum(axis=0, dtype=np.float32).clip(1)
    return mean

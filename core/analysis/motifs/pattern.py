"""One form of a motif to look for. Its model, a statement in the piece, shows how it is set in the music."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from particella.core.analysis.motifs import costs
from particella.core.analysis.motifs.texture import LEGATO, Texture
from particella.core.support.arrays import Floats, Ints

BREAK = 1.4  # a gap so many times the one beside it sets a motif off
SAME_TIME = 0.02  # quarter notes
METRE_EVIDENCE = 1.5
NOTES_TO_STAND_OUT, LEAST_LINE_WEIGHT = 6, 0.45
BUDGET_FOR_RHYTHM_ALONE = 1.5
ADVANCE, SHARE_OF_EVIDENCE = 2.5, 0.35
WARY_ADVANCE, WARY_SHARE = 1.0, 0.25


@dataclass(frozen=True, eq=False)
class Pattern:
    texture: Texture
    pitch: Ints
    onsets: Floats | None  # in quarter notes; None stands for any rhythm
    has_octaves: bool = True
    has_pitches: bool = True
    model: Ints | None = None  # points
    keeps_metre: bool = True  # an augmented motif cannot stand in the bar as its model does
    texture_weight: float = 1.0
    may_lack_notes: bool = True
    is_wary: bool = False  # a statement has to begin much as the pattern does

    def __len__(self) -> int:
        return len(self.pitch)

    @cached_property
    def evidence(self) -> Floats:
        """What each note adds to those before it."""
        evidence = np.zeros(len(self))
        if self.has_pitches:
            evidence[1:] += costs.interval_evidence(self.pitch)
        if self.onsets is not None:
            evidence[1:] += costs.rhythm_evidence(self.onsets)
        return evidence

    @cached_property
    def budget(self) -> float:
        """What a statement may cost."""
        if not self.has_pitches:
            return BUDGET_FOR_RHYTHM_ALONE + 0.1 * len(self)
        before, after = self._breaks
        surroundings = costs.NO_BREAK_BEFORE * bool(before) + costs.NO_BREAK_AFTER * bool(after)
        return costs.budget_for(
            self.evidence.sum() + surroundings + METRE_EVIDENCE * self._has_metre, len(self)
        )

    @property
    def limits(self) -> Floats:
        """What a statement may have spent by each note: an advance, and a share of the evidence so far."""
        advance, share = (WARY_ADVANCE, WARY_SHARE) if self.is_wary else (ADVANCE, SHARE_OF_EVIDENCE)
        return np.asarray(advance + share * np.cumsum(self.evidence))

    @cached_property
    def missing_costs(self) -> Floats:
        """For leaving out each note."""
        evidence = np.append(self.evidence[1], self.evidence[1:])
        return np.maximum(costs.SHARE_FOR_A_MISSING_NOTE * evidence, costs.LEAST_FOR_A_MISSING_NOTE)

    def opening_costs(self, note: int, points: Ints) -> Floats:
        """For starting a statement on these points, with this note of the motif."""
        texture = self.texture
        cost = self.missing_costs[:note].sum() + self._line_weight * self._chord_costs(note, points)
        cost += self._side_costs(note, points)
        if self.model is not None and self._has_metre:
            wanted = texture.metre[:, texture.moment[self.model[note]], None]
            cost += costs.OTHER_PLACE_IN_BAR @ (
                np.abs(texture.metre[:, texture.moment[points]] - wanted) > SAME_TIME
            )
        return np.asarray(cost + costs.NO_BREAK_BEFORE * (texture.time_before[points] < self._breaks[0]))

    def closing_costs(self, note: int, points: Ints) -> Floats:
        """For ending a statement on these points, with this note of the motif."""
        runs_on = self.texture.time_after[points] < self._breaks[1]
        missing = self.missing_costs[note + 1 :].sum()
        return np.asarray(missing + costs.NO_BREAK_AFTER * runs_on + self._side_costs(note, points))

    def interval_costs(self, earlier: int, note: int) -> Floats:
        """For each interval, from -WIDEST up, between two notes of the motif."""
        if self.has_pitches:
            return costs.interval_costs(int(self.pitch[note] - self.pitch[earlier]), self.has_octaves)
        return (np.abs(np.arange(-costs.WIDEST, costs.WIDEST + 1)) / 12) ** 2 / 2  # to keep to one line

    def line_costs(self, earlier: int, note: int, sources: Ints, targets: Ints) -> Floats:
        """For all that makes these pairs of points less of a line than the model's two notes are."""
        cost = self._breaches(sources, targets)
        if self.model is not None:
            cost = (cost - self._breaches(self.model[[earlier]], self.model[[note]])).clip(0)
        return self._line_weight * (cost + self._chord_costs(note, targets))

    def _breaches(self, sources: Ints, targets: Ints) -> Floats:
        texture = self.texture
        start = texture.times[texture.moment[sources]]
        most_of_gap = LEGATO * (texture.times[texture.moment[targets]] - start)
        has_notes_between = (texture.end[sources] - start < most_of_gap) & (
            np.minimum(texture.time_after[sources], texture.time_before[targets]) < most_of_gap
        )
        handing_on = costs.OTHER_HAND if texture.is_for_two_hands else costs.OTHER_VOICE
        return np.asarray(
            handing_on * (texture.voices[sources] & texture.voices[targets] == 0)
            + costs.OTHER_PLACE_IN_CHORD * (texture.place[sources] != texture.place[targets])
            + costs.NOTES_BETWEEN * has_notes_between
        )

    @cached_property
    def _line_weight(self) -> float:
        """A long motif does not arise by accident, so it need not stand out at every note."""
        return self.texture_weight * min(1.0, max(LEAST_LINE_WEIGHT, NOTES_TO_STAND_OUT / len(self)))

    def _side_costs(self, note: int, points: Ints) -> Floats | float:
        """For lying on the other side of a keyboard texture, where a likeness is more often an accident."""
        if self.model is None or not self.texture.is_for_two_hands:
            return 0.0
        is_highest = self.texture.is_highest
        return np.asarray(costs.OTHER_SIDE * (is_highest[points] != is_highest[self.model[note]]))

    def _chord_costs(self, note: int, points: Ints) -> Floats:
        allowed = 0 if self.model is None else costs.IN_CHORD[self.texture.place[self.model[note]]]
        return np.asarray((costs.IN_CHORD - allowed).clip(0)[self.texture.place[points]])

    @property
    def _has_metre(self) -> bool:
        return self.model is not None and self.keeps_metre and self.texture.is_on_grid

    @cached_property
    def _breaks(self) -> tuple[float, float]:
        """The times before and after a statement that set it off as the model is; 0 where that is not."""
        if self.model is None or self.onsets is None:
            return 0.0, 0.0
        texture, gaps = self.texture, np.diff(self.onsets)
        own_gaps = np.diff(texture.times[texture.moment[self.model]])
        is_set_off_before = texture.time_before[self.model[0]] >= BREAK * own_gaps.min()
        is_set_off_after = texture.time_after[self.model[-1]] >= BREAK * own_gaps.min()
        pause = BREAK * gaps.min()
        return pause if is_set_off_before else 0.0, pause if is_set_off_after else 0.0

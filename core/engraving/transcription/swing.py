"""Swing: a band plays pairs of notes long and short, and a copyist writes them even, under the word."""

from typing import NamedTuple

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Mask

PAIRS = {1.0: "Swing", 0.5: "Swing sixteenths"}  # by the quarters that a pair of notes lasts
# Places within a pair, as shares of it
TRIPLET_SECOND, EVEN, SWUNG = 1 / 3, 1 / 2, 2 / 3
NEAR = 1 / 14
LEAST_SHARE = 0.1  # of all onsets, for the first and for the second note of a pair
MOST_RIVALS = 0.25  # even notes and true triplets, for each swung note


class Swing(NamedTuple):
    pair_quarters: float

    @property
    def words(self) -> str:
        return PAIRS[self.pair_quarters]

    def evened(self, start: Floats, end: Floats, barring: Barring) -> tuple[Floats, Floats]:
        """One voice's times in quarters, as they are written. Its true triplets and even pairs stay."""
        pair_starts, place = self._pairs_of(start, barring)
        unswung = pair_starts[_is_rival(place)]

        def written(quarters: Floats) -> Floats:
            pair_starts, place = self._pairs_of(quarters, barring)
            shift = (np.interp(place, [0, SWUNG, 1], [0, EVEN, 1]) - place) * self.pair_quarters
            return np.where(np.isin(pair_starts, unswung), quarters, quarters + shift)

        return written(start), written(end)

    def _pairs_of(self, quarters: Floats, barring: Barring) -> tuple[Floats, Floats]:
        """The start of the pair that holds each time, and its place in it."""
        place = barring.in_bar(quarters) / self.pair_quarters % 1
        return np.round(quarters - place * self.pair_quarters, 4), place


def swing_of(score: Score, barring: Barring) -> Swing | None:
    """Only music with drums swings. Elsewhere, as in a gigue, the composer wrote the triplets out."""
    if not score.is_drum.any() or any(shape.beat != QUARTER_GRAINS for shape in set(barring.shapes)):
        return None
    in_bar = barring.in_bar(barring.quarters(score.onset_ticks))
    for pair_quarters in PAIRS:
        place = in_bar / pair_quarters % 1
        firsts, seconds = np.mean(np.minimum(place, 1 - place) < NEAR), np.mean(np.abs(place - SWUNG) < NEAR)
        if min(firsts, seconds) >= LEAST_SHARE and _is_rival(place).mean() <= MOST_RIVALS * seconds:
            return Swing(pair_quarters)
    return None


def _is_rival(place: Floats) -> Mask:
    return (place > TRIPLET_SECOND - 2 * NEAR) & (place < EVEN + NEAR)

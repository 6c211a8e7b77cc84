"""Which bars of one piece match which bars of another, and at what transposition."""

from dataclasses import dataclass

import numpy as np

from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_range_name
from particella.core.similarity.alignment import best_trial
from particella.core.similarity.matrix import CsvTable
from particella.core.similarity.pitches import nearest_transposition
from particella.core.similarity.streams import PitchStreams, streams_of
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import concerning

MATCHED_BARS_HEADER = ["bar", "other_bar", "transposition", "likeness"]
CHANCE_STRENGTH = 0.24  # nineteen in twenty pairs of unrelated pieces are weaker


@dataclass(frozen=True, eq=False)
class MatchedSpan:
    """One piece's side of a match."""

    score: Score
    edge_ticks: Floats  # of all the piece's frames
    frames: Ints  # those that are matched, in order

    @property
    def ticks(self) -> Floats:
        """Where the passage starts and ends."""
        return self.edge_ticks[[self.frames[0], self.frames[-1] + 1]]

    @property
    def seconds(self) -> tuple[float, float]:
        start, end = self.score.timeline.seconds(self.ticks).tolist()
        return start, end

    @property
    def bars(self) -> BarRange:
        inset = self.score.timeline.ticks_lasting(1 / 16, self.ticks[0])  # frames are no more exact
        first, last = self.score.bars.locate(np.sort(self.ticks + np.array([inset, -inset])).clip(0))[0]
        return int(first), int(last)

    @property
    def frame_bars(self) -> Ints:
        """The bar in the middle of each matched frame."""
        middles = (self.edge_ticks[self.frames] + self.edge_ticks[self.frames + 1]) / 2
        bars, _ = self.score.bars.locate(middles)
        return bars


@dataclass(frozen=True, eq=False)
class PairMatch:
    first: MatchedSpan
    second: MatchedSpan
    distance: float
    strength: float  # unlike the distance, it does not suffer when one piece is much the longer
    transposition: int  # semitones from the first piece to the second, -5 to 6; octaves are not told apart
    likeness: Floats  # [frame of the first, frame of the second], -1 to 1

    def describe(self, first: str = "A", second: str = "B") -> str:
        size = abs(self.transposition)
        way = "higher" if self.transposition > 0 else "lower"
        key = f"{size} {'semitone' if size == 1 else 'semitones'} {way}" if size else "in the same key"
        verdict = " So weak a match may be chance." if self.strength < CHANCE_STRENGTH else ""
        return (
            f"{first}, {bar_range_name(self.first.bars)}, best matches {second}, "
            f"{bar_range_name(self.second.bars)}, {key}. Distance {self.distance:.3f}.{verdict}"
        )

    def table(self) -> CsvTable:
        """Each pair of bars that the match passes through, with their mean likeness."""
        found: dict[tuple[int, int], list[float]] = {}
        pairs = zip(self.first.frame_bars.tolist(), self.second.frame_bars.tolist(), strict=True)
        for pair, likeness in zip(pairs, self.likeness[self.first.frames, self.second.frames], strict=True):
            found.setdefault(pair, []).append(float(likeness))
        return MATCHED_BARS_HEADER, [
            [*pair, self.transposition, round(sum(values) / len(values), 3)] for pair, values in found.items()
        ]


def match(first: Score, second: Score) -> PairMatch:
    """The passages that give two pieces their `alignment` distance."""
    first_streams, second_streams = _streams(first), _streams(second)
    first_leads = first_streams.rank <= second_streams.rank
    leader, partner = (first_streams, second_streams) if first_leads else (second_streams, first_streams)
    trial = best_trial(leader, partner)
    rows, columns = trial.path()
    of_leader, of_partner = (trial.leader_ticks, rows), (trial.partner_ticks, columns)
    up, likeness = trial.up + partner.root - leader.root, trial.likeness
    of_first, of_second = of_leader, of_partner
    if not first_leads:
        of_first, of_second, up, likeness = of_partner, of_leader, -up, likeness.T
    spans = MatchedSpan(first, *of_first), MatchedSpan(second, *of_second)
    strength = float(trial.gains.max()) / min(trial.gains.shape)
    return PairMatch(*spans, trial.distance, strength, nearest_transposition(up), likeness)


def _streams(score: Score) -> PitchStreams:
    with concerning(score.name):
        return streams_of(score)

"""Which bars are written: the score's own, but for those that no musician would write."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from particella.core.analysis.lag import downbeat_among, lag_quarters
from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.metre import COMMON_TIME
from particella.core.model.notation import QUARTER_GRAINS, Metre, WrittenBar
from particella.core.model.score import Score
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError

MAX_QUARTERS = 200_000
BAR_STEP = QUARTER_GRAINS // 16  # a bar's length is rounded to this
SHORTEST_PIECE = QUARTER_GRAINS // 2
MOST_BEATS, LONGEST_BAR_QUARTERS = 24, 16  # of a metre that can be believed
FEWEST_BARS_TO_JOIN = 8


def barring_of(score: Score) -> Barring:
    bars, timeline = score.bars, score.timeline
    if timeline.quarters(bars.start_of(bars.count)) > MAX_QUARTERS or bars.count > MAX_QUARTERS:
        raise ParticellaError(f"the piece is too long to write out: the limit is {MAX_QUARTERS:,} beats.")

    def after(tick: float, grains: int) -> float:
        return tick + round(float(timeline.ticks_lasting(grains / QUARTER_GRAINS, tick)))

    written: list[WrittenBar] = []
    starts: list[float] = []
    for start, bar in _stated_bars(score):
        metre = bar.metre or COMMON_TIME
        # A bar far longer than its metre, as for a cadenza, is cut up so that it can be broken between lines.
        cuts = [0, *range(metre.grains, bar.length - SHORTEST_PIECE + 1, metre.grains), bar.length]
        for first, stop in pairwise(cuts):
            is_upbeat = stop - first < metre.grains and (
                bar.is_upbeat or _completes(written, metre, stop - first)
            )
            barline = "dashed" if stop < bar.length else ""
            written.append(WrittenBar(metre, bar.number, stop - first, is_upbeat, barline=barline))
            starts.append(after(start, first))
    written[-1] = written[-1]._replace(barline="final")
    starts.append(after(starts[-1], written[-1].length))
    return Barring(tuple(written), np.maximum.accumulate(starts), timeline)


def _stated_bars(score: Score) -> Iterator[tuple[float, WrittenBar]]:
    """Each bar with its first tick. Bars of one beat are joined, and all are moved to where the notes are."""
    bars, timeline = score.bars, score.timeline
    stops = np.append(bars.first_index[1:], bars.count).clip(max=bars.count)
    metres = _metres(score, stops - bars.first_index)
    for stretch in np.flatnonzero(stops > bars.first_index).tolist():
        indices = np.arange(bars.first_index[stretch], stops[stretch] + 1)
        edges = bars.start_of(indices)
        metre = metres[stretch]
        has_metre = not _is_beat_by_beat(_stated_metre(score, stretch), len(indices) - 1)
        if not timeline.rubato:  # the beats of a performance are where its notes are
            lag = lag_quarters(score, edges, bars.bar_ticks[stretch], has_metre)
            edges = edges + timeline.ticks_at_quarters(lag)
        if not has_metre:
            downbeat = downbeat_among(score, edges, metre.beats)
            kept = sorted({0, *range(downbeat, len(edges), metre.beats), len(edges) - 1})
            indices, edges = indices[kept], edges[kept]
        quarters = timeline.quarters_between(edges[:-1], edges[1:])
        steps = np.round(quarters * (QUARTER_GRAINS / BAR_STEP)).astype(int).clip(1)
        columns = edges.tolist(), bars.number_of(indices).tolist(), steps.tolist()
        for start, number, step_count in zip(*columns, strict=False):
            yield start, WrittenBar(metre, number, step_count * BAR_STEP, bool(bars.lead_ticks[stretch]))


def _stated_metre(score: Score, stretch: int) -> Metre | None:
    """The stretch's time signature, unless it is absurd."""
    bars = score.bars
    whole = bars.whole_bar_ticks[stretch]
    whole_note = 4 * score.timeline.ticks_per_quarter
    notes = Fraction(whole / whole_note).limit_denominator(128)
    unit = max(round(whole_note / bars.beat_ticks[stretch]), notes.denominator)
    beats = notes * unit
    is_plain = unit in (1, 2, 4, 8, 16, 32) and beats.denominator == 1
    is_sensible = is_plain and 1 <= beats <= MOST_BEATS and 4 * notes <= LONGEST_BAR_QUARTERS
    return Metre(int(beats), unit) if is_sensible else None


def _metres(score: Score, bar_counts: Ints) -> list[Metre]:
    """For each stretch. MIDI writes an upbeat, or a bar that a repeat sign splits, as a change of metre."""
    stated = [_stated_metre(score, stretch) for stretch in range(len(bar_counts))]
    counts = bar_counts.tolist()
    if len(stated) > 1 and counts[0] == 1 and score.bars.lead_ticks[0]:
        stated[0] = stated[1] or stated[0]
    metres: list[Metre] = []
    for stretch, metre in enumerate(stated):
        before = metres[-1] if metres else COMMON_TIME
        if metre is None:
            metre = before
        elif _is_beat_by_beat(metre, counts[stretch]):
            metre = Metre(4, metre.unit)
        elif metres and counts[stretch] <= 2 and metre.grains < before.grains:
            neighbours = filter(None, stated[stretch - 1 : stretch + 2 : 2])
            is_half = any(other.grains + metre.grains == before.grains for other in neighbours)
            is_last = not any(counts[stretch + 1 : stretch + 2])
            is_scrap = metre.beats == 1 or metre.unit > 2 * before.unit
            if is_scrap or (counts[stretch] == 1 and (is_half or is_last)):
                metre = before
        metres.append(metre)
    return metres


def _is_beat_by_beat(metre: Metre | None, bar_count: int) -> bool:
    """Whether the file marks each beat as a bar, for want of knowing the metre."""
    return metre is not None and metre.beats == 1 and metre.unit >= 4 and bar_count >= FEWEST_BARS_TO_JOIN


def _completes(written: list[WrittenBar], metre: Metre, length: int) -> bool:
    """Whether a short bar opens the piece, or makes up what the bar before it lacks."""
    return not written or (not written[-1].is_upbeat and written[-1].length + length == metre.grains)

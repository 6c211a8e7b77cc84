"""What a score's marks become on the page: key signatures, tempo, markers, labels and lyrics."""

from collections.abc import Iterator

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.staves import StaffPlan
from particella.core.engraving.transcription.values import VALUE_AND_DOTS
from particella.core.model.directions import Direction, Key, Metronome, Place, Style, Tempo, Words
from particella.core.model.marks import KeyChange
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, quantile

STEADY_QUARTERS = 16  # a tempo is printed if it lasts so long,
NEW_TEMPO_RATIO = 1.08  # and is so far from the last that was printed
PLACE_STEP = QUARTER_GRAINS // 48


def key_signs(keys: tuple[KeyChange, ...], plans: list[StaffPlan], barring: Barring) -> Iterator[Key]:
    """The key signatures of every staff, each at the nearest bar line."""
    middles = (barring.edge_ticks[:-1] + barring.edge_ticks[1:]) / 2
    by_bar = {int(middles.searchsorted(key.tick)) if key.tick else 0: key for key in keys}
    in_force = None
    for bar, key in by_bar.items():
        if bar < len(barring.bars) and key.fifths != in_force:
            in_force = key.fifths
            for staff, plan in enumerate(plans):
                if not plan.staff.is_drum:
                    yield Key(Place(bar, 0), staff, key.fifths, key.is_minor)


def tempo_signs(score: Score, barring: Barring) -> Iterator[Tempo | Metronome]:
    """Every tempo for playing, and a printed mark for those that last."""
    timeline = score.timeline
    ticks, speeds = _tempos(score)
    first = ticks[1:].searchsorted(barring.edge_ticks[0], "right")
    shown = slice(first, max(first + 1, ticks.searchsorted(barring.edge_ticks[-1])))
    yield from map(Tempo, _places(ticks[shown], barring), speeds[shown].tolist())

    lasts = timeline.quarters_between(
        ticks, np.append(ticks[1:], max(score.end_ticks.max(initial=0), ticks[-1]))
    )
    opening = timeline.ticks_at_quarters([0, STEADY_QUARTERS]) + score.onset_ticks[:1].sum()
    is_steady = lasts >= STEADY_QUARTERS
    is_early = is_steady & (ticks < opening[1])
    opening_speed = speeds[0] if timeline.rubato else 60 * STEADY_QUARTERS / np.ptp(timeline.seconds(opening))
    printed = {0: speeds[is_early][0] if is_early.any() else opening_speed}
    last = printed[0]
    for tick, speed in zip(ticks[is_steady].tolist(), speeds[is_steady].tolist(), strict=True):
        if max(speed / last, last / speed) >= NEW_TEMPO_RATIO:
            printed[tick] = last = speed
    for tick, speed in printed.items():
        if barring.holds(tick):
            (place,) = _places([tick], barring)
            beat = barring.shapes[place.bar].beat
            yield Metronome(place, *VALUE_AND_DOTS[beat], max(round(speed * QUARTER_GRAINS / beat), 1))


def _tempos(score: Score) -> tuple[Ints, Floats]:
    """Where each tempo starts, and its quarter notes a minute. A performance has one: its usual pace."""
    timeline = score.timeline
    if not timeline.rubato:
        tick_seconds = timeline.clock_per_tick / timeline.clock_rate
        return timeline.tempo_ticks, 60 * timeline.quarters(1) / tick_seconds
    bar_lines = score.bars.start_of(np.arange(score.bars.count + 1))
    speeds = 60 * np.diff(timeline.quarters(bar_lines)) / np.diff(timeline.seconds(bar_lines))
    return np.array([0]), np.array([quantile(speeds)])


def words_of(
    score: Score, plans: list[StaffPlan], barring: Barring, with_markers: bool
) -> Iterator[Direction]:
    staff_of = {plan.voice: staff for staff, plan in reversed(list(enumerate(plans)))}
    labels = [label for label in score.marks.labels if label.voice in staff_of and barring.holds(label.tick)]
    for label, place in zip(labels, _places([label.tick for label in labels], barring), strict=True):
        yield Words(place, staff_of[label.voice], label.text, Style.PLAIN, label.is_below)
    markers = [marker for marker in score.marks.markers if with_markers and barring.holds(marker.tick)]
    places = _places([marker.tick for marker in markers], barring)
    for place, marker in dict(zip(places, markers, strict=True)).items():
        yield Words(place, 0, marker.text, Style.REHEARSAL)


def _places(ticks: Ints | list[int], barring: Barring) -> list[Place]:
    grains = (
        np.round(barring.quarters(np.asarray(ticks)) * (QUARTER_GRAINS / PLACE_STEP)).astype(np.int64)
        * PLACE_STEP
    )
    return [barring.place(one) for one in grains.clip(0, barring.edges[-1] - 1).tolist()]

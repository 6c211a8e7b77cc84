"""Bars from a MIDI file's time signatures, and the events that give another reader the same bars.

MIDI has no bar numbers. Where counting would give the wrong one, as after a second ending, our exports
state it in a sequencer-specific event on the bar line.
"""

import math
import re

import numpy as np

from particella.core.model.bars import Bars
from particella.core.model.midi.codes import METRE, NON_COMMERCIAL_ID, SEQUENCER_SPECIFIC
from particella.core.model.midi.events import Events, Row, meta_row
from particella.core.support.arrays import Floats, Mask

SHORTEST_BEAT_EXPONENT = 7  # 1/128
MOST_BEATS = 255
CLICK_AND_QUARTER = 24, 8  # the usual last two bytes of a time signature
BAR_NUMBER_VERSION = 1
BAR_NUMBER_START = NON_COMMERCIAL_ID + b"Particella bar;%d;" % BAR_NUMBER_VERSION
BAR_NUMBER = re.compile(re.escape(BAR_NUMBER_START) + rb"(\d{1,6});(\d{1,4}\.\d{1,12});(\d{1,4}\.\d{1,12})\Z")
"""Its number; then its beat's length and the time that it lacks at its start, both as shares of the bar."""


def bars_of(events: Events, ticks_per_quarter: float, last_note_tick: int) -> Bars:
    """A MIDI file's bars.

    Bars restart at each time signature. A first bar shorter than the second is a pickup, bar 0.
    """
    metres = {0: (4, 2)}
    for _, tick, data in events.contents(events.is_meta(METRE)):
        if len(data) >= 4 and data[0] and data[1] <= SHORTEST_BEAT_EXPONENT:
            metres[tick] = data[0], data[1]
    starts, beats, exponents = np.array([(tick, *metres[tick]) for tick in sorted(metres)], dtype=float).T
    beat_ticks = 4 * ticks_per_quarter / 2**exponents
    bar_ticks = beats * beat_ticks
    counts = np.ceil(np.diff(starts) / bar_ticks[:-1]).astype(np.int64)
    first_index = np.concatenate(([0], np.cumsum(counts)))
    lead_ticks = np.zeros(len(starts))
    has_pickup = len(starts) > 1 and counts[0] == 1 and starts[1] < bar_ticks[1]
    if has_pickup:
        lead_ticks[0], beat_ticks[0] = bar_ticks[1] - starts[1], beat_ticks[1]

    bars = Bars(starts, bar_ticks, beat_ticks, first_index, first_index + (not has_pickup), lead_ticks)
    _apply_stated_numbers(bars, events)
    # A change of metre after the last note still counts, unless the file ends as it starts.
    last_change = starts[starts < events.tick.max(initial=1)].max(initial=0)
    return bars.ending_with(max(last_note_tick, last_change))


def is_bar_number(events: Events) -> Mask:
    """The rows that state a bar's number."""
    found = events.is_meta(SEQUENCER_SPECIFIC)
    found[found] = [bool(BAR_NUMBER.match(data)) for _, _, data in events.contents(found)]
    return found


def time_signature_rows(bars: Bars, ticks_per_quarter: int) -> list[Row]:
    """One for each stretch. An incomplete bar gets its own length, as notation programs export it."""
    if bars.rubato:  # no time signature can state the bars of a performance
        return []
    columns = bars.start_ticks.tolist(), bars.bar_ticks.tolist(), bars.beat_ticks.tolist()
    return [
        meta_row(
            0, round(start), METRE, bytes((*_signature(length, beat, ticks_per_quarter), *CLICK_AND_QUARTER))
        )
        for start, length, beat in zip(*columns, strict=True)
    ]


def bar_number_rows(bars: Bars) -> list[Row]:
    """One for each stretch, unless the bars are all whole and count on from 1."""
    is_plain = len(bars.start_ticks) == 1 and bars.first_number[0] == 1 and not bars.lead_ticks[0]
    if is_plain or bars.rubato:
        return []
    columns = (
        bars.start_ticks,
        bars.first_number,
        bars.beat_ticks / bars.bar_ticks,
        bars.lead_ticks / bars.bar_ticks,
    )
    return [
        meta_row(
            0, round(start), SEQUENCER_SPECIFIC, BAR_NUMBER_START + b"%d;%.12f;%.12f" % (number, beat, lead)
        )
        for start, number, beat, lead in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _signature(bar_ticks: float, beat_ticks: float, ticks_per_quarter: int) -> tuple[int, int]:
    """The beats and their exponent. A length that no signature fits is rounded up; the next one cuts it."""
    whole_note = 4 * ticks_per_quarter
    exponent = min(max(round(math.log2(whole_note / beat_ticks)), 0), SHORTEST_BEAT_EXPONENT)
    while exponent < SHORTEST_BEAT_EXPONENT and bar_ticks * 2**exponent % whole_note:
        exponent += 1
    while exponent and bar_ticks * 2**exponent > MOST_BEATS * whole_note:
        exponent -= 1
    return min(math.ceil(bar_ticks * 2**exponent / whole_note), MOST_BEATS), exponent


def _apply_stated_numbers(bars: Bars, events: Events) -> None:
    """Renumber, in place, from each time signature at which a number is stated."""
    stated = {tick: BAR_NUMBER.findall(data)[0] for _, tick, data in events.contents(is_bar_number(events))}
    if not stated:
        return
    lengths: Floats = np.minimum(bars.bar_ticks, np.diff(bars.start_ticks, append=np.inf))
    shift = 0
    for stretch, start in enumerate(bars.start_ticks.tolist()):
        if start in stated:
            number, beat, lead = map(float, stated[start])
            shift = int(number) - bars.first_number[stretch]
            bars.beat_ticks[stretch] = round(beat * lengths[stretch], 3) or bars.beat_ticks[stretch]
            bars.lead_ticks[stretch] = round(lead * lengths[stretch])
        bars.first_number[stretch] += shift

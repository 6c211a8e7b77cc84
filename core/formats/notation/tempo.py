"""A score's tempo map. Fermatas slow it, so that they are heard while every note keeps its written place."""

import re
from collections import Counter

import numpy as np

from particella.core.formats.notation.course import Course
from particella.core.model.directions import Metronome, Style, Tempo, Words
from particella.core.model.notation import QUARTER_GRAINS, grains_of
from particella.core.model.signs import Drawn, Sign
from particella.core.model.timeline import DEFAULT_TEMPO, MICROSECONDS, Timeline, timeline_of_tempos
from particella.core.support.arrays import is_among

SLOWEST, FASTEST = 8, 2000  # quarter notes a minute; others are mistakes
FERMATA_STRETCH = 2
LONGEST_FERMATA_QUARTERS = 4
BEATS_A_MINUTE = {
    "grave": 40, "largo": 48, "lento": 52, "larghetto": 60, "adagio": 56, "langsam": 56, "andantino": 84,
    "andante": 76, "moderato": 100, "mässig": 96, "mäßig": 96, "menuetto": 120, "allegretto": 104,
    "allegro": 132, "lebhaft": 132, "schnell": 144, "vivace": 148, "prestissimo": 192, "presto": 172,
}  # fmt: skip
TEMPO_WORD = re.compile(rf"\b({'|'.join(BEATS_A_MINUTE)})\b")


def timeline_of_course(course: Course) -> Timeline:
    stated = {0: DEFAULT_TEMPO} | _stated_tempos(course)
    holds: Counter[int] = Counter()  # how many begin at a tick, less those that end
    for start, end in _fermata_spans(course):
        holds[start] += 1
        holds[end] -= 1
    changes, tempo, held = {}, DEFAULT_TEMPO, 0
    for tick in sorted(stated.keys() | holds.keys()):
        course.check()
        tempo, held = stated.get(tick, tempo), held + holds[tick]
        changes[tick] = tempo * FERMATA_STRETCH if held else tempo
    timeline = timeline_of_tempos(course.ticks_per_quarter, dict(course.states(changes)))
    timeline.check_reaches(course.played_edges[-1])
    return timeline


def _stated_tempos(course: Course) -> dict[int, int]:
    """Microseconds a quarter note, by written tick. Words count only until the file gives a number."""
    notation = course.notation
    speeds = {
        course.written_tick(mark.place): mark.per_minute * grains_of(mark.value, mark.dots) / QUARTER_GRAINS
        for mark in notation.all_of(Metronome)
    }
    speeds |= {
        course.written_tick(tempo.place): tempo.quarters_per_minute for tempo in notation.all_of(Tempo)
    }
    speeds = {tick: speed for tick, speed in speeds.items() if SLOWEST <= speed <= FASTEST}
    first_number = min(speeds, default=np.inf)
    for words in notation.all_of(Words):
        course.check()
        word = TEMPO_WORD.search(words.text.lower()) if words.style is Style.TEMPO else None
        if word and course.written_tick(words.place) < first_number:
            speed = BEATS_A_MINUTE[word[1]] * _quarters_a_beat(course, words)
            speeds[course.written_tick(words.place)] = speed
    return {tick: round(60 * MICROSECONDS / speed) for tick, speed in speeds.items()}


def _quarters_a_beat(course: Course, words: Words) -> float:
    """Alla breve goes faster than its word suggests for a quarter note, though not twice as fast."""
    metre = course.notation.bars[min(words.place.bar, len(course.notation.bars) - 1)].metre
    return 1.4 if metre and metre.unit <= 2 else 1


def _fermata_spans(course: Course) -> list[tuple[int, int]]:
    """Written start and end of each hold. Of fermatas that end together, the shortest gives the time."""
    symbols = course.notation.symbols
    marked = (symbols["signs"] & Sign.FERMATA).nonzero()[0]
    if not len(marked):
        return []
    held = symbols[marked[symbols["length"][marked] > 0]]
    ends = course.written_ticks(held["bar"], held["offset"] + held["length"])
    starts = course.written_ticks(held["bar"], held["offset"])
    starts = starts.clip(ends - LONGEST_FERMATA_QUARTERS * course.ticks_per_quarter)
    # A resting part's fermata only shows where the others pause.
    is_bar_rest = (held["drawn"] & Drawn.BAR_REST) != 0
    counts = ~(is_bar_rest & is_among(held["bar"], held["bar"][~is_bar_rest]))
    latest_start = dict(sorted(zip(ends[counts].tolist(), starts[counts].tolist(), strict=True)))
    return [(start, end) for end, start in latest_start.items()]

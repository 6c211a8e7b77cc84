"""A score's keys, markers, lyrics and pedalling, in the course of playing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from particella.core.formats.notation.course import Course
from particella.core.model.directions import (
    Instrument,
    Key,
    Line,
    LineKind,
    Place,
    Style,
    Syllable,
    Transposition,
    Words,
)
from particella.core.model.marks import MAX_TEXT_CHARACTERS, Control, KeyChange, Marks, Text
from particella.core.model.midi.codes import SUSTAIN
from particella.core.model.spelling import fifths_in, printable_fifths
from particella.core.model.voice import Voice

HEADING = re.compile(r"(var(iat\w*|iaz\w*)?|th?[eè]m[ae]|trio|coda)(?![a-z])", re.IGNORECASE)
PEDAL_DOWN, PEDAL_UP = 127, 0
PEDAL_DELAY_QUARTERS = 1 / 16  # the foot follows the hands, or it would catch the last chord


def marks_of_course(course: Course, voices: tuple[Voice, ...]) -> Marks:
    keys = (KeyChange(tick, *key) for tick, key in course.states(_concert_keys(course)))
    controls = sorted([*_pedalling(course, voices), *_programs(course, voices)], key=lambda one: one.tick)
    return Marks(tuple(keys), _markers(course), _lyrics(course), tuple(controls))


def _concert_keys(course: Course) -> dict[int, tuple[int, bool]]:
    """By written tick. Staves at concert pitch decide, since horns and trumpets often have no signature."""
    notation = course.notation
    signs: list[Transposition | Key] = [*notation.all_of(Transposition), *notation.all_of(Key)]
    signs.sort(key=lambda sign: sign.place)
    shifts: dict[int, int] = {}
    printed: dict[int, Key] = {}
    keys = {}
    for place, together in groupby(signs, lambda sign: sign.place):
        for sign in together:
            if isinstance(sign, Transposition):
                shifts[sign.staff] = fifths_in(sign.steps, sign.semitones)
            elif not notation.staves[sign.staff].is_drum:
                printed[sign.staff] = sign
        trusted = [key for key in printed.values() if not shifts.get(key.staff)] or list(printed.values())
        votes = Counter((key.fifths + shifts.get(key.staff, 0), key.is_minor) for key in trusted)
        if votes:
            fifths, is_minor = max(votes, key=lambda key: (votes[key], key[0] != 0))
            keys[course.written_tick(place)] = printable_fifths(fifths), is_minor
    return keys


def _markers(course: Course) -> tuple[Text, ...]:
    """At most one for a bar: words such as "Var. 2", or else a rehearsal mark, or else its heading."""
    notation = course.notation
    by_bar = {index: bar.heading for index, bar in enumerate(notation.bars) if bar.heading}
    all_words = notation.all_of(Words)
    by_bar |= {words.place.bar: words.text for words in all_words if words.style is Style.REHEARSAL}
    by_bar |= {words.place.bar: words.text for words in all_words if HEADING.match(words.text)}
    for index, bar in enumerate(notation.bars):
        if index and bar.starts_movement:
            by_bar.setdefault(index, "Next movement")
    bars = sorted(by_bar)
    passed = course.occurrences([course.written_tick(Place(bar, 0)) for bar in bars])
    return tuple(Text(tick, by_bar[bars[which]][:MAX_TEXT_CHARACTERS]) for which, tick in passed)


def _lyrics(course: Course) -> tuple[Text, ...]:
    """In each bar, those of its highest singing staff. A repeat sings the next verse, if there is one."""
    symbols, syllables = course.notation.symbols, course.notation.all_of(Syllable)
    if not syllables:
        return ()
    sung = symbols.take([syllable.symbol for syllable in syllables])
    ticks = course.written_ticks(sung["bar"], sung["offset"]).tolist()
    bars, staves = sung["bar"].tolist(), sung["staff"].tolist()
    top_staff = dict(sorted(zip(bars, staves, strict=True), reverse=True))
    verses: dict[int, dict[int, str]] = defaultdict(dict)
    for syllable, tick, bar, staff in zip(syllables, ticks, bars, staves, strict=True):
        course.check()
        if staff == top_staff[bar] and syllable.text:
            text = syllable.text[:MAX_TEXT_CHARACTERS] + "-" * syllable.has_hyphen
            verses[tick].setdefault(syllable.verse, text)

    written = sorted(verses)
    times_sung = [0] * len(written)
    lyrics = []
    for which, tick in course.occurrences(written):
        texts = [text for _, text in sorted(verses[written[which]].items())]
        lyrics.append(Text(tick, texts[times_sung[which] % len(texts)]))
        times_sung[which] += 1
    return tuple(lyrics)


def _pedalling(course: Course, voices: tuple[Voice, ...]) -> Iterator[Control]:
    """A pedal mark stands under one staff and holds the notes of its whole instrument."""
    staves = course.notation.staves
    by_part: dict[int, dict[int, int]] = defaultdict(lambda: {-1: PEDAL_UP})
    delay = round(PEDAL_DELAY_QUARTERS * course.ticks_per_quarter)
    for line in course.notation.all_of(Line):
        if line.kind is LineKind.PEDAL:
            down, up = course.written_tick(line.place) + delay, course.written_tick(line.end)
            if down < up:
                by_part[staves[line.staff].part] |= {down: PEDAL_DOWN, up: PEDAL_UP}
    for index, voice in enumerate(voices):
        for tick, depth in course.states(by_part.get(staves[voice.track - 1].part, {})):
            if tick or depth:
                yield Control(tick, index, SUSTAIN, depth)


def _programs(course: Course, voices: tuple[Voice, ...]) -> Iterator[Control]:
    by_staff: dict[int, dict[int, int]] = defaultdict(dict)
    for change in course.notation.all_of(Instrument):
        by_staff[change.staff][course.written_tick(change.place)] = change.program % 128
    for index, voice in enumerate(voices):
        if changes := by_staff.get(voice.track - 1):
            for tick, program in course.states({0: voice.program} | changes):
                if (tick, program) != (0, voice.program) and not voice.is_drum:
                    yield Control(tick, index, None, program)

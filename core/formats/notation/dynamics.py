"""How hard each notehead is struck, from the dynamics, hairpins and accents of its part."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from particella.core.formats.notation.course import Course
from particella.core.model.directions import Line, LineKind, Style, Words
from particella.core.model.score import MEZZO_FORTE
from particella.core.model.signs import Sign
from particella.core.support.arrays import Floats, Ints, is_among

LEVELS = {
    "pppp": 22,
    "ppp": 30,
    "pp": 40,
    "p": 52,
    "mp": 66,
    "mf": MEZZO_FORTE,
    "f": 96,
    "ff": 112,
    "fff": 124,
}
SOFTEST, LOUDEST = 16, 127
ONE_LEVEL = 15  # what an accent adds, and what a hairpin gains where no mark says
DYNAMIC = re.compile(r"(?P<sudden>s|r|rin)?(?P<first>m[pf]|p+|f+)(?P<forced>z)?(?P<then>p+)?")
GRADUAL = re.compile(r"\b(?:(?P<louder>cres)|dim|decr|smorz|morendo|calando)", re.IGNORECASE)
CHORD_SYMBOL = re.compile(r"[A-G][#b♯♭]? ?dim")  # where that means diminished
WORDS_LAST_QUARTERS = 8  # "cresc." that no mark follows
WORDS_REACH_QUARTERS = 48  # and how far off a mark may be that is its goal


class Change(NamedTuple):
    """A new level, or with `sign` a gradual rise (1) or fall (-1) until `end`."""

    tick: int
    sign: int = 0
    level: float = 0
    end: int | None = None


def velocities(course: Course) -> Ints:
    """A velocity for each symbol of the notation."""
    notation = course.notation
    symbols, part_of = notation.symbols, [staff.part for staff in notation.staves]
    changes, stresses = _marks_by_part(course, part_of)
    if not changes and not stresses and not symbols["signs"].any():
        return np.full(len(symbols), MEZZO_FORTE)
    ticks = course.written_ticks(symbols["bar"], symbols["offset"])
    part = np.array(part_of)[symbols["staff"]]

    velocity = np.full(len(symbols), float(MEZZO_FORTE))
    is_accented = (symbols["signs"] & (Sign.ACCENT | Sign.MARCATO)) != 0
    for number in changes.keys() | stresses.keys():
        own = np.flatnonzero(part == number)
        velocity[own] = np.interp(ticks[own], *_curve(changes[number], course))
        if stressed := stresses[number]:
            own = own[is_among(ticks[own], np.array(list(stressed)))]
            at_least = [stressed[tick] for tick in ticks[own].tolist()]
            velocity[own] = np.maximum(velocity[own] + ONE_LEVEL, at_least)
            is_accented[own] = False
    velocity[is_accented] += ONE_LEVEL
    return velocity.round().clip(SOFTEST, LOUDEST).astype(np.int16)


def _marks_by_part(
    course: Course, part_of: list[int]
) -> tuple[dict[int, list[Change]], dict[int, dict[int, int]]]:
    """Each part's changes of level, and by tick the least level of its sforzandos."""
    changes: dict[int, list[Change]] = defaultdict(list)
    stresses: dict[int, dict[int, int]] = defaultdict(dict)
    for words in course.notation.all_of(Words):
        tick, part = course.written_tick(words.place), part_of[words.staff]
        mark, sign = _meaning(words)
        if sign:
            changes[part].append(Change(tick, sign))
        if mark is None:
            continue
        if mark["then"]:
            stresses[part][tick] = _level(mark["first"])
            changes[part].append(Change(tick, level=_level(mark["then"])))
        elif mark["sudden"] or mark["forced"]:
            stresses[part][tick] = _level(mark["first"]) - ONE_LEVEL
        else:
            changes[part].append(Change(tick, level=_level(mark["first"])))
    for line in course.notation.all_of(Line):
        if line.kind in (LineKind.CRESCENDO, LineKind.DIMINUENDO):
            start, end = course.written_tick(line.place), course.written_tick(line.end)
            sign = 1 if line.kind is LineKind.CRESCENDO else -1
            changes[part_of[line.staff]].append(Change(start, sign, end=end))
    return changes, stresses


def _meaning(words: Words) -> tuple[re.Match[str] | None, int]:
    """The dynamic that words begin with or qualify, as in "sempre pp", and the way that they lead from it."""
    if words.style is Style.REHEARSAL or CHORD_SYMBOL.match(words.text):
        return None, 0
    text = words.text.lower() if words.style is Style.DYNAMIC else words.text
    gradual = GRADUAL.search(text)
    marks = map(DYNAMIC.fullmatch, text[: gradual.start() if gradual else None].split())
    mark = next(filter(None, marks), None)
    if gradual is None:
        return mark, 0
    return mark, 1 if gradual["louder"] else -1


def _level(letters: str) -> int:
    return LEVELS.get(letters[:4], LOUDEST if "f" in letters else SOFTEST)


def _curve(changes: list[Change], course: Course) -> tuple[Floats, Floats]:
    """The corners of the level over time. A hairpin aims at the next mark, if that lies its way."""
    by_tick = {(change.tick, bool(change.sign)): change for change in changes}  # two staves may both have it
    ordered = [by_tick[key] for key in sorted(by_tick)]
    corners, level, quarter = [(-1.0, float(MEZZO_FORTE))], float(MEZZO_FORTE), course.ticks_per_quarter
    for change, following in zip(ordered, [*ordered[1:], None], strict=False):
        course.check()
        if not change.sign:
            corners += [(change.tick - 0.25, level), (change.tick, change.level)]
            level = change.level
            continue
        end = change.tick + WORDS_LAST_QUARTERS * quarter if change.end is None else change.end
        reach = change.tick + WORDS_REACH_QUARTERS * quarter if change.end is None else end + 4 * quarter
        goal = level + change.sign * ONE_LEVEL
        goal = min(max(goal, min(level, LEVELS["ppp"])), max(level, LEVELS["fff"]))
        is_near_mark = following and not following.sign and following.tick <= reach
        if following and is_near_mark and (following.level - level) * change.sign > 0:
            goal = following.level
            end = following.tick if change.end is None else end
        end = min(end, following.tick) if following else end
        corners += [(change.tick + 0.125, level), (max(end - 0.5, change.tick + 0.25), goal)]
        level = goal
    ticks, levels = np.array(corners).T
    return ticks, levels

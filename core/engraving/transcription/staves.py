"""Which staves a piece needs, with their names, braces, brackets and usual clefs."""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np

from particella.core.engraving.brackets import with_brackets
from particella.core.engraving.transcription.clefs import LOWER_HAND, UPPER_HAND, Clefs, clefs_for
from particella.core.model.midi.codes import MIDDLE_C
from particella.core.model.names import voice_names
from particella.core.model.notation import Staff
from particella.core.model.score import Score
from particella.core.support.arrays import Ints, quantile

KEYBOARD_PROGRAMS = {*range(9), *range(16, 22), 46}  # General MIDI programs, from 0; the last is the harp
WINDS, BRASS, SOLO_STRINGS = (72, 73, 68, 69, 71, 70), (60, 56, 57, 58), (40, 41, 42, 43)
SCORE_ORDER = (*WINDS, *BRASS, 47, 46, 52, *SOLO_STRINGS)  # with timpani, harp and choir
TAIL_SHARE = 0.06  # of a voice's notes, at each end of its range
KEYBOARD_ONE_STAFF = 55, 64  # a voice with many notes both below and above these needs two staves
OTHER_ONE_STAFF = 40, 72
LONGEST_NAME, LONGEST_SHORT_NAME = 24, 12


class StaffPlan(NamedTuple):
    staff: Staff
    voice: int  # two staves that share a voice divide its notes
    clefs: Clefs


def staves_of(score: Score, has_staves: bool) -> list[StaffPlan]:
    """The staves from the top down. With `has_staves` each voice gets one staff, silent or not."""
    pitches = np.split(score.pitch[score.by_voice], np.cumsum(score.voice_sizes)[:-1])
    voices = [index for index in range(len(score.voices)) if has_staves or len(pitches[index])]
    voices = voices if has_staves else _in_score_order(voices, score)
    names = voice_names(score)
    keyboards = Counter(score.voices[index].program for index in voices if not score.voices[index].is_drum)

    plans: list[StaffPlan] = []
    while voices:
        index = voices.pop(0)
        voice, name = score.voices[index], names[index]
        if voices and _are_two_hands(
            score, index, voices[0], pitches, has_staves, keyboards[voice.program] == 2
        ):
            name = _shared_name(name, names[voices[0]])
            hands = [(index, UPPER_HAND), (voices.pop(0), LOWER_HAND)]
        elif not has_staves and not voice.is_drum and _needs_two_staves(voice.program, pitches[index]):
            hands = [(index, UPPER_HAND), (index, LOWER_HAND)]
        else:
            hands = [(index, clefs_for(voice, pitches[index]))]
        name = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1].rstrip() + "…"
        part = plans[-1].staff.part + 1 if plans else 0
        staff = Staff(name, _short_name(name), part, voice.program, voice.is_drum)
        plans += [StaffPlan(staff, *hand) for hand in hands]
    staves = with_brackets([plan.staff for plan in plans])
    plans = [plan._replace(staff=staff) for plan, staff in zip(plans, staves, strict=True)]
    return plans or [StaffPlan(Staff(), 0, UPPER_HAND)]


def _in_score_order(voices: list[int], score: Score) -> list[int]:
    """The file's order with drums last; but an orchestra whose like instruments are scattered is sorted."""
    pitched = [index for index in voices if not score.voices[index].is_drum]
    programs = [score.voices[index].program for index in pitched]
    is_scattered = len(list(groupby(programs))) > len(set(programs)) + 1
    if is_scattered and set(programs) <= set(SCORE_ORDER):
        pitched.sort(key=lambda index: SCORE_ORDER.index(score.voices[index].program))
    return pitched + [index for index in voices if score.voices[index].is_drum]


def _are_two_hands(
    score: Score, upper: int, lower: int, pitches: list[Ints], has_staves: bool, are_alone: bool
) -> bool:
    """Whether two voices are the hands of one keyboard. `are_alone`: no third voice has their instrument."""
    one, other = score.voices[upper], score.voices[lower]
    if one.is_drum or other.is_drum or one.program != other.program or one.program not in KEYBOARD_PROGRAMS:
        return False
    if has_staves:
        return one.name == other.name or (are_alone and len(score.voices) == 2)
    high, low = quantile(pitches[upper]), quantile(pitches[lower])
    shares_channel = (one.port, one.channel) == (other.port, other.channel)
    return bool(
        high > low and (shares_channel or (are_alone and low <= MIDDLE_C + 4 and high >= MIDDLE_C - 4))
    )


def _needs_two_staves(program: int, pitches: Ints) -> bool:
    lowest, highest = KEYBOARD_ONE_STAFF if program in KEYBOARD_PROGRAMS else OTHER_ONE_STAFF
    low, high = quantile(pitches, TAIL_SHARE), quantile(pitches, 1 - TAIL_SHARE)
    return bool(low < lowest and high > highest)


def _shared_name(upper: str, lower: str) -> str:
    """The words that both hands' names have, as "Piano" of "Piano right" and "Piano left"."""
    return " ".join(word for word in upper.split() if word in lower.split()).strip(" ,:-") or "Piano"


def _short_name(name: str) -> str:
    """The last two words, cut short: "Bass clarinet (2)" gives "Clar. 2"."""
    words = re.findall(r"[^\s()]+", name)
    words = [*[word for word in words[:-1] if not word.isdigit()][-1:], *words[-1:]]
    short = " ".join(re.sub(r"^(\w{2,}?[^aeiouy\W])[aeiouy]\w{2,}$", r"\1.", word) for word in words)
    return (short[:1].upper() + short[1:])[:LONGEST_SHORT_NAME]

"""What things are called: pieces, pitches, voices and places in a piece."""

from collections import Counter
from functools import cache
from itertools import count
from typing import NamedTuple

from particella.core.model.marks import Text
from particella.core.model.score import Score
from particella.core.model.sections import bar_range_name
from particella.core.model.spelling import UNSPELT, spelt
from particella.core.model.titles import heading_of
from particella.core.support.arrays import Ints
from particella.resources import FOLDER

PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
AS_TYPED = str.maketrans("♯♭", "#b")


class Captions(NamedTuple):
    """A piece's words."""

    voices: list[str]
    markers: list[Text]
    lyrics: list[Text]


def captions_of(score: Score) -> Captions:
    return Captions(voice_names(score), list(score.marks.markers), list(score.marks.lyrics))


def piece_title(score: Score) -> str:
    """The title and composer where the file has them, with the file's name: "Fugue, Bach (bwv846.krn)"."""
    work = ", ".join(filter(None, heading_of(score)))
    return f"{work} ({score.name})" if work else score.name


def pitch_name(pitch: int, spelling: int = UNSPELT) -> str:
    """The letter, accidental and octave. Middle C is C4.

    >>> pitch_name(73), pitch_name(73, -5)
    ('C♯5', 'D♭5')
    """
    letter, alter, octave = spelt(pitch, spelling)
    return f"{letter}{'♯' * alter if alter > 0 else '♭' * -alter}{octave}"


def place_name(score: Score, tick: float) -> str:
    bar, beat = score.bars.locate(tick)
    return f"bar {bar}, beat {round(float(beat), 2):g}"


def bars_name(score: Score, ticks: Ints) -> str:
    """The bars from the first of these ticks to the last, as in "bars 56–65"."""
    first, last = score.bars.locate(ticks[[0, -1]])[0].tolist()
    return bar_range_name((first, last))


def voice_names(score: Score) -> list[str]:
    """Each voice's own name, or else its instrument's. Namesakes are numbered."""
    names = [
        voice.name or ("Drums" if voice.is_drum else instrument_names()[voice.program])
        for voice in score.voices
    ]
    namesakes = {name: count(1) for name, times in Counter(names).items() if times > 1}
    return [f"{name} ({next(namesakes[name])})" if name in namesakes else name for name in names]


@cache
def instrument_names() -> list[str]:
    """By General MIDI program."""
    return (FOLDER / "names" / "instruments.txt").read_text("utf-8").splitlines()


def staff_names(arrangement: Score) -> list[str]:
    """What to call each staff of an arrangement. Two at the top with one name are a pianist's hands."""
    names = [voice.name for voice in arrangement.voices]
    return ["Right hand", "Left hand", *names[2:]] if names[1:2] == names[:1] else names

"""What a piece holds besides its notes, by tick and in time order."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_TEXT_CHARACTERS = 200


class Text(NamedTuple):
    tick: int
    text: str


class Label(NamedTuple):
    """Words that an arrangement prints at one of its staves, such as the instrument that has the tune."""

    tick: int
    voice: int
    text: str
    is_below: bool = False


class KeyChange(NamedTuple):
    tick: int
    fifths: int  # at concert pitch
    is_minor: bool


class Control(NamedTuple):
    """A MIDI message that changes how a voice sounds, such as the pedal or another program."""

    tick: int
    voice: int
    controller: int | None  # None changes the program
    value: int


@dataclass(frozen=True)
class Marks:
    """A piece's key signatures, texts, controls and labels."""

    keys: tuple[KeyChange, ...] = ()
    markers: tuple[Text, ...] = ()
    lyrics: tuple[Text, ...] = ()
    controls: tuple[Control, ...] = ()  # empty for a MIDI file, whose own events hold them
    labels: tuple[Label, ...] = ()

    def for_passage(self, start: int, end: int) -> "Marks":
        """The marks between these ticks, led by the key and the controls that are in force at the start."""
        in_force = {
            (control.voice, control.controller): control for control in self.controls if control.tick <= start
        }
        first_key = [key for key in self.keys if key.tick <= start][-1:]
        return Marks(
            keys=(*first_key, *(key for key in self.keys if start < key.tick < end)),
            markers=tuple(one for one in self.markers if start <= one.tick < end),
            lyrics=tuple(one for one in self.lyrics if start <= one.tick < end),
            controls=(*in_force.values(), *(one for one in self.controls if start < one.tick < end)),
            labels=tuple(one for one in self.labels if start <= one.tick < end),
        )

    def between(self, start: int, end: int) -> "Marks":
        """The marks for a passage, with their ticks counted from its start."""
        moved = {
            name: tuple(mark._replace(tick=max(mark.tick - start, 0)) for mark in marks)
            for name, marks in vars(self.for_passage(start, end)).items()
        }
        return Marks(**moved)

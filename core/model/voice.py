"""A voice: the notes of one staff of a score, or of one channel in one track of a MIDI file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Voice:
    """Where a voice is in its file, what it is called and how it sounds."""

    track: int  # from 0, like the channel; a score's top staff is track 1
    channel: int
    port: int = 0
    program: int = 0  # General MIDI, from 0, as in force at its first note
    is_drum: bool = False
    name: str = ""  # the file's own, if it has one
    is_analytic: bool = False  # it shows the harmony, and takes no lyrics, slurs or dynamics

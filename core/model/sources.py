"""What a score remembers of the file that it came from. A note finds itself here by its `origin`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from particella.core.model.midi.events import Events, Layout
from particella.core.support.arrays import Ints

if TYPE_CHECKING:  # work on MIDI files starts sooner without it
    from particella.core.model.notation import Notation, WrittenBar

NO_ORIGIN = -1  # of a note that no file holds


def are_all_original(origin: Ints) -> bool:
    """Whether these are notes of the file, each at most once and in the file's order."""
    return bool((np.diff(origin, prepend=NO_ORIGIN) > 0).all())


@dataclass(frozen=True, eq=False)
class MidiSource:
    """Every event of the file, so that an export changes nothing but the notes."""

    layout: Layout
    events: Events
    on_row: Ints  # by origin: the rows of `events` that start and end the note
    off_row: Ints
    states_bar_numbers: bool = False  # as our export of a score does


@dataclass(frozen=True, eq=False)
class NotationSource:
    """The written music, and the notehead behind each note, so that it can be engraved as printed."""

    notation: "Notation"
    played_bars: Ints  # the written bars in the order that the score passes through them
    whole_edge_ticks: Ints  # where each of those starts in the whole piece, and the last ends
    head_symbol: Ints  # for each notehead that is played: its index in the notation's symbols,
    head_played_bar: Ints  # its index into `played_bars`,
    head_origin: Ints  # and the note that it is a part of
    start_tick: int = 0  # of an excerpt, in the whole piece

    @property
    def bars_as_played(self) -> list["WrittenBar"]:
        return [self.notation.bars[index] for index in self.played_bars.tolist()]

    @cached_property
    def bar_edge_ticks(self) -> Ints:
        """The edges of the played bars in this score's own ticks. An excerpt holds only some."""
        return self.whole_edge_ticks - self.start_tick

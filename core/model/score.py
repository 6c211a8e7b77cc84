"""A piece of music. Its notes are columns, and they are the truth: change one, and every export follows.

Notes are in order of onset, then of their place in the file. Their times are as written; how graces,
arpeggios and tremolos are played is left to `strokes`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from particella.core.model.bars import Bars, even_bars, last_sounding_tick
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beats import AUTOMATIC, Beats, FoundBeats
from particella.core.model.marks import Marks
from particella.core.model.signs import Sign
from particella.core.model.sources import NO_ORIGIN, MidiSource, NotationSource
from particella.core.model.spelling import UNSPELT
from particella.core.model.timeline import Timeline, steady_timeline
from particella.core.model.voice import Voice
from particella.core.support.arrays import Floats, Ints, Mask
from particella.core.support.errors import ParticellaError

MAX_NOTES = 5_000_000
MEZZO_FORTE = 80
NOT_WRITTEN = -1
NOTE_COLUMNS: dict[str, tuple[DTypeLike, int | None]] = {  # each one's type, and its default if it has one
    "onset_ticks": (np.int64, None),
    "end_ticks": (np.int64, None),
    "pitch": (np.int16, None),
    "velocity": (np.int16, MEZZO_FORTE),
    "voice": (np.int16, 0),
    "spelling": (np.int8, UNSPELT),
    "layer": (np.int8, 0),
    "crossing": (np.int8, 0),
    "signs": (np.int32, 0),
    "strikes": (np.int16, 1),
    "spread": (np.int8, 0),
    "origin": (np.int32, NO_ORIGIN),
    "written_onset": (np.int64, NOT_WRITTEN),
    "written_end": (np.int64, NOT_WRITTEN),
    "written_staff": (np.int16, 0),
    "written_layer": (np.int8, NOT_WRITTEN),
    "written_signs": (np.int32, 0),
}


class Reading(NamedTuple):
    """The choices made on opening a file."""

    repeats: bool = False  # a notation file's repeats are played out
    first_bar: int | None = None  # the first bar's number, if not the file's own
    beats: Beats = AUTOMATIC  # of a MIDI file

    def to_dict(self) -> dict[str, Any]:
        """What differs from the default, by the names of the commands' options."""
        repeats = {"repeats": True} if self.repeats else {}
        first_bar = {} if self.first_bar is None else {"first_bar": self.first_bar}
        return repeats | first_bar | self.beats.to_dict()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Reading":
        return cls(values.get("repeats", False), values.get("first_bar"), Beats.from_dict(values))


AS_WRITTEN = Reading()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Score:
    """A column for each property of the notes, and what holds for the whole piece."""

    onset_ticks: Ints
    end_ticks: Ints  # a grace note ends where it starts
    pitch: Ints  # as it sounds
    velocity: Ints
    voice: Ints  # index into `voices`
    spelling: Ints  # see `spelling`
    layer: Ints  # from 0 within its voice
    crossing: Ints  # it is printed so many staves below its voice's own
    signs: Ints  # bits of `Sign`
    strikes: Ints  # more than 1 in a tremolo
    spread: Ints  # its turn in an arpeggio, from 0; for a grace note, -1 is the last before the beat
    origin: Ints  # its number in `source`

    # How a performance's note stands in its score, if that was named. These change no sound.
    written_onset: Ints  # in strict ticks, or NOT_WRITTEN for a slip or a note within a trill
    written_end: Ints
    written_staff: Ints  # from 1
    written_layer: Ints  # NOT_WRITTEN if the score is a MIDI file, whose lengths are not quite values
    written_signs: Ints

    voices: tuple[Voice, ...]
    timeline: Timeline
    bars: Bars
    grid: BeatGrid | None = None  # the beats of a performance, from which its bars and quarter notes come
    marks: Marks = field(default_factory=Marks)
    title: str = ""
    composer: str = ""

    name: str = "Untitled"  # of the file
    path: Path | None = None
    sha256: str = ""
    warnings: tuple[str, ...] = ()  # what was damaged or lost, a sentence each
    reading: Reading = AS_WRITTEN
    source: MidiSource | NotationSource | None = None

    def __post_init__(self) -> None:
        for column in NOTE_COLUMNS:
            getattr(self, column).flags.writeable = False

    def __len__(self) -> int:
        return len(self.pitch)

    def __repr__(self) -> str:
        return f"<Score {self.name}: {len(self):,} notes in {len(self.voices)} voices>"

    def __getstate__(self) -> dict[str, object]:
        """Workers recompute the cached columns faster than they would receive them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_notes(
        cls,
        *,
        voices: tuple[Voice, ...] = (Voice(track=1, channel=0),),
        timeline: Timeline | None = None,
        bars: Bars | None = None,
        **columns: ArrayLike,
    ) -> "Score":
        """A piece from columns alone, in any order. By default it is in 4/4 at 120, with 480 ticks a quarter.

        >>> len(Score.from_notes(onset_ticks=[0, 480], end_ticks=[480, 960], pitch=[60, 64]))
        2
        """
        notes = note_columns(**columns)
        _check(notes, len(voices))
        timeline = timeline or steady_timeline()
        last_tick = last_sounding_tick(notes["onset_ticks"], notes["end_ticks"])
        bars = bars or even_bars(timeline.ticks_per_quarter, last_tick)
        return cls(**notes, voices=voices, timeline=timeline, bars=bars).in_time_order()

    def select(self, notes: Mask | Ints) -> "Score":
        """The same piece with only these notes. Voices keep their numbers."""
        rows: NDArray[Any] = np.flatnonzero(notes) if np.asarray(notes).dtype == bool else np.asarray(notes)
        columns: dict[str, Any] = {column: _take(getattr(self, column), rows) for column in NOTE_COLUMNS}
        return replace(self, **columns)

    @property
    def found_beats(self) -> FoundBeats:
        return FoundBeats(self.reading.beats, self.grid)

    @property
    def input_paths(self) -> list[Path]:
        """The files that it was read from, which no export may replace."""
        named = self.path, self.reading.beats.file, self.reading.beats.score
        return [Path(path) for path in named if path]

    def in_time_order(self) -> "Score":
        """The notes sorted by onset, after their times were changed."""
        return self.select(np.argsort(self.onset_ticks, kind="stable"))

    @cached_property
    def onset_seconds(self) -> Floats:
        return self.timeline.seconds(self.onset_ticks)

    @cached_property
    def end_seconds(self) -> Floats:
        return self.timeline.seconds(self.end_ticks)

    @cached_property
    def duration_seconds(self) -> float:
        """Until the last note ends."""
        return float(self.timeline.seconds(self.end_ticks.max(initial=0)))

    @cached_property
    def track(self) -> Ints:
        return np.array([voice.track for voice in self.voices], dtype=np.int32)[self.voice]

    @cached_property
    def channel(self) -> Ints:
        return np.array([voice.channel for voice in self.voices], dtype=np.uint8)[self.voice]

    @cached_property
    def staff(self) -> Ints:
        """The staff that prints each note, numbered like the tracks."""
        return self.track + self.crossing

    @cached_property
    def is_drum(self) -> Mask:
        return np.array([voice.is_drum for voice in self.voices], dtype=bool)[self.voice]

    @cached_property
    def is_grace(self) -> Mask:
        is_grace: Mask = (self.signs & Sign.GRACE) != 0
        return is_grace

    @cached_property
    def voice_sizes(self) -> Ints:
        return np.bincount(self.voice, minlength=len(self.voices))

    @cached_property
    def by_voice(self) -> Ints:
        """The notes' indices, voice by voice and in time within each."""
        return np.argsort(self.voice, kind="stable").astype(np.int32)


def note_columns(**given: ArrayLike) -> dict[str, Any]:
    """All the columns of a score, in their own types. One that is not given takes no memory."""
    required = {name for name, (_, default) in NOTE_COLUMNS.items() if default is None}
    if not required <= given.keys() <= NOTE_COLUMNS.keys():
        raise ParticellaError(f"a score's columns are {', '.join(NOTE_COLUMNS)}; the first three are needed.")
    shape, columns = np.shape(given["pitch"]), {}
    for name, (dtype, default) in NOTE_COLUMNS.items():
        column = np.asarray(given.get(name, default), dtype=dtype)
        columns[name] = column.view() if column.shape == shape else np.broadcast_to(column, shape)
    return columns


def _take(column: NDArray[Any], rows: Ints) -> NDArray[Any]:
    is_one_value = column.strides == (0,) and len(column) > 0
    return np.broadcast_to(column[0], rows.shape) if is_one_value else column[rows]


def _check(notes: dict[str, Ints], voice_count: int) -> None:
    ranges = {"pitch": (0, 127), "velocity": (1, 127), "voice": (0, voice_count - 1)}
    for name, (low, high) in ranges.items():
        if ((notes[name] < low) | (notes[name] > high)).any():
            raise ParticellaError(f"each note's {name} must be from {low} to {high}.")
    if ((notes["onset_ticks"] < 0) | (notes["end_ticks"] < notes["onset_ticks"])).any():
        raise ParticellaError("no note may start before tick 0, or end before it starts.")

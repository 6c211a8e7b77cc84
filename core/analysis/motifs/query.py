"""The tune to look for: typed, or taken from notes. Neither its key nor its tempo matters."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from particella.core.analysis.skyline import top_line
from particella.core.model.midi.codes import MIDDLE_C
from particella.core.model.names import pitch_name
from particella.core.model.score import Score
from particella.core.model.timeline import USUAL_TICKS_PER_QUARTER
from particella.core.support.arrays import Floats, Ints
from particella.core.support.errors import ParticellaError

MIN_NOTES, MAX_NOTES = 5, 25  # in a search of a collection
FEWEST_IN_A_MOTIF, MOST_IN_A_MOTIF = 3, 60
MAX_CHARACTERS = 1000
SHORTEST, LONGEST = 0.001, 10_000
EXACT = 1e-6  # lengths that differ by less are the same
DOTTED_QUARTERS = (0.375, 0.75, 1.5, 3, 6)  # the lengths of dotted notes
VELOCITY = 90
CHORD_SECONDS = 0.03  # notes that start closer than this are struck together
EXAMPLE = "G4 G4 G4 Eb4:4 F4 F4 F4 D4:4"

Interval = TypeVar("Interval", int, Ints)

LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
ACCIDENTALS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "𝄫": -2, "♮": 0}
# A comma between digits is a decimal mark; any other parts two notes, as do bar lines and semicolons.
WORD = re.compile(r"(?:[^\s,;|\"'“”‘’\ufeff\u200b]|(?<=[0-9]),(?=[0-9]))+")
NOTE = re.compile(rf"([a-g])([{''.join(ACCIDENTALS)}]{{0,2}})(-1|[0-9])?")
LENGTH = re.compile(r"([0-9]*[.,]?[0-9]+)(?:/([0-9]+))?")


class MistypedQuery(ParticellaError):
    """An error in typed notes. It knows the characters at fault, so that the window can select them."""

    def __init__(self, message: str, span: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.span = span


@dataclass(frozen=True, eq=False)
class Query:
    pitch: Ints
    onsets: Floats  # rising, in any unit
    has_rhythm: bool = True
    has_octaves: bool = True  # if not, each pitch is the nearest of its name to the one before
    is_in_quarters: bool = False  # if not, the unit of `onsets` is unknown

    def __len__(self) -> int:
        return len(self.pitch)

    def check_length(self) -> None:
        if not MIN_NOTES <= len(self) <= MAX_NOTES:
            raise ParticellaError(
                f"a query needs {MIN_NOTES} to {MAX_NOTES} notes, and this has {len(self)}."
            )

    def opening(self, notes: int = MAX_NOTES) -> "Query":
        """Its first notes: by default as many as a search takes."""
        return replace(self, pitch=self.pitch[:notes], onsets=self.onsets[:notes])

    def comparable(self, pitch: Ints) -> Ints:
        """A line's pitches, down the first axis, as this query would have spelt them."""
        pitch = pitch.astype(np.int16)
        if not self.has_octaves:
            pitch[1:] = _nearest_step(np.diff(pitch, axis=0))
            np.cumsum(pitch, axis=0, out=pitch)  # a long line may overflow, which spares the intervals
        return pitch

    def __str__(self) -> str:
        return self.typed([pitch_name(pitch) for pitch in self.pitch.tolist()])

    def typed(self, names: list[str]) -> str:
        """As it would be typed with these names for its notes. The middle note value, undotted, is 1."""
        words = list(names)
        if self.has_rhythm and len(self) > 1:
            gaps = np.diff(self.onsets)
            unit = np.sort(gaps)[len(gaps) // 2]
            if self.is_in_quarters and np.isclose(unit, DOTTED_QUARTERS).any():
                unit /= 1.5  # or plain values would look like triplets
            lengths = np.clip(gaps / unit, 0.01, LONGEST)
            for place, length in enumerate(map(_typed_length, lengths.tolist())):
                if length != "1" or place == 0:  # one stated length shows that the rhythm is meant
                    words[place] += f":{length}"
        return " ".join(words)


def check_motif_length(notes: int) -> None:
    if not FEWEST_IN_A_MOTIF <= notes <= MOST_IN_A_MOTIF:
        raise ParticellaError(
            f"a motif needs {FEWEST_IN_A_MOTIF} to {MOST_IN_A_MOTIF} notes in a row, and this has {notes:,}."
        )


def parse_query(text: str) -> Query:
    """Read typed notes, such as `G4 G4 G4 Eb4:4`. With no lengths, or no octaves, those count as unknown."""
    if len(text) > MAX_CHARACTERS:
        raise MistypedQuery(f"the limit is {MAX_CHARACTERS:,}, and this query has {len(text):,} characters.")
    pitches: list[int] = []
    onsets: list[float] = []
    now, has_rhythm, has_octaves = 0.0, False, False
    for number, word in enumerate(WORD.finditer(text), 1):
        name, colon, length = unicodedata.normalize("NFKC", word[0]).lower().partition(":")
        try:
            if name != "r":
                pitches.append(_pitch(name, pitches[-1] if pitches else None))
                onsets.append(now)
            now += _length(length) if colon else 1
        except ParticellaError as error:
            raise MistypedQuery(f"note {number}, {word[0][:20]!r}, {error}", word.span()) from None
        has_rhythm |= bool(colon) or name == "r"
        has_octaves |= name[-1].isdigit()
    return Query(np.array(pitches, dtype=np.int64), np.array(onsets), has_rhythm, has_octaves)


def query_of_notes(pitch: ArrayLike, onset_seconds: ArrayLike) -> Query:
    """A query from played or sung notes, in time order. Of a chord, the highest counts."""
    onsets = np.asarray(onset_seconds, dtype=float)
    chords = np.flatnonzero(np.diff(onsets, prepend=-np.inf) >= CHORD_SECONDS)
    return Query(np.maximum.reduceat(np.asarray(pitch, dtype=np.int64), chords), onsets[chords])


def query_of_score(score: Score) -> Query:
    """A query from the top line of a score's pitched notes, without grace notes, timed in seconds."""
    notes = score.select(top_line(score) & ~score.is_grace)
    return query_of_notes(notes.pitch, notes.onset_seconds)


def motif_of_score(score: Score) -> Query:
    """The same query, timed in quarter notes."""
    query, timeline = query_of_score(score), score.timeline
    return replace(query, onsets=timeline.quarters(timeline.ticks(query.onsets)), is_in_quarters=True)


def score_of_query(query: Query) -> Score:
    """The query as a piece to listen to, with its middle note value as a quarter note."""
    gaps = np.diff(query.onsets)
    quarters = np.append(gaps / np.median(gaps) if len(gaps) else gaps, 1).clip(0.05, 16)
    ends = np.cumsum(quarters * USUAL_TICKS_PER_QUARTER).astype(np.int64)
    onsets = np.append(0, ends[:-1])
    return Score.from_notes(onset_ticks=onsets, end_ticks=ends, pitch=query.pitch, velocity=VELOCITY)


def _pitch(name: str, previous: int | None) -> int:
    """The MIDI pitch of a typed note. Without an octave, it is the nearest to the previous note."""
    note = NOTE.fullmatch(name)
    if not note:
        raise ParticellaError("is not a note; write a letter from A to G, # or b, and an octave, as in Eb4.")
    step = LETTERS[note[1]] + sum(ACCIDENTALS[sign] for sign in note[2])
    if note[3]:
        pitch = 12 * (int(note[3]) + 1) + step
    else:
        pitch = MIDDLE_C + step if previous is None else previous + _nearest_step(step - previous)
    if not 0 <= pitch <= 127:
        raise ParticellaError("lies outside the range of MIDI, C-1 to G9.")
    return pitch


def _nearest_step(interval: Interval) -> Interval:
    return (interval + 5) % 12 - 5


def _typed_length(length: float) -> str:
    """To two decimals or, if they would spoil an exact note value such as a triplet's, as a fraction."""
    if abs(length - round(length, 2)) > EXACT:
        for parts in (3, 6, 8):
            if abs(length * parts - round(length * parts)) < EXACT:
                return f"{round(length * parts)}/{parts}"
    return f"{round(length, 2):g}"


def _length(text: str) -> float:
    number = LENGTH.fullmatch(text)
    if not number:
        raise ParticellaError("needs a length after its colon, such as 2, 1.5 or 1/3.")
    divisor = float(number[2] or 1)
    length = float(number[1].replace(",", ".")) / divisor if divisor else 0.0
    if not SHORTEST <= length <= LONGEST:
        raise ParticellaError(f"needs a length from {SHORTEST} to {LONGEST:,}.")
    return length

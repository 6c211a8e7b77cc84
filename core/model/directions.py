"""What a score prints besides notes and rests. Each kind is a small value that says where it stands.

`staff` is an index into the notation's staves, and `symbol` an index into its symbols.
"""

from enum import Enum, auto
from typing import NamedTuple


class Place(NamedTuple):
    bar: int  # an index into the written bars
    offset: int  # grains from the start of that bar


class Clef(NamedTuple):
    place: Place
    staff: int
    sign: str  # "G", "F", "C", "percussion" or "TAB"
    line: int  # counted from 1, upward
    octave: int = 0  # -1 for the tenor's G clef


class Key(NamedTuple):
    place: Place
    staff: int
    fifths: int  # as this staff prints it, so not at concert pitch for a transposing instrument
    is_minor: bool = False


class Transposition(NamedTuple):
    """From here on the staff sounds so far above where it is written: (-1, -2) for a clarinet in B♭."""

    place: Place
    staff: int
    steps: int
    semitones: int


class Instrument(NamedTuple):
    """A change of sound within a staff, as to pizzicato."""

    place: Place
    staff: int
    program: int  # General MIDI, from 0


class Tempo(NamedTuple):
    """A speed for playing, which is not printed."""

    place: Place
    quarters_per_minute: float


class Metronome(NamedTuple):
    """A printed mark such as ♩. = 60."""

    place: Place
    value: int  # as a symbol's
    dots: int
    per_minute: float


class Style(Enum):
    PLAIN = auto()  # "dolce", "cresc.", "pizz.", "Fine"
    DYNAMIC = auto()  # the text is only the letters, such as "sfz"
    TEMPO = auto()
    REHEARSAL = auto()


class Words(NamedTuple):
    place: Place
    staff: int
    text: str
    style: Style = Style.PLAIN
    is_below: bool = False


class Annotation(NamedTuple):
    """An analyst's text, which belongs to the whole system and so outlasts any staff."""

    place: Place
    text: str
    row: int = 0  # 0 is above the top staff; 1, 2 and so on are rows under the lowest


class LineKind(Enum):
    CRESCENDO = auto()
    DIMINUENDO = auto()
    PEDAL = auto()
    OTTAVA = auto()
    BRACKET = auto()  # an analyst's, over the whole system


class Line(NamedTuple):
    """A sign that lasts from `place` until `end`; a note that starts at `end` is no longer under it."""

    place: Place
    end: Place
    staff: int
    kind: LineKind
    octaves: int = 0  # of an ottava: 1 where the notes sound an octave above where they are printed
    is_below: bool = True
    text: str = ""  # of a bracket


class Slur(NamedTuple):
    symbol: int
    last_symbol: int


class Syllable(NamedTuple):
    symbol: int
    verse: int  # from 1
    text: str
    has_hyphen: bool = False  # the word goes on


class Fingering(NamedTuple):
    symbol: int
    text: str


Setting = Clef | Key | Transposition | Instrument  # each holds for its staff until the next of its kind
Attached = Slur | Syllable | Fingering
Direction = Setting | Attached | Tempo | Metronome | Words | Annotation | Line

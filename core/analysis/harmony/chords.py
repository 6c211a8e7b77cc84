"""Keys and chords as values. Every pitch is a spelling: its place on the line of fifths, where C is 0."""

from typing import NamedTuple

from particella.core.model.spelling import LETTERS_BY_FIFTHS


class Quality(NamedTuple):
    """A kind of chord."""

    tones: tuple[int, ...]  # fifths above the root, for the root, third, fifth, seventh and so on
    symbol: str  # follows the root in a chord symbol
    extends: "Quality | None" = None  # the triad or seventh that it adds to, or suspends

    @property
    def plain(self) -> "Quality":
        return self.extends or self

    @property
    def basses(self) -> tuple[int, ...]:
        """The tones that it can stand on."""
        return self.tones[: 1 if self.is_suspended else min(len(self.plain.tones), INVERSIONS)]

    @property
    def is_suspended(self) -> bool:
        return "sus" in self.symbol


MAJOR = Quality((0, 4, 1), "")
MINOR = Quality((0, -3, 1), "m")
DIMINISHED = Quality((0, -3, -6), "dim")
AUGMENTED = Quality((0, 4, 8), "aug")
DOMINANT_SEVENTH = Quality((0, 4, 1, -2), "7")
MAJOR_SEVENTH = Quality((0, 4, 1, 5), "maj7")
MINOR_SEVENTH = Quality((0, -3, 1, -2), "m7")
HALF_DIMINISHED = Quality((0, -3, -6, -2), "m7b5")
DIMINISHED_SEVENTH = Quality((0, -3, -6, -9), "dim7")
MAJOR_NINTH = Quality((0, 4, 1, -2, 2), "9")
MINOR_NINTH = Quality((0, 4, 1, -2, -5), "7b9")
# The roots of the augmented sixths are those of their stacks of thirds: in C, F♯ and for the French sixth D.
ITALIAN = Quality((0, -10, -6), "7(no5)")
GERMAN = Quality((0, -10, -6, -9), "7")
FRENCH = Quality((0, 4, -6, -2), "7b5")
SUSPENDED = Quality((0, -1, 1), "sus4")
AUGMENTED_SEVENTH = Quality((0, 4, 8, -2), "aug7")

# The network tells these apart, in this order. They cover 99% of the time in the experts' analyses.
ESTIMATED_QUALITIES = (
    MAJOR, MINOR, DIMINISHED, AUGMENTED, DOMINANT_SEVENTH, MAJOR_SEVENTH, MINOR_SEVENTH, HALF_DIMINISHED,
    DIMINISHED_SEVENTH, MAJOR_NINTH, MINOR_NINTH, ITALIAN, GERMAN, FRENCH,
)  # fmt: skip
EXTENDED_QUALITIES = (
    Quality((0, 2, 1), "sus2", MAJOR),
    Quality((0, 4, 1, 2), "add9", MAJOR),
    Quality((0, 4, 1, 3, 2), "69", MAJOR),
    Quality((0, -3, 1, 2), "madd9", MINOR),
    Quality((0, -3, 1, 5), "mM7", MINOR),
    Quality((0, 4, 1, 5, 2), "maj9", MAJOR_SEVENTH),
    Quality((0, -3, 1, -2, 2), "m9", MINOR_SEVENTH),
    Quality((0, -3, 1, -2, 2, -1), "m11", MINOR_SEVENTH),
    Quality((0, -1, 1, -2), "7sus4", DOMINANT_SEVENTH),
    Quality((0, -1, 1, -2, 2), "9sus4", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, 9), "7#9", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, 6), "7#11", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, 3), "7add13", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, -4), "7b13", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, 2, -1), "11", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, -5, -1), "11b9", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, 2, 3), "13", DOMINANT_SEVENTH),
    Quality((0, 4, 1, -2, -5, -4), "7b9b13", DOMINANT_SEVENTH),
)
QUALITIES = (*ESTIMATED_QUALITIES, SUSPENDED, AUGMENTED_SEVENTH, *EXTENDED_QUALITIES)  # that a user can type
INVERSIONS = 4  # a ninth is never the bass
STEP_NAMES = {
    1: "root", 2: "second", 3: "third", 4: "fourth", 5: "fifth", 6: "sixth", 7: "seventh", 9: "ninth",
    11: "eleventh", 13: "thirteenth",
}  # fmt: skip


def pitch_class_of(spelling: int) -> int:
    return 7 * spelling % 12


def name_of(spelling: int) -> str:
    """The letter and its accidentals.

    >>> name_of(-3), name_of(13)
    ('Eb', 'F##')
    """
    alter, place = divmod(spelling + 1, 7)
    return LETTERS_BY_FIFTHS[place] + accidentals(alter)


def spelling_named(letter: str, signs: str) -> int:
    return LETTERS_BY_FIFTHS.index(letter.upper()) - 1 + 7 * (signs.count("#") - signs.count("b"))


def with_signs(name: str) -> str:
    """The name of a key or a chord symbol with its proper signs.

    >>> with_signs("bb"), with_signs("F#m7b5")
    ('b♭', 'F♯m7♭5')
    """
    return name[:1] + name[1:].replace("b", "♭").replace("#", "♯")


def accidentals(alter: int) -> str:
    return "#" * alter if alter > 0 else "b" * -alter


def nearest_enharmonic(spelling: int, centre: float) -> int:
    """The spelling of the same pitch class that lies nearest to a place on the line of fifths."""
    return spelling + 12 * round((centre - spelling) / 12)


class Key(NamedTuple):
    tonic: int
    is_minor: bool

    def __str__(self) -> str:
        return f"{name_of(self.tonic)} {'minor' if self.is_minor else 'major'}"

    @property
    def letter(self) -> str:
        """As analysts write it before a numeral: `Eb` is major and `f#` minor."""
        return name_of(self.tonic).lower() if self.is_minor else name_of(self.tonic)

    @property
    def signature(self) -> int:
        """Its sharps, or flats if negative."""
        return self.tonic - 3 * self.is_minor

    @property
    def scale(self) -> range:
        """The seven notes that its signature gives."""
        return range(self.signature - 1, self.signature + 6)

    def alteration_of(self, spelling: int) -> int:
        """By how many semitones a note lies above the one of its letter in the scale."""
        return (spelling - self.scale[0]) // 7


class Chord(NamedTuple):
    root: int
    quality: Quality
    inversion: int = 0  # which of its tones is the bass
    typed_figure: str = ""  # the user's own numeral, where several would name the chord

    @property
    def tones(self) -> tuple[int, ...]:
        return tuple(self.root + tone for tone in self.quality.tones)

    @property
    def bass(self) -> int:
        return self.tones[self.inversion]

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        """From the root upwards."""
        return tuple(map(pitch_class_of, self.tones))

    @property
    def steps(self) -> tuple[int, ...]:
        """The number of each tone above the root: 1, 3, 5, 7, 9 and so on."""
        steps: list[int] = []
        for tone in self.quality.tones:
            step = 1 + 4 * tone % 7  # a fifth is four steps
            steps.append(step + 7 if steps and step < steps[-1] else step)
        return tuple(steps)

    def tone_name(self, pitch_class: int) -> str:
        return STEP_NAMES[self.steps[self.pitch_classes.index(pitch_class)]]

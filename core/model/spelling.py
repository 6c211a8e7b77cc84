"""How a pitch is spelt: its place on the line of fifths, where C is 0, G is 1, F is -1 and D♭ is -5.

A spelling and a MIDI pitch together give the letter, the accidental and the octave. Moving a note by
an octave leaves its spelling alone, and a key signature of n sharps is the major key whose tonic is n.
"""

from typing import NamedTuple

LETTERS = "CDEFGAB"
LETTERS_BY_FIFTHS = "FCGDAEB"
SEMITONES_ABOVE_C = dict(zip(LETTERS, (0, 2, 4, 5, 7, 9, 11), strict=True))
UNSPELT = -128  # drums, and the notes of a MIDI file
USUAL_SPELLINGS = (0, 7, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5)  # by pitch class: C, C♯, D, E♭, ...

Signature = dict[str, int]  # semitones, by capital letter


class Spelt(NamedTuple):
    letter: str  # a capital
    alter: int  # semitones: 1 for a sharp, -2 for a double flat
    octave: int  # of the letter, so that B♯3 sounds as C4


def pitch_and_spelling(letter: str, alter: int, octave: int) -> tuple[int, int]:
    """The two numbers that stand for a written pitch.

    >>> pitch_and_spelling("D", -1, 5)
    (73, -5)
    """
    pitch = 12 * (octave + 1) + SEMITONES_ABOVE_C[letter] + alter
    return pitch, spelling_of(letter, alter)


def spelling_of(letter: str, alter: int) -> int:
    return LETTERS_BY_FIFTHS.index(letter) - 1 + 7 * alter


def spelt(pitch: int, spelling: int = UNSPELT) -> Spelt:
    """The written pitch. A spelling that is missing, or is another pitch's, gives way to the usual one.

    >>> spelt(73, -5)
    Spelt(letter='D', alter=-1, octave=5)
    """
    if spelling == UNSPELT or (7 * spelling - pitch) % 12:
        spelling = USUAL_SPELLINGS[pitch % 12]
    alter, place = divmod(spelling + 1, 7)
    return Spelt(LETTERS_BY_FIFTHS[place], alter, (pitch - alter) // 12 - 1)


def fifths_in(steps: int, semitones: int) -> int:
    """How far an interval moves a spelling. `steps` counts letters, so a major second down is (-1, -2).

    >>> fifths_in(-1, -2)
    -2
    """
    return 7 * semitones - 12 * steps


def usual_steps(semitones: int) -> int:
    """The letters that an interval usually spans, for a file that gives only its semitones."""
    return round(semitones * 7 / 12)


def steps_above_middle_c(letter: str, octave: int) -> int:
    """A note's place on the staff, in lines and spaces.

    >>> steps_above_middle_c("B", 3), letter_and_octave(-1)
    (-1, ('B', 3))
    """
    return LETTERS.index(letter) + 7 * (octave - 4)


def letter_and_octave(steps: int) -> tuple[str, int]:
    """The note that stands so many steps above middle C."""
    octaves, place = divmod(steps, 7)
    return LETTERS[place], 4 + octaves


def printable_fifths(fifths: int) -> int:
    """The key signature itself or, past seven sharps or flats, the one that sounds the same.

    >>> printable_fifths(7), printable_fifths(8)
    (7, -4)
    """
    return fifths if abs(fifths) <= 7 else (fifths + 6) % 12 - 6


def signature_of(fifths: int) -> Signature:
    """What a key signature of so many sharps, or flats if negative, does to each letter.

    >>> signature_of(-1)["B"], signature_of(-1)["E"]
    (-1, 0)
    """
    return {letter: (fifths - place + 6) // 7 for place, letter in enumerate(LETTERS_BY_FIFTHS)}

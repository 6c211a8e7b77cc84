"""The signs that a note carries, as bits of one number.

They are plain integers, since an `enum.Flag` costs more than the rest of reading a note.
"""


class Sign:
    """What belongs to the note itself, and so follows it into a reduction or an arrangement."""

    GRACE = 1 << 0  # it has no written length, and the onset of the note that it leads to
    SLASH = 1 << 1  # through a grace note's stem
    SMALL = 1 << 2
    ARPEGGIO = 1 << 3
    TREMOLO_FIRST = 1 << 4  # of two notes or chords in alternation; each has half of the time
    TREMOLO_SECOND = 1 << 5
    FERMATA = 1 << 6
    STACCATO = 1 << 7
    STACCATISSIMO = 1 << 8
    TENUTO = 1 << 9
    ACCENT = 1 << 10
    MARCATO = 1 << 11
    TRILL = 1 << 12
    UPPER_MORDENT = 1 << 13  # without a stroke through it
    LOWER_MORDENT = 1 << 14
    TURN = 1 << 15
    INVERTED_TURN = 1 << 16


TWO_NOTE_TREMOLO = Sign.TREMOLO_FIRST | Sign.TREMOLO_SECOND
ARTICULATIONS = Sign.STACCATO | Sign.STACCATISSIMO | Sign.TENUTO | Sign.ACCENT | Sign.MARCATO
ORNAMENTS = Sign.TRILL | Sign.UPPER_MORDENT | Sign.LOWER_MORDENT | Sign.TURN | Sign.INVERTED_TURN


class Drawn:
    """How one notehead or rest stands on the page. In a chord, the first note carries beams and tuplets."""

    REST = 1 << 0
    BAR_REST = 1 << 1  # set together with REST; it fills the bar, whatever the bar's length
    HIDDEN = 1 << 2  # it takes its time and is not printed
    IN_CHORD = 1 << 3  # on the stem of the symbol before it
    CUE = 1 << 4  # marked as a cue; it is played unless it only quotes another part
    TIE_START = 1 << 5
    TIE_STOP = 1 << 6
    STEM_UP = 1 << 7
    STEM_DOWN = 1 << 8
    BEAM_START = 1 << 9  # of the outermost beam
    BEAM_STOP = 1 << 10
    TUPLET_START = 1 << 11
    TUPLET_STOP = 1 << 12
    TUPLET_UNMARKED = 1 << 13  # with TUPLET_START: neither number nor bracket is printed
    ACCIDENTAL = 1 << 14  # printed, even if the key signature makes it needless
    CROSS_HEAD = 1 << 15
    GREY = 1 << 16  # a reduction removes it

"""A chord's name in a key, as a RomanText figure, and as a chord symbol.

The case of a numeral gives the chord's third. In minor, vi and vii stand on the raised degrees, and VI and
VII on the natural ones. A degree is a number of fifths above the tonic.
"""

import re
from functools import cache
from itertools import pairwise

from particella.core.analysis.harmony import chords
from particella.core.analysis.harmony.chords import Chord, Key, accidentals, name_of, nearest_enharmonic

ROMAN = {0: "I", 2: "II", 4: "III", -1: "IV", 1: "V", 3: "VI", 5: "VII"}  # by degree of the major scale
TRIAD_FIGURES = ("", "6", "64")
SEVENTH_FIGURES = ("7", "65", "43", "42")
MARKS = {
    chords.DIMINISHED: "o",
    chords.DIMINISHED_SEVENTH: "o",
    chords.HALF_DIMINISHED: "ø",
    chords.AUGMENTED: "+",
    chords.AUGMENTED_SEVENTH: "+",
    chords.MAJOR_SEVENTH: "M",
}
AUGMENTED_SIXTHS = {chords.ITALIAN: ("It", 6), chords.GERMAN: ("Ger", 6), chords.FRENCH: ("Fr", 2)}  # roots
DOMINANTS = (chords.DOMINANT_SEVENTH, chords.MAJOR_NINTH, chords.MINOR_NINTH, chords.AUGMENTED_SEVENTH)
MINOR_THIRD = -3
FIFTH, SUPERTONIC, LEADING_NOTE = 1, 2, 5
MINOR_TRIADS = {False: (2, 3, 4, 5), True: (-1, 0, 2)}  # the degrees that are minor keys, by `is_minor`
RAISED_SEVENTH, LOWERED_SEVENTH = "[#7]", "[b7]"  # other programs would take the seventh from the scale
SEVENTH_SIGN = re.compile(r"\[[#b]7\]")
SHOWN = str.maketrans({"b": "♭", "#": "♯", "o": "°", "[": "(", "]": ")"})
SHORTER_FORMS = {
    r"\[no3\]\[add[b#]*([24])\]": r"sus\1",
    r"7\[add9\]\[add(11|13)\]": r"\1",
    r"7\[add9\]": "9",
    r"(7|65|43|42)\[add([b#]*\d+)\]": r"\1[\2]",
}


def figure_of(chord: Chord, key: Key, following: Chord | None = None) -> str:
    """The chord's RomanText figure. Where it could be an applied chord, the `following` one decides.

    >>> figure_of(Chord(2, chords.DOMINANT_SEVENTH, 1), Key(0, False))
    'V65/V'
    """
    # A passage may be written in sharps while its key is named in flats.
    degree = nearest_enharmonic(chord.root - key.tonic, _usual_degree(chord, key))
    step = following and nearest_enharmonic(following.root - chord.root, 0)
    leads_to_minor = following is not None and MINOR_THIRD in following.quality.tones
    return _figure(chord._replace(root=degree), key.is_minor, step, leads_to_minor)


def _usual_degree(chord: Chord, key: Key) -> float:
    """The middle of the twelve degrees on which a chord of this kind is named."""
    quality = chord.quality.plain
    if quality in AUGMENTED_SIXTHS:
        return AUGMENTED_SIXTHS[quality][1] + 0.4
    if quality == chords.MAJOR_SEVENTH and key.is_minor:
        return -1.4
    if MARKS.get(quality) in ("o", "ø"):
        return 4.6 if key.is_minor else 5.6
    return 1.4 if quality in DOMINANTS else 0.6 if MINOR_THIRD in quality.tones else -0.4


@cache
def _figure(chord: Chord, is_minor: bool, step: int | None, leads_to_minor: bool) -> str:
    """The figure of a chord in the key of C, where the next root lies `step` fifths above its own."""
    own_degree = _applied_as(chord, is_minor, step)
    tonic = chord.root - own_degree
    if tonic == 0:
        return _plain(chord, is_minor)
    is_minor_tonic = tonic in MINOR_TRIADS[is_minor]
    if step == -own_degree and tonic != FIFTH:
        is_minor_tonic = leads_to_minor
    return figure_through(chord, [Key(0, is_minor), Key(tonic, is_minor_tonic)])


def figure_through(chord: Chord, keys: list[Key]) -> str:
    """The chord's figure in the last key, applied through each key before it."""
    figure = _plain(chord._replace(root=chord.root - keys[-1].tonic), keys[-1].is_minor)
    targets = [
        _roman(inner.tonic - outer.tonic, inner.is_minor, outer.is_minor) for outer, inner in pairwise(keys)
    ]
    return "/".join([figure, *reversed(targets)])


def _applied_as(chord: Chord, is_minor: bool, step: int | None) -> int:
    """The chord's degree in the key that it points to. That is its own degree if it points nowhere."""
    degree, quality, falls_a_fifth = chord.root, chord.quality.plain, step == -FIFTH
    if quality in AUGMENTED_SIXTHS:
        return AUGMENTED_SIXTHS[quality][1]
    if quality in DOMINANTS:
        return FIFTH
    if quality == chords.MAJOR:
        could_be_applied = is_minor and degree in (0, -1, -2)  # I, IV and VII
        return FIFTH if degree > FIFTH or (could_be_applied and falls_a_fifth) else degree
    if MARKS.get(quality) in ("o", "ø") and degree not in (SUPERTONIC, LEADING_NOTE):
        if step == -LEADING_NOTE or quality == chords.DIMINISHED_SEVENTH:
            return LEADING_NOTE
        return SUPERTONIC if falls_a_fifth else LEADING_NOTE if degree > LEADING_NOTE else degree
    return degree


def _plain(chord: Chord, is_minor: bool) -> str:
    quality, inversion = chord.quality, chord.inversion
    if quality.extends:
        return _plain(chord._replace(quality=quality.extends), is_minor) + _additions(chord, Key(0, is_minor))
    scale = Key(0, is_minor).scale
    figures = (TRIAD_FIGURES if len(quality.tones) == 3 else SEVENTH_FIGURES)[inversion]
    if quality in AUGMENTED_SIXTHS:
        return AUGMENTED_SIXTHS[quality][0] + (figures or "53")
    if quality == chords.SUSPENDED:
        has_augmented_fourth = (chord.root - scale[0]) % 7 == 0  # in the scale, as one degree has
        figures = "5b4" if has_augmented_fourth else "54"
    if quality in (chords.MAJOR_SEVENTH, chords.MINOR_SEVENTH) and chord.tones[3] > scale[-1]:
        figures += RAISED_SEVENTH
    if len(quality.tones) == 5:
        sign = accidentals(Key(0, is_minor).alteration_of(chord.tones[4]))
        figures = f"{figures}[add{sign}9]" if sign or inversion else "9"
    if quality in DOMINANTS and chord.tones[3] < scale[0]:
        figures += LOWERED_SEVENTH
    return _roman(chord.root, MINOR_THIRD in quality.tones, is_minor) + MARKS.get(quality, "") + figures


def _additions(chord: Chord, key: Key) -> str:
    """Such as `[add9]`. As in a figured bass, a number without a sign means the key's own note."""
    added = (
        f"[add{accidentals(key.alteration_of(chord.root + tone))}{step}]"
        for tone, step in zip(chord.quality.tones, chord.steps, strict=True)
        if tone not in chord.quality.plain.tones
    )
    return ("[no3]" if chord.quality.is_suspended else "") + "".join(added)


def _roman(degree: int, is_lower_case: bool, is_minor: bool) -> str:
    alter, place = divmod(degree + 1, 7)
    roman = ROMAN[place - 1]
    if is_minor and roman == "III":
        alter += 1
    elif is_minor and roman in ("VI", "VII"):
        # A sign says which form of the degree is meant, where the case would say the other.
        is_told_by_case = alter == (0 if is_lower_case else -1)
        alter = 0 if is_told_by_case else alter + (alter >= 0)
    return accidentals(alter) + (roman.lower() if is_lower_case else roman)


@cache
def shown(figure: str) -> str:
    """A figure with its proper signs.

    >>> shown("viio7/bVI"), shown("V7[addb9]"), shown("V7[add9][add13]"), shown("V7[no3][add4]")
    ('vii°7/♭VI', 'V7(♭9)', 'V13', 'V7sus4')
    """
    figure = SEVENTH_SIGN.sub("", figure)
    for pattern, shorter in SHORTER_FORMS.items():
        figure = re.sub(pattern, shorter, figure)
    return figure.translate(SHOWN)


@cache
def symbol_of(chord: Chord) -> str:
    """The chord symbol, in plain letters. An augmented sixth is named as the seventh that it sounds like.

    >>> symbol_of(Chord(-2, chords.DOMINANT_SEVENTH, 1)), symbol_of(Chord(6, chords.GERMAN, 1))
    ('Bb7/D', 'Ab7')
    """
    root, suffix = chord.root, chord.quality.symbol
    if chord.quality in (chords.ITALIAN, chords.GERMAN):
        root = chord.tones[1]
    return name_of(root) + suffix + (f"/{name_of(chord.bass)}" if chord.bass != root else "")

"""Keys and chords from what musicians type."""

import re
import unicodedata

from particella.core.analysis.harmony import chords
from particella.core.analysis.harmony.chords import Chord, Key, Quality, pitch_class_of, spelling_named
from particella.core.analysis.harmony.numerals import AUGMENTED_SIXTHS, ROMAN, SEVENTH_SIGN, figure_through
from particella.core.support.errors import ParticellaError

PLAIN_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "𝄫": "bb", "𝄪": "##", "∆": "M", "Δ": "M"}
    | dict.fromkeys("°○◦0", "o")
    | dict.fromkeys("Ø∅⌀%", "ø")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys(" \t()[]?", "")  # a doubtful chord is printed with a question mark
)
NOTE = r"([A-Ga-g])(#{1,2}|b{1,2}|)"
DEGREE = r"(#{1,2}|b{1,2}|)(VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
KEY = re.compile(rf"{NOTE}(-?(?i:flat|sharp)|)((?i:major|minor|maj|min)|m|M|):?")
ADDITION = re.compile(r"(sus|add|)(b|#*)(9|11|13|[2467])")
NUMERAL = re.compile(
    rf"{DEGREE}(o|ø|\+|M|maj|d|)(\d*?)((?:sus[24]|add(?:b|#*)[267]|(?:add)?(?:b|#*)(?:9|11|13)){{0,3}})"
)
NO_CHORD = re.compile(r"(?i)n\.?c\.?|nochord")
SIXTH = re.compile(r"(It|Ger|Gr|Fr)\+?(\d*)")
SYMBOL = re.compile(rf"{NOTE}([^/]*)(?:/{NOTE})?")
OTHER_NAMES = {"N": "bII6", "N6": "bII6", "Np6": "bII6", "N53": "bII", "N64": "bII64"}

DEGREES = {roman: degree for degree, roman in ROMAN.items()}
TRIAD_INVERSIONS = {"": 0, "5": 0, "53": 0, "6": 1, "63": 1, "64": 2}
SEVENTH_INVERSIONS = {"7": 0, "65": 1, "653": 1, "43": 2, "643": 2, "42": 3, "642": 3, "2": 3}
# By the mark after a numeral, with an m before it if the numeral is in lower case
TRIADS = {"": chords.MAJOR, "+": chords.AUGMENTED, "m": chords.MINOR, "mo": chords.DIMINISHED}
SEVENTHS = {
    "": chords.DOMINANT_SEVENTH,
    "d": chords.DOMINANT_SEVENTH,
    "M": chords.MAJOR_SEVENTH,
    "maj": chords.MAJOR_SEVENTH,
    "+": chords.AUGMENTED_SEVENTH,
    "m": chords.MINOR_SEVENTH,
    "mo": chords.DIMINISHED_SEVENTH,
    "mø": chords.HALF_DIMINISHED,
}
SUFFIXES = {quality.symbol: quality for quality in chords.QUALITIES if quality not in AUGMENTED_SIXTHS} | {
    suffix: quality
    for quality, suffixes in {
        chords.MAJOR: "M maj",
        chords.MINOR: "min mi -",
        chords.DIMINISHED: "o",
        chords.AUGMENTED: "+",
        chords.MAJOR_SEVENTH: "M7 Maj7 ma7",
        chords.MINOR_SEVENTH: "min7 mi7 -7",
        chords.HALF_DIMINISHED: "ø ø7 min7b5 -7b5",
        chords.DIMINISHED_SEVENTH: "o7",
        chords.FRENCH: "7b5",
        chords.DOMINANT_SEVENTH: "7no5",
        chords.SUSPENDED: "4",
        chords.AUGMENTED_SEVENTH: "+7 7#5",
    }.items()
    for suffix in suffixes.split()
}
OTHER_SUFFIXES = {
    "2": "add9", "add2": "add9", "madd2": "madd9", "6add9": "69", "M9": "maj9", "min9": "m9", "-9": "m9",
    "mmaj7": "mM7", "minmaj7": "mM7", "-M7": "mM7", "add6": "6", "min6": "m6", "-6": "m6",
}  # fmt: skip
BY_TONES = {frozenset(quality.tones): quality for quality in chords.QUALITIES}
ADDED_SIXTHS = {"6": chords.MINOR_SEVENTH, "m6": chords.HALF_DIMINISHED}  # C6 is Am7/C
MINOR_SEVENTH_SEMITONES = 10
MAJOR_INTERVALS = {2: 2, 4: -1, 6: 3, 7: 5, 9: 2, 11: -1, 13: 3}  # in fifths; the fourths are perfect


def parse_key(text: str) -> Key:
    """A key such as `Eb`, `f#`, `Gm` or `B flat minor`. A small letter alone means minor."""
    found = KEY.fullmatch(_plain(text))
    if not found:
        raise ParticellaError(f"{text.strip()!r} is not a key; write one such as Eb, f# or G minor.")
    letter, signs, word, mode = found.groups()
    signs += {"flat": "b", "sharp": "#", "": ""}[word.lstrip("-").lower()]
    is_minor = mode == "m" or mode.lower().startswith("min") if mode else letter.islower()
    return Key(spelling_named(letter, signs), is_minor)


def parse_chord(text: str, key: Key) -> Chord:
    """A Roman numeral in that key, such as `V65/V`, or a chord symbol, such as `Bb7/D`."""
    plain = re.sub(r"(?<=\d)[/,](?=\d)", "", _plain(text.replace(" of ", "/")))  # 6/4
    plain = re.sub(r"sus(?![24])", "sus4", plain)
    if NO_CHORD.fullmatch(plain):
        raise ParticellaError(
            "the analysis names a chord at every moment; to be rid of this one, type the chord before it."
        )
    plain = plain.replace("/o", "ø").replace("5b4", "54")  # as RomanText has them
    chord = _numeral(plain, key) or _symbol(plain)
    if chord is None:
        raise ParticellaError(
            f"{text.strip()!r} is not a chord that Particella knows; write a numeral such as ii65, viio7/V, "
            "V13 or Ger65, or a symbol such as F#m7b5, Bb7/D, G7sus4 or Cadd9."
        )
    return chord


def typed_figure_in(chord: Chord, key: Key) -> str:
    """The user's numeral for a chord, or "" if there is none or it names another chord in this key."""
    return chord.typed_figure if _numeral(_plain(chord.typed_figure), key) == chord else ""


def _plain(text: str) -> str:
    """The text in plain signs and digits, without spaces or brackets."""
    plain = SEVENTH_SIGN.sub("", unicodedata.normalize("NFKC", text).strip()).translate(PLAIN_SIGNS)
    return re.sub(r"no3add[b#]?(?=[24])", "sus", plain)  # as RomanText has it


def _numeral(text: str, key: Key) -> Chord | None:
    (name, *targets), keys = text.split("/"), [key]
    for target in reversed(targets):
        if not (found := re.fullmatch(DEGREE, "bII" if target == "N" else target)):
            return None
        keys.append(Key(_root(found[1], found[2], keys[-1]), found[2].islower()))
    chord = _simple_numeral(name, keys[-1])
    return chord and chord._replace(typed_figure=figure_through(chord, keys))


def _simple_numeral(name: str, key: Key) -> Chord | None:
    if name.lower() in ("cad64", "cad"):
        return Chord(key.tonic, chords.MINOR if key.is_minor else chords.MAJOR, 2)
    if found := SIXTH.fullmatch(name):
        return _augmented_sixth(found[1].replace("Gr", "Ger"), found[2], key)
    if not (found := NUMERAL.fullmatch(OTHER_NAMES.get(name, name))):
        return None
    signs, roman, mark, figures, added = found.groups()
    if mark in ("o", "ø"):
        roman = roman.lower()
    root, kind = _root(signs, roman, key), f"m{mark}" if roman.islower() else mark
    if added:
        return _extended(root, kind, figures, ADDITION.findall(added), key)
    if figures in ("54", "4") and not mark:
        return Chord(root, chords.SUSPENDED)
    if figures in TRIAD_INVERSIONS and mark != "ø":
        return _chord(root, TRIADS.get(kind), TRIAD_INVERSIONS[figures])
    # As in a figured bass, a plain seventh is the key's own.
    has_major_seventh = not kind and root in key.scale and root + 5 in key.scale
    quality_found = chords.MAJOR_SEVENTH if has_major_seventh else SEVENTHS.get(kind)
    return _chord(root, quality_found, SEVENTH_INVERSIONS.get(figures or "7"))


def _extended(root: int, kind: str, figures: str, additions: list[tuple[str, ...]], key: Key) -> Chord | None:
    """A triad or a seventh with more notes. Each addition is a word, a sign and a number."""
    word, sign, number = additions[0]
    if not figures and not word:  # V9 has a seventh, and V11 and V13 have a ninth too
        figures = "7"
        additions = additions if sign or number == "9" else [("", "", "9"), *additions]
    kinds, inversions = (
        (TRIADS, TRIAD_INVERSIONS) if figures in TRIAD_INVERSIONS else (SEVENTHS, SEVENTH_INVERSIONS)
    )
    if kind not in kinds or figures not in inversions:
        return None
    plain = kinds[kind]
    if plain == chords.DOMINANT_SEVENTH:
        key = key._replace(tonic=root - 1)  # it takes its notes from the key whose dominant it is

    tones = set(plain.tones)
    for word, sign, number in additions:
        major = MAJOR_INTERVALS[int(number)]
        in_key = major - 7 * key.alteration_of(root + major)
        if word == "sus":
            tones = tones - {plain.tones[1]} | {major}
        else:
            tones.add(max(in_key, major) - 7 if sign == "b" else in_key + 7 * len(sign))
    quality, inversion = BY_TONES.get(frozenset(tones)), inversions[figures]
    return Chord(root, quality, inversion) if quality and inversion < len(quality.basses) else None


def _root(signs: str, roman: str, key: Key) -> int:
    """The spelling of the note on which a numeral stands."""
    degree, alter = DEGREES[roman.upper()], signs.count("#") - signs.count("b")
    # In minor, VI and VII stand on the natural degrees; vi and vii, or a sharp, mean the raised ones.
    counts_from_natural = roman.upper() in ("VI", "VII") and (alter > 0 or (alter == 0 and roman.isupper()))
    if key.is_minor and (roman.upper() == "III" or counts_from_natural):
        alter -= 1
    return key.tonic + degree + 7 * alter


def _augmented_sixth(nation: str, figures: str, key: Key) -> Chord | None:
    quality = next(quality for quality, (name, _) in AUGMENTED_SIXTHS.items() if name == nation)
    inversions = TRIAD_INVERSIONS if quality == chords.ITALIAN else SEVENTH_INVERSIONS
    usual = 2 if quality == chords.FRENCH else 1
    inversion = usual if figures in ("", "6") else inversions.get(figures)
    return _chord(key.tonic + AUGMENTED_SIXTHS[quality][1], quality, inversion)


def _chord(root: int, quality: Quality | None, inversion: int | None) -> Chord | None:
    return None if quality is None or inversion is None else Chord(root, quality, inversion)


def _symbol(text: str) -> Chord | None:
    if not (found := SYMBOL.fullmatch(text)):
        return None
    letter, signs, suffix, bass_letter, bass_signs = found.groups()
    root = spelling_named(letter, signs)
    bass = spelling_named(bass_letter, bass_signs) if bass_letter else root
    suffix = OTHER_SUFFIXES.get(suffix, suffix)
    if letter.islower() and suffix in ("", "7"):
        suffix = f"m{suffix}"
    if suffix in ("", "m") and pitch_class_of(bass - root) == MINOR_SEVENTH_SEMITONES:
        suffix += "7"  # C/Bb is C7/Bb
    if suffix in ADDED_SIXTHS:
        chord = Chord(root + 3, ADDED_SIXTHS[suffix])
    elif suffix in SUFFIXES:
        chord = Chord(root, SUFFIXES[suffix])
    else:
        return None
    basses = chord.pitch_classes[: len(chord.quality.basses)]
    if pitch_class_of(bass) not in basses:
        raise ParticellaError(f"the bass of {text} is not one that the chord can stand on; leave it out.")
    return chord._replace(inversion=basses.index(pitch_class_of(bass)))

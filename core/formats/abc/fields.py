"""The fields of ABC that say how its notes are to be read: key, clef, metre, unit length and tempo."""

import html
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from particella.core.formats.notation.metres import ADDED_BEATS, COMMON_TIME, CUT_TIME, possible_metre
from particella.core.model.notation import Metre
from particella.core.model.spelling import Signature, signature_of, spelling_of

KEY = re.compile(r"([A-G])([#b]?) *(?i:(maj|ion|min|aeo|mix|dor|phr|lyd|loc)[a-z]*|(m)\b)?")
MODES = {"m": -3, "min": -3, "aeo": -3, "mix": -1, "dor": -2, "phr": -4, "lyd": 1, "loc": -5}  # in fifths
ACCIDENTAL = re.compile(r"(?<![a-z]{2})(\^\^?|__?|=)([A-Ga-g])(?![A-Za-z])")
CLEF = re.compile(r"(?:\b|clef=)(treble|alto|tenor|bass|perc)([1-5]?)([+-]8)?(?![a-z])")
CLEFS = {"treble": ("G", 2), "alto": ("C", 3), "tenor": ("C", 4), "bass": ("F", 4), "perc": ("percussion", 3)}
OPTION = re.compile(r'\b([a-z]+)=("[^"]*"|\S*)')
METRE = re.compile(rf"\(?({ADDED_BEATS})\)? */ *([0-9]{{1,3}})")
METRE_SIGNS = {"C": COMMON_TIME, "C|": CUT_TIME}
FRACTION = re.compile(r"([1-9][0-9]{0,2}) */ *([1-9][0-9]{0,2})")
ACCENTS = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", '"': "\u0308", "c": "\u0327"}
ESCAPE = re.compile(r"""\\(?:([`'^~"c])([A-Za-z])|(ss)|([%&\\]))""")


class VoiceSettings(NamedTuple):
    """What is in force for a voice."""

    metre: Metre | None = None
    unit: Fraction | None = None  # of a whole note
    signature: Signature = signature_of(0)
    is_minor: bool = False
    clef: tuple[str, int, int] = ("G", 2, 0)  # sign, line and octave
    octave: int = 0  # the notes are meant so many octaves above their letters
    transposition: int = 0  # semitones
    name: str = ""
    short_name: str = ""
    program: int | None = None
    accidentals_reach: str = "pitch"  # every octave, or only their own "octave", or "not" beyond their note

    @property
    def unit_length(self) -> Fraction:
        is_short = self.metre is not None and 4 * self.metre.beats < 3 * self.metre.unit
        return self.unit or Fraction(1, 16 if is_short else 8)


def with_field(settings: VoiceSettings, letter: str, text: str) -> VoiceSettings:
    if letter == "M":
        return settings._replace(metre=_metre(text))
    if letter == "L":
        return settings._replace(unit=Fraction(1) if text == "1" else fraction_in(text) or settings.unit)
    if letter == "K":
        return _with_options(_with_key(settings, text), text)
    if letter == "V":
        return _with_options(settings, text.partition(" ")[2])
    if letter == "I":
        if program := re.match(r"MIDI[ =]+program +(?:[0-9]+ +)?([0-9]{1,3})\b", text):
            return settings._replace(program=int(program[1]) % 128)
        if text.startswith("MIDI nobarlines"):
            return settings._replace(accidentals_reach="not")
        if reach := re.match(r"propagate-accidentals +(not|octave|pitch)", text):
            return settings._replace(accidentals_reach=reach[1])
    return settings


def fraction_in(text: str) -> Fraction:
    """The sum of the fractions, as in a tempo's "1/4 1/8"."""
    return sum((Fraction(int(above), int(below)) for above, below in FRACTION.findall(text)[:4]), Fraction(0))


def plain_text(text: str) -> str:
    r"""The text as it is printed.

    >>> plain_text(r"Bourr\'ee &amp; Gigue")
    'Bourrée & Gigue'
    """
    text = ESCAPE.sub(lambda one: one[2] + ACCENTS[one[1]] if one[1] else one[4] or "ß", text)
    return unicodedata.normalize("NFC", html.unescape(text)).strip()


def _metre(text: str) -> Metre | None:
    if match := METRE.match(text):
        beats, unit = sum(map(int, match[1].split("+"))), int(match[2])
        return possible_metre(beats, unit)
    return METRE_SIGNS.get(text.upper())


def _with_key(settings: VoiceSettings, text: str) -> VoiceSettings:
    """A tonic and mode, then any accidentals that differ from it, or after "exp" that replace it."""
    signature, is_minor = settings.signature, settings.is_minor
    if key := KEY.match(text):
        mode = MODES.get((key[3] or key[4] or "").lower(), 0)
        tonic = spelling_of(key[1], {"#": 1, "b": -1, "": 0}[key[2]])
        signature, is_minor = signature_of(0 if " exp" in text else tonic + mode), mode == MODES["min"]
    elif text.startswith(("HP", "Hp")):  # the Highland pipes
        signature, is_minor = signature_of(2), False
    elif text.startswith("none") or not text:
        signature, is_minor = signature_of(0), False
    extra = {letter.upper(): alter_of(signs) for signs, letter in ACCIDENTAL.findall(OPTION.sub("", text))}
    return settings._replace(signature=signature | extra, is_minor=is_minor)


def alter_of(accidental: str) -> int:
    return accidental.count("^") - accidental.count("_")


def _with_options(settings: VoiceSettings, text: str) -> VoiceSettings:
    if clef := CLEF.search(re.sub(r'"[^"]*"|\b(name|nm|snm|sname|subname)=\w+', "", text)):
        sign, line = CLEFS[clef[1]]
        settings = settings._replace(clef=(sign, int(clef[2] or line), int(clef[3] or 0) // 8))
    for name, quoted in OPTION.findall(text):
        value = quoted.strip('"')
        if name in ("name", "nm"):
            settings = settings._replace(name=plain_text(value))
        elif name in ("subname", "sname", "snm"):
            settings = settings._replace(short_name=plain_text(value))
        elif name == "octave" and re.fullmatch(r"[+-]?[0-9]", value):
            settings = settings._replace(octave=int(value))
        elif name in ("transpose", "t") and re.fullmatch(r"[+-]?[0-9]{1,2}", value):
            settings = settings._replace(transposition=int(value))
    return settings

"""A line of music in ABC, sign by sign."""

import re
from collections.abc import Iterator

from particella.core.formats.abc.chords import LENGTH, NOTE, ChordReader
from particella.core.formats.abc.fields import plain_text
from particella.core.formats.notation.signposts import passes_named, with_signpost
from particella.core.model.directions import Line, LineKind, Place, Style, Syllable, Words
from particella.core.model.notation import Symbol
from particella.core.model.signs import Drawn, Sign

TOKENS = {
    "note": NOTE.pattern,
    "space": r"\s+",
    "field": r"\[[A-Za-z]:[^\]|]{0,500}\|?\]",
    "barline": r":{0,9}(?:\[?\|[|\]]{0,9}|::):{0,9}|:\]",
    "ending": r"(?:\[|(?<=[|:]))[0-9][0-9,-]{0,20}\.?",
    "chord": rf"\[[^\[\]|]{{1,300}}\]{LENGTH}|\+(?!f+\+)(?:[_^=A-Ga-g,'0-9/ ]){{2,99}}\+",
    "rest": rf"[zx]{LENGTH}",
    "long_rest": r"[ZX][0-9]{0,3}",
    "tuplet": r"\([2-9][0-9]?(?::[0-9]{0,2}){0,2}",
    "broken": r">{1,3}|<{1,3}",
    "words": r'"(?:\\.|[^"\\]){0,500}"',
    "decoration": r"![^!|\s\[\]:]{1,30}!|\+[^+|\s]{1,30}\+|[.~H-Wh-w]",
    "grace": r"\{/?|\}",
    "joint": r"[-()&]",
    "layout": r"y[0-9]*|[`$\\!*\]\x1a]",
    "unknown": r".",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in TOKENS.items()))
SIGNS = {
    ".": Sign.STACCATO, "wedge": Sign.STACCATISSIMO, "tenuto": Sign.TENUTO, "marcato": Sign.MARCATO,
    "arpeggio": Sign.ARPEGGIO, "invertedturn": Sign.INVERTED_TURN,
    **dict.fromkeys(("L", ">", "accent", "emphasis"), Sign.ACCENT),
    **dict.fromkeys(("H", "fermata", "invertedfermata"), Sign.FERMATA),
    **dict.fromkeys(("T", "trill"), Sign.TRILL),
    **dict.fromkeys(("~", "roll", "turn"), Sign.TURN),
    **dict.fromkeys(("M", "mordent", "lowermordent"), Sign.LOWER_MORDENT),
    **dict.fromkeys(("P", "pralltriller", "uppermordent"), Sign.UPPER_MORDENT),
}  # fmt: skip
SIGNPOSTS = {
    "fine": "Fine", "D.C.": "D.C.", "D.S.": "D.S.", "dacapo": "Da Capo", "dacoda": "To Coda",
    "D.C.alfine": "D.C. al Fine", "D.S.alfine": "D.S. al Fine", "D.C.alcoda": "D.C. al Coda",
    "D.S.alcoda": "D.S. al Coda",
}  # fmt: skip
HAIRPINS = dict.fromkeys(("<", "crescendo"), LineKind.CRESCENDO)
HAIRPINS |= dict.fromkeys((">", "diminuendo"), LineKind.DIMINUENDO)
DYNAMIC = re.compile(r"p+|f+|m[pf]|s?f[zp]?")
SYLLABLE = re.compile(r"(?:\\-|[^\s_*|-])+-?|[_*|-]")
UNKNOWN = "something that is not ABC was left out."


class Music:
    """Reads the lines of one voice."""

    def __init__(self, chords: ChordReader, coda_signs: set[int]) -> None:
        self.chords, self.voice, self._draft = chords, chords.voice, chords.voice.draft
        self._coda_signs = coda_signs
        self._hairpin_start: Place | None = None
        self._verse, self._sung = 0, list[int]()

    def read(self, kind: str, text: str) -> None:
        chords = self.chords
        match kind:
            case "note" | "chord":
                length = text.partition("]")[2]
                if notes := NOTE.findall(re.sub(r'![^!]*!|"[^"]*"', "", text) if kind == "chord" else text):
                    chords.add(notes, length)
            case "rest":
                chords.add([], text[1:], Drawn.REST | (Drawn.HIDDEN if text[0] == "x" else 0))
            case "space":
                chords.end_beam()
            case "barline":
                self._barline(text)
            case "ending":
                chords.end_bar()
                self.voice.endings = passes_named(text)
            case "long_rest":
                self._long_rest(int(text[1:] or 1))
            case "tuplet":
                chords.start_tuplet(text)
            case "broken":
                chords.break_rhythm(text)
            case "grace":
                chords.grace = {"{": Sign.GRACE, "{/": Sign.GRACE | Sign.SLASH, "}": 0}[text]
            case "decoration":
                self._decoration(text.strip("!+"))
            case "words":
                self._words(text[1:-1])
            case "joint":
                self._joint(text)
            case "unknown" if self._draft.bars:
                self._draft.warn_of_bar(min(self.voice.bar, len(self._draft.bars) - 1), UNKNOWN)

    def read_lyrics(self, text: str) -> None:
        """A syllable for each note since the last lyrics; if there is none, another verse for those."""
        if self.chords.sung:
            self._sung, self.chords.sung, self._verse = self.chords.sung, [], 0
        self._verse += 1
        symbols, place = self._draft.symbols, 0
        for piece in SYLLABLE.findall(text):
            if piece == "|":
                bar = symbols[self._sung[place - 1]].bar if 0 < place < len(self._sung) else -1
                while place < len(self._sung) and symbols[self._sung[place]].bar == bar:
                    place += 1
                continue
            if piece not in "_*-" and place < len(self._sung):
                words = plain_text(piece.removesuffix("-").replace("\\-", "-").replace("~", " "))
                self._draft.directions.append(
                    Syllable(self._sung[place], self._verse, words, piece[-1] == "-")
                )
            place += 1

    def _barline(self, text: str) -> None:
        voice, bars = self.voice, self._draft.bars
        self.chords.end_bar()
        style = "final" if text.endswith("]") else "double" if "||" in text or "[" in text else ""
        if voice.bar > voice.first_bar and (text[0] == ":" or style):
            bar = bars[voice.bar - 1]
            bars[voice.bar - 1] = bar._replace(passes=2) if text[0] == ":" else bar._replace(barline=style)
        voice.starts_repeat = voice.starts_repeat or text[-1] == ":"
        if text != "|":
            voice.endings = ()

    def _long_rest(self, bars: int) -> None:
        voice = self.voice
        for count in range(bars):
            if count:
                self.chords.end_bar()
            voice.begin()
            rest = Symbol(voice.bar, 0, 0, voice.staff, voice.layer, drawn=Drawn.REST | Drawn.BAR_REST)
            self._draft.symbols.append(rest)
        self._draft.check(0, 1)

    def _joint(self, sign: str) -> None:
        if sign == "-":
            self.chords.tie()
        elif sign == "(":
            self.chords.slurs.append(None)
        elif sign == ")":
            self.chords.end_slur()
        else:  # & goes back to the bar line, in another layer
            self.chords.end_beam()
            self.voice.offset, self.voice.layer = 0, min(self.voice.layer + 1, 127)

    def _decoration(self, name: str) -> None:
        voice = self.voice
        self.chords.signs |= SIGNS.get(name, 0)
        if name in ("S", "segno"):
            voice.has_segno = True
        elif name in ("O", "coda"):
            self._coda_signs.add(voice.bar + voice.has_begun_bar)
        elif name in SIGNPOSTS:
            self._words("^" + SIGNPOSTS[name])
        elif len(name) > 1 and name[:-1] in HAIRPINS and name[-1] in "()":
            if name[-1] == ")" and self._hairpin_start and self._hairpin_start < voice.place:
                voice.waiting.append(Line(self._hairpin_start, voice.place, 0, HAIRPINS[name[:-1]]))
            self._hairpin_start = voice.place if name[-1] == "(" else None
        elif DYNAMIC.fullmatch(name):
            voice.waiting.append(Words(voice.place, 0, name, Style.DYNAMIC, is_below=True))

    def _words(self, quoted: str) -> None:
        """An annotation or a chord's name, which is printed and not played."""
        if text := plain_text(quoted.lstrip("^_<>@")):
            self.voice.waiting.append(Words(self.voice.place, 0, text, is_below=quoted[0] == "_"))

    def finish(self) -> None:
        """Put the voice's words and hairpins on its staff. Any after the last bar line go in the last bar."""
        voice, bars = self.voice, self._draft.bars
        self.chords.end_bar()
        for sign in voice.waiting if voice.staff >= 0 else ():
            if sign.place.bar >= voice.bar:
                sign = sign._replace(place=Place(voice.bar - 1, 0))
            self._draft.directions.append(sign._replace(staff=voice.staff))
            if isinstance(sign, Words):
                bars[sign.place.bar] = with_signpost(bars[sign.place.bar], sign.text)


def tokens_of(line: str) -> Iterator[tuple[str, str]]:
    """Each sign's kind and text."""
    return ((match.lastgroup or "", match[0]) for match in TOKEN.finditer(line))

"""A `<note>` for each symbol. Its id is "n" and the symbol's index; that of its tie has "t" instead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from particella.core.formats.musicxml.vocabulary import (
    ACCIDENTALS,
    ARTICULATIONS,
    ORNAMENTS,
    STEMS,
    TYPE_NAMES,
)
from particella.core.formats.musicxml.writing.markup import REMOVED_GREY, element, span_numbers, wrapped
from particella.core.formats.musicxml.writing.pitches import WrittenPitch, written_pitches
from particella.core.model.directions import Fingering, Slur, Syllable
from particella.core.model.notation import QUARTER, Notation, Symbol, as_rows
from particella.core.model.signs import Drawn, Sign
from particella.core.model.spelling import letter_and_octave

ACCIDENTAL_NAMES = {alter: name for name, alter in ACCIDENTALS.items()} | {
    -3: "triple-flat",
    3: "triple-sharp",
}
SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}
TIE_ENDS = {"stop": Drawn.TIE_STOP, "start": Drawn.TIE_START}
GREY = f' color="{REMOVED_GREY}"'
MOST_BEAMS = MOST_SLASHES = 8


class NoteWriter:
    """Knows what each note's element needs from the notes and directions around it."""

    def __init__(self, notation: Notation) -> None:
        self.symbols = as_rows(notation.symbols)
        self._pitches = written_pitches(notation)
        self._beams = dict(_beams(self.symbols))
        self._lyrics = _lyrics(notation, self.symbols)
        self._notations = _slurs(notation, self.symbols)
        for fingering in notation.all_of(Fingering):
            self._notations[fingering.symbol] += wrapped("technical", element("fingering", fingering.text))

    def note(self, index: int, grains: int, voice: int, staff: int, part_id: str) -> str:
        """The <note> of a symbol.

        `grains` make one division. `voice` and `staff` are numbered within the part.
        """
        symbol = self.symbols[index]
        length, drawn = symbol.length, symbol.drawn
        grey = GREY if drawn & Drawn.GREY else ""
        body, marks = _body(
            length, symbol[5:], self._pitches.get(index), length // grains, voice, staff, part_id
        )
        if drawn & Drawn.TIE_START:
            marks += f'<tied type="start" id="t{index}"{grey}/>'
        if index in self._notations:
            marks += self._notations[index]
        notations = f"<notations>{marks}</notations>" if marks else ""
        beams, lyrics = self._beams.get(index, ""), self._lyrics.get(index, "")
        return f'<note id="n{index}"{grey}{body}{beams}{notations}{lyrics}</note>'


@lru_cache(maxsize=2**14)
def _body(
    length: int,
    look: tuple[int, ...],
    pitch: WrittenPitch | None,
    duration: int,
    voice: int,
    staff: int,
    part_id: str,
) -> tuple[str, str]:
    """A note up to its staff, and its own notations. Most notes are like an earlier one.

    `look` holds the symbol's fields from its pitch on.
    """
    symbol = Symbol(0, 0, length, 0, 0, *look)
    drawn, signs = symbol.drawn, symbol.signs
    grey = GREY if drawn & Drawn.GREY else ""
    parts = [' print-object="no">' if drawn & Drawn.HIDDEN else ">"]
    if not length:
        parts.append('<grace slash="yes"/>' if signs & Sign.SLASH else "<grace/>")
    if drawn & Drawn.CUE:
        parts.append("<cue/>")
    if drawn & Drawn.IN_CHORD:
        parts.append("<chord/>")
    parts.append(_sound(symbol, pitch))
    if length:
        parts.append(f"<duration>{duration}</duration>")
    if not drawn & Drawn.CUE:
        parts += [f'<tie type="{end}"/>' for end, bit in TIE_ENDS.items() if drawn & bit]
    if pitch is None and not drawn & Drawn.REST:
        parts.append(f'<instrument id="{part_id}-{symbol.pitch}"/>')
    parts.append(f"<voice>{voice}</voice>")
    if not drawn & Drawn.BAR_REST:
        size = ' size="cue"' if signs & Sign.SMALL and length else ""
        parts.append(f"<type{size}>{TYPE_NAMES[symbol.value + 3]}</type>" + "<dot/>" * symbol.dots)
    if pitch and pitch.has_accidental and pitch.alter in ACCIDENTAL_NAMES:
        parts.append(f"<accidental{grey}>{ACCIDENTAL_NAMES[pitch.alter]}</accidental>")
    if symbol.tuplet_actual != symbol.tuplet_normal:
        ratio = element("actual-notes", symbol.tuplet_actual) + element("normal-notes", symbol.tuplet_normal)
        parts.append(wrapped("time-modification", ratio))
    parts += [f"<stem{grey}>{name}</stem>" for name, bit in STEMS.items() if drawn & bit]
    if drawn & (Drawn.CROSS_HEAD | Drawn.GREY) and not drawn & Drawn.REST:
        parts.append(element("notehead", "x" if drawn & Drawn.CROSS_HEAD else "normal", grey))
    parts.append(f"<staff>{staff}</staff>")
    return "".join(parts), _signs(signs, drawn, min(symbol.slashes, MOST_SLASHES))


def _sound(symbol: Symbol, pitch: WrittenPitch | None) -> str:
    if symbol.drawn & Drawn.REST:
        return '<rest measure="yes"/>' if symbol.drawn & Drawn.BAR_REST else "<rest/>"
    if pitch:
        alter = f"<alter>{pitch.alter}</alter>" if pitch.alter else ""
        return f"<pitch><step>{pitch.letter}</step>{alter}<octave>{max(pitch.octave, 0)}</octave></pitch>"
    letter, octave = letter_and_octave(min(max(symbol.drum_step, -28), 41))  # octaves 0 to 9
    return wrapped("unpitched", element("display-step", letter) + element("display-octave", octave))


@cache
def _signs(signs: int, drawn: int, slashes: int) -> str:
    marks = '<tied type="stop"/>' if drawn & Drawn.TIE_STOP else ""
    if drawn & Drawn.IN_CHORD:  # the chord's first note has these
        signs &= ~(Sign.FERMATA | sum(ARTICULATIONS.values()))
    if drawn & Drawn.TUPLET_START:
        unmarked = ' bracket="no" show-number="none"' if drawn & Drawn.TUPLET_UNMARKED else ""
        marks += f'<tuplet type="start"{unmarked}/>'
    if drawn & Drawn.TUPLET_STOP:
        marks += '<tuplet type="stop"/>'
    # MuseScore 3 loses the rest of the piece unless white space follows a mordent.
    ornaments = "".join(f"<{name}/> " for name, bit in ORNAMENTS.items() if signs & bit)
    if slashes:
        kind = "start" if signs & Sign.TREMOLO_FIRST else "stop" if signs & Sign.TREMOLO_SECOND else "single"
        ornaments += element("tremolo", slashes, f' type="{kind}"')
    marks += wrapped("ornaments", ornaments)
    marks += wrapped(
        "articulations", "".join(f"<{name}/>" for name, bit in ARTICULATIONS.items() if signs & bit)
    )
    if signs & Sign.FERMATA:
        marks += "<fermata/>"
    if signs & Sign.ARPEGGIO:
        marks += "<arpeggiate/>"
    return marks


def _beams(symbols: Sequence[Symbol]) -> Iterator[tuple[int, str]]:
    """The `<beam>` elements of each beamed note. Grace notes have beams of their own."""
    open_groups: dict[bool, list[int]] = {}
    for index, symbol in enumerate(symbols):
        if symbol.drawn & (Drawn.IN_CHORD | Drawn.REST):
            continue
        is_grace = not symbol.length
        if symbol.drawn & Drawn.BEAM_START:
            open_groups[is_grace] = []
        if is_grace in open_groups:
            open_groups[is_grace].append(index)
            if symbol.drawn & Drawn.BEAM_STOP:
                group = open_groups.pop(is_grace)
                counts = tuple(min(symbols[member].value - QUARTER, MOST_BEAMS) for member in group)
                yield from zip(group, _beam_elements(counts), strict=True)


@cache
def _beam_elements(counts: tuple[int, ...]) -> list[str]:
    """For a group whose notes have so many beams each."""
    elements = []
    for before, own, after in zip((0, *counts), counts, (*counts[1:], 0), strict=False):
        hook = "backward hook" if before else "forward hook"
        kinds = {(True, True): "continue", (False, True): "begin", (True, False): "end", (False, False): hook}
        levels = range(1, own + 1)
        elements.append(
            "".join(element("beam", kinds[before >= n, after >= n], f' number="{n}"') for n in levels)
        )
    return elements


def _slurs(notation: Notation, symbols: Sequence[Symbol]) -> dict[int, str]:
    """The `<slur>` elements of each note. A slur's id holds the indices of its ends, as in "s4-9"."""
    by_part: dict[int, list[Slur]] = defaultdict(list)
    for slur in dict.fromkeys(notation.all_of(Slur)):
        by_part[notation.staves[symbols[slur.symbol].staff].part].append(slur)
    found: dict[int, str] = defaultdict(str)
    for slurs in by_part.values():
        numbers = span_numbers([(min(slur), max(slur)) for slur in slurs])
        for (first, last), number in zip(slurs, numbers, strict=True):
            found[first] += f'<slur type="start" number="{number}" id="s{first}-{last}"/>'
            found[last] = f'<slur type="stop" number="{number}"/>{found[last]}'
    return found


def _lyrics(notation: Notation, symbols: Sequence[Symbol]) -> dict[int, str]:
    found: dict[int, str] = defaultdict(str)
    word_goes_on: dict[tuple[int, int], bool] = {}
    for syllable in sorted(notation.all_of(Syllable)):
        line = symbols[syllable.symbol].staff, syllable.verse
        syllabic = element("syllabic", SYLLABIC[word_goes_on.get(line, False), syllable.has_hyphen])
        text = element("text", syllable.text)
        found[syllable.symbol] += f'<lyric number="{syllable.verse}">{syllabic}{text}</lyric>'
        word_goes_on[line] = syllable.has_hyphen
    return found

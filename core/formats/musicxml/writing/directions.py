"""The elements for what stands between the notes: clefs, keys, words, lines, bar lines and jumps."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from particella.core.formats.musicxml.vocabulary import BAR_STYLES, TYPE_NAMES, WEDGES
from particella.core.formats.musicxml.writing.markup import MOST_NUMBERS, element, span_numbers, wrapped
from particella.core.formats.notation.signposts import with_signpost
from particella.core.model.directions import (
    Annotation,
    Clef,
    Instrument,
    Key,
    Line,
    LineKind,
    Metronome,
    Place,
    Style,
    Tempo,
    Transposition,
    Words,
)
from particella.core.model.notation import Jump, Metre, Notation, WrittenBar

DYNAMICS = re.compile(r"p{1,6}|f{1,6}|m[pf]|sf(p|pp|z|zp|fz)?|f[pz]|rfz?|pf|n")
WEDGE_NAMES = {kind: name for name, kind in WEDGES.items()}
BAR_STYLE_NAMES = {style: name for name, style in BAR_STYLES.items()}
NEXT_TYPE = "</direction-type><direction-type>"
HARD_SPACE = "\N{NO-BREAK SPACE}"
UPRIGHT = ' font-style="normal"'
FONTS = {Style.PLAIN: ' font-style="italic"', Style.TEMPO: f'{UPRIGHT} font-weight="bold"'}
ABOVE, BELOW = ' placement="above"', ' placement="below"'


class Mark(NamedTuple):
    """A `<direction>` or a `<harmony>` that still lacks its offset and its staff."""

    place: Place
    staff: int
    opening: str
    closing: str = "</direction>"


def marks_of(notation: Notation) -> Iterator[Mark]:
    """All the printed marks. Where marks share a place, the earlier is set nearer to the staff."""
    annotations = notation.all_of(Annotation)
    for place, text, row in annotations:
        if not row:
            yield _mark(place, 0, element("words", text, UPRIGHT))
    yield from _lines(notation)
    yield from _words_and_metronomes(notation)
    for index, (place, text, row) in enumerate(annotations):
        if row:
            figure = element("function", text) + '<kind text="">other</kind>'
            yield Mark(
                place, len(notation.staves) - 1, f'<harmony id="h{index}"{BELOW}>{figure}', "</harmony>"
            )
    yield from _jumps(notation)


def sounds_of(notation: Notation, part_ids: Sequence[str]) -> Iterator[Mark]:
    """The unprinted changes of tempo and instrument, as `<sound>` elements that lack their offset."""
    printed = {one.place for one in notation.all_of(Metronome)}
    for tempo in notation.all_of(Tempo):
        if tempo.place not in printed:
            yield Mark(tempo.place, 0, f"<sound {_speed(tempo)}>", "</sound>")
    for place, staff, program in notation.all_of(Instrument):
        if not notation.staves[staff].is_drum:
            change = element("midi-program", program % 128 + 1)
            sound = f'<sound><midi-instrument id="{part_ids[staff]}-I">{change}</midi-instrument>'
            yield Mark(place, staff, sound, "</sound>")


def setting_element(setting: Clef | Key | Transposition, number: str) -> str:
    """A <clef>, <key> or <transpose>.

    `number` is the attribute that names a staff, or "" for all of the part's.
    """
    match setting:
        case Clef(_, _, sign, line, octave):
            inside = element("sign", sign) + (element("line", line) if sign != "percussion" else "")
            return f"<clef{number}>{inside}{element('clef-octave-change', octave) if octave else ''}</clef>"
        case Key(_, _, fifths, is_minor):
            mode = element("mode", "minor") if is_minor else ""
            return f"<key{number}>{element('fifths', fifths)}{mode}</key>"
        case Transposition(_, _, steps, semitones):
            octaves = int(semitones / 12)
            inside = element("diatonic", steps - 7 * octaves) + element("chromatic", semitones - 12 * octaves)
            inside += element("octave-change", octaves) if octaves else ""
            return f"<transpose{number}>{inside}</transpose>"


def time_element(metre: Metre | None) -> str:
    if metre is None:
        return "<time><senza-misura/></time>"
    sign = f' symbol="{metre.sign}"' if metre.sign else ""
    return f"<time{sign}>{element('beats', metre.beats)}{element('beat-type', metre.unit)}</time>"


def bar_lines(bars: Sequence[WrittenBar], index: int) -> tuple[str, str]:
    """The `<barline>` elements that open and close a bar."""
    bar = bars[index]
    passes = ", ".join(map(str, bar.endings))
    left = right = ""
    if bar.endings and (index == 0 or bars[index - 1].endings != bar.endings):
        left = f'<ending number="{passes}" type="start">{passes}.</ending>'
    if bar.starts_repeat:
        left = f'{element("bar-style", "heavy-light")}{left}<repeat direction="forward"/>'
    if style := "final" if bar.passes > 1 else bar.barline:
        right = element("bar-style", BAR_STYLE_NAMES[style])
    if bar.endings and (index + 1 == len(bars) or bars[index + 1].endings != bar.endings):
        right += f'<ending number="{passes}" type="{"stop" if bar.passes > 1 else "discontinue"}"/>'
    if bar.passes > 1:
        times = f' times="{bar.passes}"' if bar.passes > 2 else ""
        right += f'<repeat direction="backward"{times}/>'
    return (
        left and f'<barline location="left">{left}</barline>',
        right and f'<barline location="right">{right}</barline>',
    )


def is_signpost(text: str) -> bool:
    """Whether these words are a "Fine", a "D.C." or their like."""
    return with_signpost(WrittenBar(), text) != WrittenBar()


def _mark(place: Place, staff: int, inside: str, is_below: bool = False, sound: str = "") -> Mark:
    opening = f"<direction{BELOW if is_below else ABOVE}><direction-type>{inside}</direction-type>"
    return Mark(place, staff, opening, f"<sound {sound}/></direction>" if sound else "</direction>")


def _words_and_metronomes(notation: Notation) -> Iterator[Mark]:
    """A tempo and its metronome mark share a direction, as "p" and "dolce" do, so that they share a line."""
    together: dict[tuple[Place, int, bool], list[Words]] = defaultdict(list)
    for words in notation.all_of(Words):
        together[words.place, words.staff, words.is_below].append(words)
    metronomes = {one.place: _metronome(one) for one in notation.all_of(Metronome)}
    # A tempo goes inside its metronome mark. Beside it, MuseScore would print it as a second one.
    speeds = {tempo.place: _speed(tempo) for tempo in notation.all_of(Tempo)}
    for (place, staff, is_below), group in together.items():
        plain = [words.text for words in group if words.style is Style.PLAIN]
        for words in group:
            if words.style not in (Style.PLAIN, Style.DYNAMIC):
                inside, sound = [_words(words.text, words.style)], ""
                if words.style is Style.TEMPO and place in metronomes:
                    inside = [_words(words.text + HARD_SPACE, words.style), metronomes.pop(place)]
                    sound = speeds.get(place, "")
                yield _mark(place, staff, NEXT_TYPE.join(inside), is_below, sound)
        if dynamics := [words.text for words in group if words.style is Style.DYNAMIC]:
            beside = [_words(HARD_SPACE + plain.pop(0), Style.PLAIN)] if plain else []
            yield _mark(place, staff, NEXT_TYPE.join([_dynamics(dynamics), *beside]), is_below)
        yield from (_mark(place, staff, _words(text, Style.PLAIN), is_below) for text in plain)
    yield from (_mark(place, 0, inside, sound=speeds.get(place, "")) for place, inside in metronomes.items())


def _speed(tempo: Tempo) -> str:
    return f'tempo="{tempo.quarters_per_minute:.4f}"'


def _metronome(mark: Metronome) -> str:
    beat = element("beat-unit", TYPE_NAMES[min(max(mark.value, -3), 10) + 3]) + "<beat-unit-dot/>" * mark.dots
    return wrapped("metronome", beat + element("per-minute", f"{mark.per_minute:g}"))


def _dynamics(texts: list[str]) -> str:
    """One mark for all. As marks of their own, "più" and "p" would be printed over each other."""
    marks = (f"<{text}/>" if DYNAMICS.fullmatch(text) else element("other-dynamics", text) for text in texts)
    return wrapped("dynamics", "".join(dict.fromkeys(marks)))


def _words(text: str, style: Style) -> str:
    return element("rehearsal", text) if style is Style.REHEARSAL else element("words", text, FONTS[style])


def _lines(notation: Notation) -> list[Mark]:
    by_staff: dict[int, list[Line]] = defaultdict(list)
    for line in notation.all_of(Line):
        by_staff[line.staff].append(line)
    starts, stops = [], []
    for staff, lines in by_staff.items():
        # The staves of a part share its numbers, and each is written whole before the next.
        above = sum(other.part == notation.staves[staff].part for other in notation.staves[:staff])
        for line, own in zip(lines, span_numbers([(line.place, line.end) for line in lines]), strict=True):
            start, stop = _line_ends(line, f' number="{(3 * above + own - 1) % MOST_NUMBERS + 1}"')
            starts.append(_mark(line.place, staff, start, line.is_below))
            stops.append(_mark(line.end, staff, stop, line.is_below))
    return stops + starts


def _line_ends(line: Line, number: str) -> tuple[str, str]:
    if line.kind is LineKind.PEDAL:
        return '<pedal type="start" line="no"/>', '<pedal type="stop" line="no"/>'
    if line.kind is LineKind.BRACKET:
        words = line.text and element("words", line.text, UPRIGHT) + "</direction-type><direction-type>"
        hook = "none" if words else "down"
        return (
            f'{words}<bracket type="start"{number} line-end="{hook}" line-type="solid"/>',
            f'<bracket type="stop"{number} line-end="down"/>',
        )
    if line.kind is LineKind.OTTAVA:
        rest = f' size="{7 * abs(line.octaves) + 1}"{number}/>'
        return (
            f'<octave-shift type="{"down" if line.octaves > 0 else "up"}"{rest}',
            f'<octave-shift type="stop"{rest}',
        )
    return f'<wedge type="{WEDGE_NAMES[line.kind]}"{number}/>', f'<wedge type="stop"{number}/>'


def _jumps(notation: Notation) -> Iterator[Mark]:
    """The signs of a da capo and its like. Their usual words are printed unless the bar has its own."""
    worded = {words.place.bar for words in notation.all_of(Words) if is_signpost(words.text)}
    for index, bar in enumerate(notation.bars):
        if bar.has_segno:
            yield _mark(Place(index, 0), 0, "<segno/>", sound='segno="segno"')
        if bar.starts_coda:
            yield _mark(Place(index, 0), 0, "<coda/>", sound='coda="coda"')
        for is_here, text, sound in (
            (bar.to_coda, "To Coda", 'tocoda="coda"'),
            (bar.is_fine, "Fine", 'fine="yes"'),
            (bar.jump is Jump.DA_CAPO, "D.C.", 'dacapo="yes"'),
            (bar.jump is Jump.DAL_SEGNO, "D.S.", 'dalsegno="segno"'),
        ):
            if is_here:
                words = element(
                    "words", "" if index in worded else text, ' font-style="italic" justify="right"'
                )
                yield _mark(Place(index, bar.length), 0, words, sound=sound)

"""Tidy notation loaded into Verovio, by way of our MusicXML. These functions run in Verovio's process.

Its import misreads a few things, which are put right in its own format, MEI.
"""

import re
from collections.abc import Mapping
from typing import Any

from particella.core.engraving.verovio_process import loaded_toolkit
from particella.core.engraving.verovio_ties import (
    open_ties,
    ties_between_layers,
    with_crossing_ties,
    with_open_ties,
)
from particella.core.formats.musicxml.writing.markup import element
from particella.core.formats.musicxml.writing.pitches import written_pitches
from particella.core.model.directions import Annotation, Key, Line, Transposition
from particella.core.model.notation import Notation
from particella.core.model.signs import Drawn

NOTE = re.compile(r'<note xml:id="n(\d+)"[^>]*? oct="\d+"[^>]*>')
OCTAVES = re.compile(r' oct(\.ges)?="\d+"')
BEFORE_A_MEASURE = re.compile("(?=<measure )")
KEYS = re.compile(r"<staffGrp\b.*</staffGrp>|<keySig\b[^>]*/>", re.DOTALL)
FIGURE = re.compile(r"<harm ([^>]*?) ?/>")
STAFF_DEFINITION = re.compile(r"<staffDef [^>]*>")
TRANSPOSITION = re.compile(r' trans\.\w+="[^"]*"')
STAFFLESS_BRACKET = re.compile(r"<bracketSpan (?![^>]*staff=)")
FIGURE_ID = re.compile(r'<harmony id="h(\d+)"')


def loaded_notation(
    notation: Notation, musicxml: str, options: Mapping[str, object], shows_ends: bool
) -> Any:
    """A toolkit that holds the notation, of which `musicxml` is the document.

    `shows_ends` says that its first or its last bar will be seen.
    """
    has_ottavas = any(line.octaves for line in notation.all_of(Line))
    has_figures = any(annotation.row for annotation in notation.all_of(Annotation))
    if (
        has_ottavas
        or has_figures
        or _uneven_key_changes(notation)
        or ties_between_layers(notation)
        or (shows_ends and any(open_ties(notation)))
    ):
        return loaded_toolkit(as_mei(notation, musicxml), {**options, "inputFrom": "mei", "xmlIdSeed": 2})
    return loaded_toolkit(musicxml, {**options, "inputFrom": "musicxml"})


def as_mei(notation: Notation, musicxml: str) -> str:
    mei: str = loaded_toolkit(musicxml, {"inputFrom": "musicxml", "breaks": "none"}).getMEI()
    mei = _with_figures(mei, notation, musicxml)
    # Verovio gives no staff to a label's bracket that starts during a note, and then does not draw it.
    mei = STAFFLESS_BRACKET.sub('<bracketSpan staff="1" ', mei)
    for mend in (
        _with_right_octaves,
        with_crossing_ties,
        with_open_ties,
        _with_own_keys,
        _with_transpositions,
    ):
        mei = mend(mei, notation)
    return mei


def _with_right_octaves(mei: str, notation: Notation) -> str:
    """Verovio applies an ottava in the order of the file, and so to the wrong notes of a second layer."""
    if not any(line.octaves for line in notation.all_of(Line)):
        return mei
    pitches = written_pitches(notation)

    def mended(note: re.Match[str]) -> str:
        pitch = pitches.get(int(note[1]))
        if pitch is None:
            return note[0]
        octaves = f' oct="{pitch.octave - pitch.ottava}"' + (
            f' oct.ges="{pitch.octave}"' if pitch.ottava else ""
        )
        return OCTAVES.sub("", note[0]).replace(" pname=", f"{octaves} pname=", 1)

    return NOTE.sub(mended, mei)


def _with_figures(mei: str, notation: Notation, musicxml: str) -> str:
    """Fill in the numerals. Verovio leaves each Roman numeral empty, but keeps their order."""
    annotations = notation.all_of(Annotation)
    in_order = (annotations[int(index)] for index in FIGURE_ID.findall(musicxml))

    def filled(figure: re.Match[str]) -> str:
        _, text, row = next(in_order)
        return element("harm", text, f' {figure[1]} n="{row}"')

    return FIGURE.sub(filled, mei)


def _with_own_keys(mei: str, notation: Notation) -> str:
    """Give each staff its own key. Verovio gives one part's new key to all, also to horns and drums."""
    pieces = BEFORE_A_MEASURE.split(mei)
    for bar, keys in _uneven_key_changes(notation).items():
        music, _, between = pieces[bar].rpartition("</measure>")
        staves = "".join(
            f'<staffDef n="{key.staff + 1}"><keySig sig="{_signature(key.fifths)}"/></staffDef>'
            for key in keys
        )
        between = KEYS.sub("", between).replace("</scoreDef>", f"<staffGrp>{staves}</staffGrp></scoreDef>", 1)
        pieces[bar] = f"{music}</measure>{between}"
    return "".join(pieces)


def _signature(fifths: int) -> str:
    return f"{abs(fifths)}{'s' if fifths > 0 else 'f'}" if fifths else "0"


def _uneven_key_changes(notation: Notation) -> dict[int, list[Key]]:
    """The new keys of each later bar at whose start the staves do not all take the same one."""
    by_bar: dict[int, list[Key]] = {}
    for key in notation.all_of(Key):
        if key.place.bar and not key.place.offset:
            by_bar.setdefault(key.place.bar, []).append(key)
    return {
        bar: keys
        for bar, keys in by_bar.items()
        if len(keys) < len(notation.staves) or len({key.fifths for key in keys}) > 1
    }


def _with_transpositions(mei: str, notation: Notation) -> str:
    """State every transposition. Verovio keeps only a staff's first, and miscounts one beyond an octave."""
    pieces = BEFORE_A_MEASURE.split(STAFF_DEFINITION.sub(lambda found: TRANSPOSITION.sub("", found[0]), mei))
    for change in notation.all_of(Transposition):
        number = f' n="{change.staff + 1}"'
        attributes = f'{number} trans.diat="{change.steps}" trans.semi="{change.semitones}"'
        if bar := _first_bar_under(change, notation):
            pieces[bar] += f"<staffDef{attributes}/>"
        else:
            pieces[0] = re.sub(f"(<staffDef [^>]*?){number}", rf"\1{attributes}", pieces[0], count=1)
    return "".join(pieces)


def _first_bar_under(change: Transposition, notation: Notation) -> int:
    """MEI changes a transposition at a bar line: the next one, if the staff has played in this bar."""
    symbols, (bar, offset) = notation.symbols, change.place
    earlier = symbols[
        (symbols["staff"] == change.staff) & (symbols["bar"] == bar) & (symbols["offset"] < offset)
    ]
    return bar + bool((earlier["drawn"] & Drawn.REST == 0).any())

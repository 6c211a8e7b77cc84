"""What comes before the music: title, composer, provenance and the list of parts."""

from collections.abc import Iterator, Sequence

import numpy as np

from particella.core.formats.musicxml.writing.markup import element, wrapped
from particella.core.model.families import SINGERS
from particella.core.model.notation import Notation, Staff
from particella.core.model.signs import Drawn
from particella.core.support.version import VERSION

PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
    '<score-partwise version="4.0">'
)
SUPPORTS = '<supports element="accidental" type="yes"/><supports element="beam" type="yes"/>'


def header(notation: Notation, parts: Sequence[range], source: str, stamp: str) -> Iterator[str]:
    """The document up to its first part.

    `parts` holds the staves of each. `source` tells a reader where the music came from.
    """
    yield PROLOGUE
    if notation.title:
        yield wrapped("work", element("work-title", notation.title))
    yield "<identification>"
    if notation.composer:
        yield element("creator", notation.composer, ' type="composer"')
    yield wrapped("encoding", element("software", f"Particella {VERSION}") + SUPPORTS)
    if source:
        yield element("source", source)
    if stamp:
        yield wrapped("miscellaneous", element("miscellaneous-field", stamp, ' name="particella"'))
    yield "</identification>\n<part-list>"
    brackets = [None, *(notation.staves[staves[0]].bracket for staves in parts), None]
    for number, staves in enumerate(parts, 1):
        before, own, after = brackets[number - 1 : number + 2]
        if own is not None and before != own == after:
            is_sung = notation.staves[staves[0]].program in SINGERS  # bar lines would cut their words
            style = element("group-symbol", "bracket") + element("group-barline", "no" if is_sung else "yes")
            yield f'<part-group type="start" number="1">{style}</part-group>'
        yield _score_part(f"P{number}", notation.staves[staves[0]], _drum_keys(notation, staves))
        if own is not None and before == own != after:
            yield '<part-group type="stop" number="1"/>'
    yield "</part-list>"


def _drum_keys(notation: Notation, staves: range) -> list[int]:
    symbols = notation.symbols
    drum_staves = [staff for staff in staves if notation.staves[staff].is_drum]
    if not drum_staves:
        return []
    is_drum = np.isin(symbols["staff"], drum_staves) & ((symbols["drawn"] & Drawn.REST) == 0)
    return sorted(set(symbols["pitch"][is_drum].tolist()))


def _score_part(part_id: str, staff: Staff, drum_keys: list[int]) -> str:
    sounds = {
        f"{part_id}-{key}": element("midi-channel", 10) + element("midi-unpitched", key + 1)
        for key in drum_keys
    }
    if not staff.is_drum:
        program = "" if staff.program is None else element("midi-program", staff.program % 128 + 1)
        sounds = {f"{part_id}-I": program} | sounds
    inside = element("part-name", staff.name)
    if staff.short_name:
        inside += element("part-abbreviation", staff.short_name)
    for sound_id in sounds:
        inside += (
            f'<score-instrument id="{sound_id}">{element("instrument-name", staff.name)}</score-instrument>'
        )
    for sound_id, sound in sounds.items():
        inside += f'<midi-instrument id="{sound_id}">{sound}</midi-instrument>'
    return f'<score-part id="{part_id}">{inside}</score-part>'

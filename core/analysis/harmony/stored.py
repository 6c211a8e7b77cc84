"""Corrections as plain tables, for projects and provenance.

A chord is stored as its notes, from the root upwards, and its bass, so that it means the same in any key.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

from particella.core.analysis.harmony.chords import INVERSIONS, QUALITIES, Chord, Key, name_of, spelling_named
from particella.core.analysis.harmony.corrections import NO_CORRECTIONS, Corrections
from particella.core.model.spelling import LETTERS_BY_FIFTHS
from particella.core.support.documents import BadSetting, Table

TIMES = ("start_quarter", "end_quarter")


def tables_of(corrections: Corrections) -> dict[str, list[dict[str, Any]]]:
    def table(start: float, end: float, **values: str) -> dict[str, Any]:
        return dict(zip(TIMES, (float(start), float(end)), strict=True)) | values

    return {
        "chords": [
            table(start, end, notes=_notes_of(chord), bass=name_of(chord.bass), figure=chord.typed_figure)
            for start, end, chord in corrections.chords
        ],
        "keys": [table(start, end, key=str(key)) for start, end, key in corrections.keys],
    }


def corrections_in(values: Mapping[str, Any]) -> Corrections:
    """The reverse of `tables_of`. A wrong name or value is a `BadSetting`."""
    tables, corrections = Table(values, "harmony").allow("chords", "keys"), NO_CORRECTIONS
    for table in tables.tables("chords", *TIMES, "notes", "bass", "figure"):
        corrections = corrections.with_chord(*_times(table), _chord(table))
    for table in tables.tables("keys", *TIMES, "key"):
        corrections = corrections.with_key(*_times(table), _key(table))
    return corrections


def _notes_of(chord: Chord) -> str:
    return " ".join(map(name_of, chord.tones))


def _times(table: Table) -> tuple[float, float]:
    match [table.values.get(name) for name in TIMES]:
        case [int() | float() as start, int() | float() as end] if 0 <= start < end < math.inf:
            return float(start), float(end)
    raise BadSetting("a correction needs a start_quarter, and an end_quarter after it.", TIMES[0])


def _key(table: Table) -> Key:
    if not (found := re.fullmatch(r"([A-G])(#*|b*) (major|minor)", table.get("key", str))):
        raise BadSetting('key must be written like "Eb major" or "F# minor".', "key")
    return Key(spelling_named(found[1], found[2]), found[3] == "minor")


def _chord(table: Table) -> Chord:
    notes, bass = table.get("notes", str).split(), table.get("bass", str)
    if bass in notes[:INVERSIONS] and notes[0][0] in LETTERS_BY_FIFTHS:
        for quality in QUALITIES:
            chord = Chord(spelling_named(notes[0][0], notes[0][1:]), quality, notes.index(bass))
            if _notes_of(chord).split() == notes and chord.inversion < len(quality.basses):
                return chord._replace(typed_figure=table.get("figure", str, ""))
    raise BadSetting(
        'notes must be a chord from its root up, such as "G B D F", and bass one of them.', "notes"
    )

"""The lines of a Humdrum file, with each field beside its spine."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from particella.core.formats.kern.spines import MAX_SPINES, PATH_SIGNS, Spine, Spines, after_paths, opened
from particella.core.formats.kern.tokens import Token, Tokens
from particella.core.formats.notation.draft import Draft
from particella.core.support.errors import ParticellaError

LINE = re.compile(r"[^\r\n]+")
TABS = re.compile(r"[ \xa0]*\t\s*")
CROSSING_SIGN = re.compile(r"!!!RDF\*\*kern *:[ \t]*(\S) *= *(above|below)")
CHECK_CHARACTERS = 2**13
LONGEST_LINE = 2**16
MOST_HEADER_FIELDS = 64
FEW_FIELDS = "a line lacks a field, so a note may be missing."
MANY_FIELDS = "a line has more fields than there are spines, and the last were left out."
OUTSIDE = "lines that stand in no spine were left out."
CUT_SHORT = "the file ends here without closing its spines, so it may be cut short."


class RecordKind(Enum):
    BLOCK = auto()  # a line of exclusive interpretations, which starts the music or starts it anew
    REFERENCE = auto()
    LAYOUT = auto()
    INTERPRETATION = auto()
    BARLINE = auto()
    DATA = auto()
    FAULT = auto()  # its one field is the warning


class Record(NamedTuple):
    kind: RecordKind
    spines: Spines
    fields: list[str]
    notes: dict[Spine, Token]  # of the kern spines that have anything in a line of data


def records_of(text: str, draft: Draft) -> Iterator[Record]:
    """The lines that say anything. Each has as many fields as spines, unless it concerns the whole score."""
    crossings = {sign: 1 if side == "below" else -1 for sign, side in CROSSING_SIGN.findall(text)}
    tokens = Tokens(crossings)
    spines: Spines = ()
    last_notes: dict[Spine, Token] = {}
    has_begun, is_in_header, next_check = False, False, 0
    for match in LINE.finditer(text):
        if match.end() > next_check:
            next_check = match.end() + CHECK_CHARACTERS
            draft.check(match.start(), len(text))
        line = match[0][:LONGEST_LINE].strip()
        if line.startswith("!!") or not line:
            if line.startswith(("!!!", "!!LO:TX")):
                yield Record(
                    RecordKind.REFERENCE if line[2] == "!" else RecordKind.LAYOUT, spines, [line], {}
                )
            continue
        fields = TABS.split(line, MAX_SPINES) if " " in line or "\t\t" in line else line.split("\t")
        if line[0] == "*" and all(field.startswith("**") for field in fields):
            if any(" **" in field for field in fields):
                raise ParticellaError("the spines are separated by spaces, but Humdrum needs tabs.")
            spines, has_begun, is_in_header = opened(fields), True, True
            yield Record(RecordKind.BLOCK, spines, fields, {})
        elif not spines:
            if has_begun and line[0] not in "!\x1a":
                yield _fault(OUTSIDE)
        elif line[0] == "=":
            yield Record(RecordKind.BARLINE, spines, fields, {})
        elif line[0] == "!":
            if "!LO:TX" in line:
                yield Record(RecordKind.LAYOUT, spines, _padded(fields, len(spines), "!"), {})
        elif line[0] == "*":
            if all(field == "*-" for field in fields):
                spines = ()
                continue
            fields = _padded(fields, len(spines), "*")
            _add_to_headers(spines, fields)
            yield Record(RecordKind.INTERPRETATION, spines, fields, {})
            if not PATH_SIGNS.isdisjoint(fields) or "**" in line:
                spines, is_in_header = after_paths(spines, fields), True
        else:
            if len(fields) != len(spines):
                yield _fault(FEW_FIELDS if len(fields) < len(spines) else MANY_FIELDS)
                fields = _realigned(fields, spines, tokens, last_notes)
            if is_in_header:
                is_in_header = False
                for spine in spines:
                    spine.column.is_in_header = False
            notes = {
                spine: tokens[field]
                for spine, field in zip(spines, fields, strict=True)
                if field != "." and spine.is_kern
            }
            last_notes.update(notes)
            yield Record(RecordKind.DATA, spines, fields, notes)
    if spines:
        yield _fault(CUT_SHORT)


def _fault(warning: str) -> Record:
    return Record(RecordKind.FAULT, (), [warning], {})


def _padded(fields: list[str], count: int, null: str) -> list[str]:
    return fields[:count] + [null] * (count - len(fields))


def _add_to_headers(spines: Spines, fields: list[str]) -> None:
    for spine, field in zip(spines, fields, strict=True):
        column = spine.column
        if column.is_in_header and field != "*" and len(column.header) < MOST_HEADER_FIELDS:
            column.header.append(field)


def _realigned(
    fields: list[str], spines: Spines, tokens: Tokens, last_notes: dict[Spine, Token]
) -> list[str]:
    """A field for each spine. The gap goes where it leaves the notes nearest to their spines' last ones."""

    def leap(spine: Spine, field: str) -> int:
        if field == ".":
            return 0
        token, last = tokens[field], last_notes.get(spine)
        if spine.is_kern != bool(token.length or token.is_grace):
            return 128
        pitches = token.heads[0].pitch, last.heads[0].pitch if last else 0
        return abs(pitches[0] - pitches[1]) if all(pitches) else 7

    missing = len(spines) - len(fields)
    if missing < 0:
        return fields[: len(spines)]
    gap, cost, least = len(fields), 0, 0
    for place in reversed(range(len(fields))):
        cost += leap(spines[place + missing], fields[place]) - leap(spines[place], fields[place])
        if cost < least:
            gap, least = place, cost
    return fields[:gap] + ["."] * missing + fields[gap:]

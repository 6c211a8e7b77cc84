"""Which staff each spine is printed on, and which staves make one instrument."""

import re
from collections import Counter
from typing import NamedTuple

from particella.core.formats.kern.instrument_codes import DRUMS, INSTRUMENTS, KEYBOARDS
from particella.core.formats.kern.spines import Column
from particella.core.formats.kern.text import plain_text
from particella.core.model.notation import Staff

LYRICS = ("**text", "**silbe")
FACTS = {
    "name": re.compile(r'\*I"(.*)'),
    "short_name": re.compile(r"\*I'(.*)"),
    "code": re.compile(r"\*I([a-z][A-Za-z]*)"),
    "family": re.compile(r"\*IC(.+)"),
    "part": re.compile(r"\*part([0-9]{1,4})"),
    "staff": re.compile(r"\*staff([0-9]{1,4})"),
    "lines": re.compile(r"\*stria([0-9])"),
    "drum_clef": re.compile(r"\*clef(X).*"),
}


class Header(NamedTuple):
    """What a spine says of itself before its first note."""

    name: str = ""
    short_name: str = ""
    code: str = ""
    family: str = ""
    part: str = ""
    staff: str = ""
    lines: str = ""
    drum_clef: str = ""

    @property
    def names_an_instrument(self) -> bool:
        return any((self.name, self.short_name, self.code, self.family))

    @property
    def is_keyboard(self) -> bool:
        return self.code in KEYBOARDS or self.family == "klav" or "piano" in self.name.lower()


def header_of(column: Column) -> Header:
    found = ((fact, pattern.fullmatch(text)) for text in column.header for fact, pattern in FACTS.items())
    return Header(**{fact: plain_text(match[1]) for fact, match in found if match})


def assign_staves(columns: list[Column], staves: list[Staff], reusable: range) -> None:
    """Give new columns their staves, from the right. A later block goes on in the `reusable` ones."""
    kern = [column for column in reversed(columns) if column.kind == "**kern"]
    sharing: dict[object, list[Column]] = {}
    for column in kern:
        header = header_of(column)
        named_staff = header.part, header.staff, header.code
        sharing.setdefault(named_staff if header.staff else column, []).append(column)
    has_lyrics = any(column.kind in LYRICS for column in columns)
    described = _described([header_of(group[0]) for group in sharing.values()], has_lyrics, len(staves))

    free = list(reusable)
    for group, staff in zip(sharing.values(), described, strict=True):
        alike = (
            index
            for index in free
            if staves[index].is_drum == staff.is_drum and staff.name in ("", staves[index].name)
        )
        index = next(alike, len(staves))
        if index in free:
            free.remove(index)
        else:
            staves.append(staff)
        for column in group:
            column.staff = index

    verses: Counter[int] = Counter()
    for column in columns:
        if column.kind != "**kern":
            column.staff = max((column.owner or (kern[-1] if kern else column)).staff, 0)
            verses[column.staff] += column.kind in LYRICS
            column.verse = verses[column.staff]


def _described(headers: list[Header], has_lyrics: bool, first_part: int) -> list[Staff]:
    """Two staves that say nothing of themselves are taken for a keyboard's."""
    is_plain_pair = (
        len(headers) == 2 and not has_lyrics and not any(one.names_an_instrument for one in headers)
    )
    parts: list[list[Header]] = []
    for header in headers:
        if parts and _continues(parts[-1], header, is_plain_pair):
            parts[-1].append(header)
        else:
            parts.append([header])

    is_ensemble = sum(len(part) == 1 for part in parts) > 1
    staves = []
    for number, part in enumerate(parts, first_part):
        code = next((header.code for header in part if header.code), "")
        usual_name, program = INSTRUMENTS.get(code, (DRUMS.get(code, ""), None))
        name = next((header.name for header in part if header.name), usual_name)
        short_name = next((header.short_name for header in part if header.short_name), "")
        bracket = first_part if len(part) == 1 and is_ensemble else None
        for header in part:
            is_drum = code in DRUMS or (bool(header.drum_clef) and program is None)
            staves.append(Staff(name, short_name, number, program, is_drum, int(header.lines or 5), bracket))
    return staves


def _continues(part: list[Header], header: Header, is_plain_pair: bool) -> bool:
    first = part[0]
    if first.part and header.part:
        return first.part == header.part
    if is_plain_pair:
        return True
    is_same = header.name in ("", first.name) or not first.name
    return first.is_keyboard and is_same and (header.is_keyboard or not header.names_an_instrument)

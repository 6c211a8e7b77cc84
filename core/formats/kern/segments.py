"""The lines of a kern file, gathered into bars."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from particella.core.formats.kern.records import Record, RecordKind
from particella.core.model.notation import MAX_BAR_GRAINS

SECTION_LABEL = re.compile(r"\*>([^\[]+)")
UNBARRED_GRAINS = MAX_BAR_GRAINS // 2
UNBARRED_FIELDS = 20_000


@dataclass(slots=True)
class Segment:
    """What becomes one written bar."""

    opening: list[str] = field(default_factory=list)  # the bar lines since the last notes
    records: list[Record] = field(default_factory=list)
    closing: list[str] = field(default_factory=list)  # empty where the file has no bar line
    timed: list[Record] = field(default_factory=list)  # those of the records that take time


def segments_of(records: Iterable[Record]) -> Iterator[Segment]:
    """A bar ends at a bar line, at a new section, or where music without bar lines has gone on very long.

    What stands between a bar's last notes and its bar line belongs to the next bar, except for words.
    """
    segment = Segment()
    waiting: list[Record] = []  # since the last line of data
    barlines: list[list[str]] = []  # since the last notes
    starts_section = False
    grains = fields = 0  # at least as much as the segment holds
    for record in records:
        fields += len(record.fields)
        if record.kind is RecordKind.BARLINE:
            if not barlines and segment.timed:
                segment.records += [
                    one for one in waiting if one.kind in (RecordKind.LAYOUT, RecordKind.FAULT)
                ]
                waiting = [one for one in waiting if one.kind not in (RecordKind.LAYOUT, RecordKind.FAULT)]
            barlines.append(record.fields)
        elif record.kind is not RecordKind.DATA:
            starts_section = starts_section or record.kind is RecordKind.BLOCK or bool(label_in(record))
            waiting.append(record)

        is_data = record.kind is RecordKind.DATA
        is_full = grains > UNBARRED_GRAINS or fields > UNBARRED_FIELDS
        if is_full or (is_data and (barlines or starts_section)):
            between = _distinct(barlines)
            if segment.timed or is_full:
                segment.closing = between
                yield segment
                segment, grains, fields = Segment(), 0, 0
            segment.opening += between
            barlines, starts_section = [], False
        if waiting and (is_data or is_full):
            segment.records += waiting
            waiting = []
        if is_data:
            segment.records.append(record)
            for token in record.notes.values():
                if not token.is_grace:
                    segment.timed.append(record)
                    grains += token.length
                    break
    segment.records += waiting
    segment.closing = _distinct(barlines)
    yield segment


def _distinct(lines: list[list[str]]) -> list[str]:
    """The different bar lines of each line, from the top staff down."""
    return [barline for line in lines for barline in dict.fromkeys(reversed(line))]


def label_in(record: Record) -> str:
    """The name of the section that this line starts, if it does."""
    if record.kind is RecordKind.INTERPRETATION:
        for text in record.fields:
            if label := SECTION_LABEL.fullmatch(text):
                return label[1].strip()
    return ""

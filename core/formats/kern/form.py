"""The form of a kern file: its metres, bar lines, sections and the order in which they are played."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from particella.core.formats.kern.records import Record, RecordKind
from particella.core.formats.kern.segments import Segment, label_in
from particella.core.formats.kern.text import plain_text
from particella.core.formats.notation.draft import Draft
from particella.core.formats.notation.metres import ADDED_BEATS, possible_metre
from particella.core.formats.notation.repeats import spelt_out
from particella.core.model.notation import Metre, WrittenBar

METRE = re.compile(rf"\*M({ADDED_BEATS})/([0-9]{{1,3}})(?:%([0-9]))?")
METRE_SIGNS = {"*met(c)": "common", "*met(C)": "common", "*met(c|)": "cut", "*met(C|)": "cut"}
BAR_NUMBER = re.compile(r"[0-9]+[a-z]?")
EXPANSION = re.compile(r"\*>\[(.*)\]")  # a named list, such as *>norep[A,B], is another way to play it
MERE_LETTER = re.compile(r"[A-Za-z]{1,2}[0-9']*|[0-9]+|.*\bending")
ENDING = re.compile(r"(.*[^0-9])([1-9])")


@dataclass
class Block:
    """The music from one line of exclusive interpretations to the next."""

    first_bar: int
    title: str = ""
    expansion: list[str] = field(default_factory=list)
    bars_of: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by label


class Form:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._blocks = [Block(0)]
        self._metre: Metre | None = None
        self._label = self._repeated_label = ""
        self._endings: tuple[int, ...] = ()

    def add_bar(self, segment: Segment) -> int:
        """Add the segment's bar to the draft, and return its index."""
        index, heading, title, starts_block = len(self._draft.bars), "", "", False
        metre, has_notes = self._metre, False
        for record in segment.records:
            if record.kind is RecordKind.DATA:
                has_notes = has_notes or bool(record.notes)
            elif record.kind is RecordKind.BLOCK and not has_notes:
                if index > self._blocks[-1].first_bar:
                    self._blocks.append(Block(index))
                self._label, self._repeated_label, self._endings, starts_block = "", "", (), True
            elif (
                record.kind is RecordKind.REFERENCE
                and record.fields[0].startswith("!!!OTL")
                and not has_notes
            ):
                title = plain_text(record.fields[0].partition(":")[2])
            elif record.kind is RecordKind.INTERPRETATION:
                self._read_metre(record)
                metre = metre if has_notes else self._metre
                heading = heading if has_notes else self._read_section(record) or heading
        if starts_block:
            self._blocks[-1].title = title
        self._blocks[-1].bars_of[self._label].append(index)

        bar = WrittenBar(
            metre,
            heading=heading,
            starts_movement=starts_block and index > 0,
            barline=_style(segment.closing),
            starts_repeat=any(re.search(r"[|!]:", barline[:20]) for barline in segment.opening),
            passes=2 if any(re.search(r":[|!]", barline[:20]) for barline in segment.closing) else 1,
            endings=self._endings,
        )
        numbers = (BAR_NUMBER.search(barline) for barline in reversed(segment.opening))
        return self._draft.add_bar(next((number[0] for number in numbers if number), ""), bar)

    def finish(self) -> None:
        """Make each block a section, and spell out the order of play if the file gives one."""
        bars = self._draft.bars
        if len(self._blocks) > 1:
            for number, block in enumerate(self._blocks, 1):
                first = bars[block.first_bar]
                bars[block.first_bar] = first._replace(
                    heading=first.heading or block.title or f"Section {number}"
                )
        orders = {block.first_bar: self._sections_played(block) for block in self._blocks}
        self._draft.played_order += spelt_out(bars, orders)

    def _read_metre(self, record: Record) -> None:
        metres = Counter(metre for text in reversed(record.fields) if (metre := _metre(text)))
        if metres:
            self._metre = metres.most_common(1)[0][0]
        sign = next((METRE_SIGNS[text] for text in record.fields if text in METRE_SIGNS), "")
        if sign and self._metre:
            self._metre = self._metre._replace(sign=sign)

    def _read_section(self, record: Record) -> str:
        """Returns the heading, if a section starts that has more than a letter for its name."""
        for text in record.fields:
            if expansion := EXPANSION.fullmatch(text):
                self._blocks[-1].expansion = [name.strip() for name in expansion[1].split(",")]
                break
        label = label_in(record)
        if not label or label == self._label:
            return ""
        self._label = label
        ending = ENDING.fullmatch(label)
        if ending and ending[1] == self._repeated_label:  # A1 and A2 are the endings of A
            self._endings = (int(ending[2]),)
            return ""
        self._repeated_label, self._endings = label, ()
        return "" if MERE_LETTER.fullmatch(label) else plain_text(label)

    def _sections_played(self, block: Block) -> list[list[int]] | None:
        if set(block.expansion) == block.bars_of.keys() - {""} and block.expansion:
            return [block.bars_of[label] for label in ("", *block.expansion)]
        if block.expansion:
            self._draft.warn("The list of sections does not match their labels, so repeats follow the signs.")
        return None


def _metre(text: str) -> Metre | None:
    match = METRE.match(text)
    if not match:
        return None
    beats, unit = sum(map(int, match[1].split("+"))) * int(match[3] or 1), int(match[2])
    if not unit:  # it counts breves or longs
        beats, unit = beats * 2 ** len(match[2]), 1
    return possible_metre(beats, unit)


def _style(barlines: list[str]) -> str:
    if not barlines:
        return "none"
    barline = barlines[0]
    if ":" in barline:
        return ""
    if barline.startswith("==") or "|!" in barline:
        return "final"
    return "double" if "||" in barline else "none" if "-" in barline else ""

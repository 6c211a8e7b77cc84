"""What verovio's MIDI leaves out, read from its MEI: staves' names and instruments, bars and headings."""

import re
from collections.abc import Iterator
from typing import Any, TypedDict
from xml.etree.ElementTree import Element

from particella.core.formats.notation_sources import HEADING, XML_ID

SMUFL_ACCIDENTALS = str.maketrans("\ue260\ue261\ue262", "♭♮♯")
METRE_SIGNS = {"common": ("4", "4"), "cut": ("2", "2")}
# General MIDI programs from 0, for scores that only name their instruments. The first match wins.
PROGRAMS = {
    r"piccolo|ottavino": 72, r"flut|flöt|flaut|flût": 73, r"recorder": 74,
    r"english h|cor angl|corno ingl": 69, r"obo|hautb": 68, r"[ck]larin.t": 71, r"bass?oon|basson|fagot": 70,
    r"sax": 65, r"horn|hörn|\bcor(n[oi]|s)?\b": 60, r"trombon|posaun": 57, r"tr[uo]mp|tromb|clarino": 56,
    r"tuba": 58, r"timp|pauk|timbal": 47, r"cell[oi]": 42, r"[ck]ontr.bass|double ?bass|violone": 43,
    r"violin|violon|geige": 40, r"viol[ae]|bratsch": 41, r"harpsi|cembal|clavecin": 6,
    r"harp|arpa|harfe": 46, r"org[aeu]": 19, r"gu?itar|lute": 24,
    r"sopran|\balt|tenor|bariton|\bbass|cantus|voice|choir|chor": 52,
}  # fmt: skip


class Staff(TypedDict):
    number: int
    part: int  # the number of its instrument's first staff
    name: str
    program: int
    is_drum: bool


class Bar(TypedDict):
    start: float  # in quarter notes
    place: int  # among the bars as written
    label: str
    beats: int  # 0 where there is no metre
    unit: int
    heading: str


def staves_of(music: Element) -> list[Staff]:
    staves: dict[int, Staff] = {}
    for group in music.iter("staffGrp"):
        members = group.findall("staffDef")
        for place, definition in enumerate(members):
            number = int(definition.get("n", 0))
            name, is_shared = _label(definition), not any(map(_label, members))
            if not name and _label(group):
                which = ("upper", "lower")[place] if len(members) == 2 else f"staff {place + 1}"
                name = f"{_label(group)}, {which}" if len(members) > 1 else _label(group)
            found = definition.findall("instrDef") or group.findall("instrDef")
            instrument = found[0].attrib if found else {}
            program = instrument.get("midi.instrnum", "")
            is_drum = (
                definition.get("clef.shape") == "perc" or definition.find("clef[@shape='perc']") is not None
            )
            staff = Staff(
                number=number,
                part=int(members[0].get("n", 0)) if is_shared else number,
                name=name or f"Staff {number}",
                program=int(program) % 128
                if program.isdecimal()
                else _program(f"{instrument.get('midi.instrname', '')} {name}"),
                is_drum=is_drum or (instrument.get("midi.channel") == "9" and not program),
            )
            staves.setdefault(number, staff)
    return list(staves.values())


def bars_played(music: Element, timemap: list[dict[str, Any]]) -> list[Bar]:
    """In playing order. A rest of several bars is that many bars."""
    written = {measure.get(XML_ID): (measure, bar) for measure, bar in _bars_written(music)}
    bars = []
    for entry in timemap:
        if "measureOn" in entry:
            measure, bar = (
                written.get(entry["measureOn"]) or written[entry["measureOn"].rpartition("-rend")[0]]
            )
            bars.append(bar | {"start": entry["qstamp"]})
            rest = measure.find(".//multiRest")
            for later in range(1, 1 if rest is None else int(rest.get("num", 1))):
                start = entry["qstamp"] + later * 4 * bar["beats"] / bar["unit"]
                bars.append(bar | {"start": start, "label": "", "heading": ""})
    return bars


def _bars_written(music: Element) -> Iterator[tuple[Element, Bar]]:
    metre, heading, place = (0, 4), "", 0
    for element in music.iter():
        if element.tag in ("scoreDef", "staffDef", "meterSig"):
            metre = _metre(element) or metre
        elif element.tag == "mdiv" and place:
            heading = element.get("label") or "Next movement"
        elif element.tag == "section":
            kern_label = element.get(XML_ID, "").partition("label-")[2]
            heading = element.get("label") or (kern_label if HEADING.match(kern_label) else heading)
        elif element.tag == "measure":
            if (change := element.find(".//meterSig")) is not None:
                metre = _metre(change) or metre
            words = [_text(child) for child in element if child.tag in ("tempo", "dir")]
            marks = [*filter(HEADING.match, words), *map(_text, element.findall("reh")), heading]
            label = element.get("n") or element.get("label", "")
            yield (
                element,
                Bar(start=0, place=place, label=label, beats=metre[0], unit=metre[1], heading=marks[0]),
            )
            heading, place = "", place + 1


def _metre(element: Element) -> tuple[int, int] | None:
    prefix = "" if element.tag == "meterSig" else "meter."
    count, unit = METRE_SIGNS.get(element.get(f"{prefix}sym", ""), ("", ""))
    count, unit = element.get(f"{prefix}count", count), element.get(f"{prefix}unit", unit)
    if not unit.isdecimal() or not int(unit):
        return None
    return sum(map(int, re.findall(r"\d+", count))), int(unit)


def _label(element: Element) -> str:
    label = element.find("label")
    return element.get("label", "") if label is None else _text(label)


def _text(element: Element) -> str:
    for line_break in element.iter("lb"):
        line_break.text = " "
    return " ".join("".join(element.itertext()).translate(SMUFL_ACCIDENTALS).split())


def _program(name: str) -> int:
    words = name.lower().replace("_", " ")
    return next((program for pattern, program in PROGRAMS.items() if re.search(pattern, words)), 0)

"""Words, and the musical signs among them, measured as Verovio measures them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width, normalize
from xml.etree import ElementTree

from particella.core.engraving.drawing.outlines import glyph_outline
from particella.core.engraving.drawing.shapes import NOBODY, Box, Shape, Text

SMUFL = range(0xE000, 0xF900)
FONT_FILES = {  # by (is_bold, is_italic); STIX comes with matplotlib, and is as wide as Times
    (False, False): "STIXGeneral.ttf",
    (True, False): "STIXGeneralBol.ttf",
    (False, True): "STIXGeneralItalic.ttf",
    (True, True): "STIXGeneralBolIta.ttf",
}
FONT_FAMILY = "STIXGeneral"
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Run(NamedTuple):
    """Words in one style."""

    text: str
    size: float
    is_bold: bool = False
    is_italic: bool = False

    @property
    def width(self) -> float:
        return self.size * sum(_advance(letter, self.is_bold, self.is_italic) for letter in self.text)


def width_of(text: Text) -> float:
    return Run(text.text, text.size, text.is_bold, text.is_italic).width


def box_of_text(text: Text) -> Box:
    return Box(text.x, text.y - 0.8 * text.size, text.x + width_of(text), text.y + text.size / 4)


def font_files() -> list[Path]:
    """The four styles of `FONT_FAMILY`, for a painter to load."""
    return [_package_folder("matplotlib") / "mpl-data/fonts/ttf" / name for name in FONT_FILES.values()]


def printable(text: str) -> str:
    """With a space for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def lettered(
    runs: Sequence[Run], x: float, y: float, alignment: float = LEFT, owner: int = NOBODY
) -> Iterator[Text | Shape]:
    """A line of runs. Musical signs become shapes, since no text font has them."""
    pieces = _pieces(runs, x - alignment * sum(run.width for run in runs), y, owner)
    return (piece._replace(lead=piece.x - x) for piece in pieces)


def _pieces(runs: Sequence[Run], x: float, y: float, owner: int) -> Iterator[Text | Shape]:
    for run in runs:
        if not any(ord(letter) in SMUFL for letter in run.text):
            if run.text.strip():
                yield Text(printable(run.text), x, y, run.size, run.is_bold, run.is_italic, owner)
        elif len(run.text) > 1:
            yield from _pieces([run._replace(text=letter) for letter in run.text], x, y, owner)
        elif path := _glyph_path(code := f"{ord(run.text):04X}"):
            yield Shape(glyph_outline(code, path), owner, x=x, y=y, scale=run.size)
        x += run.width


def wrapped_lines(run: Run, width: float, most_lines: int) -> list[Run]:
    """The run in lines that fit a width. If they are too many, the last ends in an ellipsis."""
    text = " ".join(run.text[:1000].split())
    for letters in range(len(text), 1, -1):
        lines = textwrap.wrap(text, letters, max_lines=most_lines, placeholder="…")
        if all(run._replace(text=line).width <= width for line in lines):
            return [run._replace(text=line) for line in lines]
    return [run._replace(text=text[:1])] if text else []


@cache
def _advance(letter: str, is_bold: bool, is_italic: bool) -> float:
    """The width of a letter, in ems."""
    if ord(letter) in SMUFL:
        return _advances("Leipzig").get(letter, 0)
    advances = _advances("text/Times" + ("-bold" if is_bold else "") + ("-italic" if is_italic else ""))
    return advances.get(normalize("NFKD", letter)[0], 1 if east_asian_width(letter) in "WF" else 0.55)


@cache
def _advances(font: str) -> dict[str, float]:
    boxes = ElementTree.parse(_package_folder("verovio") / "data" / f"{font}.xml").getroot()
    em = float(boxes.attrib["units-per-em"])
    return {
        chr(int(box.attrib["c"], 16)): float(box.get("h-a-x") or _with_bearings(box.attrib)) / em
        for box in boxes
    }


def _with_bearings(box: Mapping[str, str]) -> float:
    return float(box["w"]) + 2 * max(float(box["x"]), 0)


@cache
def _glyph_path(code: str) -> str:
    file = _package_folder("verovio") / "data/Leipzig" / f"{code}.xml"
    return (
        " ".join(path.attrib["d"] for path in ElementTree.parse(file).iter("path")) if file.exists() else ""
    )


@cache
def _package_folder(name: str) -> Path:
    """Where a package is installed, found without importing it."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent

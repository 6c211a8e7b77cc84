"""Verovio's SVG of one system as shapes and texts, with the symbols that each belongs to."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from particella.core.engraving.drawing.lettering import CENTRE, LEFT, RIGHT, Run, lettered
from particella.core.engraving.drawing.numerals import figured
from particella.core.engraving.drawing.outlines import (
    GLYPH_EM,
    box_of,
    dashed_outline,
    ellipse_outline,
    glyph_outline,
    numbers_in,
    path_outline,
    polygon_outline,
)
from particella.core.engraving.drawing.shapes import NOBODY, Box, Outline, Shape, Text

SPACE = 180  # Verovio's units in a staff space
SVG = "{http://www.w3.org/2000/svg}"
OUR_ID = re.compile(r"(?:\b(?:id-)?[nts])(\d+)(?:-(\d+))?(?=\s|$)")  # as the MusicXML writer gives them
OWNED_BY_THEIR_NOTES = {"chord", "beam", "tuplet", "bTrem", "fTrem"}
OWNED_BY_NOBODY = {"rest", "mRest", "clef", "verse"}
LINKS = ("data-related", "data-startid", "data-endid", "data-plist")
BOLD, ITALIC = {"ending", "fing", "reh", "tempo"}, {"dir", "dynam", "mNum"}
ALIGNMENTS = {"start": LEFT, "middle": CENTRE, "end": RIGHT}


class Engraving:
    """What one SVG holds. Symbols are known by their index in the notation that was engraved."""

    def __init__(self, svg: str) -> None:
        self.shapes: list[Shape] = []
        self.texts: list[Text] = []
        self.owners: dict[tuple[int, ...], int] = {(): NOBODY}  # by their symbols
        self.symbol_boxes: dict[int, Box] = {}  # of each notehead and rest
        self.staff_boxes: list[list[Box]] = []  # bar by bar
        self.harmony: set[Shape | Text] = set()  # those of the shapes and texts that name chords and keys
        self.lyrics: set[Shape | Text] = set()  # with their hyphens and lines
        root = fromstring(svg)
        self._glyphs = {
            f"#{glyph.get('id')}": glyph_outline(
                glyph.attrib["id"][:4], " ".join(path.attrib["d"] for path in glyph)
            )
            for glyph in root.iterfind(f"{SVG}defs/{SVG}g")
        }
        self._symbols_by_id: dict[str, tuple[int, ...]] = {}
        for system in root.iterfind(f"{SVG}svg/{SVG}g/{SVG}g"):
            self._read_group(system, NOBODY, Run("", 0))

    def _read_group(self, group: Element, owner: int, style: Run) -> None:
        kind, *other_classes = group.get("class", "").split() or [""]
        if "placeholder" in other_classes or group.get("visibility") == "hidden":
            return
        owner = self._owner_of(group, kind, owner)
        if kind in BOLD or kind in ITALIC:
            style = Run("", 0, kind in BOLD, kind in ITALIC)
        if kind == "measure":
            self.staff_boxes.append([])
        elif kind == "staff":
            lines = [numbers_in(line.attrib["d"]) for line in group.iterfind(f"{SVG}path")]
            self.staff_boxes[-1].append(Box(*(part / SPACE for part in (*lines[0][:2], *lines[-1][2:]))))
        first_shape, first_text = len(self.shapes), len(self.texts)
        for child in group:
            tag = child.tag.removeprefix(SVG)
            if tag == "g":
                self._read_group(child, owner, style)
            elif tag == "text":
                self._read_text(child, owner, style, is_harmony=kind == "harm")
            elif shape := self._shape_of(child, tag, owner):
                self.shapes.append(_turned(shape, group.get("transform", "")))
        if kind in ("harm", "syl"):
            row = self.harmony if kind == "harm" else self.lyrics
            row.update(self.shapes[first_shape:], self.texts[first_text:])
        elif kind in ("note", "rest"):
            for symbol, head in zip(
                _our_symbols(group.get("data-id", "")), self.shapes[first_shape:], strict=False
            ):
                self.symbol_boxes[symbol] = box_of(head)

    def _owner_of(self, group: Element, kind: str, inherited: int) -> int:
        if kind in OWNED_BY_NOBODY:
            return NOBODY
        symbols: tuple[int, ...] = ()
        if kind in OWNED_BY_THEIR_NOTES:
            notes = group.iterfind(f".//{SVG}g[@data-class='note']")
            symbols = _our_symbols(" ".join(note.get("data-id", "") for note in notes))
            self._symbols_by_id[f"#{group.get('data-id')}"] = symbols
        elif kind in ("note", "tie", "slur"):
            symbols = _our_symbols(f"{group.get('data-id', '')} {group.get('class')}")
        elif kind != "fermata" and not group.attrib.keys().isdisjoint(LINKS):  # a fermata passes to the rest
            for link in " ".join(group.get(name, "") for name in LINKS).split():
                symbols += self._symbols_by_id.get(link) or _our_symbols(link)
        return self.owners.setdefault(symbols, len(self.owners)) if symbols else inherited

    def _shape_of(self, element: Element, tag: str, owner: int) -> Shape | None:
        get = element.get
        if tag == "use":
            x, y, scale, *_ = numbers_in(get("transform", ""))
            outline = self._glyphs[get("href", "")]
            return (
                Shape(outline, owner, 0, True, x / SPACE, y / SPACE, scale * GLYPH_EM / SPACE)
                if outline.points
                else None
            )
        if tag == "path":
            outline = path_outline(get("d", ""), 1 / SPACE)
        elif tag in ("polygon", "polyline"):
            outline = polygon_outline(numbers_in(get("points", "")), 1 / SPACE, tag == "polygon")
        elif tag == "ellipse":
            outline = ellipse_outline(*(float(get(name, 0)) / SPACE for name in ("cx", "cy", "rx", "ry")))
        elif tag == "rect":
            x, y, width, height = (float(get(name, 0)) for name in ("x", "y", "width", "height"))
            outline = polygon_outline([x, y, x + width, y, x + width, y + height, x, y + height], 1 / SPACE)
        else:
            return None
        is_hollow = tag == "polyline" or get("fill") == "none" or float(get("fill-opacity", 1)) == 0
        stroke = float(get("stroke-width", 0)) / SPACE
        if "stroke-dasharray" in element.attrib and (dashes := numbers_in(get("stroke-dasharray", ""))):
            outline, is_hollow = dashed_outline(outline, dashes[0] / SPACE, dashes[-1] / SPACE), True
        return (
            Shape(outline, owner, stroke, not is_hollow and outline.steps != "ML") if outline.points else None
        )

    def _read_text(self, text: Element, owner: int, style: Run, is_harmony: bool) -> None:
        lines: list[tuple[float, float, float, list[Run]]] = []
        alignment = LEFT
        for span, run in _runs(text, style):
            alignment = ALIGNMENTS.get(span.get("text-anchor", ""), alignment)
            if "y" in span.attrib:
                lines.append(
                    (float(span.get("x", 0)) / SPACE, float(span.attrib["y"]) / SPACE, alignment, [])
                )
            if lines and run.text:
                lines[-1][-1].append(run)
        for x, y, alignment, runs in lines:
            for piece in lettered(runs, x, y, alignment, owner):
                if isinstance(piece, Text):
                    self.texts += figured(piece) if is_harmony else [piece]
                else:
                    self.shapes.append(piece)


def _our_symbols(text: str) -> tuple[int, ...]:
    return tuple(int(index) for pair in OUR_ID.findall(text) for index in pair if index)


def _runs(span: Element, style: Run) -> Iterator[tuple[Element, Run]]:
    """Each `<tspan>` with its own words, in the style that it inherits."""
    size = numbers_in(span.get("font-size", ""))
    style = Run(
        "" if len(span) or span.tag == f"{SVG}title" else span.text or "",
        size[0] / SPACE if size else style.size,
        span.get("font-weight", "bold" if style.is_bold else "") == "bold",
        span.get("font-style", "italic" if style.is_italic else "") == "italic",
    )
    yield span, style
    for child in span:
        yield from _runs(child, style)


def _turned(shape: Shape, transform: str) -> Shape:
    """The one transform that Verovio gives a group: a quarter turn to the left, for an arpeggio's wave."""
    if not transform.startswith("rotate"):
        return shape
    _, pivot_x, pivot_y = (number / SPACE for number in numbers_in(transform))
    points: list[float] = []
    for x, y in zip(shape.outline.points[::2], shape.outline.points[1::2], strict=True):
        points += (
            pivot_x + (shape.y + shape.scale * y - pivot_y),
            pivot_y - (shape.x + shape.scale * x - pivot_x),
        )
    return Shape(Outline(shape.outline.steps, tuple(points)), shape.owner)

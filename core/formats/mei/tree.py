"""An MEI document made plain: no namespace, one reading of each variant, and copies filled in."""

import re
import sys
from xml.etree.ElementTree import Element

from particella.core.formats.notation.draft import Draft
from particella.core.support.errors import ParticellaError

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
BROKEN_COPY = "broken-copy"  # an attribute of ours, on a copy whose model cannot be found
NO_REPEATS = "norep"  # the @type of an order of playing without them, in files that were made from kern
COPIES_FOR_EACH, COPIES_ANYWAY = 20, 100_000  # how many elements the copies may add
CHECK_ELEMENTS = 4096
# Of each set of alternatives, the first of these that is there; otherwise its first child.
PREFERRED = {"choice": ("corr", "reg", "expan"), "app": ("lem",), "rdgGrp": ("lem",)}
SILENT = frozenset(("del", "annot", "oStaff", "oLayer", "metaMark"))
TRANSPARENT = frozenset((
    "abbr", "add", "corr", "damage", "expan", "lem", "orig", "rdg", "reg", "restore", "sic", "subst",
    "supplied", "unclear",
))  # fmt: skip
EDITORIAL = frozenset((*PREFERRED, *SILENT, *TRANSPARENT, "ossia"))
TEXTUAL = frozenset(("dir", "dynam", "tempo", "reh", "syl", "label", "labelAbbr", "fing", "repeatMark"))
NUMBER = re.compile(r"\s*(-?[0-9]{1,6}(?:\.[0-9]{0,12})?)(?![0-9])")
SMALL_NUMBERS = {str(number): number for number in range(100)}  # quicker than the pattern
LONGEST_TEXT = 1000


class Tree:
    """A document's elements, found by their ids. Making one changes the elements under `root`."""

    def __init__(self, root: Element, draft: Draft) -> None:
        self._draft = draft
        self._by_id: dict[str, Element] = {}
        self._sizes: dict[Element, int | None] = {}  # with descendants; None while they are being resolved
        self._plain_tags: dict[str, str] = {}  # without their namespace, by their full names
        self.attributes: set[str] = set()  # with the tags, they tell which steps a file does not need
        elements = list(root.iter())[::-1]  # so that of two with one name, the first counts
        for start in range(0, len(elements), CHECK_ELEMENTS):
            draft.check(0, 1)
            self._strip_namespaces(elements[start : start + CHECK_ELEMENTS])
        self._most_elements = len(elements) * COPIES_FOR_EACH + COPIES_ANYWAY
        self._steps = 0
        self.bodies = [body for music in root.iter("music") for body in music.findall("body")]
        self.tags = set(self._plain_tags.values())
        self.has_copies = not self.attributes.isdisjoint(("copyof", "sameas"))
        for body in self.bodies:
            if self.has_copies or any(holds(body, tag) for tag in EDITORIAL & self.tags):
                self._resolve(body)

    def _strip_namespaces(self, elements: list[Element]) -> None:
        """Take the namespace off each element, and note its id and the names of its attributes."""
        tags, by_id, attributes = self._plain_tags, self._by_id, []
        for element in elements:
            tag, own = element.tag, element.attrib
            element.tag = tags.get(tag) or tags.setdefault(tag, sys.intern(tag.rpartition("}")[2]))
            if XML_ID in own:
                by_id[own[XML_ID]] = element
            attributes.append(own)
        self.attributes.update(*attributes)

    def find(self, reference: str | None) -> Element | None:
        """The element that a reference such as "#n12" points at."""
        return self._by_id.get(reference.strip().rpartition("#")[2]) if reference else None

    def find_all(self, references: str) -> list[Element]:
        return [found for name in references.split() if (found := self.find(name)) is not None]

    def _resolve(self, element: Element) -> int:
        """Fill in a copy and choose among variants, all the way down. Returns the size that results."""
        if size := self._sizes.get(element):
            return size
        self._sizes[element] = None
        reference = element.get("copyof") or element.get("sameas")
        size = self._copy(element, reference) if reference else 0
        if not size:
            size = 1
            if element.tag not in TEXTUAL and not EDITORIAL.isdisjoint([child.tag for child in element]):
                element[:] = _chosen(list(element))
            for child in element:
                self._steps += 1
                if not self._steps % CHECK_ELEMENTS:
                    self._draft.check(0, 1)
                is_plain_leaf = not (len(child) or child.get("copyof") or child.get("sameas"))
                size += 1 if is_plain_leaf else self._resolve(child)
                if size > self._most_elements:
                    raise ParticellaError(f"its copies make the score over {COPIES_FOR_EACH} times as large.")
        self._sizes[element] = size
        return size

    def _copy(self, element: Element, reference: str) -> int:
        """Take the model's attributes and, if it has none of its own, children. Returns their size, or 0."""
        model = self.find(reference)
        size = 0
        if model is not None and model.tag == element.tag and self._sizes.get(model, 0) is not None:
            size = self._resolve(model)
            inherited = {name: text for name, text in model.items() if name not in (XML_ID, "n")}
            element.attrib = inherited | element.attrib
            if not len(element):
                element[:], element.text = list(model), element.text or model.text
                return size
        if not size and not len(element) and not element.get("pname"):
            element.set(BROKEN_COPY, "true")
        return 0


def holds(element: Element, tag: str) -> bool:
    return next(element.iter(tag), None) is not None


def _chosen(children: list[Element]) -> list[Element]:
    """The children, with each editorial element replaced by what is to be read of it."""
    chosen, waiting = [], children[::-1]
    while waiting:
        child = waiting.pop()
        if child.tag in EDITORIAL:
            waiting += reversed(_reading_of(child))
        else:
            chosen.append(child)
    return chosen


def _reading_of(element: Element) -> list[Element]:
    if element.tag in PREFERRED:
        options = [child for child in element if child.tag != "annot" and child.get("type") != NO_REPEATS]
        return ([child for child in options if child.tag in PREFERRED[element.tag]] or options)[:1]
    if element.tag == "ossia":  # before version 4 both are plain staves, and only the main one has a number
        main = [child for child in element if child.tag not in SILENT]
        return ([child for child in main if child.get("n")] or main)[:1]
    if element.tag == "restore":  # it takes a deletion back
        return [kept for child in element for kept in (child if child.tag == "del" else [child])]
    return [] if element.tag in SILENT else list(element)


def text_of(element: Element | None) -> str:
    """The words in an element, on one line."""
    if element is not None and not len(element):
        return " ".join((element.text or "").split())[:LONGEST_TEXT]
    pieces: list[str] = []
    waiting: list[Element | str] = [] if element is None else [element]
    for _ in range(LONGEST_TEXT):
        if not waiting:
            break
        piece = waiting.pop()
        if isinstance(piece, str):
            pieces.append(piece[: 10 * LONGEST_TEXT])
        elif piece.tag not in SILENT:
            for child in reversed((_reading_of(piece) if piece.tag in PREFERRED else piece)[:LONGEST_TEXT]):
                waiting += [child.tail or "", child]
            waiting.append(" " if piece.tag == "lb" else piece.text or "")
    return " ".join("".join(pieces).split())[:LONGEST_TEXT]


def number_in(text: str | None, default: float = 0) -> float:
    """The number that an attribute starts with."""
    match = NUMBER.match(text) if text else None
    return float(match[1]) if match else default


def whole_in(text: str | None, default: int = 0) -> int:
    if not text:
        return default
    return SMALL_NUMBERS.get(text) or int(number_in(text, default))

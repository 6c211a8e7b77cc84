"""From MEI to notation: its movements, parts, sections and endings."""

import re
from itertools import pairwise, takewhile
from xml.etree.ElementTree import Element

from particella.core.formats.mei.controls import ControlEvent
from particella.core.formats.mei.definitions import Definitions
from particella.core.formats.mei.events import DEFINITIONS
from particella.core.formats.mei.heads import Heads
from particella.core.formats.mei.marks import MarkReader
from particella.core.formats.mei.measures import BAR_COUNTS, Measures
from particella.core.formats.mei.pitches import Pitches
from particella.core.formats.mei.tree import BROKEN_COPY, NO_REPEATS, Tree, text_of
from particella.core.formats.notation.draft import Draft
from particella.core.formats.notation.repeats import spelt_out
from particella.core.formats.notation.signposts import passes_named
from particella.core.model.directions import Place
from particella.core.model.notation import Notation
from particella.core.support.errors import ParticellaError, Progress

MERE_LETTER = re.compile(r"\W*\w{0,2}\W*")
COMPOSERS = (".//composer", ".//persName[@role='composer']", ".//persName[@role='creator']")
SUBTITLES = ("titlePart", "title")
LOST_SECTION = "A section that copies one that cannot be found was left out."


def read_mei(root: Element, progress: Progress) -> Notation:
    draft = Draft(progress)
    try:
        tree = Tree(root, draft)
        _read_header(root, draft)
        reader = _Reader(tree, draft)
        for body in tree.bodies:
            reader.read_movements(body)
    except RecursionError:
        raise ParticellaError("its elements or their copies are nested hundreds of levels deep.") from None
    return reader.finish()


def _read_header(root: Element, draft: Draft) -> None:
    for header in root.findall("meiHead")[:1]:
        titles = (_main_title(title) or text_of(title) for title in header.iter("title"))
        draft.title = next(filter(None, titles), "")
        names = (text_of(element) for path in COMPOSERS for element in header.iterfind(path))
        draft.composer = next(filter(None, names), "")


def _main_title(title: Element) -> str:
    """Its words before any subtitle, whatever type they are set in."""
    main = Element("title")
    main.text = title.text
    main.extend(takewhile(lambda child: child.tag not in SUBTITLES, title))
    return text_of(main)


class _Reader:
    def __init__(self, tree: Tree, draft: Draft) -> None:
        self._tree, self._draft = tree, draft
        self._heads = Heads(draft)
        self._heads.total = sum(len(list(body.iter("measure"))) for body in tree.bodies) + 1
        self._definitions = Definitions(self._heads)
        self._measures = Measures(tree, self._heads, self._definitions)
        self._following: dict[Element, Element] = {}  # each measure's next, if a sign may stand for both
        self._bars_of: dict[Element, range] = {}  # each section's and ending's
        self._orders: dict[int, list[range] | None] = {}  # by each movement's first bar

    def read_movements(self, parent: Element) -> None:
        """Those of a <body>, each followed by any that it is divided into."""
        for movement in parent.findall("mdiv"):
            self._read_movement(movement)
            self.read_movements(movement)

    def _read_movement(self, movement: Element) -> None:
        """Its score, or else its parts side by side."""
        bars, first = self._draft.bars, len(self._draft.bars)
        parts = movement.findall("score")[:1] or movement.findall("parts/part")
        self._definitions.start_movement()
        for number, part in enumerate(parts):
            self._definitions.start_part(str(number))
            self._measures.next_bar = first
            if not self._tree.tags.isdisjoint(BAR_COUNTS):
                self._following = dict(pairwise(part.iter("measure")))
            self._read_section(part, ())
        if len(bars) > first:
            heading = movement.get("label", "")[:200].strip() or bars[first].heading
            bars[first] = bars[first]._replace(heading=heading, starts_movement=first > 0)
            self._orders[first] = self._expansion(parts[0], range(first, len(bars)))

    def finish(self) -> Notation:
        draft, heads = self._draft, self._heads
        marks = MarkReader(heads)
        for element, bar, staves in self._measures.controls if draft.staves else ():
            marks.read(ControlEvent(element, bar, staves, self._tree, heads))
        marks.finish()
        Pitches(heads, self._definitions).give()
        draft.directions += (
            sign for sign in self._definitions.stated.values() if sign.place.bar < len(draft.bars)
        )
        draft.played_order += spelt_out(draft.bars, self._orders)
        return draft.finish(heads.rows())

    def _read_section(self, section: Element, endings: tuple[int, ...]) -> None:
        measures, bars, first = self._measures, self._draft.bars, self._measures.next_bar
        if section.get(BROKEN_COPY):
            self._draft.warn(LOST_SECTION)
        if section.find("staff") is not None:  # music without bar lines
            measures.read(section, None, endings)
            self._draft.irregular_bars.add(first)
        endings_seen = 0
        for child in section:
            self._heads.step(8)
            if child.tag == "measure":
                measures.read(child, self._following.get(child), endings)
                self._heads.done = min(self._heads.done + 1, self._heads.total)
                endings_seen = 0
            elif child.tag in DEFINITIONS:
                self._definitions.read(child, Place(measures.next_bar, 0))
            elif child.tag == "ending":
                endings_seen += 1
                passes = passes_named(child.get("label", "")) or passes_named(child.get("n", ""))
                self._read_section(child, passes or (endings_seen,))
            elif child.tag != "staff" and (len(child) or child.tag == "section"):
                self._read_section(child, endings)
        self._bars_of[section] = range(first, measures.next_bar)
        label = section.get("label", "")[:200].strip() if section.tag == "section" else ""
        if first < len(bars) and not MERE_LETTER.fullmatch(label):
            bars[first] = bars[first]._replace(heading=label)

    def _expansion(self, score: Element, bars: range) -> list[range] | None:
        """The sections in the order of the movement's first <expansion>, if that leaves no bar out."""
        for expansion in score.iter("expansion") if "expansion" in self._tree.tags else ():
            if expansion.get("type") == NO_REPEATS:
                continue
            sections = [
                self._bars_of.get(one, range(0)) for one in self._tree.find_all(expansion.get("plist", ""))
            ]
            reached = bars.start
            for section in sorted(filter(None, sections), key=lambda section: section.start):
                reached = max(reached, section.stop) if section.start <= reached else reached
            return sections if reached == bars.stop else None
        return None

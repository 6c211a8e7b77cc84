"""From MusicXML to notation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile, zip_longest
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.bars import BarMarks
from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.header import ScorePart, players_of, title_and_composer
from particella.core.formats.musicxml.reading.part import PartReader
from particella.core.formats.notation.draft import Draft
from particella.core.formats.xml import GrowingTree, parse_xml
from particella.core.model.notation import Notation, WrittenBar
from particella.core.support.errors import Progress

Measures = list[Element]
STEP_ELEMENTS = 2000  # between reports of progress


class _IrregularParts(Exception):
    """The parts are not those of the list, in its order and of one length."""


def read_musicxml(tree: GrowingTree, progress: Progress) -> Notation:
    """The notation of a <score-partwise> or a <score-timewise>."""
    if tree.root.tag != "score-partwise":
        return _read_whole(tree.whole(progress), progress)
    try:
        return _read_part_by_part(tree, progress)
    except _IrregularParts:
        return _read_whole(parse_xml(tree.data, progress), progress)


def _read_part_by_part(tree: GrowingTree, progress: Progress) -> Notation:
    """Each part is dropped before the next is parsed, which halves the memory that an orchestra takes."""
    draft = Draft(progress)
    first = next((child for child in tree.children(progress) if child.tag == "part"), None)
    players = players_of(tree.root)
    if first is None or not players or not (bars := first.findall("measure")):
        raise _IrregularParts

    def parts() -> Iterator[tuple[ScorePart, Measures]]:
        parts_read = 0
        children = tree.children(lambda *_: progress(parts_read, len(players)))
        for part_id, part in zip_longest(players, dropwhile(lambda child: child is not first, children)):
            if part is None or (part.tag, part.get("id", "")) != ("part", part_id):
                raise _IrregularParts
            if len(measures := part.findall("measure")) != len(bars):
                raise _IrregularParts
            yield players[part_id], measures
            parts_read += 1

    draft.title, draft.composer = title_and_composer(tree.root)
    return _read_parts(parts(), len(players), bars, draft)


def _read_whole(root: Element, progress: Progress) -> Notation:
    draft = Draft(progress)
    _drop_namespace(root)
    draft.title, draft.composer = title_and_composer(root)
    parts = _with_players(_parts(root), players_of(root), draft)
    longest = max((measures for _, measures in parts), key=len, default=[])
    return _read_parts(parts, len(parts), longest, draft)


def _read_parts(
    parts: Iterable[tuple[ScorePart, Measures]], part_count: int, longest: Measures, draft: Draft
) -> Notation:
    """Each measure is emptied when it has been read."""
    for measure in longest:
        draft.add_bar(measure.get("number", ""), WrittenBar())
        draft.check(0, 1)

    marks = BarMarks(draft)
    done, total = 0, 1

    def check() -> None:
        draft.check(done, total)

    for number, (player, measures) in enumerate(parts):
        size = 1 + sum(map(len, measures))
        done, total = number * size, part_count * size  # as if all parts were of its size
        reader = PartReader(Cursor(draft, player, check), marks)
        for bar, measure in zip(_bars_of(measures, player, draft), measures, strict=True):
            reader.start_bar(bar, measure)
            for first in range(0, len(measure) + 1, STEP_ELEMENTS):
                elements = measure[first : first + STEP_ELEMENTS]
                reader.read(elements)
                done += len(elements)
                check()
            reader.end_bar()
            measure.clear()
        reader.finish(number)
    marks.finish()
    return draft.finish()


def _drop_namespace(root: Element) -> None:
    """MusicXML has none, but some programs give it one."""
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]


def _parts(root: Element) -> list[tuple[str, Measures]]:
    """Each part's id and measures. In a timewise score, a bar's <part> stands for that part's <measure>."""
    if root.tag == "score-partwise":
        return [(part.get("id", ""), part.findall("measure")) for part in root.findall("part")]
    parts: dict[str, Measures] = defaultdict(list)
    for measure in root.findall("measure"):
        for part in measure.findall("part"):
            parts[part.get("id", "")].append(part)
            part.attrib = measure.attrib
    return list(parts.items())


def _with_players(
    parts: list[tuple[str, Measures]], players: dict[str, ScorePart], draft: Draft
) -> list[tuple[ScorePart, Measures]]:
    """In the order of the part list. A part that is not listed takes a listed player who has no music."""
    with_music = {part_id for part_id, measures in parts if measures}
    idle = (player for part_id, player in players.items() if part_id not in with_music)
    paired = []
    for part_id, measures in parts:
        if not measures:
            continue
        player = players.get(part_id) or next(idle, None)
        if player is None:
            draft.warn("A part that is not in the score's list of parts was read without a name.")
            player = ScorePart(len(players))
        paired.append((player, measures))
    if names := [player.called for player in idle]:
        draft.warn(f"The file lists parts that it has no music for: {', '.join(names)[:200]}.")
    return sorted(paired, key=lambda pair: pair[0].rank)


def _bars_of(measures: Measures, player: ScorePart, draft: Draft) -> list[int]:
    """The bar of each measure. In a part that lacks some, their numbers say which, if they can."""
    bars = list(range(len(measures)))
    if len(measures) < len(draft.bars):
        by_number = list(_matching_bars(measures, draft.labels))
        bars = by_number if len(by_number) == len(measures) else bars
        first = next((index for index, bar in enumerate(bars) if bar != index), len(bars))
        others = len(draft.bars) - len(measures) - 1
        lacking = f"this bar and {others:,} more" if others else "this bar"
        draft.warn_of_bar(first, f"{player.called} lacks {lacking}, and is silent there.")
    return bars


def _matching_bars(measures: Measures, labels: list[str]) -> Iterator[int]:
    remaining = enumerate(labels)
    for measure in measures:
        for bar, label in remaining:
            if label == measure.get("number"):
                yield bar
                break

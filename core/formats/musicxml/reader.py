"""From MusicXML to notation."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from particella.core.formats.musicxml.reading.bars import BarMarks
from particella.core.formats.musicxml.reading.cursor import Cursor
from particella.core.formats.musicxml.reading.header import ScorePart, players_of, title_and_composer
from particella.core.formats.musicxml.reading.part import PartReader
from particella.core.formats.notation.draft import Draft
from particella.core.model.notation import Notation, WrittenBar
from particella.core.support.errors import Progress

Measures = list[Element]
STEP_ELEMENTS = 2000  # between reports of progress


def read_musicxml(root: Element, progress: Progress) -> Notation:
    """The notation of a <score-partwise> or a <score-timewise>."""
    draft = Draft(progress)
    _drop_namespace(root)
    draft.title, draft.composer = title_and_composer(root)
    parts = _with_players(_parts(root), players_of(root), draft)
    for measure in max((measures for _, measures in parts), key=len, default=[]):
        draft.add_bar(measure.get("number", ""), WrittenBar())
        draft.check(0, 1)

    marks = BarMarks(draft)
    total = 1 + sum(len(measure) for _, measures in parts for measure in measures)
    done = 0

    def check() -> None:
        draft.check(done, total)

    for number, (player, measures) in enumerate(parts):
        reader = PartReader(Cursor(draft, player, check), marks)
        for bar, measure in zip(_bars_of(measures, player, draft), measures, strict=True):
            reader.start_bar(bar, measure)
            for first in range(0, len(measure) + 1, STEP_ELEMENTS):
                elements = measure[first : first + STEP_ELEMENTS]
                reader.read(elements)
                done += len(elements)
                check()
            reader.end_bar()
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

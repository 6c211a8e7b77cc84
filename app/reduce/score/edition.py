"""A piece laid out in pages of one size, and the slow steps that engrave them. These run off the GUI thread.

A page is one system: a line of the original, with the same bars of the reduction under it.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from particella.core.engraving.drawing.layout import Layout
from particella.core.engraving.passages import sounding_staves
from particella.core.engraving.writing_down import written_around, written_score
from particella.core.engraving.written import Comment, WrittenScore
from particella.core.model.directions import Metronome, Style, Words
from particella.core.model.score import Score
from particella.core.model.sections import bar_range_name
from particella.core.reduction.reduce import Reduction
from particella.core.support.errors import Progress
from particella.widgets.staff.raster import Raster, rasterised


class Manuscript(NamedTuple):
    """The piece as written music, before it is laid out."""

    score: Score
    written: WrittenScore
    staff_count: int  # of those that have notes


class Format(NamedTuple):
    width: int  # in the window's pixels
    scale: int  # the window's pixels in a staff space
    pixel_ratio: float
    comments: tuple[Comment, ...]


class ReducedPage(NamedTuple):
    raster: Raster  # its notes are those of `reduction.reduced`
    reduction: Reduction


@dataclass(frozen=True, eq=False)
class Edition:
    format: Format
    layout: Layout
    page_edges: list[float]  # in seconds
    # The pages that are engraved, by their index. Only the GUI thread changes these.
    originals: dict[int, Raster] = field(default_factory=dict)
    reduced: dict[int, ReducedPage] = field(default_factory=dict)
    troubled: set[int] = field(
        default_factory=set
    )  # they failed ahead of time, and wait until they are in view

    def bars_on(self, page: int) -> str:
        """Such as "bars 9–16"."""
        bars, on_page = self.layout.written.notation.bars, self.layout.systems[page]
        return bar_range_name((bars[on_page[0]].number, bars[on_page[-1]].number))


def manuscript_of(score: Score, progress: Progress) -> Manuscript:
    written = written_score(score, progress=progress)
    return Manuscript(score, written, len(sounding_staves(written, range(len(written.notation.bars)))))


def edition_of(manuscript: Manuscript, format: Format, progress: Progress) -> Edition:
    layout = Layout(manuscript.written.with_comments(format.comments), format.width / format.scale)
    return Edition(format, layout, manuscript.score.timeline.seconds(layout.edge_ticks).tolist())


def original_page(edition: Edition, page: int, progress: Progress) -> Raster:
    system = edition.layout.engrave(page, partial(progress, 0, 0))
    return rasterised(system, edition.format.scale, edition.format.pixel_ratio)


def reduced_page(
    edition: Edition, page: int, above: Raster, reduction: Reduction, progress: Progress
) -> ReducedPage:
    start, end = edition.layout.edge_ticks[page : page + 2]
    written = written_around(reduction.reduced, reduction.score, (start, end), progress)
    under_staves = (comment for comment in edition.format.comments if comment.row)  # labels stand once
    written = _without_tempo_marks(written).with_comments(under_staves)
    system = edition.layout.engrave_under(page, above.system, written, partial(progress, 0, 0))
    return ReducedPage(rasterised(system, edition.format.scale, edition.format.pixel_ratio), reduction)


def _without_tempo_marks(written: WrittenScore) -> WrittenScore:
    """They stand once on a page, above the original."""
    return written.changed(
        directions=tuple(
            one
            for one in written.notation.directions
            if not (isinstance(one, Metronome) or (isinstance(one, Words) and one.style is Style.TEMPO))
        )
    )

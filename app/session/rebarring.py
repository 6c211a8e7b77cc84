"""Carries the user's work over to other bars of the same performance."""

from dataclasses import replace

from particella.app.session.state import Choices
from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_span_ticks
from particella.core.project.stored_versions import carry_tunings
from particella.core.support.errors import ParticellaError


def rebarred(choices: Choices, old: Score, new: Score) -> Choices:
    """What is said of notes needs no change. What is said in bars or quarters stays with its music."""
    carried = carry_tunings(old, choices.tuning, choices.versions, new)
    pieces = (
        replace(piece, bars=_same_passage(old, piece.bars, new)) if piece.path == old.path else piece
        for piece in choices.compare_pieces
    )
    return replace(
        choices.tuned(carried.tuning),
        beats=new.found_beats,
        versions=carried.versions,
        export=replace(choices.export, bars=_same_passage(old, choices.export.bars, new)),
        compare_pieces=tuple(pieces),
    )


def _same_passage(old: Score, bar_range: BarRange | None, new: Score) -> BarRange | None:
    """The new bars that hold the old ones."""
    if bar_range is None:
        return None
    try:
        start, end = bar_span_ticks(old, bar_range)
    except ParticellaError:  # it named no bars before either, and says so where it is used
        return bar_range
    indices = new.bars.index_at([start, end - 1]).clip(max=new.bars.count - 1)
    first, last = new.bars.number_of(indices).tolist()
    return first, max(first, last)

"""Carries the user's work over to other bars of the same performance."""

from dataclasses import replace

from particella.app.session.state import Choices
from particella.core.analysis.harmony.carrying import carry_corrections
from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_span_ticks
from particella.core.reduction.versions import Tuning, Version
from particella.core.support.errors import ParticellaError


def rebarred(choices: Choices, old: Score, new: Score) -> Choices:
    """What is said of notes needs no change. What is said in bars or quarters stays with its music."""

    def carried(tuning: Tuning) -> Tuning:
        return replace(tuning, corrections=carry_corrections(old, tuning.corrections, new)[0])

    pieces = (
        replace(piece, bars=_same_passage(old, piece.bars, new)) if piece.path == old.path else piece
        for piece in choices.compare_pieces
    )
    return replace(
        choices.tuned(carried(choices.tuning)),
        beats=new.found_beats,
        versions=tuple(Version(name, carried(tuning)) for name, tuning in choices.versions),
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

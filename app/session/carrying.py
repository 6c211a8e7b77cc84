"""Carries the user's work to another reading of the piece: a corrected file, or other repeats or beats."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from particella.app.session.state import Choices
from particella.core.formats.reading import with_beats, with_first_bar
from particella.core.model.beats import FoundBeats
from particella.core.model.score import Score
from particella.core.model.sections import BarRange, bar_span_ticks
from particella.core.project.stored_labels import carry_labels
from particella.core.project.stored_versions import carry_tunings
from particella.core.support.errors import ParticellaError


class Lost(NamedTuple):
    """What found no music in the new reading."""

    pins: int = 0
    corrections: int = 0
    labels: tuple[str, ...] = ()  # their texts


def carry_choices(old: Score, choices: Choices, new: Score) -> tuple[Choices, Lost]:
    """The choices that were made on `old`, each with its own music in `new`."""
    carried = carry_tunings(old, choices.tuning, choices.versions, new)
    labels, lost_labels = carry_labels(old, choices.labels, new)
    choices = replace(
        choices.tuned(carried.tuning), labels=labels, versions=carried.versions, beats=new.found_beats
    )
    if old.grid or new.grid:  # printed bars keep their numbers, but those of a performance are an opinion
        choices = in_new_bars(old, choices, new)
    return choices, Lost(carried.lost_pins, carried.lost_corrections, lost_labels)


def in_new_bars(old: Score, choices: Choices, new: Score) -> Choices:
    """The export and this piece's sections in Compare keep their music, under its new bar numbers."""
    pieces = tuple(
        replace(piece, bars=_same_passage(old, piece.bars, new)) if piece.path == old.path else piece
        for piece in choices.compare_pieces
    )
    export = replace(choices.export, bars=_same_passage(old, choices.export.bars, new))
    return replace(choices, export=export, compare_pieces=pieces)


def renumbering(score: Score, first_bar: int) -> Callable[[Choices], Choices]:
    """What giving the first bar this number does to the choices of any step of undo."""

    @cache
    def old_and_new(beats: FoundBeats) -> tuple[Score, Score]:
        old = score if beats == score.found_beats else with_beats(score, *beats)  # as that step had them
        return old, with_first_bar(old, first_bar)

    def renumbered(choices: Choices) -> Choices:
        old, new = old_and_new(choices.beats)
        return in_new_bars(old, choices, new)

    return renumbered


def in_present_bars(choices: Choices, score: Score) -> Choices:
    """The choices, in which the open piece's sections in Compare hold on to the bars that it has now."""
    chosen, grid = choices.beats
    reading = score.reading._replace(beats=chosen)
    pieces = (
        replace(piece, reading=reading, grid=grid) if piece.bars and piece.path == score.path else piece
        for piece in choices.compare_pieces
    )
    return replace(choices, compare_pieces=tuple(pieces))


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

"""The steps of a transcription: bars, staves, times, layers, symbols, and what is printed around them."""

from weakref import WeakKeyDictionary

import numpy as np

from particella.core.analysis.spelling import keys_of
from particella.core.engraving.transcription.bar_lines import barring_of
from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.carried import add_fermatas, carried_barring, carried_directions
from particella.core.engraving.transcription.clefs import clef_signs
from particella.core.engraving.transcription.drums import place_drums
from particella.core.engraving.transcription.fragments import round_off_tuplets
from particella.core.engraving.transcription.lyrics import lyrics_of
from particella.core.engraving.transcription.manuscript import Manuscript, manuscript_of
from particella.core.engraving.transcription.markings import key_signs, tempo_signs, words_of
from particella.core.engraving.transcription.staves import StaffPlan, staves_of
from particella.core.engraving.transcription.swing import Swing, swing_of
from particella.core.engraving.transcription.symbols import (
    TracedSymbols,
    add_tremolos,
    check_symbol_count,
    joined,
    written_staff,
)
from particella.core.engraving.transcription.timing import timed_staves
from particella.core.formats.notation.draft import MAX_STAVES
from particella.core.model.directions import Direction, Place, Style, Words
from particella.core.model.notation import Notation
from particella.core.model.score import Score
from particella.core.model.sources import NO_ORIGIN, NotationSource
from particella.core.model.spelling import UNSPELT
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError, Progress, no_progress

_known: WeakKeyDictionary[Score, tuple[Barring, Swing | None]] = WeakKeyDictionary()


def transcribe(
    score: Score, original: Score | None = None, progress: Progress = no_progress, bars: range | None = None
) -> NotationSource:
    """Write a score's notes out as notation. `head_origin` of the result holds indices into `score`.

    A reduction or an arrangement comes with its `original`, whose bars and markings it keeps. `bars`, which
    are indices of the score's bars, limits the work to those.

    >>> tied = Score.from_notes(onset_ticks=[1440], end_ticks=[2400], pitch=[60])
    >>> transcribe(tied).head_played_bar.tolist()
    [0, 1]
    """
    manuscript = manuscript_of(score, original)
    original, printed = manuscript.original, manuscript.notation
    whole, swing = _barring_and_swing(manuscript)
    wanted = _written_bars(score, whole, bars)
    barring = whole.between(wanted.start, wanted.stop)
    plans = staves_of(manuscript.score, manuscript.has_staves)
    written, directions = _written_staves(manuscript, plans, whole, wanted, swing, progress)
    _add_own_columns(written, score, manuscript.spelling)

    symbols, origin = written
    directions += key_signs(keys_of(original), plans, barring)
    directions += words_of(score, plans, barring, with_markers=not printed)
    if printed:
        add_fermatas(printed, barring, symbols)
        is_analytic = any(voice.is_analytic for voice in score.voices)
        directions += carried_directions(printed, barring, symbols, is_analytic)
    else:
        directions += tempo_signs(original, barring)
        directions += lyrics_of(manuscript.score, plans, symbols, barring)

    staves = tuple(plan.staff for plan in plans)
    notation = Notation(score.title, score.composer, staves, barring.bars, symbols, tuple(directions))
    heads = np.flatnonzero(origin != NO_ORIGIN)
    heads = heads[np.lexsort((symbols["offset"][heads], symbols["bar"][heads]))]
    edge_ticks = barring.edge_ticks.round().astype(np.int64).clip(0)
    return NotationSource(
        notation, np.arange(len(wanted)), edge_ticks, heads, symbols["bar"][heads], origin[heads]
    )


def _barring_and_swing(manuscript: Manuscript) -> tuple[Barring, Swing | None]:
    """Both are found from the whole piece, and kept for its other pages."""
    original, printed = manuscript.original, manuscript.notation
    if original not in _known:
        barring = carried_barring(original, printed) if printed else barring_of(original)
        _known[original] = barring, None if printed else swing_of(original, barring)
    return _known[original]


def _written_bars(score: Score, barring: Barring, bars: range | None) -> range:
    """The written bars that share any time with these bars of the score."""
    count = len(barring.bars)
    if bars is None:
        return range(count)
    start, end = score.bars.start_of([bars.start, bars.stop])
    inner_edges = barring.edge_ticks[1:-1]
    first = int(inner_edges.searchsorted(start + 1, "right"))
    return range(first, max(int(inner_edges.searchsorted(end - 1)), first) + 1)


def _written_staves(
    manuscript: Manuscript,
    plans: list[StaffPlan],
    whole: Barring,
    bars: range,
    swing: Swing | None,
    progress: Progress,
) -> tuple[TracedSymbols, list[Direction]]:
    """The symbols of all the staves in these written bars, and the signs that say how to read them."""
    if len(plans) > MAX_STAVES:
        raise ParticellaError(f"the piece needs {len(plans):,} staves, and the limit is {MAX_STAVES}.")
    barring = whole.between(bars.start, bars.stop)
    check_symbol_count(len(plans) * len(bars))
    staves: list[TracedSymbols] = []
    signs: list[Direction] = [Words(Place(0, 0), 0, swing.words, Style.TEMPO)] if swing else []
    for staff, notes in enumerate(timed_staves(manuscript, plans, whole, bars, swing)):
        progress(staff, len(plans))
        if manuscript.is_thinned:
            round_off_tuplets(notes, barring)
        staves.append(written_staff(notes, staff, barring))
        check_symbol_count(sum(len(one.symbols) for one in staves))
        if plans[staff].staff.is_drum:
            place_drums(staves[-1].symbols)
        signs += clef_signs(staff, plans[staff].clefs, notes.start.clip(0), notes.end, notes.pitch, barring)
    return joined(staves), signs


def _add_own_columns(written: TracedSymbols, score: Score, spelling: Ints) -> None:
    """Fill in what the score says of each head besides its time."""
    is_head = written.origin != NO_ORIGIN
    note = written.origin[is_head]
    written.symbols["spelling"][is_head] = np.where(spelling[note] == UNSPELT, 0, spelling[note])
    strikes = score.strikes[note]
    if (strikes > 1).any():
        onsets = score.onset_ticks[note]
        quarters = score.timeline.quarters_between(onsets, np.maximum(score.end_ticks[note], onsets + 1))
        rate = np.zeros(len(is_head))
        rate[is_head] = np.where(strikes > 1, strikes / quarters, 0)
        add_tremolos(written.symbols, rate)

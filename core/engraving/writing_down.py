"""From a score's notes to written music: as its file prints them where that still holds, or transcribed."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from particella.core.engraving.brackets import with_brackets
from particella.core.engraving.passages import excerpt, passage, written_out
from particella.core.engraving.reminders import with_reminders
from particella.core.engraving.thinning import with_thinned_directions
from particella.core.engraving.transcription import transcribe
from particella.core.engraving.written import NO_NOTE, REMOVED, WrittenScore
from particella.core.model.directions import Clef
from particella.core.model.notation import NO_VALUE, Notation
from particella.core.model.score import Score
from particella.core.model.signs import TWO_NOTE_TREMOLO, Drawn, Sign
from particella.core.model.sources import NotationSource
from particella.core.model.spelling import UNSPELT
from particella.core.support.arrays import Ints, Mask, run_ends, run_starts
from particella.core.support.errors import Progress, no_progress

TIES = Drawn.TIE_START | Drawn.TIE_STOP
# What a script may change in a note's `signs` without changing its rhythm.
DECORATIONS = ~(Sign.GRACE | Sign.SLASH | TWO_NOTE_TREMOLO | Sign.FERMATA)
BARS_AROUND = 3  # whether a change of clef is worth making depends on the bars that follow

_AS_READ: WeakKeyDictionary[NotationSource, WrittenScore] = WeakKeyDictionary()


def written_score(
    score: Score, original: Score | None = None, bars: range | None = None, progress: Progress = no_progress
) -> WrittenScore:
    """The score as written music. A reduction or an arrangement takes its marks from its `original`.

    `bars` are indices of `score.bars`. They save time: the result has those bars, and perhaps others.
    """
    written = _as_printed(score, score.source) if isinstance(score.source, NotationSource) else None
    if written is None:
        written = replace(_as_read(transcribe(score, original, progress, bars)), rubato=score.timeline.rubato)
    numbers = score.bars.number_of(score.bars.index_at(written.bar_edge_ticks[:-1])).tolist()
    numbered = tuple(
        bar._replace(number=number) for bar, number in zip(written.notation.bars, numbers, strict=True)
    )
    written = written.changed(title=score.title, composer=score.composer, bars=numbered)
    return _with_ties(written)


def written_around(
    score: Score, original: Score | None, span: tuple[int, int], progress: Progress = no_progress
) -> WrittenScore:
    """At least the bars between two ticks and a few on either side, which is what one system needs."""
    first, last = score.bars.index_at([span[0], span[1] - 1]).tolist()
    bars = range(max(first - BARS_AROUND, 0), min(last + 1 + BARS_AROUND, score.bars.count))
    return written_score(score, original, bars, progress)


def written_between(
    score: Score, original: Score | None, span: tuple[int, int] | None, progress: Progress = no_progress
) -> WrittenScore:
    """Only the bars between two ticks, or with None the whole score."""
    if span is None:
        return written_score(score, original, progress=progress)
    written = written_around(score, original, span, progress)
    bars = written.bars_between(*span)
    return excerpt(with_reminders(written, bars), bars)


def _as_read(source: NotationSource) -> WrittenScore:
    """The source's bars in the order of playing. Its heads name their notes by `origin`."""
    if source not in _AS_READ:
        notation = _on_usual_staves(source.notation)
        written = WrittenScore(notation, np.full(len(notation.symbols), NO_NOTE), source.bar_edge_ticks)
        if np.array_equal(source.played_bars, np.arange(len(notation.bars))):
            rows = source.head_symbol
        else:
            written, old_rows = written_out(written, source.played_bars, source.bar_edge_ticks)
            places = written.notation.symbols["bar"] * len(notation.symbols) + old_rows
            order = np.argsort(places)
            rows = order[
                places[order].searchsorted(
                    source.head_played_bar * len(notation.symbols) + source.head_symbol
                )
            ]
        written.note_of_symbol[rows] = source.head_origin
        _AS_READ[source] = _with_only_silent_cues(written)
    return _AS_READ[source]


def _on_usual_staves(notation: Notation) -> Notation:
    """Families of instruments get brackets if the file has none, and tablature becomes a guitar's staff."""
    staves, directions = notation.staves, notation.directions
    if all(staff.bracket is None for staff in staves):
        staves = with_brackets(staves)
    if fretted := {clef.staff for clef in notation.all_of(Clef) if clef.sign == "TAB"}:
        staves = tuple(
            staff._replace(lines=5) if index in fretted else staff for index, staff in enumerate(staves)
        )
        directions = tuple(
            Clef(one.place, one.staff, "G", 2, -1) if isinstance(one, Clef) and one.sign == "TAB" else one
            for one in directions
        )
    return replace(notation, staves=staves, directions=directions)


def _with_only_silent_cues(written: WrittenScore) -> WrittenScore:
    """Other programs do not play a cue, so one that is a note of the score is merely small."""
    symbols = written.notation.symbols.copy()
    is_silent_head = written.is_head & (written.note_of_symbol == NO_NOTE)
    symbols["drawn"][~is_silent_head] &= ~Drawn.CUE
    return written.changed(symbols=symbols)


def _as_printed(score: Score, source: NotationSource) -> WrittenScore | None:
    """The file's notation with the score's pitches and shortened notes; None if more has changed."""
    written = _as_read(source)
    bars = written.bars_between(0, int(np.ceil(score.bars.start_of(score.bars.count) - 1e-6)))
    origin_count = int(source.head_origin.max(initial=-1)) + 1
    if not bars or ((score.origin < 0) | (score.origin >= origin_count)).any():
        return None
    if len(bars) < len(written.notation.bars):
        written = passage(written, bars)

    note_of_origin = np.full(origin_count, REMOVED)
    note_of_origin[score.origin] = np.arange(len(score))
    is_played = written.note_of_symbol >= 0
    note_of_symbol = written.note_of_symbol.copy()
    note_of_symbol[is_played] = note_of_origin[note_of_symbol[is_played]]
    rows, is_first, _ = _heads_by_note(replace(written, note_of_symbol=note_of_symbol))
    symbols = written.notation.symbols.copy()
    heads, notes = symbols.take(rows), note_of_symbol[rows]
    onsets = written.ticks_at(heads["bar"], heads["offset"])
    ends = written.ticks_at(heads["bar"], heads["offset"] + heads["length"])
    if not _stand_as_printed(score, heads["staff"][is_first], onsets[is_first], notes, ends):
        return None

    heads["pitch"] = score.pitch[notes]
    is_respelt = (score.spelling[notes] != heads["spelling"])[is_first][notes] & (
        score.spelling[notes] != UNSPELT
    )
    heads["spelling"][is_respelt] = score.spelling[notes][is_respelt]
    heads["signs"][is_first] = heads["signs"][is_first] & ~DECORATIONS | score.signs & DECORATIONS
    new_ends = score.end_ticks[notes]
    note_of_symbol[rows[(onsets >= new_ends) & ~is_first]] = REMOVED
    for head in np.flatnonzero((onsets < new_ends) & (ends > new_ends + 1)).tolist():
        heads["length"][head] = written.place_at(new_ends[head]).offset - heads["offset"][head]
        heads["value"][head] = NO_VALUE
    symbols[rows] = heads

    written = replace(written.changed(symbols=symbols), note_of_symbol=note_of_symbol)
    if not (note_of_symbol == REMOVED).any():
        return written
    note_of_symbol[~is_played & ((symbols["drawn"] & Drawn.REST) == 0)] = REMOVED  # cues would mislead
    return with_thinned_directions(written)


def _stand_as_printed(score: Score, staves: Ints, onsets: Ints, notes: Ints, ends: Ints) -> bool:
    """Whether each note is there once, on its staff, at its onset and no longer, to within a tick."""
    if len(onsets) != len(score):
        return False
    printed_ends = np.zeros(len(score), dtype=np.int64)
    np.maximum.at(printed_ends, notes, ends)
    has_lost_its_length = (score.end_ticks == score.onset_ticks) & (printed_ends > onsets + 1)
    has_moved = (np.abs(score.onset_ticks - onsets) > 1) | (score.track != staves + 1)
    return not (has_moved | has_lost_its_length | (score.end_ticks > printed_ends + 1)).any()


def _heads_by_note(written: WrittenScore) -> tuple[Ints, Mask, Mask]:
    """The indices of the heads, note by note and in time; and which are a note's first, and its last."""
    rows = np.flatnonzero(written.note_of_symbol >= 0)
    heads, notes = written.notation.symbols.take(rows), written.note_of_symbol[rows]
    order = np.lexsort((heads["length"] > 0, heads["offset"], heads["bar"], notes))
    return rows[order], run_starts(notes[order]), run_ends(notes[order])


def _with_ties(written: WrittenScore) -> WrittenScore:
    """Ties join exactly the heads of one note, but those stay that lead out of the bars or over a repeat."""
    rows, is_first, is_last = _heads_by_note(written)
    symbols, bars = written.notation.symbols.copy(), written.notation.bars
    heads = symbols.take(rows)
    is_entered = np.array([index == 0 or bool(bar.endings) for index, bar in enumerate(bars)])[heads["bar"]]
    is_open = np.where(is_entered & (heads["offset"] == 0), Drawn.TIE_STOP, 0)
    leaves = (heads["bar"] == len(bars) - 1) & (heads["offset"] + heads["length"] == bars[-1].length)
    is_open |= np.where(leaves, Drawn.TIE_START, 0)
    ties = np.where(is_first, 0, Drawn.TIE_STOP) | np.where(is_last, 0, Drawn.TIE_START)
    symbols["drawn"][rows] = heads["drawn"] & (~TIES | is_open) | ties
    return written.changed(symbols=symbols)

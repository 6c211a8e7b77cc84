"""From notation to a score: bars are laid end to end, tied heads become notes, and marks get a sound."""

import numpy as np

from particella.core.formats.notation.course import Course
from particella.core.formats.notation.draft import MAX_SYMBOLS, bars_named
from particella.core.formats.notation.dynamics import velocities
from particella.core.formats.notation.instruments import voices_of_staves
from particella.core.formats.notation.marks import marks_of_course
from particella.core.formats.notation.ornaments import spread_of, strikes_of
from particella.core.formats.notation.repeats import played_order
from particella.core.formats.notation.tempo import timeline_of_course
from particella.core.formats.notation.ties import first_heads
from particella.core.model.directions import Syllable
from particella.core.model.notation import Notation, Symbols
from particella.core.model.score import MAX_NOTES, Score, note_columns
from particella.core.model.signs import Drawn, Sign
from particella.core.model.sources import NotationSource
from particella.core.model.spelling import UNSPELT
from particella.core.support.arrays import Ints, Mask, concatenated_ranges, distinct, is_among
from particella.core.support.errors import ParticellaError, Progress, no_progress, now_and_then

QUOTED = "cue notes that only quote another part are not played."
STEPS = 3


def score_of(notation: Notation, repeats: bool = False, progress: Progress = no_progress) -> Score:
    """The notes of the notation, each bar once or with `repeats` played out."""
    progress(0, STEPS)
    order = played_order(notation) if repeats else range(len(notation.bars))
    course = Course(notation, order, now_and_then(lambda: progress(2, STEPS)))
    played_bars, played_edges = np.array(order, dtype=np.int64), np.array(course.played_edges)
    parts = [staff.part for staff in notation.staves]
    part_of_staff = np.array([parts.index(part) for part in parts])
    is_quoted = _quoted_cues(course, part_of_staff)
    progress(0, STEPS)
    symbol, played_bar, onsets, ends = _played_heads(course, played_bars, played_edges, ~is_quoted)
    heads = notation.symbols.take(symbol)
    part = part_of_staff[heads["staff"]]
    progress(1, STEPS)

    first_head = first_heads(heads, part, played_bar, onsets, ends, now_and_then(lambda: progress(1, STEPS)))
    begins_note = first_head == np.arange(len(heads))
    firsts, note_of_head = begins_note.nonzero()[0], begins_note.cumsum()[first_head] - 1
    notes, note_ends = _tied_notes(heads, onsets, ends, firsts, note_of_head)
    head_strikes = strikes_of(heads)
    strikes = np.bincount(note_of_head, head_strikes * (head_strikes > 1), len(notes))
    if strikes.sum() > MAX_NOTES:
        raise ParticellaError(f"with its tremolos the score has more than the limit of {MAX_NOTES:,} notes.")
    progress(2, STEPS)

    sounding = np.bincount(notes["staff"]).nonzero()[0]
    voices = voices_of_staves(notation.staves, sounding.tolist())
    is_drum = np.array([staff.is_drum for staff in notation.staves])[notes["staff"]]
    columns = note_columns(
        onset_ticks=onsets[firsts],
        end_ticks=note_ends,
        pitch=notes["pitch"],
        velocity=velocities(course)[symbol[firsts]],
        voice=sounding.searchsorted(notes["staff"]),
        spelling=np.where(is_drum, UNSPELT, notes["spelling"]),
        layer=np.minimum(notes["layer"], 127),
        crossing=np.minimum(np.maximum(notes["crossing"], -127), 127),
        signs=notes["signs"],
        strikes=np.minimum(np.maximum(strikes, 1), 2**15 - 1),
        spread=spread_of(notes, part[firsts], onsets[firsts]),
        origin=np.arange(len(notes)),
    )
    progress(2, STEPS)

    quoted_bars = [
        notation.bars[bar].number for bar in sorted(set(notation.symbols["bar"][is_quoted].tolist()))
    ]
    return Score(
        **columns,
        voices=voices,
        timeline=timeline_of_course(course),
        bars=course.bars(),
        marks=marks_of_course(course, voices),
        title=notation.title,
        composer=notation.composer,
        warnings=notation.warnings + ((f"{bars_named(quoted_bars)}: {QUOTED}",) if quoted_bars else ()),
        source=NotationSource(notation, played_bars, played_edges, symbol, played_bar, note_of_head),
    )


def _tied_notes(
    heads: Symbols, onsets: Ints, ends: Ints, firsts: Ints, note_of_head: Ints
) -> tuple[Symbols, Ints]:
    """Each note as its first head, with any fermata of its later ones; and the tick at which it ends."""
    notes, note_ends = heads.take(firsts), ends[firsts]
    np.maximum.at(note_ends, note_of_head, ends)
    signs = notes["signs"].copy()
    np.bitwise_or.at(signs, note_of_head, heads["signs"] & Sign.FERMATA)
    signs[note_ends > onsets[firsts]] &= ~(Sign.GRACE | Sign.SLASH)  # a grace note tied to its main note
    notes["signs"] = signs
    return notes, note_ends


def _played_heads(
    course: Course, played_bars: Ints, played_edges: Ints, is_played: Mask
) -> tuple[Ints, Ints, Ints, Ints]:
    """Each notehead for each time that it is passed: its symbol, played bar, onset and end.

    They are in order of onset, then of staff, then of their place in the file.
    """
    symbols = course.notation.symbols
    written = np.flatnonzero(is_played & ((symbols["drawn"] & Drawn.REST) == 0))
    written = written[np.argsort(symbols["bar"][written], kind="stable")]
    heads_in_bar = np.bincount(symbols["bar"][written], minlength=len(course.notation.bars))
    counts = heads_in_bar[played_bars]
    if counts.sum() > MAX_SYMBOLS:
        raise ParticellaError(f"with its repeats the score has more than the limit of {MAX_SYMBOLS:,} notes.")
    first_of_bar = np.cumsum(heads_in_bar) - heads_in_bar
    symbol = written[concatenated_ranges(first_of_bar[played_bars], counts)]
    played_bar = np.repeat(np.arange(len(counts)), counts)

    bar_start, offset = played_edges[played_bar], symbols["offset"][symbol]
    onsets = bar_start + course.ticks_of(offset)
    ends = bar_start + course.ticks_of(offset + symbols["length"][symbol])
    order = np.lexsort((symbols["staff"][symbol], onsets))
    return symbol[order], played_bar[order], onsets[order], ends[order]


def _quoted_cues(course: Course, part_of_staff: Ints) -> Mask:
    """The cue notes of each bar of a staff in which other parts have every one of them, in some octave."""
    symbols = course.notation.symbols
    is_note = (symbols["drawn"] & Drawn.REST) == 0
    is_cue: Mask = is_note & ((symbols["drawn"] & Drawn.CUE) != 0)
    if not is_cue.any():
        return is_cue
    part = part_of_staff[symbols["staff"]]
    sound = 12 * course.written_ticks(symbols["bar"], symbols["offset"]) + symbols["pitch"] % 12
    is_own = is_cue.copy()
    for cued_part in distinct(part[is_cue]):
        course.check()
        cues = is_cue & (part == cued_part)
        is_own[cues] = ~is_among(sound[cues], sound[is_note & ~is_cue & (part != cued_part)])
    # A keyboard's and a singer's small notes are their own, even where one doubles the other.
    sung_parts = part[[syllable.symbol for syllable in course.notation.all_of(Syllable)]]
    is_own |= is_cue & ((np.bincount(part_of_staff)[part] > 1) | is_among(part, sung_parts))
    bar_of_staff = symbols["bar"] * len(part_of_staff) + symbols["staff"]
    return is_cue & ~is_among(bar_of_staff, bar_of_staff[is_own])

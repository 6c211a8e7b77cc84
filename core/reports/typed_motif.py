"""Selected notes as the text that would be typed to find them."""

import numpy as np

from particella.core.analysis.motifs.finding import line_of
from particella.core.analysis.motifs.query import FEWEST_IN_A_MOTIF, Query
from particella.core.analysis.spelling import note_name
from particella.core.engraving.writing_down import written_around
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, run_starts


def typed_motif(score: Score, notes: Ints) -> str:
    """The top line of some notes. That of a performance has the note values that its engraving shows."""
    line = line_of(score, notes)
    quarters = score.timeline.quarters(score.onset_ticks[line])
    if score.timeline.rubato:
        engraved, engraved_quarters = _as_engraved(score, line)
        if len(engraved) >= FEWEST_IN_A_MOTIF:  # the notes of one trill, say, are engraved as one
            line, quarters = engraved, engraved_quarters
    query = Query(score.pitch[line], quarters, is_in_quarters=True)
    return query.typed([note_name(score, note) for note in line.tolist()])


def _as_engraved(score: Score, line: Ints) -> tuple[Ints, Floats]:
    """A line's notes and written onsets, without those that turn out to be ornaments or under a chord."""
    first_tick, last_tick = score.onset_ticks[line[[0, -1]]].tolist()
    written = written_around(score, None, (first_tick, last_tick + 1))
    is_main_head = np.isin(written.note_of_symbol, line) & (written.notation.symbols["length"] > 0)
    heads, notes = written.notation.symbols[is_main_head], written.note_of_symbol[is_main_head]
    bar_starts = np.cumsum([0, *(bar.length for bar in written.notation.bars)])
    onsets = bar_starts[heads["bar"]] + heads["offset"]

    order = np.lexsort((-score.pitch[notes].astype(np.int64), onsets))
    _, first_heads = np.unique(notes[order], return_index=True)  # a tied note has several
    struck = order[np.sort(first_heads)]
    highest = struck[run_starts(onsets[struck])]
    return notes[highest], onsets[highest] / QUARTER_GRAINS

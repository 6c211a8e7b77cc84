"""From notes as they are played to their staves, their written times and their layers."""

from collections.abc import Iterator

import numpy as np

from particella.core.engraving.transcription.barring import Barring
from particella.core.engraving.transcription.drums import drum_ends
from particella.core.engraving.transcription.ends import choose_ends
from particella.core.engraving.transcription.hands import is_lower_hand
from particella.core.engraving.transcription.layers import choose_layers
from particella.core.engraving.transcription.manuscript import LEFT_OUT, Manuscript
from particella.core.engraving.transcription.notes import Notes
from particella.core.engraving.transcription.onsets import written_onsets
from particella.core.engraving.transcription.ornaments import find_graces, gather_chords
from particella.core.engraving.transcription.staves import StaffPlan
from particella.core.engraving.transcription.swing import Swing
from particella.core.engraving.transcription.symbols import check_symbol_count
from particella.core.engraving.transcription.touch import EXACT_TOUCH, Touch, free_touch, touch_of
from particella.core.engraving.transcription.trills import with_trills
from particella.core.model.as_written import follows_a_score, has_written_values
from particella.core.model.notation import QUARTER_GRAINS
from particella.core.model.score import Score
from particella.core.model.signs import Sign
from particella.core.model.sources import MidiSource
from particella.core.support.arrays import Floats, Ints, distinct

CONTEXT_BARS = 2  # on each side of a range, so that its notes are judged as they are in the whole piece
MOST_NOTES_SAMPLED = 2000  # to learn a voice's touch


def timed_staves(
    manuscript: Manuscript, plans: list[StaffPlan], whole: Barring, bars: range, swing: Swing | None
) -> Iterator[Notes]:
    """Each staff's notes that sound in these written bars, timed from the start of the first."""
    score = manuscript.score
    first, stop = max(bars.start - CONTEXT_BARS, 0), min(bars.stop + CONTEXT_BARS, len(whole.bars))
    context = whole.between(first, stop)
    is_near = (score.end_ticks > context.edge_ticks[0]) | (first == 0)
    is_near &= (score.onset_ticks < context.edge_ticks[-1]) | (stop == len(whole.bars))
    check_symbol_count(int(is_near.sum()))
    start, end = whole.edges[[bars.start, bars.stop]] - whole.edges[first]
    rows_by_voice = np.split(score.by_voice, np.cumsum(score.voice_sizes)[:-1])

    voices = [plan.voice for plan in plans]
    for voice in dict.fromkeys(voices):
        rows, is_drum = rows_by_voice[voice], score.voices[voice].is_drum
        touch = _touch(manuscript, rows, whole, swing)
        is_layered = is_drum or score.layer[rows].any()
        played = _played(score, rows[is_near[rows]], context, touch, swing)
        if touch.is_free and not is_drum:
            played = with_trills(
                played, score.onset_seconds[played.origin], manuscript.printed_as != LEFT_OUT
            )
        for hand in _hands(played, context) if voices.count(voice) == 2 else [played]:
            notes = _timed(hand, context, touch, is_drum) if len(hand) else hand
            notes.origin = manuscript.printed_as[notes.origin]
            notes = notes.take(notes.origin != LEFT_OUT)
            if not is_layered:
                choose_layers(notes, context, touch)
            notes = notes.take((notes.start < end) & ((notes.start >= start) | (notes.end > start)))
            notes.start, notes.end = notes.start - start, notes.end - start
            yield notes


def _touch(manuscript: Manuscript, rows: Ints, barring: Barring, swing: Swing | None) -> Touch:
    """The touch of the voice that has these notes. Exact times are as written, unless MIDI gave them."""
    if has_written_values(manuscript.original):
        return EXACT_TOUCH
    score, sample = manuscript.score, rows[:: len(rows) // MOST_NOTES_SAMPLED + 1]
    last_tick = barring.edge_ticks[-1]
    quarters_a_second = float(score.timeline.quarters(last_tick) / score.timeline.seconds(last_tick))
    if score.timeline.rubato and not follows_a_score(manuscript.original):
        return free_touch(quarters_a_second)
    onsets, ends = map(barring.in_bar, _quarters(score, sample, barring, swing))
    touch = touch_of(onsets, ends, quarters_a_second)
    is_stated = (
        not isinstance(manuscript.original.source, MidiSource)
        and touch.has_exact_onsets
        and touch.has_exact_ends
    )
    return EXACT_TOUCH if is_stated else touch


def _quarters(score: Score, rows: Ints, barring: Barring, swing: Swing | None) -> tuple[Floats, Floats]:
    """The written time at which each of these notes starts and ends."""
    start, end = barring.quarters(score.onset_ticks[rows]), barring.quarters(score.end_ticks[rows])
    return swing.evened(start, end, barring) if swing else (start, end)


def _played(score: Score, rows: Ints, barring: Barring, touch: Touch, swing: Swing | None) -> Notes:
    """These notes of the score, with times that are not yet on any grid."""
    start, end = ((quarters - touch.lag).clip(0) for quarters in _quarters(score, rows, barring, swing))
    pitch, signs, layer, turn = (
        column[rows].astype(np.int64) for column in (score.pitch, score.signs, score.layer, score.spread)
    )
    return Notes(rows, pitch, signs, layer, turn, start, end, np.zeros_like(pitch), np.zeros_like(pitch))


def _hands(notes: Notes, barring: Barring) -> list[Notes]:
    is_lower = is_lower_hand(notes, barring.pulse_edges / QUARTER_GRAINS)
    return [notes.take(~is_lower), notes.take(is_lower)]


def _timed(notes: Notes, barring: Barring, touch: Touch, is_drum: bool) -> Notes:
    """The notes of one staff, in order of time, with `start` and `end`."""
    if touch is EXACT_TOUCH:
        _keep_times(notes, barring)
    else:
        if not is_drum:
            gather_chords(notes, barring, touch)
            find_graces(notes, barring, touch)
        notes = notes.take(np.argsort(notes.played_start, kind="stable"))
        notes.start, parts = written_onsets(notes.played_start, barring.pulse_edges, touch)
        if is_drum:
            notes.end = drum_ends(notes.start, barring.pulse_edges)
        else:
            choose_ends(notes, barring.pulse_edges, parts, touch)
    notes.end[notes.is_grace] = notes.start[notes.is_grace]
    return notes


def _keep_times(notes: Notes, barring: Barring) -> None:
    """Ends count like onsets in dividing each beat. A note that is left no time is a grace note."""
    for layer in distinct(notes.layer):
        own = notes.layer == layer
        times, which = np.unique(
            np.append(notes.played_start[own], notes.played_end[own]), return_inverse=True
        )
        grains, _ = written_onsets(times, barring.pulse_edges, EXACT_TOUCH)
        notes.start[own], notes.end[own] = np.split(grains[which], 2)
    reaches_last_bar_line = np.isclose(
        notes.played_end, barring.edges[-1] / QUARTER_GRAINS, rtol=0, atol=0.01
    )
    notes.end[reaches_last_bar_line] = barring.edges[-1]
    notes.signs[notes.end <= notes.start] |= Sign.GRACE

"""Which notes belong to their chord, and what a musician calls those that do not."""

import numpy as np

from particella.core.analysis.harmony.spans import NO_CHORD, Harmony
from particella.core.analysis.metre import EARLY_QUARTERS
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask

DIVIDE, MARGIN = 0.5, 0.02  # chord tones lie above, and all others below
STEP = 2  # semitones
REST_QUARTERS = 1.0  # a longer rest breaks a line
PEDAL_QUARTERS = 3.0


def chord_tone_values(found: Harmony) -> Floats:
    """For each note, above one half if it belongs to the chord in which it starts. Drums have 0.

    A chord tone is higher the surer its chord is, and any other note the more of the chord it lasts.
    """
    score = found.score
    chord = _chord_of(found, score.onset_ticks)
    confidence = np.array([*(span.confidence for span in found.chords), 0])[chord]
    chord_ticks = np.append(np.diff(found.edge_ticks), 1)[chord]
    share = ((score.end_ticks - score.onset_ticks) / chord_ticks).clip(MARGIN, 1 - MARGIN)
    belongs = found.tones[chord, score.pitch % 12]
    values = np.where(belongs, DIVIDE + (1 - DIVIDE) * confidence.clip(MARGIN), DIVIDE * share)
    return np.where(score.is_drum, 0, values)


def place_in_harmony(found: Harmony, note: int) -> str:
    """What a note is to its chord, such as "a passing note over V7" or "the third of ii6"."""
    score = found.score
    index = int(_chord_of(found, score.onset_ticks[note : note + 1])[0])
    if score.is_drum[note] or index == NO_CHORD:
        return "part of no chord"
    span, pitch_class = found.chords[index], score.pitch[note] % 12
    if pitch_class not in span.chord.pitch_classes:
        return f"{_kind_of_foreign_note(score, note)} over {span.numeral}"
    return f"the {span.chord.tone_name(pitch_class)} of {span.numeral}"


def _chord_of(found: Harmony, onset_ticks: Ints) -> Ints:
    """The chord in which each note starts. A played note may come a little before its own."""
    early = found.score.timeline.ticks_lasting(EARLY_QUARTERS, onset_ticks).astype(np.int64)
    chord = found.indices_at(onset_ticks + early)
    return np.where(chord == NO_CHORD, found.indices_at(onset_ticks), chord)


def _kind_of_foreign_note(score: Score, note: int) -> str:
    """The name of a non-chord tone, by how its voice comes to it and leaves it."""
    before, after = _neighbours(score, note)
    arrival = None if before is None else int(score.pitch[note] - before)
    departure = None if after is None else int(after - score.pitch[note])
    comes_by_step, goes_by_step = (
        move is not None and 0 < abs(move) <= STEP for move in (arrival, departure)
    )
    start, end = score.timeline.quarters([score.onset_ticks[note], score.end_ticks[note]])
    if end - start >= PEDAL_QUARTERS or arrival == departure == 0:
        return "a pedal note"
    if arrival and departure and comes_by_step and goes_by_step:
        return "a passing note" if arrival * departure > 0 else "a neighbour note"
    if goes_by_step:
        return "a suspension" if arrival == 0 else "an appoggiatura"
    if departure == 0:
        return "an anticipation"
    return "an escape note" if comes_by_step and departure else "a non-chord tone"


def _neighbours(score: Score, note: int) -> tuple[int | None, int | None]:
    """The nearest pitch that its voice has just before it, and just after."""
    own = np.flatnonzero((score.voice == score.voice[note]) & ~score.is_grace)
    onset, end = score.onset_ticks[own], score.end_ticks[own]
    start, stop = score.onset_ticks[note], score.end_ticks[note]
    rest, overlap = score.timeline.ticks_lasting(REST_QUARTERS, start), (stop - start) / 4

    def nearest(gaps: Ints, is_on_that_side: Mask) -> int | None:
        is_near = is_on_that_side & (gaps >= -overlap) & (gaps <= rest)
        if not is_near.any():
            return None
        pitches = score.pitch[own[is_near & (gaps <= gaps[is_near].min() + 2 * overlap)]]
        return int(pitches[np.abs(pitches - score.pitch[note]).argmin()])

    return nearest(start - end, onset < start), nearest(onset - stop, onset > start)

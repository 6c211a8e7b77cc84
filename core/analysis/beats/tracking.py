"""The beats, bars and metre of a performance, with the user's corrections.

Only the notes' times in seconds, pitches and velocities are read.
"""

import numpy as np

from particella.core.analysis.beats.amending import doubled, with_bar_starts
from particella.core.analysis.beats.barring import downbeats_of, strongest_of_every
from particella.core.analysis.beats.chords import played_notes
from particella.core.analysis.beats.odds import Odds, odds_of
from particella.core.analysis.beats.pulse import beats_of
from particella.core.model.beat_grid import BeatGrid
from particella.core.model.beats import AS_TRACKED, BeatCorrections, TimeSignature
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Mask, quantile

USUAL_BEATS_PER_BAR = 4


def track_beats(score: Score, corrections: BeatCorrections = AS_TRACKED) -> BeatGrid:
    """Find the beats and bars. An upbeat may precede the first beat, but no chord follows the last."""
    odds = odds_of(played_notes(score), corrections.metre)
    return barred(odds, beats_of(odds), corrections)


def find_bars(score: Score, beat_seconds: Floats, corrections: BeatCorrections = AS_TRACKED) -> BeatGrid:
    """The bars for beats that are known: at least two, rising."""
    odds = odds_of(played_notes(score), corrections.metre, period=quantile(np.diff(beat_seconds)))
    return barred(odds, beat_seconds, corrections)


def barred(odds: Odds, beats: Floats, corrections: BeatCorrections = AS_TRACKED) -> BeatGrid:
    """These beats in bars, after they are doubled, halved or moved as the corrections say."""
    metre = corrections.metre
    is_downbeat = downbeats_of(odds, beats, metre.beats if metre else None)
    metre = metre or _metre_of(odds, is_downbeat, corrections.doublings)
    if corrections.doublings:
        beats = _at_level(corrections.doublings, beats, odds)
        is_downbeat = strongest_of_every(metre.beats, odds, beats)
    is_downbeat[0] |= not is_downbeat.any()
    starts = np.array(corrections.bar_starts, dtype=float)
    beats, is_downbeat = with_bar_starts(beats, is_downbeat, metre.beats, starts, odds.seconds)
    return BeatGrid(beats, is_downbeat, np.full(len(beats), metre.beat_quarters))


def _metre_of(odds: Odds, is_downbeat: Mask, doublings: int) -> TimeSignature:
    """The metre of most bars. When the beat is doubled or halved, a bar keeps its length if it can."""
    lengths = np.diff(np.flatnonzero(is_downbeat))
    beats = int(np.bincount(lengths).argmax().clip(2, 4)) if len(lengths) else USUAL_BEATS_PER_BAR
    if doublings:
        return TimeSignature(3 if beats == 3 else 4 if doublings > 0 else 2, 4)
    is_compound = np.tanh(odds.compound).mean() > 0
    return TimeSignature(3 * beats, 8) if is_compound else TimeSignature(beats, 4)


def _at_level(doublings: int, beats: Floats, odds: Odds) -> Floats:
    for _ in range(doublings):
        beats = doubled(beats, odds.seconds)
    for _ in range(-doublings):
        # Two more beats see to it that those which are kept still reach the end.
        beats = np.append(beats, beats[-1] + (beats[-1] - beats[-2]) * np.arange(1, 3))
        beats = beats[strongest_of_every(2, odds, beats)]
    return beats

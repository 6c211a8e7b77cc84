"""Where the beats really are, in a file whose notes all stand a little off its bar lines."""

import numpy as np

from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, quantile

PHASES = 96  # to a quarter
FEWEST_NOTES = 24
CLEAR_GAIN = 1.8  # more than music that is all offbeats would gain by being moved onto the beat
LIKELY_PHASES = {0: 1.0, 48: 0.6, 24: 0.3, 72: 0.35, 32: 0.3, 64: 0.35, 16: 0.15, 80: 0.15}
SAME_QUARTERS = 0.02
BLUR_PHASES = 2.0
MOST_VOICE_LAG = 0.07  # quarters; any more might be a triplet or a thirty-second


def lag_quarters(score: Score, edge_ticks: Floats, bar_ticks: float, has_metre: bool) -> float:
    """How long after the file's beats the notes of these equal bars fall. It is 0 unless that is plain.

    In a file that `has_metre`, notes that are all late by an ordinary note value are syncopated.
    """
    first, stop = score.onset_ticks.searchsorted(edge_ticks[[0, -1]])
    if stop - first < FEWEST_NOTES:
        return 0.0
    since = score.onset_ticks[first:stop] - edge_ticks[0]
    quarters = score.timeline.quarters(since % bar_ticks)
    counts = np.bincount(np.round(quarters * PHASES).astype(int) % PHASES, minlength=PHASES)
    fits = _FIT_BY_LAG @ counts
    if fits.max() < CLEAR_GAIN * fits[0] or fits.max() < CLEAR_GAIN * fits.mean():
        return 0.0
    rough = (int(fits.argmax()) / PHASES + 0.5) % 1 - 0.5
    lag = rough + quantile(off_grid(quarters - rough, 1 / 12))
    if abs(lag) < MOST_VOICE_LAG:  # each voice's own touch covers it, and the bar lines can stay
        return 0.0
    if has_metre and min(abs(off_grid(np.array(lag), step)) for step in (1 / 8, 1 / 6)) < SAME_QUARTERS:
        return 0.0
    is_first_note_early = edge_ticks[0] == 0 and score.timeline.quarters(since[0]) < lag - 1 / 8
    return lag - 1 if is_first_note_early else lag


def lag_ticks_at(score: Score, ticks: Ints) -> Ints:
    """The lag of the stretch of equal bars that holds each tick. Bars of one beat state no metre."""
    bars, quarter = score.bars, score.timeline.ticks_per_quarter
    edges = np.append(bars.start_ticks, bars.start_of(bars.count))
    lags = [
        lag_quarters(score, edges[stretch : stretch + 2], length, has_metre=length > quarter)
        for stretch, length in enumerate(bars.bar_ticks.tolist())
    ]
    lag_ticks: Ints = np.round(np.array(lags) * quarter).astype(np.int64)
    return np.take(lag_ticks, edges[1:-1].searchsorted(ticks, "right"))


def downbeat_among(score: Score, beat_ticks: Floats, beats_in_bar: int) -> int:
    """Which of the first beats starts a bar: the one on which long and low notes tend to begin."""
    inside = (score.onset_ticks >= beat_ticks[0]) & (score.onset_ticks < beat_ticks[-1]) & ~score.is_drum
    beats = (score.onset_ticks[inside] - beat_ticks[0]) / (beat_ticks[1] - beat_ticks[0])
    quarters = score.timeline.quarters_between(score.onset_ticks, score.end_ticks)[inside].clip(0.5, 4)
    depth = (72 - score.pitch[inside]).clip(4)
    weights = quarters * depth**2 * (np.abs(beats - beats.round()) < 1 / 8)
    return int(np.bincount(beats.round().astype(int) % beats_in_bar, weights, beats_in_bar).argmax())


def off_grid(quarters: Floats, step: float) -> Floats:
    """How far each time is past the nearest multiple of `step`."""
    return np.asarray((quarters + step / 2) % step - step / 2)


def _fit_by_lag() -> Floats:
    """How well an onset at each phase (columns) suits each lag (rows)."""
    phases = np.arange(PHASES)
    apart = (phases[:, None] - np.array(list(LIKELY_PHASES)) + PHASES // 2) % PHASES - PHASES // 2
    fit: Floats = np.exp(-0.5 * (apart / BLUR_PHASES) ** 2) @ np.array(list(LIKELY_PHASES.values()))
    return fit[(phases - phases[:, None]) % PHASES]


_FIT_BY_LAG = _fit_by_lag()

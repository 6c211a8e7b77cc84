"""Some bars of a theme and the same place in a variation, one after the other."""

import numpy as np

from particella.core.model.score import Score
from particella.core.model.timeline import steady_timeline
from particella.core.model.voice import Voice
from particella.core.similarity.charting.chart import Chart, ChartRow
from particella.core.support.arrays import Floats

PAUSE_SECONDS = 0.6
GRACE_SECONDS = 0.06


def both_passages(chart: Chart, variation: ChartRow, columns: range) -> Score:
    """A piano piece of these columns of the chart: the theme's, a pause, and the variation's."""
    timeline, now = steady_timeline(), 0.0
    parts = []
    for row in (chart.theme, variation):
        score = row.score
        for start, end in score.timeline.seconds(_joined(row.ticks[columns])).tolist():
            ends = np.maximum(score.end_seconds, score.onset_seconds + GRACE_SECONDS)
            notes = (
                ~score.is_drum
                & (score.onset_seconds < end - GRACE_SECONDS / 2)
                & (ends > start + GRACE_SECONDS / 2)
            )
            times = (seconds[notes].clip(start, end) - start + now for seconds in (score.onset_seconds, ends))
            ticks = (timeline.ticks(seconds).round() for seconds in times)
            parts.append((*ticks, score.pitch[notes], score.velocity[notes], score.strikes[notes]))
            now += end - start
        now += PAUSE_SECONDS
    names = "onset_ticks", "end_ticks", "pitch", "velocity", "strikes"
    columns_of_notes = dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    return Score.from_notes(
        voices=(Voice(track=1, channel=0),), timeline=timeline, bars=None, **columns_of_notes
    )


def _joined(spans: Floats) -> Floats:
    """Spans that follow one another as one, so that a note tied across a bar line is not struck again."""
    is_leap = np.abs(spans[1:, 0] - spans[:-1, 1]) > (spans[1:, 1] - spans[1:, 0]) / 2
    return np.column_stack((spans[np.append(True, is_leap), 0], spans[np.append(is_leap, True), 1]))

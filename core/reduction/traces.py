"""Each measure as something to plot, and the window under the pointer."""

import numpy as np

from particella.core.reduction.analysis import Analysis
from particella.core.reduction.curves import Trace as Trace
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.windows import window_seconds


def traces(analysis: Analysis) -> dict[str, Trace]:
    return {name: curve.trace(MEASURES[name].scale.power) for name, curve in analysis.curves.items()}


def window_around(analysis: Analysis, seconds: float) -> tuple[float, float]:
    """Start and end, in seconds, of the window whose middle is nearest."""
    score, recipe = analysis.score, analysis.recipe
    middle = seconds  # in the windows' own unit
    if recipe.unit == "quarters":
        middle = float(score.timeline.quarters(score.timeline.ticks(seconds)))
    number = max(round((middle - recipe.window / 2) / recipe.hop), 0)
    start, end = window_seconds(score, recipe, np.array(number))
    return float(start), float(end)

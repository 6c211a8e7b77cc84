"""What the trained network makes of a performance, before anything is decided."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from particella.core.analysis.beats import network
from particella.core.analysis.beats.chords import PlayedNotes, chords_of
from particella.core.analysis.beats.features import features_of
from particella.core.model.beats import TimeSignature
from particella.core.support.arrays import Floats, log_probabilities, moving_mean
from particella.core.support.model_files import weights_in
from particella.core.support.threads import one_thread
from particella.resources import FOLDER

WEIGHTS = FOLDER / "models" / "beats.npz"
EXCERPT_CHORDS, CONTEXT_CHORDS = 4096, 256  # a long piece is heard in excerpts, to save memory
TEMPO_GROUPS = 1000 // network.GROUP  # of chords, on either side
SAME_TEMPO = 0.2  # this and the spread below are in the logarithm of the period
USUAL_PERIOD, USUAL_SPREAD = 0.7, 0.9  # in doubt, a moderate beat is likelier


class Odds(NamedTuple):
    """A row for each chord."""

    seconds: Floats
    on_beat: Floats  # log odds, like the next two
    on_downbeat: Floats
    compound: Floats
    period: Floats  # the log probability of each of `network.PERIODS`
    place: Floats  # and of `network.PLACES`


@cache
def _weights_at(path: Path) -> Mapping[str, Floats]:
    return weights_in(path.read_bytes())


def odds_of(
    notes: PlayedNotes,
    metre: TimeSignature | None = None,
    period: float | None = None,
    weights: Path = WEIGHTS,
) -> Odds:
    """The network is told the metre and the usual seconds in a beat, if they are known."""
    chords = chords_of(notes.onset_seconds)
    note_edges, parts = np.append(chords.first_note, len(notes.pitch)), []
    for start in range(0, len(chords.seconds), EXCERPT_CHORDS):
        first = max(start - CONTEXT_CHORDS, 0)
        stop = min(start + EXCERPT_CHORDS + CONTEXT_CHORDS, len(chords.seconds))
        excerpt = PlayedNotes._make(column[note_edges[first] : note_edges[stop]] for column in notes)
        with one_thread():
            outputs = _outputs(excerpt, metre, period, _weights_at(weights))
        parts.append(outputs[start - first :][:EXCERPT_CHORDS])
    outputs = np.concatenate(parts)
    return Odds(
        chords.seconds,
        on_beat=outputs[:, network.ON_BEAT],
        on_downbeat=outputs[:, network.ON_DOWNBEAT],
        compound=outputs[:, network.COMPOUND],
        period=log_probabilities(outputs[:, network.PERIOD]),
        place=log_probabilities(outputs[:, network.PLACE]),
    )


def _outputs(
    notes: PlayedNotes, metre: TimeSignature | None, period: float | None, weights: Mapping[str, Floats]
) -> Floats:
    """Without a period, the network first listens for the tempo that prevails over a wide stretch.

    Being told it keeps the network to one level of the metre, where a passage alone might suggest another.
    """
    table, echo_steps = features_of(notes, chords_of(notes.onset_seconds))
    count = len(table)
    rows = np.arange(count + -count % network.GROUP).clip(max=count - 1)
    table, echo_steps = table[rows], echo_steps[rows]
    told_metre = (metre.beats, metre.is_compound) if metre else None

    def listen(periods: Floats, depth: int) -> Floats:
        hints = network.hints_of(told_metre, periods)
        return np.asarray(network.Network(weights).outputs(table, hints, echo_steps, depth))

    periods = np.full(len(rows), period or np.inf)
    if not period:
        of_groups = listen(periods, network.TEMPO_DEPTH)[:: network.GROUP, network.PERIOD]
        periods = _prevailing_period(np.exp(log_probabilities(of_groups))).repeat(network.GROUP)
    return listen(periods, len(network.BLOCKS))[:count]


def _prevailing_period(chances: Floats) -> Floats:
    ratios = np.log(network.PERIODS[:, None] / network.PERIODS)
    support = moving_mean(chances, TEMPO_GROUPS) @ np.exp(-((ratios / SAME_TEMPO) ** 2))
    support *= np.exp(-((np.log(network.PERIODS / USUAL_PERIOD) / USUAL_SPREAD) ** 2))
    return np.asarray(network.PERIODS[support.argmax(axis=1)])

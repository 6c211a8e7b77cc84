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
TEMPO_CHORDS = 1000  # on either side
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


def odds_of(notes: PlayedNotes, metre: TimeSignature | None = None, weights: Path = WEIGHTS) -> Odds:
    chords = chords_of(notes.onset_seconds)
    note_edges, parts = np.append(chords.first_note, len(notes.pitch)), []
    for start in range(0, len(chords.seconds), EXCERPT_CHORDS):
        first = max(start - CONTEXT_CHORDS, 0)
        stop = min(start + EXCERPT_CHORDS + CONTEXT_CHORDS, len(chords.seconds))
        excerpt = PlayedNotes._make(column[note_edges[first] : note_edges[stop]] for column in notes)
        with one_thread():
            parts.append(_outputs(excerpt, metre, _weights_at(weights))[start - first :][:EXCERPT_CHORDS])
    outputs = np.concatenate(parts)
    return Odds(
        chords.seconds,
        on_beat=outputs[:, network.ON_BEAT],
        on_downbeat=outputs[:, network.ON_DOWNBEAT],
        compound=outputs[:, network.COMPOUND],
        period=log_probabilities(outputs[:, network.PERIOD]),
        place=log_probabilities(outputs[:, network.PLACE]),
    )


def _outputs(notes: PlayedNotes, metre: TimeSignature | None, weights: Mapping[str, Floats]) -> Floats:
    """The network listens twice. The second time it is told the tempo that it heard over a wide stretch.

    That keeps it to one level of the metre, where a passage alone might suggest another.
    """
    table, echo_steps = features_of(notes, chords_of(notes.onset_seconds))
    rows = np.arange(len(table) + -len(table) % network.GROUP).clip(max=len(table) - 1)
    told_metre = (metre.beats, metre.is_compound) if metre else None

    def listen(period: Floats) -> Floats:
        hints = network.hints_of(told_metre, period)
        return np.asarray(network.Network(weights).outputs(table[rows], hints, echo_steps[rows]))

    chances = np.exp(log_probabilities(listen(np.full(len(rows), np.inf))[:, network.PERIOD]))
    return listen(_prevailing_period(chances))[: len(table)]


def _prevailing_period(chances: Floats) -> Floats:
    ratios = np.log(network.PERIODS[:, None] / network.PERIODS)
    support = moving_mean(chances, TEMPO_CHORDS) @ np.exp(-((ratios / SAME_TEMPO) ** 2))
    support *= np.exp(-((np.log(network.PERIODS / USUAL_PERIOD) / USUAL_SPREAD) ** 2))
    return np.asarray(network.PERIODS[support.argmax(axis=1)])

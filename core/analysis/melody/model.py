"""Each note's probability of belonging to the main line."""

import numpy as np

from particella.core.analysis.melody.features.table import features
from particella.core.analysis.melody.graph import Graph, graph_of
from particella.core.analysis.melody.network import Network
from particella.core.analysis.melody.notes import Notes, moments, pitched_notes
from particella.core.analysis.melody.profiles import voice_profiles
from particella.core.analysis.melody.weights import MelodyModel, shipped_model
from particella.core.model.as_written import follows_a_score, main_notes_as_written
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, logistic
from particella.core.support.errors import Progress, no_progress
from particella.core.support.threads import one_thread

EXCERPT_NOTES, CONTEXT_NOTES = 12_000, 500  # a long piece is judged in excerpts that overlap
TEMPERATURE = 1.2  # on unseen works the network is too sure of itself
LINE_SHARE, EVENING_STEPS = 0.2, 12
MAX_LOG_ODDS = 9.0  # no pitched note is ruled out, or certain
MOST_PROBABILITY = logistic(np.array(MAX_LOG_ODDS))


def melody_probability(
    score: Score, progress: Progress = no_progress, model: MelodyModel | None = None
) -> Floats:
    """Each note's probability, from pitch, time and voice alone, by the shipped model unless one is given.

    Drums get exactly 0, and every other note more. A performance whose score was named is judged as it is
    written, where the hands are apart and the chords together; only its other notes are judged as played.
    """
    network = Network((model or shipped_model()).weights)
    probability = _of_score(score, network, progress)
    if follows_a_score(score):
        written, played_note = main_notes_as_written(score)
        probability[played_note] = _of_score(written, network, progress)
    return probability


def _of_score(score: Score, network: Network, progress: Progress) -> Floats:
    notes, row = pitched_notes(score)
    probability = np.zeros(len(score))
    probability[~score.is_drum] = probability_of(notes, network, progress)[row]
    return probability


def probability_of(notes: Notes, network: Network, progress: Progress = no_progress) -> Floats:
    probability = np.zeros(len(notes))
    if not len(notes):
        return probability
    profiles = voice_profiles(notes)
    for start in range(0, len(notes), EXCERPT_NOTES):
        progress(start, len(notes))
        first, stop = max(start - CONTEXT_NOTES, 0), start + EXCERPT_NOTES
        graph = graph_of(notes[first : stop + CONTEXT_NOTES])
        log_odds = log_odds_of(network, features(graph, profiles)[0], graph).clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
        excerpt = np.empty(len(graph.source))
        excerpt[graph.source] = _evened(logistic(log_odds), graph)
        probability[start:stop] = excerpt[start - first : stop - first]
    return _favouring_leaders(probability, notes)


def _favouring_leaders(probability: Floats, notes: Notes) -> Floats:
    """Doublings keep their total, but a voice gets more of it the more of its own notes are melody."""
    of_voice = np.bincount(notes.voice, probability)[notes.voice] / np.bincount(notes.voice)[notes.voice]
    claim = probability * np.sqrt(of_voice)
    doubling = moments(notes.onset) * 12 + notes.pitch % 12
    total, claimed = (np.bincount(doubling, values)[doubling] for values in (probability, claim))
    favoured: Floats = np.minimum(total * claim / claimed, MOST_PROBABILITY)
    return favoured


def _evened(probability: Floats, graph: Graph) -> Floats:
    """The probabilities, each moved a little toward its line's, so that one doubtful note leaves no hole."""
    place, around = np.arange(len(probability)), probability
    before, after = graph.near
    # Only notes that choose each other form a line; an accompanying note may merely lie near the tune.
    before, after = (
        np.where(after[before] == place, before, place),
        np.where(before[after] == place, after, place),
    )
    for _ in range(EVENING_STEPS):
        around = (around[before] + around + around[after]) / 3
    return probability + LINE_SHARE * (around - probability)


def log_odds_of(network: Network, table: Floats, graph: Graph) -> Floats:
    with one_thread():
        log_odds: Floats = network.logits(table, graph)[:, 0] / TEMPERATURE
    return log_odds

"""Features that a note has from its own voice."""

from collections.abc import Iterator

import numpy as np

from particella.core.analysis.melody.features.feature import (
    SIDES,
    USUAL_NOTES,
    Feature,
    greatest,
    log_count,
    log_kinds,
)
from particella.core.analysis.melody.graph import Graph, twice
from particella.core.analysis.melody.profiles import MIDDLE_PITCH, log_seconds
from particella.core.support.arrays import Floats, Ints, Mask

SAME_SECONDS = 0.003  # lengths this close were written alike
RESTS_SECONDS = {"breath": 0.25, "rest": 2.0}  # the least silence that counts as each


def own(graph: Graph) -> Iterator[Feature]:
    yield Feature("register", "pitch", (graph.pitch - MIDDLE_PITCH) / 12)
    yield Feature("register", "uses of the pitch in its voice", log_count(graph.register)[graph.register] - 2)
    yield Feature("doubling", "is a unison", graph.is_unison)
    yield Feature("rhythm", "length", log_seconds(graph.length))
    # A written or sequenced part has few distinct lengths, and a played one has many.
    milliseconds = np.minimum(graph.length * 1000 + 0.5, 8191).astype(np.int64)
    share = np.bincount(milliseconds)[milliseconds].astype(np.float32) / min(len(milliseconds), USUAL_NOTES)
    yield Feature("rhythm", "notes of exactly its length", np.log(share + 1e-3) / 2 + 2)


def along_the_voice(graph: Graph) -> Iterator[Feature]:
    pitch, onset, length = graph.pitch, graph.onset, graph.length
    for kind, link in (("top note", graph.top), ("nearest note", graph.near)):
        waits = [np.abs(onset[other] - onset) for other in link]
        earlier_lengths = length[link[0]], length
        for side, other, wait, held in zip(SIDES, link, waits, earlier_lengths, strict=True):
            interval, to = pitch[other] - pitch, f"to the {kind} {side}"
            size = np.abs(interval)
            yield Feature("motion", f"interval {to}", np.clip(interval, -15, 15) / 5)
            yield Feature("motion", f"size of the interval {to}", np.log1p(size) - 1)
            yield Feature("motion", f"is a step {to}", (size > 0) & (size < 3))
            yield Feature("rhythm", f"wait {to}", _log_wait(wait))
            yield Feature("phrasing", f"share held {to}", np.minimum(held / (wait + 1e-3), 2) * 2 - 1.5)
            yield Feature("phrasing", f"is joined {to}", np.abs(held - wait) < 0.004)
            yield Feature("rhythm", f"is equal in length {to}", _is_as_long(graph, other))
        yield Feature("rhythm", f"is midway between {kind}s", np.abs(waits[0] - waits[1]) < 0.1 * waits[1])


def repeated_nearby(graph: Graph) -> Iterator[Feature]:
    pitch, onset, length = graph.pitch, graph.onset, graph.length
    for side, other, held in zip(SIDES, graph.again, (length[graph.again[0]], length), strict=True):
        wait, same = np.abs(onset[other] - onset), f"the same pitch {side}"
        yield Feature("repetition", f"wait to {same}", _log_wait(wait) - 1)
        yield Feature("phrasing", f"overlaps {same}", (wait > 0) & (held > wait + 0.004))
        yield Feature("phrasing", f"overlap with {same}", (wait > 0) * np.clip(held - wait + 1, 0, 2))
    one_back, two_back = graph.top[0], twice(graph.top)[0]
    for count, earlier in enumerate((two_back, two_back[one_back], two_back[two_back]), 2):
        yield Feature("repetition", f"repeats the top note {count} chords back", pitch[earlier] == pitch)
    for side, other in zip(SIDES, graph.echo, strict=True):
        wait = np.abs(onset[other] - onset)
        yield Feature("repetition", f"nearness of its echo {side}", (wait > 0) * (2.5 - 0.5 * np.log1p(wait)))
        yield Feature("repetition", f"is as long as its echo {side}", (wait > 0) & _is_as_long(graph, other))


def in_the_chord(graph: Graph) -> Iterator[Feature]:
    size = np.bincount(graph.chord)
    place = np.arange(len(graph.chord))
    above = (np.cumsum(size) - 1)[graph.chord] - place
    yield Feature("chord", "size of its chord", np.log(size.astype(np.float32))[graph.chord])
    yield Feature("chord", "chord notes above it", np.minimum(above, 4) / 2)
    for mate, other in zip(("the chord note below", "the chord note above"), graph.row, strict=True):
        has_mate = (graph.chord[other] == graph.chord) & (other != place)
        interval = np.abs(graph.pitch[other] - graph.pitch) * has_mate
        yield Feature("chord", f"there is {mate}", has_mate)
        yield Feature("chord", f"interval to {mate}", np.minimum(interval, 24) / 8)
        yield Feature("chord", f"is an octave from {mate}", interval == 12)
        yield Feature(
            "chord", f"is outlasted by {mate}", has_mate * np.tanh(8 * (graph.length[other] - graph.length))
        )
        yield Feature("chord", f"is as long as {mate}", has_mate & _is_as_long(graph, other))
        yield Feature("chord", f"is struck apart from {mate}", has_mate & (graph.onset[other] != graph.onset))


def in_the_phrase(graph: Graph) -> Iterator[Feature]:
    """A voice that has just come in draws the ear. A note that is held from earlier breaks no rest."""
    onset, end, before = graph.onset, graph.onset + graph.length, graph.row[0]
    silence = np.where(before == np.arange(len(before)), np.inf, onset - end[before])
    for name, seconds in RESTS_SECONDS.items():
        opens_phrase = silence > seconds
        phrase = np.cumsum(opens_phrase) - 1
        since, until = onset - onset[opens_phrase][phrase], greatest(phrase, end)[phrase] - onset
        yield Feature("phrasing", f"time since a {name}", np.log1p(since.clip(0, 60)) - 1)
        yield Feature("phrasing", f"time until a {name}", np.log1p(until.clip(0, 60)) - 1)
        yield Feature("motion", f"pitches up to a {name}", log_kinds(phrase, graph.pitch) - 1.5)


def _is_as_long(graph: Graph, other: Ints) -> Mask:
    return np.abs(graph.length[other] - graph.length) < SAME_SECONDS


def _log_wait(seconds: Floats) -> Floats:
    """A note with no neighbour has a wait of 0, which stands for a very long one."""
    return log_seconds(seconds + (seconds == 0) * np.float32(8))

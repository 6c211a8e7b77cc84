"""The polyphony limit: never more than so many notes held at once. Drums count; the pedal does not."""

from dataclasses import dataclass, replace

import numpy as np

from particella.core.analysis.melody.importance import Roles, Spans, adds_nothing, moment_spans, prominence
from particella.core.analysis.melody.lines import shortened_ends
from particella.core.model.score import Score
from particella.core.reduction.evidence import Evidence
from particella.core.support.arrays import Floats, Ints, Mask, run_starts

BASS_PROBABILITY = 0.3  # where notes rank by melody alone: above doublings of the tune, and below the tune
ONE_MORE = bytes([*range(1, 256), 255])  # a table for `bytes.translate`


@dataclass(frozen=True, eq=False)
class Ranking:
    """The notes from the most important down, each held over a range of the piece's distinct onsets."""

    score: Score
    notes: Ints
    first: Ints  # by note, like `stop`
    stop: Ints
    onset_ticks: Ints
    harmony: tuple[Roles, Spans] | None = None  # if chord tones come before doublings

    def of(self, kept: Mask) -> Ints:
        """The kept notes in order. Whether one is a doubling depends on which others are kept."""
        notes: Ints = self.notes[kept[self.notes]]
        if self.harmony is None:
            return notes
        roles, spans = self.harmony
        comes_last = self.score.is_drum[notes] | self.score.is_grace[notes]
        is_doubling = adds_nothing(self.score, roles, notes, spans) & ~comes_last
        return np.concatenate([notes[~is_doubling & ~comes_last], notes[is_doubling], notes[comes_last]])


def ranking_of(evidence: Evidence) -> Ranking:
    """Of the arrangement's notes, if there is one, and otherwise of the score's."""
    if (arrangement := evidence.arrangement) is not None:
        return _ranking(arrangement.score, arrangement.importance + arrangement.is_tune)
    score, settings, roles = evidence.score, evidence.settings, evidence.roles
    if settings.one_line and settings.shorten:
        score = replace(score, end_ticks=shortened_ends(score, roles.line))
    if not settings.chord_tones_first:
        return _ranking(score, _by_melody_alone(score, roles))
    return replace(_ranking(score, prominence(score, roles)), harmony=(roles, moment_spans(score)))


def limit_polyphony(ranking: Ranking, kept: Mask, pinned: Mask, limit: int) -> tuple[Ints, tuple[str, ...]]:
    """The kept notes that must go, and a warning if the pinned ones alone are too many.

    From the most important down, a note stays if there is room for the whole of it.
    """
    first, stop = ranking.first, ranking.stop

    def held(notes: Ints) -> Ints:
        size = len(ranking.onset_ticks) + 1
        return np.cumsum(np.bincount(first[notes], minlength=size) - np.bincount(stop[notes], minlength=size))

    notes = ranking.of(kept)
    pinned_held = held(notes[pinned[notes]])
    # Only the onsets with too many notes matter, so ranges are renumbered over those.
    is_crowded = held(notes) > limit
    crowded_before: Ints = np.cumsum(is_crowded) - is_crowded
    notes = notes[~pinned[notes]]
    low, high = crowded_before[first[notes]], crowded_before[stop[notes]]
    contested = high > low
    counts = bytearray(np.minimum(pinned_held[is_crowded], limit).astype(np.uint8).tobytes())
    dropped = notes[contested][_refused(counts, low[contested].tolist(), high[contested].tolist(), limit)]

    if pinned_held.max() <= limit:
        return dropped, ()
    excess = np.argmax(pinned_held > limit)
    bar, _ = ranking.score.bars.locate(ranking.onset_ticks[excess])
    return dropped, (
        f"Pinned notes alone exceed the polyphony limit of {limit}, first in bar {bar}, "
        f"where {pinned_held[excess]} are held.",
    )


def _refused(counts: bytearray, firsts: list[int], stops: list[int], limit: int) -> list[int]:
    """The places of the notes that find no room, as each in turn is added to the `counts` of its onsets."""
    refused = []
    for place, (first, stop) in enumerate(zip(firsts, stops, strict=True)):
        span = counts[first:stop]
        if limit in span:
            refused.append(place)
        else:
            counts[first:stop] = span.translate(ONE_MORE)
    return refused


def _ranking(score: Score, importance: Floats) -> Ranking:
    """By importance, with grace notes last. Those are played early, and need room at the onset before."""
    is_new = run_starts(score.onset_ticks)
    onset_ticks, first = score.onset_ticks[is_new], np.cumsum(is_new) - 1
    stop = np.maximum(np.searchsorted(onset_ticks, score.end_ticks), first + 1)
    notes = np.lexsort((-score.pitch, -importance, score.is_grace))
    return Ranking(score, notes, (first - score.is_grace).clip(0), stop, onset_ticks)


def _by_melody_alone(score: Score, roles: Roles) -> Floats:
    """The main line, then the bass among other likely melody, then the rest by probability, then drums."""
    importance: Floats = roles.melody + roles.line
    bass = np.flatnonzero(roles.bass)
    bass = bass[run_starts(score.onset_ticks[bass])]  # one of each unison is enough
    importance[bass] = np.maximum(importance[bass], BASS_PROBABILITY)
    return importance

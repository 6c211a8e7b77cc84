"""The main line of a piece: its tune, one note at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.analysis.melody.notes import CHORD_SECONDS, moments
from particella.core.analysis.skyline import chord_tops
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask


class Costs(NamedTuple):
    note: float  # it earns its probability less this
    voice_change: float


LOW_COSTS = Costs(note=0.15, voice_change=0.6)
# The threshold that gives the best F1 is about half of that F1, which the model's confidence foretells.
COST_OF_CONFIDENCE, TUNE_CHANGE_COST = 0.55, 0.3
SIDE_VOICE_DOUBT = 0.7  # the most that a band's fills and riffs lose of their probability
# That doubt sets in between these shares: of the tune in one voice, or of drums among the notes.
DOMINANT_SHARES, DRUM_SHARES = (0.8, 0.93), (0.02, 0.08)
SURE, NEAR_SECONDS, MOST_SONG_VOICES = 0.8, 2.0, 4  # what makes an interlude
SHORTENING_COST = 0.3  # times what the note earns
# A voice is played legato if this share of its likely notes run a little way into the next.
LEGATO_SHARE, LEGATO_SECONDS = 0.25, 0.12
EAGERNESS = 2.0  # of the leading line, by which its probabilities are multiplied
NEARLY_AS_LIKELY, UNDER_THE_TOP = 0.8, 0.99  # as shares of another note's probability
MOTIF_NOTES = 4
NO_NOTE = -1

WayOut = tuple[int, int, float]  # the first note that may follow, the note that is left, and the cost


def main_line(score: Score, probability: Floats, shorten: bool = True, costs: Costs = LOW_COSTS) -> Mask:
    """The succession of notes with the greatest total probability, less a cost for each change of voice.

    With `shorten`, a note may give way to the next before its end, at a cost. Without it notes may
    not overlap, except by the little that they do in a voice played legato.
    """
    notes = np.flatnonzero((probability > costs.note) & ~score.is_grace)
    line = np.zeros(len(score), dtype=bool)
    if not len(notes):
        return line
    notes = notes[np.lexsort((probability[notes], score.pitch[notes], score.onset_ticks[notes]))]
    earnings = probability[notes] - costs.note
    seconds, ticks = score.onset_seconds[notes], score.onset_ticks[notes]
    next_onset = np.searchsorted(ticks, ticks, "right")

    # A way out of a note is the first note that may follow it, and what that costs.
    leaving = np.arange(len(notes))
    successor = np.maximum(np.searchsorted(seconds, _releases(score, notes, probability[notes])), next_onset)
    cost = np.zeros(len(notes))
    if shorten:
        soonest = np.maximum(np.searchsorted(seconds, seconds + CHORD_SECONDS), next_onset)
        overlapping = np.flatnonzero(soonest < successor)
        leaving, successor = np.append(leaving, overlapping), np.append(successor, soonest[overlapping])
        cost = np.append(cost, SHORTENING_COST * earnings[overlapping])
    order = np.argsort(successor, kind="stable")
    ways_out = zip(successor[order].tolist(), leaving[order].tolist(), cost[order].tolist(), strict=True)
    path = _best_path(score.voice[notes].tolist(), earnings.tolist(), ways_out, costs.voice_change)
    line[notes[path]] = True
    return line


def tune_line(
    score: Score, probability: Floats, shorten: bool = True, unmarked: Floats | None = None
) -> Mask:
    """The main line as users get it. The surer the model is of a piece's tune, the more a note must earn.

    If the user's marks have changed `probability`, `unmarked` is the model's own.
    """
    worth = _worth(score, probability)
    of_model = worth if unmarked is None else _worth(score, unmarked)
    confidence = np.square(of_model).sum() / max(of_model.sum(), 1)
    is_backed_by_marks = worth > np.maximum(of_model, SURE)
    weighed = worth * np.where(is_backed_by_marks, 1, _voice_weights(score, probability)[score.voice])
    cost = COST_OF_CONFIDENCE * confidence
    rebate = max(cost - LOW_COSTS.note, 0) * _is_in_interlude(score, worth)
    line = main_line(score, weighed + rebate, shorten, Costs(cost, TUNE_CHANGE_COST))
    if shorten:
        line[_answers(score, line, (weighed > LOW_COSTS.note) & ~score.is_grace)] = True
    return line


def _is_in_interlude(score: Score, probability: Floats) -> Mask:
    """The notes far from any sure one. A piano's prelude is never as sure as the singer, yet has a tune.

    Among many voices there are none, since a band's riffs would pass for it.
    """
    if len(score.voices) > MOST_SONG_VOICES:
        return np.zeros(len(score), dtype=bool)
    onset = score.onset_seconds
    sure = onset[probability > SURE]
    is_far: Mask = np.searchsorted(sure, onset - NEAR_SECONDS) == np.searchsorted(sure, onset + NEAR_SECONDS)
    return is_far


def _answers(score: Score, line: Mask, possible: Mask) -> Ints:
    """Motifs that imitate the line's last notes, in rhythm and contour, before it goes on."""
    notes, others = np.flatnonzero(line), score.by_voice[(possible & ~line)[score.by_voice]]
    if min(len(notes), len(others)) < MOTIF_NOTES:
        return notes[:0]
    onset, pitch = score.onset_ticks, score.pitch.astype(np.int64)
    answer = sliding_window_view(others, MOTIF_NOTES)
    gap = np.searchsorted(onset[notes], onset[answer[:, 0]])
    call = sliding_window_view(notes, MOTIF_NOTES)[(gap - MOTIF_NOTES).clip(0)]
    contour = np.sign(np.diff(pitch[answer]))
    imitates = (
        (gap >= MOTIF_NOTES)
        & (gap == np.searchsorted(onset[notes], onset[answer[:, -1]], "right"))
        & (score.voice[answer[:, 0]] == score.voice[answer[:, -1]])
        & (np.diff(onset[answer]) == np.diff(onset[call])).all(axis=1)
        & (contour == np.sign(np.diff(pitch[call]))).all(axis=1)
        & contour.any(axis=1)
    )
    _, one_a_gap = np.unique(gap[imitates], return_index=True)
    answers: Ints = answer[imitates][one_a_gap].ravel()
    return answers


def leading_line(score: Score, probability: Floats) -> Mask:
    """A main line for an arrangement, which rests less often."""
    return main_line(score, EAGERNESS * _worth(score, probability))


def _voice_weights(score: Score, probability: Floats) -> Floats:
    """A factor for each voice. In a band, others seldom fill the lead's rests with the tune."""
    held = np.bincount(score.voice, np.square(probability), minlength=1)
    share = held / max(held.sum(), np.finfo(float).tiny)
    others = max(int(np.count_nonzero(held)) - 1, 1)
    drums = np.count_nonzero(score.is_drum) / max(len(score), 1)
    as_a_band = max(np.interp(share.max(), DOMINANT_SHARES, (0, 1)), np.interp(drums, DRUM_SHARES, (0, 1)))
    weights: Floats = 1 - SIDE_VOICE_DOUBT * as_a_band * (1 - 1 / others) * (share.max() - share)
    return weights


def _worth(score: Score, probability: Floats) -> Floats:
    """What each note is worth to a line."""
    moment = moments(score.onset_seconds)
    summed = _with_doublings_summed(score, moment, probability)

    # The model often finds a part's whole chord alike, as in a violin's triple stop. Its top note then wins.
    tops, chord = chord_tops(score, moment, tie_break=np.arange(len(score)))
    top = np.empty_like(chord)
    top[score.by_voice] = tops[chord]
    yields = (score.pitch < score.pitch[top]) & (probability[top] >= NEARLY_AS_LIKELY * probability)
    worth: Floats = np.where(yields, np.minimum(summed, UNDER_THE_TOP * summed[top]), summed)
    return worth


def _with_doublings_summed(score: Score, moment: Ints, probability: Floats) -> Floats:
    """Voices that double a tune share its probability. This gives their sum to the likeliest of them."""
    group = moment * 12 + score.pitch % 12
    summed = np.bincount(group, probability).clip(max=1)
    best = np.full(len(summed), np.finfo(float).tiny)
    np.maximum.at(best, group, probability)
    gathered: Floats = probability * (np.maximum(summed, best) / best)[group]
    return gathered


def shortened_ends(score: Score, line: Mask) -> Ints:
    """Every note's end, with each note of the line ending where the next begins, if not before."""
    notes, ends = np.flatnonzero(line), score.end_ticks.copy()
    ends[notes[:-1]] = np.minimum(ends[notes[:-1]], score.onset_ticks[notes[1:]])
    return ends


def _best_path(
    voices: list[int], totals: list[float], ways_out: Iterator[WayOut], change_cost: float
) -> list[int]:
    """The notes of the best line, from its last. `totals` starts as what each note earns.

    The best line that ends on a note extends the best that is over by then, in its own voice or in any.
    """
    previous = []
    best, best_total = NO_NOTE, 0.0
    best_in, total_in = [NO_NOTE] * (max(voices) + 1), [0.0] * (max(voices) + 1)
    successor, left, cost = next(ways_out)
    for note, voice in enumerate(voices):
        while successor <= note:
            total = totals[left] - cost
            if total > total_in[voices[left]]:
                best_in[voices[left]], total_in[voices[left]] = left, total
                if total > best_total:
                    best, best_total = left, total
            successor, left, cost = next(ways_out)
        if total_in[voice] >= best_total - change_cost:
            previous.append(best_in[voice])
            totals[note] += total_in[voice]
        else:
            previous.append(best)
            totals[note] += best_total - change_cost
    path = [int(np.argmax(totals))]
    while previous[path[-1]] != NO_NOTE:
        path.append(previous[path[-1]])
    return path


def _releases(score: Score, notes: Ints, probability: Floats) -> Floats:
    """When each note lets another begin."""
    onset, end, voice = score.onset_seconds[notes], score.end_seconds[notes], score.voice[notes]
    early = end - np.minimum((end - onset) / 2, LEGATO_SECONDS)
    likely = np.flatnonzero(probability > 0.5)
    likely = likely[np.argsort(voice[likely], kind="stable")]
    one, following = likely[:-1], likely[1:]
    is_slurred = (
        (early[one] <= onset[following]) & (onset[following] < end[one]) & (voice[one] == voice[following])
    )
    is_legato = np.bincount(voice[one], is_slurred - LEGATO_SHARE, len(score.voices)) > 0
    return np.where(is_legato[voice], early, end)

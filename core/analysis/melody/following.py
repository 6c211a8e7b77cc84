"""The melody probabilities after the user has said of some notes, "This is the tune".

The marked notes replace the main line over their span. The mark is carried to like passages, and the
rest of the piece adapts to it.
"""

import numpy as np

from particella.core.analysis.melody.adaptation import adapted
from particella.core.analysis.melody.features.feature import greatest
from particella.core.analysis.melody.graph import Graph, graph_of
from particella.core.analysis.melody.like_passages import LEAST_LIKENESS, Likeness, find_like_passages
from particella.core.analysis.melody.lines import SURE, main_line
from particella.core.analysis.melody.model import MAX_LOG_ODDS
from particella.core.analysis.melody.notes import TOGETHER_SECONDS, distinct_notes
from particella.core.analysis.melody.profiles import voice_profiles
from particella.core.analysis.melody.tune_marks import NONE, Bearing, MarkedMelody, passage_numbers
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask, combined_over_spans, logistic
from particella.core.support.errors import Progress

LEAST_PROBABILITY = 1e-4
BESIDE_THE_LINE = 0.5  # the probability of a marked note that a single line has no room for
OUTDONE_WORTH, BEST_WORTH = 0.2, 2.0  # to the line, of marked notes that sound together
HELD_SHARE = 0.7  # of a note's length; one that starts later follows it, legato, and is no rival
MOST_TRUST = 0.95  # in an exact return
UNMATCHED_TRUST = 0.3  # times the passage's, for a note that answers to none in the marked passage
OTHER_VOICE = 0.9  # the probability given to a carried note in another voice than the marked one


def follow_marks(
    score: Score, probability: Floats, marked: Mask, eligible: Mask, progress: Progress
) -> MarkedMelody:
    """Correct the model's `probability`. Only `eligible` notes count, and some must be `marked`."""
    notes = np.flatnonzero(eligible)
    piece, marked = score.select(eligible), marked[notes]
    line = _line_among(piece, probability[notes], marked)
    passage = passage_numbers(piece, marked)
    corrected, bearing, source = _beyond_the_marks(piece, probability[notes], marked, line, passage, progress)
    for chosen, value, how in (
        (passage != NONE, LEAST_PROBABILITY, Bearing.REPLACED),
        (marked, BESIDE_THE_LINE, Bearing.MARKED),
        (line, 1, Bearing.MARKED),
    ):
        corrected[chosen], bearing[chosen] = value, how

    whole = MarkedMelody(probability.copy(), np.zeros(len(score), dtype=np.uint8), np.full(len(score), NONE))
    whole.probability[notes], whole.bearing[notes] = corrected, bearing
    whole.source[notes] = np.where(source == NONE, NONE, notes[source])
    return whole


def _line_among(score: Score, probability: Floats, marked: Mask) -> Mask:
    """One line through the marked notes. Where several sound together, the model chooses."""
    chosen, probability = score.select(marked), probability[marked] + LEAST_PROBABILITY
    onset = chosen.onset_seconds
    first = np.searchsorted(onset, onset)
    stop = np.maximum(np.searchsorted(onset, onset + HELD_SHARE * (chosen.end_seconds - onset)), first + 1)
    rank = np.argsort(probability)
    best_sounding = rank[combined_over_spans(np.maximum, first, stop, np.argsort(rank))[first]]
    line = marked.copy()
    share = probability / probability[best_sounding]
    line[marked] = main_line(chosen, OUTDONE_WORTH + (BEST_WORTH - OUTDONE_WORTH) * share)
    return line


def _beyond_the_marks(
    score: Score, probability: Floats, marked: Mask, line: Mask, passage: Ints, progress: Progress
) -> MarkedMelody:
    """Adapt every note, then carry the line to like passages."""
    notes, place = distinct_notes(score.onset_seconds, score.end_seconds, score.pitch, score.voice)
    graph = graph_of(notes)
    row_of_note = np.argsort(graph.source)[place]
    note_of_row = np.empty(len(notes), dtype=np.int64)
    for chosen in (np.arange(len(score)), np.flatnonzero(line)):  # of equal notes, the line's stands for all
        note_of_row[row_of_note[chosen]] = chosen
    is_tune, passage = line[note_of_row], passage[note_of_row]

    # A doubling of the tune, or a marked note beside it, is an example neither of a tune nor of the rest.
    is_like_tune = marked[note_of_row]
    if graph.voice.any():
        is_like_tune |= np.bincount(graph.doubling, is_tune)[graph.doubling] > 0
    examples = np.flatnonzero((passage != NONE) & (is_tune | ~is_like_tune))
    before = probability[note_of_row].clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    log_odds = adapted(graph, voice_profiles(notes), np.log(before / (1 - before)), examples, is_tune)
    after = logistic(log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS))

    quarters = score.timeline.quarters(score.onset_ticks[note_of_row])
    likeness = find_like_passages(graph, quarters, row_of_note[line], passage, progress)
    likeness.strength[_is_under_a_new_tune(graph, after, likeness, passage)] = 0
    after, bearing = _carried(graph, after, is_tune, _error_of(graph, before, is_like_tune), likeness)
    source = np.where(bearing == Bearing.ADAPTED, NONE, note_of_row[likeness.source])
    return MarkedMelody(after[row_of_note], bearing[row_of_note], source[row_of_note])


def _is_under_a_new_tune(graph: Graph, probability: Floats, likeness: Likeness, passage: Ints) -> Mask:
    """The rows that start during a sure note of a voice that was silent in the marked passage.

    A prelude that returns beneath the singer is no longer the tune.
    """
    is_marked = passage != NONE
    plays = np.zeros((graph.voice.max() + 1, passage.max() + 1), dtype=bool)
    plays[graph.voice[is_marked], passage[is_marked]] = True
    has_joined = (likeness.source != NONE) & ~plays[graph.voice, passage[likeness.source]]
    is_new_tune = has_joined & (likeness.counterpart == NONE) & (probability > SURE)
    onset, heard = graph.onset[is_new_tune], graph.onset + TOGETHER_SECONDS
    begun, over = (
        np.searchsorted(np.sort(edge), heard) for edge in (onset, onset + graph.length[is_new_tune])
    )
    is_under: Mask = begun > over
    return is_under


def _error_of(graph: Graph, probability: Floats, is_like_tune: Mask) -> Floats:
    """How far the model was from the mark. A note between two errors was only right by chance."""
    with_doublings = np.bincount(graph.doubling, probability).clip(max=1)[graph.doubling]
    error, (before, after) = np.abs(is_like_tune - with_doublings), graph.top
    widened: Floats = np.maximum(error, np.minimum(error[before], error[after]))
    return widened


def _carried(
    graph: Graph, probability: Floats, is_tune: Mask, error: Floats, likeness: Likeness
) -> tuple[Floats, Ints]:
    """Each note moves toward its counterpart's verdict, the further the more alike their passages are.

    A passage that is scored anew may have another tune, so into another voice only the model's `error`
    on the marked notes is carried.
    """
    strength, counterpart, source = likeness
    trust = MOST_TRUST * ((strength - LEAST_LIKENESS) / (1 - LEAST_LIKENESS)).clip(0, 1)
    is_carried = (counterpart != NONE) & is_tune[counterpart]
    in_same_voice = graph.voice == graph.voice[source]
    verdict = is_carried * np.where(in_same_voice, 1, OTHER_VOICE)
    pull = (
        trust * np.where(counterpart == NONE, UNMATCHED_TRUST, 1) * np.where(in_same_voice, 1, error[source])
    )
    moved = probability + pull * (verdict - probability)
    best_carried, best_other = (
        greatest(graph.moment, moved * among)[graph.moment] for among in (is_carried, ~is_carried)
    )
    has_won = (moved > 0.5) & (best_carried >= best_other)
    is_decided = (trust > 0.5) & np.where(is_carried, has_won, moved <= 0.5)
    bearing = np.where(is_decided, np.where(is_carried, Bearing.CARRIED, Bearing.DISPLACED), Bearing.ADAPTED)
    return moved, bearing

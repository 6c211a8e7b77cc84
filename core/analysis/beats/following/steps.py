"""The steps from a performance and its score to their alignment."""

from dataclasses import dataclass

import numpy as np

from particella.core.analysis.beats.following.chords import PITCHES, WrittenChords, written_chords
from particella.core.analysis.beats.following.pairing import UNPAIRED, paired, with_slips
from particella.core.analysis.beats.following.route import jump_costs, route_of
from particella.core.analysis.beats.following.search import ChordPath, Played, path_through, transposition_of
from particella.core.analysis.beats.following.timing import ANOTHER_PIECE, TimeMap, time_map
from particella.core.analysis.beats.following.unfolding import transposed, unfolded, without_hidden_notes
from particella.core.model.score import Score
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError, Progress, no_progress

LEEWAYS_SECONDS = 1.0, 0.6  # of each round of pairing
LEAST_SHARE_PAIRED = 0.6
FEWEST_CHORDS = 4


@dataclass(frozen=True, eq=False)
class Alignment:
    chords: WrittenChords  # of the score, in the order and in the key in which it was played
    times: TimeMap  # from its ticks to the performance's seconds
    stroke: Ints  # for each note of the performance: an index into the chords' strokes, or `UNPAIRED`


def align_to_score(performance: Score, score: Score, progress: Progress = no_progress) -> Alignment:
    """Follow a performance through its score, of which it may repeat, leave out or transpose any part."""
    if score.grid is not None:
        raise ParticellaError("this is a performance too; name a score, or a MIDI file that is on a grid.")
    pitched = np.flatnonzero(~performance.is_drum)
    played = Played(performance.onset_seconds[pitched], performance.pitch[pitched].astype(np.int64))
    score = without_hidden_notes(score)
    printed = written_chords(score)
    if min(len(pitched), len(printed)) < FEWEST_CHORDS:
        raise ParticellaError("the score or the performance has too few notes to follow one in the other.")

    # The first search may jump, and finds the route. The second times the notes along that route.
    semitones = transposition_of(played, printed, progress)
    in_printed_key = played.lowered(semitones)
    path = path_through(in_printed_key, printed, jump_costs(printed), _half_of(progress, 0))
    route = route_of(path, printed, printed.hold(path.chord, in_printed_key.pitch))
    if not route:
        raise ParticellaError(ANOTHER_PIECE)
    chords = written_chords(transposed(unfolded(score, route), semitones))
    path = path_through(played, chords, None, _half_of(progress, 1))

    times = _rough_times(played, chords, path)
    for leeway in LEEWAYS_SECONDS:
        due_seconds = times.seconds_at(chords.strokes.onset_ticks)
        pairs = paired(played, chords.stroke_pitch, due_seconds, leeway)
        times = _times_of_pairs(played, chords, pairs)
    if (pairs != UNPAIRED).mean() < LEAST_SHARE_PAIRED:
        raise ParticellaError(ANOTHER_PIECE)
    stroke = np.full(len(performance), UNPAIRED)
    stroke[pitched] = with_slips(
        pairs, played, chords.stroke_pitch, times.seconds_at(chords.strokes.onset_ticks)
    )
    return Alignment(chords, times, stroke)


def _half_of(progress: Progress, half: int) -> Progress:
    return lambda done, total: progress(half * total + done, 2 * total)


def _rough_times(played: Played, chords: WrittenChords, path: ChordPath) -> TimeMap:
    """Each pitch of a chord counts when it is first struck."""
    fitting = np.flatnonzero(chords.hold(path.chord, played.pitch))
    _, firsts = np.unique((path.chord * PITCHES + played.pitch)[fitting], return_index=True)
    return time_map(chords.ticks[path.chord[fitting[firsts]]], played.seconds[fitting[firsts]])


def _times_of_pairs(played: Played, chords: WrittenChords, pairs: Ints) -> TimeMap:
    """Grace notes have no time of their own, and do not count."""
    notes = np.flatnonzero(pairs != UNPAIRED)
    notes = notes[~chords.score.is_grace[chords.strokes.note[pairs[notes]]]]
    return time_map(chords.strokes.onset_ticks[pairs[notes]], played.seconds[notes])

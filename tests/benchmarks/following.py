"""Performances whose score is named: their beats, harmony and distance, odd ways of playing, and speed."""

import time
import tracemalloc
from dataclasses import replace

import numpy as np

from particella.core import distances, harmony, read
from particella.core.analysis.beats.alignment import grid_from_score
from particella.core.engraving.writing_down import written_score
from particella.core.formats.midi.reader import parse_midi
from particella.core.model.gridding import with_grid, without_grid
from particella.core.model.notation import SIXTEENTH
from particella.core.model.score import NOT_WRITTEN, Score
from particella.core.model.signs import Drawn
from particella.core.support.errors import ParticellaError
from tests.benchmarks.common import large_piece, print_table
from tests.support.corpora import CORPORA
from tests.support.performances import GROUPS, PLAYED, annotated_beats, f_measure
from tests.support.pianist import played

SIZES = 15_000, 150_000


class Work:
    def __init__(self, name, beats, is_downbeat):
        self.beats, self.downbeats = beats, beats[is_downbeat]
        self.tracked = read(PLAYED / name)
        self.performance = without_grid(self.tracked)
        self.notation = read((PLAYED.parent / name).with_suffix(".mxl"))
        self.midi = read(PLAYED.parent / "scores" / name)
        started = time.process_time()
        self.followed = with_grid(self.performance, grid_from_score(self.performance, self.notation))
        self.seconds = time.process_time() - started


def beat_scores(work, score):
    grid = grid_from_score(work.performance, score)
    return f_measure(grid.seconds, work.beats), f_measure(grid.seconds[grid.is_downbeat], work.downbeats)


def replayed(work, spans, semitones):
    """The F-measure of beats when these spans of downbeats, as shares of the piece, are played in turn."""
    performance, notes, beats, now = work.performance, [], [], 1.0
    for span in spans:
        start, end = work.downbeats[(np.array(span) * (len(work.downbeats) - 1)).astype(int)] - 0.05
        inside = (performance.onset_seconds >= start) & (performance.onset_seconds < end)
        times = np.array([performance.onset_seconds, performance.end_seconds])[:, inside] + now - start
        notes.append(np.vstack((times * 960, performance.pitch[inside] + semitones)))
        beats.append(work.beats[(work.beats >= start) & (work.beats < end)] + now - start)
        now += end - start
    onsets, ends, pitch = np.hstack(notes)
    again = Score.from_notes(onset_ticks=onsets, end_ticks=ends, pitch=pitch)
    return f_measure(grid_from_score(again, work.notation).seconds, np.concatenate(beats))


def is_refused(work, other):
    try:
        grid_from_score(work.performance, other.notation)
    except ParticellaError:
        return True
    return False


def same_roots(work, score):
    """The share of eighth notes at which a performance has the root that is found in its notation."""
    written = work.notation
    quarters = np.arange(0.25, written.timeline.quarters(written.onset_ticks[-1]), 0.5)

    def roots(found, timeline):
        spans = found.edge_ticks[1:-1].searchsorted(timeline.ticks_at_quarters(quarters), "right")
        return np.array([span.chord.root % 12 for span in found.chords])[spans]

    return np.mean(roots(harmony(score), work.followed.timeline) == roots(harmony(written), written.timeline))


def distance(performance, score):
    return distances([performance], [score], jobs=1).values.item()


def clutter(score):
    """For each 100 noteheads: those in tuplets, and rests shorter than a sixteenth."""
    symbols = written_score(score).notation.symbols
    is_rest = (symbols["drawn"] & (Drawn.REST | Drawn.HIDDEN)) == Drawn.REST
    is_head = (symbols["drawn"] & Drawn.REST) == 0
    in_tuplet, is_short = symbols["tuplet_actual"] > 1, symbols["value"] > SIXTEENTH
    return 100 * np.array([(is_head & in_tuplet).sum(), (is_rest & is_short).sum()]) / is_head.sum()


def figures(works):
    def mean(measure):
        return " / ".join(
            f"{value:.3f}" for value in np.atleast_1d(np.mean(list(map(measure, works)), axis=0))
        )

    def spread(values, worst=max):
        return f"{np.median(values):.2f} / {worst(values):.2f}"

    refusals = sum(map(is_refused, works, [*works[1:], works[0]]))
    return {
        "Performances": len(works),
        "Beats / downbeats, from MusicXML": mean(lambda work: beat_scores(work, work.notation)),
        "Beats / downbeats, from MIDI": mean(lambda work: beat_scores(work, work.midi)),
        "Beats, median / worst": spread([beat_scores(work, work.notation)[0] for work in works], min),
        "Beats, with a repeat that has no sign": mean(lambda work: replayed(work, [(0, 0.4), (0, 1)], 0)),
        "Beats, of the middle third, transposed": mean(lambda work: replayed(work, [(1 / 3, 2 / 3)], -2)),
        "Another work's score is refused": refusals,
        "Played notes found in the score": mean(
            lambda work: (work.followed.written_onset != NOT_WRITTEN).mean()
        ),
        "Roots as in the score: score named": mean(lambda work: same_roots(work, work.followed)),
        "Roots as in the score: tracked": mean(lambda work: same_roots(work, work.tracked)),
        "Distance, median / worst: score named": spread(
            [distance(one.followed, one.notation) for one in works]
        ),
        "Distance, median / worst: tracked": spread([distance(one.tracked, one.midi) for one in works]),
        "Tuplets / short rests in 100 notes: the score": mean(lambda work: clutter(work.notation)),
        "Tuplets / short rests in 100 notes: score named": mean(lambda work: clutter(work.followed)),
        "Tuplets / short rests in 100 notes: tracked": mean(lambda work: clutter(work.tracked)),
        "Seconds, median / worst": spread([work.seconds for work in works]),
    }


def routes_found():
    """How many of Mozart's movements get the right bars, when the made-up pianist takes their repeats."""
    paths, right = sorted((CORPORA / "notation" / "kern").rglob("sonata*.krn")), 0
    for path in paths:
        score, repeated = read(path), read(path, repeats=True)
        grid = grid_from_score(played(repeated, mistakes=0.03).performance, score)
        found, true = grid.bar_numbers, repeated.bars.locate(repeated.onset_ticks)[0]
        quarters = np.cumsum(grid.quarters)[-1] - repeated.timeline.quarters(repeated.onset_ticks[-1])
        right += set(found) >= set(true) and 0 <= quarters <= grid.quarters[-1]
    return f"{right} of {len(paths)}"


def speed(note_count):
    score = parse_midi(large_piece(note_count))
    performance = replace(score, onset_ticks=score.onset_ticks + np.arange(len(score)) % 8).in_time_order()
    started = time.process_time()
    grid_from_score(performance, score)
    seconds = time.process_time() - started
    tracemalloc.start()
    grid_from_score(performance, score)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return f"{note_count:,}", f"{seconds:.1f}", f"{megabytes:.0f}"


if __name__ == "__main__":
    columns = [
        figures([Work(name, *beats) for name, beats in annotated_beats(group).items()]) for group in GROUPS
    ]
    print_table(("", *GROUPS), [(name, *(column[name] for column in columns)) for name in columns[0]])
    print("\nRepeats followed:", routes_found(), "\n")
    print_table(("Notes", "Seconds", "MB"), list(map(speed, SIZES)))

"""How well performances are recognised and their beats tracked, and how fast.

python -m tests.benchmarks.beats [recognition] [accuracy] [speed] [--group choose] [--model FILE] [--each]
"""

import argparse
import io
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np

from particella.core.analysis.beats.chords import played_notes
from particella.core.analysis.beats.odds import WEIGHTS, odds_of
from particella.core.analysis.beats.pulse import beats_of
from particella.core.analysis.beats.recognition import is_performance
from particella.core.analysis.beats.tracking import barred, track_beats
from particella.core.formats.midi.reader import parse_midi
from particella.core.model.beats import BeatCorrections, TimeSignature
from particella.core.model.score import Score
from particella.core.support.errors import ParticellaError
from tests.benchmarks.common import large_piece, print_table
from tests.support.corpora import CORPORA
from tests.support.performances import GROUPS, PLAYED, annotated_beats, f_measure
from tests.support.pianist import humanised

HUMANISING_MILLISECONDS = 10, 20, 30


def seconds_of(function, *arguments):
    """Processor time, the best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def recognition(_):
    verdicts, random = defaultdict(list), np.random.default_rng(1)
    for path in sorted(path for path in CORPORA.rglob("*") if path.suffix.lower() in (".mid", ".kar")):
        try:
            score = parse_midi(path.read_bytes())
        except ParticellaError:
            continue  # a few are damaged on purpose
        if path.parent == PLAYED:
            verdicts["Played without a click"].append(is_performance(score))
            continue
        verdicts["All other MIDI files"].append(is_performance(score))
        for milliseconds in HUMANISING_MILLISECONDS:
            blurred = humanised(score, milliseconds / 1000, random)
            verdicts[f"Those, humanised by {milliseconds} ms"].append(is_performance(blurred))
    rows = [(name, len(found), sum(found)) for name, found in verdicts.items()]
    print_table(("Files", "Number", "Taken for performances"), rows)
    score = parse_midi(large_piece(150_000))
    uneven = np.sort(np.random.default_rng(0).integers(10**7, size=len(score)))
    played = Score.from_notes(onset_ticks=uneven, end_ticks=uneven + 100, pitch=score.pitch)
    print(f"A performance of 150,000 notes is told in {1000 * seconds_of(is_performance, played):.2f} ms.\n")


def accuracy(options):
    measured, metres = {}, []
    for name, (beats, is_downbeat) in annotated_beats(options.group).items():
        score = parse_midi((PLAYED / name).read_bytes())
        odds = odds_of(played_notes(score), weights=options.model)
        told = odds_of(played_notes(score), period=np.median(np.diff(beats)), weights=options.model)
        found = beats_of(odds)
        doublings = int(np.round(np.log2(len(beats) / len(found))).clip(-2, 2))
        grids = {
            "Tracked": barred(odds, found),
            "With the beat halved or doubled where needed": barred(odds, found, BeatCorrections(doublings)),
            "Bars for the annotated beats": barred(told, beats),
        }
        metres.append(np.equal(_metre_of(grids["Tracked"]), _written_metre(name)))
        own = score.timeline.seconds(np.arange(0, score.end_ticks.max(), score.timeline.ticks_per_quarter))
        answers = {"The file's own grid": (own, own[::4])}
        answers |= {way: (grid.seconds, grid.seconds[grid.is_downbeat]) for way, grid in grids.items()}
        for way, (seconds, downbeats) in answers.items():
            scores = f_measure(seconds, beats), f_measure(downbeats, beats[is_downbeat])
            measured.setdefault(way, {})[name] = scores
    rows = [(way, *_mean_and_error(list(scores.values()))) for way, scores in measured.items()]
    if options.each:
        rows += [(name, *np.round(scores, 2)) for name, scores in measured["Tracked"].items()]
    print_table((f"{len(measured['Tracked'])} performances", "Beats", "Downbeats"), rows)
    right_beats, right_kind = np.sum(metres, axis=0)
    print(f"The beats in a bar are right for {right_beats}, and simple or compound for {right_kind}.")


def _metre_of(grid):
    return np.bincount(np.diff(np.flatnonzero(grid.is_downbeat))).argmax(), grid.quarters[0] == 1.5


def _written_metre(name):
    """That of the most bars of the score."""
    bars = parse_midi((PLAYED.parent / "scores" / name).read_bytes()).bars
    units = np.round(bars.bar_ticks / bars.beat_ticks).astype(int)
    metre = TimeSignature(np.bincount(units, np.diff(bars.first_index, append=bars.count)).argmax(), 4)
    return metre.beats, metre.is_compound


def _mean_and_error(scores):
    return [f"{np.mean(each):.2f} ± {np.std(each) / len(each) ** 0.5:.2f}" for each in np.transpose(scores)]


def speed(_):
    def load_and_save(data):
        mido.MidiFile(file=io.BytesIO(data)).save(file=io.BytesIO())

    def track(score):
        track_beats(replace(score))  # without its cached columns

    files = [path.read_bytes() for path in sorted(PLAYED.glob("*.mid"))]
    scores = [parse_midi(data) for data in files]
    ours = np.array([seconds_of(track, score) for score in scores])
    shares = ours / [seconds_of(load_and_save, data) for data in files]
    print(f"\nTracking takes a median of {np.median(ours):.3f} s.", end=" ")
    print(f"That is {np.median(shares):.2f} of mido's time to load and save, at worst {shares.max():.2f}.")

    rows = []
    for hours in (0.1, 1, 4):
        score = _recital(scores, hours)
        tracemalloc.start()
        track(score)
        megabytes = tracemalloc.get_traced_memory()[1] // 10**6
        tracemalloc.stop()
        rows.append((hours, f"{len(score):,}", f"{seconds_of(track, score):.2f}", megabytes))
    print_table(("Hours", "Notes", "Seconds", "Megabytes"), rows)


def _recital(scores, hours):
    """The performances one after another, for so long, at 960 ticks a second."""
    parts, start = [], 0
    while start < 3600 * hours:
        score = scores[len(parts) % len(scores)]
        ticks = 960 * (start + np.array([score.onset_seconds, score.end_seconds]))
        parts.append(np.vstack((ticks, score.pitch, score.velocity)))
        start += score.duration_seconds + 5
    onset, end, pitch, velocity = np.hstack(parts)
    whole = Score.from_notes(onset_ticks=onset, end_ticks=end, pitch=pitch, velocity=velocity)
    return whole.select(whole.onset_seconds < 3600 * hours)


def main():
    parts = {part.__name__: part for part in (recognition, accuracy, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--group", choices=GROUPS, default="report")
    parser.add_argument("--model", type=Path, default=WEIGHTS)
    parser.add_argument("--each", action="store_true", help="add a row for each performance")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()

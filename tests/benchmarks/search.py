"""Melody search on the 606 songs, and among 100,000 files.

    python -m tests.benchmarks.search [QUERIES_AMONG_100_000]

The large index holds the songs and invented files. Each of those is a walk through the songs' indexed
notes that, at every second note on average, jumps to another place with the same last two pitches. It
so keeps the songs' intervals, rhythms and short figures, which are what a filter finds hard.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from particella.core.batch.folder import as_method
from particella.core.search.experiment import Experiment, outcome_of, reciprocal_rank
from particella.core.search.index import Index
from particella.core.search.lines import BREAK, GAP_OF_ONE_SECOND, NOTE_COLUMNS, STEPS_PER_DOUBLING
from particella.core.support.parallel import worker_pool
from tests.benchmarks.common import print_table
from tests.support.corpora import CORPORA
from tests.tools.melody_training.corpus import Use, use_of

SONGS = CORPORA / "melody" / "pop"
JUMP_CHANCE = 0.5
WALKS_AT_ONCE = 5000


def invented_pieces(songs, count, seed=0):
    random = np.random.default_rng(seed)
    pitch, gap = (songs.arrays[name].astype(np.int32) for name in ("pitch", "gap"))
    usual = np.array([np.median(songs.notes_of(song)["gap"]) for song in range(len(songs))]).astype(np.int32)
    relative_gap = gap - usual[songs.piece_holding(np.arange(len(gap)))]
    context = np.roll(pitch, 1) * 128 + pitch
    places = np.argsort(context)
    first, stop = (np.searchsorted(context[places], context, side) for side in ("left", "right"))
    length, model = songs.note_count // len(songs), songs.entry(0)
    for done in range(0, count, WALKS_AT_ONCE):
        walks = min(WALKS_AT_ONCE, count - done)
        at = np.empty((walks, length), dtype=np.int64)
        here = random.integers(len(pitch), size=walks)
        for step in range(length):
            elsewhere = places[random.integers(first[here], stop[here])]
            here = at[:, step] = (np.where(random.random(walks) < JUMP_CHANCE, elsewhere, here) + 1) % len(
                pitch
            )
        gaps = np.where(
            gap[at] == BREAK, BREAK, (relative_gap[at] + random.choice(usual, (walks, 1))).clip(1, 255)
        )
        gaps[:, 0] = BREAK
        seconds = np.cumsum(2 ** ((gaps - GAP_OF_ONE_SECOND) / STEPS_PER_DOUBLING), axis=1)
        values = pitch[at], gaps, 0 * at, 1 + seconds // 2, seconds
        columns = {
            name: value.astype(kind) for (name, kind), value in zip(NOTE_COLUMNS.items(), values, strict=True)
        }
        for walk in range(walks):
            yield (
                model._replace(name=f"{done + walk}.invented"),
                {name: rows[walk] for name, rows in columns.items()},
            )


def enlarged(songs, files):
    def pieces():
        yield from ((songs.entry(song), songs.notes_of(song)) for song in range(len(songs)))
        yield from invented_pieces(songs, files - len(songs))

    return Index.of(songs.folder, songs.method, pieces())


def ranked(index, trials, filtered):
    """The reciprocal ranks, and the processor's milliseconds a query."""
    start = time.process_time()
    ranks = [reciprocal_rank(index, trial, filtered) for trial in trials]
    return ranks, 1000 * (time.process_time() - start) / len(trials)


def main(large_queries=400):
    with worker_pool() as pool:
        experiment = Experiment(SONGS, pool)
        many = experiment.trials(4 * 606, (8, 12), seed=1)
        trials = {length: found[:606] for length, found in many.items()}
        indexes = {name: experiment.index(as_method(name)) for name in ("skyline", "melody")}
        orchestra = Experiment(CORPORA / "melody" / "orchestra", pool)
        in_orchestra = outcome_of(orchestra.index(as_method("melody")), orchestra.trials(660, (12,), seed=1))
    outcomes = {name: outcome_of(index, trials) for name, index in indexes.items()}
    rows = [
        (
            name,
            f"{outcome.index_notes:,}",
            f"{outcome.index_notes / outcomes['skyline'].kept_notes:.1%}",
            *(f"{rank:.3f}" for rank in outcome.mean_reciprocal_ranks.values()),
            f"{1000 * outcome.seconds_a_query:.0f}",
        )
        for name, outcome in outcomes.items()
    ]
    print_table(
        ("606 songs", "Notes", "Of the skyline's", "MRR, 8 notes", "MRR, 12 notes", "ms a query"), rows
    )

    unseen = {
        length: [trial for trial in found if use_of("pop", trial[0]) is Use.TUNING]
        for length, found in many.items()
    }
    ranks = outcome_of(indexes["melody"], unseen).mean_reciprocal_ranks
    print(
        f"\nSongs that the melody model never saw, {len(unseen[8])} queries: {ranks[8]:.3f}, {ranks[12]:.3f}"
    )

    print(f"The orchestral movements, 660 queries of 12 notes: {in_orchestra.mean_reciprocal_ranks[12]:.3f}")

    rows = []
    for files in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.index")
            enlarged(indexes["melody"], files).save(path)
            start = time.perf_counter()
            command = sys.executable, "-c", "from particella.app.main import main; main()", "search", path
            subprocess.run([*command, str(trials[12][0][1])], check=True, capture_output=True)
            whole = time.perf_counter() - start
            index = Index.load(path)
            asked = trials[12][:large_queries]
            ranks, ms = ranked(index, asked, filtered=True)
            # To save minutes, the scan is granted a first place wherever the filter has one.
            missed = [trial for trial, rank in zip(asked, ranks, strict=True) if rank < 1]
            scan_ranks, scan_ms = ranked(index, missed, filtered=False)
            rank, scan_rank = np.mean(ranks), (len(asked) - len(missed) + sum(scan_ranks)) / len(asked)
            size = f"{files:,}", f"{index.note_count:,}", f"{index.byte_count / 1e6:.0f}"
            times = f"{scan_ms:.0f}", f"{ms:.0f}", f"{scan_ms / ms:.1f}x", f"{whole:.2f}"
            rows.append((*size, *times, f"{scan_rank:.3f}", f"{rank:.3f}"))
            del index
    print()
    print_table(
        (
            "Files",
            "Notes",
            "MB",
            "Scan ms",
            "Filter ms",
            "Gain",
            "Command s",
            "Scan MRR, at most",
            "Filter MRR",
        ),
        rows,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

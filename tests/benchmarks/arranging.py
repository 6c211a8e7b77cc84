"""The default reduction and the piano reduction, on works that set none of their constants; and their speed.

python -m tests.benchmarks.arranging [default] [piano] [speed]
"""

import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from particella.core.analysis.melody.labels import labelled_melody, read_labels
from particella.core.analysis.melody.notes import moments
from particella.core.formats.midi.reader import parse_midi
from particella.core.formats.reading import read
from particella.core.reduction.pins import no_pins
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.reduce import decide, reduce, reduction_of
from tests.benchmarks.common import large_piece, print_table
from tests.benchmarks.melody import cpu_seconds, lowest_on_downbeats
from tests.support import piano_measures
from tests.support.corpora import CORPORA

TUNED_ON = ("Beethoven_Op.21", "Beethoven_Op.60", "Brahms_Op.68", "Bach_BWV.1048")
UNSEEN = "Brahms_Op.90"  # by the melody model too
SETS = {  # each one's folder, and which of its files it holds
    "Brahms 3": ("orchestra", lambda name: name.startswith(UNSEEN)),
    "Other orchestra": ("orchestra", lambda name: not name.startswith((UNSEEN, *TUNED_ON))),
    "Pop": ("pop", lambda name: int(name[:3]) % 16 == 8),
    "Band": ("band", lambda name: int(name[5:8]) > 60),
}
PIANO_MEASURES = [
    "playable",
    "as_written",
    "melody",
    "on_top",
    "contour",
    "bass",
    "harmony",
    "rhythm",
    "in_place",
    "notes",
    "invented",
]
MOVEMENTS = ("notation/orchestra/Beethoven_Op.92_2.mxl", "scores/Brahms_Op.90_3.mxl")


@cache
def pieces(set_name):
    """Each piece's default reduction and its labelled passages."""
    style, is_wanted = SETS[set_name]
    folder = CORPORA / "melody" / style
    labels = read_labels(folder).items()
    return [(reduce(read(folder / name)), passages) for name, passages in labels if is_wanted(name)]


def default_counts(reduction, passages):
    """Pairs of a count and the whole that it is a share of."""
    score, is_melody = reduction.score, labelled_melody(reduction.score, passages)
    classes, keys = (score.onset_ticks * modulus + score.pitch % modulus for modulus in (12, 128))
    kept = reduction.kept & ~score.is_drum
    basses = keys[~score.is_drum][list(lowest_on_downbeats(score.select(~score.is_drum)))]
    fullest = decide(reduction.analysis, reduction.recipe.changed(0), reduction.pins)
    return {
        "Melody kept, by onset and pitch class": (
            np.isin(classes[is_melody], classes[kept]).sum(),
            is_melody.sum(),
        ),
        "Lowest note on downbeats kept": (np.isin(basses, keys[kept]).sum(), len(basses)),
        "Notes removed": ((~reduction.kept).sum(), len(score)),
        "Notes removed, with the entropy threshold at 0": ((~fullest.kept).sum(), len(score)),
    }


def default_column(set_name):
    counts = [default_counts(*piece) for piece in pieces(set_name)]
    return {row: np.divide(*np.sum([one[row] for one in counts], axis=0)) for row in counts[0]}


def rhythm_ceiling(original, clock):
    """The `rhythm` of a reduction that strikes every chord once, where notes heard together are a chord."""
    attacks = np.unique(original[:, piano_measures.ON])
    chords = moments(clock(attacks))[-1] + 1
    return 2 * chords / (chords + len(attacks))


def piano_column(set_name):
    found, ceilings = [], []
    with tempfile.TemporaryDirectory() as folder:
        for default, passages in pieces(set_name):
            score, path = default.score, Path(folder) / "piano.mid"
            reduction_of(score, as_recipe("piano"), no_pins(score), default).save(path)
            original, clock = piano_measures.read_notes(score.path)
            found.append(
                piano_measures.measure(original, clock, passages, piano_measures.read_notes(path)[0])
            )
            ceilings.append(rhythm_ceiling(original, clock))
    means = {f"`{row}`": np.nanmean([one[row] for one in found]) for row in PIANO_MEASURES}
    return means | {"The most `rhythm` in plain chords": np.mean(ceilings)}


def print_shares(column_of):
    columns = [column_of(name) for name in SETS]
    rows = [[row, *(f"{100 * column[row]:.1f}" for column in columns)] for row in columns[0]]
    print_table(["%", *SETS], [["Files", *(len(pieces(name)) for name in SETS)], *rows])


def speed_row(name, score, other_seconds=None):
    """Each run has a fresh copy of the score, so that nothing is remembered of the last."""
    everything, repeats = np.ones(len(score), dtype=bool), 3 if len(score) < 50_000 else 1
    piano, short = (
        cpu_seconds(lambda preset=preset: reduce(score.select(everything), preset).reduced, repeats)
        for preset in ("piano", "short-score")
    )
    start = reduce(score, "piano")
    step = cpu_seconds(lambda: decide(start.analysis, start.recipe.changed(0.6), start.pins).reduced)
    against = (f"{1000 * other_seconds:,.0f}", f"{other_seconds / piano:.0f}x") if other_seconds else ("", "")
    return (
        name,
        f"{len(score):,}",
        f"{1000 * piano:,.0f}",
        f"{1000 * short:,.0f}",
        f"{1000 * step:.1f}",
        *against,
    )


def print_speed():
    from tests.benchmarks.other_readers import load_music21  # only this part needs music21

    rows = []
    for path in (CORPORA / name for name in MOVEMENTS):
        rows.append(speed_row(path.stem, read(path), cpu_seconds(load_music21(path).chordify, 1)))
    rows += [speed_row("Made up", parse_midi(large_piece(count))) for count in (10_000, 100_000)]
    print_table(["Piece", "Notes", "Piano, ms", "Short score", "Slider step", "chordify", "Against it"], rows)


PARTS = {
    "default": partial(print_shares, default_column),
    "piano": partial(print_shares, piano_column),
    "speed": print_speed,
}

if __name__ == "__main__":
    threadpool_limits(1)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print()

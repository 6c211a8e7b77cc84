"""How each feature's time and memory grow with ten times the notes: `./run benchmark growth [WORD ...]`.

Each command also runs on a few bars, and that cost of starting up is taken off before the ratios are formed.
With words, only the commands that hold one of them are run.
"""

import contextlib
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from particella.core import Project, Version, index_folder, label, read, reduce
from tests.benchmarks.commands import PARTICELLA, measure
from tests.benchmarks.common import PARTS, large_piece, print_table
from tests.support.pianist import played

FEW_NOTES = 150
RUNS = 3
LEAST_SECONDS, LEAST_MEGABYTES = 0.05, 5  # over start-up; the ratio to a smaller cost is noise
NOTES_A_LABEL = 200
NOTES_A_PIECE = 1_000  # in a folder
OTHERS = 10  # as long as the piece; a theme may not be so long that charting one would take time to speak of
TUNE_TRACKS = [track for track, part in enumerate(PARTS, 1) if part.is_tune]
MOTIF = "G4 G4 G4 Eb4:4 F4 F4 F4 D4:4"
COMMANDS = {  # each with the smaller of its two numbers of notes
    "reduce piece.mid -o out.mid": 50_000,
    "reduce piece.mid -o out.mid --preset entropy-4": 100_000,
    "reduce piece.mid -o out.mid --preset main-line": 50_000,
    "reduce piece.mid -o out.mid --keep 30 --polyphony 4": 50_000,
    "reduce piece.mid -o out.mid --preset piano": 10_000,
    "reduce piece.mid -o out.mid --preset short-score": 10_000,
    "reduce piece.mid -o out.mid --preset chords": 10_000,
    "reduce piece.mid -o out.musicxml": 10_000,
    "reduce piece.mid -o out.mei": 5_000,
    "reduce piece.mid -o out.pdf": 2_000,
    "reduce piece.musicxml -o out.musicxml": 10_000,
    "reduce study.particella -o out.mid --from-version sparse": 50_000,
    "reduce study.particella -o out.musicxml": 10_000,
    "notes piece.mid": 50_000,
    "windows piece.mid --preset entropy-4": 100_000,
    "harmony piece.mid": 50_000,
    "motif piece.mid MOTIF --inverted --augmented": 50_000,
    "beats played.mid": 30_000,
    "beats played.mid --score piece.mid": 10_000,
    "symbols piece.mid": 100_000,
    "compare piece.mid other.mid": 100_000,
    "compare piece.mid other.mid --method ppm": 100_000,
    "chart others piece.mid": 1_000,
    "figure piece.mid -o out.pdf": 10_000,
    "render piece.mid -o out.wav": 1_000,
    "reduce pieces -o out --jobs 1": 20_000,
    "evaluate pieces --jobs 1": 20_000,
    "classify pieces theme.mid --jobs 1": 50_000,
    "chart pieces theme.mid": 10_000,
    "index pieces -o out.index --jobs 1": 20_000,
    "search pieces.index MOTIF": 20_000,
}


def save_study(path, score):
    """A project with labels, pins and a second version."""
    notes = np.arange(len(score))
    labels = [
        label(score, "theme", notes=notes // 20 == first // 20) for first in notes[::NOTES_A_LABEL][:2000]
    ]
    pins = (notes % 50 == 0).astype(int)
    sparse = Version.of("sparse", reduce(score, "main-line", pins=-pins))
    Project(reduce(score, pins=pins, labels=labels), versions=(sparse,)).save(path)


def fill_folder(folder, size):
    """Short pieces with so many notes in all, and labels that name their tunes."""
    folder.mkdir()
    labels = ["file,track,start_tick,end_tick"]
    for seed in range(max(size // NOTES_A_PIECE, 1)):
        (folder / f"{seed}.mid").write_bytes(large_piece(min(size, NOTES_A_PIECE), seed))
        labels += [f"{seed}.mid,{track},0,1000000" for track in TUNE_TRACKS]
    (folder / "labels.csv").write_text("\n".join(labels))


def fill_with_others(folder, size):
    folder.mkdir()
    for seed in range(1, OTHERS + 1):
        (folder / f"{seed}.mid").write_bytes(large_piece(size, seed))


def make_inputs(size, words):
    """Write the files that a command names into the working folder, unless they are there."""
    makers = {
        "piece.mid": lambda path: path.write_bytes(large_piece(size)),
        "other.mid": lambda path: path.write_bytes(large_piece(size, seed=1)),
        "others": lambda path: fill_with_others(path, size),
        "theme.mid": lambda path: path.write_bytes(large_piece(NOTES_A_PIECE)),
        "played.mid": lambda path: path.write_bytes(played(read("piece.mid"), mistakes=0.02).data),
        "piece.musicxml": lambda path: reduce(read("piece.mid"), "original").save(path),
        "study.particella": lambda path: save_study(path, read("piece.mid")),
        "pieces": lambda path: fill_folder(path, size),
        "pieces.index": lambda path: index_folder("pieces", path),
    }
    for name, make in makers.items():
        if name in ("piece.mid", "pieces", *words) and not Path(name).exists():
            make(Path(name))


def cost(root, size, command):
    """Seconds of CPU and peak megabytes."""
    words = [MOTIF if word == "MOTIF" else word for word in command.split()]
    (root / str(size)).mkdir(exist_ok=True)
    with contextlib.chdir(root / str(size)):
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from its parent's
            apart.submit(make_inputs, size, words).result()
        # A folder run and an index would skip what an earlier run has done.
        shutil.rmtree("out", ignore_errors=True)
        Path("out.index").unlink(missing_ok=True)
        return measure([PARTICELLA, *words])[1:]


def growth(small, large, least):
    return f"{large / small:.1f}x" if small >= least else ""


def row(root, command, size, runs=RUNS):
    """The sizes take turns, so that a busy moment hits them all alike, and the least cost of each counts."""
    rounds = [[cost(root, notes, command) for notes in (FEW_NOTES, size, 10 * size)] for _ in range(runs)]
    start_up, small, large = np.min(rounds, axis=0)
    time_growth, memory_growth = map(
        growth, small - start_up, large - start_up, (LEAST_SECONDS, LEAST_MEGABYTES)
    )
    return [
        f"`{command}`",
        f"{size:,}",
        " / ".join(f"{seconds:.2f}" for seconds, _ in (start_up, small, large)),
        time_growth,
        " / ".join(f"{megabytes:.0f}" for _, megabytes in (start_up, small, large)),
        memory_growth,
    ]


def main(words):
    chosen = [command for command in COMMANDS if not words or any(word in command for word in words)]
    with tempfile.TemporaryDirectory() as root:
        rows = [row(Path(root), command, COMMANDS[command]) for command in chosen]
    print_table(["Command", "N", "CPU s at 150 / N / 10 N notes", "Growth", "Peak MB", "Growth"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])

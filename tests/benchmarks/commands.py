"""Whole commands against mido: `./run benchmark commands`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.common import print_table

PARTICELLA = str(Path(sys.executable).with_name("particella"))
MIDO = [sys.executable, "-c", "import mido, sys; mido.MidiFile(sys.argv[1]).save(sys.argv[2])"]
MAKE = """
import pathlib, sys
from tests.benchmarks.common import large_piece
pathlib.Path(sys.argv[1]).write_bytes(large_piece(int(sys.argv[2])))
"""
COMMANDS = ("reduce --preset entropy-4", "reduce", "notes --preset entropy-4", "windows --preset entropy-4")
SIZES = {2_000: 3, 100_000: 5}  # notes, and runs


def measure(command):
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def best_of_runs(folder, size, runs):
    """The commands take turns, so that a busy moment hits them all alike."""
    source, output = folder / "piece.mid", folder / "output.mid"
    # A child's peak memory starts from its parent's, so this process must stay small.
    subprocess.run([sys.executable, "-c", MAKE, source, str(size)], check=True)
    commands = {
        name: [PARTICELLA, *name.split(), source, "-o", folder / name.split()[0]] for name in COMMANDS
    }
    commands["mido"] = [*MIDO, source, output]
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs)]
    return {
        name: tuple(map(min, zip(*results, strict=True)))
        for name, *results in zip(commands, *rounds, strict=True)
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, large = (best_of_runs(Path(folder), size, runs) for size, runs in SIZES.items())
    mido_clock, mido_cpu, _ = large["mido"]
    print_table(
        [
            "100,000 notes",
            "Clock s",
            "CPU s",
            "Peak MB",
            "Against mido, clock / CPU",
            "2,000 notes, s",
        ],
        [
            [
                "mido, load and save" if name == "mido" else name,
                f"{clock:.2f}",
                f"{cpu:.2f}",
                f"{megabytes:.0f}",
                f"{mido_clock / clock:.1f}x / {mido_cpu / cpu:.1f}x",
                f"{small[name][0]:.2f}",
            ]
            for name, (clock, cpu, megabytes) in large.items()
        ],
    )


if __name__ == "__main__":
    main()

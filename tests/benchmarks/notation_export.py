"""Whether exports as notation are valid and read back as the kept notes, and how fast they are made."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from operator import truediv
from pathlib import Path
from statistics import median

import psutil
import verovio

from particella.core import ParticellaError, read, reduce
from particella.core.engraving.drawing.layout import Layout
from particella.core.engraving.writing_down import written_around, written_score
from particella.core.formats.reading import MIDI_SUFFIXES, SUFFIXES
from tests.benchmarks.common import print_table
from tests.support.corpora import CORPORA
from tests.support.exports import bars_that_do_not_add_up, exported, notes_of, read_back, schema_errors

SCORES = (
    "notation/songs",
    "notation/orchestra",
    "notation/kern",
    "notation/mei",
    "notation/musicxml-suite",
    "piano",
)
MIDI_FILES = ("melody/pop", "melody/band", "arrangements", "midi-features")
TIMED_FILES = ("piano/scores", "melody/pop", "melody/band", "melody/orchestra")
PRINTED_FILES = ("melody/pop/001.mid", "melody/orchestra/Beethoven_Op.68_2.mid")
VIEW_WIDTH = 170  # staff spaces: 1,200 pixels at 7 a space
MUSESCORE = shutil.which("musescore3")
ENVIRONMENT = os.environ | {  # with compiled modules, as an installed program has them
    "QT_QPA_PLATFORM": "offscreen",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(Path(tempfile.gettempdir(), "particella-bytecode")),
}
REDUCE = sys.executable, "-c", "from particella.app.main import run; run()", "reduce"


def pieces_in(folder, most=None):
    """The folder's scores, or its MIDI files if it is not one of `SCORES`; `most` are evenly spread."""
    suffixes = set(SUFFIXES) - set(MIDI_SUFFIXES) if folder in SCORES else MIDI_SUFFIXES
    paths = sorted(path for path in (CORPORA / folder).rglob("*") if path.suffix.lower() in suffixes)
    return paths[:: -(-len(paths) // most)] if most else paths


def reductions_in(folder, most):
    for path in pieces_in(folder, most):
        try:
            yield path, reduce(read(path))
        except ParticellaError:
            continue  # some files are invalid on purpose


def round_trips(most, show):
    """From a score, onset, end, pitch and spelling must be exact. From MIDI, every pitch must be there."""
    rows = []
    for folder in (*SCORES, *MIDI_FILES):
        columns = ("onset", "end", "pitch", "spelling") if folder in SCORES else ("pitch",)
        counts = Counter()
        for path, reduction in reductions_in(folder, most):
            for grey, score in ((False, reduction.reduced), (True, reduction.score)):
                data = exported(reduction, grey=grey)
                passed = {
                    "valid": not schema_errors(data),
                    "adds up": not bars_that_do_not_add_up(data),
                    "reads back": notes_of(read_back(data), columns) == notes_of(score, columns),
                }
                counts.update(["exports", *(check for check in passed if passed[check])])
                if show and not all(passed.values()):
                    print(path.name, "grey" if grey else "reduced", passed, flush=True)
        rows.append([folder, *(counts[key] for key in ("exports", "valid", "adds up", "reads back"))])
    print_table(["Folder", "Exports", "Valid", "Bars add up", "Read back exactly"], rows)


def through_other_programs(most, show):
    """Each reduced score as MuseScore saves it again, and as MEI; each against our own MusicXML."""
    columns = ("onset", "pitch", "spelling")
    rows = []
    for folder in (*SCORES, *MIDI_FILES[:3]):
        counts = Counter()
        for path, reduction in reductions_in(folder, most):
            data = exported(reduction)
            ours = notes_of(_without_graces(data), columns)
            counts.update(files=1, notes=ours.total())
            for route, other in (
                ("MuseScore", _saved_by_musescore(data)),
                ("MEI", exported(reduction, "mei")),
            ):
                theirs = notes_of(_without_graces(other), columns) if other else Counter()
                counts.update({route: theirs == ours, f"{route} notes": (theirs & ours).total()})
                if show and theirs != ours:
                    print(
                        path.name,
                        route,
                        (ours - theirs).total(),
                        sorted(ours - theirs)[:2],
                        sorted(theirs - ours)[:2],
                    )
        shares = {
            route: f"{counts[f'{route} notes'] / counts['notes']:.2%}" for route in ("MuseScore", "MEI")
        }
        rows.append(
            [folder, counts["files"], counts["MuseScore"], shares["MuseScore"], counts["MEI"], shares["MEI"]]
        )
    print_table(["Folder", "Files", "Exact in MuseScore", "Notes", "Exact as MEI", "Notes"], rows)


def _without_graces(data):
    """MuseScore moves a grace note that ends a bar to the start of the note before it."""
    score = read_back(data)
    return score.select(~score.is_grace)


def _saved_by_musescore(data):
    with tempfile.TemporaryDirectory() as folder:
        given, saved = Path(folder, "given.musicxml"), Path(folder, "saved.musicxml")
        given.write_bytes(data)
        subprocess.run([MUSESCORE, "-s", "-m", "-o", saved, given], env=ENVIRONMENT, capture_output=True)
        return saved.read_bytes() if saved.exists() else None


def midi_to_musicxml(most, show):
    """Whole commands, in processor time: with every note kept, and with the default reduction."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.musicxml")
        for name in TIMED_FILES:
            times = [
                _best_seconds(
                    [MUSESCORE, "-o", output, path],
                    [*REDUCE, path, "--preset=original", "-o", output],
                    [*REDUCE, path, "-o", output],
                )
                for path in pieces_in(name, most)
            ]
            theirs, *ours = zip(*times, strict=True)
            cells = [f"{median(own):.2f} s, {median(map(truediv, theirs, own)):.1f}x" for own in ours]
            rows.append([name, len(times), f"{median(theirs):.2f} s", *cells])
    print_table(["Folder", "Files", "MuseScore 3", "Every note", "Default reduction"], rows)
    (floor,) = _best_seconds([sys.executable, "-c", "import numpy"])
    print(f"Python and numpy alone take {floor:.2f} s.")


def whole_pdfs(most, show):
    """Whole commands that engrave every note. Verovio's process counts towards the processor time."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in PRINTED_FILES:
            command = [*REDUCE, CORPORA / name, "--preset=original", "-o", Path(folder, "out.pdf")]
            _run_seconds([*command, "--bars=1-2"])  # compiles the modules
            start = time.perf_counter()
            seconds = _run_seconds(command)
            clock = time.perf_counter() - start
            rows.append([name, f"{len(read(CORPORA / name)):,}", f"{seconds:.1f} s", f"{clock:.1f} s"])
    print_table(["File", "Notes", "Processor", "Clock"], rows)


def _best_seconds(*commands):
    """The least of three runs of each. They take turns, so that a busy moment hits them all alike."""
    rounds = [[_run_seconds(command) for command in commands] for _ in range(3)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def _run_seconds(command):
    before = os.times()
    subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def first_pages(most, show):
    """From an open score to its first system, to one in the middle, and to the reduction under that."""
    verovio.enableLog(verovio.LOG_OFF)
    Layout(written_score(read(pieces_in("notation/kern")[-1])), VIEW_WIDTH).engrave(0)  # starts the child
    rows = []
    for path, reduction in reductions_in("notation/orchestra", most):
        score, clock = reduction.score, [_seconds()]
        layout = Layout(written_score(score), VIEW_WIDTH)
        layout.engrave(0)
        clock.append(_seconds())
        middle = len(layout.systems) // 2
        above = layout.engrave(middle)
        clock.append(_seconds())
        layout.engrave_under(
            middle, above, written_around(reduction.reduced, score, layout.edge_ticks[middle:][:2])
        )
        clock.append(_seconds())
        toolkit = verovio.toolkit()
        toolkit.loadFile(str(path))
        toolkit.renderToSVG(1)
        clock.append(_seconds())
        times = [later - earlier for earlier, later in pairwise(clock)]
        rows.append([path.stem, *(f"{seconds:.2f} s" for seconds in times), f"{times[-1] / times[0]:.0f}x"])
    print_table(["Movement", "First system", "Middle", "Its reduction", "Verovio, all", "Ratio"], rows)


def _seconds():
    """The processor time of this process and of its child."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


PARTS = {  # and how many files each takes from a folder
    "round-trips": (round_trips, None),
    "other-programs": (through_other_programs, 6),
    "from-midi": (midi_to_musicxml, 5),
    "pdf": (whole_pdfs, None),
    "first-pages": (first_pages, None),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--files", type=int, help="take at most so many from each folder")
    parser.add_argument("--show", action="store_true", help="name each file that fails")
    args = parser.parse_args()
    for name in args.only or PARTS:
        measure, usual = PARTS[name]
        measure(args.files or usual, args.show)

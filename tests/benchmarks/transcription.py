"""Notation from MIDI, against MuseScore's import: `python -m tests.benchmarks.transcription`.

The MIDI files of ASAP's piano scores are written out and compared with those scores. A printed note is
right in onset if the transcription has its pitch at exactly its place. Where the MIDI file rounds the
length of a faulty bar, the place moves with its bar line. Figures are means over pieces.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from particella.core.analysis.spelling import spelling_of
from particella.core.engraving.transcription import transcribe
from particella.core.formats.midi.reader import parse_midi
from particella.core.formats.notation.scoring import score_of
from particella.core.formats.reading import read
from particella.core.model.marks import Marks
from tests.benchmarks.common import large_piece, print_table
from tests.support.corpora import CORPORA

PIANO = CORPORA / "piano"
CACHE = Path(tempfile.gettempdir()) / "particella-musescore-imports"
STEPS = 960  # to a quarter; times that round alike are equal
HEADER = ("Onsets", "Onsets and lengths", "Spelling", "Staff")
JITTER_SECONDS = 0.015


def pieces(part):
    """Every other piece helped to choose constants. Mozart's movements belong together, and chose none."""
    names = sorted(path.stem for path in PIANO.glob("*.mxl"))
    tuning = [name for name in names if not name.startswith("Mozart")][::2]
    return tuning if part == "tuning" else [name for name in names if name not in tuning]


def steps_of(score, ticks):
    return np.round(score.timeline.quarters(ticks) * STEPS).astype(int)


def slips(truth, midi):
    """For each printed note, how much later the MIDI file starts its bar, if both have as many bars."""
    bars = truth.bars.index_at(truth.onset_ticks)
    printed, played = (steps_of(score, score.bars.start_of(bars)) for score in (truth, midi))
    return (played - printed) * (truth.bars.count == midi.bars.count)


def marks(truth, slip, written):
    """The shares right in onset and in both onset and length; of the former, in spelling and in staff."""

    def columns(score, shift):
        onsets = steps_of(score, score.onset_ticks)
        lengths = steps_of(score, score.end_ticks - score.onset_ticks)
        is_upper = score.track == score.track.min()
        return onsets + shift, score.pitch, lengths, score.spelling, is_upper

    def common(*chosen):
        one, other = (
            Counter(zip(*(side[at].tolist() for at in (0, 1, *chosen)), strict=True)) for side in sides
        )
        return (one & other).total()

    sides = columns(truth, slip), columns(written, 0)
    return common() / len(truth), common(2) / len(truth), common(3) / common(), common(4) / common()


def ours(midi):
    return score_of(transcribe(midi).notation)


def in_one_track(midi):
    return replace(midi, voice=np.zeros_like(midi.voice), voices=midi.voices[:1])


def humanised(midi):
    """As if played to a click: each onset is a little off, and each key is let go early."""
    random = np.random.default_rng(0)
    onsets = (midi.onset_seconds + random.normal(0, JITTER_SECONDS, len(midi))).clip(0)
    ends = onsets + (midi.end_seconds - midi.onset_seconds) * random.uniform(0.75, 1.05, len(midi))
    onset_ticks, end_ticks = (midi.timeline.ticks(seconds).round().astype(int) for seconds in (onsets, ends))
    return replace(midi, onset_ticks=onset_ticks, end_ticks=end_ticks).in_time_order()


def musescore(midi):
    target = CACHE / f"{midi.path.stem}.musicxml"
    if not target.exists():
        CACHE.mkdir(exist_ok=True)
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(
            ["musescore3", "-o", target, midi.path], env=offscreen, capture_output=True, check=True
        )
    return read(target)


WAYS = {
    "Particella": ours,
    "Particella, without key signatures": lambda midi: ours(replace(midi, marks=Marks())),
    "Particella, both hands in one track": lambda midi: ours(in_one_track(midi)),
    "Particella, humanised": lambda midi: ours(humanised(midi)),
} | ({"MuseScore 3": musescore} if shutil.which("musescore3") else {})


def accuracy(names):
    found = {way: [] for way in WAYS}
    for name in names:
        truth, midi = read(PIANO / f"{name}.mxl"), read(PIANO / "scores" / f"{name}.mid")
        slip = slips(truth, midi)
        for way, write in WAYS.items():
            found[way].append(marks(truth, slip, write(midi)))
    rows = [
        (way, *(f"{100 * share:.1f}" for share in np.mean(shares, axis=0))) for way, shares in found.items()
    ]
    print_table((f"{len(names)} pieces, % right", *HEADER), rows)


def sizes(_):
    def milliseconds(work, score):
        start = time.process_time()
        work(score)
        return round(1000 * (time.process_time() - start))

    rows = []
    for count in (10_000, 100_000):
        score = parse_midi(large_piece(count))
        works = spelling_of, lambda score: transcribe(score, bars=range(100, 116)), transcribe
        rows.append((f"{count:,}", *(milliseconds(work, score) for work in works)))
    print_table(("Notes", "Spelling, ms", "Then 16 bars, ms", "All bars, ms"), rows)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--pieces", choices=("held-out", "tuning"), default="held-out")
    options = parser.parse_args()
    for measure in [parts[options.only]] if options.only else parts.values():
        measure(pieces(options.pieces))

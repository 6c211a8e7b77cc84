"""Keys and chords against the experts' analyses, and against music21.

    python -m tests.benchmarks.harmony [accuracy] [speed] [roman-text] [--model FILE] [--group report]

The shipped model learnt from the group `train`, and the group `choose` chose its settings.
"""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from particella.core import harmony, read
from particella.core.analysis.harmony.chords import pitch_class_of
from particella.core.analysis.harmony.model import HarmonyModel, trained_model
from particella.core.reports.harmony import HARMONY_COLUMNS, harmony_rows
from particella.core.reports.roman_text import roman_text
from tests.support.corpora import CORPORA
from tests.tools.harmony_training.works import GROUPS, key_state, labels_in

FOLDER = CORPORA / "harmony"
GRID = 24  # steps in a quarter note
KEY, ROOT, TONES, BASS, IS_DOUBTFUL = range(5)
AGREEMENTS = {"key": [KEY], "root": [ROOT], "chord": [ROOT, TONES], "numeral": [KEY, ROOT, TONES, BASS]}
MOVEMENTS = ("quartet-Haydn-Op20-No6-1.mid", "song-Schumann-R-Dichterliebe-Op-48-16-Die-alten-bosen-Lie.mid")
METRES = ("kern/chor0[01]*", "kern/sonata12-*", "kern/sonata06-3[a-d]*", "kern/sonata09-3*", "songs/*lc501*")


def on_grid(rows, length):
    table = np.full((length, 5), -1)
    for row in rows:
        tones = sum(1 << int(tone) for tone in set(row["pitch_classes"].split()))
        is_doubtful = float(row.get("confidence", 1)) < 0.5
        start, end = (round(float(row[name]) * GRID) for name in ("start_quarter", "end_quarter"))
        table[max(start, 0) : end] = key_state(row["key"]), row["root_pc"], tones, row["bass_pc"], is_doubtful
    return table


def tallies(expert_rows, found):
    """For each measure, what was right, and what could have been."""
    score = found.score
    length = round(float(score.timeline.quarters(score.end_ticks.max())) * GRID) + 1
    expert = on_grid(expert_rows, length)
    ours = on_grid((dict(zip(HARMONY_COLUMNS, row, strict=True)) for row in harmony_rows(found, "")), length)
    is_known, same = expert[:, KEY] >= 0, expert == ours
    pairs = {
        name: (same[is_known][:, columns].all(axis=1).sum(), is_known.sum())
        for name, columns in AGREEMENTS.items()
    }

    onset = np.rint(score.timeline.quarters(score.onset_ticks) * GRID).astype(int)
    onset, pitch_class = onset[is_known[onset]], score.pitch[is_known[onset]] % 12
    changes = [
        np.diff(one[:, ROOT:IS_DOUBTFUL], axis=0).any(axis=1) & is_known[1:] & is_known[:-1]
        for one in (expert, ours)
    ]
    foreign = [one[onset, TONES] >> pitch_class & 1 == 0 for one in (expert, ours)]
    for name, (theirs, own) in (("changes F1", changes), ("non-chord F1", foreign)):
        pairs[name] = 2 * (theirs & own).sum(), theirs.sum() + own.sum()

    is_doubtful, is_right = ours[is_known, IS_DOUBTFUL] == 1, same[is_known, ROOT:IS_DOUBTFUL].all(axis=1)
    pairs["doubtful"] = is_doubtful.sum(), is_known.sum()
    pairs["right if doubtful"] = is_right[is_doubtful].sum(), is_doubtful.sum()
    pairs["right if not"] = is_right[~is_doubtful].sum(), (~is_doubtful).sum()
    return pairs


def accuracy(model, group):
    right, possible, pieces = defaultdict(Counter), defaultdict(Counter), Counter()
    for name, rows in labels_in(FOLDER, [group]).items():
        pairs = tallies(rows, harmony(read(FOLDER / name), model=model))
        for kind in ("all", name.split("-")[0]):
            pieces[kind] += 1
            for measure, (part, whole) in pairs.items():
                right[kind][measure] += part
                possible[kind][measure] += whole
    print("kind", "pieces", *right["all"], sep=" | ")
    for kind, counts in right.items():
        shares = (f"{100 * count / max(possible[kind][name], 1):.1f}" for name, count in counts.items())
        print(kind, pieces[kind], *shares, sep=" | ")


def seconds_of(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def music21_numerals(stream):
    from music21 import roman

    key = stream.analyze("key")
    return [roman.romanNumeralFromChord(chord, key).figure for chord in stream.chordify()["Chord"]]


def speed(model):
    """Processor time, with the file already read by each program."""
    from music21 import converter

    for name in MOVEMENTS:
        score = read(FOLDER / name)
        ours = min(seconds_of(lambda one: harmony(replace(one), model=model), score) for _ in range(3))
        harmony(score, model=model)
        again = seconds_of(lambda one: harmony(one, model=model), score)
        theirs = seconds_of(music21_numerals, converter.parse(FOLDER / name))
        print(
            f"{name}: {ours:.3f} s, decoding again {again:.3f} s; "
            f"music21 {theirs:.2f} s, {theirs / ours:.0f} times"
        )
    score = read(FOLDER / MOVEMENTS[0])
    shifts = np.repeat(np.arange(10) * int(score.bars.start_of(score.bars.count)), len(score))
    tiled = score.select(np.tile(np.arange(len(score)), 10))
    tenfold = replace(tiled, onset_ticks=tiled.onset_ticks + shifts, end_ticks=tiled.end_ticks + shifts)
    print(f"the first, ten times over: {seconds_of(lambda: harmony(tenfold, model=model)):.3f} s")


def read_back(model):
    """Whether music21 finds each chord in our RomanText, with the same notes, bass, key and time."""
    from music21 import converter

    same = total = 0
    paths = [path for pattern in METRES for path in sorted((CORPORA / "notation").glob(pattern))[:8]]
    for path in paths:
        found = harmony(read(path), model=model)
        numerals = converter.parse(roman_text(found), format="romantext").flatten()["RomanNumeral"]
        theirs = {
            (
                round(float(one.offset), 2),
                frozenset(one.pitchClasses),
                one.bass().pitchClass,
                one.key.tonic.pitchClass,
            )
            for one in numerals
        }
        ours = {
            (
                round(float(quarter), 2),
                frozenset(span.chord.pitch_classes),
                *map(pitch_class_of, (span.chord.bass, span.key.tonic)),
            )
            for quarter, span in zip(
                found.score.timeline.quarters(found.edge_ticks), found.chords, strict=False
            )
        }
        same, total = same + len(ours & theirs), total + len(ours)
        if ours - theirs:
            print(f"{path.name}: {len(ours - theirs)} differ, from quarter {min(ours - theirs)[0]}")
    print(f"music21 reads {same:,} of {total:,} chords alike, in {len(paths)} scores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed", "roman-text"])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--group", choices=GROUPS, default="report")
    options = parser.parse_args()
    model = HarmonyModel.from_bytes(options.model.read_bytes()) if options.model else trained_model()
    parts = {
        "accuracy": lambda model: accuracy(model, options.group),
        "speed": speed,
        "roman-text": read_back,
    }
    for part in options.parts:
        parts[part](model)


if __name__ == "__main__":
    main()

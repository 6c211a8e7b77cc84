"""How well the motifs that experts marked in Beethoven's first movements are found.

python -m tests.benchmarks.marked_motifs FOLDER [SONATA...]

FOLDER is the Beethoven Piano Sonata Motif Dataset (github.com/Wiilly07/Beethoven_motif). Its `csv_notes`
holds each movement's notes with their motifs, and its `csv_label` the span of each statement.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import mido
import numpy as np

from particella.core import motif
from particella.core.analysis.motifs.finding import line_of
from particella.core.analysis.motifs.query import FEWEST_IN_A_MOTIF, MOST_IN_A_MOTIF
from tests.benchmarks.common import print_table
from tests.benchmarks.motifs import merged
from tests.support.builders import QUARTER, make_score

LEAST_OVERLAP = 0.5  # of a found and a marked statement, as a share of the time that they span together
WAYS_TO_ASK = {
    "Selected": lambda score, notes: motif(score, notes),
    "Given as a file": lambda score, notes: motif(score, score.select(notes)),
    "Selected, staves merged": lambda score, notes: motif(merged(score), notes),
    "Only the kind exact": lambda score, notes: [one for one in motif(score, notes) if one.kind == "exact"],
}


def marked_motifs(folder, sonata):
    """For each motif, the movement, the top line of its first statement, and the spans of all statements."""
    with (folder / "csv_label" / f"{sonata:02}-1.csv").open(newline="") as file:
        statements = list(csv.DictReader(file))
    with (folder / "csv_notes" / f"{sonata:02}-1.csv").open(newline="") as file:
        rows = [row for row in csv.reader(file) if row[0] != "onset"]
    beats, unit = map(int, statements[0]["TS"].split("/"))
    lead = 4 * beats / unit  # an empty bar, since an upbeat has negative times
    onset, pitch, _, length, staff = np.array([row[:5] for row in rows], dtype=float).T
    ticks, names = np.round(QUARTER * (lead + onset)), np.array([row[6] for row in rows])
    notes = np.column_stack((ticks, np.round(QUARTER * length), pitch, staff))[length > 0]  # no grace notes
    score = make_score(notes, [(0, mido.MetaMessage("time_signature", numerator=beats, denominator=unit))])

    spans = defaultdict(list)
    for row in statements:
        spans[row["type"]].append((lead + float(row["start"]), lead + float(row["end"])))
    for name, marked in spans.items():
        start, end = np.round(QUARTER * np.array(marked[0]))
        is_first = (names == name) & (ticks >= start) & (ticks < end)
        is_marked = np.isin(128 * score.onset_ticks + score.pitch, (128 * ticks + pitch)[is_first])
        line = line_of(score, np.flatnonzero(is_marked))
        if FEWEST_IN_A_MOTIF <= len(line) <= MOST_IN_A_MOTIF:
            yield score, line, marked


def tally(found, marked):
    """The numbers of statements paired, found and marked. Pairs are one to one, the closest first."""
    overlaps = [
        (
            (min(each.end_quarter, end) - max(each.start_quarter, start))
            / (max(each.end_quarter, end) - min(each.start_quarter, start)),
            own,
            other,
        )
        for own, each in enumerate(found)
        for other, (start, end) in enumerate(marked)
    ]
    pairs = {}
    for overlap, own, other in sorted(overlaps, reverse=True):
        if overlap >= LEAST_OVERLAP and own not in pairs and other not in pairs.values():
            pairs[own] = other
    return len(pairs), len(found), len(marked)


def main(folder, sonatas):
    motifs = [each for sonata in sonatas for each in marked_motifs(folder, sonata)]
    rows = []
    for title, find in WAYS_TO_ASK.items():
        right, found, marked = np.transpose(
            [tally(find(score, line), spans) for score, line, spans in motifs]
        )
        mean = np.mean(2 * right / (found + marked))
        together = 2 * right.sum() / (found + marked).sum()
        shares = mean, together, right.sum() / found.sum(), right.sum() / marked.sum()
        rows.append((title, len(motifs), marked.sum(), *(f"{share:.2f}" for share in shares)))
    print_table(("", "Motifs", "Statements", "Mean F1", "F1 of all together", "Precision", "Recall"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(number) for number in sys.argv[2:]] or range(1, 33))

"""How well the motifs that experts marked in five of Beethoven's first movements are found.

python -m tests.benchmarks.marked_motifs FOLDER

FOLDER is `csv_label` of the Beethoven Piano Sonata Motif Dataset (github.com/Wiilly07/Beethoven_motif). It
gives the times of each statement, which are laid over the ASAP dataset's scores.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from particella.core import motif, read
from particella.core.analysis.motifs.finding import line_of
from particella.core.analysis.motifs.query import FEWEST_IN_A_MOTIF
from tests.benchmarks.common import print_table
from tests.benchmarks.motifs import merged
from tests.support.corpora import CORPORA

# By sonata, in quarter notes: the upbeat, and the span of the labels that repeats the exposition.
SONATAS = {10: (1, 124, 250), 11: (1, 270, 542), 12: (0.5, 0, 0), 18: (0, 263, 527), 27: (1, 0, 0)}
# A first statement is the top of the right hand, except for these. `since` counts from its start.
IN_THE_LEFT_HAND = {"10i", "11c", "27f"}
ONLY_WHERE = {
    "10a": lambda since, pitch: since < 4,
    "10d": lambda since, pitch: since % 0.5 == 0,
    "10h": lambda since, pitch: np.isin(since, (0.5, 1, 1.5, 2)),
    "11a": lambda since, pitch: (since >= 1) | (pitch < 60),
    "11e": lambda since, pitch: since % 0.5 == 0,
    "18c": lambda since, pitch: since <= 3,
}
LEAST_OVERLAP = 0.5  # of a found and a marked statement, as a share of the time that they span together


def marked_spans(folder, sonata):
    upbeat, repeat_start, repeat_end = SONATAS[sonata]
    spans = defaultdict(list)
    with (folder / f"{sonata}-1.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            start, end = float(row["start"]), float(row["end"])
            if not repeat_start <= start < repeat_end:
                shift = upbeat - (repeat_end - repeat_start) * (start >= repeat_end)
                spans[f"{sonata}{row['type']}"].append((start + shift, end + shift))
    return spans


def first_statement(score, name, start, end):
    since = score.timeline.quarters(score.onset_ticks) - start
    chosen = (since >= 0) & (since < end - start) & (score.voice == (name in IN_THE_LEFT_HAND))
    if name in ONLY_WHERE:
        chosen &= ONLY_WHERE[name](since, score.pitch)
    return line_of(score, np.flatnonzero(chosen))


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


def main(folder):
    tallies = defaultdict(list)
    for sonata in SONATAS:
        score = read(CORPORA / "piano" / f"Beethoven_Piano_Sonatas_{sonata}-1.mxl")
        for name, spans in marked_spans(folder, sonata).items():
            notes = first_statement(score, name, *spans[0])
            if len(notes) >= FEWEST_IN_A_MOTIF:
                found = motif(score, notes)
                tallies["Two staves"].append(tally(found, spans))
                tallies["Merged into one voice"].append(tally(motif(merged(score), notes), spans))
                tallies["Only the exact ones"].append(
                    tally([each for each in found if each.kind == "exact"], spans)
                )
    rows = []
    for title, counts in tallies.items():
        right, found, marked = np.transpose(counts)
        mean = np.mean(2 * right / (found + marked))
        shares = (
            mean,
            2 * right.sum() / (found + marked).sum(),
            right.sum() / found.sum(),
            right.sum() / marked.sum(),
        )
        rows.append((title, len(counts), marked.sum(), *(f"{share:.2f}" for share in shares)))
    print_table(("", "Motifs", "Statements", "Mean F1", "F1 of all together", "Precision", "Recall"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

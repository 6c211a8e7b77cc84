"""The performances of ASAP with their annotated beats, split by work, and the usual measure of a tracker."""

import csv
from collections import defaultdict

import numpy as np

from tests.support.corpora import CORPORA

PLAYED = CORPORA / "piano" / "played"
TOLERANCE_SECONDS = 0.07
GROUPS = ("choose", "report")


def annotated_beats(group):
    """By file: the seconds of its beats, and which are downbeats. Works go to each group in turn."""
    rows = defaultdict(list)
    with (PLAYED.parent / "beats.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            rows[row["file"]].append((float(row["seconds"]), int(row["downbeat"])))
    works = sorted({_work_of(name) for name in rows})[GROUPS.index(group) :: len(GROUPS)]
    tables = {name: np.array(sorted(rows[name])) for name in sorted(rows) if _work_of(name) in works}
    return {name: (table[:, 0], table[:, 1] > 0) for name, table in tables.items()}


def _work_of(name):
    """A sonata's movements, which follow a hyphen, stay together."""
    return name.split("-")[0]


def f_measure(found, true):
    """Each true time is matched by at most one found time. On a line, matching in order finds the most."""
    hits, waiting = 0, list(found[::-1])
    for time in true:
        while waiting and waiting[-1] < time - TOLERANCE_SECONDS:
            waiting.pop()
        if waiting and waiting[-1] <= time + TOLERANCE_SECONDS:
            waiting.pop()
            hits += 1
    return 2 * hits / (len(found) + len(true))

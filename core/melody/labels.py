"""Melody labels: a folder's `labels.csv`, with the columns file, track, start_tick and end_tick."""

import csv
import io
from pathlib import Path

import numpy as np

from particella.core.arrays import Mask
from particella.core.errors import ParticellaError, concerning
from particella.core.files import decode_text, read_bytes
from particella.core.score import Score

LABELS_NAME = "labels.csv"
COLUMNS = ("file", "track", "start_tick", "end_tick")

Passage = tuple[int, int, int]
"""A track, counted from 0, and the half-open range of ticks in which its notes are melody."""


def read_labels(folder: Path) -> dict[str, list[Passage]]:
    """Each file's passages, by its path below the folder."""
    path = folder / LABELS_NAME
    with concerning(path):
        rows = csv.reader(io.StringIO(decode_text(read_bytes(path)), newline=None), skipinitialspace=True)
        try:
            filled = [(rows.line_num, [cell.strip() for cell in row]) for row in rows if "".join(row).strip()]
        except csv.Error:
            raise ParticellaError(f"line {rows.line_num} is not a row of a CSV file.") from None
        header = [name.lower() for name in filled[0][1]] if filled else []
        if not set(COLUMNS) <= set(header):
            raise ParticellaError(f"the first line must name the columns {','.join(COLUMNS)}, with commas.")
        labels: dict[str, list[Passage]] = {}
        for line, row in filled[1:]:
            cells = dict(zip(header, row, strict=False))
            name, *numbers = (cells.get(column, "") for column in COLUMNS)
            if not name or not all(number.isdecimal() and len(number) < 16 for number in numbers):
                raise ParticellaError(f"line {line} needs a file name and three whole numbers, 0 or more.")
            track, start, end = map(int, numbers)
            if end < start:
                raise ParticellaError(f"line {line} has its end_tick before its start_tick.")
            labels.setdefault(name.replace("\\", "/"), []).append((track, start, end))
        if not labels:
            raise ParticellaError("the file labels no melody.")
    return labels


def labelled_melody(score: Score, passages: list[Passage]) -> Mask:
    is_melody = np.zeros(len(score), dtype=bool)
    for track, *ticks in passages:
        first, stop = np.searchsorted(score.onset_ticks, ticks)
        is_melody[first:stop] |= score.track[first:stop] == track
    return is_melody

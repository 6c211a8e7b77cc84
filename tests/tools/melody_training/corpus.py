"""The labelled corpora, and which of their works train the model, tune it and test it."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from particella.core.analysis.melody.labels import Passage, labelled_melody, read_labels
from particella.core.formats.reading import read
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Mask
from tests.tools.melody_training.textures import NoteTable

TUNING_SYMPHONIES = ("Beethoven_Op.60", "Brahms_Op.90")
TUNING_SONATAS = ("kv279", "kv281", "kv283")
TUNING_POP = 8  # every song whose number divides by this
EVERYWHERE = np.array([[0, np.inf]])
LONGEST_BREATH_SECONDS = 4.0  # a longer rest in a pop song's melody is an interlude


class Use(Enum):
    TRAINING = "fits the weights"
    TUNING = "chooses settings"
    TEST = "chooses nothing"


@dataclass(frozen=True)
class Labelled:
    piece: NoteTable
    grid: float  # a semiquaver, in seconds
    stretches: Floats  # a row for each: the seconds between which the labels can be trusted


def use_of(style: str, name: str) -> Use:
    """Symphonies, sonatas and pop songs are divided by work, and songs by composer."""
    if style == "orchestra":
        return Use.TUNING if name.startswith(TUNING_SYMPHONIES) else Use.TRAINING
    if style == "keyboard":
        return Use.TUNING if name.startswith(TUNING_SONATAS) else Use.TEST
    if style == "pop":
        return Use.TRAINING if int(Path(name).stem) % TUNING_POP else Use.TUNING
    if style != "songs" or name.startswith("Schubert_"):
        return Use.TEST
    lot = zlib.crc32(name.partition("_")[0].encode()) % 10
    return {1: Use.TEST, 8: Use.TEST, 3: Use.TUNING}.get(lot, Use.TRAINING)


def folds_by_work(names: Iterable[str], count: int) -> dict[str, int]:
    """The fold of each orchestral movement. Whole works, named as in `Brahms_Op.90_1`, take turns."""
    work_of = {name: "_".join(name.split("_")[:2]) for name in names}
    works = sorted(set(work_of.values()))
    return {name: works.index(work) % count for name, work in work_of.items()}


def load(folder: Path, use: Use) -> list[Labelled]:
    """The pieces of one style's folder that have this use."""
    return [
        labelled(folder.name, read(folder / name), passages)
        for name, passages in sorted(read_labels(folder).items())
        if use_of(folder.name, name) is use
    ]


def labelled(style: str, score: Score, passages: list[Passage]) -> Labelled:
    return with_melody(score, labelled_melody(score, passages), trusted_stretches(style, score, passages))


def unlabelled(score: Score) -> Labelled:
    return with_melody(score, np.zeros(len(score), dtype=bool), EVERYWHERE)


def with_melody(score: Score, is_melody: Mask, stretches: Floats) -> Labelled:
    columns = score.onset_seconds, score.end_seconds, score.pitch, score.voice
    piece = np.column_stack([*columns, is_melody])[~score.is_drum]
    middle = score.onset_ticks[len(score) // 2]
    grid = np.diff(score.timeline.seconds([middle, middle + score.timeline.ticks_per_quarter / 4]))[0]
    grid *= 2.0 ** np.round(np.log2(0.15 / grid))
    return Labelled(piece, grid, stretches)


def trusted_stretches(style: str, score: Score, passages: list[Passage]) -> Floats:
    """Where the labels say what is not melody. A prelude or an interlude may have a tune that they omit."""
    if style == "songs":
        return score.timeline.seconds(np.array(sorted(ticks for _, *ticks in passages)))
    if style == "pop":
        is_melody = labelled_melody(score, passages)
        onset, end = score.onset_seconds[is_melody], score.end_seconds[is_melody]
        is_last = np.append(onset[1:] - end[:-1] > LONGEST_BREATH_SECONDS, True)
        return np.column_stack([onset[np.roll(is_last, 1)], end[is_last]])
    return EVERYWHERE


def is_within(seconds: Floats, stretches: Floats) -> Mask:
    begun, over = (np.searchsorted(np.sort(edge), seconds, "right") for edge in stretches.T)
    return begun > over

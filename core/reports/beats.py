"""A piece's beats as a table."""

from collections.abc import Iterator

from particella.core.model.beat_list import beats
from particella.core.model.score import Score
from particella.core.reports.csv_text import save_csv
from particella.core.support.files import PathLike

BEAT_COLUMNS = ("file", "seconds", "downbeat", "bar", "beat", "tempo", "quarters")


def beat_rows(score: Score, name: str) -> Iterator[tuple[object, ...]]:
    found = beats(score)
    columns = (
        found.seconds.round(6),
        found.is_downbeat.astype(int),
        found.bar,
        found.beat,
        found.tempo.round(2),
        found.quarters.round(6),
    )
    return ((name, *row) for row in zip(*(column.tolist() for column in columns), strict=True))


def save_beats(score: Score, path: PathLike) -> None:
    """Write a row for each beat as CSV, which can be edited and read again as a file of beats."""
    save_csv(path, BEAT_COLUMNS, beat_rows(score, score.name), score.input_paths)

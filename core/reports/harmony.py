"""An analysis of harmony as a table with a row for each chord, or as RomanText."""

from collections.abc import Iterator
from pathlib import Path

from particella.core.analysis.harmony.chords import pitch_class_of
from particella.core.analysis.harmony.numerals import symbol_of
from particella.core.analysis.harmony.spans import Harmony
from particella.core.reports.csv_text import save_csv
from particella.core.reports.roman_text import roman_text
from particella.core.support import file_kinds
from particella.core.support.errors import concerning
from particella.core.support.files import PathLike, write_bytes

HARMONY_COLUMNS = (
    *("file", "start_quarter", "end_quarter", "key", "root_pc", "bass_pc", "pitch_classes", "figure"),
    *("bar", "beat", "symbol", "confidence", "key_confidence", "corrected"),
)


def save_harmony(found: Harmony, path: PathLike) -> None:
    """Write RomanText if the name ends in `.rntxt`, and otherwise a CSV file with a row for each chord."""
    score = found.score
    if is_roman_text(path):
        with concerning(score.name):
            text = roman_text(found)
        write_bytes(path, text.encode(errors="replace"), file_kinds.ROMAN_TEXT, score.input_paths)
    else:
        save_csv(path, HARMONY_COLUMNS, harmony_rows(found, score.name), score.input_paths)


def is_roman_text(path: PathLike) -> bool:
    return Path(path).suffix.lower() in file_kinds.ROMAN_TEXT.suffixes


def harmony_rows(found: Harmony, name: str) -> Iterator[tuple[object, ...]]:
    quarters = [_number(quarter) for quarter in found.score.timeline.quarters(found.edge_ticks).tolist()]
    bars, beats = (column.tolist() for column in found.score.bars.locate(found.edge_ticks))
    keys = iter(found.keys)
    key = None
    for index, span in enumerate(found.chords):
        if key is None or key.end_tick <= span.start_tick:
            key = next(keys)
        chord = span.chord
        figure = span.figure.replace("ø", "/o")  # RomanText has both, and this one keeps the table in ASCII
        yield (
            *(name, quarters[index], quarters[index + 1], str(span.key)),
            *(pitch_class_of(chord.root), pitch_class_of(chord.bass)),
            " ".join(map(str, sorted(chord.pitch_classes))),
            *(figure, bars[index], _number(beats[index]), symbol_of(chord)),
            *(f"{span.confidence:.2f}", f"{key.confidence:.2f}", int(span.is_corrected)),
        )


def _number(value: float) -> str:
    return f"{round(value, 6):.15g}"

"""What became of each file of a collection, and the report with the paper's two ratios."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from particella.core.model.titles import Heading
from particella.core.reduction.reduce import Counts
from particella.core.support.errors import ParticellaError

REPORT_HEADER = ("file", "output", "status", "notes", "kept", "skyline_ratio", "threshold_ratio", "message")


class FileStatus(StrEnum):
    MEASURED = "measured"
    REDUCED = "reduced"
    INDEXED = "indexed"
    UP_TO_DATE = "up to date"
    LEFT_ALONE = "left alone"
    FAILED = "failed"


class FileReport(NamedTuple):
    name: str
    status: FileStatus
    counts: Counts | None = None
    output: str = ""
    message: str = ""
    heading: Heading = Heading()  # known where the file was only measured

    @property
    def is_problem(self) -> bool:
        return self.status in (FileStatus.LEFT_ALONE, FileStatus.FAILED)


def failure(name: str, error: ParticellaError) -> FileReport:
    """The report on a file that failed. It names the file, so its message need not."""
    message = str(error).removeprefix(f"{name}: ")
    return FileReport(name, FileStatus.FAILED, message=message)


class Tally:
    """Running totals. The means are over files, as in the paper, and leave out those with no notes."""

    def __init__(self, reports: Iterable[FileReport] = ()) -> None:
        self.statuses: Counter[FileStatus] = Counter()
        self.problems = self._measured = 0
        self._sums = 0.0, 0.0
        for report in reports:
            self.add(report)

    def add(self, report: FileReport) -> None:
        self.statuses[report.status] += 1
        self.problems += report.is_problem
        if report.counts and report.counts.notes:
            skyline, threshold = report.counts.ratios
            self._sums = self._sums[0] + skyline, self._sums[1] + threshold
            self._measured += 1

    @property
    def means(self) -> tuple[float, ...]:
        return tuple(total / self._measured for total in self._sums) if self._measured else ()

    @property
    def outcomes(self) -> str:
        parts = ", ".join(
            f"{self.statuses[status]:,} {status}" for status in FileStatus if self.statuses[status]
        )
        total = self.statuses.total()
        return f"{total:,} {'file' if total == 1 else 'files'}: {parts}"

    def __str__(self) -> str:
        means = " On average the skyline removed {:.1%} and the thresholds {:.1%} of the rest."
        return f"{self.outcomes}.{means.format(*self.means) if self.means else ''}"


def report_rows(reports: Iterable[FileReport], tally: Tally | None = None) -> Iterator[tuple[object, ...]]:
    """A row under `REPORT_HEADER` for each file, as it comes, then the row of means."""

    def shown(ratios: tuple[float, ...]) -> list[str]:
        return [f"{ratio:.6f}" for ratio in ratios] or ["", ""]

    tally = tally or Tally()
    for report in reports:
        tally.add(report)
        counts = report.counts
        numbers = (counts.notes, counts.kept, *shown(counts.ratios)) if counts else (None,) * 4
        yield report.name, report.output, report.status.value, *numbers, report.message
    yield "mean", "", "", None, None, *shown(tally.means), ""

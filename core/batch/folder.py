"""Reduce a folder into a folder of the same shape.

Workers only read and reduce. The calling process writes each export, and records it in the ledger.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from particella.core.batch.ledger import Record, keeping_ledger, read_ledger
from particella.core.batch.plan import Task, check_folders, plan
from particella.core.batch.report import FileReport, FileStatus, failure
from particella.core.formats.midi.stamp import read_stamp
from particella.core.model.titles import heading_of
from particella.core.reduction.export import (
    USUAL_FORMAT,
    WHOLE_PIECE,
    ExportFormat,
    ExportOptions,
    format_named,
)
from particella.core.reduction.method import Method
from particella.core.reduction.recipe import DEFAULT_PRESET, Recipe, as_recipe
from particella.core.reduction.reduce import Counts
from particella.core.support.errors import ParticellaError, Progress, no_progress
from particella.core.support.files import PathLike, file_hash, read_bytes, remove_scratch_files, write_bytes
from particella.core.support.parallel import Pool, item_progress, worker_pool


class _Export(NamedTuple):
    record: Record
    data: bytes | None  # None if the output folder holds these very bytes


def reduce_folder(
    source: PathLike,
    output: PathLike,
    recipe: Method | Recipe | str = DEFAULT_PRESET,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    format: str = USUAL_FORMAT.name,
    options: ExportOptions = WHOLE_PIECE,
) -> list[FileReport]:
    """Export every piece below `source`. A file that fails has its reason in its report."""
    with worker_pool(jobs, scheduler) as pool:
        return list(
            reduce_each(
                Path(source),
                Path(output),
                as_method(recipe),
                pool,
                no_progress,
                options,
                overwrite,
                format_named(format),
            )
        )


def as_method(recipe: Method | Recipe | str) -> Method:
    return recipe if isinstance(recipe, Method) else Method(as_recipe(recipe))


def reduce_each(
    source: Path,
    output: Path,
    method: Method,
    pool: Pool,
    progress: Progress = no_progress,
    options: ExportOptions = WHOLE_PIECE,
    overwrite: bool = False,
    chosen: ExportFormat = USUAL_FORMAT,
) -> Iterator[FileReport]:
    """Export every piece below `source`, and report on each. The work goes on as reports are taken."""
    check_folders(source, output)
    records = read_ledger(output)
    tasks = plan(source, output, records, overwrite, f".{chosen.name}")
    folder = source if source.is_dir() else source.parent
    export_one = partial(
        _export_one, folder.absolute(), output.absolute(), method, chosen, options.only(chosen.options)
    )
    outcomes = pool.map(export_one, tasks, progress, lambda task: task.name)
    with keeping_ledger(output, records) as add_record:
        for task, outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, ParticellaError):
                yield failure(task.name, outcome)
            elif outcome is None:
                why = (
                    f"{task.output} in the output folder is not a folder run's unchanged export of this piece"
                )
                yield FileReport(
                    task.name, FileStatus.LEFT_ALONE, None, task.output, f"{why}, so it was left alone."
                )
            else:
                report = _write(output, task, outcome, chosen)
                if not report.is_problem and outcome.record != task.record:
                    add_record(outcome.record)
                yield report
    remove_scratch_files(output / above for above in {task.output.rpartition("/")[0] for task in tasks})


def measure_each(
    folder: Path, names: Sequence[str], method: Method, pool: Pool, progress: Progress = no_progress
) -> Iterator[FileReport]:
    """What a reduction would remove from each of the folder's pieces. Nothing is written."""
    outcomes = pool.map(partial(_measure_one, folder.absolute(), method), names, progress)
    for name, outcome in zip(names, outcomes, strict=True):
        yield failure(name, outcome) if isinstance(outcome, ParticellaError) else outcome


def _measure_one(folder: Path, method: Method, name: str) -> FileReport:
    reduction = method.apply(folder / name, item_progress, name)
    message, heading = " ".join(reduction.all_warnings), heading_of(reduction.score)
    return FileReport(name, FileStatus.MEASURED, reduction.counts, message=message, heading=heading)


def _export_one(
    folder: Path, output: Path, method: Method, chosen: ExportFormat, options: ExportOptions, task: Task
) -> _Export | None:
    """The piece's export, or None if a file is in its way that must be left alone."""
    if task.output_is_input:
        raise ParticellaError("its output would overwrite an input; choose another output folder.")
    source, target = folder / task.name, output / task.output
    there = _contents(target)
    record = task.record if task.record and there and task.record.sha256 == _sha256(there) else None
    asked = method.fingerprint, options.to_dict()
    if (
        record
        and (record.method, record.export) == asked
        and record.source_sha256 == file_hash(source, task.name)
    ):
        return _Export(record._replace(source=task.source), None)

    reduction = method.apply(source, item_progress, task.name)
    data, mended = chosen.encode(reduction.outcome, options, item_progress)
    warnings = " ".join((*reduction.all_warnings, *mended))
    new = Record(
        task.output,
        _sha256(data),
        task.source,
        reduction.score.sha256,
        *asked,
        reduction.counts._asdict(),
        warnings,
    )
    if data == there:
        return _Export(new, None)
    if record:  # the piece may have been edited or moved since, but not both
        is_ours = record.source == new.source or record.source_sha256 == new.source_sha256
    else:
        is_ours = there is None or _is_release_1_export(there, new)
    return _Export(new, data) if is_ours or task.may_overwrite else None


def _is_release_1_export(data: bytes, new: Record) -> bool:
    """Whether release 1 exported these bytes from the same piece.

    Release 1 kept no ledger, so its stamp must show the same piece and bars, and no pins set by hand.
    """
    stamp = read_stamp(data)
    if not stamp or not stamp["version"].startswith("1."):
        return False
    has_own_pins = "pins_sha256" in stamp and not stamp.keys() & {"keep_voices", "remove_voices"}
    same_bars = stamp.get("export", {}).get("bars") == new.export.get("bars")
    return stamp["source_sha256"] == new.source_sha256 and same_bars and not has_own_pins


def _write(output: Path, task: Task, export: _Export, chosen: ExportFormat) -> FileReport:
    if export.data is not None:
        try:
            write_bytes(output / task.output, export.data, chosen.kind)
        except ParticellaError as error:
            return failure(task.name, error)
    status = FileStatus.UP_TO_DATE if export.data is None else FileStatus.REDUCED
    return FileReport(task.name, status, Counts(**export.record.counts), task.output, export.record.warnings)


def _contents(path: Path) -> bytes | None:
    """None if nothing has this name, and no bytes if it cannot be read."""
    try:
        return read_bytes(path)
    except (OSError, ParticellaError):
        return b"" if os.path.lexists(path) else None


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

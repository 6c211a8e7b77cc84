"""Engraves what the Score view lacks, one step at a time: the page in view first, and then its neighbours."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from particella.app.common.jobs import Jobs
from particella.app.reduce.score.edition import (
    Edition,
    Format,
    Manuscript,
    edition_of,
    manuscript_of,
    original_page,
    reduced_page,
)
from particella.core.reduction.reduce import Reduction
from particella.core.support.errors import Progress, concerning

LOOK_AHEAD_MS = 400  # after the last change, so that a moving slider has the engraver to itself
PAGES_KEPT = 2  # on either side of the one in view


class PrintOrder(NamedTuple):
    """What the view should show."""

    reduction: Reduction
    format: Format | None  # None until the manuscript has told how many staves there are
    page: int
    with_reduced: bool


class Step(NamedTuple):
    work: Callable[[Progress], Any]
    keep: Callable[[Any], object]
    page: int | None = None


class Press(QObject):
    """A step that has begun runs to its end even if it is outdated, since stopping Verovio costs more."""

    advanced = Signal()  # a step has ended
    halted = Signal()  # one has failed, or was cancelled

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.manuscript: Manuscript | None = None
        self.edition: Edition | None = None
        self._order: PrintOrder | None = None
        self._step: Step | None = None  # the latest to begin
        self._is_halted = False
        self._worker = jobs.worker()
        self._worker.abandoned.connect(self._halt)
        self._quiet = QTimer(self, singleShot=True, interval=LOOK_AHEAD_MS)
        self._quiet.timeout.connect(self._go_on)

    def ask(self, order: PrintOrder) -> None:
        if order != self._order:
            self._order, self._is_halted = order, False
            self._quiet.start()
        self._go_on()

    def has_engraved(self) -> tuple[bool, bool]:
        """Whether the original of the page in view, and its reduction, are as last asked for."""
        order, edition = self._order, self.edition
        if order is None or edition is None or edition.format != order.format:
            return False, False
        reduced = edition.reduced.get(order.page)
        return order.page in edition.originals, reduced is not None and reduced.reduction is order.reduction

    def stop(self) -> None:
        self._order = None
        self._quiet.stop()
        self._worker.cancel()

    def forget_piece(self) -> None:
        self.stop()
        self.manuscript = self.edition = None

    def _go_on(self) -> None:
        order = self._order
        if order is None or self._is_halted or self._worker.busy or not (step := self._next_step(order)):
            return

        self._step, subject = step, order.reduction.score.name
        if self.edition and step.page is not None:
            subject += f", {self.edition.bars_on(step.page)}"

        def work(progress: Progress) -> object:
            with concerning(subject):
                return step.work(progress)

        def done(result: object) -> None:
            step.keep(result)
            self.advanced.emit()

        self._worker.run("Engraving", work, done)

    def _next_step(self, order: PrintOrder) -> Step | None:
        edition = self.edition
        if self.manuscript is None or order.format is None:
            return Step(partial(manuscript_of, order.reduction.score), partial(setattr, self, "manuscript"))
        if edition is None or edition.format != order.format:
            return Step(partial(edition_of, self.manuscript, order.format), partial(setattr, self, "edition"))
        for engraved in (edition.originals, edition.reduced):
            for page in [page for page in engraved if abs(page - order.page) > PAGES_KEPT]:
                del engraved[page]
        steps = _steps_owed(edition, order, is_quiet=not self._quiet.isActive())
        return next(
            (step for step in steps if step.page == order.page or step.page not in edition.troubled), None
        )

    def _halt(self) -> None:
        if self._order is None or self._step is None:
            return
        if self.edition and self._step.page is not None and self._step.page != self._order.page:
            self.edition.troubled.add(self._step.page)
            QTimer.singleShot(0, self, self._go_on)
        else:
            self._is_halted = True
            self.halted.emit()


def _steps_owed(edition: Edition, order: PrintOrder, is_quiet: bool) -> Iterator[Step]:
    """The most urgent first. Even a slider that never rests must leave time for the page that comes next."""
    page = order.page
    yield from _original_owed(edition, page)
    if page not in edition.reduced:
        yield from _reduced_owed(edition, page, order)
    yield from _original_owed(edition, page + 1)
    yield from _reduced_owed(edition, page, order)
    if is_quiet:
        yield from _reduced_owed(edition, page + 1, order)
        yield from _original_owed(edition, page - 1)


def _original_owed(edition: Edition, page: int) -> Iterator[Step]:
    if page not in edition.originals and 0 <= page < len(edition.layout.systems):
        yield Step(partial(original_page, edition, page), partial(edition.originals.__setitem__, page), page)


def _reduced_owed(edition: Edition, page: int, order: PrintOrder) -> Iterator[Step]:
    above, below = edition.originals.get(page), edition.reduced.get(page)
    if above and order.with_reduced and (below is None or below.reduction is not order.reduction):
        work = partial(reduced_page, edition, page, above, order.reduction)
        yield Step(work, partial(edition.reduced.__setitem__, page), page)

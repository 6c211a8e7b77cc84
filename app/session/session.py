"""The open piece, the user's choices and their reduction. Controllers change it and follow its signals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from particella.app.common.jobs import Jobs
from particella.app.common.notices import Notices
from particella.app.session.carrying import in_present_bars, renumbering
from particella.app.session.history import History
from particella.app.session.loading import Loaded, lend_columns
from particella.app.session.reducing import choices_behind, is_instant, ready_to_show, reduction_for
from particella.app.session.state import Choices, View, same
from particella.app.session.version_results import VersionResults
from particella.core.analysis.spelling import spelling_of
from particella.core.formats.reading import with_first_bar
from particella.core.model.names import Captions
from particella.core.model.score import Score
from particella.core.reduction.pins import Pin, pinned
from particella.core.reduction.recipe import DEFAULT_PRESET, Recipe, as_recipe
from particella.core.reduction.reduce import Reduction, decide
from particella.core.reduction.target import keep_about
from particella.core.reduction.traces import Trace
from particella.core.reduction.versions import Version
from particella.core.support.arrays import Mask
from particella.core.support.errors import Progress

UNNOTICED_LAG_MS = 60  # dimming the result for less would only flicker


class Session(QObject):
    opened = Signal()  # another piece; `reduced` follows
    reduced = Signal()  # another reduction, at every step of a slider too
    lagging = Signal(bool)  # whether the reduction is behind the choices, and should be dimmed
    edited = Signal()  # a step of undo was made or taken
    stepped = Signal(Choices)  # undo or redo has led away from these
    renumbered = Signal()  # the bars have other numbers, or a performance has other bars
    revealed = Signal()  # the selection should be brought into view
    occurrences_asked = Signal()  # of the selection
    _state_changed = Signal()

    def __init__(self, jobs: Jobs, notices: Notices, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.choices = Choices(as_recipe(DEFAULT_PRESET), np.zeros(0, dtype=np.int8))
        self.view = View(np.zeros(0, dtype=bool))
        self.history = History(self.choices)
        self.reduction: Reduction | None = None  # may lag behind the choices; see `latest`
        self.traces: dict[str, Trace] = {}
        self.captions = Captions([], [], [])
        self.version_results = VersionResults(jobs, self)
        self._notices, self._reducer = notices, jobs.worker()
        self._reducer.abandoned.connect(self._return_to_shown_choices)
        self._lag = QTimer(self, singleShot=True, interval=UNNOTICED_LAG_MS)
        self._lag.timeout.connect(lambda: self.lagging.emit(True))
        self._reducer.started.connect(lambda: self._lag.isActive() or self._lag.start())
        self._reducer.stopped.connect(self._lag.stop)
        self._reducer.stopped.connect(lambda: self.lagging.emit(False))
        self.watch(
            lambda: self.choices.versions, lambda: self.version_results.forget_all_but(self.choices.versions)
        )

    @property
    def score(self) -> Score:
        assert self.reduction, "no piece is open"
        return self.reduction.score

    @property
    def recipe(self) -> Recipe:
        return self.choices.recipe

    @property
    def selection(self) -> Mask:
        return self.view.selection

    @property
    def version(self) -> Version | None:
        """The one that the result is set against."""
        return next((one for one in self.choices.versions if one.name == self.view.against), None)

    @property
    def is_analysing(self) -> bool:
        return self._reducer.busy

    def is_open(self) -> bool:
        return self.reduction is not None

    def watch(self, pick: Callable[[], object], show: Callable[[], object]) -> None:
        """Call `show` whenever the part of the choices or the view that `pick` gives has changed.

        For example, `session.watch(lambda: session.view.solo, self._show_switches)`.
        """
        seen = pick()

        def check() -> None:
            nonlocal seen
            before, seen = seen, pick()
            if not same(before, seen):
                show()

        self._state_changed.connect(check)

    def begin(self, loaded: Loaded) -> None:
        """Show another piece. Undo starts afresh."""
        self._reducer.cancel()
        self.reduction, self.captions, self.traces = loaded.reduction, loaded.captions, loaded.traces
        self.choices, self.view, self.history = loaded.choices, loaded.view, History(loaded.choices)
        for signal in (self.opened, self.reduced, self._state_changed, self.revealed):
            signal.emit()
        self._notices.tell(*loaded.warnings)

    def edit(self, choices: Choices) -> None:
        """Make one step of undo, as in `session.edit(replace(session.choices, export=options))`."""
        self._choose(choices)
        self.commit()

    def preview(self, recipe: Recipe) -> None:
        """Show a recipe without making a step of undo, as during a drag. `commit` makes the step."""
        self._choose(replace(self.choices, recipe=recipe))

    def commit(self) -> None:
        if not self.choices.same_as(self.history.present):
            self.history.record(self.choices)
            self.edited.emit()

    def step(self, steps: int) -> None:
        """Undo (-1) or redo (1)."""
        self.commit()
        before = self.choices
        self._choose(self.history.step(steps))
        self.edited.emit()
        self.stepped.emit(before)

    def set_recipe(self, recipe: Recipe) -> None:
        self.edit(replace(self.choices, recipe=recipe))

    def pin(self, notes: Mask, pin: Pin) -> None:
        self.edit(replace(self.choices, pins=pinned(self.choices.pins, notes, pin)))

    def set_view(self, view: View) -> None:
        self.view = view
        self._state_changed.emit()

    def select(self, notes: Mask) -> None:
        self.set_view(replace(self.view, selection=notes))

    def keep_about(self, share: float) -> None:
        """Move the thresholds until about this share of the notes is kept."""

        def show(reduction: Reduction) -> None:
            self.set_recipe(reduction.recipe)
            self._reduce()  # an analysis that this search displaced is still owed
            self._notices.tell(*reduction.warnings)

        latest = self.latest()
        self._reducer.run("Finding thresholds", lambda progress: keep_about(latest(progress), share), show)

    def renumber_bars(self, first_bar: int) -> None:
        """Give the first bar this number. The notes stay the same, so pins and undo do too."""
        assert self.reduction
        spelt = replace(self.score, spelling=spelling_of(self.score))  # or it would be estimated again, here
        analysis = replace(self.reduction.analysis, score=with_first_bar(spelt, first_bar))
        lend_columns(self.score, analysis.score)
        self.reduction = replace(self.reduction, analysis=analysis)
        renumbered = renumbering(spelt, first_bar)
        self.history.rewrite(renumbered)
        self.choices = renumbered(self.choices)
        self._reduce()
        self._state_changed.emit()
        self.renumbered.emit()
        self.edited.emit()

    def latest(self) -> Callable[[Progress], Reduction]:
        """Work that gives the reduction of the present choices. Whatever leaves the window starts here."""
        assert self.reduction
        return partial(reduction_for, self.reduction, self.choices)

    def choices_on_leaving(self) -> Choices:
        """The choices from which those on another piece start."""
        return in_present_bars(self.choices, self.score) if self.reduction else self.choices

    def _choose(self, choices: Choices) -> None:
        before, self.choices = self.choices, choices
        if self.reduction and not choices.reduces_like(before):
            self._reduce()
        self._state_changed.emit()

    def _reduce(self) -> None:
        """Bring the reduction up to the choices: at once if its analysis serves, else in the background."""
        assert self.reduction
        if is_instant(self.reduction, self.choices):
            self._show(decide(self.reduction.analysis, self.recipe, self.choices.pins), self.traces)
            self._reducer.cancel()
        else:
            work = partial(ready_to_show, self.reduction, self.traces, self.choices)
            self._reducer.run("Analysing", work, lambda result: self._show(*result))

    def _show(self, reduction: Reduction, new_traces: dict[str, Trace]) -> None:
        is_news = self.reduction is None or reduction.warnings != self.reduction.warnings
        has_new_bars = reduction.score.found_beats != self.score.found_beats
        on_new_bars = [one for one in reduction.score.warnings if one not in self.score.warnings]
        self.reduction, self.traces = reduction, new_traces
        self.reduced.emit()
        if has_new_bars:
            self.renumbered.emit()
            self.edited.emit()
            self._notices.tell(*(f"{reduction.score.name}: {warning}" for warning in on_new_bars))
        if is_news:
            self._notices.tell(*reduction.warnings)

    def _return_to_shown_choices(self) -> None:
        """After an analysis has failed or been cancelled, the controls go back to what the rolls show."""
        if self.reduction is None:
            return
        shown = choices_behind(self.reduction, self.choices)
        if not shown.reduces_like(self.choices):
            self.choices = shown
            self.history.return_to(shown.same_as)  # or else Undo would lead back to what failed
            self.commit()
            for signal in (self.edited, self.reduced, self._state_changed):
                signal.emit()

"""The bars of a performance in the window: where they come from, correcting them, and the tempo."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QInputDialog

from particella.app.common.actions import Action, drop_down, pop_up
from particella.app.common.dialogs import ask_open
from particella.app.session.carrying import carry_choices
from particella.app.workspace.base import Context
from particella.core.formats.reading import find_grid, with_beats
from particella.core.model.beat_list import beats
from particella.core.model.beats import AUTOMATIC, OWN_GRID, RATES, Beats
from particella.core.model.score import Score
from particella.core.model.sources import MidiSource
from particella.core.support.documents import BadSetting
from particella.core.support.errors import Progress
from particella.widgets.common import theme
from particella.widgets.reduce.page import ReducePage

MENU = "Edit/&Bars of a Performance"
METRES = ("2/4", "3/4", "4/4", "2/2", "3/2", "3/8", "6/8", "9/8", "12/8", "6/4", "5/4")
BEAT_FILES = "Beats (*.txt *.csv *.tsv *.lab);;All files (*)"
ORIGINS = {"tracked": "estimated", "file": "from a file", "score": "from the score"}
NEAR_SECONDS = 0.15  # a downbeat that is set goes to a note so near, and replaces another


class BeatsController(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._transport, self._page = context.session, context.transport, page
        self._notices, self._worker = context.notices, context.jobs.worker()
        self._asked = AUTOMATIC  # of the worker
        self.lane = page.view.tempo
        self.button = theme.tool_button("Bars", "Correct the bars of this performance, or name its score")
        self.button.hide()
        page.stage.add_beside_switch(self.button)
        self.button.clicked.connect(lambda: drop_down(self.actions(), self.button))
        self.lane.clicked.connect(self._transport.seek)
        self.lane.menu_asked.connect(self._show_menu)
        self._session.opened.connect(self._start_piece)
        self._session.renumbered.connect(self._show)

    def actions(self, seconds: float | None = None) -> list[Action]:
        """A bar would start at `seconds`; or else at the selection, or at the playhead."""
        entry, correction = partial(Action, MENU, enabled=self._is_midi), self._correction
        return [
            correction("A &Bar Starts Here", partial(self._set_downbeat, seconds), "B"),
            correction("T&wice as Many Beats", partial(self._change_rate, 2)),
            correction("&Half as Many Beats", partial(self._change_rate, 0.5)),
            correction("&Metre…", self._ask_metre),
            entry("&Forget These Corrections", self._forget_corrections, enabled=self._is_corrected),
            entry("Take the Bars from the &Score…", self._ask_score, starts_group=True),
            entry("&Load Beats from a File…", self._ask_file, tip="Such as Sonic Visualiser's time instants"),
            entry("&Estimate the Bars", self._estimate, checked=lambda: self._origin() == "tracked"),
            entry(
                "Use the File's &Own Bars",
                lambda on: self._choose(OWN_GRID) if on else self._estimate(True),
                checked=lambda: self._is_midi() and not self._origin(),
            ),
            entry(
                "Hear a &Click",
                self._transport.mix.set_click,
                "Shift+B",
                "A wood block on every beat, higher on the first of the bar",
                checked=lambda: self._transport.mix.has_click,
                enabled=self._session.is_open,
                starts_group=True,
            ),
            entry("Show the &Tempo", self._show_lane, checked=self._has_lane, enabled=self._session.is_open),
        ]

    @property
    def _chosen(self) -> Beats:
        """The last choice, even if its grid is still being found, so that the next one builds on it."""
        return self._asked if self._worker.busy else self._session.choices.beats.chosen

    def _correction(self, text: str, run: Callable[[], None], key: str = "") -> Action:
        return Action(MENU, text, run, key, enabled=lambda: self._origin() in ("tracked", "file"))

    def _origin(self) -> str:
        grid = self._session.choices.beats.grid
        return grid.origin if grid else ""

    def _is_midi(self) -> bool:
        return self._session.is_open() and isinstance(self._session.score.source, MidiSource)

    def _is_corrected(self) -> bool:
        return self._chosen.corrections != AUTOMATIC.corrections

    def _has_lane(self) -> bool:
        return self._page.view.shows_tempo

    def _set_downbeat(self, seconds: float | None) -> None:
        onsets, selection = self._session.score.onset_seconds, self._session.selection
        if seconds is None:
            seconds = float(onsets[selection.argmax()]) if selection.any() else self._transport.seconds
        nearest = float(onsets[np.abs(onsets - seconds).argmin()])
        seconds = round(nearest if abs(nearest - seconds) < NEAR_SECONDS else max(seconds, 0), 3)
        others = (other for other in self._chosen.downbeats if abs(other - seconds) > NEAR_SECONDS)
        self._choose(replace(self._chosen, downbeats=(*others, seconds)))

    def _change_rate(self, factor: float) -> None:
        self._choose(replace(self._chosen, rate=min(max(self._chosen.rate * factor, RATES[0]), RATES[-1])))

    def _ask_metre(self) -> None:
        present = METRES.index(self._chosen.metre if self._chosen.metre in METRES else "4/4")
        metre, accepted = QInputDialog.getItem(self._page, "Metre", "The whole piece is in:", METRES, present)
        if accepted:
            try:
                self._choose(replace(self._chosen, metre=metre.strip()))
            except BadSetting as error:
                self._notices.tell(str(error))

    def _forget_corrections(self) -> None:
        self._choose(Beats(self._chosen.grid, self._chosen.file))

    def _ask_score(self) -> None:
        if path := ask_open(self._page, "The Score of This Performance"):
            self._choose(Beats(score=path))

    def _ask_file(self) -> None:
        if path := ask_open(self._page, "Load Beats", BEAT_FILES):
            self._choose(Beats(file=path))

    def _estimate(self, on: bool) -> None:
        self._choose(Beats("tracked") if on else OWN_GRID)

    def _choose(self, chosen: Beats) -> None:
        """Find the grid in the background. Taking it is then one step of undo."""
        session, score = self._session, self._session.score

        def find(progress: Progress) -> Score:
            return with_beats(score, chosen, find_grid(score, chosen, progress))

        def take(new: Score) -> None:
            choices, _ = carry_choices(session.choices.barred(session.score), session.choices, new)
            session.edit(choices)

        if chosen != self._chosen or chosen.file or chosen.score:  # a file may have been edited since
            self._asked = chosen
            self._worker.run("Finding the bars", find, take)

    def _start_piece(self) -> None:
        self._worker.cancel()
        self._show_lane(self._session.score.grid is not None)
        self._show()

    def _show(self) -> None:
        score = self._session.score
        origin = ORIGINS[score.grid.origin] if score.grid else "the file's own"
        self.button.setText(f"Bars: {origin} ▾")
        self.button.setVisible(self._is_midi() and (bool(score.grid) or score.reading.beats != AUTOMATIC))
        if self._has_lane():
            self._show_lane(True)

    def _show_lane(self, is_shown: bool) -> None:
        score = self._session.score
        if is_shown:
            self.lane.set_beats(beats(score), score.reading.beats.downbeats)
        if is_shown != self._has_lane():
            self._page.view.show_low_lane(self.lane, is_shown)

    def _show_menu(self, seconds: float, point: QPoint) -> None:
        pop_up(self.actions(seconds), self._page, point)

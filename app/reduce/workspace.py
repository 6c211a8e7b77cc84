"""The Reduce workspace: carries the user's changes to the session, and its results to the views."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog

from particella.app.common.actions import Action, pop_up
from particella.app.reduce.harmony.correcting import HarmonyCorrector
from particella.app.reduce.harmony.display import HarmonyDisplay
from particella.app.reduce.motif_entries import MotifEntries
from particella.app.reduce.selection import SelectionController
from particella.app.reduce.tune import TuneController
from particella.app.reduce.view_switch import ViewSwitch
from particella.app.workspace.base import Context, Workspace
from particella.core.formats.reading import MAX_FIRST_BAR, is_notation
from particella.core.model.names import piece_title
from particella.core.model.sections import bar_span_ticks
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.recipe import as_recipe
from particella.core.reduction.selection import voice_pins, voice_shares
from particella.core.support.errors import ParticellaError
from particella.widgets.reduce.page import ReducePage

Keys = QKeySequence.StandardKey
DETAILS_DELAY_MS = 40
NUDGE = 0.05


class ReduceWorkspace(Workspace):
    name, can_zoom = "Reduce", True
    widget: ReducePage
    summarised = Signal(str)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(context, parent)
        session, transport = self._session, self._transport = context.session, context.transport
        self.widget = page = ReducePage()
        self.selection = SelectionController(context, page, self)
        self.tune = TuneController(context, page, self.selection, self)
        self.motifs = MotifEntries(context, page, self)
        self.selection.menu_asked.connect(
            lambda point: pop_up(
                [*self.tune.actions(), self.motifs.on_selection(), *self.selection.pin_actions()], page, point
            )
        )
        self.views = ViewSwitch(context, page, self.selection, self)
        self.harmony = HarmonyDisplay(context, page, self)
        self.corrector = HarmonyCorrector(context, page.view, self.harmony)
        # The rolls follow every step of a slider; text and tables follow a few times a second.
        self._details = QTimer(self, singleShot=True, interval=DETAILS_DELAY_MS)
        self._details.timeout.connect(self._show_details)
        session.opened.connect(self._show_piece)
        session.reduced.connect(self._show_reduction)
        session.renumbered.connect(self._show_bar_numbers)
        session.edited.connect(self._show_recipe)
        session.lagging.connect(page.view.set_dimmed)
        transport.moved.connect(self._show_playhead)
        transport.loop_changed.connect(lambda: page.view.set_loop(transport.loop))

        panel = page.recipe_panel
        panel.preset.chosen.connect(lambda name: session.set_recipe(as_recipe(name)))
        panel.settings.setting_changed.connect(self._change_setting)
        panel.settings.measure_switched.connect(self._switch_measure)
        panel.threshold_changing.connect(self._move_threshold)
        panel.threshold_finished.connect(session.commit)
        panel.share_asked.connect(session.keep_about)
        page.view.cut_dragged.connect(self._move_cut)
        page.view.cut_released.connect(self._release_cut)
        page.view.ruler.clicked.connect(transport.seek)
        page.view.ruler.dragged.connect(self._drag_loop)
        page.open_asked.connect(context.opener.ask_and_open)
        self._restore_layout()
        self._show_recipe()

    def actions(self) -> list[Action]:
        session, view = self._session, self.widget.view

        def repeats() -> bool:
            return session.is_open() and self._session.score.reading.repeats

        return [
            Action(
                "Edit",
                "Remove M&ore",
                partial(self._nudge, NUDGE),
                "]",
                "Move the main slider to the right",
                starts_group=True,
            ),
            Action("Edit", "Remove L&ess", partial(self._nudge, -NUDGE), "[", "Move it to the left"),
            *self.selection.actions(),
            *self.tune.actions(),
            *self.motifs.actions(),
            *self.harmony.actions(),
            *self.corrector.actions(),
            Action(
                "Edit",
                "Number of the &First Bar…",
                self._ask_first_bar,
                enabled=session.is_open,
                starts_group=True,
            ),
            Action(
                "Edit",
                "Play Out Repea&ts",
                self._play_out_repeats,
                checked=repeats,
                enabled=self._has_notation,
            ),
            Action("View", "&Go to Bar…", self._ask_bar, "Ctrl+G", enabled=session.is_open),
            self.views.action(),
            Action(
                "View",
                "Original Onl&y",
                lambda on: view.set_stacked(not on),
                "V",
                checked=lambda: not view.is_stacked,
            ),
            Action("View", "Fol&d the Curves", view.fold_lanes, "Shift+V", checked=view.are_lanes_folded),
            Action(
                "View",
                "Ruler in &Seconds",
                lambda on: view.set_in_bars(not on),
                checked=lambda: not view.ruler.in_bars,
            ),
        ]

    def zoom(self, factor: float) -> None:
        self.views.shown.zoom(factor)

    def fit(self) -> None:
        self.views.shown.fit()

    def go_to_bar(self, number: int) -> None:
        score, time = self._session.score, self.widget.view.time
        start, end = score.timeline.seconds(bar_span_ticks(score, (number, number))).tolist()
        length = min(time.length, 16 * (end - start))
        time.show(start - length / 16, start + length * 15 / 16, focus=start)
        self._transport.seek(start)

    def methods_in_use(self) -> dict[str, Any]:
        return {"notation": self._has_notation(), "harmony": bool(self._session.view.harmony)}

    def close(self) -> None:
        self.views.close()
        settings, view = QSettings(), self.widget.view
        settings.setValue("reduce/stacked", view.is_stacked)
        settings.setValue("reduce/in_bars", view.ruler.in_bars)

    def _has_notation(self) -> bool:
        return self._session.is_open() and is_notation(self._session.score.name)

    def _restore_layout(self) -> None:
        settings, view = QSettings(), self.widget.view
        if not settings.value("reduce/stacked", True, bool):
            view.set_stacked(False)
        view.set_in_bars(bool(settings.value("reduce/in_bars", True, bool)))

    def _show_piece(self) -> None:
        session, page = self._session, self.widget
        assert session.reduction
        page.piece_name.setText(piece_title(session.score))
        page.voices.set_voices(session.score, session.captions.voices)
        page.view.set_piece(session.reduction, session.captions)
        self.selection.start_piece()
        self._show_details()

    def _show_reduction(self) -> None:
        assert self._session.reduction
        self.widget.view.set_reduction(self._session.reduction, self._session.traces)
        if not self._details.isActive():
            self._details.start()

    def _show_details(self) -> None:
        reduction = self._session.reduction
        assert reduction
        score = reduction.score
        self.widget.voices.set_results(voice_shares(score, reduction.kept), voice_pins(score, reduction.pins))
        self.summarised.emit(reduction.summary.replace(", ", "  ·  "))
        self._show_recipe()
        if self._session.selection.any():
            self.selection.describe()

    def _show_recipe(self, force: bool = False) -> None:
        reduction = self._session.reduction
        self.widget.recipe_panel.set_recipe(self._session.recipe, reduction.cuts if reduction else {}, force)

    def _show_playhead(self, seconds: float) -> None:
        view = self.widget.view
        view.set_playhead(seconds)
        if self._transport.follow:
            view.time.bring_into_view(seconds)

    def _change_setting(self, key: str, value: Any) -> None:
        recipe = self._session.recipe
        # The hop may not outgrow the window, so the one that was not touched gives way.
        changes = {key: value}
        if key == "window":
            changes["hop"] = min(recipe.hop, value)
        elif key == "hop":
            changes["window"] = max(recipe.window, value)
        try:
            self._session.set_recipe(replace(recipe, **changes))
        except ParticellaError as error:
            self.context.notices.tell(str(error))
            self._show_recipe(force=True)

    def _switch_measure(self, measure: str, on: bool) -> None:
        thresholds = {
            name: value for name, value in self._session.recipe.thresholds.items() if name != measure
        }
        if on:
            thresholds[measure] = MEASURES[measure].first_threshold
        self._session.set_recipe(replace(self._session.recipe, thresholds=thresholds))

    def _move_threshold(self, measure: str, threshold: float) -> None:
        if measure in self._session.recipe.thresholds:
            self._session.preview(self._session.recipe.changed({measure: threshold}))

    def _move_cut(self, measure: str, cut: float) -> None:
        assert self._session.reduction
        curves = self._session.reduction.analysis.curves
        self._move_threshold(
            measure, round(curves[measure].threshold_at(cut) if measure in curves else cut, 3)
        )

    def _release_cut(self) -> None:
        self._session.commit()
        self._show_reduction()

    def _nudge(self, by: float) -> None:
        recipe = self._session.recipe
        measures = recipe.main_measures or list(recipe.thresholds)
        moved = {name: round(min(max(recipe.thresholds[name] + by, 0), 1), 3) for name in measures}
        self._session.set_recipe(recipe.changed(moved))

    def _drag_loop(self, start: float, end: float, finished: bool) -> None:
        self.widget.view.set_loop((start, end))
        if finished:
            self._transport.set_loop((start, end) if end > start else None)
            self.widget.view.set_loop(self._transport.loop)

    def _ask_number(self, title: str, label: str, tick: float) -> int | None:
        present = int(self._session.score.bars.locate(tick)[0])
        number, accepted = QInputDialog.getInt(
            self.widget, title, label, min(present, MAX_FIRST_BAR), 0, MAX_FIRST_BAR
        )
        return number if accepted else None

    def _ask_bar(self) -> None:
        tick = float(self._session.score.timeline.ticks(self.widget.view.playhead_seconds))
        if (number := self._ask_number("Go to Bar", "Bar:", tick)) is not None:
            self.go_to_bar(number)

    def _ask_first_bar(self) -> None:
        if (
            number := self._ask_number("First Bar", "The first bar is number (0 for a pickup):", 0)
        ) is not None:
            self._session.renumber_bars(number)

    def _show_bar_numbers(self) -> None:
        self.widget.view.ruler.set_score(self._session.score, self._session.captions)
        self.widget.view.redraw()

    def _play_out_repeats(self, repeats: bool) -> None:
        self.context.opener.reload(self._session.score.reading._replace(repeats=repeats))

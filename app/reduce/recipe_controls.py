"""Changing the recipe: by its panel, by the lines in the lanes, or by keys."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.workspace.base import Context
from particella.core.reduction.measures import MEASURES
from particella.core.reduction.recipe import as_recipe
from particella.core.support.errors import ParticellaError
from particella.widgets.reduce.page import ReducePage

NUDGE = 0.05


class RecipeController(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._page, self._notices = page, context.notices
        panel = page.recipe_panel
        panel.preset.chosen.connect(lambda name: session.set_recipe(as_recipe(name)))
        panel.settings.setting_changed.connect(self._change_setting)
        panel.settings.measure_switched.connect(self._switch_measure)
        panel.threshold_changing.connect(self._move_threshold)
        panel.threshold_finished.connect(session.commit)
        panel.share_asked.connect(session.keep_about)
        page.view.measures.cut_dragged.connect(self._move_cut)
        page.view.measures.cut_released.connect(self._release_cut)
        session.edited.connect(self.show)
        self.show()

    def actions(self) -> list[Action]:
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
        ]

    def show(self, force: bool = False) -> None:
        reduction = self._session.reduction
        self._page.recipe_panel.set_recipe(self._session.recipe, reduction.cuts if reduction else {}, force)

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
            self._notices.tell(str(error))
            self.show(force=True)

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
        assert self._session.reduction
        self._page.view.set_reduction(
            self._session.reduction, self._session.traces
        )  # the line snaps to its cut

    def _nudge(self, by: float) -> None:
        recipe = self._session.recipe
        measures = recipe.main_measures or list(recipe.thresholds)
        moved = {name: round(min(max(recipe.thresholds[name] + by, 0), 1), 3) for name in measures}
        self._session.set_recipe(recipe.changed(moved))

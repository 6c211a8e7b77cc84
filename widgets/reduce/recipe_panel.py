"""What to reduce to: a preset and its sliders. It shows the recipe it is given, and reports changes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSpinBox, QVBoxLayout, QWidget

from particella.core.reduction.measures import MEASURES
from particella.core.reduction.recipe import Recipe, preset_about, presets
from particella.widgets.common import theme
from particella.widgets.common.grouped_box import GroupedBox
from particella.widgets.common.preset_entries import preset_entries, preset_title
from particella.widgets.reduce.measure_control import MeasureControl
from particella.widgets.reduce.more_settings import MoreSettings

ABOUT_OWN_RECIPE = "A note is kept if any slider keeps it."


class RecipePanel(QWidget):
    threshold_changing = Signal(str, float)
    threshold_finished = Signal()
    share_asked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.preset = GroupedBox(preset_entries())
        self.preset.setMinimumWidth(1)  # or the panel would widen with the placeholder
        theme.describe(self.preset, "Reduce to", "A ready-made recipe, which the sliders adjust")
        self.about = theme.plain_label(wrap=True)
        self.about.setFont(theme.small_font())
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setMinimumHeight(3 * self.about.fontMetrics().lineSpacing())  # so that sliders stay put
        self.measures = {name: MeasureControl(measure) for name, measure in MEASURES.items()}
        for name, control in self.measures.items():
            control.changing.connect(partial(self.threshold_changing.emit, name))
            control.finished.connect(self.threshold_finished)
        self._share_row = self._keep_about()
        self.more = theme.tool_button("More settings", "The other settings of this recipe, and other sliders")
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._show_settings)
        self.settings = MoreSettings()

        column = QVBoxLayout(self)
        column.setSpacing(6)
        column.addLayout(theme.row_of(theme.heading("Reduce to"), self.preset, wide=1))
        for widget in (self.about, *self.measures.values(), self._share_row, self.more, self.settings):
            column.addWidget(widget)
        column.addStretch()
        self._show_settings(False)

    def set_recipe(self, recipe: Recipe, cuts: dict[str, float], force: bool = False) -> None:
        """`cuts` are the thresholds in their measures' units. `force` also undoes what was typed."""
        for name, control in self.measures.items():
            control.setVisible(name in recipe.thresholds)
            if name in recipe.thresholds:
                control.set_threshold(recipe.thresholds[name], cuts.get(name))
        nearest = _nearest_preset(recipe)
        self.preset.setPlaceholderText(f"{preset_title(nearest)}, adjusted" if nearest else "Your own recipe")
        self.preset.show_entry(recipe.preset_name)
        self.about.setText(preset_about(nearest) if nearest else ABOUT_OWN_RECIPE)
        self._share_row.setVisible(bool(recipe.thresholds))
        self.settings.set_recipe(recipe, force)

    def _keep_about(self) -> QWidget:
        self.share = QSpinBox(minimum=1, maximum=100, value=30, singleStep=5, suffix="%")
        self.share_button = theme.push_button("Set", "Move the sliders to keep about this share")
        theme.describe(self.share, "Share of notes to keep", "The share of all notes to aim for")
        theme.tame_number_box(self.share)
        self.share_button.clicked.connect(lambda: self.share_asked.emit(self.share.value() / 100))
        self.share.lineEdit().returnPressed.connect(self.share_button.click)
        row = theme.row_of(theme.plain_label("Keep about"), self.share, self.share_button, wide=1)
        row.setContentsMargins(0, 4, 0, 0)
        holder = QWidget()
        holder.setLayout(row)
        return holder

    def _show_settings(self, are_shown: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if are_shown else Qt.ArrowType.RightArrow)
        self.settings.setVisible(are_shown)


def _nearest_preset(recipe: Recipe) -> str | None:
    """The preset that differs from the recipe only in amounts, so that its description still holds."""
    if recipe.preset_name:
        return recipe.preset_name
    for name, preset in presets().items():
        alike = replace(recipe, thresholds=preset.thresholds, reach=preset.reach, polyphony=preset.polyphony)
        if recipe.thresholds.keys() == preset.thresholds.keys() and alike == preset:
            return name
    return None

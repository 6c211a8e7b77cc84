"""The presets as a list offers them: by purpose, and under their titles."""

from particella.core.reduction.recipe import preset_about, preset_groups
from particella.widgets.common.grouped_box import Entry


def preset_entries() -> list[Entry]:
    return [
        Entry(name, group, preset_title(name), preset_about(name))
        for group, names in preset_groups().items()
        for name in names
    ]


def preset_title(preset: str) -> str:
    return preset.replace("-", " ").capitalize()

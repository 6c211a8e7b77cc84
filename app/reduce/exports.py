"""Exporting the open piece, the command that would repeat it, and recipes as files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from particella.app.commands.repeat import command_line, repeating_arguments
from particella.app.common.actions import Action
from particella.app.common.dialogs import ask_open, ask_save
from particella.app.session.project_file import ProjectFile
from particella.app.workspace.base import Context
from particella.core.model.sections import bar_span_ticks
from particella.core.reduction.export_options import ExportOptions
from particella.core.reduction.recipe import Recipe

if TYPE_CHECKING:
    from particella.app.reduce.export_targets import Target

RECIPE_FILES = "Recipes (*.toml)"


class Exports(QObject):
    """The writers and the dialog are imported on first use, which spares the launch 30 ms."""

    def __init__(self, context: Context, project: ProjectFile, widget: QWidget) -> None:
        super().__init__(widget)
        self._context, self._session, self._project, self._widget = context, context.session, project, widget

    def actions(self) -> list[Action]:
        is_open = self._session.is_open
        about = "As a score, MIDI, audio, a figure or a table"
        return [
            Action("File", "&Load Recipe…", self.load_recipe, starts_group=True),
            Action("File", "Save Re&cipe…", self.save_recipe, tip="The settings alone, for other pieces"),
            Action("File", "&Export…", self.export, "Ctrl+E", about, enabled=is_open, starts_group=True),
            Action(
                "File", "Copy Co&mmand Line", self.copy_command, tip="It repeats the export", enabled=is_open
            ),
        ]

    def load_recipe(self) -> None:
        if path := ask_open(self._widget, "Load Recipe", f"{RECIPE_FILES};;All files (*)"):
            self._session.set_recipe(Recipe.load(path))

    def save_recipe(self) -> None:
        if path := ask_save(self._widget, "Save Recipe", "recipe.toml", RECIPE_FILES):
            self._session.recipe.save(path)
            self._context.notices.confirm_saved(path)

    def export(self) -> None:
        """Ask for a format and its options, which become part of the work, and then for a file."""
        from particella.app.reduce.export_targets import targets_for
        from particella.app.workspace.figures import figure_width, remember_figure_width
        from particella.widgets.reduce.export_dialog import COPY_COMMAND, ExportDialog

        session = self._session
        if not session.is_open():
            return
        dialog = ExportDialog(
            self._widget,
            {target.entry: target.options for target in targets_for(session.recipe).values()},
            self._target().entry.name,
            self._suggested_options(),
            figure_width(),
            partial(bar_span_ticks, session.score),
        )
        answer = dialog.exec()
        dialog.deleteLater()
        if not answer:
            return
        remember_figure_width(dialog.width_box.value())
        session.set_view(replace(session.view, export_target=dialog.format_box.name))
        self._keep_options(dialog.options)
        if answer == COPY_COMMAND:
            self.copy_command()
        else:
            self._save(dialog.width_box.value())

    def copy_command(self) -> None:
        """Copy the command that repeats the export. Pins and corrections need a project, saved first."""
        from particella.app.workspace.figures import figure_width

        session, project, target = self._session, self._project, self._target()
        choices = session.choices
        needs_project = (
            choices.pins.any() or choices.corrections or choices.tune is not None or choices.labels
        )
        if needs_project and project.has_unsaved_work:
            self._context.notices.confirm(
                "Pins, labels and corrections reach a command through a project; save one."
            )
            project.save(then=self.copy_command)
            return
        command = [*target.command, *([f"--width={figure_width():g}"] if "width" in target.options else [])]
        options = session.choices.export.only(set(target.options) - {"width"})
        arguments = repeating_arguments(
            command,
            self._name(),
            session.score,
            session.recipe if target.takes_recipe else None,
            options,
            project.path if needs_project else None,
        )
        QApplication.clipboard().setText(command_line(arguments))
        self._context.notices.confirm("Copied the command line.")

    def _suggested_options(self) -> ExportOptions:
        """Until the user chooses, a score is offered with the harmony that the window shows."""
        session, options = self._session, self._session.choices.export
        as_shown = replace(options, harmony=options.harmony or session.view.harmony or None)
        return replace(options, harmony=as_shown.harmony_for(session.recipe.arrangement))

    def _keep_options(self, chosen: ExportOptions) -> None:
        """The harmony counts as a choice only if this export would differ without it."""
        session, before = self._session, self._session.choices.export
        is_as_before = chosen.harmony == before.harmony_for(session.recipe.arrangement)
        if is_as_before or "harmony" not in self._target().options:
            chosen = replace(chosen, harmony=before.harmony)
        session.edit(replace(session.choices, export=chosen))

    def _target(self) -> "Target":
        """What was exported last, or else what suits the recipe."""
        from particella.app.reduce.export_targets import targets_for, usual_target

        recipe = self._session.recipe
        targets = targets_for(recipe)
        return targets.get(self._session.view.export_target) or targets[usual_target(recipe)]

    def _name(self) -> str:
        return f"{Path(self._session.score.name).stem}-{self._target().ending}"

    def _save(self, width_cm: float) -> None:
        from particella.app.reduce.export_targets import Order

        target, latest, options = self._target(), self._session.latest(), self._session.choices.export
        if path := ask_save(self._widget, "Export", self._name(), target.files):
            self._context.jobs.save(
                path,
                lambda progress: target.write(Order(latest(progress), path, options, width_cm), progress),
            )

"""Sets the result against a kept version, for the eye and for the ear."""

from dataclasses import replace

from PySide6.QtCore import QObject

from particella.app.workspace.base import Context
from particella.core.reduction.versions import Difference
from particella.widgets.common.transport_bar import Hearing
from particella.widgets.reduce.page import ReducePage
from particella.widgets.reduce.version_bar import VersionBar
from particella.widgets.timeline.difference_marks import DifferenceMarks


class VersionDisplay(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session, rolls = self._session, self._rolls = context.session, page.view
        self._transport = context.transport
        self.is_heard = False
        self.bar = VersionBar()
        page.add_under_recipe(self.bar)
        self.marks = [
            DifferenceMarks(roll, rolls.contents.pitch, is_reduced=roll is rolls.reduced)
            for roll in (rolls.original, rolls.reduced)
        ]
        self.bar.chosen.connect(self._set_against)
        self.bar.hear.clicked.connect(self.hear)
        session.watch(lambda: (session.choices.versions, session.view.against), self._show_versions)
        session.reduced.connect(lambda: self.hear(False))  # whoever tunes wants to hear what comes of it
        session.renumbered.connect(self._show_difference)
        session.version_results.arrived.connect(self._show_difference)
        session.version_results.abandoned.connect(lambda: self._set_against(""))
        self._show_versions()

    def hear(self, is_heard: bool) -> None:
        """Hear the version, or else the present result."""
        self.is_heard = is_heard
        self._show_difference()
        if is_heard and self._transport.mix.hearing == Hearing.ORIGINAL:
            self._transport.mix.hear(Hearing.REDUCED)

    def _set_against(self, name: str) -> None:
        self._session.set_view(replace(self._session.view, against=name))

    def _show_versions(self) -> None:
        names, version = list(dict(self._session.choices.versions)), self._session.version
        self.bar.setVisible(bool(names))
        self.bar.show_versions(names, version.name if version else "")
        self._show_difference()

    def _show_difference(self) -> None:
        present, version = self._session.reduction, self._session.version
        kept = None
        if present and version:
            kept = self._session.version_results.of((version,), present).get(version.name)
        difference = Difference(present, kept) if present and kept else None
        self.is_heard = self.is_heard and version is not None
        self._transport.mix.hear_version(kept if self.is_heard else None)
        self.bar.hear.setChecked(self.is_heard)
        self.bar.show_difference(difference)
        if difference is not self._rolls.contents.difference:
            self._rolls.contents.difference = difference
            for marks in self.marks:
                marks.set_difference(difference)
            self._rolls.marks_changed.emit()

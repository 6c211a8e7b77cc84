"""Keeping the result under a name, and going back to, renaming or deleting such a version."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from particella.app.common.actions import Action, drop_down
from particella.app.session.state import Choices, same
from particella.app.workspace.base import Context
from particella.core.reduction.versions import Version, checked_versions
from particella.widgets.reduce.page import ReducePage

if TYPE_CHECKING:
    from particella.app.reduce.version_display import VersionDisplay

MENU = "Edit/Ver&sions"


class VersionController(QObject):
    """What shows a version is imported and built when there first is one."""

    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._context, self._page = context, page
        self.display: VersionDisplay | None = None
        session.watch(lambda: bool(session.choices.versions), self._build_display)

    def actions(self) -> list[Action]:
        session = self._session
        return [
            Action(
                MENU,
                "&Keep This Version…",
                self.keep,
                "Ctrl+K",
                "Keep the result under a name, and go on tuning",
                enabled=session.is_open,
            ),
            Action(
                MENU,
                "Set Against the &Next Version",
                self._step,
                "Shift+D",
                enabled=lambda: bool(session.choices.versions),
            ),
            Action(
                MENU,
                "&Hear the Version",
                self._hear,
                "D",
                "Flip between it and the present result, also while the music plays",
                checked=lambda: bool(self.display and self.display.is_heard),
                enabled=lambda: session.version is not None,
            ),
            *self._actions_on_one(),
        ]

    def keep(self) -> None:
        session = self._session
        versions = session.choices.versions
        free_letter = next((letter for letter in ascii_uppercase if letter not in dict(versions)), "")
        if name := self._ask_name("Keep This Version", free_letter):
            versions = checked_versions([*versions, Version(name, session.choices.tuning)])
            self._change(versions, versions[-1].name)

    def _actions_on_one(self) -> list[Action]:
        entry = partial(Action, MENU, enabled=lambda: self._session.version is not None)
        return [
            entry(
                "&Go Back to the Version",
                self._go_back,
                tip="Take its recipe, pins, marked tune and corrected chords",
                starts_group=True,
            ),
            entry("&Rename the Version…", self._rename),
            entry("&Delete the Version", self._delete),
        ]

    def _hear(self, is_heard: bool) -> None:
        assert self.display
        self.display.hear(is_heard)

    def _step(self) -> None:
        session = self._session
        names = [*dict(session.choices.versions), ""]
        following = names.index(session.version.name) + 1 if session.version else 0
        session.set_view(replace(session.view, against=names[following]))

    def _go_back(self) -> None:
        session = self._session
        assert session.version
        lost = _held_by_no_version(session.choices)
        session.edit(session.choices.tuned(session.version.tuning))
        if lost:
            self._context.notices.tell(
                f"Going back replaced your {' and '.join(lost)}, which no version holds. You can undo it."
            )

    def _rename(self) -> None:
        version = self._session.version
        assert version
        name, versions = self._ask_name("Rename the Version", version.name), self._session.choices.versions
        if name and version in versions:
            renamed = checked_versions(
                [one._replace(name=name) if one == version else one for one in versions]
            )
            self._change(renamed, renamed[versions.index(version)].name)

    def _delete(self) -> None:
        others = tuple(one for one in self._session.choices.versions if one != self._session.version)
        self._change(others, self._session.view.against)  # so that Undo brings its marks back too

    def _change(self, versions: tuple[Version, ...], against: str) -> None:
        self._session.edit(replace(self._session.choices, versions=versions))
        self._session.set_view(replace(self._session.view, against=against))

    def _ask_name(self, title: str, suggested: str) -> str:
        name, accepted = QInputDialog.getText(self._page, title, "The version's name:", text=suggested)
        return name.strip() if accepted else ""

    def _build_display(self) -> None:
        if self.display is None:
            from particella.app.reduce.version_display import VersionDisplay

            self.display = VersionDisplay(self._context, self._page, self)
            more = self.display.bar.more
            more.clicked.connect(lambda: drop_down(self._actions_on_one(), more))


def _held_by_no_version(choices: Choices) -> list[str]:
    """The kinds of work by hand that are in the present tuning alone."""
    kinds = (
        ("pins", "pins", choices.pins.any()),
        ("tune", "marked tune", choices.tune is not None),
        ("corrections", "corrected chords", bool(choices.corrections)),
    )
    return [
        words
        for field, words, is_there in kinds
        if is_there
        and not any(same(getattr(choices, field), getattr(one.tuning, field)) for one in choices.versions)
    ]

"""Solo and mute."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from particella.app.common.actions import Action
from particella.app.workspace.base import Context
from particella.core.reduction.selection import voices_of
from particella.widgets.reduce.page import ReducePage


class VoiceSwitches(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        session = self._session = context.session
        self._page = page
        page.voices.solo_toggled.connect(self._toggle_solo)
        page.voices.mute_toggled.connect(self._toggle_mute)
        session.watch(lambda: (session.view.solo, session.view.muted), self.show)

    def actions(self) -> list[Action]:
        session = self._session

        def voices_in_hand() -> frozenset[int]:
            return frozenset(np.flatnonzero(voices_of(session.score, session.selection)).tolist())

        entry = partial(Action, "Play", enabled=lambda: bool(session.selection.any()))
        return [
            entry("Solo the Selected &Voices", lambda: self._toggle_solo(voices_in_hand()), "S"),
            entry("&Mute the Selected Voices", lambda: self._toggle_mute(voices_in_hand()), "M"),
        ]

    def show(self) -> None:
        self._page.voices.set_switches(self._session.view.solo, self._session.view.muted)

    def _toggle_solo(self, voices: frozenset[int]) -> None:
        view = self._session.view
        self._session.set_view(replace(view, solo=_toggled(view.solo, voices)))

    def _toggle_mute(self, voices: frozenset[int]) -> None:
        view = self._session.view
        self._session.set_view(replace(view, muted=_toggled(view.muted, voices)))


def _toggled(switched: frozenset[int], voices: frozenset[int]) -> frozenset[int]:
    """Switch these voices on, or off if they all are on."""
    return switched - voices if voices <= switched else switched | voices

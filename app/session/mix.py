"""Which notes are heard: the original, the result or a version, less any muted voices, and with a click."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from particella.app.session.session import Session
from particella.core.model.beat_list import beats
from particella.core.model.score import Score
from particella.core.playback.click import Click
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.selection import standing_for
from particella.core.support.arrays import Mask
from particella.widgets.common.transport_bar import Hearing


class Mix(QObject):
    changed = Signal()  # `notes` may give others

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.hearing = Hearing.REDUCED
        self.version: Reduction | None = None  # heard in place of the present result
        self._session = session
        self._audible: Mask | None = None  # over notes; None when no voice is muted
        self._click: Click | None = None
        session.reduced.connect(self.changed)
        session.watch(lambda: (session.view.solo, session.view.muted), self._follow_switches)
        session.renumbered.connect(lambda: self.set_click(self.has_click))

    @property
    def has_click(self) -> bool:
        return self._click is not None

    def start_piece(self) -> None:
        self.version, self._click, self._audible = None, None, self._audible_notes()

    def set_click(self, on: bool) -> None:
        self._click = Click(beats(self._session.score)) if on else None
        self.changed.emit()

    def hear(self, hearing: int) -> None:
        self.hearing = Hearing(hearing)
        self.changed.emit()

    def flip(self) -> None:
        self.hear(Hearing.ORIGINAL if self.hearing == Hearing.REDUCED else Hearing.REDUCED)

    def hear_version(self, version: Reduction | None) -> None:
        """Hear another reduction of the open piece in place of the present one, or the present one again."""
        if version is not self.version:
            self.version = version
            self.changed.emit()

    def notes(self, piece: Score) -> tuple[Score, Mask | None]:
        """The score to play, which is the open `piece` or an arrangement, and the notes wanted of it."""
        reduction = self.version or self._session.reduction
        assert reduction
        if self.hearing == Hearing.REDUCED and reduction.is_rewritten:
            score = reduction.reduced
            wanted = None if self._audible is None else standing_for(reduction, self._audible)
        else:
            score, wanted = piece, self._heard_of(reduction.kept)
        return self._click.added_to(score, wanted) if self._click else (score, wanted)

    def _heard_of(self, kept: Mask) -> Mask:
        heard = kept
        if self.hearing == Hearing.REMOVED:
            heard = ~kept
        elif self.hearing == Hearing.ORIGINAL:
            heard = np.ones_like(kept)
        return heard if self._audible is None else heard & self._audible

    def _follow_switches(self) -> None:
        self._audible = self._audible_notes()
        self.changed.emit()

    def _audible_notes(self) -> Mask | None:
        score = self._session.score
        voices = self._session.view.audible_voices(len(score.voices))
        return None if voices.all() else voices[score.voice]

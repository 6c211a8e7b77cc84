"""Says what the selected notes are and why they have their fate, and marks the evidence in the view."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject

from particella.app.workspace.base import Context
from particella.core.analysis.melody.reasons import melody_reasons
from particella.core.analysis.spelling import note_name
from particella.core.model.names import bars_name, place_name, staff_names
from particella.core.model.score import Score
from particella.core.reduction.explain import Explanation, explain, explain_reduced
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.traces import window_around
from particella.core.support.arrays import Ints
from particella.widgets.reduce.page import ReducePage

NO_EXPLANATION = Explanation("")


class ClickedNote(NamedTuple):
    """A note of an arrangement. It is known by its place, since its row changes as the slider moves."""

    onset_ticks: int
    pitch: int
    staff: int
    sources: Ints  # which the click selected

    @classmethod
    def at(cls, score: Score, row: int, sources: Ints) -> "ClickedNote":
        return cls(int(score.onset_ticks[row]), int(score.pitch[row]), int(score.voice[row]), sources)

    def row_in(self, reduction: Reduction, selected: Ints) -> int | None:
        """Its row in the reduced score, while it is still written and still selected."""
        if reduction.arrangement is None or not np.array_equal(selected, self.sources):
            return None
        score = reduction.reduced
        is_it = (
            (score.onset_ticks == self.onset_ticks)
            & (score.pitch == self.pitch)
            & (score.voice == self.staff)
        )
        return int(np.argmax(is_it)) if is_it.any() else None


class Description(NamedTuple):
    title: str = ""
    text: str = ""
    explanation: Explanation = NO_EXPLANATION


class Inspector(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._page = context.session, page
        self.clicked: ClickedNote | None = None
        self._explanation = NO_EXPLANATION
        self._reasons: tuple[int | None, str] = None, ""
        self._worker = context.jobs.worker()
        page.view.measures.hovered.connect(self._on_hover)

    def start_piece(self) -> None:
        self._worker.cancel()
        self.clicked, self._reasons = None, (None, "")

    def describe(self) -> None:
        title, text, self._explanation = self._description()
        self._page.inspector.describe(title, text)
        self._page.view.set_evidence(self._explanation.window, self._explanation.rival)

    def _description(self) -> Description:
        reduction, notes = self._session.reduction, np.flatnonzero(self._session.selection)
        if reduction is None or not len(notes):
            return Description()
        if self.clicked and (row := self.clicked.row_in(reduction, notes)) is not None:
            return _of_arranged_note(reduction, row)
        if len(notes) > 1:
            return _of_many_notes(reduction, notes)
        note = int(notes[0])
        described = _of_note(reduction, note, self._session.captions.voices)
        if _is_judged_as_melody(reduction, note):
            return described._replace(text=described.text + self._melody_reasons(note))
        return described

    def _melody_reasons(self, note: int) -> str:
        """What speaks for or against the note as melody. It is empty until the model has answered."""
        assert self._session.reduction
        analysis = self._session.reduction.analysis

        def work(_: object) -> list[str]:
            included = analysis.included
            return melody_reasons(
                analysis.score.select(included), int(np.count_nonzero(included[:note])), analysis.model
            )

        def show(reasons: list[str]) -> None:
            self._reasons = note, "\n• ".join(["\nFor or against melody:", *reasons])
            self.describe()

        if self._reasons[0] != note:
            self._reasons = note, ""
            self._worker.run("Explaining the note", work, show)
        return self._reasons[1]

    def _on_hover(self, seconds: float | None) -> None:
        if reduction := self._session.reduction:
            window = (
                self._explanation.window if seconds is None else window_around(reduction.analysis, seconds)
            )
            self._page.view.set_evidence(window, self._explanation.rival)


def _of_note(reduction: Reduction, note: int, voice_names: list[str]) -> Description:
    score, explanation = reduction.score, explain(reduction, note)
    text = f"{voice_names[score.voice[note]]}. {explanation.sentence}"
    return Description(_name_and_place(score, note), text, explanation)


def _of_arranged_note(reduction: Reduction, row: int) -> Description:
    arranged, explanation = reduction.reduced, explain_reduced(reduction, row)
    text = f"{staff_names(arranged)[arranged.voice[row]]}. {explanation.sentence}"
    return Description(_name_and_place(arranged, row), text, explanation)


def _of_many_notes(reduction: Reduction, notes: Ints) -> Description:
    title = f"{len(notes):,} notes, {bars_name(reduction.score, reduction.score.onset_ticks[notes])}"
    kept, pinned = np.count_nonzero(reduction.kept[notes]), np.count_nonzero(reduction.pins[notes])
    counts = f"{kept:,} kept, {len(notes) - kept:,} removed"
    return Description(title, f"{counts}, {pinned:,} pinned." if pinned else f"{counts}.")


def _name_and_place(score: Score, note: int) -> str:
    return f"{note_name(score, note)}, {place_name(score, score.onset_ticks[note])}"


def _is_judged_as_melody(reduction: Reduction, note: int) -> bool:
    score = reduction.score
    is_judged = reduction.analysis.included[note] and not (score.is_drum[note] or score.is_grace[note])
    return bool(reduction.recipe.uses_melody and is_judged)

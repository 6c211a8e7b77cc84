"""A motif in Reduce: finds its occurrences, marks them, and lets the user visit, pin, label and save them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from particella.app.common.dialogs import ask_save
from particella.app.session.place import Place
from particella.app.workspace.base import Context
from particella.app.workspace.figures import FIGURE_FILES, draw_in_a_process, figure_width
from particella.core.analysis.motifs.finding import Variants, find_occurrences
from particella.core.analysis.motifs.labelling import USUAL_NAME, motif_labels
from particella.core.analysis.motifs.occurrence import Occurrence, notes_of_all
from particella.core.analysis.motifs.query import MistypedQuery, Query, parse_query
from particella.core.model.own_labels import in_order
from particella.core.reduction.pins import Pin
from particella.core.reports.occurrences import is_figure, save_occurrences
from particella.core.reports.typed_motif import typed_motif
from particella.core.support.arrays import Ints
from particella.core.support.errors import ParticellaError, Progress
from particella.widgets.common import theme
from particella.widgets.reduce.motif_bar import MotifBar
from particella.widgets.reduce.page import ReducePage
from particella.widgets.timeline.span_lane import Span, SpanLane
from particella.widgets.timeline.strip import LowRow

FILES = f"Table (*.csv);;{FIGURE_FILES}"
INVITATION, WORKING = "Type notes and press Return, or select notes and press O.", "Looking…"
NOTHING = "Nothing in this piece is like it."


class MotifController(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._session, self._view = context, context.session, page.view
        self.occurrences: list[Occurrence] = []
        self._stage = page.stage
        self._motif: Query | Ints | None = None
        self._title = ""  # the motif as it was when it was found
        self._current: int | None = None
        self._worker = context.jobs.worker()
        self._worker.abandoned.connect(lambda: self._show([], INVITATION))
        bar = self.bar = MotifBar()
        self.lane = SpanLane(page.view.time, "motif", LowRow.MOTIF)
        page.stage.add_bar(bar)

        bar.notes.returnPressed.connect(self._enter)
        bar.forms_changed.connect(self._find_again)
        bar.stepped.connect(self.step)
        bar.hear.clicked.connect(self._hear)
        bar.pin.clicked.connect(self._pin_all)
        bar.label.clicked.connect(self._label_all)
        bar.export.clicked.connect(self._save)
        bar.dismiss.clicked.connect(self._dismiss)
        self.lane.clicked.connect(partial(self._go_to, reveal=False))
        self._session.opened.connect(self._close)
        self._session.renumbered.connect(self._find)
        self._show([], INVITATION)

    def ask_for_notes(self) -> None:
        self._set_shown(True)
        self.bar.notes.setFocus()
        self.bar.notes.selectAll()

    def find_selection(self) -> None:
        self._motif = np.flatnonzero(self._session.selection)
        self.bar.notes.clear()
        self._set_shown(True)
        self._find()

    def locate(self, place: Place) -> Place:
        forms = " ".join(form for form, is_chosen in self.bar.chosen_forms.items() if is_chosen)
        return place._replace(motif=self._title, motif_forms=forms) if self.occurrences else place

    def return_to(self, place: Place) -> None:
        for form, switch in self.bar.switches.items():
            switch.setChecked(form in place.motif_forms.split())
        self.bar.notes.setText(place.motif)
        self._set_shown(True)
        self._find_typed()

    def step(self, by: int) -> None:
        """Go to the next or the previous occurrence. The first step is taken from the playhead."""
        if self._current is not None:
            place = self._current + by
        else:
            starts = [span.start for span in self.lane.spans]
            place = int(np.searchsorted(starts, self._context.transport.seconds)) + min(by, 0)
        self._go_to(place % len(self.occurrences))

    def _enter(self) -> None:
        """Once the notes are understood, Space and the other keys act on the music again."""
        self._find_typed()
        if self._motif is not None:
            self._stage.focus_music()

    def _find_typed(self) -> None:
        try:
            self._motif = parse_query(self.bar.notes.text())
        except MistypedQuery as error:
            self._motif = None
            self._worker.cancel()
            self._show([], theme.as_sentence(str(error)))
            theme.select_characters(self.bar.notes, *error.span)
        else:
            self.bar.notes.setModified(False)
            self._find()

    def _find_again(self) -> None:
        if self.bar.notes.isModified():
            self._find_typed()
        else:
            self._find()

    def _find(self) -> None:
        if (motif := self._motif) is None:
            return
        score, variants, typed = self._session.score, Variants(**self.bar.chosen_forms), self.bar.notes.text()

        def work(progress: Progress) -> tuple[list[Occurrence], str, str]:
            try:
                found = find_occurrences(score, motif, variants, progress)
            except ParticellaError as error:
                return [], theme.as_sentence(str(error)), typed
            return found, NOTHING, typed if isinstance(motif, Query) else typed_motif(score, motif)

        def show(result: tuple[list[Occurrence], str, str]) -> None:
            found, message, self._title = result
            if not self.bar.notes.text():
                self.bar.notes.setText(self._title)
                self.bar.notes.home(False)
            self._show(found, message)

        self._show([], WORKING)
        self._worker.run("Finding occurrences", work, show)

    def _show(self, occurrences: list[Occurrence], message: str) -> None:
        """The message stands in the lane if there are no occurrences."""
        self.occurrences, self._current = occurrences, None
        self.bar.show_count(len(occurrences), None)
        self.lane.set_spans(self._spans(), message)
        self._view.set_marked(notes_of_all(self._session.score, occurrences) if occurrences else None)

    def _spans(self) -> list[Span]:
        timeline, names = self._session.score.timeline, self._session.captions.voices
        quarters = [(each.start_quarter, each.end_quarter) for each in self.occurrences]
        seconds = timeline.seconds(timeline.ticks_at_quarters(quarters)).tolist()
        spans = []
        for each, (start, end), (next_start, _) in zip(
            self.occurrences, seconds, [*seconds, (0, 0)][1:], strict=True
        ):
            if start < next_start < end:  # or the next would cover a part of its label
                end = next_start
            voices = ", ".join(names[voice] for voice in each.voices)
            about = f"Bar {each.bar}: {each.kind}, {each.transposition:+} semitones. {voices}"
            spans.append(Span(start, end, each.kind, about, colour=theme.MARKER))
        return spans

    def _go_to(self, place: int, reveal: bool = True) -> None:
        """Select an occurrence and sound it, or, while the piece plays, go on from it."""
        self._current, transport = place, self._context.transport
        self.bar.show_count(len(self.occurrences), place)
        self.lane.set_current(place)
        self._session.select(notes_of_all(self._session.score, [self.occurrences[place]]))
        if reveal:
            self._session.revealed.emit()
        else:
            transport.seek(self.lane.spans[place].start)
        if not transport.plays_the_piece:
            self._hear()

    def _hear(self) -> None:
        if self._current is None:
            self.step(1)
            return
        alone = self._session.score.select(self.occurrences[self._current].notes)
        self._context.transport.audition(alone, float(alone.onset_seconds[0]))

    def _pin_all(self) -> None:
        self._session.pin(notes_of_all(self._session.score, self.occurrences), Pin.KEPT)

    def _label_all(self) -> None:
        name, accepted = QInputDialog.getText(self.bar, "Label All", "The motif's name:", text=USUAL_NAME)
        if accepted and name.strip():
            score, choices = self._session.score, self._session.choices
            labels = in_order(score, choices.labels + motif_labels(score, self.occurrences, name))
            self._session.edit(replace(choices, labels=labels))

    def _save(self) -> None:
        score = self._session.score
        save = partial(save_occurrences, score, self.occurrences, title=self._title, width_cm=figure_width())
        if path := ask_save(self.bar, "Save the Occurrences", f"{Path(score.name).stem}-motif.csv", FILES):
            self._context.jobs.save(
                path,
                lambda progress: draw_in_a_process(save, path, progress) if is_figure(path) else save(path),
            )

    def _dismiss(self) -> None:
        self._close()
        self._stage.focus_music()

    def _close(self) -> None:
        self._motif = None
        self._worker.cancel()
        self._show([], INVITATION)
        self._set_shown(False)

    def _set_shown(self, is_shown: bool) -> None:
        self.bar.setVisible(is_shown)
        self._view.show_low_lane(self.lane, is_shown)

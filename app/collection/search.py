"""The search half of the Collection workspace: the tune, and its matches."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject

from particella.app.collection.folder_index import FolderIndex
from particella.app.collection.played_tune import PlayedTune
from particella.app.common.actions import Action
from particella.app.common.dialogs import ask_open
from particella.app.session.place import COLLECTION
from particella.app.workspace.base import Context
from particella.core.analysis.motifs.query import (
    MAX_NOTES,
    MistypedQuery,
    Query,
    parse_query,
    query_of_notes,
    query_of_score,
    score_of_query,
)
from particella.core.formats.reading import read
from particella.core.model.score import Score
from particella.core.search.matches import Match
from particella.core.support.errors import ParticellaError, Progress
from particella.widgets.collection.panels import SearchPanel
from particella.widgets.common import theme

RING_ON_SECONDS = 1.0  # after the last matched note starts


class TuneSearch(QObject):
    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._transport, self._opener = context.session, context.transport, context.opener
        panel = self.panel = SearchPanel()
        self.matches: list[Match] = []
        self._waiting: Query | None = None  # for the index
        self._finder, self._reader = context.jobs.worker(), context.jobs.worker()
        self.index = FolderIndex(panel, context, self)
        self.played = PlayedTune(panel.inputs, context.jobs, self)

        panel.find_button.clicked.connect(self.find)
        panel.selection_button.clicked.connect(self.take_selection)
        panel.file_button.clicked.connect(self._ask_for_file)
        panel.hear_button.clicked.connect(self.hear_tune)
        panel.keyboard.struck.connect(
            lambda pitch: self._transport.audition(score_of_query(query_of_notes([pitch], [0])))
        )
        panel.play_button.clicked.connect(self.play_match)
        panel.show_button.clicked.connect(self.open_match)
        panel.matches.row_chosen.connect(self.open_match)
        self.played.grew.connect(panel.tune.setText)
        self.played.ended.connect(self.find)
        self.played.told.connect(panel.say)
        self.index.withdrawn.connect(self._finder.cancel)
        self.index.settled.connect(self._search_for_waiting)
        self.index.given_up.connect(self._stop_waiting)

    def actions(self) -> list[Action]:
        menu, panel = COLLECTION, self.panel
        return [
            Action(menu, "&Build or Update Index", self.index.update, enabled=panel.index_button.isEnabled),
            Action(menu, "Find &Tune", self.find, starts_group=True),
            Action(menu, "Find Se&lected Notes", self.take_selection),
            Action(menu, "F&ind Tune from File…", self._ask_for_file),
            Action(menu, "&Hear Tune", self.hear_tune),
            Action(
                menu, "&Play Match", self.play_match, enabled=panel.play_button.isEnabled, starts_group=True
            ),
            Action(menu, "Op&en Match in Reduce", self.open_match, enabled=panel.show_button.isEnabled),
        ]

    def close(self) -> None:
        self.played.close()

    def set_folder(self, folder: Path, index_path: Path | None = None) -> None:
        self._show_matches([])
        self.index.set_folder(folder, index_path)

    def find(self) -> None:
        self._search_for(self._typed_tune())

    def take_selection(self) -> None:
        reduction, selection = self._session.reduction, self._session.selection
        if reduction and selection.any():
            self._take("the selection", lambda _: reduction.score.select(selection))
        else:
            self.panel.say("Select some notes in Reduce first.")

    def take_file(self, path: Path) -> None:
        self._take(path.name, lambda progress: read(path, progress=progress))

    def hear_tune(self) -> None:
        if query := self._typed_tune():
            self._transport.audition(score_of_query(query.opening()))

    def play_match(self) -> None:
        match = self.matches[self.panel.chosen_row]
        self._reader.run(
            f"Opening {match.path.name}",
            lambda progress: read(match.path, *match.reading, progress=progress),
            lambda score: self._transport.audition(
                score, max(match.onset - 0.01, 0), match.onsets[-1] + RING_ON_SECONDS
            ),
        )

    def open_match(self) -> None:
        match = self.matches[self.panel.chosen_row]
        self._opener.open(
            match.path, match.notes_in, match.reading, then=self._session.occurrences_asked.emit
        )

    def _typed_tune(self) -> Query | None:
        try:
            return parse_query(self.panel.tune.text())
        except MistypedQuery as error:
            self._show_matches([], str(error))
            theme.select_characters(self.panel.tune, *error.span)
            return None

    def _search_for(self, query: Query | None, remark: str = "") -> None:
        if query is None:
            return
        try:
            query.check_length()
        except ParticellaError as error:
            return self._show_matches([], str(error))
        if (index := self.index.ready) is not None:
            if not query.has_rhythm:
                remark = "Only pitches were compared. Lengths, as in G4:2, make the search surer."
            self._finder.run(
                "Searching",
                lambda progress: index.search(query, progress=progress),
                lambda matches: self._show_matches(
                    matches, remark if matches else "Nothing in the index is like it."
                ),
            )
        elif self.index.has_folder:
            self._waiting = query
            self._show_matches([], "The search will start when the index is ready.")
            self.index.prepare()
        else:
            self.panel.say("Open a folder first.")

    def _search_for_waiting(self) -> None:
        query, self._waiting = self._waiting, None
        self._search_for(query)

    def _stop_waiting(self) -> None:
        self._waiting = None
        self.panel.say("")

    def _take(self, source: str, load: Callable[[Progress], Score]) -> None:
        def show(query: Query) -> None:
            self.panel.tune.setText(str(query.opening()))
            remark = f"The tune is the first {MAX_NOTES} notes of {source}." if len(query) > MAX_NOTES else ""
            self._search_for(query.opening(), remark)

        self._reader.run(f"Reading {source}", lambda progress: query_of_score(load(progress)), show)

    def _ask_for_file(self) -> None:
        if path := ask_open(self.panel, "Take the tune from a file"):
            self.take_file(path)

    def _show_matches(self, matches: list[Match], message: str = "") -> None:
        self._finder.cancel()
        self.matches = matches
        warnings = [match.warning for match in matches if match.warning]
        self.panel.show_matches(matches, " ".join([*warnings[:1], message]).strip())

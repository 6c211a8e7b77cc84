"""The Reduce workspace: joins its controllers, and carries the session's results to the views."""

from typing import Any

from PySide6.QtCore import QObject, QPoint, QSettings, QTimer, Signal

from particella.app.common.actions import Action, pop_up
from particella.app.reduce.bars import BarController
from particella.app.reduce.beats import BeatsController
from particella.app.reduce.harmony.correcting import HarmonyCorrector
from particella.app.reduce.harmony.display import HarmonyDisplay
from particella.app.reduce.labels.entries import LabelEntries
from particella.app.reduce.motif_entries import MotifEntries
from particella.app.reduce.recipe_controls import RecipeController
from particella.app.reduce.selection import SelectionController
from particella.app.reduce.tune import TuneController
from particella.app.reduce.versions import VersionController
from particella.app.reduce.view_switch import ViewSwitch
from particella.app.reduce.voice_switches import VoiceSwitches
from particella.app.session.place import REDUCE, Place
from particella.app.workspace.base import Context, Workspace
from particella.core.model.titles import heading_of
from particella.core.reduction.selection import voice_pins, voice_shares
from particella.widgets.reduce.page import ReducePage

DETAILS_DELAY_MS = 40


class ReduceWorkspace(Workspace):
    name, can_zoom = REDUCE, True
    widget: ReducePage
    summarised = Signal(str)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(context, parent)
        session, transport = self._session, self._transport = context.session, context.transport
        self.widget = page = ReducePage()
        self.recipe, self.bars = RecipeController(context, page, self), BarController(context, page, self)
        self.switches = VoiceSwitches(context, page, self)
        self.selection = SelectionController(context, page, self)
        self.tune = TuneController(context, page, self.selection, self)
        self.motifs = MotifEntries(context, page, self)
        self.labels = LabelEntries(context, page.view, self)
        self.versions = VersionController(context, page, self)
        self.selection.menu_asked.connect(self._offer_note_menu)
        self.views = ViewSwitch(context, page, self.selection, self)
        self.harmony = HarmonyDisplay(context, page, self)
        self.beats = BeatsController(context, page, self)
        self.corrector = HarmonyCorrector(context, page.view, self.harmony)
        # The rolls follow every step of a slider; text and tables follow a few times a second.
        self._details = QTimer(self, singleShot=True, interval=DETAILS_DELAY_MS)
        self._details.timeout.connect(self._show_details)
        session.opened.connect(self._show_piece)
        session.renumbered.connect(self._show_title)  # a score lends its title with its bars
        session.reduced.connect(self._show_reduction)
        session.lagging.connect(page.view.set_dimmed)
        transport.moved.connect(self._show_playhead)
        transport.loop_changed.connect(lambda: page.view.set_loop(transport.loop))

        page.view.ruler.clicked.connect(transport.seek)
        page.view.ruler.dragged.connect(self._drag_loop)
        page.open_asked.connect(context.opener.ask_and_open)
        self._restore_layout()

    def actions(self) -> list[Action]:
        view = self.widget.view
        return [
            *self.recipe.actions(),
            *self.selection.actions(),
            *self.switches.actions(),
            *self.tune.actions(),
            *self.motifs.actions(),
            *self.labels.actions(),
            *self.versions.actions(),
            *self.harmony.actions(),
            *self.corrector.actions(),
            *self.bars.actions(),
            *self.beats.actions(),
            self.views.action(),
            Action(
                "View",
                "Original Onl&y",
                lambda on: view.set_stacked(not on),
                "V",
                checked=lambda: not view.is_stacked,
            ),
            Action("View", "Fol&d the Curves", view.fold_lanes, "Shift+V", checked=view.are_lanes_folded),
            Action(
                "View",
                "Ruler in &Seconds",
                lambda on: view.set_in_bars(not on),
                checked=lambda: not view.ruler.in_bars,
            ),
        ]

    def zoom(self, factor: float) -> None:
        self.views.shown.zoom(factor)

    def fit(self) -> None:
        self.views.shown.fit()

    def locate(self, place: Place) -> Place:
        time, pitch = self.widget.view.time, self.widget.view.contents.pitch
        pitches = pitch.start, pitch.end
        return self.views.locate(self.motifs.locate(place))._replace(
            seconds=(time.start, time.end),
            pitches=None if pitches == pitch.limits else pitches,
            playhead=self._transport.seconds,
            loop=self._transport.loop,
        )

    def return_to(self, place: Place) -> None:
        view = self.widget.view
        self.views.return_to(place)
        self.motifs.return_to(place)
        if place.seconds:  # lacking in the projects of earlier releases, and once the repeats have changed
            self._transport.set_loop(place.loop)
            self._transport.seek(place.playhead)
            view.time.show(*place.seconds)  # last, since the view follows the playhead
            self.harmony.leave_zoom_alone()
        if place.pitches:
            view.contents.pitch.show(*place.pitches)

    def methods_in_use(self) -> dict[str, Any]:
        grid = self._session.score.grid if self._session.is_open() else None
        return {
            "notation": True,  # any piece can be shown or printed as a score
            "harmony": bool(self._session.view.harmony),
            "beats": grid is not None and grid.origin == "tracked",
        }

    def close(self) -> None:
        self.views.close()
        settings, view = QSettings(), self.widget.view
        settings.setValue("reduce/stacked", view.is_stacked)
        settings.setValue("reduce/in_bars", view.ruler.in_bars)

    def _offer_note_menu(self, point: QPoint) -> None:
        on_notes = *self.tune.actions(), self.motifs.on_selection(), self.labels.adding()
        pop_up([*on_notes, *self.selection.pin_actions()], self.widget, point)

    def _restore_layout(self) -> None:
        settings, view = QSettings(), self.widget.view
        if not settings.value("reduce/stacked", True, bool):
            view.set_stacked(False)
        view.set_in_bars(bool(settings.value("reduce/in_bars", True, bool)))

    def _show_title(self) -> None:
        self.widget.show_heading(heading_of(self._session.score), self._session.score.name)

    def _show_piece(self) -> None:
        session, page = self._session, self.widget
        assert session.reduction
        self._show_title()
        page.voices.set_voices(session.score, session.captions.voices)
        page.view.set_piece(session.reduction, session.captions)
        self.switches.show()
        self.selection.start_piece()
        self._show_details()

    def _show_reduction(self) -> None:
        assert self._session.reduction
        self.widget.view.set_reduction(self._session.reduction, self._session.traces)
        if not self._details.isActive():
            self._details.start()

    def _show_details(self) -> None:
        reduction = self._session.reduction
        assert reduction
        score = reduction.score
        self.widget.voices.set_results(voice_shares(score, reduction.kept), voice_pins(score, reduction.pins))
        self.summarised.emit(reduction.summary.replace(", ", "  ·  "))
        self.recipe.show()
        if self._session.selection.any():
            self.selection.inspector.describe()

    def _show_playhead(self, seconds: float) -> None:
        view = self.widget.view
        view.set_playhead(seconds)
        if self._transport.follow:
            view.time.bring_into_view(seconds)

    def _drag_loop(self, start: float, end: float, finished: bool) -> None:
        self.widget.view.set_loop((start, end))
        if finished:
            self._transport.set_loop((start, end) if end > start else None)
            self.widget.view.set_loop(self._transport.loop)

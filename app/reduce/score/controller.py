"""The Score view: keeps its pages in step with the session, and with the place that the rolls show."""

import numpy as np
from PySide6.QtCore import QObject, QTimer

from particella.app.reduce.score.edition import Edition, Format
from particella.app.reduce.score.panes import Panes
from particella.app.reduce.score.press import Press, PrintOrder
from particella.app.reduce.score.zoom import first_scale, fitting_scale, nearest_scale, zoomed
from particella.app.reduce.selection import SelectionController
from particella.app.workspace.base import Context
from particella.core.engraving.written import label_comments
from particella.core.model.score import Score
from particella.widgets.reduce.page import ReducePage
from particella.widgets.staff.page_controls import PageControls
from particella.widgets.staff.painting import load_fonts
from particella.widgets.staff.raster import Raster
from particella.widgets.staff.score_view import ScoreView
from particella.widgets.staff.staff_pane import MARGIN
from particella.widgets.timeline.rows import GUTTER

RESIZE_DELAY_MS = 120
CURVES_ROOM = 240  # pixels, with the titles; fixed, so that the staves keep their size as lanes come and go
PASSING_ROWS = 40  # pixels; a message or a progress bar must not change the size of the staves
NARROWEST_SYSTEM = 30  # staff spaces
PAGES_OF_CURVE = 10  # on either side of the one in view, where its curves come from and lead to
WORKING, NO_NOTES = "Engraving…", "This file has no notes."
HALTED = "These bars were not engraved. Press N to see them in the roll."


class ScoreController(QObject):
    def __init__(
        self, context: Context, page: ReducePage, selection: SelectionController, parent: QObject
    ) -> None:
        super().__init__(parent)
        load_fonts()
        session, self._transport = context.session, context.transport
        self._session, self._stage, self._rolls, self._time = session, page.stage, page.view, page.view.time
        self.view, self.controls = ScoreView(self._time), PageControls()
        self._panes = Panes(context, self.view, self._rolls, selection)
        self._press = Press(context.jobs, self)
        self._is_shown = self._is_lagging = False
        self._score: Score | None = None  # that the pages are of
        self._edition: Edition | None = None  # whose pages the time axis follows
        self._place = 0.0  # seconds that stay in view when the pages are laid out anew
        self._zoom: float | None = None  # the user's scale
        self._is_fitting = False
        self._stage_height = 0  # that the first scale was chosen for
        self._resizing = QTimer(self, singleShot=True, interval=RESIZE_DELAY_MS)
        self._resizing.timeout.connect(self._update)

        for changed in (session.reduced, self._time.changed, self._rolls.arranged, self._press.advanced):
            changed.connect(self._update)
        session.watch(lambda: (session.view.comments, session.choices.labels), self._update)
        session.lagging.connect(self._show_lag)
        self._press.halted.connect(self._show_halt)
        self.view.resized.connect(self._resizing.start)
        self.controls.turned.connect(self._time.turn)
        for zooming in (self.view.zoomed, self.controls.zoomed):
            zooming.connect(self._zoom_by)

    def set_shown(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        if is_shown:
            self._update()
        else:
            self._press.stop()
            self._clear()
            self._time.leave_pages()

    @property
    def chosen_scale(self) -> int:
        """The pixels in a staff space that the user has zoomed to, or else 0."""
        return nearest_scale(self._zoom) if self._zoom else 0

    def choose_scale(self, scale: int) -> None:
        self._update()  # which forgets the scale of any earlier piece
        self._zoom = scale or None
        self._update()

    def zoom(self, factor: float) -> None:
        """The menu's steps suit a time axis; a staff takes smaller ones."""
        self._zoom_by(factor**0.5)

    def fit(self) -> None:
        """Make the staves as large as lets all of this page be seen."""
        if scale := self.view.fitting_scale():
            self._zoom, self._is_fitting = fitting_scale(scale), True
            self._update()

    def _finish_fitting(self) -> None:
        """Smaller staves have put more bars on the page, and perhaps more instruments with them."""
        self._is_fitting, scale = False, self.view.fitting_scale()
        if scale and self._zoom and fitting_scale(scale) < self._zoom:
            self.fit()

    def _zoom_by(self, factor: float) -> None:
        if format := self._format():
            self._zoom, self._is_fitting = zoomed(self._zoom or format.scale, factor), False
            self._update()

    def _format(self) -> Format | None:
        if (manuscript := self._press.manuscript) is None:
            return None
        if abs(self._stage.height() - self._stage_height) > PASSING_ROWS:
            self._stage_height = self._stage.height()
        height = self._stage_height - CURVES_ROOM
        scale = nearest_scale(self._zoom) if self._zoom else first_scale(manuscript.staff_count, height)
        width = max(self.view.system_width, NARROWEST_SYSTEM * scale)
        session = self._session
        comments = *session.view.comments, *label_comments(session.score, session.choices.labels)
        return Format(width, scale, self.view.devicePixelRatioF(), comments)

    def _update(self) -> None:
        """Show what is engraved of the page in view, and ask for the rest."""
        reduction = self._session.reduction
        if reduction is None:
            return
        if reduction.score is not self._score:
            if self._score is None or self._score.path != reduction.score.path:  # not merely other bars
                self._zoom = None
            self._score = reduction.score
            self._press.forget_piece()
            self._clear()
        if not self._is_shown or not len(reduction.score):
            return
        edition = self._press.edition
        if edition and edition is not self._edition:
            self._edition = edition
            self._time.set_pages(edition.page_edges, self._place_to_keep())
        self.view.show_reduced(self._rolls.is_stacked)
        order = PrintOrder(reduction, self._format(), self._time.page, self._rolls.is_stacked)
        self._press.ask(order)
        if edition:
            self._show_page(edition, order)

    def _clear(self) -> None:
        self._edition = None
        self.controls.bars.clear()
        self._panes.clear_original(WORKING if self._score is None or len(self._score) else NO_NOTES)
        self._panes.clear_reduced("")

    def _place_to_keep(self) -> float:
        """Of all that is in view: the playhead if it moves, a selected note, the playhead, or the start."""
        time, transport = self._time, self._transport
        onsets = self._session.score.onset_seconds[self._session.selection]
        selected = onsets[onsets >= time.start][:1].tolist()
        places = [transport.seconds, *selected] if transport.playing else [*selected, transport.seconds]
        self._place = next((at for at in (*places, self._place) if time.start <= at < time.end), time.start)
        return self._place

    def _show_page(self, edition: Edition, order: PrintOrder) -> None:
        original, reduced = edition.originals.get(order.page), edition.reduced.get(order.page)
        is_new = original is not self._panes.original
        self._panes.show(original, reduced)
        has_original, has_reduced = self._press.has_engraved()
        self.view.original.set_stale(self._is_lagging or not has_original)
        self.view.reduced.set_stale(self._is_lagging or not has_reduced)
        self.controls.bars.setText(edition.bars_on(order.page))
        if original and (is_new or self._time.spacing is None):
            self._space_curves_under(original)
        if self._is_fitting and has_original and (has_reduced or not order.with_reduced):
            self._finish_fitting()

    def _space_curves_under(self, raster: Raster) -> None:
        """Put each moment of the ruler and the curves under its notes."""
        seconds = self._session.score.timeline.seconds(raster.system.moment_ticks)
        pixels = MARGIN + raster.system.moment_xs * raster.scale - GUTTER
        seconds_beyond, pixels_beyond = PAGES_OF_CURVE * np.ptp(seconds), PAGES_OF_CURVE * np.ptp(pixels)
        self._time.set_spacing(
            (
                [seconds[0] - seconds_beyond, *seconds, seconds[-1] + seconds_beyond],
                [pixels[0] - pixels_beyond, *pixels, pixels[-1] + pixels_beyond],
            )
        )

    def _show_lag(self, is_lagging: bool) -> None:
        self._is_lagging = is_lagging
        self._update()

    def _show_halt(self) -> None:
        has_original, has_reduced = self._press.has_engraved()
        if not has_original:
            self._panes.clear_original(HALTED)
        if not has_reduced:
            self._panes.clear_reduced(HALTED if has_original else "")

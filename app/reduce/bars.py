"""Going to a bar, numbering the bars, and playing out their repeats."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from particella.app.common.actions import Action
from particella.app.workspace.base import Context
from particella.core.formats.reading import MAX_FIRST_BAR, is_notation
from particella.core.model.sections import bar_span_ticks
from particella.widgets.reduce.page import ReducePage


class BarController(QObject):
    def __init__(self, context: Context, page: ReducePage, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._transport, self._opener = context.session, context.transport, context.opener
        self._page = page
        context.session.renumbered.connect(self._show_bar_numbers)

    def actions(self) -> list[Action]:
        session = self._session

        def repeats() -> bool:
            return session.is_open() and session.score.reading.repeats

        return [
            Action(
                "Edit",
                "Number of the &First Bar…",
                self._ask_first_bar,
                enabled=session.is_open,
                starts_group=True,
            ),
            Action(
                "Edit",
                "Play Out Repea&ts",
                self._play_out_repeats,
                checked=repeats,
                enabled=self.has_notation,
            ),
            Action("View", "&Go to Bar…", self._ask_bar, "Ctrl+G", enabled=session.is_open),
        ]

    def go_to(self, number: int) -> None:
        score, time = self._session.score, self._page.view.time
        start, end = score.timeline.seconds(bar_span_ticks(score, (number, number))).tolist()
        length = min(time.length, 16 * (end - start))
        time.show(start - length / 16, start + length * 15 / 16, focus=start)
        self._transport.seek(start)

    def has_notation(self) -> bool:
        return self._session.is_open() and is_notation(self._session.score.name)

    def _ask_number(self, title: str, label: str, tick: float) -> int | None:
        present = int(self._session.score.bars.locate(tick)[0])
        number, accepted = QInputDialog.getInt(
            self._page, title, label, min(present, MAX_FIRST_BAR), 0, MAX_FIRST_BAR
        )
        return number if accepted else None

    def _ask_bar(self) -> None:
        tick = float(self._session.score.timeline.ticks(self._page.view.playhead_seconds))
        if (number := self._ask_number("Go to Bar", "Bar:", tick)) is not None:
            self.go_to(number)

    def _ask_first_bar(self) -> None:
        if (
            number := self._ask_number("First Bar", "The first bar is number (0 for a pickup):", 0)
        ) is not None:
            self._session.renumber_bars(number)

    def _show_bar_numbers(self) -> None:
        self._page.view.ruler.set_score(self._session.score, self._session.captions)
        self._page.view.redraw()

    def _play_out_repeats(self, repeats: bool) -> None:
        score, seconds = self._session.score, self._transport.seconds
        bar = int(score.bars.locate(score.timeline.ticks(seconds).round())[0])
        self._opener.reload(repeats, then=partial(self.go_to, bar) if seconds else None)

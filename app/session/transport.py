"""Listening in the window: the transport bar, joined to the player."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal

from particella.app.common.notices import Notices
from particella.app.session.mix import Mix
from particella.app.session.session import Session
from particella.core.model.score import Score
from particella.core.playback import BUILT_IN
from particella.core.playback.ports import installation_hint
from particella.core.support.clock import clock_time
from particella.widgets.common.transport_bar import TransportBar

if TYPE_CHECKING:
    from particella.core.playback.player import Player, PlayerStatus

Loop = tuple[float, float]  # its start and end in seconds

START_DELAY_MS = 400  # after the first paint, so that the launch has the processor to itself
OUTPUT_SETTING = "output"


class Transport(QObject):
    moved = Signal(float)
    loop_changed = Signal()
    _reported = Signal(object)

    def __init__(self, session: Session, notices: Notices, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.widget = TransportBar()
        self.follow = True
        self.loop: Loop | None = None
        self.mix = Mix(session, self)
        self.playing = False  # the piece or an excerpt
        self.seconds = 0.0
        self._session, self._notices = session, notices
        self._score: Score | None = None
        self._last_loop: Loop | None = None
        self._start_seconds = 0.0
        self._player: Player | None = None
        self._current_from = 0  # a status from before this many commands is out of date
        self._outputs_shown: object = None
        self._wants_sound = self._is_closed = self._is_excerpt = self._has_named_silent = False
        self._starter = QTimer(self, singleShot=True, interval=START_DELAY_MS)
        self._starter.timeout.connect(self._start_player)

        bar = self.widget
        bar.show_hearing(self.mix.hearing)
        bar.first_painted.connect(self._starter.start)
        bar.rewind_requested.connect(self.rewind)
        bar.play_requested.connect(self.play_or_pause)
        bar.stop_requested.connect(self.stop)
        bar.loop_toggled.connect(self.switch_loop)
        bar.hearing_chosen.connect(self.mix.hear)
        bar.speed_chosen.connect(self._set_speed)
        bar.output_chosen.connect(self.choose_output)
        self._reported.connect(self._take_report, Qt.ConnectionType.QueuedConnection)
        session.opened.connect(self._load)
        session.renumbered.connect(lambda: self._move(self.seconds))
        self.mix.changed.connect(self._send_mix)
        self.mix.changed.connect(lambda: bar.show_hearing(self.mix.hearing))
        self._load()

    @property
    def plays_the_piece(self) -> bool:
        """Whether the open piece is playing, and not an audition."""
        return self.playing and not self._is_excerpt

    def play_or_pause(self) -> None:
        if player := self._player_for_sound():
            (player.pause if self.playing else player.play)()
            self._is_excerpt = False
            self._show_playing(not self.playing)

    def stop(self) -> None:
        if self._player and self.playing:
            self._player.pause()
            self._show_playing(False)
            if self._is_excerpt:
                return
        self.seek(self._start_seconds)

    def panic(self) -> None:
        if player := self._start_player():  # a player that died may have left notes sounding
            player.panic()
            self._show_playing(False)

    def rewind(self) -> None:
        self.seek(self.loop[0] if self.loop and self.seconds > self.loop[0] else 0.0)

    def seek(self, seconds: float) -> None:
        duration = self._score.duration_seconds if self._score is not None else 0.0
        self._start_seconds = min(max(float(seconds), 0.0), duration)
        if self._player:
            self._player.seek(self._start_seconds)
            self._current_from = self._player.commands_sent
        self._move(self._start_seconds)

    def set_loop(self, loop: Loop | None) -> None:
        if loop:
            start, end = sorted(max(float(edge), 0.0) for edge in loop)
            loop = (start, end) if start < end else None
        self.loop, self._last_loop = loop, loop or self._last_loop
        self.widget.loop_button.setChecked(loop is not None)
        if self._player:
            self._player.set_loop(loop)
        if loop and not loop[0] <= self.seconds < loop[1]:
            self.seek(loop[0])
        self.loop_changed.emit()

    def switch_loop(self, on: bool) -> None:
        """Switch the last loop on or off. With no passage chosen yet, the whole piece repeats."""
        whole = (0.0, self._score.duration_seconds) if self._score is not None else None
        self.set_loop((self._last_loop or whole) if on else None)

    def set_follow(self, follow: bool) -> None:
        self.follow = follow

    def hear_note(self, index: int, score: Score | None = None) -> None:
        """Sound a note of the open piece, or of another `score`, such as its arrangement."""
        if player := self._start_player():
            player.hear_note(int(index), self._score if score is None else score)

    def audition(
        self, score: Score, start_seconds: float = 0, end_seconds: float | None = None, transpose: int = 0
    ) -> None:
        """Play another score once. The open piece waits where it is."""
        if player := self._player_for_sound():
            player.audition(score, start_seconds, end_seconds, transpose)
            self._is_excerpt = True
            self._show_playing(True)

    def choose_output(self, name: str) -> None:
        QSettings().setValue(OUTPUT_SETTING, name)
        self._has_named_silent = False
        if player := self._player_for_sound():
            player.choose_output(name)

    def close(self) -> None:
        self._is_closed = True
        self._starter.stop()
        if self._player:
            self._player.close()
            self._player = None

    def _start_player(self) -> "Player | None":
        if not self._is_closed and (self._player is None or self._player.has_died):
            from particella.core.playback.player import Player  # after the launch, like its process

            if self._player:
                self._player.close()
            self._player, self._current_from = Player(self._reported.emit), 0
            self._player.choose_output(str(QSettings().value(OUTPUT_SETTING, BUILT_IN)))
            self._player.set_speed(self.widget.tempo_box.value() / 100)
            self._send_piece()
        return self._player

    def _player_for_sound(self) -> "Player | None":
        self._wants_sound = True
        return self._start_player()

    def _load(self) -> None:
        if reduction := self._session.reduction:
            self._score, self.loop, self._last_loop = reduction.score, None, None
            self.mix.start_piece()
            self.seconds = self._start_seconds = 0.0
            self._has_named_silent = False
            self._send_piece()
            self._show_playing(False)
            self.set_loop(None)
            self._move(0.0)

    def _send_piece(self) -> None:
        if self._player and self._score is not None:
            self._player.load(self._score)
            self._send_mix()
            self._player.set_loop(self.loop)
            self._player.seek(self.seconds)
            self._current_from = self._player.commands_sent

    def _send_mix(self) -> None:
        # A new piece is in the session just before `opened` announces it.
        if self._player and self._score is not None and self._score.pitch is self._session.score.pitch:
            self._player.switch_to(*self.mix.notes(self._score))

    def _take_report(self, report: "PlayerStatus | str") -> None:
        player = self._player
        if player is None:
            return
        if isinstance(report, str):
            if self._wants_sound:  # until then, the output box says what is missing
                self._notices.tell(report)
            if player.has_died:
                self._show_playing(False)
        elif report is player.status and report.commands_done:  # a busy window skips to the newest
            outputs = report.outputs, report.output, report.is_open
            if outputs != self._outputs_shown:
                self._outputs_shown = outputs
                self.widget.show_outputs(*outputs, installation_hint())
            if report.commands_done >= self._current_from:
                self.playing = report.playing or report.auditioning
                self.widget.show_playing(self.playing)
                if report.seconds != self.seconds:
                    self._move(report.seconds)
                if report.playing and report.output != BUILT_IN:
                    self._name_silent_voices()

    def _name_silent_voices(self) -> None:
        if self._score is not None and not self._has_named_silent:
            from particella.core.playback.routing import silence_warning  # after the launch, like the player

            self._has_named_silent = True
            if warning := silence_warning(self._score):
                self._notices.tell(warning)

    def _show_playing(self, playing: bool) -> None:
        self.playing = playing
        self._current_from = self._player.commands_sent if self._player else 0
        self.widget.show_playing(playing)

    def _move(self, seconds: float) -> None:
        self.seconds = seconds
        if reduction := self._session.reduction:
            score = reduction.score
            bar, beat = score.bars.locate(score.timeline.ticks(seconds + 1e-6))
            time = f"{clock_time(seconds)} / {clock_time(score.duration_seconds)}"
            self.widget.show_position(f"bar {bar}.{int(beat)}", time)
        self.moved.emit(seconds)

    def _set_speed(self, speed: float) -> None:
        if self._player:
            self._player.set_speed(speed)

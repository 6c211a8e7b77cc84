"""The player, as the window and the command line see it.

It runs in a process of its own, so that a busy window cannot make it late and a dead one leaves no
note sounding. No method here waits for it, except `close`.
"""

import math
import pickle
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Event, Thread

import numpy as np

from particella.core.model.score import Score
from particella.core.playback import BUILT_IN, FASTEST, SLOWEST, VIRTUAL
from particella.core.playback.ports import release_every_key
from particella.core.playback.processes import end_process, start_process
from particella.core.playback.protocol import PlayerStatus, Slot
from particella.core.playback.schedule import schedule_of
from particella.core.support.arrays import Mask
from particella.core.support.errors import ParticellaError

__all__ = ["Player", "PlayerStatus"]

Arguments = Callable[[], tuple[object, ...]]  # called on the sender's thread, since it may take long

HANDOVER_SECONDS = 0.003
CLOSING_SECONDS = 3.0
FROZEN_SECONDS = 10  # without a sign of life
STARTING_SECONDS = 60  # it must load its libraries, and may wait for the MIDI system in vain
DIED = "The player stopped unexpectedly."
FROZEN = "The sound system does not answer, so playback stopped. Restart it, or choose another output."


class Player:
    """Plays scores. `on_report` gets each new status, or a sentence about a failure, on another thread."""

    def __init__(self, on_report: Callable[[PlayerStatus | str], object]) -> None:
        self.status = PlayerStatus()
        self.has_died = False
        self._on_report = on_report
        self._commands_sent = 0
        self._is_closing = False
        self._loaded: Score | None = None
        self._arrangement: Score | None = None  # the one that the process has been sent
        self._last_switch: Future[None] | None = None
        self._seconds_left = STARTING_SECONDS  # until the process counts as frozen
        self._has_ended = Event()
        self._process = start_process("service")
        self._sender = ThreadPoolExecutor(1, "player-commands")
        self._last_sent: Future[None] | None = None
        self._reader = Thread(target=self._read, name="player-reports", daemon=True)
        self._watchdog = Thread(target=self._watch, name="player-watchdog", daemon=True)
        self._reader.start()
        self._watchdog.start()

    def __enter__(self) -> "Player":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def commands_sent(self) -> int:
        """How many commands have been given. A status with as many `commands_done` reflects them all."""
        return self._commands_sent

    def choose_output(self, name: str) -> None:
        """Play to this output. The built-in sound stands in for a port while that is not connected."""
        self._send("choose_output", name)

    def load(self, score: Score) -> None:
        """Stop, and get ready to play all of this score from its start, with no loop."""

        def arguments() -> tuple[object, ...]:
            self._loaded, self._arrangement = score, None
            return (schedule_of(score),)

        self._send_later("load", arguments)

    def set_wanted(self, notes: Mask) -> None:
        """Hear only these notes of the score that is being heard."""
        self._send("set_wanted", np.packbits(notes))

    def switch_to(self, score: Score, wanted: Mask | None = None) -> None:
        """Go on from the same place with an arrangement on the same timeline, or the loaded score again.

        Notes common to both are held. A call that is still waiting its turn gives way to the next.
        """
        bits = np.packbits(np.ones(len(score), dtype=bool) if wanted is None else wanted)

        def arguments() -> tuple[object, ...]:
            if slot := self._slot_of(score):
                return slot, None, bits
            self._arrangement = score
            return Slot.ARRANGED, schedule_of(score), bits

        if self._last_switch and self._last_switch is self._last_sent and self._last_switch.cancel():
            self._commands_sent -= 1
        self._send_promptly("switch_to", arguments)
        self._last_switch = self._last_sent

    def play(self) -> None:
        self._send("play")

    def pause(self) -> None:
        self._send("pause")

    def panic(self) -> None:
        self._send("panic")

    def seek(self, seconds: float) -> None:
        self._send("seek", seconds)

    def set_loop(self, loop: tuple[float, float] | None) -> None:
        self._send("set_loop", loop)

    def set_speed(self, speed: float) -> None:
        self._send("set_speed", min(max(speed, SLOWEST), FASTEST))

    def hear_note(self, note: int, score: Score | None = None) -> None:
        """Sound a note of `score`, by default the one being heard. Over the music, only that one can be."""
        if score is None:
            self._send("hear_note", note)
        else:
            self._send_promptly("hear_note", lambda: (note, self._slot_of(score) or schedule_of(score)))

    def audition(self, score: Score, start_seconds: float, end_seconds: float | None, transpose: int) -> None:
        """Pause the piece, and play this once."""
        end = math.inf if end_seconds is None else end_seconds
        self._send_later("audition", lambda: (schedule_of(score, transpose), start_seconds, end))

    def close(self) -> None:
        if self._is_closing:
            return
        self._is_closing = True
        self._sender.submit(self._hang_up)
        end_process(self._process, CLOSING_SECONDS)
        self._sender.shutdown()
        self._reader.join()
        self._watchdog.join()

    def _slot_of(self, score: Score) -> Slot | None:
        """The slot in which the process holds this score, if it does. Only the sender's thread asks."""
        if score is self._loaded:
            return Slot.LOADED
        return Slot.ARRANGED if score is self._arrangement else None

    def _send(self, command: str, *arguments: object) -> None:
        self._send_promptly(command, lambda: arguments)

    def _send_promptly(self, command: str, arguments: Arguments) -> None:
        is_clear = self.status.is_open and (self._last_sent is None or self._last_sent.done())
        self._send_later(command, arguments)
        if is_clear and self._last_sent:
            wait([self._last_sent], HANDOVER_SECONDS)  # or the caller's next long call would hold it back

    def _send_later(self, command: str, arguments: Arguments) -> None:
        if not self._is_closing:
            self._commands_sent += 1
            self._last_sent = self._sender.submit(self._write, command, arguments)

    def _write(self, command: str, arguments: Arguments) -> None:
        pipe = self._process.stdin
        if pipe and not self._is_closing:
            with suppress(OSError):  # the reader reports a dead process
                pickle.dump((command, arguments()), pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()

    def _hang_up(self) -> None:
        if pipe := self._process.stdin:
            with suppress(OSError), pipe:
                pickle.dump(None, pipe)

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as reports:
            while True:
                report = pickle.load(reports)
                self._seconds_left = FROZEN_SECONDS
                if isinstance(report, PlayerStatus):
                    self.status = report
                if report is not None:
                    self._on_report(report)
        self._has_ended.set()
        end_process(self._process, CLOSING_SECONDS)
        if self._process.returncode:
            self._release_notes_left_held()
        if not self._is_closing:
            self.has_died = True
            self._on_report(DIED if self._seconds_left > 0 else FROZEN)

    def _release_notes_left_held(self) -> None:
        """Silence the port of a process that was killed. The other outputs end with the process."""
        if self.status.is_open and self.status.output not in (BUILT_IN, VIRTUAL):
            with suppress(ParticellaError):  # the port has gone too
                release_every_key(self.status.output)

    def _watch(self) -> None:
        """Kill a frozen process. It counts seconds, since a clock runs on while the computer sleeps."""
        while not self._has_ended.wait(1):
            self._seconds_left -= 1
            if self._seconds_left <= 0:
                self._process.kill()

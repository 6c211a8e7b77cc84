"""What the player's process does for each command: one output, the open piece, and perhaps an excerpt."""

import math
from collections.abc import Callable, Sequence

from particella.core.model.midi.codes import Message
from particella.core.model.voice import Voice
from particella.core.playback.output import Output
from particella.core.playback.protocol import Bits, Slot, unpacked
from particella.core.playback.routing import Routing
from particella.core.playback.schedule import Schedule
from particella.core.playback.sequencer import Sequencer, Span


class NoOutput(Output):
    """Stands in until a device has been opened."""

    def now(self) -> float:
        return 0.0

    def route(self, voices: Sequence[Voice]) -> Routing:
        return Routing()

    def transmit(self, when: float, channel: int, message: Message) -> None:
        pass


class Engine:
    """Carries out commands. One that makes sound opens the chosen output, and raises if it cannot."""

    def __init__(self, open_output: Callable[[str], Output], output_name: str) -> None:
        self.output_name = output_name
        self.output: Output = NoOutput()
        self.piece: Sequencer | None = None
        self._excerpt: Sequencer | None = None
        self._schedules: dict[Slot, Schedule] = {}
        self._open_output = open_output
        self._speed = 1.0

    @property
    def is_playing(self) -> bool:
        return self.piece is not None and self.piece.playing

    @property
    def is_auditioning(self) -> bool:
        return self._excerpt is not None and self._excerpt.playing

    def work(self) -> float:
        """Send what is due. Returns the seconds until there is more to do."""
        next_due = math.inf
        for sequencer in self._sequencers():
            sequencer.advance()
            next_due = min(next_due, sequencer.next_due)
        return self.output.work(next_due)

    def choose_output(self, name: str) -> None:
        was_playing = self.is_playing
        self.close_output()
        self.output_name = name
        self._connect()
        if was_playing:
            self.play()

    def close_output(self) -> None:
        try:
            self.pause()
            self.output.close()
        finally:
            self._use(NoOutput())

    def load(self, schedule: Schedule) -> None:
        self.pause()
        self._schedules = {Slot.LOADED: schedule}
        self.piece = Sequencer(schedule, self.output)
        self.piece.set_speed(self._speed)

    def play(self) -> None:
        self._end_excerpt()
        self._connect()
        if self.piece:
            self.piece.play()

    def pause(self) -> None:
        self._end_excerpt()
        if self.piece:
            self.piece.pause()

    def panic(self) -> None:
        self.pause()
        self.output.silence(self.output.now(), panic=True)

    def seek(self, seconds: float) -> None:
        if self.piece:
            self.piece.seek(seconds)

    def set_loop(self, loop: Span | None) -> None:
        if self.piece:
            self.piece.set_loop(loop)

    def set_speed(self, speed: float) -> None:
        self._speed = speed
        for sequencer in self._sequencers():
            sequencer.set_speed(speed)

    def set_wanted(self, bits: Bits) -> None:
        if self.piece:
            self.piece.set_wanted(unpacked(bits, self.piece.schedule.note_count))

    def switch_to(self, slot: Slot, new: Schedule | None, bits: Bits) -> None:
        """Go on with the schedule in this slot, which `new` replaces if it is given."""
        if self.piece:
            schedule = self._schedules[slot] = new or self._schedules[slot]
            self.piece.switch_to(schedule, unpacked(bits, schedule.note_count))

    def hear_note(self, note: int, source: Slot | Schedule | None = None) -> None:
        """Sound a note. While the piece plays, the channels are set up only for the score being heard."""
        if not self.piece:
            return
        schedule = self._schedules[source] if isinstance(source, Slot) else source or self.piece.schedule
        if not self.piece.playing:
            self.pause()
            self._excerpt = Sequencer(schedule, self.output)
            self._excerpt.hear_note(note)
        elif schedule is self.piece.schedule:
            self.piece.hear_note(note)

    def audition(self, schedule: Schedule, start_seconds: float, end_seconds: float) -> None:
        self.pause()
        self._connect()
        self._excerpt = Sequencer(schedule, self.output, end_seconds)
        self._excerpt.set_speed(self._speed)
        self._excerpt.seek(start_seconds)
        self._excerpt.play()

    def _sequencers(self) -> list[Sequencer]:
        return [sequencer for sequencer in (self.piece, self._excerpt) if sequencer]

    def _end_excerpt(self) -> None:
        excerpt, self._excerpt = self._excerpt, None
        if excerpt:
            excerpt.pause()

    def _connect(self) -> None:
        if isinstance(self.output, NoOutput):
            self.pause()
            self._use(self._open_output(self.output_name))

    def _use(self, output: Output) -> None:
        self.output = output
        if self.piece:
            self.piece.output = output

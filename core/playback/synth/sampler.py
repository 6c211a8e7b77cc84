"""The built-in sound: a General MIDI synth whose clock is the audio that it has made."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from particella.core.model.midi import codes as midi
from particella.core.model.midi.codes import (
    CONTROL,
    MAX_VALUE,
    MIDDLE_VALUE,
    NOTE_OFF,
    NOTE_ON,
    PITCH_BEND,
    PRESSURE,
    PROGRAM,
    SYSEX,
)
from particella.core.model.voice import Voice
from particella.core.playback.output import Output
from particella.core.playback.routing import Routing, a_channel_each
from particella.core.playback.schedule import part_of
from particella.core.playback.synth.filters import TAIL
from particella.core.playback.synth.mixing import mix
from particella.core.playback.synth.oscillators import (
    BLOCK,
    BLOCK_SECONDS,
    NEVER,
    OSCILLATOR,
    SHORTEST_RELEASE,
    VOLUME,
    Oscillators,
    oscillators_of,
)
from particella.core.playback.synth.soundfont import general_midi
from particella.core.support.arrays import Floats, Mask

POLYPHONY = 256  # beyond this many oscillators, the faintest fade out
CAPACITY = 512
MASTER_GAIN = 0.8
CEILING = 0.95
RECOVERY_PER_BLOCK = 1.006  # the limiter comes back at 3 dB a second
VIBRATO_CENTS = 50
SILENCE = np.zeros((2, BLOCK + TAIL), dtype=np.float32)


@dataclass
class Channel:
    program: int = 0
    bend: float = 0.0  # from -1 to 1
    pressure: int = 0
    controls: dict[int, int] = field(default_factory=midi.DEFAULT_CONTROLS.copy)
    parameters: dict[int, float] = field(default_factory=lambda: dict(midi.DEFAULT_PARAMETERS))

    def control(self, number: int, value: int) -> None:
        controls = self.controls
        controls[number] = value
        if number == midi.RESET_CONTROLLERS:
            controls.update({cleared: midi.DEFAULT_CONTROLS[cleared] for cleared in midi.CLEARED_BY_RESET})
            self.bend = self.pressure = 0
        elif number in (midi.NRPN, midi.NRPN_FINE):
            controls[midi.RPN] = midi.NO_PARAMETER
        elif number == midi.DATA_ENTRY and controls[midi.RPN] == 0:
            self.parameters[controls[midi.RPN_FINE]] = value

    def sound(self) -> tuple[float, float, float, float]:
        """Gain, pan, bend in cents, and depth of vibrato."""
        controls, parameters = self.controls, self.parameters
        semitones = self.bend * parameters[midi.BEND_RANGE] + parameters[midi.COARSE_TUNING] - MIDDLE_VALUE
        return (
            MASTER_GAIN * (controls[midi.VOLUME] * controls[midi.EXPRESSION] / MAX_VALUE**2) ** 2,
            (controls[midi.PAN] - MIDDLE_VALUE) / MIDDLE_VALUE,
            100 * (semitones + parameters[midi.FINE_TUNING] / MIDDLE_VALUE - 1),
            VIBRATO_CENTS * (controls[midi.MODULATION] + self.pressure) / MAX_VALUE,
        )


class Sampler(Output):
    """Turns messages into blocks of sound. They are due up to the end of the block to be mixed next."""

    def __init__(self) -> None:
        super().__init__()
        self._channels: defaultdict[int, Channel] = defaultdict(Channel)
        self._drum_channels: set[int] = set()
        self._room = np.zeros(CAPACITY, OSCILLATOR)
        self._oscillators = self._room[:0]
        self._blocks = 0
        self._tail, self._waiting, self._gain = SILENCE[:, BLOCK:], SILENCE[:, :BLOCK], 1.0
        self._quiet_blocks = 2

    @property
    def is_ringing(self) -> bool:
        return len(self._oscillators) > 0 or self._quiet_blocks < 2

    def now(self) -> float:
        return (self._blocks + 1) * BLOCK_SECONDS

    def route(self, voices: Sequence[Voice]) -> Routing:
        self._drum_channels = {part_of(voice) for voice in voices if voice.is_drum}
        return a_channel_each(voices)

    def transmit(self, when: float, channel: int, message: midi.Message) -> None:
        kind, state = message[0], self._channels[channel]
        when = max(when, self.now() - BLOCK_SECONDS)
        if kind == NOTE_ON:
            self._start(when, channel, message[1], message[2])
        elif kind == NOTE_OFF:
            self._oscillators["is_down"][self._on(channel) & (self._oscillators["key"] == message[1])] = False
            self._damp(when, channel)
        elif kind == CONTROL:
            self._control(when, channel, message[1], message[2])
        elif kind == PROGRAM:
            state.program = message[1]
        elif kind == PITCH_BEND:
            state.bend = (message[2] << 7 | message[1]) / midi.BEND_CENTRE - 1
        elif kind == PRESSURE:
            state.pressure = message[1]
        elif kind == SYSEX and midi.is_reset(message):
            self._channels.clear()
            self._cut(when, np.ones(len(self._oscillators), dtype=bool))

    def render(self) -> Floats:
        """A block of stereo frames. It is the one before the block just mixed, so that peaks are foreseen."""
        self._quiet_blocks = 0 if len(self._oscillators) else self._quiet_blocks + 1
        sound = self._mix() if len(self._oscillators) else SILENCE.copy()
        self._blocks += 1
        sound[:, :TAIL] += self._tail
        block, self._waiting, self._tail = self._waiting, sound[:, :BLOCK], sound[:, BLOCK:]
        peak = max(float(np.abs(block).max()), float(np.abs(self._waiting).max()), CEILING)
        before, self._gain = self._gain, min(self._gain * RECOVERY_PER_BLOCK, CEILING / peak)
        if min(before, self._gain) < 1:
            block = block * np.linspace(before, self._gain, BLOCK, dtype=np.float32)
        return block.T

    def _mix(self) -> Floats:
        oscillators, channels = self._oscillators, self._oscillators["channel"].tolist()
        sounds = {channel: self._channels[channel].sound() for channel in set(channels)}
        controls = np.array([sounds[channel] for channel in channels])
        sound, level = mix(oscillators, self.now() - BLOCK_SECONDS, controls)
        if (excess := len(oscillators) - POLYPHONY) > 0:
            rank_from_faintest = level.argsort().argsort()
            self._cut(self.now(), rank_from_faintest < excess)
        if not level.all():
            self._oscillators = self._room[: np.count_nonzero(level)]
            self._oscillators[:] = oscillators[level > 0]
        return sound

    def _on(self, channel: int) -> Mask:
        on_channel: Mask = self._oscillators["channel"] == channel
        return on_channel

    def _start(self, when: float, channel: int, key: int, velocity: int) -> None:
        new = _oscillators_for(channel in self._drum_channels, self._channels[channel].program, key)
        old, count = self._oscillators, len(self._oscillators)
        if not len(new) or count + len(new) > CAPACITY:
            return
        on_channel = self._on(channel)
        old["released"][on_channel & (old["key"] == key) & (old["released"] == NEVER)] = when
        if group := new["exclusive_class"][0]:  # as a closed hi-hat ends an open one
            self._cut(when, on_channel & (old["exclusive_class"] == group))
        self._oscillators = self._room[: count + len(new)]
        added = self._oscillators[count:]
        added[:] = new
        added["channel"], added["onset"] = channel, when
        added["gain"] *= (velocity / MAX_VALUE) ** 2

    def _control(self, when: float, channel: int, number: int, value: int) -> None:
        state, oscillators = self._channels[channel], self._oscillators
        was_catching = state.controls[midi.SOSTENUTO] >= MIDDLE_VALUE
        state.control(number, value)
        if number == midi.ALL_SOUND_OFF:
            self._cut(when, self._on(channel))
        elif number >= midi.ALL_NOTES_OFF:
            oscillators["is_down"][self._on(channel)] = False
        elif (state.controls[midi.SOSTENUTO] >= MIDDLE_VALUE) != was_catching:
            own = self._on(channel)
            oscillators["is_caught"][own] = False if was_catching else oscillators["is_down"][own]
        if number >= midi.RESET_CONTROLLERS or number in (midi.SUSTAIN, midi.SOSTENUTO):
            self._damp(when, channel)

    def _damp(self, when: float, channel: int) -> None:
        """Release the oscillators that neither a key nor a pedal holds."""
        if self._channels[channel].controls[midi.SUSTAIN] < MIDDLE_VALUE:
            oscillators = self._oscillators
            is_free = self._on(channel) & ~(oscillators["is_down"] | oscillators["is_caught"])
            oscillators["released"][is_free & (oscillators["released"] == NEVER)] = when

    def _cut(self, when: float, chosen: Mask) -> None:
        """Fade these quickly, each from the level that it has reached."""
        oscillators = self._oscillators
        release = oscillators["release"][chosen, VOLUME]
        since = np.maximum(when - oscillators["released"][chosen], 0)
        faster = np.minimum(release, 2 * SHORTEST_RELEASE)
        oscillators["released"][chosen] = when - since / release * faster
        oscillators["release"][chosen, VOLUME] = faster


@cache
def _oscillators_for(is_drum: bool, program: int, key: int) -> Oscillators:
    return oscillators_of(general_midi().zones(is_drum, program, key), key)


def warm_up() -> None:
    """Read the SoundFont and build the filters now, so that the first note is not late."""
    sampler = Sampler()
    sampler.strike(0.0, 0, 60, 1)
    sampler.render()

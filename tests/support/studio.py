"""The player's engine on a clock that the test moves."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from particella.core.playback.engine import Engine
from particella.core.playback.protocol import Slot
from particella.core.playback.schedule import schedule_of
from tests.support.model_synth import ModelPort, ModelSynth


class Studio:
    """An engine whose outputs are model synths, which keep their state while they are not connected."""

    def __init__(self, score):
        self.clock, self.synths = SimpleNamespace(seconds=100.0), defaultdict(ModelSynth)
        self.engine = Engine(lambda name: ModelPort(self.clock, self.synths[name]), "one")
        self.engine.choose_output("one")
        self.engine.load(schedule_of(score))

    @property
    def synth(self):
        return self.engine.output.synth

    def wait(self, seconds, lateness=0.0):
        end = self.clock.seconds + seconds
        while (wait := self.engine.work()) + self.clock.seconds <= end:
            self.clock.seconds += max(wait, 0) + lateness
        self.clock.seconds = max(end, self.clock.seconds)

    def want(self, notes):
        self.engine.set_wanted(np.packbits(np.array(notes, dtype=bool)))

    def switch_to(self, arrangement):
        bits = np.packbits(np.ones(len(arrangement), dtype=bool))
        self.engine.switch_to(Slot.ARRANGED, schedule_of(arrangement), bits)

    def switch_back(self, wanted):
        self.engine.switch_to(Slot.LOADED, None, np.packbits(np.array(wanted, dtype=bool)))

    def take(self):
        """The messages since last asked."""
        messages = [message for _, message in self.engine.output.log]
        self.engine.output.log.clear()
        return messages

    def strikes(self):
        return [
            (when - 100, *message[:2]) for when, message in self.engine.output.log if message[0] >> 4 == 9
        ]

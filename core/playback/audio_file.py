"""A score as a WAV file, in the built-in sound."""

import math
import wave
from collections.abc import Iterator

import numpy as np

from particella.core.model.score import Score
from particella.core.playback.schedule import schedule_of
from particella.core.playback.sequencer import Sequencer
from particella.core.playback.synth.oscillators import BLOCK_SECONDS, RATE
from particella.core.playback.synth.sampler import Sampler
from particella.core.support import file_kinds
from particella.core.support.arrays import Floats
from particella.core.support.clock import clock_time
from particella.core.support.errors import ParticellaError, Progress, no_progress
from particella.core.support.files import PathLike, replacing

MAX_HOURS = 6  # a WAV file ends at 4 GB
LONGEST_RING_SECONDS = 3.0


def render(score: Score, path: PathLike, progress: Progress = no_progress) -> float:
    """Write 16-bit stereo at 44.1 kHz. Returns its length in seconds."""
    if score.duration_seconds > MAX_HOURS * 3600:
        length = clock_time(score.duration_seconds)
        raise ParticellaError(
            f"{score.name}: it lasts {length}, and the limit for audio is {MAX_HOURS} hours."
        )
    expected = math.ceil(score.duration_seconds / BLOCK_SECONDS) + 1
    with (
        replacing(path, file_kinds.WAV, score.input_paths) as scratch,
        scratch.open("wb") as file,
        wave.open(file, "wb") as audio,
    ):
        audio.setparams((2, 2, RATE, 0, "NONE", ""))
        for done, block in enumerate(blocks_of(score)):
            progress(min(done, expected), expected)
            audio.writeframesraw(np.rint(block * 32767).astype(np.int16).tobytes())
        return audio.getnframes() / RATE


def blocks_of(score: Score) -> Iterator[Floats]:
    """Stereo frames from the start of the piece until its last note has died away."""
    sampler = Sampler()
    sequencer = Sequencer(schedule_of(score), sampler)
    sequencer.play()
    lead_in = 2  # the piece starts after the first block, and the limiter holds back another
    cut_off = sampler.now() + score.duration_seconds + LONGEST_RING_SECONDS
    while sequencer.playing or sampler.is_ringing or lead_in >= 0:
        while sequencer.next_due <= sampler.now():
            sequencer.advance()
        if sampler.now() > cut_off:
            sampler.silence(sampler.now(), panic=True)
        block = sampler.render()
        lead_in -= 1
        if lead_in < 0:
            yield block

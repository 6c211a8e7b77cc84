"""The samples that are sounding, as rows of an array, and how each one's level and pitch move.

As in the SoundFont specification, a key starts an oscillator for each of its zones. Each has two envelopes
(volume and sweep) and two slow waves (LFO and vibrato), which are worked out at the edges of short steps.
Times are in seconds, and pitches and cutoffs in cents.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from particella.core.playback.synth.soundfont import RUN_OUT, Zone
from particella.core.support.arrays import Floats

RATE = 44_100
STEP, STEPS = 64, 12
BLOCK = STEP * STEPS
BLOCK_SECONDS = BLOCK / RATE
RESONANCES = np.arange(0, 200, 20)  # centibels
ENVELOPE_DECIBELS = 96
INAUDIBLE = 10 ** (-72 / 20)
ATTENUATION_SCALE = 0.4  # as on the E-mu cards for which SoundFonts were voiced
SHORTEST_RELEASE = 0.02  # any less would click
NEVER = 1e9

VOLUME, SWEEP = 0, 1  # the two envelopes
STAGES = ("delay", "attack", "hold", "decay", "release")
COPIED = (
    "end", "loop_length", "cutoff", "lfo_to_pitch", "vibrato_to_pitch", "sweep_to_pitch", "lfo_to_cutoff",
    "sweep_to_cutoff", "lfo_to_volume", "exclusive_class",
)  # fmt: skip
OSCILLATOR = np.dtype(
    [(name, "f8") for name in (*COPIED, "position", "speed", "gain", "pan", "onset", "released")]
    + [(name, "i8") for name in ("channel", "key", "resonance")]
    + [(name, "f8", 2) for name in (*STAGES, "sustain")]  # of the volume, then of the sweep
    + [(name, "f8", 2) for name in ("wave_delay", "wave_hertz")]  # of the LFO, then of the vibrato
    + [("sides", "f8", 2), ("is_down", "?"), ("is_caught", "?")],
    align=True,
)
Oscillators = NDArray[Any]

_EDGES = np.arange(STEPS + 1) * (STEP / RATE)


def oscillators_of(zones: list[Zone], key: int) -> Oscillators:
    """The oscillators that a key starts, at full velocity and with no channel or time yet."""
    oscillators = np.zeros(len(zones), OSCILLATOR)
    for oscillator, zone in zip(oscillators, zones, strict=True):
        for name in COPIED:
            oscillator[name] = zone[name]
        for stage in STAGES:
            oscillator[stage] = [
                2 ** (zone[f"{envelope}_{stage}"] / 1200) for envelope in ("volume", "sweep")
            ]
        oscillator["decay"][VOLUME] *= 2 ** (zone["key_to_decay"] * (60 - key) / 1200)
        oscillator["release"][VOLUME] = max(oscillator["release"][VOLUME], SHORTEST_RELEASE)
        oscillator["sustain"] = 1 - zone["volume_sustain"] / 1000, 1 - zone["sweep_sustain"] / 1000
        oscillator["wave_delay"] = [2 ** (zone[f"{wave}_delay"] / 1200) for wave in ("lfo", "vibrato")]
        oscillator["wave_hertz"] = [hertz_of_cents(zone[f"{wave}_frequency"]) for wave in ("lfo", "vibrato")]
        cents = (key - zone["root_key"]) * zone["scale_tuning"] + zone["fine_tune"]
        oscillator["speed"] = zone["rate"] / RATE * 2 ** (cents / 1200)
        oscillator["gain"] = 10 ** (-ATTENUATION_SCALE * zone["attenuation"] / 200)
        oscillator["resonance"] = np.abs(RESONANCES - zone["resonance"]).argmin()
        oscillator["position"], oscillator["pan"] = zone["start"], zone["pan"] / 500
    oscillators["key"], oscillators["is_down"], oscillators["released"] = key, True, NEVER
    oscillators["sides"] = np.nan  # until its first block
    return oscillators


def ages_in_block(oscillators: Oscillators, start: float) -> Floats:
    """The time since each one's onset, at every edge of the steps of the block that begins at `start`."""
    ages: Floats = (start - oscillators["onset"])[:, None] + _EDGES
    return ages


def envelopes(oscillators: Oscillators, ages: Floats) -> tuple[Floats, Floats]:
    """Loudness, which rises in a straight line and falls evenly in decibels, and the sweep from 0 to 1."""
    stages = (oscillators[name][..., None] for name in (*STAGES, "sustain"))
    delay, attack, hold, decay, release, sustain = stages
    held = np.minimum(ages, (oscillators["released"] - oscillators["onset"])[:, None])[:, None]
    rise = np.minimum(np.maximum(held - delay, 0) / attack, 1)
    fall = np.maximum(1 - np.maximum(held - (delay + attack + hold), 0) / decay, sustain)
    fade = (ages[:, None] - held) / release

    below_peak = fall[:, VOLUME] - fade[:, VOLUME] - 1  # -1 is the foot of the envelope
    loudness = rise[:, VOLUME] * np.exp(below_peak * (ENVELOPE_DECIBELS / 20 * np.log(10)))
    convex_rise = np.maximum(1 + np.log10(rise[:, SWEEP] + 1e-9) * (40 / ENVELOPE_DECIBELS), 0)
    return loudness, np.maximum(convex_rise * fall[:, SWEEP] - fade[:, SWEEP], 0)


def slow_waves(oscillators: Oscillators, ages: Floats) -> tuple[Floats, Floats]:
    """The LFO and the vibrato: triangles between -1 and 1, which rise from 0 after their delays."""
    running = np.maximum(ages[:, None] - oscillators["wave_delay"][..., None], 0)
    cycles = running * oscillators["wave_hertz"][..., None]
    cycles += 0.75  # where the triangle rises through 0
    triangles = np.abs(cycles - np.floor(cycles) - 0.5) * 4 - 1
    return triangles[:, 0], triangles[:, 1]


def reading_speeds(oscillators: Oscillators, cents: Floats) -> Floats:
    """Samples of the wave for each frame of sound, at pitches raised by so many cents."""
    fastest = RUN_OUT / STEP - 1
    speeds: Floats = np.minimum(np.exp2(cents / 1200) * oscillators["speed"][:, None], fastest)
    return speeds


def move_on(oscillators: Oscillators, speeds: Floats) -> Floats:
    """Move each through its wave by a block. Returns where in the pool each step starts."""
    positions = np.empty((len(oscillators), STEPS + 1))
    positions[:, 0], positions[:, 1:] = oscillators["position"], speeds * STEP
    positions.cumsum(axis=1, out=positions)
    end, loop_length = oscillators["end"][:, None], oscillators["loop_length"][:, None]
    turns_of_loop = np.maximum(np.floor((positions - end) / np.maximum(loop_length, 1)) + 1, 0)
    positions -= turns_of_loop * loop_length
    np.minimum(positions, end, out=positions)  # a wave without a loop stays at its end
    oscillators["position"] = positions[:, -1]
    return positions[:, :-1]


def levels_left(oscillators: Oscillators, start: float, age: Floats, amplitude: Floats) -> Floats:
    """How much each would be missed at the end of a block: 1 while it rises, and 0 once it is over."""
    attack_end = oscillators["delay"][:, VOLUME] + oscillators["attack"][:, VOLUME]
    is_rising = (age < attack_end) & (oscillators["released"] > start)
    has_run_out = oscillators["position"] >= oscillators["end"]
    has_faded = (amplitude < INAUDIBLE) & ~is_rising
    return np.where(has_run_out | has_faded, 0, np.where(is_rising, 1, amplitude))


def hertz_of_cents(cents: Any) -> Any:
    """A SoundFont's absolute cents, which count from MIDI's lowest key, as a frequency."""
    return 8.176 * 2 ** (cents / 1200)

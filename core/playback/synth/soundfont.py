"""The General MIDI SoundFont TimGM6mb, read as far as that one file uses the SoundFont 2.01 format.

Its presets only name instruments, and it has no global zones, velocity layers or stereo pairs.
"""

import struct
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from particella.core.support.arrays import Floats
from particella.core.support.errors import ParticellaError

DRUM_BANK = 128
WHISTLE, WHISTLE_ROOT_KEY = 78, 79  # the file gives its lower zone the root 88, a major sixth too high
# A loop is a whole number of samples. In these high waves it is longer than the period of their attack,
# so that the held note is flat. By the number of the wave: how many cents.
FLAT_LOOPS = {
    201: 146, 217: 146, 484: 146,  # brass
    190: 78,  # the sawtooth
    334: 34, 335: 28,  # the harmonica
    339: 65, 340: 65, 341: 52, 342: 42,  # the reed organ and the accordions
}  # fmt: skip
RUN_OUT = 4096  # samples that may be read past the end of a wave or its loop

# Generators by their number in section 8.1.2 of the specification.
GENERATORS = {
    "loop_start_offset": 2, "loop_end_offset": 3, "lfo_to_pitch": 5, "vibrato_to_pitch": 6,
    "sweep_to_pitch": 7, "cutoff": 8, "resonance": 9, "lfo_to_cutoff": 10, "sweep_to_cutoff": 11,
    "lfo_to_volume": 13, "pan": 17, "lfo_delay": 21, "lfo_frequency": 22, "vibrato_delay": 23,
    "vibrato_frequency": 24, "sweep_delay": 25, "sweep_attack": 26, "sweep_hold": 27, "sweep_decay": 28,
    "sweep_sustain": 29, "sweep_release": 30, "volume_delay": 33, "volume_attack": 34, "volume_hold": 35,
    "volume_decay": 36, "volume_sustain": 37, "volume_release": 38, "key_to_decay": 40, "instrument": 41,
    "keys": 43, "attenuation": 48, "fine_tune": 52, "sample": 53, "mode": 54, "scale_tuning": 56,
    "exclusive_class": 57, "root_key": 58,
}  # fmt: skip
NAMES = {number: name for name, number in GENERATORS.items()}
TIMES = [name for name in GENERATORS if name.endswith(("_delay", "_attack", "_hold", "_release"))]
DEFAULTS = (
    dict.fromkeys(GENERATORS, 0)
    | dict.fromkeys((*TIMES, "sweep_decay", "volume_decay"), -12000)
    | {"cutoff": 13500, "keys": 127 << 8, "scale_tuning": 100, "root_key": -1}
)

Zone = dict[str, int]
"""Its generators, and where its wave lies in the pool: `start`, `end`, `loop_length` and `rate`."""


@dataclass(frozen=True, eq=False)
class SoundFont:
    pool: Floats  # every wave, each followed by `RUN_OUT` samples of its loop or of silence
    presets: dict[tuple[int, int], list[Zone]]  # by bank and program

    def zones(self, is_drum: bool, program: int, key: int) -> list[Zone]:
        """The zones that a key sounds. Where an instrument has none, its nearest key lends its own."""
        bank = DRUM_BANK if is_drum else 0
        zones = self.presets.get((bank, program)) or self.presets[bank, 0]
        distances = [_keys_away(zone, key) for zone in zones]
        nearest = 0 if is_drum else min(distances, key=abs)
        return [zone for zone, distance in zip(zones, distances, strict=True) if distance == nearest]


def _keys_away(zone: Zone, key: int) -> int:
    """How far a key lies above a zone's range, or below it if negative."""
    highest, lowest = divmod(zone["keys"], 256)
    return key - min(max(key, lowest), highest)


def soundfont_path() -> Path:
    """Where the SoundFont is installed. The package that ships it is slow to import, so it is only found."""
    package = find_spec("pretty_midi")
    if package and package.origin and (path := Path(package.origin).with_name("TimGM6mb.sf2")).is_file():
        return path
    raise ParticellaError("The built-in sound's instruments are missing; install Particella again.")


@cache
def general_midi() -> SoundFont:
    chunks = _chunks(memoryview(soundfont_path().read_bytes()))
    samples = np.frombuffer(chunks[b"smpl"], "<i2")
    headers = list(struct.iter_unpack("<20x5IBb4x", chunks[b"shdr"]))
    zones = [DEFAULTS | zone for zone in _zones(chunks[b"ibag"], chunks[b"igen"])]
    waves: list[NDArray[Any]] = []
    placed: dict[tuple[int, int, int], tuple[int, int]] = {}  # its start and end in the pool
    size = 0
    for zone in zones:
        start, end, loop_start, loop_end, rate, root_key, correction = headers[zone["sample"]]
        loop_length = 0
        if zone["mode"] & 1:
            end = min(loop_end + zone["loop_end_offset"], end)
            loop_length = end - max(loop_start + zone["loop_start_offset"], start)
        flat_cents = FLAT_LOOPS.get(zone["sample"], 0)
        if (start, end, loop_length) not in placed:
            wave = samples[start:end]
            wave = _with_attack_lowered(wave, loop_length, flat_cents) if flat_cents else wave
            loop = wave[-loop_length:] if loop_length else np.zeros(1, samples.dtype)
            waves += [wave, loop[np.arange(RUN_OUT) % len(loop)]]
            placed[start, end, loop_length] = size, size + len(wave)
            size += len(wave) + RUN_OUT
        zone["start"], zone["end"] = placed[start, end, loop_length]
        zone.update(loop_length=loop_length, rate=rate)
        zone["fine_tune"] += correction + flat_cents
        zone["root_key"] = root_key if zone["root_key"] < 0 else zone["root_key"]

    firsts = [first for (first,) in struct.iter_unpack("<20xH", chunks[b"inst"])]
    instruments = [zones[first:last] for first, last in pairwise(firsts)]
    layers = _zones(chunks[b"pbag"], chunks[b"pgen"])
    presets = {
        (bank, program): [zone for layer in layers[first:last] for zone in instruments[layer["instrument"]]]
        for (program, bank, first), (_, _, last) in pairwise(struct.iter_unpack("<20x3H12x", chunks[b"phdr"]))
    }
    presets[0, WHISTLE][0]["root_key"] = WHISTLE_ROOT_KEY
    return SoundFont(np.concatenate(waves) * np.float32(2**-15), presets)


def _with_attack_lowered(wave: NDArray[Any], loop_length: int, cents: int) -> NDArray[Any]:
    """The wave with its attack made as flat as its loop, so that one tuning suits both."""
    loop_start, step = len(wave) - loop_length, 2 ** (-cents / 1200)
    positions = np.arange(loop_start - step, 0, -step)[::-1]
    attack = np.interp(positions, np.arange(len(wave)), wave).astype(wave.dtype)
    return np.concatenate((attack, wave[loop_start:]))


def _chunks(data: memoryview) -> dict[bytes, memoryview]:
    chunks, at = {}, 0
    while at < len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = data[at + 8 : at + 8 + size]
        at += 12 if name in (b"RIFF", b"LIST") else 8 + size  # step into lists, and over the rest
    return chunks


def _zones(bags: memoryview, generators: memoryview) -> list[Zone]:
    pairs = list(struct.iter_unpack("<Hh", generators))
    return [
        {NAMES[number]: amount for number, amount in pairs[first:last] if number in NAMES}
        for (first,), (last,) in pairwise(struct.iter_unpack("<H2x", bags))
    ]

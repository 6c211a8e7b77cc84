"""Pins as a project holds them: by the notes' numbers in each voice, counted from 1 in time order.

Each voice with pins also has its outline stored, by which they follow their notes if the source changes.
Notes marked as the tune are stored and carried in the same way, as if they were pinned as kept.
"""

import base64
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from particella.core.analysis.melody.tune_marks import Tune, as_tune
from particella.core.model.score import MAX_NOTES, Score
from particella.core.project.outline import (
    Outline,
    VoiceKey,
    follow,
    has_same_order,
    notes_by_voice,
    outlines_of,
)
from particella.core.reduction.pins import Pin, Pins, no_pins
from particella.core.support.arrays import Mask, run_starts
from particella.core.support.documents import BadSetting, Table
from particella.core.support.errors import ParticellaError

NOTE_RUN = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?")
OUTLINE_BYTES_PER_NOTE = 16
NOTES_KEYS = "track", "channel", "notes"


class PinEntry(NamedTuple):
    pin: Pin
    voice: VoiceKey
    runs: list[tuple[int, int]]  # the first and last number of each

    @property
    def note_count(self) -> int:
        return sum(last - first + 1 for first, last in self.runs)


class CarriedPins(NamedTuple):
    pins: Pins
    lost: int  # how many found no note


def carry_pins(old: Score, pins: Pins, new: Score) -> CarriedPins:
    """The pins of one reading of a piece, on another: a corrected file, or with repeats played out."""
    if has_same_order(old, new):
        return CarriedPins(pins, 0)
    by_voice = {voice: pins[notes] for voice, notes in notes_by_voice(old).items() if pins[notes].any()}
    return followed(outlines_of(old, by_voice), by_voice, new)


def carry_tune(old: Score, tune: Tune, new: Score) -> tuple[Tune, int]:
    """The marks of one reading of a piece on another, and how many found no note."""
    if tune is None:
        return None, 0
    pins, lost = carry_pins(old, tune.astype(np.int8), new)
    return as_tune(pins != 0), lost


def followed(outlines: dict[VoiceKey, Outline], by_voice: dict[VoiceKey, Pins], score: Score) -> CarriedPins:
    """The pins on a score that has changed since these outlines were taken."""
    if not by_voice:
        return CarriedPins(no_pins(score), 0)
    pins, lost = follow(outlines, dict(by_voice), score)
    return CarriedPins(pins.astype(np.int8), lost)


def pin_tables(score: Score, pins: Pins) -> Iterator[dict[str, Any]]:
    for (track, channel), notes in notes_by_voice(score).items():
        for pin in (Pin.KEPT, Pin.REMOVED):
            numbers = np.flatnonzero(pins[notes] == pin) + 1
            if len(numbers):
                opens_run = run_starts(numbers - np.arange(len(numbers)))
                closes_run = np.roll(opens_run, -1)
                runs = zip(numbers[opens_run].tolist(), numbers[closes_run].tolist(), strict=True)
                text = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in runs)
                yield {"pin": pin.name.lower(), "track": track, "channel": channel, "notes": text}


def tune_tables(score: Score, tune: Mask) -> Iterator[dict[str, Any]]:
    for table in pin_tables(score, tune.astype(np.int8)):
        yield {key: table[key] for key in NOTES_KEYS}


def outline_tables(score: Score, is_chosen: Mask) -> Iterator[dict[str, Any]]:
    """The outlines of the voices that have any of the chosen notes."""
    voices = [voice for voice, notes in notes_by_voice(score).items() if is_chosen[notes].any()]
    for (track, channel), outline in outlines_of(score, voices).items() if voices else ():
        columns = np.array([np.diff(outline.step, prepend=0), outline.pitch], dtype="<i8")
        packed = base64.b64encode(zlib.compress(columns.tobytes(), level=3)).decode()
        yield {"track": track, "channel": channel, "packed": packed}


def read_pin_entries(document: Table) -> list[PinEntry]:
    return [_pin_entry(table) for table in document.tables("pins", "pin", *NOTES_KEYS)]


def read_tune_entries(document: Table) -> list[PinEntry]:
    return [PinEntry(Pin.KEPT, _voice(table), _runs(table)) for table in document.tables("tune", *NOTES_KEYS)]


def read_outlines(document: Table) -> dict[VoiceKey, Outline]:
    outlines, room = {}, MAX_NOTES * OUTLINE_BYTES_PER_NOTE
    for table in document.tables("outlines", "track", "channel", "packed"):
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(table.get("packed", str)), max(room, 1))
            gaps, pitch = np.frombuffer(data, dtype="<i8").reshape(2, -1)
        except (ValueError, zlib.error):
            raise BadSetting(
                "an outline is damaged; delete its table, which only helps pins.", "packed"
            ) from None
        room -= len(data)
        outlines[_voice(table)] = Outline(np.cumsum(gaps), pitch)
    return outlines


def pins_by_voice(entries: list[PinEntry], voice_sizes: dict[VoiceKey, int]) -> dict[VoiceKey, Pins]:
    """A pin for each note of each voice that has any."""
    by_voice: dict[VoiceKey, Pins] = {}
    for pin, (track, channel), runs in entries:
        pins = by_voice.setdefault((track, channel), np.zeros(voice_sizes.get((track, channel), 0), np.int8))
        for first, last in runs:
            if not 1 <= first <= last <= len(pins):
                raise ParticellaError(f"track {track}, channel {channel} has no notes {first}-{last} to pin.")
            pins[first - 1 : last] = pin
    return by_voice


def pins_as_numbered(entries: list[PinEntry], score: Score) -> Pins:
    """The pins on a score whose notes are those that were counted."""
    pins, notes = no_pins(score), notes_by_voice(score)
    for voice, own in pins_by_voice(entries, {voice: len(own) for voice, own in notes.items()}).items():
        pins[notes[voice]] = own
    return pins


def _voice(table: Table) -> VoiceKey:
    return table.get("track", int), table.get("channel", int)


def _pin_entry(table: Table) -> PinEntry:
    name = table.get("pin", str).upper()
    if name not in ("KEPT", "REMOVED"):
        raise BadSetting(f'pin must be "kept" or "removed", not {name.lower()!r}.', "pin")
    return PinEntry(Pin[name], _voice(table), _runs(table))


def _runs(table: Table) -> list[tuple[int, int]]:
    runs = []
    for text in table.get("notes", str).split(","):
        if not (run := NOTE_RUN.fullmatch(text)):
            raise BadSetting(f"{text.strip()!r} is not a note's number or a range such as 1-16.", "notes")
        runs.append((int(run[1]), int(run[2] or run[1])))
    return runs

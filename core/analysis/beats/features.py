"""What the network is told of each chord: its timing, weight, outline and harmony, in whatever key."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from particella.core.analysis.beats.chords import Chords, PlayedNotes
from particella.core.analysis.beats.echoes import Echoes, echoes_of
from particella.core.support.arrays import Floats, Ints

SHORTEST_SECONDS, LONGEST_SECONDS = 0.02, 6.0  # times beyond these all look alike
LINE_REACH = 16  # chords
LINE_SEMITONES = 4  # a line goes on at a note that is at most so much further in
HARMONY_REACHES = (1, 3, 6, 12, 24)  # chords
KEY_REACH = 64
FIGURE_LENGTHS = (2, 3, 4, 6, 8, 12)
TRAITS = (  # the features by which two chords are alike
    "size", "gap before", "gap after", "longest", "bass height", "top height", "bass from", "bass to",
    "top from", "top to", "bass lasts",
)  # fmt: skip

Columns = dict[str, Floats]


class Features(NamedTuple):
    table: Floats  # a row for each chord, of values around -1 to 1
    echo_steps: Ints  # see `Echoes`


def features_of(notes: PlayedNotes, chords: Chords) -> Features:
    by_pitch = np.argsort(chords.of_note * 128 + notes.pitch)
    lowest_note, highest_note = by_pitch[chords.first_note], by_pitch[np.roll(chords.first_note, -1) - 1]
    bass, top = notes.pitch[lowest_note].astype(np.int64), notes.pitch[highest_note].astype(np.int64)
    columns = {
        **_timing(notes, chords),
        **_touch(notes, chords, lowest_note, highest_note),
        **_line("bass", -bass, chords.seconds),
        **_line("top", top, chords.seconds),
        **_harmony(notes, chords, bass % 12, top % 12),
    }
    accent = np.exp(0.5 * (columns["size"] + columns["longest"] + columns["loudest"]).clip(-3, 3))
    echoes = echoes_of(chords.seconds, _table([2 * columns[name] for name in TRAITS]), accent)
    table = _table([*columns.values(), *_repetition(echoes, chords.seconds).values()])
    return Features(table, echoes.steps)


def _timing(notes: PlayedNotes, chords: Chords) -> Columns:
    gaps = _log_seconds(np.diff(chords.seconds, prepend=-np.inf, append=np.inf))
    before, after = gaps[:-1], gaps[1:]
    released = np.searchsorted(np.sort(notes.end_seconds), chords.seconds + 0.04)
    return {
        "gap before": before,
        "gap after": after,
        "slowing": np.tanh(2 * (after - before)),
        "slight slowing": np.tanh(8 * (after - before)),
        "gap against nearby": 2 * (after - _mean_around(after, 4)),
        "pace": _mean_around(after, 32),
        "spread": 30 * (chords.seconds - notes.onset_seconds[chords.first_note]),
        "held over": np.log1p((chords.first_note - released).clip(0)),
        "released": np.log1p(np.diff(released, prepend=0)),
    }


def _touch(notes: PlayedNotes, chords: Chords, lowest_note: Ints, highest_note: Ints) -> Columns:
    size = np.bincount(chords.of_note)
    length = _log_seconds(notes.end_seconds - notes.onset_seconds)
    longest = np.maximum.reduceat(length, chords.first_note)
    last_end = np.maximum.reduceat(notes.end_seconds, chords.first_note)
    outlasted = np.searchsorted(chords.seconds, last_end - 0.04) - np.arange(len(size))
    loudest = np.maximum.reduceat(notes.velocity, chords.first_note)
    usual = _mean_around(loudest, 8)
    return {
        "size": np.log(size),
        "alone": (size == 1).astype(np.float32),
        "longest": longest,
        "longest against nearby": longest - _mean_around(longest, 8),
        "shortest": np.minimum.reduceat(length, chords.first_note),
        "bass length": length[lowest_note],
        "top length": length[highest_note],
        "chords outlasted": np.log(outlasted.clip(1, 32)),
        "loudest": (loudest - usual) / 16,
        "bass loudness": (notes.velocity[lowest_note] - usual) / 16,
        "top loudness": (notes.velocity[highest_note] - usual) / 16,
    }


def _line(name: str, outward: Ints, seconds: Floats) -> Columns:
    """An outer voice. `outward` is the pitch of the top line, and minus that of the bass."""
    chord, step = np.arange(len(outward)), np.diff(outward, prepend=outward[0], append=outward[-1])
    around = sliding_window_view(np.pad(outward, LINE_REACH, "edge"), 2 * LINE_REACH + 1) - outward[:, None]
    columns = {
        f"{name} pitch": (np.abs(outward) - 62) / 16,
        f"{name} height": (outward - _mean_around(outward, 12)) / 12,
        f"{name} from": np.tanh(step[:-1] / 4),
        f"{name} to": np.tanh(step[1:] / 4),
        f"{name} leap": np.log1p(np.abs(step[:-1])) - 1,
    }
    # Under the pedal a key is soon let go, so a note's length in its line says more than its own.
    for direction, verb in ((-1, "waited"), (1, "lasts")):
        others = around[:, LINE_REACH + direction :: direction]
        goes_on, goes_beyond = others >= -LINE_SEMITONES, others > 0
        goes_on[:, -1] = goes_beyond[:, -1] = True
        steps = goes_on.argmax(axis=1) + 1
        neighbour = (chord + direction * steps).clip(0, chord[-1])
        columns[f"{name} {verb}"] = _log_seconds(np.abs(seconds[neighbour] - seconds))
        columns[f"{name} {verb} interval"] = np.tanh((outward[neighbour] - outward) / 3)
        columns[f"{name} {verb} the same"] = (outward[neighbour] == outward).astype(np.float32)
        columns[f"{name} {verb} outermost"] = np.log(goes_beyond.argmax(axis=1) + 1) - 1
    for length in FIGURE_LENGTHS:
        columns[f"{name} against {length} before"] = 1 / (1 + np.abs(around[:, LINE_REACH - length]))
    return columns


def _harmony(notes: PlayedNotes, chords: Chords, bass_class: Ints, top_class: Ints) -> Columns:
    count = len(chords.seconds)
    chord = np.arange(count)
    weight = np.sqrt((notes.end_seconds - notes.onset_seconds).clip(0.1, 1))
    struck = np.bincount(chords.of_note * 12 + notes.pitch % 12, weight, count * 12).reshape(count, 12)
    sums = np.cumsum(np.pad(struck, ((KEY_REACH + 1, KEY_REACH), (0, 0))), axis=0)

    def classes_between(first: int, stop: int) -> Floats:
        """A unit vector of the pitch classes in these chords, counted from each chord."""
        total = (sums[KEY_REACH + stop :][:count] - sums[KEY_REACH + first :][:count]).astype(np.float32)
        return np.asarray(np.sqrt(total / (total @ np.ones((12, 1), dtype=np.float32) + 1e-6)))

    own, columns = classes_between(0, 1), {}
    for reach in HARMONY_REACHES:
        before, after = classes_between(-reach, 0), classes_between(1, reach + 1)
        columns[f"change over {reach}"] = 3 * (1 - _dot(before, classes_between(0, reach))) - 1
        columns[f"fits {reach} before"] = 3 * _dot(own, before) - 1
        columns[f"fits {reach} after"] = 3 * _dot(own, after) - 1
        columns[f"bass in {reach} before"] = 3 * before[chord, bass_class] - 1
    over_bass = chord[:, None], (bass_class[:, None] + np.arange(12)) % 12
    key = classes_between(-KEY_REACH, KEY_REACH)
    columns["chord over the bass"] = 3 * classes_between(0, 3)[over_bass]
    columns["key over the bass"] = 6 * key[over_bass][:, [0, 4, 5, 7, 10, 11]] - 1.5
    columns["top in the key"] = 6 * key[chord, top_class] - 2
    return columns


def _repetition(echoes: Echoes, seconds: Floats) -> Columns:
    steps = echoes.steps.reshape(len(seconds), -1)
    lags = np.abs(seconds[np.arange(len(seconds))[:, None] + steps] - seconds[:, None])
    return {
        "lag strength": 2 * echoes.lag_strength - 0.7,
        "echo likeness": 2 * np.sqrt(echoes.likeness.reshape(steps.shape)),
        "echo lag": _log_seconds(lags) * (steps != 0),
    }


def _log_seconds(seconds: Floats) -> Floats:
    """0 at a fifth of a second."""
    return np.asarray(np.log(5 * seconds.clip(SHORTEST_SECONDS, LONGEST_SECONDS)))


def _mean_around(values: Floats | Ints, reach: int) -> Floats:
    width = 2 * reach + 1
    return np.convolve(np.pad(values, reach, "reflect"), np.full(width, 1 / width), "valid")


def _dot(rows: Floats, others: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, others))


def _table(columns: list[Floats]) -> Floats:
    return np.concatenate([column.reshape(len(column), -1) for column in columns], axis=1, dtype=np.float32)

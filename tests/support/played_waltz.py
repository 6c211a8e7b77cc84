"""A waltz of our own, as written and as someone might play it without a click."""

import mido
import numpy as np

from tests.support.builders import midi_bytes

TICKS_A_SECOND = 960
CHORDS = {"C": (48, 64, 67), "F": (53, 65, 69), "G": (43, 62, 65), "a": (45, 60, 64), "d": (50, 62, 65)}
HARMONY = "CCGCFdGGCaFGCFGCaadGCFGC"
TUNE = [72, 76, 79, 77, 74, 71, 72, 76, 81, 79, 77, 74, 76]
BAR_COUNT = len(HARMONY)
BEAT_SECONDS = (1.5 + np.cumsum(0.62 + 0.09 * np.sin(np.arange(3 * BAR_COUNT + 1) / 4))).round(3)


def written_notes():
    """Each as its onset and length in quarters, its pitch and its velocity."""
    for bar, name in enumerate(HARMONY):
        bass, *chord = CHORDS[name]
        yield 3 * bar, 1, bass, 80
        yield from ((3 * bar + beat, 1, pitch, 50) for beat in (1, 2) for pitch in chord)
        for place, (onset, length) in enumerate([(0, 2), (2, 0.5), (2.5, 0.5)]):
            yield 3 * bar + onset, length, TUNE[(3 * bar + place) % len(TUNE)], 90 - 15 * place


def played_bytes():
    random, notes = np.random.default_rng(1), []
    for onset, length, pitch, velocity in written_notes():
        start, end = np.interp([onset, onset + 0.9 * length], np.arange(len(BEAT_SECONDS)), BEAT_SECONDS)
        start += random.uniform(-0.02, 0.02)
        notes.append((start * TICKS_A_SECOND, (end - start) * TICKS_A_SECOND, pitch, 0, 0, velocity))
    return midi_bytes(notes)


def written_bytes():
    notes = [(480 * onset, 480 * length, pitch) for onset, length, pitch, _ in written_notes()]
    return midi_bytes(notes, [(0, mido.MetaMessage("time_signature", numerator=3, denominator=4))])


def instants(label=lambda beat: f"\t{beat // 3 + 1}.{beat % 3 + 1}"):
    """Its beats as Sonic Visualiser exports them."""
    return "".join(f"{seconds:.9f}{label(beat)}\n" for beat, seconds in enumerate(BEAT_SECONDS[:-1]))

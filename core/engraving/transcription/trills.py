"""Trills in a performance: a quick shake between two neighbouring keys is written as one note with a sign."""

import numpy as np

from particella.core.engraving.transcription.notes import Notes
from particella.core.model.signs import Sign
from particella.core.support.arrays import Floats, Ints, Mask

FEWEST_NOTES = 5
LONGEST_GAP_SECONDS = 0.16
USUAL_GAP_SECONDS, USUAL_GAP_QUARTERS = 0.11, 0.2  # at the most; sixteenth notes are written out
LEAST_GAP_SECONDS = 0.025  # two keys that are struck together are a chord


def with_trills(notes: Notes, seconds: Floats, is_printed: Mask) -> Notes:
    """The notes, in order of time, with one for each trill: a note on its lower key, held throughout.

    `is_printed` is by origin. The note that stands for a trill is one that is printed, if any is.
    """
    is_kept = np.ones(len(notes), dtype=bool)
    for shake in _shakes(notes.pitch, seconds):
        gap_count = len(shake) - 1
        is_quick = (
            np.ptp(seconds[shake]) < gap_count * USUAL_GAP_SECONDS
            and np.ptp(notes.played_start[shake]) < gap_count * USUAL_GAP_QUARTERS
        )
        if not is_quick or not is_kept[shake].all():
            continue
        # A last note that is held is where the trill arrives, and stays.
        lengths = notes.played_end[shake] - notes.played_start[shake]
        within = shake[:-1] if lengths[-1] > 2 * lengths[:-1].mean() else shake
        lower = within[notes.pitch[within] == notes.pitch[within].min()]
        main = lower[is_printed[notes.origin[lower]].argmax()]
        is_kept[within] = within == main
        notes.played_start[main], notes.played_end[main] = (
            notes.played_start[shake[0]],
            notes.played_end[within[-1]],
        )
        notes.signs[main] |= Sign.TRILL
    notes = notes.take(is_kept)
    return notes.take(np.argsort(notes.played_start, kind="stable"))


def _shakes(pitch: Ints, seconds: Floats) -> list[Ints]:
    """Each long enough run of notes that alternate between two keys a semitone or a tone apart."""
    runs: list[list[int]] = []
    run_on_keys: dict[tuple[int, int], list[int]] = {}
    pitches, times = pitch.tolist(), seconds.tolist()
    latest: dict[int, int] = {}  # the last note on each key
    for note, key in enumerate(pitches):
        for other in (key - 2, key - 1, key + 1, key + 2):
            before = latest.get(other)
            if before is None or not LEAST_GAP_SECONDS < times[note] - times[before] < LONGEST_GAP_SECONDS:
                continue
            keys = min(key, other), max(key, other)
            if keys not in run_on_keys or run_on_keys[keys][-1] != before:
                run_on_keys[keys] = [before]
                runs.append(run_on_keys[keys])
            run_on_keys[keys].append(note)
        latest[key] = note
    return [np.array(run) for run in runs if len(run) >= FEWEST_NOTES]

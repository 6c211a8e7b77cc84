"""Tracked beats, moved to another level of the metre or to a bar line that the user has set."""

import numpy as np

from particella.core.analysis.beats.barring import STRUCK_SECONDS
from particella.core.analysis.beats.chords import nearest
from particella.core.support.arrays import Floats, Mask

NEAR_SHARE = 0.15  # of a beat: a time so near a chord or a beat is taken to mean it
OUTER_SHARE = 0.5  # the same before the first beat and after the last, where no off-beat can be meant
SLIP_RATIO = 1.4  # where one beat is so much longer than its neighbour, the tracker may have changed step


def between(beats: Floats, share: float, chord_seconds: Floats) -> Floats:
    """A time so far through each beat but the last, drawn to a chord if one is near."""
    lengths = np.diff(beats)
    return _drawn_to(chord_seconds, beats[:-1] + share * lengths, NEAR_SHARE * lengths)


def doubled(beats: Floats, chord_seconds: Floats) -> Floats:
    return np.sort(np.concatenate((beats, between(beats, 0.5, chord_seconds))))


def with_bar_starts(
    beats: Floats, is_downbeat: Mask, beats_per_bar: int, bar_starts: Floats, chord_seconds: Floats
) -> tuple[Floats, Mask]:
    """Each of the `bar_starts` becomes a downbeat. What precedes it stays, and what comes after follows."""
    starts = np.sort(_drawn_to(chord_seconds, bar_starts.clip(0), STRUCK_SECONDS))
    settled = -np.inf  # the last start, which later ones must not move
    for start in starts:
        if start - settled > STRUCK_SECONDS:
            beats, is_downbeat = _with_beat_at(start, settled, beats, is_downbeat, chord_seconds)
            is_downbeat = _counted_from(int(beats.searchsorted(start)), is_downbeat, beats_per_bar)
            settled = start
    return beats, is_downbeat


def _with_beat_at(
    start: float, settled: float, beats: Floats, is_downbeat: Mask, chord_seconds: Floats
) -> tuple[Floats, Mask]:
    beats, lengths = beats.copy(), np.diff(beats)
    before = int(beats[1:-1].searchsorted(start, "right"))
    share = (start - beats[before]) / lengths[before]
    closest = before + (share > 0.5)
    reach = NEAR_SHARE if 0 < share < 1 else OUTER_SHARE
    if abs(start - beats[closest]) <= reach * lengths[before] and beats[closest] > settled:
        beats[closest] = start
        return beats, is_downbeat
    if not 0 < share < 1 or beats[before] <= settled:
        place = beats.searchsorted(start)
        return np.insert(beats, place, start), np.insert(is_downbeat, place, False)

    # The tracker was off the beat, and is taken to have stayed so until it next changed step.
    ratios = lengths[before + 1 :] / lengths[before:-1]
    has_slipped = np.append(np.abs(np.log(ratios)) > np.log(SLIP_RATIO), True)
    stop = before + 1 + int(has_slipped.argmax())
    beats[before:stop] = between(beats[before : stop + 1], share, chord_seconds)
    beats[before] = start
    if stop == len(beats) - 1:  # the last beat moves too, or the closing chord would be counted far too fast
        beats[-1] += share * lengths[-1]
    return beats, is_downbeat


def _counted_from(first: int, is_downbeat: Mask, beats_per_bar: int) -> Mask:
    """Even bars from this beat on, until they fall in with the bars that were there."""
    counted = np.arange(len(is_downbeat) - first) % beats_per_bar == 0
    stop = int(np.append(counted & is_downbeat[first:], True).argmax())
    return np.concatenate((is_downbeat[:first], counted[:stop], is_downbeat[first + stop :]))


def _drawn_to(chord_seconds: Floats, seconds: Floats, reach: Floats | float) -> Floats:
    closest = chord_seconds[nearest(chord_seconds, seconds)]
    return np.where(np.abs(closest - seconds) <= reach, closest, seconds)

"""A piece in other textures, which leave its harmony alone."""

from dataclasses import replace

import numpy as np

from particella.core.support.arrays import run_starts


def altered(score, random):
    textures = thinned, thinned, thinned, ornamented, doubled, broken, detached
    return textures[random.integers(len(textures))](score, random)


def thinned(score, random):
    """Without some of its upper notes, and with others shorter or in another octave."""
    is_upper = _is_upper(score)
    lengths = score.end_ticks - score.onset_ticks
    is_shorter = random.random(len(score)) < random.choice([0, 0.3, 1])
    is_raised = is_upper & (random.random(len(score)) < 0.1)
    changed = replace(
        score,
        end_ticks=score.end_ticks - is_shorter * (lengths * random.uniform(0.1, 0.4)).astype(int),
        pitch=(score.pitch + 12 * is_raised + 12 * random.choice([-1, 0, 0, 1])).clip(0, 127),
    )
    return changed.select(~is_upper | (random.random(len(score)) > 0.15))


def ornamented(score, random):
    """Some upper notes give their start or their end to a neighbour in the scale."""
    onset, end, eighth = score.onset_ticks.copy(), score.end_ticks.copy(), _quarter(score) // 2
    chosen = np.flatnonzero(_is_upper(score) & (end - onset >= eighth) & (random.random(len(score)) < 0.25))
    pitch, direction = score.pitch[chosen], random.choice([-1, 1], len(chosen))
    uses = np.bincount(score.pitch % 12, minlength=12)
    semitone, tone = pitch + direction, pitch + 2 * direction
    neighbour = np.where(uses[tone % 12] > uses[semitone % 12], tone, semitone)

    length = np.minimum((end - onset)[chosen] // 2, eighth)
    comes_first = random.random(len(chosen)) < 0.4
    start = np.where(comes_first, onset[chosen], end[chosen] - length)
    onset[chosen] += length * comes_first
    end[chosen] -= length * ~comes_first
    return _with_notes(score, [*onset, *start], [*end, *(start + length)], [*score.pitch, *neighbour])


def doubled(score, random):
    """High notes an octave higher as well, and low ones an octave lower."""
    chosen = random.random(len(score)) < random.choice([0.5, 1])
    octaves = score.pitch + np.where(_is_upper(score), 12, -12)
    onset, end = score.onset_ticks, score.end_ticks
    return _with_notes(
        score, [*onset, *onset[chosen]], [*end, *end[chosen]], [*score.pitch, *octaves[chosen]]
    )


def broken(score, random):
    """Each chord as a rising arpeggio, of which only the top is held."""
    order = np.lexsort((score.pitch, score.onset_ticks))
    onset, end = score.onset_ticks[order], score.end_ticks[order]
    is_lowest = run_starts(onset)
    place = np.arange(len(score)) - np.flatnonzero(is_lowest)[np.cumsum(is_lowest) - 1]
    unit = _quarter(score) // random.choice([2, 4])
    onset = onset + unit * (place % ((end - onset) // unit).clip(1, 4))
    is_top = np.roll(is_lowest, -1)
    return _with_notes(score, onset, np.where(is_top, end, np.minimum(end, onset + unit)), score.pitch[order])


def detached(score, random):
    longest = _quarter(score) // random.choice([1, 2])
    return replace(score, end_ticks=np.minimum(score.end_ticks, score.onset_ticks + longest))


def _is_upper(score):
    return score.pitch > np.median(score.pitch) - 5


def _quarter(score):
    return int(score.timeline.ticks_at_quarters(1))


def _with_notes(score, onset, end, pitch):
    order = np.argsort(onset, kind="stable")
    onset, end, pitch = (np.array(column, dtype=np.int64)[order] for column in (onset, end, pitch))
    first_note_repeated = score.select(np.zeros_like(order))
    return replace(first_note_repeated, onset_ticks=onset, end_ticks=end, pitch=pitch.clip(0, 127))

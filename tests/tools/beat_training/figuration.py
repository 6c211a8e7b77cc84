"""Invented runs and broken chords over a passage's own harmony, since songs have few and piano music many."""

import numpy as np

from tests.tools.beat_training.pieces import Notes, joined

FIGURE_PART = 99
CELLS = (  # rungs of a chord or a scale, from the note on the beat
    (0, 2, 1, 2), (0, 1, 2, 1), (0, 1, 2, 3), (0, -1, -2, -3), (0, -1, 0, 1), (0, -2, -1, -2), (0, 3), (0, 1),
    (0, -3), (0, 0), (0, 1, 2), (0, -1, -2), (0, -1, 0), (0, 2, 1), (0, -2, -1), (0, 1, 2, 3, 2, 1),
    (0, 2, 1, 2, 1, 2), (0, 1, 2, 0), (0, -1, -2, 0), (0, 2, 1, 3), (0, -2, -1, -3), (0, 1, 0, -1),
)  # fmt: skip


def with_figuration(notes, beats_per_bar, division, random):
    """Most stretches of a few bars get so many notes to the beat, in one hand or between the two."""
    beat_count = int(notes.onset.max()) + 1
    harmony = _harmony_by_beat(notes, beat_count)
    parts, first, share = [], 0, random.choice([0.5, 0.8, 1.0])
    while first < beat_count:
        stop = min(first + beats_per_bar * random.choice([2, 4, 8, 16]), beat_count)
        plain = notes.take((notes.onset >= first) & (notes.onset < stop))
        if len(plain.onset) and random.random() < share:
            quicker = random.choice([0, division // 2, 1], p=[0.84, 0.1, 0.06]) if division > 2 else 0
            plain = _figured(plain, harmony[first:stop], first, beats_per_bar, division + quicker, random)
        parts.append(plain)
        first = stop
    return joined(*parts)


def _harmony_by_beat(notes, beat_count):
    """The weight of each pitch class in each beat."""
    weight = np.zeros((beat_count + 4, 12))
    for later in range(4):
        beat = notes.onset.astype(int) + later
        overlap = np.minimum(notes.onset + notes.length, beat + 1) - np.maximum(notes.onset, beat)
        np.add.at(weight, (beat, notes.pitch % 12), overlap.clip(0))
    weight[1:] += 0.02 * weight[:-1]
    return weight


def _figured(plain, harmony, first, beats_per_bar, division, random):
    is_above, is_scale = random.random() < 0.6, random.random() < 0.4
    step = np.arange(len(harmony) * division)
    beat = step // division
    span = division * random.choice([1, 1, 1, beats_per_bar, 2 if beats_per_bar == 4 else 1])
    figure_start = step // span * span

    # A figure sets out from the outer voice, and moves on the rungs of the chord or the scale.
    anchor = _outer_voice(plain, first + figure_start / division, is_above)
    weights = harmony + 0.3 * harmony.sum(axis=0) if is_scale else harmony
    rung_count = 7 if is_scale else random.choice([3, 3, 4])
    rungs = np.sort(np.argsort(-weights, axis=1)[:, :rung_count], axis=1)[beat]
    if is_scale and random.random() < 0.15:
        rung_count, rungs = 12, np.tile(np.arange(12), (len(step), 1))
    rung = anchor // 12 * rung_count + (rungs < anchor[:, None] % 12).sum(axis=1)
    shapes = np.array([_shape(span, is_above, random) for _ in range(random.choice([1, 1, 2, 4]))])
    if random.random() < 0.25:  # the figure's turning point is off the beat
        shapes = np.roll(shapes, random.integers(1, 3), axis=1)
    rung = rung + shapes[random.integers(len(shapes), size=len(step))[figure_start], step % span]
    if span % 2 == 0 and random.random() < 0.15:  # broken octaves, or the hands in turn
        rung += step % 2 * rung_count * random.choice([-1, 1, 1, 2])

    def on_rungs(rung):
        pitch = rung // rung_count * 12 + rungs[step, rung % rung_count]
        length = np.full(len(step), 1 / division)
        return Notes(first + step / division, length, pitch.clip(21, 108), np.full(len(step), FIGURE_PART))

    figure = on_rungs(rung + rung_count * random.choice([0, 0, 1 if is_above else 0]))
    is_played = step % span > 0 if span > 2 and random.random() < 0.15 else step >= 0
    if random.random() < 0.3:
        is_played &= _rhythm(len(step), division, beats_per_bar, random)
        figure.length[is_played] = np.diff(step[is_played], append=len(step)) / division
    parts = [figure.take(is_played)]
    for _ in range(random.choice([0, 0, 0, 0, 0, 1, 1, 2])):
        doubling = on_rungs(rung + random.choice([-rung_count, rung_count, -2, 1]))
        every = 2 if division % 2 == 0 and random.random() < 0.5 else 1
        parts.append(doubling.take(is_played & (step % every == random.integers(every))))

    middle = np.median(plain.pitch)
    is_kept = plain.pitch <= middle if is_above else plain.pitch >= middle
    if random.random() < 0.3:
        is_kept = np.full(len(plain.pitch), True)
    if random.random() < 0.75:  # or else the two hands may play three against two
        is_kept &= np.abs((plain.onset * division + 0.5) % 1 - 0.5) < 0.05
    if random.random() < 0.25:
        is_kept &= plain.onset % random.choice([1, 1, beats_per_bar]) == 0
    return joined(plain.take(is_kept), *parts)


def _rhythm(count, division, beats_per_bar, random):
    """Which steps are struck, when some groups of them are one longer note. It recurs after a few beats."""
    step = np.arange(division * random.choice([1, beats_per_bar, 4 * beats_per_bar]))
    is_struck = np.full(len(step), True)
    groups = {6: (2, 6), 9: (3, 9), 12: (2, 4, 12)}.get(division, (2, 3, 4, 8))
    for size in (size for size in groups if division % size == 0):
        is_held = random.random(len(step)) < random.uniform(0.2, 1) / size
        is_struck &= ~is_held[step // size] | (step % size == 0)
    return np.resize(is_struck, count)


def _outer_voice(notes, times, is_above):
    """The highest or lowest pitch of the last chord that was struck by each time."""
    order = np.lexsort((notes.pitch if is_above else -notes.pitch, notes.onset))
    return notes.pitch[order][(np.searchsorted(notes.onset[order], times + 0.01) - 1).clip(0)].astype(int)


def _shape(span, is_above, random):
    """The rungs of one figure."""
    step, inward = np.arange(span), -1 if is_above and random.random() < 0.6 else 1
    kind = random.choice(["cell", "run", "arch", "walk"], p=[0.45, 0.15, 0.15, 0.25])
    cells = [cell for cell in CELLS if span % len(cell) == 0]
    if kind == "cell" and cells:
        cell = cells[random.integers(len(cells))]
        return np.resize(cell, span) + step // len(cell) * random.choice([0, 0, 1, -1])
    if kind == "run" and span <= 12:
        return inward * step
    if kind == "arch" and span <= 24:
        return inward * np.minimum(step, span - step)
    return np.cumsum(np.append(0, random.choice([-2, -1, -1, -1, 1, 1, 1, 2, 3, -3], span - 1)))

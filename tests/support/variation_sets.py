"""Real sets of variations: the 18 that `alignment` was tuned on, and 7 that chose nothing."""

from dataclasses import replace

import numpy as np

from particella.core.formats.reading import read
from particella.core.model.sections import split
from tests.support.corpora import CORPORA

# Each file, and the bars that start its variations, which are model-labelled. With none, its markers do.
WHOLE_SETS = {
    "K265": ("notation/kern/K265.krn", None),
    "K398": ("harmony/variations-K398.mid", (23, 45, 67, 89, 117, 141)),
    "Opus26": ("piano/Beethoven_Piano_Sonatas_12-1.mxl", None),
    "Opus76": ("harmony/variations-Op76.mid", range(17, 98, 16)),
    "WoO69": ("notation/kern/Wo069.krn", range(25, 218, 24)),
    "WoO72": ("harmony/variations-WoO-72.mid", range(33, 258, 32)),
}


def tuning_sets():
    """By work, its theme and then its variations."""
    works = sorted(path.parent for path in CORPORA.glob("variations/*/theme.mid"))
    return {work.name: [read(path) for path in sorted(work.glob("*.mid"))] for work in works}


def held_out_sets():
    sets = {work: split(read(CORPORA / name), bars) for work, (name, bars) in WHOLE_SETS.items()}
    sets["K284"] = [read(path) for path in sorted(CORPORA.glob("notation/kern/sonata06-3?.krn"))]
    return sets


def transposed(score, random):
    return replace(score, pitch=score.pitch.astype(np.int16) + random.integers(-5, 7))


def opening(score):
    """The first 24 quarter notes, which stand for the short themes and grounds that the sets lack."""
    start = score.onset_ticks[0]
    end = int(start + score.timeline.ticks_lasting(24, start))
    part = score.select(score.onset_ticks < end)
    return replace(part, end_ticks=part.end_ticks.clip(0, end))


def perturbed(score, random):
    """Transposed, cut by up to a quarter at each end, and with note values halved or doubled."""
    start, end = score.end_ticks.max() * (np.array([0, 1]) + random.uniform(0, 0.25, 2) * [1, -1])
    part = transposed(score.select((score.onset_ticks >= start) & (score.onset_ticks < end)), random)
    scale = random.choice([0.5, 2])
    onsets, ends = (
        ((ticks - start) * scale).astype(int) for ticks in (part.onset_ticks, part.end_ticks.clip(0, end))
    )
    return replace(part, onset_ticks=onsets, end_ticks=ends)

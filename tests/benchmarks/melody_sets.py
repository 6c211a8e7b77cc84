"""Labelled music that the melody model was not trained on, and how a main line is scored on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.labels import labelled_melody, read_labels
from particella.core.formats.reading import read
from particella.core.model.directions import Syllable
from particella.core.model.score import Score
from tests.support.corpora import CORPORA
from tests.tools.melody_training.corpus import Use, is_within, trusted_stretches, use_of
from tests.tools.melody_training.pianos import in_highest_voice

# The only labelled orchestral work outside the folder from which the model is trained and tuned.
UNSEEN_SYMPHONY = CORPORA / "notation" / "orchestra" / "Beethoven_Op.67_1.mxl"


class Example(NamedTuple):
    score: Score
    is_melody: np.ndarray
    is_scored: np.ndarray  # the notes of which the labels speak


def examples(style, use):
    folder = CORPORA / "melody" / style
    for name, passages in sorted(read_labels(folder).items()):
        if use_of(style, name) is use:
            yield example_of(style, read(folder / name), passages)


def example_of(style, score, passages):
    is_scored = is_within(score.onset_seconds, trusted_stretches(style, score, passages))
    return Example(score, labelled_melody(score, passages), is_scored)


def chorales():
    """Bach's, in four voices. The tune is taken to be the highest of them."""
    for path in sorted((CORPORA / "notation" / "kern").glob("chor*.krn")):
        score = read(path)
        yield Example(score, in_highest_voice(score), np.ones(len(score), dtype=bool))


def unseen_symphony():
    """Its analysts wrote a letter, as a lyric, under the note at which a part takes the tune."""
    score = read(UNSEEN_SYMPHONY)
    source = score.source
    lettered = np.isin(source.head_symbol, [syllable.symbol for syllable in source.notation.all_of(Syllable)])
    entries = np.flatnonzero(np.isin(score.origin, source.head_origin[lettered]))
    ticks, voices = score.onset_ticks[entries], score.voice[entries]
    latest = np.searchsorted(ticks, score.onset_ticks, "right") - 1
    return Example(score, (latest >= 0) & (score.voice == voices[latest]), ~score.is_grace)


def merged(example):
    """One voice, in which overlapping notes of one pitch end in the order that they began, as in a file."""
    score = example.score
    ends = np.empty_like(score.end_ticks)
    ends[np.argsort(score.pitch, kind="stable")] = score.end_ticks[np.lexsort((score.end_ticks, score.pitch))]
    flat = np.full_like(score.velocity, 80)
    return example._replace(
        score=replace(score, voice=np.zeros_like(score.voice), end_ticks=ends, velocity=flat)
    )


def sets_for(use):
    """The examples of each kind of music that have this use."""
    songs = list(examples("songs", use))
    hymns = list(chorales())[use is Use.TEST :: 2]
    sets = {
        "Songs": songs,
        "Merged songs": list(map(merged, songs)),
        "Merged sonatas": list(map(merged, examples("keyboard", use))),
        "Chorales": hymns,
        "Merged chorales": list(map(merged, hymns)),
    }
    if use is Use.TUNING:
        pop = list(examples("pop", use))
        return sets | {
            "Orchestra": list(examples("orchestra", use)),
            "Pop": pop,
            "Merged pop": list(map(merged, pop)),
        }
    return sets | {
        "Bands": list(examples("band", use)),
        "Orchestra": [unseen_symphony()],
    }


def tally(example, line):
    """How many notes of the tune a line has, how many others, and how many it misses.

    A note is known by its onset and pitch. Where voices are apart, any doubling of the tune counts.
    """
    score, is_melody, is_scored = example
    pitch = score.pitch % 12 if score.voice.any() else score.pitch
    key = score.onset_ticks.astype(np.int64) * 128 + pitch
    tune, found = (set(key[notes & is_scored].tolist()) for notes in (is_melody, line))
    return np.array([len(tune & found), len(found - tune), len(tune - found)])


def f1(tallies):
    right, wrong, missed = np.sum(tallies, axis=0)
    return 2 * right / (2 * right + wrong + missed)


def removed_keeping(share, chosen, probabilities):
    """The percentage of other notes that a threshold removes if it keeps this share of the labelled ones."""
    pairs = list(zip(chosen, probabilities, strict=True))
    of_melody = np.concatenate([values[one.is_scored & one.is_melody] for one, values in pairs])
    of_others = np.concatenate([values[one.is_scored & ~one.is_melody] for one, values in pairs])
    return 100 * np.mean(of_others < np.quantile(of_melody, 1 - share, method="lower"))

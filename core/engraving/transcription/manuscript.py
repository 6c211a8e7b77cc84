"""What a transcription works from: the notes to time, which of them to print, and how far to trust them."""

from dataclasses import dataclass, replace

import numpy as np

from particella.core.analysis.spelling import spelling_of
from particella.core.model.as_written import as_written, follows_a_score
from particella.core.model.score import Score
from particella.core.model.sources import MidiSource, NotationSource, are_all_original
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints

LEFT_OUT = -1


@dataclass(frozen=True, eq=False)
class Manuscript:
    score: Score  # the notes to time
    printed_as: Ints  # for each of them: its index in the score that was asked for, or `LEFT_OUT`
    spelling: Ints  # by that index
    original: Score  # whose bars, keys and markings are used
    has_staves: bool  # each voice is a staff already

    @property
    def is_thinned(self) -> bool:
        """Whether some of the notes to time are not printed."""
        return bool((self.printed_as == LEFT_OUT).any())

    @property
    def notation(self) -> NotationSource | None:
        """The original's written music, if it has any."""
        return self.original.source if isinstance(self.original.source, NotationSource) else None


def manuscript_of(score: Score, original: Score | None) -> Manuscript:
    """A reduction of a MIDI file is timed among the notes that it left out, which then become rests."""
    if not score.voices:  # a silent file still gets its staff
        score = replace(score, voices=(Voice(track=1, channel=0),))
    original = score if original is None else original
    if follows_a_score(original):
        return _manuscript_as_written(score, original)
    rows = _rows_among(score, original)
    if rows is None:
        has_staves = isinstance(original.source, NotationSource) or score.voices != original.voices
        return Manuscript(score, np.arange(len(score)), spelling_of(score), original, has_staves)
    printed_as = np.full(len(original), LEFT_OUT)
    printed_as[rows] = np.arange(len(score))
    ends = original.end_ticks.copy()
    ends[rows] = score.end_ticks
    whole = original if np.array_equal(ends, original.end_ticks) else replace(original, end_ticks=ends)
    return Manuscript(whole, printed_as, spelling_of(original)[rows], original, has_staves=False)


def _manuscript_as_written(score: Score, performance: Score) -> Manuscript:
    """A performance is printed as its score has it. An arrangement of it is in written time already."""
    original = as_written(performance).score
    if score.voices != performance.voices:
        return Manuscript(score, np.arange(len(score)), spelling_of(score), original, has_staves=True)
    written, played_note = as_written(score)
    # A score in a MIDI file may have both hands on one track.
    has_staves = len(original.voices) > 1
    return Manuscript(
        replace(written, voices=original.voices), played_note, spelling_of(score), original, has_staves
    )


def _rows_among(score: Score, original: Score) -> Ints | None:
    """Where the score's notes are in a MIDI original, if they all are: perhaps shortened, but not moved."""
    is_part = isinstance(score.source, MidiSource) and score.source is original.source
    if not is_part or not len(original) or not are_all_original(score.origin):
        return None
    rows = original.origin.searchsorted(score.origin).clip(max=len(original) - 1)
    columns = "origin", "onset_ticks", "pitch", "voice", "signs"
    is_same = all(np.array_equal(getattr(original, name)[rows], getattr(score, name)) for name in columns)
    return rows if is_same else None

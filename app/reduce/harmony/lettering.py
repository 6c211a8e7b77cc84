"""A piece's harmony as the window shows it. This is slow, and runs off the GUI thread."""

from collections.abc import Sequence
from typing import NamedTuple

from particella.core.analysis.harmony.chords import with_signs
from particella.core.analysis.harmony.corrections import Corrections
from particella.core.analysis.harmony.estimate import harmony
from particella.core.analysis.harmony.spans import ChordSpan, Harmony, KeySpan
from particella.core.engraving.written import Comment
from particella.core.model.score import Score
from particella.core.reduction.harmony_labels import comments_of
from particella.core.support.collector import collector_paused
from particella.core.support.errors import Progress
from particella.widgets.reduce.harmony_box import NUMERALS
from particella.widgets.timeline.span_lane import Span

HOW_TO_EDIT = "Double-click to retype it, or drag its start."


class Lettering(NamedTuple):
    found: Harmony
    keys: list[Span]  # one for each of `found.keys`
    chords: list[Span]
    comments: tuple[Comment, ...]  # for the staves


@collector_paused()  # on a million notes, each of its passes would stall the window for 20 ms
def lettering_of(
    score: Score, corrections: Corrections, style: str, found: Harmony | None, progress: Progress
) -> Lettering:
    """What was `found` before is used again if it still holds."""
    if found is None or found.score is not score or found.corrections != corrections:
        found = harmony(score, corrections, progress=progress)
    keys, chords = [], []
    for key, times in zip(found.keys, _seconds(score, found.keys), strict=True):
        span = _span(key, times, key.name, key.name, _is_mostly_set(found, key))
        keys.append(span._replace(short_text=with_signs(key.key.letter)))
    for chord, times in zip(found.chords, _seconds(score, found.chords), strict=True):
        numeral, symbol = chord.numeral, chord.symbol
        in_full = f"{numeral} in {with_signs(str(chord.key))}, or {symbol}"
        chords.append(
            _span(chord, times, numeral if style == NUMERALS else symbol, in_full, chord.is_corrected)
        )
    return Lettering(found, keys, chords, tuple(comments_of(found, style)))


def _seconds(score: Score, spans: Sequence[ChordSpan | KeySpan]) -> list[tuple[float, float]]:
    seconds = score.timeline.seconds([(span.start_tick, span.end_tick) for span in spans])
    return list(map(tuple, seconds.tolist()))


def _span(
    found: ChordSpan | KeySpan, times: tuple[float, float], text: str, in_full: str, is_own: bool
) -> Span:
    standing = "as you set it" if is_own else f"{found.confidence:.0%} sure"
    return Span(*times, text, f"{in_full}; {standing}.\n{HOW_TO_EDIT}", found.is_doubtful, is_own)


def _is_mostly_set(found: Harmony, key: KeySpan) -> bool:
    """A typed numeral fixes the key while it lasts, which does not make the whole key the user's."""
    start, end = found.score.timeline.quarters([key.start_tick, key.end_tick]).tolist()
    shared = (min(end, fixed.end) - max(start, fixed.start) for fixed in found.corrections.keys)
    return bool(sum(max(length, 0) for length in shared) > (end - start) / 2)
